//! Gets an element ready for the pointer: in view, at rest, and with nothing over it.

use serde_json::json;
use waypost_core::{Element, Error, ErrorCode, HitTest, Point, Result, States};

use crate::page::{Page, Trail, shown};
use crate::viewport::{Area, Local, Top};
use crate::wire::Aim;

/// An element with less than this share of it in view is scrolled to.
const ENOUGH_IN_VIEW: f64 = 0.5;
/// How many paints a scroll may take to pass through frames in other processes.
const SETTLE_TRIES: usize = 10;

/// The part of the element that every frame leaves in view.
fn visible(trail: &Trail) -> Option<Area<Top>> {
    trail.element.placement.visible(shown(&trail.element.seen.node)?)
}

fn is_in_view(trail: &Trail) -> bool {
    let whole = trail.element.placement.lift(trail.element.seen.whole);
    visible(trail).is_some_and(|visible| visible.size() >= whole.size() * ENOUGH_IN_VIEW)
}

/// The element's trail, and the part of it to click, which is `None` when it cannot be shown.
pub async fn reveal(page: &Page<'_>, element: &Element) -> Result<(Trail, Option<Area<Local>>)> {
    let mut trail = page.follow(&element.handle).await?;
    if trail.element.seen.node.states.contains(States::HIDDEN) {
        return Ok((trail, None));
    }
    // Scrolling also frees an element from under a sticky header.
    if is_in_view(&trail)
        && let Some(Aim::Spot(spot)) = aim(page, &trail).await?
    {
        return Ok((trail, Some(spot)));
    }
    let step = &trail.element;
    page.ask::<()>(step.frame.as_deref(), step.request("scroll", json!({}))).await?;
    for _ in 0..SETTLE_TRIES {
        let before = visible(&trail);
        trail = page.follow(&element.handle).await?;
        if visible(&trail) == before && (before.is_some() || trail.frames.is_empty()) {
            break;
        }
        page.ask::<()>(None, json!({ "op": "painted" })).await?;
    }
    match aim(page, &trail).await? {
        Some(Aim::Cover(cover)) => {
            Err(Error::new(ErrorCode::Covered, format!("the page shows {cover} over it")))
        }
        Some(Aim::Spot(spot)) => Ok((trail, Some(spot))),
        None => Ok((trail, None)),
    }
}

/// Asks the page what a click at `point` would do for the element.
pub async fn hit_test(page: &Page<'_>, element: &Element, point: Point) -> Result<HitTest> {
    let trail = page.follow(&element.handle).await?;
    // A container that says nothing is aimed at as a whole, with whatever is inside it.
    let strict = !element.name.is_empty() && !element.role.is_generic() || element.is_actionable();
    let spot = trail.element.placement.lower(trail.viewport.to_page(point));
    Ok(
        match aim_at(page, &trail, json!({ "box": spot, "exact": true, "strict": strict })).await? {
            Aim::Spot(_) => HitTest::Reaches,
            Aim::Cover(cover) => HitTest::Blocked(cover),
        },
    )
}

/// The part of the element to click, or its cover; `None` when it is out of view.
async fn aim(page: &Page<'_>, trail: &Trail) -> Result<Option<Aim>> {
    let Some(visible) = visible(trail) else { return Ok(None) };
    aim_at(page, trail, json!({ "box": trail.element.placement.lower(visible) })).await.map(Some)
}

/// Hit-tests the element in its own frame, and then each iframe in the frame around it.
async fn aim_at(page: &Page<'_>, trail: &Trail, details: serde_json::Value) -> Result<Aim> {
    let step = &trail.element;
    let aimed = page.ask(step.frame.as_deref(), step.request("aim", details)).await?;
    if let Aim::Spot(spot) = aimed {
        for outer in &trail.frames {
            let point = outer.placement.lower(step.placement.lift(spot).middle());
            let request = outer.request("aim", json!({ "box": point, "exact": true }));
            if let cover @ Aim::Cover(_) = page.ask(outer.frame.as_deref(), request).await? {
                return Ok(cover);
            }
        }
    }
    Ok(aimed)
}
