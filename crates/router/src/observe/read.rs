//! `read`: all that an element says.

use tokio::time::Instant;
use waypost_core::{Element, Engine, ErrorCode, Hints, Rect, Role, States, ancestors};

use crate::locate::{self, Look};
use crate::runtime::Call;
use crate::types::{Failure, Outcome, Result};
use crate::wait::Control;

/// The text of `elements` in reading order, a line for each row.
fn lines(mut elements: Vec<&Element>) -> String {
    elements.sort_by_key(|element| element.bounds.center().y);
    let mut rows: Vec<Vec<&Element>> = Vec::new();
    for element in elements {
        match rows.last_mut() {
            Some(row)
                if element.bounds.center().y < row[0].bounds.bottom()
                    && element.bounds.y < row[0].bounds.center().y =>
            {
                row.push(element)
            }
            _ => rows.push(vec![element]),
        }
    }
    let line = |mut row: Vec<&Element>| {
        row.sort_by_key(|element| element.bounds.x);
        row.iter()
            .map(|element| element.value.as_deref().unwrap_or(&element.name).trim())
            .collect::<Vec<_>>()
            .join("  ")
    };
    rows.into_iter().map(line).collect::<Vec<_>>().join("\n")
}

/// The text in `areas` by the stronger reader; `None` when it is missing, fails or is too slow.
async fn transcript(call: &Call, look: &mut Look, areas: &[Rect]) -> Result<Option<Vec<Element>>> {
    let reader = &call.shared.vision.text;
    if !reader.is_backed() {
        return Ok(None);
    }
    let (capture, began) = (locate::capture(call, look).await?, Instant::now());
    match reader.transcribe(capture, areas, call.deadline.share(80)).await {
        Ok(reading) => {
            look.route.add(Engine::Ocr, Outcome::Read, reading.notes.join("; "), began);
            Ok(Some(reading.elements))
        }
        Err(error) => {
            look.route.add(Engine::Ocr, Outcome::Failed, &error.message, began);
            call.note(format!("this is the first reader's text: {error}"));
            Ok(None)
        }
    }
}

/// The name of `element`; for a painted label, as the stronger reader spells it.
async fn spelling(call: &Call, look: &mut Look, element: Element) -> Result<String> {
    if element.source != Engine::Ocr {
        return Ok(element.name);
    }
    let line = element.words.iter().fold(element.bounds, |all, word| all.union(word.bounds));
    let again = transcript(call, look, &[line]).await?.unwrap_or_default();
    let same = again.into_iter().find(|again| again.bounds.iou(line) > 0.7);
    Ok(same.map_or(element.name, |again| again.name))
}

/// Adds the text that is painted in `area`, where the tree is blind or pixels are forced.
async fn read_painted(call: &Call, look: &mut Look, area: Rect) -> Result<()> {
    let areas = match look.options.via {
        None => look.scene.blind_areas(),
        Some(via) if via.reads_pixels() => look.scene.regions.iter().map(|it| it.bounds).collect(),
        Some(_) => Vec::new(),
    };
    let areas: Vec<_> = areas.iter().filter_map(|it| it.intersection(area)).collect();
    if areas.is_empty() {
        return Ok(());
    }
    look.hits.clear();
    locate::read_text(call, look, &areas, &Hints::default()).await?;
    if let Some(elements) = transcript(call, look, &areas).await? {
        look.scene.merge_pixels(elements, false);
    }
    Ok(())
}

/// The text of what is inside `elements[outer]`, which is at `area`.
fn text_inside(elements: &[Element], outer: usize, area: Rect) -> String {
    let is_inside = |index: usize| {
        let inner = &elements[index];
        if inner.source.reads_pixels() {
            inner.window == elements[outer].window && area.contains(inner.bounds.center())
        } else {
            ancestors(elements, index).any(|above| above == outer)
        }
    };
    let says_something = |index: usize| {
        let (inner, name) = (&elements[index], &elements[index].name);
        let repeats = ancestors(elements, index)
            .any(|above| elements[above].role.is_control() && elements[above].name == *name);
        inner.is_showing()
            && !inner.role.is_generic()
            && inner.role != Role::ScrollBar
            && !inner.is(States::PASSWORD)
            && !inner.value.as_deref().unwrap_or(name).is_empty()
            && !repeats
    };
    let wanted = (0..elements.len()).filter(|&index| is_inside(index) && says_something(index));
    lines(wanted.map(|index| &elements[index]).collect())
}

pub(super) fn ensure_readable(element: &Element) -> Result<()> {
    if element.is(States::PASSWORD) {
        return Err(Failure::new(ErrorCode::PermissionDenied, "a password field is never read"));
    }
    Ok(())
}

/// The control's value, its name, or the text of what is inside it.
pub(super) async fn text_of(call: &Call, control: &mut Control) -> Result<String> {
    use Role::{Image, List, Row, StatusBar, Table, Toolbar, Tree};
    let element = control.element.clone();
    ensure_readable(&element)?;
    let is_container = element.role.is_generic()
        || matches!(element.role, Table | List | Tree | Row | StatusBar | Toolbar | Image);
    let painted_field = element.source.reads_pixels() && element.role.takes_value();
    let value = control.refreshed(call).await.unwrap_or(element.clone()).value;
    let may_be_empty = element.role.takes_value() || element.role == Role::Cell;
    if let Some(value) = value.filter(|value| may_be_empty || !value.is_empty()) {
        return Ok(value);
    } else if !is_container && !painted_field && !element.name.is_empty() {
        return spelling(call, &mut control.look, element).await;
    }
    locate::learn_secrets(call, &mut control.look).await;
    read_painted(call, &mut control.look, element.bounds).await?;
    let text = text_inside(control.scene().elements(), control.hit.index, element.bounds);
    Ok(if text.is_empty() && !painted_field { element.name } else { text })
}
