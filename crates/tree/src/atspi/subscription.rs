//! Keeps the reading of one window current.
//!
//! `events.rs` and the router's repaints say what has happened, `doubts.rs` which objects that may have
//! changed, and `memo.rs` keeps the answers of all the others.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use tokio::time::Instant;
use waypost_core::{
    Deadline, Element, Hints, News, Probe, Reading, Rect, Repaint, Result, Scope, Signal, States,
    Subscription, Window,
};

use super::Atspi;
use super::bus::{App, Found, Toolkit};
use super::doubts::{Doubts, Layout};
use super::events::{self, Inbox};
use super::memo::Memo;

/// How long after a repaint the tree may still be without the change: for a native toolkit whose
/// events are heard, and for any other.
const SHORT_LAG: Duration = Duration::from_millis(50);
const LONG_LAG: Duration = Duration::from_millis(500);
/// How long an answer is kept, with events and without. This bounds how late a change is seen that
/// brought neither an event nor a repaint.
const LONGEST_HEARD: Duration = Duration::from_secs(30);
const LONGEST_UNHEARD: Duration = Duration::from_secs(5);
/// Up to this share of the window, and this many events, the objects in doubt are asked all at once.
const SMALL_SHARE: f64 = 0.15;
const FEW_EVENTS: usize = 40;
/// From this share, or this many events, nothing is worth keeping.
const LARGE_SHARE: f64 = 0.6;
const MANY_EVENTS: usize = 2_000;

/// A reading of all that shows, with what it was made from.
struct Shown {
    reading: Reading,
    memo: Arc<Memo>,
    layout: Layout,
    /// The windows that it was made for.
    windows: Vec<Window>,
    doubts: Doubts,
}

pub(super) struct KeptTree {
    engine: Arc<Atspi>,
    signal: Signal,
    /// The bus names of the window's apps, and the inboxes of those that are heard.
    peers: Vec<String>,
    inboxes: Vec<Arc<Inbox>>,
    windows: Vec<Window>,
    /// When all that is kept is dropped; `None` before the first reading.
    expires: Option<Instant>,
    /// Repaints that the tree may not have caught up with when it was last read.
    recent: Vec<Repaint>,
    shown: Option<Shown>,
    /// The last reading of more than shows. It is kept only while nothing at all happens.
    other: Option<(Hints, Reading)>,
}

/// `hints` without what makes no difference to this engine.
fn relevant(hints: &Hints) -> Hints {
    let texts = if hints.hidden || hints.text_ranges { hints.texts.clone() } else { Vec::new() };
    let probes = hints.probes.iter().filter(|it| matches!(it, Probe::Cell(_))).cloned().collect();
    Hints { texts, probes, narrow: false, ..*hints }
}

fn is_whole(reading: &Reading) -> bool {
    !reading.loading && !reading.truncated && !reading.elements.is_empty()
}

/// The heights at which the parts of a page lie.
fn rows(elements: &[Element]) -> HashSet<(i32, i32)> {
    let parts = elements.iter().filter(|it| it.is(States::WEB));
    parts.map(|it| (it.bounds.y, it.bounds.height)).collect()
}

impl KeptTree {
    pub(super) fn new(engine: Arc<Atspi>, signal: Signal) -> Self {
        Self {
            engine,
            signal,
            peers: Vec::new(),
            inboxes: Vec::new(),
            windows: Vec::new(),
            expires: None,
            recent: Vec::new(),
            shown: None,
            other: None,
        }
    }

    /// The objects that events have come from; `None` if some may have been missed.
    async fn hear(
        &mut self,
        apps: &[Arc<App>],
        may_listen: bool,
        deadline: Deadline,
    ) -> Option<HashSet<String>> {
        let peers: Vec<_> = apps.iter().map(|app| app.peer.clone()).collect();
        let mut heard =
            (std::mem::replace(&mut self.peers, peers) == self.peers).then(HashSet::new);
        self.inboxes.retain(|inbox| apps.iter().any(|app| inbox.is_of(app)));
        for app in apps.iter().filter(|app| may_listen && events::can_be_heard(app)) {
            if self.inboxes.iter().all(|inbox| !inbox.is_of(app)) {
                self.inboxes.extend(self.engine.listener.listen(app, &self.signal, deadline).await);
                heard = None;
            }
        }
        for inbox in &self.inboxes {
            let more = inbox.take(deadline).await;
            heard = heard.zip(more).map(|(all, more)| &all | &more);
        }
        heard
    }

    /// The places that must be asked about now. A repaint stays among them until the tree has had time
    /// to catch up. Chromium's is made to catch up before each reading, so it is asked only once more.
    /// A recheck leaves them for later.
    fn areas(&mut self, scope: &Scope, news: News, lag: Duration, catches_up: bool) -> Vec<Rect> {
        let (now, mut repaints) = (Instant::now(), news.repaints);
        let before = std::mem::replace(&mut self.windows, scope.windows.clone());
        let gone = before.iter().filter(|it| !scope.windows.contains(it));
        let new = scope.windows.iter().filter(|it| !before.is_empty() && !before.contains(it));
        repaints
            .extend(gone.chain(new).map(|it| Repaint { area: it.frame.union(it.bounds), at: now }));
        let is_over = |it: &Repaint| now >= it.at + lag && !news.is_recheck;
        let is_due = |it: &&Repaint| is_over(it) || !catches_up && !news.is_recheck;
        let due = self.recent.iter().filter(is_due).chain(&repaints);
        let areas = due.map(|it| it.area).chain(news.doubted).collect();
        self.recent.retain(|old| repaints.iter().all(|new| old.area.share_inside(new.area) < 1.0));
        self.recent.extend(repaints);
        self.recent.retain(|it| !is_over(it));
        areas
    }

    /// Reads with the answers in `memo`.
    async fn walk(
        &self,
        found: &Found,
        scope: &Scope,
        memo: Arc<Memo>,
        deadline: Deadline,
    ) -> Result<Shown> {
        let hints = Hints::default();
        let reading = Atspi::read_found(found, scope, &hints, Some(&memo), deadline).await?;
        memo.end_walk();
        let (layout, windows) = (memo.take_layout(), scope.windows.clone());
        tracing::trace!(elements = reading.elements.len(), "walked");
        Ok(Shown { reading, memo, layout, windows, doubts: Doubts::default() })
    }

    /// `old`, brought up to date.
    async fn update(
        &self,
        found: &Found,
        scope: &Scope,
        mut old: Shown,
        deadline: Deadline,
    ) -> Result<Shown> {
        let doubts = std::mem::take(&mut old.doubts);
        let share = doubts.share_of(scope.window.bounds);
        tracing::trace!(share, events = doubts.heard_count(), "in doubt");
        if doubts.is_empty() {
            return Ok(old);
        } else if share >= LARGE_SHARE {
            return self.walk(found, scope, Arc::default(), deadline).await;
        }
        let new_windows = old.windows != scope.windows;
        let doubted = doubts.test(&old.reading.elements, &old.layout, new_windows);
        // After a large change many objects are gone, and a toolkit is best not asked about those.
        let is_small = share <= SMALL_SHARE && doubts.heard_count() <= FEW_EVENTS && !new_windows;
        if !is_small {
            old.memo.forget(doubted);
        } else {
            let roots: Vec<_> = found.apps.iter().map(|app| app.root(deadline)).collect();
            if old.memo.confirm(&roots, doubted).await {
                return Ok(old);
            }
        }
        let new = self.walk(found, scope, old.memo, deadline).await?;
        if new.layout.scrolled_out.is_empty()
            || rows(&new.reading.elements).is_superset(&rows(&old.reading.elements))
        {
            return Ok(new);
        }
        // A row that has gone or shrunk may have let another into view.
        new.memo.forget(|handle| new.layout.scrolled_out.contains(handle));
        self.walk(found, scope, new.memo, deadline).await
    }
}

#[async_trait]
impl Subscription for KeptTree {
    async fn read(
        &mut self,
        scope: &Scope,
        hints: &Hints,
        news: News,
        deadline: Deadline,
    ) -> Result<Reading> {
        // They are put back only when all is well, so a call that is cut off leaves nothing stale.
        let (mut shown, mut other) = (self.shown.take(), self.other.take());
        let found = self.engine.bus.find(scope.window.pid.unwrap_or_default(), deadline).await?;
        let heard = self.hear(&found.apps, news.may_listen && !news.is_recheck, deadline).await;
        let elements = shown.iter().flat_map(|it| &it.reading.elements);
        let has_page = elements.clone().any(|it| it.is(States::WEB));
        let catches_up = found.apps.iter().all(|app| app.toolkit == Toolkit::Chromium);
        // A page that a native app embeds is another process's, whose events are not asked for.
        let is_browser = catches_up || found.apps.iter().all(|app| app.toolkit == Toolkit::Gecko);
        let is_heard = self.inboxes.len() == found.apps.len() && (is_browser || !has_page);
        let is_old = self.expires.is_none_or(|end| Instant::now() >= end && !news.is_recheck);
        let is_unknown = heard.is_none() || is_old || news.has_input && !is_heard;
        let lag = if is_heard && !is_browser { SHORT_LAG } else { LONG_LAG };
        let (areas, heard) = (self.areas(scope, news, lag, catches_up), heard.unwrap_or_default());
        other.take_if(|_| is_unknown || !areas.is_empty() || !heard.is_empty());
        shown.iter_mut().for_each(|it| it.doubts.add(areas.clone(), heard.clone()));
        shown.take_if(|it| is_unknown || it.doubts.heard_count() >= MANY_EVENTS);
        if is_unknown {
            // The first reading may lag behind a repaint from before the window was watched.
            let longest = if is_heard { LONGEST_HEARD } else { LONGEST_UNHEARD };
            self.expires =
                Some(Instant::now() + if self.expires.is_some() { longest } else { lag });
        }

        let hints = relevant(hints);
        let reading = if hints == Hints::default() {
            let now = match shown.take() {
                Some(old) => self.update(&found, scope, old, deadline).await?,
                None => self.walk(&found, scope, Arc::default(), deadline).await?,
            };
            let reading = now.reading.clone();
            shown = Some(now).filter(|_| is_whole(&reading));
            reading
        } else {
            let reading = match other.take().filter(|(kept, _)| *kept == hints) {
                Some((_, reading)) => reading,
                None => Atspi::read_found(&found, scope, &hints, None, deadline).await?,
            };
            other = is_whole(&reading).then(|| (hints, reading.clone()));
            reading
        };
        (self.shown, self.other) = (shown, other);
        Ok(reading)
    }
}
