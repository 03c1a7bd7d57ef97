//! Narrows the repaints of a window that never rests to the pixels that really change.
//!
//! An app with two spinners may repaint the whole box around both, with every frame.

use waypost_core::{Capture, Element, Rect, Repaint};

use super::screen::Screen;

/// The side of the squares that are compared.
const SQUARE: i32 = 24;
/// Repaints of less than this share of the window are not worth a picture.
const LARGE: f64 = 0.15;

/// The runs of squares in which two pictures of one area differ.
fn differing(then: &Capture, now: &Capture) -> Vec<Rect> {
    let (area, mut runs) = (now.area, Vec::<Rect>::new());
    for y in (area.y..area.bottom()).step_by(SQUARE as usize) {
        let squares = (area.x..area.right()).step_by(SQUARE as usize);
        let squares = squares.filter_map(|x| Rect::new(x, y, SQUARE, SQUARE).intersection(area));
        for square in squares.filter(|&it| !now.same_within(then, it)) {
            match runs.last_mut() {
                Some(run) if (run.y, run.right()) == (y, square.x) => *run = run.union(square),
                _ => runs.push(square),
            }
        }
    }
    runs
}

/// What a window was like at its last reading.
#[derive(Default)]
pub(super) struct Animation {
    /// From just before the reading, if the window had repainted much by then.
    picture: Option<Capture>,
    /// The handle and bounds of each element.
    layout: Vec<(String, Rect)>,
}

impl Animation {
    /// `repaints` of `window` without what looks as it did at the last reading, where that can be told.
    pub(super) async fn narrow(
        &mut self,
        screen: &Screen,
        window: Rect,
        repaints: &[Repaint],
    ) -> Option<Vec<Repaint>> {
        let at = repaints.iter().map(|it| it.at).max().filter(|_| !self.layout.is_empty())?;
        let then = self.picture.take();
        if repaints.iter().map(|it| window.share_inside(it.area)).sum::<f64>() >= LARGE {
            self.picture = screen.capture(window).await.ok();
        }
        let (then, now) = then.zip(self.picture.as_ref())?;
        let is_in_picture = |it: &Repaint| it.area.share_inside(now.area) >= 1.0;
        // The picture may be newer than the last of the repaints, so all of it is compared.
        (then.area == now.area && repaints.iter().all(is_in_picture))
            .then(|| differing(&then, now).into_iter().map(|area| Repaint { area, at }).collect())
    }

    /// Whether a new reading has the same elements in the same places as the last. Otherwise pixels
    /// prove nothing: an element may have moved into the place of one that looks the same.
    pub(super) fn keeps_layout(&mut self, elements: &[Element]) -> bool {
        let layout = elements.iter().map(|it| (&it.handle, it.bounds));
        if layout.clone().eq(self.layout.iter().map(|(handle, bounds)| (handle, *bounds))) {
            return true;
        }
        let layout = layout.map(|(handle, bounds)| (handle.clone(), bounds)).collect();
        *self = Self { picture: None, layout };
        false
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_changed_pixel_is_found_and_neighbouring_squares_are_joined() {
        let area = Rect::new(100, 50, 100, 60);
        let then = Capture::new(image::RgbImage::new(100, 60), area);
        let mut now = then.clone();
        now.fill(Rect::new(120, 50, 10, 1), [1; 3]);
        now.fill(Rect::new(199, 109, 1, 1), [1; 3]);
        let expected = [Rect::new(100, 50, 48, 24), Rect::new(196, 98, 4, 12)];
        assert_eq!(differing(&then, &now), expected);
    }
}
