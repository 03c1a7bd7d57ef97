//! Turns a look's matches into one control, or into the reason why there is none.

use waypost_core::matcher::{Hit, Layer, Quality};
use waypost_core::{Element, Engine, ErrorCode, Hints, Rect, Role, Selector, WindowKind, text};

use super::{Control, Refusal};
use crate::locate::{self, CANDIDATES, Look};
use crate::runtime::Call;
use crate::scene::describe::Ranking;
use crate::scene::painted_field;
use crate::types::Result;

/// How many candidates a close call of `describe:` lists.
const BEST_DESCRIBED: usize = 5;
/// A reading may have gained or lost this many characters.
const MISREAD_CHARACTERS: usize = 2;
/// A window that hides more than this share of the target is blamed when nothing matches.
const LARGE_COVER: f64 = 0.1;

/// The elements whose reading is a close call, and that could change the answer.
fn close_calls(look: &Look, selector: &Selector) -> Vec<Element> {
    let lengths: Vec<_> =
        selector.hints().texts.iter().map(|text| text::fold(text).chars().count()).collect();
    let could_win = |&(index, element): &(usize, &Element)| {
        let length = element.name.chars().count();
        let could_be_whole = lengths.iter().any(|it| it.abs_diff(length) <= MISREAD_CHARACTERS);
        look.hits.first().is_none_or(|best| {
            let is_no_further = look.scene.layer(index) <= look.scene.layer(best.index);
            best.quality == Quality::Partial
                || best.doubtful
                || could_be_whole && !best.role_confirmed && is_no_further
        })
    };
    let doubtful = look.scene.elements().iter().enumerate().filter(|(_, it)| it.doubtful);
    doubtful.filter(could_win).map(|(_, element)| element.clone()).collect()
}

/// The likeliest reason why nothing matches, with the code that it calls for.
fn cause_of_miss(look: &Look, selector: &Selector) -> (ErrorCode, Option<String>) {
    let scene = &look.scene;
    if let Some(error) = &scene.tree_error {
        // Pixels can find text without a tree, so its absence is then only a part of the reason.
        let needs_tree = scene.elements().len() <= scene.scope.windows.len()
            && selector.hints().texts.is_empty();
        let why = Some(error.message.clone());
        match error.code {
            ErrorCode::Unresponsive | ErrorCode::Timeout => return (error.code, why),
            ErrorCode::PermissionDenied if needs_tree => return (error.code, why),
            ErrorCode::PermissionDenied => return (ErrorCode::NotFound, why),
            _ => {}
        }
    }
    let cover = scene.covers.iter().find(|(window, hidden)| {
        window.kind != WindowKind::Tooltip
            && scene.scope.window.bounds.share_inside(*hidden) > LARGE_COVER
    });
    if let Some((cover, _)) = cover.filter(|_| !scene.blind_areas().is_empty()) {
        (ErrorCode::Covered, Some(format!("the window {:?} stays over it", cover.title)))
    } else if scene.loading {
        (ErrorCode::NotFound, Some("its tree is still loading".into()))
    } else {
        (ErrorCode::NotFound, selector.suggestion().or_else(|| look.missing_engine.clone()))
    }
}

/// The refusal for a look in which nothing matches. The nearest names are its candidates.
pub(crate) fn not_found(look: Look, selector: &Selector) -> Refusal {
    let (code, why) = cause_of_miss(&look, selector);
    let why = why.map(|why| format!("; {why}")).unwrap_or_default();
    let message = format!(
        "nothing matches `{}` in {:?}{why}",
        selector.source(),
        look.scene.scope.window.title
    );
    let nearest = look.nearest(selector);
    Refusal::new(code, message, look, nearest)
}

/// Reads all the text around painted twins: their refs tell them apart by it.
pub(crate) async fn read_around_twins(call: &Call, look: &mut Look) -> Result<()> {
    let painted: Vec<_> =
        look.scene.elements().iter().filter(|it| it.source == Engine::Ocr).collect();
    // Controls are recognised among all the text.
    if look.scene.has_controls() {
        return Ok(());
    }
    let has_twin =
        |it: &&&Element| painted.iter().filter(|other| other.name == it.name).count() > 1;
    let windows = painted.iter().filter(has_twin).map(|it| look.scene.window(it.window).bounds);
    if let Some(area) = windows.reduce(Rect::union) {
        // This finds nothing, so it is no part of the route.
        let mut aside = look.clone();
        locate::read_text(call, &mut aside, &[area], &Hints::default()).await?;
        look.scene = aside.scene;
    }
    Ok(())
}

/// Where the painted element's text is. A field with a placeholder may have been taken for a button.
fn label_bounds(element: &Element) -> Rect {
    let words = element.words.iter().map(|word| word.bounds).reduce(Rect::union);
    words.filter(|_| element.is_recognised()).unwrap_or(element.bounds)
}

/// Puts the field that a painted label belongs to in place of the label.
async fn with_painted_field(call: &Call, mut control: Control) -> Result<Control, Refusal> {
    let capture = locate::capture(call, &mut control.look).await?;
    let (label, window) = (label_bounds(&control.element), control.window().bounds);
    if let Some(bounds) = painted_field::of_label(&capture, label, window) {
        control.element = Element {
            role: Role::Textbox,
            bounds,
            words: Vec::new(),
            aim: None,
            ..control.element
        };
    } else if control.hit.labels_field || painted_field::is_button(&capture, label, window) {
        return Err(Refusal::of(control, ErrorCode::NotFound, "has no field beside or below it"));
    }
    Ok(control)
}

/// Whether it is a control that can be set, and so no label of one.
fn holds_value(element: &Element) -> bool {
    element.role.takes_value() || element.is_recognised() && element.is_toggle()
}

/// Among painted namesakes, keeps those that label a field. A column's heading has a box below it
/// too, but no colon.
async fn keep_labels_of_fields(call: &Call, look: &mut Look, as_field: bool) -> Result<()> {
    let is_label = |hit: &Hit| {
        let element = &look.scene.elements()[hit.index];
        element.source.reads_pixels() && !holds_value(element) && (as_field || hit.labels_field)
    };
    if look.hits.len() < 2 || !look.hits.iter().all(is_label) {
        return Ok(());
    }
    let capture = locate::capture(call, look).await?;
    let has_field = |hit: &&Hit| {
        let label = look.scene.element_of(hit);
        let window = look.scene.window(label.window).bounds;
        painted_field::of_label(&capture, label_bounds(&label), window).is_some()
    };
    let mut labels: Vec<_> = look.hits.iter().filter(has_field).cloned().collect();
    let has_colon = |hit: &Hit| look.scene.elements()[hit.index].name.ends_with(':');
    if labels.iter().any(has_colon) {
        labels.retain(has_colon);
    }
    if !labels.is_empty() {
        look.hits = labels;
    }
    Ok(())
}

/// Whether a match has moved between the reading of its tree and now. The pixels may then have shown
/// it a second time, in its new place.
async fn may_be_seen_twice(call: &Call, look: &Look) -> bool {
    let [one, other] = &look.hits[..] else { return false };
    let mut pair = [one, other].map(|hit| &look.scene.elements()[hit.index]);
    pair.sort_by_key(|it| it.source.reads_pixels());
    let [node, painted] = pair;
    let owner = call.engines.owner_of_node(node).filter(|_| painted.source.reads_pixels());
    let Some(owner) = owner else { return false };
    let now = owner.refresh(&look.scene.scope, node, call.deadline).await;
    now.is_ok_and(|now| now.bounds != node.bounds && now.bounds.contains(painted.bounds.center()))
}

/// The look's one match. With `as_field`, a painted label stands for the field that it belongs to.
pub(crate) async fn require_unique(
    call: &Call,
    mut look: Look,
    selector: &Selector,
    as_field: bool,
) -> Result<Control, Refusal> {
    keep_labels_of_fields(call, &mut look, as_field).await.map_err(|it| look.explain(it))?;
    let (doubts, source) = (close_calls(&look, selector), selector.source());
    let mut rivals: Vec<_> =
        look.hits.iter().take(CANDIDATES).map(|hit| look.scene.element_of(hit)).collect();
    read_around_twins(call, &mut look).await.map_err(|failure| look.explain(failure))?;
    let is_undecided = |it: &&Ranking| {
        it.is_close_call()
            && (look.hits.is_empty() || look.hits.len() > 1 && !it.leaders.is_empty())
    };
    if let Some(ranking) = look.ranking.as_ref().filter(is_undecided) {
        let best = ranking.ranked.iter().take(BEST_DESCRIBED);
        let best = best.map(|it| look.scene.elements()[it.0].clone()).collect();
        let message = format!("`{source}` is a close call; use a candidate's ref, or say more");
        return Err(Refusal::new(ErrorCode::Ambiguous, message, look, best).about(source));
    }
    let hit = match &look.hits[..] {
        [] => return Err(not_found(look, selector)),
        [hit] if doubts.is_empty() && !hit.doubtful => hit.clone(),
        [hit] => {
            let own = look.scene.element_of(hit).bounds;
            rivals.extend(doubts.into_iter().filter(|it| it.bounds.intersection(own).is_none()));
            let why = match look.scene.elements()[hit.index].source {
                Engine::Gemini => "the model gave a place, and could not confirm that it is there",
                _ => "the text cannot be told apart for sure",
            };
            let message = format!("`{source}` is a close call: {why}");
            return Err(Refusal::new(ErrorCode::Ambiguous, message, look, rivals).about(source));
        }
        several => {
            let count = several.len();
            let message = format!(
                "`{source}` matches {count} elements; use a candidate's ref, or add role:, nth: or rightof:"
            );
            // A field's suggestions block a dialog and its window alike, and close a moment later.
            let may_settle = look.scene.loading
                || look.scene.layer(several[0].index) == Layer::Blocked
                || several[0].quality == Quality::Partial
                || may_be_seen_twice(call, &look).await;
            let refusal = Refusal::new(ErrorCode::Ambiguous, message, look, rivals).about(source);
            return Err(if may_settle { refusal } else { refusal.for_good() });
        }
    };
    let control = Control::new(look, hit);
    let is_label = control.element.source.reads_pixels() && !holds_value(&control.element);
    if is_label && (as_field || control.hit.labels_field) {
        return with_painted_field(call, control).await;
    }
    Ok(control)
}
