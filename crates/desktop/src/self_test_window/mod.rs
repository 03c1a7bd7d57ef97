//! The small window that the self-test drives, made with the system's own toolkit so that it has a
//! real accessibility tree.
//!
//! It has a label beside an unnamed field, a button, and a menu whose one item opens a modal dialog.
//! It prints a line for each thing that it receives.

#[cfg(target_os = "linux")]
#[path = "gtk.rs"]
mod system;
#[cfg(target_os = "macos")]
#[path = "appkit.rs"]
mod system;
#[cfg(windows)]
#[path = "win32.rs"]
mod system;

use std::io::Write;

use waypost_core::Result;

/// The window's title.
pub const TITLE: &str = "Waypost self-test";
/// The label beside the field.
pub const LABEL: &str = "Message:";
/// The button, which prints this word, `=` and the field's text.
pub const BUTTON: &str = "Report";
/// The menu's title.
pub const MENU: &str = "Steps";
/// Its item, which prints its name and opens the dialog.
pub const ITEM: &str = "Question";
/// The dialog's button, which prints its name.
pub const CONFIRM: &str = "Confirm";
const DIALOG_TITLE: &str = "Waypost asks";

fn tell(line: &str) {
    let _ = writeln!(std::io::stdout(), "{line}");
}

fn tell_text(text: &str) {
    tell(&format!("{BUTTON}={text}"));
}

/// Shows the window until it is closed. This must be the main thread of a process of its own.
pub fn show() -> Result<()> {
    system::show()
}
