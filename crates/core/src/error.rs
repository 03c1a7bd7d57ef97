//! Failures, each with a code that programs can act on.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// What kind of failure this is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ErrorCode {
    /// Nothing matches, or no such window exists.
    NotFound,
    /// Several things match, or the reading is a close call.
    Ambiguous,
    /// The element is disabled.
    Disabled,
    /// Something else would receive the input.
    Covered,
    /// The ref no longer names the element that it named.
    StaleRef,
    /// The system refuses access; the message holds the remedy.
    PermissionDenied,
    /// The app does not answer.
    Unresponsive,
    /// The call's deadline passed.
    Timeout,
    /// The engine is not installed, connected or allowed.
    EngineUnavailable,
    /// The engine ran and failed.
    EngineFailed,
    /// A page script threw.
    ScriptError,
    /// The selector does not parse.
    InvalidSelector,
    /// An argument or file is wrong.
    InvalidInput,
    /// The platform or element cannot do this.
    Unsupported,
}

impl ErrorCode {
    /// The code as replies spell it.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::NotFound => "not_found",
            Self::Ambiguous => "ambiguous",
            Self::Disabled => "disabled",
            Self::Covered => "covered",
            Self::StaleRef => "stale_ref",
            Self::PermissionDenied => "permission_denied",
            Self::Unresponsive => "unresponsive",
            Self::Timeout => "timeout",
            Self::EngineUnavailable => "engine_unavailable",
            Self::EngineFailed => "engine_failed",
            Self::ScriptError => "script_error",
            Self::InvalidSelector => "invalid_selector",
            Self::InvalidInput => "invalid_input",
            Self::Unsupported => "unsupported",
        }
    }
}

impl fmt::Display for ErrorCode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

/// An engine's failure. The router adds candidates and the route.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error, Serialize, Deserialize)]
#[error("{message}")]
pub struct Error {
    /// What kind of failure this is.
    pub code: ErrorCode,
    /// The cause and, where there is one, the remedy.
    pub message: String,
}

impl Error {
    /// A failure of kind `code`.
    pub fn new(code: ErrorCode, message: impl Into<String>) -> Self {
        Self { code, message: message.into() }
    }

    /// An `invalid_input` failure.
    pub fn invalid(message: impl Into<String>) -> Self {
        Self::new(ErrorCode::InvalidInput, message)
    }

    /// An `engine_failed` failure.
    pub fn failed(message: impl Into<String>) -> Self {
        Self::new(ErrorCode::EngineFailed, message)
    }

    /// An `engine_unavailable` failure.
    pub fn unavailable(message: impl Into<String>) -> Self {
        Self::new(ErrorCode::EngineUnavailable, message)
    }

    /// An `unsupported` failure.
    pub fn unsupported(message: impl Into<String>) -> Self {
        Self::new(ErrorCode::Unsupported, message)
    }

    /// A `timeout` failure; `doing` completes "ran out of time while …".
    pub fn timeout(doing: &str) -> Self {
        Self::new(ErrorCode::Timeout, format!("ran out of time while {doing}"))
    }
}

/// The result of an engine's work.
pub type Result<T, E = Error> = std::result::Result<T, E>;
