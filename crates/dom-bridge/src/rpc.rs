//! Numbered requests and their answers over a WebSocket, as the bridge and DevTools both speak.

use std::collections::HashMap;
use std::net::Ipv4Addr;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};

use futures_util::{SinkExt, StreamExt};
use regex::{Captures, Regex};
use serde::de::DeserializeOwned;
use serde_json::Value;
use tokio::net::TcpStream;
use tokio::sync::{mpsc, oneshot};
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::Message;
use tokio_tungstenite::tungstenite::protocol::WebSocketConfig;
use waypost_core::{Deadline, Error, Result};

/// The most bytes in one message.
pub const MESSAGE_LIMIT: usize = 32 << 20;

pub type Socket = WebSocketStream<TcpStream>;

/// A socket's settings, with `MESSAGE_LIMIT`.
pub fn config() -> Option<WebSocketConfig> {
    let limit = Some(MESSAGE_LIMIT);
    Some(WebSocketConfig::default().max_message_size(limit).max_frame_size(limit))
}

/// Connects to `port` on loopback, the only address that this crate ever dials.
pub async fn dial(port: u16) -> std::io::Result<TcpStream> {
    // Windows tries a closed port again for two seconds. An open one on this machine answers at once.
    let patience = std::time::Duration::from_millis(if cfg!(windows) { 300 } else { u64::MAX });
    let connecting = TcpStream::connect((Ipv4Addr::LOCALHOST, port));
    let stream = tokio::time::timeout(patience, connecting).await??;
    stream.set_nodelay(true)?;
    Ok(stream)
}

/// Locks state that stays sound when another holder has panicked.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Runs `work` until the deadline; `doing` completes "ran out of time while …".
pub async fn within<T>(
    deadline: Deadline,
    doing: &str,
    work: impl Future<Output = Result<T>>,
) -> Result<T> {
    let timed = tokio::time::timeout_at(deadline.instant().into(), work);
    timed.await.unwrap_or_else(|_| Err(Error::timeout(doing)))
}

/// Parses JSON from a browser, whose strings may hold half of a surrogate pair.
pub fn parse<T: DeserializeOwned>(text: &str) -> Result<T> {
    static ESCAPES: LazyLock<Option<Regex>> = LazyLock::new(|| {
        Regex::new(r"(?i-u)\\\\|\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}|(\\ud[89a-f][0-9a-f]{2})")
            .ok()
    });
    let mend = |found: &Captures| found.get(1).map_or(&found[0], |_| "\u{fffd}").to_owned();
    let parsed = serde_json::from_str(text).or_else(|error| match &*ESCAPES {
        Some(escapes) => serde_json::from_str(&escapes.replace_all(text, mend)),
        None => Err(error),
    });
    parsed.map_err(unreadable)
}

/// Gives a browser's answer its type.
pub fn typed<T: DeserializeOwned>(value: Value) -> Result<T> {
    serde_json::from_value(value).map_err(unreadable)
}

fn unreadable(error: serde_json::Error) -> Error {
    Error::failed(format!("the browser's answer cannot be read: {error}"))
}

/// Removes the value at a JSON pointer; null where there is none.
pub fn take(value: &mut Value, pointer: &str) -> Value {
    value.pointer_mut(pointer).map(Value::take).unwrap_or_default()
}

type Waiting = Arc<Mutex<HashMap<u64, oneshot::Sender<Value>>>>;

/// The asking end of a socket, which closes when this is dropped.
pub struct Rpc {
    outbox: mpsc::UnboundedSender<String>,
    waiting: Waiting,
    last_id: AtomicU64,
}

/// Forgets a request whose caller has given up.
struct Ticket<'a>(&'a Waiting, u64);

impl Drop for Ticket<'_> {
    fn drop(&mut self) {
        lock(self.0).remove(&self.1);
    }
}

impl Rpc {
    /// Takes over `socket`. Messages that answer nothing go to `on_event`, in order.
    pub fn start(socket: Socket, on_event: impl Fn(Value) + Send + Sync + 'static) -> Self {
        let (outbox, mut outgoing) = mpsc::unbounded_channel();
        let waiting = Waiting::default();
        let answers = Arc::clone(&waiting);
        tokio::spawn(async move {
            let (mut sink, mut stream) = socket.split();
            let send = async {
                while let Some(text) = outgoing.recv().await
                    && sink.send(Message::text::<String>(text)).await.is_ok()
                {}
            };
            let receive = async {
                while let Some(Ok(message)) = stream.next().await {
                    let Ok(Ok(value)) = message.to_text().map(parse::<Value>) else { continue };
                    match value["id"].as_u64() {
                        Some(id) => drop(lock(&answers).remove(&id).map(|to| to.send(value))),
                        None => on_event(value),
                    }
                }
            };
            tokio::select! { () = send => {}, () = receive => {} }
            outgoing.close();
            lock(&answers).clear();
        });
        Self { outbox, waiting, last_id: AtomicU64::new(0) }
    }

    /// Whether the other end has gone.
    pub fn is_closed(&self) -> bool {
        self.outbox.is_closed()
    }

    /// Sends the object `request` with a new `id`, and gives the answer's `result`.
    pub async fn call(&self, mut request: Value) -> Result<Value> {
        let closed = || Error::failed("the connection to the browser closed");
        let id = self.last_id.fetch_add(1, Ordering::Relaxed) + 1;
        request["id"] = id.into();
        let text = request.to_string();
        if text.len() > MESSAGE_LIMIT - 1024 {
            return Err(Error::invalid("the request is over the limit of 32 MiB"));
        }
        let (sender, answer) = oneshot::channel();
        lock(&self.waiting).insert(id, sender);
        let _ticket = Ticket(&self.waiting, id);
        self.outbox.send(text).map_err(|_| closed())?;
        let mut answer = answer.await.map_err(|_| closed())?;
        match answer["error"]["message"].as_str() {
            Some(message) => Err(Error::failed(message)),
            None => Ok(take(&mut answer, "/result")),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn half_a_surrogate_pair_does_not_spoil_a_message() {
        let text: String = parse(r#""\ud83d \ud83d\ude00 \\ud83d \uDE00""#).unwrap();
        assert_eq!(text, "\u{fffd} 😀 \\ud83d \u{fffd}");
    }
}
