//! The scripted world as Windows or macOS would present it, so that the whole router runs over the real
//! UI Automation and AX engines, and over the real rules for those systems' windows.

mod ax;
mod on_both;
mod on_macos;
mod on_windows;
mod paused;
mod uia;
mod window_systems;

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use waypost_core::{TreeEngine, WindowId};
use waypost_desktop::windows::stack::Entry;

use super::world::{Widget, World};
use super::{Rig, Stage};
use paused::{Clock, Paused};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum System {
    Windows,
    MacOs,
}

pub(super) const BOTH: [System; 2] = [System::Windows, System::MacOs];

/// What only Windows or macOS says of the world.
#[derive(Default)]
pub(super) struct Native {
    pub(super) system: Option<System>,
    /// Windows: each window's class and styles, and those that the usual list leaves out.
    classes: HashMap<WindowId, Entry>,
    unlisted: Vec<WindowId>,
    /// Windows: the windows whose own trees are empty.
    bare_windows: Vec<WindowId>,
    /// macOS: each window's level, and those that are sheets on their owners.
    layers: HashMap<WindowId, i32>,
    sheets: Vec<WindowId>,
    /// macOS: the widgets that hang from an app and from no window, each with the app and the attribute.
    app_parts: Vec<(u32, &'static str, usize)>,
    /// The system's role for a widget, where its own does not tell.
    roles: HashMap<usize, &'static str>,
    /// Windows: the `FrameworkId` of every widget.
    framework: &'static str,
    /// How long the app takes over each node.
    node_cost: Duration,
    /// How many of the next requests for a window fail, and with what.
    failures: (usize, u32),
    /// Whether the app loses every third key.
    pub(super) drops_keys: bool,
    pub(super) is_capture_denied: bool,
}

impl World {
    /// The widgets directly in `parent`.
    fn children_of(&self, parent: usize) -> impl Iterator<Item = &Widget> {
        self.widgets.iter().filter(move |it| it.parent == Some(parent))
    }

    fn by_handle(&self, handle: usize) -> Option<&Widget> {
        self.widgets.iter().find(|it| it.handle == handle)
    }

    /// Scrolls the widget into view.
    fn scroll_to(&mut self, handle: usize) {
        if let Some(widget) = self.by_handle(handle).filter(|it| !self.bounds(it).1) {
            self.scroll = (widget.place.y - 100).max(0);
        }
    }

    /// Has the widget take `text` as its value, with no key.
    fn write(&mut self, key: &str, text: &str) {
        self.widget(key).value = Some(text.into());
        self.record(format!("write {key}"));
    }
}

/// The system's tree engine over the world.
pub(super) fn engine(stage: &Stage, system: System) -> Arc<dyn TreeEngine> {
    let (own, runtime) = (stage.clone(), tokio::runtime::Handle::current());
    let engine = match system {
        System::Windows => waypost_tree::uia::engine(|| Ok(uia::Uia::new(own, Clock::of(runtime)))),
        System::MacOs => waypost_tree::ax::engine(|| ax::Ax(own, Clock::of(runtime))),
    };
    Arc::new(Paused(stage.clone(), engine))
}

impl Rig {
    pub(super) fn on_system(system: System, build: impl FnOnce(&mut World)) -> Self {
        Self::new(|world| {
            world.native.system = Some(system);
            build(world);
        })
    }
}
