//! Sends keys only while their target has the focus.
//!
//! Text goes out in small pieces. Before each, the app must have handled the last, its window must
//! be the active one, and the field must still have the focus, as far as anything can tell.

use std::time::Duration;

use tokio::time::Instant;
use waypost_core::{
    Capture, Chord, Element, Engine, ErrorCode, Input, Rect, Scope, Tiles, Window, WindowKind,
};

use super::prove::wait_for_app;
use crate::locate;
use crate::runtime::{Call, InputGuard};
use crate::types::{Failure, Result};
use crate::wait::Backoff;

/// The first characters go one by one: a field that hands the focus on mostly does so early.
const SINGLY: usize = 8;
/// A password goes one by one for this long.
const SINGLY_IF_SECRET: usize = 128;
/// The most characters between two checks after that, while there is time for so many checks.
const PIECE: usize = 8;
/// How long the focus may be nowhere, as between a dialog's closing and its owner's activation.
const HANDOVER: Duration = Duration::from_millis(300);
/// How long a painted field gets to show a character.
const ECHO: Duration = Duration::from_secs(1);

/// What tells whether the target has the focus within its window.
pub(super) enum FocusWitness {
    /// Nothing: keys go wherever the window's focus is.
    None,
    /// The engine of this element.
    Engine(Box<Element>),
    /// The pixels of this area, in which what is typed must show.
    Pixels(Rect),
}

pub(super) struct Keyboard<'a> {
    call: &'a Call,
    guard: &'a InputGuard,
    scope: &'a Scope,
    window: &'a Window,
    witness: FocusWitness,
    /// Whether any window of the app may have the focus, since a key may have opened or closed one.
    follows_app: bool,
}

fn lost(why: String) -> Failure {
    Failure { transient: false, ..Failure::new(ErrorCode::Covered, why) }
}

/// How many of `rest` to send next, when `sent` have gone and each piece has cost `pace`.
fn piece_length(
    rest: &[char],
    sent: usize,
    is_secret: bool,
    pace: Duration,
    time_left: Duration,
) -> usize {
    let careful = if sent < if is_secret { SINGLY_IF_SECRET } else { SINGLY } { 1 } else { PIECE };
    // Checks may take half of the time that is left; a long text gets fewer rather than fail.
    let affordable_checks = (time_left.as_micros() / 2 / pace.as_micros().max(1)).max(1);
    let needed = (rest.len() as u128).div_ceil(affordable_checks) as usize;
    let wanted = if careful == 1 { 1 } else { careful.max(needed) };
    // Enter and Tab go alone, so that each has a check just before it.
    rest.iter().take(wanted).take_while(|c| !matches!(c, '\n' | '\t')).count().max(1)
}

impl<'a> Keyboard<'a> {
    pub(super) fn new(
        call: &'a Call,
        guard: &'a InputGuard,
        scope: &'a Scope,
        window: &'a Window,
        witness: FocusWitness,
    ) -> Self {
        let follows_app = matches!(window.kind, WindowKind::Menu | WindowKind::Popup);
        Self { call, guard, scope, window, witness, follows_app }
    }

    /// Whether keys go to the target's window; otherwise, the title of the one that they go to.
    fn holder_in(&self, stack: &[Window]) -> Result<(), Option<String>> {
        let is_of_app = |it: &Window| {
            it.pid.is_some() && it.pid == self.window.pid
                || self.scope.windows.iter().any(|own| own.id == it.id)
        };
        // An open menu takes the keyboard without becoming the active window.
        let menu = stack.iter().find(|it| it.kind == WindowKind::Menu && !it.hidden);
        match menu.or_else(|| stack.iter().find(|it| it.active)) {
            Some(holder) if holder.id == self.window.id => Ok(()),
            Some(holder) if is_of_app(holder) && (self.follows_app || menu.is_some()) => Ok(()),
            holder => Err(holder.map(|it| it.title.clone())),
        }
    }

    async fn ensure_window_has_focus(&self) -> Result<()> {
        let mut backoff = Backoff::new(self.call, self.call.deadline.capped(HANDOVER));
        loop {
            match self.holder_in(&self.call.screen.windows().await?) {
                Ok(()) => return Ok(()),
                Err(None) if backoff.sleep().await => {}
                Err(None) => return Err(lost("no window has the keyboard focus".into())),
                Err(Some(title)) => {
                    return Err(lost(format!("the window {title:?} has the keyboard focus")));
                }
            }
        }
    }

    /// Whether the witness's engine says that its element has lost the focus.
    async fn element_has_lost_focus(&self) -> Result<bool> {
        let FocusWitness::Engine(element) = &self.witness else { return Ok(false) };
        let Some(owner) = self.call.engines.owner_of(element) else { return Ok(false) };
        match owner.has_focus(self.scope, element, self.call.deadline).await {
            Ok(has_it) => Ok(has_it == Some(false)),
            Err(error) if error.code == ErrorCode::StaleRef => Ok(true),
            Err(error) => Err(error.into()),
        }
    }

    /// Fails unless the next key would reach the target. `may_leave` says that the last key was one
    /// that moves the focus on purpose, after which keys follow it within the app.
    async fn ensure_focus(&mut self, may_leave: bool) -> Result<()> {
        self.call.screen.ping(self.window, self.call.deadline).await?;
        let has_left = self.element_has_lost_focus().await?;
        if may_leave && (has_left || !matches!(self.witness, FocusWitness::Engine(_))) {
            (self.witness, self.follows_app) = (FocusWitness::None, true);
        }
        self.ensure_window_has_focus().await?;
        if has_left && !may_leave {
            return Err(lost("the keyboard focus has moved to another element".into()));
        }
        Ok(())
    }

    /// Presses `chord`, which is meant to leave the focus where it is.
    pub(super) async fn chord(&mut self, chord: Chord) -> Result<()> {
        self.ensure_focus(false).await?;
        self.call.screen.send(self.guard, Input::Chord(chord)).await
    }

    /// Presses `chord` so many times, with a check before each few.
    pub(super) async fn repeat(&mut self, chord: Chord, times: usize) -> Result<()> {
        for pressed in 0..times {
            if pressed % PIECE == 0 {
                self.ensure_focus(false).await?;
            }
            self.call.screen.send(self.guard, Input::Chord(chord)).await?;
        }
        Ok(())
    }

    /// Lets later keys follow the focus within the app.
    pub(super) fn release(&mut self) {
        (self.witness, self.follows_app) = (FocusWitness::None, true);
    }

    /// Gives an app that no engine can vouch for the time to act on the text, before a key commits it.
    pub(super) async fn let_text_arrive(&self) -> Result<()> {
        if !matches!(self.witness, FocusWitness::Engine(_)) {
            wait_for_app(self.call, self.scope).await;
            locate::catch_up(self.call, Engine::Tree, self.scope, self.call.deadline).await;
            locate::until_still(self.call, self.window.bounds, self.call.deadline).await?;
        }
        Ok(())
    }

    /// Fails if the window has changed since `before`, and the painted field has not.
    async fn ensure_echoed(&mut self, field: Rect, before: &Capture) -> Result<()> {
        let mut backoff = Backoff::new(self.call, self.call.deadline.share(50).capped(ECHO));
        loop {
            let now = self.call.screen.capture(before.area).await?;
            if !now.same_within(before, field) {
                return Ok(());
            } else if backoff.sleep().await {
                continue;
            } else if !Tiles::differing(before, &now).is_empty() {
                return Err(lost("the text shows somewhere else than in the field".into()));
            }
            // A full password field shows nothing new, and nothing else has taken the text.
            self.witness = FocusWitness::None;
            return Ok(());
        }
    }

    async fn send_pieces(
        &mut self,
        text: &[char],
        is_secret: bool,
        sent: &mut usize,
    ) -> Result<()> {
        let (call, mut pace, mut may_leave) = (self.call, Duration::ZERO, false);
        while *sent < text.len() {
            let (rest, began) = (&text[*sent..], Instant::now());
            let length = piece_length(rest, *sent, is_secret, pace, call.deadline.remaining());
            let piece: String = rest[..length].iter().collect();
            let moves_focus = piece.ends_with(['\n', '\t']);
            // The last line of a long text matters most, and the others get the pause if time allows.
            let lines = rest.iter().filter(|c| matches!(c, '\n' | '\t')).take(1000).count() as u32;
            if moves_focus && *sent > 0 && call.deadline.remaining() > ECHO * lines {
                self.let_text_arrive().await?;
            }
            self.ensure_focus(may_leave).await?;
            let echo = match self.witness {
                FocusWitness::Pixels(field) if !moves_focus && !piece.trim().is_empty() => {
                    Some((field, call.screen.capture(self.window.bounds).await?))
                }
                _ => None,
            };
            pace = began.elapsed();
            call.screen.send(self.guard, Input::Text(piece)).await?;
            *sent += length;
            may_leave = moves_focus;
            if let Some((field, before)) = echo {
                self.ensure_echoed(field, &before).await?;
            }
        }
        Ok(())
    }

    /// Types `text`. A failure says how much of it was sent.
    pub(super) async fn text(&mut self, text: &str, is_secret: bool) -> Result<()> {
        if !self.call.screen.can_type(text).await? {
            let why = "the keyboard layout lacks a character of the text, and this desktop would \
                drop it, so nothing was typed; use paste, or switch the layout";
            return Err(Failure::new(ErrorCode::Unsupported, why));
        }
        let reservation = self.call.screen.reserve_keys(self.guard, text).await?;
        let (characters, mut sent): (Vec<_>, _) = (text.chars().collect(), 0);
        let result = self.send_pieces(&characters, is_secret, &mut sent).await;
        self.call
            .screen
            .run(move |_| {
                drop(reservation);
                Ok(())
            })
            .await?;
        result.map_err(|failure| {
            let all = characters.len();
            let message = format!("{}; {sent} of {all} characters were sent", failure.message);
            Failure { message, ..failure }
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pieces_start_single_stop_at_enter_and_grow_only_when_time_is_short() {
        let (text, pace): (Vec<_>, _) =
            ("x".repeat(4000).chars().collect(), Duration::from_millis(20));
        let length = |text: &[char], sent, is_secret, seconds| {
            piece_length(text, sent, is_secret, pace, Duration::from_secs(seconds))
        };
        assert_eq!((length(&text, 0, false, 1), length(&text, 50, true, 1)), (1, 1));
        assert_eq!((length(&text, 8, false, 60), length(&text, 8, false, 4)), (PIECE, 40));
        assert_eq!(
            (length(&['a', 'b', '\n'], 8, false, 60), length(&['\n', 'a'], 8, false, 60)),
            (2, 1)
        );
    }
}
