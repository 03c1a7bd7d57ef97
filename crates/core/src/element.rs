//! What an engine reports about one thing on the screen.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{Engine, Probe, Rect, Role, WindowId, role};

bitflags::bitflags! {
    /// An element's state. No flag means visible, enabled and inert.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
    #[serde(transparent)]
    pub struct States: u32 {
        /// It refuses input.
        const DISABLED = 1;
        /// It is not shown at all, as in a closed menu.
        const HIDDEN = 1 << 1;
        /// It is scrolled out of view, and scrolling would show it.
        const OFFSCREEN = 1 << 2;
        /// It has the keyboard focus.
        const FOCUSED = 1 << 3;
        /// It can take the keyboard focus.
        const FOCUSABLE = 1 << 4;
        /// It is checked or pressed in.
        const CHECKED = 1 << 5;
        /// It is selected.
        const SELECTED = 1 << 6;
        /// It is expanded.
        const EXPANDED = 1 << 7;
        /// Its text can be edited.
        const EDITABLE = 1 << 8;
        /// It holds a secret, which no engine may put in `value`.
        const PASSWORD = 1 << 9;
        /// Its content is still loading.
        const BUSY = 1 << 10;
        /// It blocks input to the rest of the app.
        const MODAL = 1 << 11;
        /// It reacts to a click although its role does not say so.
        const CLICKABLE = 1 << 12;
        /// Its text has several lines.
        const MULTILINE = 1 << 13;
        /// It is part of a web page.
        const WEB = 1 << 14;
        /// It has children that were not read.
        const TRUNCATED = 1 << 15;
        /// Its bounds could not be corrected, so the pointer must not go there.
        const MISPLACED = 1 << 16;
        /// The page hides it, and its bounds are those of what is [painted for it](crate::faces).
        const HAS_FACE = 1 << 17;
        /// It is a menu's item that opens a submenu.
        const HAS_POPUP = 1 << 18;
        /// Pixels do not tell whether it is checked or selected.
        const STATE_UNKNOWN = 1 << 19;
    }
}

/// One word of an element read from pixels.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Word {
    /// The word as read.
    pub text: String,
    /// Where it is painted.
    pub bounds: Rect,
}

/// One thing on the screen, from any engine. Recordings store it, so fields are only ever added.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Element {
    /// The engine that reported it.
    pub source: Engine,
    /// What it is.
    pub role: Role,
    /// The role as its platform spells it.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub native_role: String,
    /// Its accessible name, or its visible text.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub name: String,
    /// A field's content, perhaps cut short; never a password.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value: Option<String>,
    /// Where it is on the screen; empty when it has no place.
    pub bounds: Rect,
    /// Its state.
    #[serde(skip_serializing_if = "States::is_empty")]
    pub states: States,
    /// Properties for `attr:`; `id`, `class` and `placeholder` have meanings of their own.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub attributes: BTreeMap<String, String>,
    /// The index of its parent in the same list, always lower than its own.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub parent: Option<usize>,
    /// The window that shows it. The router fills this in for pixel engines.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub window: Option<WindowId>,
    /// How its engine finds it again, also from another process. Empty for pixel engines.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub handle: String,
    /// How sure a pixel engine is, from 0 to 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub confidence: Option<f32>,
    /// The words of `name` with their places, where the engine knows them.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub words: Vec<Word>,
    /// The part of a painted control that takes a click, such as the box beside a label.
    #[serde(skip)]
    pub aim: Option<Rect>,
    /// The reading is a close call between a sought text and another: never act on it.
    #[serde(skip)]
    pub doubtful: bool,
    /// The probes in the hints that hold for this element.
    #[serde(skip)]
    pub satisfied_probes: Vec<Probe>,
    /// It is this range of its parent's text, and has its parent's handle.
    #[serde(skip)]
    pub text_range: Option<crate::TextRange>,
}

impl Element {
    /// The attribute that holds the label beside a field whose name is another.
    pub const CAPTION: &str = "caption";
    /// The attribute of a control that was recognised in pixels.
    pub const RECOGNISED: &str = "recognised-control";
    /// The attribute of a painted text that is the label of a control beside it.
    pub const LABELS: &str = "labels-control";
    /// The attribute of an element of which scrolling down would show more.
    pub const MORE_BELOW: &str = "more-below";

    /// A visible, enabled element with nothing else known.
    pub fn new(source: Engine, role: Role, name: impl Into<String>, bounds: Rect) -> Self {
        Self { source, role, name: name.into(), bounds, ..Self::default() }
    }

    /// Whether any of `states` is set.
    pub fn is(&self, states: States) -> bool {
        self.states.intersects(states)
    }

    /// Whether a user could see it without scrolling or opening anything.
    pub fn is_showing(&self) -> bool {
        !self.is(States::HIDDEN | States::OFFSCREEN) && !self.bounds.is_empty()
    }

    /// Whether it is known to react to input.
    pub fn is_actionable(&self) -> bool {
        self.role.is_control() || self.is(States::CLICKABLE | States::EDITABLE)
    }

    /// Whether it is on or off, and a click turns it over.
    pub fn is_toggle(&self) -> bool {
        matches!(self.role, Role::Checkbox | Role::Radio)
            || self.role == Role::Button && role::squash(&self.native_role) == "togglebutton"
            || self.attribute("aria-pressed").is_some()
    }

    /// Whether it is a control that was recognised in pixels, and not only a text on one.
    pub fn is_recognised(&self) -> bool {
        self.attribute(Self::RECOGNISED).is_some()
    }

    /// The attribute `key`, if it is set.
    pub fn attribute(&self, key: &str) -> Option<&str> {
        self.attributes.get(key).map(String::as_str)
    }
}

/// The indices of the ancestors of `elements[index]`, nearest first.
pub fn ancestors(elements: &[Element], index: usize) -> impl Iterator<Item = usize> + '_ {
    let parent = |child: usize| elements.get(child)?.parent.filter(|&parent| parent < child);
    std::iter::successors(parent(index), move |&child| parent(child))
}
