//! Gets a true picture of a call's windows: raised if covered, with nothing else in it.

use std::sync::Arc;
use std::time::Duration;

use waypost_core::{Capture, Deadline, Rect, Scope, States, Window, WindowKind};

use crate::Result;
use crate::call::Call;
use crate::scene::Scene;

/// A few frames: long enough for anything that moves to have moved.
pub(crate) const FRAMES: Duration = Duration::from_millis(40);
/// How long a raised window may take to repaint, or an effect to fade in.
const REPAINT: Duration = Duration::from_millis(400);

/// The smallest rectangle around the scope's windows.
pub(crate) fn extent(scope: &Scope) -> Rect {
    scope.windows.iter().fold(Rect::default(), |all, window| all.union(window.bounds))
}

/// What is left of `pieces` outside `hole`.
pub(crate) fn cut(pieces: Vec<Rect>, hole: Rect) -> Vec<Rect> {
    pieces.into_iter().flat_map(|piece| piece.without(hole)).collect()
}

impl Call {
    /// The windows from outside the scope that hide a part of one inside it, with that part.
    async fn covers(&self, scope: &Scope, stack: &[Window]) -> Result<Vec<(Window, Rect)>> {
        let inside = |window: &Window| scope.windows.iter().any(|own| own.id == window.id);
        let mut covers = Vec::new();
        for (place, above) in
            stack.iter().enumerate().filter(|(_, window)| !window.hidden && !inside(window))
        {
            for below in stack.iter().skip(place).filter(|window| inside(window)) {
                let Some(shared) = above.frame.intersection(below.bounds) else { continue };
                // A shaped or click-through window may hide nothing.
                let hit = self.desktop(move |desktop| desktop.window_at(shared.center())).await?;
                if hit.is_some_and(|hit| hit.id != below.id) {
                    covers.push((above.clone(), shared));
                }
            }
        }
        Ok(covers)
    }

    /// Raises `window`, and waits for it to repaint.
    pub(crate) async fn raise(&mut self, window: &Window) -> Result<()> {
        let (held, deadline, raised) = (self.turn.is_some(), self.deadline, window.clone());
        self.take_turn().await?;
        self.desktop(move |desktop| desktop.activate(&raised, deadline)).await?;
        self.note(format!("raised the window {:?}", window.title));
        // An answer means that it has handled the exposure; a stopped app gives none.
        if self.ensure_drivable(window, deadline.share(40)).await.is_ok() {
            self.until_still(window.bounds).await?;
        }
        self.turn = self.turn.take().filter(|_| held);
        Ok(())
    }

    /// Raises the scope's main window if it is minimised or under another, and says whether it did.
    pub(crate) async fn expose(&mut self, scope: &Scope, stack: &[Window]) -> Result<bool> {
        let raisable = |cover: &(Window, Rect)| {
            matches!(cover.0.kind, WindowKind::Normal | WindowKind::Dialog)
        };
        // Raising would close an open menu, and cannot lift an active window any higher.
        let in_front = scope.windows.iter().any(|window| {
            window.kind == WindowKind::Menu || window.active && window.id == scope.window.id
        });
        let needed = self.engines.live
            && (scope.window.hidden
                || !in_front && self.covers(scope, stack).await?.iter().any(raisable));
        if needed {
            self.raise(&scope.window).await?;
        }
        Ok(needed)
    }

    pub(crate) async fn grab(&self, area: Rect) -> waypost_core::Result<Capture> {
        self.desktop(move |desktop| desktop.capture(area)).await
    }

    /// Waits briefly until `area` stops changing.
    pub(crate) async fn until_still(&self, area: Rect) -> Result<()> {
        let patience: Deadline = self.deadline.share(30).capped(REPAINT);
        let mut last = self.grab(area).await?;
        while !patience.expired() {
            tokio::time::sleep(FRAMES).await;
            let now = self.grab(area).await?;
            if !now.differs_within(&last, area) {
                break;
            }
            last = now;
        }
        Ok(())
    }

    /// The scene's picture, taken on first use. Other apps and password fields are blanked.
    pub(crate) async fn picture(&mut self, scene: &mut Scene) -> Result<Arc<Capture>> {
        if let Some(capture) = &scene.capture {
            return Ok(capture.clone());
        }
        if self.expose(&scene.scope, &scene.stack).await? {
            scene.stack = self.desktop(|desktop| desktop.windows()).await?;
        }
        scene.covers = self.covers(&scene.scope, &scene.stack).await?;
        let mut capture = self.grab(extent(&scene.scope)).await?;
        let between = scene
            .scope
            .windows
            .iter()
            .fold(vec![capture.area], |rest, window| cut(rest, window.bounds));
        let secrets = scene
            .tree
            .iter()
            .filter(|element| element.is(States::PASSWORD) && element.is_showing());
        let secrets = secrets
            .filter(|element| scene.is_on_top(element))
            .map(|element| element.bounds.grow(-3));
        for hidden in
            between.into_iter().chain(scene.covers.iter().map(|cover| cover.1)).chain(secrets)
        {
            capture.blank(hidden);
        }
        Ok(scene.capture.insert(Arc::new(capture)).clone())
    }
}
