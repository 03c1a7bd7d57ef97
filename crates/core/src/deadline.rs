//! The moment by which a call must end, and durations as users write them.

use std::time::Duration;

use tokio::time::Instant;

use crate::{Error, ErrorCode, Result};

/// The longest timeout that a call accepts.
pub const MAX_TIMEOUT: Duration = Duration::from_secs(24 * 60 * 60);

/// The moment by which a call must end. It goes by tokio's clock, which tests can pause.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Deadline(Instant);

impl Deadline {
    /// The deadline `timeout` from now.
    pub fn after(timeout: Duration) -> Self {
        Self(Instant::now() + timeout.min(MAX_TIMEOUT))
    }

    /// The moment itself.
    pub fn instant(self) -> std::time::Instant {
        self.0.into_std()
    }

    /// The time left, or zero.
    pub fn remaining(self) -> Duration {
        self.0.saturating_duration_since(Instant::now())
    }

    /// Whether it has passed.
    pub fn expired(self) -> bool {
        self.remaining().is_zero()
    }

    /// This deadline, or `limit` from now if that is sooner.
    pub fn capped(self, limit: Duration) -> Self {
        self.min(Self::after(limit))
    }

    /// The deadline that is `more` later.
    pub fn extended(self, more: Duration) -> Self {
        Self(self.0 + more.min(MAX_TIMEOUT))
    }

    /// The deadline that spends `percent` of the time left.
    pub fn share(self, percent: u32) -> Self {
        self.capped(self.remaining() * percent / 100)
    }

    /// Fails with `timeout` once it has passed; `doing` completes "ran out of time while …".
    pub fn check(self, doing: &str) -> Result<()> {
        if self.expired() { Err(Error::timeout(doing)) } else { Ok(()) }
    }
}

/// Reads `500` (milliseconds), `1.5s` or `1m30s`.
pub fn parse_duration(text: &str) -> Result<Duration> {
    let lower = text.trim().to_ascii_lowercase();
    let bare = lower.chars().all(|c| c.is_ascii_digit()) && !lower.is_empty();
    let invalid =
        |why: String| Error::new(ErrorCode::InvalidInput, format!("bad duration {text:?}: {why}"));
    let duration = humantime::parse_duration(&if bare { lower + "ms" } else { lower })
        .map_err(|_| invalid("write milliseconds (500) or units (1.5s, 1m30s)".into()))?;
    if duration > MAX_TIMEOUT {
        return Err(invalid("the limit is 24h".into()));
    }
    Ok(duration)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn durations_take_milliseconds_fractions_and_compounds() {
        for (text, ms) in
            [("500", 500), ("1.5s", 1500), ("1m30s", 90_000), (" 2S ", 2000), ("0", 0)]
        {
            assert_eq!(parse_duration(text).unwrap(), Duration::from_millis(ms), "{text}");
        }
        for text in ["", "soon", "-1", "1.5", "25h", "99999999999999999999999", "5 parsecs"] {
            assert_eq!(parse_duration(text).unwrap_err().code, ErrorCode::InvalidInput, "{text}");
        }
    }
}
