//! The browsers' hit test. They call an element showing even when an overlay covers it.

use std::time::Duration;

use waypost_core::{Element, Error, ErrorCode, Result, Role, ancestors};

use super::object::{Object, SCREEN};

/// Chromium 156 answers from a rough guess first, and asks its renderer meanwhile.
const TRIES: usize = 4;
const RENDERER_TIME: Duration = Duration::from_millis(30);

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
        if attempt > 0 && cover.is_none_or(|cover| within(cover, index) || within(index, cover)) {
            return Ok(());
        }
        tokio::time::sleep(RENDERER_TIME).await;
    }
    let cover = cover
        .map(|cover| format!("{} {:?}", elements[cover].role, elements[cover].name))
        .unwrap_or_default();
    Err(Error::new(ErrorCode::Covered, format!("the page shows {cover} over it")))
}
