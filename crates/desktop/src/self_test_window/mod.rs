//! The small window that the self-test drives: one text field and one button, made with the
//! system's own toolkit so that it has a real accessibility tree.

#[cfg(target_os = "linux")]
mod gtk;
#[cfg(windows)]
mod win32;

use std::process::Command;

use waypost_core::Result;

/// The window's title.
pub const TITLE: &str = "Waypost self-test";
/// The button's label.
pub const BUTTON: &str = "Finish";

/// The command that shows the window, and prints the field's text once the button is pressed.
/// `host` starts a program that calls [`show`].
pub fn command(host: Command) -> Command {
    if !cfg!(target_os = "macos") {
        return host;
    }
    let mut dialog = Command::new("/usr/bin/osascript");
    dialog.arg("-e").arg(format!(
        "text returned of (display dialog \"Please wait.\" with title \"{TITLE}\" default answer \"\" \
         buttons {{\"{BUTTON}\"}} giving up after 300)"
    ));
    dialog
}

/// Shows the window, and gives the field's text once the button is pressed.
pub fn show() -> Result<String> {
    #[cfg(target_os = "linux")]
    return gtk::show();
    #[cfg(windows)]
    return win32::show();
    #[cfg(not(any(windows, target_os = "linux")))]
    Err(waypost_core::Error::unsupported("on this system osascript shows the window"))
}
