//! A scripted desktop, on which the whole router runs in milliseconds, and the tests that use it.
//!
//! A [`World`] holds windows and widgets, with rules that change them when input arrives or time
//! passes. It stands behind the real traits as the window system, the tree, the DOM and the text
//! reader. Time is tokio's paused clock, so a wait of seconds costs nothing. Tests call the public
//! API, and take their verdict from the world's log of what each widget received.

mod clipboard;
mod desktop;
mod engines;
#[path = "../../../../tests/mutation.rs"]
mod mutation;
mod seams;
mod world;

mod descriptions;
mod effects;
mod keys;
mod layering;
mod looking;
mod painted_controls;
mod pointer;
mod random_scenes;
mod recordings;
mod replies;
mod scrolling;
mod values;
mod waiting;

use std::sync::{Arc, Mutex, MutexGuard};

use tempfile::TempDir;
use waypost_core::{Engine, PixelEngine};

use crate::runtime::{Shared, locked};
use crate::storage::StateFolder;
use crate::{Settings, Target, Waypost};
use engines::{Reader, Recogniser, Structure};
use world::World;

/// A world that the router's threads share.
#[derive(Clone)]
struct Stage(Arc<Mutex<World>>);

impl Stage {
    /// The world, once all that is due by now has happened.
    fn world(&self) -> MutexGuard<'_, World> {
        let mut world = locked(&self.0);
        world.advance();
        world
    }

    /// The world, as one call of the router finds it.
    fn asked(&self) -> MutexGuard<'_, World> {
        let mut world = self.world();
        world.count_call();
        world
    }
}

/// A router on a scripted desktop, aimed at the window "App".
struct Rig {
    waypost: Waypost,
    stage: Stage,
    state: TempDir,
}

impl Rig {
    fn new(build: impl FnOnce(&mut World)) -> Self {
        Self::with(Settings::default(), Vec::new(), build)
    }

    /// With these settings, and these pixel engines after the text reader.
    fn with(
        settings: Settings,
        more: Vec<Arc<dyn PixelEngine>>,
        build: impl FnOnce(&mut World),
    ) -> Self {
        let mut world = World::new();
        build(&mut world);
        world.publish();
        let (has_dom, system) = (world.has_dom, world.native.system);
        let (stage, state) = (Stage(Arc::new(Mutex::new(world))), tempfile::tempdir().unwrap());
        let (desktop, reader) = (stage.clone(), Arc::new(Reader(stage.clone())));
        let pixels = [vec![reader as Arc<dyn PixelEngine>], more].concat();
        let shared = Shared {
            state: StateFolder { root: Some(state.path().into()) },
            connect: Box::new(move || Ok(Arc::new(desktop.connect()))),
            tree: match system {
                Some(system) => seams::engine(&stage, system),
                None => Arc::new(Structure(stage.clone(), Engine::Tree)),
            },
            dom: has_dom.then(|| Arc::new(Structure(stage.clone(), Engine::Dom)) as _),
            pixels: Box::new(move || Ok(pixels.clone())),
            controls: Arc::new(Recogniser(stage.clone())),
            judges: Vec::new(),
            ..Shared::new(settings)
        };
        let waypost = Waypost::with_engines(shared).on(Target::new().window("App"));
        Self { waypost, stage, state }
    }

    /// All that widgets have received, such as `click Save` or `key Email a`.
    fn log(&self) -> Vec<String> {
        self.stage.world().log.clone()
    }

    fn value(&self, key: &str) -> String {
        self.stage.world().widget(key).value.clone().unwrap_or_default()
    }
}
