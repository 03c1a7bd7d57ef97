//! Puts the engines' elements into one list, with each thing on the screen in it once.

use waypost_core::{Element, Engine, Rect, Role, States, ancestors, text};

use crate::scene::Scene;

/// How far a label may be to the left of its field, and above it, in label heights.
const LABEL_REACH: (i32, i32) = (10, 1);

/// The label that a user would take to belong to the field at `field`.
fn label_of<'a>(field: &Element, labels: &[&'a Element]) -> Option<&'a Element> {
    let gap = |label: &Element| {
        let (at, to) = (label.bounds, field.bounds);
        let (left, above) = (to.x - at.right(), to.y - at.bottom());
        let in_row = (to.y..to.bottom()).contains(&at.center().y)
            && (-2..=LABEL_REACH.0 * at.height).contains(&left);
        let on_top =
            (at.x - to.x).abs() <= at.height && (-2..=LABEL_REACH.1 * at.height).contains(&above);
        (label.window == field.window && (in_row || on_top))
            .then_some((!in_row, if in_row { left } else { above }))
    };
    labels
        .iter()
        .filter_map(|label| Some((gap(label)?, *label)))
        .min_by_key(|(gap, _)| *gap)
        .map(|(_, label)| label)
}

/// Names the controls that their toolkit left unnamed, after the one label inside or beside them.
pub(crate) fn name_controls(elements: &mut [Element]) {
    let is_label = |element: &Element| element.role == Role::Text && !element.name.is_empty();
    let mut inner: Vec<Vec<usize>> = vec![Vec::new(); elements.len()];
    for index in (0..elements.len()).filter(|&index| is_label(&elements[index])) {
        if let Some(control) =
            ancestors(elements, index).find(|&above| elements[above].role.is_control())
        {
            inner[control].push(index);
        }
    }
    let in_control: std::collections::HashSet<_> = inner.iter().flatten().collect();
    let labels: Vec<_> = elements
        .iter()
        .enumerate()
        .filter(|(index, label)| {
            is_label(label) && label.is_showing() && !in_control.contains(index)
        })
        .map(|(_, label)| label)
        .collect();
    let fields: Vec<_> = elements
        .iter()
        .filter(|element| element.role.takes_value() && element.is_showing())
        .collect();
    let mut names = Vec::new();
    for (index, element) in
        elements.iter().enumerate().filter(|(_, element)| element.name.is_empty())
    {
        let label = match inner[index][..] {
            _ if element.role.takes_value() => label_of(element, &labels).filter(|label| {
                // A label names only the nearest of the fields in its row.
                let between = Rect::from_edges(
                    label.bounds.right(),
                    label.bounds.y,
                    element.bounds.x - 2,
                    label.bounds.bottom(),
                );
                element.is_showing()
                    && fields.iter().all(|other| other.bounds.intersection(between).is_none())
            }),
            [only] if !matches!(element.role, Role::Cell | Role::ListItem) => Some(&elements[only]),
            _ => None,
        };
        names.extend(label.map(|label| (index, label.name.clone())));
    }
    for (index, name) in names {
        elements[index].name = name;
    }
}

/// Whether the structured `node` already stands for the painted `seen`.
fn accounts_for(node: &Element, seen: &Element) -> bool {
    let shows_name = node.role.is_control() && !node.role.takes_value()
        || matches!(node.role, Role::Text | Role::Heading);
    let shown = if shows_name {
        Some(&node.name)
    } else {
        node.value.as_ref().filter(|_| !node.is(States::MULTILINE) && node.role.takes_value())
    };
    let (Some(shown), read) = (
        shown.map(|shown| text::fold(shown)).filter(|shown| !shown.is_empty()),
        text::fold(&seen.name),
    ) else {
        return false;
    };
    // The tree knows the spelling better than any reader.
    read.is_empty()
        || shown.contains(&read)
        || read.contains(&shown)
        || strsim::normalized_levenshtein(&shown, &read) >= 0.5
}

fn take_proofs(keeper: &mut Element, from: &Element) {
    keeper.satisfied_probes.extend(
        from.satisfied_probes
            .iter()
            .filter(|proof| !keeper.satisfied_probes.contains(proof))
            .cloned()
            .collect::<Vec<_>>(),
    );
}

impl Scene {
    /// Adds the DOM's elements. One with a twin in the tree takes the twin's place.
    pub(crate) fn merge_dom(&mut self, found: Vec<Element>) {
        let mut twins: std::collections::HashMap<String, Vec<usize>> =
            std::collections::HashMap::new();
        for (index, node) in self
            .elements
            .iter()
            .enumerate()
            .filter(|(_, node)| node.source == Engine::Tree && node.is(States::WEB))
        {
            twins.entry(text::fold(&node.name)).or_default().push(index);
        }
        let shows_control =
            |at: &usize| self.elements[*at].role.is_control() && self.elements[*at].is_showing();
        let controls: Vec<_> = twins.values().flatten().copied().filter(shows_control).collect();
        let mut places: Vec<usize> = Vec::with_capacity(found.len());
        for mut element in found {
            let overlap = |index: usize| {
                self.elements[index].bounds.iou(element.bounds)
                    + f64::from(self.elements[index].role == element.role)
            };
            let is_twin = |&index: &usize| {
                let node = &self.elements[index];
                let nested = node
                    .bounds
                    .share_inside(element.bounds)
                    .max(element.bounds.share_inside(node.bounds))
                    > 0.8;
                node.source == Engine::Tree
                    && if node.name.is_empty() { overlap(index) > 1.8 } else { nested }
            };
            let twin = twins
                .get(&text::fold(&element.name))
                .into_iter()
                .flatten()
                .copied()
                .filter(is_twin)
                .max_by(|&a, &b| overlap(a).total_cmp(&overlap(b)))
                // The two may spell a name differently, but no two controls of a kind share a place.
                .or_else(|| {
                    let mut same = controls.iter().copied().filter(|_| element.is_showing());
                    same.find(|&at| self.elements[at].source == Engine::Tree && overlap(at) > 1.85)
                });
            element.window = element.window.or(Some(self.scope.window.id));
            match twin {
                Some(index) => {
                    self.elements[index] =
                        Element { parent: self.elements[index].parent, ..element }
                }
                None => self.elements.push(Element {
                    parent: element.parent.and_then(|parent| places.get(parent).copied()),
                    ..element
                }),
            }
            places.push(twin.unwrap_or(self.elements.len() - 1));
        }
    }

    /// Whether another window hides a part of the line, which may then say more than was read.
    fn is_cut_off(&self, seen: &Element, window: u64) -> bool {
        let reach = Rect::new(
            seen.bounds.x - seen.bounds.height / 2,
            seen.bounds.y,
            seen.bounds.width + seen.bounds.height,
            seen.bounds.height,
        );
        let above = self
            .scope
            .windows
            .iter()
            .take_while(|above| above.id != window)
            .map(|above| above.frame);
        self.covers
            .iter()
            .map(|cover| cover.1)
            .chain(above)
            .any(|cover| cover.intersection(reach).is_some())
    }

    /// Adds what a pixel engine saw, but for what is already there. The tree's word that something
    /// is disabled holds for the pixels on it, also when the tree gives no candidates.
    pub(crate) fn merge_pixels(&mut self, found: Vec<Element>) {
        let known = self.elements.len();
        for mut seen in found {
            let centre = seen.bounds.center();
            let Some(window) = self
                .window_at(centre)
                .filter(|window| window.bounds.contains(centre))
                .map(|window| window.id)
            else {
                continue;
            };
            if self.is_cut_off(&seen, window) || self.aside.contains(&window) {
                continue;
            }
            seen.window = Some(window);
            let under = |node: &Element| {
                node.window == seen.window && node.is_showing() && node.bounds.contains(centre)
            };
            let same = |node: &Element| match node.source.reads_pixels() {
                true => {
                    node.bounds.iou(seen.bounds) > 0.5
                        || text::fold(&node.name) == text::fold(&seen.name)
                }
                false => accounts_for(node, &seen),
            };
            if let Some(index) = (0..known)
                .filter(|&index| under(&self.elements[index]) && same(&self.elements[index]))
                .min_by_key(|&index| self.elements[index].bounds.area())
            {
                take_proofs(&mut self.elements[index], &seen);
                continue;
            }
            let hosts = || {
                self.elements[..known]
                    .iter()
                    .chain(&self.tree)
                    .filter(|node| under(node) && !node.source.reads_pixels())
            };
            // What the user wrote in a document is no rival to a control that already matches.
            if hosts().any(|host| {
                host.is(States::PASSWORD) || host.is(States::EDITABLE) && !self.hits.is_empty()
            }) {
                continue;
            }
            // Where the tree holds a document's text, its words are found there, and only when asked for.
            let holds_text = |host: &Element| {
                let written = host.value.as_ref().is_some_and(|text| !text.trim().is_empty());
                under(host) && host.source == Engine::Tree && host.is(States::EDITABLE) && written
            };
            if seen.source == Engine::Ocr && self.elements[..known].iter().any(holds_text) {
                continue;
            }
            let disabled = hosts().any(|host| host.is(States::DISABLED));
            let control = hosts()
                .filter(|host| host.role.is_control() && !host.role.takes_value())
                .min_by_key(|host| host.bounds.area())
                .map(|host| host.role);
            seen.parent = (0..known)
                .rev()
                .filter(|&index| {
                    under(&self.elements[index]) && !self.elements[index].source.reads_pixels()
                })
                .min_by_key(|&index| self.elements[index].bounds.area());
            seen.states.set(States::DISABLED, disabled);
            seen.role = control.unwrap_or(seen.role);
            self.elements.push(seen);
        }
    }
}
