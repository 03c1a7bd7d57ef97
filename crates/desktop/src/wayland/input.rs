//! Turns input into device events, and checks what can be checked of their arrival.

use std::time::Duration;

use waypost_core::{
    Button, CancellationToken, Chord, Deadline, Desktop, Error, Input, Point, Rect, Result,
    WindowId,
};

use super::compositor::Event;
use super::keymap::{presses, releases, tap};
use super::{POLL, Wayland, held, locked};
use crate::keysyms::{keysyms, keysyms_of};
use crate::pacing;

const LEFT: u32 = 0x110;
const RIGHT: u32 = 0x111;
const MIDDLE: u32 = 0x112;
/// How long the pointer gets to arrive.
const ARRIVAL: Duration = Duration::from_secs(2);
/// The most keys or notches in one batch. A compositor drops an app that falls too far behind.
const BATCH: usize = 16;
const BATCH_PACE: Duration = Duration::from_millis(4);

impl Wayland {
    /// Moves to `to` and makes sure that the pointer arrived: an app can confine it elsewhere.
    fn move_pointer(&self, to: Point) -> Result<()> {
        let monitors = self.monitors()?;
        let Some(monitor) = monitors.iter().find(|it| it.bounds.contains(to)) else {
            return Err(Error::invalid(format!("the point {to} is on no monitor")));
        };
        // Menus and games track motion, and some ignore the single event of a jump.
        let beside = Point::new(if to.x > monitor.bounds.x { to.x - 1 } else { to.x + 1 }, to.y);
        self.compositor.send(&[Event::Move(beside), Event::Move(to)])?;
        *locked(&self.last_move) = Some(to);
        let deadline = Deadline::after(ARRIVAL);
        while let Some(at) = self.compositor.pointer()?.filter(|at| *at != to) {
            if deadline.expired() {
                let why = format!("the pointer was held at {at} and did not reach {to}");
                return Err(Error::failed(why));
            }
            std::thread::sleep(POLL);
        }
        Ok(())
    }

    fn click(
        &self,
        at: Point,
        button: Button,
        count: u8,
        on: Option<(WindowId, Rect)>,
    ) -> Result<()> {
        self.move_pointer(at)?;
        let code = match button {
            Button::Middle => MIDDLE,
            Button::Right => RIGHT,
            _ => LEFT,
        };
        pacing::click(count, || {
            if on.is_some() && self.window_at(at)?.map(|top| (top.id, top.bounds)) != on {
                return Ok(false);
            }
            self.compositor.send(&[Event::Button(code, true), Event::Button(code, false)])?;
            Ok(true)
        })
    }

    fn scroll(&self, at: Point, dx: i32, dy: i32, token: &CancellationToken) -> Result<()> {
        self.move_pointer(at)?;
        let turns = |notch, count: i32| std::iter::repeat_n(notch, count.unsigned_abs() as usize);
        for notch in
            turns(Event::Wheel(0, dy.signum()), dy).chain(turns(Event::Wheel(dx.signum(), 0), dx))
        {
            token.check("scrolling")?;
            self.compositor.send(&[notch])?;
            std::thread::sleep(BATCH_PACE);
        }
        Ok(())
    }

    /// Whether every character of `text` has a key. GNOME and KDE would drop the others.
    pub(super) fn has_keys_for(&self, text: &str) -> Result<bool> {
        if self.compositor.lends_keys() {
            // Chromium keeps only 16 bits of a key's character, and would type another.
            return Ok(text.chars().all(|it| it.len_utf16() == 1));
        }
        let strokes = self.compositor.strokes(&[])?;
        Ok(keysyms(text).iter().all(|&sym| strokes.for_text(sym).is_some()))
    }

    fn type_text(&self, text: &str, token: &CancellationToken) -> Result<()> {
        let syms = keysyms(text);
        let mut rest = &syms[..];
        while !rest.is_empty() {
            token.check("typing")?;
            let strokes = self.compositor.strokes(rest)?;
            let keys = rest.iter().take(BATCH).map_while(|&sym| strokes.for_text(sym));
            let taps: Vec<_> = keys.map(|codes| tap(&codes)).collect();
            if taps.is_empty() {
                return Err(Error::unsupported(
                    "the keyboard layout lacks a character of the text",
                ));
            }
            self.compositor.send(&taps.concat())?;
            rest = &rest[taps.len()..];
            if !rest.is_empty() {
                std::thread::sleep(BATCH_PACE);
            }
        }
        Ok(())
    }

    fn keys_of(&self, chord: Chord) -> Result<Vec<u32>> {
        self.compositor.strokes(&keysyms_of(chord))?.for_chord(chord)
    }

    pub(super) fn play(&self, input: &Input, token: &CancellationToken) -> Result<()> {
        let (compositor, journal) = (&self.compositor, || locked(&self.journal));
        match input {
            Input::Move(to) => self.move_pointer(*to),
            Input::Click { at, button, count, on } => self.click(*at, *button, *count, *on),
            Input::Press(at) => {
                self.move_pointer(*at)?;
                journal().change(|held| held.drag = Some(*at))?;
                compositor.send(&[Event::Button(LEFT, true)])
            }
            Input::DragTo(to) => {
                *locked(&self.last_move) = Some(*to);
                compositor.send(&[Event::Move(*to)])
            }
            Input::Release(_) => {
                compositor.send(&[Event::Button(LEFT, false)])?;
                journal().change(|held| held.drag = None)
            }
            Input::Scroll { at, dx, dy } => self.scroll(*at, *dx, *dy, token),
            Input::Chord(chord) => compositor.send(&tap(&self.keys_of(*chord)?)),
            Input::Text(text) => self.type_text(text, token),
            Input::KeysDown(chord) => {
                let codes = self.keys_of(*chord)?;
                journal().change(|held| held.keys.extend(&codes))?;
                compositor.send(&presses(&codes).collect::<Vec<_>>())
            }
            Input::KeysUp(chord) => {
                let codes = self.keys_of(*chord)?;
                compositor.send(&releases(&codes).collect::<Vec<_>>())?;
                journal().change(|held| held.keys.retain(|code| !codes.contains(code)))
            }
        }
    }

    /// Lets go of what killed processes have left held, and says what that was.
    pub(super) fn undo_abandoned(&self) -> Result<Vec<String>> {
        let mut undone = Vec::new();
        for held in held::abandoned() {
            if let Some(start) = held.drag {
                pacing::drag_back(|| self.compositor.send(&[Event::Move(start)]))?;
                self.compositor.send(&[Event::Button(LEFT, false)])?;
                undone
                    .push(format!("released a held mouse button at {start}, where its drag began"));
            }
            if !held.keys.is_empty() {
                self.compositor.send(&releases(&held.keys).collect::<Vec<_>>())?;
                undone.push("released held keys".into());
            }
        }
        Ok(undone)
    }
}
