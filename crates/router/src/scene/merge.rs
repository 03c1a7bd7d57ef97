//! Adds what was seen in pixels to a scene, so that each thing on the screen is in it once.

use waypost_core::{Element, Engine, Rect, Role, States, text};
use waypost_vision::controls::LOOKS_DISABLED;

use super::Scene;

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

fn take_probes(keeper: &mut Element, from: &Element) {
    keeper.satisfied_probes.extend(
        from.satisfied_probes
            .iter()
            .filter(|proof| !keeper.satisfied_probes.contains(proof))
            .cloned()
            .collect::<Vec<_>>(),
    );
}

impl Scene {
    /// Whether another window hides a part of the line, which may then say more than was read.
    pub(super) fn is_cut_off(&self, seen: &Element, window: u64) -> bool {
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
    /// `has_match` says that the selector matches something already.
    pub(crate) fn merge_pixels(&mut self, found: Vec<Element>, has_match: bool) {
        let found = self.reconcile(found);
        self.add_painted(found, has_match);
        self.update_layers();
    }

    /// Takes over painted elements from an earlier scene, where they were reconciled already.
    pub(crate) fn keep_painted(&mut self, painted: Vec<Element>) {
        self.add_painted(painted, false);
        self.update_layers();
    }

    pub(super) fn add_painted(&mut self, found: Vec<Element>, has_match: bool) {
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
            let same = |node: &Element| {
                if !node.source.reads_pixels() {
                    return accounts_for(node, &seen);
                }
                node.bounds.iou(seen.bounds) > 0.5
                    || text::fold(&node.name) == text::fold(&seen.name)
            };
            if let Some(index) = (0..known)
                .filter(|&index| under(&self.elements[index]) && same(&self.elements[index]))
                .min_by_key(|&index| self.elements[index].bounds.area())
            {
                take_probes(&mut self.elements[index], &seen);
                continue;
            }
            let hosts = || {
                self.elements[..known]
                    .iter()
                    .chain(&self.tree)
                    .filter(|node| under(node) && !node.source.reads_pixels())
            };
            // What the user wrote in a document is no rival to a control that already matches.
            if hosts()
                .any(|host| host.is(States::PASSWORD) || host.is(States::EDITABLE) && has_match)
            {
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
            let looks_disabled = seen.attribute(LOOKS_DISABLED).is_some()
                && !hosts().any(|host| host.role.is_control());
            let disabled = looks_disabled || hosts().any(|host| host.is(States::DISABLED));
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
            seen.role = control.filter(|_| !seen.is_recognised()).unwrap_or(seen.role);
            self.elements.push(seen);
        }
    }
}
