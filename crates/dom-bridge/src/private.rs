//! Files that only their owner may read.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use tempfile::NamedTempFile;

/// Creates `folder`, and any missing parents, for the user alone.
pub fn create_folder(folder: &Path) -> io::Result<()> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder)
}

/// A file beside `path` that holds `content`, ready to be renamed to it.
pub fn stage(path: &Path, content: &[u8]) -> io::Result<NamedTempFile> {
    let folder = path.parent().unwrap_or(Path::new("."));
    create_folder(folder)?;
    let mut file = NamedTempFile::new_in(folder)?;
    file.write_all(content)?;
    Ok(file)
}

/// Replaces `path` in one step.
pub fn write(path: &Path, content: &[u8]) -> io::Result<()> {
    stage(path, content)?.persist(path).map(drop).map_err(|failure| failure.error)
}

/// Whether other users may read `file`. On Windows a user's profile is closed to them already.
pub fn is_exposed(file: &fs::File) -> bool {
    #[cfg(unix)]
    let mode = file.metadata().map_or(0, |data| std::os::unix::fs::MetadataExt::mode(&data));
    #[cfg(not(unix))]
    let (mode, _) = (0, file);
    mode & 0o077 != 0
}
