//! Edge boxes that could be icons: small groups of marks that stand apart from all others.
//!
//! The boxes made for text will not do, since they strip straight lines and drop dots, and those
//! are all there is to a menu icon.

use std::cmp::Reverse;

use image::RgbImage;
use waypost_core::{Pixels, Rect};

use crate::{edges, pictures};

type Bounds = Rect<Pixels>;

const EDGE: u8 = 24;
const MIN_SIDE: i32 = 8;
/// The largest icon, in screen units.
const MAX_SIDE: f64 = 72.0;
/// A picture with more marks than this is noise.
const MAX_MARKS: usize = 40_000;

/// Marks that may be one icon.
#[derive(Clone, Copy, Debug)]
pub(super) struct Glyph {
    pub bounds: Bounds,
    /// It is a button's outline around something else.
    framed: bool,
    /// The widest blank between its marks.
    blank: i32,
}

impl Glyph {
    /// Whether `part` is a piece of this glyph's drawing, and so no icon by itself.
    pub fn owns(&self, part: &Glyph) -> bool {
        let (short, long) = sides(self.bounds);
        !self.framed && long * 10 <= short * 13 && long * 10 < sides(part.bounds).1 * 16
    }

    /// Whether it has an icon's shape, given that the nearest other mark is `clearance` away.
    fn is_likely(&self, clearance: i32, largest: i32) -> bool {
        let (short, long) = sides(self.bounds);
        // A row of dots or a dash needs more room, since text and other icons are full of them.
        let is_flat = short * 10 <= long * 3;
        let needed = if is_flat { long * 2 / 5 } else { long / 5 };
        (MIN_SIDE..=largest).contains(&long)
            && (long * 10 <= short * 23 || is_flat && long * 2 <= largest)
            && (self.framed || self.blank * 10 <= long * 6)
            && clearance >= needed.max(3)
    }
}

fn sides(bounds: Bounds) -> (i32, i32) {
    (bounds.width.min(bounds.height), bounds.width.max(bounds.height))
}

/// One connected run of edges.
struct Mark {
    bounds: Bounds,
    /// It is large and hollow enough to be a button's outline.
    is_frame: bool,
}

impl Mark {
    /// The blank between two marks, and whether one is a frame around the other.
    fn distance(&self, other: &Mark) -> (i32, bool) {
        for (frame, inner) in [(self, other.bounds), (other, self.bounds)] {
            let outer = frame.bounds;
            let across = (inner.x - outer.x).min(outer.right() - inner.right());
            let margin = across.min(inner.y - outer.y).min(outer.bottom() - inner.bottom());
            if frame.is_frame && margin >= 4 {
                return (margin - 1, true);
            }
        }
        let (a, b) = (self.bounds, other.bounds);
        let across = a.x.max(b.x) - a.right().min(b.right());
        (across.max(a.y.max(b.y) - a.bottom().min(b.bottom())).max(0), false)
    }
}

/// The glyphs wholly inside `area`, largest first. One may lie inside another: only the
/// classifier can tell a dial from a round button. `scale` is pixels for each screen unit.
pub(super) fn find(image: &RgbImage, area: Bounds, scale: f64) -> Vec<Glyph> {
    let largest = (MAX_SIDE * scale.max(1.0)) as i32;
    let reach = largest / 4;
    let mut marks =
        edges::in_bands(image, area, |mark: &Mark| mark.bounds, |part| marks(image, part, largest));
    marks.sort_by_key(|mark| mark.bounds.y);
    let mut links = Vec::new();
    for (i, mark) in marks.iter().enumerate() {
        let near = marks[i + 1..].iter().take_while(|m| m.bounds.y <= mark.bounds.bottom() + reach);
        let distances = (i + 1..).zip(near).map(|(j, other)| (mark.distance(other), i, j));
        links.extend(distances.filter(|((blank, _), ..)| *blank <= reach));
    }
    links.sort_unstable();
    // Joining the nearest marks first meets each group at the moment that its clearance is known.
    let single = |mark: &Mark| Glyph { bounds: mark.bounds, framed: false, blank: 0 };
    let mut groups: Vec<Glyph> = marks.iter().map(single).collect();
    let mut leaders: Vec<usize> = (0..marks.len()).collect();
    let mut found = Vec::new();
    for ((blank, framed), i, j) in links {
        let (i, j) = (leader(&mut leaders, i), leader(&mut leaders, j));
        if i != j {
            let pair = [groups[i], groups[j]];
            found.extend(pair.into_iter().filter(|group| group.is_likely(blank, largest)));
            groups[i] = Glyph { bounds: pair[0].bounds.union(pair[1].bounds), framed, blank };
            leaders[j] = i;
        }
    }
    let last = groups.iter().enumerate().filter(|&(i, _)| leaders[i] == i).map(|(_, group)| group);
    found.extend(last.filter(|group| group.is_likely(i32::MAX, largest)));
    // An empty outline has its filled self's bounds, and the later, filled one must come first.
    found.reverse();
    found.sort_by_key(|glyph| (Reverse(glyph.bounds.area()), glyph.bounds.y, glyph.bounds.x));
    found.dedup_by_key(|glyph| glyph.bounds);
    found
}

fn leader(leaders: &mut [usize], mut at: usize) -> usize {
    while leaders[at] != at {
        leaders[at] = leaders[leaders[at]];
        at = leaders[at];
    }
    at
}

/// The marks inside `area`, top first, without panels, rules and what the area's edge cuts.
fn marks(image: &RgbImage, area: Bounds, largest: i32) -> Vec<Mark> {
    let Some(area) = edges::clip(image, area) else { return Vec::new() };
    let width = area.width as usize;
    let mut mask = vec![false; area.area() as usize];
    let rows = edges::rows(image, area).zip(edges::rows(image, area).skip(1));
    for ((above, row), flags) in rows.zip(mask.chunks_exact_mut(width).skip(1)) {
        let (above, row) = (above.as_chunks().0, row.as_chunks().0);
        for x in 1..width {
            let sharp = |other| row[x] != other && edges::difference(row[x], other) > EDGE;
            flags[x] = sharp(row[x - 1]) || sharp(above[x]);
        }
    }
    let shapes = pictures::components(mask, width);
    if shapes.len() > MAX_MARKS {
        return Vec::new();
    }
    let mark = |(shape, count): (Bounds, usize)| {
        let (short, long) = sides(shape);
        let is_cut = shape.x <= 1 && shape.right() >= area.width
            || shape.y <= 1 && shape.bottom() >= area.height;
        let is_word = short > 4 && shape.height <= largest && count as i64 * 4 > shape.area();
        let is_frame = short >= 23 && count as i32 <= 5 * (short + long);
        // An edge is flagged on its right or lower pixel, so a shape is one larger than its ink.
        let (width, height) = ((shape.width - 1).max(1), (shape.height - 1).max(1));
        let bounds = Rect::new(area.x + shape.x, area.y + shape.y, width, height);
        (!is_cut && (long <= largest || is_word)).then_some(Mark { bounds, is_frame })
    };
    shapes.into_iter().filter_map(mark).collect()
}

#[cfg(test)]
mod tests {
    use waypost_core::Capture;

    use super::*;

    fn found_among(marks: &[(i32, i32, i32, i32)]) -> Vec<Bounds> {
        let mut capture = Capture::of_image(RgbImage::new(200, 60));
        marks.iter().for_each(|&(x, y, w, h)| capture.fill(Rect::new(x, y, w, h), [255; 3]));
        find(&capture.image, capture.frame(), 1.0).iter().map(|glyph| glyph.bounds).collect()
    }

    #[test]
    fn three_bars_are_one_glyph_and_none_of_them_is_a_minus() {
        let bars = [(10, 10, 16, 2), (10, 16, 16, 2), (10, 22, 16, 2)];
        let found = found_among(&bars);
        assert_eq!(found[0], Rect::new(10, 10, 16, 14));
        assert!(found.iter().all(|glyph| glyph.height > 2));
    }

    #[test]
    fn an_icon_stands_apart_from_its_label_and_the_letters_do_not() {
        let mut marks = vec![(10, 10, 16, 16)];
        marks.extend((0..8).map(|letter| (32 + 10 * letter, 13, 8, 10)));
        assert_eq!(found_among(&marks), [Rect::new(10, 10, 16, 16)]);
    }
}
