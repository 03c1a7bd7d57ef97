//! One actor at a time: a file lock that serialises input across calls and processes.

use std::fs::{File, TryLockError};
use std::time::Duration;

use waypost_core::{Deadline, Error, Result};

use crate::files;

const POLL: Duration = Duration::from_millis(3);

/// The right to send input and move the focus. The system frees it if its process dies.
pub(crate) struct Turn {
    _locked: File,
}

impl Turn {
    pub(crate) async fn take(deadline: Deadline) -> Result<Self> {
        // `:0` and `:0.0` share one keyboard.
        let display = std::env::var("DISPLAY").unwrap_or_default();
        let number: String = display
            .rsplit(':')
            .next()
            .unwrap_or_default()
            .chars()
            .take_while(char::is_ascii_digit)
            .collect();
        let path = files::state_folder("locks")?.join(format!("input{number}"));
        let unusable = |error| Error::failed(format!("cannot lock {}: {error}", path.display()));
        let file = File::create(&path).map_err(unusable)?;
        loop {
            match file.try_lock() {
                Ok(()) => return Ok(Self { _locked: file }),
                Err(TryLockError::Error(error)) => return Err(unusable(error)),
                Err(TryLockError::WouldBlock) => {
                    deadline.check("another Waypost call was using the pointer and keyboard")?
                }
            }
            tokio::time::sleep(POLL).await;
        }
    }
}
