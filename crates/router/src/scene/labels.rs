//! Names the controls that their toolkit left unnamed, as a user would: after a label nearby.

use waypost_core::{Element, Rect, Role, States, ancestors};

/// How far a label may be to the left of its field, and above it, in label heights.
const LABEL_REACH: (i32, i32) = (10, 1);

/// The label that a user would take to belong to the field at `field`.
fn label_of<'a>(field: &Element, labels: &[&'a Element]) -> Option<&'a Element> {
    let gap = |label: &Element| {
        let (at, to) = (label.bounds, field.bounds);
        let (left, above) = (to.x - at.right(), to.y - at.bottom());
        let in_row = (to.y..to.bottom()).contains(&at.center().y)
            && (-2..=LABEL_REACH.0 * at.height).contains(&left);
        let on_top =
            (at.x - to.x).abs() <= at.height && (-2..=LABEL_REACH.1 * at.height).contains(&above);
        (label.window == field.window && (in_row || on_top))
            .then_some((!in_row, if in_row { left } else { above }))
    };
    labels
        .iter()
        .filter_map(|label| Some((gap(label)?, *label)))
        .min_by_key(|(gap, _)| *gap)
        .map(|(_, label)| label)
}

/// The control that `elements[label]` is a part of. A tab also holds its whole page, which is not.
fn owner_of(elements: &[Element], label: usize) -> Option<usize> {
    let middle = elements[label].bounds.center();
    let owns =
        |it: &Element| it.role.is_control() && (it.role != Role::Tab || it.bounds.contains(middle));
    ancestors(elements, label).find(|&above| owns(&elements[above]))
}

/// The one field whose nearest label, to its left or above it, is `elements[label]`.
pub(crate) fn field_of_label(elements: &[Element], label: usize) -> Option<usize> {
    let is_free = |&at: &usize| {
        let it = &elements[at];
        it.role == Role::Text
            && it.is_showing()
            && !it.name.is_empty()
            && it.source == elements[label].source
            && owner_of(elements, at).is_none()
    };
    let labels: Vec<_> = (0..elements.len()).filter(is_free).map(|at| &elements[at]).collect();
    let is_its = |&at: &usize| {
        let field = &elements[at];
        field.is_showing()
            && (field.role.takes_value() || field.is_toggle())
            && label_of(field, &labels).is_some_and(|it| std::ptr::eq(it, &elements[label]))
    };
    let mut fields = (0..elements.len()).filter(is_its);
    fields.next().filter(|_| fields.next().is_none())
}

/// Names the controls that their toolkit left unnamed, after the one label inside or beside them.
pub(crate) fn name_controls(elements: &mut [Element]) {
    let is_label = |element: &Element| element.role == Role::Text && !element.name.is_empty();
    let mut inner: Vec<Vec<usize>> = vec![Vec::new(); elements.len()];
    for index in (0..elements.len()).filter(|&index| is_label(&elements[index])) {
        if let Some(control) = owner_of(elements, index) {
            inner[control].push(index);
        }
    }
    let in_control: std::collections::HashSet<_> = inner.iter().flatten().collect();
    let labels: Vec<_> = elements
        .iter()
        .enumerate()
        .filter(|(index, label)| {
            is_label(label) && label.is_showing() && !in_control.contains(index)
        })
        .map(|(_, label)| label)
        .collect();
    let fields: Vec<_> = elements
        .iter()
        .filter(|element| element.role.takes_value() && element.is_showing())
        .collect();
    let mut names = Vec::new();
    // A native field may be named after its tooltip or its choice, where the user reads a label.
    let is_native_field = |it: &Element| it.role.takes_value() && !it.is(States::WEB);
    for (index, element) in
        elements.iter().enumerate().filter(|(_, it)| it.name.is_empty() || is_native_field(it))
    {
        let label = match inner[index][..] {
            _ if element.role.takes_value() => label_of(element, &labels).filter(|label| {
                // A label names only the nearest of the fields in its row.
                let between = Rect::from_edges(
                    label.bounds.right(),
                    label.bounds.y,
                    element.bounds.x - 2,
                    label.bounds.bottom(),
                );
                let mut beside = fields.iter().filter(|other| other.window == element.window);
                element.is_showing() && beside.all(|it| it.bounds.intersection(between).is_none())
            }),
            [only] if !matches!(element.role, Role::Cell | Role::ListItem) => Some(&elements[only]),
            _ => None,
        };
        names.extend(label.map(|label| (index, label.name.clone())));
    }
    for (index, name) in names {
        let element = &mut elements[index];
        if element.name.is_empty() {
            element.name = name;
        } else if name != element.name && name.trim_end().ends_with(':') {
            element.attributes.insert(Element::CAPTION.into(), name);
        }
    }
}

#[cfg(test)]
mod tests {
    use waypost_core::Engine;

    use super::*;

    #[test]
    fn a_field_of_a_window_behind_does_not_part_a_label_from_its_own() {
        let element = |role, name, bounds, window| Element {
            window: Some(window),
            ..Element::new(Engine::Tree, role, name, bounds)
        };
        let mut elements = [
            element(Role::Textbox, "Search", Rect::new(0, 0, 400, 20), 1),
            element(Role::Text, "Currency:", Rect::new(0, 0, 80, 20), 2),
            element(Role::Combobox, "Euro", Rect::new(100, 0, 80, 20), 2),
        ];
        name_controls(&mut elements);
        assert_eq!(elements[2].attribute(Element::CAPTION), Some("Currency:"));
    }
}
