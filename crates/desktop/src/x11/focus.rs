//! Raises and focuses a window: by asking the window manager, or directly where there is none.

use waypost_core::{Deadline, Result, Window};
use x11rb::CURRENT_TIME;
use x11rb::protocol::xproto::{ConfigureWindowAux, ConnectionExt as _, InputFocus, StackMode};

use super::arrange::FROM_PAGER;
use super::{POLL, X11, failed};

/// How long the window manager gets to notice a focus that it did not give.
const NOTICING: std::time::Duration = std::time::Duration::from_millis(200);

impl X11 {
    /// Moves the focus without asking the window manager, which would raise the window too.
    pub(super) fn focus_in_place(&self, window: &Window, deadline: Deadline) -> Result<()> {
        let focusing =
            self.conn.set_input_focus(InputFocus::PARENT, window.id as u32, CURRENT_TIME);
        focusing.map_err(failed)?.check().map_err(failed)?;
        let patience = deadline.capped(NOTICING);
        while !self.top_levels()?.iter().any(|it| it.id == window.id && it.active) {
            patience.check("waiting for the window manager to move the focus")?;
            std::thread::sleep(POLL);
        }
        Ok(())
    }

    pub(super) fn raise(&self, window: &Window, deadline: Deadline) -> Result<()> {
        let id = window.id as u32;
        let managed = self.has_window_manager();
        if managed {
            self.tell_manager(
                id,
                self.atoms._NET_ACTIVE_WINDOW,
                [FROM_PAGER, CURRENT_TIME, 0, 0, 0],
            )?;
        } else {
            self.conn.map_window(id).map_err(failed)?;
            self.conn
                .configure_window(id, &ConfigureWindowAux::new().stack_mode(StackMode::ABOVE))
                .map_err(failed)?;
            self.conn.set_input_focus(InputFocus::PARENT, id, CURRENT_TIME).map_err(failed)?;
        }
        while !crate::stack::is_raised(window, &self.top_levels()?, managed)? {
            deadline
                .check(&format!("waiting for the window manager to raise {:?}", window.title))?;
            std::thread::sleep(POLL);
        }
        Ok(())
    }
}
