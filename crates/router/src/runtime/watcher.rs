//! The live scene: keeps a subscription for each window that calls ask about, and tells it what the
//! window has repainted. Where the desktop or an engine cannot be watched, readings are fresh ones.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;

use tokio::time::Instant;
use waypost_core::{
    Deadline, Engine, Hints, News, Reading, Rect, Result, Scope, Signal, Subscription, TreeEngine,
    Window, WindowId,
};

use super::animation::Animation;
use super::locked;
use super::screen::Screen;
use crate::scene::Scene;

/// The most windows that are watched. One more replaces the one that was asked about longest ago.
const MOST_WINDOWS: usize = 16;
/// A window that no call has asked about for this long is dropped.
const UNWANTED: Duration = Duration::from_secs(120);
/// By this long after its app has drawn a change, any tree has it without being asked.
const CURRENT_AFTER: Duration = Duration::from_millis(550);
/// For this long after input, a window may show something and take it back between two pictures.
const REACTING: Duration = Duration::from_secs(1);

/// One engine's subscription, and how much it has been told.
struct Feed {
    subscription: Box<dyn Subscription>,
    told_until: Instant,
    animation: Animation,
}

impl Feed {
    /// Reads again only where pixels have changed, unless that shows the layout to have changed too.
    async fn read_narrowly(
        &mut self,
        screen: &Screen,
        scope: &Scope,
        hints: &Hints,
        news: News,
        deadline: Deadline,
    ) -> Result<Reading> {
        // A call that is cut off must leave no picture, since its repaints are told again.
        let mut animation = std::mem::take(&mut self.animation);
        let narrowed = animation.narrow(screen, scope.window.bounds, &news.repaints).await;
        let (first, fallback) = match narrowed {
            Some(repaints) => (News { repaints, ..news.clone() }, Some(news)),
            None => (news, None),
        };
        let mut reading = self.subscription.read(scope, hints, first, deadline).await?;
        let keeps_layout = animation.keeps_layout(&reading.elements);
        if !keeps_layout && let Some(news) = fallback {
            reading = self.subscription.read(scope, hints, news, deadline).await?;
        }
        self.animation = animation;
        Ok(reading)
    }
}

struct Watched {
    window: (WindowId, Option<u32>),
    asked: Mutex<Instant>,
    /// When the tree last began a catching up that it finished.
    caught_up: Mutex<Option<Instant>>,
    tree: tokio::sync::Mutex<Option<Feed>>,
    dom: tokio::sync::Mutex<Option<Feed>>,
}

type Windows = Mutex<Vec<Arc<Watched>>>;

/// When this process last did something to an app.
#[derive(Clone, Copy, Default)]
struct Sent {
    /// Keys, clicks and elements' own actions.
    input: Option<Instant>,
    /// Those, or a move of the pointer.
    anything: Option<Instant>,
}

/// What a router knows of its windows between looks.
pub(crate) struct Watcher {
    /// Raised when any watched window may have changed.
    pub(crate) signal: Signal,
    pub(super) began: Instant,
    calls: AtomicU64,
    sent: Mutex<Sent>,
    windows: Arc<Windows>,
}

impl Default for Watcher {
    fn default() -> Self {
        let (signal, calls, sent, windows) = Default::default();
        Self { signal, began: Instant::now(), calls, sent, windows }
    }
}

/// Drops `watched` once it is no longer asked about.
async fn expire(windows: Weak<Windows>, watched: Weak<Watched>) -> Option<()> {
    loop {
        let end = *locked(&watched.upgrade()?.asked) + UNWANTED;
        if end <= Instant::now() {
            locked(&*windows.upgrade()?).retain(|it| Arc::as_ptr(it) != watched.as_ptr());
            return None;
        }
        tokio::time::sleep_until(end).await;
    }
}

/// What to read.
pub(crate) struct Request<'a> {
    pub(crate) scope: &'a Scope,
    pub(crate) hints: &'a Hints,
    /// The places where nothing that was kept will do.
    doubted: Vec<Rect>,
    is_recheck: bool,
    pub(crate) deadline: Deadline,
}

impl<'a> Request<'a> {
    /// A request for `scope`, which is among the windows of `stack`. What other windows hide is not
    /// repainted when it changes, so it is doubted.
    pub(crate) fn new(
        scope: &'a Scope,
        stack: &[Window],
        hints: &'a Hints,
        deadline: Deadline,
    ) -> Self {
        let is_own = |it: &Window| scope.windows.iter().any(|own| own.id == it.id);
        let mut doubted = Vec::new();
        for (place, own) in stack.iter().enumerate().filter(|(_, it)| is_own(it)) {
            let above = stack[..place].iter().filter(|it| !it.hidden && !is_own(it));
            doubted.extend(above.filter_map(|it| it.frame.intersection(own.bounds)));
            doubted.extend(own.hidden.then_some(own.bounds));
        }
        Self { scope, hints, doubted, is_recheck: false, deadline }
    }

    /// With a `place`, this becomes the second look of an action at what lies there.
    pub(crate) fn rechecking(mut self, place: Option<Rect>) -> Self {
        self.doubted.extend(place);
        Self { is_recheck: place.is_some(), ..self }
    }

    /// A request for the windows of `scene`.
    pub(crate) fn of(scene: &'a Scene, hints: &'a Hints, deadline: Deadline) -> Self {
        Self::new(&scene.scope, &scene.stack, hints, deadline)
    }
}

impl Watcher {
    pub(super) fn count_call(&self) {
        self.calls.fetch_add(1, Ordering::Relaxed);
    }

    /// Notes that the app has been sent something: only a move of the pointer, or more.
    pub(crate) fn note_sent(&self, is_input: bool) {
        let (mut sent, now) = (locked(&self.sent), Some(Instant::now()));
        *sent = Sent { input: if is_input { now } else { sent.input }, anything: now };
    }

    /// When this process last sent keys or clicks.
    pub(crate) fn last_input(&self) -> Option<Instant> {
        locked(&self.sent).input
    }

    fn watched(&self, scope: &Scope) -> Arc<Watched> {
        let (window, mut windows) = ((scope.window.id, scope.window.pid), locked(&self.windows));
        let known = windows.iter().position(|it| it.window == window).map(|at| windows.remove(at));
        let watched = known.unwrap_or_else(|| {
            let (caught_up, tree, dom) = Default::default();
            let new =
                Arc::new(Watched { window, asked: Instant::now().into(), caught_up, tree, dom });
            tokio::spawn(expire(Arc::downgrade(&self.windows), Arc::downgrade(&new)));
            new
        });
        *locked(&watched.asked) = Instant::now();
        windows.insert(0, watched.clone());
        windows.truncate(MOST_WINDOWS);
        watched
    }

    /// Whether the tree has caught up with its app since the last input and the last repaint.
    pub(crate) async fn is_caught_up(&self, screen: &Screen, request: &Request<'_>) -> bool {
        let (scope, by_itself) = (request.scope, Instant::now().checked_sub(CURRENT_AFTER));
        let since = by_itself.max(*locked(&self.watched(scope).caught_up));
        let Some(since) = since.filter(|_| request.doubted.is_empty()) else { return false };
        let is_quiet = |it: waypost_core::Repaints| it.list.is_empty() && it.began <= since;
        let sent = locked(&self.sent).anything;
        sent < Some(since) && screen.repaints(&scope.windows, since).await.is_some_and(is_quiet)
    }

    pub(crate) fn note_caught_up(&self, scope: &Scope, began: Instant) {
        *locked(&self.watched(scope).caught_up) = Some(began);
    }

    /// What `engine` has in the scope, read again only where it may have changed.
    pub(super) async fn read(
        &self,
        screen: &Screen,
        (source, engine): (Engine, &Arc<dyn TreeEngine>),
        Request { scope, hints, mut doubted, is_recheck, deadline }: Request<'_>,
    ) -> Result<Reading> {
        let afresh = || engine.read(scope, hints, deadline);
        let watched = self.watched(scope);
        let slot = if source == Engine::Dom { &watched.dom } else { &watched.tree };
        // Another call is using it, and may be waiting for a busy app.
        let Ok(mut slot) = slot.try_lock() else { return afresh().await };
        if slot.is_none() {
            let (told_until, animation) = (Instant::now(), Animation::default());
            let new = |subscription| Feed { subscription, told_until, animation };
            *slot = engine.clone().subscribe(&self.signal).map(new);
        }
        let Some(feed) = &mut *slot else { return afresh().await };
        let Some(repaints) = screen.repaints(&scope.windows, feed.told_until).await else {
            *slot = None;
            return afresh().await;
        };
        doubted.extend(repaints.unseen);
        if repaints.began > feed.told_until {
            // The log is a new one, or a window is. The subscription tells the second by itself.
            let log = screen.repaints(std::slice::from_ref(&scope.window), repaints.until).await;
            doubted.extend(
                log.is_none_or(|it| it.began > feed.told_until).then_some(scope.window.bounds),
            );
        }
        let news = News {
            repaints: repaints.list,
            doubted,
            is_recheck,
            has_input: self.last_input() >= Some(feed.told_until),
            may_listen: self.calls.load(Ordering::Relaxed) > 1,
        };
        let is_left_alone = self.last_input().is_none_or(|it| it.elapsed() > REACTING);
        let reading = if source == Engine::Tree && is_left_alone && news.doubted.is_empty() {
            feed.read_narrowly(screen, scope, hints, news, deadline).await
        } else {
            feed.animation = Animation::default();
            feed.subscription.read(scope, hints, news, deadline).await
        };
        feed.told_until = repaints.until;
        reading
    }
}
