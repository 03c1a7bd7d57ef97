//! The session bus, for code that blocks. Its calls run on a thread of their own.

use std::sync::LazyLock;
use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio::runtime::{Builder, Runtime};
use waypost_core::{Error, Result};
use zbus::zvariant::{DynamicType, Type};

use super::compositor::{PATIENCE, failed, silent};

/// A service's name, an object's path, and one of its interfaces.
pub(super) type Interface<'a> = (&'a str, &'a str, &'a str);

const DAEMON: Interface = ("org.freedesktop.DBus", "/org/freedesktop/DBus", "org.freedesktop.DBus");

static RUNTIME: LazyLock<std::io::Result<Runtime>> =
    LazyLock::new(|| Builder::new_multi_thread().worker_threads(1).enable_all().build());

/// Starts `work` on the bus's thread.
pub(super) fn spawn(work: impl Future<Output = ()> + Send + 'static) -> Result<()> {
    RUNTIME.as_ref().map(|runtime| drop(runtime.spawn(work))).map_err(failed)
}

/// Runs `work` on the bus's thread, and waits for it.
pub(super) fn run<T: Send + 'static>(
    patience: Duration,
    work: impl Future<Output = T> + Send + 'static,
) -> Result<T> {
    let (sender, receiver) = std::sync::mpsc::channel();
    spawn(async move { drop(sender.send(tokio::time::timeout(patience, work).await)) })?;
    receiver.recv_timeout(patience).ok().and_then(Result::ok).ok_or_else(silent)
}

#[derive(Clone)]
pub(super) struct Bus(pub(super) zbus::Connection);

impl Bus {
    pub(super) fn connect() -> Result<Self> {
        run(PATIENCE, zbus::Connection::session())?.map(Self).map_err(|error| {
            Error::unavailable(format!(
                "the desktop's D-Bus session bus cannot be reached: {error}"
            ))
        })
    }

    /// Calls a method. The inner error is the service's own answer.
    pub(super) fn try_call<R: DeserializeOwned + Type + Send + 'static>(
        &self,
        (service, path, interface): Interface<'static>,
        method: &'static str,
        body: impl Serialize + DynamicType + Send + Sync + 'static,
    ) -> Result<zbus::Result<R>> {
        let conn = self.0.clone();
        run(PATIENCE, async move {
            let reply = conn.call_method(Some(service), path, Some(interface), method, &body).await;
            reply?.body().deserialize()
        })
    }

    pub(super) fn call<R: DeserializeOwned + Type + Send + 'static>(
        &self,
        interface: Interface<'static>,
        method: &'static str,
        body: impl Serialize + DynamicType + Send + Sync + 'static,
    ) -> Result<R> {
        self.try_call(interface, method, body)?.map_err(failed)
    }

    /// The unique name of `service`, which must be the compositor whose socket `maker` made. A
    /// compositor that runs in a window may share its bus with the one around it.
    pub(super) fn owner(&self, service: &'static str, maker: Option<u32>) -> Result<String> {
        let owner: Option<String> = self.try_call(DAEMON, "GetNameOwner", service)?.ok();
        let pid = self.try_call(DAEMON, "GetConnectionUnixProcessID", service)?.ok();
        // KWin's socket is made by its parent.
        let is_it = pid
            .zip(maker)
            .is_none_or(|(pid, maker)| pid == maker || crate::process::parent(pid) == Some(maker));
        owner.filter(|_| is_it).ok_or_else(|| {
            Error::unavailable(format!(
                "the compositor of WAYLAND_DISPLAY is not {service} on this session bus; it may \
                 still be starting, or DBUS_SESSION_BUS_ADDRESS is another session's"
            ))
        })
    }
}
