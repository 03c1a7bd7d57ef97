//! Lets an engine with a thread of its own run on the paused clock.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use futures_util::FutureExt;
use tokio::runtime::{EnterGuard, Handle};
use waypost_core::table::{CellRange, Table};
use waypost_core::{
    Action, Check, Deadline, Element, Hints, HitTest, Performed, Point, Reading, Result, Scope,
    TreeEngine,
};

use crate::testing::Stage;

/// The paused clock, as the engine's thread sees it.
pub(super) struct Clock {
    _entered: EnterGuard<'static>,
}

impl Clock {
    pub(super) fn of(runtime: Handle) -> Self {
        Self { _entered: Box::leak(Box::new(runtime)).enter() }
    }

    pub(super) fn pass(&self, time: Duration) {
        let _ = tokio::time::advance(time).now_or_never();
    }
}

/// Runs `work` while the clock moves only by [`Clock::pass`]. Left alone, it would leap to the deadline.
async fn held<T>(work: impl Future<Output = T>) -> T {
    let (_holding, released) = std::sync::mpsc::channel::<()>();
    tokio::task::spawn_blocking(move || released.recv());
    work.await
}

/// The engine, whose calls the world counts as it does those of its own tree.
pub(super) struct Paused(pub(super) Stage, pub(super) Arc<dyn TreeEngine>);

impl Paused {
    fn asked(&self) -> &dyn TreeEngine {
        drop(self.0.asked());
        &*self.1
    }
}

#[async_trait]
impl TreeEngine for Paused {
    async fn check(&self, by: Deadline) -> Vec<Check> {
        held(self.1.check(by)).await
    }

    async fn catch_up(&self, scope: &Scope, by: Deadline) -> bool {
        self.asked().catch_up(scope, by).await
    }

    async fn read(&self, scope: &Scope, hints: &Hints, by: Deadline) -> Result<Reading> {
        held(self.asked().read(scope, hints, by)).await
    }

    async fn refresh(&self, scope: &Scope, element: &Element, by: Deadline) -> Result<Element> {
        held(self.asked().refresh(scope, element, by)).await
    }

    async fn reveal(&self, scope: &Scope, element: &Element, by: Deadline) -> Result<Element> {
        held(self.asked().reveal(scope, element, by)).await
    }

    async fn cells(
        &self,
        scope: &Scope,
        table: &Element,
        range: Option<&CellRange>,
        by: Deadline,
    ) -> Result<Option<Table>> {
        held(self.1.cells(scope, table, range, by)).await
    }

    async fn hit_test(
        &self,
        scope: &Scope,
        all: &[Element],
        index: usize,
        at: Point,
        by: Deadline,
    ) -> Result<HitTest> {
        held(self.1.hit_test(scope, all, index, at, by)).await
    }

    async fn perform(
        &self,
        scope: &Scope,
        element: &Element,
        action: &Action,
        by: Deadline,
    ) -> Result<Performed> {
        held(self.asked().perform(scope, element, action, by)).await
    }
}
