//! What LibreOffice 7.4 gets wrong, apart from its coordinates.

use atspi::Role as Native;

use super::node::Node;

/// The text of the field in a row that holds just a field and the button of its list.
fn entry_text(row: &Node) -> Option<String> {
    match &row.children[..] {
        [field, button]
            if field.facts.role == Native::Text && button.facts.role == Native::ToggleButton =>
        {
            Some(field.value.clone().unwrap_or_default())
        }
        _ => None,
    }
}

/// Takes the role from the box that lies alone at the bottom of a chain of plain containers.
fn take_box(node: &mut Node) -> Option<String> {
    let [only] = &mut node.children[..] else { return None };
    if only.facts.role == Native::ComboBox && only.facts.name.is_empty() {
        only.facts.role = Native::Filler;
        return only.value.take();
    }
    matches!(only.facts.role, Native::Panel | Native::Filler).then(|| take_box(only))?
}

/// An editable drop-down box, such as Font Name, is a nameless row deep inside a named panel.
pub(super) fn mend(node: &mut Node) {
    let text = match node.facts.role {
        Native::Filler => entry_text(node),
        Native::Panel if !node.facts.name.is_empty() => take_box(node),
        _ => None,
    };
    if text.is_some() {
        (node.facts.role, node.value) = (Native::ComboBox, text);
    }
}
