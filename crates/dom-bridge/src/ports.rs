//! The debugging ports of the apps that Waypost started. No other port is ever tried unasked.

use std::fs;
use std::net::{Ipv4Addr, TcpListener};
use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use waypost_core::{Deadline, Error, Result};

use crate::cdp::endpoint;
use crate::private;
use crate::rpc::within;

const VERSION: u32 = 1;
const POLL: Duration = Duration::from_millis(50);

/// One app's port, in a file named after its process.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Record {
    version: u32,
    pub port: u16,
    /// The WebSocket's path, which tells this app from a later one on the same port.
    pub path: String,
}

fn file(pid: u32) -> Option<PathBuf> {
    let folder = dirs::runtime_dir().or_else(dirs::cache_dir)?;
    Some(folder.join("waypost").join("cdp").join(format!("{pid}.json")))
}

/// `port` if nothing holds it on loopback; for 0, any such port.
pub fn vacant(port: u16) -> Result<u16> {
    let address = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).and_then(|held| held.local_addr());
    Ok(address.map_err(|error| Error::invalid(format!("cannot use port {port}: {error}")))?.port())
}

/// Waits for the process `pid` to open `port`, and notes it for later calls on its windows.
pub async fn remember(pid: u32, port: u16, deadline: Deadline) -> Result<()> {
    let opened = async {
        loop {
            match endpoint::socket_path(port).await {
                Ok(path) => return Ok(path),
                Err(_) => tokio::time::sleep(POLL).await,
            }
        }
    };
    let path = within(deadline, "waiting", opened).await.map_err(|_| {
        Error::unavailable(
            "the app started, but opened no debugging port: it was running already, is not built \
             on Chromium or Electron, or (Chrome) needs a --user-data-dir",
        )
    })?;
    let file = file(pid).ok_or_else(|| Error::unavailable("no home folder is set"))?;
    let text = serde_json::json!(Record { version: VERSION, port, path }).to_string();
    private::write(&file, text.as_bytes())
        .map_err(|error| Error::failed(format!("cannot write {}: {error}", file.display())))
}

/// What was noted for the process `pid`.
pub(crate) fn recall(pid: u32) -> Option<Record> {
    decode(&fs::read(file(pid)?).ok()?)
}

fn decode(text: &[u8]) -> Option<Record> {
    serde_json::from_slice(text).ok().filter(|record: &Record| record.version == VERSION)
}

/// Drops the note of an app that has ended.
pub(crate) fn forget(pid: u32) {
    let _ = file(pid).map(fs::remove_file);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn version_1_is_read_and_no_other() {
        let sample = r#"{"version":1,"port":9222,"path":"/devtools/browser/a"}"#;
        assert_eq!(decode(sample.as_bytes()).unwrap().port, 9222);
        assert_eq!(decode(sample.replace(":1,", ":2,").as_bytes()), None);
    }
}
