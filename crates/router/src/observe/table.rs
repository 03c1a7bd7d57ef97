//! `read --table` and ranges of cells: rows as the app holds them, in view or not.

use std::collections::HashMap;

use waypost_core::table::{self, CellRange, MAX_CELLS, Table};
use waypost_core::{Element, Error, Hints, Probe, Role, States, ancestors};

use super::read;
use crate::locate::{self, LookOptions};
use crate::runtime::Call;
use crate::scene::prose;
use crate::types::{Reply, Result};
use crate::wait::Control;

/// The table that the control is, lies in, or alone holds.
fn table_of(control: &Control) -> Option<&Element> {
    let (elements, own) = (control.scene().elements(), control.hit.index);
    let is_table = |&at: &usize| matches!(elements[at].role, Role::Table | Role::Tree);
    let is_inside = |&at: &usize| ancestors(elements, at).any(|above| above == own);
    let inside: Vec<_> = (own..elements.len()).filter(is_table).filter(is_inside).collect();
    let only = inside.first().copied().filter(|_| inside.len() == 1);
    let around = std::iter::once(own).chain(ancestors(elements, own)).find(is_table);
    around.or(only).map(|at| &elements[at])
}

/// The rows of a list, or of a table whose engine only lists elements. `None` if it lists none.
async fn listed_rows(call: &Call, holder: &Element) -> Result<Option<Table>> {
    let hints = Hints { hidden: true, ..Hints::default() };
    let mut look = locate::survey(call, &hints, LookOptions::of(call)).await?;
    if holder.source == waypost_core::Engine::Dom {
        locate::read_dom(call, &mut look, &Hints::default()).await?;
    }
    let elements = look.scene.elements();
    let Some(outer) = elements.iter().position(|it| it.handle == holder.handle) else {
        return Ok(None);
    };
    let is_row =
        |at: usize| matches!(elements[at].role, Role::Row | Role::ListItem | Role::TreeItem);
    let mut rows: Vec<(usize, Vec<String>)> = Vec::new();
    for (at, element) in elements.iter().enumerate().skip(outer + 1) {
        let row = std::iter::once(at).chain(ancestors(elements, at)).find(|&it| is_row(it));
        let Some(row) = row.filter(|&it| ancestors(elements, it).any(|above| above == outer))
        else {
            continue;
        };
        let is_cell = element.role == Role::Cell;
        // What has a name of its own repeats the text of its parts.
        let mut above = ancestors(elements, at).take_while(|&it| it >= row);
        let is_said =
            above.any(|it| !elements[it].name.is_empty() && elements[it].role != Role::Row);
        let has_text = element.role != Role::Row && !prose::said_by(element).is_empty();
        if element.is(States::HIDDEN | States::PASSWORD) || is_said || !is_cell && !has_text {
            continue;
        }
        let text = prose::said_by(element).trim().to_owned();
        let in_cell = ancestors(elements, at).any(|it| it > row && elements[it].role == Role::Cell);
        match rows.last_mut().filter(|last| last.0 == row).map(|last| &mut last.1) {
            Some(cells) if in_cell => cells.last_mut().into_iter().for_each(|cell| {
                *cell = format!("{cell} {text}").trim().into();
            }),
            Some(cells) => cells.push(text),
            None => rows.push((row, vec![text])),
        }
    }
    let is_cut = look.scene.truncated || elements[outer].is(States::TRUNCATED);
    let left_out = is_cut.then(|| "rows that the app did not list".into());
    Ok((!rows.is_empty())
        .then(|| Table { rows: rows.into_iter().map(|it| it.1).collect(), left_out }))
}

/// A range of a table whose engine finds a cell only by its address.
async fn cell_by_cell(call: &Call, holder: &Element, range: &CellRange) -> Result<Table> {
    let probe = |column, row| Probe::Cell(table::address(column, row));
    let of_row = |row| range.columns.clone().map(move |column| probe(column, row));
    let hints = Hints { probes: range.rows.clone().flat_map(of_row).collect(), ..Hints::default() };
    let scene = locate::survey(call, &hints, LookOptions::of(call)).await?.scene;
    let is_its = |at: &usize| scene.ancestors(*at).any(|it| it.handle == holder.handle);
    let cells = (0..scene.elements().len()).filter(is_its).map(|at| &scene.elements()[at]);
    let texts: HashMap<_, _> = cells
        .flat_map(|it| it.satisfied_probes.iter().map(|probe| (probe, prose::said_by(it))))
        .collect();
    let row =
        |row| of_row(row).map_while(|it| Some(texts.get(&it)?.to_string())).collect::<Vec<_>>();
    let rows: Vec<_> = range.rows.clone().map(row).take_while(|it| !it.is_empty()).collect();
    let is_short = texts.len() < range.size();
    Ok(Table { rows, left_out: is_short.then(|| "cells that the app did not give".into()) })
}

/// The cells as an engine knows them.
async fn known_cells(
    call: &Call,
    control: &Control,
    range: Option<&CellRange>,
) -> Result<Option<Table>> {
    let holder = table_of(control).unwrap_or(&control.element);
    let Some(owner) = call.engines.owner_of_node(holder) else { return Ok(None) };
    let asking = owner.cells(&control.scene().scope, holder, range, call.deadline.share(80));
    if let Some(table) = asking.await? {
        return Ok(Some(table));
    }
    match range {
        Some(range) => cell_by_cell(call, holder, range).await.map(Some),
        None => listed_rows(call, holder).await,
    }
}

/// Gives the rows of the control's table in `rows`, and as lines with tabs in `text`.
pub(super) async fn read_rows(
    call: &Call,
    control: &mut Control,
    range: Option<&CellRange>,
) -> Result<Reply> {
    if let Some(size) = range.map(CellRange::size).filter(|&size| size > MAX_CELLS) {
        let why = format!("one call reads at most {MAX_CELLS} cells, and this range has {size}");
        return Err(Error::invalid(why).into());
    }
    let mut pieces = Vec::new();
    let table = match known_cells(call, control, range).await? {
        Some(table) => table,
        None => {
            pieces = read::pieces(call, control).await?;
            let texts =
                |row: Vec<&Element>| row.into_iter().map(|it| prose::said_by(it).into()).collect();
            let rows = prose::rows(&pieces).into_iter().map(texts).collect();
            Table { rows, left_out: Some("empty cells, and any that are out of view".into()) }
        }
    };
    if let Some(left_out) = &table.left_out {
        call.note(format!("left out: {left_out}"));
    }
    let reply = read::reply(call, control, table.to_text(), &pieces).await;
    Ok(Reply { rows: Some(table.rows), ..reply })
}
