//! Walks an app's windows and menus, with at most two calls for each node.

use std::collections::{BTreeMap, HashSet};

use waypost_core::{
    Deadline, Element, Hints, Probe, Reading, Rect, Result, Role, Scope, States, WindowId,
};

use super::describe::{ATTRIBUTES, Attributes, childless, elements};
use super::seam::{Accessibility, Value, code};
use super::top_level::{add_missing_window, framed, panel_of};
use super::{Ax, Known, handles};
use crate::owner::{MAX_DEPTH, MAX_NODES, mark_cut, reading_time, urgency};
use waypost_core::table;

/// The most rows of a table that are read besides those in view.
const MAX_ROWS: usize = 200;
/// The most children of any other scrolled node.
const MAX_CHILDREN: usize = 2000;

/// A node that is yet to be read, with what it takes from those above it.
#[derive(Clone)]
struct Visit<E> {
    node: E,
    parent: Option<usize>,
    /// Its place among its siblings, after that of each node above it.
    path: Vec<usize>,
    /// Whether it is the app's bar of status items, or lies in that.
    is_extra: bool,
    window: WindowId,
    /// `WEB` and `HIDDEN` are inherited.
    states: States,
    clip: Option<Rect>,
    scroller: Option<E>,
}

/// A reading in the making. `nodes` and `paths` run parallel to its elements.
struct Walk<E> {
    reading: Reading,
    nodes: Vec<Known<E>>,
    paths: Vec<Vec<usize>>,
    /// Each element that names another node as its label.
    labelled: Vec<(usize, E)>,
}

impl<E> Walk<E> {
    /// Notes that a child of `parent` was not read.
    fn cut(&mut self, parent: Option<usize>) {
        self.reading.truncated = true;
        parent.and_then(|at| self.reading.elements.get_mut(at)).into_iter().for_each(mark_cut);
    }

    /// Puts the elements, which were read by urgency, into the order of the document.
    fn sort(&mut self) {
        let both = std::mem::take(&mut self.reading.elements).into_iter().zip(self.nodes.drain(..));
        let mut all: Vec<_> = both.enumerate().collect();
        all.sort_by_key(|(old, _)| &self.paths[*old]);
        let mut places = vec![0; all.len()];
        all.iter().enumerate().for_each(|(new, (old, _))| places[*old] = new);
        for (_, (element, known)) in all {
            let parent = element.parent.map(|old| places[old]);
            self.reading.elements.push(Element { parent, ..element });
            self.nodes.push(known);
        }
    }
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
        let names = ["AXRole", "AXWindows", "AXChildren", "AXExtrasMenuBar"];
        let tops = match self.insist(by, |it| it.attributes(app, &names)) {
            Err(code::NOT_IMPLEMENTED | code::INVALID_UI_ELEMENT) => return Ok(Reading::default()),
            answer => answer.map_err(|code| self.failure(code))?,
        };
        let extras = tops.last().map(elements).unwrap_or_default();
        let top = |(position, node)| Visit {
            is_extra: extras.contains(&node),
            node,
            parent: None,
            path: vec![position],
            window: scope.window.id,
            states: States::empty(),
            clip: None,
            scroller: None,
        };
        let queued = |visit: Visit<_>| {
            let position = visit.path.last().copied().unwrap_or(0);
            ((urgency(visit.path.len(), position), visit.path.clone()), visit)
        };
        let tops = elements(&Value::List(tops)).into_iter().enumerate();
        let mut pending: BTreeMap<_, _> = tops.map(top).map(queued).collect();
        let (mut seen, time) = (HashSet::from([app.clone()]), reading_time(by));
        let (reading, nodes, paths, labelled) = Default::default();
        let mut walk = Walk { reading, nodes, paths, labelled };
        while let Some((_, visit)) = pending.pop_first() {
            let parent = visit.parent;
            if !seen.insert(visit.node.clone()) {
                continue;
            } else if time.expired() || walk.nodes.len() >= MAX_NODES {
                walk.cut(parent);
                continue;
            }
            match self.visit(visit, scope, hints, &mut walk, time) {
                Ok(children) => pending.extend(children.into_iter().map(queued)),
                Err(code::API_DISABLED) => return Err(self.failure(code::API_DISABLED)),
                Err(code::INVALID_UI_ELEMENT | code::NOT_IMPLEMENTED) => {}
                Err(_) => walk.cut(parent),
            }
        }
        name_by_labels(&mut walk);
        walk.sort();
        handles::assign(&mut walk.reading.elements);
        self.add_cells(&mut walk, hints, by);
        let handles = walk.reading.elements.iter().map(|element| element.handle.clone());
        self.known.extend(handles.zip(walk.nodes));
        add_missing_window(&mut walk.reading.elements, scope);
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

        let (native, is_top) = (element.native_role.as_str(), at.parent.is_none());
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
            let own = own.or_else(|| panel_of(scope, &element).filter(|_| is_top));
            if own.is_none() && is_top {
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
        } else if is_top && element.role != Role::MenuBar {
            let Some(own) = framed(scope, &element).or_else(|| panel_of(scope, &element)) else {
                return Ok(Vec::new());
            };
            at.window = own;
        } else if at.is_extra && at.path.len() == 2 {
            at.window = panel_of(scope, &element).unwrap_or(at.window);
        }
        // The screen shows every app's status items, and only the front app's menu bar.
        let is_main_bar = is_top && element.role == Role::MenuBar && !at.is_extra;
        if is_main_bar && !scope.windows.iter().any(|it| it.active) {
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
        if at.path.len() > MAX_DEPTH && !children.is_empty() {
            children.clear();
            element.states |= States::TRUNCATED;
            walk.reading.truncated = true;
        }

        let index = walk.reading.elements.len();
        let mut below = Visit { parent: Some(index), ..at.clone() };
        below.states = element.states & (States::WEB | States::HIDDEN);
        if element.role == Role::ScrollArea {
            let visible = if element.is_showing() { element.bounds } else { Rect::default() };
            (below.clip, below.scroller) = (Some(visible), Some(at.node.clone()));
        }
        walk.labelled
            .extend(elements(found.get("AXTitleUIElement")).pop().map(|label| (index, label)));
        let is_unnamed = element.name.is_empty();
        walk.nodes.push(Known { node: at.node, scroller: at.scroller, label: None, is_unnamed });
        walk.paths.push(at.path);
        walk.reading.elements.push(Element {
            parent: at.parent,
            window: Some(at.window),
            ..element
        });
        let child = |(position, node)| Visit {
            node,
            path: [&below.path[..], &[position]].concat(),
            ..below.clone()
        };
        Ok(children.into_iter().enumerate().map(child).collect())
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
        children.extend(elements(found.get("AXShownMenuUIElement")));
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
