//! What the clipboards of all systems share: their limit, and what they say about losses.

use waypost_core::{Error, ErrorCode};

/// The most that is read from the clipboard, in all its formats together.
pub(crate) const MAX_BYTES: usize = 64 << 20;
/// The format by which a password manager marks its secret on Linux.
#[cfg(target_os = "linux")]
pub(crate) const PASSWORD_HINT: &str = "x-kde-passwordManagerHint";
/// How long the owner gets for all its formats on Linux. It may encode a picture anew for each.
#[cfg(target_os = "linux")]
pub(crate) const SAVING: std::time::Duration = std::time::Duration::from_secs(2);
/// The most lost formats that a note names.
const MAX_NAMED: usize = 5;

/// What the clipboard held before a loan. `T` is one format's data, as its system needs it.
pub(crate) struct Saved<T> {
    pub(crate) kept: Vec<T>,
    /// The names of the formats that were too large or too slow, or that cannot be copied.
    pub(crate) lost: Vec<String>,
    /// Nothing was kept, since a password manager would no longer clear a copy of its secret.
    pub(crate) was_secret: bool,
}

impl<T> Saved<T> {
    pub(crate) fn empty() -> Self {
        Self { kept: Vec::new(), lost: Vec::new(), was_secret: false }
    }

    pub(crate) fn secret() -> Self {
        Self { was_secret: true, ..Self::empty() }
    }

    /// Refuses a loan that would destroy all that the clipboard holds.
    pub(crate) fn ensure_restorable(self) -> Result<Self, Error> {
        if self.kept.is_empty() && !self.lost.is_empty() {
            return Err(Error::failed(format!(
                "what the clipboard holds cannot be kept ({}), so it was left alone; `clipboard set` replaces it",
                self.lost_names()
            )));
        }
        Ok(self)
    }

    fn lost_names(&self) -> String {
        let mut names: Vec<_> =
            self.lost.iter().take(MAX_NAMED).map(|name| format!("{name:?}")).collect();
        if self.lost.len() > MAX_NAMED {
            names.push(format!("{} more", self.lost.len() - MAX_NAMED));
        }
        names.join(", ")
    }

    /// What a reply says once this has been put back.
    pub(crate) fn notes(&self) -> Vec<String> {
        if self.was_secret {
            vec!["the clipboard held a password, which was not put back".into()]
        } else if self.lost.is_empty() {
            Vec::new()
        } else {
            vec![format!("the clipboard was put back without the formats {}", self.lost_names())]
        }
    }
}

pub(crate) fn holds_secret() -> Error {
    Error::new(ErrorCode::PermissionDenied, "the clipboard holds a password, which is never read")
}

pub(crate) fn too_large() -> Error {
    Error::failed(format!("the clipboard holds more than {} MiB", MAX_BYTES >> 20))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_partial_loss_is_noted_and_a_total_one_is_refused() {
        let saved = |kept| Saved { kept, lost: vec!["image/tiff".into()], was_secret: false };
        let notes = saved(vec![()]).ensure_restorable().unwrap().notes();
        assert_eq!(notes, ["the clipboard was put back without the formats \"image/tiff\""]);
        assert!(saved(Vec::new()).ensure_restorable().is_err());
        assert!(Saved::<()>::empty().ensure_restorable().unwrap().notes().is_empty());
    }
}
