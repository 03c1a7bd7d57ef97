//! The setting `allow_apps`. Another app's window is still in the way of clicks, so it stays in the
//! stack, but with nothing except its place.

use waypost_core::{ErrorCode, Window};

use crate::types::Failure;

/// The most owners that are followed from a dialog to its app.
const MOST_OWNERS: usize = 8;

/// The apps that calls may see and drive; `None` inside allows all.
#[derive(Clone, Default)]
pub(crate) struct AllowedApps(pub(crate) Option<Vec<String>>);

impl AllowedApps {
    pub(crate) fn is_limited(&self) -> bool {
        self.0.is_some()
    }

    fn names(&self, window: &Window) -> bool {
        self.0.as_ref().is_none_or(|names| names.iter().any(|name| window.runs(name)))
    }

    /// Whether the app or executable called `name` is allowed.
    pub(crate) fn has(&self, name: &str) -> bool {
        let mut window = Window::default();
        window.process = name.into();
        self.names(&window)
    }

    /// Whether `window` is an allowed app's, or a dialog that another process shows for one.
    fn admits(&self, window: &Window, stack: &[Window]) -> bool {
        let owner = |owned: &&Window| stack.iter().find(|it| Some(it.id) == owned.owner);
        let mut lineage = std::iter::successors(Some(window), owner).take(MOST_OWNERS);
        let is_sibling = |it: &&Window| it.pid.is_some() && it.pid == window.pid;
        lineage.any(|it| self.names(it)) || stack.iter().filter(is_sibling).any(|it| self.names(it))
    }

    /// `window` as calls may see it, given all the windows on the screen.
    pub(crate) fn view_of(&self, window: &Window, stack: &[Window]) -> Window {
        if self.admits(window, stack) {
            return window.clone();
        }
        let mut place = Window::default();
        (place.id, place.kind, place.title) = (window.id, window.kind, "(not allowed)".into());
        (place.bounds, place.frame) = (window.bounds, window.frame);
        (place.active, place.hidden, place.withheld) = (window.active, window.hidden, true);
        place
    }

    /// The refusal of `what`, such as "the active window".
    pub(crate) fn denial(&self, what: &str) -> Failure {
        let names = self.0.clone().unwrap_or_default().join(", ");
        let why = format!("{what} is not allowed: WAYPOST_ALLOW_APPS limits Waypost to {names}");
        Failure::new(ErrorCode::PermissionDenied, why)
    }
}
