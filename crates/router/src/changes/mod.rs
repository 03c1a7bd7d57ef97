//! Follows an action for its caller: says when input begins, and afterwards what changed.

mod compare;

use std::any::Any;
use std::sync::Arc;
use std::time::Duration;

use waypost_core::{Element, Engine, Hints, Rect, Role, Window, WindowKind};

use crate::call::{Call, bounded};
use crate::scene::Scene;
use crate::{Reply, Result, Surface, Waypost, sight};

pub use compare::{Change, ChangeKind};

/// How long a window that keeps changing is given to come to rest.
const SETTLING: Duration = Duration::from_millis(800);
/// The most changes that one reply lists.
const MOST: usize = 500;

/// What the caller wants to know about each action.
#[derive(Clone, Default)]
pub(crate) struct Watch {
    changes: bool,
    on_input: Option<Arc<dyn Fn() -> Result<()> + Send + Sync>>,
}

impl Watch {
    /// Tells the caller that input is about to go out. Its failure holds the input back.
    pub(crate) fn announce(&self) -> Result<()> {
        self.on_input.as_ref().map_or(Ok(()), |on_input| on_input())
    }
}

fn blind(scene: &Scene) -> Vec<Rect> {
    let regions = scene.regions.iter().filter(|region| region.surface != Surface::HealthyTree);
    regions.map(|region| region.bounds).collect()
}

/// The windows of `stack` that `other` lacks, but for those whose elements `scene` lists.
fn strangers(stack: &[Window], other: &[Window], scene: &Scene) -> Vec<Element> {
    let counts = |window: &&Window| {
        matches!(window.kind, WindowKind::Normal | WindowKind::Dialog)
            && other.iter().all(|known| known.id != window.id)
            && scene.scope.windows.iter().all(|own| own.id != window.id)
    };
    let element = |it: &Window| Element::new(Engine::Tree, Role::Window, &it.title, it.bounds);
    stack.iter().filter(counts).map(element).collect()
}

impl Call {
    /// The tree and, where it is blind, the DOM and a picture. Text is read only if that changes.
    async fn view(&mut self) -> Result<Scene> {
        let mut scene = self.survey(&Hints::default()).await?;
        let is_blind = !blind(&scene).is_empty();
        if self.via == Some(Engine::Dom) || self.via.is_none() && is_blind {
            self.read_dom(&mut scene, &Hints::default()).await?;
        }
        if is_blind || self.via.is_some_and(Engine::reads_pixels) {
            let _ = self.picture(&mut scene).await;
        }
        Ok(scene)
    }

    /// Keeps how the window looks before the call's first input, if changes are wanted.
    pub(crate) async fn keep_baseline(&mut self) {
        if self.watch.changes && self.baseline.is_none() {
            let kept = (self.deadline, self.route.clone(), self.notes.clone(), self.surface);
            self.deadline = self.deadline.share(40);
            self.baseline = Some(Box::pin(self.view()).await.ok());
            (self.deadline, self.route, self.notes, self.surface) = kept;
        }
    }

    /// The window once two looks agree; with no elements if it has closed.
    async fn settled(&mut self, then: &Scene) -> Result<Scene> {
        let (patience, mut last) = (self.deadline.share(50).capped(SETTLING), None);
        loop {
            let stack = self.desktop(|desktop| desktop.windows()).await?;
            if stack.iter().all(|window| window.id != then.scope.window.id || window.hidden) {
                return Ok(Scene { stack, ..Scene::default() });
            }
            let scene = self.view().await?;
            let signature = Some(Scene::signature(&scene.elements));
            if signature == last && !scene.loading || patience.expired() {
                return Ok(scene);
            }
            last = signature;
            tokio::time::sleep(sight::FRAMES).await;
        }
    }

    /// Adds to both scenes the painted text that lies where their pictures differ.
    async fn read_repainted(&mut self, then: &mut Scene, now: &mut Scene) -> Result<()> {
        let (Some(old), Some(new)) = (then.capture.clone(), now.capture.clone()) else {
            return Ok(());
        };
        let forced = self.via.is_some_and(Engine::reads_pixels);
        // Text that another window has come to hide is not gone.
        let covers: Vec<_> = then.covers.iter().chain(&now.covers).map(|cover| cover.1).collect();
        let repainted = |area: Rect| new.differs_within(&old, area);
        for scene in [then, now] {
            let mut areas = if forced { vec![sight::extent(&scene.scope)] } else { blind(scene) };
            areas.retain(|&area| repainted(area));
            if !areas.is_empty() && (forced || self.via.is_none()) {
                self.read_pixels(scene, 0, &areas, &Hints::default()).await?;
            }
            for text in scene.elements.iter_mut().filter(|it| it.source.reads_pixels()) {
                let covered = covers.iter().any(|cover| cover.intersection(text.bounds).is_some());
                if covered || !repainted(text.bounds) {
                    text.states |= waypost_core::States::HIDDEN;
                }
            }
        }
        Ok(())
    }

    async fn changes(&mut self, mut then: Scene) -> Result<Vec<Change>> {
        // A look at a screen that is not live raises nothing over what the action opened.
        self.engines.live = false;
        self.turn = None;
        let mut now = self.settled(&then).await?;
        if let Some(error) = now.tree_error.take().filter(|_| then.tree_error.is_none()) {
            return Err(error.into());
        } else if then.truncated || now.truncated {
            return Err(waypost_core::Error::failed("the tree is too large to compare").into());
        }
        self.read_repainted(&mut then, &mut now).await?;
        let opened = strangers(&now.stack, &then.stack, &now);
        let closed = strangers(&then.stack, &now.stack, &then);
        let mut changes: Vec<_> = (opened.iter().map(|it| Change::of(ChangeKind::Added, it)))
            .chain(closed.iter().map(|it| Change::of(ChangeKind::Removed, it)))
            .collect();
        let mut found = compare::compare(&then.elements, &now.elements);
        found.truncate(MOST + 1);
        let present: Vec<_> = found.iter().filter_map(|(_, now)| now.cloned()).collect();
        let mut described = self.describe(&now, &present).into_iter();
        changes.extend(found.into_iter().map(|(change, now)| Change {
            reference: now.and_then(|_| described.next()).map(|info| info.reference),
            ..change
        }));
        Ok(changes)
    }

    /// Adds the changes to `result` if it is an action's reply. The action has happened, so a
    /// failure here is only a note.
    pub(crate) async fn add_changes<T: Any + Send>(&mut self, result: &mut Result<T>) {
        let reply =
            result.as_mut().ok().and_then(|it| (it as &mut dyn Any).downcast_mut::<Reply>());
        let (Some(reply), Some(then)) = (reply, self.baseline.take()) else { return };
        if reply.effect.is_none() {
            return;
        }
        let changes = match then {
            Some(then) => bounded(self.deadline, Box::pin(self.changes(then))).await,
            None => Err(waypost_core::Error::timeout("reading the window beforehand").into()),
        };
        match changes {
            Ok(mut changes) => {
                if changes.len() > MOST {
                    changes.truncate(MOST);
                    reply.notes.push(format!("only the first {MOST} changes are listed"));
                }
                if !changes.is_empty() && reply.effect == Some(crate::Effect::NoneSeen) {
                    reply.effect = Some(crate::Effect::Changed);
                }
                reply.changes = Some(changes);
            }
            Err(failure) => reply.notes.push(format!("what changed is not known: {failure}")),
        }
    }
}

impl Waypost {
    /// The same router, whose actions say in [`Reply::changes`] what they changed. That costs a
    /// look at the window before each action, and two or more after it.
    #[must_use]
    pub fn changes(&self, wanted: bool) -> Self {
        Self { watch: Watch { changes: wanted, ..self.watch.clone() }, ..self.clone() }
    }

    /// The same router, which calls `on_input` before each key, click or element's action. Not
    /// stable: it is for the checkpoints of step files.
    #[doc(hidden)]
    #[must_use]
    pub fn on_input(&self, on_input: impl Fn() -> Result<()> + Send + Sync + 'static) -> Self {
        let watch = Watch { on_input: Some(Arc::new(on_input)), ..self.watch.clone() };
        Self { watch, ..self.clone() }
    }
}
