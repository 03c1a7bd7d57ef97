//! Reads all the rows of a grid, of which a walk shows only those that the app has made.

use waypost_core::table::{MAX_CELLS, Table};
use waypost_core::{Deadline, Element, Result, Scope};

use super::Uia;
use super::describe::{Cached, Setting};
use super::seam::{Automation, Property, TreeScope};

impl<A: Automation> Uia<A> {
    /// What a cell or a header says. Excel's and Explorer's have a column's name, and a value.
    fn text_of(&self, node: &A::Element, by: Deadline) -> Option<String> {
        let node = self.ask(by, |it| it.update_cache(node, TreeScope::Element)).ok()?;
        let cached = Cached(&self.system, &node);
        if cached.is(Property::IsPassword) {
            return Some(String::new());
        }
        let cell = cached.describe(Setting::default());
        Some(cell.value.unwrap_or(cell.name))
    }

    /// The headers and rows of `table`, if it is a grid.
    pub(super) fn rows(
        &mut self,
        scope: &Scope,
        table: &Element,
        by: Deadline,
    ) -> Result<Option<Table>> {
        let grid = self.locate(scope, table, by)?.node;
        let Ok((height, width @ 1..)) = self.ask(by, |it| it.grid_size(&grid)) else {
            return Ok(None);
        };
        let headers = self.ask(by, |it| it.column_headers(&grid)).unwrap_or_default();
        let headers: Option<Vec<_>> = headers.iter().map(|it| self.text_of(it, by)).collect();
        let cell = |row, column| {
            self.text_of(&self.ask(by, |it| it.grid_item(&grid, row, column)).ok()?, by)
        };
        let row = |row| (0..width).map(|column| cell(row, column)).collect::<Option<Vec<_>>>();
        let mut rows: Vec<_> =
            (0..height).take(MAX_CELLS / width as usize).map_while(row).collect();
        if rows.is_empty() && height > 0 {
            return Ok(None);
        }
        let left_out = (rows.len() < height.max(0) as usize)
            .then(|| format!("rows {} to {height}", rows.len() + 1));
        rows.splice(0..0, headers.filter(|it| it.iter().any(|text| !text.is_empty())));
        Ok(Some(Table { rows, left_out }))
    }
}
