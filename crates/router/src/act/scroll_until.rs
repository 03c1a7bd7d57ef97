//! `scroll --until`: looks, scrolls a step and looks again, until a selector's match is in view.
//!
//! This finds what no engine knows of before it is shown: a row of a virtual list, or a line of a
//! page that is only pixels.

use waypost_core::{Element, ErrorCode, Point, Rect, Role, Selector, States};

use super::Transaction;
use super::pipeline::ready;
use super::pointer::{Place, Spot, ready_at_point};
use super::wheel::Wheel;
use crate::locate::{self, Look, LookOptions, Query};
use crate::refs;
use crate::runtime::Call;
use crate::types::{Effect, Failure, Reply, Result};
use crate::wait::{Control, Needs, ensure_meant};

/// How often an engine that knows a match out of view is asked to scroll there itself.
const MOST_REVEALS: u32 = 2;
/// The room between the pointer and a control that it must keep off.
const CLEARANCE: i32 = 8;

/// Whether what is sought must be inside this element. Any other only says where the pointer goes.
fn holds_rows(element: &Element) -> bool {
    matches!(element.role, Role::List | Role::Table | Role::Tree | Role::ScrollArea)
}

/// The matches that an action would take, in view or not.
fn matches<'a>(call: &Call, look: &'a Look) -> impl Iterator<Item = Control> + use<'a> {
    let needs = Needs { whole: call.shared.settings.whole_names, ..Needs::SCROLL };
    let sure = look.hits.iter().filter(|hit| !hit.doubtful).take(locate::CANDIDATES);
    sure.filter_map(move |hit| ensure_meant(Control::new(look.clone(), hit.clone()), needs).ok())
}

/// A point beside `point` that no slider, spin button or drop-down will come under. A native one
/// would take the wheel, and change its value.
fn safe_point(look: &Look, point: Point, area: Rect, (dx, dy): (i32, i32)) -> Option<Point> {
    let takes_wheel = |it: &&Element| {
        matches!(it.role, Role::Slider | Role::SpinButton | Role::Combobox)
            && it.is_showing()
            && !it.is(States::WEB)
    };
    let controls: Vec<_> =
        look.scene.tree().iter().filter(takes_wheel).map(|it| it.bounds).collect();
    let way = |from: Point| {
        let spot = Rect::new(from.x, from.y, 1, 1);
        spot.union(spot.offset(dx * area.width, dy * area.height))
    };
    let is_clear = |lane: Rect| controls.iter().all(|it| it.intersection(lane).is_none());
    let beside = controls.iter().map(|it| it.grow(CLEARANCE)).flat_map(|it| {
        if dx == 0 {
            [it.x, it.right()].map(|x| Point::new(x, point.y))
        } else {
            [it.y, it.bottom()].map(|y| Point::new(point.x, y))
        }
    });
    let mut points: Vec<_> = beside.chain([point]).filter(|it| area.contains(*it)).collect();
    points.sort_by_key(|it| (it.x - point.x).abs() + (it.y - point.y).abs());
    let is_free = |at: &&Point| is_clear(Rect::new(at.x, at.y, 1, 1));
    points.iter().find(|at| is_clear(way(**at))).or_else(|| points.iter().find(is_free)).copied()
}

struct Search<'a> {
    call: &'a Call,
    query: Query,
    wheel: Wheel<'a>,
    direction: (i32, i32),
    point: Point,
    /// The window's place, and the list that is scrolled if one was named.
    area: Rect,
    list: Option<Element>,
    reveals: u32,
}

impl Search<'_> {
    async fn look(&mut self) -> Result<Look> {
        let look = locate::search(self.call, &self.query, LookOptions::of(self.call)).await?;
        // At its end a list hands the wheel to the page around it, and moves with that.
        if let Some(list) = &mut self.list
            && let Some(now) = look.scene.elements().iter().find(|it| it.handle == list.handle)
        {
            list.bounds = now.bounds;
        }
        Ok(look)
    }

    fn view(&self) -> Rect {
        self.list.as_ref().map_or(self.area, |list| list.bounds)
    }

    fn is_in_view(&self, element: &Element) -> bool {
        element.is_showing()
            && (self.list.is_none() || self.view().contains(element.bounds.center()))
    }

    /// Has the engine scroll to a match that it knows of, and says whether it did.
    async fn reveal(&mut self, look: &Look) -> Result<bool> {
        let is_ours = |it: &Control| {
            let mut above = it.scene().ancestors(it.hit.index);
            it.element.is(States::OFFSCREEN)
                && self.list.as_ref().is_none_or(|list| above.any(|it| it.handle == list.handle))
        };
        let Some(Control { element, .. }) = matches(self.call, look).find(is_ours) else {
            return Ok(false);
        };
        let owner = self.call.engines.owner_of_node(&element);
        let Some(owner) = owner.filter(|_| self.reveals < MOST_REVEALS) else { return Ok(false) };
        self.reveals += 1;
        self.call.screen.announce()?;
        // Even a failure may have scrolled, and the next look tells.
        let _ = owner.reveal(&look.scene.scope, &element, self.call.deadline.share(50)).await;
        Ok(true)
    }

    async fn at_end(&self, look: &Look) -> Failure {
        let (sought, notches) = (self.query.selector.source(), self.wheel.turned);
        let why = if notches == 0 {
            format!("nothing in view matches `{sought}`, and nothing scrolls that way from here")
        } else {
            format!("scrolled to the end, {notches} notches on, and nothing matched `{sought}`")
        };
        let nearest = look.nearest(&self.query.selector);
        let candidates = refs::describe(self.call, &look.scene, &nearest).await;
        look.explain(Failure { candidates, ..Failure::new(ErrorCode::NotFound, why) })
    }

    async fn run(&mut self) -> Result<Reply> {
        let (call, mut has_moved) = (self.call, true);
        loop {
            let look = self.look().await?;
            if let Some(found) = matches(call, &look).find(|it| self.is_in_view(&it.element)) {
                return Ok(Reply { effect: Some(Effect::Confirmed), ..found.reply(call).await });
            }
            call.deadline.check("scrolling")?;
            if self.reveal(&look).await? {
                continue;
            } else if !has_moved || !self.view().contains(self.point) {
                return Err(self.at_end(&look).await);
            }
            let Some(at) = safe_point(&look, self.point, self.view(), self.direction) else {
                let why =
                    "the wheel would change the value of a control there; aim at another place";
                return Err(Failure::new(ErrorCode::Covered, why));
            };
            has_moved = self.wheel.advance(at).await?;
        }
    }
}

/// Scrolls at `place`, by at most `largest_step` notches at a time, until `until` is in view.
pub(crate) async fn scroll_until(
    transaction: &mut Transaction<'_>,
    place: Place,
    direction: (i32, i32),
    largest_step: usize,
    until: Selector,
) -> Result<Reply> {
    let call = transaction.call;
    let query = Query::new(call, until).await?;
    let (guard, scope, window, point, list) = match place.spot(call).await? {
        Spot::Element(query) => {
            let ready = ready(transaction, &query, Needs::SCROLL).await?;
            let (scope, window) = (ready.control.scene().scope.clone(), ready.control.window());
            let list = Some(ready.control.element.clone()).filter(holds_rows);
            (ready.guard, scope, window.clone(), ready.point, list)
        }
        Spot::Point(at) => {
            let spot = ready_at_point(transaction, at, true).await?;
            let scene = &spot.look.scene;
            let window = scene.window_at(at).unwrap_or(&scene.scope.window).clone();
            (spot.guard, scene.scope.clone(), window, at, None)
        }
    };
    let area = window.bounds;
    let watched = (window.id, list.as_ref().map_or(area, |list| list.bounds));
    let wheel = Wheel::new(call, &guard, &scope, watched, direction, largest_step);
    let mut search = Search { call, query, wheel, direction, point, area, list, reveals: 0 };
    search.run().await.map_err(|failure| {
        if failure.code != ErrorCode::Timeout {
            return failure;
        }
        let (sought, notches) = (search.query.selector.source(), search.wheel.turned);
        let message = format!(
            "ran out of time {notches} notches on, before `{sought}` or the end came into view; call again to go on, or give a longer timeout"
        );
        Failure { message, ..failure }
    })
}
