//! The dialogs with which Chromium blocks a page, such as a `confirm`. On Wayland they are no windows,
//! and do not call themselves modal. Unlike its other dialogs, they are centred on their window.

use atspi::{Role as Native, State};
use futures_util::future::join_all;
use waypost_core::{Element, Rect, Role, States, Window};

use super::actions::has_state;
use super::object::{Object, SCREEN};

/// How far rounding and a shadow may put a dialog's middle from its window's.
const OFF_CENTRE: u32 = 4;

fn is_centred(dialog: Rect, window: Rect) -> bool {
    !dialog.is_empty() && dialog.center().x.abs_diff(window.center().x) <= OFF_CENTRE
}

/// Marks such dialogs in a reading of Chromium's `windows` as modal.
pub(super) fn mark(elements: &mut [Element], windows: &[Window]) {
    for window in windows.iter().filter(|it| it.surface.is_some()) {
        let is_one = |it: &&mut Element| {
            it.role == Role::Dialog
                && it.window == Some(window.id)
                && it.parent.is_some()
                && !it.is(States::WEB)
                && is_centred(it.bounds, window.bounds)
        };
        elements.iter_mut().filter(is_one).for_each(|it| it.states |= States::MODAL);
    }
}

/// Whether `frame` is that of `window`, and has such a dialog. While that is active, the frame may
/// have its name.
pub(super) async fn is_in(frame: &Object, window: &Window) -> bool {
    if window.surface.is_none() {
        return false;
    }
    let Some(last) = frame.children().await.unwrap_or_default().pop() else { return false };
    let role = last.call::<u32, _>("Accessible.GetRole", &()).await;
    if !role.is_ok_and(|it| it == Native::Dialog as u32) {
        return false;
    }
    let is_its = frame.get::<String>("Accessible.Name").await.is_ok_and(|it| it == window.title)
        || window.active && has_state(&last, State::Active).await;
    let (dialog, frame) = tokio::join!(last.extents(SCREEN), frame.extents(SCREEN));
    is_its && dialog.zip(frame).is_some_and(|(dialog, frame)| is_centred(dialog, frame))
}

/// Whether `window` has such a dialog. Its page then answers nothing, and its tree is as current as
/// it will get.
pub(super) async fn is_open(root: &Object, window: &Window) -> bool {
    if window.surface.is_none() {
        return false;
    }
    let frames = root.children().await.unwrap_or_default();
    join_all(frames.iter().map(|frame| is_in(frame, window))).await.contains(&true)
}
