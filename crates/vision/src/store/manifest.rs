//! Where each model comes from, under which licence, and with which checksum.

use std::path::Path;

use serde::Deserialize;
use waypost_core::{Error, Result};

const BUILT_IN: &str = include_str!("../../models/manifest.toml");
const MAX_BYTES: u64 = 1 << 20;

/// One file of a repository.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Source {
    pub path: String,
    pub sha256: String,
}

/// One model that can be installed.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Entry {
    /// What `models pull` calls it.
    pub name: String,
    /// What it is for.
    #[serde(default)]
    pub about: String,
    /// The licence of its weights.
    pub licence: String,
    /// What a user should know about that licence.
    pub notice: Option<String>,
    /// Its repository on the hub.
    pub repository: String,
    /// The commit of that repository.
    pub revision: String,
    pub(crate) network: Source,
    pub(crate) dictionary: Option<Source>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Manifest {
    version: u32,
    #[serde(default)]
    model: Vec<Entry>,
}

/// The built-in entries, each replaced by its namesake in `folder`'s own manifest.
pub(crate) fn entries(folder: &Path) -> Result<Vec<Entry>> {
    let mut entries = parse(BUILT_IN).map_err(Error::failed)?;
    let path = folder.join("manifest.toml");
    if !path.exists() {
        return Ok(entries);
    }
    let invalid = |why: String| Error::invalid(format!("{}: {why}", path.display()));
    let text = String::from_utf8(super::read_file(&path, MAX_BYTES)?)
        .map_err(|_| invalid("save it as UTF-8".into()))?;
    for own in parse(&text).map_err(invalid)? {
        let unknown = invalid(unknown(&own.name, &entries).message);
        let replaced = entries.iter_mut().find(|entry| entry.name == own.name).ok_or(unknown)?;
        *replaced = own;
    }
    Ok(entries)
}

/// The error for a `name` that is not among `entries`.
pub(crate) fn unknown(name: &str, entries: &[Entry]) -> Error {
    let names: Vec<_> = entries.iter().map(|entry| entry.name.as_str()).collect();
    Error::invalid(format!("there is no model {name:?}: the models are {}", names.join(", ")))
}

/// Whether `text` is a SHA-256 sum as the store writes it, and so safe in a file's name.
pub(crate) fn is_checksum(text: &str) -> bool {
    text.len() == 64 && text.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'))
}

fn parse(text: &str) -> Result<Vec<Entry>, String> {
    let mut manifest: Manifest =
        toml::from_str(text.trim_start_matches('\u{feff}')).map_err(|error| error.to_string())?;
    if manifest.version != 1 {
        return Err(format!("its version is {}, and this Waypost reads 1", manifest.version));
    }
    for entry in &mut manifest.model {
        entry.name.make_ascii_lowercase();
        for source in std::iter::once(&mut entry.network).chain(&mut entry.dictionary) {
            source.sha256.make_ascii_lowercase();
            if !is_checksum(&source.sha256) {
                return Err(format!("the sha256 of {} is not 64 hex digits", source.path));
            }
        }
    }
    Ok(manifest.model)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_manifest_saved_on_windows_reads_the_same() {
        let saved =
            format!("\u{feff}{}", BUILT_IN.replace('\n', "\r\n").replace("5435fd", "5435FD"));
        let (plain, saved) = (parse(BUILT_IN).unwrap(), parse(&saved).unwrap());
        assert_eq!(saved.len(), 4);
        assert_eq!(saved[0].network.sha256, plain[0].network.sha256);
        assert_eq!(saved[2].licence, "AGPL-3.0");
    }

    #[test]
    fn a_newer_version_and_a_path_for_a_checksum_are_refused() {
        assert!(parse(&BUILT_IN.replace("version = 1", "version = 2")).unwrap_err().contains('2'));
        assert!(parse(&BUILT_IN.replace("5435fd", "../../")).unwrap_err().contains("hex"));
    }
}
