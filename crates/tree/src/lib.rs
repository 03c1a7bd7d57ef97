//! Accessibility trees.
//!
//! Internal to Waypost, with no stable API.

use std::sync::Arc;

use waypost_core::TreeEngine;

#[cfg(target_os = "linux")]
mod atspi;
pub mod ax;
mod owner;
pub mod uia;

/// This system's accessibility tree. It connects on first use.
pub fn system() -> Arc<dyn TreeEngine> {
    #[cfg(target_os = "linux")]
    return Arc::new(atspi::Atspi::default());
    #[cfg(windows)]
    return uia::system();
    #[cfg(target_os = "macos")]
    return ax::system();
}
