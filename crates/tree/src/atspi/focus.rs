//! Whether keys would go to an element. Toolkits often mark a part of it, or its list, as focused.

use atspi::State;
use futures_util::future::join_all;

use super::link::Fault;
use super::node::StateBits;
use super::object::Object;

/// A composite field, such as a spin button, keeps its text at most this far down, among this many parts.
const DEPTH: usize = 2;
const MOST_PARTS: i32 = 16;

async fn states(object: &Object) -> Result<StateBits, Fault> {
    Ok(StateBits::new(&object.call::<Vec<u32>, _>("Accessible.GetState", &()).await?))
}

async fn parts(object: &Object) -> Vec<Object> {
    match object.get("Accessible.ChildCount").await {
        Ok(1..=MOST_PARTS) => object.children().await.unwrap_or_default(),
        _ => Vec::new(),
    }
}

/// `None` for an element that never reports the focus.
pub(super) async fn has_focus(object: &Object) -> Result<Option<bool>, Fault> {
    let own = states(object).await?;
    // While a field's suggestions are open, a browser marks the highlighted one in its place.
    if own.has(State::Focused) || own.has(State::Expanded) && own.has(State::Editable) {
        return Ok(Some(true));
    }
    let mut level = vec![object.clone()];
    for _ in 0..DEPTH {
        level = join_all(level.iter().map(parts)).await.concat();
        if join_all(level.iter().map(states))
            .await
            .iter()
            .flatten()
            .any(|it| it.has(State::Focused))
        {
            return Ok(Some(true));
        }
    }
    Ok((own.has(State::Focusable) || own.has(State::Defunct)).then_some(false))
}
