//! Paces the looks of a wait.

use std::time::{Duration, Instant};

use waypost_core::Deadline;

const FIRST_PAUSE: Duration = Duration::from_millis(40);
const LONGEST_PAUSE: Duration = Duration::from_millis(250);

pub(crate) struct Pacer {
    pause: Duration,
    began: Instant,
}

impl Pacer {
    pub(crate) fn new() -> Self {
        Self { pause: FIRST_PAUSE, began: Instant::now() }
    }

    /// Whether an engine may have given up on the look since the last pause. Each gets a share of
    /// the time that is left, and the least is a fifth.
    pub(crate) fn was_hurried(&self, deadline: Deadline) -> bool {
        deadline.remaining() < (self.began.elapsed() * 4).max(LONGEST_PAUSE)
    }

    /// Pauses, unless there is no time for another look like the last one.
    pub(crate) async fn again(&mut self, deadline: Deadline) -> bool {
        let spare = deadline
            .remaining()
            .saturating_sub(self.began.elapsed().min(deadline.remaining() / 2) + FIRST_PAUSE / 2);
        tokio::time::sleep(self.pause.min(spare)).await;
        (self.pause, self.began) = (LONGEST_PAUSE.min(self.pause * 3 / 2), Instant::now());
        !spare.is_zero()
    }
}

#[cfg(test)]
mod tests;
