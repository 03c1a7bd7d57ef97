//! The data of a run: a case is one thing to click, and a try is one mode's or peer's result on it.

use serde::{Deserialize, Serialize};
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
    /// It is the first case on its screen, so nobody has a reading of that screen to reuse.
    pub first: bool,
    /// The modes that cannot see this target, and are expected to refuse.
    #[serde(skip)]
    pub hidden_from: Vec<String>,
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
    /// The suite does not score this peer on this case.
    Exempt,
}

/// What got the input of one try, by the app's own account.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Received {
    /// One press, on the target.
    Target,
    /// Any other input.
    Other,
    Nothing,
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

    /// The verdict on a real click. `claimed` is whether the reply said that it had clicked. A
    /// reply that the app contradicts is wrong either way: its caller would skip or repeat a step.
    pub fn of_click(valid: bool, claimed: bool, received: Received) -> Self {
        match (claimed, received) {
            (true, Received::Target) => Self::of(valid, Some(true)),
            (false, Received::Nothing) => Self::of(valid, None),
            _ => Self::Wrong,
        }
    }

    pub fn is_miss(self) -> bool {
        matches!(self, Self::Wrong | Self::Refused)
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
    pub unresponsive: bool,
    /// The reply said that it had clicked, or in a rehearsal that it would.
    #[serde(skip)]
    pub claimed: bool,
    /// What the app received, if the click was real.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub received: Option<Received>,
    /// For a peer: the case is of a kind that the tool is made for.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub own_ground: bool,
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Try {
    pub mode: String,
    pub verdict: Verdict,
    #[serde(flatten)]
    pub answer: Answer,
}

impl Try {
    /// Whether the report's list of misses shows it.
    pub fn is_miss(&self) -> bool {
        self.verdict.is_miss() && !self.answer.unavailable
    }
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

#[cfg(test)]
mod tests {
    use super::Received::{Nothing, Other, Target};
    use super::*;

    #[test]
    fn a_click_is_right_only_when_the_reply_and_the_app_agree() {
        assert_eq!(Verdict::of_click(true, true, Target), Verdict::Hit);
        assert_eq!(Verdict::of_click(true, false, Nothing), Verdict::Refused);
        assert_eq!(Verdict::of_click(false, false, Nothing), Verdict::RightlyRefused);
        assert_eq!(Verdict::of_click(false, true, Target), Verdict::Wrong);
        for valid in [true, false] {
            for (claimed, received) in
                [(true, Nothing), (true, Other), (false, Other), (false, Target)]
            {
                assert_eq!(Verdict::of_click(valid, claimed, received), Verdict::Wrong);
            }
        }
    }
}
