//! Recognises controls in pixels: all of a look's, or the one at a place.

use std::sync::Arc;

use tokio::time::Instant;
use waypost_core::{Capture, Element, Engine, Hints, Rect, Role, Scope, States};

use super::{Look, capture};
use crate::runtime::Call;
use crate::scene::controls::label;
use crate::types::Result;

/// How much around one control the recogniser is shown, across and down. It tells a tab or a menu's
/// item by its neighbours.
const SURROUNDINGS: (i32, i32) = (160, 56);

/// The areas in which only pixels tell the look what there is, without those inside another.
pub(super) fn painted_areas(look: &Look) -> Vec<Rect> {
    let areas = match look.options.via {
        None => look.scene.blind_areas(),
        Some(Engine::Ocr) => look.scene.regions.iter().map(|region| region.bounds).collect(),
        Some(_) => Vec::new(),
    };
    let is_repeated = |at: usize| {
        let windows = &look.scene.scope.windows;
        windows.iter().all(|it| it.bounds != areas[at])
            && areas[..at].iter().any(|outer| areas[at].share_inside(*outer) >= 1.0)
    };
    (0..areas.len()).filter(|&at| !is_repeated(at)).map(|at| areas[at]).collect()
}

async fn detect(call: &Call, picture: Arc<Capture>, areas: &[Rect]) -> Result<Vec<Element>> {
    let hints = Hints::default();
    Ok(call.engines.controls.detect(picture, areas, &hints, call.deadline).await?.elements)
}

/// Turns the painted text that the look has read into controls, and adds those that have none.
pub(crate) async fn recognise_controls(call: &Call, look: &mut Look) -> Result<()> {
    let areas = painted_areas(look);
    if areas.is_empty() || look.scene.has_controls() || !look.answered.contains(&Engine::Ocr) {
        return Ok(());
    }
    let began = Instant::now();
    let found = detect(call, capture(call, look).await?, &areas).await?;
    look.route.extend(Engine::Ocr, format!("controls recognised: {}", found.len()), began);
    look.scene.merge_controls(found);
    Ok(())
}

fn surroundings(bounds: Rect, window: Rect) -> Option<Rect> {
    let zoom = (bounds.height / 24).clamp(1, 3);
    let (across, down) = (SURROUNDINGS.0 * zoom, SURROUNDINGS.1 * zoom);
    let around = Rect::new(
        bounds.x - across,
        bounds.y - down,
        bounds.width + 2 * across,
        bounds.height + 2 * down,
    );
    around.intersection(window)
}

/// Whether the painted `text` is the label of a control that is clearly disabled.
pub(crate) async fn looks_disabled(call: &Call, look: &mut Look, text: &Element) -> Result<bool> {
    let is_known = text.role != Role::Text || look.scene.has_controls();
    let area = surroundings(text.bounds, look.scene.window(text.window).bounds);
    let Some(area) = area.filter(|_| !is_known && !text.words.is_empty()) else { return Ok(false) };
    let found = detect(call, capture(call, look).await?, &[area]).await?;
    // A field's grey placeholder is no sign, and its label is no control.
    let is_own = |it: &Element| it.words == text.words && it.is(States::DISABLED);
    Ok(label(found, &[text]).controls.iter().any(is_own))
}

/// The text that is painted in the field `was` now. A caret after it is left out.
async fn text_in(
    call: &Call,
    picture: Arc<Capture>,
    was: &Element,
    sought: &str,
) -> Option<String> {
    let hints = Hints {
        texts: Vec::from_iter((!sought.is_empty()).then(|| sought.into())),
        ..Hints::default()
    };
    let reader = call.engines.pixels.first()?;
    let read = reader.detect(picture, &[was.bounds], &hints, call.deadline).await.ok()?.elements;
    let field = Element { name: String::new(), aim: None, ..was.clone() };
    let text = label(vec![field], &read.iter().collect::<Vec<_>>()).controls.pop()?.value?;
    Some(text.trim_end_matches(['|', ' ']).into())
}

/// The painted control `was` with the state or the value that it shows now. `None` means that
/// pixels do not tell. `sought` is the value that is hoped for, which guides close readings.
pub(crate) async fn read_again(
    call: &Call,
    scope: &Scope,
    was: &Element,
    sought: &str,
) -> Option<Element> {
    let stack = call.screen.windows().await.ok()?;
    let then = scope.windows.iter().find(|it| Some(it.id) == was.window)?;
    let top = call.screen.window_at(was.bounds.center()).await.ok()??;
    if top.id != then.id || stack.iter().all(|it| (it.id, it.bounds) != (then.id, then.bounds)) {
        return None;
    }
    let area = surroundings(was.bounds, then.bounds)?;
    let picture = Arc::new(call.screen.capture(area).await.ok()?);
    if was.role.takes_value() {
        let value = text_in(call, picture, was, sought).await?;
        return Some(Element { value: Some(value), ..was.clone() });
    }
    let middle = was.aim.unwrap_or(was.bounds).center();
    let found = detect(call, picture, &[area]).await.ok()?;
    let now = found.iter().find(|it| it.role == was.role && it.bounds.contains(middle))?;
    (!now.is(States::STATE_UNKNOWN)).then(|| Element { states: now.states, ..was.clone() })
}
