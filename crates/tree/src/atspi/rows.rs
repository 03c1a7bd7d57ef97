//! A table that is too long to list. A reading has its rows in view, and the cells that are sought.

use atspi::State;
use futures_util::future::join_all;
use waypost_core::{Rect, table, text};

use super::actions::has_state;
use super::node::Node;
use super::object::Object;
use super::table::Grid;
use super::walk::Walk;

/// The most rows in view, and the most columns, that are listed.
const MOST_SHOWN: usize = 200;
const MOST_COLUMNS: usize = 40;
/// The most cells out of view that are given for the sought texts.
const MOST_FOUND: usize = 20;
/// How far apart the points are at which a row is looked for.
const PROBE_STEP: usize = 23;

impl Walk<'_> {
    /// Some row that shows within `view`.
    async fn any_shown_row(&self, table: &Object, view: Rect) -> Option<i32> {
        for y in (view.y + 1..view.bottom()).step_by(PROBE_STEP).take(MOST_SHOWN) {
            let point = waypost_core::Point::new(view.x + view.width.min(120) / 2, y);
            let Ok(Some(cell)) = table.hit(point, self.toolkit.coordinates()).await else {
                continue;
            };
            let index: i32 = cell.call("Accessible.GetIndexInParent", &()).await.ok()?;
            if let Ok(row @ 0..) = table.call("Table.GetRowAtIndex", &index).await {
                return Some(row);
            }
        }
        None
    }

    /// The cells of the rows in view.
    async fn shown_cells(&self, table: &Node, grid: &Grid<'_>) -> Option<Vec<Object>> {
        let start = self.any_shown_row(&table.object, table.extents?).await?;
        let cells_of = async |row: i32| {
            let columns = (0..grid.width().min(MOST_COLUMNS)).map(|it| grid.cell(it as i32, row));
            let cells: Vec<_> = join_all(columns).await.into_iter().flatten().collect();
            let shows = async |cell| {
                let place = Object::extents(cell, self.toolkit.coordinates()).await;
                place.is_some_and(|it| !it.is_empty()) && has_state(cell, State::Showing).await
            };
            let shown = join_all(cells.iter().map(shows)).await;
            shown.contains(&true).then_some(cells)
        };
        let mut rows = Vec::new();
        for row in (0..start).rev().take(MOST_SHOWN) {
            let Some(cells) = cells_of(row).await else { break };
            rows.insert(0, cells);
        }
        for row in (start..).take(MOST_SHOWN) {
            let Some(cells) = cells_of(row).await else { break };
            rows.push(cells);
        }
        Some(rows.concat())
    }

    /// The cells out of view that hold one of the sought texts.
    async fn sought_cells(&self, table: &Node, grid: &Grid<'_>) -> Vec<Node> {
        let wanted: Vec<_> = self.hints.texts.iter().map(|it| text::fold(it)).collect();
        let mut places = Vec::new();
        for (row, texts) in (0..).zip(grid.body().await) {
            for (column, said) in (0..).zip(texts) {
                let folded = text::fold(&said);
                if wanted.iter().any(|it| text::word_spans(&folded, it).next().is_some()) {
                    places.push((!wanted.contains(&folded), column, row, said));
                }
            }
        }
        places.sort_by_key(|(is_partial, ..)| *is_partial);
        let mut found = Vec::new();
        for (_, column, row, said) in places.into_iter().take(MOST_FOUND) {
            let Some(cell) = grid.cell(column, row).await else { continue };
            let node = self.unlisted_cell(table, cell, &table::address(column, row)).await;
            if let Some(mut node) = node.filter(|it| !it.showing) {
                (node.facts.name, node.value, node.children) = (said, None, Vec::new());
                found.push(node);
            }
        }
        found
    }

    /// Fills in a table whose children were too many to read. A sheet is left to `cell:` terms.
    pub(super) async fn add_rows(&self, table: &mut Node, depth: usize) {
        let object = table.object.clone();
        let Some(grid) = Grid::of(&object, self.toolkit).await.filter(|it| !it.is_sheet()) else {
            return;
        };
        let Some(shown) = self.shown_cells(table, &grid).await else { return };
        let cells = grid.header_cells().await.into_iter().flatten().chain(shown);
        let nodes = join_all(cells.map(|cell| self.node(cell, depth + 1))).await;
        table.children = nodes.into_iter().flatten().filter(|it| it.showing).collect();
        table.truncated = false;
        if self.hints.hidden && !self.hints.texts.is_empty() {
            let sought = self.sought_cells(table, &grid).await;
            table.children.extend(sought);
        }
    }
}
