//! Chooses an option of a drop-down list, from that list alone, and closes the list again.
//!
//! Toolkits rarely say which list belongs to which box. So the list is whatever lies inside the box
//! in the tree, or has come into view since just before the box was opened.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::Duration;

use waypost_core::{
    Chord, Element, Engine, ErrorCode, Hints, Key, Rect, Role, Selector, States, WindowId,
};

use super::Transaction;
use super::click::commit_click;
use super::focus::keyboard;
use super::keyboard::FocusWitness;
use super::pipeline::{Ready, ready_by};
use crate::locate::{self, CANDIDATES, Look, LookOptions, Query};
use crate::refs;
use crate::runtime::Call;
use crate::scene::Scene;
use crate::types::{Failure, Result};
use crate::wait::{Backoff, Control, Needs};

/// How long a list that is open gets to show the option: it may be fetching its entries.
const FILLING: Duration = Duration::from_secs(2);
/// How long a list gets to close by itself, and then after Escape.
const CLOSING: Duration = Duration::from_millis(600);

/// What the window showed before the list opened.
pub(super) struct Closed {
    /// The handle of the box.
    owner: String,
    windows: Vec<WindowId>,
    handles: HashSet<String>,
    /// Where each name was, since a page may make new objects for old things.
    places: HashMap<String, Vec<Rect>>,
}

/// All that the tree and, for a page, the DOM show.
pub(super) async fn look_around(call: &Call, control: &Control) -> Result<Look> {
    let mut look = locate::survey(call, &Hints::default(), LookOptions::of(call)).await?;
    if control.element.is(States::WEB) && look.options.allows(Engine::Dom) {
        locate::read_dom(call, &mut look, &Hints::default()).await?;
    }
    Ok(look)
}

impl Closed {
    pub(super) async fn note(call: &Call, control: &Control) -> Result<Arc<Self>> {
        let scene = look_around(call, control).await?.scene;
        let shown = || scene.elements().iter().chain(scene.tree()).filter(|it| it.is_showing());
        let mut places: HashMap<String, Vec<Rect>> = HashMap::new();
        shown().for_each(|it| places.entry(it.name.clone()).or_default().push(it.bounds));
        Ok(Arc::new(Self {
            owner: control.element.handle.clone(),
            windows: scene.stack.iter().filter(|it| !it.hidden).map(|it| it.id).collect(),
            handles: shown().map(|it| it.handle.clone()).collect(),
            places,
        }))
    }

    fn is_new(&self, element: &Element) -> bool {
        let was_there = |places: &Vec<Rect>| places.iter().any(|it| it.iou(element.bounds) > 0.5);
        element.is_showing()
            && !element.source.reads_pixels()
            && !self.handles.contains(&element.handle)
            && !self.places.get(&element.name).is_some_and(was_there)
    }

    /// Whether the element at `index` is a part of the list.
    fn holds(&self, scene: &Scene, index: usize) -> bool {
        let element = &scene.elements()[index];
        let is_item = matches!(element.role, Role::ListItem | Role::MenuItem);
        let is_new_list =
            |it: &Element| matches!(it.role, Role::List | Role::Menu) && self.is_new(it);
        let in_box = scene.ancestors(index).any(|it| it.handle == self.owner);
        element.window.is_some_and(|id| !self.windows.contains(&id))
            || scene.ancestors(index).any(is_new_list)
            // The box's own text is new when it changes, and is no option.
            || if in_box { is_item } else { element.handle != self.owner && self.is_new(element) }
    }

    /// The entries of the list, or `None` when it is not open.
    fn entries(&self, scene: &Scene) -> Option<Vec<Element>> {
        let all = scene.elements().iter().enumerate();
        let parts: Vec<_> = all
            .filter(|(at, it)| it.is_showing() && self.holds(scene, *at))
            .map(|(_, it)| it)
            .collect();
        let is_item =
            |it: &&&Element| matches!(it.role, Role::ListItem | Role::MenuItem | Role::Cell);
        let has_window = scene.scope.windows.iter().any(|it| !self.windows.contains(&it.id));
        let is_open = has_window
            || parts.iter().any(|it| is_item(&it) || matches!(it.role, Role::List | Role::Menu));
        is_open
            .then(|| parts.iter().filter(is_item).take(CANDIDATES).map(|&it| it.clone()).collect())
    }

    /// Waits up to `patience` until the list is open, or closed, and says whether it is open.
    pub(super) async fn wait(
        &self,
        call: &Call,
        control: &Control,
        open: bool,
        patience: Duration,
    ) -> bool {
        let mut backoff = Backoff::new(call.deadline.share(50).capped(patience));
        loop {
            let is_open =
                look_around(call, control).await.is_ok_and(|it| self.entries(&it.scene).is_some());
            if is_open == open || !backoff.sleep().await {
                return is_open;
            }
        }
    }

    /// Closes the list if it stays open for `patience`. Escape goes out only then: otherwise it
    /// would cancel the dialog around the box.
    pub(super) async fn close(&self, call: &Call, owner: &Ready, patience: Duration) {
        let control = &owner.control;
        if !self.wait(call, control, false, patience).await {
            return;
        }
        let mut keyboard = keyboard(call, owner, FocusWitness::None);
        keyboard.release();
        let pressed = keyboard.chord(Chord::plain(Key::Escape)).await;
        if pressed.is_err() || self.wait(call, control, false, CLOSING).await {
            call.note("the list was left open");
        }
    }
}

/// The failure for a list that lacks `option`, with the list's own entries as its candidates.
async fn no_such_option(
    call: &Call,
    control: &Control,
    closed: &Closed,
    option: &str,
) -> Result<Failure> {
    let look = look_around(call, control).await?;
    let name = &control.element.name;
    let Some(entries) = closed.entries(&look.scene) else {
        let why = format!("{control} was clicked, and showed no list with the option {option:?}");
        return Ok(Failure::new(ErrorCode::NotFound, why));
    };
    let failure =
        Failure::new(ErrorCode::NotFound, format!("the list {name:?} has no option {option:?}"));
    Ok(Failure { candidates: refs::describe(call, &look.scene, &entries).await, ..failure })
}

/// Clicks `option` in the list that has been opened since `closed`. The list is closed afterwards,
/// whether or not it had the option.
pub(super) async fn pick(
    transaction: &mut Transaction<'_>,
    owner: &Ready,
    closed: &Arc<Closed>,
    option: &str,
) -> Result<()> {
    let (call, control, list) = (transaction.call, &owner.control, closed.clone());
    closed.wait(call, control, true, FILLING).await;
    let query = Query::new(call, Selector::literal(option)).await?;
    let query = query.among(move |scene, index| list.holds(scene, index));
    let (patience, deadline) = (call.deadline.share(40).capped(FILLING), call.deadline.share(80));
    let failure = match ready_by(transaction, &query, Needs::OPTION, patience, deadline).await {
        Ok(item) => {
            commit_click(call, &item).await?;
            closed.close(call, owner, CLOSING).await;
            return Ok(());
        }
        Err(failure) if failure.code == ErrorCode::NotFound => {
            no_such_option(call, control, closed, option).await.unwrap_or(failure)
        }
        Err(failure) => failure,
    };
    closed.close(call, owner, Duration::ZERO).await;
    Err(failure)
}
