//! What the extension and the DevTools protocol both offer.

use async_trait::async_trait;
use serde::Deserialize;
use serde_json::Value;
use waypost_core::{Deadline, ErrorCode, Result, Window};

/// A page that a window shows.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Tab {
    /// The bridge's number for its browser.
    pub browser: u64,
    pub id: String,
    pub title: String,
    pub url: String,
    /// Its window's left, top, width and height, in device-independent pixels.
    pub window: [f64; 4],
    /// Whether its window has the keyboard focus.
    pub focused: bool,
    /// The page zoom, without the display's scale.
    pub zoom: f64,
}

/// The tabs that a driver knows.
#[derive(Default)]
pub struct Listing {
    pub tabs: Vec<Tab>,
    /// More browsers may be about to connect.
    pub early: bool,
    /// A browser or a page did not answer in time, so a tab may be missing.
    pub unanswered: bool,
}

impl Listing {
    /// Adds what one browser or page answered. One that has gone has no tabs.
    pub fn add(&mut self, answer: Result<impl IntoIterator<Item = Tab>>) {
        match answer {
            Ok(tabs) => self.tabs.extend(tabs),
            Err(error) => self.unanswered |= error.code == ErrorCode::Timeout,
        }
    }
}

/// A tab's `Runtime.consoleAPICalled` events.
#[derive(Default, Deserialize)]
pub struct Console {
    /// How many there have been.
    pub count: u64,
    /// The latest of them.
    pub events: Vec<Value>,
}

/// A way into a browser. Callers bound each call by their deadline.
#[async_trait]
pub trait Driver: Send + Sync {
    /// Whether the connection has ended.
    fn is_closed(&self) -> bool;

    /// The tabs that are showing; those that `window` cannot be showing may be left out.
    async fn tabs(&self, window: &Window, deadline: Deadline) -> Result<Listing>;

    /// Names the frames of `tab`, at any depth.
    async fn frames(&self, tab: &Tab) -> Result<Vec<String>>;

    /// Hands `request` to the page code in a frame (`None` is the top one) and gives its JSON.
    async fn call(&self, tab: &Tab, frame: Option<&str>, request: &Value) -> Result<String>;

    /// Sends a DevTools command, attaching the debugger if need be.
    async fn debug(&self, tab: &Tab, method: &str, params: Value, by: Deadline) -> Result<Value>;

    /// The console events after the first `since`; with `None`, only their count.
    async fn console(&self, tab: &Tab, since: Option<u64>) -> Result<Console>;
}
