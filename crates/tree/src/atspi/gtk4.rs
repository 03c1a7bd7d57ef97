//! What GTK 4.8 gets wrong, apart from its coordinates.

use futures_util::future::join_all;
use waypost_core::{Rect, Role};

use super::node::{Facts, Node};
use super::object::WINDOW;

/// The widget types that open in an X window of their own.
const POPOVERS: [&str; 3] = ["GtkPopover", "GtkPopoverMenu", "GtkTreePopover"];

/// The most children that are compared with each other.
const MAX_PAGES: usize = 256;

/// GTK names an unnamed widget after its type, such as `GtkMenuButton`. A popover becomes a menu.
pub(super) fn drop_type_name(facts: &mut Facts) {
    let typed = |prefix: &str| {
        facts.name.strip_prefix(prefix).is_some_and(|rest| rest.starts_with(char::is_uppercase))
    };
    if facts.role() == Role::Text || facts.name.contains(' ') || !(typed("Gtk") || typed("Adw")) {
        return;
    }
    if POPOVERS.contains(&facts.name.as_str()) {
        facts.role = atspi::Role::PopupMenu;
    }
    facts.name.clear();
}

fn first_label(node: &Node) -> Option<&str> {
    let own = (node.facts.role() == Role::Text).then_some(node.facts.name.as_str());
    own.or_else(|| node.children.iter().find_map(first_label))
}

pub(super) async fn mend(node: &mut Node) {
    // Every notebook tab is called "Tab".
    if node.facts.role() == Role::Tab
        && let Some(label) = first_label(node)
    {
        node.facts.name = label.into();
    }
    node.showing &= node.extents.is_none_or(|extents| !extents.is_empty());
    // A stack's page stays VISIBLE, with its last extents, after it is switched away. Only
    // `Contains` knows that it is unmapped, so each child that lies on a sibling is asked.
    let places: Vec<_> = node
        .children
        .iter()
        .take(MAX_PAGES)
        .map(|child| child.extents.unwrap_or_default())
        .collect();
    let stacked = node.children.iter_mut().zip(&places).filter(|(child, place)| {
        child.facts.role() != Role::Menu
            && places.iter().filter(|other| other.intersection(**place).is_some()).count() > 1
    });
    join_all(stacked.collect::<Vec<_>>().into_iter().map(check_mapped)).await;
}

async fn check_mapped((child, place): (&mut Node, &Rect)) {
    let probe = (place.center().x, place.center().y, WINDOW);
    child.showing &= child.object.call("Component.Contains", &probe).await != Ok(false);
}
