//! The macOS desktop. What `events.rs` and `layers.rs` decide needs no macOS, and is tested
//! everywhere.

#[cfg(any(target_os = "macos", test))]
mod events;
pub mod layers;

#[cfg(target_os = "macos")]
mod apps;
#[cfg(target_os = "macos")]
mod capture;
#[cfg(target_os = "macos")]
mod clipboard;
#[cfg(target_os = "macos")]
mod desktop;
#[cfg(target_os = "macos")]
mod input;
#[cfg(target_os = "macos")]
mod overlay;
#[cfg(target_os = "macos")]
mod screen;

#[cfg(target_os = "macos")]
pub(crate) use {desktop::Quartz, desktop::prompt, input::warm_up};
