//! Cells and text ranges, through the Table and Text interfaces.

use atspi::State;
use waypost_core::{Hints, Performed, Probe, Rect, Role, TextRange};

use super::MAX_TEXT;
use super::actions::{focus, has_state};
use super::bus::Toolkit;
use super::link::Fault;
use super::node::Node;
use super::object::{Object, Reference};
use super::table::Grid;
use super::walk::Walk;

/// What stands between a table's handle and an address in the handle of a cell that it does not list.
pub(super) const CELL: &str = " cell ";

/// The cell of `table` at an upper-case address.
pub(super) async fn cell(table: &Object, toolkit: Toolkit, address: &str) -> Option<Object> {
    let (column, row) = waypost_core::table::position(address)?;
    Grid::of(table, toolkit).await?.cell(column, row).await
}

fn below<'a>(node: &'a mut Node, path: &str) -> Option<&'a mut Node> {
    if node.object.path == path {
        Some(node)
    } else {
        node.children.iter_mut().find_map(|child| below(child, path))
    }
}

impl Walk<'_> {
    /// The node for a cell that `table` does not list, and that is found again by its address.
    pub(super) async fn unlisted_cell(
        &self,
        table: &Node,
        cell: Object,
        address: &str,
    ) -> Option<Node> {
        let hints = Hints { hidden: true, ..Hints::default() };
        let walk =
            Walk { hints: &hints, cache: Default::default(), seen: Default::default(), ..*self };
        let unlisted = Some(format!("{}{CELL}{address}", table.object.handle()));
        Some(Node { unlisted, ..walk.node(cell, 0).await? })
    }

    /// Marks the cells of `table` that `cell:` terms name, and adds those that it does not list.
    pub(super) async fn add_cells(&self, table: &mut Node) {
        for probe in &self.hints.probes {
            let Probe::Cell(address) = probe else { continue };
            let Some(object) = cell(&table.object, self.toolkit, address).await else { continue };
            if let Some(listed) = below(table, &object.path) {
                listed.satisfied_probes.push(probe.clone());
                continue;
            }
            let Some(mut node) = self.unlisted_cell(table, object, address).await else { continue };
            // LibreOffice 7 names a cell after its address, and keeps its content as text.
            node.value = node.object.text(MAX_TEXT).await.or(node.value);
            node.satisfied_probes.push(probe.clone());
            table.children.push(node);
        }
    }

    /// The sought runs in the text of `node`, each with its extents.
    pub(super) async fn text_ranges(&self, node: &Node) -> Vec<(TextRange, Rect)> {
        let holds = matches!(
            node.facts.role(),
            Role::Textbox | Role::Terminal | Role::Text | Role::Heading
        );
        if !holds || !node.facts.has_text || node.facts.role == atspi::Role::PasswordText {
            return Vec::new();
        }
        let mut runs = Vec::new();
        for run in
            TextRange::all(&node.object.text(MAX_TEXT).await.unwrap_or_default(), &self.hints.texts)
        {
            let (start, end) = offsets(&run);
            let range = (start, end, self.toolkit.coordinates());
            runs.push((
                run,
                node.object.rectangle("Text.GetRangeExtents", &range).await.unwrap_or_default(),
            ));
        }
        runs
    }
}

fn offsets(run: &TextRange) -> (i32, i32) {
    (run.chars.start as i32, run.chars.end as i32)
}

/// Whether `run` is still where it was found.
async fn is_unmoved(holder: &Object, run: &TextRange) -> bool {
    holder.call::<String, _>("Text.GetText", &offsets(run)).await.is_ok_and(|now| now == run.text)
}

pub(super) async fn select_text_range(holder: &Object, run: &TextRange) -> Performed {
    let (start, end) = offsets(run);
    // GTK 3 selects a whole entry as it gives it the focus, so that comes first.
    focus(holder).await;
    let _ = holder.message("Text.SetCaretOffset", &start).await;
    let selected =
        async || holder.call::<(i32, i32), _>("Text.GetSelection", &0).await == Ok((start, end));
    let patience = holder.deadline.capped(super::actions::SETTLE_TIME);
    let _ = holder.message("Text.SetSelection", &(0, start, end)).await;
    if !selected().await {
        let _ = holder.message("Text.AddSelection", &(start, end)).await;
    }
    while !selected().await {
        if patience.expired() {
            return Performed::Declined;
        }
        tokio::time::sleep(super::actions::POLL).await;
    }
    if is_unmoved(holder, run).await { Performed::Done } else { Performed::Declined }
}

pub(super) async fn replace_text_range(holder: &Object, run: &TextRange, text: &str) -> Performed {
    let (start, end) = offsets(run);
    if !is_unmoved(holder, run).await {
        return Performed::Declined;
    }
    // The new text goes in first, so that it takes the old one's formatting and nothing is lost.
    // ATK counts the length in bytes; Qt 5 takes at most that many characters.
    match holder.call("EditableText.InsertText", &(end, text.to_owned(), text.len() as i32)).await {
        Ok(true) if holder.call("EditableText.DeleteText", &(start, end)).await == Ok(true) => {
            Performed::Done
        }
        Ok(false) | Err(Fault::Refused(_)) => Performed::Declined,
        _ => Performed::Unanswered,
    }
}

/// Makes a cell or item its container's only selection.
pub(super) async fn select_child(child: &Object) -> Performed {
    if focus(child).await == Performed::Done && has_state(child, State::Selected).await {
        return Performed::Done;
    }
    let parent =
        child.get::<Reference>("Accessible.Parent").await.ok().and_then(|it| child.follow(&it));
    if let (Some(parent), Ok(index @ 0..)) =
        (parent, child.call::<i32, _>("Accessible.GetIndexInParent", &()).await)
    {
        let _ = parent.message("Selection.ClearSelection", &()).await;
        let _ = parent.message("Selection.SelectChild", &index).await;
    }
    if has_state(child, State::Selected).await { Performed::Done } else { Performed::Declined }
}
