//! Typed calls on one remote object.

use std::sync::Arc;

use serde::Serialize;
use serde::de::DeserializeOwned;
use waypost_core::{Deadline, Point, Rect};
use zbus::zvariant::{DynamicType, OwnedObjectPath, OwnedValue, Type, Value};

use super::link::{Fault, Link};

pub(super) const ROOT: &str = "/org/a11y/atspi/accessible/root";
const NULL: &str = "/org/a11y/atspi/null";

/// AT-SPI's coordinate types.
pub(super) const SCREEN: u32 = 0;
pub(super) const WINDOW: u32 = 1;

/// Coordinates beyond this are a toolkit's way to say "nowhere".
const FAR: i32 = 1 << 24;

/// How AT-SPI names an object: its app's bus name, and its path.
pub(super) type Reference = (String, OwnedObjectPath);

/// A remote object, and the deadline of every call on it.
#[derive(Clone)]
pub(super) struct Object {
    pub(super) link: Arc<Link>,
    pub(super) peer: Arc<str>,
    pub(super) path: String,
    pub(super) deadline: Deadline,
}

/// `Text.GetText` stands for `org.a11y.atspi.Text.GetText`; other names are written in full.
fn in_full(name: &str) -> String {
    if name.starts_with("org.") { name.into() } else { format!("org.a11y.atspi.{name}") }
}

impl Object {
    pub(super) fn new(link: &Arc<Link>, peer: &str, path: &str, deadline: Deadline) -> Self {
        Self { link: link.clone(), peer: peer.into(), path: path.into(), deadline }
    }

    /// Another object of the same app.
    pub(super) fn at(&self, path: &str) -> Self {
        Self {
            link: self.link.clone(),
            peer: self.peer.clone(),
            path: path.into(),
            deadline: self.deadline,
        }
    }

    /// The object that `reference` names, unless it is null.
    pub(super) fn follow(&self, (_, path): &Reference) -> Option<Self> {
        (path.as_str() != NULL).then(|| self.at(path))
    }

    /// The text by which an element finds this object again.
    pub(super) fn handle(&self) -> String {
        format!("{}{}", self.peer, self.path)
    }

    pub(super) async fn message<B: Serialize + DynamicType>(
        &self,
        method: &str,
        body: &B,
    ) -> Result<zbus::Message, Fault> {
        self.link.call(&self.peer, &self.path, &in_full(method), body, self.deadline).await
    }

    pub(super) async fn call<R: DeserializeOwned + Type, B: Serialize + DynamicType>(
        &self,
        method: &str,
        body: &B,
    ) -> Result<R, Fault> {
        Ok(self.message(method, body).await?.body().deserialize()?)
    }

    /// Reads a property, written as `Interface.Name`.
    pub(super) async fn get<R: TryFrom<OwnedValue>>(&self, property: &str) -> Result<R, Fault> {
        let full = in_full(property);
        let value: OwnedValue = self
            .call("org.freedesktop.DBus.Properties.Get", &full.rsplit_once('.').unwrap_or_default())
            .await?;
        value.try_into().map_err(|_| Fault::Refused(format!("{property} has an unexpected type")))
    }

    pub(super) async fn set(&self, property: &str, value: f64) -> Result<(), Fault> {
        let full = in_full(property);
        let (interface, name) = full.rsplit_once('.').unwrap_or_default();
        self.message("org.freedesktop.DBus.Properties.Set", &(interface, name, Value::F64(value)))
            .await
            .map(drop)
    }

    pub(super) async fn children(&self) -> Result<Vec<Object>, Fault> {
        let references: Vec<Reference> = self.call("Accessible.GetChildren", &()).await?;
        // A child in another process (a plug in a socket) is left to the pixels.
        let own = references.iter().filter(|(peer, _)| peer.is_empty() || **peer == *self.peer);
        Ok(own.filter_map(|reference| self.follow(reference)).collect())
    }

    /// Its extents as the toolkit gives them: `None` without geometry, empty when it is nowhere.
    pub(super) async fn extents(&self, coordinates: u32) -> Option<Rect> {
        self.rectangle("Component.GetExtents", &coordinates).await
    }

    /// The rectangle that `method` gives, as for [`Self::extents`].
    pub(super) async fn rectangle<B: Serialize + DynamicType>(
        &self,
        method: &str,
        body: &B,
    ) -> Option<Rect> {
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
