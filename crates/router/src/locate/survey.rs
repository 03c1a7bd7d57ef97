//! Starts a look: finds the windows, reads their tree once it is up to date, and classifies them.

use std::time::Duration;

use tokio::time::Instant;
use waypost_core::{Deadline, Engine, ErrorCode, Hints, Probe, Reading, Scope};

use super::{Look, LookOptions, capture, expose};
use crate::runtime::{Call, Request};
use crate::scene::{Scene, classify};
use crate::types::{Outcome, Region, Result, Surface};

/// The percentage of the time left that the tree may take, so that pixels can still answer.
pub(super) const TREE_SHARE: u32 = 70;
/// A healthy app answers a ping in this time. After it, the tree is read without waiting further.
const PROMPT_PING: Duration = Duration::from_millis(150);
/// The longest wait for a tree that lags behind its app.
const LONGEST_LAG: Duration = Duration::from_secs(1);

/// Waits until `engine`'s readings show all that the app has done, and says whether they do.
pub(crate) async fn catch_up(
    call: &Call,
    engine: Engine,
    scope: &Scope,
    deadline: Deadline,
) -> bool {
    let Some(structured) = call.engines.structured(engine) else { return true };
    let began = Instant::now();
    let is_current = structured.catch_up(scope, deadline.share(50).capped(LONGEST_LAG)).await;
    if is_current && engine == Engine::Tree && call.screen.live {
        call.shared.watcher.note_caught_up(scope, began);
    }
    is_current
}

/// The tree of the scene's windows, no older than the last input that anyone sent to its app.
async fn read_tree(
    call: &Call,
    scene: &Scene,
    hints: &Hints,
    deadline: Deadline,
) -> waypost_core::Result<Reading> {
    let scope = &scene.scope;
    let read = async {
        let request = Request::of(scene, hints, deadline);
        let is_current = !call.screen.live
            || call.shared.watcher.is_caught_up(&call.screen, &request).await
            || catch_up(call, Engine::Tree, scope, deadline).await;
        let mut reading = call.read(Engine::Tree, request).await?;
        reading.loading |= !is_current;
        Ok(reading)
    };
    match call.screen.ping(&scope.window, deadline.capped(PROMPT_PING)).await {
        Err(error) if error.code == ErrorCode::Unresponsive => return Err(error),
        Err(error) if error.code == ErrorCode::Timeout => {}
        _ => return read.await,
    }
    // The app is busy or hung. One with no tree gives an empty reading either way, so ask again.
    match call.screen.ping(&scope.window, deadline).await {
        Err(error) if matches!(error.code, ErrorCode::Unresponsive | ErrorCode::Timeout) => {
            Err(error)
        }
        _ => read.await,
    }
}

/// Asks the tree only where the pages are, when only the DOM can answer: on a long page the whole
/// tree costs far more. Says whether that was enough.
async fn place_pages(call: &Call, look: &mut Look, hints: &Hints) -> bool {
    let only_css = hints.probes.iter().all(|probe| matches!(probe, Probe::Css(_)));
    let dom_alone = look.options.via.map_or(hints.texts.is_empty(), |via| via == Engine::Dom);
    if !(hints.narrow && only_css && dom_alone) {
        return false;
    }
    let (began, scope) = (Instant::now(), &mut look.scene.scope);
    scope.pages = call.engines.tree.pages(scope, look.options.deadline.share(30)).await;
    if scope.pages.is_empty() {
        return false;
    }
    let (bounds, window, evidence) =
        (scope.window.bounds, scope.window.id, "the tree has a page here".into());
    look.scene.regions = vec![Region { surface: Surface::HealthyTree, bounds, evidence, window }];
    let reason = "only the DOM can answer, so the tree gave just the page's place";
    look.route.add(Engine::Tree, Outcome::Skipped, reason, began);
    true
}

async fn classify(call: &Call, look: &mut Look) {
    let scene = &look.scene;
    let mut windows = scene.scope.windows.clone();
    windows.retain(|window| !scene.is_aside(window.id));
    let draft = classify::draft(&windows, scene.tree(), scene.tree_error.as_ref(), scene.loading);
    // With no pixels to be had, the tree alone decides.
    let capture = if draft.needs_pixels() { capture(call, look).await.ok() } else { None };
    let scene = &mut look.scene;
    scene.regions = draft.finish(&scene.scope.windows, scene.tree(), capture.as_deref());
}

pub(crate) async fn survey(call: &Call, hints: &Hints, options: LookOptions) -> Result<Look> {
    let (mut scope, mut stack) = call.scope().await?;
    if options.may_raise && scope.window.hidden && expose(call, &scope, &stack).await? {
        (scope, stack) = call.scope().await?;
    }
    let mut look = Look::new(Scene::new(scope, stack, call.window.is_whole_app()), options);
    (look.tree_hints, look.shows_hidden) = (hints.clone(), hints.hidden);
    if place_pages(call, &mut look, hints).await {
        return Ok(look);
    }
    let (began, deadline) = (Instant::now(), options.deadline.share(TREE_SHARE));
    let reading = match read_tree(call, &look.scene, hints, deadline).await {
        Ok(reading) => {
            look.route.add(Engine::Tree, Outcome::Read, reading.notes.join("; "), began);
            look.answered.push(Engine::Tree);
            reading
        }
        Err(error) => {
            look.route.fail(Engine::Tree, &error, began);
            if matches!(error.code, ErrorCode::Timeout | ErrorCode::EngineFailed) {
                look.engine_failure = Some(error.message.clone());
            }
            look.scene.tree_error = Some(error);
            Reading::default()
        }
    };
    (look.scene.loading, look.scene.truncated) = (reading.loading, reading.truncated);
    look.scene.set_tree(reading.elements, options.allows(Engine::Tree));
    if reading.truncated {
        call.note("the tree was cut short by a limit of size or time");
    }
    classify(call, &mut look).await;
    Ok(look)
}
