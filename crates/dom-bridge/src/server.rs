//! The bridge: it holds the port, and relays between Waypost's processes and the browsers.

use std::collections::HashMap;
use std::net::Ipv4Addr;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use futures_util::{SinkExt, StreamExt};
use serde_json::{Value, json};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::{Semaphore, mpsc};
use tokio::task::JoinSet;
use tokio_tungstenite::tungstenite::handshake::server::{
    Callback, ErrorResponse, Request, Response,
};
use tokio_tungstenite::tungstenite::protocol::CloseFrame;
use tokio_tungstenite::tungstenite::protocol::frame::coding::CloseCode;
use tokio_tungstenite::tungstenite::{self, Message, http};
use waypost_core::{Deadline, Error, Result};

use crate::handshake::{self, Peer};
use crate::pairing::Pairing;
use crate::rpc::{self, Socket, lock, within};

/// How long the bridge stays after its last client has left.
pub const IDLE_LIMIT: Duration = Duration::from_secs(10 * 60);
const HANDSHAKE_LIMIT: Duration = Duration::from_secs(10);
/// The most connections at once that have not proved the secret yet.
const STRANGER_LIMIT: usize = 32;
const CHECK_INTERVAL: Duration = Duration::from_millis(500);

/// A request that a browser has yet to answer.
struct Relayed {
    browser: u64,
    client: u64,
    /// The client's own number for it.
    id: Value,
}

/// Who is connected, and who waits for whom.
struct Switchboard {
    peers: HashMap<u64, (Peer, mpsc::UnboundedSender<String>)>,
    relayed: HashMap<u64, Relayed>,
    last_number: u64,
    started: Instant,
    last_used: Instant,
}

impl Switchboard {
    fn new() -> Self {
        let (peers, relayed, now) = (HashMap::new(), HashMap::new(), Instant::now());
        Self { peers, relayed, last_number: 0, started: now, last_used: now }
    }

    fn number(&mut self) -> u64 {
        self.last_number += 1;
        self.last_number
    }

    fn all(&self, role: Peer) -> impl Iterator<Item = u64> {
        self.peers.iter().filter(move |(_, peer)| peer.0 == role).map(|(number, _)| *number)
    }

    fn send(&self, to: u64, message: &Value) {
        if let Some((_, outbox)) = self.peers.get(&to) {
            let _ = outbox.send(message.to_string());
        }
    }

    fn report_gone(&self, client: u64, id: &Value) {
        self.send(client, &json!({ "id": id, "error": { "message": "the browser disconnected" } }));
    }

    /// Passes a client's request to the browser that it names; one that names none asks who is here.
    fn request(&mut self, client: u64, mut message: Value) {
        let id = message["id"].take();
        let browsers: Vec<_> = self.all(Peer::Browser).collect();
        match message["browser"].as_u64() {
            Some(browser) if browsers.contains(&browser) => {
                let number = self.number();
                self.relayed.insert(number, Relayed { browser, client, id });
                message["id"] = number.into();
                self.send(browser, &message);
            }
            Some(_) => self.report_gone(client, &id),
            None => {
                let result = json!({ "browsers": browsers, "uptime": self.started.elapsed() });
                self.send(client, &json!({ "id": id, "result": result }));
            }
        }
    }

    /// Passes a browser's answer back. Its heartbeats have no id.
    fn answer(&mut self, browser: u64, mut message: Value) {
        let asked = |number: &u64| self.relayed.get(number).is_some_and(|r| r.browser == browser);
        let number = message["id"].as_u64().filter(asked);
        if let Some(relayed) = number.and_then(|number| self.relayed.remove(&number)) {
            message["id"] = relayed.id;
            self.send(relayed.client, &message);
        }
    }

    fn leave(&mut self, peer: u64) {
        if matches!(self.peers.remove(&peer), Some((Peer::Client, _))) {
            self.last_used = Instant::now();
        }
        let ended = self.relayed.extract_if(|_, r| r.browser == peer || r.client == peer);
        for (_, relayed) in ended.collect::<Vec<_>>() {
            self.report_gone(relayed.client, &relayed.id);
        }
    }

    fn is_idle(&self, limit: Duration) -> bool {
        self.all(Peer::Client).next().is_none() && self.last_used.elapsed() >= limit
    }
}

/// A bridge that has its port.
pub struct Bridge {
    listener: TcpListener,
    pairing: Pairing,
    /// The pairing's file. The bridge ends when that no longer holds its secret.
    kept: PathBuf,
}

/// Runs the bridge until it has had no client for `idle`.
pub async fn run_bridge(port: Option<u16>, idle: Duration) -> Result<()> {
    let kept = Pairing::path()?;
    Bridge::bind(Pairing::load(&kept)?.on_port(port), kept).await?.serve(idle).await;
    Ok(())
}

/// The error for a port that something else holds; `why` is a sentence.
pub fn port_taken(port: u16, why: &str) -> Error {
    Error::unavailable(format!(
        "the bridge's port, {port}, is taken by another program. {why} Set WAYPOST_BRIDGE_PORT to \
         a free port and run `waypost extension install DIR` again"
    ))
}

impl Bridge {
    /// Takes the pairing's port, on loopback.
    pub async fn bind(pairing: Pairing, kept: PathBuf) -> Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, pairing.port)).await;
        let listener = listener.map_err(|error| port_taken(pairing.port, &format!("{error}.")))?;
        Ok(Self { listener, pairing, kept })
    }

    /// Serves until there has been no client for `idle`.
    pub async fn serve(self, idle: Duration) {
        let board = Arc::new(Mutex::new(Switchboard::new()));
        let strangers = Arc::new(Semaphore::new(STRANGER_LIMIT));
        let mut connections = JoinSet::new();
        let mut checks = tokio::time::interval(CHECK_INTERVAL);
        loop {
            tokio::select! {
                accepted = self.listener.accept() => {
                    let Ok((stream, _)) = accepted else {
                        checks.tick().await;
                        continue;
                    };
                    let Ok(seat) = Arc::clone(&strangers).try_acquire_owned() else { continue };
                    let (pairing, board) = (self.pairing.clone(), Arc::clone(&board));
                    connections.spawn(async move {
                        let limit = Deadline::after(HANDSHAKE_LIMIT);
                        let greeted = within(limit, "shaking hands", greet(stream, &pairing)).await;
                        drop(seat);
                        match greeted {
                            Ok((socket, role)) => relay(socket, role, &board).await,
                            Err(error) => tracing::debug!(%error, "refused a connection"),
                        }
                    });
                }
                _ = checks.tick() => {
                    while connections.try_join_next().is_some() {}
                    let paired = Pairing::load(&self.kept).is_ok_and(|now| now.secret == self.pairing.secret);
                    if !paired || lock(&board).is_idle(idle) {
                        return;
                    }
                }
            }
        }
    }
}

/// Keeps web pages out, as they cannot choose their `Origin`.
struct OriginCheck;

impl Callback for OriginCheck {
    fn on_request(self, request: &Request, response: Response) -> Result<Response, ErrorResponse> {
        if request.headers().get_all(http::header::ORIGIN).iter().eq([&handshake::origin()]) {
            return Ok(response);
        }
        let mut refusal = ErrorResponse::new(None);
        *refusal.status_mut() = http::StatusCode::FORBIDDEN;
        Err(refusal)
    }
}

async fn greet(mut stream: TcpStream, pairing: &Pairing) -> Result<(Socket, Peer)> {
    let _ = stream.set_nodelay(true);
    let mut request = [0; 2048];
    // The extension knocks with a HEAD request, and takes any answer as "the port is open".
    if stream.peek(&mut request).await.is_ok() && request.starts_with(b"HEAD ") {
        let _ = stream.read(&mut request).await;
        let _ = stream.write_all(b"HTTP/1.1 204 No Content\r\nConnection: close\r\n\r\n").await;
        return Err(Error::unavailable("it only knocked"));
    }
    let upgrade =
        tokio_tungstenite::accept_hdr_async_with_config(stream, OriginCheck, rpc::config());
    let mut socket = upgrade.await.map_err(|error| Error::unavailable(error.to_string()))?;
    match handshake::admit(&mut socket, pairing).await {
        Ok(role) => Ok((socket, role)),
        Err(error) => {
            let _ = socket.send(farewell(CloseCode::Policy, &error.message)).await;
            Err(error)
        }
    }
}

fn farewell(code: CloseCode, reason: &str) -> Message {
    Message::Close(Some(CloseFrame { code, reason: reason.into() }))
}

async fn relay(socket: Socket, role: Peer, board: &Mutex<Switchboard>) {
    let (outbox, mut outgoing) = mpsc::unbounded_channel();
    let peer = lock(board).number();
    lock(board).peers.insert(peer, (role, outbox));
    let (mut sink, mut stream) = socket.split();
    let send = async {
        while let Some(text) = outgoing.recv().await
            && sink.send(Message::text(text)).await.is_ok()
        {}
        None
    };
    let receive = async {
        loop {
            let message = match stream.next().await? {
                Ok(Message::Text(text)) => rpc::parse::<Value>(&text).ok().filter(Value::is_object),
                Ok(Message::Binary(_)) => None,
                Ok(_) => continue,
                Err(tungstenite::Error::Capacity(_)) => {
                    return Some(farewell(CloseCode::Size, "The limit is 32 MiB a message."));
                }
                Err(_) => return None,
            };
            match (message, role) {
                (Some(message), Peer::Client) => lock(board).request(peer, message),
                (Some(message), Peer::Browser) => lock(board).answer(peer, message),
                (None, _) => return Some(farewell(CloseCode::Invalid, "Send JSON objects.")),
            }
        }
    };
    let last_word = tokio::select! { word = send => word, word = receive => word };
    lock(board).leave(peer);
    if let Some(word) = last_word {
        let _ = tokio::time::timeout(HANDSHAKE_LIMIT, sink.send(word)).await;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::mutation::Mutator;

    #[test]
    fn fuzzed_messages_never_reach_a_bystander() {
        let sample = json!({ "id": 1, "browser": 2, "op": "tabs", "result": { "tabs": [] } });
        let mut relayed = 0;
        for mut mutator in Mutator::rounds(2000) {
            let mut board = Switchboard::new();
            let [_, mut browser, mut bystander] =
                [(101, Peer::Client), (2, Peer::Browser), (103, Peer::Client)].map(
                    |(number, role)| {
                        let (outbox, inbox) = mpsc::unbounded_channel();
                        board.peers.insert(number, (role, outbox));
                        inbox
                    },
                );
            let mut message =
                || rpc::parse::<Value>(&mutator.json(&sample)).ok().filter(Value::is_object);
            message().into_iter().for_each(|request| board.request(101, request));
            message().into_iter().for_each(|answer| board.answer(2, answer));
            board.leave(2);
            relayed += usize::from(browser.try_recv().is_ok());
            assert!(bystander.try_recv().is_err() && board.relayed.is_empty());
        }
        assert!(relayed > 200, "only {relayed} were relayed");
    }
}
