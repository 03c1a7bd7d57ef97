//! Takes a page to another address without an address bar, as in an Electron app.

use serde::Deserialize;
use serde_json::json;
use waypost_core::{Deadline, Result, Scope};

use crate::engine::{BUSY, Dom};
use crate::rpc::within;

/// What a window's top frame shows.
#[derive(Clone, Debug, Deserialize)]
pub struct Visit {
    /// Its address.
    pub url: String,
    /// What tells its document from an earlier one at the same address.
    pub document: String,
    /// Whether that is still loading.
    pub loading: bool,
}

impl Dom {
    /// What the scope's window shows.
    pub async fn visit(&self, scope: &Scope, by: Deadline) -> Result<Visit> {
        let asking =
            async { self.page(scope, false, by).await?.ask(None, json!({ "op": "visit" })).await };
        within(by, BUSY, asking).await
    }

    /// Sets off for `to`: an address, `back`, `forward` or `reload`.
    pub async fn go(&self, scope: &Scope, to: &str, by: Deadline) -> Result<()> {
        let request = json!({ "op": "go", "to": to });
        within(by, BUSY, async { self.page(scope, false, by).await?.ask(None, request).await })
            .await
    }
}
