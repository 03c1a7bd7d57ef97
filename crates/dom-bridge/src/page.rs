//! One tab, and the way from its top frame down to an element.

use std::sync::Arc;

use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use waypost_core::{Element, Error, ErrorCode, Result, Scope, States};

use crate::driver::{Driver, Tab};
use crate::rpc;
use crate::viewport::{Area, Local, Placement, Viewport};
use crate::wire::{Answer, Inspection, Node, role_of};

/// The tab that a scope's window shows.
pub struct Page<'a> {
    pub driver: Arc<dyn Driver>,
    pub tab: Tab,
    pub scope: &'a Scope,
}

/// An iframe on the way to an element or, last, the element itself.
pub struct Step {
    /// The frame whose document holds it.
    pub frame: Option<String>,
    /// Where that frame lies.
    pub placement: Placement,
    pub seen: Inspection,
    doc: String,
}

/// An element as it is now, with the iframes around it, outermost first.
pub struct Trail {
    pub frames: Vec<Step>,
    pub element: Step,
    pub viewport: Viewport,
}

/// The handle of a node: a document's token and a number for each iframe, and for the node.
pub fn handle(frame: &str, doc: &str, node: u64) -> String {
    format!("{frame}/{doc}:{node}")
}

fn stale(why: &str) -> Error {
    Error::new(ErrorCode::StaleRef, why)
}

/// The part of a node that is in view in its own frame.
pub fn shown(node: &Node) -> Option<Area<Local>> {
    (!node.states.intersects(States::HIDDEN | States::OFFSCREEN)).then_some(node.rect)
}

/// Sets the element's bounds from `rect`, and the states that the frames around it cause.
pub fn place(element: &mut Element, rect: Area<Local>, placement: Placement, viewport: Viewport) {
    let visible = placement.visible(rect).filter(|_| !element.is(States::OFFSCREEN));
    element.bounds = viewport.to_screen(visible.unwrap_or(placement.lift(rect)));
    element.states.set(States::OFFSCREEN, visible.is_none() && !element.is(States::HIDDEN));
    element.states.set(States::MISPLACED, placement.twisted);
}

/// Whether the browser's error says that the page went away under a call.
pub fn is_gone(error: &Error) -> bool {
    let signs = ["navigated", "closed", "destroyed", "removed", "detached", "no tab", "no frame"];
    let more = ["cannot find context", "not attached", "given id", "collected", "not found"];
    let message = error.message.to_lowercase();
    error.code == ErrorCode::EngineFailed && signs.iter().chain(&more).any(|s| message.contains(s))
}

impl Step {
    /// The request `op` about this element, with the fields of the object `more`.
    pub fn request(&self, op: &str, mut more: Value) -> Value {
        more["op"] = op.into();
        more["doc"] = self.doc.as_str().into();
        more["node"] = self.seen.node.id.into();
        more
    }
}

impl Trail {
    /// The iframes and then the element.
    pub fn steps(&self) -> impl Iterator<Item = &Step> {
        self.frames.iter().chain([&self.element])
    }

    /// `known` brought up to date, with the bounds of `rect`.
    pub fn update(&self, known: &Element, rect: Area<Local>) -> Element {
        let node = self.element.seen.node.clone();
        let role = role_of(node.aria_role());
        let mut element = node.into_element(role);
        place(&mut element, rect, self.element.placement, self.viewport);
        // A reading leaves the name of a control's parts to the control.
        if known.name.is_empty() && known.role == element.role {
            element.name.clear();
        }
        element.handle.clone_from(&known.handle);
        element.satisfied_probes.clone_from(&known.satisfied_probes);
        Element { parent: known.parent, window: known.window, ..element }
    }
}

impl Page<'_> {
    /// Hands `request` to the page code in `frame`.
    pub async fn ask<T: DeserializeOwned>(&self, frame: Option<&str>, request: Value) -> Result<T> {
        match rpc::parse(&self.driver.call(&self.tab, frame, &request).await?)? {
            Answer::Result(result) => Ok(result),
            Answer::Error(error) => Err(error),
        }
    }

    /// The frame that holds the element with this handle, even if the element has left it.
    pub async fn frame_of(&self, handle: &str) -> Result<Option<String>> {
        match handle.rsplit_once('/').filter(|(iframe, _)| !iframe.is_empty()) {
            Some((iframe, _)) => {
                Ok(self.follow(iframe).await?.element.seen.node.inset.and_then(|it| it.frame))
            }
            None => Ok(None),
        }
    }

    /// Finds the element with this handle again.
    pub async fn follow(&self, handle: &str) -> Result<Trail> {
        let mut steps: Vec<Step> = Vec::new();
        for hop in handle.split('/').skip(1) {
            let parts = hop.rsplit_once(':').and_then(|(d, n)| Some((d, n.parse::<u64>().ok()?)));
            let (doc, node) = parts.ok_or_else(|| stale("the ref is damaged"))?;
            let (frame, placement) = match steps.last() {
                None => (None, Placement::top()),
                Some(outer) => {
                    let iframe = &outer.seen.node;
                    let inset = iframe.inset.as_ref().filter(|inset| inset.frame.is_some());
                    let inset = inset.ok_or_else(|| stale("its frame shows another page"))?;
                    (inset.frame.clone(), outer.placement.enter(inset, shown(iframe)))
                }
            };
            let request = json!({ "op": "inspect", "doc": doc, "node": node });
            let seen = self.ask(frame.as_deref(), request).await.map_err(|error| {
                if is_gone(&error) { stale("its page has closed or navigated") } else { error }
            })?;
            steps.push(Step { frame, placement, seen, doc: doc.into() });
        }
        let element = steps.pop().ok_or_else(|| stale("the ref is damaged"))?;
        let view = &steps.first().unwrap_or(&element).seen.view;
        let viewport = Viewport::locate(view, &self.tab, self.scope);
        Ok(Trail { frames: steps, element, viewport })
    }
}
