//! Reads each window with one cached request, and wakes Chromium.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use waypost_core::{
    Deadline, Element, ErrorCode, Reading, Result, Role, Scope, States, Window, WindowKind,
};

use super::describe::{Cached, Setting};
use super::seam::{Automation, Property};
use super::{Known, Uia, failure};
use crate::owner::{MAX_DEPTH, MAX_NODES, POLL};

/// The child window in which Chromium draws a page.
const RENDER_WIDGET: &str = "Chrome_RenderWidgetHostHWND";
/// The object id by which Chromium recognises assistive technology.
const SCREEN_READER_OBJECT: isize = 1;
/// How long a page's tree may take to appear.
const WAKING: Duration = Duration::from_secs(3);

impl<A: Automation> Uia<A> {
    /// Reads the scope's windows. Hidden nodes are remembered even when they are not wanted.
    pub(super) fn walk(&mut self, scope: &Scope, hidden: bool, by: Deadline) -> Result<Reading> {
        let mut reading = Reading::default();
        for window in &scope.windows {
            match self.walk_awake(scope, window, hidden, &mut reading, by) {
                Ok(()) => {}
                // Menus and tooltips close while they are being read.
                Err(error) if error.code == ErrorCode::StaleRef => {}
                Err(error) if window.id == scope.window.id => return Err(error),
                Err(error) => {
                    reading.truncated = true;
                    reading.notes.push(format!("could not read {:?}: {error}", window.title));
                }
            }
        }
        Ok(reading)
    }

    fn walk_awake(
        &mut self,
        scope: &Scope,
        window: &Window,
        hidden: bool,
        reading: &mut Reading,
        deadline: Deadline,
    ) -> Result<()> {
        let (start, patience, mut asked) = (reading.elements.len(), deadline.share(70), false);
        loop {
            reading.elements.truncate(start);
            let root =
                self.ask(deadline, |it| it.element_from_handle(window.id)).map_err(failure)?;
            let chromium = self.flatten(root, scope, window, hidden, reading);
            let mut read = reading.elements.iter().skip(start);
            if !chromium || read.any(|it| it.is(States::WEB) && it.role != Role::Document) {
                // Chromium goes back to sleep when nobody reads it, and must then be asked again.
                self.woken.remove(&window.id);
                reading.notes.extend(asked.then(|| "woke the tree".to_owned()));
                return Ok(());
            }
            if !self.woken.contains_key(&window.id) {
                let wake =
                    |it: &A| it.send_get_object(window.id, RENDER_WIDGET, SCREEN_READER_OBJECT);
                if self.ask(deadline, wake).unwrap_or(0) == 0 {
                    return Ok(());
                }
                self.woken.insert(window.id, Instant::now());
                asked = true;
            }
            if self.woken.get(&window.id).is_none_or(|since| since.elapsed() > WAKING) {
                return Ok(());
            }
            if patience.expired() {
                reading.loading = true;
                return Ok(());
            }
            // The next request reads a Name in the page, which Chromium also waits for.
            std::thread::sleep((2 * POLL).min(patience.remaining()));
        }
    }

    /// Appends the cached subtree at `root`, and says whether Chromium draws any of it.
    fn flatten(
        &mut self,
        root: A::Element,
        scope: &Scope,
        window: &Window,
        hidden: bool,
        reading: &mut Reading,
    ) -> bool {
        let (mut seen, mut chromium) = (HashSet::new(), false);
        let top = Known { node: root, setting: Setting::default(), parent: None };
        let mut pending = vec![(top, None, 0, 0)];
        while let Some((known, parent, depth, position)) = pending.pop() {
            if seen.len() >= MAX_NODES {
                reading.truncated = true;
                break;
            }
            let cached = Cached(&self.system, &known.node);
            let handle = cached.runtime_id().unwrap_or_else(|| {
                let above = known.parent.clone().unwrap_or_else(|| window.id.to_string());
                format!("{above}/{position}")
            });
            // An owned dialog hangs under its owner too, and is read as a window of its own.
            let native = cached.integer(Property::NativeWindowHandle).map(|id| id as u32);
            let elsewhere =
                |other: &Window| other.id != window.id && native == Some(other.id as u32);
            if scope.windows.iter().any(elsewhere) || !seen.insert(handle.clone()) {
                continue;
            }
            let mut element = cached.describe(known.setting);
            if is_decoration(&element, window) {
                continue;
            }
            chromium |=
                element.attribute("class").is_some_and(|class| class.starts_with("Chrome_"));
            if depth == 0 && element.role.is_generic() && !element.is(States::WEB) {
                let dialog = window.kind == WindowKind::Dialog || element.role == Role::Dialog;
                element.role = if dialog { Role::Dialog } else { Role::Window };
            }
            let setting = Setting {
                web: element.is(States::WEB),
                scrolls: known.setting.scrolls
                    || element.is(States::WEB)
                    || cached.is(Property::IsScrollPatternAvailable),
                collapsed: known.setting.collapsed || cached.expanded() == Some(false),
            };
            let mut children = self.system.cached_children(&known.node);
            if depth >= MAX_DEPTH && !children.is_empty() {
                children.clear();
                element.states |= States::TRUNCATED;
                reading.truncated = true;
            }
            // The raw view holds every part of a control's template.
            let template = cached.is_not(Property::IsControlElement)
                && !element.is_actionable()
                && element.role != Role::ScrollArea
                && (element.name.is_empty()
                    || parent
                        .and_then(|at| reading.elements.get(at))
                        .is_some_and(Element::is_actionable));
            let mut index = parent;
            if depth == 0
                || !template && (hidden || !element.is(States::HIDDEN | States::OFFSCREEN))
            {
                index = Some(reading.elements.len());
                let window = Some(window.id);
                reading.elements.push(Element {
                    parent,
                    window,
                    handle: handle.clone(),
                    ..element
                });
            }
            pending.extend(children.into_iter().enumerate().rev().map(|(position, node)| {
                (Known { node, setting, parent: Some(handle.clone()) }, index, depth + 1, position)
            }));
            self.known.insert(handle, known);
        }
        chromium
    }
}

/// The system's title bar is no part of a window's content, and its Close would rival the app's.
/// Nor is the clear pane that lies over every UWP app's content.
fn is_decoration(element: &Element, window: &Window) -> bool {
    element.native_role == "TitleBar" && element.bounds.share_inside(window.bounds) < 0.5
        || element.attribute("class") == Some("ApplicationFrameInputSinkWindow")
}
