//! The macOS desktop. What `events.rs` and `layers.rs` decide needs no macOS, and is tested
//! everywhere.

mod events;
mod layers;

#[cfg(target_os = "macos")]
mod clipboard;
#[cfg(target_os = "macos")]
mod desktop;
#[cfg(target_os = "macos")]
mod focus;
#[cfg(target_os = "macos")]
mod input;
#[cfg(target_os = "macos")]
mod overlay;
#[cfg(target_os = "macos")]
mod screen;

#[cfg(target_os = "macos")]
pub(crate) use desktop::{Quartz, prompt};
