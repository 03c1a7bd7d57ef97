//! Checkpoints: how far a run has got, so that `--resume` repeats no finished step.
//!
//! The file is replaced whole around each step. It holds a digest of the steps that have begun: in
//! version 1 a plain hash, which is still read, and since version 2 an HMAC of that hash under the
//! user's [`CheckpointKey`].

use std::fs::File;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use waypost_router::{Result, internal};

use crate::checkpoint_key::CheckpointKey;
use crate::variables::Variables;
use crate::{Plan, invalid};

const VERSION: u32 = 2;
const FIRST_KEYED_VERSION: u32 = 2;
const MAX_SIZE: u64 = 64 << 20;

/// How far the first unfinished step has got.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Phase {
    /// It has sent nothing.
    #[default]
    Pending,
    /// Its input may have gone out.
    Started,
    /// It was done, and its expectations have not been seen to hold.
    Acted,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Progress {
    pub(crate) finished: usize,
    pub(crate) phase: Phase,
    pub(crate) saved: Variables,
}

/// The file's content.
#[derive(Debug, Serialize, Deserialize)]
struct Stored {
    version: u32,
    #[serde(flatten)]
    progress: Progress,
    /// Covers only the steps that have begun, so that the others may be corrected before resuming.
    digest: String,
    #[serde(default)]
    key_id: String,
}

fn hash(bytes: &[u8]) -> String {
    hex::encode(Sha256::digest(bytes))
}

/// The file in which one run at a time keeps its progress.
#[derive(Debug)]
pub struct Checkpoint {
    path: PathBuf,
    /// The plain hash of no step, of the first, of the first two, and so on. Never written out.
    hashes: Vec<String>,
    key: CheckpointKey,
    _lock: File,
}

impl Checkpoint {
    /// The checkpoint of `plan` from the file `steps`: at `path`, or else in the user's state folder.
    pub fn new(plan: &Plan, steps: &Path, path: Option<&Path>) -> Result<Self> {
        let named = path.unwrap_or(steps);
        let whole = std::fs::canonicalize(named).or_else(|_| std::path::absolute(named));
        let name = hash(whole.as_deref().unwrap_or(named).as_os_str().as_encoded_bytes());
        let usual = internal::state_folder("checkpoints")?.join(name);
        let lock = File::create(usual.with_extension("lock"))
            .map_err(|error| invalid(format!("cannot lock {}: {error}", usual.display())))?;
        lock.try_lock()
            .map_err(|_| invalid(format!("another run is using {}", named.display())))?;
        let mut hashes = vec![String::new()];
        for request in plan.requests() {
            // A longer timeout is the commonest correction, and changes nothing that was done.
            let mut arguments = request.arguments.as_object().cloned().unwrap_or_default();
            arguments.remove("timeout");
            arguments.sort_keys();
            let chained = serde_json::json!([hashes.last(), request.tool.name, arguments]);
            hashes.push(hash(chained.to_string().as_bytes()));
        }
        let path = path.map_or(usual.with_extension("json"), Path::to_owned);
        Ok(Self { path, hashes, key: CheckpointKey::of_user()?, _lock: lock })
    }

    /// The hash of the steps that `progress` has begun; `None` if the plan has fewer.
    fn hash_of_begun(&self, progress: &Progress) -> Option<&String> {
        let begun = progress.finished.checked_add(usize::from(progress.phase != Phase::Pending))?;
        self.hashes.get(begun)
    }

    pub(crate) fn save(&self, progress: &Progress) -> Result<()> {
        let stored = Stored {
            version: VERSION,
            progress: progress.clone(),
            digest: self.hash_of_begun(progress).map(|it| self.key.sign(it)).unwrap_or_default(),
            key_id: self.key.id(),
        };
        Ok(internal::write(&self.path, &serde_json::to_vec(&stored).unwrap_or_default())?)
    }

    pub(crate) fn load(&self) -> Result<Progress> {
        if !self.path.exists() {
            return Err(invalid("there is no checkpoint to resume from; run without --resume"));
        }
        let text = internal::read_text(&self.path, "checkpoint", MAX_SIZE)?;
        let wrong = |why| invalid(format!("the checkpoint {}: {why}", self.path.display()));
        let stored = parse(&text).map_err(wrong)?;
        let mut expected = self.hash_of_begun(&stored.progress).cloned();
        if stored.version >= FIRST_KEYED_VERSION {
            if stored.key_id != self.key.id() {
                return Err(wrong(format!(
                    "it was written with another user's or machine's key; copy that key to {}, or run without --resume to start again",
                    self.key.path.display()
                )));
            }
            expected = expected.map(|hash| self.key.sign(&hash));
        }
        if expected != Some(stored.digest) {
            return Err(wrong("the steps that have run, or their variables, are not the same now; give the same --var values, or run without --resume to start again".into()));
        }
        Ok(stored.progress)
    }
}

fn parse(text: &str) -> Result<Stored, String> {
    let value: serde_json::Value =
        serde_json::from_str(text).map_err(|error| format!("it is damaged: {error}"))?;
    if let Some(version) = value["version"].as_u64().filter(|&version| version > VERSION.into()) {
        return Err(format!("it has version {version}, and this Waypost reads up to {VERSION}"));
    }
    // The parser's own message would quote a value, which may be one that a step saved.
    serde_json::from_value(value)
        .map_err(|_| "it is damaged: a field is missing or has the wrong type".into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_samples_are_read_and_a_newer_version_is_refused() {
        for (version, sample) in [
            (1, include_str!("../samples/checkpoint-v1.json")),
            (2, include_str!("../samples/checkpoint-v2.json")),
        ] {
            let stored = parse(sample).unwrap();
            assert_eq!((stored.version, stored.progress.finished), (version, 3));
            assert_eq!(stored.progress.saved["total"], "1");
        }
        assert!(parse(r#"{"version":3}"#).unwrap_err().contains("version 3"));
    }
}
