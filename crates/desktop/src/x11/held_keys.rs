//! Keys that stay down between two pieces of input.

use std::sync::PoisonError;

use waypost_core::{Chord, Error, Point, Result};
use x11rb::protocol::xproto::{KEY_PRESS_EVENT, KEY_RELEASE_EVENT, Keycode};

use super::X11;
use crate::keysyms::keysyms_of;

impl X11 {
    /// Presses the chord's keys and leaves them down, or lets go of them.
    pub(super) fn hold_keys(&self, chord: Chord, down: bool) -> Result<()> {
        let strokes = self.keymap()?.strokes();
        let codes: Option<Vec<Keycode>> =
            keysyms_of(chord).iter().map(|sym| Some(strokes.get(sym)?.code)).collect();
        let codes =
            codes.ok_or_else(|| Error::unsupported("the keyboard layout lacks a key to hold"))?;
        let mut held = self.held_keys.lock().unwrap_or_else(PoisonError::into_inner);
        held.retain(|code| !codes.contains(code));
        if down {
            held.extend(&codes);
        } else {
            for &code in codes.iter().rev() {
                self.fake(KEY_RELEASE_EVENT, code, Point::default())?;
            }
        }
        if held.is_empty() {
            return self.clear_journal(self.atoms._WAYPOST_HELD);
        }
        let record: Vec<u32> = held.iter().map(|&code| code.into()).collect();
        self.write_journal(self.atoms._WAYPOST_HELD, &record)?;
        let mut pressed = codes.iter().filter(|_| down);
        pressed.try_for_each(|&code| self.fake(KEY_PRESS_EVENT, code, Point::default()))
    }

    /// Undoes a dead process's journal of held keys, and says what it did.
    pub(super) fn undo_held_keys(&self, record: &[u32]) -> Result<Vec<String>> {
        for code in record.iter().rev().filter_map(|&code| Keycode::try_from(code).ok()) {
            self.fake(KEY_RELEASE_EVENT, code, Point::default())?;
        }
        Ok(vec!["released held keys".into()])
    }
}
