//! Handles that hold from another process.
//!
//! An `AXUIElement` cannot be written down, and a path of child numbers would lead to a neighbour
//! once the tree shifts. So a handle is a fingerprint, which a new walk either meets or does not.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use waypost_core::{Deadline, Element, Hints, Result, Role, Scope, States};

use super::seam::Accessibility;
use super::walk::clip;
use super::{Ax, Known};
use crate::owner::stale;

fn hash(parts: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    parts.hash(&mut hasher);
    hasher.finish()
}

/// Gives each element its handle: its window, the roles above it, and its own id or name.
pub(super) fn assign(elements: &mut [Element]) {
    let before = last_names(elements.iter());
    let after: Vec<_> = last_names(elements.iter().rev()).into_iter().rev().collect();
    let (mut paths, mut prints) = (Vec::new(), Vec::new());
    let mut counts: HashMap<u64, usize> = HashMap::new();
    for (element, next) in elements.iter().zip(&after) {
        // A row is known by its first text, so that its buttons never pass for another row's.
        let row = matches!(element.role, Role::Row | Role::ListItem | Role::TreeItem);
        let above = element.parent.and_then(|parent| paths.get(parent));
        let path = hash((
            above,
            element.window,
            &element.native_role,
            row.then_some((&element.name, next)),
        ));
        let print = hash((path, element.attribute("id").unwrap_or(&element.name)));
        paths.push(path);
        prints.push(print);
        *counts.entry(print).or_default() += 1;
    }
    let mut taken: HashMap<u64, usize> = HashMap::new();
    for ((element, mut print), around) in
        elements.iter_mut().zip(prints).zip(before.iter().zip(&after))
    {
        // Twins are told apart by their places and the text around them.
        if counts.get(&print) != Some(&1) {
            print = hash((print, &element.name, around, element.bounds));
        }
        let nth = taken.entry(print).or_default();
        element.handle = format!("{print:016x}.{nth}");
        *nth += 1;
    }
}

/// For each element, the hash of the last name that came before it.
fn last_names<'a>(elements: impl Iterator<Item = &'a Element>) -> Vec<u64> {
    let step = |last: &mut u64, it: &Element| {
        Some(if it.name.is_empty() { *last } else { std::mem::replace(last, hash(&it.name)) })
    };
    elements.scan(0, step).collect()
}

impl<A: Accessibility> Ax<A> {
    /// The node that `element` names. A table's handle and an address name one of its cells.
    pub(super) fn locate(
        &mut self,
        scope: &Scope,
        element: &Element,
        by: Deadline,
    ) -> Result<Known<A::Element>> {
        self.ensure_trusted()?;
        let (print, address) = element.handle.split_once(' ').unwrap_or((&element.handle, ""));
        // The walk that made the handle may have been one that reads more.
        for hidden in [false, true] {
            if !self.known.contains_key(print) {
                self.walk_awake(scope, &Hints { hidden, ..Hints::default() }, by)?;
                by.check("finding the element again")?;
            }
        }
        let known = self.known.get(print).ok_or_else(stale)?.clone();
        if address.is_empty() {
            return Ok(known);
        }
        let node = self.cell(&known.node, address, by).ok_or_else(stale)?;
        Ok(Known { node, label: None, ..known })
    }

    /// Reads the node anew, and describes it in the place of `element`.
    pub(super) fn update(
        &self,
        known: &Known<A::Element>,
        element: &Element,
        by: Deadline,
    ) -> Result<Element> {
        let mut now = self.fetch(&known.node, by)?.describe(element.is(States::WEB));
        // A dead element can answer with nothing but empty slots.
        if now.native_role.is_empty() {
            return Err(stale());
        }
        if now.name.is_empty() {
            now.name = known.label.clone().unwrap_or_default();
        }
        let viewport =
            known.scroller.as_ref().and_then(|it| self.fetch(it, by).ok()).map(|it| it.bounds());
        now.states |= element.states & States::CLICKABLE;
        clip(&mut now, viewport);
        if now.bounds.is_empty() {
            now.states |= element.states & States::HIDDEN;
        }
        Ok(Element {
            parent: element.parent,
            window: element.window,
            handle: element.handle.clone(),
            satisfied_probes: element.satisfied_probes.clone(),
            ..now
        })
    }
}
