//! Decides `color:`, `icon:` and `describe:` for candidates from any engine, by their crops.

use std::time::Instant;

use waypost_core::{Engine, ErrorCode, Probe, Selector};

use crate::call::Call;
use crate::ground::NO_CONSENT;
use crate::scene::Scene;
use crate::{Outcome, Result};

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
        for probe in selector.hints().probes {
            let Some(judge) =
                self.engines.judges.iter().find(|judge| judge.decides(&probe)).cloned()
            else {
                continue;
            };
            let cloud = judge.engine() == Engine::Gemini;
            let mut indices = scene.field().contenders_for(selector, &probe);
            indices.retain(|&index| {
                !judged.contains(&(probe.clone(), index)) && scene.is_on_top(&scene.elements[index])
            });
            if indices.is_empty() || cloud && !last {
                continue;
            }
            judged.extend(indices.iter().map(|&index| (probe.clone(), index)));
            let candidates: Vec<_> =
                indices.iter().map(|&index| scene.elements[index].clone()).collect();
            let chosen = match self.cloud_verdicts.get(&probe) {
                Some(places) => (0..candidates.len())
                    .filter(|&at| places.contains(&candidates[at].bounds))
                    .collect(),
                None if cloud && !self.cloud => {
                    self.skip(Engine::Gemini, NO_CONSENT);
                    continue;
                }
                None => {
                    let (capture, began) = (self.picture(scene).await?, Instant::now());
                    if cloud {
                        self.cloud_verdicts.insert(probe.clone(), Vec::new());
                    }
                    let verdict = judge
                        .judge(&probe, capture, &candidates, self.deadline)
                        .await
                        .inspect_err(|error| {
                            let outcome = if error.code == ErrorCode::EngineUnavailable {
                                Outcome::Skipped
                            } else {
                                Outcome::Failed
                            };
                            self.log(judge.engine(), outcome, &error.message, began);
                        })?;
                    let outcome =
                        if verdict.chosen.is_empty() { Outcome::NoMatch } else { Outcome::Matched };
                    self.log(judge.engine(), outcome, verdict.note, began).tokens = verdict.tokens;
                    if cloud {
                        self.cloud_verdicts.insert(
                            probe.clone(),
                            verdict
                                .chosen
                                .iter()
                                .filter_map(|&at| Some(candidates.get(at)?.bounds))
                                .collect(),
                        );
                    }
                    verdict.chosen
                }
            };
            for &index in chosen.iter().filter_map(|&at| indices.get(at)) {
                scene.elements[index].proofs.push(probe.clone());
            }
        }
        Ok(())
    }
}
