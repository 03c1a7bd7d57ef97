//! Joins the network's cells into controls.
//!
//! Each cell along a control's middle says what it belongs to, and how far that thing's edges are.
//! Two neighbours belong together when each lies in the other's box. So a field may be of any width,
//! and buttons that touch stay apart.

use std::collections::HashMap;

use super::KINDS;

/// A cell's side, in pixels.
pub(super) const CELL: i32 = 8;
/// A cell this much further from an edge than another has a third of its say on where that is.
const NEARNESS: f32 = 5.0;
/// The confidence of a control that is a single cell is cut by this: noise comes in single cells.
const LONE: f32 = 0.8;

/// What the network says of one cell. `kinds`, `on` and `disabled` are log-odds.
#[derive(Clone, Debug)]
pub(super) struct Cell {
    pub column: i32,
    pub row: i32,
    pub confidence: f32,
    pub kinds: [f32; KINDS.len()],
    pub on: f32,
    pub disabled: f32,
    /// From its middle to the left, top, right and bottom edges.
    pub distances: [f32; 4],
}

/// A control. `kind` is an index of [`KINDS`], and the states are probabilities.
#[derive(Debug)]
pub(super) struct Found {
    pub kind: usize,
    pub confidence: f32,
    pub on: f32,
    pub disabled: f32,
    /// Left, top, right and bottom.
    pub edges: [f32; 4],
}

impl Cell {
    fn edges(&self) -> [f32; 4] {
        let [x, y] = [self.column, self.row].map(|it| (it as f32 + 0.5) * CELL as f32);
        let [left, top, right, bottom] = self.distances;
        [x - left, y - top, x + right, y + bottom]
    }

    fn holds(&self, other: &Cell) -> bool {
        let [left, top, right, bottom] = self.distances;
        let across = ((other.column - self.column) * CELL) as f32;
        let down = ((other.row - self.row) * CELL) as f32;
        (-left..=right).contains(&across) && (-top..=bottom).contains(&down)
    }
}

fn summary(cells: &[&Cell]) -> Found {
    let mean = |value: &dyn Fn(&Cell) -> f32, weight: &dyn Fn(&Cell) -> f32| {
        let total: f32 = cells.iter().map(|it| weight(it)).sum();
        cells.iter().map(|it| value(it) * weight(it)).sum::<f32>() / total.max(f32::MIN_POSITIVE)
    };
    let by_confidence = |value: &dyn Fn(&Cell) -> f32| mean(value, &|it| it.confidence);
    let probability = |log_odds: f32| 1.0 / (1.0 + (-log_odds).exp());
    let edge = |side: usize| {
        // The outermost cells are the nearest, whatever a cell in the middle guesses.
        let inward = |it: &Cell| [it.column, it.row, -it.column, -it.row][side] * CELL;
        let outermost = cells.iter().map(|it| inward(it)).min().unwrap_or_default();
        let nearness = |it: &Cell| ((outermost - inward(it)) as f32 / NEARNESS).exp();
        mean(&|it| it.edges()[side], &|it| it.confidence * nearness(it))
    };
    let scores = (0..KINDS.len()).map(|kind| (kind, by_confidence(&|it| it.kinds[kind])));
    Found {
        kind: scores.max_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |best| best.0),
        confidence: by_confidence(&|it| it.confidence) * if cells.len() == 1 { LONE } else { 1.0 },
        on: probability(by_confidence(&|it| it.on)),
        disabled: probability(by_confidence(&|it| it.disabled)),
        edges: [0, 1, 2, 3].map(edge),
    }
}

/// The controls that `cells` make up.
pub(super) fn join(cells: &[Cell]) -> Vec<Found> {
    let mut free: HashMap<_, _> = cells.iter().map(|it| ((it.column, it.row), it)).collect();
    let mut found = Vec::new();
    for seed in cells {
        let mut group: Vec<&Cell> = free.remove(&(seed.column, seed.row)).into_iter().collect();
        let mut next = 0;
        while let Some(&cell) = group.get(next) {
            // One cell may be missing from a row, as under a caret.
            for place in
                (-2..=2).flat_map(|x| (-1..=1).map(move |y| (cell.column + x, cell.row + y)))
            {
                if free.get(&place).is_some_and(|other| cell.holds(other) && other.holds(cell)) {
                    group.extend(free.remove(&place));
                }
            }
            next += 1;
        }
        found.extend((!group.is_empty()).then(|| summary(&group)));
    }
    found
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    /// The cells that a faultless network gives for a box, with distances cut as in training.
    fn cells_of([left, top, right, bottom]: [i32; 4]) -> impl Iterator<Item = Cell> {
        let row = (top + bottom) / 2 / CELL;
        (left / CELL..=right / CELL).filter_map(move |column| {
            let (x, y) = (column * CELL + CELL / 2, row * CELL + CELL / 2);
            let distances = [x - left, y - top, right - x, bottom - y].map(|it| it.min(48) as f32);
            let kinds = [0.0; KINDS.len()];
            let cell =
                Cell { column, row, confidence: 0.9, kinds, on: 0.0, disabled: 0.0, distances };
            (distances[0].min(distances[2]) >= 4.0).then_some(cell)
        })
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn boxes_that_touch_come_back_apart_whatever_their_widths(
            x in 0..99, y in 0..99, first in 16..900, second in 16..900, height in 12..60,
        ) {
            let seam = x + first;
            let boxes = [[x, y, seam, y + height], [seam, y, seam + second, y + height]];
            let found = join(&boxes.into_iter().flat_map(cells_of).collect::<Vec<_>>());
            let edges: Vec<_> = found.iter().map(|it| it.edges.map(|it| it.round() as i32)).collect();
            prop_assert_eq!(edges, boxes);
        }
    }
}
