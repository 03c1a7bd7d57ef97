//! The traits through which the router sees engines.
//!
//! An engine reports candidates and answers questions about one element. It never interprets a
//! selector, and it keeps what is peculiar to its toolkit to itself.

use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;
use std::sync::Arc;

use async_trait::async_trait;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::table::{CellRange, Table};
use crate::{
    Action, Capture, Deadline, Element, Error, HitTest, Page, Performed, Point, Rect, Result,
    Scope, Signal, States, Subscription,
};

/// A source of elements.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Engine {
    /// The accessibility tree.
    #[default]
    Tree,
    /// A web page's DOM.
    Dom,
    /// Text read from pixels on this machine.
    Ocr,
    /// Controls and icons detected in pixels on this machine.
    Omniparser,
    /// A vision model in the cloud.
    Gemini,
}

impl Engine {
    /// The engine as replies spell it.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Tree => "tree",
            Self::Dom => "dom",
            Self::Ocr => "ocr",
            Self::Omniparser => "omniparser",
            Self::Gemini => "gemini",
        }
    }

    /// Whether it works from pixels alone.
    pub fn reads_pixels(self) -> bool {
        !matches!(self, Self::Tree | Self::Dom)
    }
}

impl fmt::Display for Engine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

impl FromStr for Engine {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text.trim().to_ascii_lowercase().replace(['_', '-'], "").as_str() {
            "tree" | "uitree" => Ok(Self::Tree),
            "dom" => Ok(Self::Dom),
            "ocr" => Ok(Self::Ocr),
            "omniparser" => Ok(Self::Omniparser),
            "gemini" => Ok(Self::Gemini),
            _ => Err(Error::invalid(format!(
                "unknown engine {text:?}: use auto, tree, dom, ocr, omniparser or gemini"
            ))),
        }
    }
}

/// A selector term that only an engine can decide. The engine lists it in the `satisfied_probes` of each
/// element that it holds for, and the matcher looks there.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Probe {
    /// `css:`
    Css(String),
    /// `cell:`, in upper case. A range holds for its first cell.
    Cell(String),
    /// `color:`
    Color(String),
    /// `icon:`
    Icon(String),
    /// `describe:`
    Describe(String),
}

impl Probe {
    /// The selector key that writes it.
    pub fn key(&self) -> &'static str {
        match self {
            Self::Css(_) => "css",
            Self::Cell(_) => "cell",
            Self::Color(_) => "color",
            Self::Icon(_) => "icon",
            Self::Describe(_) => "describe",
        }
    }
}

/// What a call is looking for, so that an engine can do less. The default asks for all that shows.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Hints {
    /// The texts sought, as the user wrote them. Compare through [`crate::text::fold`].
    pub texts: Vec<String>,
    /// Only elements whose name or value holds one of `texts`, or that a `css:` probe holds for,
    /// can match, so the engine may leave out the others (but not their ancestors). When false,
    /// `texts` only guides close readings.
    pub narrow: bool,
    /// The terms that an engine must decide.
    pub probes: Vec<Probe>,
    /// Hidden elements are wanted too.
    pub hidden: bool,
    /// `attributes` are wanted, which cost a tree extra calls.
    pub attributes: bool,
    /// Each [`crate::TextRange`] of one of `texts` is wanted, as a child of the element that holds it.
    pub text_ranges: bool,
}

/// What one engine saw.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Reading {
    /// The elements; a tree's are in document order, parents first. A tree engine returns none
    /// when the window publishes no tree.
    pub elements: Vec<Element>,
    /// The tree is still being built, so absence proves nothing.
    pub loading: bool,
    /// The deadline or a size limit cut the reading short.
    pub truncated: bool,
    /// What the route should say, such as "woke the tree".
    pub notes: Vec<String>,
    /// Cloud tokens spent.
    #[serde(skip)]
    pub tokens: Option<u64>,
}

impl Reading {
    /// A complete reading of `elements`.
    pub fn of(elements: Vec<Element>) -> Self {
        Self { elements, ..Self::default() }
    }
}

/// One line of `waypost doctor`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Check {
    /// What was checked.
    pub name: String,
    /// Whether it works.
    pub ok: bool,
    /// What was found or, when it does not work, the remedy.
    pub detail: String,
}

impl Check {
    /// The check `name`, from what was found or the failure.
    pub fn of(name: &str, found: Result<String>) -> Self {
        Self {
            name: name.into(),
            ok: found.is_ok(),
            detail: found.unwrap_or_else(|error| error.message),
        }
    }
}

/// An engine with structure and handles: an accessibility tree, or the DOM.
///
/// Bounds are corrected screen coordinates. Every method returns by its deadline.
#[async_trait]
pub trait TreeEngine: Send + Sync {
    /// Whether it works on this machine.
    async fn check(&self, deadline: Deadline) -> Vec<Check>;

    /// Whether `read` decides probes of this kind.
    fn decides(&self, _probe: &Probe) -> bool {
        false
    }

    /// Reads the scope's windows, waking a sleeping tree first, and sets each element's `window`.
    ///
    /// Fails with `permission_denied` and the remedy, with `unresponsive`, or (the DOM, at once
    /// when no page matches the window) with `engine_unavailable`.
    async fn read(&self, scope: &Scope, hints: &Hints, deadline: Deadline) -> Result<Reading>;

    /// Starts to keep one window's reading, and to raise `signal` when its app reports a change. An
    /// engine that gives `None` is read afresh each time.
    fn subscribe(self: Arc<Self>, _signal: &Signal) -> Option<Box<dyn Subscription>> {
        None
    }

    /// Waits until a reading would show all that the app has done so far. It gives false if the
    /// app is still busy at the deadline. Only an engine whose readings can lag needs this.
    async fn catch_up(&self, _scope: &Scope, _deadline: Deadline) -> bool {
        true
    }

    /// The web pages that the scope's window shows, where that is much quicker than `read`. An
    /// empty result does not mean that there are no pages.
    async fn pages(&self, _scope: &Scope, _deadline: Deadline) -> Vec<Page> {
        Vec::new()
    }

    /// The element as it is now, with its whole `value`; `stale_ref` when it is gone.
    async fn refresh(
        &self,
        scope: &Scope,
        element: &Element,
        deadline: Deadline,
    ) -> Result<Element>;

    /// The text inside an element of a page, with its own spacing; for a field with a face, the text
    /// of that. `None` when the engine has nothing better than the names in a reading.
    async fn text(&self, _scope: &Scope, _element: &Element, _by: Deadline) -> Option<String> {
        None
    }

    /// The cells of `table` in `range`, or all of them below its headers' row, in view or not. `None`
    /// when the engine has nothing better than the elements of a reading.
    async fn cells(
        &self,
        _scope: &Scope,
        _table: &Element,
        _range: Option<&CellRange>,
        _deadline: Deadline,
    ) -> Result<Option<Table>> {
        Ok(None)
    }

    /// Scrolls the element into view, and gives it with the bounds to aim at. It may fail with
    /// `covered` when no scrolling would free it.
    async fn reveal(&self, scope: &Scope, element: &Element, deadline: Deadline)
    -> Result<Element>;

    /// Whether the router must call `reveal` for an element that is in view too, because the
    /// bounds in a reading are not yet the ones to aim at.
    fn refines_bounds(&self) -> bool {
        false
    }

    /// Asks the app what a click at `point` would do for `elements[index]`. The elements are a
    /// fresh reading.
    async fn hit_test(
        &self,
        _scope: &Scope,
        _elements: &[Element],
        _index: usize,
        _point: Point,
        _deadline: Deadline,
    ) -> Result<HitTest> {
        Ok(HitTest::Unknown)
    }

    /// Has the app stop the next click unless that reaches the element, and says whether it will.
    async fn guard_click(&self, _scope: &Scope, _element: &Element, _by: Deadline) -> bool {
        false
    }

    /// Waits for the guarded click. If it was stopped, this gives what it would have reached.
    async fn stopped_click(
        &self,
        _scope: &Scope,
        _element: &Element,
        _by: Deadline,
    ) -> Option<String> {
        None
    }

    /// Whether keys would go to the element, once the app has handled those sent so far. `None`
    /// means that the engine cannot tell.
    async fn has_focus(
        &self,
        scope: &Scope,
        element: &Element,
        deadline: Deadline,
    ) -> Result<Option<bool>> {
        let now = self.refresh(scope, element, deadline).await?;
        let can_tell = now.is(States::FOCUSED | States::FOCUSABLE);
        Ok(can_tell.then(|| now.is(States::FOCUSED)))
    }

    /// Hands `files` to the file field that the element is, or stands for. An error means that
    /// nothing was done.
    async fn set_files(
        &self,
        _scope: &Scope,
        _element: &Element,
        _files: &[PathBuf],
        _deadline: Deadline,
    ) -> Result<Performed> {
        Ok(Performed::Declined)
    }

    /// Has the element do `action`. An error means that nothing was done.
    async fn perform(
        &self,
        scope: &Scope,
        element: &Element,
        action: &Action,
        deadline: Deadline,
    ) -> Result<Performed>;
}

/// An engine that turns pixels into elements.
#[async_trait]
pub trait PixelEngine: Send + Sync {
    /// Which engine this is.
    fn engine(&self) -> Engine;

    /// Whether it sends pixels off this machine, which needs the user's consent.
    fn is_remote(&self) -> bool;

    /// Whether it is so slow that it should run only as a last resort, and only where the tree is blind.
    fn is_costly(&self) -> bool {
        self.is_remote()
    }

    /// What it runs on, in a few words; or `engine_unavailable` with the remedy. Must be cheap.
    fn status(&self) -> Result<String>;

    /// Whether `detect` decides probes of this kind.
    fn decides(&self, _probe: &Probe) -> bool {
        false
    }

    /// Finds the elements inside `areas`. Areas and the returned bounds are in screen coordinates.
    /// Password fields are already blanked in `capture`.
    async fn detect(
        &self,
        capture: Arc<Capture>,
        areas: &[Rect],
        hints: &Hints,
        deadline: Deadline,
    ) -> Result<Reading>;
}

/// What a [`Judge`] made of some candidates.
#[derive(Clone, Debug, Default)]
pub struct Verdict {
    /// The positions, among the candidates, of those that the probe holds for.
    pub chosen: Vec<usize>,
    /// What the route should say.
    pub note: String,
    /// Cloud tokens spent.
    pub tokens: Option<u64>,
}

/// Decides a probe for candidates from any engine, by looking only at their crops.
#[async_trait]
pub trait Judge: Send + Sync {
    /// The engine that the route credits.
    fn engine(&self) -> Engine;

    /// Whether it sends pixels off this machine, which needs the user's consent.
    fn is_remote(&self) -> bool;

    /// Whether it decides probes of this kind.
    fn decides(&self, probe: &Probe) -> bool;

    /// Says which of `candidates` the probe holds for.
    async fn judge(
        &self,
        probe: &Probe,
        capture: Arc<Capture>,
        candidates: &[Element],
        deadline: Deadline,
    ) -> Result<Verdict>;
}
