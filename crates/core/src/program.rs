//! Finds the `waypost` program, for the helpers that must outlive a call: the clipboard's keeper,
//! the bridge to the extension, and the guard of held keys. This process may be Python or Node.

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::Command;
use std::sync::OnceLock;

static DECLARED: OnceLock<(PathBuf, Vec<OsString>)> = OnceLock::new();

/// Says that `executable`, given these arguments first, is the `waypost` program.
pub fn declare(executable: PathBuf, arguments: &[OsString]) {
    DECLARED.get_or_init(|| (executable, arguments.into()));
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
