//! Reads and changes the server's keyboard: what each key types, Caps Lock and the layout group.
//!
//! `keyboard` decides what to change. This module makes the requests, and puts everything back from
//! a [`Changes`], whether that is this process's own or comes from a dead one's journal.

use std::collections::{BTreeMap, HashMap};

use waypost_core::{Point, Result};
use x11rb::connection::Connection;
use x11rb::protocol::xkb::{self, ConnectionExt as _, Group, KeySymMap, MapPart, SetMapAux, VMod};
use x11rb::protocol::xproto::{ConnectionExt as _, KEY_RELEASE_EVENT, Keycode, ModMask};
use xkeysym::Keysym;

use super::{X11, failed};

/// Chromium and VNC viewers ignore keycode 8, which no real keyboard sends.
const FIRST_USABLE_KEYCODE: Keycode = 9;

/// Where a keysym is on the keyboard.
#[derive(Clone, Copy)]
pub(super) struct Stroke {
    pub(super) code: Keycode,
    pub(super) shifted: bool,
}

/// What each keycode types, by level.
pub(super) struct Keymap(BTreeMap<Keycode, Vec<u32>>);

impl Keymap {
    /// How to type each keysym of the first layout, without Shift where that is possible.
    pub(super) fn strokes(&self) -> HashMap<Keysym, Stroke> {
        let mut strokes = HashMap::new();
        for (level, shifted) in [(0, false), (1, true)] {
            for (&code, syms) in &self.0 {
                if let Some(&sym) = syms.get(level) {
                    strokes.entry(Keysym::new(sym)).or_insert(Stroke { code, shifted });
                }
            }
        }
        strokes
    }

    /// The keycodes that type nothing.
    pub(super) fn spare_keys(&self) -> Vec<Keycode> {
        let usable = self.0.range(FIRST_USABLE_KEYCODE..);
        usable.filter(|(_, syms)| syms.iter().all(|&sym| sym == 0)).map(|(&code, _)| code).collect()
    }

    fn types(&self, code: Keycode, sym: Keysym) -> bool {
        self.0.get(&code).and_then(|syms| syms.first()) == Some(&sym.raw())
    }
}

/// The locks that change what keys type. The default is Caps Lock off and the first layout.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Locks {
    caps: bool,
    group: u8,
}

/// What typing has changed on the keyboard.
#[derive(Debug, Default, PartialEq)]
pub(super) struct Changes {
    /// The locks as the user had them.
    pub(super) locks: Locks,
    /// The spare keys that were given a keysym.
    pub(super) loans: Vec<(Keycode, Keysym)>,
}

impl Changes {
    /// The journal's record: Caps Lock, the group, and then each keycode with its keysym.
    pub(super) fn encode(&self) -> Vec<u32> {
        let loans = self.loans.iter().flat_map(|&(code, sym)| [code.into(), sym.raw()]);
        [self.locks.caps.into(), self.locks.group.into()].into_iter().chain(loans).collect()
    }

    fn decode(record: &[u32]) -> Option<Self> {
        let (&[caps, group], loans) = record.split_first_chunk()?;
        let loan = |&[code, sym]: &[u32; 2]| Some((code.try_into().ok()?, Keysym::new(sym)));
        Some(Self {
            locks: Locks { caps: caps != 0, group: group.try_into().ok()? },
            loans: loans.as_chunks().0.iter().map(loan).collect::<Option<_>>()?,
        })
    }
}

impl X11 {
    pub(super) fn keymap(&self) -> Result<Keymap> {
        let (first, last) = (self.conn.setup().min_keycode, self.conn.setup().max_keycode);
        let count = last.saturating_sub(first).saturating_add(1);
        let request = self.conn.get_keyboard_mapping(first, count).map_err(failed)?;
        let map = request.reply().map_err(failed)?;
        let keys = map.keysyms.chunks(usize::from(map.keysyms_per_keycode).max(1));
        Ok(Keymap((first..=last).zip(keys.map(<[u32]>::to_vec)).collect()))
    }

    /// The current locks. This also enables XKB, which the requests below need.
    pub(super) fn locks(&self) -> Result<Locks> {
        self.conn.xkb_use_extension(1, 0).map_err(failed)?;
        let request = self.conn.xkb_get_state(xkb::ID::USE_CORE_KBD.into()).map_err(failed)?;
        let state = request.reply().map_err(failed)?;
        let caps = state.locked_mods.contains(ModMask::LOCK);
        Ok(Locks { caps, group: state.locked_group.into() })
    }

    pub(super) fn set_locks(&self, locks: Locks) -> Result<()> {
        let device = xkb::ID::USE_CORE_KBD.into();
        let none = ModMask::default();
        let caps = if locks.caps { ModMask::LOCK } else { none };
        let group = Group::from(locks.group);
        self.conn
            .xkb_latch_lock_state(device, ModMask::LOCK, caps, true, group, none, false, 0)
            .map(drop)
            .map_err(failed)
    }

    /// Puts each keysym on its key; `NoSymbol` clears a key. Every client reads the whole keymap
    /// again at each change, so all go in one request.
    pub(super) fn remap(&self, changes: &BTreeMap<Keycode, Keysym>) -> Result<()> {
        let (Some(&first), Some(&last)) = (changes.keys().next(), changes.keys().next_back())
        else {
            return Ok(());
        };
        let device = xkb::ID::USE_CORE_KBD.into();
        let count = (last - first).saturating_add(1);
        let (no_parts, no_mods) = (MapPart::default(), VMod::default());
        #[rustfmt::skip]
        let request = self.conn.xkb_get_map(device, no_parts, MapPart::KEY_SYMS, 0, 0, first, count, 0, 0, 0, 0, no_mods, 0, 0, 0, 0, 0, 0);
        let map = request.map_err(failed)?.reply().map_err(failed)?;
        let mut keys = map.map.syms_rtrn.unwrap_or_default();
        for (code, key) in (first..=last).zip(&mut keys) {
            let Some(&sym) = changes.get(&code) else { continue };
            let syms = if sym == Keysym::NoSymbol { Vec::new() } else { vec![sym.raw()] };
            let width = syms.len() as u8;
            // Key type 0 has one level, so neither Shift nor Caps Lock changes the character.
            *key = KeySymMap { kt_index: [0; 4], group_info: width, width, syms };
        }
        let total = keys.iter().map(|key| key.syms.len() as u16).sum();
        let values = SetMapAux::new().syms(keys);
        #[rustfmt::skip]
        let request = self.conn.xkb_set_map(device, Default::default(), map.min_key_code, map.max_key_code, 0, 0, first, count, total, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, no_mods, &values);
        if request.map_err(failed)?.check().is_ok() {
            return Ok(());
        }
        // XWayland 22.1 refuses that request, so there the keys go one by one.
        for (&code, sym) in changes {
            let request = self.conn.change_keyboard_mapping(1, code, 2, &[sym.raw(); 2]);
            request.map_err(failed)?.check().map_err(failed)?;
        }
        Ok(())
    }

    /// Releases every key that is down, and says whether there was one. The server ignores this for
    /// a key that the user holds, since that is down on another device.
    fn release_keys(&self) -> Result<bool> {
        let down = self.conn.query_keymap().map_err(failed)?.reply().map_err(failed)?.keys;
        let is_down = |code: &Keycode| down[usize::from(code / 8)] & (1 << (code % 8)) != 0;
        for code in (0..=Keycode::MAX).filter(is_down) {
            self.fake(KEY_RELEASE_EVENT, code, Point::default())?;
        }
        Ok(down.iter().any(|&byte| byte != 0))
    }

    /// Undoes a dead process's keyboard journal, and says what it did. Whatever the user has changed
    /// since then stays.
    pub(super) fn undo_keyboard(&self, record: &[u32]) -> Result<Vec<String>> {
        let Some(changes) = Changes::decode(record) else { return Ok(Vec::new()) };
        let mut undone = Vec::new();
        // The server drops a dead client's unread requests, perhaps between a press and its release.
        if self.release_keys()? {
            undone.push("released held keys".into());
        }
        let now = self.locks()?;
        let group = if now.group == 0 { changes.locks.group } else { now.group };
        let locks = Locks { caps: now.caps || changes.locks.caps, group };
        if locks != now {
            self.set_locks(locks)?;
            undone.push("restored Caps Lock and the keyboard layout".into());
        }
        let keymap = self.keymap()?;
        let still_lent = changes.loans.iter().filter(|&&(code, sym)| keymap.types(code, sym));
        let cleared: BTreeMap<_, _> =
            still_lent.map(|&(code, _)| (code, Keysym::NoSymbol)).collect();
        if !cleared.is_empty() {
            self.remap(&cleared)?;
            undone.push(format!("restored {} remapped keys", cleared.len()));
        }
        Ok(undone)
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::layout::testing::config())]

        #[test]
        fn a_record_reads_back(caps: bool, group: u8, loans in vec(any::<(u8, u32)>(), 0..30)) {
            let loans = loans.into_iter().map(|(code, sym)| (code, Keysym::new(sym))).collect();
            let changes = Changes { locks: Locks { caps, group }, loans };
            prop_assert_eq!(Changes::decode(&changes.encode()), Some(changes));
        }

        #[test]
        fn a_damaged_record_invents_no_loan(record in vec(0..400u32, 0..9)) {
            let loans = Changes::decode(&record).unwrap_or_default().loans;
            prop_assert!(loans.iter().all(|&(code, sym)| record.windows(2).any(|it| it == [code.into(), sym.raw()])));
        }
    }
}
