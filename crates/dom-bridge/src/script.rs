//! Runs a user's JavaScript in a page, through the debugger so that no CSP stands in the way.

use std::time::Duration;

use serde_json::{Value, json};
use waypost_core::{Deadline, Error, ErrorCode, Result};

use crate::page::{Page, is_gone};
use crate::pairing::random_hex;
use crate::rpc::{self, within};

/// Turns any value into JSON text.
const TO_JSON: &str = include_str!("../extension/script/to-json.js");
/// The most bytes of code, and of arguments.
const SIZE_LIMIT: usize = 4 << 20;
/// What is kept back from the deadline for stopping a script that does not end.
const CLEAN_UP: Duration = Duration::from_millis(600);
const LINE_LIMIT: usize = 10_000;

/// One call of `console.log` or its kin.
#[derive(Clone, Debug, PartialEq)]
pub struct ConsoleLine {
    /// `log`, `warning`, `error` and so on.
    pub level: String,
    /// The arguments, as text.
    pub text: String,
}

/// What came of a script.
#[derive(Debug)]
pub struct Evaluation {
    /// Its last expression, or how it failed.
    pub result: Result<Value>,
    /// What the page wrote to the console meanwhile.
    pub console: Vec<ConsoleLine>,
}

struct Run<'a> {
    page: &'a Page<'a>,
    /// Names the run's remote objects, and the global that passes its arguments.
    key: String,
    deadline: Deadline,
}

/// Runs `code`, which sees `args` under that name.
pub async fn run(
    page: &Page<'_>,
    code: &str,
    args: &Value,
    deadline: Deadline,
) -> Result<Evaluation> {
    let args = args.to_string();
    if code.len().max(args.len()) > SIZE_LIMIT {
        return Err(Error::invalid("a script and its arguments are each limited to 4 MiB"));
    }
    let spare = CLEAN_UP.min(deadline.remaining() / 4);
    let working = Deadline::after(deadline.remaining().saturating_sub(spare));
    let run = Run { page, key: format!("waypost.{}", random_hex()?), deadline: working };
    let attaching = async {
        run.send("Runtime.enable", json!({})).await?;
        Ok(page.driver.console(&page.tab, None).await?.count)
    };
    let doing = "attaching to the page, which is busy or shows a dialog";
    let mark = within(working, doing, attaching).await.map_err(explain)?;
    let doing = "waiting for the script to end";
    let mut result = within(working, doing, run.evaluate(code, &args)).await;
    if result.is_err() && working.expired() {
        result = Err(Error::timeout(doing));
        run.stop(deadline).await;
    }
    let tidying = async {
        let release = run.send("Runtime.releaseObjectGroup", json!({ "objectGroup": run.key }));
        let release = within(deadline.share(50).capped(CLEAN_UP), "tidying up", release);
        tokio::join!(page.driver.console(&page.tab, Some(mark)), release).0
    };
    let events = within(deadline, "reading the console", tidying).await.unwrap_or_default().events;
    Ok(Evaluation { result: result.map_err(explain), console: events.iter().map(line).collect() })
}

fn explain(error: Error) -> Error {
    if !is_gone(&error) {
        return error;
    }
    Error::failed(
        "the tab closed or navigated, or the debugger was dismissed, before the script ended",
    )
}

/// The ways to read `code`, to be tried until one parses. Each is a statement.
fn readings(code: &str) -> Vec<String> {
    let bare = code.trim().trim_end_matches(';');
    // As in DevTools, `{a: 1}` is an object and not a block.
    let object = (bare.starts_with('{') && bare.ends_with('}')).then(|| format!("({bare}\n)"));
    let body = code.contains("return").then(|| format!("(async () => {{{code}\n}})()"));
    object.into_iter().chain([code.to_owned()]).chain(body).collect()
}

impl Run<'_> {
    async fn send(&self, method: &str, params: Value) -> Result<Value> {
        self.page.driver.debug(&self.page.tab, method, params, self.deadline).await
    }

    /// Calls `function` with `arguments`, and gives the answer with its result by value.
    async fn call(&self, global: &Value, function: &str, arguments: Value) -> Result<Value> {
        let call = json!({
            "objectId": global, "functionDeclaration": function, "arguments": arguments,
            "awaitPromise": true, "returnByValue": true,
        });
        self.send("Runtime.callFunctionOn", call).await
    }

    async fn evaluate(&self, code: &str, args: &str) -> Result<Value> {
        let key = &self.key;
        let window = json!({ "expression": "globalThis", "objectGroup": key });
        let global =
            rpc::take(&mut self.send("Runtime.evaluate", window).await?, "/result/objectId");
        // The arguments travel as data, and wait behind a function that the script's first step calls.
        let deposit = "function (key, json) {
            this[Symbol.for(key)] = () => (delete this[Symbol.for(key)], JSON.parse(json)); }";
        self.call(&global, deposit, json!([{ "value": key }, { "value": args }])).await?;
        let unstarted = "function (key) { return Symbol.for(key) in this; }";
        let mut answer = Value::Null;
        for statement in readings(code) {
            // The blocks keep the script's names from clashing with the page's or the next script's.
            let expression =
                format!("{{ const args = globalThis[Symbol.for('{key}')](); {{ {statement}\n}} }}");
            let params = json!({
                "expression": expression, "objectGroup": key, "replMode": true, "awaitPromise": true,
                "userGesture": true, "timeout": self.deadline.remaining().as_millis() as u64 + 1,
            });
            answer = self.send("Runtime.evaluate", params).await?;
            let retry = answer["exceptionDetails"]["exception"]["className"] == "SyntaxError"
                && self.call(&global, unstarted, json!([{ "value": key }])).await?["result"]["value"]
                    == true;
            if !retry {
                break;
            }
        }
        let remote = succeeded(answer)?;
        if remote["objectId"].is_null() {
            // The page may be navigating by now, so a plain value asks nothing more of it.
            return Ok(primitive(remote));
        }
        let object = json!([{ "objectId": remote["objectId"] }]);
        let json = succeeded(self.call(&global, TO_JSON, object).await?)?;
        rpc::parse(json["value"].as_str().unwrap_or("null"))
    }

    /// Ends a loop that holds the page. A page that answers is left alone, since the request would
    /// end its next script instead.
    async fn stop(&self, deadline: Deadline) {
        let ping = self.send("Runtime.evaluate", json!({ "expression": "0" }));
        if within(deadline.share(40), "", ping).await.is_err_and(|e| e.code == ErrorCode::Timeout) {
            let terminate = self.send("Runtime.terminateExecution", json!({}));
            let _ = within(deadline.share(50), "", terminate).await;
        }
    }
}

/// The remote object in an answer, or what was thrown.
fn succeeded(mut answer: Value) -> Result<Value> {
    let details = &answer["exceptionDetails"];
    if details.is_null() {
        return Ok(rpc::take(&mut answer, "/result"));
    }
    let thrown =
        if details["exception"].is_null() { &details["text"] } else { &details["exception"] };
    let text = thrown.as_str().map_or_else(|| in_words(thrown), str::to_owned);
    Err(Error::new(ErrorCode::ScriptError, format!("the script threw {text}")))
}

/// A remote object that is no object. What JSON lacks (`NaN`, `10n`) becomes text.
fn primitive(mut remote: Value) -> Value {
    match remote["unserializableValue"].as_str() {
        Some("-0") => 0.into(),
        Some(text) => text.trim_end_matches('n').into(),
        None => rpc::take(&mut remote, "/value"),
    }
}

/// A remote object, or a property in its preview, much as a console would show it.
fn in_words(remote: &Value) -> String {
    let plain = matches!(remote["subtype"].as_str(), None | Some("array"));
    if let Some(properties) = remote["preview"]["properties"].as_array().filter(|_| plain) {
        let array = remote["subtype"] == "array";
        let entry = |property: &Value| match property["name"].as_str().filter(|_| !array) {
            Some(name) => format!("{name}: {}", in_words(property)),
            None => in_words(property),
        };
        let more = (remote["preview"]["overflow"] == true).then(|| "…".to_owned());
        let inside = properties.iter().map(entry).chain(more).collect::<Vec<_>>().join(", ");
        return if array { format!("[{inside}]") } else { format!("{{{inside}}}") };
    }
    let text = match (remote.get("value"), remote["description"].as_str()) {
        (Some(Value::String(text)), _) => text,
        (_, Some(description)) => description,
        (Some(value), None) => return value.to_string(),
        (None, None) => "undefined",
    };
    text.chars().take(LINE_LIMIT).collect()
}

fn line(event: &Value) -> ConsoleLine {
    let parts: Vec<_> = event["args"].as_array().into_iter().flatten().map(in_words).collect();
    ConsoleLine { level: event["type"].as_str().unwrap_or("log").into(), text: parts.join(" ") }
}
