//! Lists windows.
#![allow(unsafe_code)]

use std::ptr::{null, null_mut};

use waypost_core::{Rect, Window};
use windows_sys::Win32::Foundation::{HWND, LPARAM, RECT};
use windows_sys::Win32::Graphics::Dwm::{
    DWMWA_CLOAKED, DWMWA_EXTENDED_FRAME_BOUNDS, DwmGetWindowAttribute,
};
use windows_sys::Win32::UI::WindowsAndMessaging::*;
use windows_sys::core::BOOL;

use super::process;
use super::stack::{self, Entry};

/// The class of the picture that the system shows in place of a hung app's window.
pub(super) const GHOST: &str = "Ghost";
/// Windows that are restacked during a search by class can make it go round.
const MAX_CORE_WINDOWS: usize = 256;

fn rect(edges: RECT) -> Rect {
    Rect::from_edges(edges.left, edges.top, edges.right, edges.bottom)
}

fn until_nul(units: &[u16]) -> String {
    String::from_utf16_lossy(units.split(|&unit| unit == 0).next().unwrap_or_default())
}

/// The process that owns a window.
pub(super) fn pid(hwnd: HWND) -> Option<u32> {
    let mut pid = 0;
    // SAFETY: the system checks the handle.
    unsafe { GetWindowThreadProcessId(hwnd, &raw mut pid) };
    (pid != 0).then_some(pid)
}

pub(super) fn class(hwnd: HWND) -> String {
    let mut class = [0; 256];
    // SAFETY: the system checks the handle, and the buffer is as large as stated.
    unsafe { GetClassNameW(hwnd, class.as_mut_ptr(), class.len() as i32) };
    until_nul(&class)
}

/// Describes a top-level window without sending it a message, so a hung app cannot stall this.
pub(super) fn entry(hwnd: HWND) -> Option<Entry> {
    let class = Some(class(hwnd)).filter(|class| class != super::overlay::CLASS)?;
    let (mut title, mut cloaked, mut painted) = ([0; 512], 0_u32, RECT::default());
    let mut info = WINDOWINFO { cbSize: size_of::<WINDOWINFO>() as u32, ..Default::default() };
    let mut window = Window::default();
    // SAFETY: the system checks each handle, and each buffer is as large as stated.
    unsafe {
        if GetWindowInfo(hwnd, &raw mut info) == 0 {
            return None;
        }
        InternalGetWindowText(hwnd, title.as_mut_ptr(), title.len() as i32);
        DwmGetWindowAttribute(hwnd, DWMWA_CLOAKED as u32, (&raw mut cloaked).cast(), 4);
        // The window's own rectangle includes invisible borders for resizing.
        let size = size_of::<RECT>() as u32;
        DwmGetWindowAttribute(
            hwnd,
            DWMWA_EXTENDED_FRAME_BOUNDS as u32,
            (&raw mut painted).cast(),
            size,
        );
        window.frame =
            Some(rect(painted)).filter(|it| !it.is_empty()).unwrap_or(rect(info.rcWindow));
        // A classic menu bar is the app's content, although it lies outside the client area.
        let mut bar = MENUBARINFO { cbSize: size_of::<MENUBARINFO>() as u32, ..Default::default() };
        if !GetMenu(hwnd).is_null() {
            // Wine tells nothing of another process's bar, which is then taken for one line.
            let is_told = GetMenuBarInfo(hwnd, OBJID_MENU, 0, &raw mut bar) != 0
                && !rect(bar.rcBar).is_empty();
            let top = if is_told {
                bar.rcBar.top
            } else {
                info.rcClient.top - GetSystemMetrics(SM_CYMENU)
            };
            info.rcClient.top = info.rcClient.top.min(top.max(info.rcWindow.top));
        }
        // Delphi and Windows Forms give main windows an owner that nobody sees.
        let owner = GetWindow(hwnd, GW_OWNER);
        let mut above = WINDOWINFO { cbSize: info.cbSize, ..Default::default() };
        if !owner.is_null()
            && GetWindowInfo(owner, &raw mut above) != 0
            && above.dwStyle & WS_VISIBLE != 0
            && !rect(above.rcWindow).is_empty()
        {
            window.owner = Some(owner as u64);
            window.modal = above.dwStyle & WS_DISABLED != 0 && info.dwStyle & WS_DISABLED == 0;
        }
        window.active = GetForegroundWindow() == hwnd;
    }
    window.id = hwnd as u64;
    window.title = until_nul(&title);
    window.bounds = rect(info.rcClient);
    window.hidden = cloaked != 0 || info.dwStyle & WS_MINIMIZE != 0;
    window.maximized = info.dwStyle & WS_MAXIMIZE != 0;
    window.pid = pid(hwnd);
    window.process = window.pid.and_then(process::name).unwrap_or_default();
    window.elevated = class != GHOST && window.pid.is_some_and(process::outranks_us);
    let content = (class == stack::FRAME).then(|| core_windows(hwnd).next()).flatten();
    let guest = content.and_then(pid).map(|pid| (pid, process::name(pid).unwrap_or_default()));
    Some(Entry { window, class, style: info.dwStyle, extended: info.dwExStyle, guest })
}

/// The UWP windows directly in `parent`, or with null the top-level ones.
fn core_windows(parent: HWND) -> impl Iterator<Item = HWND> {
    let class: Vec<u16> = stack::CORE.encode_utf16().chain([0]).collect();
    let mut last = null_mut();
    let next = move || {
        // SAFETY: the system checks the handles, and the name outlives the call.
        last = unsafe { FindWindowExW(parent, last, class.as_ptr(), null()) };
        Some(last).filter(|it| !it.is_null())
    };
    std::iter::from_fn(next).take(MAX_CORE_WINDOWS)
}

/// Every top-level window, topmost first and hidden ones last.
pub(super) fn windows() -> Vec<Window> {
    unsafe extern "system" fn collect(hwnd: HWND, list: LPARAM) -> BOOL {
        // SAFETY: `list` is the vector below, which outlives the enumeration.
        unsafe { (*(list as *mut Vec<HWND>)).push(hwnd) };
        1
    }
    let mut listed: Vec<HWND> = Vec::new();
    // SAFETY: the callback keeps no pointer, and the system checks each handle.
    let entries = unsafe {
        EnumWindows(Some(collect), &raw mut listed as LPARAM);
        let front = Some(GetForegroundWindow()).filter(|it| *it != GetDesktopWindow());
        let others = front.into_iter().chain(core_windows(null_mut()));
        let all = stack::with_unlisted(listed, others).into_iter();
        all.filter(|&hwnd| IsWindowVisible(hwnd) != 0).filter_map(entry).collect()
    };
    stack::windows(entries)
}
