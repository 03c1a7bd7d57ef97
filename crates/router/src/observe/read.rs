//! `read`: all that an element says.

use futures_util::future::join_all;
use tokio::time::Instant;
use waypost_core::{Element, Engine, ErrorCode, Hints, Rect, Role, States};

use super::table;
use crate::locate::{self, Look};
use crate::runtime::Call;
use crate::scene::prose;
use crate::types::{Failure, Outcome, Reply, Result};
use crate::wait::Control;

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

/// The text that is painted in `area`, whatever the tree says of that.
async fn read_pixels(call: &Call, look: &mut Look, area: Rect) -> Result<Vec<Element>> {
    if let Some(elements) = transcript(call, look, &[area]).await? {
        return Ok(elements);
    }
    look.hits.clear();
    locate::read_text(call, look, &[area], &Hints::default()).await?;
    let is_painted = |it: &&Element| it.source.reads_pixels() && area.contains(it.bounds.center());
    Ok(look.scene.elements().iter().filter(is_painted).cloned().collect())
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

pub(super) fn ensure_readable(element: &Element) -> Result<()> {
    if element.is(States::PASSWORD) {
        return Err(Failure::new(ErrorCode::PermissionDenied, "a password field is never read"));
    }
    Ok(())
}

/// The text inside an element of a page with its own spacing, where its engine can give that.
async fn exact_text(call: &Call, control: &Control, element: &Element) -> Option<String> {
    let (owner, scope) = (call.engines.owner_of_node(element)?, &control.scene().scope);
    owner.text(scope, element, call.deadline.share(50)).await.filter(|it| !it.trim().is_empty())
}

/// What shows inside the control, piece by piece, with what only pixels show.
pub(super) async fn pieces(call: &Call, control: &mut Control) -> Result<Vec<Element>> {
    locate::learn_secrets(call, &mut control.look).await;
    read_painted(call, &mut control.look, control.element.bounds).await?;
    let (elements, outer) = (control.scene().elements(), control.hit.index);
    let mut pieces = prose::pieces(elements, outer, control.element.bounds);
    let blocks = prose::blocks(elements, outer, &pieces);
    let texts = join_all(blocks.iter().map(|it| exact_text(call, control, &elements[it.0]))).await;
    let mut whole_blocks = Vec::new();
    for ((block, parts), text) in blocks.into_iter().zip(texts).filter(|it| it.1.is_some()) {
        pieces.retain(|it| !parts.contains(it));
        whole_blocks.push(Element { value: text, ..elements[block].clone() });
    }
    let trimmed = |at: usize| {
        let piece = &elements[at];
        Element { value: Some(prose::said_by(piece).trim().into()), ..piece.clone() }
    };
    Ok(pieces.into_iter().map(trimmed).chain(whole_blocks).collect())
}

/// The reply with `text`, which was made of `pieces`. It says so if any was read from pixels.
pub(super) async fn reply(
    call: &Call,
    control: &Control,
    text: String,
    pieces: &[Element],
) -> Reply {
    let painted: Vec<_> = pieces.iter().filter(|it| it.source.reads_pixels()).collect();
    if !painted.is_empty() {
        let share = if painted.len() == pieces.len() { "this text" } else { "some of this text" };
        call.note(format!("{share} was read from pixels by OCR, and may be misread"));
    }
    let mut reply = Reply { text: Some(text), ..control.reply(call).await };
    if let (Some(element), Some(first)) = (&mut reply.element, painted.first()) {
        let least = painted.iter().filter_map(|it| it.confidence).fold(1.0, f32::min);
        (element.source, element.confidence) =
            (first.source, (f64::from(least) * 100.0).round() / 100.0);
    }
    reply
}

/// What a code editor or a page's terminal shows. Its hidden field has only some of that, or none.
async fn read_editor(call: &Call, control: &mut Control, value: String) -> Result<Reply> {
    call.note("an editor gives only the lines that it has drawn");
    let text = exact_text(call, control, &control.element).await.unwrap_or(value);
    if !text.is_empty() || control.look.options.via.is_some() {
        return Ok(reply(call, control, text, &[]).await);
    }
    let area = control.element.bounds;
    locate::learn_secrets(call, &mut control.look).await;
    let painted = read_pixels(call, &mut control.look, area).await?;
    Ok(reply(call, control, prose::lines(&painted), &painted).await)
}

/// The control's value, its name, or the text of what is inside it.
pub(super) async fn read(call: &Call, control: &mut Control) -> Result<Reply> {
    use Role::{Image, List, Row, StatusBar, Table, Toolbar, Tree};
    let element = control.element.clone();
    ensure_readable(&element)?;
    let is_container = element.role.is_generic()
        || matches!(element.role, Table | List | Tree | Row | StatusBar | Toolbar | Image);
    let painted_field = element.source.reads_pixels() && element.role.takes_value();
    let value = control.refreshed(call).await.unwrap_or(element.clone()).value;
    if let Some(value) = value.clone().filter(|_| painted_field) {
        return Ok(reply(call, control, value, &[element]).await);
    }
    let may_be_empty = element.role.takes_value() || element.role == Role::Cell;
    if element.role == Role::Textbox && element.is(States::HAS_FACE) {
        return read_editor(call, control, value.unwrap_or_default()).await;
    } else if let Some(value) = value.filter(|value| may_be_empty || !value.is_empty()) {
        return Ok(reply(call, control, value, &[]).await);
    } else if !is_container && !painted_field && !element.name.is_empty() {
        let is_prose = element.role == Role::Text && element.is(States::WEB);
        let exact = if is_prose { exact_text(call, control, &element).await } else { None };
        let text = match exact {
            Some(text) => text,
            None => spelling(call, &mut control.look, element.clone()).await?,
        };
        return Ok(reply(call, control, text, &[element]).await);
    } else if element.role == Table && element.is(States::TRUNCATED) {
        // A sheet lists no cells, and would pass for a picture.
        return table::read_rows(call, control, None).await;
    } else if matches!(element.role, Table | Tree) {
        call.note("this is what is in view; `read --table` gives every row");
    }
    let pieces = pieces(call, control).await?;
    let text =
        if pieces.is_empty() && !painted_field { element.name } else { prose::lines(&pieces) };
    Ok(reply(call, control, text, &pieces).await)
}
