//! The folder of installed models.
//!
//! Each model has a folder of files named by their checksums, and a receipt that says which of
//! them are current. Renaming a new receipt into place is the one step that installs, so a reader
//! sees the old model or the new one and never a part of either.

mod download;
mod manifest;

use std::fs::{self, File};
use std::io::{Read, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use waypost_core::{Error, Result};

pub use download::Progress;
pub use manifest::Entry;

/// The largest file that the store takes.
pub(crate) const MAX_MODEL_BYTES: u64 = 512 << 20;
const RECEIPT: &str = "receipt.json";

/// A model's files, in memory.
#[derive(Clone)]
pub(crate) struct Files {
    pub network: Vec<u8>,
    pub dictionary: Option<Vec<u8>>,
}

/// The checksums of an installed model's files.
#[derive(Serialize, Deserialize)]
pub(crate) struct Receipt {
    version: u32,
    pub network: String,
    dictionary: Option<String>,
}

/// The folder of installed models. It need not exist until something is installed.
#[derive(Clone, Debug)]
pub(crate) struct Store {
    pub folder: PathBuf,
}

impl Store {
    /// Every model that can be installed.
    pub fn entries(&self) -> Result<Vec<Entry>> {
        manifest::entries(&self.folder)
    }

    /// The model `name`, or those of the family `name`: `ppocr` is `ppocr-rec` and `ppocr-det`.
    pub fn named(&self, name: &str) -> Result<Vec<Entry>> {
        let (wanted, all) = (name.trim().to_ascii_lowercase().replace('_', "-"), self.entries()?);
        let is_named = |name: &str| name == wanted || name.split('-').next() == Some(&wanted);
        let named: Vec<_> = all.iter().filter(|entry| is_named(&entry.name)).cloned().collect();
        if named.is_empty() { Err(manifest::unknown(name, &all)) } else { Ok(named) }
    }

    /// Whether the model has been installed. Its files are checked only when they are read.
    pub fn has(&self, name: &str) -> bool {
        self.folder.join(name).join(RECEIPT).is_file()
    }

    /// What is installed as `name`.
    pub fn receipt(&self, name: &str) -> Result<Receipt> {
        let bytes = read_file(&self.folder.join(name).join(RECEIPT), 4096)
            .map_err(|error| damaged(name, &error.message))?;
        serde_json::from_slice::<Receipt>(&bytes)
            .ok()
            .filter(|receipt| receipt.version == 1 && receipt.sums().all(manifest::is_checksum))
            .ok_or_else(|| damaged(name, "its receipt is not one of version 1"))
    }

    /// The installed files, once their checksums have been found right.
    pub fn read(&self, name: &str) -> Result<Files> {
        let receipt = self.receipt(name)?;
        let read = |sum: &str, extension: &str| {
            let path = self.folder.join(name).join(sum).with_extension(extension);
            let bytes = read_file(&path, MAX_MODEL_BYTES).map_err(|e| damaged(name, &e.message))?;
            if checksum(&bytes) != sum {
                return Err(damaged(name, "its checksum has changed since it was installed"));
            }
            Ok(bytes)
        };
        Ok(Files {
            network: read(&receipt.network, "onnx")?,
            dictionary: receipt.dictionary.map(|sum| read(&sum, "yml")).transpose()?,
        })
    }

    /// Makes `files` the model `name`, in place of any other.
    pub fn install(&self, name: &str, files: &Files) -> Result<()> {
        let folder = self.folder.join(name);
        let receipt = Receipt {
            version: 1,
            network: checksum(&files.network),
            dictionary: files.dictionary.as_deref().map(checksum),
        };
        let write = || -> std::io::Result<()> {
            fs::create_dir_all(&folder)?;
            let lock = File::create(folder.join("lock"))?;
            lock.lock()?;
            replace(&folder.join(&receipt.network).with_extension("onnx"), &files.network)?;
            if let (Some(sum), Some(bytes)) = (&receipt.dictionary, &files.dictionary) {
                replace(&folder.join(sum).with_extension("yml"), bytes)?;
            }
            replace(&folder.join(RECEIPT), &serde_json::to_vec_pretty(&receipt)?)?;
            for path in fs::read_dir(&folder)?.flatten().map(|entry| entry.path()) {
                let stem = path.file_stem().and_then(|stem| stem.to_str()).unwrap_or_default();
                if manifest::is_checksum(stem) && receipt.sums().all(|sum| sum != stem) {
                    // The new model is in place; a leftover only takes room.
                    let _ = fs::remove_file(&path);
                }
            }
            Ok(())
        };
        write().map_err(|error| unwritable(&folder, &error))
    }
}

impl Receipt {
    fn sums(&self) -> impl Iterator<Item = &str> {
        std::iter::once(self.network.as_str()).chain(self.dictionary.as_deref())
    }
}

/// The SHA-256 sum of `bytes`, in hex.
pub(crate) fn checksum(bytes: &[u8]) -> String {
    Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect()
}

/// The error for an installed model that cannot be used.
pub(crate) fn damaged(name: &str, why: &str) -> Error {
    Error::failed(format!("the model {name} is damaged: {why}; run `waypost models pull {name}`"))
}

fn unwritable(path: &Path, error: &std::io::Error) -> Error {
    Error::failed(format!("cannot write {}: {error}", path.display()))
}

/// The content of a plain file of at most `limit` bytes.
pub(crate) fn read_file(path: &Path, limit: u64) -> Result<Vec<u8>> {
    let invalid = |why: String| Error::invalid(format!("cannot read {}: {why}", path.display()));
    let about = fs::metadata(path).map_err(|error| invalid(error.to_string()))?;
    if !about.is_file() {
        return Err(invalid("it is not a file".into()));
    }
    if about.len() > limit {
        return Err(invalid(format!("it is over the limit of {} KiB", limit >> 10)));
    }
    let mut bytes = Vec::with_capacity(about.len() as usize);
    File::open(path)
        .and_then(|file| file.take(limit).read_to_end(&mut bytes))
        .map_err(|error| invalid(error.to_string()))?;
    Ok(bytes)
}

/// Gives `path` the content `bytes`, wholly or not at all.
fn replace(path: &Path, bytes: &[u8]) -> std::io::Result<()> {
    let draft = path.with_extension("new");
    let written = File::create(&draft)
        .and_then(|mut file| file.write_all(bytes).and_then(|()| file.sync_all()))
        .and_then(|()| fs::rename(&draft, path));
    if written.is_err() {
        let _ = fs::remove_file(&draft);
    }
    written
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_receipt_of_version_1_is_read_and_a_reinstall_leaves_no_old_file() {
        let folder = tempfile::tempdir().unwrap();
        let store = Store { folder: folder.path().into() };
        let sum = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";
        let old = folder.path().join(format!("m/{sum}.onnx"));
        fs::create_dir(folder.path().join("m")).unwrap();
        fs::write(&old, "abc").unwrap();
        let receipt = format!(r#"{{"version": 1, "network": "{sum}", "dictionary": null}}"#);
        fs::write(folder.path().join("m/receipt.json"), receipt).unwrap();
        assert_eq!(store.read("m").unwrap().network, b"abc");

        store.install("m", &Files { network: b"new".into(), dictionary: None }).unwrap();
        assert_eq!(store.read("m").unwrap().network, b"new");
        assert!(!old.exists());
    }
}
