//! The window in Win32's standard controls.
#![allow(unsafe_code)]

use std::ptr::{null, null_mut};

use waypost_core::{Error, Result};
use windows_sys::Win32::Foundation::{HWND, LPARAM, LRESULT, WPARAM};
use windows_sys::Win32::Graphics::Gdi::{COLOR_BTNFACE, DEFAULT_GUI_FONT, GetStockObject};
use windows_sys::Win32::UI::Input::KeyboardAndMouse::SetFocus;
use windows_sys::Win32::UI::WindowsAndMessaging::*;

use super::{BUTTON, TITLE};

const CLASS: &str = "WaypostSelfTest";
/// The button's control id, and the loop's exit code when it is pressed.
const PRESSED: usize = 100;
const FIELD: usize = 101;

fn wide(text: &str) -> Vec<u16> {
    text.encode_utf16().chain([0]).collect()
}

unsafe extern "system" fn handle(hwnd: HWND, message: u32, w: WPARAM, l: LPARAM) -> LRESULT {
    // SAFETY: the arguments are the system's own.
    unsafe {
        match (message, w) {
            (WM_COMMAND, PRESSED) => PostQuitMessage(PRESSED as i32),
            (WM_CLOSE, _) => PostQuitMessage(0),
            (WM_SETFOCUS, _) => _ = SetFocus(GetDlgItem(hwnd, FIELD as i32)),
            _ => return DefWindowProcW(hwnd, message, w, l),
        }
    }
    0
}

pub(super) fn show() -> Result<String> {
    let name = wide(CLASS);
    let class = WNDCLASSW {
        lpfnWndProc: Some(handle),
        lpszClassName: name.as_ptr(),
        hbrBackground: (COLOR_BTNFACE + 1) as usize as _,
        ..Default::default()
    };
    // SAFETY: each string and buffer outlives its call, and the system checks each handle.
    unsafe {
        let create = |class, text, style, [x, y, width, height]: [i32; 4], parent, id: usize| {
            let (class, text, style) = (wide(class), wide(text), style | WS_VISIBLE);
            let hwnd = CreateWindowExW(
                0,
                class.as_ptr(),
                text.as_ptr(),
                style,
                x,
                y,
                width,
                height,
                parent,
                id as _,
                null_mut(),
                null(),
            );
            SendMessageW(hwnd, WM_SETFONT, GetStockObject(DEFAULT_GUI_FONT) as usize, 1);
            hwnd
        };
        RegisterClassW(&class);
        let window =
            create(CLASS, TITLE, WS_CAPTION | WS_SYSMENU, [200, 200, 340, 160], null_mut(), 0);
        if window.is_null() {
            return Err(Error::unavailable("Windows cannot open a window in this session"));
        }
        let field = create(
            "EDIT",
            "",
            WS_CHILD | WS_BORDER | ES_AUTOHSCROLL as u32,
            [20, 20, 290, 26],
            window,
            FIELD,
        );
        SetFocus(field);
        create("BUTTON", BUTTON, WS_CHILD, [210, 70, 100, 30], window, PRESSED);

        let (mut message, mut typed) = (MSG::default(), [0; 256]);
        while GetMessageW(&raw mut message, null_mut(), 0, 0) > 0 {
            TranslateMessage(&message);
            DispatchMessageW(&message);
        }
        if message.wParam != PRESSED {
            return Err(Error::failed("the window was closed"));
        }
        let length = GetWindowTextW(field, typed.as_mut_ptr(), typed.len() as i32);
        Ok(String::from_utf16_lossy(typed.get(..length as usize).unwrap_or_default()))
    }
}
