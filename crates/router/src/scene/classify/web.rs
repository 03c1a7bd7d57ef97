//! Finds canvases in web pages by their paint. A `<canvas>` with no name means nothing to a screen
//! reader, so a browser may leave it out of the tree.

use waypost_core::{Capture, Rect};

/// Wider than a page's scroll bar at a display scale of 2. The tree lists none of them.
const SCROLL_BAR: i32 = 32;
/// The smallest gap between a page's elements that is looked at.
const LEAST_GAP: (i32, i32) = (100, 48);

/// Whether a gap between a page's elements has room for a canvas.
pub(super) fn has_room(gap: Rect) -> bool {
    gap.width >= LEAST_GAP.0 && gap.height >= LEAST_GAP.1
}

/// `area` without the edge where a scroll bar would be painted.
pub(super) fn without_scroll_bar(area: Rect) -> Rect {
    Rect::new(area.x, area.y, area.width - SCROLL_BAR.min(area.width / 4), area.height)
}

/// The rectangle that stands out from the page's background in `area`, if all the paint is in one.
pub(super) fn canvas_in(area: Rect, capture: &Capture) -> Option<Rect> {
    let area = without_scroll_bar(area);
    let rows: Vec<&[[u8; 3]]> = capture.rows(area).map(|row| row.as_chunks().0).collect();
    let background = *rows.last()?.last()?;
    let blank = vec![background; rows.first()?.len()];
    let span = |row: &[[u8; 3]]| {
        let painted = |pixel: &[u8; 3]| *pixel != background;
        (row != blank).then(|| row.iter().position(painted).zip(row.iter().rposition(painted)))?
    };
    let spans: Vec<_> =
        rows.iter().enumerate().filter_map(|(y, row)| Some((y, span(row)?))).collect();
    let (&(top, (left, right)), &(bottom, last)) = (spans.first()?, spans.last()?);
    let inside = spans.iter().all(|(_, (from, to))| left <= *from && *to <= right);
    let origin = capture.to_pixels(area)?;
    let [left, top, right, bottom] = [left, top, right + 1, bottom + 1].map(|edge| edge as i32);
    let canvas = Rect::from_edges(left, top, right, bottom).offset(origin.x, origin.y);
    (inside && spans.first()?.1 == last && right < origin.width).then(|| capture.to_screen(canvas))
}

#[cfg(test)]
mod tests {
    use image::{Rgb, RgbImage};

    use super::*;

    #[test]
    fn a_filled_rectangle_is_found_and_loose_paint_is_not() {
        let mut capture = Capture::of_image(RgbImage::from_pixel(400, 200, Rgb([255; 3])));
        let (page, canvas) = (capture.area, Rect::new(20, 30, 200, 60));
        assert_eq!(canvas_in(page, &capture), None);
        capture.fill(canvas, [240; 3]);
        capture.fill(Rect::new(390, 0, 10, 200), [0; 3]);
        assert_eq!(canvas_in(page, &capture), Some(canvas));
        capture.fill(Rect::new(300, 50, 10, 10), [0; 3]);
        assert_eq!(canvas_in(page, &capture), None);
    }
}
