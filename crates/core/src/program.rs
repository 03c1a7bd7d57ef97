//! Finds the `waypost` program, for the helpers that must outlive a call: the clipboard's keeper,
//! the bridge to the extension, and the guard of held keys. This process may be Python or Node.
//! It also detaches whatever else must outlive this process.

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::OnceLock;

static DECLARED: OnceLock<(PathBuf, Vec<OsString>)> = OnceLock::new();

/// Says that `executable`, given these arguments first, is the `waypost` program.
pub fn declare(executable: PathBuf, arguments: &[OsString]) {
    DECLARED.get_or_init(|| (executable, arguments.into()));
}

/// Has `command` hold none of this process's pipes, and outlive a Ctrl+C that is meant for it.
pub fn detach(command: &mut Command) {
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(command, 0);
    #[cfg(windows)]
    windows::detach(command);
}

#[cfg(windows)]
#[allow(unsafe_code)]
mod windows {
    use std::io::{stderr, stdin, stdout};
    use std::os::windows::io::{AsRawHandle, RawHandle};
    use std::os::windows::process::CommandExt;

    /// With `DETACHED_PROCESS`, a console program that the child starts would open a blank window.
    const CREATE_NO_WINDOW: u32 = 0x0800_0000;
    const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;
    const HANDLE_FLAG_INHERIT: u32 = 1;

    #[link(name = "kernel32")]
    unsafe extern "system" {
        fn SetHandleInformation(handle: RawHandle, mask: u32, flags: u32) -> i32;
    }

    pub fn detach(command: &mut std::process::Command) {
        command.creation_flags(CREATE_NO_WINDOW | CREATE_NEW_PROCESS_GROUP);
        // A child inherits these even when it is given others, and whoever reads this process's
        // output would then wait for the child to end.
        for handle in [stdin().as_raw_handle(), stdout().as_raw_handle(), stderr().as_raw_handle()]
        {
            // SAFETY: the call only clears a flag, and fails harmlessly on a bad handle.
            unsafe { SetHandleInformation(handle, HANDLE_FLAG_INHERIT, 0) };
        }
    }
}

/// A command for the declared program, or else for a `waypost` beside this executable or on the path.
pub fn command() -> Option<Command> {
    if let Some((executable, arguments)) = DECLARED.get() {
        let mut command = Command::new(executable);
        command.args(arguments);
        return Some(command);
    }
    let beside = std::env::current_exe().ok().and_then(|own| Some(own.parent()?.to_owned()));
    let path = std::env::var_os("PATH").unwrap_or_default();
    let folders = beside.into_iter().chain(std::env::split_paths(&path));
    let name = format!("waypost{}", std::env::consts::EXE_SUFFIX);
    let mut files = folders.filter(|it| it.is_absolute()).map(|it| it.join(&name));
    files.find(|file| file.is_file()).map(Command::new)
}
