//! Reading users' files within limits, and writing ours whole or not at all.

use std::io::{Read, Write};
use std::path::{Path, PathBuf};

use waypost_core::{Error, Result};

/// The bytes of the `kind` of file at `path`, which may hold `limit` at most.
pub(crate) fn read(path: &Path, kind: &str, limit: u64) -> Result<Vec<u8>> {
    let unreadable = |why: &dyn std::fmt::Display| {
        Error::invalid(format!("cannot read the {kind} {}: {why}", path.display()))
    };
    let size = std::fs::metadata(path).map_err(|error| unreadable(&error))?.len();
    let mut bytes = Vec::new();
    if size <= limit {
        std::fs::File::open(path)
            .and_then(|file| file.take(limit + 1).read_to_end(&mut bytes))
            .map_err(|error| unreadable(&error))?;
    }
    if size.max(bytes.len() as u64) > limit {
        return Err(unreadable(&format!("it is larger than {} MiB", limit >> 20)));
    }
    Ok(bytes)
}

/// Like [`read`], for text as editors save it: UTF-8 or UTF-16, with or without a byte-order mark.
pub fn read_text(path: &Path, kind: &str, limit: u64) -> Result<String> {
    let bytes = read(path, kind, limit)?;
    let wide = |unit: fn([u8; 2]) -> u16| {
        String::from_utf16(&bytes.as_chunks().0.iter().copied().map(unit).collect::<Vec<_>>()).ok()
    };
    let text = match bytes[..] {
        [0xff, 0xfe, ..] => wide(u16::from_le_bytes),
        [0xfe, 0xff, ..] => wide(u16::from_be_bytes),
        _ => String::from_utf8(bytes).ok(),
    };
    let text = text.ok_or_else(|| {
        Error::invalid(format!("the {kind} {} is not UTF-8 or UTF-16 text", path.display()))
    })?;
    Ok(text.strip_prefix('\u{feff}').map(str::to_owned).unwrap_or(text))
}

/// Replaces `path` in one step, so that a failure leaves what was there. A screen's content is
/// private, so a new file is readable by its owner alone.
pub fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    let written = (|| {
        let existing = std::fs::metadata(path).ok();
        // A device or pipe, such as /dev/stdout, is written to and never replaced.
        if existing.as_ref().is_some_and(|existing| !existing.is_file()) {
            return std::fs::write(path, bytes);
        }
        let path = std::fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
        let folder = path.parent().unwrap_or(&path);
        std::fs::metadata(folder)?;
        let mut draft = tempfile::NamedTempFile::new_in(folder)?;
        draft.write_all(bytes)?;
        existing
            .map_or(Ok(()), |existing| draft.as_file().set_permissions(existing.permissions()))?;
        draft.persist(&path).map(drop).map_err(|error| error.error)
    })();
    written.map_err(|error| Error::invalid(format!("cannot write {}: {error}", path.display())))
}

/// The folder `name` of this user's state, made on first use and closed to other users.
pub fn state_folder(name: &str) -> Result<PathBuf> {
    let mut builder = std::fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    let bases = [dirs::state_dir().or_else(dirs::data_local_dir), dirs::runtime_dir()];
    let mut folders = bases.into_iter().flatten().map(|base| base.join("waypost").join(name));
    let made = folders.find(|folder| builder.recursive(true).create(folder).is_ok());
    made.ok_or_else(|| {
        Error::failed("cannot make Waypost's state folder: set XDG_STATE_HOME to a writable one")
    })
}
