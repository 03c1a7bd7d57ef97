//! The record of the compositors that the user lets Waypost drive.

use std::fmt;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use waypost_core::{Error, ErrorCode, Result};

use super::client::Client;

const VERSION: u32 = 1;

/// A compositor that Waypost has an adapter for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[allow(missing_docs)]
pub enum Kind {
    Gnome,
    Kde,
    Sway,
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Gnome => "GNOME",
            Self::Kde => "KDE Plasma",
            Self::Sway => "sway",
        })
    }
}

impl Kind {
    /// Tells a compositor by what it offers. The environment may be that of one around it.
    pub(super) fn of(client: &Client) -> Option<Self> {
        if client.offers("org_kde_plasma_shell") {
            Some(Self::Kde)
        } else if client.offers("gtk_shell1") && !client.offers("zwlr_layer_shell_v1") {
            Some(Self::Gnome)
        } else {
            super::sway::Ipc::connect(client).is_ok().then_some(Self::Sway)
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Consent {
    version: u32,
    pub(super) desktops: Vec<Kind>,
}

/// A `permission_denied` failure whose remedy is to run the set-up.
pub(super) fn denied(cause: &str, then: &str) -> Error {
    Error::new(ErrorCode::PermissionDenied, format!("{cause}: run `waypost setup wayland`{then}"))
}

impl Consent {
    pub(super) fn path() -> PathBuf {
        dirs::config_dir().unwrap_or_default().join("waypost").join("wayland.json")
    }

    pub(super) fn to(desktops: Vec<Kind>) -> Self {
        Self { version: VERSION, desktops }
    }

    fn parse(text: &str) -> Result<Self, String> {
        let consent: Self = serde_json::from_str(text.trim_start_matches('\u{feff}'))
            .map_err(|error| error.to_string())?;
        if consent.version > VERSION {
            return Err(format!("it is of version {}, from a later Waypost", consent.version));
        }
        Ok(consent)
    }

    pub(crate) fn load() -> Result<Self> {
        let read = match std::fs::read_to_string(Self::path()) {
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => Ok(Self::to(Vec::new())),
            text => text.map_err(|error| error.to_string()).and_then(|text| Self::parse(&text)),
        };
        read.map_err(|why| {
            denied(&format!("{} cannot be read ({why})", Self::path().display()), "")
        })
    }

    pub(super) fn require(&self, kind: Kind) -> Result<()> {
        if self.desktops.contains(&kind) {
            return Ok(());
        }
        Err(denied(
            &format!("Waypost may not see or drive native Wayland windows under {kind}"),
            "",
        ))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn version_1_opens_and_a_later_one_grants_nothing() {
        let consent = Consent::parse(r#"{"version":1,"desktops":["gnome","sway"]}"#).unwrap();
        assert_eq!(consent, Consent::to(vec![Kind::Gnome, Kind::Sway]));
        assert_eq!(consent.require(Kind::Kde).unwrap_err().code, ErrorCode::PermissionDenied);
        assert!(Consent::parse(r#"{"version":2,"desktops":["sway"]}"#).is_err());
    }
}
