//! Lists windows and monitors.
#![allow(unsafe_code)]

use std::ptr::{null, null_mut};

use waypost_core::{Monitor, Rect, Window};
use windows_sys::Win32::Foundation::{HWND, LPARAM, RECT};
use windows_sys::Win32::Graphics::Dwm::{
    DWMWA_CLOAKED, DWMWA_EXTENDED_FRAME_BOUNDS, DwmGetWindowAttribute,
};
use windows_sys::Win32::Graphics::Gdi::{
    EnumDisplayMonitors, GetMonitorInfoW, HDC, HMONITOR, MONITORINFOEXW,
};
use windows_sys::Win32::UI::WindowsAndMessaging::*;
use windows_sys::core::BOOL;

use super::{process, styles};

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

/// Describes a top-level window without sending it a message, so a hung app cannot stall this.
pub(super) fn describe(hwnd: HWND) -> Option<Window> {
    let (mut title, mut class, mut cloaked, mut painted) =
        ([0; 512], [0; 256], 0_u32, RECT::default());
    let mut info = WINDOWINFO { cbSize: size_of::<WINDOWINFO>() as u32, ..Default::default() };
    let mut window = Window::default();
    // SAFETY: the system checks each handle, and each buffer is as large as stated.
    unsafe {
        if GetWindowInfo(hwnd, &raw mut info) == 0 {
            return None;
        }
        InternalGetWindowText(hwnd, title.as_mut_ptr(), title.len() as i32);
        GetClassNameW(hwnd, class.as_mut_ptr(), class.len() as i32);
        if until_nul(&class) == super::overlay::CLASS {
            return None;
        }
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
        if !GetMenu(hwnd).is_null()
            && GetMenuBarInfo(hwnd, OBJID_MENU, 0, &raw mut bar) != 0
            && !rect(bar.rcBar).is_empty()
        {
            info.rcClient.top = info.rcClient.top.min(bar.rcBar.top.max(info.rcWindow.top));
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
    window.kind =
        styles::kind(&until_nul(&class), info.dwStyle, info.dwExStyle, window.owner.is_some());
    window.hidden = cloaked != 0 || info.dwStyle & WS_MINIMIZE != 0;
    window.maximized = info.dwStyle & WS_MAXIMIZE != 0;
    window.pid = pid(hwnd);
    window.process = window.pid.and_then(process::name).unwrap_or_default();
    window.app.clone_from(&window.process);
    window.elevated = window.pid.is_some_and(process::outranks_us);
    Some(window)
}

/// Every top-level window, topmost first and hidden ones last.
pub(super) fn windows() -> Vec<Window> {
    unsafe extern "system" fn collect(hwnd: HWND, list: LPARAM) -> BOOL {
        // SAFETY: `list` is the vector below, which outlives the enumeration.
        unsafe {
            if IsWindowVisible(hwnd) != 0 {
                (*(list as *mut Vec<HWND>)).push(hwnd);
            }
        }
        1
    }
    let mut handles: Vec<HWND> = Vec::new();
    // SAFETY: the callback keeps no pointer.
    unsafe { EnumWindows(Some(collect), &raw mut handles as LPARAM) };
    let real = |it: &Window| {
        it.frame.width > 1 && it.frame.height > 1 && !(it.hidden && it.title.is_empty())
    };
    let mut windows: Vec<_> = handles.into_iter().filter_map(describe).filter(real).collect();
    windows.sort_by_key(|window| window.hidden);
    windows
}

pub(super) fn monitors() -> Vec<Monitor> {
    unsafe extern "system" fn collect(
        handle: HMONITOR,
        _: HDC,
        _: *mut RECT,
        list: LPARAM,
    ) -> BOOL {
        let mut info = MONITORINFOEXW::default();
        info.monitorInfo.cbSize = size_of::<MONITORINFOEXW>() as u32;
        // SAFETY: `info` states its size, and `list` is the vector below.
        unsafe {
            if GetMonitorInfoW(handle, (&raw mut info).cast()) != 0 {
                let mut monitor = Monitor::default();
                monitor.name = until_nul(&info.szDevice);
                monitor.bounds = rect(info.monitorInfo.rcMonitor);
                monitor.primary = info.monitorInfo.dwFlags & MONITORINFOF_PRIMARY != 0;
                (*(list as *mut Vec<Monitor>)).push(monitor);
            }
        }
        1
    }
    let mut monitors: Vec<Monitor> = Vec::new();
    // SAFETY: the callback keeps no pointer.
    unsafe { EnumDisplayMonitors(null_mut(), null(), Some(collect), &raw mut monitors as LPARAM) };
    monitors
}
