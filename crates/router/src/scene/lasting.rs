//! Writes a selector that names one element by what it is and what is beside it, and so still
//! holds in another run of its app, at another size.

use std::collections::HashMap;

use waypost_core::selector::quote;
use waypost_core::{Deadline, Element, Point, Selector, States, ancestors};

use super::Scene;

/// The most neighbours that are tried, to tell an element from its twins.
const NEIGHBOURS: usize = 24;
/// A longer name is a text, and more likely to change than a label.
const LONGEST_NAME: usize = 80;

fn has_label(element: &Element) -> bool {
    (1..=LONGEST_NAME).contains(&element.name.trim().chars().count())
}

/// The selectors that say what the element is, the most lenient first.
fn descriptions(element: &Element) -> Vec<String> {
    let (role, name) = (element.role, quote(&element.name));
    if element.source.reads_pixels() && !element.is_recognised() {
        return vec![format!("name:{name}")];
    } else if has_label(element) {
        return vec![format!("role:{role} name:{name}"), format!("role:{role} name={name}")];
    }
    vec![format!("role:{role}")]
}

fn distance(point: Point, element: &Element) -> u32 {
    let middle = element.bounds.center();
    // What is in the same row says more than what is as near above or below.
    point.x.abs_diff(middle.x) / 4 + point.y.abs_diff(middle.y)
}

impl Scene {
    fn matches_of(&self, selector: &str, deadline: Deadline) -> Vec<usize> {
        let refs = HashMap::new();
        let hits = Selector::parse(selector)
            .and_then(|selector| self.match_input(&refs, false, deadline).matches(&selector));
        hits.unwrap_or_default().iter().map(|hit| hit.index).collect()
    }

    fn described_alone(&self, index: usize, deadline: Deadline) -> Option<String> {
        let mut all = descriptions(&self.elements[index]).into_iter();
        all.find(|selector| self.matches_of(selector, deadline) == [index])
    }

    /// The labelled elements nearest to `point` that have no twin, each with its selector.
    pub(crate) fn landmarks(
        &self,
        point: Point,
        deadline: Deadline,
    ) -> impl Iterator<Item = (&Element, String)> {
        let window = self.window_at(point).map(|it| it.id);
        let is_landmark = |it: &Element| {
            it.is_showing() && has_label(it) && it.window == window && !it.role.is_generic()
        };
        let mut near: Vec<_> =
            (0..self.elements.len()).filter(|&at| is_landmark(&self.elements[at])).collect();
        near.sort_by_key(|&at| distance(point, &self.elements[at]));
        near.truncate(NEIGHBOURS);
        near.into_iter()
            .filter_map(move |at| Some((&self.elements[at], self.described_alone(at, deadline)?)))
    }

    /// A selector for the element at `index` and no other. Its place among its twins is the last resort.
    pub(crate) fn lasting_selector(&self, index: usize, deadline: Deadline) -> Option<String> {
        let element = self.elements.get(index)?;
        let own = descriptions(element).into_iter().next()?;
        if element.is(States::HIDDEN) {
            return has_label(element).then_some(own);
        }
        let is_exact = |selector: &String| self.matches_of(selector, deadline) == [index];
        let beside = self.landmarks(element.bounds.center(), deadline).flat_map(|(_, landmark)| {
            ["rightof", "leftof", "below", "above"].map(|side| format!("{own} {side}:({landmark})"))
        });
        let inside = ancestors(&self.elements, index)
            .filter(|&at| has_label(&self.elements[at]) && self.elements[at].parent.is_some())
            .filter_map(|at| Some(format!("{} >> {own}", self.described_alone(at, deadline)?)));
        let in_order = || {
            let place = self.matches_of(&own, deadline).iter().position(|&at| at == index)?;
            Some(format!("{own} nth:{place}"))
        };
        let alone = self.described_alone(index, deadline).filter(|_| has_label(element));
        alone.or_else(|| inside.chain(beside).find(is_exact)).or_else(in_order)
    }
}
