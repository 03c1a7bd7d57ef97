//! Finds the app of a sandboxed window.
//!
//! Flatpak connects an app to the accessibility bus through `xdg-dbus-proxy`, so the bus knows only
//! the proxy's process. Flatpak starts both in one control group, which narrows the choice. Where
//! there are no such groups every proxy is a candidate, so a window's title must agree too.

use waypost_core::{Reading, Scope};

const PROXY: &str = "xdg-dbus-proxy";

/// Whether the process `owner` of a bus connection is a proxy that may belong to the process `pid`.
pub(super) fn may_speak_for(owner: u32, pid: u32) -> bool {
    let read = |pid: u32, file: &str| std::fs::read_to_string(format!("/proc/{pid}/{file}")).ok();
    read(owner, "comm").is_some_and(|name| name.trim_end() == PROXY)
        && read(owner, "cgroup") == read(pid, "cgroup")
}

/// Whether a candidate's reading has one of the scope's windows by its very title.
pub(super) fn shows(reading: &Reading, scope: &Scope) -> bool {
    reading.elements.iter().filter(|it| it.parent.is_none()).any(|top| {
        scope.windows.iter().any(|it| top.window == Some(it.id) && top.name == it.title.trim())
    })
}

/// The empty reading of a window that several candidates claim.
pub(super) fn undecided() -> Reading {
    let note = "several sandboxed apps have a window like this one, so no tree is used";
    Reading { notes: vec![note.into()], ..Reading::default() }
}
