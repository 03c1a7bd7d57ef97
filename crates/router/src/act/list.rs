//! Tells a drop-down box's list from all else in the window, and closes it again.
//!
//! Toolkits rarely say which list belongs to which box. So the list is whatever lies inside the box
//! in the tree, or has come into view since just before the box was opened.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use waypost_core::{Chord, Element, Engine, Hints, Key, Rect, Role, States, WindowId};

use super::focus::keyboard;
use super::keyboard::FocusWitness;
use super::pipeline::Ready;
use crate::locate::{self, Look, LookOptions};
use crate::runtime::Call;
use crate::scene::Scene;
use crate::types::Result;
use crate::wait::{Backoff, Control};

/// How long a list gets to close by itself, and then after Escape.
pub(super) const CLOSING: Duration = Duration::from_millis(600);
/// How many levels above its entries a list that declares no role may be.
const PLAIN_DEPTH: usize = 3;
/// How far from its box such a list may begin.
const PLAIN_GAP: i32 = 60;

/// What the window showed before the list opened.
pub(super) struct Closed {
    /// The handle of the box, and its place.
    owner: (String, Rect),
    windows: Vec<WindowId>,
    handles: HashSet<String>,
    /// Where each name was, since a page may make new objects for old things.
    places: HashMap<String, Vec<Rect>>,
    /// The handles of the texts that were first taken for the entries of a list with no roles. Later
    /// texts, such as the one that a choice brings up, are no list.
    plain_entries: OnceLock<HashSet<String>>,
    /// The list's own windows and the handles of its parts, when it was first seen open.
    first_seen: OnceLock<(Vec<WindowId>, HashSet<String>)>,
}

/// All that the tree and, for a page, the DOM show; with `hidden`, also what is out of view.
pub(super) async fn look_around(call: &Call, control: &Control, hidden: bool) -> Result<Look> {
    let hints = Hints { hidden, ..Hints::default() };
    let mut look = locate::survey(call, &hints, LookOptions::of(call)).await?;
    if control.element.is(States::WEB) && look.options.allows(Engine::Dom) {
        locate::read_dom(call, &mut look, &Hints::default()).await?;
    }
    Ok(look)
}

/// Presses Escape in the control's window, or in the list that has taken the keyboard from that.
pub(super) async fn escape(call: &Call, owner: &Ready) -> Result<()> {
    let mut keyboard = keyboard(call, owner, FocusWitness::None);
    keyboard.release();
    keyboard.chord(Chord::plain(Key::Escape)).await
}

pub(super) fn is_item(element: &Element) -> bool {
    matches!(element.role, Role::ListItem | Role::MenuItem | Role::Cell)
}

fn is_list(element: &Element) -> bool {
    matches!(element.role, Role::List | Role::Menu)
}

impl Closed {
    /// Notes what shows now. With `is_open`, lists count as not there yet.
    pub(super) async fn note(call: &Call, control: &Control, is_open: bool) -> Result<Arc<Self>> {
        let scene = look_around(call, control, false).await?.scene;
        let is_old = |it: &&Element| it.is_showing() && !(is_open && is_list(it));
        let shown = || scene.elements().iter().chain(scene.tree()).filter(is_old);
        let mut places: HashMap<String, Vec<Rect>> = HashMap::new();
        shown().for_each(|it| places.entry(it.name.clone()).or_default().push(it.bounds));
        Ok(Arc::new(Self {
            owner: (control.element.handle.clone(), control.element.bounds),
            windows: scene.stack.iter().filter(|it| !it.hidden).map(|it| it.id).collect(),
            handles: shown().map(|it| it.handle.clone()).collect(),
            places,
            plain_entries: OnceLock::new(),
            first_seen: OnceLock::new(),
        }))
    }

    fn is_new(&self, element: &Element) -> bool {
        let was_there = |places: &Vec<Rect>| places.iter().any(|it| it.iou(element.bounds) > 0.5);
        element.is_showing()
            && !element.source.reads_pixels()
            && !self.handles.contains(&element.handle)
            && !self.places.get(&element.name).is_some_and(was_there)
    }

    /// Whether the element at `index` has come with the list.
    fn has_brought(&self, scene: &Scene, index: usize) -> bool {
        let (element, (owner, _)) = (&scene.elements()[index], &self.owner);
        let is_new_list = |it: &Element| is_list(it) && self.is_new(it);
        let in_box = scene.ancestors(index).any(|it| it.handle == *owner);
        let is_scrolled_away = element.is(States::OFFSCREEN)
            && scene.ancestors(index).take(PLAIN_DEPTH).any(|it| self.is_new(it));
        element.window.is_some_and(|id| !self.windows.contains(&id))
            || scene.ancestors(index).any(is_new_list)
            // The box's own text is new when it changes, and is no option.
            || if in_box {
                is_item(element)
            } else {
                element.handle != *owner && (self.is_new(element) || is_scrolled_away)
            }
    }

    /// Whether the element at `index` is a part of the list, other than its search field.
    pub(super) fn holds(&self, scene: &Scene, index: usize) -> bool {
        let is_typed_into = |it: &Element| it.is(States::EDITABLE) && it.role.takes_value();
        let element = &scene.elements()[index];
        !is_typed_into(element)
            && (is_item(element) || !scene.ancestors(index).take(2).any(is_typed_into))
            && self.has_brought(scene, index)
    }

    /// The field that has come with the list, to filter it.
    pub(super) fn search_field<'a>(&self, scene: &'a Scene) -> Option<&'a Element> {
        let is_it = |(at, it): &(usize, &Element)| {
            it.is(States::EDITABLE)
                && matches!(it.role, Role::Textbox | Role::Combobox)
                && self.is_new(it)
                && self.has_brought(scene, *at)
        };
        scene.elements().iter().enumerate().rfind(is_it).map(|(_, it)| it)
    }

    /// The texts among `parts`, if they are a column that begins at the box.
    fn plain_entries<'a>(&self, parts: &[&'a Element]) -> Option<Vec<&'a Element>> {
        let is_text =
            |it: &&Element| it.role == Role::Text && it.is(States::WEB) && !it.name.is_empty();
        let texts: Vec<_> = parts.iter().copied().filter(is_text).collect();
        let shown = || texts.iter().filter(|it| it.is_showing());
        let near_box = self.owner.1.grow(PLAIN_GAP);
        if shown().count() < 2 || shown().all(|it| it.bounds.intersection(near_box).is_none()) {
            return None;
        }
        let first =
            self.plain_entries.get_or_init(|| texts.iter().map(|it| it.handle.clone()).collect());
        shown().any(|it| first.contains(&it.handle)).then_some(texts)
    }

    /// The entries of the list that `scene` has, or `None` when it is not open.
    pub(super) fn entries(&self, scene: &Scene) -> Option<Vec<Element>> {
        let all = scene.elements().iter().enumerate();
        let is_part =
            |(at, it): &(usize, &Element)| !it.is(States::HIDDEN) && self.holds(scene, *at);
        let parts: Vec<_> = all.filter(is_part).map(|(_, it)| it).collect();
        let has_window = scene.scope.windows.iter().any(|it| !self.windows.contains(&it.id));
        let is_declared =
            has_window || parts.iter().any(|it| it.is_showing() && (is_item(it) || is_list(it)));
        if !is_declared {
            return Some(self.plain_entries(&parts)?.into_iter().cloned().collect());
        }
        self.plain_entries.get_or_init(HashSet::new);
        // With the DOM read, the tree may add a twin of each entry that is out of view.
        let has_dom = parts.iter().any(|it| is_item(it) && it.source == Engine::Dom);
        let is_entry = |it: &&Element| is_item(it) && (!has_dom || it.source == Engine::Dom);
        Some(parts.into_iter().filter(is_entry).cloned().collect())
    }

    /// Whether the list is open, and is the one that was first seen. A choice may bring up another
    /// list or a dialog, which Escape must not be sent to.
    fn is_open(&self, scene: &Scene) -> bool {
        if self.entries(scene).is_none() {
            return false;
        }
        let windows = scene.scope.windows.iter().map(|it| it.id);
        let mut windows = windows.filter(|id| !self.windows.contains(id));
        let parts = scene.elements().iter().enumerate();
        let parts = parts.filter(|(at, it)| it.is_showing() && self.holds(scene, *at));
        let mut parts = parts.map(|(_, it)| &it.handle);
        let first = || (windows.clone().collect(), parts.clone().cloned().collect());
        match self.first_seen.get_or_init(first) {
            (own, handles) if own.is_empty() => parts.any(|it| handles.contains(it)),
            (own, _) => windows.any(|id| own.contains(&id)),
        }
    }

    /// The scene with the list open, if it opens within `patience`.
    pub(super) async fn opened(
        &self,
        call: &Call,
        control: &Control,
        patience: Duration,
    ) -> Option<Scene> {
        self.watch(call, control, true, patience).await
    }

    /// Waits up to `patience` until the list is open, or closed, and says whether it is open.
    pub(super) async fn wait(
        &self,
        call: &Call,
        control: &Control,
        open: bool,
        patience: Duration,
    ) -> bool {
        self.watch(call, control, open, patience).await.is_some()
    }

    /// Like [`Self::wait`], but gives the last scene if the list is open in it.
    async fn watch(
        &self,
        call: &Call,
        control: &Control,
        open: bool,
        patience: Duration,
    ) -> Option<Scene> {
        let mut backoff = Backoff::new(call, call.deadline.share(50).capped(patience));
        loop {
            let look = look_around(call, control, false).await;
            let scene = look.ok().map(|it| it.scene).filter(|it| self.is_open(it));
            if scene.is_some() == open || !backoff.sleep().await {
                return scene;
            }
        }
    }

    /// Closes the list if it stays open for `patience`. Escape goes out only then: otherwise it
    /// would cancel the dialog around the box.
    pub(super) async fn close(&self, call: &Call, owner: &Ready, patience: Duration) {
        let control = &owner.control;
        if self.wait(call, control, false, patience).await
            && (escape(call, owner).await.is_err()
                || self.wait(call, control, false, CLOSING).await)
        {
            call.note("the list was left open");
        }
    }
}
