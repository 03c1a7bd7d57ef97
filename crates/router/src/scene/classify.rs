//! Classifies each region of a window: a pure function of its tree and, where it is in doubt,
//! its pixels.
//!
//! A node is *informative* if it says what is painted where it is. [`draft`] finds the parts of a
//! window that have no such node, and [`Draft::finish`] keeps those in which something is painted.

mod web;

use waypost_core::{Capture, Element, Error, ErrorCode, Rect, Role, States, Window, WindowId};

use super::cut;
use crate::types::{Region, Surface};

/// A region must be able to hold a label.
const MIN_WIDTH: i32 = 40;
const MIN_HEIGHT: i32 = 24;
/// A named container up to this tall is taken to show its name, as a label does.
const LABEL_HEIGHT: i32 = 64;
/// The sharp edges in about one short word. Borders and rounded corners stay below it.
const PAINT_EDGES: usize = 48;
/// Fewer anonymous leaves than this are wrappers around a canvas, not soup.
const SOUP_LEAVES: usize = 3;
/// The share of its window that a container's childless part must have to be looked at.
const BARE_SHARE: f64 = 0.2;
/// With this many informative nodes spread over it, an unnamed node is likely their backdrop.
const BACKDROP_NODES: usize = 8;

/// What a subtree holds, counting showing nodes only.
#[derive(Clone, Copy, Default)]
struct Tally {
    nodes: usize,
    leaves: usize,
    /// The nodes that say what is painted where they are.
    informative: usize,
    extent: Rect,
}

/// A part of a window that the tree does not explain, unless it is blank.
pub(crate) struct Suspect {
    region: Region,
    /// Whether the tree alone is evidence enough, when there are no pixels.
    likely: bool,
    /// Whether it is in a web page, and only somewhere around what is painted.
    loose: bool,
}

fn is_painter(element: &Element) -> bool {
    matches!(element.role, Role::Canvas | Role::Terminal) || element.is(States::TRUNCATED)
}

/// Whether the node says what is painted where it is.
fn is_informative(element: &Element, is_leaf: bool) -> bool {
    let named =
        !element.name.is_empty() || element.value.as_ref().is_some_and(|value| !value.is_empty());
    match element.role {
        _ if is_painter(element) || element.parent.is_none() => false,
        Role::Image => named || element.bounds.height <= LABEL_HEIGHT,
        Role::ScrollBar | Role::Separator | Role::ProgressBar => false,
        role if role.is_generic() => named && is_leaf && element.bounds.height <= LABEL_HEIGHT,
        role => {
            named && is_leaf
                || role.is_control()
                || matches!(role, Role::Text | Role::Heading) && named
        }
    }
}

struct TreeSummary<'a> {
    elements: &'a [Element],
    children: Vec<Vec<usize>>,
    tallies: Vec<Tally>,
}

impl<'a> TreeSummary<'a> {
    fn new(elements: &'a [Element]) -> Self {
        let (mut children, mut tallies) =
            (vec![Vec::new(); elements.len()], vec![Tally::default(); elements.len()]);
        for (index, element) in elements
            .iter()
            .enumerate()
            .rev()
            .filter(|(_, element)| !element.is(States::HIDDEN | States::OFFSCREEN))
        {
            let (mut tally, is_leaf) = (tallies[index], children[index].is_empty());
            let furniture = matches!(element.role, Role::ScrollBar | Role::Separator);
            tally.nodes += 1;
            tally.leaves += usize::from(is_leaf && !furniture && !element.bounds.is_empty());
            tally.informative +=
                usize::from(is_informative(element, is_leaf) && !element.bounds.is_empty());
            tally.extent = tally.extent.union(element.bounds);
            tallies[index] = tally;
            if let Some(parent) = element.parent.filter(|&parent| parent < index) {
                children[parent].push(index);
                let sum = &mut tallies[parent];
                (sum.nodes, sum.leaves, sum.informative) = (
                    sum.nodes + tally.nodes,
                    sum.leaves + tally.leaves,
                    sum.informative + tally.informative,
                );
                sum.extent = sum.extent.union(tally.extent);
            }
        }
        Self { elements, children, tallies }
    }

    /// The top nodes of `window`: its frame, or a menu that hangs from another window's tree.
    fn roots(&self, window: &Window) -> Vec<usize> {
        let own = |index: usize| {
            self.elements.get(index).is_some_and(|element| element.window == Some(window.id))
        };
        (0..self.elements.len())
            .filter(|&index| {
                own(index)
                    && self.tallies[index].nodes > 0
                    && !self.elements[index].parent.is_some_and(own)
            })
            .collect()
    }

    /// The class and evidence of a subtree with no informative node.
    fn classify_uninformative(&self, index: usize) -> (Surface, String) {
        let (element, tally) = (&self.elements[index], self.tallies[index]);
        let soup = format!("{} nested nodes, none with a useful role or name", tally.nodes);
        let mut leaf = index;
        while let Some(&largest) =
            self.children[leaf].iter().max_by_key(|&&child| self.tallies[child].extent.area())
        {
            leaf = largest;
        }
        let painter = is_painter(&self.elements[leaf])
            && self.elements[leaf].bounds.area() * 2 > tally.extent.area();
        if element.is(States::TRUNCATED) || self.elements[leaf].is(States::TRUNCATED) {
            (Surface::OpaqueCanvas, "it has too many children to read".into())
        } else if tally.leaves >= SOUP_LEAVES && !painter && !is_painter(element) {
            (Surface::GroupSoup, soup)
        } else {
            (
                Surface::OpaqueCanvas,
                format!("a {} with no named children", self.elements[leaf].role),
            )
        }
    }

    /// Whether an empty pane at `area` only lies behind many informative nodes.
    fn is_backdrop(&self, area: Rect) -> bool {
        let over = |it: &&Element| {
            it.is_showing() && is_informative(it, true) && it.bounds.share_inside(area) > 0.9
        };
        let over = self.elements.iter().filter(over);
        let spread = over.clone().fold(Rect::default(), |all, it| all.union(it.bounds));
        over.count() >= BACKDROP_NODES && spread.area() * 3 > area.area()
    }

    fn suspects(&self, window: &Window) -> Vec<Suspect> {
        let mut found = Vec::new();
        let large = |piece: &Rect| piece.area() as f64 >= BARE_SHARE * window.bounds.area() as f64;
        let mut add = |bounds: Rect, (surface, evidence), likely: bool, loose: bool| {
            let Some(bounds) = bounds
                .intersection(window.bounds)
                .filter(|at| at.width >= MIN_WIDTH && at.height >= MIN_HEIGHT)
            else {
                return;
            };
            found.push(Suspect {
                region: Region { surface, bounds, evidence, window: window.id },
                likely,
                loose: loose && surface == Surface::OpaqueCanvas,
            });
        };
        let mut open = self.roots(window);
        while let Some(index) = open.pop() {
            let (element, tally) = (&self.elements[index], self.tallies[index]);
            if element.window != Some(window.id)
                || element.role.is_control() && element.role != Role::Tab
                || matches!(element.role, Role::ScrollBar | Role::ProgressBar)
            {
                continue;
            } else if tally.informative == 0 || is_painter(element) {
                add(
                    if element.bounds.is_empty() { tally.extent } else { element.bounds },
                    self.classify_uninformative(index),
                    is_painter(element) || large(&tally.extent) && !self.is_backdrop(tally.extent),
                    element.is(States::WEB) && !is_painter(element),
                );
                continue;
            }
            open.extend(&self.children[index]);
            if element.role.is_generic() && !self.children[index].is_empty() {
                let in_page = element.is(States::WEB);
                let large = |piece: &Rect| large(piece) || in_page && web::has_room(*piece);
                let bare =
                    self.children[index].iter().fold(vec![element.bounds], |rest, &child| {
                        cut(rest, self.tallies[child].extent).into_iter().filter(large).collect()
                    });
                for piece in bare {
                    add(
                        piece,
                        (
                            Surface::OpaqueCanvas,
                            format!("a {} that paints beside its children", element.role),
                        ),
                        false,
                        in_page,
                    );
                }
            }
        }
        found
    }
}

/// A classification that waits for pixels.
pub(crate) struct Draft {
    regions: Vec<Region>,
    suspects: Vec<Suspect>,
}

/// Classifies `windows` as far as their tree, or the error in its place, allows.
pub(crate) fn draft(
    windows: &[Window],
    elements: &[Element],
    error: Option<&Error>,
    loading: bool,
) -> Draft {
    let summary = TreeSummary::new(elements);
    let mut draft = Draft { regions: Vec::new(), suspects: Vec::new() };
    for window in windows {
        let roots = summary.roots(window);
        let (nodes, informative) = roots
            .iter()
            .map(|&root| summary.tallies[root])
            .fold((0, 0), |sum, tally| (sum.0 + tally.nodes, sum.1 + tally.informative));
        let (surface, mut evidence) = match (error, roots.first()) {
            (Some(error), _) if error.code == ErrorCode::PermissionDenied => {
                (Surface::PermissionDenied, error.message.clone())
            }
            (Some(error), _) if error.code == ErrorCode::Unresponsive => {
                (Surface::Unresponsive, error.message.clone())
            }
            (Some(error), _) => (Surface::OpaqueCanvas, error.message.clone()),
            (None, None) => (Surface::OpaqueCanvas, "the window publishes no tree".into()),
            (None, Some(&root)) if informative == 0 => summary.classify_uninformative(root),
            (None, Some(_)) => {
                draft.suspects.extend(summary.suspects(window));
                (
                    Surface::HealthyTree,
                    format!("{informative} of {nodes} nodes are named or actionable"),
                )
            }
        };
        if loading {
            evidence.push_str("; the tree is still loading");
        }
        draft.regions.push(Region { surface, bounds: window.bounds, evidence, window: window.id });
    }
    draft
}

impl Draft {
    pub(crate) fn needs_pixels(&self) -> bool {
        !self.suspects.is_empty()
    }

    /// The regions: each window, then its suspects that have paint which no informative node explains.
    pub(crate) fn finish(
        mut self,
        windows: &[Window],
        elements: &[Element],
        capture: Option<&Capture>,
    ) -> Vec<Region> {
        for Suspect { mut region, likely, loose } in self.suspects {
            let canvas =
                capture.filter(|_| loose).and_then(|seen| web::canvas_in(region.bounds, seen));
            region.bounds = canvas.unwrap_or(region.bounds);
            let judged = if loose && canvas.is_none() {
                web::without_scroll_bar(region.bounds)
            } else {
                region.bounds
            };
            let above = windows
                .iter()
                .take_while(|window| window.id != region.window)
                .map(|window| window.frame.grow(2));
            let explaining = elements.iter().filter(|element| {
                element.is_showing()
                    && (is_informative(element, true) || element.role == Role::ScrollBar)
            });
            let holes = explaining
                .map(|element| element.bounds)
                .filter(|hole| {
                    region.bounds.share_inside(*hole) < 0.9 || hole.height <= LABEL_HEIGHT
                })
                .chain(above);
            let pieces = holes
                .filter(|hole| hole.intersection(region.bounds).is_some())
                .take(256)
                .fold(vec![judged.grow(-3)], cut);
            let painted = capture.map(|capture| {
                pieces.iter().map(|&piece| capture.edge_count(piece)).sum::<usize>() >= PAINT_EDGES
            });
            if painted.unwrap_or(likely)
                && !self.regions.iter().any(|known| {
                    known.surface != Surface::HealthyTree
                        && known.window == region.window
                        && region.bounds.share_inside(known.bounds) > 0.9
                })
            {
                region.evidence.push_str(if painted.is_some() {
                    ", over painted content"
                } else {
                    ""
                });
                self.regions.push(region);
            }
        }
        self.regions
    }
}

/// The class that covers most of `window`.
pub(crate) fn largest(regions: &[Region], window: WindowId) -> Option<Surface> {
    let mut own = regions.iter().filter(|region| region.window == window);
    let whole = own.next()?;
    let covered = |surface| {
        own.clone()
            .filter(|region| region.surface == surface)
            .map(|region| region.bounds.area())
            .sum::<i64>()
    };
    let (canvas, soup) = (covered(Surface::OpaqueCanvas), covered(Surface::GroupSoup));
    let shares = [
        (canvas, Surface::OpaqueCanvas),
        (soup, Surface::GroupSoup),
        (whole.bounds.area() - canvas - soup, whole.surface),
    ];
    shares.into_iter().max_by_key(|share| share.0).map(|share| share.1)
}

#[cfg(test)]
mod tests;
