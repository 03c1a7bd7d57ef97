//! On macOS a name is an app that Launch Services knows, an executable, or a document.

use std::process::{Command, Stdio};

use waypost_core::{ErrorCode, Result};

use super::{Started, execute, is_document, stem, unknown};

const OPEN: &str = "/usr/bin/open";

/// Starts the app with this name or bundle, if there is one.
fn open_app(app: &str, arguments: &[String]) -> Option<Started> {
    let mut command = Command::new(OPEN);
    command.args(["-a", app]).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    // A running app takes documents, but only a new process takes options.
    if !arguments.iter().all(|it| is_document(it) && !it.starts_with('-')) {
        command.args(["-n", "--args"]);
    }
    command.args(arguments).status().ok().filter(|status| status.success())?;
    Some(Started { child: None, name: stem(app), may_be_running: arguments.is_empty() })
}

pub(super) fn start(program: &str, arguments: &[String]) -> Result<Started> {
    // The disk ignores case, so "Calendar" would be found as /usr/bin/calendar.
    let is_app_first = program.trim_end_matches('/').ends_with(".app")
        || program.starts_with(char::is_uppercase) && !program.contains('/');
    if is_app_first && let Some(started) = open_app(program, arguments) {
        return Ok(started);
    }
    match execute(program, arguments) {
        Err(_) if arguments.is_empty() && is_document(program) => execute(OPEN, &[program.into()]),
        Err(error) if error.code == ErrorCode::NotFound => {
            open_app(program, arguments).ok_or_else(|| unknown(program))
        }
        started => started,
    }
}
