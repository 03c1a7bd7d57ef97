//! What any vendor's model can ask for, and how the router does it.

use std::time::Duration;

use serde_json::{Value, json};
use waypost_router::{
    Button, Click, Direction, Modifiers, Point, Reply, Result, Waypost, internal, parse_modifiers,
    to_json,
};

use crate::{Frame, invalid};

/// The pixels that one notch of the wheel stands for, where a vendor scrolls by pixels.
const NOTCH: f64 = 100.0;
/// The longest that a model may wait or hold a key, in seconds.
const LONGEST: f64 = 300.0;
/// What each character or key adds to a call's time.
const TIME_PER_KEY: Duration = Duration::from_millis(40);
/// What loading a page adds.
const TIME_TO_LOAD: Duration = Duration::from_secs(15);

/// A place in the screenshot's pixels; `None` is wherever the pointer is.
pub(super) type Pixel = Option<(f64, f64)>;

#[derive(Debug, PartialEq)]
pub(super) enum Action {
    Click {
        at: Pixel,
        button: Button,
        count: u8,
        keys: Modifiers,
    },
    Move(Pixel),
    Drag {
        path: Vec<Pixel>,
        keys: Modifiers,
    },
    Scroll {
        at: Pixel,
        direction: Direction,
        notches: u32,
        keys: Modifiers,
    },
    Type(String),
    Press(String),
    ButtonDown(Pixel),
    ButtonUp,
    KeysDown(String),
    KeysUp(String),
    Wait(Duration),
    Navigate(String),
    WhereIsPointer,
    /// Left, top, right and bottom.
    Zoom([f64; 4]),
}

/// The fields of one action, as a model has written them.
#[derive(Clone, Copy)]
pub(super) struct Fields<'a>(pub(super) &'a Value);

fn missing(name: &str, wanted: &str) -> waypost_router::Failure {
    invalid(format!("`{name}`: expected {wanted}"))
}

impl<'a> Fields<'a> {
    pub(super) fn has(self, name: &str) -> bool {
        !self.0[name].is_null()
    }

    pub(super) fn text(self, name: &str) -> Result<&'a str> {
        self.0[name].as_str().ok_or_else(|| missing(name, "text"))
    }

    pub(super) fn number(self, name: &str) -> Result<f64> {
        self.0[name].as_f64().ok_or_else(|| missing(name, "a number"))
    }

    pub(super) fn number_or(self, name: &str, default: f64) -> Result<f64> {
        if self.has(name) { self.number(name) } else { Ok(default) }
    }

    pub(super) fn numbers<const N: usize>(self, name: &str) -> Result<[f64; N]> {
        let numbers: Option<Vec<_>> =
            self.0[name].as_array().and_then(|all| all.iter().map(Value::as_f64).collect());
        numbers
            .and_then(|all| all.try_into().ok())
            .ok_or_else(|| missing(name, &format!("{N} numbers")))
    }

    pub(super) fn seconds(self, name: &str, default: f64) -> Result<Duration> {
        let seconds =
            Some(self.number_or(name, default)?).filter(|it| (0.0..=LONGEST).contains(it));
        seconds.map(Duration::from_secs_f64).ok_or_else(|| missing(name, "0 to 300 seconds"))
    }

    pub(super) fn direction(self, name: &str) -> Result<Direction> {
        serde_json::from_value(self.text(name)?.to_lowercase().into())
            .map_err(|_| missing(name, "up, down, left or right"))
    }

    /// One combination, given as text or as a list of keys. A capital names its key, and no Shift.
    pub(super) fn keys(self, name: &str) -> Result<String> {
        let Some(list) = self.0[name].as_array() else { return self.text(name).map(str::to_owned) };
        let key = |key: &Value| {
            key.as_str().map(|key| if key == " " { "space".into() } else { key.to_lowercase() })
        };
        let keys: Option<Vec<_>> = list.iter().map(key).collect();
        let keys = keys.ok_or_else(|| missing(name, "a list of keys"))?;
        // Modifiers go with the next key, and several other keys are pressed in turn.
        let joint = |key: &String| if parse_modifiers(key).is_ok() { '+' } else { ' ' };
        let mut text: String = keys.iter().map(|key| format!("{key}{}", joint(key))).collect();
        text.pop();
        Ok(text)
    }

    /// The keys to hold during a pointer's action.
    pub(super) fn held(self, name: &str) -> Result<Modifiers> {
        match if self.has(name) { self.keys(name)? } else { String::new() } {
            keys if keys.is_empty() => Ok(Modifiers::empty()),
            keys => parse_modifiers(&keys),
        }
    }
}

/// The notches that scroll about so many pixels.
pub(super) fn notches(pixels: f64) -> u32 {
    ((pixels.abs() / NOTCH).round() as u32).max(1)
}

pub(super) fn unknown(name: &str) -> waypost_router::Failure {
    let why = format!(
        "the action `{}` is not one that this computer has",
        crate::schema::truncated(name)
    );
    waypost_router::Failure::new(waypost_router::ErrorCode::Unsupported, why)
}

async fn point(waypost: &Waypost, frame: &Frame, pixel: Pixel) -> Result<Point> {
    match pixel {
        Some((x, y)) => frame.now(waypost).await?.to_screen(x, y),
        None => waypost.pointer().await,
    }
}

impl Action {
    /// Carries it out, and gives the reply as JSON.
    pub(super) async fn perform(
        self,
        waypost: &Waypost,
        frame: &Frame,
        holds: &internal::Holds,
    ) -> Result<Value> {
        let point = async |pixel| point(waypost, frame, pixel).await;
        let with_time = |more: Duration| waypost.timeout(waypost.time_limit().saturating_add(more));
        let for_keys = |count: usize| with_time(TIME_PER_KEY.saturating_mul(count as u32));
        let reply = match self {
            Self::Click { at, button, count, keys } => {
                waypost
                    .holding(keys)
                    .click(Click::new(point(at).await?).button(button).count(count))
                    .await
            }
            Self::Move(to) if holds.has_button() => holds.drag_to(waypost, point(to).await?).await,
            Self::Move(to) => waypost.hover(point(to).await?).await,
            Self::Drag { path, keys } => {
                let mut points = Vec::new();
                for pixel in path {
                    points.push(point(pixel).await?);
                }
                let [from, through @ .., to] = &points[..] else {
                    return Err(missing("path", "two points or more"));
                };
                for_keys(8 * through.len()).holding(keys).drag_through(*from, through, *to).await
            }
            Self::Scroll { at, direction, notches, keys } => {
                waypost.holding(keys).scroll(point(at).await?, direction, notches).await
            }
            Self::Type(text) => internal::type_at_focus(&for_keys(text.len()), &text).await,
            Self::Press(keys) => for_keys(keys.len()).press(&keys).await,
            Self::ButtonDown(at) => holds.press(waypost, point(at).await?).await,
            Self::ButtonUp => holds.let_go(waypost).await,
            Self::KeysDown(keys) => holds.keys_down(waypost, &keys).await,
            Self::KeysUp(keys) => holds.keys_up(&keys),
            Self::Wait(duration) => {
                internal::pause(waypost, duration).await.map(|()| Reply::default())
            }
            Self::Navigate(to) => with_time(TIME_TO_LOAD).navigate(&to).await,
            Self::WhereIsPointer => {
                let (x, y) = frame.now(waypost).await?.to_pixel(waypost.pointer().await?);
                return Ok(json!({ "ok": true, "text": format!("X={x},Y={y}") }));
            }
            Self::Zoom(_) => Ok(Reply::default()),
        };
        Ok(to_json(&Ok(reply?)))
    }
}
