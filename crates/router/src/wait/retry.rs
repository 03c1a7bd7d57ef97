//! The one retry loop, and the pauses of every wait.

use std::time::Duration;

use tokio::time::Instant;
use waypost_core::Deadline;

use super::refusal::{Refusal, Retry};

const FIRST_PAUSE: Duration = Duration::from_millis(10);
const LONGEST_PAUSE: Duration = Duration::from_millis(250);
/// The least time that is worth starting an attempt with.
const LEAST_TIME: Duration = Duration::from_millis(20);
/// The most attempts in a row that follow each other with no pause.
const MOST_IMMEDIATE: u32 = 4;

/// Pauses that grow longer, until a deadline.
pub(crate) struct Backoff {
    deadline: Deadline,
    pause: Duration,
    /// When the last pause ended, and so the last attempt began.
    woke: Instant,
}

impl Backoff {
    pub(crate) fn new(deadline: Deadline) -> Self {
        Self { deadline, pause: FIRST_PAUSE, woke: Instant::now() }
    }

    /// Pauses, leaving time for another attempt like the last. Gives false if there is none.
    pub(crate) async fn sleep(&mut self) -> bool {
        let left = self.deadline.remaining();
        let spare = left.saturating_sub(self.woke.elapsed().min(left / 2) + LEAST_TIME);
        if spare.is_zero() {
            return false;
        }
        tokio::time::sleep(self.pause.min(spare)).await;
        self.pause = LONGEST_PAUSE.min(self.pause * 3 / 2);
        self.woke = Instant::now();
        true
    }
}

/// Something that can be tried again and again.
pub(crate) trait Attempt: Send {
    type Output;

    fn attempt(&mut self) -> impl Future<Output = Result<Self::Output, Refusal>> + Send;
}

/// Tries until an attempt succeeds, a refusal is final, or the deadline comes.
///
/// The last attempt may run out of time, so its refusal stands only if it saw the whole screen.
/// Otherwise that of the last complete attempt does.
pub(crate) async fn retry<A: Attempt>(
    deadline: Deadline,
    task: &mut A,
) -> Result<A::Output, Refusal> {
    let (mut backoff, mut immediate) = (Backoff::new(deadline), 0);
    let mut complete: Option<Refusal> = None;
    loop {
        let refusal = match task.attempt().await {
            Ok(output) => return Ok(output),
            Err(refusal) => refusal,
        };
        tracing::debug!(code = %refusal.code(), why = ?refusal.message(), "refused");
        immediate = if refusal.retry == Retry::AtOnce { immediate + 1 } else { 0 };
        let goes_on = match refusal.retry {
            Retry::Never => false,
            Retry::AtOnce if immediate <= MOST_IMMEDIATE && deadline.remaining() > LEAST_TIME => {
                true
            }
            _ => backoff.sleep().await,
        };
        if !goes_on {
            return Err(complete.filter(|_| refusal.cut_short).unwrap_or(refusal));
        } else if !refusal.cut_short {
            complete = Some(refusal);
        }
    }
}
