//! The Wayland desktop. No protocol lets one program see and drive another's windows everywhere,
//! so each compositor has an adapter: `sway`, `gnome` and `kde`. The rest is shared.
//!
//! Coordinates are the compositor's own, for native and XWayland windows alike.

mod bus;
mod client;
pub(crate) mod clipboard;
mod compositor;
mod consent;
mod data_control;
mod gnome;
mod held;
mod input;
mod kde;
mod keymap;
pub mod setup;
mod sway;

use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::time::Duration;

use waypost_core::{
    Arrangement, CancellationToken, Capture, Check, Clipboard, Deadline, Desktop, Error, Fill,
    Input, Monitor, Overlay, Point, Rect, Result, Surface, Window, WindowKind,
};

use crate::x11::{self, X11};
use crate::{layout, process};
use client::Client;
use compositor::{Command, Compositor, Listed};
pub(crate) use consent::Consent;
pub use consent::Kind;

/// How often a wait looks at the compositor again.
const POLL: Duration = Duration::from_millis(4);

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Where files go that last as long as the user's login.
fn runtime_folder() -> PathBuf {
    dirs::runtime_dir().or_else(dirs::cache_dir).unwrap_or_default().join("waypost")
}

pub(crate) struct Wayland {
    kind: Kind,
    client: Arc<Client>,
    compositor: Box<dyn Compositor>,
    clipboard: clipboard::DataControl,
    xwayland: Mutex<Option<Arc<X11>>>,
    journal: Mutex<held::Journal>,
    /// Where this process last put the pointer.
    last_move: Mutex<Option<Point>>,
}

/// The desktop that this process has open. Its engines share one set of virtual devices.
static OPEN: Mutex<Weak<Wayland>> = Mutex::new(Weak::new());

/// The compositor behind `client`, if the user lets Waypost drive it.
fn granted(client: &Client, consent: &Consent) -> Result<Kind> {
    let kind = Kind::of(client).ok_or_else(|| {
        Error::unsupported(
            "this Wayland compositor is none of GNOME, KDE Plasma and sway, so its native windows \
             cannot be seen; start the app on XWayland (GDK_BACKEND=x11, QT_QPA_PLATFORM=xcb or \
             --ozone-platform=x11)",
        )
    })?;
    consent.require(kind).map(|()| kind)
}

/// Connects to the desktop: the compositor where that is granted, and otherwise the X server.
pub(crate) fn choose() -> Result<Arc<dyn Desktop>> {
    if client::socket().is_none() {
        return Ok(X11::connect()?);
    }
    let mut open = locked(&OPEN);
    if let Some(known) = open.upgrade().filter(|it| it.ensure_current().is_ok()) {
        return Ok(known);
    }
    let client = Client::connect();
    // DISPLAY may name a server that has nothing to do with the compositor, such as Xvfb. The
    // compositor's own is not asked, since a connection would start it.
    let is_own = client.as_ref().is_ok_and(|it| it.pid.is_some() && it.pid == x11::display_owner());
    if !is_own && let Some(x11) = X11::connect().ok().filter(|it| !it.is_xwayland()) {
        return Ok(x11);
    }
    let consent = Consent::load()?;
    // A sandbox may pass on XWayland's socket and not the compositor's.
    let (kind, client) = match client.and_then(|it| Ok((granted(&it, &consent)?, Arc::new(it)))) {
        Ok(chosen) => chosen,
        Err(why) => {
            let x11 = X11::connect().map_err(|_| why.clone())?;
            x11.note_blind_spot(why, consent);
            return Ok(x11);
        }
    };
    let compositor: Box<dyn Compositor> = match kind {
        Kind::Sway => Box::new(sway::Sway::connect(client.clone())?),
        Kind::Gnome => Box::new(gnome::Gnome::connect(client.clone())?),
        Kind::Kde => Box::new(kde::Kde::connect(client.clone())?),
    };
    let (clipboard, journal) = (clipboard::DataControl::new(client.clone()), Mutex::default());
    let desktop = Arc::new(Wayland {
        kind,
        client,
        compositor,
        clipboard,
        xwayland: None.into(),
        journal,
        last_move: None.into(),
    });
    *open = Arc::downgrade(&desktop);
    Ok(desktop)
}

impl Wayland {
    /// Fails if the compositor has ended, or the user has taken the consent back.
    fn ensure_current(&self) -> Result<()> {
        self.client.sync(|_| ())?;
        Consent::load()?.require(self.kind)
    }

    /// The connection to XWayland, which GNOME starts and ends as apps come and go.
    fn xwayland(&self) -> Option<Arc<X11>> {
        let mut kept = locked(&self.xwayland);
        *kept = kept.take().filter(|it| it.recover().is_ok()).or_else(|| X11::connect().ok());
        kept.clone()
    }

    /// The whole stack. Some compositors leave out the menus and tooltips of XWayland apps.
    fn completed(&self, listed: Vec<Listed>) -> Vec<Window> {
        let x11 = listed.iter().any(|it| it.x11).then(|| self.xwayland()).flatten();
        let known = x11.and_then(|x11| x11.windows().ok()).unwrap_or_default();
        let is_left_out = |it: &&Window| {
            matches!(it.kind, WindowKind::Menu | WindowKind::Popup | WindowKind::Tooltip)
                && it.pid.is_some()
                && listed.iter().all(|other| other.window.id != it.id)
                && listed.iter().any(|other| other.window.pid == it.pid)
        };
        let mut windows: Vec<_> = known.iter().filter(is_left_out).cloned().collect();
        let (outputs, lists_popups) = (self.client.known_outputs(), self.compositor.lists_popups());
        for Listed { mut window, x11, scale, buffer } in listed {
            if let Some(own) = known.iter().find(|it| x11 && it.id == window.id) {
                (window.kind, window.owner, window.modal) = (own.kind, own.owner, own.modal);
                window.pid = own.pid.or(window.pid);
                if own.bounds.share_inside(window.frame) >= 1.0 {
                    window.bounds = own.bounds;
                }
            }
            let under =
                outputs.iter().filter(|it| it.monitor.bounds.intersection(window.frame).is_some());
            let scale = scale.unwrap_or(1.0);
            let density = under.map(client::Output::density).fold(1.0, f64::max) * scale;
            window.surface = (!x11).then_some(Surface { scale, density, buffer, lists_popups });
            window.process = window.pid.and_then(process::name).unwrap_or_default();
            windows.push(window);
        }
        // A compositor may list a window before its app has drawn it.
        windows.retain(|window| !window.frame.is_empty());
        windows.sort_by_key(|window| window.hidden);
        windows
    }

    /// Moves the pointer by a pixel and back, where the compositor tells whether it arrives.
    fn prove_input(&self) -> Result<()> {
        self.compositor.send(&[])?;
        let Some(start) = self.compositor.pointer()? else { return Ok(()) };
        let token = CancellationToken::new(Deadline::after(compositor::PATIENCE));
        let beside = Point::new(if start.x > 0 { start.x - 1 } else { 1 }, start.y);
        [beside, start].into_iter().try_for_each(|to| self.play(&Input::Move(to), &token))
    }
}

impl Desktop for Wayland {
    fn check(&self) -> Vec<Check> {
        let [windows, capture, input] = self.compositor.routes().map(String::from);
        let all = self.monitors().map(|monitors| layout::extent(&monitors));
        let corner = self.monitors().ok().and_then(|all| Some(all.first()?.bounds));
        let corner = corner.map(|it| Rect::new(it.x, it.y, 8, 8)).unwrap_or_default();
        let display =
            all.map(|all| format!("Wayland, {}, {}x{}", self.kind, all.width, all.height));
        vec![
            Check::of("display", display),
            Check::of("window manager", self.windows().map(|_| windows)),
            Check::of("capture", self.capture(corner).map(|_| capture)),
            Check::of("input", self.prove_input().map(|()| input)),
        ]
    }

    fn seat(&self) -> String {
        // A process that has only XWayland moves the same focus.
        Some(x11::display_number()).filter(|it| !it.is_empty()).unwrap_or_else(|| {
            format!(
                "-{}",
                client::socket().unwrap_or_default().file_name().unwrap_or_default().display()
            )
        })
    }

    fn windows(&self) -> Result<Vec<Window>> {
        Ok(self.completed(self.compositor.windows()?))
    }

    fn monitors(&self) -> Result<Vec<Monitor>> {
        let mut monitors: Vec<_> =
            self.client.outputs()?.into_iter().map(|it| it.monitor).collect();
        // Wayland has no main monitor.
        monitors.iter_mut().take(1).for_each(|first| first.primary = true);
        Ok(monitors)
    }

    fn capture(&self, area: Rect) -> Result<Capture> {
        let area = layout::visible(area, &self.monitors()?)?;
        layout::picture(area, self.compositor.capture(area)?)
    }

    fn captures_pointer(&self) -> bool {
        // wlroots paints it into the frame wherever it has no hardware for it.
        self.kind == Kind::Sway
    }

    fn window_at(&self, point: Point) -> Result<Option<Window>> {
        let (listed, top) = self.compositor.hit(point)?;
        let ids: Vec<_> = listed.iter().map(|it| it.window.id).collect();
        let is_it = |it: &Window| {
            Some(it.id) == top || !ids.contains(&it.id) && !it.hidden && it.frame.contains(point)
        };
        Ok(self.completed(listed).into_iter().find(is_it))
    }

    fn has_unlisted_menu(&self) -> Result<bool> {
        self.compositor.has_unlisted_menu()
    }

    fn ensure_drivable(&self, window: &Window, deadline: Deadline) -> Result<()> {
        match window.surface.is_none().then(|| self.xwayland()).flatten() {
            Some(x11) => x11.ensure_alive(window, deadline),
            // Only the compositor may ping a native window.
            _ => process::ensure_running(window),
        }
    }

    fn activate(&self, window: &Window, deadline: Deadline) -> Result<()> {
        self.compositor.command(window.id, Command::Activate)?;
        while !crate::stack::is_raised(window, &self.windows()?, true)? {
            deadline.check(&format!("waiting for the compositor to raise {:?}", window.title))?;
            std::thread::sleep(POLL);
        }
        Ok(())
    }

    fn arrange(&self, window: &Window, wanted: Arrangement) -> Result<()> {
        self.compositor.command(window.id, wanted.into())
    }

    fn pointer(&self) -> Result<Point> {
        let unknown = || Error::unsupported("this compositor does not tell where the pointer is");
        self.compositor.pointer()?.or(*locked(&self.last_move)).ok_or_else(unknown)
    }

    fn send(&self, input: &Input, token: &CancellationToken) -> Result<()> {
        token.check("sending input")?;
        // The process that had the input lock may have been killed while this call waited for it.
        self.undo_abandoned()?;
        self.play(input, token)
    }

    fn guard_held(&self) -> Box<dyn Send> {
        Box::new(crate::guard::start())
    }

    fn can_type(&self, text: &str) -> Result<bool> {
        self.has_keys_for(text)
    }

    fn recover(&self) -> Result<Vec<String>> {
        self.ensure_current()?;
        self.undo_abandoned()
    }

    fn prompt(&self, deadline: Deadline) -> Result<()> {
        self.compositor.prompt(deadline)
    }

    fn overlay(&self, fills: Vec<Fill>) -> Result<Overlay> {
        self.compositor.overlay(&fills)
    }

    fn clipboard(&self) -> Result<&dyn Clipboard> {
        // Mutter has no protocol for it, and keeps XWayland's clipboard the same as its own.
        Ok(if self.kind == Kind::Gnome { &x11::Selection::MIRRORED } else { &self.clipboard })
    }
}
