//! The X11 desktop. It speaks the wire protocol itself, so Waypost links no X library.
//!
//! [`X11`] is the connection, and each submodule adds one part of [`Desktop`] to it. Input goes
//! through the XTEST extension.

mod arrange;
mod capture;
pub(crate) mod clipboard;
mod damage;
mod focus;
mod held_keys;
mod journal;
mod keyboard;
mod keymap;
mod liveness;
mod overlay;
mod pointer;
mod shared_memory;
mod windows;
mod xwayland;

use std::sync::{Arc, Mutex, OnceLock, Weak};
use std::time::Duration;

use tokio::time::Instant;
use waypost_core::{
    Arrangement, CancellationToken, Capture, Check, Clipboard, Deadline, Desktop, Error, Fill,
    Input, KeyReservation, Monitor, Overlay, Point, Rect, Repaints, Result, Signal, Window,
};
use x11rb::connection::{Connection, RequestConnection};
use x11rb::protocol::xproto::{ConnectionExt as _, Screen};
use x11rb::protocol::{randr::ConnectionExt as _, xtest};
use x11rb::rust_connection::RustConnection;

pub(crate) use clipboard::Selection;

/// How often a wait looks at the server again.
const POLL: Duration = Duration::from_millis(4);

x11rb::atom_manager! {
    Atoms: AtomsCookie {
        UTF8_STRING,
        WM_CHANGE_STATE,
        WM_PROTOCOLS,
        WM_STATE,
        _GTK_FRAME_EXTENTS,
        _NET_ACTIVE_WINDOW,
        _NET_CLIENT_LIST,
        _NET_CLOSE_WINDOW,
        _NET_FRAME_EXTENTS,
        _NET_MOVERESIZE_WINDOW,
        _NET_SUPPORTING_WM_CHECK,
        _NET_WM_NAME,
        _NET_WM_PID,
        _NET_WM_PING,
        _NET_WM_STATE,
        _NET_WM_STATE_HIDDEN,
        _NET_WM_STATE_MAXIMIZED_HORZ,
        _NET_WM_STATE_MAXIMIZED_VERT,
        _NET_WM_STATE_MODAL,
        _NET_WM_WINDOW_TYPE,
        _NET_WM_WINDOW_TYPE_COMBO,
        _NET_WM_WINDOW_TYPE_DESKTOP,
        _NET_WM_WINDOW_TYPE_DIALOG,
        _NET_WM_WINDOW_TYPE_DND,
        _NET_WM_WINDOW_TYPE_DOCK,
        _NET_WM_WINDOW_TYPE_DROPDOWN_MENU,
        _NET_WM_WINDOW_TYPE_MENU,
        _NET_WM_WINDOW_TYPE_POPUP_MENU,
        _NET_WM_WINDOW_TYPE_SPLASH,
        _NET_WM_WINDOW_TYPE_TOOLBAR,
        _NET_WM_WINDOW_TYPE_TOOLTIP,
        _NET_WM_WINDOW_TYPE_UTILITY,
        _WAYPOST_DRAG,
        _WAYPOST_HELD,
        _WAYPOST_KEYBOARD,
        _WAYPOST_RECOVERY,
    }
}

/// One connection to the X server.
pub struct X11 {
    conn: RustConnection,
    screen: Screen,
    atoms: Atoms,
    segment: Mutex<Option<shared_memory::Segment>>,
    ping_pool: liveness::PingPool,
    /// Started on first use; `None` inside if the server has no DAMAGE extension.
    damage: OnceLock<Option<damage::DamageLog>>,
    /// The keyboard, while a reservation keeps it set up.
    keyboard: Mutex<Option<keyboard::Keyboard>>,
    /// The keycodes that this connection keeps down.
    held_keys: Mutex<Vec<u8>>,
    /// Held by the thread that undoes a killed process's input.
    recovering: Mutex<()>,
    xwayland: xwayland::Facts,
    /// For a reservation, which outlives the call that made it.
    this: Weak<Self>,
}

/// Names the X server as the cause of a failed request.
fn failed(error: impl std::fmt::Display) -> Error {
    Error::failed(format!("the X server failed a request: {error}"))
}

/// The number of the X display, or nothing. `:0` and `:0.0` share one keyboard.
pub(crate) fn display_number() -> String {
    let display = std::env::var("DISPLAY").unwrap_or_default();
    let after_host = display.rsplit(':').next().unwrap_or_default();
    after_host.chars().take_while(char::is_ascii_digit).collect()
}

/// The process that has reserved the X display.
pub(crate) fn display_owner() -> Option<u32> {
    std::env::var("DISPLAY").ok().filter(|name| name.starts_with(':'))?;
    std::fs::read_to_string(format!("/tmp/.X{}-lock", display_number())).ok()?.trim().parse().ok()
}

/// Explains why no connection could be made.
fn no_display(error: impl std::fmt::Display) -> Error {
    let cause = match std::env::var("DISPLAY").ok().filter(|name| !name.is_empty()) {
        Some(name) => format!("cannot open the display {name:?} in DISPLAY ({error})"),
        None => "there is no display: DISPLAY is not set".into(),
    };
    Error::unavailable(format!("{cause}; --image and --recording work without one"))
}

impl X11 {
    /// Connects to the server that `DISPLAY` names.
    pub fn connect() -> Result<Arc<Self>> {
        let (conn, number) = RustConnection::connect(None).map_err(no_display)?;
        let screen =
            conn.setup().roots.get(number).cloned().ok_or_else(|| failed("no such screen"))?;
        let atoms = Atoms::new(&conn).map_err(failed)?.reply().map_err(failed)?;
        Ok(Arc::new_cyclic(|this| Self {
            conn,
            screen,
            atoms,
            segment: Mutex::default(),
            ping_pool: Default::default(),
            damage: OnceLock::new(),
            keyboard: Mutex::default(),
            held_keys: Mutex::default(),
            recovering: Mutex::default(),
            xwayland: Default::default(),
            this: this.clone(),
        }))
    }

    /// The whole screen as it is now: RandR may have resized it since the connection began.
    fn extent(&self) -> Result<Rect> {
        let root =
            self.conn.get_geometry(self.screen.root).map_err(failed)?.reply().map_err(failed)?;
        Ok(Rect::new(0, 0, root.width.into(), root.height.into()))
    }

    /// Waits until the server has carried out every request so far.
    fn sync(&self) -> Result<()> {
        self.conn.get_input_focus().map_err(failed)?.reply().map_err(failed).map(drop)
    }

    /// Runs `work` while the server handles no other client's requests.
    fn atomically<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        self.conn.grab_server().map_err(failed)?;
        let result = work();
        self.conn.ungrab_server().map_err(failed)?;
        self.sync().and(result)
    }

    /// Drops events and errors that nobody waits for, which would otherwise pile up.
    fn drain(&self) {
        while let Ok(Some(_)) = self.conn.poll_for_event() {}
    }

    fn ensure_xtest(&self) -> Result<()> {
        let found = self.conn.extension_information(xtest::X11_EXTENSION_NAME).map_err(failed)?;
        found.map(drop).ok_or_else(|| {
            Error::unsupported("this X server lacks the XTEST extension, which input needs")
        })
    }

    /// Queues one synthetic event.
    fn fake(&self, event: u8, detail: u8, at: Point) -> Result<()> {
        let (x, y) = (at.x as i16, at.y as i16);
        xtest::fake_input(&self.conn, event, detail, 0, self.screen.root, x, y, 0)
            .map(drop)
            .map_err(failed)
    }
}

impl Desktop for X11 {
    fn check(&self) -> Vec<Check> {
        let display = self.extent().map(|all| format!("X11, {}x{}", all.width, all.height));
        let capture = self.capture(Rect::new(0, 0, 8, 8)).map(|_| "works".into());
        let manager =
            if self.has_window_manager() { "running" } else { "none: windows are raised directly" };
        vec![
            Check::of("display", display),
            Check::of("window manager", Ok(manager.into())),
            Check::of("capture", capture),
            Check::of("input", self.ensure_xtest().map(|()| "XTEST".into())),
        ]
    }

    fn seat(&self) -> String {
        display_number()
    }

    fn windows(&self) -> Result<Vec<Window>> {
        self.top_levels()
    }

    fn monitors(&self) -> Result<Vec<Monitor>> {
        let monitor = |name: String, bounds, primary| {
            let mut monitor = Monitor::default();
            monitor.name = name;
            monitor.bounds = bounds;
            monitor.primary = primary;
            monitor
        };
        let listed = self
            .conn
            .randr_get_monitors(self.screen.root, true)
            .ok()
            .and_then(|cookie| cookie.reply().ok());
        let mut monitors = Vec::new();
        for info in listed.map(|reply| reply.monitors).unwrap_or_default() {
            let name =
                self.conn.get_atom_name(info.name).map_err(failed)?.reply().map_err(failed)?.name;
            let bounds =
                Rect::new(info.x.into(), info.y.into(), info.width.into(), info.height.into());
            monitors.push(monitor(String::from_utf8_lossy(&name).into(), bounds, info.primary));
        }
        if monitors.is_empty() {
            monitors.push(monitor("screen".into(), self.extent()?, true));
        }
        Ok(monitors)
    }

    fn capture(&self, area: Rect) -> Result<Capture> {
        self.capture_area(area)
    }

    fn repaints(&self, windows: &[Window], since: Instant, signal: &Signal) -> Option<Repaints> {
        let log = self.damage.get_or_init(|| damage::DamageLog::start(signal.clone()).ok());
        log.as_ref()?.since(windows, since).ok()
    }

    fn window_at(&self, point: Point) -> Result<Option<Window>> {
        self.top_level_at(point)
    }

    fn ensure_drivable(&self, window: &Window, deadline: Deadline) -> Result<()> {
        self.ensure_xtest()?;
        self.ensure_alive(window, deadline)
    }

    fn activate(&self, window: &Window, deadline: Deadline) -> Result<()> {
        self.raise(window, deadline)
    }

    fn focus(&self, window: &Window, deadline: Deadline) -> Result<()> {
        self.focus_in_place(window, deadline)
    }

    fn arrange(&self, window: &Window, wanted: Arrangement) -> Result<()> {
        self.request_arrangement(window, wanted)
    }

    fn pointer(&self) -> Result<Point> {
        self.pointer_position()
    }

    fn guard_held(&self) -> Box<dyn Send> {
        Box::new(crate::guard::start())
    }

    fn send(&self, input: &Input, token: &CancellationToken) -> Result<()> {
        self.ensure_xtest()?;
        token.check("sending input")?;
        // The process that had the input lock may have been killed while this call waited for it.
        self.recover()?;
        self.ensure_delivered()?;
        match input {
            Input::Move(to) => self.move_pointer(*to),
            Input::Click { at, button, count, on } => self.click(*at, *button, *count, *on),
            Input::Press(at) => self.hold_button(*at),
            Input::DragTo(to) => self.drag_to(*to),
            Input::Release(_) => self.release_button(),
            Input::Scroll { at, dx, dy } => self.scroll(*at, *dx, *dy),
            Input::Chord(chord) => self.press(*chord, token),
            Input::Text(text) => self.type_text(text, token),
            Input::KeysDown(chord) => self.hold_keys(*chord, true),
            Input::KeysUp(chord) => self.hold_keys(*chord, false),
        }?;
        self.sync()
    }

    fn reserve_keys(&self, text: &str, token: &CancellationToken) -> Result<KeyReservation> {
        self.ensure_xtest()?;
        self.recover()?;
        let this = self.this.upgrade().ok_or_else(|| failed("the connection is closing"))?;
        Ok(Box::new(this.reserve(text, token)?))
    }

    fn recover(&self) -> Result<Vec<String>> {
        self.drain();
        self.ensure_same_consent()?;
        let undone = self.undo_abandoned()?;
        for step in &undone {
            tracing::info!("after a killed process, {step}");
        }
        Ok(undone)
    }

    fn clipboard(&self) -> Result<&dyn Clipboard> {
        Ok(&Selection::PLAIN)
    }

    fn overlay(&self, fills: Vec<Fill>) -> Result<Overlay> {
        overlay::show(&fills)
    }

    fn blind_spot(&self) -> Option<Error> {
        self.xwayland.blind_spot()
    }
}
