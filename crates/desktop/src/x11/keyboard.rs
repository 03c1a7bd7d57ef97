//! Types through XTEST, under any layout.
//!
//! Typing turns Caps Lock off, chooses the first layout, and lends spare keycodes to the characters
//! that the layout lacks. A [`Keyboard`] holds these changes. It lasts for one piece of input, or
//! for a whole text under a [`Reservation`], and keeps a journal in case the process is killed.
//! Each press is queued together with its release, so no failure leaves a key held.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, MutexGuard, PoisonError};

use waypost_core::{CancellationToken, Chord, Deadline, Error, Point, Result};
use x11rb::protocol::xproto::{KEY_PRESS_EVENT, KEY_RELEASE_EVENT, Keycode};
use xkeysym::Keysym;

use super::X11;
use super::keymap::{Changes, Locks, Stroke};
use super::liveness::Pong;
use crate::keysyms::{keysym, keysyms, keysyms_of};
use crate::pacing::READ_TIME;

/// How many keys may wait for a slow app, which would go on typing them after a cancellation.
const MAX_UNREAD_KEYS: usize = 100;

/// The keyboard while it is set up for typing. [`Keyboard::restore`] puts it back.
pub(super) struct Keyboard {
    /// The layout's own keys.
    strokes: HashMap<Keysym, Stroke>,
    spare_keys: Vec<Keycode>,
    changes: Changes,
    /// The whole text, so that one remapping can serve as much of it as possible.
    text: Arc<[Keysym]>,
    /// How much of `text` has been typed.
    typed: usize,
    /// The window that was active when typing began.
    first_window: Option<u32>,
    /// After a lent key was pressed, the time by which an app is assumed to have read it.
    lent_key_read_by: Option<Deadline>,
}

impl Keyboard {
    /// Reads the keyboard's state, and changes nothing yet.
    fn new(x11: &X11, text: Arc<[Keysym]>) -> Result<Self> {
        let keymap = x11.keymap()?;
        Ok(Self {
            strokes: keymap.strokes(),
            spare_keys: keymap.spare_keys(),
            changes: Changes { locks: x11.locks()?, loans: Vec::new() },
            text,
            typed: 0,
            first_window: x11.active_window(),
            lent_key_read_by: None,
        })
    }

    /// Sets the locks aside, and lends keys to the start of the text.
    fn set_up(&mut self, x11: &X11, token: &CancellationToken) -> Result<()> {
        x11.write_journal(x11.atoms._WAYPOST_KEYBOARD, &self.changes.encode())?;
        if self.changes.locks != Locks::default() {
            x11.set_locks(Locks::default())?;
        }
        match self.text.iter().find(|sym| self.stroke(sym).is_none()) {
            Some(&missing) => self.provide(x11, missing, token),
            None => Ok(()),
        }
    }

    /// Puts the keyboard back. After a failure the journal stays, for the next process.
    fn restore(mut self, x11: &X11, token: &CancellationToken) {
        // Even after a cancellation the app gets a moment for the keys that it has been sent.
        let grace = CancellationToken::new(Deadline::after(READ_TIME));
        let token = if token.check("typing").is_ok() { token } else { &grace };
        if let Err(error) = self.wait_until_lent_keys_are_read(x11, token) {
            tracing::debug!("the app may not have read its last keys: {error}");
        }
        let mut restored = self.lend(x11, Vec::new());
        if self.changes.locks != Locks::default() {
            restored = restored.and(x11.set_locks(self.changes.locks));
        }
        if let Err(error) = restored.and_then(|()| x11.clear_journal(x11.atoms._WAYPOST_KEYBOARD)) {
            tracing::warn!("the keyboard layout was not restored: {error}");
        }
    }

    fn stroke(&self, sym: &Keysym) -> Option<Stroke> {
        self.strokes.get(sym).copied().or_else(|| {
            let &(code, _) = self.changes.loans.iter().find(|(_, lent)| lent == sym)?;
            Some(Stroke { code, shifted: false })
        })
    }

    /// Makes sure that a key types `sym`. If one must be lent, the other spare keys go to the
    /// characters that come next.
    fn provide(&mut self, x11: &X11, sym: Keysym, token: &CancellationToken) -> Result<()> {
        if self.stroke(&sym).is_some() {
            return Ok(());
        }
        let mut loans: Vec<(Keycode, Keysym)> = Vec::new();
        for &sym in std::iter::once(&sym).chain(&self.text[self.typed..]) {
            let Some(&code) = self.spare_keys.get(loans.len()) else { break };
            if !self.strokes.contains_key(&sym) && loans.iter().all(|&(_, lent)| lent != sym) {
                loans.push((code, sym));
            }
        }
        if loans.is_empty() {
            return Err(Error::unsupported(
                "the keyboard layout lacks a character and has no unused key to put it on",
            ));
        }
        self.wait_until_lent_keys_are_read(x11, token)?;
        self.lend(x11, loans)
    }

    /// Replaces the loans.
    fn lend(&mut self, x11: &X11, loans: Vec<(Keycode, Keysym)>) -> Result<()> {
        let cleared = self.changes.loans.iter().map(|&(code, _)| (code, Keysym::NoSymbol));
        let mut keys: BTreeMap<_, _> = cleared.collect();
        keys.extend(loans.iter().copied());
        if keys.is_empty() {
            return Ok(());
        }
        // The journal holds the old loans and the new, since the process may die on either side.
        self.changes.loans.extend(&loans);
        x11.write_journal(x11.atoms._WAYPOST_KEYBOARD, &self.changes.encode())?;
        if let Err(error) = x11.remap(&keys) {
            // What these keys type is now unknown: they must be cleared in the end, and never used.
            self.changes.loans = keys.into_keys().map(|code| (code, Keysym::NoSymbol)).collect();
            return Err(error);
        }
        self.changes.loans = loans;
        Ok(())
    }

    /// An app looks a keycode up only when it gets to the event, so a lent key must keep its
    /// meaning until then.
    fn wait_until_lent_keys_are_read(
        &mut self,
        x11: &X11,
        token: &CancellationToken,
    ) -> Result<()> {
        let Some(read_by) = self.lent_key_read_by else { return Ok(()) };
        let answered_by = self.ping_active_window(x11, token)?;
        if answered_by.is_none() || answered_by != self.first_window {
            std::thread::sleep(read_by.remaining());
        }
        self.lent_key_read_by = None;
        Ok(())
    }

    /// Waits until the active window has handled the keys so far, and gives it, if it takes pings.
    fn ping_active_window(&self, x11: &X11, token: &CancellationToken) -> Result<Option<u32>> {
        let Some(window) = x11.active_window() else { return Ok(None) };
        match x11.ping(window, token)? {
            Pong::Answered => Ok(Some(window)),
            Pong::NotSupported => Ok(None),
            Pong::Silent => Err(Error::timeout(&self.progress())),
        }
    }

    fn progress(&self) -> String {
        format!("typing, after {} of {} characters", self.typed, self.text.len())
    }

    /// Presses `syms` in order, and releases them in reverse.
    fn tap(&mut self, x11: &X11, syms: &[Keysym]) -> Result<()> {
        // The message names no key, since the text may be a password.
        let missing =
            || Error::unsupported("the keyboard layout lacks a key that this input needs");
        let mut codes = Vec::new();
        for sym in syms {
            let Stroke { code, shifted } = self.stroke(sym).ok_or_else(missing)?;
            if shifted && !syms.contains(&Keysym::Shift_L) {
                codes.push(self.stroke(&Keysym::Shift_L).ok_or_else(missing)?.code);
            }
            codes.push(code);
        }
        for &code in &codes {
            x11.fake(KEY_PRESS_EVENT, code, Point::default())?;
        }
        for &code in codes.iter().rev() {
            x11.fake(KEY_RELEASE_EVENT, code, Point::default())?;
        }
        x11.sync()?;
        if syms.iter().any(|sym| !self.strokes.contains_key(sym)) {
            self.lent_key_read_by = Some(Deadline::after(READ_TIME));
        }
        Ok(())
    }

    fn type_piece(&mut self, x11: &X11, piece: &[Keysym], token: &CancellationToken) -> Result<()> {
        for &sym in piece {
            self.provide(x11, sym, token)?;
            token.check(&self.progress())?;
            self.tap(x11, &[sym])?;
            // The caller may have sent some of the text in another way, such as Enter as a chord.
            if let Some(skipped) = self.text[self.typed..].iter().position(|&next| next == sym) {
                self.typed += skipped + 1;
                if self.typed.is_multiple_of(MAX_UNREAD_KEYS) {
                    self.ping_active_window(x11, token)?;
                }
            }
        }
        // Remap now, so that no wait comes between the caller's next focus check and its key.
        if let Some(&next) = self.text.get(self.typed)
            && let Err(error) = self.provide(x11, next, token)
        {
            // This piece did go out. The next one will meet the error again, and report it.
            tracing::debug!("the next character has no key yet: {error}");
        }
        Ok(())
    }
}

/// Keeps the connection's [`Keyboard`] set up until it is dropped.
pub(super) struct Reservation {
    x11: Arc<X11>,
    /// Tells this reservation's keyboard from that of a later one.
    text: Arc<[Keysym]>,
    token: CancellationToken,
}

impl Drop for Reservation {
    fn drop(&mut self) {
        let mut reserved = self.x11.reserved_keyboard();
        if let Some(keyboard) = reserved.take_if(|it| Arc::ptr_eq(&it.text, &self.text)) {
            keyboard.restore(&self.x11, &self.token);
        }
    }
}

impl X11 {
    fn reserved_keyboard(&self) -> MutexGuard<'_, Option<Keyboard>> {
        self.keyboard.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn set_up_keyboard(&self, text: Arc<[Keysym]>, token: &CancellationToken) -> Result<Keyboard> {
        let mut keyboard = Keyboard::new(self, text)?;
        if let Err(error) = keyboard.set_up(self, token) {
            keyboard.restore(self, token);
            return Err(error);
        }
        Ok(keyboard)
    }

    /// Sets the keyboard up for `text`. This ends any earlier reservation.
    pub(super) fn reserve(
        self: Arc<Self>,
        text: &str,
        token: &CancellationToken,
    ) -> Result<Reservation> {
        let text = keysyms(text);
        let mut reserved = self.reserved_keyboard();
        if let Some(earlier) = reserved.take() {
            earlier.restore(&self, token);
        }
        *reserved = Some(self.set_up_keyboard(text.clone(), token)?);
        drop(reserved);
        Ok(Reservation { x11: self, text, token: token.clone() })
    }

    /// Runs `work` on the reserved keyboard, or else on one that is set up just for `text`.
    fn with_keyboard(
        &self,
        text: Arc<[Keysym]>,
        token: &CancellationToken,
        work: impl FnOnce(&mut Keyboard) -> Result<()>,
    ) -> Result<()> {
        let mut reserved = self.reserved_keyboard();
        if let Some(keyboard) = reserved.as_mut() {
            return work(keyboard);
        }
        let mut keyboard = self.set_up_keyboard(text, token)?;
        let result = work(&mut keyboard);
        keyboard.restore(self, token);
        result
    }

    pub(super) fn type_text(&self, text: &str, token: &CancellationToken) -> Result<()> {
        let syms = keysyms(text);
        self.with_keyboard(syms.clone(), token, |keyboard| keyboard.type_piece(self, &syms, token))
    }

    pub(super) fn press(&self, chord: Chord, token: &CancellationToken) -> Result<()> {
        self.with_keyboard(Arc::new([]), token, |keyboard| {
            if let Some(key) = chord.key {
                keyboard.provide(self, keysym(key), token)?;
            }
            keyboard.tap(self, &keysyms_of(chord))
        })
    }
}
