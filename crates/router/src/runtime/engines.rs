//! Which engines exist, and which of them a call may use.

use std::sync::{Arc, Mutex};

use waypost_core::{Desktop, Element, Engine, Error, Judge, PixelEngine, Result, TreeEngine};
use waypost_dom_bridge::{Dom, Options};
use waypost_vision::Ocr;
use waypost_vision::controls::Controls;

use super::locked;
use super::overlay_slot::OverlaySlot;
use super::recording::Recorded;
use super::vision::VisionEngines;
use super::watcher::Watcher;
use crate::storage::StateFolder;
use crate::types::Settings;

/// Why a remote engine did not run.
pub(crate) const NO_CONSENT: &str =
    "pixels stay on this machine unless WAYPOST_CLOUD=allow is set or --via gemini is given";

/// The engines of one call.
pub(crate) struct Engines {
    pub(crate) tree: Arc<dyn TreeEngine>,
    pub(crate) dom: Option<Arc<dyn TreeEngine>>,
    /// Cheapest first. The first one reads text.
    pub(crate) pixels: Vec<Arc<dyn PixelEngine>>,
    /// Recognises controls, which the text of the first pixel engine then names.
    pub(crate) controls: Arc<dyn PixelEngine>,
    pub(crate) judges: Vec<Arc<dyn Judge>>,
    /// Whether the user lets pixels leave this machine.
    consent: bool,
}

impl Engines {
    /// Fails for an engine that is `remote`, unless the user has consented.
    pub(crate) fn ensure_allowed(&self, remote: bool) -> Result<()> {
        if remote && !self.consent { Err(Error::unavailable(NO_CONSENT)) } else { Ok(()) }
    }

    /// The engine that `source` names, if that is the tree or the DOM.
    pub(crate) fn structured(&self, source: Engine) -> Option<&dyn TreeEngine> {
        match source {
            Engine::Tree => Some(&*self.tree),
            Engine::Dom => self.dom.as_deref(),
            _ => None,
        }
    }

    /// The engine that can be asked about `element`.
    pub(crate) fn owner_of(&self, element: &Element) -> Option<&dyn TreeEngine> {
        self.structured(element.source).filter(|_| !element.handle.is_empty())
    }

    /// The engine that has `element` as a node. A text range has only the handle of its holder, so
    /// reading it again, scrolling to it or hit-testing it would answer for that.
    pub(crate) fn owner_of_node(&self, element: &Element) -> Option<&dyn TreeEngine> {
        self.owner_of(element).filter(|_| element.text_range.is_none())
    }
}

/// Makes something on each use.
type Factory<T> = Box<dyn Fn() -> Result<T> + Send + Sync>;

/// What a router keeps between calls, and shares with its clones.
pub(crate) struct Shared {
    pub(crate) settings: Settings,
    pub(crate) state: StateFolder,
    /// Connects to the window system.
    pub(crate) connect: Factory<Arc<dyn Desktop>>,
    pub(crate) connection: Mutex<Option<Arc<dyn Desktop>>>,
    pub(crate) tree: Arc<dyn TreeEngine>,
    pub(crate) dom: Option<Arc<dyn TreeEngine>>,
    /// The pixel engines as they are installed now: a model may be pulled while a server runs.
    pub(crate) pixels: Factory<Vec<Arc<dyn PixelEngine>>>,
    pub(crate) controls: Arc<dyn PixelEngine>,
    pub(crate) judges: Vec<Arc<dyn Judge>>,
    /// `dom` again, for scripts.
    pub(crate) web: Arc<Dom>,
    /// The vision engines again, for what only they do: models, questions and transcripts.
    pub(crate) vision: VisionEngines,
    pub(crate) overlay: OverlaySlot,
    pub(crate) watcher: Arc<Watcher>,
}

/// The first reader; `None` stands for PP-OCRv6, which comes from the model store.
fn reader(settings: &Settings) -> Result<Option<Ocr>> {
    match settings.ocr.as_str() {
        "builtin" => Ok(Some(Ocr::builtin())),
        "ppocr" => Ok(None),
        #[cfg(feature = "tesseract")]
        "tesseract" => Ok(Some(Ocr::tesseract())),
        #[cfg(not(feature = "tesseract"))]
        "tesseract" => Err(Error::unavailable(
            "this build has no Tesseract: build with `--features tesseract`",
        )),
        other => Err(Error::invalid(format!(
            "unknown OCR reader {other:?}: use builtin, ppocr or tesseract"
        ))),
    }
}

impl Shared {
    /// The engines of this system. Making them loads nothing and contacts nobody.
    pub(crate) fn new(settings: Settings) -> Self {
        let web = Arc::new(Dom::new(Options {
            bridge_port: settings.bridge_port,
            cdp_port: settings.cdp,
            desktop: waypost_desktop::system,
        }));
        let reader = reader(&settings);
        let first_reader = reader.clone().unwrap_or_else(|_| Some(Ocr::builtin()));
        let vision = VisionEngines::new(&settings, first_reader);
        let installed = vision.clone();
        Self {
            state: StateFolder::default(),
            connect: Box::new(waypost_desktop::system),
            connection: Mutex::default(),
            tree: waypost_tree::system(),
            dom: Some(web.clone()),
            pixels: Box::new(move || reader.clone().map(|_| installed.pixels())),
            controls: Arc::new(Controls),
            judges: vision.judges(),
            web,
            vision,
            overlay: OverlaySlot::default(),
            watcher: Arc::default(),
            settings,
        }
    }

    /// The window system, with notes on what a killed process had left held there. It connects on
    /// first use, and again when the connection is lost. This blocks.
    pub(crate) fn desktop(&self) -> Result<(Arc<dyn Desktop>, Vec<String>)> {
        let known = locked(&self.connection).clone();
        if let Some(desktop) = known {
            match desktop.recover() {
                Ok(notes) => return Ok((desktop, notes)),
                Err(error) => tracing::info!(%error, "connecting to the window system again"),
            }
        }
        let desktop = (self.connect)()?;
        *locked(&self.connection) = Some(desktop.clone());
        let notes = desktop.recover()?;
        Ok((desktop, notes))
    }

    /// The engines of the live screen, or of the file that stands in for it.
    pub(super) fn engines(&self, recorded: Option<Arc<Recorded>>) -> Result<Engines> {
        Ok(Engines {
            dom: self.dom.clone().filter(|_| recorded.is_none()),
            tree: match recorded {
                Some(recorded) => recorded,
                None => self.tree.clone(),
            },
            pixels: (self.pixels)()?,
            controls: self.controls.clone(),
            judges: self.judges.clone(),
            consent: self.settings.cloud,
        })
    }
}
