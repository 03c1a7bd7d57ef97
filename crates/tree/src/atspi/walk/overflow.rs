//! Tells whether scrolling down would show more of a node.

use atspi::State;
use waypost_core::Role;

use super::super::browsers;
use super::super::bus::Toolkit;
use super::super::node::{Facts, Node, StateBits};
use super::super::object::Object;
use super::Walk;

/// Whether `node` is an upright scroll bar that has not reached its end.
async fn can_go_down(node: &Node) -> bool {
    let is_upright = node.extents.is_some_and(|it| it.height > it.width);
    if node.facts.role() != Role::ScrollBar || !node.showing || !is_upright {
        return false;
    }
    let number = |property| node.object.get::<f64>(property);
    let (now, end) = tokio::join!(number("Value.CurrentValue"), number("Value.MaximumValue"));
    now.and_then(|now| Ok(now + 1.0 <= end?)).unwrap_or(false)
}

impl Walk<'_> {
    /// Whether `next`, the child that was left out after the `last` one shown, is scrolled out below it.
    /// Pages and Qt's views have no scroll bars in their trees.
    pub(super) async fn lies_below(&self, parent: &Facts, last: &Node, next: &Object) -> bool {
        let is_qt_view = self.toolkit == Toolkit::Qt
            && matches!(parent.role(), Role::Table | Role::List | Role::Tree);
        if !is_qt_view && !browsers::is_page(self.toolkit, next) {
            return false;
        }
        let states = next.call::<Vec<u32>, _>("Accessible.GetState", &()).await.unwrap_or_default();
        if !is_qt_view && !StateBits::new(&states).has(State::Visible) {
            return false;
        }
        // What is meant for screen readers alone is a pixel in size, or far to the left.
        let places = next.extents(self.toolkit.coordinates()).await.zip(last.extents);
        places.is_some_and(|(next, last)| next.y > last.y && next.height > 1 && next.right() > 0)
    }
}

/// Whether one of `children` is a scroll bar that can go further down.
pub(super) async fn has_bar_with_more(children: &[Node]) -> bool {
    for child in children {
        if can_go_down(child).await {
            return true;
        }
    }
    false
}
