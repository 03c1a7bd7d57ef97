//! A snapshot as text, for a reader that pays by the byte.
//!
//! The dialog or menu in front comes first, and what it blocks is one line. `prune` leaves out what
//! adds nothing. The cells of a row share a line, and so do many unnamed controls of one kind. An
//! element has its place only where its name does not tell it from the others.

mod prune;

use std::collections::HashMap;

use waypost_core::Role;

use super::ElementInfo;

/// The deepest indent.
const MOST_DEPTH: usize = 40;
/// The most elements inside a cell that shares a line with its row.
const MOST_IN_CELL: usize = 6;
/// From this many, unnamed controls of one kind share a line.
const MANY_ALIKE: usize = 12;
/// The most of them on one line, so that a reply can still be cut between lines.
const MOST_ON_LINE: usize = 120;

/// What the text needs to know of an element beyond its public fields.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Standing {
    /// The place of its window or inner dialog, from the front.
    pub(crate) level: usize,
    pub(crate) is_actionable: bool,
}

/// An element, with those inside it.
struct Node {
    info: ElementInfo,
    children: Vec<Node>,
}

impl Node {
    fn is_cell(&self) -> bool {
        matches!(self.info.role, Role::Cell | Role::Header)
    }

    /// A table that lays out a whole page has cells that are far more than cells.
    fn is_small_cell(&self) -> bool {
        self.is_cell() && count(&self.children) <= MOST_IN_CELL
    }

    /// Whether it has nothing to show but its role.
    fn is_blank(&self) -> bool {
        self.children.is_empty()
            && !self.info.more_below
            && self.info.content().to_string().is_empty()
    }

    fn shares_line_with(&self, next: &Self) -> bool {
        let bounds = self.info.bounds;
        if self.is_small_cell() && next.is_small_cell() {
            return (bounds.y..bounds.bottom()).contains(&next.info.point.y);
        }
        self.info.role == next.info.role && self.is_blank() && next.is_blank()
    }
}

fn count(nodes: &[Node]) -> usize {
    nodes.iter().map(|it| 1 + count(&it.children)).sum()
}

/// The outermost of `elements`, front first. A dialog or menu stands apart from what holds it.
fn nest(elements: &[&ElementInfo]) -> Vec<Node> {
    let (mut places, mut parents, mut depths) = (HashMap::new(), Vec::new(), Vec::<usize>::new());
    for (at, it) in elements.iter().enumerate() {
        let parent = it.parent.as_deref().and_then(|parent| places.get(parent).copied());
        let parent = parent.filter(|&above: &usize| {
            elements[above].standing.level == it.standing.level && depths[above] < MOST_DEPTH
        });
        depths.push(parent.map_or(0, |above| depths[above] + 1));
        parents.push(parent);
        places.extend(Some((it.reference.as_str(), at)).filter(|(own, _)| !own.is_empty()));
    }
    let (mut inside, mut roots): (HashMap<usize, Vec<Node>>, Vec<Node>) = Default::default();
    for (at, &it) in elements.iter().enumerate().rev() {
        let mut children = inside.remove(&at).unwrap_or_default();
        children.reverse();
        let siblings = parents[at].map_or(&mut roots, |above| inside.entry(above).or_default());
        siblings.push(Node { info: it.clone(), children });
    }
    roots.reverse();
    roots.sort_by_key(|it| it.info.standing.level);
    roots
}

/// `nodes` and all inside them, in order. A cell that only holds others is left to those.
fn flattened(nodes: &[Node]) -> Vec<&ElementInfo> {
    let mut all = Vec::new();
    for node @ Node { info, children } in nodes {
        let is_said_inside =
            children.iter().any(|it| info.name.is_empty() || it.info.name == info.name);
        all.extend((!node.is_cell() || !is_said_inside).then_some(info));
        all.extend(flattened(children));
    }
    all
}

fn without_place(it: &ElementInfo) -> String {
    format!("@{} {}{}", it.reference, it.role, it.content())
}

struct Writer<'a> {
    /// How many elements have each role and name.
    counts: HashMap<(Role, &'a str), usize>,
    lines: Vec<String>,
}

impl Writer<'_> {
    fn line(&mut self, depth: usize, line: impl std::fmt::Display) {
        self.lines.push(format!("{:depth$}{line}", ""));
    }

    fn row(&mut self, depth: usize, head: &str, cells: &[Node]) {
        let all = flattened(cells);
        let cells: Vec<_> = all.iter().map(|it| without_place(it)).collect();
        self.line(depth, format!("{head}: {}", cells.join(" | ")));
        if all.iter().any(|it| it.more_below) {
            self.line(depth, "… more below");
        }
    }

    fn alike(&mut self, depth: usize, run: &[Node]) {
        let Some((first, last)) = run.first().zip(run.last()) else { return };
        let (role, from, to) = (first.info.role, first.info.point, last.info.point);
        let refs: String = run.iter().map(|it| format!(" @{}", it.info.reference)).collect();
        self.line(depth, format!("{} of {role}, from {from} to {to}:{refs}", run.len()));
    }

    fn one(&mut self, depth: usize, Node { info, children }: &Node) {
        let has_twin = info.role != Role::Text
            && self.counts.get(&(info.role, &info.name)).is_some_and(|&count| count > 1);
        if info.role == Role::Row
            && !children.is_empty()
            && children.iter().all(Node::is_small_cell)
        {
            // A page names a row after all its cells.
            let head = without_place(&ElementInfo { name: String::new(), ..info.clone() });
            self.row(depth, &head, children);
        } else if has_twin || info.name.is_empty() || info.source.reads_pixels() {
            self.line(depth, info);
            self.all(depth + 1, children);
        } else {
            self.line(depth, without_place(info));
            self.all(depth + 1, children);
        }
        if info.more_below {
            self.line(depth, "… more below");
        }
    }

    fn all(&mut self, depth: usize, nodes: &[Node]) {
        for run in nodes.chunk_by(Node::shares_line_with) {
            if run.len() > 1 && run.iter().all(Node::is_cell) {
                self.row(depth, "row", run);
            } else if run.len() >= MANY_ALIKE {
                run.chunks(MOST_ON_LINE).for_each(|part| self.alike(depth, part));
            } else {
                run.iter().for_each(|node| self.one(depth, node));
            }
        }
    }
}

/// The lines for `elements`, each of which comes after its parent.
pub(super) fn lines(elements: &[ElementInfo]) -> Vec<String> {
    let (blocked, free): (Vec<_>, Vec<_>) = elements.iter().partition(|it| it.blocked);
    // If all are blocked, then a selector has asked for just these.
    let shown = if free.is_empty() { &blocked } else { &free };
    let mut writer = Writer { counts: HashMap::new(), lines: Vec::new() };
    shown.iter().for_each(|it| *writer.counts.entry((it.role, &it.name)).or_default() += 1);
    writer.all(0, &prune::prune(nest(shown)));
    if let Some((first, rest)) = blocked.split_first() {
        let (first, more) = (without_place(first), rest.len());
        writer.line(0, format!("blocked by what is in front: {first} and {more} more elements"));
    }
    writer.lines
}
