//! The window system, for async code. Anything that sends input or moves the focus takes an
//! [`InputGuard`], so none of it can happen without the input lock.

use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;

use tokio::time::Instant;
use waypost_core::{
    Arrangement, CancellationToken, Capture, Chord, Deadline, Desktop, Error, Input,
    KeyReservation, Monitor, Point, Rect, Repaints, Result, Window,
};

use super::allowed_apps::AllowedApps;
use super::input_lock::InputLock;
use super::stop::StopWatch;
use super::watcher::Watcher;
use super::{CallOptions, HeldButton, HeldKeys, Shared, blocking, locked};
use crate::storage::StateFolder;
use crate::types;

/// One frame at 60 Hz, rounded up: the least time in which an app lays out and paints a change.
pub(crate) const FRAME: Duration = Duration::from_millis(17);

/// Called before input goes out. Its failure holds the input back.
pub(crate) type InputHook = Arc<dyn Fn() -> types::Result<()> + Send + Sync>;

/// The right to send input. The lock is released with the last clone.
pub(crate) type InputGuard = Arc<InputLock>;

pub(crate) struct Screen {
    desktop: Arc<dyn Desktop>,
    /// False for an image or a recording, which never change and take no input.
    pub(crate) live: bool,
    pub(crate) apps: AllowedApps,
    pub(crate) stop: StopWatch,
    state: StateFolder,
    watcher: Arc<Watcher>,
    on_input: Option<InputHook>,
    token: CancellationToken,
    /// The input lock, while this call holds it.
    held: Mutex<Weak<InputLock>>,
    /// The window that had the focus before this call first raised another, and that other.
    displaced: Mutex<Option<(Window, Window)>>,
}

impl Drop for Screen {
    fn drop(&mut self) {
        self.cancel();
    }
}

impl Screen {
    pub(super) fn new(
        desktop: Arc<dyn Desktop>,
        live: bool,
        shared: &Shared,
        options: &CallOptions,
        deadline: Deadline,
    ) -> Self {
        Self {
            desktop,
            live,
            apps: AllowedApps(shared.settings.allow_apps.clone().filter(|_| live)),
            stop: options.stop.clone().unwrap_or_else(|| StopWatch::begin(&shared.state)),
            state: shared.state.clone(),
            watcher: shared.watcher.clone(),
            on_input: options.on_input.clone(),
            token: CancellationToken::new(deadline),
            held: Mutex::default(),
            displaced: Mutex::default(),
        }
    }

    /// Ends any input that is going out.
    pub(super) fn cancel(&self) {
        self.token.cancel();
    }

    /// Runs `work` off the async threads. If the call holds the input lock, `work` keeps it until
    /// it ends, even when the call is dropped meanwhile.
    pub(crate) async fn run<T: Send + 'static>(
        &self,
        work: impl FnOnce(&dyn Desktop) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (desktop, guard) = (self.desktop.clone(), locked(&self.held).upgrade());
        blocking(move || {
            let result = work(&*desktop);
            drop(guard);
            result
        })
        .await
    }

    pub(crate) async fn windows(&self) -> Result<Vec<Window>> {
        let stack = self.run(|desktop| desktop.windows()).await?;
        if !self.apps.is_limited() {
            return Ok(stack);
        }
        Ok(stack.iter().map(|window| self.apps.view_of(window, &stack)).collect())
    }

    pub(crate) async fn pointer(&self) -> Result<Point> {
        self.run(|desktop| desktop.pointer()).await
    }

    pub(crate) async fn monitors(&self) -> Result<Vec<Monitor>> {
        self.run(|desktop| desktop.monitors()).await
    }

    pub(crate) async fn window_at(&self, point: Point) -> Result<Option<Window>> {
        let top = self.run(move |desktop| desktop.window_at(point)).await?;
        if !self.apps.is_limited() {
            return Ok(top);
        }
        let stack = self.run(|desktop| desktop.windows()).await?;
        Ok(top.map(|top| self.apps.view_of(&top, &stack)))
    }

    pub(crate) async fn capture(&self, area: Rect) -> Result<Capture> {
        self.run(move |desktop| desktop.capture(area)).await
    }

    /// What `windows` have drawn after `since`; `None` where that cannot be told.
    pub(crate) async fn repaints(&self, windows: &[Window], since: Instant) -> Option<Repaints> {
        let (windows, signal) = (windows.to_vec(), self.watcher.signal.clone());
        self.run(move |desktop| Ok(desktop.repaints(&windows, since, &signal))).await.ok()?
    }

    /// All that the log holds of `windows`.
    pub(crate) async fn all_repaints(&self, windows: &[Window]) -> Option<Repaints> {
        self.repaints(windows, self.watcher.began).await
    }

    /// Whether changes on the screen raise the watcher's signal.
    pub(crate) async fn is_watched(&self) -> bool {
        self.all_repaints(&[]).await.is_some()
    }

    /// Waits until the window's app has handled the input so far. Fails if it is stopped or hung.
    pub(crate) async fn ping(&self, window: &Window, deadline: Deadline) -> Result<()> {
        let window = window.clone();
        self.run(move |desktop| desktop.ensure_drivable(&window, deadline)).await
    }

    pub(crate) fn captures_pointer(&self) -> bool {
        self.desktop.captures_pointer()
    }

    pub(crate) fn needs_active_window(&self) -> bool {
        self.desktop.needs_active_window()
    }

    pub(crate) fn garbles_keys(&self) -> bool {
        self.desktop.garbles_keys()
    }

    pub(crate) fn blind_spot(&self) -> Option<Error> {
        self.desktop.blind_spot()
    }

    /// Takes the input lock, or shares it if this call holds it already.
    pub(crate) async fn lock(&self) -> Result<InputGuard> {
        if !self.live {
            return Err(Error::unsupported(
                "an image or a recording takes no input: use find, read or snapshot",
            ));
        }
        if let Some(guard) = locked(&self.held).upgrade() {
            return Ok(guard);
        }
        let (seat, deadline) = (self.desktop.seat(), self.token.deadline());
        let guard = Arc::new(InputLock::take(&self.state, seat, deadline).await?);
        *locked(&self.held) = Arc::downgrade(&guard);
        Ok(guard)
    }

    /// Tells the caller that something is about to be done to the app.
    pub(crate) fn announce(&self) -> types::Result<()> {
        self.stop.check()?;
        self.watcher.note_sent(true);
        self.on_input.as_ref().map_or(Ok(()), |on_input| on_input())
    }

    pub(crate) async fn send(&self, _: &InputGuard, input: Input) -> types::Result<()> {
        if matches!(input, Input::Move(_)) {
            self.watcher.note_sent(false);
        } else {
            self.announce()?;
        }
        let token = self.token.clone();
        Ok(self.run(move |desktop| desktop.send(&input, &token)).await?)
    }

    /// Presses the left button at `at`, and keeps it down.
    pub(crate) async fn hold_button(
        &self,
        guard: &InputGuard,
        at: Point,
    ) -> types::Result<HeldButton> {
        self.announce()?;
        let (desktop, guard, token) = (self.desktop.clone(), guard.clone(), self.token.clone());
        // It is made on the thread that presses, so that a call which is dropped meanwhile lets go too.
        let press = move || {
            desktop.send(&Input::Press(at), &token)?;
            Ok(HeldButton::new(desktop, guard, at))
        };
        Ok(blocking(press).await?)
    }

    /// Presses the keys of `chord`, and keeps them down. With no keys, this does nothing.
    pub(crate) async fn hold_keys(
        &self,
        _: &InputGuard,
        chord: Chord,
    ) -> types::Result<Option<HeldKeys>> {
        if chord == Chord::default() {
            return Ok(None);
        }
        self.announce()?;
        let (owned, token) = (self.desktop.clone(), self.token.clone());
        let press = move |desktop: &dyn Desktop| {
            desktop.send(&Input::KeysDown(chord), &token).map(|()| HeldKeys::new(owned, chord))
        };
        Ok(Some(self.run(press).await?))
    }

    /// See [`Desktop::guard_held`].
    pub(crate) fn guard_held(&self) -> Box<dyn Send> {
        self.desktop.guard_held()
    }

    pub(crate) async fn arrange(
        &self,
        _: &InputGuard,
        window: &Window,
        wanted: Arrangement,
    ) -> types::Result<()> {
        self.announce()?;
        let window = window.clone();
        Ok(self.run(move |desktop| desktop.arrange(&window, wanted)).await?)
    }

    /// See [`Desktop::can_type`].
    pub(crate) async fn can_type(&self, text: &str) -> Result<bool> {
        let text = text.to_owned();
        self.run(move |desktop| desktop.can_type(&text)).await
    }

    pub(crate) async fn reserve_keys(&self, _: &InputGuard, text: &str) -> Result<KeyReservation> {
        let (text, token) = (text.to_owned(), self.token.clone());
        self.run(move |desktop| desktop.reserve_keys(&text, &token)).await
    }

    /// Raises and focuses `window`.
    pub(crate) async fn activate(
        &self,
        _: &InputGuard,
        window: &Window,
        deadline: Deadline,
    ) -> Result<()> {
        let raised = window.clone();
        let activating = self.run(move |desktop| {
            let active = desktop.windows()?.into_iter().find(|window| window.active);
            desktop.activate(&raised, deadline).map(|()| active)
        });
        if let Some(active) = activating.await?.filter(|active| active.id != window.id) {
            locked(&self.displaced).get_or_insert((active, window.clone()));
        }
        Ok(())
    }

    /// Hands the keyboard back to the window that had it before this call raised another, unless
    /// the focus has moved on since.
    pub(crate) async fn restore_focus(&self) -> Result<()> {
        let Some((earlier, raised)) = locked(&self.displaced).take() else { return Ok(()) };
        let (_guard, deadline) = (self.lock().await?, self.token.deadline());
        self.run(move |desktop| {
            let stack = desktop.windows()?;
            let is_unmoved = stack.iter().any(|it| it.active && it.pid == raised.pid);
            let is_there = stack.iter().any(|it| it.id == earlier.id && !it.hidden);
            if is_unmoved && is_there { desktop.focus(&earlier, deadline) } else { Ok(()) }
        })
        .await
    }
}
