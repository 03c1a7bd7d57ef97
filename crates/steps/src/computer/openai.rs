//! OpenAI: a `computer_call` item of the Responses API, with one `action` or a list of `actions`.
//! Points and scrolling are in pixels.

use std::time::Duration;

use serde_json::{Value, json};
use waypost_router::{Button, Direction, Result};

use super::action::{Action, Fields, Pixel, notches, unknown};
use super::{Outcome, Vendor};

/// Its `wait` has no length.
const WAIT: Duration = Duration::from_secs(1);

pub(super) struct OpenAi;

fn pixel(fields: Fields) -> Result<Pixel> {
    Ok(Some((fields.number("x")?, fields.number("y")?)))
}

fn actions_of(action: Fields) -> Result<Vec<Action>> {
    let keys = || action.held("keys");
    let click = |button, count| {
        Ok(vec![Action::Click { at: pixel(action)?, button, count, keys: keys()? }])
    };
    Ok(match action.text("type")? {
        "click" => match action.text("button").unwrap_or("left") {
            "left" => return click(Button::Left, 1),
            "right" => return click(Button::Right, 1),
            "wheel" => return click(Button::Middle, 1),
            way @ ("back" | "forward") => vec![Action::Navigate(way.into())],
            other => return Err(unknown(other)),
        },
        "double_click" => return click(Button::Left, 2),
        "move" if keys()?.is_empty() => vec![Action::Move(pixel(action)?)],
        "move" => {
            let held = action.keys("keys")?;
            vec![Action::KeysDown(held.clone()), Action::Move(pixel(action)?), Action::KeysUp(held)]
        }
        "drag" => {
            let path =
                action.0["path"].as_array().into_iter().flatten().map(|it| pixel(Fields(it)));
            vec![Action::Drag { path: path.collect::<Result<_>>()?, keys: keys()? }]
        }
        "scroll" => {
            let (at, keys) = (pixel(action)?, keys()?);
            let down = (action.number_or("scroll_y", 0.0)?, Direction::Up, Direction::Down);
            let across = (action.number_or("scroll_x", 0.0)?, Direction::Left, Direction::Right);
            let scroll = |(pixels, back, on): (f64, _, _)| {
                let direction = if pixels < 0.0 { back } else { on };
                Action::Scroll { at, direction, notches: notches(pixels), keys }
            };
            [down, across].into_iter().filter(|it| it.0 != 0.0).map(scroll).collect()
        }
        "keypress" => vec![Action::Press(action.keys("keys")?)],
        "type" => vec![Action::Type(action.text("text")?.into())],
        "wait" => vec![Action::Wait(WAIT)],
        "screenshot" => Vec::new(),
        other => return Err(unknown(other)),
    })
}

impl Vendor for OpenAi {
    fn tool(&self) -> Value {
        json!({ "type": "computer" })
    }

    fn actions(&self, call: &Value, _: (u32, u32)) -> Result<Vec<Action>> {
        let listed = call["actions"].as_array().filter(|all| !all.is_empty());
        let listed = listed.map_or(std::slice::from_ref(&call["action"]), Vec::as_slice);
        let actions = listed.iter().map(|it| actions_of(Fields(it))).collect::<Result<Vec<_>>>()?;
        Ok(actions.into_iter().flatten().collect())
    }

    fn warning(&self, call: &Value) -> Option<String> {
        let checks = call["pending_safety_checks"].as_array().filter(|all| !all.is_empty())?;
        Some(checks.iter().map(|check| check["message"].to_string()).collect::<Vec<_>>().join(", "))
    }

    fn result(&self, call: &Value, outcome: &Outcome) -> Value {
        let picture = format!("data:image/png;base64,{}", outcome.png);
        let output = json!({ "type": "computer_screenshot", "image_url": picture });
        let mut result =
            json!({ "type": "computer_call_output", "call_id": call["call_id"], "output": output });
        if self.warning(call).is_some() {
            result["acknowledged_safety_checks"] = call["pending_safety_checks"].clone();
        }
        result
    }
}
