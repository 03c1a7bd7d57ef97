//! Scrolls an element into view.

use atspi::State;
use waypost_core::{Element, Performed, Role, States, ancestors};

use super::node::StateBits;
use super::object::{Object, SCREEN};
use super::path_of;

const ANYWHERE: u32 = 6;

/// How far a bar must move for `elements[index]` to show in `scroller`, if it must.
async fn distance(
    object: &Object,
    bar: &Object,
    elements: &[Element],
    index: usize,
    scroller: usize,
) -> Option<i32> {
    let view = object.at(path_of(&elements[scroller])).extents(SCREEN).await?;
    let (target, shape) = (object.extents(SCREEN).await?, bar.extents(SCREEN).await?);
    let states = StateBits::new(&bar.call::<Vec<u32>, _>("Accessible.GetState", &()).await.ok()?);
    let (upright, centre) =
        (states.has(State::Vertical) || shape.height > shape.width, target.center());
    if target.is_empty() {
        // GTK 3 gives no extents out of view, so go a page towards it by the order of the tree.
        let passed = (index..elements.len()).any(|later| {
            elements[later].is_showing()
                && elements[later].role != Role::ScrollBar
                && ancestors(elements, later).any(|above| above == scroller)
        });
        upright.then_some(if passed { -view.height } else { view.height })
    } else if upright {
        (!(view.y..view.bottom()).contains(&centre.y)).then(|| centre.y - view.center().y)
    } else {
        (!(view.x..view.right()).contains(&centre.x)).then(|| centre.x - view.center().x)
    }
}

/// Moves a scroll bar of the nearest scroller towards `elements[index]`, and says whether it moved.
async fn move_bar(object: &Object, elements: &[Element], index: usize) -> Option<bool> {
    for scroller in ancestors(elements, index) {
        // Qt 5 wraps each bar in a container.
        let is_bar = |&bar: &usize| {
            elements[bar].role == Role::ScrollBar
                && ancestors(elements, bar).take(2).any(|above| above == scroller)
        };
        let bars: Vec<_> = (0..elements.len())
            .filter(is_bar)
            .map(|bar| object.at(path_of(&elements[bar])))
            .collect();
        for bar in bars {
            let Some(distance) = distance(object, &bar, elements, index, scroller).await else {
                continue;
            };
            let (now, end) = tokio::join!(
                bar.get::<f64>("Value.CurrentValue"),
                bar.get::<f64>("Value.MaximumValue")
            );
            let (now, end) = (now.ok()?, end.ok()?);
            bar.set("Value.CurrentValue", (now + f64::from(distance)).min(end).max(0.0))
                .await
                .ok()?;
            return Some(bar.get::<f64>("Value.CurrentValue").await.ok()? != now);
        }
    }
    None
}

/// Takes one step to show `elements[index]`, and says whether another could help. The caller
/// reads back whether it shows.
pub(super) async fn into_view(object: &Object, elements: &[Element], index: usize) -> bool {
    // Only browsers implement ScrollTo.
    if elements[index].is(States::WEB) {
        return object.call("Component.ScrollTo", &ANYWHERE).await == Ok(true);
    }
    // A sheet's bars count rows, but it follows its cursor.
    if let (table, Some(address)) = super::split(&elements[index]) {
        // Calc does so only when the cursor moves, so one that is there already steps aside first.
        if super::actions::has_state(object, State::Selected).await {
            let table = object.at(table.find('/').map_or("/", |start| &table[start..]));
            let aside = if address == "A1" { "A2" } else { "A1" };
            let Some(aside) = super::documents::cell(&table, aside).await else { return false };
            super::documents::select_child(&aside).await;
        }
        return super::documents::select_child(object).await == Performed::Done;
    }
    move_bar(object, elements, index).await == Some(true)
}
