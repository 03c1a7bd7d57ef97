//! Chooses and orders the elements that a snapshot lists.

use std::collections::HashMap;

use waypost_core::{Element, Role, ancestors};

/// The indices of the elements worth listing, in outline order, each with its listed parent.
pub(crate) fn outline(elements: &[Element]) -> Vec<(usize, Option<usize>)> {
    let says_something = |index: usize| {
        let element = &elements[index];
        let repeats = !element.is_actionable()
            && ancestors(elements, index).take(3).any(|above| {
                elements[above].name == element.name && !elements[above].role.is_generic()
            });
        let structural = matches!(
            element.role,
            Role::Group
                | Role::ScrollArea
                | Role::Unknown
                | Role::Separator
                | Role::ScrollBar
                | Role::Text
                | Role::Image
        );
        let named =
            !element.name.is_empty() || element.is_actionable() || element.source.reads_pixels();
        element.is_showing() && if structural { named && !repeats } else { true }
    };
    let listed: Vec<_> = (0..elements.len()).map(says_something).collect();
    let mut children: HashMap<Option<usize>, Vec<usize>> = HashMap::new();
    for index in (0..elements.len()).rev().filter(|&index| listed[index]) {
        children
            .entry(ancestors(elements, index).find(|&above| listed[above]))
            .or_default()
            .push(index);
    }
    let mut below = |parent| {
        children.remove(&parent).unwrap_or_default().into_iter().map(move |index| (index, parent))
    };
    let (mut order, mut open): (Vec<_>, Vec<_>) = (Vec::new(), below(None).collect());
    while let Some((index, parent)) = open.pop() {
        order.push((index, parent));
        open.extend(below(Some(index)));
    }
    order
}
