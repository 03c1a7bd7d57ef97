//! Finds the user's desktop for a server that an MCP client has started with a stripped environment.
//!
//! What is missing comes from the nearest ancestor of the same user that has a display, or else from
//! the user's service manager. The program then starts itself again with it, so that every library,
//! and every app that it opens, sees it.

use std::collections::HashMap;
use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;
use std::os::unix::fs::MetadataExt;
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};

use waypost_router::internal::OUTER_STOP_FILES;

/// What leads to the desktop, to Waypost's own state, and to the user's limits on it. No key is among
/// them, and no consent.
const WANTED: [&str; 16] = [
    "DISPLAY",
    "XAUTHORITY",
    "WAYLAND_DISPLAY",
    "DBUS_SESSION_BUS_ADDRESS",
    "AT_SPI_BUS_ADDRESS",
    "XDG_RUNTIME_DIR",
    "XDG_SESSION_TYPE",
    "XDG_CURRENT_DESKTOP",
    "XDG_STATE_HOME",
    "XDG_CONFIG_HOME",
    "XDG_DATA_HOME",
    "XDG_DATA_DIRS",
    "LANG",
    "WAYPOST_ALLOW_APPS",
    "WAYPOST_CONFIG",
    OUTER_STOP_FILES,
];
const MOST_ANCESTORS: usize = 64;

type Environment = HashMap<String, OsString>;

fn parse(bytes: &[u8], separator: u8) -> Environment {
    let entry = |entry: &[u8]| {
        let (name, value) = entry.split_at(entry.iter().position(|&byte| byte == b'=')?);
        Some((std::str::from_utf8(name).ok()?.to_owned(), OsString::from_vec(value[1..].into())))
    };
    bytes.split(|&byte| byte == separator).filter_map(entry).collect()
}

fn parent_of(pid: &u32) -> Option<u32> {
    let status = std::fs::read_to_string(format!("/proc/{pid}/status")).ok()?;
    status
        .lines()
        .find_map(|line| line.strip_prefix("PPid:"))?
        .trim()
        .parse()
        .ok()
        .filter(|pid| *pid != 0)
}

fn of_ancestors(user: u32) -> impl Iterator<Item = Environment> {
    let ancestors =
        std::iter::successors(parent_of(&std::process::id()), parent_of).take(MOST_ANCESTORS);
    let own = ancestors.take_while(move |pid| {
        std::fs::metadata(format!("/proc/{pid}")).is_ok_and(|it| it.uid() == user)
    });
    own.filter_map(|pid| Some(parse(&std::fs::read(format!("/proc/{pid}/environ")).ok()?, 0)))
}

fn of_service_manager(user: u32) -> Option<Environment> {
    let runtime =
        std::env::var_os("XDG_RUNTIME_DIR").unwrap_or_else(|| format!("/run/user/{user}").into());
    let mut command = Command::new("timeout");
    command.args(["3", "systemctl", "--user", "show-environment"]).env("XDG_RUNTIME_DIR", runtime);
    Some(parse(&command.stdin(Stdio::null()).output().ok()?.stdout, b'\n'))
}

/// Starts the program again if it has found more of its desktop. `words` are its arguments.
pub(crate) fn adopt(words: &[OsString]) {
    let (user, display) = (rustix::process::getuid().as_raw(), std::env::var_os("DISPLAY"));
    // A display that the client has named stands, and only its own session may complete it.
    let fits = |it: &Environment| match &display {
        Some(display) => it.get("DISPLAY") == Some(display),
        None => it.contains_key("DISPLAY") || it.contains_key("WAYLAND_DISPLAY"),
    };
    let is_complete = display.is_some() && std::env::var_os("XAUTHORITY").is_some();
    let by_manager = || of_service_manager(user).filter(fits);
    let found =
        of_ancestors(user).find(fits).or_else(|| if is_complete { None } else { by_manager() });
    let mut missing = found.unwrap_or_default();
    missing.retain(|name, _| WANTED.contains(&name.as_str()) && std::env::var_os(name).is_none());
    if let Some(mut program) = waypost_core::program::command().filter(|_| !missing.is_empty()) {
        tracing::debug!(variables = ?missing.keys(), "taking the desktop from the user's session");
        let error = program.args(words).envs(missing).exec();
        tracing::warn!("cannot start again with the user's desktop: {error}");
    }
}
