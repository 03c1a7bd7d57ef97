//! What `classify`, `snapshot` and `screenshot` take and answer.

use std::fmt;
use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::Serialize;
use waypost_core::{Engine, Window};

use super::{Attempt, ElementInfo, Rect, Region, Result, Surface};
use crate::storage::files;

/// How each region of a window can be read.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Classification {
    /// The class that covers most of the window.
    pub surface: Surface,
    /// The window.
    pub window: Window,
    /// Each of its app's windows that count, then the parts of them that differ.
    pub regions: Vec<Region>,
    /// The tree was still loading when time ran out.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub loading: bool,
    /// A limit of size or time cut the reading short.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub truncated: bool,
    /// How to get the tree, when it was denied.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub remedy: Option<String>,
    /// What else the call did, such as raising the window.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
    /// The engines that were tried or skipped, in order.
    pub route: Vec<Attempt>,
}

/// What a window shows, from every engine that it needs. It displays as a short outline, with the
/// dialog or menu in front first.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Snapshot {
    /// The window and its regions.
    #[serde(flatten)]
    pub classification: Classification,
    /// Its elements, each after its parent. Containers that say nothing are left out.
    pub elements: Vec<ElementInfo>,
}

impl fmt::Display for Snapshot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        super::outline::lines(&self.elements).iter().try_for_each(|line| writeln!(f, "{line}"))
    }
}

/// What a snapshot does beyond listing the elements.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct SnapshotOptions {
    pub(crate) annotate: Option<PathBuf>,
    pub(crate) save: Option<PathBuf>,
    pub(crate) include: Vec<Engine>,
    pub(crate) selector: Option<String>,
    pub(crate) interactive: bool,
}

impl SnapshotOptions {
    /// Only the list.
    pub fn new() -> Self {
        Self::default()
    }

    /// Only the one element that `selector` names, and what is inside it.
    #[must_use]
    pub fn within(self, selector: impl Into<String>) -> Self {
        Self { selector: Some(selector.into()), ..self }
    }

    /// Only what can be acted on, and the windows, dialogs and menus that hold it.
    #[must_use]
    pub fn interactive(self, interactive: bool) -> Self {
        Self { interactive, ..self }
    }

    /// Also write a PNG with every element boxed and labelled.
    #[must_use]
    pub fn annotate(self, path: impl Into<PathBuf>) -> Self {
        Self { annotate: Some(path.into()), ..self }
    }

    /// Also write a recording, for [`Target::recording`](crate::Target::recording).
    #[must_use]
    pub fn save(self, path: impl Into<PathBuf>) -> Self {
        Self { save: Some(path.into()), ..self }
    }

    /// Also run `engine` on the whole window, and merge what it finds.
    #[must_use]
    pub fn include(mut self, engine: Engine) -> Self {
        self.include.push(engine);
        self
    }
}

/// A picture of a window, an element or the screen. A screen point is `bounds`' corner plus a pixel divided by `scale`.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Screenshot {
    /// The picture, as a PNG file's bytes.
    #[serde(skip)]
    pub png: Vec<u8>,
    /// The part of the screen that it shows.
    pub bounds: Rect,
    /// Its pixels for each screen unit.
    pub scale: f64,
    /// The window that it is of, as it was then; `None` for the whole screen.
    #[serde(skip)]
    pub window: Option<Window>,
}

impl Screenshot {
    /// Writes the PNG to `path`, whole or not at all.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        Ok(files::write(path.as_ref(), &self.png)?)
    }
}
