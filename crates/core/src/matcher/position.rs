//! `rightof:`, `leftof:`, `above:`, `below:` and `near:`.

use super::{Hit, MatchInput, choose};
use crate::Rect;
use crate::selector::{Expr, Side};

/// Distances closer than this are a tie, and boxes may overlap by as much.
const SLACK: i64 = 2;

/// The gap between two ranges; negative by their overlap.
fn gap(a: (i32, i32), b: (i32, i32)) -> i64 {
    i64::from(a.0.max(b.0)) - i64::from(a.1.min(b.1))
}

/// How far `other` is on `side` of `anchor`, if it is there and aligned with it.
fn distance(side: Side, anchor: Rect, other: Rect) -> Option<i64> {
    let across = gap((anchor.x, anchor.right()), (other.x, other.right()));
    let down = gap((anchor.y, anchor.bottom()), (other.y, other.bottom()));
    let same_row = -2 * down >= i64::from(anchor.height.min(other.height));
    let (from, to) = (anchor.center(), other.center());
    let (aligned, distance) = match side {
        Side::RightOf => (same_row && to.x > from.x, across),
        Side::LeftOf => (same_row && to.x < from.x, across),
        Side::Below => (across < 0 && to.y > from.y, down),
        Side::Above => (across < 0 && to.y < from.y, down),
        Side::Near => {
            (across.max(down) >= -SLACK, (across.max(0) as f64).hypot(down.max(0) as f64) as i64)
        }
    };
    (aligned && distance >= -SLACK && !other.is_empty() && !anchor.is_empty()).then_some(distance)
}

impl MatchInput<'_> {
    /// The nearest of `hits` to each match of the first side's anchor, among those on all `sides`.
    pub(super) fn beside(
        &self,
        mut hits: Vec<Hit>,
        sides: &[(Side, &Expr)],
        nth: Option<i32>,
    ) -> Vec<Hit> {
        // With only a role to go by, a word is no field, and a bare container is nothing at all.
        hits.retain(|hit| {
            let element = &self.elements[hit.index];
            hit.identified
                || hit.role_confirmed
                || !hit.labels_field
                    && (element.is_actionable()
                        || !element.role.is_generic()
                        || element.source.reads_pixels())
        });
        let everything = self.everything();
        let anchors: Vec<_> = sides
            .iter()
            .map(|(side, anchor)| (*side, self.best(self.eval(anchor, &everything))))
            .collect();
        let reach = |side: Side, anchor: &Hit, hit: &Hit| {
            let same_window = self.elements[anchor.index].window == self.elements[hit.index].window;
            distance(side, self.bounds(anchor), self.bounds(hit)).filter(|_| same_window)
        };
        let Some(((side, leading), others)) = anchors.split_first() else { return hits };
        hits.retain(|hit| {
            others.iter().all(|(side, anchors)| {
                anchors.iter().any(|anchor| reach(*side, anchor, hit).is_some())
            })
        });
        let mut chosen: Vec<Hit> = Vec::new();
        for anchor in leading {
            let there = hits.iter().filter(|hit| reach(*side, anchor, hit).is_some());
            let there =
                self.contenders(there.map(|hit| Hit { identified: true, ..hit.clone() }).collect());
            let mut ranked: Vec<_> = there
                .into_iter()
                .filter_map(|hit| Some((reach(*side, anchor, &hit)?, hit)))
                .collect();
            ranked.sort_by_key(|(distance, hit)| (*distance, hit.index));
            let wanted =
                choose::nth(ranked.iter().map(|(_, hit)| hit.clone()).collect(), nth.unwrap_or(0));
            let Some(wanted) = wanted.first().and_then(|hit| reach(*side, anchor, hit)) else {
                continue;
            };
            for (_, hit) in
                ranked.into_iter().filter(|(distance, _)| (distance - wanted).abs() <= SLACK)
            {
                // Position chose it, so no later preference may drop it in favour of a tied one.
                let rests_on = others.iter().flat_map(|(_, anchors)| anchors).chain([anchor]);
                let hit = rests_on.fold(Hit { role_confirmed: true, ..hit }, Hit::via);
                if chosen.iter().all(|other| (other.index, other.part) != (hit.index, hit.part)) {
                    chosen.push(hit);
                }
            }
        }
        chosen
    }
}
