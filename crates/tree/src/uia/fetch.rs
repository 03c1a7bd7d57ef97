//! Gets a window's nodes from its app: all in one request or, where that is too slow, one by one.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashSet};
use std::time::Duration;

use waypost_core::{Deadline, Window};

use super::Uia;
use super::describe::Cached;
use super::seam::{Answer, Automation, Direction, Property, TreeScope, code};
use crate::owner::{MAX_DEPTH, MAX_NODES, POLL, reading_time, urgency};

/// How often a request is made that fails for no lasting reason.
const TRIES: usize = 3;
/// A request that has had less time than this says nothing of a window's size.
const FAIR_TIME: Duration = Duration::from_millis(500);
/// How long a window that was too large for one request is not given another.
const LARGE_FOR: Duration = Duration::from_secs(120);

/// One node. The first of a window's list is its root.
pub(super) struct Fetched<E> {
    pub node: E,
    /// Their places in the list.
    pub children: Vec<usize>,
    /// Whether it may have more children than those.
    pub is_cut: bool,
}

/// A window's nodes, each of which is in it once.
struct Nodes<E> {
    list: Vec<Fetched<E>>,
    seen: HashSet<String>,
}

impl<E> Nodes<E> {
    fn new() -> Self {
        Self { list: Vec::new(), seen: HashSet::new() }
    }

    /// Adds `node` as the last child of `parent`, unless it is there already, and gives its place.
    fn add(&mut self, parent: Option<usize>, id: Option<String>, node: E) -> Option<usize> {
        if id.is_some_and(|id| !self.seen.insert(id)) {
            return None;
        }
        let place = self.list.len();
        if let Some(parent) = parent {
            self.list[parent].children.push(place);
        }
        self.list.push(Fetched { node, children: Vec::new(), is_cut: true });
        Some(place)
    }
}

impl<A: Automation> Uia<A> {
    /// Asks for the window. Qt says in passing that a live one is gone, and others just fail.
    fn root_of(&self, window: &Window, scope: TreeScope, by: Deadline) -> Answer<A::Element> {
        let ask = || self.ask(by, |it| it.element_from_handle(window.id, scope));
        for _ in 1..TRIES {
            match ask() {
                Err(code::E_FAIL) => {}
                Err(code::UIA_E_ELEMENTNOTAVAILABLE) if self.system.answers(window.id, POLL) => {}
                answer => return answer,
            }
            self.system.sleep(POLL.min(by.remaining()));
        }
        ask()
    }

    /// The nodes that one request has brought with `root`.
    fn unpack(&self, root: A::Element) -> Vec<Fetched<A::Element>> {
        let (mut nodes, mut pending) = (Nodes::new(), vec![(root, None, 0)]);
        while let Some((node, parent, depth)) = pending.pop() {
            let (id, children) =
                (Cached(&self.system, &node).runtime_id(), self.system.cached_children(&node));
            let Some(place) = nodes.add(parent, id, node) else { continue };
            let room = MAX_NODES.saturating_sub(nodes.list.len() + pending.len());
            let room = if depth < MAX_DEPTH { room } else { 0 };
            nodes.list[place].is_cut = children.len() > room;
            let below = children.into_iter().take(room).rev();
            pending.extend(below.map(|it| (it, Some(place), depth + 1)));
        }
        nodes.list
    }

    /// Asks for one node at a time, the nearest to the root first, and for none below what is out of
    /// view. No request is larger than one node, so the app is not left busy afterwards.
    fn step_through(&self, root: A::Element, by: Deadline) -> Vec<Fetched<A::Element>> {
        let mut nodes = Nodes::new();
        nodes.add(None, Cached(&self.system, &root).runtime_id(), root);
        // Each entry is a node whose next child is wanted, with its depth.
        let mut pending = BinaryHeap::from([Reverse((0, 0, 0))]);
        while let Some(Reverse((_, parent, depth))) = pending.pop()
            && !by.expired()
            && nodes.list.len() < MAX_NODES
        {
            let known = &nodes.list[parent].children;
            let (position, last) = (known.len(), known.last().copied());
            let (from, direction) =
                last.map_or((parent, Direction::FirstChild), |it| (it, Direction::NextSibling));
            let child = match self.ask(by, |it| it.navigate(&nodes.list[from].node, direction)) {
                Ok(Some(child)) => child,
                Ok(None) => {
                    nodes.list[parent].is_cut = false;
                    continue;
                }
                Err(_) => continue,
            };
            let cached = Cached(&self.system, &child);
            let (id, is_away) = (cached.runtime_id(), cached.is(Property::IsOffscreen));
            let Some(place) = nodes.add(Some(parent), id, child) else { continue };
            pending.push(Reverse((urgency(depth, position + 1), parent, depth)));
            if !is_away && depth + 1 < MAX_DEPTH {
                pending.push(Reverse((urgency(depth + 1, 0), place, depth + 1)));
            }
        }
        nodes.list
    }

    /// The window's nodes, or as many as there is time for. There are none if only its tree is slow.
    pub(super) fn fetch(
        &mut self,
        window: &Window,
        by: Deadline,
    ) -> Answer<Vec<Fetched<A::Element>>> {
        self.large.retain(|_, until| !until.expired());
        let had_fair_time = reading_time(by).remaining() >= FAIR_TIME;
        // LibreOffice hangs on a request for a whole subtree.
        if !self.large.contains_key(&window.id) && !window.runs("soffice") {
            match self.root_of(window, TreeScope::Subtree, reading_time(by)) {
                Err(code::UIA_E_TIMEOUT | code::E_FAIL) => {}
                root => return Ok(self.unpack(root?)),
            }
        }
        let time = reading_time(by);
        let nodes = match self.root_of(window, TreeScope::Element, time) {
            Err(code::UIA_E_TIMEOUT)
                if self.system.answers(window.id, by.share(50).remaining()) =>
            {
                Vec::new()
            }
            root => self.step_through(root?, time),
        };
        if had_fair_time {
            self.large.entry(window.id).or_insert_with(|| Deadline::after(LARGE_FOR));
        }
        Ok(nodes)
    }
}
