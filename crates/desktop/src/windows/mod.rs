//! The Windows desktop. What `events.rs` and `stack.rs` decide needs no Windows, and is tested
//! everywhere.

#[cfg(any(windows, test))]
pub(crate) mod command_line;
#[cfg(any(windows, test))]
mod events;
pub mod stack;

#[cfg(windows)]
mod arrange;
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
pub(crate) use desktop::{Win32, become_dpi_aware};
