//! Hears which of an app's objects have changed.
//!
//! Events are asked of one app at a time, and only those that a reading depends on. Nothing here sets
//! `ScreenReaderEnabled`, which would start Orca.
//!
//! An app that speaks through ATK can crash if its last listener leaves while it handles a key (see
//! `direct.rs`). So there is one connection for the life of the process, and a small child process
//! keeps that open for a second longer, by when the app has handled every key that this one sent.

use std::collections::HashSet;
use std::os::fd::OwnedFd;
use std::os::linux::net::SocketAddrExt;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::net::{SocketAddr, UnixStream};
use std::process::Stdio;
use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::time::Duration;

use futures_util::future::try_join_all;
use tokio::process::{Child, Command};
use waypost_core::{Deadline, Signal};
use zbus::address::transport::{Transport, UnixSocket};
use zbus::connection::Builder;

use super::bus::{App, Toolkit};
use super::link::Link;
use super::object::{Object, ROOT};

/// Places are left to the repaints: one scroll would bring an event for every object.
const EVENTS: [&str; 6] = [
    "object:children-changed",
    "object:property-change",
    "object:state-changed",
    "object:text-changed",
    "object:selection-changed",
    "document:",
];
/// Beyond this many changed objects, all of the window is read again.
const MOST_HEARD: usize = 2_000;
/// The child's program: it waits until its input is closed, which the end of this process does.
const LINGER: &str = "read -r _; sleep 1";

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Whether the toolkit can be asked for events at no risk. LibreOffice and Java's bridge make an
/// object for all that changes once somebody listens, and are slow and fragile as it is.
pub(super) fn can_be_heard(app: &App) -> bool {
    !matches!(app.toolkit, Toolkit::Office | Toolkit::Swing) && !app.is_proxied
}

/// The changes in one app that one subscription has not taken yet.
pub(super) struct Inbox {
    peer: String,
    link: Arc<Link>,
    signal: Signal,
    /// The handles of the objects.
    heard: Mutex<HashSet<String>>,
}

fn rule(peer: &str) -> String {
    format!("type='signal',sender='{peer}'")
}

fn daemon(link: &Arc<Link>, deadline: Deadline) -> Object {
    Object::new(link, "org.freedesktop.DBus", "/", deadline)
}

impl Inbox {
    pub(super) fn is_of(&self, app: &App) -> bool {
        self.peer == app.peer && self.link.is_open()
    }

    /// The objects that have changed up to now; `None` if that is not known.
    pub(super) async fn take(&self, deadline: Deadline) -> Option<HashSet<String>> {
        // The answer comes after every event that the app has sent before.
        let root = Object::new(&self.link, &self.peer, ROOT, deadline);
        root.message("org.freedesktop.DBus.Peer.Ping", &()).await.ok()?;
        Some(std::mem::take(&mut *lock(&self.heard))).filter(|it| it.len() < MOST_HEARD)
    }
}

impl Drop for Inbox {
    fn drop(&mut self) {
        let daemon = daemon(&self.link, Deadline::after(Duration::from_secs(5)));
        let rule = rule(&self.peer);
        if let Ok(runtime) = tokio::runtime::Handle::try_current() {
            runtime.spawn(async move {
                daemon.message("org.freedesktop.DBus.RemoveMatch", &rule).await
            });
        }
    }
}

/// The connection on which events arrive.
struct Connection {
    link: Arc<Link>,
    inboxes: Arc<Mutex<Vec<Weak<Inbox>>>>,
    _lingering: Child,
}

fn socket(address: &str) -> Option<UnixStream> {
    let address: zbus::Address = address.parse().ok()?;
    let Transport::Unix(unix) = address.transport() else { return None };
    let place = match unix.path() {
        UnixSocket::File(path) => SocketAddr::from_pathname(path),
        UnixSocket::Abstract(name) => SocketAddr::from_abstract_name(name.as_bytes()),
        _ => return None,
    };
    UnixStream::connect_addr(&place.ok()?).ok()
}

fn deliver(inboxes: &Mutex<Vec<Weak<Inbox>>>, event: &zbus::Message) {
    let header = event.header();
    let (Some(sender), Some(path)) = (header.sender(), header.path()) else { return };
    let inboxes: Vec<_> = lock(inboxes).iter().filter_map(Weak::upgrade).collect();
    for inbox in inboxes.iter().filter(|it| it.peer == sender.as_str()) {
        let mut heard = lock(&inbox.heard);
        if heard.len() < MOST_HEARD {
            heard.insert(format!("{sender}{path}"));
        }
        inbox.signal.raise();
    }
}

impl Connection {
    async fn open(address: &str, deadline: Deadline) -> Option<Self> {
        let socket = socket(address)?;
        let lingering = Command::new("sh")
            .args(["-c", LINGER])
            .stdin(Stdio::piped())
            .stdout(OwnedFd::from(socket.try_clone().ok()?))
            .stderr(Stdio::null())
            .process_group(0)
            .spawn();
        socket.set_nonblocking(true).ok()?;
        let builder = Builder::unix_stream(tokio::net::UnixStream::from_std(socket).ok()?);
        let inboxes = Arc::<Mutex<Vec<_>>>::default();
        let receivers = inboxes.clone();
        let link = Link::listening(Ok(builder), move |event| deliver(&receivers, event), deadline);
        Some(Self { link: link.await.ok()?, inboxes, _lingering: lingering.ok()? })
    }
}

/// Connects on first use, and again after the bus restarts.
#[derive(Default)]
pub(super) struct Listener(tokio::sync::Mutex<Option<Connection>>);

impl Listener {
    /// Has `app` send its events, and gives the inbox in which they arrive.
    pub(super) async fn listen(
        &self,
        app: &App,
        signal: &Signal,
        deadline: Deadline,
    ) -> Option<Arc<Inbox>> {
        let mut held = self.0.lock().await;
        if held.as_ref().is_none_or(|it| !it.link.is_open()) {
            *held = Connection::open(&app.bus_address, deadline).await;
        }
        let Connection { link, inboxes, .. } = held.as_ref()?;
        daemon(link, deadline)
            .message("org.freedesktop.DBus.AddMatch", &rule(&app.peer))
            .await
            .ok()?;
        let (peer, heard) = (app.peer.clone(), Mutex::default());
        let inbox = Arc::new(Inbox { peer, link: link.clone(), signal: signal.clone(), heard });
        lock(inboxes).retain(|it| it.strong_count() > 0);
        lock(inboxes).push(Arc::downgrade(&inbox));
        if !app.sends_events.load(Ordering::Relaxed) {
            let registry =
                Object::new(link, "org.a11y.atspi.Registry", "/org/a11y/atspi/registry", deadline);
            let register = async |event| {
                let request = (event, Vec::<String>::new(), app.peer.clone());
                registry.message("Registry.RegisterEvent", &request).await
            };
            try_join_all(EVENTS.map(register)).await.ok()?;
            app.sends_events.store(true, Ordering::Relaxed);
        }
        Some(inbox)
    }
}
