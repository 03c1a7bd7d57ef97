//! The one matcher: a pure function from a selector and elements of any engines to the matches.

mod choose;
mod position;
mod terms;

pub use terms::place_of;

use std::collections::{HashMap, HashSet};

use crate::selector::{Expr, Ref};
use crate::{Element, Rect, Selector, States, Window, ancestors, text};

/// How well a text matched, best first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Quality {
    /// The whole name.
    #[default]
    Whole,
    /// The whole name but for a closing `…` or `:`, or a field's whole value.
    Nearly,
    /// Some whole words of the name.
    Partial,
}

/// How readily input reaches an element, best first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Layer {
    /// In the named window, or one of its dialogs and menus.
    #[default]
    Front,
    /// It must be scrolled to.
    Offscreen,
    /// In a window that only shares the named one's app.
    Aside,
    /// Behind a modal dialog or an open menu.
    Blocked,
    /// Not shown.
    Hidden,
}

/// One match.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Hit {
    /// The element's index.
    pub index: usize,
    /// The worst text match that it rests on.
    pub quality: Quality,
    /// The matched words' own place, when they are a part of a painted line.
    pub part: Option<Rect>,
    /// The matched words stand in quotation marks within a longer name.
    pub quoted: bool,
    /// The selector asks for a role, which pixels cannot confirm.
    pub role_unconfirmed: bool,
    /// The selector asks for a field, so these pixels are only its label.
    pub labels_field: bool,
    /// A role term holds for it.
    pub role_confirmed: bool,
    /// It was picked out by text, looks or position, not only by its kind.
    pub identified: bool,
    /// It, or an anchor that it rests on, is a close call.
    pub doubtful: bool,
    /// It matches in part, and the words left over make it another command, as `sync` does in
    /// "Disable sync". An action refuses it.
    pub other_command: bool,
}

impl Hit {
    fn of(index: usize) -> Self {
        Self { index, ..Self::default() }
    }

    /// This hit, resting also on `other` for the same element.
    fn and(self, other: &Hit) -> Self {
        let quoted = self.quoted || other.quoted;
        let role_unconfirmed = self.role_unconfirmed || other.role_unconfirmed;
        Self {
            part: self.part.or(other.part),
            quoted,
            role_unconfirmed,
            // A painted `Press "OK" to go on` speaks of a button, and is none.
            doubtful: self.doubtful || other.doubtful || quoted && role_unconfirmed,
            labels_field: self.labels_field || other.labels_field,
            role_confirmed: self.role_confirmed || other.role_confirmed,
            identified: self.identified || other.identified,
            ..self.via(other)
        }
    }

    /// This hit, reached through `anchor`.
    fn via(self, anchor: &Hit) -> Self {
        Self {
            quality: self.quality.max(anchor.quality),
            doubtful: self.doubtful || anchor.doubtful,
            ..self
        }
    }
}

/// What a selector is matched against.
#[derive(Clone, Copy)]
pub struct MatchInput<'a> {
    /// The elements, parents first.
    pub elements: &'a [Element],
    /// Each element's layer; missing ones are in front.
    pub layers: &'a [Layer],
    /// The windows that show them.
    pub windows: &'a [Window],
    /// The element that each ref in the selector names.
    pub refs: &'a HashMap<Ref, usize>,
    /// Whether hidden elements can match.
    pub hidden: bool,
}

impl MatchInput<'_> {
    /// The best matches, in reading order. More than one means that the selector is ambiguous.
    pub fn matches(&self, selector: &Selector) -> Vec<Hit> {
        self.best(self.eval(selector.expr(), &self.everything()))
    }

    /// The elements that `probe` must choose among: those that its neighbouring terms leave.
    pub fn contenders_for(&self, selector: &Selector, probe: &crate::Probe) -> Vec<usize> {
        use crate::selector::Term;
        let is_probe = |part: &Expr| matches!(part, Expr::Term(Term::Probe(own)) if own == probe);
        let settled = |part: &&Expr| match part {
            Expr::Term(Term::Probe(other)) => {
                matches!(other, crate::Probe::Css(_) | crate::Probe::Cell(_))
            }
            part => !matches!(part, Expr::Nth(_) | Expr::Beside(..)),
        };
        let beside = selector.expr().walk().into_iter().filter_map(|expr| match expr {
            Expr::And(parts) if parts.iter().any(is_probe) => {
                Some(parts.iter().filter(settled).cloned().collect())
            }
            _ => None,
        });
        let mut groups: Vec<Vec<Expr>> = beside.collect();
        if groups.is_empty() {
            groups.push(Vec::new());
        }
        let everything = self.everything();
        let found = groups.iter().flat_map(|parts| {
            let mut hits = self.conjunction(parts, &everything);
            hits.retain(|hit| !parts.is_empty() || !self.elements[hit.index].role.is_generic());
            self.contenders(hits.into_iter().map(|hit| Hit { identified: true, ..hit }).collect())
        });
        let mut indices: Vec<_> =
            found.map(|hit| hit.index).filter(|&index| self.elements[index].is_showing()).collect();
        indices.sort_unstable();
        indices.dedup();
        indices
    }

    /// The elements whose names are most like the selector's texts, or else those of its role.
    pub fn nearest(&self, selector: &Selector, most: usize) -> Vec<usize> {
        let wanted: Vec<_> = selector.hints().texts.iter().map(|text| text::fold(text)).collect();
        let mut scored = Vec::new();
        for (index, element) in
            self.elements.iter().enumerate().filter(|(_, element)| !terms::is_frame(element))
        {
            let name: String = text::fold(&element.name).chars().take(200).collect();
            let likeness = |wanted: &String| {
                let holds = !name.is_empty()
                    && (name.contains(wanted) || name.len() > 2 && wanted.contains(&name));
                strsim::normalized_damerau_levenshtein(wanted, &name)
                    + if holds { 0.5 } else { 0.0 }
            };
            let same_role = selector.terms().any(|term| matches!(term, crate::selector::Term::Role(role, _) if *role == element.role));
            let score = wanted.iter().map(likeness).fold(0.0, f64::max)
                + if same_role { 0.4 } else { 0.0 }
                + f64::from(element.doubtful);
            let repeats_parent = element
                .parent
                .and_then(|parent| self.elements.get(parent))
                .is_some_and(|parent| parent.name == element.name);
            if score >= 0.4 && !repeats_parent {
                scored.push((score - 0.3 * f64::from(element.is(States::HIDDEN)), index));
            }
        }
        scored.sort_by(|a, b| b.0.total_cmp(&a.0));
        scored.into_iter().take(most).map(|(_, index)| index).collect()
    }

    fn everything(&self) -> Vec<usize> {
        (0..self.elements.len())
            .filter(|&index| self.hidden || !self.elements[index].is(States::HIDDEN))
            .collect()
    }

    fn bounds(&self, hit: &Hit) -> Rect {
        hit.part.unwrap_or(self.elements[hit.index].bounds)
    }

    /// Whether `inner` is inside `outer`: by descent or, across engines, by place.
    fn is_inside(&self, inner: usize, outer: usize) -> bool {
        let (a, b) = (&self.elements[inner], &self.elements[outer]);
        ancestors(self.elements, inner).any(|above| above == outer)
            || a.source != b.source
                && a.window == b.window
                && a.bounds.area() < b.bounds.area()
                && a.bounds.share_inside(b.bounds) > 0.9
    }

    /// All matches of `expr` among the elements `among`, of every quality.
    fn eval(&self, expr: &Expr, among: &[usize]) -> Vec<Hit> {
        match expr {
            Expr::Term(term) => self.term(term, among),
            Expr::And(parts) => self.conjunction(parts, among),
            Expr::Nth(_) | Expr::Beside(..) => self.conjunction(std::slice::from_ref(expr), among),
            Expr::Or(parts) => {
                let mut hits: Vec<_> =
                    parts.iter().flat_map(|part| self.eval(part, among)).collect();
                hits.sort_by_key(|hit| {
                    (hit.index, hit.role_unconfirmed && !hit.identified, hit.quality)
                });
                hits.dedup_by_key(|hit| (hit.index, hit.part));
                hits
            }
            Expr::Not(inner) => {
                let held: HashSet<_> = self
                    .eval(inner, among)
                    .iter()
                    .filter(|hit| hit.identified || !hit.role_unconfirmed)
                    .map(|hit| hit.index)
                    .collect();
                among
                    .iter()
                    .filter(|index| !held.contains(index))
                    .map(|&index| Hit::of(index))
                    .collect()
            }
            Expr::Has(inner) => {
                let found = self.best_quality(self.eval(inner, &self.everything()));
                let holders: HashMap<_, _> = found
                    .iter()
                    .flat_map(|hit| {
                        ancestors(self.elements, hit.index).map(move |above| (above, hit))
                    })
                    .collect();
                among
                    .iter()
                    .filter_map(|&index| {
                        Some(Hit { identified: true, ..Hit::of(index) }.via(holders.get(&index)?))
                    })
                    .collect()
            }
            Expr::Chain(steps) => self.chain(steps, among),
            Expr::Parent => Vec::new(),
        }
    }

    fn conjunction(&self, parts: &[Expr], among: &[usize]) -> Vec<Hit> {
        let mut hits: Vec<_> = among.iter().map(|&index| Hit::of(index)).collect();
        for part in parts.iter().filter(|part| !matches!(part, Expr::Nth(_) | Expr::Beside(..))) {
            let mut left: Vec<_> = hits.iter().map(|hit| hit.index).collect();
            left.dedup();
            let mut found: HashMap<usize, Vec<Hit>> = HashMap::new();
            self.eval(part, &left)
                .into_iter()
                .for_each(|hit| found.entry(hit.index).or_default().push(hit));
            let both = |hit: &Hit| {
                found
                    .get(&hit.index)
                    .into_iter()
                    .flatten()
                    .map(|other| hit.clone().and(other))
                    .collect::<Vec<_>>()
            };
            hits = hits.iter().flat_map(both).collect();
            hits.dedup();
        }
        let sides: Vec<_> = parts
            .iter()
            .filter_map(|part| {
                if let Expr::Beside(side, anchor) = part { Some((*side, &**anchor)) } else { None }
            })
            .collect();
        let nth = parts
            .iter()
            .find_map(|part| if let Expr::Nth(place) = part { Some(*place) } else { None });
        match nth {
            _ if !sides.is_empty() => self.beside(hits, &sides, nth),
            Some(place) => choose::nth(self.best(hits), place),
            None => hits,
        }
    }

    fn chain(&self, steps: &[Expr], among: &[usize]) -> Vec<Hit> {
        let Some((first, later)) = steps.split_first() else { return Vec::new() };
        let everything = self.everything();
        let mut hits = self.eval(first, &everything);
        for step in later {
            hits = match step {
                Expr::Nth(place) => choose::nth(self.best(hits), *place),
                Expr::Parent => {
                    let parent = |hit: &Hit| {
                        Some(
                            Hit {
                                role_confirmed: true,
                                ..Hit::of(self.elements[hit.index].parent?)
                            }
                            .via(hit),
                        )
                    };
                    let mut parents: Vec<_> = self.best(hits).iter().filter_map(parent).collect();
                    parents.sort_by_key(|hit| hit.index);
                    parents.dedup_by_key(|hit| hit.index);
                    parents
                }
                _ => {
                    let outers = self.best_quality(hits);
                    let by_index: HashMap<_, _> =
                        outers.iter().map(|hit| (hit.index, hit)).collect();
                    let foreign = |index: usize| {
                        outers.first().is_some_and(|outer| {
                            self.elements[outer.index].source != self.elements[index].source
                        })
                    };
                    let outer_of = |index: usize| {
                        let above = ancestors(self.elements, index)
                            .find_map(|above| by_index.get(&above).copied());
                        above.or_else(|| {
                            foreign(index).then(|| {
                                outers.iter().find(|outer| self.is_inside(index, outer.index))
                            })?
                        })
                    };
                    let inside: Vec<_> = everything
                        .iter()
                        .copied()
                        .filter(|&index| outer_of(index).is_some())
                        .collect();
                    self.eval(step, &inside)
                        .into_iter()
                        .filter_map(|hit| Some((outer_of(hit.index)?, hit)))
                        .map(|(outer, hit)| hit.via(outer))
                        .collect()
                }
            };
        }
        let among: HashSet<_> = among.iter().collect();
        hits.retain(|hit| among.contains(&hit.index));
        hits
    }
}
