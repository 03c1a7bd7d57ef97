//! Corrects a toolkit's coordinates against the window that shows them.
//!
//! GTK 3 and Qt 5 report logical pixels when scaled. GTK 4 counts from its window, not the screen.

use waypost_core::{Rect, Window};

use super::bus::Toolkit;

/// How far, in logical pixels, a toolkit's size for a window may be from the X server's.
const SIZE_SLACK: f64 = 24.0;

/// The widest border and the tallest title bar that a window manager draws, in pixels at scale 2.
const BORDER: i32 = 16;
const TITLE_BAR: i32 = 128;

/// Whether `outer` is `content` with a title bar. Under Mutter and KWin 6 the X window around an
/// XWayland app is larger or smaller than that, so GTK 3's figure matches neither X window.
pub(super) fn decorates(outer: Rect, content: Rect) -> bool {
    let sides =
        [content.x - outer.x, outer.right() - content.right(), outer.bottom() - content.bottom()];
    sides.iter().all(|side| (-1..=BORDER).contains(side))
        && (0..=TITLE_BAR).contains(&(content.y - outer.y))
}

/// Where the app's own figures for what `window` shows can lie.
pub(super) fn own_area(window: &Window) -> Rect {
    let Some(surface) = window.surface else { return window.bounds };
    let own = |length: i32| (f64::from(length + TITLE_BAR) * surface.density.ceil()) as i32;
    Rect::new(0, 0, own(window.bounds.width), own(window.bounds.height))
}

/// Maps a toolkit's coordinates to the screen.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Placement {
    scale: f64,
    dx: f64,
    dy: f64,
}

impl Placement {
    /// For coordinates that are right as they are.
    pub(super) const TRUE: Self = Self { scale: 1.0, dx: 0.0, dy: 0.0 };

    /// The placement that lays `reported` on `real`, centre on centre.
    pub(super) fn centred(reported: Rect, real: Rect, scale: f64) -> Self {
        let middle = |start: i32, length: i32| f64::from(start) + f64::from(length) / 2.0;
        Self {
            scale,
            dx: middle(real.x, real.width) - middle(reported.x, reported.width) * scale,
            dy: middle(real.y, real.height) - middle(reported.y, reported.height) * scale,
        }
    }

    /// The placement that makes `reported` as wide as `real`, from the same top left corner.
    pub(super) fn filling(reported: Rect, real: Rect) -> Self {
        let scale = f64::from(real.width) / f64::from(reported.width.max(1));
        let start = |real: i32, reported: i32| f64::from(real) - f64::from(reported) * scale;
        Self { scale, dx: start(real.x, reported.x), dy: start(real.y, reported.y) }
    }

    pub(super) fn scale(self) -> f64 {
        self.scale
    }

    /// The placement under which `reported` is `window`, if their sizes agree at some scale.
    pub(super) fn fit(reported: Rect, window: &Window, toolkit: Toolkit) -> Option<Self> {
        if let Some(surface) = window.surface {
            return super::wayland::fit(reported, window, surface, toolkit);
        }
        let step = if matches!(toolkit, Toolkit::Atk | Toolkit::Office | Toolkit::Gtk4) {
            1.0
        } else {
            0.05
        };
        let fits = [window.bounds, window.frame].map(|real| {
            let ratio = f64::from(real.width) / f64::from(reported.width.max(1));
            let scale = ((ratio / step).round() * step).max(step);
            let error =
                |real: i32, reported: i32| (f64::from(real) / scale - f64::from(reported)).abs();
            (error(real.width, reported.width) + error(real.height, reported.height), real, scale)
        });
        let (error, real, scale) = if fits[0].0 <= fits[1].0 { fits[0] } else { fits[1] };
        let is_sized = error <= SIZE_SLACK && (0.5..=5.0).contains(&scale);
        if matches!(toolkit, Toolkit::Gtk4 | Toolkit::Qt) {
            return is_sized.then(|| Self::centred(reported, real, scale));
        } else if is_sized {
            return Some(Self { scale, ..Self::TRUE });
        }
        let scaled = Self { scale: fits[0].2, ..Self::TRUE };
        decorates(scaled.apply(reported), window.bounds).then_some(scaled)
    }

    /// The placement of a GTK 4 popover, which reports where it would be had it not been moved.
    pub(super) fn popover(self, reported: Rect, popup: &Window) -> Option<Self> {
        let placement = Self::centred(reported, popup.bounds, self.scale);
        (placement.apply(reported).iou(popup.bounds) > 0.9).then_some(placement)
    }

    /// This placement, for a subtree that is reported `dx`, `dy` short of where it is.
    pub(super) fn shifted(self, dx: i32, dy: i32) -> Self {
        Self {
            dx: self.dx + f64::from(dx) * self.scale,
            dy: self.dy + f64::from(dy) * self.scale,
            ..self
        }
    }

    pub(super) fn apply(self, rect: Rect) -> Rect {
        if rect.is_empty() {
            return Rect::default();
        }
        let map = |value: i32, offset: f64| (f64::from(value) * self.scale + offset).round() as i32;
        Rect::from_edges(
            map(rect.x, self.dx),
            map(rect.y, self.dy),
            map(rect.right(), self.dx),
            map(rect.bottom(), self.dy),
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn window(bounds: Rect, frame: Rect) -> Window {
        let mut window = Window::default();
        (window.bounds, window.frame) = (bounds, frame);
        window
    }

    #[test]
    fn logical_pixels_are_scaled() {
        let real = window(Rect::new(227, 134, 1154, 874), Rect::new(226, 114, 1156, 899));
        let placement = Placement::fit(Rect::new(113, 57, 578, 450), &real, Toolkit::Atk).unwrap();
        assert_eq!(placement.apply(Rect::new(113, 98, 71, 34)), Rect::new(226, 196, 142, 68));
    }

    #[test]
    fn gtk4_counts_from_inside_its_own_border() {
        let all = Rect::new(540, 241, 840, 718);
        let placement =
            Placement::fit(Rect::new(0, 0, 410, 349), &window(all, all), Toolkit::Gtk4).unwrap();
        assert_eq!(placement.apply(Rect::new(17, 51, 37, 24)), Rect::new(584, 353, 74, 48));
    }

    #[test]
    fn a_title_bar_that_no_x_window_matches_is_allowed_for() {
        let real = window(Rect::new(100, 137, 300, 200), Rect::new(39, 45, 422, 359));
        let fit = |reported| Placement::fit(reported, &real, Toolkit::Atk);
        assert_eq!(fit(Rect::new(100, 100, 300, 237)), Some(Placement::TRUE));
        assert_eq!(fit(Rect::new(130, 100, 300, 237)), None);
    }

    #[test]
    fn another_window_does_not_fit() {
        let all = Rect::new(0, 0, 800, 600);
        assert_eq!(Placement::fit(Rect::new(0, 0, 800, 300), &window(all, all), Toolkit::Qt), None);
    }
}
