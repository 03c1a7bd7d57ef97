//! Where the browsers' roles and states differ from those of native toolkits.

use atspi::{Role as Native, State};
use futures_util::future::join_all;
use waypost_core::{Element, Rect};

use super::actions::has_state;
use super::bus::Toolkit;
use super::node::{Facts, StateBits};
use super::object::{Object, SCREEN};
use super::webkit;

/// Whether a browser's engine describes `object`.
pub(super) fn is_page(toolkit: Toolkit, object: &Object) -> bool {
    matches!(toolkit, Toolkit::Chromium | Toolkit::Gecko) || webkit::owns(object)
}

/// Firefox says that some containers do not show while their children do: a `<fieldset>`, or a menu
/// that is placed by a CSS transform.
pub(super) fn may_be_wrapper(toolkit: Toolkit, states: StateBits) -> bool {
    toolkit == Toolkit::Gecko && states.has(State::Visible) && !states.has(State::Showing)
}

/// Whether `object` reaches into `area`, and has a child that shows.
pub(super) async fn wraps_shown(object: &Object, area: Rect) -> bool {
    if object.extents(SCREEN).await.and_then(|it| it.intersection(area)).is_none() {
        return false;
    }
    let children = object.children().await.unwrap_or_default();
    join_all(children.iter().map(|it| has_state(it, State::Showing))).await.contains(&true)
}

/// Firefox gives the parts of a date or a time no range, so they are known by their English names.
pub(super) fn greatest_of_segment(toolkit: Toolkit, segment: &Element) -> Option<u32> {
    let is_own = segment.attribute("class").is_some_and(|it| it.contains("datetime-edit-field"));
    let all = [
        ("Year", 9999),
        ("Month", 12),
        ("Day", 31),
        ("Hours", 23),
        ("Minutes", 59),
        ("Seconds", 59),
    ];
    let named = all.into_iter().find(|(name, _)| *name == segment.name);
    named.filter(|_| toolkit == Toolkit::Gecko && is_own).map(|(_, most)| most)
}

pub(super) fn mend_facts(toolkit: Toolkit, object: &Object, facts: &mut Facts) {
    if !is_page(toolkit, object) {
        return;
    }
    // A switch is a toggle button that can be checked. One with `aria-pressed` cannot.
    if facts.role == Native::ToggleButton && facts.states.has(State::Checkable) {
        facts.role = Native::CheckBox;
    }
    // Firefox calls this part of a time a text field.
    if toolkit == Toolkit::Gecko && facts.role == Native::Entry && facts.name == "AM/PM" {
        facts.role = Native::SpinButton;
    }
    // Chromium 156 calls a control either read-only, or enabled, or (when disabled) neither.
    if toolkit == Toolkit::Chromium && facts.states.has(State::ReadOnly) {
        facts.states.insert(State::Enabled);
    }
}
