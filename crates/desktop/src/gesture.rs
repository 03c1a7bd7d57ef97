//! Turns input into the few steps that Windows and macOS inject, the same way on both.
//!
//! It calls no system API, so its tests run everywhere.

use waypost_core::{
    Button, CancellationToken, Chord, Error, Input, Key, Modifiers, Monitor, Point, Result,
};

/// The most UTF-16 units that one macOS key event carries.
const MAX_TEXT_UNITS: usize = 20;

/// One step of input. Only `Press` and `KeysDown` leave anything held.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Step {
    Move(Point),
    Click(Point, Button, u8),
    Press(Point),
    DragTo(Point),
    Release(Point),
    /// Notches to the right and down.
    Wheel(Point, i32, i32),
    Chord(Chord),
    KeysDown(Chord),
    KeysUp(Chord),
    /// Text with no line break or tab, in whole characters.
    Text(Vec<u16>),
}

/// Sends `input` through `inject`. A point on no monitor is refused, since both systems would
/// move it to the nearest edge and click there.
pub(crate) fn play(
    input: &Input,
    monitors: &[Monitor],
    token: &CancellationToken,
    mut inject: impl FnMut(Step) -> Result<()>,
) -> Result<()> {
    let on_screen = |point: &Point| {
        if !monitors.iter().any(|it| it.bounds.contains(*point)) {
            return Err(Error::invalid(format!("the point {point} is on no monitor")));
        }
        Ok(*point)
    };
    let steps = match input {
        Input::Move(to) => vec![Step::Move(on_screen(to)?)],
        Input::Click { at, button, count, .. } => {
            vec![Step::Move(on_screen(at)?), Step::Click(*at, *button, *count)]
        }
        Input::Scroll { at, dx, dy } => {
            vec![Step::Move(on_screen(at)?), Step::Wheel(*at, *dx, *dy)]
        }
        Input::Press(at) => vec![Step::Move(on_screen(at)?), Step::Press(*at)],
        // The way between two monitors may lead over none.
        Input::DragTo(to) => vec![Step::DragTo(*to)],
        Input::Release(at) => vec![Step::Release(*at)],
        Input::Chord(chord) => vec![Step::Chord(*chord)],
        Input::KeysDown(chord) => vec![Step::KeysDown(*chord)],
        Input::KeysUp(chord) => vec![Step::KeysUp(*chord)],
        Input::Text(text) => pieces(text),
    };
    steps.into_iter().try_for_each(|step| token.check("sending input").and_then(|()| inject(step)))
}

/// The modifiers that this process keeps down, once `step` has gone out.
#[cfg(any(windows, target_os = "macos"))]
pub(crate) fn held_after(step: Option<&Step>) -> Modifiers {
    static HELD: std::sync::Mutex<Modifiers> = std::sync::Mutex::new(Modifiers::empty());
    let mut held = HELD.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
    match step {
        Some(Step::KeysDown(chord)) => *held |= chord.modifiers,
        Some(Step::KeysUp(chord)) => *held -= chord.modifiers,
        _ => {}
    }
    *held
}

/// The half of a chord's `events` that presses its keys, or the half that lets go.
pub(crate) fn half<T>(mut events: Vec<T>, down: bool) -> Vec<T> {
    let releases = events.split_off(events.len() / 2);
    if down { events } else { releases }
}

/// Polls until `done`, and says whether that came before the deadline.
#[cfg(any(windows, target_os = "macos"))]
pub(crate) fn wait(deadline: waypost_core::Deadline, mut done: impl FnMut() -> bool) -> bool {
    while !done() {
        if deadline.expired() {
            return false;
        }
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    true
}

fn pieces(text: &str) -> Vec<Step> {
    let tap = |key| Step::Chord(Chord::new(Modifiers::empty(), key));
    let mut steps = Vec::new();
    for c in text.replace("\r\n", "\n").chars() {
        let mut buffer = [0; 2];
        let units = c.encode_utf16(&mut buffer);
        match (c, steps.last_mut()) {
            ('\n' | '\r', _) => steps.push(tap(Key::Enter)),
            ('\t', _) => steps.push(tap(Key::Tab)),
            (_, Some(Step::Text(piece))) if piece.len() + units.len() <= MAX_TEXT_UNITS => {
                piece.extend_from_slice(units)
            }
            _ => steps.push(Step::Text(units.to_vec())),
        }
    }
    steps
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use proptest::prelude::*;
    use waypost_core::Deadline;

    use super::*;
    use crate::layout::testing::{config, layouts};

    fn token() -> CancellationToken {
        CancellationToken::new(Deadline::after(Duration::from_secs(600)))
    }

    proptest! {
        #![proptest_config(config())]

        #[test]
        fn text_arrives_whole_in_small_pieces(text in "[a-z \n\té😀]{0,90}") {
            let mut typed = String::new();
            for step in pieces(&text) {
                match step {
                    Step::Text(units) => {
                        let piece = String::from_utf16(&units).unwrap();
                        prop_assert!(units.len() <= MAX_TEXT_UNITS && !piece.contains(['\n', '\t']));
                        typed += &piece;
                    }
                    Step::Chord(Chord { key: Some(Key::Enter), .. }) => typed.push('\n'),
                    _ => typed.push('\t'),
                }
            }
            prop_assert_eq!(typed, text);
        }

        #[test]
        fn a_click_between_monitors_sends_nothing(layout in layouts(), x in -9000..9000, y in -3000..3000) {
            let monitors: Vec<_> = layout.into_iter().map(|(monitor, _)| monitor).collect();
            let (at, mut sent) = (Point::new(x, y), 0);
            let click = Input::Click { at, button: Button::Left, count: 1, on: None };
            let played = play(&click, &monitors, &token(), |_| { sent += 1; Ok(()) });
            let visible = monitors.iter().any(|it| it.bounds.contains(at));
            prop_assert_eq!((played.is_ok(), sent > 0), (visible, visible));
        }
    }
}
