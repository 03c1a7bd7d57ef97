//! All that one look at a target has found.

use std::collections::HashMap;
use std::sync::Arc;

use waypost_core::matcher::{Hit, Layer, MatchInput};
use waypost_core::selector::Ref;
use waypost_core::{
    Capture, Element, Error, ErrorCode, Point, Rect, Role, Scope, States, Window, WindowId,
    WindowKind, ancestors,
};

use crate::{Region, Surface, classify};

#[derive(Default)]
pub(crate) struct Scene {
    pub(crate) scope: Scope,
    /// Every window on the screen, topmost first.
    pub(crate) stack: Vec<Window>,
    /// The scope's windows that count only after a miss, and only through their tree.
    pub(crate) aside: Vec<WindowId>,
    /// The accessibility tree, which classifies and vetoes even when another engine is forced.
    pub(crate) tree: Vec<Element>,
    /// Why there is no tree, if it was refused or failed.
    pub(crate) tree_error: Option<Error>,
    /// The candidates of every engine so far, without duplicates.
    pub(crate) elements: Vec<Element>,
    pub(crate) layers: Vec<Layer>,
    pub(crate) regions: Vec<Region>,
    pub(crate) capture: Option<Arc<Capture>>,
    /// Other apps' windows over the scope, and what each hides. Known once there is a picture.
    pub(crate) covers: Vec<(Window, Rect)>,
    pub(crate) refs: HashMap<Ref, usize>,
    pub(crate) loading: bool,
    pub(crate) truncated: bool,
    /// Whether hidden elements can match.
    pub(crate) hidden: bool,
    /// Whether its icons have been named.
    pub(crate) icons_seen: bool,
    pub(crate) hits: Vec<Hit>,
}

impl Scene {
    pub(crate) fn field(&self) -> MatchInput<'_> {
        MatchInput {
            elements: &self.elements,
            layers: &self.layers,
            windows: &self.scope.windows,
            refs: &self.refs,
            hidden: self.hidden,
        }
    }

    pub(crate) fn window(&self, id: Option<WindowId>) -> &Window {
        self.scope.windows.iter().find(|window| Some(window.id) == id).unwrap_or(&self.scope.window)
    }

    /// The scope's topmost window at `point`.
    pub(crate) fn window_at(&self, point: Point) -> Option<&Window> {
        self.scope.windows.iter().find(|window| window.frame.union(window.bounds).contains(point))
    }

    /// Whether no other window of the scope is over the element's centre.
    pub(crate) fn is_on_top(&self, element: &Element) -> bool {
        self.window_at(element.bounds.center())
            .is_none_or(|top| top.id == self.window(element.window).id)
    }

    /// The element of `hit`, cut down to the matched words where they are a part of a line.
    pub(crate) fn element_of(&self, hit: &Hit) -> Element {
        let element = &self.elements[hit.index];
        Element { bounds: hit.part.unwrap_or(element.bounds), ..element.clone() }
    }

    /// The class of the smallest region that holds `element`.
    pub(crate) fn surface_of(&self, element: &Element) -> Option<Surface> {
        let own = self.regions.iter().filter(|region| Some(region.window) == element.window);
        // A button that lies over a canvas is still read through the tree.
        let explained = element.source == waypost_core::Engine::Tree
            && !element.role.is_generic()
            && !element.is(States::TRUNCATED);
        let holding = own.filter(|region| region.bounds.contains(element.bounds.center()));
        let smallest =
            holding.rev().min_by_key(|region| region.bounds.area()).map(|region| region.surface);
        if explained { Some(Surface::HealthyTree) } else { smallest.or_else(|| self.surface()) }
    }

    pub(crate) fn surface(&self) -> Option<Surface> {
        classify::largest(&self.regions, self.scope.window.id)
    }

    pub(crate) fn remedy(&self) -> Option<String> {
        self.tree_error
            .as_ref()
            .filter(|error| error.code == ErrorCode::PermissionDenied)
            .map(|error| error.message.clone())
    }

    /// The open menu or modal dialog that takes all input, and its place among the windows.
    pub(crate) fn blocker(&self) -> Option<(usize, &Window)> {
        let modal = |window: &Window| {
            window.modal
                || self.tree.iter().any(|root| {
                    root.parent.is_none()
                        && root.window == Some(window.id)
                        && root.is(States::MODAL)
                })
        };
        let windows = || self.scope.windows.iter().enumerate();
        // A submenu does not block the menu that it hangs from.
        windows()
            .rfind(|(_, window)| window.kind == WindowKind::Menu)
            .or_else(|| windows().find(|(_, window)| modal(window)))
    }

    /// Works out each element's layer.
    pub(crate) fn relayer(&mut self) {
        let blocker = self.blocker();
        let blocked: Vec<_> = blocker
            .map_or(&[][..], |(place, _)| &self.scope.windows[place + 1..])
            .iter()
            .map(|window| Some(window.id))
            .collect();
        let in_page = self.elements.iter().rposition(|element| {
            element.parent.is_some()
                && element.role == Role::Dialog
                && element.is(States::MODAL)
                && element.is_showing()
        });
        let layer = |(index, element): (usize, &Element)| {
            let parent = element.parent.and_then(|parent| self.elements.get(parent));
            // With a menu open, its bar still takes clicks.
            let in_bar = blocker.is_some_and(|(_, window)| window.kind == WindowKind::Menu)
                && parent.is_some_and(|parent| parent.role == Role::MenuBar);
            let under_page_dialog = in_page.is_some_and(|dialog| {
                let same_page = self.elements[dialog].source == element.source
                    && self.elements[dialog].is(States::WEB) == element.is(States::WEB);
                same_page
                    && index != dialog
                    && !ancestors(&self.elements, index).any(|above| above == dialog)
            });
            match () {
                () if !element.is_showing() && !element.is(States::OFFSCREEN) => Layer::Hidden,
                () if blocked.contains(&element.window) && !in_bar || under_page_dialog => {
                    Layer::Blocked
                }
                () if element.window.is_some_and(|id| self.aside.contains(&id)) => Layer::Aside,
                () if element.is(States::OFFSCREEN) => Layer::Offscreen,
                () => Layer::Front,
            }
        };
        self.layers = self.elements.iter().enumerate().map(layer).collect();
    }

    /// What the scene shows, to tell whether it has changed. Focus and hover do not count.
    pub(crate) fn signature(elements: &[Element]) -> u64 {
        use std::hash::{DefaultHasher, Hash, Hasher};
        let mut hasher = DefaultHasher::new();
        for element in elements.iter().filter(|element| element.is_showing()) {
            (element.role, &element.name, &element.value, element.states - States::FOCUSED)
                .hash(&mut hasher);
            (!element.source.reads_pixels()).then_some(element.bounds).hash(&mut hasher);
        }
        hasher.finish()
    }
}
