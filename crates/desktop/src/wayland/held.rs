//! The journal of keys and a button that stay down, by which another process lets go after a kill.
//!
//! It is a file that its writer keeps locked. One that can be locked has outlived its writer.

use std::fs::File;
use std::io::Read;
use std::os::unix::fs::FileExt;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use waypost_core::{Error, Point, Result};

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Held {
    pub(super) keys: Vec<u32>,
    /// Where the left button went down.
    pub(super) drag: Option<Point>,
}

/// What this process holds.
#[derive(Default)]
pub(super) struct Journal {
    held: Held,
    file: Option<tempfile::NamedTempFile>,
}

/// The journals of this compositor.
fn folder() -> PathBuf {
    let socket = super::client::socket().unwrap_or_default();
    super::runtime_folder().join("held").join(socket.file_name().unwrap_or_default())
}

impl Journal {
    fn write(&mut self) -> std::io::Result<()> {
        if self.held == Held::default() {
            self.file = None;
            return Ok(());
        }
        let file = match self.file.take() {
            Some(file) => file,
            None => {
                std::fs::create_dir_all(folder())?;
                let file = tempfile::NamedTempFile::new_in(folder())?;
                file.as_file().lock()?;
                file
            }
        };
        let (file, record) = (self.file.insert(file).as_file(), serde_json::to_vec(&self.held)?);
        file.write_all_at(&record, 0)?;
        file.set_len(record.len() as u64)
    }

    pub(super) fn change(&mut self, edit: impl FnOnce(&mut Held)) -> Result<()> {
        edit(&mut self.held);
        self.write().map_err(|error| {
            Error::failed(format!("cannot note held input in {}: {error}", folder().display()))
        })
    }
}

/// Takes the journals of processes that have died.
pub(super) fn abandoned() -> Vec<Held> {
    let take = |path: PathBuf| {
        let (mut file, mut record) = (File::open(&path).ok()?, Vec::new());
        file.try_lock().ok()?;
        file.read_to_end(&mut record).ok()?;
        // An empty one is about to be locked by its writer.
        let held = serde_json::from_slice(&record).ok()?;
        std::fs::remove_file(path).ok().map(|()| held)
    };
    let entries = std::fs::read_dir(folder()).into_iter().flatten().flatten();
    entries.filter_map(|entry| take(entry.path())).collect()
}
