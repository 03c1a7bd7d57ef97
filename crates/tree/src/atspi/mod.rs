//! The AT-SPI engine, for Linux.

mod absence;
mod actions;
mod assemble;
mod browsers;
mod bus;
mod cache;
mod direct;
mod documents;
mod doubts;
mod events;
mod focus;
mod frames;
mod gtk3;
mod gtk4;
mod hypertext;
mod link;
mod memo;
mod node;
mod object;
mod office;
mod operate;
mod page_dialogs;
mod patience;
mod placement;
mod read;
mod renderer;
mod rows;
mod sandbox;
mod scroll;
mod subscription;
mod swing;
mod table;
mod trail;
mod wake;
mod walk;
mod wayland;
mod web;
mod webkit;

use std::sync::Arc;

use async_trait::async_trait;
use futures_util::future::join_all;
use waypost_core::table::{CellRange, Table};
use waypost_core::{
    Action, Check, Deadline, Element, Error, ErrorCode, Hints, HitTest, Performed, Point, Probe,
    Reading, Result, Scope, Signal, States, Subscription, TreeEngine,
};

use bus::Bus;
use link::Fault;

/// The most characters of one element's text that `refresh` reads.
const MAX_TEXT: i32 = 1 << 20;

/// Reads and drives apps through the accessibility bus.
#[derive(Default)]
pub struct Atspi {
    bus: Bus,
    listener: events::Listener,
}

fn silent() -> Error {
    Error::new(ErrorCode::Unresponsive, "the app did not answer on the accessibility bus in time")
}

fn gone() -> Error {
    Error::new(ErrorCode::StaleRef, "the element is gone")
}

/// The object path in an element's handle, which begins with a bus name.
fn path_of(element: &Element) -> &str {
    let (handle, _) = split(element);
    handle.find('/').map_or("/", |start| &handle[start..])
}

/// The handle of the element or, with the cell's address, of the table that must be asked for it.
fn split(element: &Element) -> (&str, Option<&str>) {
    let parts = element.handle.split_once(documents::CELL);
    parts.map_or((&element.handle, None), |(table, address)| (table, Some(address)))
}

#[async_trait]
impl TreeEngine for Atspi {
    async fn check(&self, deadline: Deadline) -> Vec<Check> {
        let found = match self.bus.registered(deadline).await {
            Ok((_, apps)) => bus::ensure_switched_on(deadline)
                .await
                .map(|()| format!("AT-SPI; apps on the bus: {}", apps.len())),
            Err(error) => Err(error),
        };
        vec![Check::of("tree", found)]
    }

    fn decides(&self, probe: &Probe) -> bool {
        matches!(probe, Probe::Cell(_))
    }

    async fn read(&self, scope: &Scope, hints: &Hints, deadline: Deadline) -> Result<Reading> {
        let found = self.bus.find(scope.window.pid.unwrap_or_default(), deadline).await?;
        Self::read_found(&found, scope, hints, None, deadline).await
    }

    fn subscribe(self: Arc<Self>, signal: &Signal) -> Option<Box<dyn Subscription>> {
        Some(Box::new(subscription::KeptTree::new(self, signal.clone())))
    }

    async fn catch_up(&self, scope: &Scope, deadline: Deadline) -> bool {
        let apps = self.bus.apps(scope.window.pid.unwrap_or_default(), deadline).await;
        let each = apps.iter().flatten().map(|app| web::catch_up(app, &scope.window, deadline));
        join_all(each).await.into_iter().all(|is_current| is_current)
    }

    async fn pages(&self, scope: &Scope, deadline: Deadline) -> Vec<waypost_core::Page> {
        let apps = self.bus.apps(scope.window.pid.unwrap_or_default(), deadline).await;
        match apps.iter().flatten().find(|app| app.toolkit == bus::Toolkit::Chromium) {
            // On Wayland the DOM engine measures a page's place with the pointer.
            Some(app) if scope.window.surface.is_none() => {
                let pages = web::pages(app.root(deadline), scope.window.bounds).await;
                pages.into_iter().map(|(_, page)| page).collect()
            }
            _ => Vec::new(),
        }
    }

    async fn refresh(
        &self,
        scope: &Scope,
        element: &Element,
        deadline: Deadline,
    ) -> Result<Element> {
        self.read_element(scope, element, deadline).await
    }

    async fn text(&self, scope: &Scope, element: &Element, by: Deadline) -> Option<String> {
        let text = hypertext::of(&self.object(scope, element, by).await.ok()?.1).await;
        text.filter(|_| !by.expired())
    }

    async fn cells(
        &self,
        scope: &Scope,
        table: &Element,
        range: Option<&CellRange>,
        deadline: Deadline,
    ) -> Result<Option<Table>> {
        let (app, object) = self.object(scope, table, deadline).await?;
        let Some(grid) = table::Grid::of(&object, app.toolkit).await else { return Ok(None) };
        Ok(Some(grid.read(range, table.is(States::WEB)).await))
    }

    async fn reveal(
        &self,
        scope: &Scope,
        element: &Element,
        deadline: Deadline,
    ) -> Result<Element> {
        self.scroll_to(scope, element, deadline).await
    }

    async fn hit_test(
        &self,
        scope: &Scope,
        elements: &[Element],
        index: usize,
        point: Point,
        deadline: Deadline,
    ) -> Result<HitTest> {
        self.ask_hit(scope, elements, index, point, deadline).await
    }

    async fn has_focus(
        &self,
        scope: &Scope,
        element: &Element,
        deadline: Deadline,
    ) -> Result<Option<bool>> {
        let (app, object) = self.object(scope, element, deadline).await?;
        if element.is(States::WEB) && !web::catch_up(&app, &scope.window, deadline).await {
            return Err(Error::timeout("waiting for the page, which stays busy"));
        }
        match focus::has_focus(&object).await {
            Ok(has_it) => Ok(has_it),
            Err(Fault::Silent) => Err(Error::timeout("asking where the keyboard focus is")),
            Err(Fault::Refused(_)) => Err(gone()),
        }
    }

    async fn perform(
        &self,
        scope: &Scope,
        element: &Element,
        action: &Action,
        deadline: Deadline,
    ) -> Result<Performed> {
        self.operate(scope, element, action, deadline).await
    }
}
