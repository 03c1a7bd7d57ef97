//! The last check before input, made with the pointer in place.
//!
//! Moving the pointer or scrolling may have shifted the layout, revealed another control or given a
//! row another record. So the app is given time to react, the selector is answered again, and the
//! app is asked what is under the point. The two pictures taken meanwhile show what moves by itself.

use std::sync::Arc;

use tokio::time::Instant;
use waypost_core::{Capture, Error, ErrorCode, HitTest, Point, Rect, States};

use super::pipeline::Ready;
use super::prepare::{Aiming, ensure_on_top};
use super::prove::Baseline;
use crate::locate::{self, Query};
use crate::runtime::{Call, FRAME, InputGuard};
use crate::scene::extent;
use crate::scene::obstacles::{obstacle, spots};
use crate::types::{Failure, Offset, Result};
use crate::wait::{Control, Needs, Pointer, Refusal, ensure_usable};

/// How far a control's middle may drift and the control count as still, as when hovering enlarges it.
const DRIFT: i32 = 2;
/// Below this likeness, the control's pixels show something else than a moment ago.
const SAME_CONTROL: f64 = 0.5;
/// After this many repaints the control is taken to be animated, and its engine alone is trusted.
const MOST_REPAINTS: u32 = 2;

fn is_near(one: Rect, other: Rect) -> bool {
    let (a, b) = (one.center(), other.center());
    a.x.abs_diff(b.x).max(a.y.abs_diff(b.y)) <= DRIFT.unsigned_abs()
}

/// The refusal of a control that is no longer as the first look saw it.
fn unsteady(control: Control) -> Refusal {
    Refusal::of(control, ErrorCode::Timeout, "keeps moving or changing").again_at_once()
}

/// Lets the app react to the pointer and to scrolling, and takes the first picture. That is asked for
/// at least a frame before whatever is read next.
async fn settle(call: &Call, control: &Control) -> Result<Option<Arc<Capture>>> {
    let (scope, source) = (&control.scene().scope, control.element.source);
    call.screen.ping(&scope.window, call.deadline).await?;
    if source.reads_pixels() {
        // The picture is all that vouches for a painted control, so it must show the hover.
        tokio::time::sleep(2 * FRAME).await;
    }
    let frame = tokio::time::sleep(FRAME);
    let picture = call.screen.capture(extent(scope)).await.ok().map(Arc::new);
    let catching_up = locate::catch_up(call, source, scope, call.deadline);
    if let (_, false) = tokio::join!(frame, catching_up) {
        let busy = Error::timeout("waiting for the app, which stays busy");
        return Err(Failure { transient: true, ..busy.into() });
    }
    Ok(picture)
}

/// The control that the selector names now, if that is still in the same place.
async fn find_again(
    call: &Call,
    query: &Query,
    control: Control,
    picture: Option<&Arc<Capture>>,
) -> Result<Control, Refusal> {
    let mut look =
        locate::look_again(call, query, &control.look, control.hit.index, picture).await?;
    let then = control.scene().element_of(&control.hit).bounds;
    let is_same = |hit: &waypost_core::matcher::Hit| {
        let now = look.scene.element_of(hit);
        (is_near(now.bounds, then) || is_near(now.bounds, control.element.bounds))
            && !hit.doubtful
            && (control.hit.other_command || !hit.other_command)
            && (hit.quality <= control.hit.quality)
            && look.scene.window(now.window).bounds == control.window().bounds
    };
    let hit = match &look.hits[..] {
        [hit] if is_same(hit) => hit.clone(),
        _ => {
            return Err(unsteady(control));
        }
    };
    if control.element.source.reads_pixels() {
        // Only the first look has read the text around it, which its ref needs.
        let mut control = control;
        control.element.states = look.scene.elements()[hit.index].states;
        control.look.scene.scope = look.scene.scope;
        return Ok(control);
    }
    look.route = control.look.route;
    let mut again = Control::new(look, hit);
    again.hit.quality = control.hit.quality;
    if control.element.bounds.share_inside(again.element.bounds) > 0.99 {
        // The engine may have picked a part of it to aim at.
        again.element.bounds = control.element.bounds;
    }
    Ok(again)
}

/// What a click at `point` would do for the control, by its engine or else by geometry.
async fn hit_test(call: &Call, control: &Control, point: Point) -> waypost_core::Result<HitTest> {
    let (scene, index) = (control.scene(), control.hit.index);
    let owner = call.engines.owner_of_node(&control.element);
    if let Some(owner) = owner {
        let verdict =
            owner.hit_test(&scene.scope, scene.elements(), index, point, call.deadline).await?;
        if verdict != HitTest::Unknown {
            return Ok(verdict);
        }
    }
    // Such a menu shares its window with what lies under it.
    let is_on_top = scene.unlisted_menu().is_some() && scene.is_in_menu(index);
    let cover = obstacle(scene.elements(), index, point).filter(|_| !is_on_top);
    Ok(cover
        .map_or(HitTest::Reaches, |it| HitTest::Blocked(format!("the {} {:?}", it.role, it.name))))
}

/// Notes the blocked parts of a control that is covered at `point`, and says whether one is free.
async fn has_free_spot(call: &Call, control: &Control, point: Point, aiming: &mut Aiming) -> bool {
    for (place, spot) in spots(control.element.bounds).enumerate() {
        if aiming.blocked.contains(&place) {
            continue;
        } else if spot != point && hit_test(call, control, spot).await == Ok(HitTest::Reaches) {
            return true;
        }
        aiming.blocked.push(place);
    }
    false
}

/// Refuses the control unless a click at `point` would be its own.
async fn ensure_uncovered(
    call: &Call,
    guard: &InputGuard,
    control: Control,
    point: Point,
    aiming: &mut Aiming,
) -> Result<Control, Refusal> {
    if !control.element.is_showing() || !control.element.bounds.contains(point) {
        return Err(unsteady(control));
    }
    let cover = match hit_test(call, &control, point).await {
        Ok(HitTest::Reaches | HitTest::Unknown) => return Ok(control),
        Ok(HitTest::Blocked(cover)) => cover,
        Ok(HitTest::NotYet) => {
            return Err(Refusal::of(control, ErrorCode::Timeout, "takes no clicks yet"));
        }
        Err(error) if error.code == ErrorCode::StaleRef => {
            return Err(Refusal::of(control, ErrorCode::NotFound, "went away").again_at_once());
        }
        Err(error) => return Err(control.look.explain(error).into()),
    };
    let can_aim_again = has_free_spot(call, &control, point, aiming).await;
    if !can_aim_again {
        aiming.was_covered = true;
        aiming.park(call, guard, control.window()).await?;
    }
    let refusal = Refusal::of(control, ErrorCode::Covered, format!("is covered by {cover}"));
    Err(if can_aim_again { refusal.again_at_once() } else { refusal })
}

/// Refuses the control unless `offset` still leads to `point`. What is there is the caller's choice,
/// but for a cover over the control itself.
async fn ensure_offset_holds(
    call: &Call,
    control: Control,
    offset: Offset,
    point: Point,
) -> Result<Control, Refusal> {
    let now = offset.point_in(control.scene().element_of(&control.hit).bounds);
    if !Rect::new(now.x, now.y, 1, 1).grow(DRIFT).contains(point) {
        return Err(unsteady(control));
    }
    let is_on_it = control.element.role.is_control() && control.element.bounds.contains(point);
    if is_on_it && let Ok(HitTest::Blocked(cover)) = hit_test(call, &control, point).await {
        return Err(Refusal::of(
            control,
            ErrorCode::Covered,
            format!("is covered there by {cover}"),
        ));
    }
    Ok(control)
}

pub(super) async fn recheck(
    call: &Call,
    query: &Query,
    control: Control,
    point: Point,
    needs: Needs,
    guard: InputGuard,
    aiming: &mut Aiming,
) -> Result<Ready, Refusal> {
    let mut first =
        settle(call, &control).await.map_err(|failure| control.look.explain(failure))?;
    let earlier = Baseline::witness_of(&control.look, control.element.source);
    let (window, is_painted) = (control.window().clone(), control.element.source.reads_pixels());
    let found = find_again(call, query, control, first.as_ref()).await;
    if found.is_err() && is_painted && aiming.has_moved() && call.screen.captures_pointer() {
        aiming.comes_late = true;
        aiming.park(call, &guard, &window).await?;
    }
    let mut control = ensure_usable(found?, needs)?;
    if aiming.comes_late {
        aiming.point_at(call, &guard, point).await?;
        // A hover that still fades in would pass for an animation, and hide the click's effect.
        tokio::time::sleep(2 * FRAME).await;
        locate::until_still(call, control.element.bounds, call.deadline).await?;
        first = settle(call, &control).await.map_err(|failure| control.look.explain(failure))?;
    }
    let uses_point = needs.pointer_for(&control.element) != Pointer::Unused;
    let take_baseline = async |control: &Control| {
        let (source, hovered) = (control.element.source, control.element.bounds);
        Baseline::take(call, &control.look, source, first.as_deref(), hovered).await
    };
    // A page may shift at any moment, so its hit test is the last slow thing before input.
    let (began, mut early) = (Instant::now(), None);
    if uses_point && control.element.is(States::WEB) && call.screen.is_watched().await {
        early = Some(take_baseline(&control).await);
    }
    if let Some(offset) = query.offset {
        control = ensure_offset_holds(call, control, offset, point).await?;
    } else if uses_point {
        control = ensure_uncovered(call, &guard, control, point, aiming).await?;
    }
    let windows = &control.scene().scope.windows;
    let mut baseline = match early {
        Some(early)
            if call.screen.repaints(windows, began).await.is_some_and(|it| it.list.is_empty()) =>
        {
            early
        }
        _ => take_baseline(&control).await,
    };
    baseline.ignore_running_numbers(earlier);
    let bounds = control.scene().element_of(&control.hit).bounds;
    if uses_point {
        let is_repainted = first
            .zip(baseline.picture())
            .is_some_and(|(first, second)| second.likeness(&first, bounds) < SAME_CONTROL);
        if is_repainted && (is_painted || aiming.repaints < MOST_REPAINTS) {
            aiming.repaints += 1;
            return Err(unsteady(control));
        }
        control = ensure_on_top(call, &guard, control, point, aiming).await?;
    }
    Ok(Ready { control, point, baseline, guard })
}

/// A control that was ready a moment ago, if it still is. `picture` is a new one of its window.
pub(super) async fn if_still_ready(
    call: &Call,
    query: &Query,
    ready: Ready,
    picture: Option<&Capture>,
) -> Option<Control> {
    let picture = picture.cloned().map(Arc::new);
    let now = find_again(call, query, ready.control, picture.as_ref()).await.ok()?;
    let is_reached =
        query.offset.is_some() || hit_test(call, &now, ready.point).await == Ok(HitTest::Reaches);
    let top = call.screen.window_at(ready.point).await.ok()??;
    (is_reached && top.id == now.window().id).then_some(now)
}
