//! A selector with all that the looks of one call need to answer it.

use std::collections::HashMap;

use waypost_core::matcher::MatchInput;
use waypost_core::selector::{Expr, Ref, Term};
use waypost_core::{Hints, Selector, States};

use super::Look;
use super::cloud::CloudAnswers;
use crate::refs::{self, Remembered};
use crate::runtime::{Call, blocking};
use crate::scene::Scene;
use crate::types::Result;

/// Says whether the element of a scene at an index may match.
type Filter = Box<dyn Fn(&Scene, usize) -> bool + Send + Sync>;

pub(crate) struct Query {
    pub(crate) selector: Selector,
    pub(crate) hints: Hints,
    /// What the selector's refs stand for.
    pub(super) remembered: HashMap<Ref, Remembered>,
    pub(super) cloud: CloudAnswers,
    filter: Option<Filter>,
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
                _ => {}
            }
        }
        let mut hints = selector.hints();
        refs::widen(&remembered, &mut hints);
        Ok(Self { selector, hints, remembered, cloud: CloudAnswers::default(), filter: None })
    }

    /// The same query, for which only the elements that pass `filter` exist.
    pub(crate) fn among(
        mut self,
        filter: impl Fn(&Scene, usize) -> bool + Send + Sync + 'static,
    ) -> Self {
        self.hints.narrow = false;
        Self { filter: Some(Box::new(filter)), ..self }
    }

    /// Whether the answer rests on other elements than the one that matches.
    pub(super) fn is_relational(&self) -> bool {
        let relates = |expr: &&Expr| {
            matches!(expr, Expr::Beside(..) | Expr::Nth(_) | Expr::Chain(_) | Expr::Has(_))
        };
        !self.remembered.is_empty() || self.selector.expr().walk().iter().any(relates)
    }

    /// Matches the look's scene as it is now.
    pub(super) fn run(&self, look: &mut Look) -> Result<()> {
        look.refs = refs::locate(&self.remembered, &look.scene);
        let Some(filter) = &self.filter else {
            look.hits = look.match_input().matches(&self.selector)?;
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
