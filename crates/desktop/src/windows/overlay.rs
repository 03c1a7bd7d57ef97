//! The overlay: a layered window that clicks pass through.
#![allow(unsafe_code)]

use std::cell::RefCell;
use std::ptr::{null, null_mut};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use waypost_core::{Error, Fill, Overlay, Rect, Result};
use windows_sys::Win32::Foundation::{HWND, LPARAM, LRESULT, RECT, WPARAM};
use windows_sys::Win32::Graphics::Gdi::*;
use windows_sys::Win32::UI::WindowsAndMessaging::*;
use windows_sys::w;

use super::desktop::PhysicalPixels;

/// The class by which every Waypost process knows an overlay.
pub(super) const CLASS: &str = "WaypostOverlay";
const WIDE_CLASS: *const u16 = w!("WaypostOverlay");
/// The colour that shows what is behind, which no drawing uses.
const CLEAR: [u8; 3] = [255, 0, 254];
const POLL: Duration = Duration::from_millis(15);
/// How long the windows under an overlay get to repaint once it is hidden.
const REPAINT: Duration = Duration::from_millis(150);

thread_local! {
    /// What this thread's window shows, from its own corner.
    static FILLS: RefCell<Vec<Fill>> = const { RefCell::new(Vec::new()) };
}

fn colorref([red, green, blue]: [u8; 3]) -> u32 {
    u32::from_le_bytes([red, green, blue, 0])
}

unsafe extern "system" fn handle(hwnd: HWND, message: u32, w: WPARAM, l: LPARAM) -> LRESULT {
    // SAFETY: the arguments are the system's own, and each structure outlives its call.
    unsafe {
        if message != WM_PAINT {
            return DefWindowProcW(hwnd, message, w, l);
        }
        let mut paint = PAINTSTRUCT::default();
        let context = BeginPaint(hwnd, &raw mut paint);
        FILLS.with_borrow(|fills| {
            for &(at, colour) in fills {
                SetDCBrushColor(context, colorref(colour));
                let edges = RECT { left: at.x, top: at.y, right: at.right(), bottom: at.bottom() };
                FillRect(context, &edges, GetStockObject(DC_BRUSH));
            }
        });
        EndPaint(hwnd, &paint);
    }
    0
}

fn open(fills: Vec<Fill>) -> Result<HWND> {
    let area = fills.iter().fold(Rect::default(), |all, fill| all.union(fill.0));
    let all = std::iter::once((area, CLEAR)).chain(fills);
    FILLS.set(all.map(|(at, colour)| (at.offset(-area.x, -area.y), colour)).collect());
    let class =
        WNDCLASSW { lpfnWndProc: Some(handle), lpszClassName: WIDE_CLASS, ..Default::default() };
    let style =
        WS_EX_LAYERED | WS_EX_TRANSPARENT | WS_EX_NOACTIVATE | WS_EX_TOOLWINDOW | WS_EX_TOPMOST;
    // SAFETY: the class's name is static, and the system checks each handle.
    unsafe {
        RegisterClassW(&class);
        let Rect { x, y, width, height, .. } = area;
        let hwnd = CreateWindowExW(
            style,
            WIDE_CLASS,
            null(),
            WS_POPUP,
            x,
            y,
            width,
            height,
            null_mut(),
            null_mut(),
            null_mut(),
            null(),
        );
        if hwnd.is_null() || SetLayeredWindowAttributes(hwnd, colorref(CLEAR), 0, LWA_COLORKEY) == 0
        {
            return Err(Error::unavailable("Windows cannot open the overlay's window"));
        }
        SetWindowDisplayAffinity(hwnd, WDA_EXCLUDEFROMCAPTURE);
        let mut affinity = 0;
        // Before Windows 10 2004 the request gives a black box in captures instead.
        if GetWindowDisplayAffinity(hwnd, &raw mut affinity) != 0
            && affinity != WDA_EXCLUDEFROMCAPTURE
        {
            SetWindowDisplayAffinity(hwnd, WDA_NONE);
        }
        ShowWindow(hwnd, SW_SHOWNOACTIVATE);
        UpdateWindow(hwnd);
        Ok(hwnd)
    }
}

/// Shows `fills` from a thread of their own, whose window goes when it ends.
pub(super) fn show(fills: Vec<Fill>) -> Result<Overlay> {
    // Nothing is sent on this channel: dropping the handle ends the thread.
    let (handle, handle_dropped) = mpsc::channel::<()>();
    let (report_opened, opened) = mpsc::channel();
    let serve = move || {
        let _pixels = PhysicalPixels::enter();
        report_opened.send(open(fills).map(drop)).ok();
        let mut message = MSG::default();
        while handle_dropped.recv_timeout(POLL) == Err(RecvTimeoutError::Timeout) {
            // SAFETY: the message outlives the calls.
            unsafe {
                while PeekMessageW(&raw mut message, null_mut(), 0, 0, PM_REMOVE) != 0 {
                    DispatchMessageW(&message);
                }
            }
        }
    };
    std::thread::Builder::new().spawn(serve).ok();
    opened.recv().map_err(|_| Error::failed("the overlay's thread did not start"))??;
    Ok(Box::new(handle))
}

/// Runs `capture` with every overlay hidden that the system does not leave out by itself.
pub(super) fn without<T>(capture: impl FnOnce() -> T) -> T {
    // SAFETY: the system checks each handle.
    unsafe {
        let next = |&after: &HWND| {
            Some(FindWindowExW(null_mut(), after, WIDE_CLASS, null())).filter(|it| !it.is_null())
        };
        let seen = |&hwnd: &HWND| {
            let mut affinity = 0;
            GetWindowDisplayAffinity(hwnd, &raw mut affinity) == 0
                || affinity != WDA_EXCLUDEFROMCAPTURE
        };
        let all: Vec<_> =
            std::iter::successors(next(&null_mut()), next).take(16).filter(seen).collect();
        all.iter().for_each(|&hwnd| _ = ShowWindowAsync(hwnd, SW_HIDE));
        if !all.is_empty() {
            std::thread::sleep(REPAINT);
        }
        let result = capture();
        all.iter().for_each(|&hwnd| _ = ShowWindowAsync(hwnd, SW_SHOWNOACTIVATE));
        result
    }
}
