//! Chooses among several matches, and puts them in reading order.
//!
//! A whole name beats a partial one, a reachable layer beats a blocked one, and a control beats the
//! caption that only names it. Whatever is left after that is ambiguous.

use std::collections::HashSet;

use super::{Hit, Layer, MatchInput, Quality, terms};
use crate::{Element, Role, States, ancestors};

/// How many levels below its control a toolkit may put the control's label.
const LABEL_DEPTH: usize = 3;

/// A tall element shares a line only with those whose centre is at most this far below its own.
const MAX_LINE_SPREAD: i32 = 20;

/// Keeps the hits with the lowest `key`.
fn keep_least<K: Ord>(hits: &mut Vec<Hit>, key: impl Fn(&Hit) -> K) {
    if let Some(least) = hits.iter().map(&key).min() {
        hits.retain(|hit| key(hit) == least);
    }
}

/// The index that `nth:` means among `count` items: from 0, or negative from the end.
pub(super) fn position(nth: i32, count: usize) -> Option<usize> {
    let steps = nth.unsigned_abs() as usize;
    if nth < 0 { count.checked_sub(steps) } else { (steps < count).then_some(steps) }
}

pub(super) fn nth(mut hits: Vec<Hit>, nth: i32) -> Vec<Hit> {
    let Some(place) = position(nth, hits.len()) else { return Vec::new() };
    // A close call anywhere makes the count itself doubtful.
    let doubtful = hits.iter().any(|hit| hit.doubtful);
    vec![Hit { doubtful, ..hits.swap_remove(place) }]
}

/// Whether it is a web page's plain cell, header or list item. In a native toolkit these roles can
/// be selected, but on a page they are mostly layout.
fn is_plain_web_item(element: &Element) -> bool {
    element.is(States::WEB)
        && matches!(element.role, Role::Cell | Role::Header | Role::ListItem)
        && !element.is(States::FOCUSABLE | States::CLICKABLE | States::EDITABLE | States::SELECTED)
}

impl MatchInput<'_> {
    pub(super) fn layer(&self, hit: &Hit) -> Layer {
        self.layers.get(hit.index).copied().unwrap_or_default()
    }

    /// Drops partial matches where there are whole ones, and pixels that match only by a role.
    pub(super) fn best_quality(&self, mut hits: Vec<Hit>) -> Vec<Hit> {
        hits.retain(|hit| hit.identified || !hit.role_unconfirmed);
        keep_least(&mut hits, |hit| hit.quality == Quality::Partial);
        hits
    }

    /// The element's index, and those of the ancestors whose label it may be.
    pub(super) fn with_owners(&self, index: usize) -> impl Iterator<Item = usize> {
        std::iter::once(index).chain(ancestors(self.elements, index).take(LABEL_DEPTH))
    }

    /// Whether a click on the element is known to do something.
    fn reacts(&self, index: usize) -> bool {
        let mut owners = self.with_owners(index).map(|at| &self.elements[at]);
        owners.any(|it| it.is_actionable() && !is_plain_web_item(it))
    }

    /// Whether `inner` is only the label of its ancestor `outer`.
    pub(super) fn is_label_of(&self, inner: usize, outer: usize) -> bool {
        self.elements[outer].role.is_control()
            && !self.elements[inner].role.is_control()
            && self.elements[inner].words.is_empty()
    }

    /// Drops the hits that only repeat another: a label inside its button, a group around its label.
    fn collapse(&self, hits: &mut Vec<Hit>) {
        let named: HashSet<_> =
            hits.iter().filter(|hit| hit.identified).map(|hit| hit.index).collect();
        let mut repeats = HashSet::new();
        for &inner in &named {
            for outer in ancestors(self.elements, inner).filter(|outer| named.contains(outer)) {
                repeats.insert(if self.is_label_of(inner, outer) { inner } else { outer });
            }
        }
        hits.retain(|hit| !repeats.contains(&hit.index));
    }

    /// Whether the hit can be a target at all. A window's title, or a part of a container's name,
    /// is nothing to click unless the selector asks for that role.
    pub(super) fn is_eligible(&self, hit: &Hit) -> bool {
        let element = &self.elements[hit.index];
        let is_partial = hit.quality == Quality::Partial;
        if is_partial && self.layer(hit) == Layer::Aside {
            return false;
        }
        let is_container = element.role.is_generic()
            && !element.is(States::CLICKABLE)
            && !element.source.reads_pixels();
        hit.role_confirmed || !(terms::is_frame(element) || is_container && is_partial)
    }

    /// The hits that a user would take the selector to mean, not yet in order.
    pub(super) fn contenders(&self, mut hits: Vec<Hit>) -> Vec<Hit> {
        hits.retain(|hit| self.is_eligible(hit));
        let mut hits = self.best_quality(hits);
        keep_least(&mut hits, |hit| self.layer(hit));
        keep_least(&mut hits, |hit| hit.role_unconfirmed);
        self.collapse(&mut hits);
        hits
    }

    /// The contenders without the captions that only name a control, in reading order.
    pub(super) fn best(&self, hits: Vec<Hit>) -> Vec<Hit> {
        let mut hits = self.contenders(hits);
        if hits.iter().any(|hit| self.reacts(hit.index)) {
            let caption = |hit: &Hit| {
                let element = &self.elements[hit.index];
                // Any other painted text may be a flat button.
                hit.identified
                    && !hit.role_confirmed
                    && (!element.source.reads_pixels()
                        || element.attribute(Element::LABELS).is_some())
                    && !self.reacts(hit.index)
            };
            hits.retain(|hit| !caption(hit));
        }
        // OCR can miss or invent the dots of `…`, so they never decide between painted matches.
        if hits.iter().all(|hit| !self.elements[hit.index].source.reads_pixels()) {
            keep_least(&mut hits, |hit| hit.quality);
        }
        self.in_reading_order(hits)
    }

    /// Top to bottom by lines, and left to right within a line.
    fn in_reading_order(&self, mut hits: Vec<Hit>) -> Vec<Hit> {
        hits.sort_by_key(|hit| (self.bounds(hit).center().y, hit.index));
        let (mut line, mut line_end) = (0, i32::MIN);
        let mut placed: Vec<_> = hits
            .into_iter()
            .map(|hit| {
                let bounds = self.bounds(&hit);
                if bounds.center().y >= line_end {
                    let spread = (bounds.height / 2).clamp(1, MAX_LINE_SPREAD);
                    line += 1;
                    line_end = bounds.center().y.saturating_add(spread);
                }
                ((line, bounds.x), hit)
            })
            .collect();
        placed.sort_by_key(|(place, _)| *place);
        placed.into_iter().map(|(_, hit)| hit).collect()
    }
}
