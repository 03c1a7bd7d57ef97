//! Adds a page's DOM to a scene. Where the DOM and the tree describe the same thing, the DOM wins.

use std::collections::HashMap;

use waypost_core::{Element, Engine, Rect, Role, States, text};

use super::Scene;

/// Two boxes with the same name are one thing if this share of either lies inside the other.
const NESTED: f64 = 0.8;
/// With no name to go by, two boxes of one role are one thing from this intersection over union.
const SAME_PLACE: f64 = 0.85;

/// Whether `node` is where `element` is, and of its role.
fn coincides(node: &Element, element: &Element) -> bool {
    node.role == element.role && node.bounds.iou(element.bounds) > SAME_PLACE
}

fn is_nested(one: Rect, other: Rect) -> bool {
    one.share_inside(other).max(other.share_inside(one)) > NESTED
}

impl Scene {
    /// Blanks what the tree says of the fields that the DOM knows to hold passwords. The tree takes
    /// one for an ordinary field while a "show password" switch is on.
    pub(crate) fn hide_secrets(&mut self, dom: &[Element]) {
        for secret in dom.iter().filter(|it| it.is(States::PASSWORD)) {
            let name = text::fold(&secret.name);
            for list in [&mut self.tree, &mut self.elements] {
                let mut inside = vec![false; list.len()];
                for (index, node) in list.iter_mut().enumerate() {
                    if node.parent.is_some_and(|parent| inside.get(parent) == Some(&true)) {
                        inside[index] = true;
                        (node.name, node.value) = (String::new(), None);
                    } else if node.role == Role::Textbox
                        && node.is(States::WEB)
                        && (is_nested(node.bounds, secret.bounds)
                            || !name.is_empty() && text::fold(&node.name) == name)
                    {
                        inside[index] = true;
                        node.value = None;
                        node.states |= States::PASSWORD;
                    }
                }
            }
        }
    }

    /// Adds the DOM's elements. One with a twin in the tree takes the twin's place.
    pub(crate) fn merge_dom(&mut self, found: Vec<Element>) {
        let in_page = |at: &usize| {
            self.elements[*at].source == Engine::Tree && self.elements[*at].is(States::WEB)
        };
        let mut by_name: HashMap<String, Vec<usize>> = HashMap::new();
        let mut controls = Vec::new();
        for index in (0..self.elements.len()).filter(in_page) {
            let node = &self.elements[index];
            by_name.entry(text::fold(&node.name)).or_default().push(index);
            controls.extend((node.role.is_control() && node.is_showing()).then_some(index));
        }
        let bounds_of = |wanted: fn(&Element) -> bool| {
            found.iter().filter(|it| wanted(it)).map(|it| it.bounds).collect()
        };
        self.dom_areas = bounds_of(|it| it.parent.is_none() && it.role == Role::Document);
        self.dom_holes = bounds_of(|it| it.role == Role::Canvas);
        // The index in the scene of each element of `found` so far.
        let mut places: Vec<usize> = Vec::with_capacity(found.len());
        for mut element in found {
            let is_free = |at: &usize| self.elements[*at].source == Engine::Tree;
            let is_twin = |at: &usize| {
                let node = &self.elements[*at];
                if node.name.is_empty() {
                    coincides(node, &element)
                } else {
                    is_nested(node.bounds, element.bounds)
                }
            };
            let fit = |at: &usize| {
                let node = &self.elements[*at];
                (node.role == element.role, (node.bounds.iou(element.bounds) * 1e6) as i64)
            };
            let namesakes = by_name.get(&text::fold(&element.name)).into_iter().flatten().copied();
            // The two may spell a name differently, but no two controls of a role share a place.
            let twin = namesakes.filter(is_free).filter(is_twin).max_by_key(fit).or_else(|| {
                let mut free = controls.iter().copied().filter(is_free);
                element
                    .is_showing()
                    .then(|| free.find(|&at| coincides(&self.elements[at], &element)))?
            });
            element.window = element.window.or(Some(self.scope.window.id));
            match twin {
                Some(index) => {
                    element.parent = self.elements[index].parent;
                    // Only the tree names a field after the label beside it.
                    if element.name.is_empty() && element.role.takes_value() {
                        element.name.clone_from(&self.elements[index].name);
                    }
                    self.elements[index] = element;
                }
                None => {
                    element.parent = element.parent.and_then(|parent| places.get(parent).copied());
                    self.elements.push(element);
                }
            }
            places.push(twin.unwrap_or(self.elements.len() - 1));
        }
        self.update_layers();
    }
}
