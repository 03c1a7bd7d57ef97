//! Makes sense of the window server's list, which gives a window little more than a layer.

use waypost_core::{Monitor, Point, Window, WindowKind};

/// `kCGModalPanelWindowLevel`.
const MODAL_PANEL: i32 = 8;

/// One entry of `CGWindowListCopyWindowInfo`.
pub(super) struct Entry {
    /// Its id, title, app, process, bounds, and whether it is hidden.
    pub window: Window,
    pub layer: i32,
    pub alpha: f64,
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

/// The windows of a front-to-back list. `front` is the app that has the focus, where that is known.
pub(super) fn windows(entries: Vec<Entry>, front: Option<u32>) -> Vec<Window> {
    // Apps keep many windows that are never shown; a minimised one has a title.
    let real = |Entry { window, layer, alpha }: &Entry| {
        *alpha > 0.0
            && window.frame.width > 1
            && window.frame.height > 1
            && (!window.hidden || *layer == 0 && !window.title.is_empty())
    };
    let classify = |Entry { mut window, layer, .. }| {
        window.kind = kind(layer);
        window.modal = layer == MODAL_PANEL;
        window
    };
    let mut windows: Vec<_> = entries.into_iter().filter(real).map(classify).collect();
    windows.sort_by_key(|window| window.hidden);

    // Sheets and popovers are untitled windows above a titled one, and panels float above theirs.
    let mut rest = windows.as_mut_slice();
    while let Some((window, below)) = rest.split_first_mut() {
        let main =
            |it: &&Window| it.pid == window.pid && it.kind == WindowKind::Normal && !it.hidden;
        let holds =
            |it: &&Window| !it.title.is_empty() && window.frame.share_inside(it.frame) > 0.5;
        window.owner = match window.kind {
            WindowKind::Normal if window.title.is_empty() => below.iter().filter(main).find(holds),
            WindowKind::Dialog | WindowKind::Menu => below.iter().find(main),
            _ => None,
        }
        .map(|owner| owner.id);
        if window.owner.is_some() && window.kind == WindowKind::Normal {
            window.kind = WindowKind::Dialog;
        }
        rest = below;
    }

    let in_front = |it: &&mut Window| {
        (it.kind == WindowKind::Normal || it.modal)
            && !it.hidden
            && front.is_none_or(|pid| it.pid == Some(pid))
    };
    if let Some(window) = windows.iter_mut().find(in_front) {
        window.active = true;
    }
    windows
}

/// The window that a click at `point` reaches. `hit` is the app that the system's hit test named.
pub(super) fn at(
    windows: Vec<Window>,
    monitors: &[Monitor],
    point: Point,
    hit: Option<u32>,
) -> Option<Window> {
    // The Dock and Notification Centre each keep a clear window over a whole monitor.
    let veil = |it: &Window| {
        !matches!(it.kind, WindowKind::Normal | WindowKind::Dialog)
            && it.pid != hit
            && monitors.iter().any(|monitor| monitor.bounds.share_inside(it.frame) > 0.9)
    };
    // The pointer and the recording dot are windows of the window server, far above all others.
    let system = |it: &Window| it.kind == WindowKind::Popup && it.app == "Window Server";
    windows
        .into_iter()
        .find(|it| !it.hidden && it.frame.contains(point) && !veil(it) && !system(it))
}

#[cfg(test)]
mod tests {
    use waypost_core::Rect;

    use super::*;
    use crate::layout::testing::monitor;

    /// A synthetic list: the Dock's clear window, an editor with a sheet, and a browser behind it.
    fn listed(front: Option<u32>) -> Vec<Window> {
        let entry = |id, pid, layer, title: &str, frame, hidden| {
            let mut window = Window::default();
            (window.id, window.pid, window.title) = (id, Some(pid), title.into());
            (window.frame, window.hidden) = (frame, hidden);
            Entry { window, layer, alpha: 1.0 }
        };
        let entries = vec![
            entry(1, 10, 20, "Dock", Rect::new(-900, 0, 900, 600), false),
            entry(2, 20, 0, "Minimised", Rect::new(-900, 0, 400, 400), true),
            entry(3, 20, 0, "", Rect::new(-900, 0, 900, 24), true),
            entry(4, 20, 0, "", Rect::new(-700, 50, 100, 100), false),
            entry(5, 20, 0, "Notes", Rect::new(-800, 30, 400, 400), false),
            entry(6, 30, 0, "News", Rect::new(-900, 30, 900, 500), false),
        ];
        windows(entries, front)
    }

    #[test]
    fn a_sheet_belongs_to_its_window_and_the_front_app_is_active() {
        let all = listed(Some(30));
        assert_eq!(all.iter().map(|it| it.id).collect::<Vec<_>>(), [1, 4, 5, 6, 2]);
        assert_eq!((all[1].kind, all[1].owner), (WindowKind::Dialog, Some(5)));
        assert!(all[3].active && !all[2].active && listed(None)[2].active);
    }

    #[test]
    fn a_click_passes_the_docks_clear_window_but_not_the_dock() {
        let reached = |hit| {
            at(listed(None), &[monitor(-900, 0, 900, 600)], Point::new(-450, 300), hit).unwrap().id
        };
        assert_eq!([reached(Some(20)), reached(None), reached(Some(10))], [5, 5, 1]);
    }
}
