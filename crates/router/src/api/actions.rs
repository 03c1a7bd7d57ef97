//! The methods that act.

use std::path::Path;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use waypost_core::{Error, Selector, parse_keys};

use super::Waypost;
use crate::act::{self, Place, Transaction, typable};
use crate::types::{Aim, Click, Direction, Open, Point, Reply, Result, WindowAction};

const MAX_NOTCHES: u32 = 1000;
const LONGEST_PATH: usize = 1000;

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
        let result = call.stoppable(action(&mut transaction)).await;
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
        self.drag_through(from, &[], to).await
    }

    /// Drags as [`Waypost::drag`] does, by way of the points of `path`.
    pub async fn drag_through(
        &self,
        from: impl Into<Aim>,
        path: &[Point],
        to: impl Into<Aim>,
    ) -> Result<Reply> {
        let (from, path, to) =
            (Place::parse(from.into())?, path.to_vec(), Place::parse(to.into())?);
        if path.len() > LONGEST_PATH {
            return Err(
                Error::invalid(format!("a drag's path has at most {LONGEST_PATH} points")).into()
            );
        }
        self.act(|it| act::drag(it, from, path, to).boxed()).await
    }

    /// Opens each menu along a path such as `File > Export`, and clicks its last item. If an item
    /// is missing, the menus are closed again.
    pub async fn menu(&self, path: &str) -> Result<Reply> {
        let path = act::menu_path(path)?;
        self.act(|it| act::menu(it, path).boxed()).await
    }

    /// Hands `files` to a file field, or to the file chooser that a click on the element opens.
    pub async fn upload(&self, selector: &str, files: &[impl AsRef<Path> + Sync]) -> Result<Reply> {
        let (selector, files) = (Selector::parse(selector)?, act::uploadable(files)?);
        self.act(|it| act::upload(it, selector, files).boxed()).await
    }

    /// Takes a browser's tab to an address, or `back`, `forward` or `reload`, and waits for the
    /// page. Its address is in [`Reply::text`].
    pub async fn navigate(&self, to: &str) -> Result<Reply> {
        let to = act::Destination::parse(to)?;
        self.act(|it| act::navigate(it, to).boxed()).await
    }

    /// Focuses, moves, resizes or closes the window, and gives it as it then is in [`Reply::window`].
    pub async fn window(&self, action: WindowAction) -> Result<Reply> {
        if matches!(action, WindowAction::Resize(0, _) | WindowAction::Resize(_, 0)) {
            return Err(Error::invalid("a window's width and height are at least 1").into());
        }
        let call = self.begin().await?;
        call.stoppable(act::window(&call, action)).await
    }

    async fn write(&self, selector: &str, text: &str, append: bool) -> Result<Reply> {
        let (selector, text) = (Selector::parse(selector)?, typable(text)?);
        self.typing(&text)
            .act(|it| async move { act::type_text(it, selector, &text, append).await }.boxed())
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
        self.typing(&value)
            .act(|it| async move { act::set(it, selector, &value).await }.boxed())
            .await
    }

    /// Selects a cell, a list's item, a tab, or some words of a text, and reads the selection back.
    pub async fn select(&self, selector: &str) -> Result<Reply> {
        let selector = Selector::parse(selector)?;
        self.act(|it| act::select(it, selector).boxed()).await
    }

    /// Starts an app, or opens a file or address, and gives its window in [`Reply::window`].
    pub async fn open(&self, open: impl Into<Open>) -> Result<Reply> {
        let (open, call) = (open.into(), self.begin().await?);
        call.stoppable(act::open(&call, open)).await
    }
}

/// Types wherever the window's focus is, and touches nothing else.
pub async fn type_at_focus(waypost: &Waypost, text: &str) -> Result<Reply> {
    let text = typable(text)?;
    waypost
        .typing(&text)
        .act(|it| async move { act::type_at_window(it, &text).await }.boxed())
        .await
}

/// Where a click on `selector` would go. It may raise the window and scroll, but it does not put
/// the pointer there. It waits for a window that is loading, but not for an element to appear.
pub async fn rehearse(waypost: &Waypost, selector: &str) -> Result<Reply> {
    let selector = Selector::parse(selector)?;
    waypost.act(|it| act::rehearse(it, selector).boxed()).await
}
