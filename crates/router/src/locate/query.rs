//! A selector with all that the looks of one call need to answer it.

use std::collections::HashMap;

use waypost_core::matcher::{Hit, MatchInput};
use waypost_core::selector::{Expr, Ref, Term};
use waypost_core::{Element, Hints, Probe, Role, Selector, States, WindowKind};
use waypost_vision::controls;

use super::Look;
use super::cloud::CloudAnswers;
use crate::refs::{self, Remembered};
use crate::runtime::{Call, blocking};
use crate::scene::Scene;
use crate::types::{Offset, Result};

/// Says whether the element of a scene at an index may match.
type Filter = Box<dyn Fn(&Scene, usize) -> bool + Send + Sync>;

pub(crate) struct Query {
    pub(crate) selector: Selector,
    pub(crate) hints: Hints,
    /// Where the pointer goes, if not to the best point on the match.
    pub(crate) offset: Option<Offset>,
    /// What the selector's refs stand for.
    pub(super) remembered: HashMap<Ref, Remembered>,
    pub(super) cloud: CloudAnswers,
    filter: Option<Filter>,
    /// Whether the match is to be given a value.
    wants_field: bool,
}

/// Keeps the fields among `hits` or, with none, the groups that may hold one. Pixels may show a field.
fn keep_fields(hits: &mut Vec<Hit>, scene: &Scene) {
    let rank = |hit: &Hit| {
        let it = &scene.elements()[hit.index];
        if it.role.takes_value()
            || it.is_toggle()
            || it.is(States::EDITABLE)
            || it.source.reads_pixels() && !it.is_recognised()
        {
            0
        } else if matches!(it.role, Role::Group | Role::List) {
            1
        } else {
            2
        }
    };
    let best = hits.iter().map(rank).min();
    hits.retain(|hit| Some(rank(hit)) == best);
}

impl Query {
    /// Loads the selector's refs, and lets it choose the call's window if the target does not.
    pub(crate) async fn new(call: &Call, selector: Selector) -> Result<Self> {
        let mut remembered = HashMap::new();
        for term in selector.terms().cloned().collect::<Vec<_>>() {
            match term {
                Term::Ref(reference) => {
                    let state = call.shared.state.clone();
                    let was = blocking(move || refs::recall(&state, reference)).await?;
                    if call.screen.live {
                        call.window.follow_ref(was.main_window);
                    }
                    remembered.insert(reference, was);
                }
                Term::Process(name) if call.screen.live => call.window.follow_app(&name),
                Term::Role(Role::Tooltip, _) => call.window.follow_tooltips(),
                _ => {}
            }
        }
        let mut hints = selector.hints();
        refs::widen(&remembered, &mut hints);
        Ok(Self {
            selector,
            hints,
            offset: None,
            remembered,
            cloud: CloudAnswers::default(),
            filter: None,
            wants_field: false,
        })
    }

    /// The same query, for which only the elements that pass `filter` exist.
    pub(crate) fn among(
        mut self,
        filter: impl Fn(&Scene, usize) -> bool + Send + Sync + 'static,
    ) -> Self {
        self.hints.narrow = false;
        Self { filter: Some(Box::new(filter)), ..self }
    }

    /// The same query, for which a field outranks a heading or a menu item of the same name.
    pub(crate) fn for_field(self) -> Self {
        Self { wants_field: true, ..self }
    }

    /// A query for this very element of the tree or the DOM.
    pub(crate) async fn of(call: &Call, element: &Element) -> Result<Self> {
        let (handle, role) = (element.handle.clone(), element.role);
        let query = Self::new(call, Selector::parse(&format!("role:{role}"))?).await?;
        Ok(query.among(move |scene, at| scene.elements()[at].handle == handle))
    }

    /// Whether it asks what kind of control a thing is, or in which state. Plain text does not, and
    /// is found sooner for that.
    pub(super) fn wants_controls(&self) -> bool {
        let asks = |term: &Term| match term {
            Term::Role(role, _) => controls::gives(*role),
            Term::State(states, _) => {
                states.intersects(States::CHECKED | States::SELECTED | States::DISABLED)
            }
            Term::Probe(Probe::Describe(_)) => true,
            _ => false,
        };
        if !self.remembered.is_empty() {
            // A ref is checked in a scene like the one that it came from.
            return self.remembered.values().any(|was| was.among_controls);
        }
        let has_text = !self.hints.texts.is_empty();
        self.wants_field && has_text || self.filter.is_none() && self.selector.terms().any(asks)
    }

    /// Whether the answer rests on other elements than the one that matches.
    pub(super) fn rests_on_neighbours(&self) -> bool {
        let relates = |expr: &&Expr| {
            matches!(expr, Expr::Beside(..) | Expr::Nth(_) | Expr::Chain(_) | Expr::Has(_))
        };
        self.remembered.values().any(Remembered::has_twins)
            || self.selector.expr().walk().iter().any(relates)
    }

    /// Whether the answer needs the other elements at all: a ref is told from any new twin by them.
    pub(super) fn is_relational(&self) -> bool {
        !self.remembered.is_empty() || self.rests_on_neighbours()
    }

    /// A bare `role:window` means wherever the focus is, which a modal dialog has taken.
    fn follow_focus(&self, look: &mut Look) {
        let is_bare = matches!(self.selector.expr(), Expr::Term(Term::Role(Role::Window, _)));
        let dialog = look.scene.blocker().filter(|it| is_bare && it.kind != WindowKind::Menu);
        let Some(id) = dialog.map(|it| it.id) else { return };
        let is_root = |it: &Element| it.parent.is_none() && it.window == Some(id);
        if let (Some(index), [hit]) =
            (look.scene.elements().iter().position(is_root), &mut look.hits[..])
        {
            hit.index = index;
        }
    }

    /// Matches the look's scene as it is now.
    pub(super) fn run(&self, look: &mut Look) -> Result<()> {
        look.refs = refs::locate(&self.remembered, &look.scene);
        let Some(filter) = &self.filter else {
            look.hits = look.match_input().matches(&self.selector)?;
            if self.wants_field {
                keep_fields(&mut look.hits, &look.scene);
                self.follow_focus(look);
            }
            return Ok(());
        };
        let mut elements = look.scene.elements().to_vec();
        for (index, element) in elements.iter_mut().enumerate() {
            element
                .states
                .set(States::HIDDEN, element.is(States::HIDDEN) || !filter(&look.scene, index));
        }
        let input = MatchInput { elements: &elements, hidden: false, ..look.match_input() };
        look.hits = input.matches(&self.selector)?;
        Ok(())
    }
}
