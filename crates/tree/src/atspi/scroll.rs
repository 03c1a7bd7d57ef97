//! Scrolls an element into view.

use waypost_core::{Element, Role, States, ancestors};

use super::object::{Object, SCREEN};
use super::path_of;

const ANYWHERE: u32 = 6;

/// Moves a scroll bar of the nearest scroller by what `elements[index]` is out of its view.
async fn move_bar(object: &Object, elements: &[Element], index: usize) -> Option<()> {
    let target = object.extents(SCREEN).await.filter(|extents| !extents.is_empty())?;
    for scroller in ancestors(elements, index) {
        // Qt 5 wraps each bar in a container.
        let bars = (0..elements.len()).filter(|&bar| {
            elements[bar].role == Role::ScrollBar
                && ancestors(elements, bar).take(2).any(|above| above == scroller)
        });
        for bar in bars.map(|bar| object.at(path_of(&elements[bar]))).collect::<Vec<_>>() {
            let view = object.at(path_of(&elements[scroller])).extents(SCREEN).await?;
            let states = super::node::StateBits::new(
                &bar.call::<Vec<u32>, _>("Accessible.GetState", &()).await.ok()?,
            );
            let (centre, shape) = (target.center(), bar.extents(SCREEN).await.unwrap_or_default());
            let distance = if states.has(atspi::State::Vertical) || shape.height > shape.width {
                (!(view.y..view.bottom()).contains(&centre.y)).then(|| centre.y - view.center().y)
            } else {
                (!(view.x..view.right()).contains(&centre.x)).then(|| centre.x - view.center().x)
            };
            if let Some(distance) = distance {
                let (now, end) = (
                    bar.get::<f64>("Value.CurrentValue").await.ok()?,
                    bar.get::<f64>("Value.MaximumValue").await.ok()?,
                );
                return bar
                    .set("Value.CurrentValue", (now + f64::from(distance)).min(end).max(0.0))
                    .await
                    .ok();
            }
        }
    }
    None
}

/// Asks for `elements[index]` to be shown. The caller reads back whether it is.
pub(super) async fn into_view(object: &Object, elements: &[Element], index: usize) {
    // Only browsers implement ScrollTo. A GTK 3 cell out of view has no extents, and scrolls
    // into view when it gets the focus.
    if elements[index].is(States::WEB) {
        let _ = object.call::<bool, _>("Component.ScrollTo", &ANYWHERE).await;
    } else if move_bar(object, elements, index).await.is_none() {
        let _ = object.call::<bool, _>("Component.GrabFocus", &()).await;
    }
}
