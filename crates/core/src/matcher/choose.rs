//! Which of several matches count, and their order.

use std::collections::HashSet;

use super::{Hit, Layer, MatchInput, Quality, terms};
use crate::{States, ancestors};

/// Keeps the hits with the lowest `key`.
fn keep_least<K: Ord>(hits: &mut Vec<Hit>, key: impl Fn(&Hit) -> K) {
    if let Some(least) = hits.iter().map(&key).min() {
        hits.retain(|hit| key(hit) == least);
    }
}

pub(super) fn nth(mut hits: Vec<Hit>, place: i32) -> Vec<Hit> {
    let place = if place < 0 {
        hits.len().checked_sub(place.unsigned_abs() as usize)
    } else {
        Some(place as usize)
    };
    // A close call anywhere makes the count itself doubtful.
    let doubtful = hits.iter().any(|hit| hit.doubtful);
    place
        .filter(|&place| place < hits.len())
        .map(|place| Hit { doubtful, ..hits.swap_remove(place) })
        .into_iter()
        .collect()
}

impl MatchInput<'_> {
    fn layer(&self, hit: &Hit) -> Layer {
        self.layers.get(hit.index).copied().unwrap_or_default()
    }

    /// Drops partial matches where there are whole ones, and pixels that only a role speaks for.
    pub(super) fn best_quality(&self, mut hits: Vec<Hit>) -> Vec<Hit> {
        hits.retain(|hit| hit.identified || !hit.role_unconfirmed);
        keep_least(&mut hits, |hit| hit.quality == Quality::Partial);
        hits
    }

    /// Whether a click on the element is known to do something.
    fn reacts(&self, index: usize) -> bool {
        std::iter::once(index)
            .chain(ancestors(self.elements, index).take(3))
            .any(|at| self.elements[at].is_actionable())
    }

    /// Drops the hits that only repeat another: a label inside its button, a group around its label.
    fn collapse(&self, hits: &mut Vec<Hit>) {
        let named: HashSet<_> =
            hits.iter().filter(|hit| hit.identified).map(|hit| hit.index).collect();
        let mut repeats = HashSet::new();
        for &inner in &named {
            for outer in ancestors(self.elements, inner).filter(|outer| named.contains(outer)) {
                let speaks_for_it = self.elements[outer].role.is_control()
                    && !self.elements[inner].role.is_control()
                    && self.elements[inner].words.is_empty();
                repeats.insert(if speaks_for_it { inner } else { outer });
            }
        }
        hits.retain(|hit| !repeats.contains(&hit.index));
    }

    /// The hits that a user would take the selector to mean, not yet in order.
    pub(super) fn contenders(&self, mut hits: Vec<Hit>) -> Vec<Hit> {
        // A title names a window; it is not something to click in the middle of one.
        hits.retain(|hit| {
            let element = &self.elements[hit.index];
            let container = element.role.is_generic()
                && !element.is(States::CLICKABLE)
                && !element.source.reads_pixels();
            let loose = hit.quality == Quality::Partial;
            (hit.role_confirmed || !(terms::is_frame(element) || container && loose))
                && !(loose && self.layer(hit) == Layer::Aside)
        });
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
                hit.identified
                    && !hit.role_confirmed
                    && !self.elements[hit.index].source.reads_pixels()
                    && !self.reacts(hit.index)
            };
            hits.retain(|hit| !caption(hit));
        }
        // A reader can miss or invent the dots of `…`, so they never decide between painted twins.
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
                    (line, line_end) = (
                        line + 1,
                        bounds.center().y.saturating_add((bounds.height / 2).clamp(1, 20)),
                    );
                }
                ((line, bounds.x), hit)
            })
            .collect();
        placed.sort_by_key(|(place, _)| *place);
        placed.into_iter().map(|(_, hit)| hit).collect()
    }
}
