//! The keysyms of keys and characters, which X11 and Wayland share.

use std::sync::Arc;

use waypost_core::{Chord, Key, Modifiers};
use xkeysym::Keysym;

/// The chord's keys, in the order in which they go down.
pub(crate) fn keysyms_of(chord: Chord) -> Vec<Keysym> {
    let modifiers = [
        (Modifiers::CTRL, Keysym::Control_L),
        (Modifiers::SHIFT, Keysym::Shift_L),
        (Modifiers::ALT, Keysym::Alt_L),
        (Modifiers::META, Keysym::Super_L),
    ];
    let held = modifiers.into_iter().filter(|(flag, _)| chord.modifiers.contains(*flag));
    held.map(|(_, sym)| sym).chain(chord.key.map(keysym)).collect()
}

pub(crate) fn keysyms(text: &str) -> Arc<[Keysym]> {
    text.chars().map(|c| keysym(Key::Char(c))).collect()
}

pub(crate) fn keysym(key: Key) -> Keysym {
    match key {
        Key::Enter | Key::Char('\n') => Keysym::Return,
        Key::Tab | Key::Char('\t') => Keysym::Tab,
        // Some legacy keysyms stand for a different character in each toolkit; Unicode ones cannot.
        Key::Char(c) if u32::from(c) > 0xff && !c.is_alphabetic() => {
            Keysym::new(0x0100_0000 + u32::from(c))
        }
        Key::Char(c) => Keysym::from_char(c),
        Key::Function(number) => {
            Keysym::new(Keysym::F1.raw() + u32::from(number.saturating_sub(1)))
        }
        Key::Escape => Keysym::Escape,
        Key::Backspace => Keysym::BackSpace,
        Key::Delete => Keysym::Delete,
        Key::Insert => Keysym::Insert,
        Key::Home => Keysym::Home,
        Key::End => Keysym::End,
        Key::PageUp => Keysym::Page_Up,
        Key::PageDown => Keysym::Page_Down,
        Key::Left => Keysym::Left,
        Key::Right => Keysym::Right,
        Key::Up => Keysym::Up,
        Key::Down => Keysym::Down,
        Key::Menu => Keysym::Menu,
        Key::PrintScreen => Keysym::Print,
    }
}
