//! The world's windows as each system lists them, made sense of by the desktop's own rules.

use waypost_core::{Monitor, Point, Rect, Window, WindowId, WindowKind};
use waypost_desktop::macos::layers::{self, Apps};
use waypost_desktop::windows::stack;

use super::System;
use crate::testing::world::{SCREEN, World};

/// `kCGPopUpMenuWindowLevel`.
const MENU_LAYER: i32 = 101;

impl World {
    fn windows_entry(&self, window: &Window) -> stack::Entry {
        let class = if window.kind == WindowKind::Menu { "#32768" } else { "" };
        let usual = || stack::Entry { class: class.into(), ..Default::default() };
        let known = self.native.classes.get(&window.id).cloned().unwrap_or_else(usual);
        stack::Entry { window: window.clone(), ..known }
    }

    /// The window server knows nothing of owners or of the focus.
    fn macos_entry(&self, window: &Window) -> layers::Entry {
        let usual = if window.kind == WindowKind::Menu { MENU_LAYER } else { 0 };
        let (layer, mut window) = (self.native.layers.get(&window.id).copied(), window.clone());
        (window.owner, window.active) = (None, false);
        if self.native.is_capture_denied {
            window.title.clear();
        }
        layers::Entry { window, layer: layer.unwrap_or(usual), alpha: 1.0 }
    }

    /// The windows, as the desktop gives them to the router.
    pub(in crate::testing) fn listed_windows(&self) -> Vec<Window> {
        match self.native.system {
            None => self.windows.clone(),
            Some(System::Windows) => {
                let listed =
                    self.windows.iter().filter(|it| !self.native.unlisted.contains(&it.id));
                let all = stack::with_unlisted(
                    listed.collect(),
                    self.windows.iter().filter(|it| it.active),
                );
                stack::windows(all.into_iter().map(|it| self.windows_entry(it)).collect())
            }
            Some(System::MacOs) => {
                layers::windows(self.windows.iter().map(|it| self.macos_entry(it)).collect(), self)
            }
        }
    }

    /// The window at `point`, as the desktop gives it to the router.
    pub(in crate::testing) fn listed_window_at(&self, point: Point) -> Option<Window> {
        let top = self.window_at(point);
        match self.native.system {
            None => top.cloned(),
            Some(System::Windows) => top.map(|it| self.windows_entry(it).describe()),
            Some(System::MacOs) => {
                let mut monitor = Monitor::default();
                monitor.bounds = SCREEN;
                layers::at(self.listed_windows(), &[monitor], point, top.and_then(|it| it.pid))
            }
        }
    }

    /// Whether a click at `point` only activates an app, as on macOS, and then does that.
    pub(in crate::testing) fn swallows_click(&mut self, point: Point) -> bool {
        let is_mac = self.native.system == Some(System::MacOs);
        let is_inactive =
            |it: &&Window| it.kind == WindowKind::Normal && it.pid != self.focused_app();
        let swallower =
            self.window_at(point).filter(|it| is_mac && is_inactive(it)).map(|it| it.id);
        swallower.map(|id| self.raise(id)).is_some()
    }

    /// The window that `window` is a sheet on, or else `window`.
    pub(super) fn document_of<'a>(&'a self, window: &'a Window) -> &'a Window {
        let owner = window.owner.filter(|_| self.native.sheets.contains(&window.id));
        self.windows.iter().find(|it| Some(it.id) == owner).unwrap_or(window)
    }

    /// Raises a window as the system would: its sheets stay on it, and panels above all.
    pub(in crate::testing) fn activate(&mut self, id: WindowId) {
        self.raise(id);
        let is_its_sheet = |it: &&Window| it.id != id && self.document_of(it).id == id;
        if let Some(sheet) = self.windows.iter().find(is_its_sheet).map(|it| it.id) {
            self.raise(sheet);
        }
        self.windows.sort_by_key(|it| self.native.layers.get(&it.id).is_none_or(|it| *it == 0));
    }
}

impl Apps for World {
    fn focused_app(&self) -> Option<u32> {
        self.document_of(self.windows.iter().find(|it| it.active)?).pid
    }

    fn is_frontmost(&self, pid: u32) -> bool {
        self.focused_app() == Some(pid)
    }

    fn focused_window(&self, _: u32) -> Option<WindowId> {
        Some(self.document_of(self.windows.iter().find(|it| it.active && !it.hidden)?).id)
    }

    fn titles(&self, pid: u32) -> Vec<(WindowId, String)> {
        self.windows
            .iter()
            .filter(|it| it.pid == Some(pid))
            .map(|it| (it.id, it.title.clone()))
            .collect()
    }

    fn sheets(&self, _: u32, id: WindowId) -> Vec<Rect> {
        let is_on_it = |it: &&Window| it.id != id && self.document_of(it).id == id;
        self.windows.iter().filter(is_on_it).map(|it| it.frame).collect()
    }

    fn first_child(&self, pid: u32) -> Option<Rect> {
        let part = self.native.app_parts.iter().find(|it| it.0 == pid)?;
        Some(self.bounds(self.by_handle(part.2)?).0)
    }
}
