//! `type`: keys into a field, in place of its text or at its end.

use waypost_core::{Action, Chord, Element, Error, Key, Performed, Role, Selector, States};

use super::Transaction;
use super::documents::replace_text_range;
use super::focus::{give_focus, keyboard};
use super::keyboard::{FocusWitness, Keyboard};
use super::paste::type_or_paste;
use super::pipeline::{Ready, ready};
use super::prove::{self, Baseline, Watch};
use crate::locate::Query;
use crate::runtime::Call;
use crate::scene::controls::is_number;
use crate::types::{Effect, Reply, Result};
use crate::wait::{Control, Needs};

/// The most characters that one call types or sets.
const MAX_TEXT: usize = 100_000;

/// `text` with its line ends as `\n`, if it can be typed.
pub fn typable(text: &str) -> Result<String> {
    if text.chars().count() > MAX_TEXT {
        return Err(Error::invalid(format!("the text is longer than {MAX_TEXT} characters")).into());
    }
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    if let Some(control) = text.chars().find(|&c| c.is_control() && c != '\n' && c != '\t') {
        let why = format!("the text holds the control character {control:?}; use press for keys");
        return Err(Error::invalid(why).into());
    }
    Ok(text)
}

/// Whether it holds a text that can be selected and replaced.
pub(super) fn is_field(element: &Element) -> bool {
    (element.is(States::EDITABLE) || element.role.takes_value())
        && !matches!(element.role, Role::Cell | Role::Terminal | Role::Window | Role::Dialog)
}

pub(super) fn takes_text(element: &Element) -> bool {
    let is_surface = element.role.is_generic()
        || matches!(element.role, Role::Terminal | Role::Cell | Role::Table | Role::Image);
    let is_painted_text = element.source.reads_pixels() && !element.role.is_control();
    is_field(element) && element.role != Role::Slider || is_surface || is_painted_text
}

/// The control's whole value, where it can be read back.
pub(super) async fn value_of(call: &Call, control: &Control) -> Option<String> {
    if control.element.is(States::PASSWORD) || control.element.role == Role::Terminal {
        return None;
    }
    control.refreshed(call).await?.value
}

/// Puts the caret at the end of the focused control's text, or clears the way for a new text.
async fn place_caret(
    call: &Call,
    ready: &Ready,
    keyboard: &mut Keyboard<'_>,
    append: bool,
) -> Result<()> {
    let element = &ready.control.element;
    let is_paragraph = element.role == Role::Text && !element.is(States::WEB);
    let chords = if !is_field(element) {
        Vec::new()
    } else if append {
        vec![Chord::end_of_text(element.is(States::MULTILINE) && element.role != Role::Text)]
    } else if element.source.reads_pixels() {
        Chord::select_line()
    } else if !is_paragraph {
        vec![Chord::select_all()]
    } else if ready.perform(call, Action::SetValue(String::new())).await? == Performed::Declined {
        // Select-all in a paragraph would take its whole document.
        return Err(
            Error::unsupported("this paragraph cannot be replaced; append to it instead").into()
        );
    } else {
        Vec::new()
    };
    for chord in chords {
        keyboard.chord(chord).await?;
    }
    Ok(())
}

/// A control that has been typed into.
pub(super) struct Typed {
    pub(super) ready: Ready,
    /// How things were once it had the focus.
    pub(super) baseline: Baseline,
}

/// Focuses the control, types `text` and then presses `closing`, which commits it.
pub(super) async fn type_into(
    transaction: &mut Transaction<'_>,
    query: &Query,
    target: Ready,
    text: &str,
    append: bool,
    closing: &[Key],
) -> Result<Typed> {
    let call = transaction.call;
    if !takes_text(&target.control.element) {
        return Err(Error::unsupported(format!("{} takes no text", target.control)).into());
    }
    let (ready, witness) = give_focus(transaction, query, target).await?;
    type_at_focus(call, ready, witness, text, append, closing).await
}

/// Like [`type_into`], for a control that has just been given the focus.
pub(super) async fn type_at_focus(
    call: &Call,
    ready: Ready,
    witness: FocusWitness,
    text: &str,
    append: bool,
    closing: &[Key],
) -> Result<Typed> {
    let (element, look) = (&ready.control.element, &ready.control.look);
    let mut keyboard = keyboard(call, &ready, witness);
    place_caret(call, &ready, &mut keyboard, append).await?;
    prove::wait_for_app(call, &look.scene.scope).await;
    let mut baseline = Baseline::observe(call, look, element.source).await;
    baseline.refresh_witness(call).await;
    if text.is_empty() && !append && is_field(element) && element.role != Role::Text {
        keyboard.chord(Chord::plain(Key::Backspace)).await?;
    }
    type_or_paste(call, &ready, &mut keyboard, text).await?;
    for &key in closing {
        keyboard.chord(Chord::plain(key)).await?;
    }
    Ok(Typed { ready, baseline })
}

/// Deletes what the field has added after `text`, as inline completion does. That is selected, so
/// Delete removes it; where it is not, the caret is at the end and the key does nothing.
pub(super) async fn drop_completion(call: &Call, ready: &Ready, text: &str) -> Result<()> {
    let (element, scope) = (&ready.control.element, &ready.control.scene().scope);
    if text.is_empty() || element.is(States::PASSWORD | States::MULTILINE) {
        return Ok(());
    }
    let now = prove::read_back(call, scope, element, |_| true).await.and_then(|it| it.value);
    let now = now.unwrap_or_default().to_lowercase();
    if now
        .strip_prefix(&text.to_lowercase())
        .is_some_and(|rest| rest.contains(char::is_alphanumeric))
    {
        let witness = FocusWitness::Engine(element.clone().into());
        keyboard(call, ready, witness).chord(Chord::plain(Key::Delete)).await?;
    }
    Ok(())
}

/// The reply once `text` has been typed into a painted field, with `effect` as seen in its pixels. A
/// field may scroll or mask its text, and a reader may err, so another reading is no failure.
pub(super) async fn read_painted_back(
    call: &Call,
    ready: &Ready,
    effect: Effect,
    text: &str,
) -> Reply {
    let (scope, field) = (&ready.control.scene().scope, &ready.control.element);
    let shows_it = |now: &Element| now.value.as_deref().is_some_and(|it| is_shown_as(it, text));
    let now = prove::read_back_painted(call, scope, field, text, shows_it).await;
    if now.as_ref().is_some_and(shows_it) {
        return ready.reply(call, Effect::Confirmed).await;
    }
    // A mask is read as a row of like letters, or as none.
    let is_readable = |it: &String| it.chars().any(|c| !it.starts_with(c) && c.is_alphanumeric());
    let text = now.and_then(|it| it.value).filter(|it| is_readable(it) || is_number(it));
    if text.is_some() {
        call.note("the field's text was read from pixels by OCR, and may be misread");
    }
    Reply { text, ..ready.reply(call, effect).await }
}

/// Whether a painted field that is read as `shown` holds `text`. A number may have gained a unit.
fn is_shown_as(shown: &str, text: &str) -> bool {
    let value = |it: &str| it.trim_end_matches(|c: char| !c.is_ascii_digit()).parse::<f64>().ok();
    let is_same_number = is_number(shown) && text.parse().is_ok_and(|it| value(shown) == Some(it));
    is_same_number || shown.split_whitespace().eq(text.split_whitespace())
}

pub(crate) async fn type_text(
    transaction: &mut Transaction<'_>,
    selector: Selector,
    text: &str,
    append: bool,
) -> Result<Reply> {
    let call = transaction.call;
    let query = Query::new(call, selector).await?.for_field();
    let target = ready(transaction, &query, Needs::FILL).await?;
    let element = target.control.element.clone();
    if let Some(range) = &element.text_range {
        let kept = if append { range.text.as_str() } else { "" };
        return replace_text_range(call, &target, &format!("{kept}{text}")).await;
    }
    // Enter and Tab may submit the form or leave the field, so its value then proves nothing.
    let is_editor = element.is(States::MULTILINE) && element.role == Role::Textbox;
    let leaves = text.contains('\t') || text.contains('\n') && !is_editor;
    let old = if leaves || element.role == Role::Cell {
        None
    } else {
        value_of(call, &target.control).await
    };
    let Typed { ready, baseline } =
        type_into(transaction, &query, target, text, append, &[]).await?;
    let watch = async || prove::effect(call, &ready.guard, &baseline, Watch::KEYS).await;
    if element.source.reads_pixels() && is_field(&element) && !leaves && !append {
        return Ok(read_painted_back(call, &ready, watch().await, text).await);
    }
    let Some(old) = old else { return Ok(ready.reply(call, watch().await).await) };
    let expected = if append { format!("{old}{text}") } else { text.into() };
    drop_completion(call, &ready, &expected).await?;
    let holds = |now: &Element| now.value.as_ref() == Some(&expected);
    let read =
        || prove::read_back(call, &ready.control.scene().scope, &ready.control.element, holds);
    let mut now = read().await;
    // Writing would lose the formatting of a text that was to be kept.
    let may_rewrite = is_editor && call.screen.garbles_keys() && expected == text;
    if may_rewrite
        && now.as_ref().is_some_and(|it| it.value.as_ref() != Some(&old) && !holds(it))
        && ready.perform(call, Action::SetValue(text.into())).await? != Performed::Declined
    {
        call.note("the editor garbled the keys, so the text was then written as its value");
        now = read().await;
    }
    match now.and_then(|now| now.value) {
        None => Ok(ready.reply(call, watch().await).await),
        Some(now) if now == expected => Ok(ready.reply(call, Effect::Confirmed).await),
        Some(now) if now != old => {
            Ok(Reply { text: Some(now), ..ready.reply(call, Effect::Changed).await })
        }
        // A code editor paints its text itself, and keeps its field only to receive keys.
        Some(_) if is_editor && watch().await == Effect::Changed => {
            Ok(ready.reply(call, Effect::Changed).await)
        }
        Some(now) => Err(Error::failed(format!(
            "{} did not take the text, and still holds {now:?}",
            ready.control
        ))
        .into()),
    }
}
