//! The driver that speaks the DevTools protocol, for apps that load no extension.
//!
//! The page code runs in the page's own world, as an isolated one would end with this connection
//! and take the elements' numbers with it.

pub mod endpoint;
mod sessions;

use std::sync::{Arc, Mutex};

use async_trait::async_trait;
use futures_util::future::join_all;
use serde::Deserialize;
use serde_json::{Value, json};
use waypost_core::{Deadline, Error, Result, Window};

use self::sessions::Sessions;
use crate::driver::{Console, Driver, Listing, Tab};
use crate::extension::page_code;
use crate::rpc::{Rpc, lock, take, typed, within};
use crate::tabs::has_title;

const ENTRY: &str = "globalThis[Symbol.for('waypost.page.1')]";
const DESCRIBE_TAB: &str = "document.visibilityState === 'visible' ? { title: document.title, \
    window: [screenX, screenY, outerWidth, outerHeight], focused: document.hasFocus() } : null";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Target {
    target_id: String,
    r#type: String,
    title: String,
    url: String,
}

/// Where page code runs: a session, and a context unless it is the session's main one.
type Realm = (String, Option<String>);

pub struct Cdp {
    rpc: Rpc,
    sessions: Arc<Mutex<Sessions>>,
}

impl Cdp {
    /// Connects to the browser's WebSocket at `path`.
    pub async fn connect(port: u16, path: &str) -> Result<Self> {
        let sessions = Arc::new(Mutex::new(Sessions::default()));
        let listener = Arc::clone(&sessions);
        let socket = endpoint::open(port, path).await?;
        Ok(Self { rpc: Rpc::start(socket, move |event| lock(&listener).hear(event)), sessions })
    }

    async fn send(&self, session: &str, method: &str, params: Value) -> Result<Value> {
        let request = json!({ "sessionId": session, "method": method, "params": params });
        // Commands of a session that ends are never answered.
        let ended = async {
            while lock(&self.sessions).0.contains_key(session) {
                tokio::time::sleep(std::time::Duration::from_millis(100)).await;
            }
            Err(Error::failed("the page closed"))
        };
        tokio::select! { biased; answer = self.rpc.call(request) => answer, ended = ended => ended }
    }

    async fn attach(&self, target: &str) -> Result<String> {
        if let Some(session) = lock(&self.sessions).of_target(target) {
            return Ok(session);
        }
        let params = json!({ "targetId": target, "flatten": true });
        let request = json!({ "method": "Target.attachToTarget", "params": params });
        typed(take(&mut self.rpc.call(request).await?, "/sessionId"))
    }

    async fn evaluate(&self, (session, context): &Realm, expression: &str) -> Result<Value> {
        let mut params =
            json!({ "expression": expression, "awaitPromise": true, "returnByValue": true });
        if let Some(context) = context {
            params["uniqueContextId"] = context.as_str().into();
        }
        let mut answer = self.send(session, "Runtime.evaluate", params).await?;
        match answer["exceptionDetails"]["exception"]["description"].as_str() {
            Some(thrown) => Err(Error::failed(format!("the page code failed: {thrown}"))),
            None => Ok(take(&mut answer, "/result/value")),
        }
    }

    /// The tab, or `None` when it is in the background.
    async fn describe(&self, target: Target) -> Result<Option<Tab>> {
        let realm = (self.attach(&target.target_id).await?, None);
        let (tab, metrics) = tokio::join!(
            self.evaluate(&realm, DESCRIBE_TAB),
            self.send(&realm.0, "Page.getLayoutMetrics", json!({}))
        );
        let zoom = metrics.ok().and_then(|metrics| metrics["cssVisualViewport"]["zoom"].as_f64());
        Ok(typed::<Option<Tab>>(tab?)?.map(|tab| Tab {
            id: target.target_id,
            title: if tab.title.is_empty() { target.title } else { tab.title },
            url: target.url,
            zoom: zoom.unwrap_or(1.0),
            ..tab
        }))
    }

    async fn watch(&self, session: &str) -> Result<()> {
        if lock(&self.sessions).0.get(session).is_some_and(|session| session.watched) {
            return Ok(());
        }
        let follow =
            json!({ "autoAttach": true, "flatten": true, "waitForDebuggerOnStart": false });
        self.send(session, "Runtime.enable", json!({})).await?;
        self.send(session, "Target.setAutoAttach", follow).await?;
        if let Some(session) = lock(&self.sessions).0.get_mut(session) {
            session.watched = true;
        }
        Ok(())
    }

    async fn realm(&self, tab: &Tab, frame: Option<&str>) -> Result<Realm> {
        let Some(frame) = frame else { return Ok((self.attach(&tab.id).await?, None)) };
        if lock(&self.sessions).of_frame(frame).is_none() {
            self.frames(tab).await?;
        }
        let found = lock(&self.sessions).of_frame(frame);
        let (session, context) = found.ok_or_else(|| Error::failed("the frame was removed"))?;
        Ok((session, Some(context)))
    }

    async fn enter(&self, realm: &Realm, request: &Value) -> Result<String> {
        let expression = format!("{ENTRY}?.({request})");
        if let Value::String(answer) = self.evaluate(realm, &expression).await? {
            return Ok(answer);
        }
        self.evaluate(realm, &format!("{ENTRY} || {}, 0", page_code())).await?;
        typed(self.evaluate(realm, &expression).await?)
    }

    /// Hands the page code the closed shadow roots, which only the protocol can see.
    async fn open_closed_roots(&self, realm: &Realm) -> Result<()> {
        if !self.enter(realm, &json!({ "op": "needs_roots" })).await?.contains("true") {
            return Ok(());
        }
        let session = &realm.0;
        self.send(session, "DOM.enable", json!({})).await?;
        // The nested form of this fails on deep documents.
        let everything = json!({ "depth": -1, "pierce": true });
        let flat = self.send(session, "DOM.getFlattenedDocument", everything).await?;
        let roots = flat["nodes"].as_array().into_iter().flatten().map(|n| &n["shadowRoots"][0]);
        let closed = roots.filter(|root| root["shadowRootType"] == "closed");
        join_all(closed.map(|root| self.adopt(session, &root["backendNodeId"]))).await;
        self.send(session, "DOM.disable", json!({})).await.map(drop)
    }

    async fn adopt(&self, session: &str, root: &Value) -> Result<Value> {
        let node = self.send(session, "DOM.resolveNode", json!({ "backendNodeId": root })).await?;
        let object = &node["object"]["objectId"];
        let adopt = format!("function () {{ {ENTRY}?.({{ op: 'adopt', root: this }}); }}");
        let call = json!({ "objectId": object, "functionDeclaration": adopt });
        self.send(session, "Runtime.callFunctionOn", call).await?;
        self.send(session, "Runtime.releaseObject", json!({ "objectId": object })).await
    }
}

#[async_trait]
impl Driver for Cdp {
    fn is_closed(&self) -> bool {
        self.rpc.is_closed()
    }

    async fn tabs(&self, window: &Window, deadline: Deadline) -> Result<Listing> {
        let mut listed = self.rpc.call(json!({ "method": "Target.getTargets" })).await?;
        let mut targets: Vec<Target> = typed(take(&mut listed, "/targetInfos"))?;
        targets.retain(|target| target.r#type == "page" && !target.url.starts_with("devtools:"));
        // Each page that is asked can be slow, so the others are asked only if need be.
        let (titled, others): (Vec<_>, _) =
            targets.into_iter().partition(|target| has_title(window, &target.title));
        let mut listing = Listing::default();
        for group in [titled, others] {
            let wait = deadline.share(80);
            let asked = group.into_iter().map(|t| within(wait, "asking a page", self.describe(t)));
            join_all(asked).await.into_iter().for_each(|answer| listing.add(answer));
            if !listing.tabs.is_empty() {
                break;
            }
        }
        Ok(listing)
    }

    async fn frames(&self, tab: &Tab) -> Result<Vec<String>> {
        let (mut pending, mut frames) = (vec![self.attach(&tab.id).await?], Vec::new());
        while let Some(id) = pending.pop() {
            if self.watch(&id).await.is_ok()
                && let Some(session) = lock(&self.sessions).0.get(&id)
            {
                frames.extend(session.contexts.keys().cloned());
                pending.extend(session.children.iter().cloned());
            }
        }
        Ok(frames)
    }

    async fn call(&self, tab: &Tab, frame: Option<&str>, request: &Value) -> Result<String> {
        let realm = self.realm(tab, frame).await?;
        if request["op"] == "read"
            && let Err(error) = self.open_closed_roots(&realm).await
        {
            tracing::debug!(%error, "closed shadow roots stay closed");
        }
        self.enter(&realm, request).await
    }

    async fn debug(&self, tab: &Tab, method: &str, params: Value, _by: Deadline) -> Result<Value> {
        self.send(&self.attach(&tab.id).await?, method, params).await
    }

    async fn console(&self, tab: &Tab, since: Option<u64>) -> Result<Console> {
        let session = self.attach(&tab.id).await?;
        Ok(lock(&self.sessions).console(&session, since))
    }
}
