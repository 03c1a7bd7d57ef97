//! Turns the wheel to a row whose engine knows where it is, but cannot scroll there: a Qt view has
//! no scroll bars in its tree.

use waypost_core::{Element, Input, Rect, Role, States};

use super::prove;
use crate::runtime::{Call, InputGuard};
use crate::types::Result;
use crate::wait::Control;

/// The most turns. The first, of one notch, only shows how far a notch goes.
const TURNS: usize = 6;
const MOST_NOTCHES: i32 = 2000;

/// How far right, or else down, `view` must move for the middle of `row` to show.
fn distance(view: Rect, row: Rect) -> (i32, i32) {
    let (to, from) = (row.center(), view.center());
    if (view.y..view.bottom()).contains(&to.y) { (to.x - from.x, 0) } else { (0, to.y - from.y) }
}

/// The control's element once the wheel has brought it as near as it can.
pub(super) async fn by_wheel(
    call: &Call,
    guard: &InputGuard,
    control: &Control,
) -> Result<Element> {
    let mut row = control.element.clone();
    let is_view =
        |it: &&Element| matches!(it.role, Role::Table | Role::List | Role::Tree) && it.is_showing();
    let view = control.scene().ancestors(control.hit.index).find(is_view).map(|it| it.bounds);
    let Some(view) = view.filter(|_| row.is(States::OFFSCREEN) && !row.is(States::WEB)) else {
        return Ok(row);
    };
    let (at, mut notch) = (view.center(), None);
    for _ in 0..TURNS {
        let is_on_top = call.screen.window_at(at).await?.map(|it| it.id) == row.window;
        if row.is_showing() || row.bounds.is_empty() || !is_on_top {
            break;
        }
        let (x, y) = distance(view, row.bounds);
        let count = notch.map_or(1, |notch: i32| ((x + y).abs() / notch).clamp(1, MOST_NOTCHES));
        let (dx, dy) = (x.signum() * count, y.signum() * count);
        call.screen.send(guard, Input::Scroll { at, dx, dy }).await?;
        let has_moved = |now: &Element| now.bounds != row.bounds;
        let now = prove::read_back_soon(call, &control.scene().scope, &row, has_moved).await;
        let Some(now) = now.filter(has_moved) else { break };
        let gone = (now.bounds.x - row.bounds.x).abs().max((now.bounds.y - row.bounds.y).abs());
        notch = notch.or(Some(gone.max(1)));
        (row.bounds, row.states) = (now.bounds, now.states);
    }
    Ok(row)
}
