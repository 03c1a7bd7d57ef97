//! Which engines exist. The rest of the router sees them only through their traits.

use std::sync::{Arc, Mutex, PoisonError};

use waypost_core::{Desktop, Element, Engine, Error, Judge, PixelEngine, Result, TreeEngine};
use waypost_dom_bridge::{Dom, Options};
use waypost_vision::Ocr;

use crate::Settings;
use crate::looks::Looks;

/// The engines of one call.
#[derive(Clone)]
pub(crate) struct Engines {
    pub(crate) desktop: Arc<dyn Desktop>,
    pub(crate) tree: Arc<dyn TreeEngine>,
    pub(crate) dom: Option<Arc<dyn TreeEngine>>,
    /// Cheapest first. The first one reads text.
    pub(crate) pixels: Vec<Arc<dyn PixelEngine>>,
    pub(crate) judges: Vec<Arc<dyn Judge>>,
    pub(crate) looks: Looks,
    /// False for an image or a recording, which never change and take no input.
    pub(crate) live: bool,
}

impl Engines {
    /// The engine that can look at `element` again. A run of text is found anew instead.
    pub(crate) fn watcher(&self, element: &Element) -> Option<Arc<dyn TreeEngine>> {
        self.holder(element.source)
            .filter(|_| !element.handle.is_empty() && element.text_range.is_none())
    }

    /// The engine that holds the handles of elements from `source`.
    pub(crate) fn holder(&self, source: Engine) -> Option<Arc<dyn TreeEngine>> {
        match source {
            Engine::Tree => Some(self.tree.clone()),
            Engine::Dom => self.dom.clone(),
            _ => None,
        }
    }
}

/// What a router keeps between calls.
pub(crate) struct Installed {
    pub(crate) settings: Settings,
    pub(crate) tree: Arc<dyn TreeEngine>,
    pub(crate) dom: Option<Arc<dyn TreeEngine>>,
    /// `dom` again, for scripts.
    pub(crate) web: Arc<Dom>,
    pub(crate) judges: Vec<Arc<dyn Judge>>,
    pub(crate) looks: Looks,
    pub(crate) shown: crate::ops::overlay::Shown,
    /// Why the chosen reader cannot run, if it cannot.
    reader: Result<()>,
    desktop: Mutex<Option<Arc<dyn Desktop>>>,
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

impl Installed {
    pub(crate) fn new(settings: Settings) -> Self {
        let web = Arc::new(Dom::new(Options {
            bridge_port: settings.bridge_port,
            cdp_port: settings.cdp,
            desktop: waypost_desktop::system,
        }));
        let reader = reader(&settings);
        let looks =
            Looks::new(&settings.vision, reader.clone().unwrap_or_else(|_| Some(Ocr::builtin())));
        Self {
            tree: waypost_tree::system(),
            dom: Some(web.clone()),
            web,
            judges: looks.judges(),
            looks,
            reader: reader.map(drop),
            desktop: Mutex::default(),
            shown: Default::default(),
            settings,
        }
    }

    pub(crate) fn pixels(&self) -> Result<Vec<Arc<dyn PixelEngine>>> {
        self.reader.clone().map(|()| self.looks.pixels())
    }

    /// The window system, connected on first use. This blocks.
    pub(crate) fn desktop(&self) -> Result<Arc<dyn Desktop>> {
        let mut known = self.desktop.lock().unwrap_or_else(PoisonError::into_inner);
        Ok(match &*known {
            Some(desktop) => desktop.clone(),
            None => known.insert(waypost_desktop::system()?).clone(),
        })
    }

    /// The engines of the live screen. This blocks.
    pub(crate) fn live(&self) -> Result<Engines> {
        let (tree, dom, judges) = (self.tree.clone(), self.dom.clone(), self.judges.clone());
        Ok(Engines {
            desktop: self.desktop()?,
            tree,
            dom,
            pixels: self.pixels()?,
            judges,
            looks: self.looks.clone(),
            live: true,
        })
    }

    /// The engines of a recording or an image.
    pub(crate) fn replaying(
        &self,
        recorded: Arc<impl Desktop + TreeEngine + 'static>,
    ) -> Result<Engines> {
        let judges = self.judges.clone();
        Ok(Engines {
            desktop: recorded.clone(),
            tree: recorded,
            dom: None,
            pixels: self.pixels()?,
            judges,
            looks: self.looks.clone(),
            live: false,
        })
    }
}
