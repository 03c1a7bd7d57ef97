//! Keys that stay down between two pieces of input, and the process that lets go after a kill.

use std::io::Read;
use std::os::unix::process::CommandExt;
use std::process::{ChildStdin, Stdio};
use std::sync::PoisonError;

use waypost_core::{Chord, Deadline, Desktop, Error, Point, Result, program};
use x11rb::protocol::xproto::{KEY_PRESS_EVENT, KEY_RELEASE_EVENT, Keycode};

use super::keyboard::keysyms_of;
use super::{POLL, X11};

/// How long the X server may take to notice that a process has died.
const NOTICING: std::time::Duration = std::time::Duration::from_millis(500);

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

/// Starts `waypost release`, which acts once the pipe that this gives has closed.
pub(super) fn start_guard() -> Option<ChildStdin> {
    let mut command = program::command()?;
    command.arg("release").current_dir("/").process_group(0);
    command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
    let mut child = command.spawn().ok()?;
    let pipe = child.stdin.take();
    std::thread::spawn(move || child.wait());
    pipe
}

/// Is the guard: waits until its starter has ended, and lets go of what that has left held.
pub(crate) fn guard() -> Result<()> {
    let _ = std::io::stdin().read_to_end(&mut Vec::new());
    let (x11, deadline) = (X11::connect()?, Deadline::after(NOTICING));
    while !deadline.expired() {
        x11.recover()?;
        std::thread::sleep(POLL);
    }
    Ok(())
}
