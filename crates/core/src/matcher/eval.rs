//! Evaluates a selector's operators: and, or, not, `has:`, `>>` and `..`.
//!
//! The result holds the matches of every quality. Only `nth:`, `..` and the positions choose among
//! them on the way, since they count or start from the best ones.

use std::collections::{HashMap, HashSet};

use super::{Hit, MatchInput, choose, spatial};
use crate::selector::Expr;
use crate::{Element, Result, ancestors};

/// The share of an element that must lie in another. Engines disagree on edges by a few pixels.
const MIN_SHARE_INSIDE: f64 = 0.9;

/// Whether `inner` lies in `outer`, where different engines report them and so no tree relates them.
fn lies_inside(inner: &Element, outer: &Element) -> bool {
    inner.source != outer.source
        && inner.window == outer.window
        && inner.bounds.area() < outer.bounds.area()
        && inner.bounds.share_inside(outer.bounds) > MIN_SHARE_INSIDE
}

impl MatchInput<'_> {
    /// All matches of `expr` among the elements `among`.
    pub(super) fn eval(&self, expr: &Expr, among: &[usize]) -> Result<Vec<Hit>> {
        self.check_deadline()?;
        match expr {
            Expr::Term(term) => self.term(term, among),
            Expr::And(parts) => self.conjunction(parts, among),
            Expr::Nth(_) | Expr::Beside(..) => self.conjunction(std::slice::from_ref(expr), among),
            Expr::Or(parts) => self.disjunction(parts, among),
            Expr::Not(inner) => self.negation(inner, among),
            Expr::Has(inner) => self.containing(inner, among),
            Expr::Chain(steps) => self.chain(steps, among),
            Expr::Parent => Ok(Vec::new()),
        }
    }

    fn disjunction(&self, parts: &[Expr], among: &[usize]) -> Result<Vec<Hit>> {
        let mut hits = Vec::new();
        for part in parts {
            hits.extend(self.eval(part, among)?);
        }
        // Of several hits on one element, the best comes first and stays.
        hits.sort_by_key(|hit| {
            (hit.index, hit.role_unconfirmed && !hit.identified, hit.quality, hit.other_command)
        });
        hits.dedup_by_key(|hit| (hit.index, hit.part));
        Ok(hits)
    }

    fn negation(&self, inner: &Expr, among: &[usize]) -> Result<Vec<Hit>> {
        let excluded: HashSet<_> = self
            .eval(inner, among)?
            .iter()
            .filter(|hit| hit.identified || !hit.role_unconfirmed)
            .map(|hit| hit.index)
            .collect();
        Ok(among.iter().copied().filter(|index| !excluded.contains(index)).map(Hit::of).collect())
    }

    /// The elements `among` that have a match of `inner` as a descendant.
    fn containing(&self, inner: &Expr, among: &[usize]) -> Result<Vec<Hit>> {
        let found = self.best_quality(self.eval(inner, &self.everything())?);
        let mut descendants = HashMap::new();
        for hit in &found {
            self.check_deadline()?;
            descendants.extend(ancestors(self.elements, hit.index).map(|above| (above, hit)));
        }
        let container = |&index: &usize| {
            Some(Hit { identified: true, ..Hit::of(index) }.via(descendants.get(&index)?))
        };
        Ok(among.iter().filter_map(container).collect())
    }

    /// The elements for which all `parts` hold. Positions and `nth:` apply last.
    pub(super) fn conjunction(&self, parts: &[Expr], among: &[usize]) -> Result<Vec<Hit>> {
        let mut hits: Vec<_> = among.iter().copied().map(Hit::of).collect();
        let (mut sides, mut nth) = (Vec::new(), None);
        for part in parts {
            match part {
                Expr::Beside(side, anchor) => sides.push((*side, &**anchor)),
                Expr::Nth(place) => nth = nth.or(Some(*place)),
                _ => hits = self.narrow(&hits, part)?,
            }
        }
        if !sides.is_empty() {
            return self.beside(hits, &sides, nth);
        }
        Ok(match nth {
            Some(place) => choose::nth(self.best(hits), place),
            None => hits,
        })
    }

    /// Those of `hits` for which `condition` holds too.
    fn narrow(&self, hits: &[Hit], condition: &Expr) -> Result<Vec<Hit>> {
        let mut among: Vec<_> = hits.iter().map(|hit| hit.index).collect();
        among.dedup();
        let mut found: HashMap<usize, Vec<Hit>> = HashMap::new();
        for hit in self.eval(condition, &among)? {
            found.entry(hit.index).or_default().push(hit);
        }
        let mut narrowed = Vec::new();
        for hit in hits {
            let others = found.get(&hit.index).into_iter().flatten();
            narrowed.extend(others.map(|other| hit.clone().and(other)));
        }
        narrowed.dedup();
        Ok(narrowed)
    }

    fn chain(&self, steps: &[Expr], among: &[usize]) -> Result<Vec<Hit>> {
        let Some((first, later)) = steps.split_first() else { return Ok(Vec::new()) };
        let mut hits = self.eval(first, &self.everything())?;
        for step in later {
            hits = match step {
                Expr::Nth(place) => choose::nth(self.best(hits), *place),
                Expr::Parent => self.parents(&self.best(hits)),
                _ => self.inside(&self.best_quality(hits), step)?,
            };
        }
        let among: HashSet<_> = among.iter().collect();
        hits.retain(|hit| among.contains(&hit.index));
        Ok(hits)
    }

    fn parents(&self, children: &[Hit]) -> Vec<Hit> {
        let parent = |child: &Hit| {
            let index = ancestors(self.elements, child.index).next()?;
            Some(Hit { role_confirmed: true, ..Hit::of(index) }.via(child))
        };
        let mut parents: Vec<_> = children.iter().filter_map(parent).collect();
        parents.sort_by_key(|hit| hit.index);
        parents.dedup_by_key(|hit| hit.index);
        parents
    }

    /// The matches of `step` inside any of `outers`: by descent or, across engines, by place.
    fn inside(&self, outers: &[Hit], step: &Expr) -> Result<Vec<Hit>> {
        let Some(first) = outers.first() else { return Ok(Vec::new()) };
        let outer_source = self.elements[first.index].source;
        let by_index: HashMap<_, _> = outers.iter().map(|hit| (hit.index, hit)).collect();
        let blocks =
            spatial::pack(outers.iter().map(|hit| self.elements[hit.index].bounds).enumerate());
        let by_place = |element: &Element| {
            let around = spatial::maybe_overlapping(&blocks, element.bounds)
                .filter(|&id| lies_inside(element, &self.elements[outers[id].index]));
            around.min().map(|id| &outers[id])
        };
        let (mut inner_indices, mut outer_of) = (Vec::new(), HashMap::new());
        for index in self.everything() {
            self.check_deadline()?;
            let element = &self.elements[index];
            let mut outer =
                ancestors(self.elements, index).find_map(|at| by_index.get(&at).copied());
            if outer.is_none() && element.source != outer_source {
                outer = by_place(element);
            }
            if let Some(outer) = outer {
                inner_indices.push(index);
                outer_of.insert(index, outer);
            }
        }
        let hits = self.eval(step, &inner_indices)?.into_iter();
        Ok(hits.filter_map(|hit| outer_of.get(&hit.index).map(|outer| hit.via(outer))).collect())
    }
}
