//! The extension's files, which are built into the program.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use waypost_core::{Error, Result};

use crate::pairing::Pairing;
use crate::private;

/// The id that browsers derive from the key in the manifest.
pub const EXTENSION_ID: &str = "gcgcianejaonfhpldcopdjcjjbamecok";
const PAIRING_FILE: &str = "pairing.json";

macro_rules! embed {
    ($($name:literal),* $(,)?) => {
        &[$(($name, include_str!(concat!("../extension/", $name)))),*]
    };
}

/// The code that runs in each frame, in the order of `page/files.json`.
const PAGE: &[(&str, &str)] = embed![
    "page/tree.js",
    "page/roles.js",
    "page/names.js",
    "page/faces.js",
    "page/boxes.js",
    "page/frames.js",
    "page/search.js",
    "page/flutter.js",
    "page/read.js",
    "page/kept.js",
    "page/content.js",
    "page/aim.js",
    "page/guard.js",
    "page/act.js",
    "page/files.js",
    "page/main.js",
];

/// The manifest is last, so that a folder that was not finished cannot be loaded.
const REST: &[(&str, &str)] = embed![
    "page/files.json",
    "debugging.js",
    "link.js",
    "popup.html",
    "popup.js",
    "tabs.js",
    "worker.js",
    "manifest.json",
];

/// The page code as one expression that leaves no names behind.
pub fn page_code() -> String {
    let files: Vec<_> = PAGE.iter().map(|(_, code)| *code).collect();
    format!("(() => {{\n{}\n}})()", files.join("\n"))
}

/// Writes the extension into `folder`, paired with this user, and gives its full path and port.
pub fn install_extension(folder: &Path, port: Option<u16>) -> Result<(PathBuf, u16)> {
    install(folder, &Pairing::path()?, port)
}

fn install(folder: &Path, kept: &Path, port: Option<u16>) -> Result<(PathBuf, u16)> {
    let cannot_write = |path: &Path, error: io::Error| {
        Error::invalid(format!("cannot write to {}: {error}", path.display()))
    };
    let folder = std::path::absolute(folder).map_err(|error| cannot_write(folder, error))?;
    let occupied = fs::read_dir(&folder).is_ok_and(|mut entries| entries.next().is_some());
    if occupied && !holds_pairing(&folder) {
        let shown = folder.display();
        return Err(Error::invalid(format!(
            "{shown} holds other files: name a new or empty folder"
        )));
    }
    // Keeping the secret keeps the copies in other browsers paired.
    let pairing = Pairing::load(kept).or_else(|_| Pairing::new())?.on_port(port);
    let write_all = || {
        pairing.save(&folder.join(PAIRING_FILE))?;
        let mut files = PAGE.iter().chain(REST);
        files.try_for_each(|(name, text)| private::write(&folder.join(name), text.as_bytes()))
    };
    write_all().map_err(|error| cannot_write(&folder, error))?;
    pairing.save(kept).map_err(|error| cannot_write(kept, error))?;
    Ok((folder, pairing.port))
}

fn holds_pairing(folder: &Path) -> bool {
    let text = fs::read(folder.join(PAIRING_FILE)).unwrap_or_default();
    serde_json::from_slice::<Pairing>(&text).is_ok()
}

#[cfg(test)]
mod tests {
    use base64::Engine;
    use sha2::{Digest, Sha256};

    use super::*;

    fn json(name: &str) -> serde_json::Value {
        serde_json::from_str(REST.iter().find(|file| file.0 == name).unwrap().1).unwrap()
    }

    #[test]
    fn the_id_follows_from_the_manifests_key() {
        let key = json("manifest.json")["key"].as_str().unwrap().to_owned();
        let digest = Sha256::digest(base64::prelude::BASE64_STANDARD.decode(key).unwrap());
        let nibbles = digest[..16].iter().flat_map(|byte| [byte >> 4, byte & 15]);
        assert_eq!(nibbles.map(|n| char::from(b'a' + n)).collect::<String>(), EXTENSION_ID);
    }

    #[test]
    fn both_drivers_run_the_same_files_in_the_same_order() {
        let listed: Vec<String> = serde_json::from_value(json("page/files.json")).unwrap();
        let listed: Vec<_> = listed.iter().map(|name| format!("page/{name}.js")).collect();
        assert_eq!(listed, PAGE.iter().map(|file| file.0).collect::<Vec<_>>());
    }

    #[test]
    fn installing_again_keeps_the_secret_and_other_folders_are_left_alone() {
        let home = tempfile::tempdir().unwrap();
        let (folder, kept) = (home.path().join("extension"), home.path().join("bridge.json"));
        install(&folder, &kept, None).unwrap();
        let first = Pairing::load(&folder.join(PAIRING_FILE)).unwrap();
        assert_eq!(install(&folder, &kept, Some(4000)).unwrap().1, 4000);
        assert!(Pairing::load(&kept).unwrap() == first.on_port(Some(4000)));
        assert!(install(home.path(), &kept, None).unwrap_err().message.contains("other files"));
        assert!(!home.path().join("manifest.json").exists());
    }
}
