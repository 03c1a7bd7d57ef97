//! `screenshot`: a picture of a window, of one element, or of the whole screen.

use std::sync::Arc;

use waypost_core::{Capture, ErrorCode, Hints, Rect, Selector, Window};

use super::find_control;
use crate::locate::{self, Look, LookOptions};
use crate::runtime::{Call, blocking};
use crate::scene::cut;
use crate::storage::picture;
use crate::types::{Result, Screenshot};
use crate::wait::Refusal;

/// What stands in the place of an app that is not allowed.
const WITHHELD: [u8; 3] = [128; 3];

async fn encode(capture: Arc<Capture>, window: Option<Window>) -> Result<Screenshot> {
    let (bounds, scale) = (capture.area, capture.scale());
    let png = blocking(move || picture::encode(&capture.image)).await?;
    Ok(Screenshot { png, bounds, scale, window })
}

async fn picture_of(call: &Call, look: &mut Look) -> Result<Arc<Capture>> {
    locate::learn_secrets(call, look).await;
    locate::capture(call, look).await.map_err(|it| look.explain(it))
}

pub(crate) async fn of_window(call: &Call) -> Result<Screenshot> {
    let mut look = locate::survey(call, &Hints::default(), LookOptions::of(call)).await?;
    encode(picture_of(call, &mut look).await?, Some(look.scene.scope.window)).await
}

pub(crate) async fn of_element(call: &Call, selector: Selector) -> Result<Screenshot> {
    let control = find_control(call, selector, LookOptions::of(call)).await?;
    // The search may have read only a part of the tree, and so not every password field.
    let mut look = locate::survey(call, &Hints::default(), LookOptions::of(call)).await?;
    let part = picture_of(call, &mut look).await?.crop(control.element.bounds);
    match part.filter(|_| control.element.is_showing()) {
        Some(part) => encode(part.into(), Some(look.scene.scope.window)).await,
        None => {
            let why = "is out of view; hover over it first, which scrolls to it";
            Err(Refusal::of(control, ErrorCode::Unsupported, why).into_failure(call).await)
        }
    }
}

/// Paints over all that shows of the windows that are withheld.
fn withhold(capture: &mut Capture, stack: &[Window]) {
    for (place, window) in stack.iter().enumerate().filter(|(_, it)| it.withheld && !it.hidden) {
        let above = stack[..place].iter().filter(|it| !it.hidden && !it.withheld);
        let shown =
            above.fold(vec![window.frame.union(window.bounds)], |rest, it| cut(rest, it.bounds));
        shown.into_iter().for_each(|piece| capture.fill(piece, WITHHELD));
    }
}

/// Every monitor. Only the target's password fields are known, since no other tree is read.
pub(crate) async fn of_screen(call: &Call) -> Result<Screenshot> {
    let options = LookOptions {
        may_raise: false,
        deadline: call.deadline.share(40),
        ..LookOptions::of(call)
    };
    let mut look = locate::survey(call, &Hints::default(), options).await.ok();
    if let Some(look) = &mut look {
        locate::learn_secrets(call, look).await;
    }
    let monitors = call.screen.monitors().await?;
    let all = monitors.iter().fold(Rect::default(), |all, it| all.union(it.bounds));
    let before = call.screen.windows().await?;
    let mut capture = call.screen.capture(all).await?;
    // A window may have opened, closed or moved as the picture was taken.
    for stack in [before, call.screen.windows().await?] {
        withhold(&mut capture, &stack);
    }
    if let Some(look) = look {
        look.scene.blank_secrets(&mut capture, locate::FIELD_BORDER);
    }
    encode(capture.into(), None).await
}
