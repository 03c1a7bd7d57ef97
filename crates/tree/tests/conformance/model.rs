//! A synthetic app, which `uia.rs` and `ax.rs` each present through their seam.

use std::marker::PhantomData;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use waypost_core::{Element, Hints, Reading, Rect, Scope, TreeEngine, Window, WindowKind};

use crate::cases::{Scene, Stage, patience};

/// A node's control type and its AX role.
pub type Kind = (&'static str, &'static str);

pub const APP: Kind = ("", "AXApplication");
pub const WINDOW: Kind = ("Window", "AXWindow");
pub const GROUP: Kind = ("Pane", "AXGroup");
pub const SCROLLER: Kind = ("Pane", "AXScrollArea");
pub const BUTTON: Kind = ("Button", "AXButton");
pub const CHECKBOX: Kind = ("CheckBox", "AXCheckBox");
pub const FIELD: Kind = ("Edit", "AXTextField");
pub const SLIDER: Kind = ("Slider", "AXSlider");
pub const PAGE: Kind = ("Document", "AXWebArea");
pub const TABLE: Kind = ("DataGrid", "AXTable");
pub const CELL: Kind = ("DataItem", "AXCell");

/// The main window's node. A window's node number is its id too.
pub const MAIN: usize = 1;

#[derive(Clone, Debug, Default)]
pub struct Node {
    pub kind: Kind,
    pub name: String,
    pub id: String,
    pub value: String,
    pub bounds: Rect,
    pub parent: usize,
    pub children: Vec<usize>,
    pub checked: bool,
    pub disabled: bool,
    pub focused: bool,
    pub secret: bool,
    /// It reports success for every action, and does nothing.
    pub inert: bool,
    pub gone: bool,
    /// Its container leaves it out until it is asked for.
    pub virtualised: bool,
    /// A cell's column and row.
    pub position: Option<(i32, i32)>,
    /// The selected UTF-16 units of its value.
    pub selection: std::ops::Range<usize>,
}

impl Node {
    pub fn units(&self, range: impl std::slice::SliceIndex<[u16], Output = [u16]>) -> String {
        String::from_utf16_lossy(&self.value.encode_utf16().collect::<Vec<_>>()[range])
    }

    /// Each unit is four wide.
    pub fn place(&self, units: std::ops::Range<usize>) -> [f64; 4] {
        [self.bounds.x + 4 * units.start as i32, self.bounds.y, 4 * units.len() as i32, 20]
            .map(f64::from)
    }
}

#[derive(Default)]
pub struct App {
    pub nodes: Vec<Node>,
    pub denied: bool,
    pub hung: bool,
    /// Its actions happen and then time out, as when one opens a modal dialog.
    pub blocks: bool,
    pub chromium: bool,
    /// How many more reads miss the page, once it has been asked for.
    pub waking: Option<usize>,
    pub wake_requests: usize,
    pub presses: Vec<String>,
    /// The node that each call across the process boundary was about.
    pub calls: Vec<usize>,
    pub timeout: Duration,
}

impl App {
    /// Adds a node below those already in `parent`.
    pub fn add(&mut self, parent: usize, kind: Kind, name: &str) -> usize {
        let (index, above) = (self.nodes.len(), &mut self.nodes[parent]);
        let bounds =
            Rect::new(above.bounds.x, above.bounds.y + 20 * above.children.len() as i32, 100, 20);
        above.children.push(index);
        self.nodes.push(Node { kind, name: name.into(), bounds, parent, ..Node::default() });
        index
    }

    pub fn with(
        &mut self,
        parent: usize,
        kind: Kind,
        name: &str,
        change: impl FnOnce(&mut Node),
    ) -> usize {
        let index = self.add(parent, kind, name);
        change(&mut self.nodes[index]);
        index
    }

    pub fn node(&mut self, name: &str) -> &mut Node {
        self.nodes.iter_mut().find(|node| node.name == name).unwrap()
    }

    /// The children that the app admits to.
    pub fn children(&self, index: usize) -> Vec<usize> {
        let shown = |node: &Node| {
            !node.gone && !node.virtualised && (node.kind != PAGE || self.waking == Some(0))
        };
        self.nodes[index]
            .children
            .iter()
            .copied()
            .filter(|&child| shown(&self.nodes[child]))
            .collect()
    }

    /// The node that was added last among those at a point.
    pub fn hit(&self, point: waypost_core::Point) -> usize {
        self.nodes.iter().rposition(|node| node.bounds.contains(point) && !node.gone).unwrap_or(0)
    }

    pub fn press(&mut self, index: usize) {
        let node = &mut self.nodes[index];
        node.checked ^= !node.inert;
        self.presses.push(node.name.clone());
    }

    pub fn write(&mut self, index: usize, value: String) {
        if !self.nodes[index].inert {
            self.nodes[index].value = value;
        }
    }

    pub fn wake(&mut self) {
        self.waking = Some(3);
        self.wake_requests += 1;
    }

    pub fn tick(&mut self) {
        self.waking = self.waking.map(|left| left.saturating_sub(1));
    }

    fn of(scene: Scene) -> Self {
        let mut app =
            Self { nodes: vec![Node { kind: APP, ..Node::default() }], ..Self::default() };
        let frame = Rect::new(-900, -40, 300, 200);
        app.with(0, WINDOW, "Conformance", |it| it.bounds = frame);
        let group = app.with(MAIN, GROUP, "", |it| it.bounds = frame);
        match scene {
            Scene::Canvas => {}
            Scene::Soup => _ = (0..8).fold(group, |parent, _| app.add(parent, GROUP, "")),
            Scene::Asleep => {
                let page = app.with(group, PAGE, "Page", |it| it.bounds = frame);
                app.add(page, BUTTON, "Save");
                app.chromium = true;
            }
            _ => {
                app.with(group, BUTTON, "Save", |it| it.id = "save-button".into());
                app.with(group, BUTTON, "Delete", |it| it.disabled = true);
                app.with(group, CHECKBOX, "Wrap", |it| it.checked = true);
                app.with(group, CHECKBOX, "Stuck", |it| it.inert = true);
                app.with(group, FIELD, "Email", |it| it.value = "ada@example.org".into());
                app.with(group, FIELD, "Frozen", |it| (it.value, it.inert) = ("old".into(), true));
                app.with(group, FIELD, "Secret", |it| {
                    (it.value, it.secret) = ("hunter2".into(), true)
                });
            }
        }
        match scene {
            Scene::Palette => {
                let palette =
                    app.with(0, WINDOW, "Palette", |it| it.bounds = Rect::new(40, 40, 120, 60));
                app.add(palette, BUTTON, "Apply");
            }
            _ => app.denied = scene == Scene::Denied,
        }
        app
    }
}

/// The app, shared by a test and its engines' threads.
#[derive(Clone)]
pub struct Shared(Arc<Mutex<App>>);

impl Shared {
    pub fn lock(&self) -> MutexGuard<'_, App> {
        self.0.lock().unwrap()
    }

    /// Counts a call about `node`. It fails with `timeout` or `gone` as the real system's would.
    pub fn call<E>(&self, node: usize, timeout: E, gone: E) -> Result<MutexGuard<'_, App>, E> {
        let mut app = self.lock();
        app.calls.push(node);
        if app.hung {
            let wait = app.timeout;
            drop(app);
            std::thread::sleep(wait);
            return Err(timeout);
        }
        if app.nodes[node].gone { Err(gone) } else { Ok(app) }
    }
}

/// A way to present the app.
pub trait Seam {
    fn engine(app: Shared) -> Arc<dyn TreeEngine>;
}

pub struct Modelled<S>(pub Shared, PhantomData<S>);

impl<S: Seam> Modelled<S> {
    /// One reading by a new engine.
    pub async fn read(&self, hints: Hints) -> (Arc<dyn TreeEngine>, Reading) {
        let engine = self.engine();
        let reading = engine.read(&self.scope(), &hints, patience()).await.unwrap();
        (engine, reading)
    }

    pub async fn perform(
        &self,
        element: &Element,
        action: waypost_core::Action,
    ) -> waypost_core::Result<waypost_core::Performed> {
        self.engine().perform(&self.scope(), element, &action, patience()).await
    }
}

impl<S: Seam> Stage for Modelled<S> {
    fn open(scene: Scene) -> Self {
        Self(Shared(Arc::new(Mutex::new(App::of(scene)))), PhantomData)
    }

    fn engine(&self) -> Arc<dyn TreeEngine> {
        S::engine(self.0.clone())
    }

    fn scope(&self) -> Scope {
        let app = self.0.lock();
        let window = |(index, node): (usize, &Node)| {
            let mut window = Window::default();
            (window.id, window.pid, window.title) = (index as u64, Some(7), node.name.clone());
            (window.bounds, window.frame, window.elevated) = (node.bounds, node.bounds, app.denied);
            window.kind = if index == MAIN { WindowKind::Normal } else { WindowKind::Dialog };
            window.active = index == MAIN;
            window
        };
        let windows: Vec<_> = app
            .nodes
            .iter()
            .enumerate()
            .rev()
            .filter(|it| it.1.kind == WINDOW)
            .map(window)
            .collect();
        Scope { window: windows.last().unwrap().clone(), windows, pages: Vec::new() }
    }

    fn remove_save(&mut self) {
        self.0.lock().node("Save").gone = true;
    }

    fn add_cycle(&mut self) {
        let form = self.0.lock().node("Save").parent;
        self.0.lock().with(form, GROUP, "Loop", |it| it.children.push(form));
    }

    fn hang(&mut self) {
        self.0.lock().hung = true;
    }

    fn presses(&mut self) -> Vec<String> {
        self.0.lock().presses.clone()
    }
}
