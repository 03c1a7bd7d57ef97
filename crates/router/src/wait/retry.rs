//! The one retry loop, and the pauses of every wait.

use std::time::Duration;

use tokio::sync::watch;
use tokio::time::Instant;
use waypost_core::{Deadline, ErrorCode};

use super::quiet::Patience;
use super::refusal::{Refusal, Retry};
use crate::runtime::{Call, FAIR_TIME};

const FIRST_PAUSE: Duration = Duration::from_millis(10);
const LONGEST_PAUSE: Duration = Duration::from_millis(250);
/// The same for a window that is watched, where a look is only for what brings no signal.
const LONGEST_SLEEP: Duration = Duration::from_secs(1);
/// The least time from one attempt to the next that a signal brings on. It grows while signals keep
/// coming, so that an animation does not keep a core busy.
const FIRST_GAP: Duration = Duration::from_millis(2);
const LONGEST_GAP: Duration = Duration::from_millis(100);
/// The least time that is worth starting an attempt with.
const LEAST_TIME: Duration = Duration::from_millis(20);
/// The most attempts in a row that follow each other with no pause.
const MOST_IMMEDIATE: u32 = 4;

/// Pauses that grow longer, until a deadline. Each ends early when a watched window changes.
pub(crate) struct Backoff {
    deadline: Deadline,
    signal: watch::Receiver<()>,
    pause: Duration,
    gap: Duration,
    /// When the last pause ended, and so the last attempt began.
    woke: Instant,
}

impl Backoff {
    pub(crate) fn new(call: &Call, deadline: Deadline) -> Self {
        let signal = call.shared.watcher.signal.listen();
        Self { deadline, signal, pause: FIRST_PAUSE, gap: FIRST_GAP, woke: Instant::now() }
    }

    /// Pauses, leaving time for another attempt like the last. Gives false if there is none.
    pub(crate) async fn sleep(&mut self) -> bool {
        let pause = self.pause;
        self.pause = LONGEST_PAUSE.min(pause * 3 / 2);
        self.sleep_up_to(pause).await
    }

    async fn sleep_up_to(&mut self, pause: Duration) -> bool {
        let left = self.deadline.remaining();
        let spare = left.saturating_sub(self.woke.elapsed().min(left / 2) + LEAST_TIME);
        if spare.is_zero() {
            return false;
        }
        let signalled = async {
            tokio::time::sleep(self.gap).await;
            self.signal.changed().await
        };
        let is_signalled = tokio::time::timeout(pause.min(spare), signalled).await.is_ok();
        let has_more = self.signal.has_changed().unwrap_or_default();
        self.gap =
            if is_signalled || has_more { LONGEST_GAP.min(self.gap * 3 / 2) } else { FIRST_GAP };
        self.signal.mark_unchanged();
        self.woke = Instant::now();
        true
    }
}

/// Something that can be tried again and again.
pub(crate) trait Attempt: Send {
    type Output;

    fn attempt(&mut self) -> impl Future<Output = Result<Self::Output, Refusal>> + Send;
}

/// Tries until an attempt succeeds, a refusal is final, the call's patience ends or the deadline comes.
///
/// The last attempt may run out of time, so its refusal stands only if it saw the whole screen.
/// Otherwise that of the last complete attempt does.
pub(crate) async fn retry<A: Attempt>(
    call: &Call,
    deadline: Deadline,
    task: &mut A,
) -> Result<A::Output, Refusal> {
    let deadline = if call.waits_until.expired() {
        deadline
    } else {
        deadline.capped(call.waits_until.remaining())
    };
    let (mut backoff, mut immediate) = (Backoff::new(call, deadline), 0);
    let (mut complete, mut patience): (Option<Refusal>, _) = (None, Patience::default());
    loop {
        let is_hurried = call.deadline.remaining() < FAIR_TIME;
        let mut refusal = match task.attempt().await {
            Ok(output) => return Ok(output),
            Err(refusal) => refusal,
        };
        // Silence in the last moments says less than what the app answered before.
        refusal.cut_short |=
            is_hurried && refusal.code() == ErrorCode::Unresponsive && call.deadline.expired();
        tracing::debug!(code = %refusal.code(), why = ?refusal.message(), "refused");
        immediate = if refusal.retry == Retry::AtOnce { immediate + 1 } else { 0 };
        let mut longest = LONGEST_SLEEP;
        if let (Some(limit), Some(look), Retry::OnChange) =
            (call.options.patience, refusal.look(), refusal.retry)
        {
            longest = longest.min(patience.left(call, look, limit).await);
            if longest.is_zero() {
                return Err(refusal.after_quiet(limit));
            }
        }
        let goes_on = match refusal.retry {
            Retry::Never => false,
            Retry::AtOnce if immediate <= MOST_IMMEDIATE && deadline.remaining() > LEAST_TIME => {
                true
            }
            Retry::OnChange if !refusal.cut_short && call.screen.is_watched().await => {
                backoff.sleep_up_to(longest).await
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
