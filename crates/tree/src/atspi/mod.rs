//! The AT-SPI engine, for Linux.

mod absence;
mod actions;
mod assemble;
mod bus;
mod cache;
mod direct;
mod documents;
mod focus;
mod frames;
mod gtk4;
mod link;
mod node;
mod object;
mod office;
mod placement;
mod renderer;
mod scroll;
mod wake;
mod walk;
mod web;

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use futures_util::future::join_all;
use waypost_core::{
    Action, Check, Deadline, Element, Error, ErrorCode, Hints, HitTest, Performed, Point, Probe,
    Reading, Result, Role, Scope, States, TreeEngine,
};

use assemble::Assembly;
use bus::{App, Bus};
use cache::Cache;
use link::Fault;
use object::Object;
use walk::Walk;

/// The most characters of one element's text that `refresh` reads.
const MAX_TEXT: i32 = 1 << 20;
const SCROLL_TRIES: usize = 64;
const SCROLL_TIME: Duration = Duration::from_millis(40);

/// Reads and drives apps through the accessibility bus.
#[derive(Default)]
pub struct Atspi {
    bus: Bus,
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

/// One reading of the windows of `scope` that `app` shows.
async fn read_app(app: &App, scope: &Scope, hints: &Hints, deadline: Deadline) -> Result<Reading> {
    let root = app.root(deadline);
    let (cache, tops) = tokio::join!(
        async { if app.has_safe_cache { Cache::fetch(&root).await } else { Cache::default() } },
        root.children()
    );
    let tops = match tops {
        Err(Fault::Silent) => return Err(silent()),
        tops => tops.unwrap_or_default(),
    };
    let walk = Walk { toolkit: app.toolkit, hints, cache, seen: Default::default() };
    let tops = join_all(tops.into_iter().map(async |top| {
        let (facts, extents) =
            tokio::join!(walk.facts(&top), top.extents(app.toolkit.coordinates()));
        Some((top, facts.filter(|facts| facts.states.has(atspi::State::Showing))?.name, extents?))
    }));
    let tops: Vec<_> = tops.await.into_iter().flatten().collect();
    let frames: Vec<_> = tops.iter().map(|(_, name, extents)| (name.as_str(), *extents)).collect();
    let pairs = frames::pair(&frames, &scope.windows, app.toolkit);
    let mut reading = Reading::default();
    // A frame with the right title in the wrong place has not heard of its window's move yet.
    let unpaired = |index: usize| pairs.iter().all(|pair| pair.0 != index);
    let lagging = frames
        .iter()
        .enumerate()
        .filter(|(index, frame)| unpaired(*index) && frame.0 == scope.window.title)
        .count()
        == 1;
    reading.loading =
        lagging && pairs.iter().all(|pair| pair.1.id != scope.window.id) && !scope.window.hidden;
    for &(index, window, placement) in &pairs {
        if let Some(node) = walk.node(tops[index].0.clone(), 0).await {
            let elements = &mut reading.elements;
            Assembly {
                toolkit: app.toolkit,
                windows: &scope.windows,
                keep_hidden: hints.hidden,
                elements,
            }
            .add_window(&node, window, placement);
        }
    }
    if deadline.expired() && reading.elements.is_empty() {
        return Err(silent());
    }
    reading.truncated = walk.is_full() || deadline.expired();
    reading.loading |= deadline.expired()
        || reading.elements.iter().any(|element| {
            element.is(States::BUSY) && element.role == Role::Document && element.is_showing()
        });
    Ok(reading)
}

impl Atspi {
    /// The app that `element` belongs to, and its object.
    async fn object(
        &self,
        scope: &Scope,
        element: &Element,
        deadline: Deadline,
    ) -> Result<(Arc<App>, Object)> {
        let apps = self.bus.apps(scope.window.pid.ok_or_else(gone)?, deadline).await?;
        let (handle, address) = split(element);
        let mut objects =
            apps.into_iter().map(|app| (app.root(deadline).at(path_of(element)), app));
        let (object, app) =
            objects.find(|(object, _)| object.handle() == handle).ok_or_else(gone)?;
        match address {
            Some(address) => Ok((app, documents::cell(&object, address).await.ok_or_else(gone)?)),
            None => Ok((app, object)),
        }
    }

    /// A new reading, and the index of `element` in it. Its bounds and visibility depend on all
    /// its ancestors, so it cannot be read alone.
    async fn locate(
        app: &App,
        scope: &Scope,
        element: &Element,
        deadline: Deadline,
    ) -> Result<(Vec<Element>, usize)> {
        for hidden in [false, true]
            .into_iter()
            .skip(usize::from(!element.is_showing() && split(element).1.is_none()))
        {
            let probes =
                split(element).1.map(|address| Probe::Cell(address.into())).into_iter().collect();
            let elements =
                read_app(app, scope, &Hints { hidden, probes, ..Hints::default() }, deadline)
                    .await?
                    .elements;
            deadline.check("reading the element again")?;
            if let Some(index) = elements.iter().position(|other| other.handle == element.handle) {
                return Ok((elements, index));
            }
        }
        Err(gone())
    }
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
        let pid = scope.window.pid.unwrap_or_default();
        let apps = self.bus.apps(pid, deadline).await?;
        if apps.is_empty() {
            return bus::ensure_switched_on(deadline).await.map(|()| absence::explain(pid));
        }
        let mut best = Reading::default();
        for app in &apps {
            let read = || read_app(app, scope, hints, deadline);
            let reading = wake::awake(app, read().await?, read, deadline).await?;
            web::remember_documents(app, &reading.elements);
            if reading.elements.len() > best.elements.len()
                || best.elements.is_empty() && reading.loading
            {
                best = reading;
            }
        }
        Ok(best)
    }

    async fn catch_up(&self, scope: &Scope, deadline: Deadline) -> bool {
        let apps = self.bus.apps(scope.window.pid.unwrap_or_default(), deadline).await;
        let each =
            apps.iter().flatten().map(|app| web::catch_up(app, scope.window.bounds, deadline));
        join_all(each).await.into_iter().all(|is_current| is_current)
    }

    async fn pages(&self, scope: &Scope, deadline: Deadline) -> Vec<waypost_core::Page> {
        let apps = self.bus.apps(scope.window.pid.unwrap_or_default(), deadline).await;
        match apps.iter().flatten().find(|app| app.toolkit == bus::Toolkit::Chromium) {
            Some(app) => {
                let pages = web::pages(app.root(deadline), scope.window.bounds).await;
                pages.into_iter().map(|(_, page)| page).collect()
            }
            None => Vec::new(),
        }
    }

    async fn refresh(
        &self,
        scope: &Scope,
        element: &Element,
        deadline: Deadline,
    ) -> Result<Element> {
        let (app, object) = self.object(scope, element, deadline).await?;
        let (mut elements, index) = Self::locate(&app, scope, element, deadline).await?;
        let mut fresh = elements.swap_remove(index);
        if matches!(fresh.role, Role::Textbox | Role::Terminal | Role::Text)
            && !fresh.is(States::PASSWORD)
        {
            fresh.value = object
                .text(MAX_TEXT)
                .await
                .map(|text| text.replace('\u{fffc}', ""))
                .or(fresh.value);
        }
        Ok(fresh)
    }

    async fn reveal(
        &self,
        scope: &Scope,
        element: &Element,
        deadline: Deadline,
    ) -> Result<Element> {
        let (app, object) = self.object(scope, element, deadline).await?;
        let (mut elements, mut index) = Self::locate(&app, scope, element, deadline).await?;
        for _ in 0..SCROLL_TRIES {
            if !elements[index].is(States::OFFSCREEN)
                || !scroll::into_view(&object, app.toolkit, &elements, index).await
            {
                break;
            }
            tokio::join!(
                tokio::time::sleep(SCROLL_TIME),
                web::catch_up(&app, scope.window.bounds, deadline)
            );
            (elements, index) = Self::locate(&app, scope, element, deadline).await?;
        }
        Ok(elements.swap_remove(index))
    }

    async fn hit_test(
        &self,
        scope: &Scope,
        elements: &[Element],
        index: usize,
        point: Point,
        deadline: Deadline,
    ) -> Result<HitTest> {
        let element = elements.get(index).ok_or_else(gone)?;
        let (app, _) = self.object(scope, element, deadline).await?;
        if web::is_guarded(&app, elements, index) {
            return Ok(HitTest::NotYet);
        } else if !element.is(States::WEB) {
            return Ok(HitTest::Unknown);
        }
        web::hit_test(&app, elements, index, point, deadline).await
    }

    async fn has_focus(
        &self,
        scope: &Scope,
        element: &Element,
        deadline: Deadline,
    ) -> Result<Option<bool>> {
        let (app, object) = self.object(scope, element, deadline).await?;
        if element.is(States::WEB) && !web::catch_up(&app, scope.window.bounds, deadline).await {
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
        // The pointer does what the user's would, and cannot leave the toolkit stuck in a call.
        if *action == Action::Click {
            return Ok(Performed::Declined);
        }
        let (app, object) = self.object(scope, element, deadline).await?;
        // A browser fires a button that an overlay covers.
        if *action == Action::Invoke && element.is(States::WEB) {
            self.reveal(scope, element, deadline).await?;
            let (elements, index) = Self::locate(&app, scope, element, deadline).await?;
            let middle = elements[index].bounds.center();
            if elements[index].is_showing()
                && let HitTest::Blocked(cover) =
                    web::hit_test(&app, &elements, index, middle, deadline).await?
            {
                return Err(Error::new(
                    ErrorCode::Covered,
                    format!("the page shows {cover} over it"),
                ));
            }
        }
        let performed = actions::perform(&object, app.toolkit, element, action).await?;
        if *action == Action::Invoke && performed != Performed::Declined {
            self.bus.forget(&app).await;
        }
        Ok(performed)
    }
}
