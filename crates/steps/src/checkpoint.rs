//! How far a run has got, kept in a file that is replaced whole.

use std::fs::File;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use waypost_router::{Result, internal};

use crate::variables::Variables;
use crate::{Plan, invalid};

const VERSION: u32 = 1;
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
    pub(crate) version: u32,
    pub(crate) finished: usize,
    pub(crate) phase: Phase,
    /// Of the steps that have begun, so that the others may be corrected before resuming.
    pub(crate) digest: String,
    pub(crate) saved: Variables,
}

fn hash(bytes: &[u8]) -> String {
    Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect()
}

/// The file in which one run at a time keeps its progress.
#[derive(Debug)]
pub struct Checkpoint {
    path: PathBuf,
    /// The digest of no step, of the first, of the first two, and so on.
    digests: Vec<String>,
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
        let mut digests = vec![String::new()];
        for request in plan.requests() {
            // A longer timeout is the commonest correction, and changes nothing that was done.
            let mut arguments = request.arguments.as_object().cloned().unwrap_or_default();
            arguments.remove("timeout");
            arguments.sort_keys();
            let chained = serde_json::json!([digests.last(), request.tool.name, arguments]);
            digests.push(hash(chained.to_string().as_bytes()));
        }
        let path = path.map_or(usual.with_extension("json"), Path::to_owned);
        Ok(Self { path, digests, _lock: lock })
    }

    fn digest(&self, progress: &Progress) -> Option<&String> {
        self.digests
            .get(progress.finished.checked_add(usize::from(progress.phase != Phase::Pending))?)
    }

    pub(crate) fn save(&self, progress: &Progress) -> Result<()> {
        let digest = self.digest(progress).cloned().unwrap_or_default();
        let stored = Progress { version: VERSION, digest, ..progress.clone() };
        Ok(internal::write(&self.path, &serde_json::to_vec(&stored).unwrap_or_default())?)
    }

    pub(crate) fn load(&self) -> Result<Progress> {
        if !self.path.exists() {
            return Err(invalid("there is no checkpoint to resume from; run without --resume"));
        }
        let text = internal::read_text(&self.path, "checkpoint", MAX_SIZE)?;
        let wrong = |why| invalid(format!("the checkpoint {}: {why}", self.path.display()));
        let progress = parse(&text).map_err(wrong)?;
        if self.digest(&progress) != Some(&progress.digest) {
            return Err(wrong("the steps that have run, or their variables, are not the same now; give the same --var values, or run without --resume to start again".into()));
        }
        Ok(progress)
    }
}

fn parse(text: &str) -> Result<Progress, String> {
    let damaged = |error| format!("it is damaged: {error}");
    let value: serde_json::Value = serde_json::from_str(text).map_err(damaged)?;
    match value["version"].as_u64().filter(|&version| version > VERSION.into()) {
        Some(version) => {
            Err(format!("it has version {version}, and this Waypost reads up to {VERSION}"))
        }
        None => serde_json::from_value(value).map_err(damaged),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_version_1_sample_is_read_and_a_newer_one_refused() {
        let progress = parse(include_str!("../samples/checkpoint-v1.json")).unwrap();
        assert_eq!((progress.finished, progress.phase), (2, Phase::Started));
        assert_eq!(progress.saved["total"], "12");
        assert!(parse(r#"{"version":2}"#).unwrap_err().contains("version 2"));
    }
}
