//! Which of an app's other windows count as a part of the one that was named.

use waypost_core::{Rect, Scope, Window, WindowKind, text};

/// A palette has less than this share of its main window's area.
const PALETTE_SHARE: f64 = 0.6;

/// Whether `other`, a plain window of the same app, is a palette and not another document.
fn is_palette(other: &Window, main: &Window) -> bool {
    let suffix = |window: &Window| {
        text::fold(&window.title)
            .rsplit_once(" - ")
            .and_then(|(_, app)| Some(app.split(' ').next()?.to_owned()))
    };
    (other.bounds.area() as f64) < PALETTE_SHARE * main.bounds.area() as f64
        && (suffix(other).is_none() || suffix(other) != suffix(main))
}

/// `main` with its app's dialogs, menus and palettes; with `whole_app`, its other documents too.
pub(crate) fn scope_of(main: &Window, windows: &[Window], whole_app: bool) -> Scope {
    let by_id = |id| windows.iter().find(|window| window.id == id);
    let same_app = |window: &Window| window.pid.is_some() && window.pid == main.pid;
    let belongs = |window: &Window| {
        let owners: Vec<_> =
            std::iter::successors(Some(window), |owned| by_id(owned.owner?)).take(8).collect();
        let first_owner = owners.last().copied().unwrap_or(window);
        owners.iter().any(|owner| owner.id == main.id)
            || same_app(window)
                && (whole_app
                    || first_owner.kind != WindowKind::Normal
                    || is_palette(first_owner, main) && !main.shares_process
                    || main.owner == Some(first_owner.id))
    };
    // On macOS each status item, and the menu bar of each display, is a window of its own.
    let has_panels = main.kind == WindowKind::Shell && !main.shares_process;
    let counts = |window: &&Window| match window.kind {
        _ if window.id == main.id => true,
        _ if window.hidden => false,
        WindowKind::Tooltip => false,
        WindowKind::Shell => has_panels && whole_app && same_app(window),
        _ => belongs(window),
    };
    Scope {
        window: main.clone(),
        windows: windows.iter().filter(counts).cloned().collect(),
        pages: Vec::new(),
    }
}

/// The smallest rectangle around the scope's windows.
pub(crate) fn extent(scope: &Scope) -> Rect {
    scope.windows.iter().fold(Rect::default(), |all, window| all.union(window.bounds))
}

/// What is left of `pieces` outside `hole`.
pub(crate) fn cut(pieces: Vec<Rect>, hole: Rect) -> Vec<Rect> {
    pieces.into_iter().flat_map(|piece| piece.without(hole)).collect()
}
