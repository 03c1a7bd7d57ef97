//! The Gemini service: builds `generateContent` requests, and reads their answers and errors.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use async_trait::async_trait;
use image::RgbImage;
use serde::Deserialize;
use serde_json::{Value, json};
use waypost_core::{Deadline, Error, Result};

use super::transport::{AttemptError, Endpoint, Reply};
use super::{
    Answer, CloudSettings, Detection, Service, UNTRUSTED, all_placed, encoded, place, upload_zoom,
};
use crate::http;

const DEFAULT_URL: &str = "https://generativelanguage.googleapis.com";
const DEFAULT_MODEL: &str = "gemini-3.8-flash";
const BOXES: &str = "Give each box as [ymin, xmin, ymax, xmax], from 0 to 1000 across the picture.";

pub(super) struct Gemini {
    endpoint: Endpoint,
    model: String,
    /// The model has refused `responseJsonSchema`, so its successor `responseFormat` is sent.
    newer_format: AtomicBool,
    /// The model has refused a thinking level, as those before Gemini 3 do.
    has_no_levels: AtomicBool,
}

impl Gemini {
    pub fn new(settings: &CloudSettings) -> Result<Self> {
        let key = settings.gemini_key.as_deref().map(str::trim).filter(|key| !key.is_empty());
        let key = key.ok_or_else(|| Error::unavailable("no key: set GEMINI_API_KEY"))?;
        let base = settings.gemini_url.as_deref().unwrap_or(DEFAULT_URL);
        let base = http::address(base, "WAYPOST_GEMINI_URL")?;
        if base.scheme() != "https" && !http::is_loopback(&base) {
            return Err(Error::invalid("WAYPOST_GEMINI_URL must be https://, or on this machine"));
        }
        let model = settings.gemini_model.as_deref().unwrap_or(DEFAULT_MODEL);
        let model = model.trim().trim_start_matches("models/").to_owned();
        if !model.chars().all(|c| c.is_ascii_alphanumeric() || "-._".contains(c)) {
            return Err(Error::invalid("WAYPOST_GEMINI_MODEL is not a model's name"));
        }
        let last = base.path().trim_end_matches('/').rsplit('/').next().unwrap_or_default();
        let version = if last.starts_with("v1") { "" } else { "v1beta/" };
        let url = http::join(&base, &format!("{version}models/{model}:generateContent"));
        let endpoint = Endpoint::new("Gemini", url, Some(("x-goog-api-key", key.into())));
        let (newer_format, has_no_levels) = Default::default();
        Ok(Self { endpoint, model, newer_format, has_no_levels })
    }

    fn request(&self, parts: &[Value], schema: &Value) -> Value {
        // Thinking spends the output's tokens, so no cap is set on those.
        let mut config = json!({"mediaResolution": "MEDIA_RESOLUTION_HIGH"});
        if !self.has_no_levels.load(Ordering::Relaxed) {
            config["thinkingConfig"] = json!({"thinkingLevel": "LOW"});
        }
        if self.newer_format.load(Ordering::Relaxed) {
            config["responseFormat"] =
                json!({"text": {"mimeType": "APPLICATION_JSON", "schema": schema}});
        } else {
            config["responseMimeType"] = "application/json".into();
            config["responseJsonSchema"] = schema.clone();
        }
        json!({"contents": [{"role": "user", "parts": parts}], "generationConfig": config})
    }

    fn failure(&self, reply: &Reply) -> AttemptError {
        let (said, details) = (reply.error_message(), &reply.body["error"]["details"]);
        let unavailable = |why: String| AttemptError::Final(Error::unavailable(why));
        let squashed = said.to_ascii_lowercase().replace('_', "");
        let about_format = ["responsejsonschema", "responsemimetype"].map(|f| squashed.contains(f));
        match reply.status {
            400 if details.to_string().contains("API_KEY_INVALID") => {
                unavailable("the key in GEMINI_API_KEY was refused".into())
            }
            400 if about_format.contains(&true)
                && !self.newer_format.swap(true, Ordering::Relaxed) =>
            {
                AttemptError::Retryable(said.into(), Some(Duration::ZERO))
            }
            400 if squashed.contains("thinking")
                && !self.has_no_levels.swap(true, Ordering::Relaxed) =>
            {
                AttemptError::Retryable(said.into(), Some(Duration::ZERO))
            }
            400 => {
                // The newer form is no better, so the next call starts from the usual one.
                self.newer_format.store(false, Ordering::Relaxed);
                reply.classify_error(None)
            }
            404 => unavailable(format!("no model {}: set WAYPOST_GEMINI_MODEL", self.model)),
            429 if details.to_string().contains("PerDay") || said.contains("limit: 0") => {
                unavailable(format!("the quota is spent, and will not clear soon: {said}"))
            }
            _ => reply.classify_error(retry_delay(reply)),
        }
    }
}

/// The pause that a failure asks for, in its details or only in its message.
fn retry_delay(reply: &Reply) -> Option<Duration> {
    let mut details = reply.body["error"]["details"].as_array().into_iter().flatten();
    let in_message = || reply.error_message().split(" in ").last()?.split_whitespace().next();
    let written = details.find_map(|detail| detail["retryDelay"].as_str()).or_else(in_message)?;
    humantime::parse_duration(written.trim_end_matches('.')).ok()
}

/// The text of a reply with the status 200, which need not hold any.
fn text(body: &Value) -> Result<String, AttemptError> {
    let refused = |why: String| Err(AttemptError::Final(Error::failed(why)));
    if let Some(reason) = body["promptFeedback"]["blockReason"].as_str() {
        return refused(format!("the request was blocked ({reason})"));
    }
    let candidate = &body["candidates"][0];
    let parts = candidate["content"]["parts"].as_array().into_iter().flatten();
    let said = parts.filter(|part| part["thought"] != true).filter_map(|p| p["text"].as_str());
    let text: String = said.collect();
    match candidate["finishReason"].as_str() {
        Some("STOP") | None if text.trim().is_empty() => {
            Err(AttemptError::Retryable("the answer was empty".into(), None))
        }
        Some("STOP") => Ok(text),
        reason => refused(format!("the answer was cut off ({})", reason.unwrap_or("unfinished"))),
    }
}

#[derive(Deserialize)]
struct Item {
    box_2d: [f64; 4],
    #[serde(default)]
    label: String,
    #[serde(default)]
    kind: String,
}

#[derive(Deserialize)]
struct Listed {
    elements: Vec<Item>,
}

#[derive(Deserialize)]
struct Located {
    found: bool,
    box_2d: Option<[f64; 4]>,
    label: Option<String>,
    others: Option<Vec<[f64; 4]>>,
}

impl Located {
    fn items(self) -> Result<Vec<Item>> {
        if !self.found {
            return Ok(Vec::new());
        }
        let first =
            self.box_2d.ok_or_else(|| Error::failed("the model found it but gave no box"))?;
        let label = self.label.unwrap_or_default();
        let item = |box_2d| Item { box_2d, label: label.clone(), kind: String::new() };
        Ok([first].into_iter().chain(self.others.unwrap_or_default()).map(item).collect())
    }
}

#[async_trait]
impl Service for Gemini {
    fn model(&self) -> &str {
        &self.model
    }

    async fn ask(
        &self,
        prompt: &str,
        pictures: &[&RgbImage],
        schema: Value,
        deadline: Deadline,
    ) -> Result<Answer<String>> {
        let mut parts = vec![json!({"text": prompt})];
        for picture in pictures {
            let side = |side: u32| ((f64::from(side) * upload_zoom(picture)) as u32).max(1);
            let data = encoded(picture, (side(picture.width()), side(picture.height()))).await?;
            parts.push(json!({"inlineData": {"mimeType": "image/png", "data": data}}));
        }
        let read = |reply: &Reply| match reply.status {
            200 => text(&reply.body),
            _ => Err(self.failure(reply)),
        };
        self.endpoint.call(&|| self.request(&parts, &schema), &read, deadline).await
    }

    async fn locate(
        &self,
        target: Option<&str>,
        picture: &RgbImage,
        deadline: Deadline,
    ) -> Result<Answer<Vec<Detection>>> {
        let corners = json!({"type": "array", "minItems": 4, "maxItems": 4,
                             "items": {"type": "integer", "minimum": 0, "maximum": 1000}});
        let label = json!({"type": "string", "description": "Its text exactly as shown, if any"});
        let items = if let Some(target) = target {
            let prompt = format!(
                "Locate in this screenshot: {target}\nIf it is not there, set found to false; \
                 never guess. If several fit equally, put the rest in others. {BOXES} {UNTRUSTED}"
            );
            let schema = json!({"type": "object", "required": ["found"], "properties": {
                "found": {"type": "boolean"}, "box_2d": corners, "label": label,
                "others": {"type": "array", "items": corners}}});
            let answer = self.ask(&prompt, &[picture], schema, deadline).await?;
            answer.parsed()?.try_map(Located::items)?
        } else {
            let prompt = format!(
                "List each control and each piece of text in this screenshot, once. Label an icon \
                 by what it does. {BOXES} {UNTRUSTED}"
            );
            let kinds =
                "button checkbox radio textbox combobox slider link tab menuitem text image";
            let kind = json!({"type": "string", "enum": kinds.split(' ').collect::<Vec<_>>()});
            let item = json!({"type": "object", "required": ["box_2d", "label", "kind"],
                              "properties": {"box_2d": corners, "label": label, "kind": kind}});
            let schema = json!({"type": "object", "required": ["elements"],
                                "properties": {"elements": {"type": "array", "items": item}}});
            let answer = self.ask(&prompt, &[picture], schema, deadline).await?;
            answer.parsed::<Listed>()?.try_map(|listed| Ok(listed.elements))?
        };
        let spot = |Item { box_2d: [top, left, bottom, right], label, kind }| {
            let bounds = place([left, top, right, bottom], (1000.0, 1000.0), picture)?;
            if top == bottom || left == right {
                return Err(Error::failed("the model gave an empty box"));
            }
            Ok(Detection { bounds, label, kind, may_be_guess: false })
        };
        items.try_map(|items| all_placed(items.into_iter().map(spot), target))
    }
}
