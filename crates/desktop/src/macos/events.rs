//! The Quartz events for each step of input.

use waypost_core::{Button, Chord, Error, Key, Modifiers, Point, Result};

use crate::gesture::{Step, half};

/// Each modifier's key code and its bit of `CGEventFlags`.
const MODIFIERS: [(Modifiers, u16, u64); 4] = [
    (Modifiers::CTRL, 0x3B, 1 << 18),
    (Modifiers::ALT, 0x3A, 1 << 19),
    (Modifiers::SHIFT, 0x38, 1 << 17),
    (Modifiers::META, 0x37, 1 << 20),
];
/// F1 to F20.
const FUNCTION_KEYS: [u16; 20] = [
    0x7A, 0x78, 0x63, 0x76, 0x60, 0x61, 0x62, 0x64, 0x65, 0x6D, 0x67, 0x6F, 0x69, 0x6B, 0x71, 0x6A,
    0x40, 0x4F, 0x50, 0x5A,
];
/// What the key codes from 0 type on a US keyboard.
const US_KEYS: &str = "asdfhgzxcv§bqweryt123465=97-80]ou[ip\rlj'k;\\,/nm.\t `";
/// The last key code that types a character: the number pad's 9.
const LAST_KEY: u16 = 0x5C;
/// The lines that one notch of a wheel scrolls.
const LINES: i32 = 3;

/// What a mouse event reports.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Phase {
    Moved,
    Down,
    Dragged,
    Up,
}

/// One `CGEvent`.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Event {
    /// `nth` is the click state, without which two clicks are no double click.
    Mouse { phase: Phase, at: Point, button: Button, nth: u8 },
    /// Lines up and to the left.
    Wheel { at: Point, up: i32, left: i32 },
    /// `text`, if there is any, is typed in place of the key's own character.
    Key { code: u16, down: bool, flags: u64, text: Vec<u16> },
}

/// The `CGEventFlags` of `held`.
#[cfg(target_os = "macos")]
pub(super) fn flags_of(held: Modifiers) -> u64 {
    MODIFIERS.into_iter().filter(|it| held.contains(it.0)).map(|it| it.2).sum()
}

/// Tells what a key code types, without Shift or with it.
type Layout<'a> = &'a dyn Fn(u16, bool) -> Option<char>;

/// A key's code, and whether it needs Shift.
fn key_code(key: Key, layout: Layout) -> Option<(u16, bool)> {
    let code = match key {
        Key::Char(c) => {
            let small = c.to_lowercase().next()?;
            // Shortcuts keep their US places under a layout with no Latin letters.
            let latin = || {
                US_KEYS.chars().position(|us| us == small).filter(|_| small.is_ascii_alphabetic())
            };
            let find = |c, shift| (0..=LAST_KEY).find(|&code| layout(code, shift) == Some(c));
            let plain = find(small, false).or_else(|| Some(latin()? as u16));
            return plain.map(|code| (code, small != c)).or_else(|| Some((find(c, true)?, true)));
        }
        Key::Function(number) => *FUNCTION_KEYS.get(usize::from(number).checked_sub(1)?)?,
        Key::Enter => 0x24,
        Key::Tab => 0x30,
        Key::Backspace => 0x33,
        Key::Escape => 0x35,
        Key::Menu => 0x6E,
        Key::Home => 0x73,
        Key::PageUp => 0x74,
        Key::Delete => 0x75,
        Key::End => 0x77,
        Key::PageDown => 0x79,
        Key::Left => 0x7B,
        Key::Right => 0x7C,
        Key::Down => 0x7D,
        Key::Up => 0x7E,
        Key::Insert | Key::PrintScreen => return None,
    };
    Some((code, false))
}

fn typed(text: &[u16]) -> Vec<Event> {
    [true, false].map(|down| Event::Key { code: 0, down, flags: 0, text: text.to_vec() }).into()
}

fn chord(chord: Chord, layout: Layout) -> Result<Vec<Event>> {
    let key = match chord.key.map(|key| (key, key_code(key, layout))) {
        Some((Key::Char(c), None)) if chord.modifiers.is_empty() => {
            return Ok(typed(c.encode_utf16(&mut [0; 2])));
        }
        Some((key, None)) => {
            return Err(Error::unsupported(format!("this keyboard has no key for {key:?}")));
        }
        found => found.and_then(|found| found.1),
    };
    let mut held = chord.modifiers;
    held.set(Modifiers::SHIFT, held.contains(Modifiers::SHIFT) || key.is_some_and(|key| key.1));
    let modifiers = MODIFIERS.into_iter().filter(|it| held.contains(it.0)).map(|it| (it.1, it.2));
    let keys = modifiers.chain(key.map(|key| (key.0, 0)));
    // Quartz does not derive an event's flags from the keys that went before it.
    let mut flags = 0;
    let event = |((code, flag), down): ((u16, u64), bool)| {
        flags ^= flag;
        Event::Key { code, down, flags, text: Vec::new() }
    };
    Ok(keys
        .clone()
        .map(|key| (key, true))
        .chain(keys.rev().map(|key| (key, false)))
        .map(event)
        .collect())
}

pub(super) fn events(step: &Step, layout: Layout) -> Result<Vec<Event>> {
    let left = |phase, at, nth| vec![Event::Mouse { phase, at, button: Button::Left, nth }];
    Ok(match *step {
        Step::Move(at) => left(Phase::Moved, at, 0),
        Step::Press(at) => left(Phase::Down, at, 1),
        Step::DragTo(at) => left(Phase::Dragged, at, 1),
        Step::Release(at) => left(Phase::Up, at, 1),
        Step::Click(at, button, count) => (1..=count)
            .flat_map(|nth| {
                [Phase::Down, Phase::Up].map(|phase| Event::Mouse { phase, at, button, nth })
            })
            .collect(),
        Step::Wheel(at, dx, dy) => vec![Event::Wheel {
            at,
            up: dy.saturating_mul(-LINES),
            left: dx.saturating_mul(-LINES),
        }],
        Step::Chord(keys) => chord(keys, layout)?,
        Step::KeysDown(keys) => half(chord(keys, layout)?, true),
        Step::KeysUp(keys) => half(chord(keys, layout)?, false),
        Step::Text(ref units) => typed(units),
    })
}

#[cfg(test)]
mod tests {
    use waypost_core::parse_keys;

    use super::*;

    fn keys(text: &str, layout: Layout) -> Result<Vec<(u16, bool, u64)>> {
        let key = |event| {
            if let Event::Key { code, down, flags, .. } = event {
                (code, down, flags >> 17)
            } else {
                panic!()
            }
        };
        Ok(events(&Step::Chord(parse_keys(text)?[0]), layout)?.into_iter().map(key).collect())
    }

    #[test]
    fn a_shortcut_follows_the_layout_and_flags_every_event() {
        let azerty = |code, shift| match (code, shift) {
            (0x00, false) => Some('q'),
            (0x0C, false) => Some('a'),
            (0x2E, true) => Some('?'),
            _ => None,
        };
        assert_eq!(keys("cmd+?", &azerty).unwrap()[2], (0x2E, true, 8 | 1));
        let select_all = [(0x37, true, 8), (0x0C, true, 8), (0x0C, false, 8), (0x37, false, 0)];
        assert_eq!(keys("cmd+a", &azerty).unwrap(), select_all);
        assert_eq!(keys("cmd+m", &|_, _| Some('ж')).unwrap()[1].0, 0x2E);
        assert!(keys("cmd+é", &azerty).is_err() && keys("F24", &azerty).is_err());
    }

    #[test]
    fn a_double_click_counts_its_clicks() {
        let clicks =
            events(&Step::Click(Point::new(-5, 5), Button::Left, 2), &|_, _| None).unwrap();
        let state = |event| {
            if let Event::Mouse { phase, nth, .. } = event { (phase, nth) } else { panic!() }
        };
        let states: Vec<_> = clicks.into_iter().map(state).collect();
        assert_eq!(states, [(Phase::Down, 1), (Phase::Up, 1), (Phase::Down, 2), (Phase::Up, 2)]);
    }
}
