//! Keeps a drawing on the screen.
//!
//! A user has one drawing at a time. Its owner keeps it for as long as a file in the state folder
//! holds its token, so that any process can hide or replace it.

use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use waypost_core::{Error, Overlay, Result};

use super::locked;
use crate::storage::{files, state_folder};

const POLL: Duration = Duration::from_millis(30);

/// This router's drawing, with its token.
#[derive(Clone, Default)]
pub(crate) struct OverlaySlot(Arc<Mutex<Option<(String, Overlay)>>>);

fn token_file() -> Result<PathBuf> {
    Ok(state_folder("locks")?.join("overlay"))
}

impl OverlaySlot {
    fn slot(&self) -> MutexGuard<'_, Option<(String, Overlay)>> {
        locked(&self.0)
    }

    /// Keeps `overlay` until `duration` has passed, it is replaced, or the router is dropped.
    pub(crate) fn keep(&self, overlay: Overlay, duration: Option<Duration>) -> Result<()> {
        static SHOWN: AtomicU64 = AtomicU64::new(0);
        let token = format!("{} {}", std::process::id(), SHOWN.fetch_add(1, Ordering::Relaxed));
        let (file, began, router) = (token_file()?, Instant::now(), Arc::downgrade(&self.0));
        files::write(&file, token.as_bytes())?;
        *self.slot() = Some((token.clone(), overlay));
        let watch = move || {
            let is_wanted = || std::fs::read_to_string(&file).is_ok_and(|now| now == token);
            while router.strong_count() > 0
                && duration.is_none_or(|all| began.elapsed() < all)
                && is_wanted()
            {
                std::thread::sleep(POLL);
            }
            router.upgrade().map(|shown| Self(shown).slot().take_if(|(own, _)| *own == token));
        };
        let started = std::thread::Builder::new().spawn(watch);
        started
            .map(drop)
            .map_err(|error| Error::failed(format!("cannot keep the overlay: {error}")))
    }

    /// Takes the drawing off the screen, whichever process shows it.
    pub(crate) fn hide(&self) -> Result<()> {
        self.slot().take();
        files::write(&token_file()?, b"")
    }

    /// Waits until this router's drawing is gone.
    pub(crate) async fn until_hidden(&self) {
        while self.slot().is_some() {
            tokio::time::sleep(POLL).await;
        }
    }
}
