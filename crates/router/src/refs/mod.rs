//! Refs: what is remembered of an element, and how it is found again or known to be stale.

mod store;

use std::collections::HashMap;

use serde::{Deserialize, Serialize};
use waypost_core::selector::Ref;
use waypost_core::{Element, Engine, Hints, Probe, Rect, Role, States, WindowId, ancestors, text};

use crate::call::Call;
use crate::scene::Scene;
use crate::{ElementInfo, Failure};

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
    #[serde(default)]
    pub(crate) is_run: bool,
    /// The address of a cell that was found by it.
    #[serde(default)]
    cell: Option<String>,
}

fn identity(element: &Element) -> String {
    match &element.text_range {
        Some(run) => format!("{} {:?}", element.handle, run.chars),
        None => element.handle.clone(),
    }
}

fn short(name: &str) -> String {
    name.chars().take(NAME_LENGTH).collect()
}

/// The nearest other text to the left of `element` and to its right or, with neither, above it.
fn neighbours(scene: &Scene, element: &Element) -> Vec<String> {
    let at = element.bounds;
    let telling = |other: &Element| {
        let says = !other.name.is_empty()
            && other.name != element.name
            && !other.role.is_generic()
            && !other.is(States::HIDDEN);
        says && other.window == element.window
            && other.source.reads_pixels() == element.source.reads_pixels()
    };
    let all: Vec<_> =
        (0..scene.elements.len()).filter(|&index| telling(&scene.elements[index])).collect();
    // In a tree, only the smallest container with other text in it speaks of this element.
    let containers = element.parent.filter(|_| !element.source.reads_pixels()).into_iter();
    let mut containers = containers
        .flat_map(|parent| std::iter::once(parent).chain(ancestors(&scene.elements, parent)));
    let within = |container: usize| {
        let inside =
            |&index: &usize| ancestors(&scene.elements, index).any(|above| above == container);
        Some(all.iter().copied().filter(inside).collect::<Vec<_>>()).filter(|kin| !kin.is_empty())
    };
    let kin = containers.find_map(within).unwrap_or_else(|| all.clone());
    let others = || kin.iter().map(|&index| &scene.elements[index]);
    let row = || {
        others().filter(|other| (other.bounds.y..other.bounds.bottom()).contains(&at.center().y))
    };
    // Every row's "Edit" says nothing of which row this is.
    let unique = |other: &&Element| others().filter(|twin| twin.name == other.name).count() <= 2;
    let nearest = |mut side: Vec<&Element>, key: fn(&Element) -> i32| {
        side.sort_by_key(|other| key(other));
        let place = side
            .iter()
            .position(|other| unique(other) && side.len() < 64)
            .map_or(1, |place| place + 2);
        side.into_iter()
            .take(place)
            .map(|other| short(&text::fold(&other.name)))
            .collect::<Vec<_>>()
    };
    let mut found =
        nearest(row().filter(|other| other.bounds.right() <= at.x + JITTER).collect(), |other| {
            -other.bounds.x
        });
    found.extend(nearest(
        row().filter(|other| other.bounds.x >= at.right() - JITTER).collect(),
        |other| other.bounds.x,
    ));
    if found.is_empty() {
        found = nearest(
            others()
                .filter(|other| {
                    other.bounds.bottom() <= at.y + JITTER
                        && other.bounds.x < at.right()
                        && at.x < other.bounds.right()
                })
                .collect(),
            |other| -other.bounds.y,
        );
    }
    found
}

impl Remembered {
    fn of(scene: &Scene, element: &Element, has_twins: bool) -> Self {
        let window = scene.window(element.window);
        Self {
            source: element.source,
            role: element.role,
            name: short(&element.name),
            main_window: scene.scope.window.id,
            window: element.window,
            pid: window.pid,
            handle: identity(element),
            is_run: element.text_range.is_some(),
            cell: element.satisfied_probes.iter().find_map(|proof| match proof {
                Probe::Cell(address) => Some(address.clone()),
                _ => None,
            }),
            place: element.bounds.offset(-window.bounds.x, -window.bounds.y),
            showing: element.is_showing(),
            neighbours: has_twins.then(|| neighbours(scene, element)),
        }
    }

    /// The index of the same element in `scene`.
    fn find(&self, scene: &Scene) -> Option<usize> {
        let window = scene.window(self.window);
        let place = self.place.offset(window.bounds.x, window.bounds.y);
        let alike = |element: &Element| {
            let same_kind = if self.source.reads_pixels() {
                element.source == self.source
            } else {
                element.role == self.role
            };
            same_kind
                && element.window == self.window
                && short(&element.name) == self.name
                && !element.doubtful
        };
        let alike: Vec<_> =
            (0..scene.elements.len()).filter(|&index| alike(&scene.elements[index])).collect();
        let by_handle = alike.iter().find(|&&index| {
            !self.handle.is_empty() && identity(&scene.elements[index]) == self.handle
        });
        // Some toolkits make a new object for a row each time; its name and place must then do.
        let in_place = alike.iter().find(|&&index| {
            let element = &scene.elements[index];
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
            .is_none_or(|then| *then == neighbours(scene, &scene.elements[index]))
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
            ((was.source.reads_pixels() || was.is_run) && !was.name.is_empty())
                .then(|| was.name.clone()),
        );
        hints.probes.extend(was.cell.clone().map(Probe::Cell));
    }
}

impl Call {
    /// The elements as a reply shows them, each with a new ref.
    pub(crate) fn describe(&mut self, scene: &Scene, elements: &[Element]) -> Vec<ElementInfo> {
        let mut counts: HashMap<(Role, &str), usize> = HashMap::new();
        for element in scene.elements.iter().filter(|element| !element.is(States::HIDDEN)) {
            *counts.entry((element.role, &element.name)).or_default() += 1;
        }
        // Neighbours cost a pass over the scene each, so a huge snapshot's twins go by handle alone.
        let affordable = elements.len() * scene.elements.len() <= 4_000_000;
        let twinned = |element: &Element| {
            let has_twins =
                counts.get(&(element.role, element.name.as_str())).is_some_and(|&count| count > 1);
            has_twins
                && !element.role.is_generic()
                && !element.role.takes_value()
                && (affordable || element.handle.is_empty())
        };
        let batch: Vec<_> = elements
            .iter()
            .map(|element| Remembered::of(scene, element, twinned(element)))
            .collect();
        let first = store::keep(&batch)
            .inspect_err(|error| self.note(format!("there are no refs: {error}")))
            .ok();
        let reference = |(offset, element): (usize, &Element)| {
            first.map(|first| {
                Ref { source: element.source, number: first + offset as u64 }.to_string()
            })
        };
        elements
            .iter()
            .enumerate()
            .map(|(offset, element)| {
                ElementInfo::of(element, reference((offset, element)).unwrap_or_default())
            })
            .collect()
    }

    /// `failure`, with the scene's elements at `indices` as its candidates.
    pub(crate) fn with_candidates(
        &mut self,
        failure: Failure,
        scene: &Scene,
        indices: Vec<usize>,
    ) -> Failure {
        let elements: Vec<_> =
            indices.into_iter().map(|index| scene.elements[index].clone()).collect();
        Failure { candidates: self.describe(scene, &elements), ..failure }
    }
}
