//! Moves, resizes, minimises, maximises and closes windows. No call waits for the window's thread.
#![allow(unsafe_code)]

use std::ptr::null_mut;

use waypost_core::{Arrangement, Error, Rect, Result, Window};
use windows_sys::Win32::Foundation::{HWND, RECT};
use windows_sys::Win32::UI::WindowsAndMessaging::*;

/// The window's own rectangle has invisible borders, so it changes by as much as its frame is to.
fn set_frame(window: &Window, wanted: Rect) -> i32 {
    let (hwnd, frame, mut own) = (window.id as HWND, window.frame, RECT::default());
    let flags = SWP_NOZORDER | SWP_NOACTIVATE | SWP_ASYNCWINDOWPOS;
    // SAFETY: the system checks the handle, and `own` outlives the call.
    unsafe {
        GetWindowRect(hwnd, &raw mut own);
        let (x, y) = (own.left + wanted.x - frame.x, own.top + wanted.y - frame.y);
        let width = own.right - own.left + wanted.width - frame.width;
        let height = own.bottom - own.top + wanted.height - frame.height;
        SetWindowPos(hwnd, null_mut(), x, y, width, height, flags)
    }
}

pub(super) fn request(window: &Window, wanted: Arrangement) -> Result<()> {
    let command = |command: u32| {
        // SAFETY: the system checks the handle, and the message carries no pointer.
        unsafe { PostMessageW(window.id as HWND, WM_SYSCOMMAND, command as usize, 0) }
    };
    let sent = match wanted {
        Arrangement::Frame(frame) => set_frame(window, frame),
        Arrangement::Minimize => command(SC_MINIMIZE),
        Arrangement::Maximize => command(SC_MAXIMIZE),
        Arrangement::Unmaximize => command(SC_RESTORE),
        Arrangement::Close => command(SC_CLOSE),
    };
    if sent == 0 {
        let error = std::io::Error::last_os_error();
        return Err(Error::failed(format!("Windows refused to change the window: {error}")));
    }
    Ok(())
}
