//! The second stage of edge detection: joins edge pixels into marks (glyphs and icons), and strips
//! the rules, frames and underlines that touch them.

use std::ops::Range;

use waypost_core::{Pixels, Rect};

use super::MAX_HEIGHT;
use super::mask::{Contrast, Mask};

/// A horizontal edge this long may be a rule.
const MIN_RULE_LENGTH: usize = 22;
/// A vertical edge this long, in a shape that holds rules, is no letter's stem.
const MIN_VERTICAL_LINE: usize = 40;

/// Edge pixels side by side in one row of the mask.
#[derive(Clone, Copy)]
struct Run {
    y: i32,
    start: i32,
    end: i32,
}

impl Run {
    fn bounds(self) -> Rect<Pixels> {
        Rect::new(self.start, self.y, self.end - self.start, 1)
    }

    fn indices(self, mask: &Mask) -> Range<usize> {
        let row = self.y as usize * mask.area.width as usize;
        row + self.start as usize..row + self.end as usize
    }
}

/// The ink boxes of the mask's marks, in the picture's coordinates.
pub(super) fn find(mask: &mut Mask, contrast: Contrast) -> Vec<Rect<Pixels>> {
    let mut runs = Vec::new();
    for y in 0..mask.area.height {
        scan(mask, Run { y, start: 0, end: mask.area.width }, contrast, &mut runs);
    }
    let (labels, shapes) = connect(&runs);
    // Only a shape that is wide or huge can hold a rule.
    let mut members = vec![Vec::new(); shapes.len()];
    for (run, &label) in runs.iter().zip(&labels) {
        if shapes[label].width as usize >= MIN_RULE_LENGTH || shapes[label].height > MAX_HEIGHT {
            members[label].push(*run);
        }
    }
    let mut marks = Vec::with_capacity(shapes.len());
    for (shape, runs) in shapes.into_iter().zip(members) {
        match strip(mask, contrast, shape, &runs) {
            Some(pieces) => marks.extend(pieces),
            None => marks.push(shape),
        }
    }
    // An edge is flagged on its right or lower pixel, so a shape is one larger than its ink.
    let ink = |mark: Rect<Pixels>| {
        Rect::new(mark.x, mark.y, (mark.width - 1).max(1), (mark.height - 1).max(1))
            .offset(mask.area.x, mask.area.y)
    };
    marks.into_iter().filter(|mark| mark.height <= MAX_HEIGHT).map(ink).collect()
}

/// Adds the runs of edge pixels that lie within `span`.
fn scan(mask: &Mask, span: Run, contrast: Contrast, runs: &mut Vec<Run>) {
    let (flags, any) = (&mask.flags[span.indices(mask)], contrast.any());
    let mut x = 0;
    while let Some(flag) = flags.get(x) {
        if let Some(eight) = flags[x..].first_chunk() {
            let set = u64::from_le_bytes(*eight) & u64::from_le_bytes([any; 8]);
            if set & 0xff == 0 {
                x += set.trailing_zeros() as usize / 8;
                continue;
            }
        } else if flag & any == 0 {
            x += 1;
            continue;
        }
        let start = span.start + x as i32;
        x += flags[x..].iter().take_while(|&&flag| flag & any != 0).count();
        runs.push(Run { y: span.y, start, end: span.start + x as i32 });
    }
}

/// The shape that each run belongs to, and each shape's bounds. Runs are in reading order.
fn connect(runs: &[Run]) -> (Vec<usize>, Vec<Rect<Pixels>>) {
    fn root(parents: &mut [usize], mut at: usize) -> usize {
        while parents[at] != at {
            parents[at] = parents[parents[at]];
            at = parents[at];
        }
        at
    }
    let mut parents: Vec<usize> = (0..runs.len()).collect();
    let mut first = 0;
    for (index, run) in runs.iter().enumerate() {
        while (runs[first].y, runs[first].end) < (run.y - 1, run.start) {
            first += 1;
        }
        let touching = |&other: &usize| runs[other].y < run.y && runs[other].start <= run.end;
        for other in (first..index).take_while(touching) {
            let (a, b) = (root(&mut parents, other), root(&mut parents, index));
            parents[a.max(b)] = a.min(b);
        }
    }
    // A parent always comes first, so one pass turns parents into labels.
    let mut shapes: Vec<Rect<Pixels>> = Vec::new();
    for (index, run) in runs.iter().enumerate() {
        if parents[index] == index {
            parents[index] = shapes.len();
            shapes.push(run.bounds());
        } else {
            parents[index] = parents[parents[index]];
            shapes[parents[index]] = shapes[parents[index]].union(run.bounds());
        }
    }
    (parents, shapes)
}

/// What is left of a shape without its straight lines; `None` when it may be a letter as it is.
fn strip(
    mask: &mut Mask,
    contrast: Contrast,
    shape: Rect<Pixels>,
    runs: &[Run],
) -> Option<Vec<Rect<Pixels>>> {
    let rules = rules(mask, contrast, runs);
    let length = |rule: &Run| rule.end - rule.start;
    let spans_at =
        |y: i32| rules.iter().any(|rule| (rule.y - y).abs() <= 2 && length(rule) * 2 > shape.width);
    // The bars of a large E or Z are shorter than it is tall, and no letter's are much longer.
    let framed =
        shape.width * 10 >= shape.height * 11 && spans_at(shape.y) && spans_at(shape.bottom() - 1);
    let ruled = rules.iter().any(|rule| length(rule) * 10 > shape.height * 12);
    if !(framed || ruled || shape.height > MAX_HEIGHT) {
        return None;
    }
    for rule in &rules {
        let indices = rule.indices(mask);
        mask.flags[indices].iter_mut().for_each(|flag| *flag &= !contrast.any());
    }
    let at_side = |from: i32, to: i32| from <= shape.x + 2 || to >= shape.right() - 2;
    let height = shape.height as usize;
    clear_vertical_lines(mask, contrast, runs, |x| match (framed, at_side(x, x + 1)) {
        (true, true) => MIN_VERTICAL_LINE.min(height / 3),
        (true, false) => MIN_VERTICAL_LINE.min(height * 3 / 4),
        (false, _) => MIN_VERTICAL_LINE,
    });
    let mut left = Vec::new();
    runs.iter().for_each(|&run| scan(mask, run, contrast, &mut left));
    let mut pieces = connect(&left).1;
    // Round corners and ends would be read as brackets, and the stubs of lines as punctuation.
    let corner = |piece: &Rect<Pixels>| {
        let outer = piece.y <= shape.y + 2 || piece.bottom() >= shape.bottom() - 2;
        framed && outer && at_side(piece.x, piece.right()) && piece.width <= shape.height
    };
    pieces.retain(|piece| !corner(piece) && piece.width > 1 && piece.height > 1);
    Some(pieces)
}

/// The long stretches of horizontal edge that no stroke crosses, as between letters one would.
fn rules(mask: &Mask, contrast: Contrast, runs: &[Run]) -> Vec<Run> {
    let mut rules = Vec::new();
    for run in runs.iter().filter(|run| (run.end - run.start) as usize >= MIN_RULE_LENGTH) {
        let mut start = run.start;
        for stretch in mask.flags[run.indices(mask)].split(|flag| flag & contrast.vertical() != 0) {
            let end = start + stretch.len() as i32;
            if stretch.len() >= MIN_RULE_LENGTH {
                rules.push(Run { y: run.y, start, end });
            }
            start = end + 1;
        }
    }
    rules
}

/// Clears each vertical edge that is at least as long as `limit` says for its column.
fn clear_vertical_lines(
    mask: &mut Mask,
    contrast: Contrast,
    runs: &[Run],
    limit: impl Fn(i32) -> usize,
) {
    let (width, vertical) = (mask.area.width as usize, contrast.vertical());
    for run in runs {
        for (x, index) in (run.start..).zip(run.indices(mask)) {
            let set = |index: usize| mask.flags[index] & vertical != 0;
            if !set(index) || index.checked_sub(width).is_some_and(set) {
                continue;
            }
            let column = mask.flags[index..].iter().step_by(width);
            let length = column.take_while(|&&flag| flag & vertical != 0).count();
            if length >= limit(x) {
                let column = mask.flags[index..].iter_mut().step_by(width);
                column.take(length).for_each(|flag| *flag &= !contrast.any());
            }
        }
    }
}
