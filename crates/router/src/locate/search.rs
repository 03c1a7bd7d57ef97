//! One whole look for a selector: carries out the plan, and matches after each engine.

use waypost_core::matcher::{Hit, Layer, Quality};
use waypost_core::selector::Expr;
use waypost_core::{Engine, Error, ErrorCode, Hints, Probe, Role, Selector, States};

use super::controls::painted_areas;
use super::plan::{When, Work, plan};
use super::readers::read_whole_tree;
use super::text_ranges::match_text_ranges;
use super::visual_filters::VisualFilters;
use super::{
    Look, LookOptions, Query, availability, ensure_forced_runs, learn_secrets, read_dom,
    read_pixels, read_text, recognise_controls, survey,
};
use crate::refs;
use crate::runtime::{Call, NO_CONSENT};
use crate::types::{Failure, Outcome, Result, Surface};

/// Fails when no engine that may run decides `probe`.
fn ensure_decidable(call: &Call, probe: &Probe, options: &LookOptions) -> Result<()> {
    if matches!(probe, Probe::Describe(_)) && options.via != Some(Engine::Gemini) {
        return Ok(());
    }
    let engines = &call.engines;
    let judges = engines.judges.iter().filter(|it| it.decides(probe)).map(|it| it.is_remote());
    let detectors = engines.pixels.iter().filter(|it| it.decides(probe)).map(|it| it.is_remote());
    let trees = [Engine::Tree, Engine::Dom].into_iter().filter(|&source| {
        options.allows(source) && engines.structured(source).is_some_and(|it| it.decides(probe))
    });
    let remote: Vec<bool> = judges.chain(detectors).chain(trees.map(|_| false)).collect();
    if remote.iter().any(|&remote| engines.ensure_allowed(remote).is_ok()) {
        return Ok(());
    }
    let why = if remote.is_empty() { "no engine that can run here decides it" } else { NO_CONSENT };
    Err(Error::unavailable(format!("`{}:` cannot be used: {why}", probe.key())).into())
}

/// Whether a step with this condition is worth its cost, given the matches so far.
fn is_needed(when: When, look: &Look, selector: &Selector) -> bool {
    let (scene, hits) = (&look.scene, &look.hits);
    let is_whole =
        |hit: &Hit| hit.quality != Quality::Partial && scene.layer(hit.index) != Layer::Aside;
    let has_whole = hits.first().is_some_and(is_whole);
    match when {
        When::Always => true,
        When::InPageOr(otherwise) => {
            hits.iter().any(|hit| scene.elements()[hit.index].is(States::WEB))
                || is_needed(*otherwise, look, selector)
        }
        When::UnlessConfirmed => {
            let by_position =
                selector.expr().walk().iter().any(|it| matches!(it, Expr::Beside(..)));
            // What a dialog blocks is no answer while the dialog may hold a twin.
            let is_sure = |hit: &Hit| hit.role_confirmed && scene.layer(hit.index) == Layer::Front;
            !has_whole || by_position || !hits.iter().all(is_sure)
        }
        When::AfterMiss => !has_whole,
        When::LastResort => hits.is_empty(),
    }
}

/// Matches the scene so far, and notes in the route what came of the engine that ran last. `last`
/// says that no local engine is left to add candidates.
async fn rematch(
    call: &Call,
    query: &Query,
    look: &mut Look,
    filters: &mut VisualFilters,
    last: bool,
) -> Result<()> {
    let sources = |look: &Look| -> Vec<(Engine, Quality)> {
        let source = |hit: &Hit| Some((look.scene.elements().get(hit.index)?.source, hit.quality));
        look.hits.iter().filter_map(source).collect()
    };
    let earlier = sources(look);
    filters.apply(call, query, look, last).await?;
    query.run(look)?;
    let Some(&engine) = look.answered.last().filter(|&&engine| look.options.allows(engine)) else {
        return Ok(());
    };
    // A second text reader gets no credit for what the first one found.
    let is_old = engine.reads_pixels() && earlier.iter().any(|(source, _)| *source == engine);
    let own = sources(look).into_iter().filter(|(source, _)| *source == engine && !is_old);
    let (outcome, why) = match own.map(|(_, quality)| quality).min() {
        Some(Quality::Partial) => (Outcome::Matched, Some("only a part of a name".into())),
        Some(_) => (Outcome::Matched, None),
        None => {
            let blind = look.scene.regions.iter().find(|it| it.surface != Surface::HealthyTree);
            let evidence = blind.filter(|_| engine == Engine::Tree).map(|it| it.evidence.clone());
            (Outcome::NoMatch, evidence.or(Some("nothing there matches".into())))
        }
    };
    look.route.conclude(engine, outcome, why);
    Ok(())
}

async fn follow_plan(call: &Call, query: &Query, look: &mut Look) -> Result<()> {
    ensure_forced_runs(call, look)?;
    let (selector, hints) = (&query.selector, &query.hints);
    let mut filters = VisualFilters::default();
    rematch(call, query, look, &mut filters, false).await?;
    let wants_controls = query.wants_controls();
    let (via, engines) = (look.options.via, availability(call));
    for step in plan(&look.scene.regions, selector, wants_controls, via, &engines) {
        if step.when == When::LastResort {
            rematch(call, query, look, &mut filters, true).await?;
        }
        if !is_needed(step.when, look, selector) {
            continue;
        }
        match step.work {
            Work::Skip(engine, reason) => look.route.skip(engine, reason),
            Work::Dom => read_dom(call, look, hints).await?,
            Work::Pixels(0, areas) if wants_controls && !painted_areas(look).is_empty() => {
                // Any text may be the label of a control, or stand between the two.
                read_text(call, look, &areas, &Hints { narrow: false, ..hints.clone() }).await?;
                recognise_controls(call, look).await?;
            }
            Work::Pixels(index, areas) => {
                read_pixels(call, look, index, &areas, hints, &query.cloud).await?
            }
            Work::WholeTree if read_whole_tree(call, look, hints).await? => {
                (filters, look.ranking) = (VisualFilters::default(), None);
            }
            Work::WholeTree => continue,
        }
        rematch(call, query, look, &mut filters, false).await?;
    }
    if !hints.probes.is_empty() {
        rematch(call, query, look, &mut filters, true).await?;
    }
    // A reply shows the values of its matches or, with none, of the nearest elements.
    let is_tree_field = |hit: &Hit| {
        let element = &look.scene.elements()[hit.index];
        element.source == Engine::Tree && element.role == Role::Textbox
    };
    if look.hits.is_empty() || look.hits.iter().any(is_tree_field) {
        learn_secrets(call, look).await;
    }
    match_text_ranges(call, query, look).await
}

/// Fails when one of the selector's refs names nothing in the look.
async fn ensure_refs_hold(call: &Call, query: &Query, look: &Look) -> Result<()> {
    let scene = &look.scene;
    let lost = query.remembered.iter().find(|(reference, _)| !look.refs.contains_key(reference));
    let Some((reference, was)) = lost else { return Ok(()) };
    // The element may be in the part that could not be read.
    if scene.truncated && scene.loading || scene.tree_error.is_some() && was.source == Engine::Tree
    {
        return Ok(());
    }
    let (role, name) = (was.role, &was.name);
    let fate = if was.is_close_call(scene) {
        "cannot be read for sure; check it in a screenshot, and use its point"
    } else {
        "has gone, moved or changed; find it again"
    };
    let why = format!("@{reference} was the {role} {name:?}, which {fate}");
    let candidates = refs::describe(call, scene, &look.nearest(&Selector::literal(name))).await;
    Err(Failure { candidates, ..Failure::new(ErrorCode::StaleRef, why) })
}

/// Looks for `query`. The matches are the look's hits; none is no error.
pub(crate) async fn search(call: &Call, query: &Query, options: LookOptions) -> Result<Look> {
    for probe in &query.selector.hints().probes {
        ensure_decidable(call, probe, &options)?;
    }
    let mut look = survey(call, &query.hints, options).await?;
    follow_plan(call, query, &mut look).await.map_err(|failure| look.explain(failure))?;
    ensure_refs_hold(call, query, &look).await.map_err(|failure| look.explain(failure))?;
    Ok(look)
}
