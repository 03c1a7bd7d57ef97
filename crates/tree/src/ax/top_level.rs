//! Pairs the top of an app's tree with the scope's windows, where no window id does that.

use waypost_core::{Element, Engine, Role, Scope, Window, WindowId, WindowKind};

/// How alike two frames must be to belong to one window.
const SAME_FRAME: f64 = 0.8;

/// The one window that has this frame, with the title deciding between several.
pub(super) fn framed(scope: &Scope, element: &Element) -> Option<WindowId> {
    let alike = |window: &&Window| window.frame.iou(element.bounds) >= SAME_FRAME;
    let mut found: Vec<_> = scope.windows.iter().filter(alike).collect();
    if element.native_role == "AXWindow" {
        found.retain(|window| window.title.is_empty() || window.title == element.name);
    }
    found.first().filter(|_| found.len() == 1).map(|window| window.id)
}

/// Adds the main window, with nothing in it, to a reading that has only menu bars. Those are no tree
/// for the window, which is then read by its pixels.
pub(super) fn add_missing_window(elements: &mut Vec<Element>, scope: &Scope) {
    let has_only_bars = elements.iter().all(|it| it.parent.is_some() || it.role == Role::MenuBar);
    if has_only_bars && !elements.is_empty() && scope.window.kind != WindowKind::Shell {
        let Window { id, title, bounds, .. } = &scope.window;
        let window = Element::new(Engine::Tree, Role::Window, title, *bounds);
        elements.push(Element { window: Some(*id), ..window });
    }
}

/// The Dock, the desktop or the status item that holds `element`. Such a window may be far larger
/// than what it shows, and an app's own windows may lie over it.
pub(super) fn panel_of(scope: &Scope, element: &Element) -> Option<WindowId> {
    let holds = |it: &&Window| {
        it.kind == WindowKind::Shell
            && element.native_role != "AXWindow"
            && !element.bounds.is_empty()
            && it.frame.contains(element.bounds.center())
    };
    scope.windows.iter().find(holds).map(|window| window.id)
}
