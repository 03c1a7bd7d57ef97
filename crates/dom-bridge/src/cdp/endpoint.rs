//! Asks a debugging port on loopback where its WebSocket is.

use serde_json::Value;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use waypost_core::{Error, Result};

use crate::rpc::{self, Socket};

const ANSWER_LIMIT: u64 = 16 * 1024;

fn not_devtools(port: u16) -> Error {
    Error::unavailable(format!("what listens on port {port} is not a DevTools debugging port"))
}

/// The path of the browser's WebSocket, which is new each time the app starts.
pub async fn socket_path(port: u16) -> Result<String> {
    let mut stream = rpc::dial(port).await.map_err(|_| {
        Error::unavailable(format!(
            "nothing listens on port {port}: start the app with `waypost open --cdp`, or with \
             --remote-debugging-port={port}"
        ))
    })?;
    let request = format!("GET /json/version HTTP/1.1\r\nHost: 127.0.0.1:{port}\r\n\r\n");
    stream.write_all(request.as_bytes()).await.map_err(|_| not_devtools(port))?;
    // Chromium keeps the connection open, so the answer ends where its JSON does.
    let (mut stream, mut answer) = (stream.take(ANSWER_LIMIT), Vec::new());
    while stream.read_buf(&mut answer).await.is_ok_and(|count| count > 0) {
        let text = String::from_utf8_lossy(&answer);
        let Some((head, body)) = text.split_once("\r\n\r\n") else { continue };
        if !head.starts_with("HTTP/1.1 200") {
            break;
        }
        if let Ok(version) = serde_json::from_str::<Value>(body) {
            return path_in(&version).ok_or_else(|| not_devtools(port));
        }
    }
    Err(not_devtools(port))
}

/// Only the path is taken, so that no answer can lead to another host or port.
fn path_in(version: &Value) -> Option<String> {
    let address = version["webSocketDebuggerUrl"].as_str()?.strip_prefix("ws://")?;
    Some(format!("/{}", address.split_once('/')?.1))
}

/// Opens the WebSocket at `path`.
pub async fn open(port: u16, path: &str) -> Result<Socket> {
    let stream = rpc::dial(port).await.map_err(|_| not_devtools(port))?;
    let address = format!("ws://127.0.0.1:{port}{path}");
    let upgrade = tokio_tungstenite::client_async_with_config(address, stream, rpc::config());
    Ok(upgrade.await.map_err(|_| not_devtools(port))?.0)
}
