//! The browsers' hit test. They call an element showing even when an overlay covers it.

use std::time::Duration;

use waypost_core::{Element, Error, ErrorCode, Result, Role, ancestors};

use super::object::{Object, SCREEN};

/// Chromium 156 answers from a rough guess first, and asks its renderer meanwhile.
const TRIES: usize = 4;
const RENDERER_TIME: Duration = Duration::from_millis(30);

/// Whether a hit test finds the element itself. A styled check box hides under its label.
fn is_solid(element: &Element) -> bool {
    matches!(element.role, Role::Button | Role::Link | Role::Tab | Role::Textbox)
}

async fn deepest_at(document: &Object, element: &Element) -> Option<Object> {
    let mut found = document.hit(element.bounds, SCREEN).await.ok()??;
    // Firefox gives only the child that holds the point.
    for _ in 0..64 {
        match found.hit(element.bounds, SCREEN).await {
            Ok(Some(deeper)) if deeper.path != found.path => found = deeper,
            _ => break,
        }
    }
    Some(found)
}

/// Fails with `covered` when the page shows something else at the centre of `elements[index]`.
pub(super) async fn ensure_uncovered(
    object: &Object,
    elements: &[Element],
    index: usize,
) -> Result<()> {
    let Some(document) =
        ancestors(elements, index).filter(|&above| elements[above].role == Role::Document).last()
    else {
        return Ok(());
    };
    let document = object.at(super::path_of(&elements[document]));
    let mut cover = None;
    for attempt in 0..TRIES {
        let Some(hit) = deepest_at(&document, &elements[index]).await else { return Ok(()) };
        cover = elements.iter().position(|element| element.handle == hit.handle());
        let within = |inner: usize, outer: usize| {
            inner == outer || ancestors(elements, inner).any(|above| above == outer)
        };
        let own = &elements[index];
        let reaches = |cover: usize| match within(cover, index) {
            // The middle of a card may be its "Delete" button.
            true => !std::iter::once(cover)
                .chain(ancestors(elements, cover))
                .take_while(|&at| at != index)
                .any(|at| {
                    is_solid(&elements[at])
                        && !own.name.is_empty()
                        && !is_solid(own)
                        && elements[at].name != own.name
                }),
            // An overlay that the tree leaves out is reported as the element that holds it.
            false => within(index, cover) && !is_solid(own),
        };
        if attempt > 0 && cover.is_none_or(reaches) {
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
