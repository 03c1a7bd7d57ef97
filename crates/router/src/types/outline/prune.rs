//! Leaves out of the text what says nothing, and what only says again what a control's name does.

use waypost_core::{Role, text};

use super::Node;
use crate::types::ElementInfo;

/// Whether `c` is in a private-use area, where icon fonts keep their glyphs.
fn is_icon_code(c: char) -> bool {
    matches!(c, '\u{e000}'..='\u{f8ff}' | '\u{f0000}'..)
}

fn drop_icon_codes(name: &mut String) {
    if name.contains(is_icon_code) {
        *name = name.replace(is_icon_code, " ").split_whitespace().collect::<Vec<_>>().join(" ");
    }
}

/// Whether `whole` holds all the words of `part` in a row, or is a path that ends in it.
fn has_words(whole: &str, part: &str) -> bool {
    let (whole, part) = (text::fold(whole), text::fold(part));
    !part.is_empty()
        && (text::word_spans(&whole, text::bare(&part)).next().is_some()
            || whole.rsplit(['/', '\\']).next() == Some(&part))
}

impl Node {
    /// Whether it only shows its name.
    fn is_label(&self) -> bool {
        self.is_plain() && !self.info.standing.is_actionable
    }

    /// Whether it shows nothing but its name, though it may take clicks.
    fn is_plain(&self) -> bool {
        let info = &self.info;
        matches!(info.role, Role::Text | Role::Heading | Role::Image | Role::Group)
            && !info.more_below
            && self.children.is_empty()
            && (info.states.is_empty() && info.value.is_none() || !info.standing.is_actionable)
    }

    /// Whether it is a label that adds nothing to `holder`. A group's name is a tooltip, such as a path.
    fn repeats(&self, holder: &ElementInfo) -> bool {
        let name = &self.info.name;
        // A page calls all that is inside a control clickable.
        (self.is_label() || self.is_plain() && holder.standing.is_actionable)
            && (has_words(&holder.name, name)
                || holder.value.as_ref().is_some_and(|value| has_words(value, name))
                || self.info.role == Role::Group
                    && holder.standing.is_actionable
                    && has_words(name, &holder.name))
    }

    /// Whether it is the label beside `control`.
    fn names(&self, control: &ElementInfo) -> bool {
        self.is_label()
            && self.info.role == Role::Text
            && control.standing.is_actionable
            && text::bare(&text::fold(&control.name)) == text::bare(&text::fold(&self.info.name))
    }

    /// Whether the text reads as well with its children in its place.
    fn is_wrapper(&self) -> bool {
        let Self { info, children } = self;
        if info.source.reads_pixels() || info.more_below {
            return false;
        }
        let is_bare = info.name.is_empty() && info.value.as_ref().is_none_or(String::is_empty);
        match info.role {
            Role::ListItem => {
                let holds_one = matches!(&children[..], [only] if only.info.standing.is_actionable);
                is_bare && holds_one && info.states.is_empty()
            }
            _ if info.standing.is_actionable => false,
            // GTK calls a box that wraps its items a table.
            Role::Table => {
                is_bare && !children.iter().any(|it| it.is_cell() || it.info.role == Role::Row)
            }
            Role::Window | Role::Dialog | Role::Menu | Role::Row | Role::Tree => false,
            Role::Document | Role::Canvas | Role::Terminal | Role::ProgressBar => false,
            _ => {
                is_bare
                    || info.value.is_none() && children.iter().any(|it| it.info.name == info.name)
            }
        }
    }

    /// The nodes that stand for this one.
    fn pruned(mut self) -> Vec<Node> {
        drop_icon_codes(&mut self.info.name);
        let (mut children, info) = (prune(std::mem::take(&mut self.children)), &mut self.info);
        // A dialog's message may well be a part of its title.
        if !matches!(info.role, Role::Window | Role::Dialog | Role::Document) {
            children.retain(|it| !it.repeats(info));
        }
        if info.standing.is_actionable {
            children.retain(|it| it.info.role != Role::Canvas || !it.is_blank());
            // An unnamed row or button is known by its one label.
            let has_one_label = matches!(&children[..], [only] if only.is_plain());
            if info.name.is_empty() && !info.role.takes_value() && has_one_label {
                info.name = children.remove(0).info.name;
            }
        }
        self.children = children;
        if self.is_wrapper() { self.children } else { vec![self] }
    }
}

pub(super) fn prune(nodes: Vec<Node>) -> Vec<Node> {
    let mut kept: Vec<Node> = Vec::new();
    for node in nodes.into_iter().flat_map(Node::pruned) {
        kept.pop_if(|last| last.names(&node.info));
        // A box's label comes after it. Any other text that follows its twin is a thing of its own.
        let is_box = |it: &&Node| matches!(it.info.role, Role::Checkbox | Role::Radio);
        if !kept.last().filter(is_box).is_some_and(|last| node.names(&last.info)) {
            kept.push(node);
        }
    }
    kept
}
