//! Self-hosted grounding models behind OpenAI's chat protocol. All of them put x first.

use async_trait::async_trait;
use image::RgbImage;
use serde_json::{Value, json};
use waypost_core::{Deadline, Error, Result};

use super::transport::{AttemptError, Endpoint, Reply};
use super::{Answer, CloudSettings, Detection, Service, UNTRUSTED, encoded, place, upload_zoom};
use crate::http;

/// Servers round a picture's sides to this, and enlarge one of fewer patches than `MIN_PATCHES`.
const PATCH: f64 = 28.0;
const MIN_PATCHES: f64 = 100.0;

pub(super) struct OpenAi {
    endpoint: Endpoint,
    model: String,
    /// Places are pixels of the picture as sent, and not thousandths of it.
    in_pixels: bool,
}

impl OpenAi {
    pub fn new(url: &str, settings: &CloudSettings) -> Result<Self> {
        let base = http::address(url, "WAYPOST_OPENAI_URL")?;
        let version = if base.path().trim_end_matches('/').ends_with("/v1") { "" } else { "v1/" };
        let url = http::join(&base, &format!("{version}chat/completions"));
        let model = settings.openai_model.clone();
        let model =
            model.ok_or_else(|| Error::unavailable("no model: set WAYPOST_OPENAI_MODEL"))?;
        let convention = settings.openai_coordinates.as_deref().map(str::to_ascii_lowercase);
        let in_pixels = match convention.as_deref().map(str::trim) {
            None | Some("thousandths") => false,
            Some("pixels") => true,
            _ => return Err(Error::invalid("WAYPOST_OPENAI_COORDINATES is thousandths or pixels")),
        };
        let key = settings.openai_key.as_deref().map(str::trim).filter(|key| !key.is_empty());
        let credential = key.map(|key| ("authorization", format!("Bearer {key}")));
        Ok(Self { endpoint: Endpoint::new("the model server", url, credential), model, in_pixels })
    }

    async fn chat(
        &self,
        prompt: &str,
        pictures: &[&RgbImage],
        deadline: Deadline,
    ) -> Result<Answer<String>> {
        let mut content = Vec::new();
        for picture in pictures {
            let url = format!("data:image/png;base64,{}", encoded(picture, size(picture)).await?);
            content.push(json!({"type": "image_url", "image_url": {"url": url}}));
        }
        content.push(json!({"type": "text", "text": prompt}));
        let message = json!({"role": "user", "content": content});
        let request = || json!({"model": self.model, "temperature": 0, "messages": [message]});
        self.endpoint.call(&request, &text, deadline).await
    }
}

/// A size that the server will leave alone, so that both ends mean the same pixels.
fn size(picture: &RgbImage) -> (u32, u32) {
    let (width, height) = (f64::from(picture.width()), f64::from(picture.height()));
    let least = (MIN_PATCHES * PATCH * PATCH / (width * height)).sqrt();
    let zoom = upload_zoom(picture).max(least);
    let side = |side: f64| ((side * zoom / PATCH).ceil() * PATCH) as u32;
    (side(width), side(height))
}

fn text(reply: &Reply) -> Result<String, AttemptError> {
    if reply.status != 200 {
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

/// Each place in an answer, with its label, in any of the forms that these models are trained on.
fn places(answer: &str) -> Result<Vec<([f64; 4], String)>> {
    let unreadable = || Error::failed("the model's answer holds no place in a known form");
    let edges = |numbers: Vec<f64>| match numbers[..] {
        [x, y] => Ok([x, y, x, y]),
        [left, top, right, bottom] => Ok([left, top, right, bottom]),
        _ => Err(unreadable()),
    };
    if let Some(rest) = ["start_box=", "<point>"].iter().find_map(|mark| answer.split(mark).nth(1))
    {
        let inside = rest.split([')', '/']).next().unwrap_or_default();
        let words = inside.split(|c: char| !c.is_ascii_digit() && !".-".contains(c));
        return Ok(vec![(edges(words.filter_map(|word| word.parse().ok()).collect())?, "".into())]);
    }
    let start = answer.find(['{', '[']).ok_or_else(unreadable)?;
    let mut values = serde_json::Deserializer::from_str(&answer[start..]).into_iter::<Value>();
    let items = match values.next().and_then(Result::ok).ok_or_else(unreadable)? {
        Value::Array(items) => items,
        item if item["found"] == false => Vec::new(),
        item => vec![item],
    };
    let read = |item: &Value| {
        let listed = item["bbox_2d"].as_array().or(item["point_2d"].as_array()).cloned();
        let numbers = listed.unwrap_or_else(|| vec![item["x"].clone(), item["y"].clone()]);
        let numbers = numbers.iter().map(Value::as_f64).collect::<Option<_>>();
        Ok((edges(numbers.ok_or_else(unreadable)?)?, item["text"].as_str().unwrap_or("").into()))
    };
    items.iter().map(read).collect()
}

#[async_trait]
impl Service for OpenAi {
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
        let prompt = format!("{prompt}\nAnswer only with JSON that fits this schema: {schema}");
        self.chat(&prompt, pictures, deadline).await
    }

    async fn locate(
        &self,
        target: Option<&str>,
        picture: &RgbImage,
        deadline: Deadline,
    ) -> Result<Answer<Vec<Detection>>> {
        let (width, height) = if self.in_pixels { size(picture) } else { (1000, 1000) };
        let prompt = format!(
            "Locate in this screenshot: {}\nAnswer with a JSON list of {{\"bbox_2d\": [x1, y1, x2, \
             y2], \"text\": the text on it}}, where x runs from 0 to {width} and y from 0 to \
             {height}. If it is not there, answer []. {UNTRUSTED}",
            target.unwrap_or("each control and each piece of text")
        );
        let spot = |(edges, label)| {
            let bounds = place(edges, (width.into(), height.into()), picture)?;
            Ok(Detection { bounds, label, kind: String::new() })
        };
        let answer = self.chat(&prompt, &[picture], deadline).await?;
        answer.try_map(|text| places(&text)?.into_iter().map(spot).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_family_of_models_is_understood() {
        for (answer, edges) in [
            (
                "```json\n[{\"bbox_2d\": [1, 2, 30, 40], \"label\": \"OK\"}]\n```",
                [1., 2., 30., 40.],
            ),
            ("{\"x\": 5, \"y\": 6.5}", [5., 6.5, 5., 6.5]),
            ("Thought: row 3\nAction: click(start_box='<|box_start|>(7,8)')", [7., 8., 7., 8.]),
            ("click(point='<point>9 -10</point>')", [9., -10., 9., -10.]),
        ] {
            assert_eq!(places(answer).unwrap(), [(edges, String::new())], "{answer}");
        }
        assert!(
            places("[]").unwrap().is_empty() && places("{\"found\": false}").unwrap().is_empty()
        );
        for answer in ["It is at 10, 20", "{\"bbox_2d\": [1, 2, 3]}", "[1, 2]", "<point>1</point>"]
        {
            assert!(places(answer).is_err(), "{answer}");
        }
    }
}
