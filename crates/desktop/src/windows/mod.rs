//! The Windows desktop. What `events.rs` and `styles.rs` decide needs no Windows, and is tested
//! everywhere.

mod events;
mod styles;

#[cfg(windows)]
mod arrange;
#[cfg(windows)]
mod capture;
#[cfg(windows)]
mod clipboard;
#[cfg(windows)]
mod desktop;
#[cfg(windows)]
mod input;
#[cfg(windows)]
mod list;
#[cfg(windows)]
mod overlay;
#[cfg(windows)]
mod process;

#[cfg(windows)]
pub(crate) use desktop::Win32;
