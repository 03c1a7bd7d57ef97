//! Reading users' files within limits, and writing ours whole or not at all.

use std::io::{Read, Write};
use std::path::Path;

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
    let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
    if malformed {
        let why = format!("the {kind} {} is not UTF-8 or UTF-16 text", path.display());
        return Err(Error::invalid(why));
    }
    Ok(text.into_owned())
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
