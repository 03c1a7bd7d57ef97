//! The overlay: a window shaped like its drawing, with no input region.
//!
//! While it shows, the server keeps every window's own pixels, so that a capture can leave it out.

use waypost_core::{Error, Fill, Overlay, Rect, Result};
use x11rb::connection::{Connection, RequestConnection};
use x11rb::errors::ReplyOrIdError;
use x11rb::protocol::composite::{self, ConnectionExt as _, Redirect};
use x11rb::protocol::shape::{self, ConnectionExt as _, SK, SO};
use x11rb::protocol::xproto::{
    AtomEnum, ChangeGCAux, ClipOrdering, ConnectionExt as _, CreateGCAux, CreateWindowAux,
    PropMode, Rectangle, WindowClass,
};
use x11rb::wrapper::ConnectionExt as _;

use super::{X11, failed};

/// The class by which every Waypost process knows an overlay.
pub(super) const CLASS: &str = "WaypostOverlay";
/// Rectangles in one request, well inside the smallest limit on a request's size.
const BATCH: usize = 1024;

impl X11 {
    fn draw(&self, fills: &[Fill]) -> Result<(), ReplyOrIdError> {
        let (conn, screen) = (&self.conn, &self.screen);
        let area = fills.iter().fold(Rect::default(), |all, fill| all.union(fill.0));
        let (width, height) = (area.width.max(1) as u16, area.height.max(1) as u16);
        let [window, picture, mask, brush, stencil] = [(); 5].map(|()| conn.generate_id());
        let (window, picture, mask, brush, stencil) = (window?, picture?, mask?, brush?, stencil?);
        conn.create_pixmap(screen.root_depth, picture, screen.root, width, height)?;
        conn.create_pixmap(1, mask, screen.root, width, height)?;
        conn.create_gc(brush, picture, &CreateGCAux::new())?;
        conn.create_gc(stencil, mask, &CreateGCAux::new().foreground(0))?;
        conn.poly_fill_rectangle(mask, stencil, &[Rectangle { x: 0, y: 0, width, height }])?;
        conn.change_gc(stencil, &ChangeGCAux::new().foreground(1))?;
        let mut pixels = std::collections::HashMap::new();
        for batch in fills.chunk_by(|a, b| a.1 == b.1).flat_map(|same| same.chunks(BATCH)) {
            let colour = batch[0].1;
            let [red, green, blue] = colour.map(|channel| u16::from(channel) * 257);
            let pixel = match pixels.get(&colour) {
                Some(&known) => known,
                None => conn.alloc_color(screen.default_colormap, red, green, blue)?.reply()?.pixel,
            };
            pixels.insert(colour, pixel);
            let inside = |(rect, _): &Fill| Rectangle {
                x: (rect.x - area.x) as i16,
                y: (rect.y - area.y) as i16,
                width: rect.width as u16,
                height: rect.height as u16,
            };
            let rectangles: Vec<_> = batch.iter().map(inside).collect();
            conn.change_gc(brush, &ChangeGCAux::new().foreground(pixel))?;
            conn.poly_fill_rectangle(picture, brush, &rectangles)?;
            conn.poly_fill_rectangle(mask, stencil, &rectangles)?;
        }
        conn.composite_redirect_subwindows(screen.root, Redirect::AUTOMATIC)?.check()?;
        let (x, y) = (area.x as i16, area.y as i16);
        let settings = CreateWindowAux::new().override_redirect(1).background_pixmap(picture);
        conn.create_window(
            0,
            window,
            screen.root,
            x,
            y,
            width,
            height,
            0,
            WindowClass::INPUT_OUTPUT,
            0,
            &settings,
        )?;
        let class = format!("waypost\0{CLASS}\0");
        conn.change_property8(
            PropMode::REPLACE,
            window,
            AtomEnum::WM_CLASS,
            AtomEnum::STRING,
            class.as_bytes(),
        )?;
        conn.shape_mask(SO::SET, SK::BOUNDING, window, 0, 0, mask)?;
        conn.shape_rectangles(SO::SET, SK::INPUT, ClipOrdering::UNSORTED, window, 0, 0, &[])?;
        Ok(conn.map_window(window)?.check()?)
    }
}

/// Shows `fills` through a connection of their own, with which the server frees them.
pub(super) fn show(fills: &[Fill]) -> Result<Overlay> {
    let own = X11::connect()?;
    for name in [composite::X11_EXTENSION_NAME, shape::X11_EXTENSION_NAME] {
        if own.conn.extension_information(name).map_err(failed)?.is_none() {
            return Err(Error::unsupported(format!(
                "this X server lacks the {name} extension, which the overlay needs"
            )));
        }
    }
    own.conn.composite_query_version(0, 2).map_err(failed)?.reply().map_err(failed)?;
    own.draw(fills).map_err(failed)?;
    Ok(Box::new(own))
}
