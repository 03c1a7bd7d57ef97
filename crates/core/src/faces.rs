//! Pages often hide a real field and paint something else in its place: a label for a check box, a
//! frame for a list's input, the lines of a code editor. That something is the field's *face*.
//!
//! These rules are for a browser's accessibility tree. The page code has the same ones for the DOM.

use crate::{Element, Role, States, ancestors, text};

/// A field no wider or taller than this is not what the user sees.
const SLIVER: i32 = 6;
/// The tallest frame around a one-line field, with room for a few rows of chips.
const TALLEST_FRAME: i32 = 100;
/// How many levels above its field a frame may be.
const FRAME_DEPTH: usize = 4;
/// How far from its check box, in document order, a label is looked for.
const LABEL_DISTANCE: usize = 8;

fn is_sliver(element: &Element) -> bool {
    element.bounds.width.min(element.bounds.height) <= SLIVER
}

fn is_field(element: &Element) -> bool {
    element.is(States::WEB) && (element.is_toggle() || element.role.takes_value())
}

/// The text that says a toggle's name, or the start of it if a link says the rest.
fn label_of(elements: &[Element], index: usize) -> Option<usize> {
    let name = text::fold(&elements[index].name);
    let says_it = |&at: &usize| {
        let (label, said) = (&elements[at], text::fold(&elements[at].name));
        let in_control =
            || ancestors(elements, at).take(2).any(|it| elements[it].role.is_control());
        label.role == Role::Text && !said.is_empty() && name.starts_with(&said) && !in_control()
    };
    let around = index.saturating_sub(LABEL_DISTANCE)..elements.len().min(index + LABEL_DISTANCE);
    let is_sibling =
        |at: usize| ancestors(elements, at).any(|it| Some(it) == elements[index].parent);
    around.filter(says_it).min_by_key(|&at| (!is_sibling(at), at.abs_diff(index)))
}

/// The ancestors of a field that are a part of the same widget, nearest first: small containers that
/// hold no other field.
pub fn frames_of(elements: &[Element], index: usize) -> impl Iterator<Item = usize> + '_ {
    let is_editor = elements[index].is(States::MULTILINE);
    let holds_other_field = move |frame: usize| {
        let inside =
            (frame + 1..elements.len()).filter(|&at| at != index && is_field(&elements[at]));
        inside.take(2).any(|at| ancestors(elements, at).any(|above| above == frame))
    };
    ancestors(elements, index).take(FRAME_DEPTH).take_while(move |&at| {
        let frame = &elements[at];
        !matches!(frame.role, Role::Document | Role::Dialog | Role::Window)
            && (is_editor || frame.bounds.height <= TALLEST_FRAME)
            && !holds_other_field(at)
    })
}

/// What stands for `elements[index]` on the screen, if that is a field which the page hides.
pub fn face_of(elements: &[Element], index: usize) -> Option<usize> {
    let field = elements.get(index)?;
    if !is_field(field) || !field.is(States::FOCUSABLE) || field.is_showing() && !is_sliver(field) {
        return None;
    }
    let label = if field.is_toggle() { label_of(elements, index) } else { None };
    // A field that has only been scrolled out of view needs no frame.
    let is_tucked_away = is_sliver(field) || field.is(States::HIDDEN);
    let frame =
        || frames_of(elements, index).find(|&at| is_tucked_away && !is_sliver(&elements[at]));
    label.or_else(frame).filter(|&face| !elements[face].is(States::HIDDEN))
}

/// Gives each hidden field the place of its face.
pub fn adopt(elements: &mut [Element]) {
    let visibility = States::HIDDEN | States::OFFSCREEN;
    for index in 0..elements.len() {
        let Some(face) = face_of(elements, index) else { continue };
        let (bounds, states) = (elements[face].bounds, elements[face].states);
        let field = &mut elements[index];
        field.bounds = bounds;
        field.states = (field.states - visibility) | (states & visibility) | States::HAS_FACE;
    }
}

/// Whether `elements[part]` belongs to the same widget as the field `elements[index]`, so that it is
/// no cover of it: its label, a placeholder, a switch's track.
pub fn is_part_of(elements: &[Element], index: usize, part: usize) -> bool {
    let lineage = || std::iter::once(part).chain(ancestors(elements, part));
    let is_label = || elements[index].is_toggle() && label_of(elements, index) == Some(part);
    let in_frame = |frame: usize| {
        lineage().any(|at| at == frame)
            && !lineage().take_while(|&at| at != frame).any(|at| elements[at].is_actionable())
    };
    is_field(&elements[index]) && (is_label() || frames_of(elements, index).any(in_frame))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Engine, Rect};

    fn page(nodes: &[(Role, &str, Option<usize>, Rect)]) -> Vec<Element> {
        let element = |&(role, name, parent, bounds): &(Role, &str, _, _)| Element {
            parent,
            states: States::WEB | States::FOCUSABLE,
            ..Element::new(Engine::Tree, role, name, bounds)
        };
        nodes.iter().map(element).collect()
    }

    const PAGE: Rect = Rect::new(0, 0, 800, 600);
    const ROW: Rect = Rect::new(10, 10, 300, 30);

    #[test]
    fn a_hidden_box_takes_the_place_of_its_label_and_never_of_a_link_in_that() {
        let (words, link) = (Rect::new(40, 10, 60, 20), Rect::new(100, 10, 60, 20));
        let mut elements = page(&[
            (Role::Document, "", None, PAGE),
            (Role::Text, "", Some(0), ROW),
            (Role::Checkbox, "I accept the terms", Some(1), Rect::new(9, 9, 1, 1)),
            (Role::Text, "I accept", Some(1), words),
            (Role::Link, "the terms", Some(1), link),
        ]);
        adopt(&mut elements);
        assert_eq!(elements[2].bounds, words);
        assert!(is_part_of(&elements, 2, 3) && !is_part_of(&elements, 2, 4));
    }

    #[test]
    fn a_frame_holds_one_field() {
        let sliver = Rect::new(12, 12, 2, 20);
        let mut nodes = vec![
            (Role::Document, "", None, PAGE),
            (Role::Group, "", Some(0), ROW),
            (Role::Combobox, "Town", Some(1), sliver),
        ];
        assert_eq!(face_of(&page(&nodes), 2), Some(1));
        nodes.push((Role::Textbox, "Street", Some(1), Rect::new(100, 12, 90, 20)));
        assert_eq!(face_of(&page(&nodes), 2), None);
    }
}
