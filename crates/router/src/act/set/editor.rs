//! Code editors, rich editors and chat boxes. Typed keys would be indented, completed or sent, so the
//! text is pasted over all that is there.

use waypost_core::{Chord, Element, Error, ErrorCode, Key, Modifiers, Role, States};

use super::{Setting, Step};
use crate::act::focus::{give_focus, keyboard};
use crate::act::paste::{copy_at_focus, paste_at_focus};
use crate::act::pipeline::Ready;
use crate::act::prove;
use crate::types::{Effect, Reply, Result};

/// Whether `now` is `wanted` as a rich editor gives it back: that parts its paragraphs with blank
/// lines, and keeps runs of spaces with unbreakable ones.
fn has_same_lines(now: &str, wanted: &str) -> bool {
    let lines = |text: &str| -> Vec<_> {
        let lines = text.lines().filter(|it| !it.trim().is_empty());
        lines.map(|it| it.replace('\u{a0}', " ")).collect()
    };
    lines(now) == lines(wanted)
}

impl Setting<'_, '_> {
    pub(super) async fn paste(&mut self, target: Ready, value: &str) -> Result<Step> {
        // Select-all in a paragraph would take its whole document.
        if self.before.role == Role::Text && !self.before.is(States::WEB) {
            return Ok(Step::Declined(target));
        }
        let call = self.transaction.call;
        let (ready, witness) = give_focus(self.transaction, &self.query, target).await?;
        let (control, mut keyboard) = (&ready.control, keyboard(call, &ready, witness));
        keyboard.chord(Chord::select_all()).await?;
        if value.is_empty() {
            keyboard.chord(Chord::plain(Key::Backspace)).await?;
        } else if let Err(failure) = paste_at_focus(call, &ready, &mut keyboard, value).await {
            let did_nothing = failure.code == ErrorCode::Unsupported;
            return if did_nothing { Ok(Step::Declined(ready)) } else { Err(failure) };
        }
        let is_right = |now: &Element| now.value.as_deref() == Some(value);
        let scope = &control.scene().scope;
        let shown = prove::read_back_soon(call, scope, &control.element, is_right).await;
        if shown.as_ref().is_some_and(is_right) {
            return Ok(Step::Proved(ready.reply(call, Effect::Confirmed).await));
        }
        // An editor's field holds only a part of its text, or none. What it copies is the whole.
        keyboard.chord(Chord::select_all()).await?;
        let copied = copy_at_focus(call, &ready, &mut keyboard).await?;
        keyboard.chord(Chord::plain(Key::Right)).await?;
        let now =
            copied.or(shown.and_then(|it| it.value)).unwrap_or_default().replace("\r\n", "\n");
        if now == value {
            return Ok(Step::Proved(ready.reply(call, Effect::Confirmed).await));
        } else if has_same_lines(&now, value) {
            let reply = ready.reply(call, Effect::Changed).await;
            return Ok(Step::Proved(Reply { text: Some(now), ..reply }));
        }
        let mut why = format!("{control} did not take the text, and held {now:?}");
        // With no sign that the paste did anything, Undo might take back an earlier edit.
        if self.before.value.as_ref() != Some(&now) && shares_a_line(&now, value) {
            keyboard.chord(Chord::new(Modifiers::PRIMARY, Key::Char('z'))).await?;
            why.push_str("; Undo was pressed");
        }
        Err(Error::failed(why).into())
    }
}

/// Whether `now` begins as `wanted` does, indentation aside.
fn shares_a_line(now: &str, wanted: &str) -> bool {
    let first = |text: &str| text.trim_start().lines().next().map(str::to_owned);
    first(now)
        .zip(first(wanted))
        .is_some_and(|(now, wanted)| now.starts_with(&wanted) || wanted.starts_with(&now))
}
