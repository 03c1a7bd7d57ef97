//! Key combinations as users write them: `ctrl+shift+s`, `Enter`, `{Ctrl}a`.

use crate::{Error, Result};

/// The most chords in one sequence.
const MAX_CHORDS: usize = 1000;

bitflags::bitflags! {
    /// The keys held during a chord.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Modifiers: u8 {
        /// Control.
        const CTRL = 1;
        /// Shift.
        const SHIFT = 2;
        /// Alt, or Option.
        const ALT = 4;
        /// Super, Windows or Command.
        const META = 8;
    }
}

impl Modifiers {
    /// The key of shortcuts such as select-all: Command on macOS, Control elsewhere.
    pub const PRIMARY: Self = if cfg!(target_os = "macos") { Self::META } else { Self::CTRL };
}

/// A key that is not a modifier.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Key {
    /// The key that types this character.
    Char(char),
    /// F1 to F24.
    Function(u8),
    Enter,
    Tab,
    Escape,
    Backspace,
    Delete,
    Insert,
    Home,
    End,
    PageUp,
    PageDown,
    Left,
    Right,
    Up,
    Down,
    Menu,
    PrintScreen,
}

/// Modifiers held while a key is tapped; with no key, the modifiers alone are tapped.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Chord {
    /// The keys held.
    pub modifiers: Modifiers,
    /// The key tapped.
    pub key: Option<Key>,
}

impl Chord {
    /// `key` with `modifiers` held.
    pub fn new(modifiers: Modifiers, key: Key) -> Self {
        Self { modifiers, key: Some(key) }
    }

    /// `key` with nothing held.
    pub fn plain(key: Key) -> Self {
        Self::new(Modifiers::empty(), key)
    }

    /// What selects all of a field's text on this system.
    pub fn select_all() -> Self {
        Self::new(Modifiers::PRIMARY, Key::Char('a'))
    }

    /// What selects the caret's line in a field of an unknown toolkit. Outside macOS, Ctrl+A will
    /// not do: in Tk and in terminals it means "start of line".
    pub fn select_line() -> Vec<Self> {
        if cfg!(target_os = "macos") {
            return vec![Self::select_all()];
        }
        vec![Self::plain(Key::Home), Self::new(Modifiers::SHIFT, Key::End)]
    }

    /// What takes a browser one page back or forward on this system.
    pub fn history(forward: bool) -> Self {
        if cfg!(target_os = "macos") {
            Self::new(Modifiers::META, Key::Char(if forward { ']' } else { '[' }))
        } else {
            Self::new(Modifiers::ALT, if forward { Key::Right } else { Key::Left })
        }
    }

    /// What puts the caret where this system's file chooser takes a path.
    pub fn chooser_path() -> Self {
        cfg_select! {
            target_os = "macos" => Self::new(Modifiers::META | Modifiers::SHIFT, Key::Char('g')),
            windows => Self::new(Modifiers::ALT, Key::Char('n')),
            _ => Self::new(Modifiers::CTRL, Key::Char('l')),
        }
    }

    /// What moves the caret to the end of a field's text on this system.
    pub fn end_of_text(multiline: bool) -> Self {
        if cfg!(target_os = "macos") {
            Self::new(Modifiers::META, Key::Down)
        } else if multiline {
            Self::new(Modifiers::CTRL, Key::End)
        } else {
            Self::plain(Key::End)
        }
    }
}

#[rustfmt::skip]
const MODIFIERS: &[(&str, Modifiers)] = &[
    ("ctrl control controll controlr", Modifiers::CTRL), ("shift shiftl shiftr", Modifiers::SHIFT),
    ("alt option altl altr", Modifiers::ALT), ("meta super win windows cmd command superl superr", Modifiers::META),
    ("mod primary controlormeta", Modifiers::PRIMARY),
];

#[rustfmt::skip]
const KEYS: &[(&str, Key)] = &[
    ("enter return kpenter", Key::Enter), ("tab", Key::Tab), ("escape esc", Key::Escape),
    ("backspace", Key::Backspace), ("delete del", Key::Delete), ("insert ins", Key::Insert),
    ("home", Key::Home), ("end", Key::End), ("pageup pgup prior", Key::PageUp), ("pagedown pgdn next", Key::PageDown),
    ("left arrowleft", Key::Left), ("right arrowright", Key::Right), ("up arrowup", Key::Up),
    ("down arrowdown", Key::Down), ("menu contextmenu", Key::Menu), ("printscreen print", Key::PrintScreen),
    ("space", Key::Char(' ')), ("plus", Key::Char('+')), ("minus", Key::Char('-')),
    ("comma", Key::Char(',')), ("period", Key::Char('.')), ("slash", Key::Char('/')),
    ("equal equals", Key::Char('=')), ("backslash", Key::Char('\\')), ("semicolon", Key::Char(';')),
    ("apostrophe quote", Key::Char('\'')), ("grave backquote", Key::Char('`')),
    ("bracketleft", Key::Char('[')), ("bracketright", Key::Char(']')),
];

fn lookup<T: Copy>(table: &[(&str, T)], name: &str) -> Option<T> {
    let name = name.to_lowercase().replace('_', "");
    table.iter().find(|(names, _)| names.split(' ').any(|known| known == name)).map(|entry| entry.1)
}

fn key_named(name: &str) -> Result<Key> {
    let mut chars = name.chars();
    if let (Some(only), None) = (chars.next(), chars.next())
        && !only.is_control()
    {
        return Ok(Key::Char(only));
    }
    let function = name.strip_prefix(['f', 'F']).and_then(|digits| digits.parse().ok());
    let function = function.filter(|number| (1..=24).contains(number)).map(Key::Function);
    function.or_else(|| lookup(KEYS, name)).ok_or_else(|| {
        let names = KEYS.iter().map(|entry| entry.0).chain(MODIFIERS.iter().map(|entry| entry.0));
        // What is like no key may be text, such as a password, and is not repeated.
        Error::invalid(match crate::text::closest(name, names.flat_map(|names| names.split(' '))) {
            Some(known) => format!("unknown key {name:?}: did you mean {known:?}?"),
            None => {
                "unknown key: write keys like ctrl+s, Enter or F5, and use `type` for text".into()
            }
        })
    })
}

/// The key names in one space-free run: split at `+`, or each `{Name}` and character by itself.
fn names(run: &str) -> Vec<&str> {
    if run.len() > 2 && run.starts_with('{') && run.contains('}') {
        let (mut names, mut rest) = (Vec::new(), run);
        while let Some(first) = rest.chars().next() {
            let braced = rest.strip_prefix('{').and_then(|inner| inner.split_once('}'));
            let (name, after) = braced.unwrap_or_else(|| rest.split_at(first.len_utf8()));
            names.push(name);
            rest = after;
        }
        return names;
    }
    match run.strip_suffix("++") {
        Some(held) => held.split('+').chain(["+"]).collect(),
        None if run == "+" => vec![run],
        None => run.split('+').collect(),
    }
}

/// Reads the keys to hold during a click: `ctrl`, `ctrl,shift` or `ctrl+shift`.
pub fn parse_modifiers(text: &str) -> Result<Modifiers> {
    let named = text.split([',', '+']).map(|name| lookup(MODIFIERS, name.trim()));
    named.collect::<Option<_>>().ok_or_else(|| {
        Error::invalid("name the keys to hold among ctrl, shift, alt, meta and mod, with commas")
    })
}

/// Reads a sequence of chords, separated by spaces.
pub fn parse_keys(text: &str) -> Result<Vec<Chord>> {
    let mut chords = Vec::new();
    for run in text.replace(" + ", "+").split_whitespace() {
        let (mut modifiers, first) = (Modifiers::empty(), chords.len());
        for name in names(run) {
            if chords.len() > first && !run.starts_with('{') {
                return Err(Error::invalid(format!(
                    "bad key combination {run:?}: modifiers come first, then one key"
                )));
            }
            if let Some(modifier) = lookup(MODIFIERS, name) {
                modifiers |= modifier;
                continue;
            }
            let key = match key_named(name)? {
                // `Ctrl+S` names the S key, and does not ask for Shift.
                Key::Char(letter) if !modifiers.is_empty() => {
                    Key::Char(letter.to_ascii_lowercase())
                }
                key => key,
            };
            chords.push(Chord::new(std::mem::take(&mut modifiers), key));
        }
        if !modifiers.is_empty() {
            chords.push(Chord { modifiers, key: None });
        }
        if chords.len() > MAX_CHORDS {
            return Err(Error::invalid(format!("too many keys: the limit is {MAX_CHORDS}")));
        }
    }
    if chords.is_empty() {
        return Err(Error::invalid("no keys given: write them like ctrl+s or Enter"));
    }
    Ok(chords)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn chords_are_read_in_both_notations() {
        let save = Chord::new(Modifiers::CTRL | Modifiers::SHIFT, Key::Char('s'));
        let enter = Chord::new(Modifiers::empty(), Key::Enter);
        for text in ["ctrl+shift+s enter", "Control + Shift + S Return", "{Ctrl}{Shift}s{Enter}"] {
            assert_eq!(parse_keys(text).unwrap(), [save, enter], "{text}");
        }
        assert_eq!(parse_keys("ctrl++").unwrap(), [Chord::new(Modifiers::CTRL, Key::Char('+'))]);
        assert_eq!(parse_keys("alt").unwrap(), [Chord { modifiers: Modifiers::ALT, key: None }]);
    }

    #[test]
    fn only_modifiers_can_be_held_during_a_click() {
        assert_eq!(parse_modifiers("Ctrl, Shift_L").unwrap(), Modifiers::CTRL | Modifiers::SHIFT);
        assert!(["", "ctrl,", "ctrl+a"].iter().all(|text| parse_modifiers(text).is_err()));
    }

    #[test]
    fn a_bad_key_is_named() {
        assert!(parse_keys("ctrl+entr").unwrap_err().message.contains("did you mean \"enter\""));
        for text in ["", "ctrl+", "a+b", "F25", "hello", "s+ctrl", "{Ctrl}{}"] {
            assert!(parse_keys(text).is_err(), "{text}");
        }
    }
}
