//! What GTK 4.8 gets wrong, apart from its coordinates.

use waypost_core::Role;

use super::node::{Facts, Node};
use super::object::WINDOW;

/// The widget types that open in an X window of their own.
const POPOVERS: [&str; 3] = ["GtkPopover", "GtkPopoverMenu", "GtkTreePopover"];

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
    // A stack's page has no geometry, and stays VISIBLE with its last extents after it is switched
    // away. Only `Contains` knows that its content is unmapped.
    if node.extents.is_none()
        && let Some(content) = node.children.first()
    {
        let extents = content.extents.unwrap_or_default();
        let probe = (extents.center().x, extents.center().y, WINDOW);
        node.showing &= !extents.is_empty()
            && content.object.call("Component.Contains", &probe).await != Ok(false);
        node.facts.name.clear();
    }
}
