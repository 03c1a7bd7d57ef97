//! The [`Desktop`] over Win32.
#![allow(unsafe_code)]

use std::ptr::null_mut;
use std::time::Duration;

use waypost_core::{
    Arrangement, CancellationToken, Capture, Check, Clipboard, Deadline, Desktop, Error, ErrorCode,
    Fill, Input, Monitor, Overlay, Point, Rect, Result, Window, WindowKind,
};
use windows_sys::Win32::Foundation::{HWND, POINT};
use windows_sys::Win32::System::Threading::{AttachThreadInput, GetCurrentThreadId};
use windows_sys::Win32::UI::HiDpi::{
    DPI_AWARENESS_CONTEXT, DPI_AWARENESS_CONTEXT_PER_MONITOR_AWARE,
    DPI_AWARENESS_CONTEXT_PER_MONITOR_AWARE_V2, SetProcessDpiAwarenessContext,
    SetThreadDpiAwarenessContext,
};
use windows_sys::Win32::UI::WindowsAndMessaging::*;

use super::events::Event;
use super::stack::Entry;
use super::{input, list, overlay, process};
use crate::gesture::{self, wait};
use crate::{displays, layout};

/// How long a window that has the focus may take to come out on top.
const RESTACKING: Duration = Duration::from_secs(1);

/// How long the polite way to take the foreground is tried.
const ASKING: Duration = Duration::from_millis(300);

/// The desktop of this session.
pub(crate) struct Win32;

/// Has the whole process count in physical pixels, also on the threads that UI Automation starts.
pub(crate) fn become_dpi_aware() {
    // SAFETY: the system checks the mode, and refuses if one has been chosen.
    unsafe { SetProcessDpiAwarenessContext(DPI_AWARENESS_CONTEXT_PER_MONITOR_AWARE_V2) };
}

/// While it lives, this thread counts in physical pixels on every monitor, as UI Automation does.
/// The setting is the thread's, because the process's belongs to whichever program embeds Waypost.
pub(super) struct PhysicalPixels(DPI_AWARENESS_CONTEXT);

impl PhysicalPixels {
    pub(super) fn enter() -> Self {
        let modes =
            [DPI_AWARENESS_CONTEXT_PER_MONITOR_AWARE_V2, DPI_AWARENESS_CONTEXT_PER_MONITOR_AWARE];
        // SAFETY: the system checks the mode, and gives null for one that it lacks.
        let mut previous =
            modes.into_iter().map(|mode| unsafe { SetThreadDpiAwarenessContext(mode) });
        Self(previous.find(|mode| !mode.is_null()).unwrap_or(null_mut()))
    }
}

impl Drop for PhysicalPixels {
    fn drop(&mut self) {
        // SAFETY: the system checks the mode.
        unsafe { SetThreadDpiAwarenessContext(self.0) };
    }
}

fn top_level_at(point: Point) -> HWND {
    // SAFETY: plain queries, which give null for nothing.
    unsafe { GetAncestor(WindowFromPoint(POINT { x: point.x, y: point.y }), GA_ROOT) }
}

fn foreground() -> HWND {
    // SAFETY: a plain query.
    unsafe { GetForegroundWindow() }
}

/// Asks for the foreground as a part of the thread that has it, which is allowed to pass it on.
fn take_foreground(hwnd: HWND) {
    // SAFETY: the system checks each handle and thread. Joining a hung thread would hang this one.
    unsafe {
        let (own, holder) =
            (GetCurrentThreadId(), GetWindowThreadProcessId(foreground(), null_mut()));
        if IsHungAppWindow(foreground()) == 0 && AttachThreadInput(own, holder, 1) != 0 {
            SetForegroundWindow(hwnd);
            AttachThreadInput(own, holder, 0);
        }
    }
}

/// Whether every main window above `hwnd` is one that always stays on top.
fn is_uppermost(hwnd: HWND) -> bool {
    // SAFETY: the system checks the handle.
    let pinned = |it: &Window| unsafe { GetWindowLongW(it.id as HWND, GWL_EXSTYLE) } as u32 & WS_EX_TOPMOST != 0;
    let mut above = list::windows().into_iter().take_while(|it| it.id != hwnd as u64);
    above.all(|it| it.kind != WindowKind::Normal || pinned(&it))
}

/// `SendInput` reports success when Windows drops input to an elevated app, so ask beforehand.
fn ensure_input_allowed(hwnd: HWND) -> Result<()> {
    if list::class(hwnd) == list::GHOST {
        return Err(Error::new(ErrorCode::Unresponsive, "the app is not responding"));
    }
    let Some(pid) = list::pid(hwnd).filter(|&pid| process::outranks_us(pid)) else { return Ok(()) };
    let app = process::name(pid).unwrap_or_else(|| "the app".into());
    let message = format!(
        "{app} runs with higher rights than Waypost, so Windows would drop the input: start it \
         normally, or run Waypost as administrator"
    );
    Err(Error::new(ErrorCode::PermissionDenied, message))
}

impl Desktop for Win32 {
    fn check(&self) -> Vec<Check> {
        let display = self.monitors().map(|monitors| {
            let all = layout::extent(&monitors);
            format!("Windows, {}x{}, monitors: {}", all.width, all.height, monitors.len())
        });
        vec![
            Check::of("display", display),
            Check::of("capture", self.capture(Rect::new(0, 0, 8, 8)).map(|_| "GDI".into())),
            Check::of("input", nudge().map(|()| "SendInput".into())),
        ]
    }

    fn windows(&self) -> Result<Vec<Window>> {
        let _pixels = PhysicalPixels::enter();
        Ok(list::windows())
    }

    fn monitors(&self) -> Result<Vec<Monitor>> {
        let _pixels = PhysicalPixels::enter();
        displays::monitors()
    }

    fn capture(&self, area: Rect) -> Result<Capture> {
        let _pixels = PhysicalPixels::enter();
        let refused = |error| {
            let why = "the screen may be locked, or showing a UAC prompt";
            let message = format!("Windows refused the capture: {why} ({error})");
            Error::new(ErrorCode::PermissionDenied, message)
        };
        overlay::without(|| displays::capture(area, |it, part| it.capture(part).map_err(refused)))
    }

    fn clipboard(&self) -> Result<&dyn Clipboard> {
        Ok(&super::clipboard::SystemClipboard)
    }

    fn overlay(&self, fills: Vec<Fill>) -> Result<Overlay> {
        overlay::show(fills)
    }

    fn window_at(&self, point: Point) -> Result<Option<Window>> {
        let _pixels = PhysicalPixels::enter();
        Ok(list::entry(top_level_at(point)).map(Entry::describe))
    }

    fn ensure_drivable(&self, window: &Window, deadline: Deadline) -> Result<()> {
        let hwnd = window.id as HWND;
        ensure_input_allowed(hwnd)?;
        let allowed = deadline.share(90).remaining();
        let millis = u32::try_from(allowed.as_millis()).unwrap_or(u32::MAX).max(1);
        // SAFETY: the system checks the handle, and `WM_NULL` carries nothing.
        let (answered, exists) = unsafe {
            (
                SendMessageTimeoutW(hwnd, WM_NULL, 0, 0, SMTO_ABORTIFHUNG, millis, null_mut()),
                IsWindow(hwnd),
            )
        };
        if exists == 0 {
            return Err(Error::new(ErrorCode::NotFound, "the window has closed"));
        }
        if answered != 0 {
            return Ok(());
        }
        crate::patience::ensure_fair(allowed, window)?;
        Err(Error::new(ErrorCode::Unresponsive, format!("{:?} is not responding", window.title)))
    }

    fn activate(&self, window: &Window, deadline: Deadline) -> Result<()> {
        // Giving a menu the focus would close it.
        if matches!(window.kind, WindowKind::Menu | WindowKind::Tooltip | WindowKind::Popup) {
            return Ok(());
        }
        let (hwnd, asking) = (window.id as HWND, Deadline::after(ASKING));
        // SAFETY: the system checks each handle.
        let arrived = || unsafe {
            // A window under a modal dialog hands the focus on to it.
            let disabled = GetWindowLongW(hwnd, GWL_STYLE) as u32 & WS_DISABLED != 0;
            let front =
                if disabled { GetLastActivePopup(GetAncestor(hwnd, GA_ROOTOWNER)) } else { hwnd };
            if IsIconic(hwnd) != 0 {
                ShowWindowAsync(hwnd, SW_RESTORE);
            } else if foreground() == front {
                return true;
            }
            // Windows lets only the source of the last input change the foreground.
            nudge().ok();
            if SetForegroundWindow(front) == 0 && asking.expired() {
                take_foreground(front);
            }
            false
        };
        if !wait(deadline, arrived) {
            let holder = list::pid(foreground()).and_then(process::name).unwrap_or_default();
            return Err(Error::timeout(&format!("taking the foreground from {holder:?}")));
        }
        // The window's own thread restacks it, some time after it has the focus.
        let flags = SWP_NOMOVE | SWP_NOSIZE | SWP_ASYNCWINDOWPOS;
        // SAFETY: the system checks the handle.
        unsafe { SetWindowPos(hwnd, HWND_TOP, 0, 0, 0, 0, flags) };
        wait(deadline.share(50).capped(RESTACKING), || is_uppermost(hwnd));
        Ok(())
    }

    fn arrange(&self, window: &Window, wanted: Arrangement) -> Result<()> {
        let _pixels = PhysicalPixels::enter();
        ensure_input_allowed(window.id as HWND)?;
        super::arrange::request(window, wanted)
    }

    fn pointer(&self) -> Result<Point> {
        let _pixels = PhysicalPixels::enter();
        Ok(input::pointer())
    }

    fn typing_time(&self, text: &str) -> Duration {
        input::typing_time(text)
    }

    fn garbles_keys(&self) -> bool {
        true
    }

    fn send(&self, input: &Input, token: &CancellationToken) -> Result<()> {
        let _pixels = PhysicalPixels::enter();
        match *input {
            Input::Move(at)
            | Input::Press(at)
            | Input::Click { at, .. }
            | Input::Scroll { at, .. } => ensure_input_allowed(top_level_at(at))?,
            Input::DragTo(at) => ensure_input_allowed(top_level_at(at))?,
            // Nothing may keep a button or a key down.
            Input::Release(_) | Input::KeysUp(_) => {}
            Input::Chord(_) | Input::Text(_) | Input::KeysDown(_) => {
                ensure_input_allowed(foreground())?
            }
        }
        if !matches!(input, Input::Release(_) | Input::KeysUp(_)) {
            input::await_free_keys(token.deadline())?;
        }
        let monitors = self.monitors()?;
        let screen = layout::extent(&monitors);
        gesture::play(input, &monitors, token, |step| input::inject(&step, screen, token))
    }
}

/// Sends a mouse event that does nothing.
fn nudge() -> Result<()> {
    input::send([Event::Mouse { flags: 0, x: 0, y: 0, data: 0 }])
}
