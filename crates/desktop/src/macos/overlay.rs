//! The overlay. AppKit wants a main thread, which a library does not own, so `osascript` shows it.

use std::io::{Cursor, Write};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use image::{ImageFormat, Rgba, RgbaImage};
use waypost_core::{Deadline, Error, Fill, Monitor, Overlay, Rect, Result};

use super::screen;
use crate::gesture::wait;

/// The window level by which every Waypost process knows an overlay: above menus and screen savers.
pub(super) const LEVEL: i32 = 1997;
const OPENING: Duration = Duration::from_secs(3);

struct Helper(Child);

impl Drop for Helper {
    fn drop(&mut self) {
        self.0.kill().ok();
        self.0.wait().ok();
    }
}

fn png(fills: &[Fill], area: Rect) -> image::ImageResult<Vec<u8>> {
    let mut picture = RgbaImage::new(area.width as u32, area.height as u32);
    for &(rect, [red, green, blue]) in fills {
        let Some(rect) = rect.intersection(area) else { continue };
        let rect = rect.offset(-area.x, -area.y);
        for (x, y) in
            (rect.y..rect.bottom()).flat_map(|y| (rect.x..rect.right()).map(move |x| (x, y)))
        {
            picture.put_pixel(x as u32, y as u32, Rgba([red, green, blue, 255]));
        }
    }
    let mut bytes = Cursor::new(Vec::new());
    picture.write_to(&mut bytes, ImageFormat::Png).map(|()| bytes.into_inner())
}

fn start(fills: &[Fill], area: Rect) -> std::io::Result<Helper> {
    let picture = png(fills, area).map_err(std::io::Error::other)?;
    let mut command = Command::new("/usr/bin/osascript");
    let settings = format!(
        "{{\"x\":{},\"y\":{},\"width\":{},\"height\":{},\"level\":{LEVEL}}}",
        area.x, area.y, area.width, area.height
    );
    command.args(["-l", "JavaScript", "-e", include_str!("overlay.jxa"), &settings]);
    let mut helper =
        Helper(command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?);
    helper.0.stdin.take().map_or(Ok(()), |mut input| input.write_all(&picture))?;
    Ok(helper)
}

/// Shows `fills` in one window for each display, since a window cannot span two.
pub(super) fn show(fills: &[Fill], monitors: &[Monitor]) -> Result<Overlay> {
    let all = fills.iter().fold(Rect::default(), |all, fill| all.union(fill.0));
    let areas = monitors.iter().filter_map(|monitor| monitor.bounds.intersection(all));
    let helpers = areas.map(|area| start(fills, area)).collect::<std::io::Result<Vec<_>>>();
    let helpers =
        helpers.map_err(|error| Error::failed(format!("cannot start osascript: {error}")))?;
    let shown = || {
        let overlays = screen::overlays();
        helpers.iter().all(|helper| overlays.iter().any(|window| window.pid == Some(helper.0.id())))
    };
    if !wait(Deadline::after(OPENING), shown) {
        return Err(Error::failed("osascript did not open the overlay's window"));
    }
    Ok(Box::new(helpers))
}
