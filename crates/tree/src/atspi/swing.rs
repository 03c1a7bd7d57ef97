//! What Swing's bridge, java-atk-wrapper, gets wrong.
//!
//! It adds a component's place within its container to the place of its *accessible* parent. For a
//! menu's items and for windows, those two differ.

use atspi::{Role as Native, State};
use waypost_core::Rect;

use super::node::{Facts, Node};

/// The most that a popup's borders add to the height of its items.
const BORDERS: i32 = 24;

/// Whether it is an open menu. Its items are listed below its popup too, where they can be placed.
pub(super) fn is_open_menu(facts: &Facts) -> bool {
    facts.role == Native::Menu && facts.states.has(State::Selected)
}

/// Lays the items out as a menu does, one below the other. If they do not fill the popup so, their
/// places are unknown and they are left to the pixels.
fn stack_items(popup: &mut Node, area: Rect) {
    let size = |item: &Node| item.extents.filter(|_| item.showing).unwrap_or_default();
    let spare = area.height - popup.children.iter().map(|it| size(it).height).sum::<i32>();
    if !(0..=BORDERS).contains(&spare) {
        popup.children.clear();
    }
    let mut y = area.y + (spare + 1) / 2;
    for item in popup.children.iter_mut().filter(|it| it.showing) {
        let Rect { width, height, .. } = size(item);
        item.extents = Some(Rect::new(area.x + (area.width - width) / 2, y, width, height));
        y += height;
    }
    popup.extents = Some(area);
}

pub(super) fn mend(node: &mut Node) {
    match (&mut node.children[..], node.extents) {
        ([popup], Some(area))
            if node.facts.role == Native::Panel && popup.facts.role == Native::PopupMenu =>
        {
            stack_items(popup, area);
        }
        // Swing lists the topmost layer first, and every other toolkit last.
        (layers, _) if node.facts.role == Native::LayeredPane => layers.reverse(),
        // A list's entries are the labels that paint them.
        (entries, _) if node.facts.role == Native::List => {
            let labels = entries.iter_mut().filter(|it| it.facts.role == Native::Label);
            labels.for_each(|it| it.facts.role = Native::ListItem);
        }
        _ => {}
    }
}
