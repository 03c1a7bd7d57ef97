//! `classify` and `snapshot`: the whole of a window.

use std::collections::HashMap;

use waypost_core::{Element, Engine, Hints, Selector};

use super::{annotate, find_control};
use crate::locate::{self, Look, LookOptions};
use crate::refs;
use crate::runtime::{Call, blocking, recording};
use crate::scene::Wanted;
use crate::storage::{files, picture};
use crate::types::{
    Classification, ElementInfo, Result, Snapshot, SnapshotOptions, Standing, Surface,
};
use crate::wait::Backoff;

/// A survey of a tree that has finished loading, or of how far it got in half the time.
async fn survey_loaded(call: &Call, hints: &Hints) -> Result<Look> {
    let mut backoff = Backoff::new(call, call.deadline.share(50));
    loop {
        let look = locate::survey(call, hints, LookOptions::of(call)).await?;
        if !look.scene.loading || !call.screen.live || !backoff.sleep().await {
            return Ok(look);
        }
    }
}

fn classification(call: &Call, look: &Look) -> Classification {
    let scene = &look.scene;
    Classification {
        surface: scene.surface().unwrap_or(Surface::OpaqueCanvas),
        window: scene.scope.window.clone(),
        regions: scene.regions.clone(),
        loading: scene.loading,
        truncated: scene.truncated,
        remedy: scene.remedy(),
        notes: call.notes(),
        route: look.route.attempts(),
    }
}

/// Reads all that the window shows: by the local engines where the tree is blind, and everywhere by
/// those that are asked for.
async fn read_everything(
    call: &Call,
    look: &mut Look,
    include: &[Engine],
    hints: &Hints,
) -> Result<()> {
    locate::ensure_forced_runs(call, look)?;
    let (via, blind) = (look.options.via, look.scene.blind_areas());
    let all: Vec<_> = look.scene.scope.windows.iter().map(|window| window.bounds).collect();
    let is_asked = |engine| via == Some(engine) || include.contains(&engine);
    let fills_gaps = via.is_none() && !blind.is_empty();
    if is_asked(Engine::Dom) || fills_gaps {
        locate::read_dom(call, look, hints).await?;
    }
    locate::learn_secrets(call, look).await;
    let cloud = Default::default();
    for (index, entry) in locate::availability(call).into_iter().enumerate() {
        let is_local = !call.engines.pixels[index].is_remote();
        if !(is_asked(entry.engine) || fills_gaps && is_local) {
            continue;
        }
        let areas = if is_asked(entry.engine) { &all } else { &blind };
        match entry.unavailable {
            Some(reason) => look.route.skip(entry.engine, reason),
            None => locate::read_pixels(call, look, index, areas, hints, &cloud).await?,
        }
        locate::recognise_controls(call, look).await?;
    }
    locate::recognise_icons(call, look).await
}

/// The elements worth listing, each with a ref and its parent's.
async fn list(call: &Call, look: &Look, wanted: &Wanted) -> Vec<ElementInfo> {
    let order = look.scene.outline(wanted);
    let listed: Vec<Element> =
        order.iter().map(|it| look.scene.elements()[it.index].clone()).collect();
    let mut elements = refs::describe(call, &look.scene, &listed).await;
    let references: HashMap<_, _> =
        order.iter().zip(&elements).map(|(it, info)| (it.index, info.reference.clone())).collect();
    for ((info, it), element) in elements.iter_mut().zip(order).zip(listed) {
        info.parent = it.parent.and_then(|parent| references.get(&parent).cloned());
        (info.blocked, info.more_below) = (look.scene.is_blocked(it.index), it.more_below);
        info.standing = Standing { level: it.level, is_actionable: element.is_actionable() };
    }
    elements
}

async fn write_files(
    call: &Call,
    look: &mut Look,
    elements: &[ElementInfo],
    options: SnapshotOptions,
) -> Result<()> {
    if let Some(path) = options.annotate {
        let mut capture = (*locate::capture(call, look).await?).clone();
        let (regions, elements) = (look.scene.regions.clone(), elements.to_vec());
        blocking(move || {
            annotate::draw(&mut capture, &regions, &elements);
            files::write(&path, &picture::encode(&capture.image)?)
        })
        .await?;
    }
    if let Some(path) = options.save {
        let capture = locate::capture(call, look).await;
        let capture = capture
            .inspect_err(|why| call.note(format!("the recording has no picture: {why}")))
            .ok();
        let scene = look.scene.clone();
        blocking(move || files::write(&path, &recording::record(&scene, capture.as_deref())?))
            .await?;
    }
    Ok(())
}

pub(crate) async fn classify(call: &Call) -> Result<Classification> {
    Ok(classification(call, &survey_loaded(call, &Hints::default()).await?))
}

pub(crate) async fn snapshot(call: &Call, options: SnapshotOptions) -> Result<Snapshot> {
    let mut wanted = Wanted { part: None, interactive: options.interactive };
    if let Some(selector) = &options.selector {
        let part = find_control(call, Selector::parse(selector)?, LookOptions::of(call)).await?;
        wanted.part = Some(part.element);
    }
    let hints = Hints { attributes: options.save.is_some(), ..Hints::default() };
    let mut look = survey_loaded(call, &hints).await?;
    read_everything(call, &mut look, &options.include, &hints)
        .await
        .map_err(|it| look.explain(it))?;
    let elements = list(call, &look, &wanted).await;
    write_files(call, &mut look, &elements, options).await.map_err(|it| look.explain(it))?;
    Ok(Snapshot { classification: classification(call, &look), elements })
}
