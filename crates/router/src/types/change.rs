//! One thing that an action changed, as a reply lists it.

use schemars::JsonSchema;
use serde::Serialize;
use waypost_core::Role;

/// What became of an element.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ChangeKind {
    /// It has come into view.
    Added,
    /// It has gone from view, with all that was inside it.
    Removed,
    /// Its name, value or state differs.
    Changed,
}

/// One thing that an action changed. It describes the element as it is now, or was last seen.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Change {
    /// What became of it.
    pub kind: ChangeKind,
    /// Its ref, unless it is gone or is another app's window.
    #[serde(rename = "ref", skip_serializing_if = "Option::is_none")]
    pub reference: Option<String>,
    /// What it is.
    pub role: Role,
    /// Its name or visible text.
    pub name: String,
    /// A field's content; a long one from the line where it differs. Never a password.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value: Option<String>,
    /// Those of `disabled`, `checked`, `selected` and `expanded` that hold.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub states: Vec<String>,
    /// Its earlier name, if that differs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub was: Option<String>,
}
