//! Reads cells through the Table interface, which knows those out of view too.

use std::ops::Range;

use futures_util::future::join_all;
use waypost_core::table::{self, CellRange, MAX_CELLS, Table};

use super::bus::Toolkit;
use super::hypertext;
use super::object::{Object, Reference, SCREEN};
use super::walk::object_attributes;

/// How many cells are asked for at once.
const BATCH: usize = 200;
/// A table with this many rows is a sheet, which is nearly all empty.
const SHEET_ROWS: i32 = 1 << 16;
/// A sheet is read until this many rows, and this many columns, are empty.
const EMPTY_ROWS: usize = 20;
const EMPTY_COLUMNS: usize = 6;
/// The most columns of a Qt view that are checked for being hidden.
const MOST_COLUMNS: i32 = 2000;

/// A table, with the columns that the user sees.
pub(super) struct Grid<'a> {
    table: &'a Object,
    rows: i32,
    columns: Vec<i32>,
}

async fn cell_at(table: &Object, row: i32, column: i32) -> Option<Object> {
    table.follow(&table.call::<Reference, _>("Table.GetAccessibleAt", &(row, column)).await.ok()?)
}

/// How many rows, and how many columns, from the start have any text.
fn filled(rows: &[Vec<String>]) -> (usize, usize) {
    let width =
        |row: &Vec<String>| row.iter().rposition(|it| !it.is_empty()).map_or(0, |at| at + 1);
    let height = rows.iter().rposition(|row| width(row) > 0).map_or(0, |at| at + 1);
    (height, rows.iter().map(width).max().unwrap_or_default())
}

impl<'a> Grid<'a> {
    pub(super) async fn of(table: &'a Object, toolkit: Toolkit) -> Option<Self> {
        let (rows, columns) =
            tokio::join!(table.get::<i32>("Table.NRows"), table.get::<i32>("Table.NColumns"));
        let (rows, count) = (rows.ok()?, columns.ok()?.min(MAX_CELLS as i32));
        let mut columns: Vec<_> = (0..count).collect();
        // Qt counts the hidden columns of a view, which have no width.
        if toolkit == Toolkit::Qt && count <= MOST_COLUMNS {
            let shown = async |column| {
                let extents = cell_at(table, 0, column).await?.extents(SCREEN).await?;
                (extents.width > 0).then_some(column)
            };
            let shown: Vec<_> =
                join_all((0..count).map(shown)).await.into_iter().flatten().collect();
            // Then the row is what is hidden.
            if !shown.is_empty() {
                columns = shown;
            }
        }
        Some(Self { table, rows, columns })
    }

    pub(super) async fn cell(&self, column: i32, row: i32) -> Option<Object> {
        // GTK 3 wraps a column that is out of range into the next row.
        let column = *self.columns.get(usize::try_from(column).ok()?)?;
        cell_at(self.table, (row < self.rows).then_some(row)?, column).await
    }

    pub(super) fn width(&self) -> usize {
        self.columns.len()
    }

    pub(super) fn is_sheet(&self) -> bool {
        self.rows >= SHEET_ROWS
    }

    /// The rows below the headers, as far as there is time and room to read them.
    pub(super) async fn body(&self) -> Vec<Vec<String>> {
        self.block(0..self.width() as i32, 0..self.rows).await
    }

    /// The rows of a block, as far as there is time to read them.
    async fn block(&self, columns: Range<i32>, rows: Range<i32>) -> Vec<Vec<String>> {
        let text = async |column, row| match self.cell(column, row).await {
            Some(cell) => hypertext::of_cell(&cell).await,
            None => String::new(),
        };
        let rows: Vec<_> = rows.take(MAX_CELLS / columns.len().max(1)).collect();
        let mut read = Vec::new();
        for batch in rows.chunks(BATCH.div_ceil(columns.len().max(1))) {
            let row = |&row: &i32| join_all(columns.clone().map(move |column| text(column, row)));
            let texts = join_all(batch.iter().map(row)).await;
            // A call that ran out of time has left its cell empty.
            if self.table.deadline.expired() {
                break;
            }
            read.extend(texts);
        }
        read
    }

    pub(super) async fn header_cells(&self) -> Vec<Option<Object>> {
        let header = async |&column: &i32| {
            self.table.follow(&self.table.call("Table.GetColumnHeader", &column).await.ok()?)
        };
        join_all(self.columns.iter().map(header)).await
    }

    async fn headers(&self) -> Vec<String> {
        let name = async |cell: Option<Object>| cell?.get::<String>("Accessible.Name").await.ok();
        let headers = join_all(self.header_cells().await.into_iter().map(name)).await;
        headers.into_iter().map(Option::unwrap_or_default).collect()
    }

    /// The block at the start of a sheet that has text.
    async fn used_part(&self) -> Table {
        let (mut rows, mut width) = (Vec::new(), EMPTY_COLUMNS as i32);
        let is_whole = loop {
            let (height, (used_height, used_width)) = (rows.len() as i32, filled(&rows));
            let wanted = ((used_width + EMPTY_COLUMNS) as i32, (used_height + EMPTY_ROWS) as i32);
            if wanted.0 <= width && wanted.1 <= height {
                break true;
            } else if self.table.deadline.expired() || (wanted.0 * wanted.1) as usize > MAX_CELLS {
                break false;
            } else if wanted.0 > width {
                let more = self.block(width..wanted.0, 0..height).await;
                rows.truncate(more.len());
                rows.iter_mut().zip(more).for_each(|(row, more)| row.extend(more));
                width = wanted.0;
            } else {
                rows.extend(self.block(0..width, height..wanted.1).await);
            }
        };
        let last = table::address(width - 1, (rows.len() as i32 - 1).max(0));
        let why =
            if is_whole { "past empty rows and columns" } else { "for which there was no room" };
        let (height, width) = filled(&rows);
        rows.truncate(height);
        rows.iter_mut().for_each(|row| row.truncate(width));
        Table { rows, left_out: Some(format!("any cells beyond {last}, {why}")) }
    }

    pub(super) async fn read(&self, range: Option<&CellRange>, is_in_page: bool) -> Table {
        if range.is_none() && self.is_sheet() && self.headers_are_letters().await {
            return self.used_part().await;
        }
        let all = CellRange { columns: 0..self.columns.len() as i32, rows: 0..self.rows };
        let within = |part: &Range<i32>, all: &Range<i32>| part.start..part.end.min(all.end);
        let wanted = range.unwrap_or(&all);
        let wanted_rows = within(&wanted.rows, &all.rows);
        let mut rows = self.block(within(&wanted.columns, &all.columns), wanted_rows.clone()).await;
        let (next, end) = (wanted_rows.start + rows.len() as i32, wanted_rows.end);
        let mut left_out = (next < end).then(|| format!("rows {} to {end}", next + 1));
        if is_in_page {
            // A page's headers are a row like any other, and a virtual table says how long it is.
            let claimed = object_attributes(self.table).await.remove("rowcount");
            let claimed = claimed.and_then(|it| it.parse::<i32>().ok());
            if claimed.is_some_and(|it| it > self.rows || it < 0) {
                left_out = Some("rows that the page has not made; scroll for them".into());
            }
        } else if range.is_none() {
            let headers = self.headers().await;
            if headers.iter().any(|it| !it.is_empty()) {
                rows.insert(0, headers);
            }
        }
        Table { rows, left_out }
    }

    /// A sheet has no headers of its own, unlike a view of a long database table.
    async fn headers_are_letters(&self) -> bool {
        let first = self.table.call::<String, _>("Table.GetColumnDescription", &0).await;
        matches!(first.unwrap_or_default().as_str(), "" | "A")
    }
}
