//! Notes on the X server what a process must undo, so that another can do it if that one is killed.
//!
//! A held button and a changed keyboard outlive the connection that caused them. Before either, a
//! process writes a journal: a property of the root window, and a selection of the same name that it
//! owns. The server drops the ownership when the connection ends, however it ends, and keeps the
//! property. So a property whose selection has no owner was left by a dead process.

use std::sync::PoisonError;
use std::time::Duration;

use waypost_core::{Deadline, Result};
use x11rb::protocol::xproto::{Atom, AtomEnum, ConnectionExt as _, PropMode};
use x11rb::wrapper::ConnectionExt as _;
use x11rb::{CURRENT_TIME, NONE};

use super::{POLL, X11, failed};

/// The longest journal that is read, in 32-bit units: two loans of every keycode fit.
const MAX_LENGTH: u32 = 2048;

/// How long to wait while another process recovers. That takes a fraction of this.
const MAX_LOCK_WAIT: Duration = Duration::from_secs(1);

impl X11 {
    /// Writes or replaces a journal. The server handles this before any later request.
    pub(super) fn write_journal(&self, name: Atom, record: &[u32]) -> Result<()> {
        let root = self.screen.root;
        // The owner is this connection, whichever window it names.
        self.conn.set_selection_owner(root, name, CURRENT_TIME).map_err(failed)?;
        let written =
            self.conn.change_property32(PropMode::REPLACE, root, name, AtomEnum::CARDINAL, record);
        written.map(drop).map_err(failed)
    }

    /// Removes a journal, and waits until the server has handled every request so far.
    pub(super) fn clear_journal(&self, name: Atom) -> Result<()> {
        self.conn.delete_property(self.screen.root, name).map_err(failed)?;
        self.conn.set_selection_owner(NONE, name, CURRENT_TIME).map_err(failed)?;
        self.sync()
    }

    /// The name and record of each journal that has no live owner. This takes one round trip.
    fn abandoned_journals(&self) -> Result<Vec<(Atom, Vec<u32>)>> {
        let root = self.screen.root;
        let atoms = &self.atoms;
        let requests =
            [atoms._WAYPOST_DRAG, atoms._WAYPOST_HELD, atoms._WAYPOST_KEYBOARD].map(|name| {
                let property =
                    self.conn.get_property(false, root, name, AtomEnum::ANY, 0, MAX_LENGTH);
                (name, property, self.conn.get_selection_owner(name))
            });
        let mut abandoned = Vec::new();
        for (name, property, selection) in requests {
            let property = property.map_err(failed)?.reply().map_err(failed)?;
            let owner = selection.map_err(failed)?.reply().map_err(failed)?.owner;
            if property.type_ != NONE && owner == NONE {
                abandoned.push((name, property.value32().into_iter().flatten().collect()));
            }
        }
        Ok(abandoned)
    }

    /// Takes the lock under which one process at a time recovers, unless another keeps it too long.
    fn lock_recovery(&self) -> Result<bool> {
        let lock = self.atoms._WAYPOST_RECOVERY;
        let try_lock = || {
            let selection = self.conn.get_selection_owner(lock).map_err(failed)?;
            if selection.reply().map_err(failed)?.owner != NONE {
                return Ok(false);
            }
            self.conn.set_selection_owner(self.screen.root, lock, CURRENT_TIME).map_err(failed)?;
            Ok(true)
        };
        let deadline = Deadline::after(MAX_LOCK_WAIT);
        while !self.atomically(try_lock)? {
            if deadline.expired() {
                return Ok(false);
            }
            std::thread::sleep(POLL);
        }
        Ok(true)
    }

    /// Undoes what dead processes left in their journals, and says what that was.
    pub(super) fn undo_abandoned(&self) -> Result<Vec<String>> {
        if self.abandoned_journals()?.is_empty() {
            return Ok(Vec::new());
        }
        let _one_thread = self.recovering.lock().unwrap_or_else(PoisonError::into_inner);
        if !self.lock_recovery()? {
            return Ok(Vec::new());
        }
        let undone = self.undo_under_lock();
        let lock = self.atoms._WAYPOST_RECOVERY;
        self.conn.set_selection_owner(NONE, lock, CURRENT_TIME).map_err(failed)?;
        self.sync().and(undone)
    }

    fn undo_under_lock(&self) -> Result<Vec<String>> {
        let mut undone = Vec::new();
        // The first reading may have caught a live owner in the middle of clearing its journal.
        for (name, record) in self.atomically(|| self.abandoned_journals())? {
            let outcome = if name == self.atoms._WAYPOST_DRAG {
                self.undo_drag(&record)
            } else if name == self.atoms._WAYPOST_HELD {
                self.undo_held_keys(&record)
            } else {
                self.undo_keyboard(&record)
            };
            match outcome {
                Ok(steps) => undone.extend(steps),
                // A record that cannot be undone is dropped, or it would fail every later call.
                Err(error) => tracing::warn!("a killed process's input was not undone: {error}"),
            }
            self.clear_journal(name)?;
        }
        Ok(undone)
    }
}
