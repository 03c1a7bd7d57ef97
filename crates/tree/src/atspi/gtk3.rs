//! What GTK 3 reports in a way that would mislead a click.

use atspi::{Role as Native, State};

use super::node::Node;

/// The least room that an expander's arrow, and each letter of its title, take up.
const ARROW: i32 = 16;
const LETTER: i32 = 5;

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
