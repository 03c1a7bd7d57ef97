//! The bounded store in which refs outlive their process: one file for each reply, named after
//! the numbers that it holds.

use std::fs::File;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use waypost_core::selector::Ref;
use waypost_core::{Error, ErrorCode, Result};

use super::Remembered;
use crate::storage::{StateFolder, files};

const VERSION: u32 = 1;
const MAX_REPLIES: usize = 256;
const MAX_BYTES: u64 = 32 << 20;
/// Only a larger file than this has the store's size checked, which costs a call for each file in it.
const SMALL_BYTES: u64 = 64 << 10;

#[derive(Serialize, Deserialize)]
struct Batch<Elements> {
    version: u32,
    elements: Elements,
}

/// The first and last number of each file, with its path, newest first.
fn batches(folder: &Path) -> Vec<(u64, u64, PathBuf)> {
    let numbered = |path: PathBuf| {
        let (first, last) = path.file_name()?.to_str()?.strip_suffix(".json")?.split_once('-')?;
        Some((first.parse().ok()?, last.parse().ok()?, path))
    };
    let mut found: Vec<_> = std::fs::read_dir(folder)
        .into_iter()
        .flatten()
        .flatten()
        .filter_map(|entry| numbered(entry.path()))
        .collect();
    found.sort_by(|a, b| b.cmp(a));
    found
}

/// Stores `elements` under consecutive numbers, and gives the first. This blocks.
pub(super) fn keep(state: &StateFolder, elements: &[Remembered]) -> Result<u64> {
    if elements.is_empty() {
        return Ok(0);
    }
    let folder = state.subfolder("refs")?;
    let failed = |error: &dyn std::fmt::Display| {
        Error::failed(format!("cannot use {}: {error}", folder.display()))
    };
    let bytes = serde_json::to_vec(&Batch { version: VERSION, elements })
        .map_err(|error| failed(&error))?;
    let lock = File::create(folder.join("lock")).map_err(|error| failed(&error))?;
    // The lock is held for a moment only, unless its holder has been stopped.
    let pause = |_| std::thread::sleep(std::time::Duration::from_millis(1));
    (0..1000)
        .find(|_| lock.try_lock().map_err(pause).is_ok())
        .ok_or_else(|| failed(&"another process holds its lock"))?;
    let older = batches(&folder);
    // The newest file is never removed, so a number is never given out twice. The last number is
    // also kept in a second place, so that an old ref names nothing after the folder is wiped.
    let backup = state.backup_subfolder("numbers").ok().map(|folder| folder.join("last-ref"));
    let backed_up = || std::fs::read_to_string(backup.as_ref()?).ok()?.parse::<u64>().ok();
    let newest = older.first().map(|newest| newest.1).or_else(backed_up);
    let first = newest.unwrap_or(0).saturating_add(1);
    let last = first.saturating_add(elements.len() as u64 - 1);
    files::write(&folder.join(format!("{first}-{last}.json")), &bytes)?;
    if let Some(Err(error)) = backup.map(|path| std::fs::write(path, last.to_string())) {
        tracing::debug!(%error, "the last ref's number has no backup");
    }
    let mut size = bytes.len() as u64;
    let (is_large, room) = (size > SMALL_BYTES, MAX_BYTES - MAX_REPLIES as u64 * SMALL_BYTES);
    for (age, (_, _, path)) in older.iter().enumerate() {
        if is_large {
            size += std::fs::metadata(path).map_or(0, |file| file.len());
        }
        if age + 1 >= MAX_REPLIES || size > room {
            std::fs::remove_file(path).map_err(|error| failed(&error))?;
        }
    }
    Ok(first)
}

/// What is remembered under `reference`. This blocks.
pub(crate) fn recall(state: &StateFolder, reference: Ref) -> Result<Remembered> {
    let holding = batches(&state.subfolder("refs")?)
        .into_iter()
        .find(|(first, last, _)| (*first..=*last).contains(&reference.number));
    let found = holding.and_then(|(first, _, path)| {
        let batch: Batch<Vec<Remembered>> =
            serde_json::from_slice(&std::fs::read(path).ok()?).ok()?;
        batch
            .elements
            .into_iter()
            .nth((reference.number - first) as usize)
            .filter(|was| batch.version == VERSION && was.source == reference.source)
    });
    found.ok_or_else(|| {
        Error::new(
            ErrorCode::StaleRef,
            format!("@{reference} is not among the refs of recent replies; find the element again"),
        )
    })
}
