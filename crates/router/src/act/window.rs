//! `window`: focuses, moves, resizes, minimises, maximises, restores or closes the target. The window
//! system may refuse or alter any request, so each is read back.

use std::time::Duration;

use waypost_core::{Arrangement, Error, Rect, Window, WindowKind};

use crate::locate;
use crate::runtime::{Call, InputGuard};
use crate::types::{Effect, Reply, Result, WindowAction};
use crate::wait::Backoff;

/// How long the window system and the app get to carry out a request.
const ANSWERING: Duration = Duration::from_secs(3);
/// How long a window that has begun to change gets to reach its place.
const SETTLING: Duration = Duration::from_millis(400);

struct Arranger<'a> {
    call: &'a Call,
    guard: InputGuard,
    /// The window as it was last seen.
    window: Window,
}

impl Arranger<'_> {
    /// Looks at the window until `holds`, and says whether it does.
    async fn until(&mut self, patience: Duration, holds: impl Fn(&Window) -> bool) -> Result<bool> {
        let mut backoff = Backoff::new(self.call, self.call.deadline.share(80).capped(patience));
        loop {
            let stack = self.call.screen.windows().await?;
            let now = stack.into_iter().find(|it| it.id == self.window.id);
            self.window = now.ok_or_else(|| Error::failed("the window closed meanwhile"))?;
            if holds(&self.window) {
                return Ok(true);
            } else if !backoff.sleep().await {
                return Ok(false);
            }
        }
    }

    /// Asks for a change unless `holds` already, and fails unless it then does.
    async fn ensure(&mut self, wanted: Arrangement, holds: impl Fn(&Window) -> bool) -> Result<()> {
        if holds(&self.window) {
            return Ok(());
        }
        self.call.screen.arrange(&self.guard, &self.window, wanted).await?;
        if self.until(ANSWERING, holds).await? {
            return Ok(());
        }
        let Window { title, frame, .. } = &self.window;
        Err(Error::failed(format!("the window {title:?} did not follow, and stays at {frame}"))
            .into())
    }

    async fn focus(&mut self) -> Result<()> {
        self.call.screen.announce()?;
        locate::raise(self.call, &self.window, self.call.deadline.share(80)).await?;
        self.until(ANSWERING, |it| !it.hidden).await.map(drop)
    }

    async fn show(&mut self) -> Result<()> {
        if self.window.hidden { self.focus().await } else { Ok(()) }
    }

    async fn unmaximize(&mut self) -> Result<()> {
        let (was_maximized, large) = (self.window.maximized, self.window.frame);
        self.ensure(Arrangement::Unmaximize, |it| !it.maximized).await?;
        self.until(SETTLING, |it| !was_maximized || it.frame != large).await.map(drop)
    }

    async fn maximize(&mut self) -> Result<()> {
        self.show().await?;
        let (was_maximized, small) = (self.window.maximized, self.window.frame);
        self.ensure(Arrangement::Maximize, |it| it.maximized || it.frame != small).await?;
        self.until(SETTLING, |it| was_maximized || it.frame != small).await.map(drop)
    }

    /// Gives the window the frame that `change` makes of its own, or the nearest that it allows.
    async fn place(&mut self, change: impl Fn(Rect) -> Rect) -> Result<Effect> {
        let (monitors, asked) = (self.call.screen.monitors().await?, change(self.window.frame));
        if monitors.iter().all(|it| it.bounds.intersection(asked).is_none()) && !self.window.hidden
        {
            return Err(
                Error::invalid(format!("at {asked} the window would be on no monitor")).into()
            );
        }
        self.show().await?;
        self.unmaximize().await?;
        let (old, wanted) = (self.window.frame, change(self.window.frame));
        self.ensure(Arrangement::Frame(wanted), |it| it.frame == wanted || it.frame != old).await?;
        if self.until(SETTLING, |it| it.frame == wanted).await? {
            return Ok(Effect::Confirmed);
        }
        self.call.note(format!("the window took {}, and not {wanted}", self.window.frame));
        Ok(Effect::Changed)
    }

    /// Closes the window, unless its app asks a question first.
    async fn close(&self) -> Result<Effect> {
        let (call, window) = (self.call, &self.window);
        let before = call.screen.windows().await?;
        call.screen.arrange(&self.guard, window, Arrangement::Close).await?;
        let is_question = |it: &&Window| {
            it.kind == WindowKind::Dialog
                && it.pid == window.pid
                && before.iter().all(|old| old.id != it.id)
        };
        let mut backoff = Backoff::new(call, call.deadline.share(90).capped(ANSWERING));
        while backoff.sleep().await {
            let stack = call.screen.windows().await?;
            if stack.iter().all(|it| it.id != window.id) {
                return Ok(Effect::Confirmed);
            } else if let Some(question) = stack.iter().find(is_question) {
                call.note(format!(
                    "the window is still open: the dialog {:?} opened",
                    question.title
                ));
                return Ok(Effect::Changed);
            }
        }
        let why = format!(
            "the window {:?} was asked to close, and is still open; it may be asking a question",
            window.title
        );
        Err(Error::failed(why).into())
    }
}

pub(crate) async fn window(call: &Call, action: WindowAction) -> Result<Reply> {
    let guard = call.screen.lock().await?;
    let mut arranger = Arranger { call, guard, window: call.scope().await?.0.window };
    let done = |()| Effect::Confirmed;
    let effect = match action {
        WindowAction::Focus => arranger.focus().await.map(done),
        WindowAction::Move(to) => {
            arranger.place(|it| Rect::new(to.x, to.y, it.width, it.height)).await
        }
        WindowAction::Resize(width, height) => {
            arranger.place(|it| Rect::new(it.x, it.y, width.into(), height.into())).await
        }
        WindowAction::Minimize => {
            arranger.ensure(Arrangement::Minimize, |it| it.hidden).await.map(done)
        }
        WindowAction::Maximize => arranger.maximize().await.map(done),
        WindowAction::Restore if arranger.window.hidden => arranger.focus().await.map(done),
        WindowAction::Restore => arranger.unmaximize().await.map(done),
        WindowAction::Close => arranger.close().await,
    }?;
    let is_gone = action == WindowAction::Close && effect == Effect::Confirmed;
    let window = Some(arranger.window).filter(|_| !is_gone);
    Ok(Reply { effect: Some(effect), window, notes: call.notes(), ..Reply::default() })
}
