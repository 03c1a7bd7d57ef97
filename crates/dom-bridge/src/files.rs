//! Reads the files of an upload, to send them to a page.

use std::path::{Path, PathBuf};

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use serde_json::{Value, json};
use waypost_core::{Error, Result};

/// The most bytes that fit in one message to a page, with room for their encoding.
const MAX_BYTES: u64 = 16 << 20;

async fn describe(path: &Path) -> std::io::Result<Value> {
    let modified = tokio::fs::metadata(path).await?.modified()?;
    let modified = modified.duration_since(std::time::UNIX_EPOCH).unwrap_or_default();
    Ok(json!({
        "name": path.file_name().unwrap_or_default().to_string_lossy(),
        "type": mime_guess::from_path(path).first_raw().unwrap_or_default(),
        "modified": modified.as_millis() as u64,
        "base64": BASE64_STANDARD.encode(tokio::fs::read(path).await?),
    }))
}

/// The files as `page/files.js` takes them; `None` if they are too large.
pub async fn read(paths: &[PathBuf]) -> Result<Option<Vec<Value>>> {
    let (mut files, mut total) = (Vec::new(), 0);
    for path in paths {
        let unreadable = |error| Error::invalid(format!("cannot read {}: {error}", path.display()));
        total += tokio::fs::metadata(path).await.map_err(unreadable)?.len();
        if total > MAX_BYTES {
            return Ok(None);
        }
        files.push(describe(path).await.map_err(unreadable)?);
    }
    Ok(Some(files))
}
