//! All that one look at a target has found, and the pure rules that work on it.
//!
//! A [`Scene`] starts from the accessibility tree, and takes in the DOM and pixels one reading at a
//! time. It keeps each thing on the screen in one list, once, with its [`Layer`]. Nothing in this
//! folder waits or asks an app anything.

pub(crate) mod classify;
pub(crate) mod controls;
pub(crate) mod describe;
pub(crate) mod diff;
mod dom;
pub(crate) mod evidence;
mod icons;
mod labels;
mod lasting;
mod layers;
mod merge;
pub(crate) mod obstacles;
mod outline;
pub(crate) mod painted_field;
pub(crate) mod prose;
mod reconcile;
mod scope;

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use waypost_core::matcher::{Hit, Layer, MatchInput};
use waypost_core::selector::Ref;
use waypost_core::{
    Capture, Deadline, Element, Engine, Error, ErrorCode, Page, Point, Probe, Rect, Role, Scope,
    States, Window, WindowId, WindowKind, ancestors, faces,
};

pub(crate) use icons::is_unnamed;
pub(crate) use labels::{field_of_label, name_controls};
pub(crate) use outline::Wanted;
pub(crate) use scope::{cut, extent, scope_of};

use crate::types::{Region, Surface};

#[derive(Clone, Default)]
pub(crate) struct Scene {
    pub(crate) scope: Scope,
    /// Every window on the screen, topmost first.
    pub(crate) stack: Vec<Window>,
    pub(crate) regions: Vec<Region>,
    pub(crate) capture: Option<Arc<Capture>>,
    /// Other apps' windows over the scope, and what each hides. Known once there is a capture.
    pub(crate) covers: Vec<(Window, Rect)>,
    /// Why there is no tree, if it was refused or failed.
    pub(crate) tree_error: Option<Error>,
    pub(crate) loading: bool,
    pub(crate) truncated: bool,
    /// Other windows of the same app. Searched only if the target has no match, and never by OCR.
    aside: Vec<WindowId>,
    /// The accessibility tree, which classifies and vetoes even when another engine is forced.
    tree: Vec<Element>,
    /// The candidates of every engine so far, without duplicates, parents first.
    elements: Vec<Element>,
    /// The layer of each of `elements`.
    layers: Vec<Layer>,
    /// The pages whose DOM has been read, and the frames in them whose DOM could not be.
    dom_areas: Vec<Rect>,
    dom_holes: Vec<Rect>,
    has_controls: bool,
}

/// The top-level web documents of `tree`.
fn pages(tree: &[Element]) -> Vec<Page> {
    let is_page = |element: &Element| {
        element.role == Role::Document && element.is(States::WEB) && element.is_showing()
    };
    let top = (0..tree.len()).filter(|&index| {
        is_page(&tree[index]) && !ancestors(tree, index).any(|above| is_page(&tree[above]))
    });
    let page = |element: &Element| Page {
        title: element.name.clone(),
        url: element.attribute("url").unwrap_or_default().into(),
        bounds: element.bounds,
    };
    top.map(|index| page(&tree[index])).collect()
}

impl Scene {
    /// A scene with no elements yet. With `whole_app`, none of the scope's windows is set aside.
    pub(crate) fn new(scope: Scope, stack: Vec<Window>, whole_app: bool) -> Self {
        let is_aside = |window: &&Window| {
            !whole_app && window.kind == WindowKind::Normal && window.id != scope.window.id
        };
        let aside = scope.windows.iter().filter(is_aside).map(|window| window.id).collect();
        Self { scope, stack, aside, ..Self::default() }
    }

    pub(crate) fn tree(&self) -> &[Element] {
        &self.tree
    }

    pub(crate) fn elements(&self) -> &[Element] {
        &self.elements
    }

    pub(crate) fn layer(&self, index: usize) -> Layer {
        self.layers.get(index).copied().unwrap_or_default()
    }

    pub(crate) fn is_aside(&self, window: WindowId) -> bool {
        self.aside.contains(&window)
    }

    /// Starts again from `tree`. Unless it `gives_candidates`, it only classifies and vetoes.
    pub(crate) fn set_tree(&mut self, mut tree: Vec<Element>, gives_candidates: bool) {
        faces::adopt(&mut tree);
        name_controls(&mut tree);
        // Another window's page is another document, whatever its size.
        for element in tree.iter_mut().filter(|element| element.is(States::WEB)) {
            if element.window.is_some_and(|id| self.is_aside(id)) {
                element.states |= States::HIDDEN;
            }
        }
        // Only its tree can tell that a popup of WPF or WinUI is a menu.
        for menu in tree.iter().filter(|it| it.role == Role::Menu && it.is(States::MODAL)) {
            let is_its = |it: &&mut Window| Some(it.id) == menu.window;
            let windows = self.scope.windows.iter_mut().filter(is_its);
            windows
                .filter(|it| it.kind == WindowKind::Popup)
                .for_each(|it| it.kind = WindowKind::Menu);
        }
        self.scope.pages = pages(&tree);
        self.elements = if gives_candidates { tree.clone() } else { Vec::new() };
        self.tree = tree;
        self.dom_areas.clear();
        // A window with no tree can still be named, to type into it or read it.
        for window in &self.scope.windows {
            if self.elements.iter().all(|element| element.window != Some(window.id)) {
                let (role, name) = match window.kind {
                    WindowKind::Normal => (Role::Window, window.title.as_str()),
                    // Its title is its app's name, and not what it says.
                    WindowKind::Tooltip => (Role::Tooltip, ""),
                    _ => (Role::Dialog, window.title.as_str()),
                };
                self.elements.push(Element {
                    window: Some(window.id),
                    ..Element::new(Engine::Tree, role, name, window.bounds)
                });
            }
        }
        self.update_layers();
    }

    /// Adds the text ranges among `reading`, each below the element that holds it.
    pub(crate) fn add_text_ranges(&mut self, reading: Vec<Element>) {
        for range in reading.into_iter().filter(|it| it.text_range.is_some()) {
            if let Some(holder) = self.elements.iter().position(|it| it.handle == range.handle) {
                self.elements.push(Element { parent: Some(holder), ..range });
            }
        }
        self.update_layers();
    }

    /// Notes that `probe` holds for the element at `index`.
    pub(crate) fn satisfy(&mut self, index: usize, probe: Probe) {
        if let Some(element) = self.elements.get_mut(index) {
            element.satisfied_probes.push(probe);
        }
    }

    /// Takes back that `probe` holds for the element at `index`.
    pub(crate) fn unsatisfy(&mut self, index: usize, probe: &Probe) {
        if let Some(element) = self.elements.get_mut(index) {
            element.satisfied_probes.retain(|it| it != probe);
        }
    }

    /// Paints out every password field that any engine has reported, but for `border` units of it.
    pub(crate) fn blank_secrets(&self, capture: &mut Capture, border: i32) {
        let fields = self.tree.iter().chain(&self.elements);
        for field in fields.filter(|field| field.is(States::PASSWORD) && field.is_showing()) {
            if self.is_on_top(field) {
                capture.blank(field.bounds.grow(-border));
            }
        }
    }

    /// What the matcher needs of the scene.
    pub(crate) fn match_input<'a>(
        &'a self,
        refs: &'a HashMap<Ref, usize>,
        hidden: bool,
        deadline: Deadline,
    ) -> MatchInput<'a> {
        let (elements, layers, windows) = (&self.elements, &self.layers, &self.scope.windows);
        MatchInput { elements, layers, windows, refs, hidden, deadline }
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

    /// The ancestors of the element at `index`, nearest first.
    pub(crate) fn ancestors(&self, index: usize) -> impl Iterator<Item = &Element> {
        ancestors(&self.elements, index).map(|above| &self.elements[above])
    }

    /// The regions that the tree does not explain.
    pub(crate) fn blind_areas(&self) -> Vec<Rect> {
        let blind = self.regions.iter().filter(|region| region.surface != Surface::HealthyTree);
        blind.map(|region| region.bounds).collect()
    }

    /// The class of the smallest region that holds `element`.
    pub(crate) fn surface_of(&self, element: &Element) -> Option<Surface> {
        // A button that lies over a canvas is still read through the tree.
        if element.source == Engine::Tree
            && !element.role.is_generic()
            && !element.is(States::TRUNCATED)
        {
            return Some(Surface::HealthyTree);
        }
        let own = self.regions.iter().filter(|region| Some(region.window) == element.window);
        let holding = own.filter(|region| region.bounds.contains(element.bounds.center()));
        let smallest = holding.rev().min_by_key(|region| region.bounds.area());
        smallest.map(|region| region.surface).or_else(|| self.surface())
    }

    /// The class that covers most of the named window.
    pub(crate) fn surface(&self) -> Option<Surface> {
        classify::largest(&self.regions, self.scope.window.id)
    }

    /// How to get the tree, when it was denied.
    pub(crate) fn remedy(&self) -> Option<String> {
        self.tree_error
            .as_ref()
            .filter(|error| error.code == ErrorCode::PermissionDenied)
            .map(|error| error.message.clone())
    }

    /// A hash of what the scene shows, to tell whether it has changed. The focus does not count.
    pub(crate) fn signature(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        for element in self.elements.iter().filter(|element| element.is_showing()) {
            (element.role, &element.name, &element.value, element.states - States::FOCUSED)
                .hash(&mut hasher);
            (!element.source.reads_pixels()).then_some(element.bounds).hash(&mut hasher);
        }
        hasher.finish()
    }
}
