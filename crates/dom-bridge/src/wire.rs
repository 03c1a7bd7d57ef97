//! What the page code answers. `extension/page/types.d.ts` is the other half.

use std::collections::BTreeMap;

use serde::Deserialize;
use waypost_core::{Element, Engine, Error, Role, States, role};

use crate::viewport::{Area, Local, View};

/// Every answer.
#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Answer<T> {
    Result(T),
    Error(Error),
}

/// Where an iframe shows its content.
#[derive(Clone, Debug, Deserialize)]
pub struct Inset {
    /// The driver's name for the frame inside, once that is known.
    pub frame: Option<String>,
    pub content: Area<Local>,
    pub scale: [f64; 2],
    /// Rotated, mirrored or skewed.
    pub twisted: bool,
}

/// One element.
#[derive(Clone, Debug, Deserialize)]
pub struct Node {
    pub id: u64,
    pub parent: Option<usize>,
    role: String,
    pub name: String,
    value: Option<String>,
    /// The part that is in view, or all of it when none is.
    pub rect: Area<Local>,
    pub states: States,
    attributes: BTreeMap<String, String>,
    /// The positions of the CSS selectors that match it.
    #[serde(default)]
    pub proofs: Vec<usize>,
    pub inset: Option<Inset>,
}

/// The answer to `read`.
#[derive(Deserialize)]
pub struct Document {
    pub doc: String,
    pub nodes: Vec<Node>,
    pub view: View,
    pub loading: bool,
    #[serde(default)]
    pub truncated: bool,
    /// What cannot match was left out.
    #[serde(default)]
    pub narrowed: bool,
    /// Flutter's semantics were turned on.
    #[serde(default)]
    pub woke: bool,
}

/// The answer to `inspect`.
#[derive(Deserialize)]
pub struct Inspection {
    pub node: Node,
    pub whole: Area<Local>,
    pub view: View,
}

/// The answer to `aim`.
#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Aim {
    Spot(Area<Local>),
    Cover(String),
}

/// The last pointer movement that a frame saw.
#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq)]
pub struct Sighting {
    pub count: u64,
    pub x: f64,
    pub y: f64,
}

/// The role for an ARIA role. Those that Waypost lacks are containers or kinds of text.
pub fn role_of(aria: &str) -> Role {
    Role::parse(aria).unwrap_or(match role::squash(aria).as_str() {
        "code" | "definition" | "term" | "time" | "timer" | "log" | "note" => Role::Text,
        _ => Role::Group,
    })
}

impl Node {
    /// Its ARIA role.
    pub fn aria_role(&self) -> &str {
        &self.role
    }

    /// The element, with no place or handle yet.
    pub fn into_element(self, role: Role) -> Element {
        let secret = self.states.contains(States::PASSWORD);
        Element {
            source: Engine::Dom,
            role,
            native_role: self.role,
            name: self.name,
            value: self.value.filter(|_| !secret),
            states: self.states | States::WEB,
            attributes: self.attributes,
            ..Element::default()
        }
    }
}
