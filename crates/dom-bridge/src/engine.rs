//! The DOM as one of the router's engines.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use async_trait::async_trait;
use serde_json::{Value, json};
use waypost_core::table::{CellRange, MAX_CELLS, Table};
use waypost_core::{
    Action, Check, Deadline, Desktop, Element, Error, ErrorCode, Hints, HitTest, Performed, Point,
    Probe, Reading, Result, Scope, Signal, States, Subscription, TreeEngine, Window,
};

use crate::bridged::Bridged;
use crate::cdp::{Cdp, endpoint};
use crate::driver::{Driver, Tab};
use crate::page::{Page, is_gone};
use crate::pairing::Pairing;
use crate::rpc::{lock, within};
use crate::script::{self, Evaluation};
use crate::subscription::KeptPage;
use crate::viewport::Source;
use crate::{act, aim, files, origin, ports, reading, tabs};

const POLL: Duration = Duration::from_millis(50);
/// How long a browser may lag behind the window system about a title, a move or the focus.
const LAG: Duration = Duration::from_millis(150);
/// For how long after a window's tab was found the questions about its elements go to the same one.
const SAME_TAB: Duration = Duration::from_millis(300);
pub(crate) const BUSY: &str = "waiting for the page, which is busy or shows a dialog";

/// How to reach pages.
#[derive(Clone)]
pub struct Options {
    /// The bridge's port, if not the one that the extension was installed with.
    pub bridge_port: Option<u16>,
    /// A debugging port to use in place of the extension.
    pub cdp_port: Option<u16>,
    /// Connects to the window system, whose pointer measures where a page is when no tree can tell.
    pub desktop: fn() -> Result<Arc<dyn Desktop>>,
}

/// The tab that a window was last found to show.
struct Found {
    window: Window,
    driver: Arc<dyn Driver>,
    tab: Tab,
    until: Deadline,
}

/// The DOM engine. It connects to nothing until a call is about a browser's window.
pub struct Dom {
    options: Options,
    bridge: tokio::sync::Mutex<Option<Arc<Bridged>>>,
    /// The open debugging ports.
    debugged: Mutex<HashMap<u16, Arc<Cdp>>>,
    found: Mutex<Option<Found>>,
}

impl Dom {
    /// An engine that reaches pages as `options` say.
    pub fn new(options: Options) -> Self {
        let (bridge, debugged, found) = Default::default();
        Self { options, bridge, debugged, found }
    }

    /// Runs JavaScript in the page that the scope's window shows.
    pub async fn script(
        &self,
        scope: &Scope,
        code: &str,
        args: &Value,
        deadline: Deadline,
    ) -> Result<Evaluation> {
        let page = within(deadline, BUSY, self.page(scope, false, deadline)).await?;
        script::run(&page, code, args, deadline).await
    }

    async fn bridge(&self, deadline: Deadline) -> Result<Arc<Bridged>> {
        let mut held = self.bridge.lock().await;
        if let Some(bridge) = held.as_ref().filter(|bridge| !bridge.is_closed()) {
            return Ok(Arc::clone(bridge));
        }
        let bridge = Bridged::connect(self.options.bridge_port, deadline).await?;
        Ok(Arc::clone(held.insert(Arc::new(bridge))))
    }

    /// Connects to `port`; where `path` is given, only if it is still that app's.
    async fn debugging_port(&self, port: u16, path: Option<&str>) -> Result<Arc<Cdp>> {
        lock(&self.debugged).retain(|_, cdp| !cdp.is_closed());
        if let Some(cdp) = lock(&self.debugged).get(&port) {
            return Ok(Arc::clone(cdp));
        }
        let cdp = match path {
            Some(path) => Cdp::connect(port, path).await?,
            None => Cdp::connect(port, &endpoint::socket_path(port).await?).await?,
        };
        Ok(Arc::clone(lock(&self.debugged).entry(port).or_insert(Arc::new(cdp))))
    }

    /// The driver for the window's app, and whether that is the extension.
    async fn driver(&self, scope: &Scope, deadline: Deadline) -> Result<(Arc<dyn Driver>, bool)> {
        if let Some(port) = self.options.cdp_port {
            let doing = format!("waiting for port {port} to answer as a debugging port");
            let connecting = self.debugging_port(port, None);
            return Ok((within(deadline.share(80), &doing, connecting).await?, false));
        }
        if let Some(pid) = scope.window.pid
            && let Some(record) = ports::recall(pid)
        {
            match self.debugging_port(record.port, Some(&record.path)).await {
                Ok(cdp) => return Ok((cdp, false)),
                Err(_) => ports::forget(pid),
            }
        }
        if !tabs::is_browser(&scope.window) {
            let hint = "; start an Electron app with `waypost open --cdp` to read its DOM";
            let hint = if tabs::may_embed_chromium(&scope.window) { hint } else { "" };
            return Err(Error::unavailable(format!(
                "the window is not a Chromium browser's{hint}"
            )));
        }
        Ok((self.bridge(deadline).await?, true))
    }

    /// The tab that the window shows. `known` is for callers that check the document themselves.
    pub(crate) async fn page<'a>(
        &self,
        scope: &'a Scope,
        known: bool,
        by: Deadline,
    ) -> Result<Page<'a>> {
        let is_current = |it: &&Found| known && it.window == scope.window && !it.until.expired();
        if let Some(found) = lock(&self.found).as_ref().filter(is_current) {
            return Ok(Page { driver: found.driver.clone(), tab: found.tab.clone(), scope });
        }
        let (driver, extension) = self.driver(scope, by).await?;
        let (patience, lag) = (by.share(60), Deadline::after(LAG));
        loop {
            let listing = driver.tabs(&scope.window, by).await?;
            let none = listing.tabs.is_empty();
            if let Some(tab) = tabs::choose(scope, listing.tabs, known)? {
                if extension {
                    tabs::ensure_scriptable(&tab)?;
                }
                let (window, until) = (scope.window.clone(), Deadline::after(SAME_TAB));
                *lock(&self.found) =
                    Some(Found { window, driver: driver.clone(), tab: tab.clone(), until });
                return Ok(Page { driver, tab, scope });
            }
            if patience.expired() || !listing.early && (none || lag.expired()) {
                if listing.unanswered {
                    return Err(Error::timeout(BUSY));
                }
                return Err(Error::unavailable(match (extension, none) {
                    (true, true) => NO_BROWSER,
                    (true, false) => "the window belongs to no browser that has the extension",
                    (false, _) => "no page on the debugging port answers for this window",
                }));
            }
            tokio::time::sleep(POLL).await;
        }
    }

    /// The page of an element that was read before.
    pub(crate) async fn page_again<'a>(
        &self,
        scope: &'a Scope,
        deadline: Deadline,
    ) -> Result<Page<'a>> {
        self.page(scope, true, deadline).await.map_err(|error| match error.code {
            ErrorCode::EngineUnavailable => Error { code: ErrorCode::StaleRef, ..error },
            _ => error,
        })
    }

    /// Puts the question `op` to the page about one element. An extension from an earlier release may
    /// not know it, which gives `None`.
    async fn ask_about<T: serde::de::DeserializeOwned>(
        &self,
        scope: &Scope,
        element: &Element,
        (op, details): (&str, Value),
        by: Deadline,
    ) -> Result<Option<T>> {
        let work = async {
            let page = self.page_again(scope, by).await?;
            let step = page.follow(&element.handle).await?.element;
            match page.ask(step.frame.as_deref(), step.request(op, details)).await {
                Err(error) if error.code == ErrorCode::EngineFailed => Ok(None),
                answer => answer,
            }
        };
        within(by, BUSY, work).await
    }

    /// Reads the page, which may give again what it has read in the same `epoch`.
    pub(crate) async fn read_in(
        &self,
        epoch: Option<&str>,
        scope: &Scope,
        hints: &Hints,
        deadline: Deadline,
    ) -> Result<Reading> {
        let work = async {
            let page = self.page(scope, false, deadline).await?;
            match reading::read(&page, hints, epoch, deadline).await {
                // The next page is on its way, so absence proves nothing.
                Err(error) if is_gone(&error) => {
                    let notes = vec!["the tab closed or navigated while it was read".into()];
                    Ok(Reading { loading: true, notes, ..Reading::default() })
                }
                Err(error) if error.code == ErrorCode::EngineFailed => {
                    Err(Error::unavailable(format!("the page cannot be read: {error}")))
                }
                read => read,
            }
        };
        within(deadline, BUSY, work).await
    }

    async fn status(&self, deadline: Deadline) -> Result<String> {
        if let Some(port) = self.options.cdp_port {
            self.debugging_port(port, None).await?;
            return Ok(format!("through the debugging port {port}"));
        }
        if !Pairing::path()?.exists() {
            return Ok("optional, and not installed: see `waypost extension install`".into());
        }
        let (bridge, patience) = (self.bridge(deadline).await?, deadline.share(60));
        loop {
            let roll = bridge.roll().await?;
            match roll.browsers.len() {
                0 if roll.is_early() && !patience.expired() => tokio::time::sleep(POLL).await,
                0 => return Ok(format!("installed, but {NO_BROWSER}")),
                1 => return Ok("1 browser is connected".into()),
                count => return Ok(format!("{count} browsers are connected")),
            }
        }
    }
}

const NO_BROWSER: &str = "no browser is connected: load the folder that `waypost extension \
    install` wrote at chrome://extensions, and see what the extension's popup says";

#[async_trait]
impl TreeEngine for Dom {
    async fn check(&self, deadline: Deadline) -> Vec<Check> {
        vec![Check::of("dom", within(deadline, "asking the browser", self.status(deadline)).await)]
    }

    fn decides(&self, probe: &Probe) -> bool {
        matches!(probe, Probe::Css(_))
    }

    async fn read(&self, scope: &Scope, hints: &Hints, deadline: Deadline) -> Result<Reading> {
        self.read_in(None, scope, hints, deadline).await
    }

    fn subscribe(self: Arc<Self>, _: &Signal) -> Option<Box<dyn Subscription>> {
        Some(Box::new(KeptPage::new(self)))
    }

    async fn guard_click(&self, scope: &Scope, element: &Element, by: Deadline) -> bool {
        self.ask_about(scope, element, ("guard", json!({})), by).await == Ok(Some(true))
    }

    async fn stopped_click(
        &self,
        scope: &Scope,
        element: &Element,
        by: Deadline,
    ) -> Option<String> {
        let work = async {
            let page = self.page_again(scope, by).await?;
            page.ask(page.frame_of(&element.handle).await?.as_deref(), json!({ "op": "stopped" }))
                .await
        };
        within(by, BUSY, work).await.ok()?
    }

    /// The DOM never lags, but a page takes in the pointer's moves only with its next frame.
    async fn catch_up(&self, scope: &Scope, by: Deadline) -> bool {
        let work = async {
            self.page(scope, true, by).await?.ask::<()>(None, json!({ "op": "frame" })).await
        };
        within(by, BUSY, work).await.err().is_none_or(|error| error.code != ErrorCode::Timeout)
    }

    /// A reading may have only guessed where the page is, and a card's middle may be its button.
    fn refines_bounds(&self) -> bool {
        true
    }

    async fn hit_test(
        &self,
        scope: &Scope,
        elements: &[Element],
        index: usize,
        point: Point,
        by: Deadline,
    ) -> Result<HitTest> {
        let Some(element) = elements.get(index) else { return Ok(HitTest::Unknown) };
        let work =
            async { aim::hit_test(&self.page_again(scope, by).await?, element, point).await };
        within(by, BUSY, work).await
    }

    async fn has_focus(
        &self,
        scope: &Scope,
        element: &Element,
        by: Deadline,
    ) -> Result<Option<bool>> {
        match self.ask_about(scope, element, ("has_focus", json!({})), by).await? {
            None => Ok(Some(self.refresh(scope, element, by).await?.is(States::FOCUSED))),
            answer => Ok(answer),
        }
    }

    async fn text(&self, scope: &Scope, element: &Element, by: Deadline) -> Option<String> {
        self.ask_about(scope, element, ("text", json!({})), by).await.ok()?
    }

    async fn cells(
        &self,
        scope: &Scope,
        table: &Element,
        range: Option<&CellRange>,
        by: Deadline,
    ) -> Result<Option<Table>> {
        let question = ("cells", json!({ "limit": MAX_CELLS }));
        let all: Option<Table> = self.ask_about(scope, table, question, by).await?;
        Ok(all.map(|all| range.into_iter().fold(all, Table::within)))
    }

    async fn refresh(&self, scope: &Scope, element: &Element, by: Deadline) -> Result<Element> {
        let work = async {
            let trail = self.page_again(scope, by).await?.follow(&element.handle).await?;
            Ok(trail.update(element, trail.element.seen.node.rect))
        };
        within(by, BUSY, work).await
    }

    async fn reveal(&self, scope: &Scope, element: &Element, by: Deadline) -> Result<Element> {
        let page = within(by, BUSY, self.page_again(scope, by)).await?;
        let (mut trail, spot) = within(by, BUSY, aim::reveal(&page, element)).await?;
        let Some(spot) = spot.filter(|_| !trail.element.placement.twisted) else {
            return Ok(trail.update(element, trail.element.seen.node.rect));
        };
        if trail.viewport.source == Source::Tree {
            return Ok(trail.update(element, spot));
        }
        let desktop = origin::blocking(self.options.desktop).await?;
        let doing = "waiting for the page to see the pointer";
        within(by, doing, origin::measure(&page, &mut trail, spot, &desktop, by)).await?;
        // What the pointer passed over may have opened a menu or moved the element.
        let (trail, spot) = within(by, BUSY, aim::reveal(&page, element)).await?;
        let mut revealed = trail.update(element, spot.unwrap_or(trail.element.seen.node.rect));
        if trail.viewport.source == Source::Window {
            revealed.states |= States::MISPLACED;
        }
        Ok(revealed)
    }

    async fn set_files(
        &self,
        scope: &Scope,
        element: &Element,
        files: &[PathBuf],
        by: Deadline,
    ) -> Result<Performed> {
        let Some(files) = files::read(files).await? else { return Ok(Performed::Declined) };
        let taken = self.ask_about(scope, element, ("set_files", json!({ "files": files })), by);
        Ok(if taken.await? == Some(true) { Performed::Done } else { Performed::Declined })
    }

    async fn perform(
        &self,
        scope: &Scope,
        element: &Element,
        action: &Action,
        deadline: Deadline,
    ) -> Result<Performed> {
        act::perform(self, scope, element, action, deadline).await
    }
}
