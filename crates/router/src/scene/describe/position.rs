//! Chooses among elements that fit equally, by what the instruction says of their places.

use waypost_core::Rect;
use waypost_core::selector::Side;

/// An element this share of the window nearer to a side than another is clearly nearer.
const CLEARLY: f32 = 0.02;
/// What is further than this from a side is not on it.
const FAR: f32 = 0.6;

/// Keeps those of `leaders` with the least cost, or within `slack` of it. One with none goes.
fn keep_cheapest(leaders: &mut Vec<(usize, Rect)>, slack: f32, cost: impl Fn(Rect) -> Option<f32>) {
    let least = leaders.iter().filter_map(|it| cost(it.1)).fold(f32::INFINITY, f32::min);
    leaders.retain(|it| cost(it.1).is_some_and(|cost| cost <= least + slack));
}

/// Keeps the nearest to the sides that `across` and `down` give, as shares of `window`.
pub(super) fn keep_by_place(
    leaders: &mut Vec<(usize, Rect)>,
    (across, down): (Option<f32>, Option<f32>),
    window: Rect,
) {
    let off = |at: i32, start: i32, length: i32, side: Option<f32>| {
        side.map_or(0.0, |side| ((at - start) as f32 / length.max(1) as f32 - side).abs())
    };
    keep_cheapest(leaders, CLEARLY, |bounds| {
        let x = off(bounds.center().x, window.x, window.width, across);
        let y = off(bounds.center().y, window.y, window.height, down);
        (x.max(y) <= FAR).then_some(x + y)
    });
}

/// Keeps the nearest on `side` of `anchor`. One in line with it beats one that is nearer and is not.
pub(super) fn keep_beside(leaders: &mut Vec<(usize, Rect)>, side: Side, anchor: Rect) {
    keep_cheapest(leaders, 2.0, |it| {
        let across = (it.x - anchor.right()).max(anchor.x - it.right()).max(0) as f32;
        let down = (it.y - anchor.bottom()).max(anchor.y - it.bottom()).max(0) as f32;
        let (from, to) = (anchor.center(), it.center());
        let (is_there, cost) = match side {
            Side::Below => (to.y > anchor.bottom(), down + across / 2.0),
            Side::Above => (to.y < anchor.y, down + across / 2.0),
            Side::RightOf => (to.x > from.x && down == 0.0, across),
            Side::LeftOf => (to.x < from.x && down == 0.0, across),
            Side::Near => (
                down <= 3.0 * anchor.height as f32,
                across + 100.0 * down.min(1.0) * down.max(10.0),
            ),
        };
        (is_there && it != anchor).then_some(cost)
    });
}

/// Keeps the one at `nth` in reading order: from 0, or -1 for the last.
pub(super) fn keep_nth(leaders: &mut Vec<(usize, Rect)>, nth: i32) {
    leaders.sort_by_key(|it| it.1.center().y);
    for line in leaders.chunk_by_mut(|a, b| b.1.center().y < a.1.bottom()) {
        line.sort_by_key(|it| it.1.x);
    }
    let place = usize::try_from(nth).ok().or(leaders.len().checked_sub(1));
    *leaders = Vec::from_iter(place.and_then(|at| leaders.get(at).copied()));
}
