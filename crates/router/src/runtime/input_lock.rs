//! Serialises input across calls and processes, first come, first served.
//!
//! The lock is a file lock, which the system frees if its process dies. File locks are not fair, so
//! a caller that must wait leaves a ticket in a queue folder, and tries the lock only when no older
//! ticket is there. A waiter touches its ticket as it polls; one that is not touched has no owner.

use std::fs::{File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use tempfile::NamedTempFile;
use waypost_core::{Deadline, Error, Result};

use super::blocking;
use crate::storage::StateFolder;

const POLL: Duration = Duration::from_millis(3);
/// A ticket that has not been touched for this long is skipped: its process is dead or stopped.
const SILENCE: Duration = Duration::from_secs(1);
/// After this long it is deleted.
const ABANDONED: Duration = Duration::from_secs(600);

/// The right to send input and move the focus.
pub(crate) struct InputLock {
    _locked: File,
    queue: PathBuf,
}

/// The oldest ticket whose owner is still waiting.
fn first_in_line(queue: &Path) -> Option<PathBuf> {
    let is_waiting = |path: &PathBuf| {
        let touched = std::fs::metadata(path).and_then(|file| file.modified());
        let Ok(touched) = touched else { return false };
        let silence = touched.elapsed().unwrap_or_else(|ahead| ahead.duration());
        if silence > ABANDONED {
            let _ = std::fs::remove_file(path);
        }
        silence < SILENCE
    };
    std::fs::read_dir(queue).ok()?.flatten().map(|entry| entry.path()).filter(is_waiting).min()
}

/// A place in the queue. The ticket's name begins with the time, and it goes when this is dropped.
struct Waiter {
    lock: PathBuf,
    queue: PathBuf,
    ticket: NamedTempFile,
}

impl Waiter {
    fn join(folder: &Path, seat: &str) -> io::Result<Self> {
        let lock = folder.join(format!("input{seat}"));
        let queue = lock.with_extension("queue");
        std::fs::create_dir_all(&queue)?;
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos();
        let ticket = NamedTempFile::with_prefix_in(format!("{now:030}-"), &queue)?;
        Ok(Self { lock, queue, ticket })
    }

    fn try_lock(&self) -> io::Result<Option<InputLock>> {
        self.ticket.as_file().set_modified(SystemTime::now())?;
        if first_in_line(&self.queue).is_some_and(|first| first.as_path() < self.ticket.path()) {
            return Ok(None);
        }
        let file = File::create(&self.lock)?;
        match file.try_lock() {
            Ok(()) => Ok(Some(InputLock { _locked: file, queue: self.queue.clone() })),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(error),
        }
    }
}

fn unusable(folder: &Path, error: &io::Error) -> Error {
    Error::failed(format!(
        "cannot keep the input lock in {}: {error}; set XDG_STATE_HOME to a writable folder",
        folder.display()
    ))
}

/// Joins the queue. This blocks.
fn join(state: &StateFolder, seat: &str) -> Result<Waiter> {
    let folder = state.subfolder("locks")?;
    Waiter::join(&folder, seat).map_err(|error| unusable(&folder, &error))
}

impl InputLock {
    pub(super) async fn take(
        state: &StateFolder,
        seat: String,
        deadline: Deadline,
    ) -> Result<Self> {
        let state = state.clone();
        let waiter = Arc::new(blocking(move || join(&state, &seat)).await?);
        loop {
            let waiter = waiter.clone();
            let trying = move || waiter.try_lock().map_err(|error| unusable(&waiter.queue, &error));
            if let Some(lock) = blocking(trying).await? {
                return Ok(lock);
            }
            deadline.check("another Waypost call was using the pointer and keyboard")?;
            tokio::time::sleep(POLL).await;
        }
    }

    /// Fails when the lock could never be taken, and otherwise says where it is kept. This blocks.
    pub(crate) fn check(state: &StateFolder, seat: &str) -> Result<String> {
        let waiter = join(state, seat)?;
        File::create(&waiter.lock).map_err(|error| unusable(&waiter.lock, &error))?;
        Ok(waiter.lock.ancestors().nth(2).unwrap_or(&waiter.lock).display().to_string())
    }

    /// Whether another call is waiting for the lock.
    pub(crate) async fn is_wanted(&self) -> bool {
        let queue = self.queue.clone();
        blocking(move || Ok(first_in_line(&queue).is_some())).await.unwrap_or(false)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn state() -> (tempfile::TempDir, StateFolder) {
        let folder = tempfile::tempdir().unwrap();
        let state = StateFolder { root: Some(folder.path().into()) };
        (folder, state)
    }

    #[test]
    fn a_newcomer_does_not_overtake_a_waiter_unless_that_has_gone_silent() {
        let (_folder, state) = state();
        let first = join(&state, "0").unwrap();
        std::thread::sleep(Duration::from_millis(20));
        let second = join(&state, "0").unwrap();
        let touch = |at| first.ticket.as_file().set_modified(at).unwrap();
        touch(SystemTime::now() + SILENCE * 9 / 10);
        assert!(second.try_lock().unwrap().is_none());
        touch(SystemTime::now() - SILENCE * 2);
        let lock = second.try_lock().unwrap();
        assert!(lock.is_some() && first.try_lock().unwrap().is_none());
        drop(lock);
        assert!(first.try_lock().unwrap().is_some());
    }

    #[test]
    fn a_folder_that_cannot_hold_the_lock_fails_the_check() {
        let (_folder, state) = state();
        InputLock::check(&state, "0").unwrap();
        let lock = join(&state, "0").unwrap().lock;
        std::fs::remove_file(&lock).unwrap();
        std::fs::create_dir(&lock).unwrap();
        assert!(InputLock::check(&state, "0").unwrap_err().message.contains("XDG_STATE_HOME"));
    }
}
