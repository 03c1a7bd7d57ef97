//! Settings: `WAYPOST_…` variables, then `config.toml` in the user's config folder.

use std::path::{Path, PathBuf};
use std::time::Duration;

use waypost_core::{Engine, Error};

use super::Result;
use crate::storage::files;

/// The newest version of the settings file. A file without one is version 1.
const VERSION: i64 = 1;
const MAX_SIZE: u64 = 1 << 20;

/// Each setting's name in the file. Its variable is `WAYPOST_` and the name in capitals.
const NAMES: &[&str] =
    &["timeout", "patience", "via", "ocr", "cloud", "bridge_port", "cdp", "match", "allow_apps"];
/// The settings of models and cloud services. Keys are not among them: no file holds one.
const VISION_NAMES: &[&str] = &[
    "models",
    "runtime",
    "ort_library",
    "ort_provider",
    "gemini_url",
    "gemini_model",
    "openai_url",
    "openai_model",
    "openai_profile",
    "openai_coordinates",
    "openai_max_pixels",
];

/// The keys of cloud services that code has given, which no log shows.
#[derive(Clone, Default)]
pub(crate) struct Keys {
    pub(crate) gemini: Option<String>,
    pub(crate) openai: Option<String>,
}

impl std::fmt::Debug for Keys {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Keys").finish_non_exhaustive()
    }
}

/// What holds for every call unless the call says otherwise.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Settings {
    /// The bound on a whole call.
    pub timeout: Duration,
    /// A call stops waiting for an element once the window has been quiet for this long.
    pub patience: Option<Duration>,
    /// The only engine to take candidates from; `None` chooses by itself.
    pub via: Option<Engine>,
    /// The OCR reader's name.
    pub ocr: String,
    /// Whether the user allows pixels to leave this machine.
    pub cloud: bool,
    /// The port of the bridge to the browser extension, if not the one that it was installed with.
    pub bridge_port: Option<u16>,
    /// A debugging port on loopback through which to read pages, in place of the extension.
    pub cdp: Option<u16>,
    /// Whether actions refuse every partial match, as `match = "whole"` asks.
    pub whole_names: bool,
    /// The only apps that are listed, opened, read or driven, by the name of the app or its executable.
    pub allow_apps: Option<Vec<String>>,
    /// Whether a file, a variable or `set` gave the timeout, even if that is the default.
    pub(crate) is_timeout_chosen: bool,
    pub(crate) keys: Keys,
    /// The settings of models and cloud services, by name.
    pub(crate) vision: std::collections::BTreeMap<String, String>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            timeout: Self::TIMEOUT,
            is_timeout_chosen: false,
            patience: None,
            via: None,
            ocr: "builtin".into(),
            cloud: false,
            bridge_port: None,
            cdp: None,
            whole_names: false,
            allow_apps: None,
            keys: Keys::default(),
            vision: [].into(),
        }
    }
}

impl Settings {
    pub(crate) const TIMEOUT: Duration = Duration::from_secs(5);

    /// The user's settings: the defaults, under the settings file, under the variables.
    pub fn load() -> Result<Self> {
        let mut settings = Self::default();
        let named =
            std::env::var_os("WAYPOST_CONFIG").filter(|path| !path.is_empty()).map(PathBuf::from);
        if let Some(path) = named.or_else(|| {
            Some(dirs::config_dir()?.join("waypost").join("config.toml"))
                .filter(|path| path.exists())
        }) {
            settings.read(&path)?;
        }
        for name in NAMES.iter().chain(VISION_NAMES) {
            let variable = format!("WAYPOST_{}", name.to_uppercase());
            if let Some(value) = std::env::var_os(&variable).filter(|value| !value.is_empty()) {
                settings
                    .set_stored(name, &value.to_string_lossy())
                    .map_err(|failure| Error::invalid(format!("{variable}: {failure}")))?;
            }
        }
        Ok(settings)
    }

    fn read(&mut self, path: &Path) -> Result<()> {
        let wrong = |why: &dyn std::fmt::Display| {
            Error::invalid(format!("the settings file {}: {why}", path.display()))
        };
        let table: toml::Table = files::read_text(path, "settings file", MAX_SIZE)?
            .parse()
            .map_err(|error| wrong(&error))?;
        let mut entries: Vec<_> = table
            .into_iter()
            .map(|(key, value)| (key.to_lowercase().replace('-', "_"), value))
            .collect();
        entries.sort_by_key(|(name, _)| name != "version");
        for (name, value) in entries {
            let text = match value {
                toml::Value::String(text) => text,
                toml::Value::Array(apps) if name == "allow_apps" => {
                    apps.iter().filter_map(toml::Value::as_str).collect::<Vec<_>>().join(",")
                }
                toml::Value::Table(_) | toml::Value::Array(_) => {
                    return Err(
                        wrong(&format!("{name:?} must be one value, at the top level")).into()
                    );
                }
                other => other.to_string(),
            };
            match name.as_str() {
                "version" if text.parse().is_ok_and(|version| (1..=VERSION).contains(&version)) => {
                }
                "version" => {
                    return Err(wrong(&format!(
                        "it has version {text}, and this Waypost reads up to {VERSION}"
                    ))
                    .into());
                }
                _ => self.set_stored(&name, &text).map_err(|failure| wrong(&failure))?,
            }
        }
        Ok(())
    }

    /// Changes one setting, by its name and value in the settings file: `models`, `gemini_model`,
    /// `openai_url` and so on. It also takes `gemini_key` and `openai_key`.
    ///
    /// ```
    /// let mut settings = waypost_router::Settings::default();
    /// settings.set("openai_url", "http://localhost:11434")?;
    /// settings.set("cloud", "allow")?;
    /// # Ok::<(), waypost_router::Failure>(())
    /// ```
    pub fn set(&mut self, name: &str, value: &str) -> Result<()> {
        match name {
            "gemini_key" => self.keys.gemini = Some(value.trim().into()),
            "openai_key" => self.keys.openai = Some(value.trim().into()),
            _ => return self.set_stored(name, value),
        }
        Ok(())
    }

    fn set_stored(&mut self, name: &str, value: &str) -> Result<()> {
        match name {
            "allow_apps" => self.allow_apps = Some(parse_apps(value)?),
            "timeout" => (self.timeout, self.is_timeout_chosen) = (parse_duration(value)?, true),
            "patience" => self.patience = Some(parse_duration(value)?),
            "via" => self.via = parse_via(value)?,
            "ocr" => self.ocr = value.trim().to_lowercase(),
            "bridge_port" => self.bridge_port = Some(parse_port(value)?),
            "cdp" => self.cdp = Some(parse_port(value)?),
            "cloud" => self.cloud = parse_choice(name, value, ["allow", "deny"])?,
            "match" => self.whole_names = parse_choice(name, value, ["whole", "partial"])?,
            _ if VISION_NAMES.contains(&name) => {
                self.vision.insert(name.into(), value.trim().into());
            }
            _ => {
                return Err(Error::invalid(format!(
                    "unknown setting {name:?}: the settings are {}",
                    [NAMES, VISION_NAMES].concat().join(", ")
                ))
                .into());
            }
        }
        Ok(())
    }
}

/// Reads a duration as users write it: `500` (milliseconds), `1.5s` or `1m30s`.
pub fn parse_duration(text: &str) -> Result<Duration> {
    Ok(waypost_core::parse_duration(text)?)
}

/// Reads an engine's name in any case; `auto` gives `None`.
pub fn parse_via(text: &str) -> Result<Option<Engine>> {
    Ok(if text.trim().eq_ignore_ascii_case("auto") { None } else { Some(text.parse()?) })
}

/// Reads the keys to hold during a click, such as `ctrl,shift`.
pub fn parse_modifiers(text: &str) -> Result<waypost_core::Modifiers> {
    Ok(waypost_core::parse_modifiers(text)?)
}

fn parse_apps(text: &str) -> Result<Vec<String>> {
    let names = text.split(',').map(str::trim).filter(|name| !name.is_empty());
    let names: Vec<_> = names.map(str::to_owned).collect();
    if names.is_empty() {
        return Err(
            Error::invalid("allow_apps names no app: write them like firefox,mousepad").into()
        );
    }
    Ok(names)
}

/// Reads a setting that is one of two words, and says whether it is the first.
fn parse_choice(name: &str, text: &str, [first, second]: [&str; 2]) -> Result<bool> {
    let word = text.trim().to_lowercase();
    if word != first && word != second {
        return Err(
            Error::invalid(format!("{name} is {first:?} or {second:?}, not {text:?}")).into()
        );
    }
    Ok(word == first)
}

/// Reads a port as a setting gives it.
fn parse_port(text: &str) -> Result<u16> {
    let port = text.trim().parse().ok().filter(|port| *port != 0);
    Ok(port.ok_or_else(|| Error::invalid(format!("a port is from 1 to 65535, not {text:?}")))?)
}
