//! What the DevTools protocol's events have said about sessions, frames and consoles.

use std::collections::{HashMap, VecDeque};

use serde_json::Value;

use crate::driver::Console;
use crate::rpc::take;

const CONSOLE_LIMIT: usize = 1000;

/// One attached page, or one frame in a process of its own.
#[derive(Default)]
pub struct Session {
    target: String,
    /// Whether it reports its frames and attaches to those in other processes.
    pub watched: bool,
    /// The sessions of its frames in other processes.
    pub children: Vec<String>,
    /// The main JavaScript context of each of its own frames.
    pub contexts: HashMap<String, String>,
    console: VecDeque<Value>,
    console_count: u64,
}

/// The attached sessions, by id.
#[derive(Default)]
pub struct Sessions(pub HashMap<String, Session>);

impl Sessions {
    /// The session that is attached to `target`.
    pub fn of_target(&self, target: &str) -> Option<String> {
        self.0.iter().find(|(_, session)| session.target == target).map(|(id, _)| id.clone())
    }

    /// The session and context in which `frame` runs.
    pub fn of_frame(&self, frame: &str) -> Option<(String, String)> {
        self.0.iter().find_map(|(id, s)| Some((id.clone(), s.contexts.get(frame)?.clone())))
    }

    /// The console events of `session` after the first `since`.
    pub fn console(&self, session: &str, since: Option<u64>) -> Console {
        let Some(session) = self.0.get(session) else { return Console::default() };
        let count = session.console_count;
        let fresh = count.saturating_sub(since.unwrap_or(count)) as usize;
        let old = session.console.len().saturating_sub(fresh);
        Console { count, events: session.console.iter().skip(old).cloned().collect() }
    }

    /// Takes note of one event.
    pub fn hear(&mut self, mut event: Value) {
        let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        let params = take(&mut event, "/params");
        let source = self.0.get_mut(&text(&event["sessionId"]));
        match (event["method"].as_str().unwrap_or_default(), source) {
            ("Target.attachedToTarget", parent) => {
                let (id, info) = (text(&params["sessionId"]), &params["targetInfo"]);
                if let Some(parent) = parent.filter(|_| info["type"] == "iframe") {
                    parent.children.push(id.clone());
                }
                self.0
                    .insert(id, Session { target: text(&info["targetId"]), ..Session::default() });
            }
            ("Target.detachedFromTarget", parent) => {
                let id = text(&params["sessionId"]);
                if let Some(parent) = parent {
                    parent.children.retain(|child| *child != id);
                }
                self.0.remove(&id);
            }
            ("Runtime.executionContextCreated", Some(session)) => {
                let context = &params["context"];
                if context["auxData"]["isDefault"] == true {
                    let frame = text(&context["auxData"]["frameId"]);
                    session.contexts.insert(frame, text(&context["uniqueId"]));
                }
            }
            ("Runtime.executionContextDestroyed", Some(session)) => {
                session.contexts.retain(|_, id| params["executionContextUniqueId"] != **id);
            }
            ("Runtime.executionContextsCleared", Some(session)) => session.contexts.clear(),
            ("Runtime.consoleAPICalled", Some(session)) => {
                if session.console.len() == CONSOLE_LIMIT {
                    session.console.pop_front();
                }
                session.console.push_back(params);
                session.console_count += 1;
            }
            _ => {}
        }
    }
}
