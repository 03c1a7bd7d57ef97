//! The `SendInput` batch for each step of input.

use std::time::Duration;

use waypost_core::{Button, Chord, Error, Key, Modifiers, Point, Rect, Result};

use crate::gesture::{Step, half};

/// `MOUSEEVENTF_MOVE`, `_ABSOLUTE` and `_VIRTUALDESK`; without the last, only the primary monitor.
const MOVE: u32 = 0x0001 | 0x8000 | 0x4000;
/// The flags for a button's press. Its release has the next bit.
const LEFT_DOWN: u32 = 0x0002;
const RIGHT_DOWN: u32 = 0x0008;
const MIDDLE_DOWN: u32 = 0x0020;
const WHEEL: u32 = 0x0800;
const SIDEWAYS_WHEEL: u32 = 0x1000;
const NOTCH: i32 = 120;

const EXTENDED: u32 = 1;
const KEY_UP: u32 = 2;
pub(super) const UNICODE: u32 = 4;

/// Windows 11's Notepad drops and repeats characters that have no key, if they come any faster.
pub(super) const UNICODE_PACE: Duration = Duration::from_millis(25);

/// The virtual key of each modifier.
pub(super) const MODIFIERS: [(Modifiers, u16); 4] = [
    (Modifiers::CTRL, 0x11),
    (Modifiers::SHIFT, 0x10),
    (Modifiers::ALT, 0x12),
    (Modifiers::META, 0x5B),
];

/// One `INPUT`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Event {
    Mouse {
        flags: u32,
        x: i32,
        y: i32,
        data: i32,
    },
    /// `code` is a virtual key or, with [`UNICODE`], a UTF-16 unit.
    Key {
        flags: u32,
        code: u16,
    },
}

/// What the system's state adds to a step.
pub(super) struct Context<'a> {
    /// The virtual screen.
    pub screen: Rect,
    /// Whether the mouse is left-handed: `SendInput` names physical buttons.
    pub swapped: bool,
    /// `VkKeyScanEx` in the layout of the window in front.
    pub key_for: &'a dyn Fn(u16) -> i16,
    /// Whether that key, pressed now, would type just that unit.
    pub types: &'a dyn Fn(u16) -> bool,
}

/// The middle of a pixel, on the scale of 0 to 65535 that spans the virtual screen.
fn absolute(at: i32, origin: i32, size: i32) -> i32 {
    (((i64::from(at) - i64::from(origin)) * 2 + 1) * 32768 / i64::from(size.max(1))) as i32
}

impl Context<'_> {
    fn move_to(&self, to: Point) -> Event {
        let Rect { x, y, width, height, .. } = self.screen;
        Event::Mouse {
            flags: MOVE,
            x: absolute(to.x, x, width),
            y: absolute(to.y, y, height),
            data: 0,
        }
    }

    fn button(&self, button: Button, down: bool) -> Event {
        let press = match button {
            Button::Middle => MIDDLE_DOWN,
            _ if (button == Button::Right) != self.swapped => RIGHT_DOWN,
            _ => LEFT_DOWN,
        };
        Event::Mouse { flags: if down { press } else { press << 1 }, x: 0, y: 0, data: 0 }
    }

    /// A key's flags and code, and the modifiers that the layout needs for it.
    fn key(&self, key: Key, held: Modifiers) -> Result<(u32, u16, Modifiers)> {
        let (flags, code) = match key {
            Key::Char(c) => {
                let found = u16::try_from(c).map_or(-1, self.key_for);
                // A shortcut's letter keeps its virtual key under a layout with no Latin letters.
                if found == -1 && c.is_ascii_alphanumeric() && !held.is_empty() {
                    return Ok((0, c.to_ascii_uppercase() as u16, Modifiers::empty()));
                } else if found == -1 {
                    return Err(Error::unsupported(format!(
                        "the keyboard layout has no key for {c:?}: use `type` for text"
                    )));
                }
                let needs =
                    [(0x100, Modifiers::SHIFT), (0x200, Modifiers::CTRL), (0x400, Modifiers::ALT)];
                let needed =
                    needs.into_iter().filter(|need| found & need.0 != 0).map(|need| need.1);
                return Ok((0, found as u16 & 0xFF, needed.collect()));
            }
            Key::Function(number) => (0, 0x6F + u16::from(number)),
            Key::Backspace => (0, 0x08),
            Key::Tab => (0, 0x09),
            Key::Enter => (0, 0x0D),
            Key::Escape => (0, 0x1B),
            // Without the extended flag these are the number pad's keys, which cancel Shift.
            Key::PageUp => (EXTENDED, 0x21),
            Key::PageDown => (EXTENDED, 0x22),
            Key::End => (EXTENDED, 0x23),
            Key::Home => (EXTENDED, 0x24),
            Key::Left => (EXTENDED, 0x25),
            Key::Up => (EXTENDED, 0x26),
            Key::Right => (EXTENDED, 0x27),
            Key::Down => (EXTENDED, 0x28),
            Key::PrintScreen => (EXTENDED, 0x2C),
            Key::Insert => (EXTENDED, 0x2D),
            Key::Delete => (EXTENDED, 0x2E),
            Key::Menu => (EXTENDED, 0x5D),
        };
        Ok((flags, code, Modifiers::empty()))
    }

    fn chord(&self, chord: Chord) -> Result<Vec<Event>> {
        let key = chord.key.map(|key| self.key(key, chord.modifiers)).transpose()?;
        let held = chord.modifiers | key.map_or(Modifiers::empty(), |key| key.2);
        let modifiers = MODIFIERS.into_iter().filter(|it| held.contains(it.0));
        let keys = modifiers
            .map(|(modifier, code)| (if modifier == Modifiers::META { EXTENDED } else { 0 }, code))
            .chain(key.map(|key| (key.0, key.1)));
        let down = keys.clone().map(|(flags, code)| Event::Key { flags, code });
        Ok(down
            .chain(keys.rev().map(|(flags, code)| Event::Key { flags: flags | KEY_UP, code }))
            .collect())
    }

    /// The events that type `c`, and the pause that must follow: a real key where the layout has one.
    fn character(&self, c: char) -> (Vec<Event>, Duration) {
        let has_key = u16::try_from(c).is_ok_and(self.types);
        let pressed = has_key.then(|| self.chord(Chord::plain(Key::Char(c))).ok()).flatten();
        let tap = |&code| [UNICODE, UNICODE | KEY_UP].map(|flags| Event::Key { flags, code });
        match pressed {
            Some(events) => (events, Duration::ZERO),
            None => (c.encode_utf16(&mut [0; 2]).iter().flat_map(tap).collect(), UNICODE_PACE),
        }
    }

    /// The batches of `step`, each with the pause after it. A batch goes in one call, so that the
    /// user's own input cannot come between.
    pub fn batches(&self, step: &Step) -> Result<Vec<(Vec<Event>, Duration)>> {
        let events = match *step {
            Step::Move(to) | Step::DragTo(to) => vec![self.move_to(to)],
            Step::Press(at) => vec![self.move_to(at), self.button(Button::Left, true)],
            Step::Release(at) => vec![self.move_to(at), self.button(Button::Left, false)],
            Step::Click(at, button, count) => {
                let click = [self.button(button, true), self.button(button, false)];
                [vec![self.move_to(at)], click.repeat(count.into())].concat()
            }
            Step::Wheel(at, dx, dy) => {
                let turn = |flags, notches: i32, notch: i32| {
                    let event = Event::Mouse { flags, x: 0, y: 0, data: notches.signum() * notch };
                    vec![event; notches.unsigned_abs().min(10_000) as usize]
                };
                [vec![self.move_to(at)], turn(WHEEL, dy, -NOTCH), turn(SIDEWAYS_WHEEL, dx, NOTCH)]
                    .concat()
            }
            Step::Chord(chord) => self.chord(chord)?,
            Step::KeysDown(chord) => half(self.chord(chord)?, true),
            Step::KeysUp(chord) => half(self.chord(chord)?, false),
            Step::Text(ref units) => {
                let text = String::from_utf16_lossy(units);
                return Ok(text.chars().map(|c| self.character(c)).collect());
            }
        };
        Ok(vec![(events, Duration::ZERO)])
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use waypost_core::parse_keys;

    use super::*;
    use crate::layout::extent;
    use crate::layout::testing::{config, layouts};

    /// A layout whose only key is the plus sign, typed with Shift.
    fn context(screen: Rect, swapped: bool) -> Context<'static> {
        let key_for = &|unit| if unit == 43 { 0x1BB } else { -1 };
        Context { screen, swapped, key_for, types: &|unit| unit == 43 }
    }

    proptest! {
        #![proptest_config(config())]

        #[test]
        fn the_pointer_reaches_any_pixel_of_any_monitor(
            layout in layouts(), which: prop::sample::Index, dx in 0..5200, dy in 0..3000,
        ) {
            let monitors: Vec<_> = layout.into_iter().map(|it| it.0).collect();
            let (screen, on) = (extent(&monitors), which.get(&monitors).bounds);
            let inside = (on.x + dx % on.width, on.y + dy % on.height);
            for (px, py) in [inside, (on.x, on.y), (on.right() - 1, on.bottom() - 1)] {
                let Event::Mouse { x, y, .. } = context(screen, false).move_to(Point::new(px, py)) else { panic!() };
                prop_assert!((0..65536).contains(&x) && (0..65536).contains(&y));
                let landed = (screen.x + ((x * screen.width) >> 16), screen.y + ((y * screen.height) >> 16));
                prop_assert_eq!(landed, (px, py));
            }
        }
    }

    #[test]
    fn a_chord_lets_go_in_reverse_and_adds_what_the_layout_needs() {
        let keys = |text| -> Result<Vec<(u16, u32)>> {
            let chord = Step::Chord(parse_keys(text)?[0]);
            let (batch, _) = context(Rect::default(), false).batches(&chord)?.remove(0);
            let key = |event| {
                if let Event::Key { flags, code } = event { (code, flags) } else { panic!() }
            };
            Ok(batch.into_iter().map(key).collect())
        };
        assert_eq!(
            keys("ctrl++").unwrap(),
            [(0x11, 0), (0x10, 0), (0xBB, 0), (0xBB, 2), (0x10, 2), (0x11, 2)]
        );
        assert_eq!(keys("ctrl+s").unwrap()[1], (0x53, 0));
        assert_eq!(keys("delete").unwrap(), [(0x2E, 1), (0x2E, 3)]);
        assert!(keys("ctrl+é").is_err());
    }

    /// The editor loses a character with no key that comes within 20 ms of the last such one.
    #[test]
    fn text_arrives_whole_in_an_editor_that_drops_fast_keys() {
        let step = Step::Text("é+日😀+".encode_utf16().collect());
        let (mut typed, mut rest, mut waited) = (Vec::new(), Duration::MAX, Duration::ZERO);
        for (batch, pause) in context(Rect::default(), false).batches(&step).unwrap() {
            for event in batch {
                match event {
                    Event::Key { flags: 0, code: 0xBB } => typed.push(43),
                    Event::Key { flags: UNICODE, code } => {
                        let ends_pair = (0xDC00..0xE000).contains(&code);
                        let is_late = std::mem::take(&mut rest) >= Duration::from_millis(20);
                        typed.extend((is_late || ends_pair).then_some(code));
                    }
                    _ => {}
                }
            }
            (rest, waited) = (rest.saturating_add(pause), waited + pause);
        }
        assert_eq!(
            (String::from_utf16_lossy(&typed), waited),
            ("é+日😀+".into(), 3 * UNICODE_PACE)
        );
    }

    #[test]
    fn a_left_handed_mouse_still_gets_the_primary_button() {
        let pressed = context(Rect::default(), true).button(Button::Left, true);
        assert_eq!(pressed, Event::Mouse { flags: RIGHT_DOWN, x: 0, y: 0, data: 0 });
    }
}
