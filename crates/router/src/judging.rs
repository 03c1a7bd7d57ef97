//! Decides `color:`, `icon:` and `describe:` for candidates from any engine, by their crops.

use std::time::Instant;

use waypost_core::selector::Term;
use waypost_core::{Element, Engine, ErrorCode, Judge, Probe, Reading, Selector};

use crate::call::Call;
use crate::ground::NO_CONSENT;
use crate::scene::Scene;
use crate::{Outcome, Result, Surface};

impl Call {
    /// Marks the candidates that each probe of `selector` holds for. `judged` lists those that
    /// this look has asked about already; the cloud is asked only when `last` says that no local
    /// engine is left to add candidates, and once in a call.
    pub(crate) async fn judge(
        &mut self,
        scene: &mut Scene,
        selector: &Selector,
        judged: &mut Vec<(Probe, usize)>,
        last: bool,
    ) -> Result<()> {
        self.consider_icons(scene, selector, last).await?;
        for probe in selector.hints().probes {
            let Some(judge) =
                self.engines.judges.iter().find(|judge| judge.decides(&probe)).cloned()
            else {
                continue;
            };
            let cloud = judge.engine() == Engine::Gemini;
            if cloud && !last {
                continue;
            }
            let mut indices = scene.field().contenders_for(selector, &probe);
            indices.retain(|&index| {
                let element = &scene.elements[index];
                !judged.contains(&(probe.clone(), index))
                    && !element.satisfied_probes.contains(&probe)
                    && scene.is_on_top(element)
            });
            if cloud {
                self.keep_for_sheet(scene, selector, &mut indices);
            }
            if indices.is_empty() {
                continue;
            }
            judged.extend(indices.iter().map(|&index| (probe.clone(), index)));
            let candidates: Vec<_> = indices.iter().map(|&at| scene.elements[at].clone()).collect();
            let chosen = match cloud {
                true => self.cloud_choice(&*judge, &probe, scene, &candidates).await?,
                false => self.choice(&*judge, &probe, scene, &candidates).await?,
            };
            for &index in chosen.iter().filter_map(|&at| indices.get(at)) {
                scene.elements[index].satisfied_probes.push(probe.clone());
            }
        }
        Ok(())
    }

    /// Keeps the candidates that belong on the cloud's sheet. Painted ones do only when text has
    /// picked them out; otherwise the thing described may be none of them, and the cloud is shown
    /// the opaque region instead, before any sheet of what the tree knows.
    fn keep_for_sheet(&self, scene: &Scene, selector: &Selector, indices: &mut Vec<usize>) {
        let names = |term: &Term| {
            matches!(term, Term::Text(_) | Term::Exact(_) | Term::Pattern(_) | Term::Ref(_))
        };
        let all = scene.elements.iter().filter(|e| e.source.reads_pixels() && e.is_showing());
        let painted = indices.iter().filter(|&&at| scene.elements[at].source.reads_pixels());
        // Text that only anchors the description leaves every painted element a candidate.
        let narrowed = selector.terms().any(names)
            && (selector.hints().narrow || painted.count() < all.count());
        if narrowed {
            return;
        }
        indices.retain(|&at| !scene.elements[at].source.reads_pixels());
        let by_role = selector.terms().any(|term| matches!(term, Term::Role(..)));
        let blind = scene.regions.iter().any(|region| region.surface != Surface::HealthyTree);
        let is_described =
            |e: &Element| e.satisfied_probes.iter().any(|p| matches!(p, Probe::Describe(_)));
        let unasked = self.via.is_none() && blind && self.cloud_reading.is_none();
        if !by_role && unasked || scene.elements.iter().any(is_described) {
            indices.clear();
        }
    }

    /// Like [`Self::choice`], but asks once in a call, and only with consent.
    async fn cloud_choice(
        &mut self,
        judge: &dyn Judge,
        probe: &Probe,
        scene: &mut Scene,
        candidates: &[Element],
    ) -> Result<Vec<usize>> {
        if !self.cloud {
            self.skip(Engine::Gemini, NO_CONSENT);
            return Ok(Vec::new());
        }
        let now = self.picture(scene).await?;
        if let (Some(places), Some((_, then))) =
            (self.cloud_verdicts.get(probe), &self.cloud_reading)
        {
            // The one answer holds only where the screen still looks the same.
            let holds =
                |e: &Element| places.contains(&e.bounds) && !now.differs_within(then, e.bounds);
            return Ok((0..candidates.len()).filter(|&at| holds(&candidates[at])).collect());
        }
        self.cloud_verdicts.insert(probe.clone(), Vec::new());
        // "None of these" is an answer, which a look at the whole region must not talk over.
        let notes = vec!["it has chosen among the candidates already".into()];
        self.cloud_reading.get_or_insert((Ok(Reading { notes, ..Reading::default() }), now));
        let chosen = self.choice(judge, probe, scene, candidates).await?;
        let places = chosen.iter().filter_map(|&at| Some(candidates.get(at)?.bounds));
        self.cloud_verdicts.insert(probe.clone(), places.collect());
        Ok(chosen)
    }

    /// The positions of the candidates that `judge` finds `probe` to hold for.
    async fn choice(
        &mut self,
        judge: &dyn Judge,
        probe: &Probe,
        scene: &mut Scene,
        candidates: &[Element],
    ) -> Result<Vec<usize>> {
        let capture = match judge.engine() {
            Engine::Gemini => self.picture_to_upload(scene).await?,
            _ => self.picture(scene).await?,
        };
        let began = Instant::now();
        let verdict = judge.judge(probe, capture, candidates, self.deadline).await;
        let verdict =
            verdict.inspect_err(|error| self.log_failure(judge.engine(), error, began))?;
        let outcome = if verdict.chosen.is_empty() { Outcome::NoMatch } else { Outcome::Matched };
        self.log(judge.engine(), outcome, verdict.note, began).tokens = verdict.tokens;
        Ok(verdict.chosen)
    }

    /// Adds an engine that could not answer to the route.
    pub(crate) fn log_failure(
        &mut self,
        engine: Engine,
        error: &waypost_core::Error,
        began: Instant,
    ) {
        let unavailable = error.code == ErrorCode::EngineUnavailable;
        let outcome = if unavailable { Outcome::Skipped } else { Outcome::Failed };
        self.log(engine, outcome, &error.message, began);
    }
}
