//! Where a browser's pages are, and their hit test: they call an element showing even when an
//! overlay covers it.

use std::time::Duration;

use atspi::{Role as Native, State};
use futures_util::future::join_all;
use waypost_core::{Element, Error, ErrorCode, Page, Rect, Result, Role, ancestors};

use super::bus::Toolkit;
use super::node::StateBits;
use super::object::{Object, SCREEN};

/// Chromium 156 answers from its last result or a rough guess, and asks its renderer meanwhile.
const RENDERER_TIME: Duration = Duration::from_millis(30);
const MOST_TRIES: usize = 12;
/// How many answers in a row must name the element: more where another lies at the same point.
const AGREEING: usize = 2;
const AGREEING_IF_CONTESTED: usize = 6;
/// How deep the browser's own panels, and a page's hit test, are followed.
const DEPTH_LIMIT: usize = 64;

/// The page that `node` is, or its children if it is one of the panels around pages.
async fn page_or_parts(node: Object) -> Option<(Option<Page>, Vec<Object>)> {
    let role = node.call::<u32, _>("Accessible.GetRole", &()).await.ok()?;
    let role = Native::try_from(role).ok()?;
    if !matches!(role, Native::Frame | Native::Panel | Native::DocumentWeb) {
        return None;
    }
    let states = node.call::<Vec<u32>, _>("Accessible.GetState", &()).await.ok()?;
    if !StateBits::new(&states).has(State::Showing) {
        return None;
    } else if role != Native::DocumentWeb {
        return Some((None, node.children().await.ok()?));
    }
    let (title, url, bounds) = tokio::join!(
        node.get("Accessible.Name"),
        node.call("Document.GetAttributeValue", &"URI"),
        node.extents(SCREEN)
    );
    Some((Some(Page { title: title.ok()?, url: url.ok()?, bounds: bounds? }), Vec::new()))
}

/// Chromium's top-level pages inside `window`, without reading anything in them.
pub(super) async fn pages(root: Object, window: Rect) -> Vec<Page> {
    let (mut level, mut found) = (root.children().await.unwrap_or_default(), Vec::new());
    for _ in 0..DEPTH_LIMIT {
        for (page, parts) in
            join_all(level.drain(..).map(page_or_parts)).await.into_iter().flatten()
        {
            found.extend(page.filter(|page| page.bounds.share_inside(window) > 0.99));
            level.extend(parts);
        }
    }
    found
}

/// Whether a hit test finds the element itself. A styled check box hides under its label.
fn is_solid(element: &Element) -> bool {
    matches!(element.role, Role::Button | Role::Link | Role::Tab | Role::Textbox)
}

fn is_within(elements: &[Element], inner: usize, outer: usize) -> bool {
    inner == outer || ancestors(elements, inner).any(|above| above == outer)
}

/// Whether a click that lands on `elements[hit]` is one on `elements[index]`.
fn reaches(elements: &[Element], index: usize, hit: usize) -> bool {
    let own = &elements[index];
    if !is_within(elements, hit, index) {
        // An overlay that the tree leaves out is reported as the element that holds it.
        return is_within(elements, index, hit) && !is_solid(own);
    }
    // The middle of a named card may be its "Delete" button.
    let mut between =
        std::iter::once(hit).chain(ancestors(elements, hit)).take_while(|&at| at != index);
    let other_control = |at: usize| is_solid(&elements[at]) && elements[at].name != own.name;
    is_solid(own) || own.role.takes_value() || own.name.is_empty() || !between.any(other_control)
}

/// Whether `elements[hit]` is a paragraph of several lines around the link `elements[index]`.
/// Firefox's hit test can take wrapped text with collapsed spaces for one box that spans the link.
fn wraps_around(elements: &[Element], index: usize, hit: usize) -> bool {
    let (link, paragraph) = (&elements[index], &elements[hit]);
    link.role == Role::Link
        && paragraph.role == Role::Text
        && paragraph.bounds.height > link.bounds.height.saturating_mul(3) / 2
        && is_within(elements, index, hit)
}

/// The innermost of `elements` that holds what the page shows at the centre of `place`.
async fn element_at(document: &Object, place: Rect, elements: &[Element]) -> Option<usize> {
    let mut found = document.hit(place, SCREEN).await.ok()??;
    // Firefox gives only the child that holds the point.
    for _ in 0..DEPTH_LIMIT {
        match found.hit(place, SCREEN).await {
            Ok(Some(deeper)) if deeper.path != found.path => found = deeper,
            _ => break,
        }
    }
    for _ in 0..DEPTH_LIMIT {
        let handle = found.handle();
        match elements.iter().position(|element| element.handle == handle) {
            None => found = found.follow(&found.get("Accessible.Parent").await.ok()?)?,
            known => return known,
        }
    }
    None
}

/// Fails with `covered` when the page shows something else at the centre of `elements[index]`.
pub(super) async fn ensure_uncovered(
    object: &Object,
    toolkit: Toolkit,
    elements: &[Element],
    index: usize,
) -> Result<()> {
    let own = &elements[index];
    let document =
        ancestors(elements, index).filter(|&at| elements[at].role == Role::Document).last();
    // An open `<select>` list is a window of its own, which the page knows nothing of.
    let Some(document) = document.filter(|&at| elements[at].window == own.window) else {
        return Ok(());
    };
    let contested = (document..elements.len()).any(|other| {
        elements[other].is_showing()
            && elements[other].bounds.contains(own.bounds.center())
            && is_within(elements, other, document)
            && !is_within(elements, other, index)
            && !is_within(elements, index, other)
    });
    let needed = if contested { AGREEING_IF_CONTESTED } else { AGREEING };
    let document = object.at(super::path_of(&elements[document]));
    let (mut agreeing, mut cover) = (0, None);
    for _ in 0..MOST_TRIES {
        let hit = element_at(&document, own.bounds, elements).await;
        object.deadline.check("asking the page what lies over the element")?;
        let is_misled = |hit| toolkit == Toolkit::Gecko && wraps_around(elements, index, hit);
        match hit.filter(|&hit| !reaches(elements, index, hit) && !is_misled(hit)) {
            None => agreeing += 1,
            other => (agreeing, cover) = (0, other),
        }
        if agreeing == needed {
            return Ok(());
        }
        tokio::time::sleep(RENDERER_TIME).await;
    }
    let cover = cover
        .map(|cover| &elements[cover])
        .filter(|cover| !cover.name.is_empty() && cover.role != Role::Document)
        .map_or("another element".into(), |cover| format!("the {} {:?}", cover.role, cover.name));
    Err(Error::new(ErrorCode::Covered, format!("the page shows {cover} over it")))
}
