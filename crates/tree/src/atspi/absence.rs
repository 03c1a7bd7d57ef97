//! Why a process is not on the accessibility bus.

use std::time::Duration;

use waypost_core::Reading;

/// A toolkit registers within this time of its process's start.
const JOINING: Duration = Duration::from_secs(3);
/// The unit of a process's start time in `/proc`, which Linux fixes for every architecture.
const TICKS_PER_SECOND: f64 = 100.0;

const OPT_OUTS: [&str; 2] = ["NO_AT_BRIDGE=1", "GTK_A11Y=none"];
const JAVA_REMEDY: &str = "; for its tree, install java-atk-wrapper and restart it with \
    JAVA_TOOL_OPTIONS=-Djavax.accessibility.assistive_technologies=org.GNOME.Accessibility.AtkWrapper";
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

/// What would put a process with this environment and these libraries on the bus.
fn remedy(environment: &str, libraries: &str) -> String {
    let has = |library: &str| libraries.contains(library);
    if let Some(setting) = environment.split('\0').find(|setting| OPT_OUTS.contains(setting)) {
        return format!(
            "the app was started with {setting}; restart it without that to get its tree"
        );
    }
    let advice = if has("libawt_xawt") && !has("libatk-wrapper") {
        JAVA_REMEDY
    } else if has("libQt5Gui") || has("libQt6Gui") {
        "; restart it with QT_LINUX_ACCESSIBILITY_ALWAYS_ON=1 to get its tree"
    } else if has("libatk-bridge") || has("libgtk-4") {
        "; if accessibility was off when it started, restart it to get its tree"
    } else {
        ""
    };
    format!("the app is not on the accessibility bus{advice}")
}

/// The empty reading of the process `pid`, with the reason for it.
pub(super) fn explain(pid: u32) -> Reading {
    let environment = read(&format!("/proc/{pid}/environ"));
    let libraries = read(&format!("/proc/{pid}/maps"));
    let may_join = !environment.split('\0').any(|setting| OPT_OUTS.contains(&setting))
        && BRIDGES.iter().any(|bridge| libraries.contains(bridge));
    Reading {
        loading: may_join && age(pid).is_some_and(|age| age < JOINING),
        notes: vec![remedy(&environment, &libraries)],
        ..Reading::default()
    }
}

/// The empty reading of an app that is on the bus, and answered with the error `why`.
pub(super) fn refused(why: &str) -> Reading {
    let note = format!(
        "the app refused to give its tree ({why}); a Snap answers only programs that AppArmor does not confine"
    );
    Reading { notes: vec![note], ..Reading::default() }
}

#[cfg(test)]
mod tests {
    use super::remedy;

    #[test]
    fn the_remedy_suits_the_toolkit() {
        assert!(remedy("A=1\0NO_AT_BRIDGE=1", "libatk-bridge").contains("NO_AT_BRIDGE=1"));
        assert!(remedy("", "/usr/lib/jvm/lib/libawt_xawt.so").contains("AtkWrapper"));
        assert!(remedy("", "/usr/lib/libQt6Gui.so.6").contains("QT_LINUX_ACCESSIBILITY"));
        assert_eq!(remedy("", "libtk8.6.so"), "the app is not on the accessibility bus");
    }
}
