//! Gets a true picture of a call's windows: raised if covered, with nothing else in it.

use std::sync::Arc;
use std::time::Duration;

use waypost_core::{Capture, Deadline, ErrorCode, Rect, Scope, Window, WindowKind};

use super::Look;
use crate::runtime::{Call, FRAME};
use crate::scene::{cut, extent};
use crate::types::Result;

/// How long a raised window may take to repaint, or an effect to fade in.
const REPAINT: Duration = Duration::from_millis(400);
/// A window that is clear in its middle is tested at this many points across, and as many down.
const GRID: i32 = 3;
/// The part of a password field's edge that is left in a picture, so that its box can be found.
pub(crate) const FIELD_BORDER: i32 = 3;

/// The parts of `area` at which a click does not get through to one of the `lower` windows. A shaped
/// or click-through window may hide little or nothing.
async fn hidden_parts(call: &Call, area: Rect, lower: &[Window]) -> Result<Vec<Rect>> {
    let is_hidden = async |part: Rect| -> Result<bool> {
        let hit = call.screen.window_at(part.center()).await?;
        Ok(hit.is_some_and(|hit| lower.iter().all(|it| it.id != hit.id)))
    };
    if is_hidden(area).await? {
        return Ok(vec![area]);
    }
    let (x, y) = (|at| area.x + area.width * at / GRID, |at| area.y + area.height * at / GRID);
    let mut hidden = Vec::new();
    for (column, row) in (0..GRID * GRID).map(|at| (at % GRID, at / GRID)) {
        let part = Rect::from_edges(x(column), y(row), x(column + 1), y(row + 1));
        if !part.is_empty() && is_hidden(part).await? {
            hidden.push(part);
        }
    }
    Ok(hidden)
}

/// The windows from outside the scope that hide a part of one inside it, with that part.
async fn covers(call: &Call, scope: &Scope, stack: &[Window]) -> Result<Vec<(Window, Rect)>> {
    let inside = |window: &Window| scope.windows.iter().any(|own| own.id == window.id);
    let mut covers = Vec::new();
    for (place, above) in stack.iter().enumerate().filter(|(_, it)| !it.hidden && !inside(it)) {
        let lower = &stack[place + 1..];
        for below in lower.iter().filter(|window| inside(window)) {
            let Some(shared) = above.frame.intersection(below.bounds) else { continue };
            let hidden = hidden_parts(call, shared, lower).await?;
            covers.extend(hidden.into_iter().map(|part| (above.clone(), part)));
        }
    }
    Ok(covers)
}

/// Waits briefly until `area` stops changing. Where captures are not granted, it only pauses.
pub(crate) async fn until_still(call: &Call, area: Rect, deadline: Deadline) -> Result<()> {
    let patience = deadline.share(30).capped(REPAINT);
    let mut last = match call.screen.capture(area).await {
        Err(error) if error.code == ErrorCode::PermissionDenied => {
            tokio::time::sleep(patience.share(50).remaining()).await;
            return Ok(());
        }
        first => first?,
    };
    while !patience.expired() {
        tokio::time::sleep(2 * FRAME).await;
        let now = call.screen.capture(area).await?;
        if !now.differs_within(&last, area) {
            break;
        }
        last = now;
    }
    Ok(())
}

/// Raises `window`, and waits for it to repaint.
pub(crate) async fn raise(call: &Call, window: &Window, deadline: Deadline) -> Result<()> {
    let guard = call.screen.lock().await?;
    call.screen.activate(&guard, window, deadline).await?;
    call.note(format!("raised the window {:?}", window.title));
    // An answer means that it has handled the exposure; a stopped app gives none.
    if call.screen.ping(window, deadline.share(40)).await.is_err() {
        return Ok(());
    }
    // Windows keeps a minimised window far off the screen.
    if let Some(now) = call.screen.windows().await?.iter().find(|it| it.id == window.id) {
        until_still(call, now.bounds, call.deadline).await?;
    }
    Ok(())
}

/// Raises the scope's main window if it is minimised or under another, and says whether it did.
pub(crate) async fn expose(call: &Call, scope: &Scope, stack: &[Window]) -> Result<bool> {
    let is_ordinary =
        |(cover, _): &(Window, Rect)| matches!(cover.kind, WindowKind::Normal | WindowKind::Dialog);
    // Raising would close an open menu, and cannot lift an active window any higher.
    let in_front = scope.windows.iter().any(|window| {
        window.kind == WindowKind::Menu || window.active && window.id == scope.window.id
    });
    let needed = call.screen.live
        && (scope.window.hidden
            || !in_front && covers(call, scope, stack).await?.iter().any(is_ordinary));
    if needed {
        raise(call, &scope.window, call.deadline).await?;
    }
    Ok(needed)
}

/// The look's picture, taken on first use. Other apps and password fields are blanked.
pub(crate) async fn capture(call: &Call, look: &mut Look) -> Result<Arc<Capture>> {
    let scene = &mut look.scene;
    if let Some(capture) = &scene.capture {
        return Ok(capture.clone());
    }
    if look.options.may_raise && expose(call, &scene.scope, &scene.stack).await? {
        scene.stack = call.screen.windows().await?;
    }
    scene.covers = covers(call, &scene.scope, &scene.stack).await?;
    let mut capture = call.screen.capture(extent(&scene.scope)).await?;
    let windows = scene.scope.windows.iter();
    let between = windows.fold(vec![capture.area], |rest, window| cut(rest, window.bounds));
    for foreign in between.into_iter().chain(scene.covers.iter().map(|cover| cover.1)) {
        capture.blank(foreign);
    }
    scene.blank_secrets(&mut capture, FIELD_BORDER);
    Ok(scene.capture.insert(Arc::new(capture)).clone())
}

/// Blanks password fields in a picture that was taken before the DOM told of them.
pub(super) fn blank_new_secrets(look: &mut Look) {
    if let Some(mut capture) = look.scene.capture.take() {
        look.scene.blank_secrets(Arc::make_mut(&mut capture), FIELD_BORDER);
        look.scene.capture = Some(capture);
    }
}

/// The look's picture, fit to leave this machine: nothing at all is left of a password field.
pub(crate) async fn capture_to_upload(call: &Call, look: &mut Look) -> Result<Arc<Capture>> {
    let mut copy = Capture::clone(&*capture(call, look).await?);
    look.scene.blank_secrets(&mut copy, 0);
    Ok(Arc::new(copy))
}
