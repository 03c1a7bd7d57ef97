//! Starts an app by its executable or by the name that the user sees, or opens a file or an address.

#[cfg(target_os = "linux")]
mod desktop_entries;
#[cfg(target_os = "linux")]
#[path = "linux.rs"]
mod system;
#[cfg(target_os = "macos")]
#[path = "macos.rs"]
mod system;
#[cfg(windows)]
#[path = "windows.rs"]
mod system;

use std::io::ErrorKind;
use std::path::Path;
use std::process::{Child, Command};

use waypost_core::{Error, ErrorCode, Result, program};

/// What has been started.
#[derive(Default)]
pub struct Started {
    /// Its process, where that is a child of this one. Without one, the system has shown the app.
    pub child: Option<Child>,
    /// The name of its executable or app.
    pub name: String,
    /// Whether a running app may only have come forward, with the windows that it had.
    pub may_be_running: bool,
}

/// Starts the executable `program`, which is looked for on the path.
fn execute(program: &str, arguments: &[String]) -> Result<Started> {
    let mut command = Command::new(program);
    // Chromium and Qt publish a tree then, even where accessibility is switched off.
    command.env("ACCESSIBILITY_ENABLED", "1").env("QT_LINUX_ACCESSIBILITY_ALWAYS_ON", "1");
    command.env("QTWEBENGINE_ENABLE_LINUX_ACCESSIBILITY", "1");
    program::detach(command.args(arguments));
    let child = command.spawn().map_err(|error| {
        let is_missing = error.kind() == ErrorKind::NotFound;
        let code = if is_missing { ErrorCode::NotFound } else { ErrorCode::InvalidInput };
        Error::new(code, format!("cannot start {program:?}: {error}"))
    })?;
    Ok(Started { child: Some(child), name: stem(program), may_be_running: false })
}

fn stem(program: &str) -> String {
    Path::new(program).file_stem().unwrap_or_default().to_string_lossy().into()
}

/// Whether `text` is a file or an address, which opens in the user's own choice of app.
#[cfg(unix)]
fn is_document(text: &str) -> bool {
    text.contains("://") || Path::new(text).exists()
}

/// The failure for a name that nothing on this machine has.
fn unknown(name: &str) -> Error {
    Error::new(
        ErrorCode::NotFound,
        format!("cannot start {name:?}: no program, app or file has that name"),
    )
}

/// Starts `program`, detached from this process. This blocks while the system looks for it.
pub fn start(program: &str, arguments: &[String]) -> Result<Started> {
    system::start(program, arguments)
}
