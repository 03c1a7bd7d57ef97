//! The private folder in which locks and refs outlive their process.

use std::path::PathBuf;

use waypost_core::{Error, Result};

/// Where state is kept. The default is the user's own state folder.
#[derive(Clone, Debug, Default)]
pub(crate) struct StateFolder {
    /// A folder in place of all the user's ones.
    pub(crate) root: Option<PathBuf>,
}

/// The first of `bases` in which the subfolder `name` exists or can be made, closed to other users.
fn make(bases: [Option<PathBuf>; 2], name: &str) -> Result<PathBuf> {
    let mut builder = std::fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    let mut folders = bases.into_iter().flatten().map(|base| base.join("waypost").join(name));
    let made = folders.find(|folder| builder.recursive(true).create(folder).is_ok());
    made.ok_or_else(|| {
        Error::failed("cannot make Waypost's state folder: set XDG_STATE_HOME to a writable one")
    })
}

impl StateFolder {
    /// The subfolder `name`, made on first use.
    pub(crate) fn subfolder(&self, name: &str) -> Result<PathBuf> {
        match &self.root {
            Some(root) => make([Some(root.join("state")), None], name),
            None => {
                make([dirs::state_dir().or_else(dirs::data_local_dir), dirs::runtime_dir()], name)
            }
        }
    }

    /// A second place, for the little that must survive when the state folder is wiped.
    pub(crate) fn backup_subfolder(&self, name: &str) -> Result<PathBuf> {
        match &self.root {
            Some(root) => make([Some(root.join("backup")), None], name),
            None => make([dirs::runtime_dir(), dirs::cache_dir()], name),
        }
    }
}

/// The folder `name` of this user's state, made on first use and closed to other users.
pub fn state_folder(name: &str) -> Result<PathBuf> {
    StateFolder::default().subfolder(name)
}
