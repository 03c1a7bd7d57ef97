//! How boxes are drawn on the live screen.

use std::time::Duration;

use waypost_core::Error;

use super::Result;

/// A part of the label on a box.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Label {
    /// The element's ref.
    Ref,
    /// Its role.
    Role,
    /// Its name.
    Name,
}

/// How boxes are drawn on the screen.
#[derive(Clone, Debug, PartialEq)]
pub struct Overlay {
    pub(crate) labels: Vec<Label>,
    pub(crate) duration: Option<Duration>,
}

impl Default for Overlay {
    fn default() -> Self {
        Self { labels: vec![Label::Ref], duration: None }
    }
}

impl Overlay {
    /// Each box under its ref. A highlight stays for two seconds, and an overlay until it is hidden.
    pub fn new() -> Self {
        Self::default()
    }

    /// With these parts in each label; none gives bare boxes.
    #[must_use]
    pub fn labels(self, labels: impl IntoIterator<Item = Label>) -> Self {
        Self { labels: labels.into_iter().collect(), ..self }
    }

    /// For this long.
    #[must_use]
    pub fn duration(self, duration: Duration) -> Self {
        Self { duration: Some(duration), ..self }
    }
}

/// Reads labels as users write them: `none`, or `ref`, `role` and `name` with commas between.
pub fn parse_labels(text: &str) -> Result<Vec<Label>> {
    let words = text.split([',', '+', '_', ' ']).filter(|word| !word.is_empty());
    let label = |word: &str| match word.to_lowercase().as_str() {
        "none" => None,
        "ref" => Some(Ok(Label::Ref)),
        "role" => Some(Ok(Label::Role)),
        "name" => Some(Ok(Label::Name)),
        _ => Some(Err(Error::invalid(format!(
            "unknown label {word:?}: use none, or any of ref, role and name"
        ))
        .into())),
    };
    words.filter_map(label).collect()
}
