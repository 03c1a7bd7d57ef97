//! The context of one call: what it may use, and until when.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use waypost_core::{
    Deadline, Desktop, Engine, Error, ErrorCode, Modifiers, PixelEngine, Point, Reading, Scope,
    Window, WindowKind,
};

use super::engines::{Engines, Shared};
use super::recording::Recorded;
use super::screen::{InputHook, Screen};
use super::stop::StopWatch;
use super::window_tracker::WindowTracker;
use super::{Request, blocking, locked};
use crate::types::{Result, Target};

/// Engines end by the deadline themselves; this much later the call ends whatever they do.
const GRACE: Duration = Duration::from_millis(400);

/// A healthy app on a busy machine may take this long to answer.
pub(crate) const FAIR_TIME: Duration = Duration::from_secs(1);

/// The default timeout of a call that may ask a remote model.
const CLOUD_TIME: Duration = Duration::from_secs(30);

/// What the caller has chosen for each call of a router.
#[derive(Clone)]
pub(crate) struct CallOptions {
    pub(crate) target: Target,
    pub(crate) via: Option<Engine>,
    pub(crate) timeout: Duration,
    /// Whether the timeout is the user's own, and not the default.
    pub(crate) is_timeout_chosen: bool,
    /// A wait gives up once the window has been quiet for this long.
    pub(crate) patience: Option<Duration>,
    /// Whether an action lists what it changed.
    pub(crate) changes: bool,
    /// The keys that are down during a click, a drag or a scroll.
    pub(crate) held: Modifiers,
    /// The text that the call may type. The default timeout grows by the pauses between its keys.
    pub(crate) text: Arc<str>,
    pub(crate) on_input: Option<InputHook>,
    /// For calls that belong to one job: a stop during any of them ends the later ones too.
    pub(crate) stop: Option<StopWatch>,
}

impl CallOptions {
    /// The bound on a whole call. The default one is too short for a remote model.
    pub(crate) fn time_for(&self, shared: &Shared) -> Duration {
        let may_ask = shared.settings.cloud && shared.vision.cloud.status().is_ok();
        if may_ask && !self.is_timeout_chosen { CLOUD_TIME } else { self.timeout }
    }
}

pub(crate) struct Call {
    pub(crate) shared: Arc<Shared>,
    pub(crate) options: CallOptions,
    pub(crate) deadline: Deadline,
    /// When waiting for an element ends. Only the cloud's answer may come after that.
    pub(crate) waits_until: Deadline,
    pub(crate) engines: Engines,
    pub(crate) screen: Screen,
    pub(crate) window: WindowTracker,
    notes: Mutex<Vec<String>>,
}

/// Ends `work` shortly after the deadline, should it not end by itself.
pub(crate) async fn bounded<T>(
    deadline: Deadline,
    work: impl Future<Output = Result<T>>,
) -> Result<T> {
    let late = |_| Err(Error::timeout("waiting for the system to answer").into());
    tokio::time::timeout_at((deadline.instant() + GRACE).into(), work).await.unwrap_or_else(late)
}

/// The image or recording that stands in for the screen, if the target names one. This blocks.
fn replayed(target: &Target) -> waypost_core::Result<Option<Recorded>> {
    match (&target.image, &target.recording) {
        (None, None) => Ok(None),
        (Some(_), Some(_)) => Err(Error::invalid("give an image or a recording, not both")),
        (Some(_), None) if target.names_window() => {
            Err(Error::invalid("an image has no windows to choose from"))
        }
        (Some(image), None) => Recorded::of_image(image).map(Some),
        (None, Some(recording)) => Recorded::open(recording).map(Some),
    }
}

impl Call {
    /// Connects to the screen, or opens the file that stands in for it.
    pub(crate) async fn begin(shared: &Arc<Shared>, options: &CallOptions) -> Result<Self> {
        let deadline = Deadline::after(options.time_for(shared));
        let waits_until = Deadline::after(options.timeout);
        let (shared, options) = (shared.clone(), options.clone());
        shared.watcher.count_call();
        let connecting = blocking(move || {
            let recorded = replayed(&options.target)?.map(Arc::new);
            let (desktop, notes): (Arc<dyn Desktop>, _) = match &recorded {
                Some(recorded) => (recorded.clone(), Vec::new()),
                None => shared.desktop()?,
            };
            let pauses = (!options.is_timeout_chosen).then(|| desktop.typing_time(&options.text));
            let deadline = deadline.extended(pauses.unwrap_or_default());
            let screen = Screen::new(desktop, recorded.is_none(), &shared, &options, deadline);
            Ok(Self {
                engines: shared.engines(recorded)?,
                window: WindowTracker::new(options.target.clone()),
                notes: Mutex::new(notes),
                screen,
                shared,
                options,
                deadline,
                waits_until,
            })
        });
        bounded(deadline, async { Ok(connecting.await?) }).await
    }

    /// The call's windows as they are now, and every window on the screen, topmost first.
    pub(crate) async fn scope(&self) -> Result<(Scope, Vec<Window>)> {
        let stack = self.screen.windows().await?;
        let (scope, apps) =
            (self.window.scope(&stack, self.screen.blind_spot()), &self.screen.apps);
        match scope {
            Ok(scope) if scope.window.withheld => Err(apps.denial("the window's app")),
            Err(failure) if apps.is_limited() && failure.code != ErrorCode::Ambiguous => {
                let target = self.window.target();
                let all = self.screen.run(|desktop| desktop.windows()).await?;
                let is_withheld = |it: &Window| apps.view_of(it, &all).withheld;
                let is_denied = target.app.as_ref().is_some_and(|app| !apps.has(app))
                    || target.names_window()
                        && all.iter().any(|it| target.admits(it) && is_withheld(it));
                Err(if is_denied { apps.denial("that window's app") } else { failure })
            }
            scope => Ok((scope?, stack)),
        }
    }

    /// Makes the window at `point` the call's own, unless its target names one.
    pub(crate) async fn follow_window_at(&self, point: Point) -> Result<()> {
        if self.options.target.names_window() {
            return Ok(());
        }
        let Some(top) = self.screen.window_at(point).await? else { return Ok(()) };
        // A menu or a dialog is a part of the window that it belongs to.
        let is_main =
            |it: &Window| top.owner.map_or(it.active && it.pid == top.pid, |id| it.id == id);
        let main = self.screen.windows().await?.into_iter().find(is_main);
        self.window
            .follow(main.filter(|_| top.kind != WindowKind::Normal).map_or(top.id, |it| it.id));
        Ok(())
    }

    /// Ends `work` at the deadline, or as soon as the user stops input.
    pub(crate) async fn stoppable<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        tokio::select! {
            biased;
            error = self.screen.stop.until_stopped() => {
                self.screen.cancel();
                Err(error.into())
            }
            result = bounded(self.deadline, work) => result,
        }
    }

    /// What the tree or the DOM has now. Silence is blamed on the app only if it had a fair time to answer.
    pub(crate) async fn read(
        &self,
        source: Engine,
        request: Request<'_>,
    ) -> waypost_core::Result<Reading> {
        let engine = match source {
            Engine::Dom => self.engines.dom.as_ref(),
            _ => Some(&self.engines.tree),
        };
        let engine = engine.ok_or_else(|| Error::unavailable("no browser page is connected"))?;
        if !self.screen.live {
            return engine.read(request.scope, request.hints, request.deadline).await;
        }
        let had_fair_time = request.deadline.remaining() >= FAIR_TIME;
        let reading = self.shared.watcher.read(&self.screen, (source, engine), request).await;
        reading.map_err(|error| {
            let is_unfair = error.code == ErrorCode::Unresponsive && !had_fair_time;
            if is_unfair { Error::timeout("reading the tree") } else { error }
        })
    }

    /// Adds to what the reply says that the call did on the side.
    pub(crate) fn note(&self, note: impl Into<String>) {
        let (note, mut notes) = (note.into(), locked(&self.notes));
        if !notes.contains(&note) {
            tracing::debug!(?note);
            notes.push(note);
        }
    }

    pub(crate) fn notes(&self) -> Vec<String> {
        locked(&self.notes).clone()
    }
}
