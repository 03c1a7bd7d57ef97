//! Skips the tree's content when only the DOM can answer: on a long page it costs far more.

use std::time::Instant;

use waypost_core::{Engine, Hints, Probe};

use crate::call::Call;
use crate::scene::Scene;
use crate::{Outcome, Region, Surface};

/// The share of the time left that the tree gets to place the pages.
const SHARE: u32 = 30;

impl Call {
    /// Completes the survey from the places of the tree's pages alone, and says whether it could.
    pub(crate) async fn survey_pages(&mut self, scene: &mut Scene, hints: &Hints) -> bool {
        let only_css = hints.probes.iter().all(|probe| matches!(probe, Probe::Css(_)));
        let dom_alone = self.via.map_or(hints.texts.is_empty(), |via| via == Engine::Dom);
        if !(hints.narrow && only_css && dom_alone) {
            return false;
        }
        let began = Instant::now();
        scene.scope.pages = self.engines.tree.pages(&scene.scope, self.deadline.share(SHARE)).await;
        if scene.scope.pages.is_empty() {
            return false;
        }
        let reason = "only the DOM can answer, so the tree gave just the page's place";
        self.log(Engine::Tree, Outcome::Skipped, reason, began);
        let (window, evidence) = (&scene.scope.window, "the tree has a page here".into());
        let (bounds, window) = (window.bounds, window.id);
        scene.regions = vec![Region { surface: Surface::HealthyTree, bounds, evidence, window }];
        self.surface = scene.surface();
        true
    }
}
