//! Hands batches of events to `SendInput`.
#![allow(unsafe_code)]

use std::ptr::null_mut;
use std::time::Duration;

use waypost_core::{CancellationToken, Deadline, Error, ErrorCode, Point, Rect, Result};
use windows_sys::Win32::Foundation::POINT;
use windows_sys::Win32::UI::Input::KeyboardAndMouse::*;
use windows_sys::Win32::UI::WindowsAndMessaging::{
    GetCursorPos, GetForegroundWindow, GetSystemMetrics, GetWindowThreadProcessId, SM_SWAPBUTTON,
};

use super::events::{Context, Event, MODIFIERS, UNICODE, UNICODE_PACE};
use crate::gesture::{Step, held_after, wait};

/// How long the pointer may take to arrive, or the user to let go of a key.
const SETTLING: Duration = Duration::from_secs(1);
/// Chinese, Japanese, Korean and Vietnamese, whose input methods turn keys into other text.
const COMPOSED_LANGUAGES: [usize; 4] = [0x04, 0x11, 0x12, 0x2A];
/// Has `ToUnicodeEx` leave the state of dead keys as it is.
const KEEP_STATE: u32 = 4;

fn raw(event: Event) -> INPUT {
    match event {
        Event::Mouse { flags, x, y, data } => {
            let mi = MOUSEINPUT {
                dx: x,
                dy: y,
                mouseData: data as u32,
                dwFlags: flags,
                ..Default::default()
            };
            INPUT { r#type: INPUT_MOUSE, Anonymous: INPUT_0 { mi } }
        }
        Event::Key { flags, code } => {
            // SAFETY: a table look-up. Games and remote desktops read only the scan code.
            let scan = || unsafe { MapVirtualKeyW(code.into(), MAPVK_VK_TO_VSC) } as u16;
            let (key, scan) = if flags & UNICODE == 0 { (code, scan()) } else { (0, code) };
            let ki = KEYBDINPUT { wVk: key, wScan: scan, dwFlags: flags, ..Default::default() };
            INPUT { r#type: INPUT_KEYBOARD, Anonymous: INPUT_0 { ki } }
        }
    }
}

pub(super) fn send(events: impl IntoIterator<Item = Event>) -> Result<()> {
    let batch: Vec<_> = events.into_iter().map(raw).collect();
    // SAFETY: the count and size are the vector's.
    let sent = unsafe { SendInput(batch.len() as u32, batch.as_ptr(), size_of::<INPUT>() as i32) };
    if sent as usize == batch.len() {
        return Ok(());
    }
    Err(Error::new(
        ErrorCode::PermissionDenied,
        "Windows refused the input: the screen may be locked, or showing a UAC prompt",
    ))
}

/// A modifier that the user holds would turn a click or a letter into something else.
pub(super) fn await_free_keys(deadline: Deadline) -> Result<()> {
    let ours = held_after(None);
    // SAFETY: a plain query.
    let is_up = |key: u16| unsafe { GetAsyncKeyState(key.into()) } >= 0;
    let free = || MODIFIERS.iter().all(|&(modifier, key)| ours.contains(modifier) || is_up(key));
    let held = || Error::failed("Ctrl, Shift, Alt or the Windows key is held down: let go of it");
    wait(deadline.capped(SETTLING), free).then_some(()).ok_or_else(held)
}

pub(super) fn pointer() -> Point {
    let mut at = POINT::default();
    // SAFETY: `at` outlives the call.
    unsafe { GetCursorPos(&raw mut at) };
    Point::new(at.x, at.y)
}

/// The layout of the window in front or, with none, of this thread.
fn layout() -> HKL {
    // SAFETY: plain queries.
    unsafe { GetKeyboardLayout(GetWindowThreadProcessId(GetForegroundWindow(), null_mut())) }
}

fn key_for(unit: u16) -> i16 {
    // SAFETY: a table look-up.
    unsafe { VkKeyScanExW(unit, layout()) }
}

/// Whether the key for `unit` types just that: with Shift at most, no Caps Lock, and no dead key.
fn types(unit: u16) -> bool {
    let (layout, [key, needs]) = (layout(), key_for(unit).to_le_bytes());
    let (mut state, mut typed) = ([0_u8; 256], [0_u16; 4]);
    state[usize::from(VK_SHIFT)] = needs << 7;
    // SAFETY: each buffer is as large as stated.
    unsafe {
        needs <= 1
            && !COMPOSED_LANGUAGES.contains(&(layout as usize & 0x3FF))
            && GetKeyState(VK_CAPITAL.into()) & 1 == 0
            && ToUnicodeEx(key.into(), 0, state.as_ptr(), typed.as_mut_ptr(), 4, KEEP_STATE, layout)
                == 1
            && typed[0] == unit
    }
}

/// The pauses that the characters of `text` need which have no key.
pub(super) fn typing_time(text: &str) -> Duration {
    UNICODE_PACE * text.chars().filter(|&c| !u16::try_from(c).is_ok_and(types)).count() as u32
}

pub(super) fn inject(step: &Step, screen: Rect, token: &CancellationToken) -> Result<()> {
    // SAFETY: a plain query.
    let swapped = unsafe { GetSystemMetrics(SM_SWAPBUTTON) } != 0;
    let context = Context { screen, swapped, key_for: &key_for, types: &types };
    for (batch, pause) in context.batches(step)? {
        token.check("sending input")?;
        send(batch)?;
        std::thread::sleep(pause);
    }
    held_after(Some(step));
    // A game can confine the pointer, and the click that follows would then land elsewhere.
    if let Step::Move(to) = *step
        && !wait(token.deadline().capped(SETTLING), || {
            Rect::new(to.x, to.y, 1, 1).grow(1).contains(pointer())
        })
    {
        return Err(Error::failed(format!("the pointer stopped at {}, short of {to}", pointer())));
    }
    Ok(())
}
