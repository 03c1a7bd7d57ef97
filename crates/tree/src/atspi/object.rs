//! Typed calls on one remote object.

use std::fmt::Debug;
use std::sync::Arc;

use serde::Serialize;
use serde::de::DeserializeOwned;
use waypost_core::{Deadline, Point, Rect};
use zbus::zvariant::{DynamicType, OwnedObjectPath, OwnedValue, Type, Value};

use super::link::{Fault, Link};
use super::memo::{Memo, Repeat, Reply};

pub(super) const ROOT: &str = "/org/a11y/atspi/accessible/root";
const NULL: &str = "/org/a11y/atspi/null";

/// AT-SPI's coordinate types.
pub(super) const SCREEN: u32 = 0;
pub(super) const WINDOW: u32 = 1;

/// Coordinates beyond this are a toolkit's way to say "nowhere".
const FAR: i32 = 1 << 24;

/// How AT-SPI names an object: its app's bus name, and its path.
pub(super) type Reference = (String, OwnedObjectPath);

/// What stands between an app's bus name and its guest's in a handle.
const GUEST: char = '>';

/// A call's arguments. They own their text, so that the call can be kept and made again.
pub(super) trait Body:
    Serialize + DynamicType + Clone + Debug + Send + Sync + 'static
{
}
impl<B: Serialize + DynamicType + Clone + Debug + Send + Sync + 'static> Body for B {}

/// The ways to one app.
struct Host {
    peer: Arc<str>,
    bus: Arc<Link>,
    direct: Option<Arc<Link>>,
}

/// A remote object, and the deadline of every call on it.
///
/// It belongs to an app or to a *guest*: another process whose tree the app embeds, as WebKitGTK
/// does with each page.
#[derive(Clone)]
pub(super) struct Object {
    host: Arc<Host>,
    peer: Arc<str>,
    pub(super) path: String,
    pub(super) deadline: Deadline,
    /// Where its answers, and those of the objects that it leads to, are kept.
    pub(super) memo: Option<Arc<Memo>>,
}

/// `Text.GetText` stands for `org.a11y.atspi.Text.GetText`; other names are written in full.
fn in_full(name: &str) -> String {
    if name.starts_with("org.") { name.into() } else { format!("org.a11y.atspi.{name}") }
}

impl Object {
    pub(super) fn new(bus: &Arc<Link>, peer: &str, path: &str, deadline: Deadline) -> Self {
        let host = Host { peer: peer.into(), bus: bus.clone(), direct: None };
        Self { peer: host.peer.clone(), host: host.into(), path: path.into(), deadline, memo: None }
    }

    /// The same object, whose app is asked on `direct` if there is one.
    pub(super) fn through(self, direct: Option<Arc<Link>>) -> Self {
        let host = Host { peer: self.host.peer.clone(), bus: self.host.bus.clone(), direct };
        Self { host: host.into(), ..self }
    }

    /// The same object, with another deadline.
    pub(super) fn until(&self, deadline: Deadline) -> Self {
        Self { deadline, ..self.clone() }
    }

    /// Another object of the same process.
    pub(super) fn at(&self, path: &str) -> Self {
        let (host, peer) = (self.host.clone(), self.peer.clone());
        Self { host, peer, path: path.into(), deadline: self.deadline, memo: self.memo.clone() }
    }

    /// The object that `reference` names, unless it is null.
    pub(super) fn follow(&self, (peer, path): &Reference) -> Option<Self> {
        let mut object = (path.as_str() != NULL).then(|| self.at(path))?;
        if !peer.is_empty() && **peer != *self.peer {
            object.peer = peer.as_str().into();
        }
        Some(object)
    }

    pub(super) fn is_guest(&self) -> bool {
        self.peer != self.host.peer
    }

    /// The text by which an element finds this object again.
    pub(super) fn handle(&self) -> String {
        if self.is_guest() {
            format!("{}{GUEST}{}{}", self.host.peer, self.peer, self.path)
        } else {
            format!("{}{}", self.peer, self.path)
        }
    }

    /// The object with this handle, if it belongs to the same app.
    pub(super) fn with_handle(&self, handle: &str) -> Option<Self> {
        let (peers, path) = handle.split_at(handle.find('/')?);
        let (host, peer) = peers.split_once(GUEST).unwrap_or((peers, peers));
        (*host == *self.host.peer).then(|| Self { peer: peer.into(), ..self.at(path) })
    }

    fn link(&self) -> &Link {
        self.host.direct.as_ref().filter(|_| !self.is_guest()).unwrap_or(&self.host.bus)
    }

    pub(super) fn is_connected(&self) -> bool {
        self.link().is_open()
    }

    async fn send(&self, method: &str, body: &impl Body) -> Reply {
        self.link().call(&self.peer, &self.path, &in_full(method), body, self.deadline).await
    }

    pub(super) async fn message(&self, method: &'static str, body: &impl Body) -> Reply {
        let Some(memo) = &self.memo else { return self.send(method, body).await };
        let (handle, question) = (self.handle(), format!("{method}{body:?}"));
        if let Some(reply) = memo.recall(&handle, &question) {
            return reply;
        }
        let (reply, body) = (self.send(method, body).await, body.clone());
        let repeat: Repeat = Arc::new(move |object| {
            let body = body.clone();
            Box::pin(async move { object.send(method, &body).await })
        });
        memo.keep(handle, question, repeat, &reply);
        reply
    }

    pub(super) async fn call<R: DeserializeOwned + Type, B: Body>(
        &self,
        method: &'static str,
        body: &B,
    ) -> Result<R, Fault> {
        Ok(self.message(method, body).await?.body().deserialize()?)
    }

    /// Reads a property, written as `Interface.Name`.
    pub(super) async fn get<R: TryFrom<OwnedValue>>(
        &self,
        property: &'static str,
    ) -> Result<R, Fault> {
        let (interface, name) = property.rsplit_once('.').unwrap_or_default();
        let value: OwnedValue =
            self.call("org.freedesktop.DBus.Properties.Get", &(in_full(interface), name)).await?;
        value.try_into().map_err(|_| Fault::Refused(format!("{property} has an unexpected type")))
    }

    pub(super) async fn set(&self, property: &'static str, value: f64) -> Result<(), Fault> {
        let (interface, name) = property.rsplit_once('.').unwrap_or_default();
        let request = (in_full(interface), name, Value::F64(value));
        self.message("org.freedesktop.DBus.Properties.Set", &request).await.map(drop)
    }

    pub(super) async fn children(&self) -> Result<Vec<Object>, Fault> {
        let references: Vec<Reference> = self.call("Accessible.GetChildren", &()).await?;
        Ok(references.iter().filter_map(|reference| self.follow(reference)).collect())
    }

    /// Its extents as the toolkit gives them: `None` without geometry, empty when it is nowhere.
    pub(super) async fn extents(&self, coordinates: u32) -> Option<Rect> {
        self.rectangle("Component.GetExtents", &coordinates).await
    }

    /// The rectangle that `method` gives, as for [`Self::extents`].
    pub(super) async fn rectangle(&self, method: &'static str, body: &impl Body) -> Option<Rect> {
        let (x, y, width, height): (i32, i32, i32, i32) = self.call(method, body).await.ok()?;
        let sane = [x, y, width, height].iter().all(|value| (-FAR..FAR).contains(value));
        Some(if sane { Rect::new(x, y, width, height) } else { Rect::default() })
    }

    /// What the toolkit's hit test finds at a point; `Ok(None)` is "nothing".
    pub(super) async fn hit(&self, at: Point, coordinates: u32) -> Result<Option<Object>, Fault> {
        Ok(self.follow(
            &self.call("Component.GetAccessibleAtPoint", &(at.x, at.y, coordinates)).await?,
        ))
    }

    /// Up to `limit` characters of its text. GTK 4.8 gives nothing for an end of -1, so count first.
    pub(super) async fn text(&self, limit: i32) -> Option<String> {
        match self.get::<i32>("Text.CharacterCount").await.ok()? {
            ..=0 => Some(String::new()),
            count => self.call("Text.GetText", &(0, count.min(limit))).await.ok(),
        }
    }
}
