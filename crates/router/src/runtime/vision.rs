//! Builds the engines that read pixels from the user's settings.

use std::path::PathBuf;
use std::sync::Arc;

use waypost_core::{Judge, PixelEngine};
use waypost_vision::cloud::{Cloud, CloudSettings};
use waypost_vision::icons::IconJudge;
use waypost_vision::text::{OverPictures, Text};
use waypost_vision::{ColourJudge, Models, Ocr, Omniparser, RuntimeSettings};

use crate::types::Settings;

/// The value of an environment variable that is set to something.
pub(crate) fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.trim().is_empty())
}

/// The vision engines. Making them loads nothing and contacts nobody.
#[derive(Clone)]
pub(crate) struct VisionEngines {
    pub(crate) models: Arc<Models>,
    pub(crate) cloud: Arc<Cloud>,
    pub(crate) text: Arc<Text>,
}

impl VisionEngines {
    /// With no `reader`, PP-OCRv6 reads everything.
    pub(crate) fn new(settings: &Settings, reader: Option<Ocr>) -> Self {
        let setting = |name: &str| settings.vision.get(name).cloned();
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
            gemini_key: (settings.keys.gemini.clone())
                .or_else(|| variable("GEMINI_API_KEY"))
                .or_else(|| variable("GOOGLE_API_KEY")),
            gemini_url: setting("gemini_url"),
            gemini_model: setting("gemini_model"),
            openai_url: setting("openai_url"),
            openai_model: setting("openai_model"),
            openai_key: settings.keys.openai.clone().or_else(|| variable("WAYPOST_OPENAI_KEY")),
            openai_profile: setting("openai_profile"),
            openai_coordinates: setting("openai_coordinates"),
            openai_max_pixels: setting("openai_max_pixels"),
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
