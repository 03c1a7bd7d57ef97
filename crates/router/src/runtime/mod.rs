//! What a call runs on: its engines, the window system, and the lock that serialises input.
//!
//! [`Shared`] lives as long as a router, and a [`Call`] as long as one of its methods. The folders
//! above take `&Call` to reach the outside world, and keep their own state in their own types.

mod allowed_apps;
mod animation;
mod call;
pub(crate) mod clipboard;
mod engines;
mod held_button;
mod held_keys;
mod input_lock;
mod overlay_slot;
pub(crate) mod recording;
mod screen;
pub(crate) mod stop;
mod vision;
mod watcher;
mod window_tracker;

use std::sync::{Mutex, MutexGuard, PoisonError};

use waypost_core::{Error, Result};

pub(crate) use call::{Call, CallOptions, FAIR_TIME, bounded};
pub(crate) use engines::{NO_CONSENT, Shared};
pub(crate) use held_button::HeldButton;
pub(crate) use held_keys::HeldKeys;
pub(crate) use input_lock::InputLock;
pub(crate) use screen::{FRAME, InputGuard};
pub(crate) use vision::variable;
pub(crate) use watcher::Request;

/// Runs blocking `work` off the async threads.
pub(crate) async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    tokio::task::spawn_blocking(work)
        .await
        .unwrap_or_else(|error| Err(Error::failed(format!("an engine crashed: {error}"))))
}

/// Locks `mutex`, also after a panic in another holder: none of them leaves its value half changed.
pub(crate) fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
