//! Self-hosted grounding models behind OpenAI's chat protocol. All of them put x first.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use async_trait::async_trait;
use image::RgbImage;
use serde_json::{Value, json};
use waypost_core::{Deadline, Error, Result};

use super::profiles::{self, Profile, Scale};
use super::transport::{AttemptError, Endpoint, Reply};
use super::{Answer, CloudSettings, Detection, Service, all_placed, encoded, place, upload_zoom};
use crate::http;

/// Servers enlarge a picture of fewer patches: all of them below the first, and Ollama below the
/// second. That matters only where places are pixels.
const MIN_PATCHES: (f64, f64) = (100.0, 1024.0);
/// A small model may repeat itself without end. This leaves room to think, and to list a window.
const MAX_TOKENS: u32 = 4096;

pub(super) struct OpenAi {
    endpoint: Endpoint,
    model: String,
    profile: &'static Profile,
    scale: Scale,
    /// The server shrinks a picture of more pixels.
    max_pixels: f64,
    /// The model has refused a temperature or a cap, so neither is sent.
    is_plain: AtomicBool,
}

impl OpenAi {
    pub fn new(url: &str, settings: &CloudSettings) -> Result<Self> {
        let base = http::address(url, "WAYPOST_OPENAI_URL")?;
        let last = base.path().trim_end_matches('/').rsplit('/').next().unwrap_or_default();
        let is_version = last.strip_prefix('v').is_some_and(|it| it.starts_with(char::is_numeric));
        let version = if is_version || last == "openai" { "" } else { "v1/" };
        let url = http::join(&base, &format!("{version}chat/completions"));
        let model = settings.openai_model.clone();
        let model =
            model.ok_or_else(|| Error::unavailable("no model: set WAYPOST_OPENAI_MODEL"))?;
        let profile = profiles::choose(settings.openai_profile.as_deref(), &model)?;
        let convention = settings.openai_coordinates.as_deref().map(str::to_ascii_lowercase);
        let scale = match convention.as_deref().map(str::trim) {
            None => profile.scale,
            Some("thousandths") => Scale::Share(1000),
            Some("pixels") => Scale::Pixels,
            _ => return Err(Error::invalid("WAYPOST_OPENAI_COORDINATES is thousandths or pixels")),
        };
        let max_pixels = match settings.openai_max_pixels.as_deref().map(str::parse::<u32>) {
            None => f64::INFINITY,
            Some(Ok(pixels @ 100_000..)) => pixels.into(),
            _ => return Err(Error::invalid("WAYPOST_OPENAI_MAX_PIXELS is a number from 100000")),
        };
        let key = settings.openai_key.as_deref().map(str::trim).filter(|key| !key.is_empty());
        let credential = key.map(|key| ("authorization", format!("Bearer {key}")));
        let endpoint = Endpoint::new("the model server", url, credential);
        Ok(Self { endpoint, model, profile, scale, max_pixels, is_plain: AtomicBool::new(false) })
    }

    /// A size that the server will leave alone, so that both ends mean the same pixels.
    fn size(&self, picture: &RgbImage) -> (u32, u32) {
        let (width, height) = (f64::from(picture.width()), f64::from(picture.height()));
        let patch = f64::from(self.profile.patch);
        let patches = if self.scale == Scale::Pixels { MIN_PATCHES.1 } else { MIN_PATCHES.0 };
        let zoom_for = |pixels: f64| (pixels / (width * height)).sqrt();
        let zoom = upload_zoom(picture).max(zoom_for(patches * patch * patch));
        let side = |side: f64| (side * zoom / patch).ceil() * patch;
        if side(width) * side(height) <= self.max_pixels {
            return (side(width) as u32, side(height) as u32);
        }
        let side = |side: f64| (side * zoom_for(self.max_pixels) / patch).floor().max(1.0) * patch;
        (side(width) as u32, side(height) as u32)
    }

    async fn chat(
        &self,
        prompt: &str,
        pictures: &[&RgbImage],
        deadline: Deadline,
    ) -> Result<Answer<String>> {
        let mut content = Vec::new();
        for picture in pictures {
            let png = encoded(picture, self.size(picture)).await?;
            let url = format!("data:image/png;base64,{png}");
            content.push(json!({"type": "image_url", "image_url": {"url": url}}));
        }
        content.push(json!({"type": "text", "text": prompt}));
        let message = json!({"role": "user", "content": content});
        let request = || {
            let mut request = json!({"model": self.model, "messages": [message]});
            if !self.is_plain.load(Ordering::Relaxed) {
                (request["temperature"], request["max_tokens"]) = (0.into(), MAX_TOKENS.into());
            }
            request
        };
        self.endpoint.call(&request, &|reply| self.text(reply), deadline).await
    }

    fn text(&self, reply: &Reply) -> Result<String, AttemptError> {
        let is_about_options =
            ["temperature", "max_tokens"].iter().any(|it| reply.error_message().contains(it));
        if reply.status == 400 && is_about_options && !self.is_plain.swap(true, Ordering::Relaxed) {
            return Err(AttemptError::Retryable(
                reply.error_message().into(),
                Some(Duration::ZERO),
            ));
        } else if reply.status != 200 {
            return Err(reply.classify_error(None));
        }
        let choice = &reply.body["choices"][0];
        let said = choice["message"]["content"].as_str().unwrap_or_default();
        let said = said.rsplit("</think>").next().unwrap_or_default().trim();
        match choice["finish_reason"].as_str() {
            Some("stop") | None if said.is_empty() => {
                Err(AttemptError::Retryable("the answer was empty".into(), None))
            }
            Some("stop") | None => Ok(said.into()),
            Some(other) => {
                Err(AttemptError::Final(Error::failed(format!("the answer was cut off ({other})"))))
            }
        }
    }
}

#[async_trait]
impl Service for OpenAi {
    fn model(&self) -> &str {
        &self.model
    }

    fn profile(&self) -> Option<&'static Profile> {
        Some(self.profile)
    }

    async fn ask(
        &self,
        prompt: &str,
        pictures: &[&RgbImage],
        schema: Value,
        deadline: Deadline,
    ) -> Result<Answer<String>> {
        let prompt = format!("{prompt}\nAnswer only with JSON that fits this schema: {schema}");
        self.chat(&prompt, pictures, deadline).await
    }

    async fn locate(
        &self,
        target: Option<&str>,
        picture: &RgbImage,
        deadline: Deadline,
    ) -> Result<Answer<Vec<Detection>>> {
        let (width, height) = match self.scale {
            Scale::Pixels => self.size(picture),
            Scale::Share(most) => (most, most),
        };
        let prompt = self.profile.prompt(target, (width, height))?;
        let spot = |(edges, label): ([f64; 4], String)| {
            let bounds = place(edges, (width.into(), height.into()), picture)?;
            // Whatever the model's name, one that answers with a point was trained always to point.
            let may_be_guess = self.profile.only_points() || edges[..2] == edges[2..];
            Ok(Detection { bounds, label, kind: String::new(), may_be_guess })
        };
        let answer = self.chat(&prompt, &[picture], deadline).await?;
        answer.try_map(|text| all_placed(profiles::places(&text)?.into_iter().map(spot), target))
    }
}
