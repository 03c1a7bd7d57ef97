//! `waypost setup wayland`: what each compositor needs installed, and its removal.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;

use waypost_core::{Error, Result};

use super::client::{self, Client};
use super::consent::{Consent, Kind};
use super::{gnome, kde};

/// Whether `program` is on the path.
pub(super) fn is_installed(program: &str) -> bool {
    let path = std::env::var_os("PATH").unwrap_or_default();
    std::env::split_paths(&path).any(|folder| folder.join(program).is_file())
}

/// What `command` prints, if it succeeds.
pub(super) fn output(command: &mut Command) -> Result<String> {
    let name = command.get_program().display().to_string();
    let ended =
        command.output().map_err(|it| Error::unavailable(format!("cannot run {name}: {it}")))?;
    if !ended.status.success() {
        let why = String::from_utf8_lossy(&ended.stderr);
        return Err(Error::failed(format!("{name} failed: {}", why.trim())));
    }
    Ok(String::from_utf8_lossy(&ended.stdout).into())
}

/// Replaces the file at `path` in one step, with one that only the user can read.
pub(super) fn write(path: &Path, text: &str) -> Result<()> {
    let folder = path.parent().unwrap_or(path);
    let replace = || {
        std::fs::create_dir_all(folder)?;
        let mut file = tempfile::NamedTempFile::new_in(folder)?;
        file.write_all(text.as_bytes())?;
        file.persist(path).map(drop).map_err(|error| error.error)
    };
    replace().map_err(|error| Error::failed(format!("cannot write {}: {error}", path.display())))
}

/// The compositor that is running or, if none is, those that are installed.
fn present() -> Result<Vec<Kind>> {
    let kinds = match client::socket().and_then(|_| Client::connect().ok()) {
        Some(client) => Kind::of(&client).into_iter().collect(),
        None => {
            let all =
                [("gnome-shell", Kind::Gnome), ("kwin_wayland", Kind::Kde), ("sway", Kind::Sway)];
            all.into_iter().filter(|it| is_installed(it.0)).map(|it| it.1).collect::<Vec<_>>()
        }
    };
    if kinds.is_empty() {
        return Err(Error::unsupported("this desktop is none of GNOME, KDE Plasma and sway"));
    }
    Ok(kinds)
}

/// What set-up will do.
#[derive(Default)]
pub struct Plan {
    /// The compositors that it is for.
    pub desktops: Vec<Kind>,
    /// What that opens, and to whom, for the user to read first.
    pub warnings: Vec<String>,
    /// What the user has to do afterwards.
    pub next: Vec<String>,
    /// The record of consent comes last.
    files: Vec<(PathBuf, String)>,
}

impl Plan {
    /// Plans for `desktops`, or with none for those present. KWin's grant is for `programs`.
    pub fn new(desktops: Vec<Kind>, programs: &[PathBuf]) -> Result<Self> {
        let desktops = if desktops.is_empty() { present()? } else { desktops };
        let mut plan = Self { desktops: desktops.clone(), ..Self::default() };
        for kind in &desktops {
            match kind {
                Kind::Gnome => plan.add_gnome()?,
                Kind::Kde => programs.iter().try_for_each(|program| plan.add_kde(program))?,
                Kind::Sway => plan.warnings.push(
                    "sway: nothing is installed. sway already lets all your programs list windows, \
                     capture and send input; Waypost will now do so."
                        .into(),
                ),
            }
        }
        let mut all =
            [Consent::load().map(|it| it.desktops).unwrap_or_default(), desktops].concat();
        all.sort();
        all.dedup();
        plan.files.push((Consent::path(), format!("{:#}\n", serde_json::json!(Consent::to(all)))));
        Ok(plan)
    }

    fn add_gnome(&mut self) -> Result<()> {
        self.files.extend(gnome::install::files()?);
        self.warnings.push(
            "GNOME: a Shell extension is installed and switched on. Through it, every program of \
             yours outside a sandbox can list windows, capture the screen, click and type."
                .into(),
        );
        self.next.push("If GNOME is running, log out and in again to load the extension.".into());
        Ok(())
    }

    fn add_kde(&mut self, program: &Path) -> Result<()> {
        let program = program.canonicalize().map_err(|error| {
            Error::invalid(format!("there is no program at {}: {error}", program.display()))
        })?;
        self.files.push(kde::grant::entry(&program)?);
        let is_plasma_6 = kde::grant::is_plasma_6();
        self.warnings.push(format!(
            "KDE Plasma: {} may capture the screen{} unasked, whatever starts it and whatever script \
             it runs. Waypost will list and arrange windows through a KWin script.",
            program.display(),
            if is_plasma_6 { "" } else { ", click and type" }
        ));
        let dialog =
            "In Plasma, run `waypost doctor --prompt` and allow remote control in the dialog.";
        if is_plasma_6 && !self.next.iter().any(|it| it == dialog) {
            self.next.push(dialog.into());
        }
        Ok(())
    }

    /// The files that will be written.
    pub fn paths(&self) -> Vec<PathBuf> {
        self.files.iter().map(|it| it.0.clone()).collect()
    }

    /// Installs everything. If that fails, no new file stays.
    pub fn apply(&self) -> Result<()> {
        let new: Vec<_> = self.paths().into_iter().filter(|path| !path.exists()).collect();
        let written = self.files.iter().try_for_each(|(path, text)| write(path, text));
        let has_gnome = self.desktops.contains(&Kind::Gnome);
        let done =
            written.and_then(|()| if has_gnome { gnome::install::switch(true) } else { Ok(()) });
        done.inspect_err(|_| new.iter().for_each(|path| drop(std::fs::remove_file(path))))
    }
}

/// Takes every grant back, and says which files went.
pub fn undo() -> Result<Vec<PathBuf>> {
    let extension = gnome::install::folder();
    let mut paths = vec![Consent::path(), kde::portal::token_path(), extension.clone()];
    paths.extend(kde::grant::written());
    paths.retain(|path| path.exists());
    for path in &paths {
        let removed =
            if path.is_dir() { std::fs::remove_dir_all(path) } else { std::fs::remove_file(path) };
        removed
            .map_err(|error| Error::failed(format!("cannot remove {}: {error}", path.display())))?;
    }
    if paths.contains(&extension) {
        gnome::install::switch(false)?;
    }
    Ok(paths)
}
