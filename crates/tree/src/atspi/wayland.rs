//! Places the tree of a native Wayland window. No toolkit knows where such a window is, so each
//! counts from a corner of its own: GTK 3 and the browsers from that of their shadow, Qt from
//! inside its title bar, and GTK 4 from its frame.

use waypost_core::{Rect, Surface, Window};

use super::bus::Toolkit;
use super::node::Node;
use super::placement::Placement;

/// How far rounding may put two figures for one length apart.
const ROUNDING: i32 = 2;
/// The most that a shadow adds to a window's width or height, in logical pixels.
const SHADOW: i32 = 160;
/// The most that a border or a menu's padding adds.
const PADDING: i32 = 32;
const TITLE_BAR: i32 = 64;

/// How much larger `reported` is than `real` at `scale`, in its own pixels.
fn excess(reported: Rect, real: Rect, scale: f64) -> (i32, i32) {
    let own = |length: i32| (f64::from(length) / scale).round() as i32;
    (reported.width - own(real.width), reported.height - own(real.height))
}

fn fit_at(
    reported: Rect,
    window: &Window,
    surface: Surface,
    toolkit: Toolkit,
) -> Option<Placement> {
    let (scale, real) = (surface.scale, window.bounds);
    let is_same = |real: &Rect| {
        let (across, down) = excess(reported, *real, scale);
        across.abs().max(down.abs()) <= ROUNDING
    };
    if let Some(same) =
        [Some(real), surface.buffer, Some(window.frame)].into_iter().flatten().find(is_same)
    {
        return Some(Placement::centred(reported, same, scale));
    }
    let (across, down) = excess(reported, real, scale);
    let centred = Placement::centred(reported, real, scale);
    match toolkit {
        // It has drawn a title bar, and a border that is as wide below as at the sides.
        Toolkit::Qt if (-PADDING..=0).contains(&across) && (-TITLE_BAR..=0).contains(&down) => {
            Some(centred.shifted(0, (across - down) / 2))
        }
        Toolkit::Gtk4 if across.abs().max(down.abs()) <= PADDING => Some(centred),
        Toolkit::Qt | Toolkit::Gtk4 => None,
        // The compositor does not tell where the shadow ends. It is about as tall as it is wide.
        _ => {
            let is_shadow = (1..=SHADOW).contains(&across) && (across - down).abs() <= PADDING / 2;
            (surface.buffer.is_none() && is_shadow).then_some(centred)
        }
    }
}

/// The placement under which `reported` is `window`, if their sizes allow that.
pub(super) fn fit(
    reported: Rect,
    window: &Window,
    surface: Surface,
    toolkit: Toolkit,
) -> Option<Placement> {
    let at = |density: f64| {
        fit_at(reported, window, Surface { scale: surface.scale / density, ..surface }, toolkit)
    };
    // Firefox counts in its buffer's pixels, of which older versions have a whole number for each.
    let densities = [surface.density, surface.density.ceil()].into_iter();
    densities.filter(|_| toolkit == Toolkit::Gecko).chain([1.0]).find_map(at)
}

/// The placement of a window that is too large for its tile, and shows from its top left corner.
pub(super) fn overflowing(reported: Rect, window: &Window, toolkit: Toolkit) -> Option<Placement> {
    let surface = window.surface.filter(|it| it.buffer.is_none() && toolkit != Toolkit::Gecko)?;
    let (real, (across, down)) = (window.bounds, excess(reported, window.bounds, surface.scale));
    let whole = Rect::new(real.x, real.y, reported.width, reported.height);
    (across.min(down) == 0).then(|| Placement::centred(reported, whole, surface.scale))
}

/// The extents around those of the node's children that show.
pub(super) fn content(node: &Node) -> Rect {
    let shown = node.children.iter().filter(|it| it.showing).filter_map(|it| it.extents);
    shown.fold(Rect::default(), Rect::union)
}

/// `placement`, corrected for a shadow that is longer below than above.
pub(super) fn below_shadow(placement: Placement, node: &Node, window: &Window) -> Placement {
    let (content, real) = (content(node), window.bounds);
    let shown = placement.apply(content);
    let fills =
        (shown.width - real.width).abs().max((shown.height - real.height).abs()) <= ROUNDING;
    if fills { Placement::centred(content, real, placement.scale()) } else { placement }
}

/// The placement that lays the `items` of a menu on the popup that shows them. The
/// toolkit's own figure leaves out the popup's shadow, and any move to keep it on the screen.
pub(super) fn popup<'a>(
    items: Rect,
    placement: Placement,
    popups: impl Iterator<Item = &'a Window>,
) -> Option<Placement> {
    let holds = |popup: &&Window| {
        let (across, down) = excess(items, popup.bounds, placement.scale());
        [across, down].iter().all(|spare| (-PADDING..=ROUNDING).contains(spare))
    };
    let said = placement.apply(items).center();
    let distance = |it: &&Window| {
        it.bounds.center().x.abs_diff(said.x) + it.bounds.center().y.abs_diff(said.y)
    };
    let nearest = popups.filter(holds).min_by_key(distance).filter(|_| !items.is_empty())?;
    Some(Placement::centred(items, nearest.bounds, placement.scale()))
}

#[cfg(test)]
mod tests {
    use super::*;

    const REAL: Rect = Rect::new(476, 58, 585, 476);

    /// Where the point that the app calls 100,100 is.
    fn placed(size: (i32, i32), buffer: Option<Rect>, toolkit: Toolkit) -> Option<(i32, i32)> {
        let mut window = Window::default();
        (window.bounds, window.frame) = (REAL, REAL);
        let surface = Surface { scale: 1.0, density: 2.0, buffer, lists_popups: true };
        let placement = fit(Rect::new(0, 0, size.0, size.1), &window, surface, toolkit)?;
        let Rect { x, y, .. } = placement.apply(Rect::new(100, 100, 10, 10));
        Some((x - REAL.x, y - REAL.y))
    }

    #[test]
    fn each_toolkit_counts_from_its_own_corner() {
        let buffer = Some(Rect::new(450, 35, 637, 528));
        assert_eq!(placed((637, 528), buffer, Toolkit::Atk), Some((74, 77)));
        assert_eq!(placed((637, 528), None, Toolkit::Atk), Some((74, 74)));
        assert_eq!(placed((585, 476), buffer, Toolkit::Gtk4), Some((100, 100)));
        assert_eq!(placed((579, 443), Some(REAL), Toolkit::Qt), Some((103, 130)));
        assert_eq!(placed((1170, 952), None, Toolkit::Gecko), Some((50, 50)));
    }

    #[test]
    fn a_window_of_another_size_does_not_fit() {
        for toolkit in [Toolkit::Atk, Toolkit::Gtk4, Toolkit::Qt, Toolkit::Gecko] {
            assert_eq!(placed((637, 300), None, toolkit), None);
            assert_eq!(placed((637, 528), Some(REAL), toolkit), None);
        }
    }
}
