//! Spreadsheet addresses such as `B3` and `A1:D31`, and the text of a table's cells.

use std::ops::Range;

/// The most cells that one call reads.
pub const MAX_CELLS: usize = 50_000;

/// The column and row of an upper-case address, or of the first cell of a range, each from 0.
pub fn position(address: &str) -> Option<(i32, i32)> {
    let address = address.split(':').next()?;
    let (letters, digits) = address.split_at(address.find(|c: char| c.is_ascii_digit())?);
    let column = letters.bytes().try_fold(0_i32, |column, letter| {
        let value = letter.is_ascii_uppercase().then(|| i32::from(letter - b'A') + 1)?;
        column.checked_mul(26)?.checked_add(value)
    })?;
    let row: i32 = digits.parse().ok()?;
    (column > 0 && row > 0).then_some((column - 1, row - 1))
}

/// The address of the cell in this column and row, each from 0.
pub fn address(column: i32, row: i32) -> String {
    let rests = std::iter::successors(Some(column), |rest| (*rest >= 26).then(|| rest / 26 - 1));
    let letters: Vec<_> = rests.map(|rest| char::from(b'A' + rest.rem_euclid(26) as u8)).collect();
    format!("{}{}", letters.iter().rev().collect::<String>(), i64::from(row) + 1)
}

/// A block of cells, counted from 0.
#[derive(Clone, Debug, PartialEq)]
pub struct CellRange {
    /// Its columns.
    pub columns: Range<i32>,
    /// Its rows.
    pub rows: Range<i32>,
}

impl CellRange {
    /// The block from the top left corner to the bottom right one of `A1:D31`, or the one cell `B3`.
    pub fn parse(text: &str) -> Option<Self> {
        let (first, last) = text.split_once(':').unwrap_or((text, text));
        let ((left, top), (right, bottom)) = (position(first)?, position(last)?);
        let range = Self { columns: left..right + 1, rows: top..bottom + 1 };
        (range.size() > 0 && !last.contains(':')).then_some(range)
    }

    /// How many cells it has.
    pub fn size(&self) -> usize {
        self.columns.len().saturating_mul(self.rows.len())
    }
}

/// What was read of a table.
#[derive(Clone, Debug, Default, PartialEq, serde::Deserialize)]
pub struct Table {
    /// The text of each cell, row by row.
    pub rows: Vec<Vec<String>>,
    /// What the table has beyond `rows`, in words.
    pub left_out: Option<String>,
}

impl Table {
    /// The part of it that lies in `range`.
    pub fn within(self, range: &CellRange) -> Self {
        fn part<T>(all: Vec<T>, range: &Range<i32>) -> impl Iterator<Item = T> + use<T> {
            all.into_iter().skip(range.start as usize).take(range.len())
        }
        let rows: Vec<_> =
            part(self.rows, &range.rows).map(|row| part(row, &range.columns).collect()).collect();
        Self { left_out: self.left_out.filter(|_| rows.len() < range.rows.len()), rows }
    }

    /// A line for each row, with tabs between the cells. A cell's own tabs and breaks become spaces.
    pub fn to_text(&self) -> String {
        let cell = |text: &String| text.replace(['\t', '\n', '\r'], " ");
        let line = |row: &Vec<String>| row.iter().map(cell).collect::<Vec<_>>().join("\t");
        self.rows.iter().map(line).collect::<Vec<_>>().join("\n")
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    #[test]
    fn addresses_count_from_a1() {
        assert_eq!(position("A1"), Some((0, 0)));
        assert_eq!(position("AB30:AC31"), Some((27, 29)));
        for address in ["", "A", "7", "A0", "A1B", "É1", "ZZZZZZZZZZ1", "A99999999999"] {
            assert_eq!(position(address), None, "{address}");
        }
    }

    #[test]
    fn a_range_runs_from_the_top_left() {
        assert_eq!(CellRange::parse("B2:C9"), Some(CellRange { columns: 1..3, rows: 1..9 }));
        for wrong in ["C2:B9", "B9:C2", "B2:", ":B2", "A1:B2:C3"] {
            assert_eq!(CellRange::parse(wrong), None, "{wrong}");
        }
    }

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]
        #[test]
        fn an_address_gives_its_cell_back(column in 0..20_000, row in 0..i32::MAX, junk in "[A-Z0-9:]{0,24}") {
            prop_assert_eq!(position(&address(column, row)), Some((column, row)));
            CellRange::parse(&junk);
        }
    }
}
