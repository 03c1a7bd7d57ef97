//! The traits through which the router sees the system's clipboard. Their methods block.

use crate::{Deadline, Result};

/// The clipboard that copy and paste use.
pub trait Clipboard: Send + Sync {
    /// Its text; `None` if it is empty or holds something else. Fails with `permission_denied` if
    /// a password manager has marked the text as a secret.
    fn text(&self, deadline: Deadline) -> Result<Option<String>>;

    /// Puts `text` there, where it stays after this process has ended. Gives notes for the reply.
    fn set_text(&self, text: &str, deadline: Deadline) -> Result<Vec<String>>;

    /// Keeps what it holds, in every format, to be put back later. This changes nothing yet.
    fn borrow(&self, deadline: Deadline) -> Result<Box<dyn ClipboardLoan>>;
}

/// The clipboard, while Waypost uses it for a text of its own.
pub trait ClipboardLoan: Send {
    /// Puts `text` there for the time of the loan.
    fn offer(&mut self, text: &str, deadline: Deadline) -> Result<()>;

    /// How often an app has fetched the offered text; `None` where the system does not tell.
    fn times_fetched(&self) -> Option<usize>;

    /// Puts back what was there. The notes say what could not be.
    fn restore(self: Box<Self>, deadline: Deadline) -> Result<Vec<String>>;
}
