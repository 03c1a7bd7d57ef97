//! One thing to find, and what each mode made of it.

use serde::Serialize;
use waypost_router::{Point, Rect, Surface, Target};

#[derive(Clone, Debug, Default, Serialize)]
pub(crate) struct Case {
    /// The file or app that it is in.
    pub scene: String,
    pub instruction: String,
    pub selector: String,
    /// Whether there is something to click. If not, only a refusal is right.
    pub valid: bool,
    /// Where the target is, if that is known.
    pub bounds: Option<Rect>,
    /// The true class of its region, if that is known.
    pub surface: Option<Surface>,
    /// The user's own grouping, such as `icon` or `text`.
    pub group: Option<String>,
    #[serde(skip)]
    pub target: Target,
    #[serde(skip)]
    pub cdp: Option<u16>,
    /// Places whose class is known, to check the classifier on.
    #[serde(skip)]
    pub regions: Vec<(Point, Surface)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Verdict {
    Hit,
    Wrong,
    /// There was a target, and no click.
    Refused,
    RightlyRefused,
}

impl Verdict {
    /// `on_target` is `None` when nothing would be clicked.
    pub fn of(valid: bool, on_target: Option<bool>) -> Self {
        match (valid, on_target) {
            (true, Some(true)) => Self::Hit,
            (_, Some(_)) => Self::Wrong,
            (true, None) => Self::Refused,
            (false, None) => Self::RightlyRefused,
        }
    }

    pub fn is_right(self) -> bool {
        matches!(self, Self::Hit | Self::RightlyRefused)
    }
}

/// What a mode or a peer answers.
#[derive(Clone, Debug, Default, Serialize)]
pub(crate) struct Answer {
    pub point: Option<Point>,
    pub ms: f64,
    pub bytes: usize,
    pub tokens: u64,
    /// The engine that found it, or why there is no point.
    pub detail: String,
    /// It could not try at all.
    pub unavailable: bool,
    /// The app did not answer, so this says nothing of whether the mode can run.
    #[serde(skip)]
    pub unreached: bool,
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Try {
    pub mode: String,
    pub verdict: Verdict,
    #[serde(flatten)]
    pub answer: Answer,
}

/// A case that has been run, with a try for each mode in the report's order.
#[derive(Debug, Serialize)]
pub(crate) struct Outcome {
    #[serde(flatten)]
    pub case: Case,
    pub tries: Vec<Try>,
    #[serde(skip)]
    pub picture: Option<crate::picture::Picture>,
}

/// A region's true class beside the classifier's, which is `None` if the call failed.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Classified {
    pub scene: String,
    pub point: Point,
    pub truth: Surface,
    pub found: Option<Surface>,
}
