//! Hands batches of events to `SendInput`.
#![allow(unsafe_code)]

use std::ptr::null_mut;
use std::time::Duration;

use waypost_core::{Deadline, Error, ErrorCode, Point, Rect, Result};
use windows_sys::Win32::Foundation::POINT;
use windows_sys::Win32::UI::Input::KeyboardAndMouse::*;
use windows_sys::Win32::UI::WindowsAndMessaging::{
    GetCursorPos, GetForegroundWindow, GetSystemMetrics, GetWindowThreadProcessId, SM_SWAPBUTTON,
};

use super::events::{Context, Event, MODIFIERS, UNICODE};
use crate::gesture::{Step, held_after, wait};

/// How long the pointer may take to arrive, or the user to let go of a key.
const SETTLING: Duration = Duration::from_secs(1);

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

pub(super) fn inject(step: &Step, screen: Rect, deadline: Deadline) -> Result<()> {
    // SAFETY: plain queries; with no window in front, the layout is this thread's.
    let key_for = |unit| unsafe {
        VkKeyScanExW(
            unit,
            GetKeyboardLayout(GetWindowThreadProcessId(GetForegroundWindow(), null_mut())),
        )
    };
    // SAFETY: a plain query.
    let swapped = unsafe { GetSystemMetrics(SM_SWAPBUTTON) } != 0;
    send(Context { screen, swapped, key_for: &key_for }.batch(step)?)?;
    held_after(Some(step));
    // A game can confine the pointer, and the click that follows would then land elsewhere.
    if let Step::Move(to) = *step
        && !wait(deadline.capped(SETTLING), || {
            Rect::new(to.x, to.y, 1, 1).grow(1).contains(pointer())
        })
    {
        return Err(Error::failed(format!("the pointer stopped at {}, short of {to}", pointer())));
    }
    Ok(())
}
