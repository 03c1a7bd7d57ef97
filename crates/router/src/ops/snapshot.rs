//! `classify`, `snapshot` and `screenshot`: the whole of a window.

use std::collections::HashMap;
use std::fmt;
use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::Serialize;
use waypost_core::{Element, Engine, Hints, Role, Window, ancestors};

use crate::call::{Call, blocking, run};
use crate::pacer::Pacer;
use crate::scene::Scene;
use crate::{
    Attempt, ElementInfo, Rect, Region, Result, Surface, Waypost, annotate, files, picture,
    recording,
};

/// How each region of a window can be read.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Classification {
    /// The class that covers most of the window.
    pub surface: Surface,
    /// The window.
    pub window: Window,
    /// Each of its app's windows that count, then the parts of them that differ.
    pub regions: Vec<Region>,
    /// The tree was still loading when time ran out.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub loading: bool,
    /// A limit of size or time cut the reading short.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub truncated: bool,
    /// How to get the tree, when it was denied.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub remedy: Option<String>,
    /// What else the call did, such as raising the window.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
    /// The engines that were tried or skipped, in order.
    pub route: Vec<Attempt>,
}

/// What a window shows, from every engine that it needs. It displays as an indented outline.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Snapshot {
    /// The window and its regions.
    #[serde(flatten)]
    pub classification: Classification,
    /// Its elements, each after its parent. Containers that say nothing are left out.
    pub elements: Vec<ElementInfo>,
}

impl fmt::Display for Snapshot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut depths: HashMap<&str, usize> = HashMap::new();
        self.elements.iter().try_for_each(|element| {
            let depth = element
                .parent
                .as_deref()
                .and_then(|parent| depths.get(parent))
                .map_or(0, |depth| depth + 1);
            depths.insert(&element.reference, depth);
            writeln!(f, "{:depth$}{element}", "")
        })
    }
}

/// What a snapshot does beyond listing the elements.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct SnapshotOptions {
    annotate: Option<PathBuf>,
    save: Option<PathBuf>,
    include: Vec<Engine>,
}

impl SnapshotOptions {
    /// Only the list.
    pub fn new() -> Self {
        Self::default()
    }

    /// Also write a PNG with every element boxed and labelled.
    #[must_use]
    pub fn annotate(self, path: impl Into<PathBuf>) -> Self {
        Self { annotate: Some(path.into()), ..self }
    }

    /// Also write a recording, for [`Target::recording`](crate::Target::recording).
    #[must_use]
    pub fn save(self, path: impl Into<PathBuf>) -> Self {
        Self { save: Some(path.into()), ..self }
    }

    /// Also run `engine` on the whole window, and merge what it finds.
    #[must_use]
    pub fn include(mut self, engine: Engine) -> Self {
        self.include.push(engine);
        self
    }
}

/// A picture of a window. A screen point is `bounds`' corner plus a pixel divided by `scale`.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Screenshot {
    /// The picture, as a PNG file's bytes.
    #[serde(skip)]
    pub png: Vec<u8>,
    /// The part of the screen that it shows.
    pub bounds: Rect,
    /// Its pixels for each screen unit.
    pub scale: f64,
}

impl Screenshot {
    /// Writes the PNG to `path`, whole or not at all.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        Ok(files::write(path.as_ref(), &self.png)?)
    }
}

/// The indices of the elements worth listing, in outline order, each with its listed parent.
fn outline(scene: &Scene) -> Vec<(usize, Option<usize>)> {
    let elements = &scene.elements;
    let says_something = |index: usize| {
        let element = &elements[index];
        let repeats = !element.is_actionable()
            && ancestors(elements, index).take(3).any(|above| {
                elements[above].name == element.name && !elements[above].role.is_generic()
            });
        let structural = matches!(
            element.role,
            Role::Group
                | Role::ScrollArea
                | Role::Unknown
                | Role::Separator
                | Role::ScrollBar
                | Role::Text
                | Role::Image
        );
        let named =
            !element.name.is_empty() || element.is_actionable() || element.source.reads_pixels();
        element.is_showing() && if structural { named && !repeats } else { true }
    };
    let listed: Vec<_> = (0..elements.len()).map(says_something).collect();
    let mut children: HashMap<Option<usize>, Vec<usize>> = HashMap::new();
    for index in (0..elements.len()).rev().filter(|&index| listed[index]) {
        children
            .entry(ancestors(elements, index).find(|&above| listed[above]))
            .or_default()
            .push(index);
    }
    let mut below = |parent| {
        children.remove(&parent).unwrap_or_default().into_iter().map(move |index| (index, parent))
    };
    let (mut order, mut open): (Vec<_>, Vec<_>) = (Vec::new(), below(None).collect());
    while let Some((index, parent)) = open.pop() {
        order.push((index, parent));
        open.extend(below(Some(index)));
    }
    order
}

impl Call {
    /// A survey of a tree that has finished loading, or of how far it got in half the time.
    pub(crate) async fn survey_loaded(&mut self, hints: &Hints) -> Result<Scene> {
        let (patience, mut pacer) = (self.deadline.share(50), Pacer::new());
        loop {
            let scene = self.survey(hints).await?;
            if !scene.loading || !self.engines.live || !pacer.again(patience).await {
                return Ok(scene);
            }
        }
    }

    fn classification(&self, scene: &Scene) -> Classification {
        Classification {
            surface: scene.surface().unwrap_or(Surface::OpaqueCanvas),
            window: scene.scope.window.clone(),
            regions: scene.regions.clone(),
            loading: scene.loading,
            truncated: scene.truncated,
            remedy: scene.remedy(),
            notes: self.notes.clone(),
            route: self.route.clone(),
        }
    }

    /// Reads all that the window shows: by the local engines where the tree is blind, and
    /// everywhere by those that are asked for.
    pub(crate) async fn read_everything(
        &mut self,
        include: &[Engine],
        hints: &Hints,
    ) -> Result<Scene> {
        let mut scene = self.survey_loaded(hints).await?;
        self.ensure_forced_runs(&scene)?;
        let blind: Vec<_> = scene
            .regions
            .iter()
            .filter(|region| region.surface != Surface::HealthyTree)
            .map(|region| region.bounds)
            .collect();
        let all: Vec<_> = scene.scope.windows.iter().map(|window| window.bounds).collect();
        let via = self.via;
        let asked = |engine| via == Some(engine) || include.contains(&engine);
        let by_itself = via.is_none() && !blind.is_empty();
        if asked(Engine::Dom) || by_itself {
            self.read_dom(&mut scene, hints).await?;
        }
        let has_picture = self.engines.live || self.picture(&mut scene).await.is_ok();
        for (index, offer) in
            self.offers().into_iter().enumerate().filter(|(_, offer)| {
                asked(offer.engine) || by_itself && offer.engine != Engine::Gemini
            })
        {
            match offer
                .unavailable
                .or_else(|| (!has_picture).then(|| "the recording has no picture".into()))
            {
                Some(reason) => self.skip(offer.engine, reason),
                None => {
                    self.read_pixels(
                        &mut scene,
                        index,
                        if asked(offer.engine) { &all } else { &blind },
                        hints,
                    )
                    .await?
                }
            }
        }
        self.see_icons(&mut scene).await?;
        Ok(scene)
    }

    pub(crate) async fn snapshot(&mut self, options: SnapshotOptions) -> Result<Snapshot> {
        let hints = Hints { attributes: options.save.is_some(), ..Hints::default() };
        let mut scene = self.read_everything(&options.include, &hints).await?;
        let order = outline(&scene);
        let listed: Vec<Element> =
            order.iter().map(|&(index, _)| scene.elements[index].clone()).collect();
        let mut elements = self.describe(&scene, &listed);
        let references: HashMap<_, _> = order
            .iter()
            .zip(&elements)
            .map(|(&(index, _), info)| (index, info.reference.clone()))
            .collect();
        for (info, (_, parent)) in elements.iter_mut().zip(order) {
            info.parent = parent.and_then(|parent| references.get(&parent).cloned());
        }
        if let Some(path) = options.annotate {
            let (mut capture, regions, elements) = (
                (*self.picture(&mut scene).await?).clone(),
                scene.regions.clone(),
                elements.clone(),
            );
            blocking(move || {
                annotate::draw(&mut capture, &regions, &elements);
                files::write(&path, &picture::encode(&capture.image)?)
            })
            .await?;
        }
        if let Some(path) = options.save {
            let capture = self
                .picture(&mut scene)
                .await
                .inspect_err(|failure| {
                    self.note(format!("the recording has no picture: {failure}"))
                })
                .ok();
            files::write(&path, &recording::record(&scene, capture.as_deref())?)?;
        }
        Ok(Snapshot { classification: self.classification(&scene), elements })
    }
}

impl Waypost {
    /// Says how each region of the window can be read, and why.
    pub async fn classify(&self) -> Result<Classification> {
        run!(self, |call| {
            let scene = call.survey_loaded(&Hints::default()).await?;
            Ok(call.classification(&scene))
        })
    }

    /// Lists what the window shows, each element with a ref.
    pub async fn snapshot(&self, options: SnapshotOptions) -> Result<Snapshot> {
        run!(self, |call| call.snapshot(options).await)
    }

    /// Takes a picture of the window with its dialogs and menus. Other apps and password fields
    /// are blanked.
    pub async fn screenshot(&self) -> Result<Screenshot> {
        run!(self, |call| {
            let mut scene = call.survey(&Hints::default()).await?;
            let capture = call.picture(&mut scene).await?;
            let (bounds, scale) = (capture.area, capture.scale());
            Ok(Screenshot {
                png: blocking(move || picture::encode(&capture.image)).await?,
                bounds,
                scale,
            })
        })
    }
}
