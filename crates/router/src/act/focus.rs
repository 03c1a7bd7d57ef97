//! Puts the keyboard focus on a control, and makes sure that it is there before any key goes out.

use std::time::Duration;

use waypost_core::{Action, Error, ErrorCode, Performed, Rect, Role, States, Window};

use super::Transaction;
use super::click::commit_click;
use super::keyboard::{FocusWitness, Keyboard};
use super::pipeline::{Ready, ready};
use super::prove::wait_for_app;
use crate::locate::{self, Query};
use crate::runtime::Call;
use crate::scene::painted_field;
use crate::types::{Failure, Result};
use crate::wait::{Backoff, Needs, Pointer};

/// How long a clicked field gets to report the focus.
const REPORTING: Duration = Duration::from_millis(500);
/// Longer than the period of a blinking caret.
const BLINK: Duration = Duration::from_millis(1300);
/// How far outside its box a painted field may show a focus ring.
const RING: i32 = 3;

/// A keyboard for the ready control's window.
pub(super) fn keyboard<'a>(
    call: &'a Call,
    ready: &'a Ready,
    witness: FocusWitness,
) -> Keyboard<'a> {
    Keyboard::new(call, &ready.guard, &ready.control.scene().scope, ready.control.window(), witness)
}

/// Whether keys would go to the control; `None` if its engine cannot tell.
pub(super) async fn has_focus(call: &Call, ready: &Ready) -> Result<Option<bool>> {
    let (scope, element) = (&ready.control.scene().scope, &ready.control.element);
    let Some(owner) = call.engines.owner_of(element) else { return Ok(None) };
    Ok(owner.has_focus(scope, element, call.deadline).await?)
}

/// Has the control take the focus by itself, and says whether it then holds it.
pub(super) async fn ask_for_focus(call: &Call, ready: &Ready) -> Result<bool> {
    Ok(ready.perform(call, Action::Focus).await? == Performed::Done
        && has_focus(call, ready).await? != Some(false))
}

/// Clicks a painted field or text, and waits for a sign that it has taken the focus: a caret, a
/// ring or a selection. A disabled field gives none, and keys would go wherever the focus is.
async fn click_painted(call: &Call, ready: &Ready) -> Result<Rect> {
    let element = &ready.control.element;
    let is_field = element.role.takes_value();
    let area = element.bounds.grow(if is_field { RING } else { 2 * element.bounds.height });
    commit_click(call, ready).await?;
    let Some(before) = ready.baseline.picture() else { return Ok(area) };
    let mut backoff = Backoff::new(call, call.deadline.share(60).capped(BLINK));
    while backoff.sleep().await {
        let now = call.screen.capture(before.area).await?;
        if !now.same_within(before, area)
            || is_field && painted_field::has_caret(&now, element.bounds)
        {
            locate::until_still(call, area, call.deadline).await?;
            return Ok(area);
        }
    }
    let why = format!(
        "{} was clicked and showed no sign of the focus, so nothing was typed: it may be disabled; `role:window` types wherever the focus is",
        ready.control
    );
    Err(Failure::new(ErrorCode::Disabled, why))
}

/// Whether a caret blinks in the painted control.
pub(super) async fn shows_caret(call: &Call, ready: &Ready) -> Result<bool> {
    let inside = ready.control.element.bounds.grow(-RING);
    let first = call.screen.capture(inside).await?;
    let mut backoff = Backoff::new(call, call.deadline.share(60).capped(BLINK));
    while backoff.sleep().await {
        let now = call.screen.capture(inside).await?;
        if !now.same_within(&first, inside) && !now.differs_within(&first, inside) {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Gives the control the focus. It may have to be found again for a click, so it is handed back,
/// with what can tell later whether it still has the focus.
pub(super) async fn give_focus(
    transaction: &mut Transaction<'_>,
    query: &Query,
    mut target: Ready,
) -> Result<(Ready, FocusWitness)> {
    let (call, element) = (transaction.call, target.control.element.clone());
    if matches!(element.role, Role::Window | Role::Dialog) {
        return Ok((target, FocusWitness::None));
    } else if element.source.reads_pixels() {
        let area = click_painted(call, &target).await?;
        return Ok((target, FocusWitness::Pixels(area)));
    } else if Needs::FILL.pointer_for(&element) != Pointer::InPlace {
        if element.role != Role::Cell && ask_for_focus(call, &target).await? {
            return Ok((target, FocusWitness::Engine(element.into())));
        }
        target = ready(transaction, query, Needs::CLICK).await?;
    }
    commit_click(call, &target).await?;
    let (scope, element) = (&target.control.scene().scope, &target.control.element);
    wait_for_app(call, scope).await;
    let holds_caret = element.is(States::EDITABLE) || element.role.takes_value();
    if !holds_caret || element.role == Role::Cell {
        // A canvas or a cell passes the focus on to an editor of its own.
        locate::catch_up(call, element.source, scope, call.deadline).await;
        return Ok((target, FocusWitness::None));
    }
    let mut backoff = Backoff::new(call, call.deadline.capped(REPORTING));
    while has_focus(call, &target).await? == Some(false) {
        if !backoff.sleep().await {
            let window = target.control.window();
            let is_active = |it: &Window| it.id == window.id && it.active;
            let cause = if call.screen.windows().await?.iter().any(is_active) {
                format!("{} does not keep the keyboard focus", target.control)
            } else {
                format!("the desktop does not give the keyboard to the window {:?}", window.title)
            };
            let why = format!("{cause}, so nothing was typed");
            return Err(Error::new(ErrorCode::Covered, why).into());
        }
    }
    let witness = FocusWitness::Engine(element.clone().into());
    Ok((target, witness))
}
