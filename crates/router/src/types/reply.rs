//! What calls answer. Fields are only ever added.

use std::fmt;

use schemars::JsonSchema;
use serde::Serialize;
use waypost_core::{Element, Engine, Role, States, Window};

use super::{Change, Point, Rect, Standing};

/// How a region of a window can be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, serde::Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Surface {
    /// Named, actionable nodes explain it.
    HealthyTree,
    /// Nested containers with no useful roles or names.
    GroupSoup,
    /// One leaf over painted content, or a window that publishes no tree.
    OpaqueCanvas,
    /// The system refused the tree, or has accessibility off.
    PermissionDenied,
    /// The app does not answer.
    Unresponsive,
}

/// What an action was seen to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Effect {
    /// The app holds the new state, or the dialog whose button was pressed has closed.
    Confirmed,
    /// The action changed something. Hovering, scrolling into view and animations do not count.
    Changed,
    /// Nothing was seen to change.
    NoneSeen,
}

/// How the selector's text matched.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Match {
    /// The whole name.
    Whole,
    /// Some whole words of it.
    Partial,
}

/// What came of one engine.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Outcome {
    /// It gave a match.
    Matched,
    /// It ran, and gave no match.
    NoMatch,
    /// It ran for a call that has no selector, or only to classify.
    Read,
    /// It did not run.
    Skipped,
    /// It ran and failed.
    Failed,
}

/// Displays each of these enums as JSON spells it.
macro_rules! display_as_json {
    ($($name:ty),*) => {$(
        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(serde_json::to_value(self).unwrap_or_default().as_str().unwrap_or_default())
            }
        }
    )*};
}
display_as_json!(Surface, Effect, Match, Outcome);

/// A part of a window with one class.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Region {
    /// Its class.
    pub surface: Surface,
    /// Its place. A region inside another overrides it.
    pub bounds: Rect,
    /// Why it has that class.
    pub evidence: String,
    /// The id of its window.
    pub window: u64,
}

/// One engine's part in a call.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Attempt {
    /// The engine.
    pub engine: Engine,
    /// What came of it.
    pub outcome: Outcome,
    /// Why.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// The time that it took, in milliseconds.
    pub ms: u64,
    /// The cloud tokens that it spent.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tokens: Option<u64>,
}

/// An element as replies show it.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct ElementInfo {
    /// Its ref, which `@` makes a selector; empty if the ref store cannot be written.
    #[serde(rename = "ref")]
    pub reference: String,
    /// What it is.
    pub role: Role,
    /// Its name or visible text.
    pub name: String,
    /// A field's content, perhaps cut short; never a password.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value: Option<String>,
    /// What its icon shows, where that was recognised: a name for `icon:`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub icon: Option<String>,
    /// The engine that found it.
    pub source: Engine,
    /// How sure that engine is, from 0 to 1.
    pub confidence: f64,
    /// Its place.
    pub bounds: Rect,
    /// Where a click on it goes.
    pub point: Point,
    /// Its states, such as `disabled`, `checked` and `focused`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub states: Vec<String>,
    /// In a snapshot, the ref of the element that holds it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub parent: Option<String>,
    /// In a snapshot, whether a dialog or menu keeps input from it.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub blocked: bool,
    /// In a snapshot, whether scrolling down would show more after it.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub more_below: bool,
    #[serde(skip)]
    pub(crate) standing: Standing,
}

impl ElementInfo {
    pub(crate) fn of(element: &Element, reference: String) -> Self {
        let internal = States::FOCUSABLE
            | States::CLICKABLE
            | States::MULTILINE
            | States::WEB
            | States::HAS_FACE
            | States::HAS_POPUP
            | States::EDITABLE;
        Self {
            reference,
            role: element.role,
            name: element.name.clone(),
            value: element.value.clone().filter(|_| !element.is(States::PASSWORD)),
            icon: element.attribute(waypost_vision::icons::ATTRIBUTE).map(str::to_owned),
            source: element.source,
            confidence: element
                .confidence
                .map_or(1.0, |exact| (f64::from(exact) * 100.0).round() / 100.0),
            bounds: element.bounds,
            point: element.aim.unwrap_or(element.bounds).center(),
            states: (element.states - internal)
                .iter_names()
                .map(|(name, _)| name.to_lowercase())
                .collect(),
            parent: None,
            blocked: false,
            more_below: false,
            standing: Standing::default(),
        }
    }

    /// Its name, value, icon and states, each after a space.
    pub(super) fn content(&self) -> impl fmt::Display {
        fmt::from_fn(|f| self.write_content(f))
    }

    fn write_content(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const LONGEST: usize = 120;
        let short = |text: &str| match text.char_indices().nth(LONGEST) {
            Some((cut, _)) => format!("{:?}…", &text[..cut]),
            None => format!("{text:?}"),
        };
        if !self.name.is_empty() {
            write!(f, " {}", short(&self.name))?;
        }
        if let Some(value) =
            self.value.as_ref().filter(|value| **value != self.name && !value.is_empty())
        {
            write!(f, " = {}", short(value))?;
        }
        if let Some(icon) = &self.icon {
            write!(f, " icon:{icon}")?;
        }
        if !self.states.is_empty() {
            write!(f, " [{}]", self.states.join(" "))?;
        }
        Ok(())
    }
}

/// One line, with screen text quoted and escaped: `@u3 button "Save" [disabled] at 40,12`.
impl fmt::Display for ElementInfo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "@{} {}{}", self.reference, self.role, self.content())?;
        if self.bounds.is_empty() { Ok(()) } else { write!(f, " at {}", self.point) }
    }
}

/// The answer of a call that finds or acts.
#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Reply {
    /// The class of the element's region or, with no element, of the largest region.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub surface: Option<Surface>,
    /// What an action was seen to do.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub effect: Option<Effect>,
    /// How the selector's text matched.
    #[serde(rename = "match", skip_serializing_if = "Option::is_none")]
    pub matched: Option<Match>,
    /// The element, as it was before any action.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub element: Option<ElementInfo>,
    /// Every match, for the calls that allow several.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub elements: Vec<ElementInfo>,
    /// The text that was read, what a field holds when that is not what was put in, or the address
    /// that a tab has gone to.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    /// The text of each cell that was read, row by row.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rows: Option<Vec<Vec<String>>>,
    /// What an action changed, if [`Waypost::changes`](crate::Waypost::changes) asked for that.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub changes: Option<Vec<Change>>,
    /// The window that was opened or arranged.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub window: Option<Window>,
    /// How to get the tree, when it was denied.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub remedy: Option<String>,
    /// What else the call did, such as raising the window.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
    /// The engines that were tried or skipped, in order.
    pub route: Vec<Attempt>,
}
