//! What GTK 3 reports in a way that would mislead a click.

use atspi::{Role as Native, State};
use waypost_core::{Element, Role, States};

use super::bus::Toolkit;
use super::node::{Node, StateBits};
use super::object::Object;

/// The least room that an expander's arrow, and each letter of its title, take up.
const ARROW: i32 = 16;
const LETTER: i32 = 5;

/// The attribute that tells what a cell of a tree view takes in place of text. Only its actions do.
pub(super) async fn kind_of_cell(object: &Object, cell: &Element) -> Option<&'static str> {
    if cell.role != Role::Cell || cell.is(States::EDITABLE) {
        return None;
    }
    match object.call::<String, _>("Action.GetName", &0).await.ok()?.as_str() {
        "toggle" => Some("checkable"),
        "expand or contract" => Some("readonly"),
        _ => None,
    }
}

/// Whether these may be the states of a viewport that is scrolled by more than its own size. That
/// says that it does not show, while its children do.
pub(super) fn may_be_scrolled_far(toolkit: Toolkit, states: StateBits) -> bool {
    toolkit == Toolkit::Atk && states.has(State::Visible) && !states.has(State::Showing)
}

pub(super) async fn is_viewport(object: &Object) -> bool {
    object.call("Accessible.GetRole", &()).await == Ok(Native::Viewport as u32)
}

/// An expander's place is its whole row and all that it has opened, but only its title takes clicks.
pub(super) fn mend(node: &mut Node) {
    if node.facts.role == Native::ToggleButton
        && node.facts.states.has(State::Expandable)
        && let Some(place) = &mut node.extents
    {
        let letters = node.facts.name.chars().take(100).count() as i32;
        place.width = place.width.min(ARROW + LETTER * letters);
        place.height = place.height.min(ARROW);
    }
}
