//! Refs: what is remembered of an element, and how it is found again or known to be stale.
//!
//! A reply [`describe`]s its elements, which stores each under a new number. A later call
//! [`recall`]s that, and [`locate`]s the same element in its own scene.

mod neighbours;
mod store;

use std::collections::HashMap;

use serde::{Deserialize, Serialize};
use waypost_core::selector::Ref;
use waypost_core::{Element, Engine, Hints, Probe, Rect, Role, States, WindowId};

use crate::runtime::{Call, blocking};
use crate::scene::Scene;
use crate::types::ElementInfo;
use neighbours::Neighbours;

pub(crate) use store::recall;

/// How far, in screen units, two readings of the same painted element may differ.
const JITTER: i32 = 3;
/// The characters of a name that are kept.
const NAME_LENGTH: usize = 300;

/// All that is needed to check an element again.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Remembered {
    pub(crate) source: Engine,
    pub(crate) role: Role,
    pub(crate) name: String,
    /// The window that the call was aimed at.
    pub(crate) main_window: WindowId,
    window: Option<WindowId>,
    pid: Option<u32>,
    handle: String,
    /// Its bounds, from its window's corner.
    place: Rect,
    showing: bool,
    /// If it had twins, the text beside it, which tells whose "Delete" it is.
    neighbours: Option<Vec<String>>,
    /// Whether it is some words of a text. Its handle then ends with their place in that.
    #[serde(default, rename = "is_run")]
    pub(crate) is_text_range: bool,
    /// The address of a cell that was found by it.
    #[serde(default)]
    cell: Option<String>,
    /// Whether it is painted, and controls had been recognised in its scene.
    #[serde(default)]
    pub(crate) among_controls: bool,
}

fn identity(element: &Element) -> String {
    match &element.text_range {
        Some(range) => format!("{} {:?}", element.handle, range.chars),
        None => element.handle.clone(),
    }
}

fn short(name: &str) -> String {
    name.chars().take(NAME_LENGTH).collect()
}

impl Remembered {
    fn of(scene: &Scene, element: &Element, neighbours: Option<Vec<String>>) -> Self {
        let window = scene.window(element.window);
        Self {
            source: element.source,
            role: element.role,
            name: short(&element.name),
            main_window: scene.scope.window.id,
            window: element.window,
            pid: window.pid,
            handle: identity(element),
            is_text_range: element.text_range.is_some(),
            cell: element.satisfied_probes.iter().find_map(|proof| match proof {
                Probe::Cell(address) => Some(address.clone()),
                _ => None,
            }),
            place: element.bounds.offset(-window.bounds.x, -window.bounds.y),
            showing: element.is_showing(),
            among_controls: element.source.reads_pixels() && scene.has_controls(),
            neighbours,
        }
    }

    pub(crate) fn has_twins(&self) -> bool {
        self.neighbours.is_some()
    }

    /// Whether it seems to be in `scene` still, but its text cannot be read for sure.
    pub(crate) fn is_close_call(&self, scene: &Scene) -> bool {
        self.find_among(scene, |element| element.doubtful).is_some()
    }

    /// The index of the same element in `scene`.
    fn find(&self, scene: &Scene) -> Option<usize> {
        self.find_among(scene, |element| !element.doubtful)
    }

    fn find_among(&self, scene: &Scene, admits: fn(&Element) -> bool) -> Option<usize> {
        let window = scene.window(self.window);
        let place = self.place.offset(window.bounds.x, window.bounds.y);
        let alike = |element: &Element| {
            let same_kind = if self.source.reads_pixels() {
                // A field has the name of its label.
                element.source == self.source && (!self.among_controls || element.role == self.role)
            } else {
                element.role == self.role
            };
            same_kind
                && element.window == self.window
                && short(&element.name) == self.name
                && admits(element)
        };
        let alike: Vec<_> =
            (0..scene.elements().len()).filter(|&index| alike(&scene.elements()[index])).collect();
        let by_handle = alike.iter().find(|&&index| {
            !self.handle.is_empty() && identity(&scene.elements()[index]) == self.handle
        });
        // Some toolkits make a new object for a row each time; its name and place must then do.
        let in_place = alike.iter().find(|&&index| {
            let element = &scene.elements()[index];
            let whole = element.bounds.grow(JITTER);
            // A page keeps its objects, so a new one in the same place belongs to another page.
            let replaced = element.is(States::WEB) && element.source == self.source;
            !replaced
                && place.share_inside(whole) > 0.9
                && (element.bounds.iou(place) > 0.6 || !element.words.is_empty())
                && (self.neighbours.is_some() || alike.len() == 1)
        });
        let index = *by_handle.or(in_place).filter(|_| window.pid == self.pid)?;
        self.neighbours
            .as_ref()
            .is_none_or(|then| {
                *then == Neighbours::new(scene.elements()).of(&scene.elements()[index])
            })
            .then_some(index)
    }
}

/// The element of `scene` that each ref still names.
pub(crate) fn locate(remembered: &HashMap<Ref, Remembered>, scene: &Scene) -> HashMap<Ref, usize> {
    remembered.iter().filter_map(|(reference, was)| Some((*reference, was.find(scene)?))).collect()
}

/// Makes `hints` ask for all that is needed to check the refs.
pub(crate) fn widen(remembered: &HashMap<Ref, Remembered>, hints: &mut Hints) {
    for was in remembered.values() {
        hints.narrow = false;
        hints.hidden |= !was.showing;
        hints.texts.extend(
            ((was.source.reads_pixels() || was.is_text_range) && !was.name.is_empty())
                .then(|| was.name.clone()),
        );
        hints.probes.extend(was.cell.clone().map(Probe::Cell));
    }
}

/// The elements as a reply shows them, each with a new ref.
pub(crate) async fn describe(call: &Call, scene: &Scene, elements: &[Element]) -> Vec<ElementInfo> {
    let mut counts: HashMap<(Role, &str), usize> = HashMap::new();
    for element in scene.elements().iter().filter(|element| !element.is(States::HIDDEN)) {
        *counts.entry((element.role, &element.name)).or_default() += 1;
    }
    let mut neighbours = Neighbours::new(scene.elements());
    let remember = |element: &Element| {
        let has_twins = counts.get(&(element.role, &element.name)).is_some_and(|&count| count > 1)
            && !element.role.is_generic()
            && (!element.role.takes_value() || element.is_recognised());
        Remembered::of(scene, element, has_twins.then(|| neighbours.of(element)))
    };
    let (batch, state): (Vec<_>, _) =
        (elements.iter().map(remember).collect(), call.shared.state.clone());
    let first = blocking(move || store::keep(&state, &batch)).await;
    let first = first.inspect_err(|error| call.note(format!("there are no refs: {error}"))).ok();
    let info = |(offset, element): (u64, &Element)| {
        let number = first.map(|first| first.saturating_add(offset));
        let reference = number.map(|number| Ref { source: element.source, number }.to_string());
        ElementInfo::of(element, reference.unwrap_or_default())
    };
    (0..).zip(elements).map(info).collect()
}
