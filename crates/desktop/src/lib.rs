//! Windows, monitors, capture and synthetic input.
//!
//! Internal to Waypost, with no stable API.

use std::sync::Arc;

use waypost_core::{Desktop, Result};

#[cfg(target_os = "linux")]
mod x11;

/// Connects to this machine's window system.
pub fn system() -> Result<Arc<dyn Desktop>> {
    #[cfg(target_os = "linux")]
    return Ok(Arc::new(x11::X11::connect()?));
    #[cfg(not(target_os = "linux"))]
    Err(waypost_core::Error::unsupported("this window system is not supported"))
}
