//! Moves, resizes, minimises, maximises and closes windows, by asking the window manager.

use waypost_core::{Arrangement, Error, Rect, Result, Window};
use x11rb::CURRENT_TIME;
use x11rb::properties::WmSizeHints;
use x11rb::protocol::xproto::{
    Atom, ClientMessageEvent, ConfigureWindowAux, ConnectionExt as _, EventMask, Gravity,
};

use super::windows::ICONIC;
use super::{X11, failed};

/// EWMH's source indication for a pager, whose requests window managers do not second-guess.
pub(super) const FROM_PAGER: u32 = 2;
/// Says that x, y, width and height are all given.
const WHOLE_GEOMETRY: u32 = 0xf << 8;

impl X11 {
    pub(super) fn tell_manager(&self, window: u32, kind: Atom, data: [u32; 5]) -> Result<()> {
        let request = ClientMessageEvent::new(32, window, kind, data);
        let mask = EventMask::SUBSTRUCTURE_REDIRECT | EventMask::SUBSTRUCTURE_NOTIFY;
        self.conn.send_event(false, self.screen.root, mask, request).map(drop).map_err(failed)
    }

    fn set_maximized(&self, window: u32, wanted: bool) -> Result<()> {
        let atoms = &self.atoms;
        let (across, down) =
            (atoms._NET_WM_STATE_MAXIMIZED_HORZ, atoms._NET_WM_STATE_MAXIMIZED_VERT);
        self.tell_manager(window, atoms._NET_WM_STATE, [wanted.into(), across, down, FROM_PAGER, 0])
    }

    /// Changes the client by as much as its frame is to change.
    fn set_frame(&self, window: &Window, wanted: Rect) -> Result<()> {
        let (id, frame) = (window.id as u32, window.frame);
        let size = self.conn.get_geometry(id).map_err(failed)?.reply().map_err(failed)?;
        let origin = self.conn.translate_coordinates(id, self.screen.root, 0, 0).map_err(failed)?;
        let origin = origin.reply().map_err(failed)?;
        let x = i32::from(origin.dst_x) + wanted.x - frame.x;
        let y = i32::from(origin.dst_y) + wanted.y - frame.y;
        let width = (i32::from(size.width) + wanted.width - frame.width).max(1) as u32;
        let height = (i32::from(size.height) + wanted.height - frame.height).max(1) as u32;
        if !self.has_window_manager() {
            let geometry = ConfigureWindowAux::new().x(x).y(y).width(width).height(height);
            return self.conn.configure_window(id, &geometry).map(drop).map_err(failed);
        }
        // After a place under another gravity than its own, Openbox lets a window drift by its frame.
        let hints = WmSizeHints::get_normal_hints(&self.conn, id).map_err(failed)?.reply();
        let is_static = hints.ok().flatten().and_then(|it| it.win_gravity) == Some(Gravity::STATIC);
        let (gravity, x, y) = match self.list(id, self.atoms._NET_FRAME_EXTENTS)[..] {
            [left, _, top, _] if !is_static => {
                (Gravity::NORTH_WEST, x.wrapping_sub_unsigned(left), y.wrapping_sub_unsigned(top))
            }
            _ => (Gravity::STATIC, x, y),
        };
        let flags = u32::from(gravity) | WHOLE_GEOMETRY | FROM_PAGER << 12;
        let data = [flags, x as u32, y as u32, width, height];
        self.tell_manager(id, self.atoms._NET_MOVERESIZE_WINDOW, data)
    }

    pub(super) fn request_arrangement(&self, window: &Window, wanted: Arrangement) -> Result<()> {
        let (id, atoms) = (window.id as u32, &self.atoms);
        match wanted {
            Arrangement::Frame(frame) => self.set_frame(window, frame),
            _ if !self.has_window_manager() => {
                Err(Error::unsupported("this needs a window manager, and none is running"))
            }
            Arrangement::Minimize => {
                self.tell_manager(id, atoms.WM_CHANGE_STATE, [ICONIC, 0, 0, 0, 0])
            }
            Arrangement::Maximize => self.set_maximized(id, true),
            Arrangement::Unmaximize => self.set_maximized(id, false),
            Arrangement::Close => {
                self.tell_manager(id, atoms._NET_CLOSE_WINDOW, [CURRENT_TIME, FROM_PAGER, 0, 0, 0])
            }
        }?;
        self.sync()
    }
}
