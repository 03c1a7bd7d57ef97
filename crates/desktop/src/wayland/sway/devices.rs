//! A virtual pointer, and a virtual keyboard with a keymap of its own.
//!
//! The keymap is the US one, whatever the user's is. Keys that it has no use for are lent to any
//! other character.

use std::io::Write;
use std::os::fd::AsFd;
use std::sync::Arc;
use std::time::Duration;

use rustix::time::{ClockId, clock_gettime};
use wayland_client::delegate_noop;
use wayland_client::protocol::wl_keyboard::KeymapFormat;
use wayland_client::protocol::wl_pointer::{Axis, AxisSource, ButtonState};
use wayland_client::protocol::wl_seat::WlSeat;
use wayland_protocols_misc::zwp_virtual_keyboard_v1::client::zwp_virtual_keyboard_manager_v1::ZwpVirtualKeyboardManagerV1;
use wayland_protocols_misc::zwp_virtual_keyboard_v1::client::zwp_virtual_keyboard_v1::ZwpVirtualKeyboardV1;
use wayland_protocols_wlr::virtual_pointer::v1::client::zwlr_virtual_pointer_manager_v1::ZwlrVirtualPointerManagerV1;
use wayland_protocols_wlr::virtual_pointer::v1::client::zwlr_virtual_pointer_v1::ZwlrVirtualPointerV1;
use waypost_core::{Deadline, Rect, Result};
use xkeysym::Keysym;

use crate::pacing::READ_TIME;
use crate::wayland::client::{Client, State};
use crate::wayland::compositor::{Event, failed};
use crate::wayland::keymap::{Stroke, Strokes};

/// Runs of keys: the first one's code, and what they type without Shift and with it.
const ROWS: [(u32, &str, &str); 5] = [
    (2, "1234567890-=", "!@#$%^&*()_+"),
    (16, "qwertyuiop[]", "QWERTYUIOP{}"),
    (30, "asdfghjkl;'`", "ASDFGHJKL:\"~"),
    (43, "\\zxcvbnm,./", "|ZXCVBNM<>?"),
    (57, " ", ""),
];
#[rustfmt::skip]
const NAMED: [(u32, Keysym); 18] = [
    (1, Keysym::Escape), (14, Keysym::BackSpace), (15, Keysym::Tab), (28, Keysym::Return),
    (87, Keysym::F11), (88, Keysym::F12), (99, Keysym::Print), (102, Keysym::Home),
    (103, Keysym::Up), (104, Keysym::Page_Up), (105, Keysym::Left), (106, Keysym::Right),
    (107, Keysym::End), (108, Keysym::Down), (109, Keysym::Page_Down), (110, Keysym::Insert),
    (111, Keysym::Delete), (127, Keysym::Menu),
];
const F1: u32 = 59;
/// Each modifier's code, keysym and bit.
#[rustfmt::skip]
const MODIFIERS: [(u32, Keysym, u32); 4] =
    [(42, Keysym::Shift_L, 1), (29, Keysym::Control_L, 4), (56, Keysym::Alt_L, 8), (125, Keysym::Super_L, 64)];
/// F13 and the keys after it are the ones lent. Chromium ignores a key that no keyboard has.
const F13: u32 = 183;
const SPARE_KEYS: usize = 12;
/// How long apps get to take up a seat's first pointer or keyboard.
const FIRST_DEVICE: Duration = Duration::from_millis(250);
/// What a mouse reports for one notch.
const NOTCH: f64 = 15.0;

delegate_noop!(State: ZwlrVirtualPointerManagerV1);
delegate_noop!(State: ZwlrVirtualPointerV1);
delegate_noop!(State: ZwpVirtualKeyboardManagerV1);
delegate_noop!(State: ZwpVirtualKeyboardV1);

fn strokes_with(loans: &[Keysym]) -> Strokes {
    let plain = |(code, sym): (u32, Keysym)| (sym, Stroke { code, shift: false, alt_gr: false });
    let functions = (F1..).zip((Keysym::F1.raw()..=Keysym::F10.raw()).map(Keysym::new));
    let others = NAMED.into_iter().chain(MODIFIERS.map(|it| (it.0, it.1))).chain(functions);
    let mut strokes = Strokes::default();
    strokes.typing.extend(others.chain((F13..).zip(loans.iter().copied())).map(plain));
    for (first, lower, upper) in ROWS {
        for (shift, row) in [(false, lower), (true, upper)] {
            let stroke =
                |(code, it)| (Keysym::from_char(it), Stroke { code, shift, alt_gr: false });
            strokes.typing.extend((first..).zip(row.chars()).map(stroke));
        }
    }
    strokes.shortcuts = strokes.typing.clone();
    strokes
}

/// A whole keymap, since XWayland keeps the last one that it was given.
fn keymap_with(loans: &[Keysym]) -> String {
    let lend = |(number, sym): (u32, &Keysym)| {
        format!("replace key <FK{number}> {{ type = \"ONE_LEVEL\", [ {:#x} ] }};", sym.raw())
    };
    let loans: String = (13..).zip(loans).map(lend).collect();
    format!(
        "xkb_keymap {{ xkb_keycodes {{ include \"evdev\" }}; xkb_types {{ include \"complete\" }}; \
         xkb_compat {{ include \"complete\" }}; xkb_symbols {{ include \"pc+us\" {loans} }}; }};\0"
    )
}

pub(super) struct Devices {
    client: Arc<Client>,
    pointer: ZwlrVirtualPointerV1,
    keyboard: ZwpVirtualKeyboardV1,
    /// The keysyms of the spare keys.
    loans: Vec<Keysym>,
    /// When the last lent key that was pressed may get another meaning.
    read_by: Deadline,
    modifiers: u32,
}

impl Devices {
    pub(super) fn new(client: Arc<Client>) -> Result<Self> {
        let (seat, handle): (WlSeat, _) = (client.bind(1)?, &client.handle);
        let had_both = client.sync(|state| state.has_pointer && state.has_keyboard)?;
        let pointers: ZwlrVirtualPointerManagerV1 = client.bind(1)?;
        let keyboards: ZwpVirtualKeyboardManagerV1 = client.bind(1)?;
        let devices = Self {
            pointer: pointers.create_virtual_pointer(Some(&seat), handle, ()),
            keyboard: keyboards.create_virtual_keyboard(&seat, handle, ()),
            loans: Vec::new(),
            read_by: Deadline::after(Duration::ZERO),
            modifiers: 0,
            client,
        };
        devices.upload()?;
        if !had_both {
            std::thread::sleep(FIRST_DEVICE);
        }
        Ok(devices)
    }

    fn upload(&self) -> Result<()> {
        let file = rustix::fs::memfd_create("waypost", rustix::fs::MemfdFlags::CLOEXEC);
        let (mut file, text) =
            (std::fs::File::from(file.map_err(failed)?), keymap_with(&self.loans));
        file.write_all(text.as_bytes()).map_err(failed)?;
        self.keyboard.keymap(KeymapFormat::XkbV1.into(), file.as_fd(), text.len() as u32);
        self.keyboard.modifiers(self.modifiers, 0, 0, 0);
        self.client.sync(|_| ())
    }

    /// Lends keys to as much of `wanted` as there is room for, and at least to its first.
    pub(super) fn strokes(&mut self, wanted: &[Keysym]) -> Result<Strokes> {
        let now = strokes_with(&self.loans);
        let Some(at) = wanted.iter().position(|sym| !now.typing.contains_key(sym)) else {
            return Ok(now);
        };
        if self.loans.len() == SPARE_KEYS {
            std::thread::sleep(self.read_by.remaining());
            self.loans.clear();
        }
        let own = strokes_with(&[]);
        let first = if self.loans.is_empty() { 0 } else { at };
        for sym in wanted[first..].iter().filter(|sym| !own.typing.contains_key(sym)) {
            if self.loans.len() < SPARE_KEYS && !self.loans.contains(sym) {
                self.loans.push(*sym);
            }
        }
        self.upload().map(|()| strokes_with(&self.loans))
    }

    fn key(&mut self, time: u32, code: u32, is_down: bool) {
        self.keyboard.key(time, code, is_down.into());
        if code >= F13 {
            self.read_by = Deadline::after(READ_TIME);
        }
        // The protocol leaves it to the client to say what a modifier key has done.
        if let Some((.., bit)) = MODIFIERS.iter().find(|it| it.0 == code) {
            self.modifiers = if is_down { self.modifiers | bit } else { self.modifiers & !bit };
            self.keyboard.modifiers(self.modifiers, 0, 0, 0);
        }
    }

    pub(super) fn send(&mut self, events: &[Event]) -> Result<()> {
        let outputs = self.client.known_outputs();
        let all = outputs.iter().fold(Rect::default(), |all, it| all.union(it.monitor.bounds));
        let now = clock_gettime(ClockId::Monotonic);
        let time = (now.tv_sec * 1000 + now.tv_nsec / 1_000_000) as u32;
        for event in events {
            match *event {
                Event::Key(code, is_down) => {
                    self.key(time, code, is_down);
                    continue;
                }
                // In quarters of a unit, and a quarter into the pixel, so that no rounding leaves it.
                Event::Move(to) => {
                    let inside = |at: i32, start, length: i32| {
                        (
                            at.saturating_sub(start).min(length - 1).max(0) as u32 * 4 + 1,
                            length as u32 * 4,
                        )
                    };
                    let (x, width) = inside(to.x, all.x, all.width);
                    let (y, height) = inside(to.y, all.y, all.height);
                    self.pointer.motion_absolute(time, x, y, width, height);
                }
                Event::Button(code, is_down) => {
                    let state = if is_down { ButtonState::Pressed } else { ButtonState::Released };
                    self.pointer.button(time, code, state);
                }
                Event::Wheel(dx, dy) => {
                    let axis = if dx == 0 { Axis::VerticalScroll } else { Axis::HorizontalScroll };
                    self.pointer.axis_discrete(time, axis, f64::from(dx + dy) * NOTCH, dx + dy);
                    self.pointer.axis_source(AxisSource::Wheel);
                }
            }
            self.pointer.frame();
        }
        self.client.sync(|_| ())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_ascii_character_has_a_key_of_its_own() {
        let strokes = strokes_with(&[]);
        let keys = (' '..='~').map(|it| strokes.for_text(Keysym::from_char(it)).unwrap());
        assert_eq!(keys.collect::<std::collections::HashSet<_>>().len(), 95);
    }
}
