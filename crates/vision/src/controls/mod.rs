//! The control recogniser: a small network inside the program that finds the buttons, fields, boxes
//! and other controls in pixels, with their states. It reads no text, so they have no names yet.
//!
//! `network` says what each cell of 8 by 8 pixels belongs to, and `cells` joins those into controls.

mod cells;
mod network;

use std::sync::Arc;

use async_trait::async_trait;
use waypost_core::{
    Capture, Deadline, Element, Engine, Hints, PixelEngine, Pixels, Reading, Rect, Result, Role,
    States,
};

use crate::{edges, pictures};
use cells::Found;

/// The attribute of a control that is painted as disabled.
pub const LOOKS_DISABLED: &str = "looks_disabled";
/// The native role of a button that shows only an icon or a swatch.
pub const ICON_BUTTON: &str = "icon button";

/// The network's classes after "none": its name for each, the role, and the native role.
const KINDS: [(&str, Role, &str); 10] = [
    ("button", Role::Button, ""),
    ("field", Role::Textbox, ""),
    ("check", Role::Checkbox, ""),
    ("radio", Role::Radio, ""),
    ("switch", Role::Checkbox, "switch"),
    ("dropdown", Role::Combobox, ""),
    ("slider", Role::Slider, ""),
    ("tab", Role::Tab, ""),
    ("menuitem", Role::MenuItem, ""),
    ("icon", Role::Button, ICON_BUTTON),
];
/// How sure the network must be that something is a control.
const LIKELY: f32 = 0.6;
/// How sure it must be, either way, to give the state of a box or a tab.
const SURE_OF_STATE: f32 = 0.95;
/// On the tuning screens, enabled controls are refused at 0.75, and none at 0.85.
const SURE_OF_DISABLED: f32 = 0.9;
/// The height of a line's ink that the network knows best, and the greatest that it knows.
const USUAL_LINE: i32 = 13;
const TALLEST_LINE: i32 = 19;

/// Whether the recogniser gives this role.
pub fn gives(role: Role) -> bool {
    KINDS.iter().any(|kind| kind.1 == role)
}

/// The factor that brings the text in `area`, and with it the controls, to a size that is known.
fn zoom(capture: &Capture, area: Rect<Pixels>) -> f64 {
    let lines = edges::lines(&capture.image, area).into_iter();
    let mut heights: Vec<_> =
        lines.filter(|it| it.width > 2 * it.height && it.height > 5).map(|it| it.height).collect();
    heights.sort_unstable();
    match heights.get(heights.len() / 2) {
        None => 1.0 / capture.scale(),
        Some(&height) if height <= TALLEST_LINE => 1.0,
        // In steps, so that one more line of text rarely changes it.
        Some(&height) => 2.0 / (2.0 * f64::from(height) / f64::from(USUAL_LINE)).floor(),
    }
}

fn element(found: &Found, bounds: Rect) -> Element {
    let (_, role, native_role) = KINDS[found.kind];
    let mut element = Element {
        native_role: native_role.into(),
        confidence: Some(found.confidence),
        attributes: [(Element::RECOGNISED.into(), String::new())].into(),
        ..Element::new(Engine::Ocr, role, "", bounds)
    };
    let state = if role == Role::Tab { States::SELECTED } else { States::CHECKED };
    if role == Role::Tab || element.is_toggle() {
        element.states.set(state, found.on >= SURE_OF_STATE);
        element.states.set(States::STATE_UNKNOWN, found.on.max(1.0 - found.on) < SURE_OF_STATE);
    }
    if found.disabled >= SURE_OF_DISABLED {
        element.states |= States::DISABLED;
        element.attributes.insert(LOOKS_DISABLED.into(), String::new());
    }
    element
}

/// The controls in `area`. Blocks.
fn find(capture: &Capture, area: Rect<Pixels>, deadline: Deadline) -> Result<Vec<Element>> {
    let zoom = zoom(capture, area);
    let picture = pictures::zoomed(pictures::cut(&capture.image, area), zoom);
    let place = |found: &Found| {
        let [left, top, right, bottom] =
            found.edges.map(|it| (f64::from(it) / zoom).round() as i32);
        let bounds = Rect::from_edges(left, top, right, bottom).offset(area.x, area.y);
        Some(element(found, capture.to_screen(bounds.intersection(area)?)))
    };
    let found = cells::join(&network::cells(&picture, deadline)?);
    Ok(found.iter().filter(|it| it.confidence >= LIKELY).filter_map(place).collect())
}

/// Keeps the surest of the controls that lie on one another. A field may hold an icon button.
fn without_overlaps(mut controls: Vec<Element>) -> Vec<Element> {
    let sureness = |it: &Element| it.confidence.unwrap_or_default();
    controls.sort_by(|a, b| sureness(b).total_cmp(&sureness(a)));
    let clash = |a: &Element, b: &Element| {
        let shared = a.bounds.share_inside(b.bounds).max(b.bounds.share_inside(a.bounds));
        let holds = |outer: &Element, inner: &Element| {
            outer.role == Role::Textbox
                && inner.native_role == ICON_BUTTON
                && outer.bounds.width > 3 * inner.bounds.width
        };
        shared > 0.6 && !holds(a, b) && !holds(b, a)
    };
    let mut kept: Vec<Element> = Vec::new();
    for control in controls {
        if !kept.iter().any(|other| clash(other, &control)) {
            kept.push(control);
        }
    }
    kept
}

/// Drops the tabs and menu items that stand alone. They come in rows or columns, so these are
/// captions, unless one is a selected tab.
fn without_strays(mut controls: Vec<Element>) -> Vec<Element> {
    let all = controls.clone();
    controls.retain(|it| {
        let near = it.bounds.grow(2 * it.bounds.height);
        let is_neighbour = |other: &Element| {
            other.role == it.role
                && other.bounds != it.bounds
                && other.bounds.intersection(near).is_some()
        };
        !matches!(it.role, Role::Tab | Role::MenuItem)
            || it.is(States::SELECTED)
            || all.iter().any(is_neighbour)
    });
    controls
}

/// The recogniser, as an engine.
pub struct Controls;

#[async_trait]
impl PixelEngine for Controls {
    fn engine(&self) -> Engine {
        Engine::Ocr
    }

    fn is_remote(&self) -> bool {
        false
    }

    fn status(&self) -> Result<String> {
        Ok("the built-in control recogniser".into())
    }

    async fn detect(
        &self,
        capture: Arc<Capture>,
        areas: &[Rect],
        _: &Hints,
        deadline: Deadline,
    ) -> Result<Reading> {
        let areas: Vec<_> = areas.iter().filter_map(|&area| capture.to_pixels(area)).collect();
        pictures::within(deadline, "recognising controls", move || {
            let found = areas.iter().map(|&area| find(&capture, area, deadline));
            let found = found.collect::<Result<Vec<_>>>()?.concat();
            Ok(Reading::of(without_strays(without_overlaps(found))))
        })
        .await
    }
}
