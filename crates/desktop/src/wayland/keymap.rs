//! Which keys type what, and the events of a chord or a character.

use std::collections::HashMap;
use std::sync::Mutex;

use kbvm::xkb::diagnostic::WriteToLog;
use kbvm::{GroupIndex, Keycode, ModifierMask};
use waypost_core::{Chord, Error, Key, Result};
use xkeysym::Keysym;

use super::client::Client;
use super::compositor::Event;
use super::locked;
use crate::keysyms::{keysym, keysyms_of};

/// The most layouts in one keymap.
const GROUPS: u32 = 4;
const LAST_CODE: u32 = 247;

/// Whether the key is in the block of letters and digits. What the keypad types depends on Num Lock.
fn is_main_key(code: u32) -> bool {
    matches!(code, 2..=53 | 57 | 86 | 89 | 124)
}

/// Where a keysym is on the keyboard.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Stroke {
    pub(super) code: u32,
    pub(super) shift: bool,
    pub(super) alt_gr: bool,
}

/// How to type each keysym.
#[derive(Clone, Debug, Default)]
pub(super) struct Strokes {
    /// Under the present layout and Caps Lock.
    pub(super) typing: HashMap<Keysym, Stroke>,
    /// For shortcuts, which Caps Lock does not change and which any layout may supply.
    pub(super) shortcuts: HashMap<Keysym, Stroke>,
}

impl Strokes {
    /// Reads a compositor's keymap, of which the layout `group` is in use.
    pub(super) fn parse(text: &[u8], group: u32, has_caps_lock: bool) -> Result<Self> {
        let mut context = kbvm::xkb::Context::builder();
        context.enable_default_includes(false);
        let keymap = context.build().keymap_from_bytes(WriteToLog, None, text);
        let keymap = keymap.map_err(|_| Error::failed("the compositor's keymap cannot be read"))?;
        let table = keymap.to_builder().build_lookup_table();
        let add = |strokes: &mut HashMap<_, _>, group, locks| {
            for (shift, alt_gr) in [(false, false), (true, false), (false, true), (true, true)] {
                let mask = |is_held, mask| if is_held { mask } else { ModifierMask::NONE };
                let held =
                    mask(shift, ModifierMask::SHIFT) | mask(alt_gr, ModifierMask::MOD5) | locks;
                for code in 1..=LAST_CODE {
                    let found = table.lookup(GroupIndex(group), held, Keycode::from_evdev(code));
                    let Some(found) = found.into_iter().next() else { continue };
                    let sym = match found.char().filter(|it| !it.is_control()) {
                        Some(_) if !is_main_key(code) => continue,
                        Some(character) => keysym(Key::Char(character)),
                        None => Keysym::new(found.keysym().0),
                    };
                    strokes.entry(sym).or_insert(Stroke { code, shift, alt_gr });
                }
            }
        };
        let mut strokes = Self::default();
        let locks = if has_caps_lock { ModifierMask::LOCK } else { ModifierMask::NONE };
        add(&mut strokes.typing, group, locks);
        for group in std::iter::once(group).chain(0..GROUPS) {
            add(&mut strokes.shortcuts, group, ModifierMask::NONE);
        }
        Ok(strokes)
    }

    /// The keys to hold for `syms`, in order, if there is one for each.
    fn codes(&self, syms: &[Keysym], among: &HashMap<Keysym, Stroke>) -> Option<Vec<u32>> {
        let mut codes = Vec::new();
        for stroke in syms.iter().map(|sym| among.get(sym)) {
            let Stroke { code, shift, alt_gr } = *stroke?;
            for (is_needed, sym) in [(shift, Keysym::Shift_L), (alt_gr, Keysym::ISO_Level3_Shift)] {
                if is_needed {
                    codes.push(self.shortcuts.get(&sym)?.code);
                }
            }
            codes.push(code);
        }
        let is_first = |&(at, code): &(usize, &u32)| !codes[..at].contains(code);
        Some(codes.iter().enumerate().filter(is_first).map(|(_, &code)| code).collect())
    }

    /// The keys that type `sym`.
    pub(super) fn for_text(&self, sym: Keysym) -> Option<Vec<u32>> {
        self.codes(&[sym], &self.typing)
    }

    /// The keys of `chord`, in the order in which they go down.
    pub(super) fn for_chord(&self, chord: Chord) -> Result<Vec<u32>> {
        let among = if chord.modifiers.is_empty() { &self.typing } else { &self.shortcuts };
        self.codes(&keysyms_of(chord), among)
            .ok_or_else(|| Error::unsupported("the keyboard layout lacks a key to press"))
    }
}

/// A keymap's text, the layout in use and Caps Lock.
type Source = (Vec<u8>, u32, bool);

/// The strokes of the compositor's keymap, which are asked for with every few characters.
#[derive(Default)]
pub(super) struct Cache(Mutex<Option<(Source, Strokes)>>);

impl Cache {
    pub(super) fn strokes(
        &self,
        client: &Client,
        group: u32,
        has_caps_lock: bool,
    ) -> Result<Strokes> {
        // The first round trip may only bring the seat, whose keyboard then tells its keymap.
        client.sync(|_| ())?;
        let text = client.sync(|state| state.keymap.clone())?;
        let text = text.ok_or_else(|| Error::unsupported("the compositor has no keyboard"))?;
        let (source, mut kept) = ((text, group, has_caps_lock), locked(&self.0));
        let strokes = match kept.take() {
            Some((known, strokes)) if known == source => strokes,
            _ => Strokes::parse(&source.0, group, has_caps_lock)?,
        };
        Ok(kept.insert((source, strokes)).1.clone())
    }
}

pub(super) fn presses(codes: &[u32]) -> impl Iterator<Item = Event> {
    codes.iter().map(|&code| Event::Key(code, true))
}

pub(super) fn releases(codes: &[u32]) -> impl Iterator<Item = Event> {
    codes.iter().rev().map(|&code| Event::Key(code, false))
}

/// Presses the keys in order, and lets go of them the other way round.
pub(super) fn tap(codes: &[u32]) -> Vec<Event> {
    presses(codes).chain(releases(codes)).collect()
}

#[cfg(test)]
mod tests {
    use waypost_core::Modifiers;

    use super::*;

    /// A German layout and a Russian one, of two letters each.
    const KEYMAP: &str = r#"xkb_keymap {
        xkb_keycodes { <E> = 26; <Y> = 29; <CTRL> = 37; <SHFT> = 50; <KP> = 87; <RALT> = 108; };
        xkb_types {
            type "ONE" { modifiers = none; };
            type "FOUR" {
                modifiers = Shift + Lock + Mod5;
                map[Shift] = 2; map[Lock] = 2; map[Mod5] = 3; map[Mod5 + Lock] = 3;
            };
        };
        xkb_compat { };
        xkb_symbols {
            key <E> { type = "FOUR", [ e, E, EuroSign ], [ Cyrillic_u, Cyrillic_U ] };
            key <Y> { type = "FOUR", [ z, Z ], [ Cyrillic_en, Cyrillic_EN ] };
            key <KP> { type = "ONE", [ KP_1 ] };
            key <CTRL> { type = "ONE", [ Control_L ] };
            key <SHFT> { type = "ONE", [ Shift_L ] };
            key <RALT> { type = "ONE", [ ISO_Level3_Shift ] };
        };
    };"#;

    fn keys(character: char, group: u32, has_caps_lock: bool) -> Option<Vec<u32>> {
        let strokes = Strokes::parse(KEYMAP.as_bytes(), group, has_caps_lock).unwrap();
        strokes.for_text(keysym(Key::Char(character)))
    }

    #[test]
    fn text_follows_the_layout_and_caps_lock() {
        assert_eq!(keys('z', 0, false), Some(vec![21]));
        assert_eq!(keys('Z', 0, false), Some(vec![42, 21]));
        assert_eq!(keys('z', 0, true), Some(vec![42, 21]));
        assert_eq!(keys('€', 0, false), Some(vec![100, 18]));
        assert_eq!(keys('н', 1, false), Some(vec![21]));
        assert_eq!(
            [keys('z', 1, false), keys('н', 0, false), keys('1', 0, false)],
            [None, None, None]
        );
    }

    #[test]
    fn a_shortcut_ignores_caps_lock_and_takes_its_key_from_any_layout() {
        for group in [0, 1] {
            let strokes = Strokes::parse(KEYMAP.as_bytes(), group, true).unwrap();
            let undo = Chord::new(Modifiers::CTRL, Key::Char('z'));
            assert_eq!(strokes.for_chord(undo).unwrap(), [29, 21]);
            let shifted = Chord::new(Modifiers::SHIFT, Key::Char('Z'));
            assert_eq!(strokes.for_chord(shifted).unwrap(), [42, 21]);
            assert!(strokes.for_chord(Chord::plain(Key::Escape)).is_err());
        }
    }
}
