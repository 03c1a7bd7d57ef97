//! `hover` and `scroll`, and input at a bare point.

use waypost_core::{Chord, Engine, Error, ErrorCode, Hints, Input, Point, Scope, Selector, Window};

use super::Transaction;
use super::pipeline::ready;
use super::prepare::activate_if_needed;
use super::prove::{self, Baseline, Watch};
use crate::locate::{self, Look, LookOptions, Query};
use crate::refs;
use crate::runtime::{Call, FRAME, InputGuard};
use crate::scene::{Scene, scope_of};
use crate::types::{Aim, Effect, ElementInfo, Failure, Offset, Reply, Result};
use crate::wait::Needs;

/// How often `hover` follows an element that moves away as the pointer comes.
const HOVER_ROUNDS: usize = 3;

/// An [`Aim`] whose selector has been parsed.
pub(crate) enum Place {
    Selector(Selector, Option<Offset>),
    Point(Point),
}

/// A [`Place`] that a call can look for.
pub(super) enum Spot {
    Element(Box<Query>),
    Point(Point),
}

impl Place {
    pub(crate) fn parse(aim: Aim) -> Result<Self> {
        Ok(match aim {
            Aim::Selector(selector) => Self::Selector(Selector::parse(&selector)?, None),
            Aim::Offset(selector, offset) => {
                Self::Selector(Selector::parse(&selector)?, Some(offset))
            }
            Aim::Point(point) => Self::Point(point),
        })
    }

    pub(super) async fn spot(self, call: &Call) -> Result<Spot> {
        Ok(match self {
            Self::Selector(selector, offset) => {
                let mut query = Query::new(call, selector).await?;
                query.offset = offset;
                Spot::Element(query.into())
            }
            Self::Point(point) => Spot::Point(point),
        })
    }
}

/// The keys that the caller wants held.
pub(super) fn held_chord(call: &Call) -> Chord {
    Chord { modifiers: call.options.held, key: None }
}

/// Runs `sending` with those keys down. They stay down until the app has handled the input, since
/// some apps ask the keyboard and not the event.
pub(super) async fn with_keys<T>(
    call: &Call,
    guard: &InputGuard,
    scope: &Scope,
    sending: impl Future<Output = Result<T>>,
) -> Result<T> {
    let keys = call.screen.hold_keys(guard, held_chord(call)).await?;
    let sent = sending.await?;
    if keys.is_some() {
        prove::wait_for_app(call, scope).await;
    }
    Ok(sent)
}

/// A bare point that is ready for input.
pub(super) struct ReadyPoint {
    pub(super) look: Look,
    /// What is under the point, where the window has been read.
    pub(super) element: Option<ElementInfo>,
    baseline: Baseline,
    pub(super) guard: InputGuard,
}

impl ReadyPoint {
    pub(super) fn scope(&self) -> &Scope {
        &self.look.scene.scope
    }

    /// The reply, with what has come of the input so far.
    pub(super) async fn reply(&self, call: &Call, watch: Watch) -> Reply {
        let effect = prove::effect(call, &self.guard, &self.baseline, watch).await;
        Reply { effect: Some(effect), element: self.element.clone(), ..self.look.reply(call) }
    }

    pub(super) async fn send(&self, call: &Call, input: Input, watch: Watch) -> Result<Reply> {
        with_keys(call, &self.guard, self.scope(), call.screen.send(&self.guard, input)).await?;
        Ok(self.reply(call, watch).await)
    }
}

fn covered(point: Point, by: &Window) -> Failure {
    let why = format!("the point {point} is covered by the window {:?}", by.title);
    Failure::new(ErrorCode::Covered, why)
}

/// Checks that `point` is on the screen and, if the target names a window, that this is on top there.
pub(super) async fn ensure_point_is_free(call: &Call, point: Point) -> Result<()> {
    if !call.screen.monitors().await?.iter().any(|monitor| monitor.bounds.contains(point)) {
        return Err(Error::invalid(format!("the point {point} is outside the screen")).into());
    }
    let apps = &call.screen.apps;
    if apps.is_limited() && call.screen.window_at(point).await?.is_none_or(|top| top.withheld) {
        return Err(apps.denial(&format!("what is at {point}")));
    } else if !call.options.target.names_window() {
        return Ok(());
    }
    let (scope, _) = call.scope().await?;
    let own = scope.windows.iter().find(|it| it.frame.union(it.bounds).contains(point));
    match (own, call.screen.window_at(point).await?) {
        (Some(own), Some(top)) if own.id == top.id => Ok(()),
        (Some(_), Some(top)) => Err(covered(point, &top)),
        _ => {
            let bounds = scope.window.bounds;
            let why = format!("the point {point} is outside the window, which is at {bounds}");
            Err(Error::invalid(why).into())
        }
    }
}

/// A look at whichever window is at `point`. It reads nothing, since that could raise the window
/// and so change what is at the point.
async fn look_at_point(call: &Call, point: Point) -> Result<Look> {
    let mut scope = Scope::default();
    if let Some(top) = call.screen.window_at(point).await? {
        call.screen.ping(&top, call.deadline.share(95)).await?;
        scope = Scope::of(top);
    }
    Ok(Look::new(Scene::new(scope, call.screen.windows().await?, false), LookOptions::of(call)))
}

/// Activates the window at `point` where a click would be spent on that, and sees that it stays there.
async fn activate_window_at(call: &Call, point: Point) -> Result<()> {
    if !call.screen.needs_active_window() {
        return Ok(());
    }
    let Some(top) = call.screen.window_at(point).await? else { return Ok(()) };
    let scope = scope_of(&top, &call.screen.windows().await?, false);
    activate_if_needed(call, &scope, call.deadline).await?;
    match call.screen.window_at(point).await?.filter(|now| now.id != top.id) {
        Some(now) => Err(covered(point, &now)),
        None => Ok(()),
    }
}

/// Makes ready for input at `point`, in the named window if there is one. With `moves`, the pointer
/// goes there first, so that hovering is no part of the effect.
pub(super) async fn ready_at_point(
    transaction: &mut Transaction<'_>,
    point: Point,
    moves: bool,
) -> Result<ReadyPoint> {
    let (call, is_named) = (transaction.call, transaction.call.options.target.names_window());
    let guard = if is_named {
        transaction.lock_and_raise(call.deadline).await?
    } else {
        call.screen.lock().await?
    };
    ensure_point_is_free(call, point).await?;
    if moves && !is_named {
        activate_window_at(call, point).await?;
    }
    let mut look = look_at_point(call, point).await?;
    // With no window named, only a caller who asks what changes pays for reading the one at the point.
    let reads = is_named || call.options.changes && !look.scene.scope.windows.is_empty();
    if reads {
        call.follow_window_at(point).await?;
        transaction.note_before().await;
    }
    if moves {
        call.screen.send(&guard, Input::Move(point)).await?;
        prove::wait_for_app(call, &look.scene.scope).await;
        tokio::time::sleep(FRAME).await;
    }
    let mut element = None;
    if reads {
        let options = LookOptions { may_raise: is_named, ..LookOptions::of(call) };
        look = locate::survey(call, &Hints::default(), options).await?;
        if let Some((Look { scene, .. }, index)) = locate::element_at(call, &look, point).await {
            let described = refs::describe(call, &scene, &scene.elements()[index..=index]).await;
            element = described.into_iter().next().map(|it| ElementInfo { point, ..it });
        }
    }
    let baseline = Baseline::observe(call, &look, Engine::Tree).await;
    ensure_point_is_free(call, point).await?;
    transaction.begin_input(&guard, &look);
    Ok(ReadyPoint { look, element, baseline, guard })
}

pub(crate) async fn hover(transaction: &mut Transaction<'_>, place: Place) -> Result<Reply> {
    let call = transaction.call;
    let query = match place.spot(call).await? {
        Spot::Element(query) => query,
        Spot::Point(at) => {
            let spot = ready_at_point(transaction, at, false).await?;
            return spot.send(call, Input::Move(at), Watch::HOVER).await;
        }
    };
    let mut effect = Effect::NoneSeen;
    for _ in 0..HOVER_ROUNDS {
        let ready = ready(transaction, &query, Needs::HOVER).await?;
        let control = &ready.control;
        call.screen.send(&ready.guard, Input::Move(ready.point)).await?;
        if ready.effect(call, Watch::HOVER).await == Effect::Changed {
            effect = Effect::Changed;
        }
        // Leaving its last place may have shifted the layout from under the pointer.
        locate::catch_up(call, control.element.source, &control.scene().scope, call.deadline).await;
        let now = control.refreshed(call).await.filter(|_| query.offset.is_none());
        if now.is_none_or(|now| now.bounds.contains(ready.point) || !now.is_showing()) {
            return Ok(ready.reply(call, effect).await);
        }
    }
    Err(Failure::new(ErrorCode::Timeout, "the element moves away whenever the pointer comes"))
}

/// Turns the wheel by `dx` notches to the right and `dy` down.
pub(crate) async fn scroll(
    transaction: &mut Transaction<'_>,
    place: Place,
    dx: i32,
    dy: i32,
) -> Result<Reply> {
    let call = transaction.call;
    let query = match place.spot(call).await? {
        Spot::Element(query) => query,
        Spot::Point(at) => {
            let spot = ready_at_point(transaction, at, true).await?;
            return spot.send(call, Input::Scroll { at, dx, dy }, Watch::SCROLL).await;
        }
    };
    let ready = ready(transaction, &query, Needs::SCROLL).await?;
    ready.send(call, Input::Scroll { at: ready.point, dx, dy }, Watch::SCROLL).await
}
