//! What Linux tells of an app's process.

use waypost_core::{Error, ErrorCode, Result, Window};

/// The kernel cuts a process's `comm` name at this many bytes.
const COMM_LENGTH: usize = 15;

pub(crate) fn name(pid: u32) -> Option<String> {
    // `comm` comes first, since for a script it is the script's name and not the interpreter's.
    let short = std::fs::read_to_string(format!("/proc/{pid}/comm")).ok()?.trim_end().to_owned();
    if short.len() < COMM_LENGTH {
        return Some(short);
    }
    let program = std::fs::read_link(format!("/proc/{pid}/exe")).ok();
    let full = program.and_then(|path| Some(path.file_name()?.to_str()?.to_owned()));
    Some(full.filter(|full| full.starts_with(&short)).unwrap_or(short))
}

/// The field of the process's `stat` that comes so many places after its name.
fn stat(pid: u32, place: usize) -> Option<String> {
    let stat = std::fs::read_to_string(format!("/proc/{pid}/stat")).ok()?;
    stat.rsplit_once(") ")?.1.split(' ').nth(place).map(String::from)
}

pub(crate) fn parent(pid: u32) -> Option<u32> {
    stat(pid, 1)?.parse().ok()
}

/// The failure of a window that does not answer.
pub(crate) fn unresponsive(window: &Window, why: &str) -> Error {
    let message = format!("the window {:?} does not answer: {why}", window.title);
    Error::new(ErrorCode::Unresponsive, message)
}

/// Fails with `unresponsive` if the window's process is stopped.
pub(crate) fn ensure_running(window: &Window) -> Result<()> {
    match window.pid.filter(|&pid| stat(pid, 0).is_some_and(|state| state == "T")) {
        Some(pid) => Err(unresponsive(window, &format!("its process {pid} is stopped"))),
        None => Ok(()),
    }
}
