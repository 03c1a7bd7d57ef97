//! `waypost stop`: ends the input of every Waypost process of this user.
//!
//! A stop rewrites one file in the state folder with a new stamp. A call notes the stamp as it
//! begins, and ends when it sees another. With `hold` after the stamp, later calls are refused too.

use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use waypost_core::{Error, ErrorCode, Result};

use crate::storage::{StateFolder, files};

/// Names the stop files of the desktops around a private one, which has a state folder of its own.
pub const OUTER_STOP_FILES: &str = "WAYPOST_STOP_FILES";
const HOLD: &str = " hold";
const POLL: Duration = Duration::from_millis(10);

fn own_file(state: &StateFolder) -> Result<PathBuf> {
    Ok(state.subfolder("locks")?.join("stop"))
}

/// Every file whose stamp stops this process.
pub(crate) fn stop_files(state: &StateFolder) -> Vec<PathBuf> {
    let outer = std::env::var_os(OUTER_STOP_FILES).filter(|_| state.root.is_none());
    own_file(state).into_iter().chain(outer.iter().flat_map(std::env::split_paths)).collect()
}

fn content(file: &PathBuf) -> String {
    std::fs::read_to_string(file).unwrap_or_default()
}

/// Stops the calls that are under way and, with `holds`, all later ones. This blocks.
pub(crate) fn stop(state: &StateFolder, holds: bool) -> Result<()> {
    let (file, now) = (own_file(state)?, SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default());
    let hold = if holds || content(&file).ends_with(HOLD) { HOLD } else { "" };
    files::write(&file, format!("{}{hold}", now.as_nanos()).as_bytes())
}

/// Lets later calls act again. This blocks.
pub(crate) fn resume(state: &StateFolder) -> Result<()> {
    let file = own_file(state)?;
    files::write(&file, content(&file).trim_end_matches(HOLD).as_bytes())
}

/// The stop files, each with its stamp at one moment.
#[derive(Clone)]
pub(crate) struct StopWatch(Vec<(PathBuf, String)>);

impl StopWatch {
    pub(crate) fn begin(state: &StateFolder) -> Self {
        let stamped = |file| {
            let stamp = content(&file).trim_end_matches(HOLD).into();
            (file, stamp)
        };
        Self(stop_files(state).into_iter().map(stamped).collect())
    }

    /// Fails once the user has stopped input.
    pub(crate) fn check(&self) -> Result<()> {
        let mut now = self.0.iter().map(|(file, stamp)| (content(file), stamp));
        let why = match now.find(|(now, stamp)| now != *stamp) {
            None => return Ok(()),
            Some((now, _)) if now.ends_with(HOLD) => {
                "the user has stopped all input with `waypost stop --hold`; only they may resume it"
            }
            Some(_) => "the user has stopped this with `waypost stop`; a part of it may be done",
        };
        Err(Error::new(ErrorCode::PermissionDenied, why))
    }

    pub(crate) async fn until_stopped(&self) -> Error {
        loop {
            match self.check() {
                Ok(()) => tokio::time::sleep(POLL).await,
                Err(error) => return error,
            }
        }
    }
}
