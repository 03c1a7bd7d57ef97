//! Finds the accessibility bus, and a process's apps on it.

use std::collections::HashMap;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, MutexGuard, PoisonError};

use futures_util::future::join_all;
use tokio::sync::Mutex;
use waypost_core::{Deadline, Error, ErrorCode, Result};
use zbus::connection::Builder;

use super::link::{Fault, Link};
use super::object::{Object, ROOT, Reference, SCREEN, WINDOW};
use super::patience::Patience;
use super::{direct, sandbox};

const SWITCH_ON: &str = "run `busctl --user set-property org.a11y.Bus /org/a11y/bus org.a11y.Status IsEnabled b true`, \
    then restart the app. That lasts for this session; on GNOME with at-spi2-core before 2.61, \
    `gsettings set org.gnome.desktop.interface toolkit-accessibility true` lasts for good";

/// The toolkits whose faults differ.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Toolkit {
    /// GTK 3, and whatever else speaks through ATK.
    Atk,
    /// LibreOffice, which mixes its own widgets with those of GTK 3.
    Office,
    Gtk4,
    Qt,
    Chromium,
    Gecko,
    /// Swing and AWT, through java-atk-wrapper.
    Swing,
}

impl Toolkit {
    /// The coordinates to ask for. GTK 4 has only its window's, and logs a warning for each other request.
    pub(super) fn coordinates(self) -> u32 {
        if self == Self::Gtk4 { WINDOW } else { SCREEN }
    }
}

/// One app on the bus.
pub(super) struct App {
    pub(super) toolkit: Toolkit,
    /// Whether `Cache.GetItems` is offered, and known to do the app no harm.
    pub(super) has_safe_cache: bool,
    /// Whether this process has already asked it to build its web tree.
    pub(super) woken: AtomicBool,
    /// The paths of the web documents in its last reading, each with whether it is top-level.
    documents: std::sync::Mutex<Vec<(String, bool)>>,
    /// The handle of the last dialog that was aimed at, and when it starts to take clicks.
    dialog: std::sync::Mutex<Option<(String, Deadline)>>,
    /// Whether it is behind a sandbox's proxy, so that its process is a guess.
    pub(super) is_proxied: bool,
    pub(super) patience: Patience,
    /// Whether this process has registered for its events.
    pub(super) sends_events: AtomicBool,
    root: Object,
    pub(super) peer: String,
    pub(super) bus_address: String,
}

/// What the bus has for one process.
#[derive(Default)]
pub(super) struct Found {
    /// A process can run several toolkits.
    pub(super) apps: Vec<Arc<App>>,
    /// The answer of an app that would not be read.
    pub(super) refusal: Option<String>,
}

impl App {
    pub(super) fn root(&self, deadline: Deadline) -> Object {
        self.root.until(deadline)
    }

    pub(super) fn documents(&self) -> MutexGuard<'_, Vec<(String, bool)>> {
        self.documents.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn dialog(&self) -> MutexGuard<'_, Option<(String, Deadline)>> {
        self.dialog.lock().unwrap_or_else(PoisonError::into_inner)
    }

    async fn open(
        bus: &Connected,
        pid: u32,
        peer: String,
        is_proxied: bool,
        deadline: Deadline,
    ) -> Result<Arc<Self>, Fault> {
        let root = Object::new(&bus.link, &peer, ROOT, deadline);
        let (toolkit_name, version, old_version, name) = tokio::join!(
            root.get::<String>("Application.ToolkitName"),
            root.get::<String>("Application.ToolkitVersion"),
            root.get::<String>("Application.Version"),
            root.get::<String>("Accessible.Name"),
        );
        let toolkit_name = toolkit_name?.to_lowercase();
        let version = version.or(old_version).unwrap_or_default();
        let toolkit = match toolkit_name.as_str() {
            _ if name.is_ok_and(|name| name == "soffice") => Toolkit::Office,
            "gtk" if !version.starts_with(['2', '3']) => Toolkit::Gtk4,
            "qt" => Toolkit::Qt,
            "chromium" => Toolkit::Chromium,
            "gecko" => Toolkit::Gecko,
            "j2se-access-bridge" => Toolkit::Swing,
            _ => Toolkit::Atk,
        };
        let direct = match toolkit {
            Toolkit::Gtk4 | Toolkit::Qt => None,
            // Its address is a path inside the sandbox, which may be another app's outside.
            _ if is_proxied => None,
            _ => direct::open(&bus.address, pid, &peer, deadline).await,
        };
        // The cache holds on to objects that an app has let go of. LibreOffice 7.4 crashes when they
        // are listed after a dialog has closed, so only toolkits that tests have tried are asked.
        let is_tried = matches!(toolkit_name.as_str(), "gtk" | "chromium" | "gecko")
            && toolkit != Toolkit::Office;
        let woken = AtomicBool::new(false);
        Ok(Arc::new(Self {
            toolkit,
            has_safe_cache: direct.is_some() && is_tried,
            woken,
            documents: Default::default(),
            dialog: Default::default(),
            is_proxied,
            patience: Patience::default(),
            sends_events: AtomicBool::new(false),
            bus_address: bus.address.clone(),
            root: root.through(direct),
            peer,
        }))
    }
}

/// A connection to the accessibility bus.
#[derive(Clone)]
pub(super) struct Connected {
    link: Arc<Link>,
    address: String,
}

#[derive(Default)]
struct Known {
    bus: Option<Connected>,
    /// The process of each bus name. A bus never gives a name out twice.
    pids: HashMap<String, u32>,
    apps: HashMap<String, Arc<App>>,
}

/// The accessibility bus, connected on first use and again after it restarts.
#[derive(Default)]
pub(super) struct Bus(Mutex<Known>);

fn denied(message: String) -> Error {
    Error::new(ErrorCode::PermissionDenied, message)
}

/// The service on the session bus that starts the accessibility bus and holds its switch.
async fn launcher(deadline: Deadline) -> Result<Object> {
    let session = Link::open(Builder::session(), deadline).await.map_err(|fault| {
        denied(format!(
            "there is no D-Bus session bus ({fault}), so no accessibility tree can be read: run inside \
             the desktop's session, or start the app and Waypost under `dbus-run-session`"
        ))
    })?;
    Ok(Object::new(&session, "org.a11y.Bus", "/org/a11y/bus", deadline))
}

async fn connect(deadline: Deadline) -> Result<Connected> {
    let missing = |fault: Fault| match fault {
        Fault::Silent => Error::timeout("connecting to the accessibility bus"),
        fault => denied(format!(
            "the accessibility bus is not running ({fault}): install at-spi2-core, start \
             `/usr/libexec/at-spi-bus-launcher --launch-immediately`, then restart the app"
        )),
    };
    let address = match std::env::var("AT_SPI_BUS_ADDRESS")
        .ok()
        .filter(|address| !address.is_empty())
    {
        Some(address) => address,
        None => {
            launcher(deadline).await?.call("org.a11y.Bus.GetAddress", &()).await.map_err(missing)?
        }
    };
    let link = Link::open(Builder::address(address.as_str()), deadline).await.map_err(missing)?;
    Ok(Connected { link, address })
}

/// Fails with the remedy when accessibility is switched off.
pub(super) async fn ensure_switched_on(deadline: Deadline) -> Result<()> {
    let Ok(launcher) = launcher(deadline).await else { return Ok(()) };
    match launcher.get("org.a11y.Status.IsEnabled").await {
        Ok(false) => Err(denied(format!("accessibility is switched off: {SWITCH_ON}"))),
        _ => Ok(()),
    }
}

impl Bus {
    /// The bus, and the name and process of every app registered on it.
    pub(super) async fn registered(
        &self,
        deadline: Deadline,
    ) -> Result<(Connected, HashMap<String, u32>)> {
        let open = self.0.lock().await.bus.clone().filter(|bus| bus.link.is_open());
        let bus = match open {
            Some(bus) => bus,
            None => {
                let bus = connect(deadline).await?;
                *self.0.lock().await = Known { bus: Some(bus.clone()), ..Known::default() };
                bus
            }
        };
        let registry = Object::new(&bus.link, "org.a11y.atspi.Registry", ROOT, deadline);
        let listed: Vec<Reference> =
            registry.call("Accessible.GetChildren", &()).await.map_err(|fault| match fault {
                Fault::Silent => Error::timeout("listing the apps on the accessibility bus"),
                fault => denied(format!(
                    "the accessibility registry is not running ({fault}): install at-spi2-core"
                )),
            })?;
        let (daemon, old) = (
            Object::new(&bus.link, "org.freedesktop.DBus", "/", deadline),
            self.0.lock().await.pids.clone(),
        );
        let pids = join_all(listed.into_iter().map(async |(peer, _)| {
            let pid = match old.get(&peer) {
                Some(&pid) => pid,
                None => daemon
                    .call("org.freedesktop.DBus.GetConnectionUnixProcessID", &peer)
                    .await
                    .ok()?,
            };
            Some((peer, pid))
        }));
        let pids: HashMap<_, _> = pids.await.into_iter().flatten().collect();
        let mut known = self.0.lock().await;
        known.apps.retain(|peer, app| pids.contains_key(peer) && app.root.is_connected());
        known.pids.clone_from(&pids);
        Ok((bus, pids))
    }

    /// The apps of the process `pid` or, if it has none, those that a proxy of its sandbox speaks for.
    pub(super) async fn find(&self, pid: u32, deadline: Deadline) -> Result<Found> {
        let (bus, pids) = self.registered(deadline).await?;
        let is_proxied = pids.values().all(|&owner| owner != pid);
        let is_its =
            |owner| if is_proxied { sandbox::may_speak_for(owner, pid) } else { owner == pid };
        let mut found = Found::default();
        for (peer, owner) in pids.into_iter().filter(|&(_, owner)| is_its(owner)) {
            let known = self.0.lock().await.apps.get(&peer).cloned();
            let app = match known {
                Some(app) => app,
                None => match App::open(&bus, owner, peer.clone(), is_proxied, deadline).await {
                    Ok(app) => app,
                    Err(Fault::Silent) => return Err(super::silent()),
                    Err(Fault::Refused(why)) => {
                        found.refusal = Some(why);
                        continue;
                    }
                },
            };
            self.0.lock().await.apps.insert(peer, app.clone());
            found.apps.push(app);
        }
        found.apps.sort_by(|a, b| a.peer.cmp(&b.peer));
        Ok(found)
    }

    pub(super) async fn apps(&self, pid: u32, deadline: Deadline) -> Result<Vec<Arc<App>>> {
        Ok(self.find(pid, deadline).await?.apps)
    }

    /// Makes the next call open a new link to `app`. ATK's bridge serves nothing more on a link
    /// while one of its actions runs a modal dialog.
    pub(super) async fn forget(&self, app: &App) {
        self.0.lock().await.apps.remove(&app.peer);
    }
}
