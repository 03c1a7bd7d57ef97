//! Finds, in pixels, the field that a label belongs to: a plain box beside it, below it or
//! around it.

use waypost_core::{Capture, Pixels, Point, Rect};

/// How far a channel may differ within one flat colour.
const TOLERANCE: u8 = 3;
/// How far from its label a field may start, to the right and below, in label heights.
const REACH: (i32, i32) = (24, 3);

/// How far a caret's colour is from its field's at least, and its greatest width in pixels.
const CARET_CONTRAST: u8 = 96;
const CARET_WIDTH: usize = 2;

/// A label's surroundings.
struct Search<'a> {
    capture: &'a Capture,
    label: Rect<Pixels>,
    limit: Rect<Pixels>,
    filled: Vec<bool>,
}

/// A box of one colour, and the extent of whatever is drawn inside it.
struct Patch {
    bounds: Rect<Pixels>,
    ink: Rect<Pixels>,
}

impl Patch {
    /// Whether its content is centred, as on a button.
    fn is_centred(&self) -> bool {
        let (left, right) = (self.ink.x - self.bounds.x, self.bounds.right() - self.ink.right());
        !self.ink.is_empty()
            && (left - right).abs() <= (self.bounds.height / 2).max(4)
            && left > self.bounds.height / 4
    }
}

impl<'a> Search<'a> {
    fn new(capture: &'a Capture, label: Rect, window: Rect) -> Option<Self> {
        let band = Rect::from_edges(
            window.x,
            label.y.saturating_sub(4 * label.height),
            window.right(),
            label.bottom().saturating_add(16 * label.height),
        );
        let limit = capture.to_pixels(band.intersection(window)?)?;
        Some(Self {
            capture,
            label: capture.to_pixels(label)?,
            limit,
            filled: vec![false; limit.area() as usize],
        })
    }

    fn slot(&self, at: Point<Pixels>) -> usize {
        ((at.y - self.limit.y) * self.limit.width + at.x - self.limit.x) as usize
    }

    fn colour(&self, at: Point<Pixels>) -> [u8; 3] {
        self.capture.image.get_pixel(at.x as u32, at.y as u32).0
    }

    /// The patch of flat colour at `seed`, if it is a new one with the shape of a field.
    fn patch(&mut self, seed: Point<Pixels>) -> Option<Patch> {
        if !self.limit.contains(seed) || self.filled[self.slot(seed)] {
            return None;
        }
        let colour = self.colour(seed);
        let alike = |other: [u8; 3]| {
            (0..3).all(|channel| other[channel].abs_diff(colour[channel]) <= TOLERANCE)
        };
        let (mut open, mut bounds, mut count) = (vec![seed], Rect::<Pixels>::default(), 0);
        while let Some(at) = open.pop() {
            if self.limit.contains(at) && !self.filled[self.slot(at)] && alike(self.colour(at)) {
                let slot = self.slot(at);
                self.filled[slot] = true;
                (bounds, count) = (bounds.union(Rect::new(at.x, at.y, 1, 1)), count + 1);
                open.extend(
                    [(1, 0), (-1, 0), (0, 1), (0, -1)]
                        .map(|(dx, dy)| Point::new(at.x + dx, at.y + dy)),
                );
            }
        }
        let line = self.label.height;
        if bounds.height < line || bounds.width < 2 * line || count * 10 < bounds.area() * 6 {
            return None;
        }
        let inner = bounds.grow(-(bounds.height / 6).clamp(2, line / 2 + 2));
        let points = (inner.y..inner.bottom())
            .flat_map(|y| (inner.x..inner.right()).map(move |x| Point::new(x, y)));
        let ink = points
            .filter(|&at| !alike(self.colour(at)))
            .fold(Rect::default(), |all, at| all.union(Rect::new(at.x, at.y, 1, 1)));
        Some(Patch { bounds, ink })
    }

    /// The first patch along `seeds`, if it is a field and nothing is written on the way to it.
    fn along(
        &mut self,
        seeds: impl Iterator<Item = Point<Pixels>>,
        way: impl Fn(Rect<Pixels>) -> Rect<Pixels>,
    ) -> Option<Rect<Pixels>> {
        let label = self.label;
        let patch = seeds
            .filter_map(|seed| self.patch(seed))
            .find(|patch| patch.bounds.intersection(label).is_none())?;
        let clear = self.capture.edge_count(self.capture.to_screen(way(patch.bounds)))
            <= label.height as usize * 2;
        (clear && !patch.is_centred()).then_some(patch.bounds)
    }

    /// The box of about one line's height that the label is written in.
    fn around(&mut self) -> Option<Patch> {
        let label = self.label;
        self.filled.fill(false);
        let patch = self.patch(Point::new(label.right() + 2, label.center().y))?;
        (label.share_inside(patch.bounds) > 0.9
            && patch.bounds.height <= 4 * label.height
            && patch.bounds.width < self.limit.width)
            .then_some(patch)
    }
}

/// The field that the label painted at `label` belongs to.
pub(crate) fn of_label(capture: &Capture, label: Rect, window: Rect) -> Option<Rect> {
    let mut search = Search::new(capture, label, window)?;
    let (label, line) = (search.label, search.label.height);
    let own = search.around();
    if own.as_ref().is_some_and(Patch::is_centred) {
        return None;
    }
    // A placeholder is alone in its box.
    let placeholder =
        own.filter(|patch| patch.ink.width <= label.width + 2 * line).map(|patch| patch.bounds);
    search.filled.fill(false);
    // A colon or an asterisk may stand between a label and its field.
    let beside = |search: &mut Search| {
        let seeds = (label.right() + 1..label.right() + REACH.0 * line)
            .map(|x| Point::new(x, label.center().y));
        search.along(seeds, |field| {
            Rect::from_edges(label.right() + line, label.y, field.x - 4, label.bottom())
        })
    };
    let below = |search: &mut Search| {
        let seeds = (label.bottom() + 1..label.bottom() + REACH.1 * line)
            .map(|y| Point::new(label.x + line, y));
        search.along(seeds, |field| {
            Rect::from_edges(label.x, label.bottom() + 3, label.right(), field.y - 4)
        })
    };
    placeholder
        .or_else(|| beside(&mut search))
        .or_else(|| below(&mut search))
        .map(|field| capture.to_screen(field))
}

/// Whether the text at `label` is centred in a box of its own.
pub(crate) fn is_button(capture: &Capture, label: Rect, window: Rect) -> bool {
    Search::new(capture, label, window)
        .and_then(|mut search| search.around())
        .is_some_and(|patch| patch.is_centred())
}

/// Whether the field at `field` shows a caret: a thin upright line, taller than any letter in it.
pub(crate) fn has_caret(capture: &Capture, field: Rect) -> bool {
    let rows: Vec<&[[u8; 3]]> = capture.rows(field).map(|row| row.as_chunks().0).collect();
    let Some(&paper) = rows.get(rows.len() / 2).and_then(|row| row.get(row.len().checked_sub(3)?))
    else {
        return false;
    };
    let is_ink = |pixel: [u8; 3]| {
        (0..3).any(|channel| pixel[channel].abs_diff(paper[channel]) > CARET_CONTRAST)
    };
    let tallest_stroke =
        |x: usize| rows.split(|row| !is_ink(row[x])).map(<[_]>::len).max().unwrap_or(0);
    let strokes: Vec<usize> = (0..rows[0].len()).map(tallest_stroke).collect();
    let tallest = strokes.iter().copied().max().unwrap_or(0);
    let nearly_as_tall = strokes.iter().filter(|&&stroke| stroke * 8 > tallest * 7).count();
    tallest * 2 > rows.len() && nearly_as_tall <= CARET_WIDTH
}

#[cfg(test)]
mod tests {
    use image::{Rgb, RgbImage};

    use super::*;

    const WINDOW: Rect = Rect::new(0, 0, 400, 200);
    const LABEL: Rect = Rect::new(20, 50, 40, 12);

    /// A grey window with a white box, and striped "text" at `LABEL` and at `words`.
    fn screen(white: Rect, words: Rect) -> Capture {
        Capture::of_image(RgbImage::from_fn(400, 200, |x, y| {
            let at = Point::new(x as i32, y as i32);
            let inked = (LABEL.contains(at) || words.contains(at)) && (x + y).is_multiple_of(3);
            Rgb([if inked {
                0
            } else if white.contains(at) {
                255
            } else {
                217
            }; 3])
        }))
    }

    #[test]
    fn a_field_is_beside_below_or_around_its_label() {
        for field in
            [Rect::new(90, 45, 200, 22), Rect::new(20, 68, 200, 22), Rect::new(14, 45, 200, 22)]
        {
            assert_eq!(of_label(&screen(field, Rect::default()), LABEL, WINDOW), Some(field));
        }
    }

    #[test]
    fn a_caret_is_told_from_letters() {
        let field = Rect::new(90, 45, 200, 22);
        let mut capture = screen(field, Rect::new(94, 50, 40, 12));
        capture.fill(Rect::new(140, 51, 1, 10), [0; 3]);
        assert!(!has_caret(&capture, field));
        capture.fill(Rect::new(145, 48, 1, 16), [0; 3]);
        assert!(has_caret(&capture, field));
    }

    #[test]
    fn a_button_or_another_labels_box_is_no_field() {
        assert_eq!(
            of_label(
                &screen(Rect::new(90, 45, 100, 22), Rect::new(120, 50, 40, 12)),
                LABEL,
                WINDOW
            ),
            None
        );
        assert_eq!(
            of_label(
                &screen(Rect::new(200, 45, 150, 22), Rect::new(130, 50, 50, 12)),
                LABEL,
                WINDOW
            ),
            None
        );
        assert!(is_button(&screen(Rect::new(5, 45, 70, 22), Rect::default()), LABEL, WINDOW));
    }
}
