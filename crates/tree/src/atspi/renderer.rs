//! Gets up-to-date answers from Chromium 156, whose tree is a copy that lags behind the page.
//!
//! The page's process sends changes up to 150 ms late, and places up to 500 ms late. A hit test makes
//! it send them with its next frame, but the caller is not kept waiting for that. It is answered at
//! once: with the last result if that holds the point, and otherwise with a guess from the copy.
//!
//! A point outside the page always hits the document, which holds every point. So the answer at a
//! point on some other node flips to the document, or back, just when the page has answered.

use std::time::Duration;

use futures_util::future::join_all;
use waypost_core::{Deadline, Point};

use super::object::{Object, SCREEN};

const POLL: Duration = Duration::from_millis(3);
/// How long the answer may stay the document before the point is taken to be on nothing else.
/// Changes arrive unasked within this time, too.
const BARE_PATIENCE: Duration = Duration::from_millis(200);
/// How many of a document's children are tried for a place to ask about.
const MOST_SAMPLES: usize = 48;

/// The node that the browser gives for `point` now, unless that is the document itself.
async fn node_at(document: &Object, point: Point) -> Option<Object> {
    let found = document.hit(point, SCREEN).await.ok().flatten();
    found.filter(|found| found.path != document.path)
}

/// Waits until the page has answered a hit test outside itself. Gives false if it is too busy.
async fn await_document(document: &Object, inside: Point, outside: Point) -> bool {
    let mut pause = POLL;
    while !document.deadline.expired() {
        node_at(document, outside).await;
        tokio::time::sleep(pause).await;
        if node_at(document, inside).await.is_none() {
            return !document.deadline.expired();
        }
        // Each question is work for a page that is busy already.
        pause = (pause * 5 / 4).min(20 * POLL);
    }
    false
}

/// Waits until the page's own answer for `point` has replaced the document.
async fn await_node(document: &Object, point: Point) -> Option<Object> {
    let patience = Deadline::after(BARE_PATIENCE);
    loop {
        let found = node_at(document, point).await;
        if found.is_some() || patience.expired() || document.deadline.expired() {
            return found;
        }
        tokio::time::sleep(POLL).await;
    }
}

/// What the page itself has at `point`; `None` is its bare background.
pub(super) async fn hit(document: &Object, point: Point) -> Option<Object> {
    let page = document.extents(SCREEN).await?;
    if node_at(document, point).await.is_some() {
        await_document(document, point, Point::new(page.x - 8, page.y - 8)).await;
    }
    await_node(document, point).await
}

/// Has a frame's process send its changes, and does not wait for them.
pub(super) async fn nudge(document: &Object) {
    if let Some(page) = document.extents(SCREEN).await {
        node_at(document, page.center()).await;
    }
}

/// Waits until the tree of a top-level page is up to date. Gives false if the page is too busy.
pub(super) async fn catch_up(document: &Object) -> bool {
    let Some(page) = document.extents(SCREEN).await.filter(|it| !it.is_empty()) else {
        return true;
    };
    let outside = Point::new(page.x - 8, page.y - 8);
    if node_at(document, page.center()).await.is_some() {
        return await_document(document, page.center(), outside).await;
    }
    let children = document.children().await.unwrap_or_default();
    let samples = children.iter().step_by(children.len().div_ceil(MOST_SAMPLES).max(1));
    let places = join_all(samples.map(|child| child.extents(SCREEN))).await;
    let shown = places.into_iter().flatten().filter_map(|place| place.intersection(page));
    let Some(inside) = shown.max_by_key(|place| place.area()).map(|place| place.center()) else {
        // An empty page gives nothing to ask about, so it gets two frames.
        tokio::time::sleep(Duration::from_millis(34)).await;
        return true;
    };
    // The questions so far are on their way, so only a flip to the document is sure to be news.
    if await_node(document, inside).await.is_none() {
        return true;
    }
    await_document(document, inside, outside).await
}
