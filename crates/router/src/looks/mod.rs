//! Vision beyond the built-in reader: its engines, their settings, and what they may upload.

mod icons;
mod reconcile;
mod transcribe;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use waypost_core::{Capture, Judge, PixelEngine, States};
use waypost_vision::cloud::{Cloud, CloudSettings};
use waypost_vision::icons::IconJudge;
use waypost_vision::text::{OverPictures, Text};
use waypost_vision::{ColourJudge, Models, Ocr, Omniparser, RuntimeSettings};

use crate::Result;
use crate::call::Call;
use crate::scene::Scene;

/// The settings that belong here. Keys are not among them: they come only from the environment.
pub(crate) const SETTINGS: &[&str] = &[
    "models",
    "runtime",
    "ort_library",
    "ort_provider",
    "gemini_url",
    "gemini_model",
    "openai_url",
    "openai_model",
    "openai_coordinates",
];

/// The value of an environment variable that is set to something.
pub(crate) fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.trim().is_empty())
}

/// The vision engines. Making them loads nothing and contacts nobody.
#[derive(Clone)]
pub(crate) struct Looks {
    pub(crate) models: Arc<Models>,
    pub(crate) cloud: Arc<Cloud>,
    text: Arc<Text>,
}

impl Looks {
    /// With no `reader`, PP-OCRv6 reads everything.
    pub(crate) fn new(settings: &BTreeMap<String, String>, reader: Option<Ocr>) -> Self {
        let setting = |name: &str| settings.get(name).cloned();
        let path = |name: &str| {
            let path = PathBuf::from(setting(name)?);
            let at_home = || Some(dirs::home_dir()?.join(path.strip_prefix("~").ok()?));
            Some(at_home().unwrap_or(path))
        };
        let usual = || dirs::data_local_dir().unwrap_or_default().join("waypost").join("models");
        let runtime = RuntimeSettings {
            runtime: setting("runtime"),
            library: path("ort_library").or_else(|| variable("ORT_DYLIB_PATH").map(PathBuf::from)),
            provider: setting("ort_provider"),
        };
        let models = Arc::new(Models::new(path("models").unwrap_or_else(usual), runtime));
        let cloud = Cloud::new(&CloudSettings {
            gemini_key: variable("GEMINI_API_KEY"),
            gemini_url: setting("gemini_url"),
            gemini_model: setting("gemini_model"),
            openai_url: setting("openai_url"),
            openai_model: setting("openai_model"),
            openai_key: variable("WAYPOST_OPENAI_KEY"),
            openai_coordinates: setting("openai_coordinates"),
        });
        let text = match reader {
            Some(reader) => Text::new(reader, models.clone()),
            None => Text::by_ppocr(models.clone()),
        };
        Self { text: Arc::new(text), models, cloud: Arc::new(cloud) }
    }

    /// The pixel engines as they are installed now, cheapest first.
    pub(crate) fn pixels(&self) -> Vec<Arc<dyn PixelEngine>> {
        let mut engines: Vec<Arc<dyn PixelEngine>> = vec![self.text.clone()];
        if self.text.finds_lines() {
            engines.push(Arc::new(OverPictures(self.text.clone())));
        }
        engines.push(Arc::new(Omniparser::new(self.models.clone(), self.text.clone())));
        engines.push(self.cloud.clone());
        engines
    }

    pub(crate) fn judges(&self) -> Vec<Arc<dyn Judge>> {
        vec![Arc::new(ColourJudge), Arc::new(IconJudge), self.cloud.clone()]
    }
}

impl Scene {
    /// Paints out every password field that any engine has reported.
    pub(crate) fn blank_secrets(&self, capture: &mut Capture) {
        let fields = self.tree.iter().chain(&self.elements);
        for field in fields.filter(|field| field.is(States::PASSWORD) && field.is_showing()) {
            if self.is_on_top(field) {
                capture.blank(field.bounds);
            }
        }
    }
}

impl Call {
    /// The scene's picture, fit to leave this machine. It may have been taken before the DOM told
    /// of a password field.
    pub(crate) async fn picture_to_upload(&mut self, scene: &mut Scene) -> Result<Arc<Capture>> {
        let mut capture = Capture::clone(&*self.picture(scene).await?);
        scene.blank_secrets(&mut capture);
        Ok(Arc::new(capture))
    }
}
