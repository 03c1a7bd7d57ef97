//! `drag`. Making one end ready may scroll or shift the other, so the button goes down only once
//! both have been found in place with no scrolling in between. If they are never in view together,
//! the end is scrolled to on the way.

use std::time::Duration;

use waypost_core::{Element, Engine, Error, ErrorCode, Input, Point, Rect, Scope, WindowKind};

use super::Transaction;
use super::pipeline::{Ready, ready};
use super::pointer::{Place, Spot, ensure_point_is_free, held_chord, ready_at_point};
use super::prove::{self, Baseline, Watch};
use super::recheck::if_still_ready;
use crate::locate::{self, Look, LookOptions, Query};
use crate::runtime::{Call, FRAME, HeldButton, HeldKeys, InputGuard};
use crate::types::{Failure, Reply, Result};
use crate::wait::{Control, Needs};

/// How often an end is looked for again before it counts as never holding still.
const ROUNDS: usize = 3;
const START: Needs = Needs { scrolls: false, ..Needs::CLICK };
const END: Needs = Needs { scrolls: false, ..Needs::HOVER };
/// Sortable lists start a drag only after a press of up to 250 ms with no move.
const PRESS_DELAY: Duration = Duration::from_millis(300);
/// Toolkits start a drag only after several moves, and merge those that come at once.
const MOVES: i32 = 12;
/// A move that is longer than any toolkit's threshold for a drag.
const LIFT: i32 = 16;
/// The least time in which a drag can end.
const SHORTEST: Duration = Duration::from_millis(500);

/// How many moves lead from one point of a path to the next. Near points need few.
fn moves_between(from: Point, to: Point) -> i32 {
    let length = from.x.abs_diff(to.x).max(from.y.abs_diff(to.y));
    (length / LIFT.unsigned_abs()).clamp(1, MOVES.unsigned_abs()) as i32
}

/// Fails unless each point of the path is free, and there is time to pass them all.
async fn ensure_path_is_free(call: &Call, path: &[Point]) -> Result<()> {
    for &point in path {
        ensure_point_is_free(call, point).await?;
    }
    let moves: i32 = path.windows(2).map(|pair| moves_between(pair[0], pair[1])).sum();
    let needed = FRAME * moves.unsigned_abs() * 5 / 4;
    if !path.is_empty() && call.deadline.remaining() < needed + 2 * SHORTEST {
        let why =
            format!("the path takes {needed:.1?}, so nothing was pressed; give a longer timeout");
        return Err(Failure::new(ErrorCode::Timeout, why));
    }
    Ok(())
}

/// Where a drag goes.
enum Goal<'a> {
    At(Point),
    /// This point, which is on this control.
    On(Point, &'a Query, Box<Control>),
    /// This control, which the start has scrolled out of view.
    Beyond(&'a Query, Box<Control>),
}

/// Says what an end that is out of view means for a drag.
fn apart(failure: Failure) -> Failure {
    if failure.code != ErrorCode::Unsupported {
        return failure;
    }
    let message = format!("the two ends of the drag are not in view together: {}", failure.message);
    Failure { message, ..failure }
}

/// Where the look's one match shows.
fn place_of_match(look: &Look) -> Option<Rect> {
    let [hit] = &look.hits[..] else { return None };
    Some(look.scene.element_of(hit)).filter(Element::is_showing).map(|it| it.bounds)
}

/// The start with the pointer on it, and the end.
async fn both_ends<'a>(
    transaction: &mut Transaction<'_>,
    from: &Query,
    to: &'a Spot,
) -> Result<(Ready, Goal<'a>)> {
    let call = transaction.call;
    let mut start = ready(transaction, from, Needs::CLICK).await?;
    let to = match to {
        Spot::Element(query) => query,
        Spot::Point(point) => {
            return ensure_point_is_free(call, *point).await.map(|()| (start, Goal::At(*point)));
        }
    };
    let mut needs = Needs::HOVER;
    for _ in 0..ROUNDS {
        let end = ready(transaction, to, needs).await.map_err(apart)?;
        start = match ready(transaction, from, START).await {
            Err(failure) if failure.code == ErrorCode::Unsupported && to.offset.is_none() => {
                let start = ready(transaction, from, Needs::CLICK).await?;
                return Ok((start, Goal::Beyond(to, end.control.into())));
            }
            start => start.map_err(apart)?,
        };
        let point = end.point;
        if let Some(end) = if_still_ready(call, to, end, start.baseline.picture()).await {
            let goal =
                if to.offset.is_some() { Goal::At(point) } else { Goal::On(point, to, end.into()) };
            return Ok((start, goal));
        }
        needs = END;
    }
    Err(Failure::new(ErrorCode::Timeout, "the two ends of the drag keep moving"))
}

/// The points of so many even `moves` from one point to another.
fn line(from: Point, to: Point, moves: i32) -> impl Iterator<Item = Point> {
    (1..=moves).map(move |done| {
        let along = |from: i32, to: i32| from + (to - from) * done / moves;
        Point::new(along(from.x, to.x), along(from.y, to.y))
    })
}

/// A drag under way.
struct Carrying<'a> {
    call: &'a Call,
    guard: &'a InputGuard,
    scope: &'a Scope,
    /// The engine that can tell when the app has caught up.
    source: Engine,
    /// These go up first if the drag is given up, so that it copies nothing at its start.
    keys: Option<HeldKeys>,
    button: HeldButton,
    at: Point,
}

impl<'a> Carrying<'a> {
    async fn press(
        call: &'a Call,
        guard: &'a InputGuard,
        scope: &'a Scope,
        source: Engine,
        at: Point,
    ) -> Result<Self> {
        if call.deadline.remaining() < SHORTEST {
            return Err(Error::timeout("preparing to drag").into());
        }
        let keys = call.screen.hold_keys(guard, held_chord(call)).await?;
        let button = call.screen.hold_button(guard, at).await?;
        Ok(Self { call, guard, scope, source, keys, button, at })
    }

    async fn step(&mut self, to: Point) -> Result<()> {
        self.call.screen.send(self.guard, Input::DragTo(to)).await?;
        self.at = to;
        tokio::time::sleep(FRAME).await;
        Ok(())
    }

    async fn catch_up(&self) {
        if !self.scope.windows.is_empty() {
            locate::catch_up(self.call, self.source, self.scope, self.call.deadline.share(50))
                .await;
        }
    }

    async fn travel(&mut self, to: Point) -> Result<()> {
        for (done, point) in (1..).zip(line(self.at, to, MOVES)) {
            self.step(point).await?;
            if done == MOVES / 4 {
                // By now the app is starting its drag, and misses moves until it has.
                self.catch_up().await;
            }
        }
        Ok(())
    }

    async fn pass_through(&mut self, path: &[Point]) -> Result<()> {
        for &to in path {
            for point in line(self.at, to, moves_between(self.at, to)) {
                self.step(point).await?;
            }
        }
        Ok(())
    }

    /// Stays at the end until the app has seen that. A target says that it takes the drop only in
    /// answer to a move within it, and a busy one answers late.
    async fn rest(&mut self, stirs: bool) -> Result<()> {
        let end = self.at;
        for nudge in [1, 0, 1, 0] {
            self.catch_up().await;
            self.step(Point::new(end.x - nudge * i32::from(stirs && end.x > 0), end.y)).await?;
        }
        self.catch_up().await;
        locate::until_still(
            self.call,
            Rect::new(end.x, end.y, 1, 1).grow(4 * LIFT),
            self.call.deadline,
        )
        .await
    }

    /// Follows `end` if it has moved during the drag, and fails if the drop would go elsewhere. A
    /// list that makes room moves its rows too, but puts no other in the place. `at_rest` is where
    /// the end was before the pointer came to the start, and may return to as that leaves.
    async fn keep_on(
        &mut self,
        query: &Query,
        start: &Element,
        end: &Control,
        at_rest: Option<Rect>,
    ) -> Result<()> {
        let call = self.call;
        let was_elsewhere = |now: &Element, at: Point| {
            let namesakes = || end.scene().elements().iter().filter(|it| it.name == now.name);
            !now.name.is_empty()
                && !start.name.contains(&now.name)
                && !now.name.contains(&start.name)
                && namesakes().next().is_some()
                && namesakes().all(|it| !it.bounds.contains(at))
        };
        let (first, mut why) = (self.at, "kept moving");
        for _ in 0..ROUNDS {
            // An app may answer nothing while it drags.
            let deadline = call.deadline.share(40);
            let options = LookOptions { deadline, may_raise: false, ..LookOptions::of(call) };
            let look = locate::search(call, query, options).await.ok();
            let shown = look.iter().flat_map(|it| it.scene.elements()).filter(|it| it.is_showing());
            let mut under = shown.filter(|it| it.bounds.contains(self.at));
            let is_taken = under.any(|it| was_elsewhere(it, first));
            let now = look.as_ref().and_then(place_of_match);
            let top = call.screen.window_at(self.at).await?;
            // What is being dragged may be a window of its own, under the pointer.
            let top = top.filter(|it| matches!(it.kind, WindowKind::Normal | WindowKind::Dialog));
            if top.as_ref().is_some_and(|it| it.id != end.window().id) {
                why = "was covered by a window";
                break;
            }
            let has_shifted = is_taken
                || now.is_some() && now == at_rest
                || top.is_some_and(|it| it.bounds != end.window().bounds);
            match now {
                Some(now) if now.contains(self.at) => return Ok(()),
                _ if !has_shifted => return Ok(()),
                Some(now) => self.travel(now.center()).await?,
                None => {
                    why = "went away";
                    break;
                }
            }
            self.rest(true).await?;
        }
        let why = format!("{end} {why} during the drag, which was let go at its start");
        Err(Failure::new(ErrorCode::Covered, why))
    }

    /// Scrolls to `end` and goes there. The app may scroll too, since the pointer is near an edge.
    async fn travel_beyond(&mut self, query: &Query, end: &Control) -> Result<()> {
        let (call, window) = (self.call, end.window().frame.union(end.window().bounds));
        self.travel(Point::new(
            self.at.x + LIFT * (window.center().x - self.at.x).signum(),
            self.at.y + LIFT,
        ))
        .await?;
        self.button.move_home(Point::new(window.x + 3, window.y + 3));
        let lost = || {
            Failure::new(ErrorCode::NotFound, format!("{end} could not be reached during the drag"))
        };
        let engine = call.engines.owner_of_node(&end.element).ok_or_else(lost)?;
        for _ in 0..ROUNDS {
            let now = engine.reveal(self.scope, &end.element, call.deadline.share(50)).await;
            let now = now.ok().filter(|it| it.is_showing()).ok_or_else(lost)?;
            self.travel(now.bounds.center()).await?;
            self.rest(true).await?;
            // A row may have been given another record on the way.
            let look = locate::search(call, query, LookOptions::of(call)).await?;
            if place_of_match(&look).is_some_and(|now| now.contains(self.at)) {
                return Ok(());
            }
        }
        Err(lost())
    }

    async fn let_go(self) -> Result<()> {
        self.call.screen.send(self.guard, Input::Release(self.at)).await?;
        self.button.released();
        if self.keys.is_some() {
            prove::wait_for_app(self.call, self.scope).await;
        }
        Ok(())
    }
}

async fn from_element(
    transaction: &mut Transaction<'_>,
    from: &Query,
    path: &[Point],
    to: &Spot,
) -> Result<Reply> {
    let call = transaction.call;
    let at_rest = match to {
        Spot::Element(query) => locate::search(call, query, LookOptions::of(call)).await.ok(),
        Spot::Point(_) => None,
    };
    let at_rest = at_rest.as_ref().and_then(place_of_match);
    let (start, goal) = both_ends(transaction, from, to).await?;
    ensure_path_is_free(call, path).await?;
    let (scope, source) = (&start.control.scene().scope, start.control.element.source);
    let mut carrying = Carrying::press(call, &start.guard, scope, source, start.point).await?;
    carrying.catch_up().await;
    tokio::time::sleep(call.deadline.share(30).capped(PRESS_DELAY).remaining()).await;
    carrying.pass_through(path).await?;
    let mut after_scrolling = None;
    match goal {
        Goal::At(point) => {
            carrying.travel(point).await?;
            carrying.rest(false).await?;
        }
        Goal::On(point, query, end) => {
            carrying.travel(point).await?;
            carrying.rest(true).await?;
            carrying.keep_on(query, &start.control.element, &end, at_rest).await?;
        }
        Goal::Beyond(query, end) => {
            carrying.travel_beyond(query, &end).await?;
            let baseline = after_scrolling.insert(Baseline::observe(call, &end.look, source).await);
            baseline.refresh_witness(call).await;
        }
    }
    carrying.let_go().await?;
    let baseline = after_scrolling.as_ref().unwrap_or(&start.baseline);
    let effect = prove::effect(call, &start.guard, baseline, Watch::DRAG).await;
    Ok(start.reply(call, effect).await)
}

pub(crate) async fn drag(
    transaction: &mut Transaction<'_>,
    from: Place,
    path: Vec<Point>,
    to: Place,
) -> Result<Reply> {
    let call = transaction.call;
    let (from, to) = (from.spot(call).await?, to.spot(call).await?);
    let from = match from {
        Spot::Element(query) => return from_element(transaction, &query, &path, &to).await,
        Spot::Point(point) => point,
    };
    let start = ready_at_point(transaction, from, true).await?;
    // Scrolling to the end would put something else at the start.
    let end = match &to {
        Spot::Element(query) => ready(transaction, query, END).await.map_err(apart)?.point,
        Spot::Point(point) => ensure_point_is_free(call, *point).await.map(|()| *point)?,
    };
    ensure_path_is_free(call, &path).await?;
    // A bare point is for drawing, where a pause or a stir would leave a mark.
    let mut carrying =
        Carrying::press(call, &start.guard, start.scope(), Engine::Tree, from).await?;
    carrying.pass_through(&path).await?;
    carrying.travel(end).await?;
    carrying.rest(matches!(to, Spot::Element(_))).await?;
    carrying.let_go().await?;
    Ok(start.reply(call, Watch::DRAG).await)
}

/// Presses the left button at `at`, for a drag that later calls go on with.
pub(crate) async fn press_button(call: &Call, at: Point) -> Result<(HeldButton, Reply)> {
    let start = ready_at_point(&mut Transaction::new(call), at, true).await?;
    let button = call.screen.hold_button(&start.guard, at).await?.unlocked();
    prove::wait_for_app(call, start.scope()).await;
    Ok((button, Reply { element: start.element.clone(), ..start.look.reply(call) }))
}

/// Moves the pointer to `to`, with the button that [`press_button`] has left down.
pub(crate) async fn carry(call: &Call, to: Point) -> Result<()> {
    let guard = call.screen.lock().await?;
    ensure_point_is_free(call, to).await?;
    for point in line(call.screen.pointer().await?, to, MOVES) {
        call.screen.send(&guard, Input::DragTo(point)).await?;
        tokio::time::sleep(FRAME).await;
    }
    Ok(())
}
