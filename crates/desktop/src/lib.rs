//! Windows, monitors, capture and synthetic input.
//!
//! This crate implements [`Desktop`] for X11, Wayland, Windows and macOS. It sends the input that it is
//! given; the router decides whether that is safe.
//!
//! Internal to Waypost, with no stable API.

use std::sync::Arc;

use waypost_core::{Desktop, Result};

#[cfg(any(windows, target_os = "linux", target_os = "macos"))]
mod clipboard;
#[cfg(any(windows, target_os = "macos"))]
mod displays;
#[cfg(any(windows, target_os = "macos", test))]
mod gesture;
#[cfg(target_os = "linux")]
mod guard;
#[cfg(target_os = "linux")]
mod keeper;
#[cfg(target_os = "linux")]
mod keysyms;
pub mod launch;
#[cfg(any(windows, target_os = "linux", target_os = "macos"))]
mod layout;
pub mod macos;
#[cfg(target_os = "linux")]
mod pacing;
#[cfg(any(windows, target_os = "linux", target_os = "macos"))]
mod patience;
#[cfg(target_os = "linux")]
mod process;
pub mod self_test_window;
#[cfg(target_os = "linux")]
mod stack;
#[cfg(target_os = "linux")]
pub mod wayland;
pub mod windows;
#[cfg(target_os = "linux")]
mod x11;

/// Connects to this machine's window system.
pub fn system() -> Result<Arc<dyn Desktop>> {
    #[cfg(target_os = "linux")]
    return wayland::choose();
    #[cfg(windows)]
    return Ok(Arc::new(windows::Win32));
    #[cfg(target_os = "macos")]
    return Ok(Arc::new(macos::Quartz));
    #[cfg(not(any(windows, target_os = "linux", target_os = "macos")))]
    Err(waypost_core::Error::unsupported("this window system is not supported"))
}

/// Makes the settings that belong to a whole process. A program calls this first, on its main
/// thread; a library does not.
pub fn prepare_process() {
    #[cfg(windows)]
    windows::become_dpi_aware();
    #[cfg(target_os = "macos")]
    macos::warm_up();
}

/// Has the system ask the user for what it must grant, and waits. macOS and Plasma 6 do ask.
pub fn prompt(deadline: waypost_core::Deadline) -> Result<()> {
    #[cfg(target_os = "macos")]
    macos::prompt(deadline);
    system()?.prompt(deadline)
}

/// Is the process that lets go of held keys and buttons on Linux, once its starter has died. This blocks.
pub fn guard_held() -> Result<()> {
    #[cfg(target_os = "linux")]
    return guard::run();
    #[cfg(not(target_os = "linux"))]
    Err(waypost_core::Error::unsupported("this system keeps no journal of held input"))
}

/// Is the process that holds the clipboard on Linux, until something else is copied. This blocks.
pub fn keep_clipboard() -> Result<()> {
    #[cfg(target_os = "linux")]
    return keeper::run();
    #[cfg(not(target_os = "linux"))]
    Err(waypost_core::Error::unsupported("this system holds the clipboard itself"))
}
