//! Finds what a walk does not show (cells and virtualised items), and finds elements again.
//!
//! A handle is a runtime id. A container's id followed by ` cell ROW COLUMN` or ` item N NAME`
//! names something that the container must be asked for.

use waypost_core::{
    Deadline, Element, Engine, Hints, Probe, Reading, Rect, Result, Role, Scope, States, text,
};

use super::describe::{Cached, Setting, unix_lines};
use super::seam::{Answer, Automation, Property, TreeScope, code};
use super::{Known, Uia, failure};
use crate::owner::stale;
use waypost_core::table;

/// The most containers, and the most texts, that one reading asks about.
const MAX_SEARCHED: usize = 8;
/// Two items of one name are enough to show that it is ambiguous.
const MAX_TWINS: usize = 2;

impl<A: Automation> Uia<A> {
    /// The showing elements that have `pattern`, each with its index.
    fn containers(
        &self,
        reading: &Reading,
        pattern: Property,
    ) -> Vec<(usize, Element, Known<A::Element>)> {
        let showing = reading.elements.iter().enumerate().filter(|(_, it)| it.is_showing());
        showing
            .filter(|(_, it)| {
                !matches!(
                    it.role,
                    Role::Menu | Role::MenuBar | Role::MenuItem | Role::TabList | Role::Combobox
                )
            })
            .filter_map(|(index, it)| Some((index, it, self.known.get(&it.handle)?)))
            .filter(|(_, _, known)| Cached(&self.system, &known.node).is(pattern))
            .map(|(index, it, known)| (index, it.clone(), known.clone()))
            .take(MAX_SEARCHED)
            .collect()
    }

    fn cell(&self, table: &A::Element, row: i32, column: i32, by: Deadline) -> Answer<A::Element> {
        let cell = self.ask(by, |it| it.grid_item(table, row, column))?;
        self.ask(by, |it| it.update_cache(&cell, TreeScope::Element))
    }

    /// The cell at `address`, with its row and column in the grid.
    fn cell_at(
        &self,
        table: &A::Element,
        address: &str,
        by: Deadline,
    ) -> Option<(A::Element, i32, i32)> {
        let (column, row) = table::position(address)?;
        let cell = self.cell(table, row, column, by).ok()?;
        let says = |cell| table::position(&Cached(&self.system, cell).text(Property::AutomationId));
        // A sheet may count its headers as cells. Where a cell gives its own address, that decides.
        match says(&cell) {
            Some(own) if own != (column, row) => {
                let (row_at, column_at) =
                    (row.checked_add(row - own.1)?, column.checked_add(column - own.0)?);
                let other = self.cell(table, row_at, column_at, by).ok()?;
                (says(&other) == Some((column, row))).then(|| (other.clone(), row_at, column_at))
            }
            _ => Some((cell, row, column)),
        }
    }

    /// Decides each `cell:` term, in every grid.
    pub(super) fn add_cells(&mut self, reading: &mut Reading, hints: &Hints, by: Deadline) {
        for probe in &hints.probes {
            let Probe::Cell(address) = probe else { continue };
            for (index, table, known) in self.containers(reading, Property::IsGridPatternAvailable)
            {
                let Some((node, row, column)) = self.cell_at(&known.node, address, by) else {
                    reading.truncated |= by.expired();
                    continue;
                };
                let cached = Cached(&self.system, &node);
                let id = cached.runtime_id();
                match reading.elements.iter_mut().find(|it| Some(&it.handle) == id.as_ref()) {
                    Some(walked) => walked.satisfied_probes.push(probe.clone()),
                    None => reading.elements.push(Element {
                        parent: Some(index),
                        window: table.window,
                        handle: format!("{} cell {row} {column}", table.handle),
                        satisfied_probes: vec![probe.clone()],
                        ..cached.describe(Setting { scrolls: true, ..known.setting })
                    }),
                }
            }
        }
    }

    fn items(&self, list: &A::Element, name: &str, by: Deadline) -> Vec<A::Element> {
        let mut items = Vec::new();
        while items.len() < MAX_TWINS
            && let Ok(Some(item)) = self.ask(by, |it| it.find_item(list, items.last(), name))
        {
            items.push(item);
        }
        items
    }

    /// Asks lists for each sought text that the walk did not meet. Nothing is realised yet, since
    /// that scrolls the list.
    pub(super) fn add_virtual_items(&mut self, reading: &mut Reading, hints: &Hints, by: Deadline) {
        for name in hints.texts.iter().take(MAX_SEARCHED) {
            let folded = text::fold(name);
            if reading.elements.iter().any(|it| text::fold(&it.name) == folded) {
                continue;
            }
            let lists = self.containers(reading, Property::IsItemContainerPatternAvailable);
            for (index, list, known) in lists {
                let role = if list.role == Role::Tree { Role::TreeItem } else { Role::ListItem };
                for nth in 0..self.items(&known.node, name, by).len() {
                    reading.elements.push(Element {
                        states: States::OFFSCREEN
                            | (list.states & (States::WEB | States::DISABLED)),
                        parent: Some(index),
                        window: list.window,
                        handle: format!("{} item {nth} {name}", list.handle),
                        ..Element::new(Engine::Tree, role, name, Rect::default())
                    });
                }
            }
        }
    }

    /// The node that `element` names, perhaps with an old cache or none.
    pub(super) fn locate(
        &mut self,
        scope: &Scope,
        element: &Element,
        by: Deadline,
    ) -> Result<Known<A::Element>> {
        let mut parts = element.handle.splitn(4, ' ');
        let id = parts.next().unwrap_or_default();
        if !self.known.contains_key(id) {
            self.walk(scope, false, by)?;
        }
        let known = self.known.get(id).ok_or_else(stale)?.clone();
        let node = match (parts.next(), parts.next(), parts.next()) {
            (None, ..) => return Ok(known),
            (Some("cell"), Some(row), Some(column)) => {
                let (row, column) = row.parse().ok().zip(column.parse().ok()).ok_or_else(stale)?;
                self.ask(by, |it| it.grid_item(&known.node, row, column)).ok()
            }
            (Some("item"), Some(nth), Some(name)) => {
                self.items(&known.node, name, by).into_iter().nth(nth.parse().map_err(|_| stale())?)
            }
            _ => None,
        };
        by.check("finding the element again")?;
        let setting = Setting { scrolls: true, ..known.setting };
        Ok(Known {
            node: node.ok_or_else(stale)?,
            setting,
            parent: Some(id.into()),
            is_unnamed: false,
        })
    }

    /// Fetches the node's properties anew, and describes it in the place of `element`.
    pub(super) fn update(
        &self,
        known: &mut Known<A::Element>,
        element: &Element,
        by: Deadline,
    ) -> Result<Element> {
        known.node = match self.ask(by, |it| it.update_cache(&known.node, TreeScope::Element)) {
            Err(code::UIA_E_ELEMENTNOTAVAILABLE) if is_virtual(element) => {
                return Ok(Element {
                    states: element.states | States::OFFSCREEN,
                    ..element.clone()
                });
            }
            answer => answer.map_err(failure)?,
        };
        let now = Cached(&self.system, &known.node).describe(known.setting);
        // Runtime ids are reused.
        if !element.native_role.is_empty() && now.native_role != element.native_role {
            return Err(stale());
        }
        Ok(Element {
            role: element.role,
            parent: element.parent,
            window: element.window,
            handle: element.handle.clone(),
            satisfied_probes: element.satisfied_probes.clone(),
            ..now
        })
    }

    /// The element as it is now, with a document's whole text.
    pub(super) fn look(
        &mut self,
        scope: &Scope,
        element: &Element,
        by: Deadline,
    ) -> Result<Element> {
        let mut known = self.locate(scope, element, by)?;
        let mut now = self.update(&mut known, element, by)?;
        let has_text = Cached(&self.system, &known.node).is(Property::IsTextPatternAvailable);
        let prose = matches!(now.role, Role::Document | Role::Textbox);
        if has_text && prose && now.value.is_none() && !now.is(States::PASSWORD) {
            now.value = self.ask(by, |it| it.document_text(&known.node)).ok().map(unix_lines);
        }
        Ok(now)
    }
}

/// Whether it may be a placeholder that has no properties until it is realised.
pub(super) fn is_virtual(element: &Element) -> bool {
    element.handle.contains(' ')
}
