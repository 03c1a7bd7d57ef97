//! Turns the wheel a step at a time, and sees in the pixels how far each step went.
//!
//! A notch is 3 lines in one app and 120 pixels in another. So steps start at one notch, and grow
//! only while the view after a step is seen to overlap the view before it.

use std::time::Duration;

use tokio::time::Instant;
use waypost_core::{Capture, ErrorCode, Input, Point, Rect, Scope, Shift, Tiles, WindowId};

use super::prove;
use crate::runtime::{Call, FRAME, InputGuard};
use crate::types::{Failure, Result};

/// The percentage of the view that one step may move, so that every row is seen whole.
const STEP_SHARE: usize = 66;
/// How long a view that has not moved gets to do so. A list may load more rows at its end.
const PATIENCE: Duration = Duration::from_millis(1200);
/// How long a change that is no measurable move must last. The glow at a list's end does not.
const LASTING: Duration = Duration::from_millis(300);
/// After every so many such changes in a row, the view is watched for what changes by itself.
const DOUBTFUL_STEPS: u32 = 3;

/// What came of one turn of the wheel.
enum Motion {
    Measured(Shift),
    Unmeasured,
    None,
}

pub(super) struct Wheel<'a> {
    call: &'a Call,
    guard: &'a InputGuard,
    scope: &'a Scope,
    window: WindowId,
    /// The part of the screen that is watched.
    area: Rect,
    /// One notch, to the right and down.
    direction: (i32, i32),
    /// The notches of the next step, and the most that a step may have.
    step: usize,
    largest_step: usize,
    /// The farthest that one notch was seen to go.
    notch: usize,
    /// Where things change with no input.
    restless: Tiles,
    unmeasured: u32,
    /// The notches so far.
    pub(super) turned: usize,
}

impl<'a> Wheel<'a> {
    pub(super) fn new(
        call: &'a Call,
        guard: &'a InputGuard,
        scope: &'a Scope,
        (window, area): (WindowId, Rect),
        direction: (i32, i32),
        largest_step: usize,
    ) -> Self {
        Self {
            call,
            guard,
            scope,
            window,
            area,
            direction,
            step: 1,
            largest_step,
            notch: 1,
            restless: Tiles::default(),
            unmeasured: 0,
            turned: 0,
        }
    }

    fn differ(&self, one: &Capture, other: &Capture) -> bool {
        !Tiles::differing(one, other).without(&self.restless).is_empty()
    }

    /// Learns where a clock or an animation is now, which would pass for scrolling.
    async fn learn_restless(&mut self) -> Result<()> {
        let (screen, patience) = (&self.call.screen, self.call.deadline.share(50).capped(PATIENCE));
        let first = screen.capture(self.area).await?;
        self.restless = Tiles::default();
        while !patience.expired() {
            tokio::time::sleep(4 * FRAME).await;
            let changed = Tiles::differing(&first, &screen.capture(self.area).await?);
            self.restless.add_around(&changed, 1);
        }
        Ok(())
    }

    /// Turns the wheel, backwards for negative `notches`, and waits until the view is at rest.
    async fn turn(&self, at: Point, notches: i32) -> Result<Motion> {
        let (call, screen) = (self.call, &self.call.screen);
        let before = screen.capture(self.area).await?;
        if let Some(top) = screen.window_at(at).await?.filter(|top| top.id != self.window) {
            let why = format!("the window {:?} came in the way of scrolling", top.title);
            return Err(Failure::new(ErrorCode::Covered, why));
        }
        let (dx, dy) = (self.direction.0 * notches, self.direction.1 * notches);
        screen.send(self.guard, Input::Scroll { at, dx, dy }).await?;
        prove::wait_for_app(call, self.scope).await;
        let (began, mut changed, mut last) = (Instant::now(), Instant::now(), before.clone());
        loop {
            call.deadline.check("scrolling")?;
            tokio::time::sleep(2 * FRAME).await;
            let (now, is_late) = (screen.capture(self.area).await?, began.elapsed() >= PATIENCE);
            let is_moving = self.differ(&last, &now);
            if is_moving {
                changed = Instant::now();
            }
            if (is_late || !is_moving) && self.differ(&before, &now) {
                if let Some(shift) = Shift::between(&before, &now, dx, dy) {
                    return Ok(Motion::Measured(shift));
                } else if is_late || changed.elapsed() >= LASTING {
                    return Ok(Motion::Unmeasured);
                }
            } else if is_late {
                return Ok(Motion::None);
            }
            last = now;
        }
    }

    /// Scrolls one step with the pointer at `at`, and says whether the view has moved.
    pub(super) async fn advance(&mut self, at: Point) -> Result<bool> {
        let step = self.step;
        match self.turn(at, step as i32).await? {
            Motion::None => return Ok(false),
            Motion::Measured(shift) => {
                self.notch = self.notch.max(shift.distance.div_ceil(step));
                let fitting = shift.view * STEP_SHARE / 100 / self.notch;
                self.step = fitting.min(4 * step).min(self.largest_step).max(1);
                (self.unmeasured, self.turned) = (0, self.turned + step);
            }
            // The step may have passed over some rows, so it is taken again in smaller ones.
            Motion::Unmeasured if step > 1 && self.unmeasured == 0 => {
                self.turn(at, -(step as i32)).await?;
                (self.step, self.largest_step, self.unmeasured) = (step / 2, step / 2, 1);
            }
            Motion::Unmeasured => {
                (self.unmeasured, self.turned) = (self.unmeasured + 1, self.turned + step);
                if self.unmeasured.is_multiple_of(DOUBTFUL_STEPS) {
                    self.learn_restless().await?;
                }
            }
        }
        Ok(true)
    }
}
