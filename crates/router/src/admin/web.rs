//! `script`, and the set-up of the browser extension.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;
use tokio::time::Instant;
use waypost_core::{Engine, Error};
use waypost_dom_bridge::Evaluation;

use crate::locate::Route;
use crate::runtime::Call;
use crate::types::{Attempt, Failure, Outcome, Result};

/// The last console lines that the error of a failed script quotes.
const QUOTED_LINES: usize = 20;

/// What a script gave.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct ScriptReply {
    /// Its last expression, once awaited; null for `undefined`.
    pub result: Value,
    /// What the page wrote to the console meanwhile.
    pub console: Vec<ConsoleLine>,
    /// The engine that ran it.
    pub route: Vec<Attempt>,
}

/// One call of `console.log` or its kin.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct ConsoleLine {
    /// `log`, `warning`, `error` and so on.
    pub level: String,
    /// Its arguments, as text.
    pub text: String,
}

/// The browser extension, written out and paired.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Extension {
    /// The folder for the browser's "Load unpacked".
    pub path: PathBuf,
    /// Its id in the browser.
    pub id: String,
    /// The bridge's port on loopback.
    pub port: u16,
}

pub(crate) async fn script(call: &Call, code: &str, args: &Value) -> Result<ScriptReply> {
    if !call.screen.live {
        return Err(Error::unsupported("an image or a recording runs no script").into());
    }
    let (scope, _) = call.scope().await?;
    let began = Instant::now();
    let evaluation = call.shared.web.script(&scope, code, args, call.deadline).await;
    call.shared.watcher.note_sent(true);
    let Evaluation { result, console } =
        evaluation.unwrap_or_else(|error| Evaluation { result: Err(error), console: Vec::new() });
    let mut route = Route::default();
    route.add(Engine::Dom, if result.is_ok() { Outcome::Read } else { Outcome::Failed }, "", began);
    let result = result.map_err(|mut error| {
        for line in console.iter().skip(console.len().saturating_sub(QUOTED_LINES)) {
            error.message += &format!("\nconsole {}: {:?}", line.level, line.text);
        }
        Failure { route: route.attempts(), ..error.into() }
    })?;
    let console = console.into_iter().map(|it| ConsoleLine { level: it.level, text: it.text });
    Ok(ScriptReply { result, console: console.collect(), route: route.attempts() })
}
