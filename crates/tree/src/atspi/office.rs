//! What LibreOffice 7.4 gets wrong, apart from its coordinates.

use atspi::Role as Native;

use super::node::Node;
use super::walk::label_of;

/// A drop-down box is a nameless row of a field, a box that is never shown, and a button. The field
/// shows only if the box takes any text. Otherwise no part says what is chosen.
async fn mend_row(row: &mut Node) -> Option<()> {
    let shown: Vec<_> = row.children.iter().filter(|it| it.showing).collect();
    let text = match shown[..] {
        [.., button] if button.facts.role != Native::ToggleButton => return None,
        [field, _] if field.facts.role == Native::Text => {
            Some(field.value.clone().unwrap_or_default())
        }
        [_] => None,
        _ => return None,
    };
    let unseen =
        row.object.follow(&row.object.call("Accessible.GetChildAtIndex", &1).await.ok()?)?;
    if unseen.call("Accessible.GetRole", &()).await == Ok(Native::ComboBox as u32) {
        row.label = label_of(&unseen).await;
    } else if text.is_none() {
        return None;
    }
    row.children.retain(|it| it.showing && text.is_some());
    (row.facts.role, row.value) = (Native::ComboBox, text);
    Some(())
}

/// Takes the role from the box that lies alone at the bottom of a chain of plain containers.
fn take_box(node: &mut Node) -> Option<Option<String>> {
    let [only] = &mut node.children[..] else { return None };
    if only.facts.role == Native::ComboBox && only.facts.name.is_empty() {
        only.facts.role = Native::Filler;
        return Some(only.value.take());
    }
    matches!(only.facts.role, Native::Panel | Native::Filler).then(|| take_box(only))?
}

pub(super) async fn mend(node: &mut Node) {
    match node.facts.role {
        Native::Filler => _ = mend_row(node).await,
        // In a toolbar the row is deep inside a panel that has its name, such as Font Name.
        Native::Panel if !node.facts.name.is_empty() => {
            if let Some(text) = take_box(node) {
                (node.facts.role, node.value) = (Native::ComboBox, text);
            }
        }
        _ => {}
    }
}
