//! Reads a subtree with all calls pipelined, and hidden subtrees left out.

mod overflow;
pub(super) mod range;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::{Mutex, PoisonError};

use atspi::{Role as Native, State};
use futures_util::future::{BoxFuture, OptionFuture, join_all};
use waypost_core::{Hints, Rect, Role};

use super::bus::Toolkit;
use super::cache::Cache;
use super::node::{Facts, Node, StateBits, native_role};
use super::object::{Object, Reference};
use super::trail::Trail;
use super::{browsers, gtk3, gtk4, office, swing, webkit};

/// The most nodes, and the deepest nesting, that one reading takes.
const MAX_NODES: usize = 50_000;
pub(super) const MAX_DEPTH: usize = 128;
/// A view that makes its children on demand is not listed beyond this: Calc's sheet claims
/// 2,147,483,647, and hangs when asked for them.
const MAX_MANAGED_CHILDREN: i32 = 1_000;
/// The characters of a value that a reading holds.
const VALUE_PREVIEW: i32 = 500;
/// The same for a terminal, whose newest lines come last.
const TERMINAL_SCREEN: i32 = 20_000;
const LABELLED_BY: u32 = 2;

pub(super) struct Walk<'a> {
    pub(super) toolkit: Toolkit,
    /// The part of the screen that the windows take.
    pub(super) area: Rect,
    pub(super) hints: &'a Hints,
    pub(super) cache: Cache,
    /// Guards against cycles, and against a menu that shows up below its bar and as a window.
    pub(super) seen: Mutex<HashSet<String>>,
    pub(super) trail: &'a Trail,
}

/// The text that a field shows, if it has any of its own.
pub(super) async fn shown_text(object: &Object) -> Option<String> {
    let text = object.text(VALUE_PREVIEW).await?.replace('\u{fffc}', "");
    (!text.trim().is_empty()).then_some(text)
}

/// What the toolkit says of `object` beyond its role and name, such as a web element's `tag`.
pub(super) async fn object_attributes(object: &Object) -> BTreeMap<String, String> {
    let listed: HashMap<String, String> =
        object.call("Accessible.GetAttributes", &()).await.unwrap_or_default();
    let filled = listed.into_iter().filter(|(_, value)| !value.is_empty());
    filled
        .map(|(key, value)| {
            (if key == "placeholder-text" { "placeholder".into() } else { key }, value)
        })
        .collect()
}

pub(super) async fn first_child(object: &Object) -> Option<Object> {
    object.follow(&object.call("Accessible.GetChildAtIndex", &0).await.ok()?)
}

/// The handle of the label that the toolkit says is `object`'s.
pub(super) async fn label_of(object: &Object) -> Option<String> {
    let relations: Vec<(u32, Vec<Reference>)> =
        object.call("Accessible.GetRelationSet", &()).await.ok()?;
    let (_, labels) = relations.into_iter().find(|(kind, _)| *kind == LABELLED_BY)?;
    Some(object.follow(labels.first()?)?.handle())
}

async fn selected_name(holder: &Object) -> Option<String> {
    let chosen = holder.call::<Reference, _>("Selection.GetSelectedChild", &0).await.ok()?;
    holder.follow(&chosen)?.get("Accessible.Name").await.ok()
}

/// The name of the chosen option of a `<select>`, whose only child is its list.
async fn chosen_option(select: &Object) -> Option<String> {
    match selected_name(&first_child(select).await?).await {
        None => selected_name(select).await,
        name => name,
    }
}

impl Walk<'_> {
    /// Whether the node limit has left something out.
    pub(super) fn is_full(&self) -> bool {
        self.seen.lock().unwrap_or_else(PoisonError::into_inner).len() >= MAX_NODES
    }

    fn is_showing(&self, states: StateBits) -> bool {
        // GTK 4.8 sets SHOWING on windows alone.
        states.has(if self.toolkit == Toolkit::Gtk4 { State::Visible } else { State::Showing })
    }

    /// The facts of `object`, unless it is gone or hidden and not wanted.
    pub(super) async fn facts(&self, object: &Object) -> Option<Facts> {
        let wanted = |states: StateBits| {
            let is_scrolled_out = states.has(State::Visible) && !states.has(State::Showing);
            if let Some(memo) = &object.memo
                && is_scrolled_out
                && browsers::is_page(self.toolkit, object)
            {
                memo.note_scrolled_out(object);
            }
            !states.has(State::Defunct) && (self.hints.hidden || self.is_showing(states))
        };
        let is_sure = |it: &&Facts| {
            !(it.states.is_empty()
                || browsers::may_be_wrapper(self.toolkit, it.states)
                || it.role == Native::Viewport
                    && gtk3::may_be_scrolled_far(self.toolkit, it.states))
        };
        if let Some(facts) = self.cache.facts(object).filter(is_sure) {
            return wanted(facts.states).then(|| facts.clone());
        }
        let mut states =
            StateBits::new(&object.call::<Vec<u32>, _>("Accessible.GetState", &()).await.ok()?);
        if webkit::is_wrapper(object, states).await
            || gtk3::may_be_scrolled_far(self.toolkit, states) && gtk3::is_viewport(object).await
            || browsers::may_be_wrapper(self.toolkit, states)
                && browsers::wraps_shown(object, self.area).await
        {
            states.insert(State::Visible);
            states.insert(State::Showing);
        }
        if !wanted(states) {
            return None;
        }
        let (role, name, count) = tokio::join!(
            object.call::<u32, _>("Accessible.GetRole", &()),
            object.get("Accessible.Name"),
            object.get("Accessible.ChildCount")
        );
        let role = native_role(role.ok()?);
        let name: String = name.unwrap_or_default();
        // GTK 3 logs a warning for each question about text that a cell does not have.
        let textless = role == Native::TableCell && name.is_empty() && {
            let interfaces = object.call::<Vec<String>, _>("Accessible.GetInterfaces", &()).await;
            interfaces.is_ok_and(|all| all.iter().all(|it| it != "org.a11y.atspi.Text"))
        };
        Some(Facts {
            states,
            role,
            name,
            description: None,
            child_count: count.ok(),
            has_text: !textless,
        })
    }

    /// Where the toolkit says that `object` is. Swing's bridge misplaces a window, but not the root
    /// pane that fills it.
    pub(super) async fn extents(&self, object: &Object, depth: usize) -> Option<Rect> {
        if self.toolkit == Toolkit::Swing && depth == 0 {
            return first_child(object).await?.extents(self.toolkit.coordinates()).await;
        }
        object.extents(self.toolkit.coordinates()).await
    }

    /// The children of `object`, and whether more lie below those that show; `None` when there are too
    /// many or too deep to read.
    async fn children(
        &self,
        object: &Object,
        facts: &Facts,
        depth: usize,
    ) -> Option<(Vec<Node>, bool)> {
        let count = match facts.child_count {
            Some(count) => count,
            None => object.get("Accessible.ChildCount").await.unwrap_or(0),
        };
        let managed = facts.states.has(State::ManagesDescendants);
        if count == 0 || self.toolkit == Toolkit::Swing && swing::is_open_menu(facts) {
            return Some(Default::default());
        } else if let Some(next) = self.trail.after(object).filter(|_| depth < MAX_DEPTH) {
            return Some((self.node(next.clone(), depth + 1).await.into_iter().collect(), false));
        } else if count < 0
            || depth >= MAX_DEPTH
            || count > if managed { MAX_MANAGED_CHILDREN } else { MAX_NODES as i32 }
        {
            return None;
        }
        let mut objects = match self.cache.children(object, count) {
            Some(objects) => objects,
            None => object.children().await.ok()?,
        };
        // ATK names a child in another process only when it is asked for that one.
        if objects.is_empty() && count == 1 {
            objects.extend(first_child(object).await);
        }
        if let Some(memo) = &object.memo {
            memo.note_children(object, &objects);
        }
        // Firefox may show the children of what it calls scrolled out.
        let memo = object.memo.as_ref().filter(|_| self.toolkit == Toolkit::Chromium);
        let read = |child: &Object| {
            let is_out = memo.is_some_and(|memo| memo.is_still_out(child));
            OptionFuture::from((!is_out).then(|| self.node(child.clone(), depth + 1)))
        };
        let nodes: Vec<_> =
            join_all(objects.iter().map(read)).await.into_iter().map(Option::flatten).collect();
        let next = nodes.iter().rposition(Option::is_some).and_then(|last| objects.get(last + 1));
        let nodes: Vec<_> = nodes.into_iter().flatten().collect();
        let has_more = match nodes.last().zip(next) {
            Some((last, next)) if Box::pin(self.lies_below(facts, last, next)).await => true,
            _ => overflow::has_bar_with_more(&nodes).await,
        };
        Some((nodes, has_more))
    }

    /// What a field holds, or the text of a node that keeps it out of its name.
    async fn value(&self, object: &Object, facts: &Facts) -> Option<String> {
        let unnamed_text =
            facts.name.is_empty() && facts.has_text && self.toolkit != Toolkit::Chromium;
        match facts.role() {
            _ if facts.role == Native::PasswordText => None,
            Role::Slider | Role::SpinButton | Role::ProgressBar => {
                Box::pin(range::shown_value(object, facts, self.toolkit)).await
            }
            Role::Combobox if browsers::is_page(self.toolkit, object) => {
                match shown_text(object).await {
                    None if !facts.states.has(State::Editable) => chosen_option(object).await,
                    text => text.or(Some(String::new())),
                }
            }
            // Its name is its choice too, unless the app has given it one.
            Role::Combobox if matches!(self.toolkit, Toolkit::Atk | Toolkit::Swing) => {
                selected_name(object).await.filter(|name| !name.is_empty())
            }
            Role::Textbox => object.text(VALUE_PREVIEW).await,
            Role::Terminal => object.text(TERMINAL_SCREEN).await,
            Role::Text | Role::Heading | Role::Cell | Role::ListItem if unnamed_text => {
                object.text(VALUE_PREVIEW).await
            }
            Role::Group if unnamed_text && facts.role == Native::Section => {
                object.text(VALUE_PREVIEW).await
            }
            _ => None,
        }
    }

    async fn label(&self, object: &Object, facts: &Facts) -> Option<String> {
        // A combo box is named after its choice in GTK 3 and Qt 5.
        if !(facts.role() == Role::Combobox
            || facts.name.is_empty()
                && (facts.role().takes_value() || facts.role() == Role::Checkbox))
        {
            return None;
        }
        label_of(object).await
    }

    async fn attributes(&self, object: &Object, facts: &Facts) -> BTreeMap<String, String> {
        let mut attributes = BTreeMap::new();
        if self.hints.attributes || facts.name.is_empty() && facts.role() == Role::Textbox {
            attributes = object_attributes(object).await;
        }
        if self.hints.attributes
            && let Ok(id) = object.get::<String>("Accessible.AccessibleId").await
        {
            attributes.entry("id".into()).or_insert(id);
        }
        if facts.role == Native::DocumentWeb {
            for key in ["URI", "DocURL"] {
                attributes.extend(
                    object
                        .call::<String, _>("Document.GetAttributeValue", &key)
                        .await
                        .ok()
                        .filter(|url| !url.is_empty())
                        .map(|url| ("url".into(), url)),
                );
            }
        }
        attributes.retain(|_, value| !value.is_empty());
        attributes
    }

    pub(super) fn node(&self, object: Object, depth: usize) -> BoxFuture<'_, Option<Node>> {
        Box::pin(async move {
            let mut facts = self.facts(&object).await?;
            if self.is_full()
                || !self.seen.lock().unwrap_or_else(PoisonError::into_inner).insert(object.handle())
            {
                return None;
            }
            if self.toolkit == Toolkit::Gtk4 {
                gtk4::drop_type_name(&mut facts);
            }
            browsers::mend_facts(self.toolkit, &object, &mut facts);
            // An icon button's tooltip is the only name that it has.
            if facts.name.is_empty() && facts.description.is_none() && facts.role().is_control() {
                facts.description = object.get("Accessible.Description").await.ok();
            }
            // GTK 3 calls every cell of a table showing, and gives those out of view no place.
            let is_cell = facts.role == Native::TableCell
                && matches!(self.toolkit, Toolkit::Atk | Toolkit::Office);
            let place_and_children = async {
                let extents = self.extents(&object, depth);
                if self.toolkit != Toolkit::Gtk4 && !is_cell || self.hints.hidden {
                    return tokio::join!(extents, self.children(&object, &facts, depth));
                }
                // GTK 4.8 calls a page that was never shown VISIBLE; only its empty extents tell.
                match extents.await {
                    Some(nowhere) if nowhere.is_empty() => {
                        (Some(nowhere), Some(Default::default()))
                    }
                    extents => (extents, self.children(&object, &facts, depth).await),
                }
            };
            let ((extents, children), value, label, mut attributes) = tokio::join!(
                place_and_children,
                self.value(&object, &facts),
                self.label(&object, &facts),
                self.attributes(&object, &facts),
            );
            let is_nowhere = is_cell && extents.is_some_and(|it| it.is_empty());
            let (showing, truncated) =
                (self.is_showing(facts.states) && !is_nowhere, children.is_none());
            let (children, has_more) = children.unwrap_or_default();
            attributes.extend(
                has_more.then(|| (waypost_core::Element::MORE_BELOW.into(), "true".into())),
            );
            let mut node = Node {
                object,
                facts,
                extents,
                showing,
                value,
                label,
                attributes,
                children,
                truncated,
                satisfied_probes: Vec::new(),
                unlisted: None,
                text_ranges: Vec::new(),
            };
            if matches!(node.facts.role(), Role::Table | Role::Tree) {
                if node.truncated && node.showing {
                    Box::pin(self.add_rows(&mut node, depth)).await;
                }
                Box::pin(self.add_cells(&mut node)).await;
            } else if self.hints.text_ranges {
                node.text_ranges = Box::pin(self.text_ranges(&node)).await;
            }
            if webkit::owns(&node.object) {
                Box::pin(webkit::mend(&mut node)).await;
            } else if self.toolkit == Toolkit::Gtk4 {
                gtk4::mend(&mut node).await;
            } else if self.toolkit == Toolkit::Office && self.trail.after(&node.object).is_none() {
                Box::pin(office::mend(&mut node)).await;
            } else if self.toolkit == Toolkit::Swing {
                swing::mend(&mut node);
            } else if self.toolkit == Toolkit::Atk {
                gtk3::mend(&mut node);
            }
            Some(node)
        })
    }
}
