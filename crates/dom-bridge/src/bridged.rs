//! The driver that goes through the bridge to the extension.

use std::time::Duration;

use async_trait::async_trait;
use futures_util::future::join_all;
use serde::Deserialize;
use serde_json::{Value, json};
use waypost_core::{Deadline, Result, Window};

use crate::driver::{Console, Driver, Listing, Tab};
use crate::launch;
use crate::rpc::{Rpc, typed, within};

/// How long a new bridge waits for its first browser. The extension knocks once a second.
const FIRST_BROWSER_WAIT: Duration = Duration::from_secs(6);
/// How long it waits for more, once one has come.
const MORE_BROWSERS_WAIT: Duration = Duration::from_millis(2500);
/// A frozen browser must not hold up calls on the others for longer than this.
const LISTING_WAIT: Duration = Duration::from_secs(5);

/// Who is connected to the bridge.
#[derive(Deserialize)]
pub struct Roll {
    pub browsers: Vec<u64>,
    uptime: Duration,
}

impl Roll {
    /// Whether more browsers may be about to connect.
    pub fn is_early(&self) -> bool {
        self.uptime < if self.browsers.is_empty() { FIRST_BROWSER_WAIT } else { MORE_BROWSERS_WAIT }
    }
}

pub struct Bridged(Rpc);

impl Bridged {
    /// Connects to the bridge, and starts it if need be.
    pub async fn connect(port: Option<u16>, deadline: Deadline) -> Result<Self> {
        Ok(Self(Rpc::start(launch::connect(port, deadline).await?, drop)))
    }

    /// Asks who is connected.
    pub async fn roll(&self) -> Result<Roll> {
        typed(self.0.call(json!({})).await?)
    }

    async fn ask(&self, browser: u64, method: &str, params: Value) -> Result<Value> {
        self.0.call(json!({ "browser": browser, "method": method, "params": params })).await
    }
}

#[async_trait]
impl Driver for Bridged {
    fn is_closed(&self) -> bool {
        self.0.is_closed()
    }

    async fn tabs(&self, _window: &Window, deadline: Deadline) -> Result<Listing> {
        let roll = self.roll().await?;
        let wait = deadline.share(50).capped(LISTING_WAIT);
        let lists = roll.browsers.iter().map(|&browser| async move {
            let listing = within(wait, "listing tabs", self.ask(browser, "tabs", Value::Null));
            let tabs: Vec<Tab> = typed(listing.await?)?;
            Ok(tabs.into_iter().map(move |tab| Tab { browser, ..tab }))
        });
        let mut listing = Listing { early: roll.is_early(), ..Listing::default() };
        join_all(lists).await.into_iter().for_each(|answer| listing.add(answer));
        Ok(listing)
    }

    async fn frames(&self, tab: &Tab) -> Result<Vec<String>> {
        typed(self.ask(tab.browser, "frames", json!({ "tab": tab.id })).await?)
    }

    async fn call(&self, tab: &Tab, frame: Option<&str>, request: &Value) -> Result<String> {
        let params = json!({ "tab": tab.id, "frame": frame, "request": request });
        typed(self.ask(tab.browser, "call", params).await?)
    }

    async fn debug(&self, tab: &Tab, method: &str, params: Value, by: Deadline) -> Result<Value> {
        let ms = by.remaining().as_millis() as u64;
        let command = json!({ "tab": tab.id, "method": method, "params": params, "ms": ms });
        self.ask(tab.browser, "debug", command).await
    }

    async fn console(&self, tab: &Tab, since: Option<u64>) -> Result<Console> {
        typed(self.ask(tab.browser, "console", json!({ "tab": tab.id, "since": since })).await?)
    }
}
