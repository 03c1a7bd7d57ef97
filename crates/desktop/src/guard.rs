//! The process that lets go of held keys and buttons once its starter has been killed.

use std::io::Read;
use std::os::unix::process::CommandExt;
use std::process::{ChildStdin, Stdio};
use std::time::Duration;

use waypost_core::{Deadline, Result, program};

/// How long the window system may take to notice that a process has died.
const NOTICING: Duration = Duration::from_millis(500);
const POLL: Duration = Duration::from_millis(4);

/// Starts `waypost release`, which acts once the pipe that this gives has closed.
pub(crate) fn start() -> Option<ChildStdin> {
    let mut command = program::command()?;
    command.arg("release").current_dir("/").process_group(0);
    command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
    let mut child = command.spawn().ok()?;
    let pipe = child.stdin.take();
    std::thread::spawn(move || child.wait());
    pipe
}

/// Is the guard: waits until its starter has ended, and lets go of what that has left held.
pub(crate) fn run() -> Result<()> {
    let _ = std::io::stdin().read_to_end(&mut Vec::new());
    let (desktop, deadline) = (crate::system()?, Deadline::after(NOTICING));
    while !deadline.expired() {
        desktop.recover()?;
        std::thread::sleep(POLL);
    }
    Ok(())
}
