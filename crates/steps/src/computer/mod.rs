//! Carries out the computer-use actions of Anthropic's, OpenAI's and Google's models.
//!
//! Each vendor's file reads its calls into [`Action`]s, and writes its form of the result. Points
//! are in the pixels of the last screenshot, which is of the whole screen or of the router's window.

mod action;
mod anthropic;
mod gemini;
mod openai;

use std::sync::{Mutex, MutexGuard, PoisonError};

use serde_json::{Value, json};
use waypost_router::{ErrorCode, Failure, Result, Screenshot, Waypost, internal, to_json};

use crate::{Frame, invalid, render};
use action::Action;

/// What came of one call.
struct Outcome {
    is_ok: bool,
    /// What was under each point and what changed, or the error.
    text: String,
    /// The address that the call has gone to, or nothing.
    url: String,
    /// The screen afterwards, in Base64.
    png: String,
}

/// One vendor's forms.
trait Vendor: Send + Sync {
    /// The entry of a request's `tools`.
    fn tool(&self) -> Value;

    /// The actions of `call`, on a screenshot of this size.
    fn actions(&self, call: &Value, size: (u32, u32)) -> Result<Vec<Action>>;

    /// Why the vendor wants a person to confirm `call`, if it does.
    fn warning(&self, _call: &Value) -> Option<String> {
        None
    }

    /// What goes back to the model.
    fn result(&self, call: &Value, outcome: &Outcome) -> Value;
}

/// One model's hands and eyes. What it holds down is let go when it is dropped.
pub struct Computer {
    waypost: Waypost,
    vendor: Box<dyn Vendor>,
    /// Whether the router is aimed at a window, which is then all that the model sees.
    is_window: bool,
    frame: Mutex<Option<Frame>>,
    holds: internal::Holds,
}

impl Computer {
    /// An adapter for `anthropic`, `openai` or `gemini`.
    pub fn new(waypost: &Waypost, vendor: &str, is_window: bool) -> Result<Self> {
        let vendor: Box<dyn Vendor> = match vendor.to_lowercase().as_str() {
            "anthropic" => Box::new(anthropic::Anthropic),
            "openai" => Box::new(openai::OpenAi),
            "gemini" => Box::new(gemini::Gemini),
            _ => return Err(invalid("the vendor is anthropic, openai or gemini")),
        };
        let (frame, holds) = Default::default();
        Ok(Self { waypost: waypost.changes(true), vendor, is_window, frame, holds })
    }

    /// The entry of a request's `tools`.
    pub fn tool(&self) -> Value {
        self.vendor.tool()
    }

    /// Lets go of the button and the keys that the model has left down.
    pub fn release(&self) {
        self.holds.release();
    }

    fn last_frame(&self) -> MutexGuard<'_, Option<Frame>> {
        self.frame.lock().unwrap_or_else(PoisonError::into_inner)
    }

    async fn capture(&self) -> Result<Screenshot> {
        if self.is_window {
            self.waypost.screenshot().await
        } else {
            self.waypost.screenshot_of_screen().await
        }
    }

    /// Takes the screenshot that the next points are in.
    pub async fn screenshot(&self) -> Result<(Frame, Vec<u8>)> {
        let (frame, png) = Frame::of(self.capture().await?).await?;
        *self.last_frame() = Some(frame.clone());
        Ok((frame, png))
    }

    /// Carries out the actions of `call` until one fails, and gives each one's reply, and any zoomed picture.
    async fn perform_all(&self, call: &Value, replies: &mut Vec<Value>) -> Result<Option<Vec<u8>>> {
        let last = self.last_frame().clone();
        let frame = match last {
            Some(frame) => frame,
            None => self.screenshot().await?.0,
        };
        let (waypost, mut zoomed) = (self.waypost.as_one_job(), None);
        for action in self.vendor.actions(call, frame.size)? {
            zoomed = None;
            match action {
                Action::Zoom(region) => {
                    zoomed = Some(frame.zoom(self.capture().await?, region).await?)
                }
                action => {
                    replies.push(Box::pin(action.perform(&waypost, &frame, &self.holds)).await?)
                }
            }
        }
        Ok(zoomed)
    }

    /// Carries out one of the model's calls. An action that fails is the model's to hear of, so it is
    /// a part of the result. A call that the vendor wants `confirmed` by a person fails without that.
    pub async fn run(&self, call: &Value, confirmed: bool) -> Result<(Value, Vec<u8>)> {
        if let Some(warning) = self.vendor.warning(call).filter(|_| !confirmed) {
            let why = format!("a person must confirm this call, and nothing was done: {warning}");
            return Err(Failure::new(ErrorCode::PermissionDenied, why));
        }
        let mut replies = Vec::new();
        let done = self.perform_all(call, &mut replies).await;
        let is_ok = done.is_ok();
        let zoomed = done.unwrap_or_else(|failure| {
            // The action that would have let go may be among those that are left out.
            self.release();
            replies.push(to_json::<()>(&Err(failure)));
            None
        });
        let png = match zoomed {
            Some(png) => png,
            None => self.screenshot().await?.1,
        };
        let lines: Vec<_> = replies.iter().map(render::for_pixel_model).collect();
        let text = if lines.is_empty() { "ok".into() } else { lines.join("\n") };
        let url = replies
            .iter()
            .filter_map(|reply| reply["text"].as_str())
            .rfind(|text| text.contains("://"));
        let outcome = Outcome {
            is_ok,
            text,
            url: url.unwrap_or_default().into(),
            png: base64::Engine::encode(&base64::prelude::BASE64_STANDARD, &png),
        };
        let result = self.vendor.result(call, &outcome);
        Ok((
            json!({ "succeeded": is_ok, "text": outcome.text, "result": result, "replies": replies }),
            png,
        ))
    }
}
