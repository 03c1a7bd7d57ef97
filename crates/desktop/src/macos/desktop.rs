//! The [`Desktop`] over Quartz.

use std::time::Duration;

use core_graphics::access::ScreenCaptureAccess;
use waypost_core::{
    Arrangement, CancellationToken, Capture, Check, Clipboard, Deadline, Desktop, Error, ErrorCode,
    Input, Monitor, Point, Rect, Result, Window, WindowKind, grant,
};

use super::{apps, capture, input, layers, screen};
use crate::displays;
use crate::gesture::{self, wait};

/// How long an app gets to come forward before it is asked again.
const RAISING: Duration = Duration::from_millis(400);

/// The desktop of this session.
pub(crate) struct Quartz;

/// Without the grant, posted input vanishes with no error.
fn ensure_accessibility() -> Result<()> {
    apps::is_trusted(false).then_some(()).ok_or_else(|| grant::missing(grant::ACCESSIBILITY))
}

/// Without the grant, a capture succeeds and shows only the wallpaper.
fn ensure_screen_recording() -> Result<()> {
    ScreenCaptureAccess
        .preflight()
        .then_some(())
        .ok_or_else(|| grant::missing(grant::SCREEN_RECORDING))
}

/// Has macOS ask for both grants, and waits for Accessibility. Screen Recording cannot be waited
/// for: it shows only in a new process.
pub(crate) fn prompt(deadline: Deadline) {
    apps::is_trusted(true);
    wait(deadline, || apps::is_trusted(false));
    ScreenCaptureAccess.request();
}

impl Desktop for Quartz {
    fn check(&self) -> Vec<Check> {
        let capture = self
            .capture(Rect::new(0, 0, 8, 8))
            .map(|shot| format!("{} pixels to the point", shot.scale()));
        vec![
            Check::of(
                "display",
                self.monitors().map(|all| format!("macOS, displays: {}", all.len())),
            ),
            Check::of("capture", capture),
            Check::of("input", ensure_accessibility().map(|()| "Quartz events".into())),
        ]
    }

    fn windows(&self) -> Result<Vec<Window>> {
        Ok(layers::windows(screen::entries()?, &apps::Running))
    }

    fn monitors(&self) -> Result<Vec<Monitor>> {
        displays::monitors()
    }

    fn capture(&self, area: Rect) -> Result<Capture> {
        ensure_screen_recording()?;
        capture::picture(area)
    }

    fn window_at(&self, point: Point) -> Result<Option<Window>> {
        Ok(layers::at(self.windows()?, &self.monitors()?, point, apps::app_at(point)))
    }

    fn ensure_drivable(&self, window: &Window, deadline: Deadline) -> Result<()> {
        ensure_accessibility()?;
        let deadline = deadline.share(80);
        let allowed = deadline.remaining();
        if wait(deadline, || window.pid.is_none_or(apps::answers)) {
            return Ok(());
        }
        crate::patience::ensure_fair(allowed, window)?;
        Err(Error::new(ErrorCode::Unresponsive, format!("{} is not responding", window.app)))
    }

    fn needs_active_window(&self) -> bool {
        true
    }

    fn activate(&self, window: &Window, deadline: Deadline) -> Result<()> {
        ensure_accessibility()?;
        // The Dock and the status items take clicks as they are. A hidden menu bar stands for its app.
        let takes_focus =
            matches!(window.kind, WindowKind::Normal | WindowKind::Dialog) || window.hidden;
        let Some(pid) = window.pid.filter(|_| takes_focus) else { return Ok(()) };
        let has_arrived = || layers::has_arrived(window, &self.windows().unwrap_or_default());
        // An app on another Space lists its windows only once it is in front, so ask again.
        loop {
            for id in window.owner.into_iter().chain([window.id]) {
                apps::raise(pid, id);
            }
            if wait(deadline.capped(RAISING), has_arrived) {
                return Ok(());
            }
            deadline.check("bringing the window to the front")?;
        }
    }

    fn arrange(&self, window: &Window, wanted: Arrangement) -> Result<()> {
        ensure_accessibility()?;
        // macOS has no such state. It keeps a window of the display's size clear of the menu bar.
        let monitors = self.monitors()?;
        let display = monitors.iter().find(|it| it.bounds.contains(window.frame.center()));
        let wanted = match (wanted, display.or(monitors.first())) {
            (Arrangement::Maximize, Some(display)) => Arrangement::Frame(display.bounds),
            _ => wanted,
        };
        let asked = window.pid.and_then(|pid| apps::arrange(pid, window.id, wanted));
        asked.ok_or_else(|| Error::unsupported("the app does not let its window be changed so"))
    }

    fn pointer(&self) -> Result<Point> {
        input::pointer()
    }

    fn send(&self, input: &Input, token: &CancellationToken) -> Result<()> {
        ensure_accessibility()?;
        gesture::play(input, &self.monitors()?, token, input::inject)
    }

    fn clipboard(&self) -> Result<&dyn Clipboard> {
        Ok(&super::clipboard::Pasteboard)
    }

    fn overlay(&self, fills: Vec<waypost_core::Fill>) -> Result<waypost_core::Overlay> {
        super::overlay::show(&fills, &self.monitors()?)
    }

    fn blind_spot(&self) -> Option<Error> {
        ensure_screen_recording().err().map(|error| {
            Error::new(error.code, format!("some window titles are hidden, because {error}"))
        })
    }
}
