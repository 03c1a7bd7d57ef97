//! Scrolls an element into view.

use atspi::State;
use waypost_core::{Element, Performed, Role, States, ancestors};

use super::bus::Toolkit;
use super::node::StateBits;
use super::object::{Object, SCREEN};
use super::path_of;

const ANYWHERE: u32 = 6;
/// The actions of LibreOffice's scroll bars.
const LINE_BACK: i32 = 0;
const LINE_FORWARD: i32 = 1;
const PAGE_BACK: i32 = 2;
const PAGE_FORWARD: i32 = 3;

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

/// How far `object` moves for each unit of a bar that is at `now`. Qt's views count rows.
async fn pixels_per_unit(object: &Object, bar: &Object, now: f64, end: f64) -> f64 {
    let place = async || object.extents(SCREEN).await.filter(|it| !it.is_empty());
    let Some(before) = place().await else { return 1.0 };
    let _ =
        bar.set("Value.CurrentValue", if now + 1.0 <= end { now + 1.0 } else { now - 1.0 }).await;
    let after = place().await.unwrap_or(before);
    f64::from(before.x.abs_diff(after.x).max(before.y.abs_diff(after.y)).max(1))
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
            let units = f64::from(distance) / pixels_per_unit(object, &bar, now, end).await;
            bar.set("Value.CurrentValue", (now + units.round()).min(end).max(0.0)).await.ok()?;
            return Some(bar.get::<f64>("Value.CurrentValue").await.ok()? != now);
        }
    }
    None
}

/// Moves the upright bar beside a table to the share of its length at which a cell's row is.
async fn move_bar_to_row(cell: &Object, elements: &[Element], index: usize) -> Option<()> {
    let is_table = |&at: &usize| matches!(elements[at].role, Role::Table | Role::Tree);
    let table = ancestors(elements, index).take(2).find(is_table)?;
    let holder = cell.at(path_of(&elements[table]));
    let row = match super::split(&elements[index]).1 {
        Some(address) => waypost_core::table::position(address)?.1,
        None => {
            let own = elements[index].parent.filter(|&at| at != table).unwrap_or(index);
            let own = cell.at(path_of(&elements[own]));
            let place: i32 = own.call("Accessible.GetIndexInParent", &()).await.ok()?;
            holder
                .call::<i32, _>("Table.GetRowAtIndex", &place)
                .await
                .ok()
                .filter(|&row| row >= 0)?
        }
    };
    let rows: i32 = holder.get("Table.NRows").await.ok()?;
    let is_its_bar = |bar: &&Element| {
        bar.role == Role::ScrollBar
            && bar.bounds.height > bar.bounds.width
            && ancestors(elements, table).take(2).any(|above| bar.parent == Some(above))
    };
    let bar = cell.at(path_of(elements.iter().find(is_its_bar)?));
    let (now, end) =
        tokio::join!(bar.get::<f64>("Value.CurrentValue"), bar.get::<f64>("Value.MaximumValue"));
    let (now, end) = (now.ok()?, end.ok()?);
    let place = (end * f64::from(row) / f64::from((rows - 1).max(1))).round();
    bar.set("Value.CurrentValue", place).await.ok()?;
    (bar.get::<f64>("Value.CurrentValue").await.ok()? != now).then_some(())
}

/// Moves a bar of a sheet to a row or a column, and says whether it moved. LibreOffice 7.4 takes
/// any value for 0, so the bar goes there by its own actions: pages first, then lines.
async fn move_sheet_bar(bar: &Object, wanted: f64) -> Option<bool> {
    let start = bar.get::<f64>("Value.CurrentValue").await.ok()?;
    let mut now = start;
    for (back, forward) in [(PAGE_BACK, PAGE_FORWARD), (LINE_BACK, LINE_FORWARD)] {
        let is_ahead = wanted > now;
        while now != wanted && is_ahead == (wanted > now) {
            bar.message("Action.DoAction", &if is_ahead { forward } else { back }).await.ok()?;
            let before = std::mem::replace(&mut now, bar.get("Value.CurrentValue").await.ok()?);
            if now == before {
                break;
            }
        }
    }
    Some(now != start)
}

/// Scrolls Calc's sheet, whose bars count rows and columns, to the cell at `address`.
async fn scroll_sheet(cell: &Object, elements: &[Element], index: usize, address: &str) -> bool {
    let Some((column, row)) = waypost_core::table::position(address) else { return false };
    let is_its_bar = |bar: &&Element| {
        bar.role == Role::ScrollBar
            && ancestors(elements, index).take(3).any(|above| bar.parent == Some(above))
    };
    let mut has_moved = false;
    for bar in elements.iter().filter(is_its_bar) {
        let place = if bar.bounds.height > bar.bounds.width { row } else { column };
        // A little of what comes before it stays in view.
        let wanted = f64::from((place - 2).max(0));
        has_moved |= move_sheet_bar(&cell.at(path_of(bar)), wanted).await == Some(true);
    }
    has_moved
}

/// Scrolls an element of a page to the middle of that, and says whether it had far to go.
pub(super) async fn to_middle(object: &Object, elements: &[Element], index: usize) -> bool {
    let page = ancestors(elements, index).find(|&at| elements[at].role == Role::Document);
    let (Some(page), own) = (page.map(|at| elements[at].bounds), elements[index].bounds) else {
        return false;
    };
    // A Wayland app counts from its window, so the way is added to its own figure.
    let Some(reported) = object.extents(SCREEN).await else { return false };
    let way = page.center().y - own.center().y;
    let to = (SCREEN, reported.x, reported.y + way);
    way.abs() > page.height / 8 && object.call("Component.ScrollToPoint", &to).await == Ok(true)
}

/// Takes one step to show `elements[index]`, and says whether another could help. The caller
/// reads back whether it shows.
pub(super) async fn into_view(
    object: &Object,
    toolkit: Toolkit,
    elements: &[Element],
    index: usize,
) -> bool {
    // Only browsers implement ScrollTo.
    if elements[index].is(States::WEB) {
        return object.call("Component.ScrollTo", &ANYWHERE).await == Ok(true);
    }
    if let Some(address) = super::split(&elements[index]).1 {
        if toolkit == Toolkit::Office {
            return scroll_sheet(object, elements, index, address).await;
        }
        if move_bar_to_row(object, elements, index).await.is_some() {
            return true;
        }
        // A table that makes its cells on demand follows its cursor.
        return toolkit != Toolkit::Qt
            && !super::actions::has_state(object, State::Selected).await
            && super::documents::select_child(object).await == Performed::Done;
    }
    // GTK 3 gives a row no place while it is out of view.
    elements[index].bounds.is_empty() && move_bar_to_row(object, elements, index).await.is_some()
        || move_bar(object, elements, index).await == Some(true)
}
