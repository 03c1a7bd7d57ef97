//! Works out how readily input reaches each element: what dialogs and menus block, what is out of
//! view, and what only a lagging tree reports.

use waypost_core::matcher::Layer;
use waypost_core::{Element, Engine, Role, States, Window, WindowId, WindowKind, ancestors, role};

use super::Scene;

fn opens_popup(element: &Element) -> bool {
    matches!(element.role, Role::Menu | Role::MenuItem | Role::Combobox)
}

impl Scene {
    /// The open menu or modal dialog that takes all input.
    pub(crate) fn blocker(&self) -> Option<&Window> {
        let is_modal = |window: &&Window| {
            let is_its_root = |it: &&Element| it.parent.is_none() && it.window == Some(window.id);
            window.modal || self.tree.iter().filter(is_its_root).any(|root| root.is(States::MODAL))
        };
        // The lowest menu counts, since a submenu does not block the menu that it hangs from.
        let menu = self.scope.windows.iter().rfind(|window| window.kind == WindowKind::Menu);
        menu.or_else(|| self.scope.windows.iter().find(is_modal))
    }

    /// Whether the element is in a page whose DOM was read, and yet only the tree reports it.
    fn is_outranked(&self, element: &Element) -> bool {
        let centre = element.bounds.center();
        element.source == Engine::Tree
            && element.is(States::WEB)
            && element.window == Some(self.scope.window.id)
            && self.dom_areas.iter().any(|page| page.contains(centre))
            && !self.dom_holes.iter().any(|frame| frame.contains(centre))
    }

    /// Whether it is a part of a page's drop-down list or menu that may belong to the dialog at
    /// `dialog`. Those are often drawn outside it: they come later in the page, or hold the focus.
    fn is_in_popup_of(&self, index: usize, dialog: usize) -> bool {
        let is_popup = |it: &Element| {
            let role = role::squash(&it.native_role);
            it.is(States::WEB) && (it.role == Role::Menu || role == "listbox" || role == "option")
        };
        let lineage = std::iter::once(index).chain(ancestors(&self.elements, index));
        let Some(popup) = lineage.filter(|&at| is_popup(&self.elements[at])).last() else {
            return false;
        };
        let holds = |at: usize| at == popup || ancestors(&self.elements, at).any(|it| it == popup);
        index > dialog
            || self
                .elements
                .iter()
                .rposition(|it| it.is(States::FOCUSED) && it.role != Role::Document)
                .is_some_and(holds)
    }

    /// Whether the element at `index` is a menu or a drop-down list, or lies in one.
    pub(crate) fn is_in_menu(&self, index: usize) -> bool {
        let mut lineage = std::iter::once(index).chain(ancestors(&self.elements, index));
        lineage.any(|at| opens_popup(&self.elements[at]))
    }

    /// The window in whose tree a menu is open that has no window of its own. sway lists no popups.
    pub(crate) fn unlisted_menu(&self) -> Option<WindowId> {
        let is_open_item = |it: &&Element| {
            let parent = it.parent.and_then(|parent| self.elements.get(parent));
            let is_item =
                matches!(it.role, Role::MenuItem | Role::List) && parent.is_some_and(opens_popup);
            (is_item || it.is(States::MISPLACED)) && it.is_showing() && !it.is(States::WEB)
        };
        let natives = self.scope.windows.iter().filter(|it| it.hides_popups());
        natives
            .filter(|it| matches!(it.kind, WindowKind::Normal | WindowKind::Dialog))
            .map(|it| it.id)
            .find(|&id| self.elements.iter().filter(is_open_item).any(|it| it.window == Some(id)))
    }

    pub(super) fn update_layers(&mut self) {
        let blocker = self.blocker();
        let below_blocker = self.scope.windows.iter().skip_while(|it| Some(*it) != blocker).skip(1);
        let blocked: Vec<_> = below_blocker.map(|window| Some(window.id)).collect();
        let menu_is_open = blocker.is_some_and(|window| window.kind == WindowKind::Menu);
        let inner_dialog = self.elements.iter().rposition(|element| {
            element.parent.is_some()
                && element.role == Role::Dialog
                && element.is(States::MODAL)
                && element.is_showing()
        });
        let unlisted_menu = self.unlisted_menu();
        let layer = |(index, element): (usize, &Element)| {
            let parent = element.parent.and_then(|parent| self.elements.get(parent));
            // With a menu open, its bar still takes clicks.
            let in_bar = menu_is_open && parent.is_some_and(|it| it.role == Role::MenuBar);
            let under_inner_dialog = inner_dialog.is_some_and(|at| {
                let dialog = &self.elements[at];
                // A page's dialog blocks only its page, and the app's own blocks that too.
                let is_reached = if dialog.is(States::WEB) {
                    dialog.source == element.source && element.is(States::WEB)
                } else {
                    !element.source.reads_pixels()
                };
                is_reached
                    && dialog.window == element.window
                    && index != at
                    && !ancestors(&self.elements, index).any(|above| above == at)
                    && !self.is_in_popup_of(index, at)
            });
            let under_unlisted_menu = unlisted_menu.is_some()
                && element.window == unlisted_menu
                && !element.source.reads_pixels()
                && !self.is_in_menu(index);
            if !element.is_showing() && !element.is(States::OFFSCREEN) {
                Layer::Hidden
            } else if blocked.contains(&element.window) && !in_bar
                || under_inner_dialog
                || under_unlisted_menu
            {
                Layer::Blocked
            } else if element.window.is_some_and(|id| self.is_aside(id)) {
                Layer::Aside
            } else if self.is_outranked(element) {
                Layer::Outranked
            } else if element.is(States::OFFSCREEN) {
                Layer::Offscreen
            } else {
                Layer::Front
            }
        };
        self.layers = self.elements.iter().enumerate().map(layer).collect();
    }
}
