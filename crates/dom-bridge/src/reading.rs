//! Reads a tab's frames and joins them into one list.

use std::collections::{HashMap, HashSet};
use std::time::Duration;

use futures_util::future::{BoxFuture, FutureExt, join_all};
use serde_json::{Value, json};
use tokio::sync::OnceCell;
use waypost_core::{Deadline, ErrorCode, Hints, Probe, Reading, Result, Role, States};

use crate::page::{self, Page};
use crate::rpc::within;
use crate::viewport::{Placement, Source, Viewport};
use crate::wire::{Document, Inspection, Node, role_of};

/// The most elements that one frame reports.
const NODE_LIMIT: usize = 40_000;
/// How deep frames are followed.
const DEPTH_LIMIT: usize = 8;
/// A busy frame, such as an advertisement, holds up the rest of the page no longer than this.
const FRAME_WAIT: Duration = Duration::from_secs(5);

/// A document, with those of its iframes by the iframe's number.
struct Frame {
    document: Document,
    inner: HashMap<u64, Frame>,
}

impl Frame {
    fn is_narrowed(&self) -> bool {
        self.document.narrowed || self.inner.values().any(Self::is_narrowed)
    }
}

struct Reader<'a> {
    page: &'a Page<'a>,
    query: Value,
    /// The frames are introduced to their parents at most once in a reading.
    introduced: OnceCell<()>,
}

/// Reads every frame of the page. A frame may give again what it has read in the same `epoch`.
pub async fn read(
    page: &Page<'_>,
    hints: &Hints,
    epoch: Option<&str>,
    deadline: Deadline,
) -> Result<Reading> {
    let (reading, narrowed) = read_frames(page, hints, epoch, deadline).await?;
    let mut seen = HashSet::new();
    let mut named = reading.elements.iter().filter(|e| !e.name.is_empty() && !e.role.is_generic());
    if !narrowed || named.all(|element| seen.insert((element.role, &element.name))) {
        return Ok(reading);
    }
    // A ref tells twins apart by the text around them, which narrowing has left out.
    let wide = Hints { narrow: false, ..hints.clone() };
    let whole = read_frames(page, &wide, epoch, deadline.share(60));
    Ok(match within(deadline.share(60), "reading the whole page", whole).await {
        Ok((whole, _)) if !whole.truncated => whole,
        _ => reading,
    })
}

/// The reading, and whether a frame was large enough to be narrowed by the hints.
async fn read_frames(
    page: &Page<'_>,
    hints: &Hints,
    epoch: Option<&str>,
    deadline: Deadline,
) -> Result<(Reading, bool)> {
    let (probes, css): (Vec<_>, Vec<_>) = (hints.probes.iter())
        .filter_map(|probe| if let Probe::Css(css) = probe { Some((probe, css)) } else { None })
        .unzip();
    let query = json!({
        "op": "read", "texts": hints.texts, "narrow": hints.narrow, "css": css,
        "hidden": hints.hidden, "attributes": hints.attributes, "limit": NODE_LIMIT, "epoch": epoch,
    });
    let reader = Reader { page, query, introduced: OnceCell::new() };
    let top = reader.frame(None, 0, deadline).await?;
    let viewport = Viewport::locate(&top.document.view, &page.tab, page.scope);
    let narrowed = top.is_narrowed();
    let mut joiner =
        Joiner { viewport, probes, roles: HashMap::new(), reading: Reading::default() };
    joiner.add(top, Placement::top(), "", None);
    let mut reading = joiner.reading;
    for element in &mut reading.elements {
        element.window = Some(page.scope.window.id);
    }
    if viewport.source == Source::Window {
        reading.notes.push("placed the page by its window's size".into());
    }
    reading.notes.dedup();
    Ok((reading, narrowed))
}

impl Reader<'_> {
    fn frame(
        &self,
        name: Option<String>,
        depth: usize,
        by: Deadline,
    ) -> BoxFuture<'_, Result<Frame>> {
        async move {
            let name = name.as_deref();
            let document: Document = self.page.ask(name, self.query.clone()).await?;
            let wait = by.share(80).capped(FRAME_WAIT);
            let iframes = document.nodes.iter().filter(|node| {
                node.inset.is_some() && !node.states.contains(States::HIDDEN) && depth < DEPTH_LIMIT
            });
            let inner = iframes.map(|node| {
                within(wait, "reading a frame", async {
                    let Some(inside) = self.frame_inside(name, &document.doc, node, wait).await?
                    else {
                        return Ok(None);
                    };
                    Ok(Some((node.id, self.frame(Some(inside), depth + 1, wait).await?)))
                })
            });
            let inner = join_all(inner).await;
            let late = inner
                .iter()
                .any(|read| read.as_ref().is_err_and(|error| error.code == ErrorCode::Timeout));
            let inner = inner.into_iter().flatten().flatten().collect();
            let truncated = document.truncated || late;
            Ok(Frame { document: Document { truncated, ..document }, inner })
        }
        .boxed()
    }

    /// The driver's name for the frame that `iframe` shows.
    async fn frame_inside(
        &self,
        parent: Option<&str>,
        doc: &str,
        iframe: &Node,
        deadline: Deadline,
    ) -> Result<Option<String>> {
        let named = |node: &Node| node.inset.as_ref()?.frame.clone();
        if let Some(name) = named(iframe) {
            return Ok(Some(name));
        }
        self.introduced.get_or_try_init(|| self.introduce(deadline)).await?;
        let request = json!({ "op": "inspect", "doc": doc, "node": iframe.id });
        Ok(named(&self.page.ask::<Inspection>(parent, request).await?.node))
    }

    /// Tells every frame which of the driver's frames its iframes show. See `page/frames.js`.
    async fn introduce(&self, deadline: Deadline) -> Result<()> {
        let frames = self.page.driver.frames(&self.page.tab).await?;
        let ask_all = async |request: Value| {
            let wait = deadline.share(50);
            let ask = |frame| self.page.ask::<Value>(Some(frame), request.clone());
            join_all(frames.iter().map(|frame| within(wait, "pairing frames", ask(frame)))).await
        };
        ask_all(json!({ "op": "begin_pairing" })).await;
        let tokens = ask_all(json!({ "op": "announce" })).await;
        let named =
            |(token, frame): (Result<Value>, _)| Some((token.ok()?.as_str()?.to_owned(), frame));
        let names: HashMap<_, _> = tokens.into_iter().zip(&frames).filter_map(named).collect();
        ask_all(json!({ "op": "learn", "names": names })).await;
        Ok(())
    }
}

struct Joiner<'a> {
    viewport: Viewport,
    probes: Vec<&'a Probe>,
    /// Parsing a role is slow enough to show on a page of thousands of rows.
    roles: HashMap<String, Role>,
    reading: Reading,
}

impl Joiner<'_> {
    fn add(&mut self, mut frame: Frame, placement: Placement, path: &str, owner: Option<usize>) {
        let document = frame.document;
        self.reading.loading |= document.loading && owner.is_none();
        self.reading.truncated |= document.truncated;
        self.reading.notes.extend(document.woke.then(|| "woke Flutter's semantics".into()));
        let mut indices: Vec<usize> = Vec::with_capacity(document.nodes.len());
        for node in document.nodes {
            let handle = page::handle(path, &document.doc, node.id);
            let parent = node.parent.and_then(|parent| indices.get(parent).copied()).or(owner);
            let proofs = node.proofs.iter().filter_map(|&at| self.probes.get(at).copied());
            let proofs = proofs.cloned().collect();
            let inside =
                node.inset.as_ref().map(|inset| placement.enter(inset, page::shown(&node)));
            let inner = frame.inner.remove(&node.id);
            let role = match (&inside, &inner) {
                // A frame that cannot be read is left to the engines that read pixels.
                (Some(_), None) => Role::Canvas,
                (Some(_), Some(_)) => Role::Group,
                _ => self.role(node.aria_role()),
            };
            let rect = node.rect;
            let mut element = node.into_element(role);
            page::place(&mut element, rect, placement, self.viewport);
            (element.parent, element.satisfied_probes) = (parent, proofs);
            element.handle.clone_from(&handle);
            let index = self.reading.elements.len();
            indices.push(index);
            self.reading.elements.push(element);
            if let Some((inner, inside)) = inner.zip(inside) {
                self.add(inner, inside, &handle, Some(index));
            }
        }
    }

    fn role(&mut self, aria: &str) -> Role {
        match self.roles.get(aria) {
            Some(role) => *role,
            None => *self.roles.entry(aria.into()).or_insert(role_of(aria)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::driver::Tab;
    use crate::mutation::Mutator;
    use crate::rpc::parse;

    #[test]
    fn fuzzed_answers_are_joined_or_refused() {
        let node = |id: usize, inset: Value| {
            json!({
                "id": id, "parent": id.checked_sub(1), "role": "button", "name": "Save", "value": "1",
                "rect": [10, 20, 300, 400], "states": "FOCUSABLE", "attributes": { "id": "a" },
                "proofs": [0], "inset": inset,
            })
        };
        let inset = json!({ "frame": "7", "content": [12, 22, 200, 300], "scale": [1, 1], "twisted": false });
        let sample = json!({
            "doc": "d", "nodes": [node(0, Value::Null), node(1, inset), node(2, Value::Null)], "loading": false,
            "view": { "window": [0, 0, 800, 600], "inner": [800, 520], "ratio": 1, "pinch": [0, 0, 1], "origin": [0, 80] },
        });
        let mut joined = 0;
        for mut mutator in Mutator::rounds(2000) {
            let text = mutator.json(&sample);
            let frame = |inner| parse(&text).map(|document| Frame { document, inner });
            let Ok(top) = frame(HashMap::new()).and_then(|inner| frame([(1, inner)].into())) else {
                continue;
            };
            let viewport =
                Viewport::locate(&top.document.view, &Tab::default(), &Default::default());
            let mut joiner = Joiner {
                viewport,
                probes: Vec::new(),
                roles: HashMap::new(),
                reading: Reading::default(),
            };
            joiner.add(top, Placement::top(), "", None);
            for (index, element) in joiner.reading.elements.iter().enumerate() {
                assert!(element.parent.is_none_or(|parent| parent < index), "{text}");
                assert!(
                    element.bounds.is_empty() || element.bounds.contains(element.bounds.center()),
                    "{text}"
                );
            }
            joined += 1;
        }
        assert!(joined > 200, "only {joined} were readable");
    }
}
