//! The desktop entries by which KWin lets a program capture and, on Plasma 5, send input.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use waypost_core::{Error, Result};

use crate::wayland::consent::denied;
use crate::wayland::setup::is_installed;

const PREFIX: &str = "waypost-grant-";

fn folder() -> PathBuf {
    dirs::data_dir().unwrap_or_default().join("applications")
}

/// The failure of a program that has no entry.
pub(super) fn missing(to_do: &str) -> Error {
    let program = std::env::current_exe().unwrap_or_default();
    let cause = format!("KWin does not let {} {to_do}", program.display());
    denied(&cause, " with `--program` and that path")
}

pub(in crate::wayland) fn is_plasma_6() -> bool {
    std::env::var("KDE_SESSION_VERSION")
        .map_or_else(|_| is_installed("kbuildsycoca6"), |it| it != "5")
}

/// The entry for `program`. Its name follows from the path, since KWin picks one of two at random.
pub(in crate::wayland) fn entry(program: &Path) -> Result<(PathBuf, String)> {
    let is_plain = |it: char| !it.is_control() && !"\"'`$%\\".contains(it);
    let path = program.to_str().filter(|path| path.chars().all(is_plain)).ok_or_else(|| {
        Error::invalid(format!("KWin cannot grant {program:?}, whose path has a quote, $, % or \\"))
    })?;
    let mut text = format!(
        "[Desktop Entry]\nType=Application\nName=Waypost\nNoDisplay=true\nExec=\"{path}\"\n\
         X-KDE-DBUS-Restricted-Interfaces=org.kde.KWin.ScreenShot2\n"
    );
    let interfaces = if is_plasma_6() { "" } else { ",org_kde_kwin_fake_input" };
    let _ = writeln!(text, "X-KDE-Wayland-Interfaces=org_kde_kwin_keystate{interfaces}");
    let hash = crc32fast::hash(path.as_bytes());
    Ok((folder().join(format!("{PREFIX}{hash:08x}.desktop")), text))
}

/// The entries that have been written.
pub(in crate::wayland) fn written() -> Vec<PathBuf> {
    let entries = std::fs::read_dir(folder()).into_iter().flatten().flatten();
    let own = entries.filter(|it| it.file_name().to_string_lossy().starts_with(PREFIX));
    own.map(|it| it.path()).collect()
}
