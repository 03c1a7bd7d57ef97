//! Makes sense of the window server's list, which gives a window little more than a layer. What
//! belongs to what, and what has the keyboard, only the apps can tell.

use waypost_core::{Monitor, Point, Rect, Window, WindowId, WindowKind};

/// `kCGModalPanelWindowLevel`.
const MODAL_PANEL: i32 = 8;
/// `kCGDockWindowLevel`.
pub const DOCK: i32 = 20;
/// `kCGMainMenuWindowLevel`.
pub const MENU_BAR: i32 = 24;
const WINDOW_SERVER: &str = "Window Server";
/// How far rounding may put a sheet's middle from its window's.
const OFF_CENTRE: u32 = 2;
/// How alike two frames must be to belong to one window.
const SAME_FRAME: f64 = 0.8;

/// One entry of `CGWindowListCopyWindowInfo`.
pub struct Entry {
    /// Its id, title, app, process, bounds, and whether it is hidden.
    pub window: Window,
    /// Its window level.
    pub layer: i32,
    /// Its opacity, from 0 to 1.
    pub alpha: f64,
}

/// What apps say through the Accessibility API. Each question is a few calls to one app, and one
/// that is not answered gives nothing.
pub trait Apps {
    /// The system's `AXFocusedApplication`.
    fn focused_app(&self) -> Option<u32>;
    /// The app's `AXFrontmost`.
    fn is_frontmost(&self, pid: u32) -> bool;
    /// Its `AXFocusedWindow`, or else its `AXMainWindow`.
    fn focused_window(&self, pid: u32) -> Option<WindowId>;
    /// The titles of its windows.
    fn titles(&self, pid: u32) -> Vec<(WindowId, String)>;
    /// The frames of the sheets on its window `id`, and of those on them.
    fn sheets(&self, pid: u32, id: WindowId) -> Vec<Rect>;
    /// The frame of its first child, which for the Dock is its list of icons.
    fn first_child(&self, pid: u32) -> Option<Rect>;
}

fn kind(layer: i32) -> WindowKind {
    match layer {
        0 => WindowKind::Normal,
        1..=19 => WindowKind::Dialog,
        // The desktop, the Dock, the menu bar and its status items.
        ..0 | 20..=25 => WindowKind::Shell,
        101 => WindowKind::Menu,
        103 | 200 | 500 => WindowKind::Tooltip,
        _ => WindowKind::Popup,
    }
}

fn is_document(window: &Window) -> bool {
    window.kind == WindowKind::Normal && !window.hidden
}

/// The apps of those `windows` for which `holds`, each once, from the front.
fn apps_of<'a>(windows: impl Iterator<Item = &'a Window>) -> Vec<u32> {
    let mut pids = Vec::new();
    for pid in windows.filter_map(|it| it.pid) {
        if !pids.contains(&pid) {
            pids.push(pid);
        }
    }
    pids
}

/// Without Screen Recording the list has no titles.
fn fill_titles(entries: &mut [Entry], apps: &dyn Apps) {
    let documents = entries.iter().filter(|it| it.layer == 0).map(|it| &it.window);
    if documents.clone().any(|it| !it.title.is_empty()) {
        return;
    }
    for pid in apps_of(documents.filter(|it| !it.hidden)) {
        for (id, title) in apps.titles(pid) {
            let own = entries.iter_mut().find(|it| it.window.id == id);
            own.into_iter().for_each(|it| it.window.title.clone_from(&title));
        }
    }
}

/// Makes `window` one of the app that `other` is of.
fn adopt(window: &mut Window, other: &Window) {
    (window.pid, window.app, window.process) =
        (other.pid, other.app.clone(), other.process.clone());
}

/// Gives sheets, popovers, panels and menus their owners. A sheet may have a title and another
/// process, so the window that it is centred on is asked.
fn find_owners(windows: &mut [Window], apps: &dyn Apps) {
    for place in (0..windows.len()).rev() {
        let (above, below) = windows.split_at_mut(place + 1);
        let (window, below) = (&mut above[place], &*below);
        let is_main = |it: &&Window| is_document(it) && it.pid == window.pid;
        let has_as_sheet = |it: &&Window| {
            let is_it = |sheet: &Rect| sheet.iou(window.frame) >= SAME_FRAME;
            it.frame.center().x.abs_diff(window.frame.center().x) <= OFF_CENTRE
                && it.frame.y < window.frame.y
                && it.pid.is_some_and(|pid| apps.sheets(pid, it.id).iter().any(is_it))
        };
        let holds =
            |it: &&Window| !it.title.is_empty() && window.frame.share_inside(it.frame) > 0.5;
        if matches!(window.kind, WindowKind::Dialog | WindowKind::Menu) {
            window.owner = below.iter().find(is_main).map(|it| it.id);
        } else if !is_document(window) {
            continue;
        } else if let Some(owner) = below.iter().find(|it| is_document(it)).filter(has_as_sheet) {
            adopt(window, owner);
            (window.kind, window.modal, window.owner) = (WindowKind::Dialog, true, Some(owner.id));
        } else if window.title.is_empty()
            && let Some(owner) = below.iter().filter(is_main).find(holds)
        {
            // A popover takes keys while its owner stays the focused window.
            (window.kind, window.owner) = (WindowKind::Popup, Some(owner.id));
        }
    }
}

/// The app that has the keyboard. The system does not name one that is built on Chromium.
fn front_app(windows: &[Window], apps: &dyn Apps) -> Option<u32> {
    apps.focused_app().or_else(|| {
        let shown = apps_of(windows.iter().filter(|it| is_document(it) || it.modal));
        shown.iter().copied().find(|&pid| apps.is_frontmost(pid)).or(shown.first().copied())
    })
}

/// The place of the window that gets the keys of the app `front`.
fn key_window(windows: &[Window], front: u32, apps: &dyn Apps) -> Option<usize> {
    let is_own = |it: &Window| it.pid == Some(front) && !it.hidden;
    let focused = apps.focused_window(front);
    let takes_keys = |it: &Window| matches!(it.kind, WindowKind::Normal | WindowKind::Dialog);
    let named =
        windows.iter().position(|it| is_own(it) && takes_keys(it) && Some(it.id) == focused);
    let place = named
        .or_else(|| windows.iter().position(|it| is_own(it) && (is_document(it) || it.modal)))?;
    // A sheet takes the keys of its window.
    let main = if windows[place].modal { windows[place].owner } else { Some(windows[place].id) };
    let is_over_it = |it: &Window| is_own(it) && it.modal && main.is_some() && it.owner == main;
    windows.iter().position(is_over_it).or(Some(place))
}

/// The windows of a front-to-back list.
///
/// The menu bar counts as a window of the front app. An app with no other window has a hidden one, so
/// that it can be named and activated.
pub fn windows(mut entries: Vec<Entry>, apps: &dyn Apps) -> Vec<Window> {
    fill_titles(&mut entries, apps);
    let is_bar = |it: &Entry| it.layer == MENU_BAR && it.window.app == WINDOW_SERVER;
    let bars: Vec<_> = entries.iter().filter(|it| is_bar(it)).map(|it| it.window.clone()).collect();
    let (mut windows, mut spare_bars) = (Vec::new(), Vec::new());
    for Entry { mut window, layer, alpha } in entries {
        (window.kind, window.modal) = (kind(layer), layer == MODAL_PANEL);
        // The Dock's window is clear, and as large as the display.
        if layer == DOCK
            && !window.hidden
            && let Some(icons) = window.pid.and_then(|it| apps.first_child(it))
        {
            window.frame = icons.intersection(window.frame).unwrap_or_default();
            window.bounds = window.frame;
        }
        // Apps keep many windows that are never shown; a minimised one has a title.
        let is_real = alpha > 0.0
            && window.frame.width > 1
            && window.frame.height > 1
            && (!window.hidden || layer == 0 && !window.title.is_empty());
        if is_real {
            windows.push(window);
        } else if layer == 0 && bars.iter().any(|bar| bar.frame.iou(window.frame) >= SAME_FRAME) {
            spare_bars.push(window);
        }
    }
    windows.sort_by_key(|window| window.hidden);
    find_owners(&mut windows, apps);

    let front = front_app(&windows, apps);
    let front =
        windows.iter().chain(&spare_bars).find(|it| front.is_some() && it.pid == front).cloned();
    let is_bar = |it: &Window| bars.iter().any(|bar| bar.id == it.id);
    if let Some(front) = &front {
        let key = front.pid.and_then(|pid| key_window(&windows, pid, apps));
        if let Some(place) = key.or_else(|| windows.iter().position(is_bar)) {
            windows[place].active = true;
        }
        windows.iter_mut().filter(|it| is_bar(it)).for_each(|bar| adopt(bar, front));
    }
    for mut bar in spare_bars {
        if windows.iter().all(|it| it.pid != bar.pid) {
            (bar.kind, bar.hidden, bar.title) = (WindowKind::Shell, true, "Menubar".into());
            windows.push(bar);
        }
    }
    windows
}

/// Whether a request to activate `window` has been carried out, by the `stack` as it is now.
pub fn has_arrived(window: &Window, stack: &[Window]) -> bool {
    let Some(active) = stack.iter().find(|it| it.active && it.pid == window.pid) else {
        return false;
    };
    // A sheet or a modal panel keeps the keyboard from its window, and a floating panel may never take it.
    active.id == window.id
        || active.modal && active.owner == Some(window.id)
        || window.kind == WindowKind::Dialog && !window.modal
        || window.kind == WindowKind::Shell
}

/// The window that a click at `point` reaches. `hit` is the app that the system's hit test named.
pub fn at(
    windows: Vec<Window>,
    monitors: &[Monitor],
    point: Point,
    hit: Option<u32>,
) -> Option<Window> {
    // Notification Centre and many utilities keep a clear window over a whole monitor.
    let is_veil = |it: &Window| {
        let may_be_clear = match it.kind {
            WindowKind::Normal => false,
            WindowKind::Dialog => hit.is_some() && !it.modal,
            _ => true,
        };
        may_be_clear
            && it.pid != hit
            && monitors.iter().any(|monitor| monitor.bounds.share_inside(it.frame) > 0.9)
    };
    // The pointer and the recording dot are windows of the window server, far above all others.
    let is_systems = |it: &Window| it.kind == WindowKind::Popup && it.app == WINDOW_SERVER;
    windows
        .into_iter()
        .find(|it| !it.hidden && it.frame.contains(point) && !is_veil(it) && !is_systems(it))
}
