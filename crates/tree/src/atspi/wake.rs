//! Wakes web trees. Chromium's is a few empty frames until a reader shows interest, and Flutter
//! describes nothing until its hidden "Enable accessibility" button is pressed.

use std::sync::atomic::Ordering;
use std::time::Duration;

use atspi::Role as Native;
use waypost_core::{Deadline, Element, Reading, Result, Role, States};

use super::bus::{App, Toolkit};
use super::object::{Object, Reference};
use super::walk::object_attributes;

const PATIENCE: Duration = Duration::from_secs(6);
const POLL: Duration = Duration::from_millis(80);
/// How long a page must stay empty before it is taken to be: all of it may be one canvas.
const EMPTY_TIME: Duration = Duration::from_millis(800);
/// Flutter puts its button first in the body, which is at most this far below the document.
const PLACEHOLDER_DEPTH: usize = 2;

fn pages(reading: &Reading) -> impl Iterator<Item = &Element> {
    let is_page = |element: &&Element| element.role == Role::Document && element.is(States::WEB);
    reading.elements.iter().filter(is_page).filter(|page| page.is_showing())
}

/// Whether the pages hold anything with a name.
fn has_content(reading: &Reading) -> bool {
    let content = |element: &Element| element.is(States::WEB) && element.role != Role::Document;
    reading.elements.iter().any(|element| content(element) && !element.name.is_empty())
}

/// Reads until a page is there and has stopped growing. `nudge` runs before each reading.
async fn settle<F: Future<Output = Result<Reading>>, N: Future<Output = ()>>(
    read: impl Fn() -> F,
    nudge: impl Fn() -> N,
    deadline: Deadline,
) -> Result<Reading> {
    let (patience, mut size, mut calm) = (deadline.share(70).capped(PATIENCE), None, deadline);
    loop {
        nudge().await;
        tokio::time::sleep(POLL).await;
        let mut now = read().await?;
        let there = pages(&now).next().is_some();
        let same = there && !now.loading && size == Some(now.elements.len());
        if same && (has_content(&now) || calm.expired()) {
            return Ok(now);
        } else if patience.expired() {
            now.loading |= there;
            return Ok(now);
        } else if !same {
            (size, calm) = (Some(now.elements.len()), Deadline::after(EMPTY_TIME));
        }
    }
}

/// Flutter's button in `page`, which lies outside the viewport and so in no reading.
async fn flutter_placeholder(page: Object) -> Option<Object> {
    let mut node = page;
    for _ in 0..PLACEHOLDER_DEPTH {
        let first: Reference = node.call("Accessible.GetChildAtIndex", &0).await.ok()?;
        node = node.follow(&first)?;
        if object_attributes(&node).await.get("tag")? == "flt-semantics-placeholder" {
            return Some(node);
        }
    }
    None
}

/// Gives `first` or, if that shows a sleeping tree, what `read` gives once it is awake.
pub(super) async fn awake<F>(
    app: &App,
    first: Reading,
    read: impl Fn() -> F,
    deadline: Deadline,
) -> Result<Reading>
where
    F: Future<Output = Result<Reading>>,
{
    let (root, mut reading) = (app.root(deadline), first);
    let named = |element: &Element| element.parent.is_some() && !element.name.is_empty();
    if app.toolkit == Toolkit::Chromium && pages(&reading).next().is_none() {
        // Walking the tree does not count as interest; asking the root for its attributes does.
        object_attributes(&root).await;
        if !reading.elements.iter().any(named) && !app.woken.swap(true, Ordering::Relaxed) {
            reading = settle(&read, async || (), deadline).await?;
            reading.notes.push("woke the tree".into());
        }
    }
    // Firefox lists the frame for a page a moment before the page.
    let is_frame = |it: &Element| it.is_showing() && it.native_role == Native::InternalFrame.name();
    if app.toolkit == Toolkit::Gecko
        && pages(&reading).next().is_none()
        && reading.elements.iter().any(is_frame)
    {
        reading = settle(&read, async || (), deadline.share(50)).await?;
    }
    let Some(page) = pages(&reading).next().and_then(|page| root.with_handle(&page.handle)) else {
        return Ok(reading);
    };
    // Chromium puts a tree that nobody reads back to sleep.
    app.woken.store(false, Ordering::Relaxed);
    if flutter_placeholder(page.clone()).await.is_some() {
        // It goes once it has worked, and Firefox ignores the first press.
        let press = async || {
            if let Some(button) = flutter_placeholder(page.clone()).await {
                let _ = button.call::<bool, _>("Action.DoAction", &0).await;
            }
        };
        let notes = reading.notes;
        reading = settle(&read, press, deadline).await?;
        reading.notes = notes;
        reading.notes.push("woke Flutter's semantics".into());
    }
    Ok(reading)
}
