//! Tells when a window has come to rest: by its repaints where the desktop logs them, and otherwise
//! by looks that agree.

use std::time::Duration;

use tokio::time::Instant;
use waypost_core::{Rect, States};

use crate::locate::Look;
use crate::runtime::Call;
use crate::scene::Scene;

/// How long a window must stay the same before a partial match is taken.
const SETTLING: Duration = Duration::from_millis(300);
/// How long a partial match waits for a window that never stops changing, such as one with a clock.
const RESTLESS: Duration = Duration::from_secs(3);
/// A repaint that is no wider than this is a caret's.
const WIDEST_CARET: i32 = 6;

/// What the log says of a window's recent past.
pub(crate) struct Activity {
    /// When it last drew anything but a caret.
    pub(crate) repainted: Option<Instant>,
    /// Since when it is known to have drawn nothing and been sent nothing.
    pub(crate) quiet_since: Instant,
}

impl Activity {
    /// `None` where the desktop logs no repaints.
    pub(crate) async fn of(call: &Call, scene: &Scene) -> Option<Self> {
        let log = call.screen.all_repaints(&scene.scope.windows).await?;
        // GTK draws all of a field anew for each blink.
        let fields = scene.elements().iter().filter(|it| {
            it.states.contains(States::FOCUSED | States::EDITABLE) && !it.is(States::MULTILINE)
        });
        let fields: Vec<_> = fields.map(|it| it.bounds.grow(WIDEST_CARET)).collect();
        let is_caret = |area: Rect| {
            area.width <= WIDEST_CARET || fields.iter().any(|it| area.share_inside(*it) >= 1.0)
        };
        let repainted = log.list.iter().filter(|it| !is_caret(it.area)).map(|it| it.at).max();
        let busy = repainted.max(call.shared.watcher.last_input());
        Some(Self { repainted, quiet_since: busy.map_or(log.began, |it| it.max(log.began)) })
    }
}

/// Waits until the window has been quiet for `time`, and says whether `look` still shows it then.
/// It gives false at once if the window repaints, or if that cannot be told.
pub(crate) async fn stays_quiet(call: &Call, look: &Look, time: Duration) -> bool {
    let mut signal = call.shared.watcher.signal.listen();
    loop {
        let activity = Activity::of(call, &look.scene).await;
        let Some(activity) = activity.filter(|it| it.repainted <= Some(look.began)) else {
            return false;
        };
        let end = activity.quiet_since + time;
        if Instant::now() >= end {
            return true;
        } else if end.into_std() > look.options.deadline.instant() {
            return false;
        }
        let _ = tokio::time::timeout_at(end, signal.changed()).await;
    }
}

/// Since when the looks at a window have agreed.
#[derive(Default)]
struct Sameness(Option<(u64, Instant)>);

impl Sameness {
    fn since(&mut self, scene: &Scene) -> Instant {
        let signature = scene.signature();
        self.0.take_if(|(seen, _)| *seen != signature);
        self.0.get_or_insert((signature, Instant::now())).1
    }
}

/// Follows whether the window holds still while only a partial match is there: the whole match may
/// be about to appear.
#[derive(Default)]
pub(crate) struct Settling {
    /// When a partial match was first seen.
    first: Option<Instant>,
    same: Sameness,
}

impl Settling {
    pub(super) async fn has_settled(&mut self, call: &Call, look: &Look) -> bool {
        let first = *self.first.get_or_insert_with(Instant::now);
        self.same.since(&look.scene).elapsed() >= SETTLING
            || first.elapsed() >= RESTLESS
            || stays_quiet(call, look, SETTLING).await
    }
}

/// Counts how long the window has been quiet during a wait that has the option `patience`.
#[derive(Default)]
pub(super) struct Patience(Sameness);

impl Patience {
    /// What is left of `patience`. A spinner or a page that loads keeps all of it.
    pub(super) async fn left(&mut self, call: &Call, look: &Look, patience: Duration) -> Duration {
        if look.scene.loading || look.was_cut_short() {
            self.0 = Sameness::default();
            return patience;
        }
        let since = self.0.since(&look.scene);
        let repainted = Activity::of(call, &look.scene).await.and_then(|it| it.repainted);
        patience.saturating_sub(repainted.map_or(since, |it| it.max(since)).elapsed())
    }
}
