//! WebKitGTK, as Tauri and GNOME apps embed it. Each page is in a process of its own, whose tree
//! hangs in the app's.

use atspi::{Role as Native, State};

use super::actions::has_state;
use super::node::{Node, StateBits, native_role};
use super::object::Object;
use super::walk::object_attributes;

/// Whether `object` may be a part of a page. The few other guests, such as a panel's applets, come
/// to no harm by being taken for one.
pub(super) fn owns(object: &Object) -> bool {
    object.is_guest()
}

/// The view, and the two containers that join the processes, never say that they show. The
/// containers have no state at all. A page stops saying so once it has been scrolled.
pub(super) async fn is_wrapper(object: &Object, states: StateBits) -> bool {
    let is_view_or_page = owns(object) && states.has(State::Focusable);
    if states.has(State::Showing) || !states.is_empty() && !is_view_or_page {
        return false;
    }
    match role_of(object).await {
        Some(Native::ScrollPane | Native::DocumentWeb) => is_view_or_page,
        Some(Native::Filler) => states.is_empty(),
        _ => false,
    }
}

async fn role_of(object: &Object) -> Option<Native> {
    object.call("Accessible.GetRole", &()).await.ok().map(native_role)
}

/// A view is said to move with its page. Its bars tell by what share of the way it has scrolled.
async fn place_view(view: &mut Node) -> Option<()> {
    let page = view.children.iter_mut().find(|it| it.facts.role == Native::DocumentWeb)?;
    let (mut place, whole) = (view.extents?, page.extents?);
    for bar in view.object.children().await.ok()? {
        if role_of(&bar).await == Some(Native::ScrollBar) {
            let share = bar.get::<f64>("Value.CurrentValue").await.ok()?.clamp(0.0, 1.0);
            let way = |whole: i32, shown: i32| (share * f64::from(whole - shown)).round() as i32;
            place = if has_state(&bar, State::Vertical).await {
                place.offset(0, way(whole.height, place.height))
            } else {
                place.offset(way(whole.width, place.width), 0)
            };
        }
    }
    (view.extents, page.extents) = (Some(place), Some(place));
    Some(())
}

pub(super) async fn mend(node: &mut Node) {
    match (node.facts.role, &node.children[..]) {
        (Native::ScrollPane, _) => _ = place_view(node).await,
        // Every ARIA drop-down is said to take text, even one that is a plain element.
        (Native::ComboBox, _) => {
            let attributes = object_attributes(&node.object).await;
            if attributes.get("tag").is_some_and(|tag| tag != "input" && tag != "textarea") {
                node.facts.states.remove(State::Editable);
            }
        }
        (Native::Filler, [view]) if view.facts.role == Native::ScrollPane => {
            node.extents = view.extents;
        }
        _ => {}
    }
    // A field inside its label is named by all of that, its own value included.
    let value =
        node.value.as_deref().filter(|it| !it.is_empty() && node.facts.role().takes_value());
    let name = value.and_then(|value| node.facts.name.strip_suffix(value)?.strip_suffix(' '));
    if let Some(name) = name.map(str::to_owned) {
        node.facts.name = name;
    }
}
