//! One look at the target: how it is taken, and what it has found.

use std::collections::{HashMap, HashSet};
use std::time::Duration;

use tokio::time::Instant;
use waypost_core::matcher::{Hit, MatchInput};
use waypost_core::selector::Ref;
use waypost_core::{Deadline, Element, Engine, Hints, Rect, Selector};

use super::Route;
use crate::runtime::Call;
use crate::scene::Scene;
use crate::scene::describe::{Clues, Instruction, Ranking};
use crate::types::{Failure, Reply};

/// The most candidates that an error lists.
pub(crate) const CANDIDATES: usize = 8;
/// A candidate that fits this well by its meaning comes before those that are only spelt alike.
const LIKELY: f32 = 0.55;
/// The candidates of a larger scene go by spelling alone, which stops at a deadline.
const MOST_RANKED: usize = 5000;

/// How readily a look takes some words of a text for its element.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum TextRanges {
    /// When nothing else matches.
    AfterMiss,
    /// Only with `role:text`: a document that says "Save" is not the button that is missing.
    IfAsked,
    /// Also in a label, and when the words are all that their holder says.
    Always,
}

#[derive(Clone, Copy)]
pub(crate) struct LookOptions {
    pub(crate) deadline: Deadline,
    /// The only source of candidates, if one is forced.
    pub(crate) via: Option<Engine>,
    /// Whether a covered or minimised window may be raised to see it.
    pub(crate) may_raise: bool,
    /// Whether an element that is not shown may match, if none that shows does.
    pub(crate) hidden: bool,
    pub(crate) text_ranges: TextRanges,
}

impl LookOptions {
    /// The options of a plain look in `call`.
    pub(crate) fn of(call: &Call) -> Self {
        Self {
            deadline: call.deadline,
            via: call.options.via,
            may_raise: call.screen.live,
            hidden: false,
            text_ranges: TextRanges::AfterMiss,
        }
    }

    /// Whether `engine` may give candidates.
    pub(crate) fn allows(&self, engine: Engine) -> bool {
        self.via.is_none_or(|via| via == engine)
    }
}

#[derive(Clone)]
pub(crate) struct Look {
    pub(crate) options: LookOptions,
    /// What the window repaints after this may not be in it.
    pub(crate) began: Instant,
    pub(crate) scene: Scene,
    pub(crate) route: Route,
    /// The selector's matches, in reading order.
    pub(crate) hits: Vec<Hit>,
    /// The hints with which the tree was last read.
    pub(crate) tree_hints: Hints,
    /// The DOM as its engine gave it, with the hints of that reading.
    pub(crate) dom: Option<(Hints, Vec<Element>)>,
    /// The engines that have given a reading, in order.
    pub(crate) answered: Vec<Engine>,
    /// Why the look may have missed something: an engine that should have run failed.
    pub(crate) engine_failure: Option<String>,
    /// Why an engine that might have found it could not look, with the remedy.
    pub(crate) missing_engine: Option<String>,
    /// How the elements fit the selector's description, if it has one.
    pub(crate) ranking: Option<Ranking>,
    /// The element that each ref in the selector names.
    pub(super) refs: HashMap<Ref, usize>,
    /// Whether hidden elements have been read, and can match.
    pub(super) shows_hidden: bool,
    pub(super) icons_recognised: bool,
    /// The place that the app is asked about even if nothing there is known to have changed.
    pub(super) doubted: Option<Rect>,
}

impl Look {
    pub(crate) fn new(scene: Scene, options: LookOptions) -> Self {
        Self {
            options,
            began: Instant::now(),
            scene,
            route: Route::default(),
            hits: Vec::new(),
            tree_hints: Hints::default(),
            dom: None,
            answered: Vec::new(),
            engine_failure: None,
            missing_engine: None,
            ranking: None,
            refs: HashMap::new(),
            shows_hidden: false,
            icons_recognised: false,
            doubted: None,
        }
    }

    pub(super) fn match_input(&self) -> MatchInput<'_> {
        self.scene.match_input(&self.refs, self.shows_hidden, self.options.deadline)
    }

    /// The elements that are most like what `selector` asks for, as an error's candidates.
    pub(crate) fn nearest(&self, selector: &Selector) -> Vec<Element> {
        // An error needs its candidates most when the deadline has just passed.
        let deadline = Deadline::after(Duration::from_millis(100));
        let by_spelling =
            MatchInput { deadline, ..self.match_input() }.nearest(selector, CANDIDATES);
        let elements = self.scene.elements();
        let (close_calls, by_spelling): (Vec<_>, Vec<_>) =
            by_spelling.into_iter().partition(|&at| elements[at].doubtful);
        let ranked = match (&self.ranking, &selector.hints().texts[..]) {
            (Some(ranking), _) => ranking.ranked.clone(),
            (None, [text, ..]) if elements.len() <= MOST_RANKED => {
                let pool: Vec<_> =
                    (0..elements.len()).filter(|&at| self.scene.can_be_described(at)).collect();
                self.scene.rank(&Instruction::of_label(text), &pool, &Clues::default()).ranked
            }
            _ => Vec::new(),
        };
        let (likely, rest) = ranked.split_at(ranked.iter().take_while(|it| it.1 >= LIKELY).count());
        let indices =
            |ranked: &[(usize, f32)]| ranked.iter().take(CANDIDATES).map(|it| it.0).collect();
        let mut seen = HashSet::new();
        let all = [close_calls, indices(likely), by_spelling, indices(rest)].concat().into_iter();
        all.filter(|&at| seen.insert(at)).take(CANDIDATES).map(|at| elements[at].clone()).collect()
    }

    /// Whether a limit of time or a failure kept the look from reading all that it meant to.
    pub(crate) fn was_cut_short(&self) -> bool {
        self.scene.truncated || self.engine_failure.is_some()
    }

    /// `failure` with this look's route and surface, unless it has a route of its own.
    pub(crate) fn explain(&self, failure: impl Into<Failure>) -> Failure {
        let failure = failure.into();
        if !failure.route.is_empty() {
            return failure;
        }
        Failure { route: self.route.attempts(), surface: self.scene.surface(), ..failure }
    }

    /// The reply of a call that has no element.
    pub(crate) fn reply(&self, call: &Call) -> Reply {
        let (surface, route) = (self.scene.surface(), self.route.attempts());
        Reply { surface, route, notes: call.notes(), ..Reply::default() }
    }
}
