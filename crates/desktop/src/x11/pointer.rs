//! Moves, clicks, scrolls and drags through XTEST.
//!
//! Only a drag holds a button for any time, so only a drag keeps a journal.

use std::time::Duration;

use waypost_core::{Button, Deadline, Error, Point, Rect, Result, WindowId};
use x11rb::protocol::xproto::{
    BUTTON_PRESS_EVENT, BUTTON_RELEASE_EVENT, ConnectionExt as _, KeyButMask, MOTION_NOTIFY_EVENT,
};

use super::{X11, failed};
use crate::pacing;

/// How long a window manager may hold a click back.
const MAX_CLICK_DELAY: Duration = Duration::from_secs(1);

const WHEEL_UP: u8 = 4;
const WHEEL_DOWN: u8 = 5;
const WHEEL_LEFT: u8 = 6;
const WHEEL_RIGHT: u8 = 7;

impl X11 {
    /// The physical button that acts as `logical`: a left-handed mouse swaps 1 and 3.
    fn physical(&self, logical: u8) -> Result<u8> {
        let map = self.conn.get_pointer_mapping().map_err(failed)?.reply().map_err(failed)?.map;
        Ok(map
            .iter()
            .position(|&mapped| mapped == logical)
            .map_or(logical, |index| index as u8 + 1))
    }

    fn ensure_on_screen(&self, point: Point) -> Result<()> {
        if !self.extent()?.contains(point) {
            return Err(Error::invalid(format!("the point {point} is outside the screen")));
        }
        Ok(())
    }

    pub(super) fn pointer_position(&self) -> Result<Point> {
        let now =
            self.conn.query_pointer(self.screen.root).map_err(failed)?.reply().map_err(failed)?;
        Ok(Point::new(now.root_x.into(), now.root_y.into()))
    }

    /// Moves to `to` and makes sure that the pointer arrived: a grab can confine it elsewhere.
    pub(super) fn move_pointer(&self, to: Point) -> Result<()> {
        self.ensure_on_screen(to)?;
        // Menus and games track motion, and some ignore the single event of a jump.
        self.fake(MOTION_NOTIFY_EVENT, 0, Point::new((to.x - 1).abs(), to.y))?;
        self.fake(MOTION_NOTIFY_EVENT, 0, to)?;
        let at = self.pointer_position()?;
        if at != to {
            return Err(Error::failed(format!(
                "the pointer was held at {at} and did not reach {to}"
            )));
        }
        Ok(())
    }

    fn tap(&self, logical: u8, count: u32) -> Result<()> {
        let button = self.physical(logical)?;
        (0..count).try_for_each(|_| {
            self.fake(BUTTON_PRESS_EVENT, button, Point::default())?;
            self.fake(BUTTON_RELEASE_EVENT, button, Point::default())
        })
    }

    /// Presses `logical` once, if the window is in its place. No client can move it in between.
    fn tap_on(&self, on: Option<(WindowId, Rect)>, at: Point, logical: u8) -> Result<bool> {
        let Some(on) = on else {
            return self.tap(logical, 1).and_then(|()| self.sync()).map(|()| true);
        };
        self.atomically(|| {
            let is_there = self.top_level_at(at)?.is_some_and(|top| (top.id, top.bounds) == on);
            self.tap(logical, u32::from(is_there)).map(|()| is_there)
        })
    }

    pub(super) fn click(
        &self,
        at: Point,
        button: Button,
        count: u8,
        on: Option<(WindowId, Rect)>,
    ) -> Result<()> {
        self.move_pointer(at)?;
        let logical = match button {
            Button::Middle => 2,
            Button::Right => 3,
            _ => 1,
        };
        pacing::click(count, || self.tap_on(on, at, logical))?;
        self.wait_until_released()
    }

    fn any_button_is_down(&self) -> Result<bool> {
        let buttons = KeyButMask::BUTTON1 | KeyButMask::BUTTON2 | KeyButMask::BUTTON3;
        let request = self.conn.query_pointer(self.screen.root).map_err(failed)?;
        Ok(request.reply().map_err(failed)?.mask.intersects(buttons))
    }

    /// A window manager freezes the pointer while it looks at a press, but not the keyboard, so keys
    /// sent next could overtake the click. A button counts as down until its release is let through.
    fn wait_until_released(&self) -> Result<()> {
        let deadline = Deadline::after(MAX_CLICK_DELAY);
        while !deadline.expired() && self.any_button_is_down()? {
            std::thread::sleep(Duration::from_millis(1));
        }
        Ok(())
    }

    pub(super) fn scroll(&self, at: Point, dx: i32, dy: i32) -> Result<()> {
        self.move_pointer(at)?;
        self.tap(if dy < 0 { WHEEL_UP } else { WHEEL_DOWN }, dy.unsigned_abs())?;
        self.tap(if dx < 0 { WHEEL_LEFT } else { WHEEL_RIGHT }, dx.unsigned_abs())
    }

    pub(super) fn hold_button(&self, at: Point) -> Result<()> {
        self.move_pointer(at)?;
        let button = self.physical(1)?;
        self.write_journal(self.atoms._WAYPOST_DRAG, &[button.into(), at.x as u32, at.y as u32])?;
        self.fake(BUTTON_PRESS_EVENT, button, at)
    }

    pub(super) fn drag_to(&self, to: Point) -> Result<()> {
        self.fake(MOTION_NOTIFY_EVENT, 0, to)
    }

    pub(super) fn release_button(&self) -> Result<()> {
        self.fake(BUTTON_RELEASE_EVENT, self.physical(1)?, Point::default())?;
        self.clear_journal(self.atoms._WAYPOST_DRAG)
    }

    /// Undoes a dead process's drag journal, and says what it did.
    pub(super) fn undo_drag(&self, record: &[u32]) -> Result<Vec<String>> {
        let &[button, x, y] = record else { return Ok(Vec::new()) };
        // If something else has released the button since, the pointer stays where it is.
        if !self.any_button_is_down()? {
            return Ok(Vec::new());
        }
        let start = Point::new(x as i32, y as i32);
        pacing::drag_back(|| self.drag_to(start).and_then(|()| self.sync()))?;
        self.fake(BUTTON_RELEASE_EVENT, button as u8, start)?;
        self.wait_until_released()?;
        Ok(vec![format!("released a held mouse button at {start}, where its drag began")])
    }
}
