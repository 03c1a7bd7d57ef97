//! Writes the Shell extension out, and switches it on and off.

use std::path::PathBuf;
use std::process::Command;

use serde_json::json;
use waypost_core::{Error, Result};

use crate::wayland::setup::output;

const UUID: &str = "desktop@waypost";
const BODY: &str = include_str!("extension.js");
const LIBRARIES: [&str; 6] = ["Clutter", "Gio", "GLib", "Meta", "Shell", "St"];
const VERSIONS: std::ops::RangeInclusive<u32> = 43..=48;
/// From this version on, extensions are ES modules.
const MODULES: u32 = 45;
const SETTING: [&str; 2] = ["org.gnome.shell", "enabled-extensions"];

pub(in crate::wayland) fn folder() -> PathBuf {
    dirs::data_dir().unwrap_or_default().join("gnome-shell/extensions").join(UUID)
}

fn source(version: u32) -> String {
    if version < MODULES {
        return format!(
            "const {{ {} }} = imports.gi;\nconst Main = imports.ui.main;\n\
             const Keyboards = imports.misc.keyboardManager;\n\n{BODY}\nlet service;\n\
             function enable() {{ service = new Service(); }}\n\
             function disable() {{ service.destroy(); service = null; }}\n",
            LIBRARIES.join(", ")
        );
    }
    let libraries = LIBRARIES.map(|name| format!("import {name} from 'gi://{name}';\n")).concat();
    format!(
        "{libraries}import * as Main from 'resource:///org/gnome/shell/ui/main.js';\n\
         import * as Keyboards from 'resource:///org/gnome/shell/misc/keyboardManager.js';\n\n{BODY}\n\
         export default class {{\n  enable() {{ this.service = new Service(); }}\n  \
         disable() {{ this.service.destroy(); this.service = null; }}\n}}\n"
    )
}

/// The extension's files, for the installed Shell.
pub(in crate::wayland) fn files() -> Result<Vec<(PathBuf, String)>> {
    let told = output(Command::new("gnome-shell").arg("--version"))?;
    let version = told.split([' ', '.']).find_map(|word| word.trim().parse().ok());
    let version = version.filter(|it| VERSIONS.contains(it)).ok_or_else(|| {
        Error::unsupported(format!(
            "the extension is for GNOME Shell 43 to 48, not {}",
            told.trim()
        ))
    })?;
    let metadata = json!({
        "uuid": UUID,
        "name": "Waypost",
        "description": "Lets your programs see and drive windows. `waypost setup wayland --undo` removes it.",
        "shell-version": [version.to_string()],
    });
    let files = [("metadata.json", format!("{metadata:#}\n")), ("extension.js", source(version))];
    Ok(files.map(|(name, text)| (folder().join(name), text)).into())
}

/// `list`, which is the setting's text, with this extension or without it.
fn edited(list: &str, is_wanted: bool) -> String {
    let own = format!("'{UUID}'");
    let entries = list.trim().trim_start_matches("@as ").trim_matches(['[', ']']).split(", ");
    let others = entries.filter(|it| !it.is_empty() && *it != own);
    let entries: Vec<_> = others.chain(is_wanted.then_some(own.as_str())).collect();
    format!("@as [{}]", entries.join(", "))
}

/// Changes the Shell's setting, which works whether or not the Shell is running.
pub(in crate::wayland) fn switch(is_on: bool) -> Result<()> {
    let read = || output(Command::new("gsettings").arg("get").args(SETTING));
    // The setting is written by a service on a session bus.
    let has_bus = crate::wayland::bus::Bus::connect().is_ok();
    let mut write = Command::new(if has_bus { "env" } else { "dbus-run-session" });
    output(write.args(["gsettings", "set"]).args(SETTING).arg(edited(&read()?, is_on)))?;
    if read()?.contains(UUID) != is_on {
        return Err(Error::failed("gsettings could not change org.gnome.shell enabled-extensions"));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn other_extensions_stay_as_they_are() {
        assert_eq!(edited("@as []\n", true), "@as ['desktop@waypost']");
        assert_eq!(edited("['a@b', 'desktop@waypost', 'c@d']\n", false), "@as ['a@b', 'c@d']");
        assert_eq!(edited("['desktop@waypost', 'a@b']", true), "@as ['a@b', 'desktop@waypost']");
    }
}
