//! The server on stdin and stdout, one message a line.
//!
//! rmcp 3.16 passes over a line that is not JSON in silence, and ends on a stray response, so each
//! line is looked at here first.

use rmcp::ServiceExt;
use rmcp::service::ServerInitializeError;
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader, DuplexStream, duplex};
use tokio::sync::mpsc::{Sender, channel};
use waypost_router::{ErrorCode, Failure, Result};

use crate::Server;

pub(crate) const MAX_MESSAGE: u64 = 4 << 20;
const BUFFER: usize = 1 << 16;

// JSON-RPC's error codes.
const PARSE_ERROR: i32 = -32700;
const INVALID_REQUEST: i32 = -32600;
const INVALID_PARAMS: i32 = -32602;

fn error(id: &Value, code: i32, message: &str) -> Value {
    let id = Some(id).filter(|id| id.is_string() || id.is_i64());
    json!({ "jsonrpc": "2.0", "id": id, "error": { "code": code, "message": message } })
}

/// The message in `line`, or the error to answer it with.
fn parse_message(line: &[u8]) -> Result<Value, Value> {
    let message: Value = serde_json::from_slice(line)
        .map_err(|why| error(&Value::Null, PARSE_ERROR, &format!("not JSON: {why}")))?;
    check_envelope(&message).map_err(|why| error(&message["id"], INVALID_REQUEST, why))?;
    tool_call_error(&message).map_or(Ok(message), Err)
}

/// The answer to `message` if it is a malformed tool call. rmcp refuses those too, but names no
/// field, and quotes arguments that were sent as one string, with any text to type.
pub(crate) fn tool_call_error(message: &Value) -> Option<Value> {
    check_tool_call(message).err().map(|why| error(&message["id"], INVALID_PARAMS, why))
}

fn is_response(message: &Value) -> bool {
    message.get("result").or(message.get("error")).is_some()
}

fn check_envelope(message: &Value) -> Result<(), &'static str> {
    if !message.is_object() {
        return Err("a message must be one object");
    }
    if message["jsonrpc"] != "2.0" {
        return Err("`jsonrpc` must be \"2.0\"");
    }
    if is_response(message) {
        return Ok(());
    }
    if !message["method"].is_string() {
        return Err("`method` must be text");
    }
    if message.get("id").is_some_and(|id| !id.is_string() && !id.is_i64()) {
        return Err("`id` must be text or a whole number");
    }
    if !message["params"].is_object() && !message["params"].is_null() {
        return Err("`params` must be an object");
    }
    Ok(())
}

fn check_tool_call(message: &Value) -> Result<(), &'static str> {
    if is_response(message) || message["method"] != "tools/call" || message.get("id").is_none() {
        return Ok(());
    }
    let params = &message["params"];
    if !params["name"].is_string() {
        return Err("`name` must be a tool's name");
    }
    if params.get("arguments").is_some_and(|it| !it.is_object()) {
        return Err("`arguments` must be an object");
    }
    Ok(())
}

/// Passes well-formed lines of stdin to the server, and answers the others.
async fn listen(mut server: DuplexStream, out: Sender<String>) -> std::io::Result<()> {
    let (mut stdin, mut has_called) = (BufReader::new(tokio::io::stdin()), false);
    let mut next = async || {
        let mut line = Vec::new();
        (&mut stdin).take(MAX_MESSAGE).read_until(b'\n', &mut line).await.map(|_| line)
    };
    let is_cut = |line: &[u8]| line.len() as u64 == MAX_MESSAGE && !line.ends_with(b"\n");
    loop {
        let line = next().await?;
        let text = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&line).trim_ascii();
        let message = if line.is_empty() {
            return Ok(());
        } else if is_cut(&line) {
            while is_cut(&next().await?) {}
            Err(error(&Value::Null, INVALID_REQUEST, "the message is larger than 4 MiB"))
        } else if text.is_empty() {
            continue;
        } else {
            parse_message(text)
        };
        match message {
            // The server sends requests only during a tool call, so an earlier response is stray.
            Ok(message) if message.get("method").is_none() && !has_called => {}
            Ok(message) => {
                has_called |= message["method"] == "tools/call";
                server.write_all(&[text, b"\n"].concat()).await?;
            }
            Err(error) => drop(out.send(error.to_string()).await),
        }
    }
}

/// Serves one client on stdin and stdout, until stdin closes.
pub async fn serve_stdio(server: Server) -> Result<()> {
    let ((to_server, input), (output, from_server)) = (duplex(BUFFER), duplex(BUFFER));
    let (out, mut outgoing) = channel::<String>(16);
    let listener = tokio::spawn(listen(to_server, out.clone()));
    tokio::spawn(async move {
        let mut lines = BufReader::new(from_server).lines();
        while let Ok(Some(line)) = lines.next_line().await
            && out.send(line).await.is_ok()
        {}
    });
    let writer = tokio::spawn(async move {
        let mut stdout = tokio::io::stdout();
        while let Some(line) = outgoing.recv().await {
            stdout.write_all((line + "\n").as_bytes()).await?;
            stdout.flush().await?;
        }
        std::io::Result::Ok(())
    });
    let served = match server.serve((input, output)).await {
        Ok(running) => running.waiting().await.map(drop).map_err(|error| error.to_string()),
        Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
        // rmcp's own message would quote the whole request, with any text to type.
        Err(ServerInitializeError::ExpectedInitializeRequest(_)) => {
            Err("the first request must be `initialize`, or carry a protocol version".into())
        }
        Err(error) => Err(error.to_string()),
    };
    listener.abort();
    let _ = tokio::time::timeout(std::time::Duration::from_secs(2), writer).await;
    served.map_err(|why| {
        Failure::new(ErrorCode::EngineFailed, format!("the MCP server stopped: {why}"))
    })
}
