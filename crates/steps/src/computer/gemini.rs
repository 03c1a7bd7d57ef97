//! Gemini: a `FunctionCall` of the computer-use tool, by its present names or its first ones
//! (`click_at` and so on). Points are in thousandths of the screenshot, from 0 to 999.

use std::time::Duration;

use serde_json::{Value, json};
use waypost_router::{Button, Modifiers, Result};

use super::action::{Action, Fields, notches, unknown};
use super::{Outcome, Vendor};

const GRID: f64 = 1000.0;
/// How far `scroll` goes by default, in pixels, and `scroll_at`, in thousandths.
const SCROLL: f64 = 300.0;
const SCROLL_AT: f64 = 800.0;

pub(super) struct Gemini;

/// The SDKs call a call's arguments `args`, and the Interactions API `arguments`.
fn arguments(call: &Value) -> Fields<'_> {
    Fields(if call["args"].is_null() { &call["arguments"] } else { &call["args"] })
}

impl Vendor for Gemini {
    fn tool(&self) -> Value {
        json!({ "computerUse": { "environment": "ENVIRONMENT_DESKTOP" } })
    }

    fn actions(&self, call: &Value, (width, height): (u32, u32)) -> Result<Vec<Action>> {
        let (name, args, keys) = (Fields(call).text("name")?, arguments(call), Modifiers::empty());
        let (width, height) = (f64::from(width), f64::from(height));
        let pixel = |x, y| -> Result<_> {
            Ok(Some((args.number(x)? * width / GRID, args.number(y)? * height / GRID)))
        };
        let at = || if args.has("x") || args.has("y") { pixel("x", "y") } else { Ok(None) };
        let click = |button, count| -> Result<_> {
            Ok(Action::Click { at: pixel("x", "y")?, button, count, keys })
        };
        let scroll = |at, pixels| -> Result<_> {
            Ok(Action::Scroll {
                at,
                direction: args.direction("direction")?,
                notches: notches(pixels),
                keys,
            })
        };
        let along = |thousandths: f64| {
            let is_across = matches!(args.text("direction"), Ok("left" | "right"));
            thousandths / GRID * if is_across { width } else { height }
        };
        let enter = (args.0["press_enter"] == true).then(|| Action::Press("enter".into()));
        Ok(match name {
            "click" | "click_at" => vec![click(Button::Left, 1)?],
            "double_click" => vec![click(Button::Left, 2)?],
            "triple_click" => vec![click(Button::Left, 3)?],
            "right_click" => vec![click(Button::Right, 1)?],
            "middle_click" => vec![click(Button::Middle, 1)?],
            "move" | "hover_at" => vec![Action::Move(pixel("x", "y")?)],
            "mouse_down" => vec![Action::ButtonDown(at()?)],
            "mouse_up" => at()?
                .map(|to| Action::Move(Some(to)))
                .into_iter()
                .chain([Action::ButtonUp])
                .collect(),
            "drag_and_drop" if args.has("start_x") => {
                vec![Action::Drag {
                    path: vec![pixel("start_x", "start_y")?, pixel("end_x", "end_y")?],
                    keys,
                }]
            }
            "drag_and_drop" => {
                vec![Action::Drag {
                    path: vec![pixel("x", "y")?, pixel("destination_x", "destination_y")?],
                    keys,
                }]
            }
            "scroll" => vec![scroll(at()?, args.number_or("magnitude_in_pixels", SCROLL)?)?],
            "scroll_at" => vec![scroll(at()?, along(args.number_or("magnitude", SCROLL_AT)?))?],
            "scroll_document" => vec![scroll(Some((width / 2.0, height / 2.0)), along(SCROLL_AT))?],
            "type" => [Action::Type(args.text("text")?.into())].into_iter().chain(enter).collect(),
            "type_text_at" => {
                let clear = (args.0["clear_before_typing"] != false)
                    .then(|| Action::Press("mod+a backspace".into()));
                let typing = [
                    Some(click(Button::Left, 1)?),
                    clear,
                    Some(Action::Type(args.text("text")?.into())),
                    enter,
                ];
                typing.into_iter().flatten().collect()
            }
            "press_key" => vec![Action::Press(args.keys("key")?)],
            "hotkey" | "key_combination" => vec![Action::Press(args.keys("keys")?)],
            "key_down" => vec![Action::KeysDown(args.keys("key")?)],
            "key_up" => vec![Action::KeysUp(args.keys("key")?)],
            "wait" => vec![Action::Wait(args.seconds("seconds", 1.0)?)],
            "wait_5_seconds" => vec![Action::Wait(Duration::from_secs(5))],
            "navigate" => vec![Action::Navigate(args.text("url")?.into())],
            "go_back" => vec![Action::Navigate("back".into())],
            "go_forward" => vec![Action::Navigate("forward".into())],
            // The model's first call, for which the browser is the caller's to have opened.
            "take_screenshot" | "open_web_browser" => Vec::new(),
            _ => return Err(unknown(name)),
        })
    }

    fn warning(&self, call: &Value) -> Option<String> {
        let safety = &arguments(call).0["safety_decision"];
        (!safety.is_null() && safety["decision"] != "regular")
            .then(|| safety["explanation"].to_string())
    }

    fn result(&self, call: &Value, outcome: &Outcome) -> Value {
        // The browser environment refuses a response with no `url`.
        let mut response = json!({ "url": outcome.url, if outcome.is_ok { "output" } else { "error" }: outcome.text });
        if self.warning(call).is_some() {
            response["safety_acknowledgement"] = "true".into();
        }
        let picture = json!({ "inlineData": { "mimeType": "image/png", "data": outcome.png } });
        let mut result = json!({ "name": call["name"], "response": response, "parts": [picture] });
        if call["id"].is_string() {
            result["id"] = call["id"].clone();
        }
        json!({ "functionResponse": result })
    }
}
