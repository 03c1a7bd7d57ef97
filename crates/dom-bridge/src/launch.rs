//! Reaches the bridge, and starts it when it is not running.

use std::path::Path;
use std::time::Duration;

use tokio::net::TcpStream;
use tokio::process::{Child, Command};
use waypost_core::{Deadline, Result, program};

use crate::handshake::{self, Peer};
use crate::pairing::Pairing;
use crate::rpc::{Socket, dial, within};
use crate::server::{Bridge, IDLE_LIMIT, port_taken};

const POLL: Duration = Duration::from_millis(10);
/// A real bridge answers at once, so a longer silence means a stranger on the port.
const HANDSHAKE_WAIT: Duration = Duration::from_secs(5);

/// A socket to the bridge, on which both sides have proved the secret.
pub async fn connect(port: Option<u16>, deadline: Deadline) -> Result<Socket> {
    let kept = Pairing::path()?;
    let pairing = Pairing::load(&kept)?.on_port(port);
    let stream = within(deadline, "starting the bridge", reach(&pairing, &kept)).await?;
    let wait = deadline.share(80).capped(HANDSHAKE_WAIT);
    let joining = handshake::join(stream, &pairing, Peer::Client);
    match tokio::time::timeout_at(wait.instant().into(), joining).await {
        Ok(joined) => joined.map_err(|error| port_taken(pairing.port, &error.message)),
        Err(_) => Err(port_taken(pairing.port, "It did not answer in time.")),
    }
}

async fn reach(pairing: &Pairing, kept: &Path) -> Result<TcpStream> {
    let port = pairing.port;
    if let Ok(stream) = dial(port).await {
        return Ok(stream);
    }
    if let Some(mut child) = program::command().and_then(|command| detach(command.into(), port)) {
        while matches!(child.try_wait(), Ok(None)) {
            if let Ok(stream) = dial(port).await {
                return Ok(stream);
            }
            tokio::time::sleep(POLL).await;
        }
    }
    // With no program to run, this process is the bridge. If the port is taken by now, that is
    // most likely by a bridge that another process has started.
    let bound = Bridge::bind(pairing.clone(), kept.to_owned()).await;
    let failure = bound.map(|bridge| tokio::spawn(bridge.serve(IDLE_LIMIT))).err();
    let dialled = dial(port).await;
    dialled.map_err(|error| failure.unwrap_or_else(|| port_taken(port, &format!("{error}."))))
}

/// Starts the bridge so that it holds neither the caller's terminal, pipes nor folder.
fn detach(mut command: Command, port: u16) -> Option<Child> {
    let root = Path::new(command.as_std().get_program()).ancestors().last()?.to_owned();
    command.arg("bridge").env("WAYPOST_BRIDGE_PORT", port.to_string());
    program::detach(command.current_dir(root).as_std_mut());
    command.spawn().ok()
}
