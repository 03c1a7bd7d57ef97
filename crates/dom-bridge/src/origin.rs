//! Measures where the viewport is with the real pointer, when no accessibility tree can tell.
//!
//! No page can know its place in a window that has a docked panel. But it can say where it saw
//! the pointer, and the difference is the origin.

use std::sync::Arc;
use std::time::Duration;

use futures_util::future::try_join_all;
use serde_json::json;
use waypost_core::{
    CancellationToken, Deadline, Desktop, Error, ErrorCode, Input, Point, Result, WindowKind,
};

use crate::page::{Page, Trail};
use crate::viewport::{Area, Local, Source, Top};
use crate::wire::Sighting;

/// Places in the window to try when the pointer misses the page, in hundredths of its size.
const FALLBACKS: [(i32, i32); 5] = [(25, 35), (50, 50), (85, 35), (10, 90), (85, 90)];
/// How long a page gets to see a movement on the first round; it doubles with each.
const SIGHTING_WAIT: Duration = Duration::from_millis(200);
const POLL: Duration = Duration::from_millis(8);
/// Two measurements agree within this many screen units.
const AGREEMENT: f64 = 1.01;

/// Runs a call of the window system off the async threads.
pub async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    tokio::task::spawn_blocking(work).await.map_err(|error| Error::failed(error.to_string()))?
}

/// Corrects the trail's viewport, and leaves the pointer over `spot`. It goes on until two
/// measurements agree, so the caller must bound it.
pub async fn measure(
    page: &Page<'_>,
    trail: &mut Trail,
    spot: Area<Local>,
    desktop: &Arc<dyn Desktop>,
    deadline: Deadline,
) -> Result<()> {
    let window = page.scope.window.bounds;
    let fallbacks = FALLBACKS.map(|(x, y)| {
        Point::new(window.x + window.width * x / 100, window.y + window.height * y / 100)
    });
    let (mut misses, mut nudge) = (0, 0);
    loop {
        let target = trail.viewport.to_screen(trail.element.placement.lift(spot)).center();
        let (round, turn) = (misses / (FALLBACKS.len() + 2), misses % (FALLBACKS.len() + 2));
        let at = turn.checked_sub(2).and_then(|turn| fallbacks.get(turn)).unwrap_or(&target);
        // A pointer that is there already raises no event, so every other try is a unit aside.
        let at = Point::new(at.x.saturating_sub(nudge), at.y);
        nudge = 1 - nudge;
        let wait = deadline.capped(SIGHTING_WAIT * (1 << round.min(4)));
        let Some(seen) = probe(page, trail, desktop, at, wait).await? else {
            misses += 1;
            continue;
        };
        let [x, y] = trail.viewport.corner(seen);
        let error = [f64::from(at.x) - x, f64::from(at.y) - y];
        let within = |limit: f64| error.iter().all(|error| error.abs() <= limit);
        // An earlier measurement that holds is kept, so that bounds do not jitter between calls.
        if !within(if trail.viewport.source == Source::Pointer { AGREEMENT } else { 0.5 }) {
            let [left, top] = trail.viewport.origin;
            trail.viewport.origin = [left + error[0], top + error[1]];
        }
        if within(AGREEMENT) {
            trail.viewport.source = Source::Pointer;
            let origin = trail.viewport.to_remember(page.scope);
            return page.ask(None, json!({ "op": "remember", "origin": origin })).await;
        }
        misses -= turn;
    }
}

/// Moves the pointer to `at`, and gives where the page saw it, if it did by `wait`.
async fn probe(
    page: &Page<'_>,
    trail: &Trail,
    desktop: &Arc<dyn Desktop>,
    at: Point,
    wait: Deadline,
) -> Result<Option<Area<Top>>> {
    let sightings = || {
        let ask = |frame| page.ask::<Sighting>(frame, json!({ "op": "pointer" }));
        try_join_all(trail.steps().map(move |step| ask(step.frame.as_deref())))
    };
    let before = sightings().await?;
    if !page.scope.window.bounds.contains(at) {
        return Ok(None);
    }
    let (desktop, token) =
        (Arc::clone(desktop), CancellationToken::new(Deadline::after(Duration::from_secs(5))));
    let own = page.scope.window.id;
    blocking(move || match desktop.window_at(at)? {
        Some(top) if top.id != own && top.kind != WindowKind::Tooltip => {
            Err(Error::new(ErrorCode::Covered, format!("the window {:?} is over it", top.title)))
        }
        _ => desktop.send(&Input::Move(at), &token),
    })
    .await?;
    let mut last = before.clone();
    loop {
        tokio::time::sleep(POLL).await;
        let late = wait.expired();
        let now = sightings().await?;
        // A move can be several events, and only the last is at the point.
        if std::mem::replace(&mut last, now.clone()) != now && !late {
            page.ask::<()>(None, json!({ "op": "painted" })).await?;
            continue;
        }
        let mut frames = trail.steps().zip(now.iter().zip(&before));
        if let Some((step, (now, _))) = frames.find(|(_, (now, then))| now.count != then.count) {
            return Ok(Some(step.placement.lift(Area::new(now.x, now.y, 0.0, 0.0))));
        }
        if late {
            return Ok(None);
        }
    }
}
