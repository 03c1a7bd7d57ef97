//! Anthropic: a `tool_use` block of the computer toolset, whose name is the action, or of the older
//! `computer` tool, whose input has an `action`. Points are in pixels.

use serde_json::{Value, json};
use waypost_router::{Button, Result};

use super::action::{Action, Fields, Pixel, unknown};
use super::{Outcome, Vendor};

/// The most presses that `repeat` asks for.
const MOST_REPEATS: f64 = 1000.0;

pub(super) struct Anthropic;

fn pixel(input: Fields, name: &str) -> Result<Pixel> {
    input.has(name).then(|| input.numbers(name).map(|[x, y]| (x, y))).transpose()
}

impl Vendor for Anthropic {
    fn tool(&self) -> Value {
        json!({ "type": "computer_toolset_20260801" })
    }

    fn actions(&self, call: &Value, _: (u32, u32)) -> Result<Vec<Action>> {
        let input = Fields(&call["input"]);
        let name = input.text("action").or_else(|_| Fields(call).text("name"))?;
        let at = || pixel(input, "coordinate");
        // The older tool has called the keys to hold `key`.
        let held = || input.held(if input.has("key") { "key" } else { "text" });
        let click =
            |button, count| Ok(vec![Action::Click { at: at()?, button, count, keys: held()? }]);
        Ok(match name {
            "left_click" => return click(Button::Left, 1),
            "right_click" => return click(Button::Right, 1),
            "middle_click" => return click(Button::Middle, 1),
            "double_click" => return click(Button::Left, 2),
            "triple_click" => return click(Button::Left, 3),
            "mouse_move" => {
                vec![Action::Move(Some(input.numbers("coordinate").map(|[x, y]| (x, y))?))]
            }
            "left_click_drag" => {
                let to = input.numbers("coordinate").map(|[x, y]| Some((x, y)))?;
                vec![Action::Drag {
                    path: vec![pixel(input, "start_coordinate")?, to],
                    keys: held()?,
                }]
            }
            "left_mouse_down" => vec![Action::ButtonDown(at()?)],
            "left_mouse_up" => at()?
                .map(|to| Action::Move(Some(to)))
                .into_iter()
                .chain([Action::ButtonUp])
                .collect(),
            "scroll" => {
                let (direction, notches) =
                    (input.direction("scroll_direction")?, input.number("scroll_amount")? as u32);
                vec![Action::Scroll { at: at()?, direction, notches, keys: held()? }]
            }
            "type" => vec![Action::Type(input.text("text")?.into())],
            "key" => {
                let times = input.number_or("repeat", 1.0)?.clamp(1.0, MOST_REPEATS) as usize;
                vec![Action::Press(vec![input.text("text")?; times].join(" "))]
            }
            "hold_key" => {
                let (keys, duration) = (input.text("text")?, input.seconds("duration", 1.0)?);
                vec![
                    Action::KeysDown(keys.into()),
                    Action::Wait(duration),
                    Action::KeysUp(keys.into()),
                ]
            }
            "wait" => vec![Action::Wait(input.seconds("duration", 1.0)?)],
            "cursor_position" => vec![Action::WhereIsPointer],
            "zoom" => vec![Action::Zoom(input.numbers("region")?)],
            "screenshot" => Vec::new(),
            _ => return Err(unknown(name)),
        })
    }

    fn result(&self, call: &Value, outcome: &Outcome) -> Value {
        let source = json!({ "type": "base64", "media_type": "image/png", "data": outcome.png });
        // The API takes only text in the result of a call that failed.
        let picture = outcome.is_ok.then(|| json!({ "type": "image", "source": source }));
        let content: Vec<_> =
            [json!({ "type": "text", "text": outcome.text })].into_iter().chain(picture).collect();
        let mut result = json!({ "type": "tool_result", "tool_use_id": call["id"], "content": content, "is_error": !outcome.is_ok });
        if call["toolset_name"].is_string() {
            result["toolset_name"] = call["toolset_name"].clone();
        }
        result
    }
}
