//! `script`, and the set-up of the browser extension.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;
use waypost_core::{Engine, Error};
use waypost_dom_bridge::{Dom, Evaluation};

use crate::call::{Call, run};
use crate::{Attempt, Outcome, Result, Waypost};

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

impl Call {
    async fn script(&mut self, dom: &Dom, code: &str, args: &Value) -> Result<ScriptReply> {
        if !self.engines.live {
            return Err(Error::unsupported("an image or a recording runs no script").into());
        }
        let (scope, began) = (self.scope().await?.0, Instant::now());
        let Evaluation { result, console } = dom
            .script(&scope, code, args, self.deadline)
            .await
            .unwrap_or_else(|error| Evaluation { result: Err(error), console: Vec::new() });
        let outcome = if result.is_ok() { Outcome::Read } else { Outcome::Failed };
        self.log(Engine::Dom, outcome, "", began);
        let result = result.map_err(|mut error| {
            for line in console.iter().skip(console.len().saturating_sub(QUOTED_LINES)) {
                error.message += &format!("\nconsole {}: {:?}", line.level, line.text);
            }
            error
        })?;
        let console = console.into_iter().map(|l| ConsoleLine { level: l.level, text: l.text });
        Ok(ScriptReply { result, console: console.collect(), route: self.route.clone() })
    }
}

impl Waypost {
    /// Runs JavaScript in the page that the window shows. The code sees `args` under that name.
    ///
    /// A script can do all that the user can on that site: do not pass on code from others unasked.
    pub async fn script(&self, code: &str, args: &Value) -> Result<ScriptReply> {
        run!(self, |call| call.script(&self.installed.web, code, args).await)
    }

    /// Writes the browser extension into `folder`, which is new, empty or an earlier copy.
    pub fn install_extension(&self, folder: impl AsRef<Path>) -> Result<Extension> {
        let port = self.installed.settings.bridge_port;
        let (path, port) = waypost_dom_bridge::install_extension(folder.as_ref(), port)?;
        Ok(Extension { path, id: waypost_dom_bridge::EXTENSION_ID.into(), port })
    }

    /// Is the bridge to the extension, until no call has needed it for `idle`. Not stable: only
    /// the `waypost` program's background process calls it.
    #[doc(hidden)]
    pub async fn run_bridge(&self, idle: Option<Duration>) -> Result<()> {
        let idle = idle.unwrap_or(waypost_dom_bridge::IDLE_LIMIT);
        Ok(waypost_dom_bridge::run_bridge(self.installed.settings.bridge_port, idle).await?)
    }
}

/// Reads a port as a setting gives it.
pub(crate) fn parse_port(text: &str) -> Result<u16> {
    let port = text.trim().parse().ok().filter(|port| *port != 0);
    Ok(port.ok_or_else(|| Error::invalid(format!("a port is from 1 to 65535, not {text:?}")))?)
}
