//! The user's private key for checkpoints.
//!
//! A checkpoint must notice that a finished step or its variables have changed, and those may hold
//! a password. A plain hash would let whoever gets the checkpoint test guesses, so it holds an
//! HMAC instead. The key is random, is made on first use, and is never written beside a checkpoint.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use hmac::{Hmac, KeyInit, Mac};
use sha2::Sha256;
use waypost_router::{Result, internal};

use crate::invalid;

const KEY_BYTES: usize = 32;
/// Room for the key in hex, however an editor has saved it.
const MAX_FILE_SIZE: u64 = 1 << 20;

#[derive(Debug)]
pub(crate) struct CheckpointKey {
    pub(crate) path: PathBuf,
    mac: Hmac<Sha256>,
}

impl CheckpointKey {
    /// The key in the user's state folder, which is made if there is none.
    pub(crate) fn of_user() -> Result<Self> {
        Self::open(internal::state_folder("keys")?.join("checkpoint.key"))
    }

    pub(crate) fn open(path: PathBuf) -> Result<Self> {
        if !path.exists() {
            create(&path)
                .map_err(|error| invalid(format!("cannot write {}: {error}", path.display())))?;
        }
        let text = internal::read_text(&path, "checkpoint key", MAX_FILE_SIZE)?;
        let bytes = hex::decode(text.trim()).ok().filter(|bytes| bytes.len() == KEY_BYTES);
        let Some(mac) = bytes.and_then(|bytes| Hmac::new_from_slice(&bytes).ok()) else {
            return Err(invalid(format!(
                "the checkpoint key {} is damaged; delete it, and run without --resume",
                path.display()
            )));
        };
        Ok(Self { path, mac })
    }

    /// The HMAC of `text`, in hex.
    pub(crate) fn sign(&self, text: &str) -> String {
        hex::encode(self.mac.clone().chain_update(text).finalize().into_bytes())
    }

    /// A public name for the key, by which a checkpoint made with another is told from a stale one.
    pub(crate) fn id(&self) -> String {
        self.sign("key id")
    }
}

/// Writes a new key that only its owner can read. If another run gets there first, its key stays.
fn create(path: &Path) -> io::Result<()> {
    let mut bytes = [0; KEY_BYTES];
    getrandom::fill(&mut bytes).map_err(|error| io::Error::other(error.to_string()))?;
    let mut draft = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(path))?;
    writeln!(draft, "{}", hex::encode(bytes))?;
    draft.as_file().sync_all()?;
    match draft.persist_noclobber(path) {
        Err(failed) if failed.error.kind() != io::ErrorKind::AlreadyExists => Err(failed.error),
        _ => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_is_made_once_and_differs_from_the_next_users() {
        let folder = tempfile::tempdir().unwrap();
        let sign = |name| CheckpointKey::open(folder.path().join(name)).unwrap().sign("text");
        let first = sign("a");
        create(&folder.path().join("a")).unwrap();
        assert_eq!(sign("a"), first);
        assert_ne!(sign("b"), first);
    }

    #[test]
    fn a_key_that_was_cut_short_is_not_used() {
        let folder = tempfile::tempdir().unwrap();
        for text in ["", "abcd", "not hex"] {
            std::fs::write(folder.path().join("key"), text).unwrap();
            let failure = CheckpointKey::open(folder.path().join("key")).unwrap_err();
            assert!(failure.message.contains("is damaged"), "{text}");
        }
    }
}
