//! One look at the target: read the tree, classify, and carry out the plan.

use std::time::{Duration, Instant};

use waypost_core::matcher::{Hit, Layer, Quality};
use waypost_core::selector::Expr;
use waypost_core::{
    Element, Engine, Error, ErrorCode, Hints, Page, Probe, Reading, Rect, Role, Scope, Selector,
    States, WindowKind, ancestors,
};

use crate::call::Call;
use crate::plan::{Offer, When, Work, plan};
use crate::scene::Scene;
use crate::{Failure, Outcome, Result, Surface, classify, merge};

pub(crate) const NO_CONSENT: &str =
    "pixels stay on this machine unless WAYPOST_CLOUD=allow is set or --via gemini is given";

/// The share of the time left that the tree may take, so that pixels can still answer.
const TREE_SHARE: u32 = 70;
/// A tree that takes longer than this is a reason to ask whether its app is alive.
const SLOW_TREE: Duration = Duration::from_millis(150);
/// The most that a page gets when other engines could answer in its place.
const DOM_TIME: Duration = Duration::from_secs(6);
const PING_TIME: Duration = Duration::from_secs(1);

fn pages(tree: &[Element]) -> Vec<Page> {
    let is_page = |element: &Element| {
        element.role == Role::Document && element.is(States::WEB) && element.is_showing()
    };
    let top = (0..tree.len()).filter(|&index| {
        is_page(&tree[index]) && !ancestors(tree, index).any(|above| is_page(&tree[above]))
    });
    let page = |element: &Element| Page {
        title: element.name.clone(),
        url: element.attribute("url").unwrap_or_default().into(),
        bounds: element.bounds,
    };
    top.map(|index| page(&tree[index])).collect()
}

impl Call {
    /// The tree of `scope`, or why there is none.
    async fn read_tree(&self, scope: &Scope, hints: &Hints) -> waypost_core::Result<Reading> {
        let deadline = self.deadline.share(TREE_SHARE);
        let hung = async |deadline| {
            self.ensure_drivable(&scope.window, deadline)
                .await
                .err()
                .filter(|error| error.code == ErrorCode::Unresponsive)
        };
        let found_hung = async {
            tokio::time::sleep(SLOW_TREE).await;
            hung(deadline).await
        };
        let reading = tokio::select! {
            biased;
            reading = self.engines.tree.read(scope, hints, deadline) => reading?,
            Some(error) = found_hung => return Err(error),
        };
        // An app with no tree can hang too. An action has asked already.
        match reading.elements.is_empty() && self.turn.is_none() {
            true => hung(deadline.capped(PING_TIME)).await.map_or(Ok(reading), Err),
            false => Ok(reading),
        }
    }

    /// Makes `tree` the scene's tree, and its candidates unless another engine is forced.
    fn plant(&self, scene: &mut Scene, mut tree: Vec<Element>) {
        merge::name_controls(&mut tree);
        // Another window's page is another document, whatever its size.
        for element in tree.iter_mut().filter(|element| {
            element.is(States::WEB) && element.window.is_some_and(|id| scene.aside.contains(&id))
        }) {
            element.states |= States::HIDDEN;
        }
        scene.scope.pages = pages(&tree);
        scene.icons_seen = false;
        scene.elements =
            if matches!(self.via, None | Some(Engine::Tree)) { tree.clone() } else { Vec::new() };
        scene.tree = tree;
        // A window with no tree can still be named, to type into it or read it.
        for window in &scene.scope.windows {
            if scene.elements.iter().all(|element| element.window != Some(window.id)) {
                let role =
                    if window.kind == WindowKind::Normal { Role::Window } else { Role::Dialog };
                scene.elements.push(Element {
                    window: Some(window.id),
                    ..Element::new(Engine::Tree, role, &window.title, window.bounds)
                });
            }
        }
        scene.relayer();
    }

    /// Starts a look: finds the windows, reads their tree and classifies them.
    pub(crate) async fn survey(&mut self, hints: &Hints) -> Result<Scene> {
        let (mut scope, mut stack) = self.scope().await?;
        if scope.window.hidden && self.expose(&scope, &stack).await? {
            (scope, stack) = self.scope().await?;
        }
        self.route.clear();
        let plain = scope
            .windows
            .iter()
            .filter(|window| window.kind == WindowKind::Normal && window.id != scope.window.id);
        let aside = plain.filter(|_| !self.target.is_whole_app()).map(|window| window.id).collect();
        let mut scene = Scene { scope, stack, aside, hidden: hints.hidden, ..Scene::default() };
        if self.survey_pages(&mut scene, hints).await {
            return Ok(scene);
        }
        let began = Instant::now();
        let reading = match self.read_tree(&scene.scope, hints).await {
            Ok(reading) => {
                self.log(Engine::Tree, Outcome::Read, reading.notes.join("; "), began);
                reading
            }
            Err(error) => {
                let outcome = if error.code == ErrorCode::EngineUnavailable {
                    Outcome::Skipped
                } else {
                    Outcome::Failed
                };
                self.log(Engine::Tree, outcome, &error.message, began);
                scene.tree_error = Some(error);
                Reading::default()
            }
        };
        (scene.loading, scene.truncated) = (reading.loading, reading.truncated);
        self.plant(&mut scene, reading.elements);
        if scene.truncated {
            self.note("the tree was cut short by a limit of size or time");
        }
        let windows: Vec<_> = scene
            .scope
            .windows
            .iter()
            .filter(|window| !scene.aside.contains(&window.id))
            .cloned()
            .collect();
        let draft =
            classify::draft(&windows, &scene.tree, scene.tree_error.as_ref(), scene.loading);
        // With no pixels to be had, the tree alone decides.
        let capture = if draft.needs_pixels() { self.picture(&mut scene).await.ok() } else { None };
        scene.regions = draft.finish(&scene.scope.windows, &scene.tree, capture.as_deref());
        self.surface = scene.surface();
        Ok(scene)
    }

    /// Logs a reading or its failure, and gives its elements.
    fn logged(
        &mut self,
        scene: &mut Scene,
        engine: Engine,
        reading: waypost_core::Result<Reading>,
        began: Instant,
    ) -> Result<Vec<Element>> {
        match reading {
            Ok(reading) => {
                self.log(engine, Outcome::Read, reading.notes.join("; "), began).tokens =
                    reading.tokens;
                scene.loading |= reading.loading;
                scene.truncated |= reading.truncated;
                // A twin could be in the part that the deadline cut off.
                if reading.truncated {
                    self.deadline.check(&format!("{engine} was reading"))?;
                }
                Ok(reading.elements)
            }
            Err(error) => {
                let unavailable = error.code == ErrorCode::EngineUnavailable;
                // A second reader with nothing to add leaves the first one's answer standing.
                let spare = unavailable
                    && self
                        .route
                        .iter()
                        .any(|ran| ran.engine == engine && ran.outcome != Outcome::Skipped);
                self.log(
                    engine,
                    if unavailable { Outcome::Skipped } else { Outcome::Failed },
                    &error.message,
                    began,
                );
                let fatal = matches!(
                    error.code,
                    ErrorCode::Timeout | ErrorCode::InvalidSelector | ErrorCode::InvalidInput
                ) || engine == Engine::Ocr && !unavailable;
                if fatal || self.via == Some(engine) && !spare {
                    Err(error.into())
                } else {
                    Ok(Vec::new())
                }
            }
        }
    }

    /// Adds the DOM's elements to the scene.
    pub(crate) async fn read_dom(&mut self, scene: &mut Scene, hints: &Hints) -> Result<()> {
        let began = Instant::now();
        let needed = self.via == Some(Engine::Dom)
            || hints.probes.iter().any(|probe| matches!(probe, Probe::Css(_)));
        let reading = match &self.engines.dom {
            Some(dom) if needed => dom.read(&scene.scope, hints, self.deadline.share(90)).await,
            // A page that shows an alert answers nothing, and the other engines can still press its button.
            Some(dom) => dom
                .read(&scene.scope, hints, self.deadline.share(50).capped(DOM_TIME))
                .await
                .map_err(|error| match error.code {
                    ErrorCode::Timeout => Error::failed(error.message),
                    _ => error,
                }),
            None => Err(Error::unavailable("no browser page is connected")),
        };
        let refusal = reading.as_ref().err().cloned().filter(|_| needed);
        let elements = self.logged(scene, Engine::Dom, reading, began)?;
        scene.merge_dom(elements);
        scene.relayer();
        refusal.map_or(Ok(()), |error| Err(error.into()))
    }

    /// Adds what the pixel engine with this index sees in `areas` to the scene.
    pub(crate) async fn read_pixels(
        &mut self,
        scene: &mut Scene,
        index: usize,
        areas: &[Rect],
        hints: &Hints,
    ) -> Result<()> {
        let Some(engine) = self.engines.pixels.get(index).cloned() else { return Ok(()) };
        let (began, cloud) = (Instant::now(), engine.engine() == Engine::Gemini);
        let capture =
            if cloud { self.picture_to_upload(scene).await? } else { self.picture(scene).await? };
        let reading = match &self.cloud_reading {
            // The one answer holds only where the screen still looks the same.
            Some((earlier, then)) if cloud => earlier.clone().map(|mut reading| {
                reading.elements.retain(|element| !capture.differs_within(then, element.bounds));
                reading
            }),
            _ => engine.detect(capture.clone(), areas, hints, self.deadline).await,
        };
        if cloud && self.cloud_reading.is_none() {
            self.cloud_reading = Some((reading.clone(), capture));
        }
        let elements = self.logged(scene, engine.engine(), reading, began)?;
        let elements = scene.reconcile(elements);
        scene.merge_pixels(elements);
        scene.relayer();
        Ok(())
    }

    /// Reads the tree again with what is out of view, keeping what other engines have found.
    async fn read_whole_tree(
        &mut self,
        scene: &mut Scene,
        hints: &Hints,
        hidden: bool,
    ) -> Result<bool> {
        let scrolls = |element: &Element| {
            matches!(element.role, Role::ScrollBar | Role::ScrollArea | Role::Document)
        };
        let dom_answered = scene.elements.iter().any(|element| element.source == Engine::Dom);
        if hints.hidden
            || !self.engines.live
            || dom_answered
            || scene.tree.is_empty() && !scene.scope.pages.is_empty()
            || !(hidden || scene.tree.iter().any(scrolls))
        {
            return Ok(false);
        }
        let (began, whole) = (Instant::now(), Hints { hidden: true, ..hints.clone() });
        let mut reading =
            self.engines.tree.read(&scene.scope, &whole, self.deadline.share(TREE_SHARE)).await;
        if let Ok(reading) = &mut reading {
            reading.notes.push("read again, with what is out of view".into());
        }
        let tree = self.logged(scene, Engine::Tree, reading, began)?;
        if !tree.is_empty() {
            let painted =
                scene.elements.drain(..).filter(|element| element.source.reads_pixels()).collect();
            self.plant(scene, tree);
            scene.merge_pixels(painted);
            scene.relayer();
        }
        Ok(true)
    }

    pub(crate) fn offers(&self) -> Vec<Offer> {
        let offer = |engine: &std::sync::Arc<dyn waypost_core::PixelEngine>| {
            let barred =
                (engine.engine() == Engine::Gemini && !self.cloud).then(|| NO_CONSENT.into());
            Offer {
                engine: engine.engine(),
                unavailable: barred.or_else(|| engine.status().err().map(|error| error.message)),
            }
        };
        self.engines.pixels.iter().map(offer).collect()
    }

    /// Fails when a forced engine cannot run.
    pub(crate) fn ensure_forced_runs(&mut self, scene: &Scene) -> Result<()> {
        let Some(forced) = self.via else { return Ok(()) };
        let offer = self.offers().into_iter().find(|offer| offer.engine == forced);
        let reason = match offer {
            _ if forced == Engine::Tree => {
                return scene.tree_error.clone().map_or(Ok(()), |error| Err(error.into()));
            }
            None if forced.reads_pixels() => format!("this build has no {forced} engine"),
            Some(Offer { unavailable: Some(reason), .. }) => reason,
            _ => return Ok(()),
        };
        self.skip(forced, &reason);
        Err(Error::unavailable(reason).into())
    }

    /// Fails when no engine that may run decides one of `probes`.
    fn ensure_decidable(&self, probes: &[Probe]) -> Result<()> {
        let allowed = |engine| engine != Engine::Gemini || self.cloud;
        for probe in probes {
            let judges = self
                .engines
                .judges
                .iter()
                .filter(|judge| judge.decides(probe))
                .map(|judge| judge.engine());
            let detectors = self
                .engines
                .pixels
                .iter()
                .filter(|engine| engine.decides(probe))
                .map(|engine| engine.engine());
            let trees = [Engine::Tree, Engine::Dom].into_iter().filter(|&source| {
                self.via.is_none_or(|via| via == source)
                    && self.engines.holder(source).is_some_and(|holder| holder.decides(probe))
            });
            let able: Vec<_> = judges.chain(detectors).chain(trees).collect();
            if !able.iter().copied().any(allowed) {
                let why = if able.is_empty() {
                    "no engine that can run here decides it"
                } else {
                    NO_CONSENT
                };
                return Err(Error::unavailable(format!(
                    "`{}:` cannot be used: {why}",
                    probe.key()
                ))
                .into());
            }
        }
        Ok(())
    }

    /// Matches the scene so far, and settles the outcome of the engine that ran last.
    async fn rematch(
        &mut self,
        scene: &mut Scene,
        selector: &Selector,
        judged: &mut Vec<(Probe, usize)>,
        last: bool,
    ) -> Result<()> {
        let ran = self.route.iter().rposition(|attempt| attempt.outcome == Outcome::Read);
        self.judge(scene, selector, judged, last).await?;
        scene.refs = crate::refs::locate(&self.remembered, scene);
        let earlier: Vec<_> = scene
            .hits
            .iter()
            .filter_map(|hit| Some(scene.elements.get(hit.index)?.source))
            .collect();
        scene.hits = scene.field().matches(selector);
        let Some(attempt) = ran
            .and_then(|at| self.route.get_mut(at))
            .filter(|attempt| self.via.is_none_or(|via| via == attempt.engine))
        else {
            return Ok(());
        };
        let own = |hit: &&Hit| {
            scene.elements[hit.index].source == attempt.engine
                && (attempt.engine == Engine::Tree || !earlier.contains(&attempt.engine))
        };
        let unexplained = scene
            .regions
            .iter()
            .find(|region| region.surface != Surface::HealthyTree)
            .filter(|_| attempt.engine == Engine::Tree);
        let (outcome, why) = match scene.hits.iter().filter(own).map(|hit| hit.quality).min() {
            Some(Quality::Partial) => (Outcome::Matched, Some("only a part of a name".into())),
            Some(_) => (Outcome::Matched, None),
            None => (
                Outcome::NoMatch,
                Some(
                    unexplained
                        .map_or("nothing there matches".into(), |region| region.evidence.clone()),
                ),
            ),
        };
        attempt.outcome = outcome;
        attempt.reason = [attempt.reason.take(), why]
            .into_iter()
            .flatten()
            .reduce(|all, more| format!("{all}; {more}"));
        Ok(())
    }

    /// One whole look for `selector`. With `hidden`, an element that is not shown may match if
    /// none that shows does.
    pub(crate) async fn look(&mut self, selector: &Selector, hidden: bool) -> Result<Scene> {
        let mut hints = selector.hints();
        self.ensure_decidable(&hints.probes)?;
        crate::refs::widen(&self.remembered, &mut hints);
        let mut scene = self.survey(&hints).await?;
        self.ensure_forced_runs(&scene)?;
        let steps = plan(&scene.regions, selector, self.via, &self.offers());
        let by_position =
            selector.expr().walk().iter().any(|expr| matches!(expr, Expr::Beside(..)));
        let mut judged = Vec::new();
        self.rematch(&mut scene, selector, &mut judged, false).await?;
        for step in steps {
            if matches!(step.when, When::LastResort) {
                self.rematch(&mut scene, selector, &mut judged, true).await?;
            }
            // What a dialog blocks is no answer while the dialog may hold a twin.
            let whole = scene.hits.first().is_some_and(|hit| {
                hit.quality != Quality::Partial && scene.layers[hit.index] != Layer::Aside
            });
            let confirmed = whole
                && !by_position
                && scene
                    .hits
                    .iter()
                    .all(|hit| hit.role_confirmed && scene.layers[hit.index] == Layer::Front);
            let needed = match step.when {
                When::Always => true,
                When::UnlessConfirmed => !confirmed,
                When::AfterMiss => !whole,
                When::LastResort => scene.hits.is_empty(),
            };
            match step.work {
                _ if !needed => continue,
                Work::Skip(engine, reason) => self.skip(engine, reason),
                Work::Dom => self.read_dom(&mut scene, &hints).await?,
                Work::Pixels(index, areas) => {
                    self.read_pixels(&mut scene, index, &areas, &hints).await?
                }
                Work::WholeTree if self.read_whole_tree(&mut scene, &hints, hidden).await? => {
                    scene.hidden |= hidden;
                    scene.hits.clear();
                    judged.clear();
                }
                Work::WholeTree => continue,
            }
            self.rematch(&mut scene, selector, &mut judged, false).await?;
        }
        if !hints.probes.is_empty() {
            self.rematch(&mut scene, selector, &mut judged, true).await?;
        }
        self.match_runs(&mut scene, selector, &hints).await?;
        self.route.dedup_by(|later, earlier| later.outcome == Outcome::Skipped && later == earlier);
        match self.remembered.keys().find(|reference| {
            !scene.refs.contains_key(reference)
                && selector.source().contains(&format!("@{reference}"))
        }) {
            // The element may be in the part that there was no time to read.
            Some(_) if scene.truncated && scene.loading => Ok(scene),
            Some(reference) if scene.tree_error.is_none() || reference.source != Engine::Tree => {
                let was = &self.remembered[reference];
                let like = scene
                    .field()
                    .nearest(&Selector::literal(&was.name), crate::actionability::CANDIDATES);
                let message = format!(
                    "@{reference} was the {} {:?}, which has gone, moved or changed; find it again",
                    was.role, was.name
                );
                Err(self.with_candidates(Failure::new(ErrorCode::StaleRef, message), &scene, like))
            }
            _ => Ok(scene),
        }
    }
}
