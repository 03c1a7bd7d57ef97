//! `set` where only pixels show the control: a box is clicked, a list is opened, a field is typed in.

use std::sync::Arc;
use std::time::Duration;

use waypost_core::{
    Capture, Chord, Element, Error, ErrorCode, Hints, Key, Rect, Role, Selector, WindowKind, text,
};

use super::toggle;
use crate::act::click::commit_click;
use crate::act::focus::{give_focus, keyboard, shows_caret};
use crate::act::keyboard::FocusWitness;
use crate::act::list::{Closed, escape};
use crate::act::pipeline::{Ready, ready_by};
use crate::act::prove::{self, Watch};
use crate::act::typing::{Typed, read_painted_back, type_at_focus};
use crate::act::{Transaction, option};
use crate::locate::{self, Query};
use crate::runtime::Call;
use crate::scene::Scene;
use crate::scene::controls::is_number;
use crate::types::{Effect, Failure, Reply, Result};
use crate::wait::{Backoff, Needs};

/// How long a drop-down box gets to paint its list.
const OPENING: Duration = Duration::from_secs(2);

/// What a click on a drop-down box or a field has brought up.
enum Opened {
    Nothing,
    /// A list in a window of its own.
    Window,
    /// A list that is painted in the box's window, with the texts that came with it.
    Painted(Vec<Element>),
}

async fn has_opened_window(call: &Call, ready: &Ready) -> Result<bool> {
    let stack = call.screen.windows().await?;
    Ok(ready.baseline.opened(&stack).any(|it| it.kind == WindowKind::Menu))
}

/// The texts in the box's window, outside the box, that were not painted before it was clicked.
async fn new_texts(call: &Call, ready: &Ready, before: &Capture) -> Result<Vec<Element>> {
    let (window, own) = (ready.control.window().bounds, ready.control.element.bounds);
    let column = Rect::new(own.x, window.y, own.width, window.height);
    let now = Arc::new(call.screen.capture(before.area).await?);
    let has_changed =
        column.without(own.grow(6)).into_iter().any(|it| now.differs_within(before, it));
    let Some(reader) = call.engines.pixels.first().filter(|_| has_changed) else {
        return Ok(Vec::new());
    };
    let hints = Hints::default();
    let mut texts = reader.detect(now.clone(), &[window], &hints, call.deadline).await?.elements;
    texts.retain(|it| now.likeness(before, it.bounds) < 0.9);
    Ok(texts)
}

/// Waits for a list that shows `option`. Other texts may be the late repaint of an earlier action.
async fn opened(call: &Call, ready: &Ready, option: &str) -> Result<Opened> {
    let mut backoff = Backoff::new(call, call.deadline.share(40).capped(OPENING));
    loop {
        locate::until_still(call, ready.control.window().bounds, call.deadline).await?;
        if has_opened_window(call, ready).await? {
            return Ok(Opened::Window);
        }
        let texts = match ready.baseline.picture() {
            Some(before) => new_texts(call, ready, before).await?,
            None => Vec::new(),
        };
        let has_option = texts.iter().any(|it| text::fold(&it.name).contains(&text::fold(option)));
        if has_option && texts.len() > 1 || !backoff.sleep().await {
            return Ok(if texts.len() > 1 { Opened::Painted(texts) } else { Opened::Nothing });
        }
    }
}

/// Clicks `option` among the `entries` of a painted list, or closes the list.
async fn pick_painted(
    transaction: &mut Transaction<'_>,
    owner: &Ready,
    entries: Vec<Element>,
    option: &str,
) -> Result<()> {
    let call = transaction.call;
    let places: Vec<_> = entries.iter().map(|it| it.bounds).collect();
    let is_entry = move |scene: &Scene, at: usize| {
        let element = &scene.elements()[at];
        element.source.reads_pixels()
            && places.iter().any(|it| it.contains(element.bounds.center()))
    };
    let query = Query::new(call, Selector::literal(option)).await?.among(is_entry);
    let needs = Needs { patient: false, ..Needs::OPTION };
    let deadline = call.deadline.share(80);
    match ready_by(transaction, &query, needs, deadline, deadline).await {
        Ok(entry) => commit_click(call, &entry).await,
        Err(mut failure) => {
            escape(call, owner).await?;
            if failure.code == ErrorCode::NotFound {
                let (name, shown) = (&owner.control.element.name, option::in_words(&entries));
                failure.message = format!("the list {name:?} has no option {option:?}: {shown}");
            }
            Err(failure)
        }
    }
}

/// The reply once an option has been clicked. A narrow box cuts its text short.
async fn prove_choice(call: &Call, ready: &Ready, option: &str) -> Result<Reply> {
    let (control, scope) = (&ready.control, &ready.control.scene().scope);
    let says =
        |it: &Element, text: &str| it.value.as_deref().map(text::fold) == Some(text::fold(text));
    let is_right = |now: &Element| says(now, option);
    let now = prove::read_back_painted(call, scope, &control.element, option, is_right).await;
    let old = control.element.value.as_deref().filter(|it| !it.is_empty());
    match now {
        Some(now) if is_right(&now) => Ok(ready.reply(call, Effect::Confirmed).await),
        Some(now) if old.is_some_and(|old| says(&now, old) && !is_cut_from(old, option)) => {
            let why =
                format!("{control} did not take the value, and holds {:?}", old.unwrap_or(""));
            Err(Error::failed(why).into())
        }
        now => Ok(Reply {
            text: now.and_then(|it| it.value),
            ..ready.reply(call, Effect::Changed).await
        }),
    }
}

fn is_cut_from(shown: &str, option: &str) -> bool {
    text::fold(option).starts_with(text::bare(&text::fold(shown)))
}

/// Whether a field's text has left its middle for its start, as when a button becomes an editor.
/// A selection that comes or goes repaints it as well, and moves nothing.
fn text_has_jumped(before: &Capture, now: &Capture, field: Rect) -> bool {
    let Rect { x, y, width, height, .. } = field.grow(-3);
    let span = |from: i32, to: i32| {
        Rect::new(x + width * from / 100, y, width * (to - from) / 100, height)
    };
    let has_ink = |picture: &Capture, part| picture.edge_count(part) > 8;
    has_ink(before, span(35, 65))
        && !has_ink(before, span(14, 22))
        && has_ink(now, span(0, 22))
        && now.likeness(before, span(0, 100)) < 0.3
}

/// The key that makes a field keep a number. One that became an editor only on the click stays one
/// until Enter. In any other, Enter could press a default button.
async fn committing_key(call: &Call, ready: &Ready) -> Result<Key> {
    let is_main = ready.control.window().kind == WindowKind::Normal;
    let Some(before) = ready.baseline.picture().filter(|_| is_main) else { return Ok(Key::Tab) };
    let now = call.screen.capture(before.area).await?;
    Ok(if text_has_jumped(before, &now, ready.control.element.bounds) {
        Key::Enter
    } else {
        Key::Tab
    })
}

async fn fill(call: &Call, ready: Ready, witness: FocusWitness, value: &str) -> Result<Reply> {
    let holds_number = ready.control.element.value.as_deref().is_some_and(is_number);
    let commit = if holds_number && is_number(value) || ready.control.element.role == Role::Combobox
    {
        Some(committing_key(call, &ready).await?)
    } else {
        None
    };
    let Typed { ready, baseline } = type_at_focus(call, ready, witness, value, false, &[]).await?;
    let effect = prove::effect(call, &ready.guard, &baseline, Watch::KEYS).await;
    if let Some(key) = commit {
        keyboard(call, &ready, FocusWitness::None).chord(Chord::plain(key)).await?;
        prove::wait_for_app(call, &ready.control.scene().scope).await;
        locate::until_still(call, ready.control.element.bounds, call.deadline).await?;
    }
    let reply = read_painted_back(call, &ready, effect, value).await;
    let why = match &reply.text {
        Some(now) if commit.is_some() && is_number(now) => {
            format!("did not take the value, and shows {now:?}")
        }
        _ if reply.effect == Some(Effect::NoneSeen) && !value.is_empty() => {
            "did not show the text".into()
        }
        _ => return Ok(reply),
    };
    Err(Error::failed(format!("{} {why}", ready.control)).into())
}

fn ensure_settable(target: &Ready, value: &str) -> Result<()> {
    let (control, element) = (&target.control, &target.control.element);
    let may_mean_a_box = toggle::state(value).is_some()
        && value.trim().parse::<u8>().is_err()
        && !control.hit.labels_field
        && !element.is_recognised();
    let why = match element.role {
        Role::Textbox | Role::Combobox if !may_mean_a_box => return Ok(()),
        Role::Slider => {
            format!("pixels do not tell the range of {control}; drag it, or press its arrow keys")
        }
        _ => format!(
            "pixels show no field or box for {:?}; click it, or add role:textbox if it is a field",
            element.name
        ),
    };
    Err(Error::unsupported(why).into())
}

pub(super) async fn set(
    transaction: &mut Transaction<'_>,
    query: &Query,
    target: Ready,
    value: &str,
) -> Result<Reply> {
    let (call, element) = (transaction.call, &target.control.element);
    if element.is_recognised() && element.is_toggle() {
        return toggle::set(call, &target, value).await;
    }
    ensure_settable(&target, value)?;
    let is_list = element.role == Role::Combobox;
    if is_list && element.value.as_deref() == Some(value) {
        return Ok(target.reply(call, Effect::Confirmed).await);
    }
    let closed = Closed::note(call, &target.control, false).await?;
    let (ready, witness) = if is_list {
        commit_click(call, &target).await?;
        let area = element.bounds;
        (target, FocusWitness::Pixels(area))
    } else {
        give_focus(transaction, query, target).await?
    };
    // A drop-down box may look like a field until it is clicked, and a field may have an arrow.
    let opened = if is_list {
        opened(call, &ready, value).await?
    } else if has_opened_window(call, &ready).await? {
        Opened::Window
    } else {
        Opened::Nothing
    };
    match opened {
        Opened::Window => option::pick(transaction, &ready, &closed, value).await?,
        Opened::Painted(entries) => pick_painted(transaction, &ready, entries, value).await?,
        Opened::Nothing if !is_list || shows_caret(call, &ready).await? => {
            return fill(call, ready, witness, value).await;
        }
        Opened::Nothing => {
            let why =
                format!("{} was clicked, and showed neither a list nor a caret", ready.control);
            return Err(Failure::new(ErrorCode::EngineFailed, why));
        }
    }
    prove_choice(call, &ready, value).await
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A field of 100 by 24 with a text of 20 pixels at `left`, perhaps selected.
    fn field(left: u32, is_selected: bool) -> Capture {
        Capture::of_image(image::RgbImage::from_fn(100, 24, |x, y| {
            let is_text = (left..left + 20).contains(&x) && (6..18).contains(&y);
            let level = if is_text && (x + y) % 3 == 0 { 230 } else { 30 };
            [if is_text && is_selected { 255 - level } else { level }; 3].into()
        }))
    }

    #[test]
    fn only_a_text_that_jumps_to_the_start_calls_for_enter() {
        let has_jumped = |before, now| text_has_jumped(&before, &now, Rect::new(0, 0, 100, 24));
        assert!(has_jumped(field(40, false), field(5, true)));
        assert!(!has_jumped(field(5, true), field(5, false)));
        assert!(!has_jumped(field(40, false), field(40, true)));
    }
}
