//! `paste`, and the paste and copy keys for other actions. The clipboard is only borrowed.

use std::time::Duration;

use tokio::time::Instant;
use waypost_core::{Chord, Element, Error, Key, Modifiers, Role, Selector, States, WindowKind};

use super::Transaction;
use super::documents::replace_text_range;
use super::focus::{give_focus, has_focus, keyboard};
use super::keyboard::{FocusWitness, Keyboard};
use super::pipeline::{Ready, ready};
use super::prove::{self, Baseline, Watch};
use super::typing::{is_field, takes_text, value_of};
use crate::locate::{self, Query};
use crate::runtime::Call;
use crate::runtime::clipboard::{self, Loan};
use crate::types::{Effect, Reply, Result};
use crate::wait::{Backoff, Needs};

/// How long an app that has handled the key gets to fetch or to fill the clipboard.
const EXCHANGE: Duration = Duration::from_secs(2);
/// A browser fetches once for the page's handler and again to insert. This long without a fetch
/// means that it is done.
const LAST_FETCH: Duration = Duration::from_millis(100);

/// What receives the keys: the control or, for a whole window, whatever has the focus in it.
fn receivers(ready: &Ready) -> impl Iterator<Item = &Element> {
    let element = &ready.control.element;
    let is_window = matches!(element.role, Role::Window | Role::Dialog | Role::Document);
    let all = ready.control.scene().elements().iter();
    all.filter(move |it| is_window && it.is(States::FOCUSED)).chain([element])
}

/// The shortcut with `letter`. In a terminal, Control and a letter belong to the program inside.
fn shortcut(ready: &Ready, letter: char) -> Chord {
    let mut modifiers = Modifiers::PRIMARY;
    if modifiers == Modifiers::CTRL && receivers(ready).any(|it| it.role == Role::Terminal) {
        modifiers |= Modifiers::SHIFT;
    }
    Chord::new(modifiers, Key::Char(letter))
}

fn is_password(ready: &Ready) -> bool {
    receivers(ready).any(|it| it.is(States::PASSWORD))
}

/// Presses the paste key, and waits until the app is done with the clipboard. Were that put back
/// any sooner, the app would paste what the user had copied.
async fn press_paste(
    call: &Call,
    ready: &Ready,
    keyboard: &mut Keyboard<'_>,
    loan: &Loan,
) -> Result<Effect> {
    let (control, scope) = (&ready.control, &ready.control.scene().scope);
    prove::wait_for_app(call, scope).await;
    let mut baseline = Baseline::observe(call, &control.look, control.element.source).await;
    baseline.refresh_witness(call).await;
    let (old, fetched_before) = (value_of(call, control).await, loan.times_fetched());
    keyboard.chord(shortcut(ready, 'v')).await?;
    prove::wait_for_app(call, scope).await;
    if fetched_before.is_none() {
        if old.is_some() {
            prove::read_back(call, scope, &control.element, |now| now.value != old).await;
        }
        let effect = prove::effect(call, &ready.guard, &baseline, Watch::KEYS).await;
        // The window may have closed, and then there is nothing to wait for.
        let _ = locate::until_still(call, control.window().bounds, call.deadline).await;
        return Ok(effect);
    }
    locate::catch_up(call, control.element.source, scope, call.deadline).await;
    let mut backoff = Backoff::new(call, call.deadline.share(80).capped(EXCHANGE));
    while loan.times_fetched() == fetched_before {
        if !backoff.sleep().await {
            let why =
                format!("{control} did not ask for the clipboard, so nothing was pasted; use type");
            return Err(Error::unsupported(why).into());
        }
    }
    let (mut fetched, mut since) = (loan.times_fetched(), Instant::now());
    let effect = prove::effect(call, &ready.guard, &baseline, Watch::KEYS).await;
    let mut backoff = Backoff::new(call, call.deadline.share(50).capped(EXCHANGE));
    loop {
        if loan.times_fetched() != fetched {
            (fetched, since) = (loan.times_fetched(), Instant::now());
        }
        if since.elapsed() >= LAST_FETCH || !backoff.sleep().await {
            return Ok(effect);
        }
    }
}

/// Pastes `text` at the caret of a control that has the focus, and says whether anything changed.
/// A password field gets keys instead. The error is `unsupported` only if nothing was pasted.
pub(super) async fn paste_at_focus(
    call: &Call,
    ready: &Ready,
    keyboard: &mut Keyboard<'_>,
    text: &str,
) -> Result<Effect> {
    let (element, is_one_line) = (&ready.control.element, !text.contains(['\n', '\t']));
    // Pixels do not say which fields hold passwords.
    if is_password(ready) || element.source.reads_pixels() && is_field(element) && is_one_line {
        if !is_one_line {
            return Err(Error::invalid("a password has no line break or tab").into());
        }
        call.note("the text was typed: what may be a password is never put on the clipboard");
        keyboard.text(text, true).await?;
        return Ok(ready.effect(call, Watch::KEYS).await);
    }
    let loan = Loan::of(call, &ready.guard, text).await?;
    let pasted = press_paste(call, ready, keyboard, &loan).await;
    loan.give_back(call).await;
    // A terminal that asks first fetches the text again on the answer. With the clipboard put back,
    // it would run whatever the user had copied.
    if pasted.is_ok() && receivers(ready).any(|it| it.role == Role::Terminal) {
        let stack = call.screen.windows().await?;
        if ready.baseline.opened(&stack).any(|it| it.kind == WindowKind::Dialog) {
            clipboard::set_text(call, &ready.guard, text).await?;
            call.note("the terminal asks before it pastes, so the text stays on the clipboard");
        }
    }
    pasted
}

/// Types `text` into a control that has the focus. Where the desktop has no key for some of it, each
/// such line is pasted, unless it may be a password.
pub(super) async fn type_or_paste(
    call: &Call,
    ready: &Ready,
    keyboard: &mut Keyboard<'_>,
    text: &str,
) -> Result<()> {
    // Pixels do not say which fields hold passwords.
    let is_secret = is_password(ready) || ready.control.element.source.reads_pixels();
    if is_secret || call.screen.can_type(text).await? {
        return keyboard.text(text, is_secret).await;
    }
    call.note("the keyboard layout lacks some of the text, which was pasted instead");
    for piece in text.split_inclusive(['\n', '\t']) {
        let (line, end) = piece.split_at(piece.trim_end_matches(['\n', '\t']).len());
        if call.screen.can_type(line).await? {
            keyboard.text(line, false).await?;
        } else if paste_at_focus(call, ready, keyboard, line).await? == Effect::NoneSeen {
            return Err(
                Error::failed(format!("{} did not take the pasted text", ready.control)).into()
            );
        }
        if !end.is_empty() {
            keyboard.let_text_arrive().await?;
            keyboard.text(end, false).await?;
            keyboard.release();
        }
    }
    Ok(())
}

/// What is selected in a control that has the focus, by way of the copy key; `None` if the app
/// copies nothing. A password field is never copied from.
pub(super) async fn copy_at_focus(
    call: &Call,
    ready: &Ready,
    keyboard: &mut Keyboard<'_>,
) -> Result<Option<String>> {
    if is_password(ready) {
        return Ok(None);
    }
    let loan = Loan::of(call, &ready.guard, "").await?;
    let copying = async {
        keyboard.chord(shortcut(ready, 'c')).await?;
        prove::wait_for_app(call, &ready.control.scene().scope).await;
        let mut backoff = Backoff::new(call, call.deadline.share(60).capped(EXCHANGE));
        loop {
            let text = clipboard::text(call, &ready.guard).await?.filter(|it| !it.is_empty());
            if text.is_some() || !backoff.sleep().await {
                return Ok(text);
            }
        }
    };
    let copied = copying.await;
    loan.give_back(call).await;
    copied
}

/// Pastes at the caret of a control that has the focus, and at the end of one that has not.
pub(crate) async fn paste(
    transaction: &mut Transaction<'_>,
    selector: Selector,
    text: &str,
) -> Result<Reply> {
    let call = transaction.call;
    let query = Query::new(call, selector).await?.for_field();
    let mut target = ready(transaction, &query, Needs::FILL).await?;
    let element = target.control.element.clone();
    if element.text_range.is_some() {
        return replace_text_range(call, &target, text).await;
    } else if !takes_text(&element) {
        return Err(Error::unsupported(format!("{} takes no text", target.control)).into());
    }
    locate::learn_secrets(call, &mut target.control.look).await;
    let keeps_caret = is_field(&element) && has_focus(call, &target).await? == Some(true);
    let (ready, witness) = if keeps_caret {
        (target, FocusWitness::Engine(element.clone().into()))
    } else {
        give_focus(transaction, &query, target).await?
    };
    let (control, mut keyboard) = (&ready.control, keyboard(call, &ready, witness));
    if is_field(&element) && !keeps_caret {
        let has_lines = element.is(States::MULTILINE) && element.role != Role::Text;
        keyboard.chord(Chord::end_of_text(has_lines)).await?;
    }
    let old = if is_field(&element) { value_of(call, control).await } else { None };
    let effect = paste_at_focus(call, &ready, &mut keyboard, text).await?;
    let Some(old) = old else { return Ok(ready.reply(call, effect).await) };
    // A code editor keeps its field only to receive keys, so that may never change.
    let is_editor = element.is(States::MULTILINE) && effect == Effect::Changed;
    let has_it = |now: &str| now != old && now.contains(text);
    let is_over = |now: &Element| now.value.as_deref().is_none_or(|it| it != old) || is_editor;
    let now = prove::read_back(call, &control.scene().scope, &control.element, is_over).await;
    match now.and_then(|now| now.value) {
        Some(now) if has_it(&now) => Ok(ready.reply(call, Effect::Confirmed).await),
        Some(now) if now != old => {
            Ok(Reply { text: Some(now), ..ready.reply(call, Effect::Changed).await })
        }
        // The text may have replaced a selection of the same text.
        Some(now) if !is_editor && !now.contains(text) => {
            Err(Error::failed(format!("{control} did not take the text, and still holds {now:?}"))
                .into())
        }
        _ => Ok(ready.reply(call, effect).await),
    }
}
