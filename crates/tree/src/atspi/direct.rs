//! Opens the direct connection that ATK's bridge offers, which is twice as fast as the bus.
//!
//! Asking for its address makes the asker a client of the bridge, and the bridge listens to the
//! app's keys while it has one. If its last client leaves while it is handling a key, it frees the
//! listener that it is running: Chromium 156 then crashes, and GTK 3 reads freed memory. So Waypost
//! asks once in an app's life, on a connection that it closes at once, and keeps the address on disk.
//! `events.rs` has to stay a client, and guards against this in its own way.

use std::path::PathBuf;
use std::sync::Arc;

use waypost_core::Deadline;
use zbus::connection::Builder;

use super::link::Link;
use super::object::{Object, ROOT};

/// The file with the address of the app that has this process and this name on the bus.
fn address_file(pid: u32, peer: &str) -> Option<PathBuf> {
    let name = format!("{pid}-{}", peer.replace(|c: char| !c.is_ascii_digit(), "_"));
    Some(dirs::runtime_dir()?.join("waypost").join("atspi").join(name))
}

/// Writes the address, and removes those of processes that have ended.
fn keep(file: &std::path::Path, address: &str) -> std::io::Result<()> {
    let folder = file.parent().unwrap_or(file);
    std::fs::create_dir_all(folder)?;
    for entry in std::fs::read_dir(folder)?.flatten() {
        let name = entry.file_name();
        let pid = name.to_string_lossy().split('-').next().unwrap_or_default().to_owned();
        if !std::path::Path::new("/proc").join(pid).exists() {
            std::fs::remove_file(entry.path())?;
        }
    }
    std::fs::write(file, address)
}

async fn connect(address: &str, deadline: Deadline) -> Option<Arc<Link>> {
    // Other kinds of address would let an app have us run a program or open a network connection.
    let builder =
        address.starts_with("unix:").then(|| Builder::address(address).map(Builder::p2p))?;
    Link::open(builder, deadline).await.ok()
}

/// A link straight to the app `peer` of the bus at `bus_address`, if it offers one.
pub(super) async fn open(
    bus_address: &str,
    pid: u32,
    peer: &str,
    deadline: Deadline,
) -> Option<Arc<Link>> {
    let file = address_file(pid, peer);
    if let Some(known) = file.as_ref().and_then(|file| std::fs::read_to_string(file).ok())
        && let Some(link) = connect(&known, deadline).await
    {
        return Some(link);
    }
    let asker = Link::open(Builder::address(bus_address), deadline).await.ok()?;
    let root = Object::new(&asker, peer, ROOT, deadline);
    let address: String = root.call("Application.GetApplicationBusAddress", &()).await.ok()?;
    asker.close().await;
    let link = connect(&address, deadline).await?;
    if let Some(Err(error)) = file.map(|file| keep(&file, &address)) {
        tracing::debug!(%error, "an app's direct address was not kept");
    }
    Some(link)
}
