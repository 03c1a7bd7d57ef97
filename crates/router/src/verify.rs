//! Watches for an action's effect. The action has happened, so nothing here fails the call.

use std::time::Duration;

use waypost_core::{Capture, Deadline, Element, Hints, Rect, Scope, Window, WindowKind};

use crate::call::Call;
use crate::scene::Scene;
use crate::{Effect, sight};

/// How long an app that has handled the input gets to show something.
const SHOWING: Duration = Duration::from_millis(350);
/// How long it gets to report a state that is expected.
const READING_BACK: Duration = Duration::from_millis(1500);
const MOST_CONTROLS: usize = 500;
const POLL: Duration = Duration::from_millis(25);

/// How things were just before an action.
pub(crate) struct Before {
    scope: Scope,
    windows: Vec<Window>,
    capture: Option<Capture>,
    /// The pixels that count.
    watched: Vec<Rect>,
    tree: Option<u64>,
}

fn lasting(mut windows: Vec<Window>) -> Vec<Window> {
    windows.retain(|window| window.kind != WindowKind::Tooltip);
    windows.iter_mut().for_each(|window| window.active = false);
    windows.sort_by_key(|window| window.id);
    windows
}

impl Call {
    /// Notes how `scene` looks now. If the pointer moves, the pixels of controls do not count: their
    /// hover fades in and out, and the tree tells what else happens to them.
    pub(crate) async fn before(&self, scene: &Scene, pointer_moves: bool) -> Before {
        let area = sight::extent(&scene.scope);
        let capture = self.grab(area).await.ok();
        let windows = lasting(self.desktop(|desktop| desktop.windows()).await.unwrap_or_default());
        let tree = (!scene.tree.is_empty()).then(|| Scene::signature(&scene.tree));
        let lit = scene.elements.iter().filter(|element| {
            pointer_moves
                && element.is_showing()
                && element.role.is_control()
                && !element.role.takes_value()
                && !element.source.reads_pixels()
        });
        let windows_bounds = scene.scope.windows.iter().map(|window| window.bounds).collect();
        let watched = lit
            .take(MOST_CONTROLS)
            .fold(windows_bounds, |rest, control| sight::cut(rest, control.bounds.grow(4)));
        Before { scope: scene.scope.clone(), windows, capture, watched, tree }
    }

    /// Waits until the app has handled the input so far, and gives the time to watch after that.
    async fn handled(&self, scope: &Scope, watch: Duration) -> Deadline {
        let _ = self.ensure_drivable(&scope.window, self.deadline.share(70)).await;
        self.deadline.capped(watch)
    }

    async fn looks_different(&self, before: &Before) -> bool {
        if self
            .desktop(|desktop| desktop.windows())
            .await
            .is_ok_and(|now| lasting(now) != before.windows)
        {
            return true;
        }
        let Some(then) = &before.capture else { return false };
        self.grab(then.area)
            .await
            .is_ok_and(|now| before.watched.iter().any(|&area| now.differs_within(then, area)))
    }

    /// Whether anything differs from `before`.
    pub(crate) async fn effect(&self, before: &Before) -> Effect {
        let patience = self.handled(&before.scope, SHOWING).await;
        loop {
            if self.looks_different(before).await {
                return Effect::Changed;
            }
            if let Some(then) = before.tree
                && let Ok(mut now) =
                    self.engines.tree.read(&before.scope, &Hints::default(), self.deadline).await
            {
                crate::merge::name_controls(&mut now.elements);
                if !now.truncated && Scene::signature(&now.elements) != then {
                    return Effect::Changed;
                }
            }
            if patience.expired() {
                return Effect::NoneSeen;
            }
            tokio::time::sleep(POLL).await;
        }
    }

    /// The element as it is now, where its engine can tell.
    pub(crate) async fn refreshed(&self, scope: &Scope, element: &Element) -> Option<Element> {
        let holder = self.engines.watcher(element)?;
        holder.refresh(scope, element, self.deadline).await.ok()
    }

    /// Reads `element` again until `expected` holds, and gives how it was last seen.
    pub(crate) async fn read_back(
        &self,
        scope: &Scope,
        element: &Element,
        expected: impl Fn(&Element) -> bool,
    ) -> Option<Element> {
        let patience = self.handled(scope, READING_BACK).await;
        loop {
            let now = self.refreshed(scope, element).await?;
            if expected(&now) || patience.remaining() <= POLL {
                return Some(now);
            }
            tokio::time::sleep(POLL).await;
        }
    }
}
