//! The clipboard, for async code. It is shared like the keyboard, so every use holds the input lock.
//!
//! An action that needs it for a moment takes a [`Loan`], which puts back what the user had copied
//! however the action ends.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use waypost_core::{ClipboardLoan, Deadline, Error};

use super::{Call, InputGuard, blocking, locked};
use crate::types::Result;

/// How long putting the clipboard back may take. It is done even after the call's deadline.
const RESTORING: Duration = Duration::from_secs(2);

/// The clipboard's text; `None` if it is empty or holds something else.
pub(crate) async fn text(call: &Call, _: &InputGuard) -> Result<Option<String>> {
    let deadline = call.deadline;
    Ok(call.screen.run(move |desktop| desktop.clipboard()?.text(deadline)).await?)
}

/// Puts `text` on the clipboard for good.
pub(crate) async fn set_text(call: &Call, _: &InputGuard, text: &str) -> Result<()> {
    let (text, deadline) = (text.to_owned(), call.deadline);
    call.screen.announce()?;
    let notes = call.screen.run(move |it| it.clipboard()?.set_text(&text, deadline)).await?;
    notes.into_iter().for_each(|note| call.note(note));
    Ok(())
}

/// The system's loan until it is restored, and the input lock for as long as that takes.
struct Held {
    loan: Mutex<Option<Box<dyn ClipboardLoan>>>,
    _guard: InputGuard,
}

impl Held {
    /// This blocks.
    fn restore(&self) -> waypost_core::Result<Vec<String>> {
        let loan = locked(&self.loan).take();
        loan.map_or(Ok(Vec::new()), |loan| loan.restore(Deadline::after(RESTORING)))
    }
}

impl Drop for Held {
    fn drop(&mut self) {
        // Only a call that was dropped comes here with a loan. Its process may be about to end, so
        // the few milliseconds of this are not left to another thread.
        if let Err(error) = self.restore() {
            tracing::warn!(%error, "the clipboard was not put back");
        }
    }
}

/// The clipboard, borrowed for one text. Never lend it a password: any app can read it.
pub(crate) struct Loan(Arc<Held>);

impl Loan {
    /// Keeps what the clipboard holds, and puts `text` in its place.
    pub(crate) async fn of(call: &Call, guard: &InputGuard, text: &str) -> Result<Self> {
        let (text, guard, deadline) = (text.to_owned(), guard.clone(), call.deadline);
        let lending = call.screen.run(move |desktop| {
            let loan = Some(desktop.clipboard()?.borrow(deadline)?);
            let held = Held { loan: Mutex::new(loan), _guard: guard };
            let offered = locked(&held.loan).as_mut().map(|loan| loan.offer(&text, deadline));
            offered.transpose().map(|_| Self(Arc::new(held)))
        });
        Ok(lending.await?)
    }

    /// How often an app has fetched the text; `None` where the system does not tell.
    pub(crate) fn times_fetched(&self) -> Option<usize> {
        locked(&self.0.loan).as_ref()?.times_fetched()
    }

    /// Puts back what was there. The action has happened by then, so a failure is only a note.
    pub(crate) async fn give_back(self, call: &Call) {
        let not_restored = |error: Error| vec![format!("the clipboard was not put back: {error}")];
        let notes = blocking(move || self.0.restore()).await.unwrap_or_else(not_restored);
        notes.into_iter().for_each(|note| call.note(note));
    }
}
