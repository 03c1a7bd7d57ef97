//! The one matcher: a function from a selector and the elements of any engines to the matches.
//!
//! It does no I/O. `eval` walks the selector's syntax tree, with `terms` for single conditions and
//! `position` for `near:` and its kin. `choose` then keeps the matches that a user would mean.
//! The matcher refuses nothing: it flags a [`Hit`], and the router decides what that rules out.

mod choose;
mod eval;
mod position;
mod spatial;
mod suggest;
mod terms;
mod verbs;

pub use terms::place_of;

use std::collections::HashMap;

use crate::selector::{Expr, Ref, Term};
use crate::{Deadline, Element, Probe, Rect, Result, Selector, States, Window};

/// Matching at most this many elements takes no time to speak of, so it ignores the deadline.
/// A reading that arrives at the last moment then still gives its answer.
const SMALL_SCENE: usize = 256;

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
    /// Only a lagging tree reports it, where the DOM is connected.
    Outranked,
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
    /// It was picked out by text, appearance or position, not only by its kind.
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

    /// Combines the hits of two terms on the same element.
    fn and(self, other: &Hit) -> Self {
        let quoted = self.quoted || other.quoted;
        let role_unconfirmed = self.role_unconfirmed || other.role_unconfirmed;
        let labels_field = self.labels_field || other.labels_field;
        Self {
            part: self.part.or(other.part),
            quoted,
            role_unconfirmed,
            // A painted `Press "OK" to go on` mentions a button, but is not one.
            doubtful: self.doubtful || other.doubtful || quoted && role_unconfirmed,
            labels_field,
            // A field's label commands nothing, whatever its verbs.
            other_command: (self.other_command || other.other_command) && !labels_field,
            role_confirmed: self.role_confirmed || other.role_confirmed,
            identified: self.identified || other.identified,
            ..self.via(other)
        }
    }

    /// This hit, found through `anchor`: it is no better and no surer than the anchor.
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
    /// When matching a large scene must stop.
    pub deadline: Deadline,
}

impl MatchInput<'_> {
    /// The best matches, in reading order. More than one means that the selector is ambiguous.
    /// Fails only with `timeout`.
    pub fn matches(&self, selector: &Selector) -> Result<Vec<Hit>> {
        Ok(self.best(self.eval(selector.expr(), &self.everything())?))
    }

    /// The elements that `probe` must choose among: those that its neighbouring terms leave.
    /// Fails only with `timeout`.
    pub fn contenders_for(&self, selector: &Selector, probe: &Probe) -> Result<Vec<usize>> {
        let is_probe = |part: &Expr| matches!(part, Expr::Term(Term::Probe(own)) if own == probe);
        // Visual probes are not decided yet, and positions choose only after them.
        let is_decided = |part: &&Expr| match part {
            Expr::Term(Term::Probe(other)) => matches!(other, Probe::Css(_) | Probe::Cell(_)),
            part => !matches!(part, Expr::Nth(_) | Expr::Beside(..)),
        };
        let neighbours = selector.expr().walk().into_iter().filter_map(|expr| match expr {
            Expr::And(parts) if parts.iter().any(is_probe) => {
                Some(parts.iter().filter(is_decided).cloned().collect())
            }
            _ => None,
        });
        let mut groups: Vec<Vec<Expr>> = neighbours.collect();
        if groups.is_empty() {
            groups.push(Vec::new());
        }
        let everything = self.everything();
        let mut indices = Vec::new();
        for parts in &groups {
            let mut hits = self.conjunction(parts, &everything)?;
            hits.retain(|hit| !parts.is_empty() || !self.elements[hit.index].role.is_generic());
            let hits = hits.into_iter().map(|hit| Hit { identified: true, ..hit }).collect();
            indices.extend(self.contenders(hits).iter().map(|hit| hit.index));
        }
        indices.retain(|&index| self.elements[index].is_showing());
        indices.sort_unstable();
        indices.dedup();
        Ok(indices)
    }

    fn check_deadline(&self) -> Result<()> {
        if self.elements.len() <= SMALL_SCENE {
            return Ok(());
        }
        self.deadline.check("matching the selector")
    }

    /// The indices of all elements that can match.
    fn everything(&self) -> Vec<usize> {
        (0..self.elements.len())
            .filter(|&index| self.hidden || !self.elements[index].is(States::HIDDEN))
            .collect()
    }

    fn bounds(&self, hit: &Hit) -> Rect {
        hit.part.unwrap_or(self.elements[hit.index].bounds)
    }
}
