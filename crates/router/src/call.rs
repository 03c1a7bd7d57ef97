//! The state of one call: its deadline, engines, window and route.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use waypost_core::selector::{Ref, Term};
use waypost_core::{
    CancellationToken, Capture, Deadline, Desktop, Engine, Error, ErrorCode, Input, Reading, Scope,
    Selector, Window, WindowId,
};

use crate::engines::Engines;
use crate::recording::Recorded;
use crate::refs::Remembered;
use crate::turn::Turn;
use crate::{Attempt, Failure, Outcome, Result, Surface, Target, Waypost, refs, target};

/// Engines end by the deadline themselves; this much later the call ends whatever they do.
const GRACE: Duration = Duration::from_millis(400);

/// Runs `$body` as one call of `$waypost`, named `$call` inside, under the call's deadline.
macro_rules! run {
    ($waypost:expr, |$call:ident| $body:expr) => {{
        #[allow(unused_mut)]
        let mut $call = $crate::call::Call::begin($waypost).await?;
        let mut result = $crate::call::bounded($call.deadline, Box::pin(async { $body })).await;
        $call.add_changes(&mut result).await;
        $call.finish(result)
    }};
}
pub(crate) use run;

pub(crate) async fn bounded<T>(
    deadline: Deadline,
    work: impl Future<Output = Result<T>>,
) -> Result<T> {
    let late = |_| Err(Error::timeout("waiting for the system to answer").into());
    tokio::time::timeout_at((deadline.instant() + GRACE).into(), work).await.unwrap_or_else(late)
}

/// Runs blocking `work` off the async threads.
pub(crate) async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> waypost_core::Result<T> + Send + 'static,
) -> waypost_core::Result<T> {
    tokio::task::spawn_blocking(work)
        .await
        .unwrap_or_else(|error| Err(Error::failed(format!("an engine crashed: {error}"))))
}

/// Stops a call's input when the call is dropped.
struct Cancel(CancellationToken);

impl Drop for Cancel {
    fn drop(&mut self) {
        self.0.cancel();
    }
}

pub(crate) struct Call {
    pub(crate) engines: Engines,
    pub(crate) deadline: Deadline,
    pub(crate) via: Option<Engine>,
    /// Whether pixels may leave this machine.
    pub(crate) cloud: bool,
    pub(crate) target: Target,
    /// The route of the latest look.
    pub(crate) route: Vec<Attempt>,
    pub(crate) notes: Vec<String>,
    /// The class of the largest region in the latest look.
    pub(crate) surface: Option<Surface>,
    /// What the selectors' refs stand for.
    pub(crate) remembered: HashMap<Ref, Remembered>,
    /// The cloud's one answer in this call, and the picture that it is about.
    pub(crate) cloud_reading: Option<(waypost_core::Result<Reading>, Arc<Capture>)>,
    /// The places that each cloud judge chose, so that waiting does not ask again.
    pub(crate) cloud_verdicts: HashMap<waypost_core::Probe, Vec<crate::Rect>>,
    pub(crate) turn: Option<Arc<Turn>>,
    pub(crate) runs: crate::runs::Runs,
    pub(crate) watch: crate::changes::Watch,
    /// The window before the first input, once that has been looked at; `None` inside if it failed.
    pub(crate) baseline: Option<Option<crate::scene::Scene>>,
    /// The latest look found no such window, where some windows cannot be seen. It may yet open.
    pub(crate) unseen: bool,
    /// The chosen window, which stays chosen when its title changes.
    pinned: Option<WindowId>,
    cancel: Cancel,
}

impl Call {
    pub(crate) async fn begin(waypost: &Waypost) -> Result<Self> {
        let deadline = Deadline::after(waypost.timeout);
        let (installed, target) = (waypost.installed.clone(), waypost.target.clone());
        let engines = blocking(move || match (&target.image, &target.recording) {
            (None, None) => installed.live(),
            (Some(_), Some(_)) => Err(Error::invalid("give an image or a recording, not both")),
            (Some(_), None) if target.names_window() => {
                Err(Error::invalid("an image has no windows to choose from"))
            }
            (Some(image), None) => installed.replaying(Arc::new(Recorded::of_image(image)?)),
            (None, Some(recording)) => installed.replaying(Arc::new(Recorded::open(recording)?)),
        });
        Ok(Self {
            engines: bounded(deadline, async { Ok(engines.await?) }).await?,
            deadline,
            via: waypost.via,
            cloud: waypost.installed.settings.cloud,
            target: waypost.target.clone(),
            route: Vec::new(),
            notes: Vec::new(),
            surface: None,
            remembered: HashMap::new(),
            cloud_reading: None,
            cloud_verdicts: HashMap::new(),
            turn: None,
            runs: Default::default(),
            watch: waypost.watch.clone(),
            baseline: None,
            unseen: false,
            pinned: None,
            cancel: Cancel(CancellationToken::new(deadline)),
        })
    }

    pub(crate) fn finish<T>(self, result: Result<T>) -> Result<T> {
        result.map_err(|failure| match failure.route.is_empty() {
            true => Failure { route: self.route, surface: self.surface, ..failure },
            false => failure,
        })
    }

    /// Makes ready for `selector`: loads its refs, and lets it choose the window if nothing else does.
    pub(crate) fn prepare(&mut self, selector: &Selector) -> Result<()> {
        for term in selector.terms() {
            let free = !self.target.names_window() && self.engines.live;
            match term {
                Term::Ref(reference) => {
                    let remembered = refs::recall(*reference)?;
                    self.pinned = self.pinned.or(free.then_some(remembered.main_window));
                    self.remembered.insert(*reference, remembered);
                }
                Term::Process(name) if free => self.target.app = Some(name.clone()),
                _ => {}
            }
        }
        Ok(())
    }

    pub(crate) fn note(&mut self, note: impl Into<String>) {
        let note = note.into();
        if !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }

    /// Adds an engine that ran since `began` to the route.
    pub(crate) fn log(
        &mut self,
        engine: Engine,
        outcome: Outcome,
        reason: impl Into<String>,
        began: Instant,
    ) -> &mut Attempt {
        let reason = Some(reason.into()).filter(|reason| !reason.is_empty());
        self.route.push_mut(Attempt {
            engine,
            outcome,
            reason,
            ms: began.elapsed().as_millis() as u64,
            tokens: None,
        })
    }

    pub(crate) fn skip(&mut self, engine: Engine, reason: impl Into<String>) {
        self.log(engine, Outcome::Skipped, reason, Instant::now());
    }

    /// Runs `work` on the window system. It keeps the turn until it ends, even if the call is dropped.
    pub(crate) async fn desktop<T: Send + 'static>(
        &self,
        work: impl FnOnce(&dyn Desktop) -> waypost_core::Result<T> + Send + 'static,
    ) -> waypost_core::Result<T> {
        let (desktop, turn) = (self.engines.desktop.clone(), self.turn.clone());
        blocking(move || (work(&*desktop), turn).0).await
    }

    pub(crate) async fn take_turn(&mut self) -> Result<()> {
        if !self.engines.live {
            return Err(Error::unsupported(
                "an image or a recording takes no input: use find, read or snapshot",
            )
            .into());
        }
        if self.turn.is_none() {
            self.turn = Some(Arc::new(Turn::take(self.deadline).await?));
        }
        Ok(())
    }

    pub(crate) async fn send(&mut self, input: Input) -> Result<()> {
        self.take_turn().await?;
        if !matches!(input, Input::Move(_)) {
            self.watch.announce()?;
        }
        let token = self.cancel.0.clone();
        Ok(self.desktop(move |desktop| desktop.send(&input, &token)).await?)
    }

    pub(crate) async fn ensure_drivable(
        &self,
        window: &Window,
        deadline: Deadline,
    ) -> waypost_core::Result<()> {
        let window = window.clone();
        self.desktop(move |desktop| desktop.ensure_drivable(&window, deadline)).await
    }

    /// The call's windows as they are now, and every window on the screen, topmost first.
    pub(crate) async fn scope(&mut self) -> Result<(Scope, Vec<Window>)> {
        let windows = self.desktop(|desktop| desktop.windows()).await?;
        self.unseen = false;
        let main = match self.pinned.map(|id| windows.iter().find(|window| window.id == id)) {
            Some(Some(window)) => window,
            Some(None) if !self.remembered.is_empty() => {
                return Err(Failure::new(ErrorCode::StaleRef, "the ref's window has closed"));
            }
            Some(None) if !self.target.names_window() => {
                return Err(Failure::new(ErrorCode::NotFound, "the window has closed"));
            }
            _ => self.target.choose(&windows).map_err(|error| {
                match self.engines.desktop.blind_spot() {
                    Some(reason) if error.code == ErrorCode::NotFound => {
                        self.unseen = true;
                        Error::unsupported(format!("{error}; {reason}"))
                    }
                    _ => error,
                }
            })?,
        };
        self.pinned = Some(main.id);
        Ok((target::scope_of(main, &windows, self.target.is_whole_app()), windows))
    }
}
