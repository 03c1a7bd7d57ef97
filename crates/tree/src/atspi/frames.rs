//! Pairs an app's top-level nodes with the windows that show them.

use waypost_core::{Rect, Window};

use super::bus::Toolkit;
use super::placement::{self, Placement};
use super::wayland;

/// A top-level node's name, and its extents as the toolkit reports them.
pub(super) type Frame<'a> = (&'a str, Rect);

/// How well `frame` fits `window`, if at all.
fn fit((name, extents): Frame, window: &Window, toolkit: Toolkit) -> Option<(u8, Placement)> {
    let overflowing =
        || wayland::overflowing(extents, window, toolkit).filter(|_| name == window.title);
    let placement = Placement::fit(extents, window, toolkit).or_else(overflowing)?;
    let knows_place = toolkit != Toolkit::Gtk4 && window.surface.is_none();
    let placed = knows_place && {
        let at = if toolkit == Toolkit::Qt { extents } else { placement.apply(extents) };
        at.iou(window.frame) > 0.7 || placement::decorates(at, window.bounds)
    };
    // Menus and other windows without a title of their own carry the app's name.
    let akin = name.is_empty() || name.contains(&window.title) || window.title.contains(name);
    // GTK 3 and the browsers know where they are: a frame that is elsewhere is another window.
    let possible = placed || akin && (!knows_place || toolkit == Toolkit::Qt);
    possible.then(|| {
        (4 * u8::from(name == window.title) + 2 * u8::from(akin) + u8::from(placed), placement)
    })
}

/// For each frame that one of `windows` shows: its index, that window and its placement.
/// A tie between two frames pairs neither, since either guess could click the wrong window.
pub(super) fn pair<'a>(
    frames: &[Frame],
    windows: &'a [Window],
    toolkit: Toolkit,
) -> Vec<(usize, &'a Window, Placement)> {
    let mut pairs: Vec<(usize, &Window, Placement)> = Vec::new();
    let mut fits: Vec<_> = windows
        .iter()
        .flat_map(|window| {
            frames.iter().enumerate().filter_map(move |(index, frame)| {
                Some((fit(*frame, window, toolkit)?, index, window))
            })
        })
        .collect();
    fits.sort_by_key(|((score, _), ..)| std::cmp::Reverse(*score));
    let mut settled = Vec::new();
    for &((score, placement), index, window) in &fits {
        let free = |index: usize| pairs.iter().all(|pair| pair.0 != index);
        if settled.contains(&window.id) || !free(index) {
            continue;
        }
        settled.push(window.id);
        let tied = fits.iter().any(|&((other, _), rival, same)| {
            other == score && rival != index && same.id == window.id && free(rival)
        });
        if !tied {
            pairs.push((index, window, placement));
        }
    }
    pairs.sort_by_key(|pair| pair.0);
    pairs
}

/// Why none of `frames` was paired with `window`, for the route.
pub(super) fn why_unpaired(frames: &[Frame], window: &Window, toolkit: Toolkit) -> String {
    match frames.iter().filter(|frame| fit(**frame, window, toolkit).is_some()).count() {
        _ if frames.is_empty() => "the app is on the accessibility bus, but lists no window there",
        0 => "no window in the app's tree has this window's size and place",
        _ => "the app's tree has windows that cannot be told apart",
    }
    .into()
}
