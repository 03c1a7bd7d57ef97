//! A failed call, and the JSON form of any call's result.

use std::fmt;

use serde::Serialize;
use serde_json::{Value, json};
use waypost_core::{Error, ErrorCode};

use super::{Attempt, ElementInfo, Surface};

/// The result of a call.
pub type Result<T, E = Failure> = std::result::Result<T, E>;

/// Why a call failed, with what an agent needs to correct itself.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Failure {
    /// What kind of failure this is.
    pub code: ErrorCode,
    /// The cause and, where there is one, the remedy.
    pub message: String,
    /// The rival or nearest elements, each with a ref.
    pub candidates: Vec<ElementInfo>,
    /// The class of the largest region, if the call got that far.
    pub surface: Option<Surface>,
    /// The engines that were tried or skipped.
    pub route: Vec<Attempt>,
    /// With `ambiguous`, the selector that matched several elements.
    pub selector: Option<Box<str>>,
    /// Whether the same call may succeed once the screen has changed.
    pub(crate) transient: bool,
}

impl Failure {
    /// A failure with no candidates and no route.
    pub fn new(code: ErrorCode, message: impl Into<String>) -> Self {
        Self {
            code,
            message: message.into(),
            candidates: Vec::new(),
            surface: None,
            route: Vec::new(),
            selector: None,
            transient: matches!(code, ErrorCode::NotFound | ErrorCode::Covered),
        }
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::new(error.code, error.message)
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Failure {}

/// A call's result as the one JSON object that `--json` prints.
pub fn to_json<T: Serialize>(result: &Result<T>) -> Value {
    let mut object = json!({ "ok": result.is_ok() });
    let fields = match result {
        Ok(reply) => serde_json::to_value(reply).unwrap_or_default(),
        Err(Failure { code, message, candidates, surface, route, selector, .. }) => {
            let mut error = json!({ "code": code, "message": message, "candidates": candidates });
            if let Some(selector) = selector {
                error["selector"] = selector.as_ref().into();
            }
            json!({ "error": error, "surface": surface, "route": route })
        }
    };
    if let (Some(object), Value::Object(fields)) = (object.as_object_mut(), fields) {
        object.extend(
            fields.into_iter().filter(|(key, value)| !(value.is_null() && key == "surface")),
        );
    }
    object
}
