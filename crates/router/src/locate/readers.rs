//! Runs one engine, and adds what it reads to a look.

use std::time::Duration;

use tokio::time::Instant;
use waypost_core::{Element, Engine, Error, ErrorCode, Hints, Probe, Reading, Rect, Role, States};

use super::capture::blank_new_secrets;
use super::cloud::CloudAnswers;
use super::plan::Availability;
use super::survey::TREE_SHARE;
use super::{Look, capture, capture_to_upload};
use crate::runtime::{Call, Request};
use crate::types::{Outcome, Result};

/// The most that a page gets when other engines could answer in its place.
const DOM_TIME: Duration = Duration::from_secs(6);

/// Whether each of the call's pixel engines can run, in their order.
pub(crate) fn availability(call: &Call) -> Vec<Availability> {
    let mut all = Vec::new();
    for engine in &call.engines.pixels {
        let status = call.engines.ensure_allowed(engine.is_remote()).and_then(|()| engine.status());
        let unavailable = status.err().map(|error| error.message);
        all.push(Availability { engine: engine.engine(), costly: engine.is_costly(), unavailable });
    }
    all
}

/// Fails when a forced engine cannot run.
pub(crate) fn ensure_forced_runs(call: &Call, look: &mut Look) -> Result<()> {
    let Some(forced) = look.options.via else { return Ok(()) };
    if forced == Engine::Tree {
        return look.scene.tree_error.clone().map_or(Ok(()), |error| Err(error.into()));
    }
    let reason = match availability(call).into_iter().find(|it| it.engine == forced) {
        None if forced.reads_pixels() => format!("this build has no {forced} engine"),
        Some(Availability { unavailable: Some(reason), .. }) => reason,
        _ => return Ok(()),
    };
    look.route.skip(forced, &reason);
    Err(Error::unavailable(reason).into())
}

/// Logs a reading, and gives its elements. A failure gives none, unless the look cannot go on.
fn accept(
    look: &mut Look,
    engine: Engine,
    reading: waypost_core::Result<Reading>,
    began: Instant,
) -> Result<Option<Vec<Element>>> {
    let error = match reading {
        Ok(reading) => {
            look.route.add(engine, Outcome::Read, reading.notes.join("; "), began).tokens =
                reading.tokens;
            look.answered.push(engine);
            look.scene.loading |= reading.loading;
            look.scene.truncated |= reading.truncated;
            // A twin could be in the part that the deadline cut off.
            if reading.truncated {
                look.options.deadline.check(&format!("{engine} was reading"))?;
            }
            return Ok(Some(reading.elements));
        }
        Err(error) => error,
    };
    look.route.fail(engine, &error, began);
    let is_forced = look.options.via == Some(engine);
    let is_fatal = match error.code {
        // If a second OCR model is missing, keep the first one's result rather than fail.
        ErrorCode::EngineUnavailable => is_forced && !look.answered.contains(&engine),
        ErrorCode::Timeout | ErrorCode::InvalidSelector | ErrorCode::InvalidInput => true,
        _ => {
            look.engine_failure = Some(error.message.clone());
            is_forced || engine == Engine::Ocr
        }
    };
    if is_fatal { Err(error.into()) } else { Ok(None) }
}

/// The DOM's reading. Unless it is `needed`, a page that is slow to answer is left to the other
/// engines: one that shows an alert answers nothing, and they can still press its button.
async fn ask_dom(
    call: &Call,
    look: &Look,
    hints: &Hints,
    needed: bool,
) -> waypost_core::Result<Reading> {
    let read = |deadline| {
        call.read(Engine::Dom, Request::of(&look.scene, hints, deadline).rechecking(look.doubted))
    };
    if needed {
        return read(look.options.deadline.share(90)).await;
    }
    let reading = read(look.options.deadline.share(50).capped(DOM_TIME)).await;
    reading.map_err(|error| {
        if error.code == ErrorCode::Timeout { Error::failed(error.message) } else { error }
    })
}

fn hide_secrets(look: &mut Look, dom: &[Element]) {
    if dom.iter().any(|element| element.is(States::PASSWORD)) {
        look.scene.hide_secrets(dom);
        blank_new_secrets(look);
    }
}

/// Adds the DOM's elements to the look.
pub(crate) async fn read_dom(call: &Call, look: &mut Look, hints: &Hints) -> Result<()> {
    let needed = look.options.via == Some(Engine::Dom)
        || hints.probes.iter().any(|probe| matches!(probe, Probe::Css(_)));
    let began = Instant::now();
    let reading = ask_dom(call, look, hints, needed).await;
    let failure = reading.as_ref().err().filter(|_| needed).cloned();
    if let Some(elements) = accept(look, Engine::Dom, reading, began)? {
        look.scene.merge_dom(elements.clone());
        hide_secrets(look, &elements);
        look.dom = Some((hints.clone(), elements));
    }
    failure.map_or(Ok(()), |error| Err(error.into()))
}

/// Asks the DOM which of a page's filled fields hold passwords, and takes nothing else from it.
pub(crate) async fn learn_secrets(call: &Call, look: &mut Look) {
    let is_filled = |it: &Element| {
        it.role == Role::Textbox
            && it.is(States::WEB)
            && it.value.as_ref().is_some_and(|it| !it.is_empty())
    };
    let knows_all = look.dom.as_ref().is_some_and(|(hints, _)| !hints.narrow);
    if knows_all || !look.scene.tree().iter().any(is_filled) {
        return;
    }
    let probes = vec![Probe::Css("input,textarea".into())];
    let hints = Hints { narrow: true, probes, ..Hints::default() };
    if let Ok(reading) = ask_dom(call, look, &hints, false).await {
        hide_secrets(look, &reading.elements);
    }
}

/// Adds what the pixel engine with this index sees in `areas` to the look.
pub(crate) async fn read_pixels(
    call: &Call,
    look: &mut Look,
    index: usize,
    areas: &[Rect],
    hints: &Hints,
    cloud: &CloudAnswers,
) -> Result<()> {
    let Some(engine) = call.engines.pixels.get(index) else { return Ok(()) };
    call.engines.ensure_allowed(engine.is_remote())?;
    if !call.screen.live && look.options.via.is_none() && capture(call, look).await.is_err() {
        look.route.skip(engine.engine(), "the recording has no picture");
        return Ok(());
    }
    let (began, deadline) = (Instant::now(), look.options.deadline);
    let reading = if engine.is_remote() {
        learn_secrets(call, look).await;
        let capture = capture_to_upload(call, look).await?;
        let reading = match cloud.reading(&capture) {
            Some(earlier) => earlier,
            None => engine.detect(capture.clone(), areas, hints, deadline).await,
        };
        cloud.keep_reading(reading.clone(), capture);
        reading
    } else {
        engine.detect(capture(call, look).await?, areas, hints, deadline).await
    };
    if let (0, Err(Error { code: ErrorCode::EngineUnavailable, message })) = (index, &reading) {
        look.missing_engine = Some(message.clone());
    }
    if let Some(elements) = accept(look, engine.engine(), reading, began)? {
        look.scene.merge_pixels(elements, !look.hits.is_empty());
    }
    Ok(())
}

/// Adds the text that is painted in `areas` to the look.
pub(crate) async fn read_text(
    call: &Call,
    look: &mut Look,
    areas: &[Rect],
    hints: &Hints,
) -> Result<()> {
    read_pixels(call, look, 0, areas, hints, &CloudAnswers::default()).await
}

/// Reads the tree again with what is out of view, if that could add anything, and says whether it
/// did. What pixel engines have found is kept.
pub(super) async fn read_whole_tree(call: &Call, look: &mut Look, hints: &Hints) -> Result<bool> {
    let scrolls = |it: &Element| {
        matches!(
            it.role,
            Role::ScrollBar
                | Role::ScrollArea
                | Role::Document
                | Role::Table
                | Role::List
                | Role::Tree
        )
    };
    let (scene, options) = (&look.scene, look.options);
    let dom_has_all = look.dom.as_ref().is_some_and(|(_, elements)| !elements.is_empty());
    let was_skipped = scene.tree().is_empty() && !scene.scope.pages.is_empty();
    let may_hold_more = options.hidden || scene.tree().iter().any(scrolls);
    if hints.hidden || !call.screen.live || dom_has_all || was_skipped || !may_hold_more {
        return Ok(false);
    }
    let (began, whole) = (Instant::now(), Hints { hidden: true, ..hints.clone() });
    let request = Request::of(scene, &whole, options.deadline.share(TREE_SHARE));
    let mut reading = call.read(Engine::Tree, request).await;
    if let Ok(reading) = &mut reading {
        reading.notes.push("read again, with what is out of view".into());
    }
    if let Some(tree) = accept(look, Engine::Tree, reading, began)?.filter(|tree| !tree.is_empty())
    {
        let painted =
            look.scene.elements().iter().filter(|it| it.source.reads_pixels() && it.is_showing());
        let painted = painted.cloned().collect();
        look.scene.set_tree(tree, options.allows(Engine::Tree));
        look.scene.keep_painted(painted);
        (look.tree_hints, look.icons_recognised) = (whole, false);
    }
    look.shows_hidden |= options.hidden;
    look.hits.clear();
    Ok(true)
}
