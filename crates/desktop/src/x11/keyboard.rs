//! Types through XTEST, under any layout.
//!
//! A character that the layout lacks is put on an unused keycode for the moment. Each press is
//! queued together with its release, so no failure leaves a key held.

use std::collections::HashMap;
use std::time::Duration;

use waypost_core::{CancellationToken, Chord, Error, Key, Modifiers, Point, Result};
use x11rb::connection::Connection;
use x11rb::protocol::xkb::{self, ConnectionExt as _, Group, KeySymMap, MapPart, SetMapAux, VMod};
use x11rb::protocol::xproto::{
    ConnectionExt as _, KEY_PRESS_EVENT, KEY_RELEASE_EVENT, Keycode, ModMask,
};
use xkeysym::Keysym;

use super::liveness::{Pong, ping};
use super::{X11, failed};

/// How long an app that takes no pings gets to read its keys before their keycodes change again.
const BLIND_WAIT: Duration = Duration::from_millis(250);

/// How many keys may wait for a slow app, which would go on typing them after a cancellation.
const MOST_AHEAD: usize = 100;

/// Where a keysym is on the keyboard.
#[derive(Clone, Copy)]
struct Stroke {
    code: Keycode,
    shifted: bool,
}

/// The keyboard with Caps Lock off and its first layout chosen. Dropping it puts all back.
struct Keyboard<'a> {
    x11: &'a X11,
    token: &'a CancellationToken,
    strokes: HashMap<Keysym, Stroke>,
    spare: Vec<Keycode>,
    borrowed: Vec<(Keysym, Keycode)>,
    locks: Option<(ModMask, Group)>,
}

impl<'a> Keyboard<'a> {
    fn open(x11: &'a X11, token: &'a CancellationToken) -> Result<Self> {
        let (first, last) = (x11.conn.setup().min_keycode, x11.conn.setup().max_keycode);
        let map = x11
            .conn
            .get_keyboard_mapping(first, last - first + 1)
            .map_err(failed)?
            .reply()
            .map_err(failed)?;
        let keys =
            || (first..=last).zip(map.keysyms.chunks(usize::from(map.keysyms_per_keycode).max(1)));
        let mut strokes = HashMap::new();
        for level in 0..2 {
            for (code, sym) in keys().filter_map(|(code, syms)| Some((code, *syms.get(level)?))) {
                strokes.entry(Keysym::new(sym)).or_insert(Stroke { code, shifted: level == 1 });
            }
        }
        // Chromium and VNC viewers ignore keycode 8, which no real keyboard sends.
        let spare = keys()
            .filter(|(code, syms)| *code > 8 && syms.iter().all(|&sym| sym == 0))
            .map(|key| key.0)
            .collect();
        let mut keyboard = Self { x11, token, strokes, spare, borrowed: Vec::new(), locks: None };
        x11.conn.xkb_use_extension(1, 0).map_err(failed)?.reply().map_err(failed)?;
        let state = x11
            .conn
            .xkb_get_state(xkb::ID::USE_CORE_KBD.into())
            .map_err(failed)?
            .reply()
            .map_err(failed)?;
        if state.locked_mods.contains(ModMask::LOCK) || state.locked_group != Group::M1 {
            keyboard.locks = Some((state.locked_mods, state.locked_group));
            keyboard.lock(ModMask::default(), Group::M1)?;
        }
        Ok(keyboard)
    }

    fn lock(&self, mods: ModMask, group: Group) -> Result<()> {
        let (device, none) = (xkb::ID::USE_CORE_KBD.into(), ModMask::default());
        let caps = if mods.contains(ModMask::LOCK) { ModMask::LOCK } else { none };
        self.x11
            .conn
            .xkb_latch_lock_state(device, ModMask::LOCK, caps, true, group, none, false, 0)
            .map(drop)
            .map_err(failed)
    }

    /// Puts each keysym on its spare key, and clears the other spare keys. Every client reads the
    /// whole keymap again at each change, so all go in one request.
    fn assign(&mut self, loans: Vec<(Keysym, Keycode)>) -> Result<()> {
        let (Some(&first), Some(&last)) = (self.spare.first(), self.spare.last()) else {
            return Ok(());
        };
        let (conn, device, count) =
            (&self.x11.conn, xkb::ID::USE_CORE_KBD.into(), last - first + 1);
        let (none, no_mods) = (MapPart::default(), VMod::default());
        let asked = conn.xkb_get_map(
            device,
            none,
            MapPart::KEY_SYMS,
            0,
            0,
            first,
            count,
            0,
            0,
            0,
            0,
            no_mods,
            0,
            0,
            0,
            0,
            0,
            0,
        );
        let map = asked.map_err(failed)?.reply().map_err(failed)?;
        let mut keys = map.map.syms_rtrn.unwrap_or_default();
        for (code, key) in
            (first..=last).zip(&mut keys).filter(|(code, _)| self.spare.contains(code))
        {
            let syms: Vec<_> =
                loans.iter().filter(|loan| loan.1 == code).map(|loan| loan.0.raw()).collect();
            // Key type 0 has one level, so neither Shift nor Caps Lock changes the character.
            *key = KeySymMap {
                kt_index: [0; 4],
                group_info: syms.len() as u8,
                width: syms.len() as u8,
                syms,
            };
        }
        let total = keys.iter().map(|key| key.syms.len() as u16).sum();
        let (least, most, values) =
            (map.min_key_code, map.max_key_code, SetMapAux::new().syms(keys));
        #[rustfmt::skip]
        let sent = conn.xkb_set_map(device, Default::default(), least, most, 0, 0, first, count, total, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, no_mods, &values);
        // XWayland 22.1 refuses that request, so there the keys go one by one.
        if sent.map_err(failed)?.check().is_err() {
            let returned = self.borrowed.iter().map(|&(_, code)| (Keysym::NoSymbol, code));
            for (sym, code) in returned.chain(loans.iter().copied()) {
                conn.change_keyboard_mapping(1, code, 2, &[sym.raw(); 2])
                    .map_err(failed)?
                    .check()
                    .map_err(failed)?;
            }
        }
        self.borrowed = loans;
        Ok(())
    }

    /// Puts as many of the coming `syms` on the keyboard as fit, and says how many can now be typed.
    fn load(&mut self, syms: &[Keysym]) -> Result<usize> {
        let (mut loans, mut count) = (Vec::new(), 0);
        for sym in syms {
            if !self.strokes.contains_key(sym) && loans.iter().all(|(lent, _)| lent != sym) {
                let Some(&code) = self.spare.get(loans.len()) else { break };
                loans.push((*sym, code));
            }
            count += 1;
        }
        if count == 0 && !syms.is_empty() {
            return Err(Error::unsupported(
                "the keyboard layout lacks a character and has no unused key to put it on",
            ));
        }
        self.lend(loans).map(|()| count)
    }

    /// Waits until the app has handled the keys so far, if it takes pings.
    fn catch_up(&self) -> Result<Pong> {
        let active = self.x11.top_levels()?.into_iter().find(|top| top.window.active);
        active.map_or(Ok(Pong::NotOffered), |top| ping(top.window.id as u32, self.token))
    }

    /// Changes what the spare keys type, once the app has read those typed so far: it looks a
    /// keycode up only when it gets to the event.
    fn lend(&mut self, loans: Vec<(Keysym, Keycode)>) -> Result<()> {
        if loans == self.borrowed {
            return Ok(());
        } else if !self.borrowed.is_empty() && self.catch_up() == Ok(Pong::NotOffered) {
            std::thread::sleep(BLIND_WAIT);
        }
        self.assign(loans)
    }

    /// Presses `syms` in order, and releases them in reverse.
    fn strike(&self, syms: &[Keysym]) -> Result<()> {
        let stroke = |sym: &Keysym| {
            let lent = self
                .borrowed
                .iter()
                .find(|loan| loan.0 == *sym)
                .map(|loan| Stroke { code: loan.1, shifted: false });
            self.strokes.get(sym).copied().or(lent).ok_or_else(|| {
                Error::unsupported(format!("the keyboard layout has no {sym:?} key"))
            })
        };
        let mut codes = Vec::new();
        for sym in syms {
            let Stroke { code, shifted } = stroke(sym)?;
            if shifted && !syms.contains(&Keysym::Shift_L) {
                codes.push(stroke(&Keysym::Shift_L)?.code);
            }
            codes.push(code);
        }
        codes
            .iter()
            .try_for_each(|&code| self.x11.fake(KEY_PRESS_EVENT, code, Point::default()))?;
        codes
            .iter()
            .rev()
            .try_for_each(|&code| self.x11.fake(KEY_RELEASE_EVENT, code, Point::default()))?;
        self.x11.sync()
    }
}

impl Drop for Keyboard<'_> {
    fn drop(&mut self) {
        let unlocked = self.locks.map_or(Ok(()), |(mods, group)| self.lock(mods, group));
        if let Err(error) = self.lend(Vec::new()).and(unlocked).and(self.x11.sync()) {
            tracing::warn!("the keyboard layout was not restored: {error}");
        }
    }
}

fn keysym(key: Key) -> Keysym {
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

pub(super) fn press(x11: &X11, chord: Chord, token: &CancellationToken) -> Result<()> {
    let modifiers = [
        (Modifiers::CTRL, Keysym::Control_L),
        (Modifiers::SHIFT, Keysym::Shift_L),
        (Modifiers::ALT, Keysym::Alt_L),
        (Modifiers::META, Keysym::Super_L),
    ];
    let held = modifiers
        .into_iter()
        .filter(|(flag, _)| chord.modifiers.contains(*flag))
        .map(|(_, sym)| sym);
    let key = chord.key.map(keysym);
    let mut keyboard = Keyboard::open(x11, token)?;
    keyboard.load(key.as_slice())?;
    keyboard.strike(&held.chain(key).collect::<Vec<_>>())
}

pub(super) fn write(x11: &X11, text: &str, token: &CancellationToken) -> Result<()> {
    let syms: Vec<_> = text.chars().map(|c| keysym(Key::Char(c))).collect();
    let mut keyboard = Keyboard::open(x11, token)?;
    let mut typed = 0;
    while typed < syms.len() {
        let ready = keyboard.load(&syms[typed..])?;
        for &sym in syms.iter().skip(typed).take(ready) {
            token.check(&format!("typing, after {typed} of {} characters", syms.len()))?;
            keyboard.strike(&[sym])?;
            typed += 1;
            if typed % MOST_AHEAD == 0 {
                keyboard.catch_up()?;
            }
        }
    }
    Ok(())
}
