//! `press`: chords, each sent only once the app has acted on the one before.

use std::time::Duration;

use waypost_core::{Chord, Engine, Error, Hints, Key, Modifiers, Role, Selector, Window};

use super::Transaction;
use super::focus::{ask_for_focus, has_focus};
use super::keyboard::{FocusWitness, Keyboard};
use super::pipeline::ready;
use super::prepare::activate;
use super::prove::{self, Baseline, Watch};
use crate::locate::{self, Look, LookOptions, Query};
use crate::runtime::{Call, HeldKeys, InputGuard};
use crate::types::{Effect, Failure, Reply, Result};
use crate::wait::Needs;

/// How long a command gets to show an effect before the next chord follows.
const BETWEEN_COMMANDS: Duration = Duration::from_millis(300);

/// Whether apps may queue what the chord does, so that a later key could overtake it.
fn is_command(chord: Chord) -> bool {
    !(chord.modifiers - Modifiers::SHIFT).is_empty()
        || matches!(chord.key, Some(Key::Enter | Key::Escape | Key::Function(_) | Key::Menu))
}

/// Waits until a command has had its effect, or has had its share of the time, and says which.
async fn await_command(
    call: &Call,
    guard: &InputGuard,
    look: &Look,
    before: &Baseline,
    chords_left: usize,
) -> Result<Effect> {
    let share = call.deadline.remaining() / 2 / chords_left.max(1) as u32;
    let watch = Watch { patience: share.min(BETWEEN_COMMANDS), ..Watch::KEYS };
    let effect = prove::effect(call, guard, before, watch).await;
    if effect == Effect::Changed && share >= BETWEEN_COMMANDS {
        // The window may have closed, and then there is nothing to wait for.
        let _ = locate::until_still(call, look.scene.scope.window.bounds, call.deadline).await;
    }
    Ok(effect)
}

async fn send_chords(
    call: &Call,
    guard: &InputGuard,
    look: &Look,
    window: &Window,
    witness: FocusWitness,
    chords: &[Chord],
) -> Result<Effect> {
    let mut keyboard = Keyboard::new(call, guard, &look.scene.scope, window, witness);
    let source = if look.dom.is_some() { Engine::Dom } else { Engine::Tree };
    let (mut baseline, mut effect) =
        (Baseline::observe(call, look, source).await, Effect::NoneSeen);
    for (sent, &chord) in chords.iter().enumerate() {
        keyboard.chord(chord).await.map_err(|failure| {
            let message = format!("{}; {sent} of {} keys were sent", failure.message, chords.len());
            Failure { message, ..failure }
        })?;
        keyboard.release();
        let chords_left = chords.len() - sent - 1;
        if chords_left > 0
            && is_command(chord)
            && await_command(call, guard, look, &baseline, chords_left).await? == Effect::Changed
        {
            effect = Effect::Changed;
            baseline = Baseline::observe(call, look, source).await;
            baseline.refresh_witness(call).await;
        }
    }
    if effect == Effect::Changed {
        prove::wait_for_app(call, &look.scene.scope).await;
        return Ok(effect);
    }
    Ok(prove::effect(call, guard, &baseline, Watch::KEYS).await)
}

/// Gives the keyboard to the one of the call's windows that takes keys now, such as a modal dialog.
async fn ready_for_keys(transaction: &mut Transaction<'_>) -> Result<(InputGuard, Look, Window)> {
    let call = transaction.call;
    let guard = transaction.lock_and_raise(call.deadline).await?;
    let look = locate::survey(call, &Hints::default(), LookOptions::of(call)).await?;
    transaction.begin_input(&guard, &look);
    let scene = &look.scene;
    let active = scene.scope.windows.iter().find(|it| it.active && !scene.is_aside(it.id));
    let window = scene.blocker().or(active).unwrap_or(&scene.scope.window);
    activate(call, &scene.scope, window).await?;
    let window = window.clone();
    Ok((guard, look, window))
}

pub(crate) async fn press(transaction: &mut Transaction<'_>, chords: &[Chord]) -> Result<Reply> {
    let (call, (guard, look, window)) = (transaction.call, ready_for_keys(transaction).await?);
    let effect = send_chords(call, &guard, &look, &window, FocusWitness::None, chords).await?;
    Ok(Reply { effect: Some(effect), ..look.reply(call) })
}

/// Types wherever the focus is, also in a menu or a window with no tree.
pub(crate) async fn type_at_window(transaction: &mut Transaction<'_>, text: &str) -> Result<Reply> {
    let (call, (guard, look, window)) = (transaction.call, ready_for_keys(transaction).await?);
    let baseline = Baseline::observe(call, &look, Engine::Tree).await;
    let mut keyboard = Keyboard::new(call, &guard, &look.scene.scope, &window, FocusWitness::None);
    keyboard.text(text, false).await?;
    let effect = prove::effect(call, &guard, &baseline, Watch::KEYS).await;
    Ok(Reply { effect: Some(effect), ..look.reply(call) })
}

/// Presses the keys of `chord` in the call's window, for later calls to let go.
pub(crate) async fn hold_keys(call: &Call, chord: Chord) -> Result<HeldKeys> {
    let (guard, ..) = ready_for_keys(&mut Transaction::new(call)).await?;
    let keys = call.screen.hold_keys(&guard, chord).await?;
    keys.ok_or_else(|| Error::invalid("there is no key to hold").into())
}

pub(crate) async fn press_in(
    transaction: &mut Transaction<'_>,
    selector: Selector,
    chords: &[Chord],
) -> Result<Reply> {
    let call = transaction.call;
    let query = Query::new(call, selector).await?;
    let ready = ready(transaction, &query, Needs::FOCUS).await?;
    let control = &ready.control;
    let witness = if matches!(control.element.role, Role::Window | Role::Dialog) {
        FocusWitness::None
    } else if has_focus(call, &ready).await? == Some(true) || ask_for_focus(call, &ready).await? {
        FocusWitness::Engine(control.element.clone().into())
    } else {
        // A click is no way to focus: it could press the element.
        return Err(Error::unsupported(format!(
            "{control} cannot be focused; click it, then press"
        ))
        .into());
    };
    let effect =
        send_chords(call, &ready.guard, &control.look, control.window(), witness, chords).await?;
    Ok(ready.reply(call, effect).await)
}
