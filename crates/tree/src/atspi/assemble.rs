//! Turns a toolkit's nodes into elements: true bounds, true visibility, and names.

use std::collections::HashMap;

use atspi::Role as Native;
use waypost_core::{Element, Engine, Rect, Role, States, Surface, Window, WindowId, WindowKind};

use super::bus::Toolkit;
use super::node::Node;
use super::placement::Placement;
use super::wayland;

/// What a node takes from its ancestors.
#[derive(Clone, Copy)]
struct Context {
    parent: Option<usize>,
    /// The parent's extents, as the toolkit reports them.
    outer: Rect,
    window: WindowId,
    /// Set if that is a native Wayland window.
    surface: Option<Surface>,
    placement: Placement,
    /// How far `placement` has been shifted to make up for a forgotten menu bar.
    shift: (i32, i32),
    /// The part of the screen that the ancestors let show.
    clip: Rect,
    /// Whether an ancestor scrolls.
    scrolls: bool,
    /// Whether an ancestor opens its children in a window of their own.
    pops_up: bool,
    inherited: States,
}

pub(super) struct Assembly<'a> {
    pub(super) toolkit: Toolkit,
    pub(super) windows: &'a [Window],
    pub(super) keep_hidden: bool,
    pub(super) elements: &'a mut Vec<Element>,
}

fn names_by_handle(node: &Node, names: &mut HashMap<String, String>) {
    if node.facts.role() == Role::Text {
        names.insert(node.object.handle(), node.facts.name.clone());
    }
    node.children.iter().for_each(|child| names_by_handle(child, names));
}

/// Sets the name and value: the toolkit's name, else a label, the text, or the tooltip.
fn name(element: &mut Element, node: &Node, toolkit: Toolkit, labels: &HashMap<String, String>) {
    let label =
        node.label.as_ref().and_then(|handle| labels.get(handle)).filter(|label| !label.is_empty());
    // Each child of a web node stands in its text as U+FFFC.
    let text = node.value.as_ref().map(|text| text.replace('\u{fffc}', ""));
    let own = &node.facts.name;
    if node.unlisted.is_some() {
        (element.name, element.value) = (own.clone(), text);
    } else if element.role.takes_value()
        || matches!(element.role, Role::Terminal | Role::ProgressBar)
    {
        let chosen = element.role == Role::Combobox
            && !element.is(States::WEB)
            && toolkit != Toolkit::Office;
        element.value = text.or_else(|| chosen.then(|| own.clone()));
        element.name = label.unwrap_or(own).clone();
    } else {
        element.name = label.cloned().or(text).unwrap_or_else(|| own.clone()).trim().into();
    }
    if element.name.is_empty() && element.role.is_control() {
        let fallback = element.attribute("placeholder").or(node.facts.description.as_deref());
        element.name = fallback.unwrap_or_default().into();
    }
}

impl Assembly<'_> {
    /// Adds the top-level `node`, which `window` shows.
    pub(super) fn add_window(&mut self, node: &Node, window: &Window, placement: Placement) {
        let mut labels = HashMap::new();
        names_by_handle(node, &mut labels);
        let (outer, inherited) = (Rect::default(), States::empty());
        let placement = match window.surface {
            Some(surface) if surface.buffer.is_none() => {
                wayland::below_shadow(placement, node, window)
            }
            _ => placement,
        };
        let context = Context {
            surface: window.surface,
            parent: None,
            outer,
            window: window.id,
            placement,
            shift: (0, 0),
            clip: window.bounds,
            scrolls: false,
            pops_up: false,
            inherited,
        };
        self.add(node, context, &labels);
    }

    fn popups(&self) -> impl Iterator<Item = &Window> {
        self.windows.iter().filter(|it| matches!(it.kind, WindowKind::Menu | WindowKind::Popup))
    }

    /// Corrects the placement at the nodes where a toolkit's coordinates change their meaning.
    fn place(&self, node: &Node, context: &mut Context) {
        let (extents, outer) = (node.extents.unwrap_or_default(), context.outer);
        let mut popups = self.popups();
        let mut popup = None;
        let fills_parent = (extents.width, extents.height) == (outer.width, outer.height);
        match node.facts.role {
            // LibreOffice 7 forgets the native menu bar above its own widgets.
            Native::RootPane if fills_parent => {
                context.shift = (outer.x - extents.x, outer.y - extents.y);
                context.placement = context.placement.shifted(context.shift.0, context.shift.1);
            }
            // The GTK widgets that it embeds in its own, such as Font Size, know where they are.
            _ if fills_parent
                && context.shift != (0, 0)
                && (extents.x - outer.x, extents.y - outer.y) == context.shift =>
            {
                context.placement = context.placement.shifted(-context.shift.0, -context.shift.1);
                context.shift = (0, 0);
            }
            // Chromium reports its frame in logical pixels and its pages in physical ones.
            Native::DocumentWeb if self.toolkit == Toolkit::Chromium => {
                context.placement = match context.surface.is_some() {
                    false => Placement::TRUE,
                    true if context.inherited.contains(States::WEB) => context.placement,
                    true => Placement::filling(extents, context.placement.apply(outer)),
                }
            }
            Native::PopupMenu | Native::Menu if self.toolkit == Toolkit::Gtk4 => {
                match popups
                    .find_map(|window| Some((window, context.placement.popover(extents, window)?)))
                {
                    Some((window, placement)) => {
                        (popup, context.placement) = (Some(window), placement)
                    }
                    None => context.inherited |= States::MISPLACED,
                }
            }
            // GTK 4.18 gives a popover no role, but nearly its true place, outside its button.
            _ if self.toolkit == Toolkit::Gtk4
                && node.facts.role() == Role::Group
                && context.parent.is_some_and(|at| self.elements[at].role == Role::Button)
                && !extents.is_empty()
                && extents.share_inside(outer) < 0.5 =>
            {
                popup = popups.find(|it| context.placement.apply(extents).iou(it.bounds) > 0.5);
                context.inherited.set(States::MISPLACED, popup.is_none());
            }
            // An open menu hangs below its bar or box in the tree, but has its own window.
            _ if context.pops_up
                && self.toolkit != Toolkit::Gtk4
                && !matches!(node.facts.role(), Role::Button | Role::Textbox) =>
            {
                let bounds = context.placement.apply(extents);
                popup = popups.find(|window| bounds.share_inside(window.bounds) > 0.9);
            }
            _ => {}
        }
        if let Some(window) = popup.filter(|window| window.id != context.window) {
            (context.window, context.clip, context.scrolls) = (window.id, window.bounds, false);
        }
    }

    /// Whether the toolkit says that `node`, at `whole`, shows where the user cannot see it.
    fn is_phantom(&self, node: &Node, role: Role, whole: Rect, context: &Context) -> bool {
        let parent = context.parent.map(|at| &self.elements[at]);
        // LibreOffice 7 has a second menu bar of no height, and Qt 5 shows a closed drop-down list.
        let is_collapsed = whole.is_empty()
            && matches!(role, Role::MenuBar | Role::List | Role::Menu)
            && node.facts.role != Native::Menu;
        // An embedded page does not know that its tab is not the chosen one.
        let is_in_other_tab = node.children.iter().any(|it| it.object.is_guest())
            && parent.is_some_and(|it| it.role == Role::Tab && !it.is(States::SELECTED));
        // What a canvas holds for screen readers has no place, so Chromium puts it in the corner.
        let is_fallback = context.inherited.contains(States::WEB)
            && parent.is_some_and(|it| it.native_role == Native::Canvas.name())
            && node.extents.is_some_and(|it| (it.x, it.y) == (context.outer.x, context.outer.y));
        is_collapsed || is_in_other_tab || is_fallback
    }

    /// `OFFSCREEN` if `node` can be scrolled to, `HIDDEN` if not, and neither if it shows.
    fn visibility(&self, node: &Node, role: Role, whole: Rect, context: &Context) -> States {
        let is_clipped = whole.intersection(context.clip).is_none();
        let is_phantom = self.is_phantom(node, role, whole, context);
        if context.inherited.contains(States::HIDDEN) || is_phantom {
            return States::HIDDEN;
        } else if node.showing && (whole.is_empty() || !is_clipped) {
            return States::empty();
        }
        // A tab holds its page, which shows only while the tab is chosen.
        let is_shut = context.parent.is_some_and(|parent| {
            matches!(self.elements[parent].role, Role::Tab | Role::MenuItem | Role::Combobox)
        });
        // Qt calls the rows that are out of view invisible.
        let is_qt_row = self.toolkit == Toolkit::Qt && matches!(role, Role::Cell | Role::ListItem);
        // Any element of a page may scroll, and does not say so.
        let is_scrolled_away = is_clipped || context.inherited.contains(States::WEB);
        let is_reachable = context.scrolls
            && (node.facts.states.has(atspi::State::Visible) || is_qt_row)
            && !is_shut
            && (matches!(self.toolkit, Toolkit::Atk | Toolkit::Office) || !whole.is_empty())
            && (node.showing || is_scrolled_away);
        if is_reachable || node.unlisted.is_some() { States::OFFSCREEN } else { States::HIDDEN }
    }

    fn add(&mut self, node: &Node, mut context: Context, labels: &HashMap<String, String>) {
        self.place(node, &mut context);
        let iframe =
            node.facts.role == Native::InternalFrame && context.inherited.contains(States::WEB);
        let role = if iframe { Role::Group } else { node.facts.role() };
        let whole = context.placement.apply(node.extents.unwrap_or_default());
        let visible = whole.intersection(context.clip);
        let mut states =
            node.facts.states() | context.inherited | self.visibility(node, role, whole, &context);
        if states.intersects(States::HIDDEN | States::OFFSCREEN)
            && !self.keep_hidden
            && node.satisfied_probes.is_empty()
        {
            return;
        }
        states.set(States::TRUNCATED, node.truncated);
        // Qt 5 calls the chosen tab focused, wherever the focus is.
        if self.toolkit == Toolkit::Qt && role == Role::Tab && states.contains(States::FOCUSED) {
            states |= States::SELECTED;
        }
        if node.facts.role == Native::DocumentWeb {
            states |= States::WEB;
        }
        // ATK calls an item that opens a submenu a menu.
        let opens_menu = node.facts.role == Native::Menu
            && !node.facts.name.is_empty()
            && self.toolkit != Toolkit::Gtk4
            && !states.contains(States::WEB);
        let mut element = Element::new(
            Engine::Tree,
            if opens_menu { Role::MenuItem } else { role },
            "",
            visible.unwrap_or(whole),
        );
        element.native_role = node.facts.role.name().into();
        element.states = states;
        element.attributes = node.attributes.clone();
        element.parent = context.parent;
        element.window = Some(context.window);
        element.handle = node.unlisted.clone().unwrap_or_else(|| node.object.handle());
        element.satisfied_probes.clone_from(&node.satisfied_probes);
        name(&mut element, node, self.toolkit, labels);
        let index = self.elements.len();
        let text_ranges = node.text_ranges.iter().filter(|_| element.holds_text());
        let text_ranges: Vec<_> = text_ranges
            .map(|(run, extents)| {
                run.clone().element(&element, index, context.placement.apply(*extents))
            })
            .collect();
        context.parent = Some(index);
        self.elements.push(element);
        self.elements.extend(text_ranges);

        context.outer = node.extents.unwrap_or(context.outer);
        // GTK 4 disables a control without telling the label inside it.
        let passed_on =
            if role.is_control() && role != Role::Tab { States::DISABLED } else { States::empty() };
        context.inherited = states & (States::HIDDEN | States::WEB | States::MISPLACED | passed_on);
        context.pops_up |= matches!(role, Role::Menu | Role::MenuItem | Role::Combobox);
        // What sway's unlisted popover holds is left to the pixels, which know its place.
        if states.contains(States::MISPLACED) && context.surface.is_some_and(|it| !it.lists_popups)
        {
            context.inherited |= States::HIDDEN;
        }
        if context.surface.is_some()
            && node.facts.role == Native::Menu
            && self.toolkit != Toolkit::Gtk4
        {
            let others = self.popups().filter(|it| it.id != context.window || !opens_menu);
            if let Some(fitted) = wayland::popup(wayland::content(node), context.placement, others)
            {
                context.placement = fitted;
            }
        }
        let scrolls = matches!(role, Role::ScrollArea | Role::Document)
            || matches!(role, Role::Table | Role::List | Role::Tree)
                && !states.contains(States::WEB);
        // Qt 5 gives a scroll area no role of its own, but no Qt widget paints outside its parent.
        if (scrolls || self.toolkit == Toolkit::Qt && role == Role::Group) && !whole.is_empty() {
            (context.clip, context.scrolls) = (visible.unwrap_or_default(), true);
        }
        node.children.iter().for_each(|child| self.add(child, context, labels));
    }
}
