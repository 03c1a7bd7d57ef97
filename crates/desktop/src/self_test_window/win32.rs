//! The window in Win32's standard controls.
#![allow(unsafe_code)]

use std::ptr::{null, null_mut};

use waypost_core::{Error, Result};
use windows_sys::Win32::Foundation::{HWND, LPARAM, LRESULT, WPARAM};
use windows_sys::Win32::Graphics::Gdi::{COLOR_BTNFACE, DEFAULT_GUI_FONT, GetStockObject};
use windows_sys::Win32::UI::Input::KeyboardAndMouse::{EnableWindow, SetFocus};
use windows_sys::Win32::UI::WindowsAndMessaging::*;

use super::{BUTTON, CONFIRM, DIALOG_TITLE, ITEM, LABEL, MENU, TITLE, tell, tell_text};

const CLASS: &str = "WaypostSelfTest";
/// The ids of the controls and of the menu's item.
const BUTTON_ID: usize = 100;
const FIELD_ID: usize = 101;
const ITEM_ID: usize = 102;
const CONFIRM_ID: usize = 103;

fn wide(text: &str) -> Vec<u16> {
    text.encode_utf16().chain([0]).collect()
}

/// A visible window or control. `id` is a control's number, or a window's menu.
fn create(class: &str, text: &str, style: u32, place: [i32; 4], parent: HWND, id: usize) -> HWND {
    let ([x, y, width, height], class, text) = (place, wide(class), wide(text));
    let (class, text, style) = (class.as_ptr(), text.as_ptr(), style | WS_VISIBLE);
    // SAFETY: each string outlives the call, and the system checks each handle.
    unsafe {
        let hwnd = CreateWindowExW(
            0,
            class,
            text,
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
    }
}

unsafe extern "system" fn handle(hwnd: HWND, message: u32, w: WPARAM, l: LPARAM) -> LRESULT {
    // SAFETY: the arguments are the system's own, and the buffer is as large as stated.
    unsafe {
        match (message, w) {
            (WM_COMMAND, BUTTON_ID) => {
                let mut typed = [0; 256];
                let length = GetDlgItemTextW(hwnd, FIELD_ID as i32, typed.as_mut_ptr(), 256);
                tell_text(&String::from_utf16_lossy(
                    typed.get(..length as usize).unwrap_or_default(),
                ));
            }
            (WM_COMMAND, ITEM_ID) => {
                tell(ITEM);
                let dialog = create(
                    CLASS,
                    DIALOG_TITLE,
                    WS_POPUP | WS_CAPTION,
                    [300, 260, 220, 120],
                    hwnd,
                    0,
                );
                create("BUTTON", CONFIRM, WS_CHILD, [55, 25, 100, 30], dialog, CONFIRM_ID);
                EnableWindow(hwnd, 0);
            }
            (WM_COMMAND, CONFIRM_ID) => {
                tell(CONFIRM);
                EnableWindow(GetWindow(hwnd, GW_OWNER), 1);
                DestroyWindow(hwnd);
            }
            (WM_CLOSE, _) => PostQuitMessage(0),
            (WM_SETFOCUS, _) if GetWindow(hwnd, GW_OWNER).is_null() => {
                SetFocus(GetDlgItem(hwnd, FIELD_ID as i32));
            }
            _ => return DefWindowProcW(hwnd, message, w, l),
        }
    }
    0
}

pub(super) fn show() -> Result<()> {
    let name = wide(CLASS);
    let class = WNDCLASSW {
        lpfnWndProc: Some(handle),
        lpszClassName: name.as_ptr(),
        hbrBackground: (COLOR_BTNFACE + 1) as usize as _,
        ..Default::default()
    };
    // SAFETY: each string outlives its call, and the system checks each handle.
    unsafe {
        RegisterClassW(&class);
        let (bar, menu) = (CreateMenu(), CreatePopupMenu());
        AppendMenuW(menu, MF_STRING, ITEM_ID, wide(ITEM).as_ptr());
        AppendMenuW(bar, MF_POPUP, menu as usize, wide(MENU).as_ptr());
        let style = WS_CAPTION | WS_SYSMENU;
        let window = create(CLASS, TITLE, style, [200, 200, 420, 220], null_mut(), bar as usize);
        if window.is_null() {
            return Err(Error::unavailable("Windows cannot open a window in this session"));
        }
        // Made before its label, the field is not named after it by the system.
        let style = WS_CHILD | WS_BORDER | ES_AUTOHSCROLL as u32;
        SetFocus(create("EDIT", "", style, [100, 20, 290, 26], window, FIELD_ID));
        create("STATIC", LABEL, WS_CHILD, [20, 25, 70, 20], window, 0);
        create("BUTTON", BUTTON, WS_CHILD, [290, 70, 100, 30], window, BUTTON_ID);
        let mut message = MSG::default();
        while GetMessageW(&raw mut message, null_mut(), 0, 0) > 0 {
            TranslateMessage(&message);
            DispatchMessageW(&message);
        }
    }
    Ok(())
}
