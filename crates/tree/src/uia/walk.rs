//! Makes one reading of the scope's windows, and wakes Chromium.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use waypost_core::{
    Deadline, Element, ErrorCode, Reading, Result, Role, Scope, States, Window, WindowKind,
    ancestors,
};

use super::describe::{Cached, Setting};
use super::fetch::Fetched;
use super::seam::{Automation, Property};
use super::{Known, Uia, failure};
use crate::owner::{POLL, mark_cut};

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
        place_in_popups(&mut reading.elements, scope);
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
            let nodes = self.fetch(window, deadline).map_err(failure)?;
            if nodes.is_empty() {
                reading.notes.push(format!("the tree of {:?} is too slow to read", window.title));
            }
            let is_cut = nodes.is_empty() || nodes.iter().any(|it| it.is_cut);
            reading.truncated |= is_cut;
            let chromium = self.flatten(&nodes, scope, window, hidden, reading);
            let mut read = reading.elements.iter().skip(start);
            if !chromium || is_cut || read.any(|it| it.is(States::WEB) && it.role != Role::Document)
            {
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
            self.system.sleep((2 * POLL).min(patience.remaining()));
        }
    }

    /// Appends the window's `nodes`, and says whether Chromium draws any of them.
    fn flatten(
        &mut self,
        nodes: &[Fetched<A::Element>],
        scope: &Scope,
        window: &Window,
        hidden: bool,
        reading: &mut Reading,
    ) -> bool {
        // WPF lists an open submenu in its popup, which is read first, and under its header too.
        let listed: HashSet<_> = reading.elements.iter().map(|it| it.handle.clone()).collect();
        let mut chromium = false;
        let mut pending = vec![(0, Setting::default(), None::<String>, None, 0)];
        while let Some((place, inherited, above, parent, position)) = pending.pop() {
            let Some(Fetched { node, children, is_cut }) = nodes.get(place) else { break };
            let (cached, is_root) = (Cached(&self.system, node), place == 0);
            let handle = cached.runtime_id().unwrap_or_else(|| {
                format!("{}/{position}", above.clone().unwrap_or_else(|| window.id.to_string()))
            });
            // An owned dialog hangs under its owner too, and is read as a window of its own.
            let native = cached.integer(Property::NativeWindowHandle).map(|id| id as u32);
            let elsewhere =
                |other: &Window| other.id != window.id && native == Some(other.id as u32);
            if scope.windows.iter().any(elsewhere) || listed.contains(&handle) {
                continue;
            }
            let mut element = cached.describe(inherited);
            if is_decoration(&element, window) {
                continue;
            }
            chromium |=
                element.attribute("class").is_some_and(|class| class.starts_with("Chrome_"));
            if is_root && element.role.is_generic() && !element.is(States::WEB) {
                let dialog = window.kind == WindowKind::Dialog || element.role == Role::Dialog;
                element.role = if dialog { Role::Dialog } else { Role::Window };
            }
            let setting = Setting {
                web: element.is(States::WEB),
                scrolls: inherited.scrolls
                    || element.is(States::WEB)
                    || cached.is(Property::IsScrollPatternAvailable),
                collapsed: inherited.collapsed || cached.expanded() == Some(false),
            };
            if *is_cut {
                mark_cut(&mut element);
            }
            // The raw view holds every part of a control's template.
            let template = cached.is_not(Property::IsControlElement)
                && !element.is_actionable()
                && !element.is(States::TRUNCATED)
                && element.role != Role::ScrollArea
                && (element.name.is_empty()
                    || parent
                        .and_then(|at| reading.elements.get(at))
                        .is_some_and(Element::is_actionable));
            let (mut index, is_unnamed) = (parent, element.name.is_empty());
            if is_root || !template && (hidden || !element.is(States::HIDDEN | States::OFFSCREEN)) {
                index = Some(reading.elements.len());
                let window = Some(window.id);
                reading.elements.push(Element {
                    parent,
                    window,
                    handle: handle.clone(),
                    ..element
                });
            }
            let below = |(position, &at)| (at, setting, Some(handle.clone()), index, position);
            pending.extend(children.iter().enumerate().rev().map(below));
            let known = Known { node: node.clone(), setting: inherited, parent: above, is_unnamed };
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

/// Whether the element at `index` is, by its place in the tree, in something that has popped up.
fn has_popped_up(elements: &[Element], index: usize) -> bool {
    let own = &elements[index];
    ancestors(elements, index).map(|at| &elements[at]).any(|above| {
        let is_open = above.is(States::EXPANDED)
            && matches!(above.role, Role::MenuItem | Role::Combobox | Role::Button);
        // A box's list may lie over the box, whose own parts are within its bounds.
        let is_entry = matches!(own.role, Role::MenuItem | Role::ListItem);
        is_open && (is_entry || !above.bounds.contains(own.bounds.center()))
            || above.role == Role::Menu
            || above.attribute("class") == Some("Popup")
    })
}

/// Gives what has popped up to the popup that shows it, and makes a menu of each popup with entries.
/// WPF and WinUI show those in windows of no particular class, and list them in the main window's tree.
fn place_in_popups(elements: &mut [Element], scope: &Scope) {
    let is_popup = |it: &&Window| matches!(it.kind, WindowKind::Popup | WindowKind::Menu);
    let popups: Vec<_> = scope.windows.iter().filter(is_popup).collect();
    for index in 0..elements.len() {
        let Element { window, bounds, .. } = elements[index];
        let is_over_it = |it: &&&Window| bounds.share_inside(it.frame) > 0.9;
        if popups.iter().all(|it| Some(it.id) != window)
            && let Some(popup) = popups.iter().find(is_over_it)
            && has_popped_up(elements, index)
        {
            elements[index].window = Some(popup.id);
        }
    }
    for popup in popups {
        let is_its = |it: &Element| it.window == Some(popup.id);
        let has_entries = elements.iter().any(|it| {
            is_its(it) && it.is_showing() && matches!(it.role, Role::MenuItem | Role::ListItem)
        });
        if has_entries
            && let Some(root) = elements.iter_mut().find(|it| is_its(it) && it.parent.is_none())
        {
            root.role = Role::Menu;
            root.states |= States::MODAL;
        }
    }
}
