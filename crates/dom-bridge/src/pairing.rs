//! The secret that the extension, the bridge and Waypost's processes share.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use waypost_core::{Error, Result};

use crate::private;

const DEFAULT_PORT: u16 = 19271;
const VERSION: u32 = 1;
const SIZE_LIMIT: u64 = 4096;

/// What `bridge.json` in the settings folder and `pairing.json` in the extension hold.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pairing {
    version: u32,
    /// The bridge's port on loopback.
    pub port: u16,
    /// 32 random bytes, in hex.
    pub secret: String,
}

/// 32 random bytes, in hex.
pub fn random_hex() -> Result<String> {
    let mut bytes = [0; 32];
    getrandom::fill(&mut bytes)
        .map_err(|error| Error::failed(format!("the system gave no random bytes: {error}")))?;
    Ok(hex::encode(bytes))
}

impl Pairing {
    /// Where the user's pairing is kept.
    pub fn path() -> Result<PathBuf> {
        let folder =
            dirs::config_dir().ok_or_else(|| Error::unavailable("no home folder is set"))?;
        Ok(folder.join("waypost").join("bridge.json"))
    }

    /// A pairing with a new secret.
    pub fn new() -> Result<Self> {
        Ok(Self { version: VERSION, port: DEFAULT_PORT, secret: random_hex()? })
    }

    /// Reads the file; `engine_unavailable` with the remedy when there is none to use.
    pub fn load(path: &Path) -> Result<Self> {
        let unusable = |why: &str| {
            Error::unavailable(format!(
                "{} {why}: run `waypost extension install DIR` again",
                path.display()
            ))
        };
        let file = File::open(path).map_err(|error| match error.kind() {
            io::ErrorKind::NotFound => Error::unavailable(
                "the browser extension is not installed: run `waypost extension install DIR`",
            ),
            _ => unusable(&format!("cannot be read ({error})")),
        })?;
        if private::is_exposed(&file) {
            return Err(unusable("is open to other users"));
        }
        let mut text = String::new();
        let _ = file.take(SIZE_LIMIT).read_to_string(&mut text);
        match serde_json::from_str::<Self>(text.trim_start_matches('\u{feff}')) {
            Ok(found) if found.version != VERSION => Err(unusable("is of another version")),
            Ok(found) if found.secret.len() == 64 && found.port != 0 => Ok(found),
            _ => Err(unusable("is damaged")),
        }
    }

    /// Writes the file, for the user alone.
    pub fn save(&self, path: &Path) -> io::Result<()> {
        private::write(path, &serde_json::to_vec(self)?)
    }

    /// The same secret on `port`, if one is given.
    pub fn on_port(self, port: Option<u16>) -> Self {
        Self { port: port.unwrap_or(self.port), ..self }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn load(text: &str) -> Result<Pairing> {
        let folder = tempfile::tempdir().unwrap();
        private::write(&folder.path().join("p"), text.as_bytes()).unwrap();
        Pairing::load(&folder.path().join("p"))
    }

    #[test]
    fn version_1_is_read_and_damage_is_named() {
        let sample = format!(r#"{{"version":1,"port":4000,"secret":"{}"}}"#, "ab".repeat(32));
        assert_eq!(load(&format!("\u{feff}{sample}\r\n")).unwrap().port, 4000);
        for (text, why) in [
            (sample.replace(":1,", ":2,"), "another version"),
            (sample.replace("abab", ""), "damaged"),
            (String::new(), "damaged"),
        ] {
            assert!(load(&text).err().unwrap().message.contains(why), "{text}");
        }
    }

    #[cfg(unix)]
    #[test]
    fn a_secret_that_others_can_read_is_not_used() {
        use std::os::unix::fs::PermissionsExt;
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("p");
        Pairing::new().unwrap().save(&path).unwrap();
        assert!(Pairing::load(&path).is_ok());
        std::fs::set_permissions(&path, PermissionsExt::from_mode(0o644)).unwrap();
        assert!(Pairing::load(&path).err().unwrap().message.contains("other users"));
    }
}
