//! Walks an app's windows and menus, with at most two calls for each node.

use std::collections::HashSet;

use waypost_core::{
    Deadline, Element, Hints, Probe, Reading, Rect, Result, Role, Scope, States, Window, WindowId,
};

use super::describe::{ATTRIBUTES, Attributes, childless, elements};
use super::seam::{Accessibility, Value, code};
use super::{Ax, Known, handles};
use crate::owner::{MAX_DEPTH, MAX_NODES};
use waypost_core::table;

/// The most rows of a table that are read besides those in view.
const MAX_ROWS: usize = 200;
/// The most children of any other scrolled node.
const MAX_CHILDREN: usize = 2000;
/// How alike two frames must be to belong to one window.
const SAME_FRAME: f64 = 0.8;

/// A node that is yet to be read, with what it takes from those above it.
#[derive(Clone)]
struct Visit<E> {
    node: E,
    parent: Option<usize>,
    depth: usize,
    window: WindowId,
    /// `WEB` and `HIDDEN` are inherited.
    states: States,
    clip: Option<Rect>,
    scroller: Option<E>,
}

/// A reading in the making. `nodes` runs parallel to its elements.
struct Walk<E> {
    reading: Reading,
    nodes: Vec<Known<E>>,
    /// Each element that names another node as its label.
    labelled: Vec<(usize, E)>,
}

/// The one window that has this frame, with the title deciding between several.
fn framed(scope: &Scope, element: &Element) -> Option<WindowId> {
    let alike = |window: &&Window| window.frame.iou(element.bounds) >= SAME_FRAME;
    let mut found: Vec<_> = scope.windows.iter().filter(alike).collect();
    if element.native_role == "AXWindow" {
        found.retain(|window| window.title.is_empty() || window.title == element.name);
    }
    found.first().filter(|_| found.len() == 1).map(|window| window.id)
}

impl<A: Accessibility> Ax<A> {
    pub(super) fn walk(
        &mut self,
        app: &A::Element,
        scope: &Scope,
        hints: &Hints,
        by: Deadline,
    ) -> Result<Reading> {
        // Secondary windows can be missing from either list.
        let tops = match self
            .insist(by, |it| it.attributes(app, &["AXRole", "AXWindows", "AXChildren"]))
        {
            Err(code::NOT_IMPLEMENTED | code::INVALID_UI_ELEMENT) => return Ok(Reading::default()),
            answer => Value::List(answer.map_err(|code| self.failure(code))?),
        };
        let top = |node| Visit {
            node,
            parent: None,
            depth: 0,
            window: scope.window.id,
            states: States::empty(),
            clip: None,
            scroller: None,
        };
        let mut pending: Vec<_> = elements(&tops).into_iter().rev().map(top).collect();
        let mut seen = HashSet::from([app.clone()]);
        let mut walk =
            Walk { reading: Reading::default(), nodes: Vec::new(), labelled: Vec::new() };
        while let Some(visit) = pending.pop() {
            if !seen.insert(visit.node.clone()) {
                continue;
            }
            if by.expired() || seen.len() > MAX_NODES {
                walk.reading.truncated = true;
                break;
            }
            match self.visit(visit, scope, hints, &mut walk, by) {
                Ok(children) => pending.extend(children.into_iter().rev()),
                Err(code::API_DISABLED) => return Err(self.failure(code::API_DISABLED)),
                Err(code::INVALID_UI_ELEMENT | code::NOT_IMPLEMENTED) => {}
                Err(_) => walk.reading.truncated = true,
            }
        }
        let Walk { reading, nodes, .. } = &mut walk;
        if reading.truncated && reading.elements.is_empty() && by.expired() {
            return Err(self.failure(code::CANNOT_COMPLETE));
        }
        // A menu bar alone is no tree for the window.
        if !reading.elements.iter().any(|it| it.parent.is_none() && it.role != Role::MenuBar) {
            reading.elements.clear();
            nodes.clear();
        }
        name_by_labels(&mut walk);
        handles::assign(&mut walk.reading.elements);
        self.add_cells(&mut walk, hints, by);
        let handles = walk.reading.elements.iter().map(|element| element.handle.clone());
        self.known.extend(handles.zip(walk.nodes));
        Ok(walk.reading)
    }

    /// Reads one node into the walk, and gives the children that are to be read.
    fn visit(
        &self,
        mut at: Visit<A::Element>,
        scope: &Scope,
        hints: &Hints,
        walk: &mut Walk<A::Element>,
        by: Deadline,
    ) -> Result<Vec<Visit<A::Element>>, i32> {
        let above = at.parent.and_then(|index| walk.reading.elements.get(index));
        // Long tables sit directly in scroll areas, so there the children are asked for apart.
        let scrolled = above.is_some_and(|it| it.role == Role::ScrollArea);
        let names = if scrolled { childless() } else { ATTRIBUTES };
        let found = Attributes(self.ask(by, |it| it.attributes(&at.node, names))?);
        let mut element = found.describe(at.states.contains(States::WEB));

        let native = element.native_role.as_str();
        // Columns repeat the rows' cells.
        if native == "AXColumn" || element.role == Role::Application {
            return Ok(Vec::new());
        }
        if matches!(native, "AXWindow" | "AXSheet" | "AXPopover" | "AXMenu") {
            let id = (native == "AXWindow" && !scrolled)
                .then(|| self.ask(by, |it| it.window_id(&at.node)));
            let own = match id {
                Some(Ok(id)) if id != 0 => scope.windows.iter().any(|it| it.id == id).then_some(id),
                _ => framed(scope, &element),
            };
            if own.is_none() && at.depth == 0 {
                return Ok(Vec::new());
            }
            // A closed menu keeps its items, and sometimes its last frame.
            let shut =
                above.is_some_and(|it| it.role == Role::MenuItem && !it.is(States::SELECTED));
            if native == "AXMenu"
                && own.is_none()
                && !element.is(States::WEB)
                && (shut || element.bounds.is_empty())
            {
                at.states |= States::HIDDEN;
            }
            (at.window, at.clip, at.scroller) = (own.unwrap_or(at.window), None, None);
        } else if at.depth == 0
            && element.role != Role::MenuBar
            && framed(scope, &element).is_none()
        {
            return Ok(Vec::new());
        }
        // The screen shows only the front app's menu bar.
        if element.role == Role::MenuBar
            && at.depth == 0
            && !scope.windows.iter().any(|it| it.active)
        {
            at.states |= States::HIDDEN;
        }
        element.states |= at.states;
        clip(&mut element, at.clip);
        if element.is(States::HIDDEN | States::OFFSCREEN)
            && !hints.hidden
            && element.native_role != "AXWindow"
        {
            return Ok(Vec::new());
        }

        let mut children = elements(found.get("AXChildren"));
        if scrolled {
            children = self.scrolled_children(&at.node, &found, hints, &mut element, by)?;
        } else if may_hide_a_control(&element) {
            let actions = self.ask(by, |it| it.actions(&at.node)).unwrap_or_default();
            element.states.set(States::CLICKABLE, actions.iter().any(|action| action == "AXPress"));
        }
        if at.depth >= MAX_DEPTH && !children.is_empty() {
            children.clear();
            element.states |= States::TRUNCATED;
            walk.reading.truncated = true;
        }

        let index = walk.reading.elements.len();
        let mut below = Visit { parent: Some(index), depth: at.depth + 1, ..at.clone() };
        below.states = element.states & (States::WEB | States::HIDDEN);
        if element.role == Role::ScrollArea {
            let visible = if element.is_showing() { element.bounds } else { Rect::default() };
            (below.clip, below.scroller) = (Some(visible), Some(at.node.clone()));
        }
        walk.labelled
            .extend(elements(found.get("AXTitleUIElement")).pop().map(|label| (index, label)));
        walk.nodes.push(Known { node: at.node, scroller: at.scroller, label: None });
        walk.reading.elements.push(Element {
            parent: at.parent,
            window: Some(at.window),
            ..element
        });
        Ok(children.into_iter().map(|node| Visit { node, ..below.clone() }).collect())
    }

    /// A table's header and the rows in view, with its first rows when hidden ones are wanted.
    fn scrolled_children(
        &self,
        node: &A::Element,
        found: &Attributes<A::Element>,
        hints: &Hints,
        element: &mut Element,
        by: Deadline,
    ) -> Result<Vec<A::Element>, i32> {
        let rows = elements(found.get("AXVisibleRows"));
        let mut children = elements(found.get("AXHeader"));
        if rows.is_empty() || hints.hidden {
            let limit = if rows.is_empty() { MAX_CHILDREN } else { MAX_ROWS };
            let page = match self.ask(by, |it| it.page(node, "AXChildren", limit)) {
                Err(code::CANNOT_COMPLETE) => return Err(code::CANNOT_COMPLETE),
                // A node with no children refuses even the first page.
                answer => elements(&answer.unwrap_or(Value::Absent)),
            };
            element.states.set(States::TRUNCATED, page.len() >= limit);
            children.extend(page);
        }
        children.extend(rows);
        Ok(children)
    }

    /// The cell of `table` at a spreadsheet address.
    pub(super) fn cell(
        &self,
        table: &A::Element,
        address: &str,
        by: Deadline,
    ) -> Option<A::Element> {
        let (column, row) = table::position(address)?;
        let position = Value::List([column, row].map(|at| Value::Number(at.into())).into());
        let cell = self.ask(by, |it| it.parameterized(table, "AXCellForColumnAndRow", &position));
        elements(&cell.ok()?).pop()
    }

    /// Decides each `cell:` term, in every table.
    fn add_cells(&self, walk: &mut Walk<A::Element>, hints: &Hints, by: Deadline) {
        for probe in &hints.probes {
            let Probe::Cell(address) = probe else { continue };
            let tables: Vec<_> = (walk.reading.elements.iter().zip(&walk.nodes).enumerate())
                .filter(|(_, (it, _))| {
                    matches!(it.role, Role::Table | Role::Tree) && it.is_showing()
                })
                .map(|(index, (it, known))| (index, it.clone(), known.clone()))
                .collect();
            for (index, table, known) in tables {
                let Some(node) = self.cell(&known.node, address, by) else {
                    walk.reading.truncated |= by.expired();
                    continue;
                };
                let mut walked = walk.reading.elements.iter_mut().zip(&walk.nodes);
                if let Some((element, _)) = walked.find(|(_, known)| known.node == node) {
                    element.satisfied_probes.push(probe.clone());
                    continue;
                }
                let cell = Element {
                    states: table.states & States::WEB,
                    parent: Some(index),
                    window: table.window,
                    handle: format!("{} {address}", table.handle),
                    satisfied_probes: vec![probe.clone()],
                    ..Element::default()
                };
                let known = Known { node, label: None, ..known };
                if let Ok(cell) = self.update(&known, &cell, by) {
                    walk.reading.elements.push(cell);
                    walk.nodes.push(known);
                }
            }
        }
    }
}

/// Cuts the element to what its scroll area shows of it, so that its middle is a point on it.
pub(super) fn clip(element: &mut Element, viewport: Option<Rect>) {
    match viewport.filter(|_| !element.bounds.is_empty()).map(|it| it.intersection(element.bounds))
    {
        Some(Some(visible)) => element.bounds = visible,
        Some(None) => element.states |= States::OFFSCREEN,
        None => {}
    }
}

/// Whether it is worth a second call to learn if the node can be pressed.
fn may_hide_a_control(element: &Element) -> bool {
    element.role == Role::Image
        || element.native_role == "AXGenericElement"
        || matches!(element.role, Role::Group | Role::Unknown) && !element.name.is_empty()
}

/// AppKit's fields have no title of their own: they point to the text that labels them.
fn name_by_labels<E: Eq>(walk: &mut Walk<E>) {
    let elements = &mut walk.reading.elements;
    for (index, label) in &walk.labelled {
        let at = walk.nodes.iter().position(|known| known.node == *label);
        let Some(name) = at.and_then(|at| elements.get(at)).map(|it| it.name.clone()) else {
            continue;
        };
        if let (Some(element), Some(known)) = (elements.get_mut(*index), walk.nodes.get_mut(*index))
            && element.name.is_empty()
            && element.role.is_control()
        {
            element.name.clone_from(&name);
            known.label = Some(name);
        }
    }
}
