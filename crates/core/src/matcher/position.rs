//! The terms that choose by position: `rightof:`, `leftof:`, `above:`, `below:` and `near:`.
//!
//! Each match of the anchor chooses its nearest candidate on that side. There may be thousands of
//! both, so the candidates are indexed once, and each anchor looks only at those around it.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::spatial::{self, Block, Extent};
use super::{Hit, MatchInput, Quality, choose};
use crate::selector::{Expr, Side};
use crate::{Rect, Result, Role, ancestors};

/// Distances closer than this are a tie, and boxes may overlap by as much.
const SLACK: i64 = 2;

/// The most namesakes among which a field's caption is looked for.
const MOST_CAPTIONS: usize = 64;

fn diagonal(across: i64, down: i64) -> i64 {
    (across.max(0) as f64).hypot(down.max(0) as f64) as i64
}

/// How far `other` is on `side` of `anchor`, if it is there and aligned with it.
fn distance(side: Side, anchor: Rect, other: Rect) -> Option<i64> {
    let (across, down) = Extent::of(anchor).gaps(Extent::of(other));
    let same_row = -2 * down >= i64::from(anchor.height.min(other.height));
    let (from, to) = (anchor.center(), other.center());
    let (aligned, distance) = match side {
        Side::RightOf => (same_row && to.x > from.x, across),
        Side::LeftOf => (same_row && to.x < from.x, across),
        Side::Below => (across < 0 && to.y > from.y, down),
        Side::Above => (across < 0 && to.y < from.y, down),
        Side::Near => (across.max(down) >= -SLACK, diagonal(across, down)),
    };
    (aligned && distance >= -SLACK && !other.is_empty() && !anchor.is_empty()).then_some(distance)
}

/// A lower bound on the [`distance`] of anything inside `block`; `None` if nothing there has one.
fn least_distance(side: Side, anchor: Rect, block: Extent) -> Option<i64> {
    let (across, down) = Extent::of(anchor).gaps(block);
    let from = anchor.center();
    match side {
        Side::RightOf => (down < 0 && block.right > from.x).then_some(across),
        Side::LeftOf => (down < 0 && block.left < from.x).then_some(across),
        Side::Below => (across < 0 && block.bottom > from.y).then_some(down),
        Side::Above => (across < 0 && block.top < from.y).then_some(down),
        Side::Near => Some(diagonal(across, down)),
    }
}

fn opposite(side: Side) -> Side {
    match side {
        Side::RightOf => Side::LeftOf,
        Side::LeftOf => Side::RightOf,
        Side::Above => Side::Below,
        Side::Below => Side::Above,
        Side::Near => Side::Near,
    }
}

/// Candidates of equal quality and layer. An anchor chooses from the best tier that is beside it.
struct Tier {
    hits: Vec<Hit>,
    blocks: Vec<Block>,
    /// For each hit, the hits that stand for it, as a button does for its label.
    replaced_by: Vec<Vec<usize>>,
}

impl MatchInput<'_> {
    /// The nearest of `hits` to each match of the first side's anchor, among those on all `sides`.
    pub(super) fn beside(
        &self,
        mut hits: Vec<Hit>,
        sides: &[(Side, &Expr)],
        nth: Option<i32>,
    ) -> Result<Vec<Hit>> {
        let Some((&(side, first_anchor), other_sides)) = sides.split_first() else {
            return Ok(hits);
        };
        hits.retain(|hit| self.can_be_chosen_by_position(hit));
        let everything = self.everything();
        // Gathers the worst quality, and any doubt, of the other sides' anchors.
        let mut other_anchors = Hit::default();
        for &(side, anchor) in other_sides {
            let anchors = self.best(self.eval(anchor, &everything)?);
            hits = self.beside_any(hits, side, &anchors)?;
            other_anchors = anchors.iter().fold(other_anchors, Hit::via);
        }
        let tiers = self.tiers(hits)?;
        let (mut chosen, mut seen) = (Vec::new(), HashSet::new());
        let named = self.eval(first_anchor, &everything)?;
        let captions = self.contenders(named.clone());
        let mut anchors = self.best(named);
        let fields = anchors.iter().take(MOST_CAPTIONS);
        let captions = fields.filter_map(|it| self.caption_of(it, &captions, &tiers, side));
        let captions: Vec<_> = captions.cloned().collect();
        if !captions.is_empty() {
            anchors = captions;
        }
        for anchor in anchors {
            self.check_deadline()?;
            for hit in self.nth_nearest(&tiers, side, &anchor, nth.unwrap_or(0)) {
                if seen.insert((hit.index, hit.part)) {
                    // Position chose it, so no later preference may drop it for a tied one.
                    let hit = Hit { identified: true, role_confirmed: true, ..hit.clone() };
                    chosen.push(hit.via(&other_anchors).via(&anchor));
                }
            }
        }
        Ok(chosen)
    }

    /// The caption from which `field` itself is the nearest hit. A field has its caption's name, and
    /// `role:textbox rightof:(Name)` means that field, not the next.
    fn caption_of<'c>(
        &self,
        field: &Hit,
        captions: &'c [Hit],
        tiers: &[Tier],
        side: Side,
    ) -> Option<&'c Hit> {
        let role = |hit: &Hit| self.elements[hit.index].role;
        let leads_to_field = |caption: &&Hit| {
            role(caption) == Role::Text
                && self
                    .nth_nearest(tiers, side, caption, 0)
                    .iter()
                    .any(|it| it.index == field.index)
        };
        let is_field = (role(field).takes_value() || self.elements[field.index].is_toggle())
            && !field.role_confirmed;
        captions.iter().take(if is_field { MOST_CAPTIONS } else { 0 }).find(leads_to_field)
    }

    /// Unless another term names it, a painted word is not a field, and a container is no target.
    fn can_be_chosen_by_position(&self, hit: &Hit) -> bool {
        if hit.identified || hit.role_confirmed {
            return true;
        }
        let element = &self.elements[hit.index];
        !hit.labels_field
            && (element.is_actionable()
                || !element.role.is_generic()
                || element.source.reads_pixels())
    }

    fn distance_between(&self, side: Side, anchor: &Hit, hit: &Hit) -> Option<i64> {
        if self.elements[anchor.index].window != self.elements[hit.index].window {
            return None;
        }
        distance(side, self.bounds(anchor), self.bounds(hit))
    }

    /// The hits that are on `side` of at least one of `anchors`.
    fn beside_any(&self, hits: Vec<Hit>, side: Side, anchors: &[Hit]) -> Result<Vec<Hit>> {
        let blocks = self.pack(anchors);
        let mut kept = Vec::new();
        for hit in hits {
            self.check_deadline()?;
            let bounds = self.bounds(&hit);
            let is_beside = blocks
                .iter()
                .filter(|block| least_distance(opposite(side), bounds, block.extent).is_some())
                .flat_map(|block| &block.ids)
                .any(|&id| self.distance_between(side, &anchors[id], &hit).is_some());
            if is_beside {
                kept.push(hit);
            }
        }
        Ok(kept)
    }

    /// Indexes `hits` by place. The ids are their positions in `hits`.
    pub(super) fn pack(&self, hits: &[Hit]) -> Vec<Block> {
        spatial::pack(hits.iter().map(|hit| self.bounds(hit)).enumerate())
    }

    /// Groups `hits` by the preferences of [`Self::contenders`], best first.
    fn tiers(&self, hits: Vec<Hit>) -> Result<Vec<Tier>> {
        let mut groups: BTreeMap<_, Vec<Hit>> = BTreeMap::new();
        for hit in hits.into_iter().filter(|hit| self.is_eligible(hit)) {
            let rank = (hit.quality == Quality::Partial, self.layer(&hit), hit.role_unconfirmed);
            groups.entry(rank).or_default().push(hit);
        }
        groups.into_values().map(|hits| self.tier(hits)).collect()
    }

    fn tier(&self, hits: Vec<Hit>) -> Result<Tier> {
        let mut ids_by_element: HashMap<usize, Vec<usize>> = HashMap::new();
        for (id, hit) in hits.iter().enumerate() {
            ids_by_element.entry(hit.index).or_default().push(id);
        }
        let mut replaced_by = vec![Vec::new(); hits.len()];
        for (inner, hit) in hits.iter().enumerate() {
            self.check_deadline()?;
            let outers =
                ancestors(self.elements, hit.index).filter_map(|at| ids_by_element.get(&at));
            for &outer in outers.flatten() {
                if self.is_label_of(hit.index, hits[outer].index) {
                    replaced_by[inner].push(outer);
                } else {
                    replaced_by[outer].push(inner);
                }
            }
        }
        Ok(Tier { blocks: self.pack(&hits), hits, replaced_by })
    }

    /// The `nth` nearest hit on `side` of `anchor`, and those that tie with it.
    fn nth_nearest<'t>(
        &self,
        tiers: &'t [Tier],
        side: Side,
        anchor: &Hit,
        nth: i32,
    ) -> Vec<&'t Hit> {
        let mut ranked_tiers = tiers.iter().map(|tier| self.by_distance(tier, side, anchor, nth));
        let ranked = ranked_tiers.find(|ranked| !ranked.is_empty()).unwrap_or_default();
        let Some(place) = choose::position(nth, ranked.len()) else { return Vec::new() };
        let wanted = ranked[place].0;
        let ties = ranked.into_iter().filter(|(distance, _)| (distance - wanted).abs() <= SLACK);
        ties.map(|(_, hit)| hit).collect()
    }

    /// The tier's hits on `side` of `anchor`, nearest first, at least as far as the `nth` and its ties.
    fn by_distance<'t>(
        &self,
        tier: &'t Tier,
        side: Side,
        anchor: &Hit,
        nth: i32,
    ) -> Vec<(i64, &'t Hit)> {
        let bounds = self.bounds(anchor);
        let distance_to = |id: usize| self.distance_between(side, anchor, &tier.hits[id]);
        let mut blocks: Vec<_> = tier
            .blocks
            .iter()
            .filter_map(|block| Some((least_distance(side, bounds, block.extent)?, block)))
            .collect();
        blocks.sort_unstable_by_key(|(least, _)| *least);
        let mut ranked: Vec<(i64, &Hit)> = Vec::new();
        // Nothing beyond this distance can be the answer. Counting from the end needs every hit.
        let mut limit = i64::MAX;
        for (least, block) in blocks {
            if least > limit {
                break;
            }
            for &id in &block.ids {
                if let Some(distance) = distance_to(id).filter(|&distance| distance <= limit)
                    && tier.replaced_by[id].iter().all(|&other| distance_to(other).is_none())
                {
                    ranked.push((distance, &tier.hits[id]));
                }
            }
            if let Some(place) = usize::try_from(nth).ok().filter(|&place| place < ranked.len()) {
                let (_, &mut (distance, _), _) =
                    ranked.select_nth_unstable_by_key(place, |it| it.0);
                limit = distance + SLACK;
                ranked.retain(|(distance, _)| *distance <= limit);
            }
        }
        ranked.sort_by_key(|(distance, hit)| (*distance, hit.index));
        ranked
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;
    use crate::{Deadline, Element, Engine, Role, Selector};

    const SIDES: [(&str, Side); 5] = [
        ("rightof", Side::RightOf),
        ("leftof", Side::LeftOf),
        ("above", Side::Above),
        ("below", Side::Below),
        ("near", Side::Near),
    ];

    fn rects(count: std::ops::Range<usize>) -> impl Strategy<Value = Vec<Rect>> {
        let rect =
            (-400..400, -400..400, 0..60, 0..40).prop_map(|(x, y, w, h)| Rect::new(x, y, w, h));
        proptest::collection::vec(rect, count)
    }

    proptest! {
        #![proptest_config(Config { cases: 100, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

        #[test]
        fn the_index_chooses_as_comparing_every_pair_does(
            buttons in rects(1..700),
            anchors in rects(1..8),
            marks in rects(100..300),
            (first, second) in (0..5usize, 0..5usize),
            nth in -2..4,
        ) {
            let ((key, side), (second_key, second_side)) = (SIDES[first], SIDES[second]);
            let mut expected = Vec::new();
            for &anchor in &anchors {
                let mut ranked: Vec<_> = (0..buttons.len())
                    .filter(|&at| marks.iter().any(|&it| distance(second_side, it, buttons[at]).is_some()))
                    .filter_map(|at| Some((distance(side, anchor, buttons[at])?, at)))
                    .collect();
                ranked.sort_unstable();
                let Some(place) = choose::position(nth, ranked.len()) else { continue };
                let ties = ranked.iter().filter(|it| (it.0 - ranked[place].0).abs() <= SLACK);
                expected.extend(ties.map(|it| it.1));
            }
            expected.sort_unstable();
            expected.dedup();

            let groups = [(Role::Button, "", &buttons), (Role::Text, "a", &anchors), (Role::Text, "m", &marks)];
            let elements: Vec<_> = groups
                .into_iter()
                .flat_map(|(role, name, rects)| rects.iter().map(move |&rect| Element::new(Engine::Tree, role, name, rect)))
                .collect();
            let input = MatchInput {
                elements: &elements,
                layers: &[],
                windows: &[],
                refs: &HashMap::new(),
                hidden: false,
                deadline: Deadline::after(Duration::from_secs(600)),
            };
            let selector = Selector::parse(&format!("role:button {key}:(a) {second_key}:(m) nth:{nth}"))?;
            let mut found: Vec<_> = input.matches(&selector)?.iter().map(|hit| hit.index).collect();
            found.sort_unstable();
            prop_assert_eq!(found, expected);
        }
    }
}
