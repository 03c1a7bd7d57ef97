//! Decides, for every system, whether an app's silence is its own fault.

use std::time::Duration;

use waypost_core::{Error, Result, Window};

/// Under load a healthy app can take almost a second to answer. This is a little less than that, so
/// that a wait which the caller limits to one second still counts.
const FAIR_WAIT: Duration = Duration::from_millis(900);

/// Fails with `timeout` if `allowed` was too little time to call a silent `window` unresponsive.
pub(crate) fn ensure_fair(allowed: Duration, window: &Window) -> Result<()> {
    if allowed < FAIR_WAIT {
        return Err(Error::timeout(&format!(
            "waiting for the window {:?} to answer",
            window.title
        )));
    }
    Ok(())
}
