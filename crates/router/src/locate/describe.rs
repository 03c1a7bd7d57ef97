//! Decides `describe:` on this machine, and says when that stays unclear.

use std::collections::HashMap;

use tokio::time::Instant;
use waypost_core::selector::Term;
use waypost_core::{Element, Engine, Probe};

use super::{Look, Query, capture};
use crate::runtime::{Call, NO_CONSENT, blocking};
use crate::scene::describe::{Clues, Instruction};
use crate::types::{Outcome, Result};

/// The most names that the model of meaning reads for one instruction. Controls come first.
const MOST_EMBEDDED: usize = 300;

/// Whether a remote judge can be asked about `probe`.
fn can_ask_cloud(call: &Call, probe: &Probe) -> bool {
    let mut remote = call.engines.pixels.iter().filter(|it| it.is_remote() && it.decides(probe));
    call.engines.ensure_allowed(true).is_ok() && remote.any(|it| it.status().is_ok())
}

/// The elements that the selector's other terms leave.
fn pool(query: &Query, look: &Look, probe: &Probe) -> Result<Vec<usize>> {
    let is_other = |term: &Term| !matches!(term, Term::Probe(Probe::Describe(_)));
    if query.selector.terms().any(is_other) {
        let left = look.match_input().contenders_for(&query.selector, probe)?;
        return Ok(left.into_iter().filter(|&at| look.scene.can_be_described(at)).collect());
    }
    Ok((0..look.scene.elements().len()).filter(|&at| look.scene.can_be_described(at)).collect())
}

async fn coloured(
    call: &Call,
    look: &mut Look,
    colour: &str,
    pool: &[usize],
) -> Result<Vec<usize>> {
    let probe = Probe::Color(colour.into());
    let Some(judge) = call.engines.judges.iter().find(|it| it.decides(&probe)) else {
        return Ok(Vec::new());
    };
    let Ok(picture) = capture(call, look).await else { return Ok(Vec::new()) };
    let candidates: Vec<Element> =
        pool.iter().map(|&at| look.scene.elements()[at].clone()).collect();
    let verdict = judge.judge(&probe, picture, &candidates, look.options.deadline).await?;
    Ok(verdict.chosen.iter().filter_map(|&at| pool.get(at).copied()).collect())
}

/// The cosine of each name and the instruction; none if the model is not installed.
async fn cosines(
    call: &Call,
    look: &Look,
    instruction: &Instruction,
    pool: &[usize],
) -> Result<HashMap<usize, f32>> {
    let (models, gist) = (call.shared.vision.models.clone(), instruction.gist());
    if !models.has_meaning() || gist.is_empty() {
        return Ok(HashMap::new());
    }
    let elements = look.scene.elements();
    let mut named: Vec<_> =
        pool.iter().copied().filter(|&at| elements[at].name.len() > 1).collect();
    named.sort_by_key(|&at| !elements[at].is_actionable());
    named.truncate(MOST_EMBEDDED);
    let names: Vec<_> = named.iter().map(|&at| elements[at].name.clone()).collect();
    let deadline = look.options.deadline;
    let cosines = blocking(move || models.cosines(&gist, &names, deadline)).await?;
    Ok(named.into_iter().zip(cosines).collect())
}

/// Marks the elements that the description fits best, in place of those that an earlier ranking of
/// the look marked. If the cloud may decide a close call, none is marked. `last` says that no local
/// engine is left to add candidates.
pub(super) async fn rank_locally(
    call: &Call,
    query: &Query,
    look: &mut Look,
    probe: &Probe,
    last: bool,
) -> Result<()> {
    let Probe::Describe(words) = probe else { return Ok(()) };
    let is_decided =
        |it: &Element| it.source == Engine::Gemini && it.satisfied_probes.contains(probe);
    if look.options.via == Some(Engine::Gemini)
        || query.cloud.has_asked() && look.scene.elements().iter().any(is_decided)
    {
        return Ok(());
    }
    let (began, instruction) = (Instant::now(), Instruction::parse(words));
    let (pool, mut clues) = (pool(query, look, probe)?, Clues::default());
    if let Some(colour) = &instruction.colour {
        clues.coloured.extend(coloured(call, look, colour, &pool).await?);
    }
    let mut ranking = look.scene.rank(&instruction, &pool, &clues);
    if last && ranking.leaders.is_empty() {
        clues.cosines = cosines(call, look, &instruction, &pool).await?;
        if !clues.cosines.is_empty() {
            ranking = look.scene.rank(&instruction, &pool, &clues);
            look.route.add(Engine::Ocr, Outcome::Read, "names compared by meaning", began);
        }
    }
    for &index in look.ranking.iter().flat_map(|earlier| &earlier.leaders) {
        look.scene.unsatisfy(index, probe);
    }
    if last && call.engines.ensure_allowed(true).is_err() {
        look.missing_engine.get_or_insert(format!("no remote model was asked: {NO_CONSENT}"));
    } else if ranking.leaders.len() > 1 && can_ask_cloud(call, probe) {
        ranking.leaders.clear();
    }
    ranking.leaders.iter().for_each(|&index| look.scene.satisfy(index, probe.clone()));
    look.ranking = Some(ranking);
    Ok(())
}
