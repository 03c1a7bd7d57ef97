//! The methods that act.

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use waypost_core::{Error, Selector, parse_keys};

use super::Waypost;
use crate::act::{self, Place, Transaction, typable};
use crate::runtime::bounded;
use crate::types::{Aim, Click, Direction, Open, Reply, Result};

const MAX_NOTCHES: u32 = 1000;

/// The notches to the right and down.
fn turn(direction: Direction, notches: u32) -> Result<(i32, i32)> {
    if !(1..=MAX_NOTCHES).contains(&notches) {
        let why = format!("a scroll is 1 to {MAX_NOTCHES} notches, not {notches}");
        return Err(Error::invalid(why).into());
    }
    let notches = notches as i32;
    Ok(match direction {
        Direction::Up => (0, -notches),
        Direction::Down => (0, notches),
        Direction::Left => (-notches, 0),
        Direction::Right => (notches, 0),
    })
}

impl Waypost {
    /// Runs `action` as one transaction, under the call's deadline.
    async fn act(
        &self,
        action: impl for<'a> FnOnce(&'a mut Transaction<'_>) -> BoxFuture<'a, Result<Reply>>,
    ) -> Result<Reply> {
        let call = self.begin().await?;
        let mut transaction = Transaction::new(&call);
        let result = bounded(call.deadline, action(&mut transaction)).await;
        transaction.finish(result).await
    }

    /// Waits until the element is unique, visible, stable, enabled and not covered, and clicks it.
    pub async fn click(&self, click: impl Into<Click>) -> Result<Reply> {
        let Click { aim, button, count } = click.into();
        let place = Place::parse(aim)?;
        if !(1..=3).contains(&count) {
            return Err(Error::invalid(format!("a click's count is 1 to 3, not {count}")).into());
        }
        self.act(|it| act::click(it, place, button, count).boxed()).await
    }

    /// Runs the element's own action, which reaches an item of a closed menu too. An element
    /// without one is clicked.
    pub async fn invoke(&self, selector: &str) -> Result<Reply> {
        let selector = Selector::parse(selector)?;
        self.act(|it| act::invoke(it, selector).boxed()).await
    }

    /// Moves the pointer there.
    pub async fn hover(&self, aim: impl Into<Aim>) -> Result<Reply> {
        let place = Place::parse(aim.into())?;
        self.act(|it| act::hover(it, place).boxed()).await
    }

    /// Turns the wheel by `notches` there; `role:window` aims at the middle of the window.
    pub async fn scroll(
        &self,
        aim: impl Into<Aim>,
        direction: Direction,
        notches: u32,
    ) -> Result<Reply> {
        let place = Place::parse(aim.into())?;
        let (dx, dy) = turn(direction, notches)?;
        self.act(|it| act::scroll(it, place, dx, dy).boxed()).await
    }

    /// Scrolls there until a match of `until` is in view, and gives that as [`Reply::element`]. At
    /// the end of the list it fails with `not_found`. Each step moves less than the view, and at
    /// most `notches` if that is given.
    pub async fn scroll_until(
        &self,
        aim: impl Into<Aim>,
        direction: Direction,
        until: &str,
        notches: Option<u32>,
    ) -> Result<Reply> {
        let (place, until) = (Place::parse(aim.into())?, Selector::parse(until)?);
        let (dx, dy) = turn(direction, notches.unwrap_or(MAX_NOTCHES))?;
        let (way, most) = ((dx.signum(), dy.signum()), (dx + dy).unsigned_abs() as usize);
        self.act(|it| act::scroll_until(it, place, way, most, until).boxed()).await
    }

    /// Drags with the left button. Both ends are checked before it is pressed.
    pub async fn drag(&self, from: impl Into<Aim>, to: impl Into<Aim>) -> Result<Reply> {
        let (from, to) = (Place::parse(from.into())?, Place::parse(to.into())?);
        self.act(|it| act::drag(it, from, to).boxed()).await
    }

    async fn write(&self, selector: &str, text: &str, append: bool) -> Result<Reply> {
        let (selector, text) = (Selector::parse(selector)?, typable(text)?);
        self.act(|it| async move { act::type_text(it, selector, &text, append).await }.boxed())
            .await
    }

    /// Types `text` into a field in place of what it holds, and stops if the field loses the focus.
    /// `role:window` types wherever the window's focus is.
    pub async fn type_text(&self, selector: &str, text: &str) -> Result<Reply> {
        self.write(selector, text, false).await
    }

    /// Types `text` at the end of a field.
    pub async fn append_text(&self, selector: &str, text: &str) -> Result<Reply> {
        self.write(selector, text, true).await
    }

    /// Pastes `text` at the caret of a field that has the focus, or else at its end. The clipboard
    /// is put back afterwards. A password field gets keys instead.
    pub async fn paste(&self, selector: &str, text: &str) -> Result<Reply> {
        let (selector, text) = (Selector::parse(selector)?, typable(text)?);
        if text.is_empty() {
            return Err(Error::invalid("there is no text to paste").into());
        }
        self.act(|it| async move { act::paste(it, selector, &text).await }.boxed()).await
    }

    /// Presses keys in the window: `ctrl+s`, `Enter`, or several with spaces between.
    pub async fn press(&self, keys: &str) -> Result<Reply> {
        let chords = parse_keys(keys)?;
        self.act(|it| async move { act::press(it, &chords).await }.boxed()).await
    }

    /// Gives the element the keyboard focus, and presses keys as [`Waypost::press`] does.
    pub async fn press_in(&self, selector: &str, keys: &str) -> Result<Reply> {
        let (selector, chords) = (Selector::parse(selector)?, parse_keys(keys)?);
        self.act(|it| async move { act::press_in(it, selector, &chords).await }.boxed()).await
    }

    /// Sets a field's text, a slider's number, a list's option or a check box's `true` or `false`.
    /// It fails unless the app then holds the value.
    pub async fn set(&self, selector: &str, value: &str) -> Result<Reply> {
        let (selector, value) = (Selector::parse(selector)?, typable(value)?);
        self.act(|it| async move { act::set(it, selector, &value).await }.boxed()).await
    }

    /// Selects a cell, a list's item, a tab, or some words of a text, and reads the selection back.
    pub async fn select(&self, selector: &str) -> Result<Reply> {
        let selector = Selector::parse(selector)?;
        self.act(|it| act::select(it, selector).boxed()).await
    }

    /// Starts an app, or opens a file or address, and gives its window in [`Reply::window`].
    pub async fn open(&self, open: impl Into<Open>) -> Result<Reply> {
        let (open, call) = (open.into(), self.begin().await?);
        bounded(call.deadline, act::open(&call, open)).await
    }
}

/// Where a click on `selector` would go. It may raise the window and scroll, but it does not put
/// the pointer there. It waits for a window that is loading, but not for an element to appear.
pub async fn rehearse(waypost: &Waypost, selector: &str) -> Result<Reply> {
    let selector = Selector::parse(selector)?;
    waypost.act(|it| act::rehearse(it, selector).boxed()).await
}
