//! Decides `color:`, `icon:` and `describe:` for candidates from any engine, by their crops.

use std::collections::HashSet;

use tokio::time::Instant;
use waypost_core::selector::Term;
use waypost_core::{Element, Judge, Probe};

use super::describe::rank_locally;
use super::icons::consider_icons;
use super::{Look, Query, capture, capture_to_upload, learn_secrets};
use crate::runtime::Call;
use crate::types::{Outcome, Result};

/// Remembers what has been decided in one look.
#[derive(Default)]
pub(super) struct VisualFilters {
    /// Each probe, with the index of an element that has been judged for it.
    judged: HashSet<(Probe, usize)>,
    /// Each probe, with the size of a scene that it has ranked and whether that was the last.
    ranked: HashSet<(Probe, usize, bool)>,
}

/// Keeps the candidates that a remote judge should choose among. Painted ones stay only when text
/// has picked them out. Otherwise the thing described may be none of them, so the remote engine is
/// shown the whole opaque region first.
fn keep_for_remote(query: &Query, look: &Look, indices: &mut Vec<usize>) {
    let (selector, elements) = (&query.selector, look.scene.elements());
    let is_name = |term: &Term| {
        matches!(term, Term::Text(_) | Term::Exact(_) | Term::Pattern(_) | Term::Ref(_))
    };
    let all = elements.iter().filter(|it| it.source.reads_pixels() && it.is_showing());
    let painted = indices.iter().filter(|&&at| elements[at].source.reads_pixels());
    // Text that only anchors the description leaves every painted element a candidate.
    if look.ranking.as_ref().is_some_and(|it| !it.leaders.is_empty()) {
        return indices.clear();
    } else if selector.terms().any(is_name)
        && (selector.hints().narrow || painted.count() < all.count())
    {
        return;
    }
    indices.retain(|&at| !elements[at].source.reads_pixels());
    let by_role = selector.terms().any(|term| matches!(term, Term::Role(..)));
    let region_comes_first = look.options.via.is_none()
        && !look.scene.blind_areas().is_empty()
        && !query.cloud.has_asked();
    let is_described =
        |it: &Element| it.satisfied_probes.iter().any(|probe| matches!(probe, Probe::Describe(_)));
    if !by_role && region_comes_first || elements.iter().any(is_described) {
        indices.clear();
    }
}

/// The positions of the candidates that `judge` finds `probe` to hold for.
async fn ask(
    call: &Call,
    look: &mut Look,
    judge: &dyn Judge,
    probe: &Probe,
    candidates: &[Element],
) -> Result<Vec<usize>> {
    let capture = if judge.is_remote() {
        learn_secrets(call, look).await;
        capture_to_upload(call, look).await?
    } else {
        capture(call, look).await?
    };
    let began = Instant::now();
    let verdict = judge.judge(probe, capture, candidates, look.options.deadline).await;
    let verdict = verdict.inspect_err(|error| look.route.fail(judge.engine(), error, began))?;
    let outcome = if verdict.chosen.is_empty() { Outcome::NoMatch } else { Outcome::Matched };
    look.route.add(judge.engine(), outcome, verdict.note, began).tokens = verdict.tokens;
    Ok(verdict.chosen)
}

/// Like [`ask`], but once in a call, and only with consent.
async fn ask_remote(
    call: &Call,
    query: &Query,
    look: &mut Look,
    judge: &dyn Judge,
    probe: &Probe,
    candidates: &[Element],
) -> Result<Vec<usize>> {
    if let Err(refusal) = call.engines.ensure_allowed(true) {
        look.route.skip(judge.engine(), refusal.message);
        return Ok(Vec::new());
    }
    let now = capture(call, look).await?;
    if let Some(chosen) = query.cloud.choice(probe, candidates, &now) {
        return Ok(chosen);
    }
    let chosen = ask(call, look, judge, probe, candidates).await;
    let places = chosen.iter().flatten().filter_map(|&at| Some(candidates.get(at)?.bounds));
    query.cloud.keep_choice(probe, places.collect(), now);
    chosen
}

impl VisualFilters {
    /// Marks the candidates that each of the selector's probes holds for. A remote judge is asked
    /// only when `last` says that no local engine is left to add candidates.
    pub(super) async fn apply(
        &mut self,
        call: &Call,
        query: &Query,
        look: &mut Look,
        last: bool,
    ) -> Result<()> {
        consider_icons(call, query, look, last).await?;
        for probe in query.selector.hints().probes {
            // A ranking is made again only when the scene has more to rank, or for the last time.
            let size = look.scene.elements().len();
            if self.ranked.insert((probe.clone(), size, last)) {
                rank_locally(call, query, look, &probe, last).await?;
            }
            let judge = call.engines.judges.iter().find(|judge| judge.decides(&probe));
            let Some(judge) = judge.filter(|judge| last || !judge.is_remote()) else { continue };
            let mut indices = look.match_input().contenders_for(&query.selector, &probe)?;
            indices.retain(|&index| {
                let element = &look.scene.elements()[index];
                !self.judged.contains(&(probe.clone(), index))
                    && !element.satisfied_probes.contains(&probe)
                    && look.scene.is_on_top(element)
            });
            if judge.is_remote() {
                keep_for_remote(query, look, &mut indices);
            }
            if indices.is_empty() {
                continue;
            }
            self.judged.extend(indices.iter().map(|&index| (probe.clone(), index)));
            let candidates: Vec<_> =
                indices.iter().map(|&at| look.scene.elements()[at].clone()).collect();
            let chosen = if judge.is_remote() {
                ask_remote(call, query, look, &**judge, &probe, &candidates).await?
            } else {
                ask(call, look, &**judge, &probe, &candidates).await?
            };
            for &index in chosen.iter().filter_map(|&at| indices.get(at)) {
                look.scene.satisfy(index, probe.clone());
            }
        }
        Ok(())
    }
}
