//! Why a process is not on the accessibility bus.

use std::time::Duration;

use waypost_core::Reading;

/// A toolkit registers within this time of its process's start.
const JOINING: Duration = Duration::from_secs(3);
/// The unit of a process's start time in `/proc`, which Linux fixes for every architecture.
const TICKS_PER_SECOND: f64 = 100.0;

const OPT_OUTS: [&str; 2] = ["NO_AT_BRIDGE=1", "GTK_A11Y=none"];
const BRIDGES: [&str; 4] = ["libatk-bridge", "libgtk-4", "libQt5Gui", "libQt6Gui"];

fn read(path: &str) -> String {
    String::from_utf8_lossy(&std::fs::read(path).unwrap_or_default()).into()
}

fn age(pid: u32) -> Option<Duration> {
    let started: f64 =
        read(&format!("/proc/{pid}/stat")).rsplit_once(") ")?.1.split(' ').nth(19)?.parse().ok()?;
    let now: f64 = read("/proc/uptime").split(' ').next()?.parse().ok()?;
    Duration::try_from_secs_f64((now - started / TICKS_PER_SECOND).max(0.0)).ok()
}

/// The empty reading of the process `pid`, with the reason for it.
pub(super) fn explain(pid: u32) -> Reading {
    let environment = read(&format!("/proc/{pid}/environ"));
    let mut reading = Reading::default();
    if let Some(setting) = environment.split('\0').find(|setting| OPT_OUTS.contains(setting)) {
        reading.notes.push(format!(
            "the app was started with {setting}; restart it without that to get its tree"
        ));
    } else if age(pid).is_some_and(|age| age < JOINING) {
        let libraries = read(&format!("/proc/{pid}/maps"));
        reading.loading = BRIDGES.iter().any(|bridge| libraries.contains(bridge));
    }
    reading
}
