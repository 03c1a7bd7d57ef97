//! `click` and `invoke`.

use std::time::Duration;

use waypost_core::{Action, Button, Element, ErrorCode, Input, Performed, Role, Selector, States};

use super::pipeline::{Ready, ready};
use super::pointer::{Place, Spot, ready_at_point, with_keys};
use super::prove::{self, Watch};
use super::{Transaction, dialog};
use crate::locate::{self, LookOptions, Query, TextRanges};
use crate::runtime::Call;
use crate::types::{Effect, Failure, Reply, Result};
use crate::wait::{Control, Needs, ensure_meant, ensure_usable, require_unique};

/// How long a page gets to say that it has stopped a click. One that is silent has opened an alert.
const VERDICT: Duration = Duration::from_millis(400);
/// How often a click that was stopped is aimed again.
const MOST_STOPPED: u32 = 4;

/// What a click asks for beyond its element.
#[derive(Clone, Copy, PartialEq)]
enum Precision {
    /// Nothing, so the element's own action may stand in for it.
    Plain,
    /// Keys are held.
    WithKeys,
    /// It has a place of its own, which may be on another element.
    AtOffset,
}

/// The state that activating the element turns over, where there is one.
fn state_to_flip(control: &Control) -> Option<States> {
    let element = &control.element;
    // Where no tab in the scene calls itself selected, this one will not either.
    let is_current_tab = |it: &Element| {
        it.role == Role::Tab && it.source == element.source && it.is(States::SELECTED)
    };
    let is_unread = element.source.reads_pixels() && !element.is_recognised();
    match element.role {
        _ if is_unread || element.is(States::STATE_UNKNOWN) => None,
        Role::Tab if !control.scene().elements().iter().any(is_current_tab) => None,
        Role::Checkbox => Some(States::CHECKED),
        Role::Radio if !element.is(States::CHECKED) => Some(States::CHECKED),
        Role::Tab if !element.is(States::SELECTED) => Some(States::SELECTED),
        _ => None,
    }
}

async fn watch(call: &Call, ready: &Ready) -> Effect {
    let element = &ready.control.element;
    let pressed = element.source.reads_pixels().then_some(element.bounds);
    let hovered = matches!(element.role, Role::Button | Role::Link).then_some(ready.point);
    ready.effect(call, Watch { pressed, hovered, ..Watch::CLICK }).await
}

/// What came of activating the control: a box or a tab is read back, and a dialog should close.
async fn prove_activation(call: &Call, ready: &Ready) -> Result<Effect> {
    let (scope, was) = (&ready.control.scene().scope, &ready.control.element);
    if let Some(state) = state_to_flip(&ready.control) {
        let is_flipped = |now: &Element| now.is(state) != was.is(state);
        if prove::read_back(call, scope, was, is_flipped).await.is_some_and(|now| is_flipped(&now))
        {
            return Ok(Effect::Confirmed);
        }
    }
    dialog::prove(call, ready, watch(call, ready).await).await
}

/// Sends the click. If the desktop or the app has stopped it on its way to something else, this
/// gives the failure that says so; nothing has happened then.
async fn send_click(
    call: &Call,
    ready: &Ready,
    button: Button,
    count: u8,
    precision: Precision,
) -> Result<Option<Failure>> {
    let (scope, element) = (&ready.control.scene().scope, &ready.control.element);
    if (button, count, precision) == (Button::Left, 1, Precision::Plain)
        && ready.perform(call, Action::Click).await? != Performed::Declined
    {
        return Ok(None);
    }
    let (at, window) = (ready.point, ready.control.window());
    let on = window.bounds.contains(at).then_some((window.id, window.bounds));
    let click = async {
        match call.screen.send(&ready.guard, Input::Click { at, button, count, on }).await {
            Err(failure) if failure.code == ErrorCode::Covered => Ok(Some(failure)),
            sent => sent.map(|()| None),
        }
    };
    let owner = match call.engines.owner_of_node(element) {
        _ if precision == Precision::AtOffset => return click.await,
        Some(owner) if owner.guard_click(scope, element, call.deadline).await => owner,
        _ => return click.await,
    };
    let verdict = owner.stopped_click(scope, element, call.deadline.capped(VERDICT));
    let (cover, sent) = tokio::join!(biased; verdict, click);
    Ok(sent?.or(cover.map(|cover| {
        let why = format!(
            "{} moved as it was clicked; the page kept the click from {cover}",
            ready.control
        );
        Failure::new(ErrorCode::Covered, why)
    })))
}

/// Clicks once with the left button, and waits for no effect.
pub(super) async fn commit_click(call: &Call, ready: &Ready) -> Result<()> {
    send_click(call, ready, Button::Left, 1, Precision::Plain).await?.map_or(Ok(()), Err)
}

/// Clicks once with the left button, and says what came of it.
pub(super) async fn click_ready(call: &Call, ready: &Ready) -> Result<Effect> {
    commit_click(call, ready).await?;
    prove_activation(call, ready).await
}

pub(crate) async fn click(
    transaction: &mut Transaction<'_>,
    place: Place,
    button: Button,
    count: u8,
) -> Result<Reply> {
    let call = transaction.call;
    let query = match place.spot(call).await? {
        Spot::Element(query) => query,
        Spot::Point(at) => {
            let spot = ready_at_point(transaction, at, true).await?;
            let click = Input::Click { at, button, count, on: None };
            return spot.send(call, click, Watch::CLICK).await;
        }
    };
    let precision = match query.offset {
        Some(_) => Precision::AtOffset,
        None if call.options.held.is_empty() => Precision::Plain,
        None => Precision::WithKeys,
    };
    let mut stopped = 0;
    let ready = loop {
        let ready = ready(transaction, &query, Needs::CLICK).await?;
        let sending = send_click(call, &ready, button, count, precision);
        match with_keys(call, &ready.guard, &ready.control.scene().scope, sending).await? {
            None => break ready,
            Some(failure) if stopped == MOST_STOPPED => return Err(failure),
            Some(_) => stopped += 1,
        }
        call.note("the element shifted and its click was held back, so it was aimed again");
    };
    let effect = if button == Button::Left && count == 1 && precision != Precision::AtOffset {
        prove_activation(call, &ready).await?
    } else {
        watch(call, &ready).await
    };
    Ok(ready.reply(call, effect).await)
}

pub(crate) async fn invoke(transaction: &mut Transaction<'_>, selector: Selector) -> Result<Reply> {
    let call = transaction.call;
    let query = Query::new(call, selector).await?;
    let mut target = ready(transaction, &query, Needs::INVOKE).await?;
    let effect = if target.perform(call, Action::Invoke).await? == Performed::Declined {
        call.note("the element has no action of its own, so it was clicked");
        target = ready(transaction, &query, Needs::CLICK).await?;
        click_ready(call, &target).await?
    } else {
        prove_activation(call, &target).await?
    };
    Ok(target.reply(call, effect).await)
}

/// Where a click would go, after the checks that need no pointer. It works on images too.
pub(crate) async fn rehearse(
    transaction: &mut Transaction<'_>,
    selector: Selector,
) -> Result<Reply> {
    let call = transaction.call;
    let query = Query::new(call, selector).await?;
    if call.screen.live {
        let ready = ready(transaction, &query, Needs::REHEARSE).await?;
        return Ok(Reply { effect: None, ..ready.reply(call, Effect::NoneSeen).await });
    }
    let options = LookOptions { text_ranges: TextRanges::IfAsked, ..LookOptions::of(call) };
    let look = locate::search(call, &query, options).await?;
    let needs = Needs { whole: call.shared.settings.whole_names, ..Needs::REHEARSE };
    let found = require_unique(call, look, &query.selector, false).await;
    match found
        .and_then(|control| ensure_meant(control, needs))
        .and_then(|it| ensure_usable(it, needs))
    {
        Ok(control) => Ok(control.reply(call).await),
        Err(refusal) => Err(refusal.into_failure(call).await),
    }
}
