//! Windows, monitors, capture and synthetic input.
//!
//! This crate implements [`Desktop`] for X11, Windows and macOS. It sends the input that it is
//! given; the router decides whether that is safe.
//!
//! Internal to Waypost, with no stable API.

use std::sync::Arc;

use waypost_core::{Desktop, Result};

#[cfg(any(windows, target_os = "linux", target_os = "macos"))]
mod clipboard;
#[cfg(any(windows, target_os = "macos", test))]
mod gesture;
#[cfg(any(windows, target_os = "macos", test))]
mod layout;
#[cfg(any(target_os = "macos", test))]
mod macos;
#[cfg(any(windows, target_os = "linux", target_os = "macos"))]
mod patience;
pub mod self_test_window;
#[cfg(any(windows, test))]
mod windows;
#[cfg(target_os = "linux")]
mod x11;

/// Connects to this machine's window system.
pub fn system() -> Result<Arc<dyn Desktop>> {
    #[cfg(target_os = "linux")]
    return Ok(x11::X11::connect()?);
    #[cfg(windows)]
    return Ok(Arc::new(windows::Win32));
    #[cfg(target_os = "macos")]
    return Ok(Arc::new(macos::Quartz));
    #[cfg(not(any(windows, target_os = "linux", target_os = "macos")))]
    Err(waypost_core::Error::unsupported("this window system is not supported"))
}

/// Has the system ask the user for what it must grant, and waits. Only macOS has anything to ask.
pub fn prompt(_deadline: waypost_core::Deadline) {
    #[cfg(target_os = "macos")]
    macos::prompt(_deadline);
}

/// Is the process that lets go of held keys and buttons on X11, once its starter has died. This blocks.
pub fn guard_held() -> Result<()> {
    #[cfg(target_os = "linux")]
    return x11::guard();
    #[cfg(not(target_os = "linux"))]
    Err(waypost_core::Error::unsupported("this system keeps no journal of held input"))
}

/// Is the process that holds the clipboard on X11, until something else is copied. This blocks.
pub fn keep_clipboard() -> Result<()> {
    #[cfg(target_os = "linux")]
    return x11::keeper::run();
    #[cfg(not(target_os = "linux"))]
    Err(waypost_core::Error::unsupported("this system holds the clipboard itself"))
}
