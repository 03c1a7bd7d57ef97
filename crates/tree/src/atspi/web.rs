//! A browser's pages: where they are, when their trees are up to date, and what is on top in them.
//! A page calls an element showing even when an overlay covers it, so only a hit test can tell.

use std::time::Duration;

use atspi::{Role as Native, State};
use futures_util::future::join_all;
use waypost_core::{
    Deadline, Element, HitTest, Page, Point, Rect, Result, Role, States, Window, ancestors, faces,
};

use super::bus::{App, Toolkit};
use super::node::StateBits;
use super::object::{Object, SCREEN};
use super::placement::{Placement, own_area};
use super::{path_of, renderer};

/// Firefox updates its tree with each frame, and has no way to ask whether it has.
const GECKO_LAG: Duration = Duration::from_millis(34);
/// Chromium 156 ignores clicks on its own dialogs for 500 ms after they appear.
const DIALOG_GUARD: Duration = Duration::from_millis(600);
/// How deep the browser's own panels, and a page's hit test, are followed.
const DEPTH_LIMIT: usize = 64;

/// The page that `node` is, or its children if it is one of the panels around pages.
async fn page_or_parts(node: Object) -> Option<(Option<(Object, Page)>, Vec<Object>)> {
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
    let page = Page { title: title.ok()?, url: url.ok()?, bounds: bounds? };
    Some((Some((node, page)), Vec::new()))
}

/// Chromium's top-level pages inside `window`, without reading anything in them.
pub(super) async fn pages(root: Object, window: Rect) -> Vec<(Object, Page)> {
    let (mut level, mut found) = (root.children().await.unwrap_or_default(), Vec::new());
    for _ in 0..DEPTH_LIMIT {
        for (page, parts) in
            join_all(level.drain(..).map(page_or_parts)).await.into_iter().flatten()
        {
            found.extend(page.filter(|(_, page)| page.bounds.share_inside(window) > 0.99));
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
        return is_within(elements, index, hit) && !is_solid(own)
            || faces::is_part_of(elements, index, hit);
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

/// What Firefox or WebKit has at `point`. Firefox gives only the child that holds the point, so go
/// on down.
async fn deepest_hit(document: &Object, point: Point) -> Option<Object> {
    let mut found = document.hit(point, SCREEN).await.ok()??;
    for _ in 0..DEPTH_LIMIT {
        match found.hit(point, SCREEN).await {
            Ok(Some(deeper)) if deeper.path != found.path => found = deeper,
            _ => break,
        }
    }
    Some(found)
}

/// Whether `node` is a control that a click would work.
async fn is_solid_node(node: &Object) -> bool {
    let role = node.call::<u32, _>("Accessible.GetRole", &()).await.ok();
    let role = role.and_then(|role| Native::try_from(role).ok());
    matches!(role, Some(Native::Button | Native::ToggleButton | Native::Link))
}

/// The innermost of `elements` that holds `found`; `Err` if a control that they lack lies between.
async fn known_holder(mut found: Object, elements: &[Element]) -> Result<Option<usize>, ()> {
    for _ in 0..DEPTH_LIMIT {
        let handle = found.handle();
        if let Some(index) = elements.iter().position(|element| element.handle == handle) {
            return Ok(Some(index));
        } else if is_solid_node(&found).await {
            return Err(());
        }
        let parent = found.get("Accessible.Parent").await.ok();
        let Some(parent) = parent.and_then(|parent| found.follow(&parent)) else { break };
        found = parent;
    }
    Ok(None)
}

/// Asks the page what a click at `point` would do for `elements[index]`.
pub(super) async fn hit_test(
    app: &App,
    window: &Window,
    elements: &[Element],
    index: usize,
    point: Point,
    deadline: Deadline,
) -> Result<HitTest> {
    let own = &elements[index];
    let document =
        ancestors(elements, index).filter(|&at| elements[at].role == Role::Document).last();
    // An open `<select>` list is a window of its own, which the page knows nothing of.
    let Some(top) = document.filter(|&at| elements[at].window == own.window) else {
        return Ok(HitTest::Unknown);
    };
    let Some(document) = app.root(deadline).with_handle(&elements[top].handle) else {
        return Ok(HitTest::Unknown);
    };
    let mut point = point;
    if let Some(surface) = window.surface {
        let Some(own) = document.extents(SCREEN).await else { return Ok(HitTest::Unknown) };
        let back = Placement::filling(elements[top].bounds, own);
        point = back.apply(Rect::new(point.x, point.y, 1, 1)).center();
        // At a fractional scale Firefox gives logical pixels, and still takes the monitor's. It then
        // finds something beyond the right edge of the page.
        let dense = |at: Point| {
            let [x, y] = [at.x, at.y].map(|it| (f64::from(it) * surface.density) as i32);
            Point::new(x, y)
        };
        let beyond = dense(Point::new(own.right() - own.width / 20, own.center().y));
        if app.toolkit == Toolkit::Gecko
            && !own.contains(beyond)
            && matches!(document.hit(beyond, SCREEN).await, Ok(Some(_)))
        {
            point = dense(point);
        }
    }
    let found = match app.toolkit {
        Toolkit::Chromium => renderer::hit(&document, point).await.or(Some(document)),
        _ => deepest_hit(&document, point).await,
    };
    deadline.check("asking the page what lies over the element")?;
    let Some(found) = found else { return Ok(HitTest::Unknown) };
    let hit = match known_holder(found, elements).await {
        Ok(Some(hit)) => hit,
        Ok(None) => return Ok(HitTest::Unknown),
        Err(()) => return Ok(HitTest::Blocked("a control that has just appeared".into())),
    };
    let is_misled = app.toolkit == Toolkit::Gecko && wraps_around(elements, index, hit);
    if reaches(elements, index, hit) || is_misled {
        return Ok(HitTest::Reaches);
    }
    let cover = &elements[hit];
    Ok(HitTest::Blocked(if cover.name.is_empty() || cover.role == Role::Document {
        "another element of the page".into()
    } else {
        format!("the {} {:?}", cover.role, cover.name)
    }))
}

/// Notes the documents in a reading, so that `catch_up` need not look for them.
pub(super) fn remember_documents(app: &App, elements: &[Element]) {
    let is_document =
        |it: &Element| it.role == Role::Document && it.is(States::WEB) && it.is_showing();
    let documents = (0..elements.len()).filter(|&at| is_document(&elements[at])).map(|at| {
        let is_top = !ancestors(elements, at).any(|above| is_document(&elements[above]));
        (path_of(&elements[at]).to_owned(), is_top)
    });
    *app.documents() = documents.collect();
}

/// Waits until the trees of the pages in `window` are up to date. Gives false if one is too busy.
pub(super) async fn catch_up(app: &App, window: &Window, deadline: Deadline) -> bool {
    if app.toolkit == Toolkit::Gecko {
        tokio::time::sleep(GECKO_LAG).await;
    }
    let root = app.root(deadline);
    if app.toolkit != Toolkit::Chromium || super::page_dialogs::is_open(&root, window).await {
        return true;
    }
    let (window, known) = (own_area(window), app.documents().clone());
    let mut tops = Vec::new();
    for (path, is_top) in known {
        let document = root.at(&path);
        let is_here =
            document.extents(SCREEN).await.is_some_and(|it| it.share_inside(window) > 0.99);
        if !is_top {
            renderer::nudge(&document).await;
        } else if is_here && super::actions::has_state(&document, State::Showing).await {
            tops.push(document);
        }
    }
    if tops.is_empty() {
        tops.extend(pages(root, window).await.into_iter().map(|(document, _)| document));
    }
    join_all(tops.iter().map(renderer::catch_up)).await.into_iter().all(|is_current| is_current)
}

/// Whether a button of one of Chromium's own dialogs may still be ignoring clicks. When the dialog
/// appeared is not told, so the time counts from when it was first asked about.
pub(super) fn is_guarded(app: &App, elements: &[Element], index: usize) -> bool {
    let dialog =
        ancestors(elements, index).map(|at| &elements[at]).find(|it| it.role == Role::Dialog);
    let Some(dialog) = dialog.filter(|it| app.toolkit == Toolkit::Chromium && !it.is(States::WEB))
    else {
        return false;
    };
    let mut seen = app.dialog();
    seen.take_if(|(handle, _)| *handle != dialog.handle);
    !seen.get_or_insert((dialog.handle.clone(), Deadline::after(DIALOG_GUARD))).1.expired()
}
