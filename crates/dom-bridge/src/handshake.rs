//! Both ends prove the pairing secret without sending it. `extension/link.js` does too.
//!
//! The bridge sends a nonce, the peer answers with its own and a proof, and the bridge gives its
//! proof last. A proof names its role and the port, so it cannot be reflected or relayed.

use futures_util::{SinkExt, StreamExt};
use hmac::{Hmac, KeyInit, Mac};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use sha2::Sha256;
use tokio::net::TcpStream;
use tokio_tungstenite::tungstenite::Message;
use tokio_tungstenite::tungstenite::client::ClientRequestBuilder;
use waypost_core::{Error, Result};

use crate::EXTENSION_ID;
use crate::pairing::{Pairing, random_hex};
use crate::rpc::{self, Socket};

/// Changes whenever the extension and the program must be updated together.
const PROTOCOL: u32 = 1;
const HELLO_LIMIT: usize = 1024;

/// Who is connecting.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Peer {
    Browser,
    Client,
}

#[derive(Serialize, Deserialize)]
struct Hello {
    protocol: u32,
    role: Peer,
    nonce: String,
    proof: String,
}

impl Peer {
    fn as_str(self) -> &'static str {
        match self {
            Self::Browser => "browser",
            Self::Client => "client",
        }
    }
}

/// The only `Origin` that the bridge lets in. Waypost's own processes send it too.
pub fn origin() -> String {
    format!("chrome-extension://{EXTENSION_ID}")
}

/// What the proofs of one connection are about.
struct Challenge<'a> {
    pairing: &'a Pairing,
    nonces: [&'a str; 2],
}

impl Challenge<'_> {
    fn mac(&self, role: &str) -> Option<Hmac<Sha256>> {
        let mac = Hmac::<Sha256>::new_from_slice(self.pairing.secret.as_bytes()).ok()?;
        let [first, second] = self.nonces;
        Some(mac.chain_update(format!("waypost {role} {} {first} {second}", self.pairing.port)))
    }

    fn prove(&self, role: &str) -> String {
        self.mac(role).map(|mac| hex::encode(mac.finalize().into_bytes())).unwrap_or_default()
    }

    fn accepts(&self, role: &str, proof: &str) -> bool {
        let pair = self.mac(role).zip(hex::decode(proof).ok());
        pair.is_some_and(|(mac, proof)| mac.verify_slice(&proof).is_ok())
    }
}

async fn send(socket: &mut Socket, message: Value) -> Result<()> {
    let sent = socket.send(Message::text(message.to_string())).await;
    sent.map_err(|error| Error::unavailable(error.to_string()))
}

async fn receive(socket: &mut Socket) -> Result<Value> {
    let malformed = || Error::unavailable("The handshake is malformed.");
    match socket.next().await {
        Some(Ok(Message::Text(text))) if text.len() <= HELLO_LIMIT => {
            serde_json::from_str(&text).map_err(|_| malformed())
        }
        Some(Ok(Message::Close(Some(frame)))) => Err(Error::unavailable(frame.reason.as_str())),
        _ => Err(malformed()),
    }
}

/// The bridge's half. An error's message is short enough for a close frame.
pub async fn admit(socket: &mut Socket, pairing: &Pairing) -> Result<Peer> {
    let nonce = random_hex()?;
    send(socket, json!({ "nonce": nonce })).await?;
    let hello: Hello = serde_json::from_value(receive(socket).await?)
        .map_err(|_| Error::unavailable("The pairing secret was not proved."))?;
    let refuse = |why: &str| {
        Err(Error::unavailable(format!(
            "{why}: run `waypost extension install DIR` and reload it."
        )))
    };
    let challenge = Challenge { pairing, nonces: [&nonce, &hello.nonce] };
    if !challenge.accepts(hello.role.as_str(), &hello.proof) {
        return refuse("The pairing secret is wrong");
    }
    if hello.protocol != PROTOCOL {
        return refuse("The extension and Waypost are of different versions");
    }
    send(socket, json!({ "proof": challenge.prove("bridge") })).await?;
    Ok(hello.role)
}

/// The half of whoever connects.
pub async fn join(stream: TcpStream, pairing: &Pairing, role: Peer) -> Result<Socket> {
    let stranger = || Error::unavailable("It does not answer as Waypost's bridge does.");
    let address = format!("ws://127.0.0.1:{}/", pairing.port).parse().map_err(|_| stranger())?;
    let request = ClientRequestBuilder::new(address).with_header("Origin", origin());
    let upgrade = tokio_tungstenite::client_async_with_config(request, stream, rpc::config());
    let (mut socket, _) = upgrade.await.map_err(|_| stranger())?;
    let (greeting, nonce) = (receive(&mut socket).await?, random_hex()?);
    let theirs = greeting["nonce"].as_str().ok_or_else(stranger)?;
    let challenge = Challenge { pairing, nonces: [theirs, &nonce] };
    let proof = challenge.prove(role.as_str());
    send(&mut socket, json!(Hello { protocol: PROTOCOL, role, nonce: nonce.clone(), proof }))
        .await?;
    let answer = receive(&mut socket).await?;
    if !challenge.accepts("bridge", answer["proof"].as_str().unwrap_or_default()) {
        return Err(Error::unavailable("It does not know the pairing secret."));
    }
    Ok(socket)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_proof_holds_for_one_secret_role_port_and_pair_of_nonces() {
        let pairing = Pairing::new().unwrap();
        let (moved, other) = (pairing.clone().on_port(Some(1)), Pairing::new().unwrap());
        let challenge = |pairing, nonces| Challenge { pairing, nonces };
        let proof = challenge(&pairing, ["a", "b"]).prove("client");
        assert!(challenge(&pairing, ["a", "b"]).accepts("client", &proof));
        assert!(!challenge(&pairing, ["a", "b"]).accepts("bridge", &proof));
        assert!(!challenge(&pairing, ["a", "b"]).accepts("client", ""));
        assert!(!challenge(&pairing, ["c", "b"]).accepts("client", &proof));
        assert!(!challenge(&moved, ["a", "b"]).accepts("client", &proof));
        assert!(!challenge(&other, ["a", "b"]).accepts("client", &proof));
    }
}
