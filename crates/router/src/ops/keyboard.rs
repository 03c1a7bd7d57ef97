//! `type` and `press`.

use waypost_core::{
    Action, Button, Chord, Element, Error, ErrorCode, Hints, Input, Key, Modifiers, Performed,
    Role, Scope, Selector, States, Window, WindowKind, parse_keys,
};

use crate::actionability::{Found, Needs};
use crate::call::{Call, run};
use crate::verify::Before;
use crate::{Effect, Failure, Reply, Result, Waypost};

/// The most characters that one call types or sets.
const MAX_TEXT: usize = 100_000;

/// `text` with its line ends as `\n`, if it can be typed.
pub fn typable(text: &str) -> Result<String> {
    if text.chars().count() > MAX_TEXT {
        return Err(Error::invalid(format!("the text is longer than {MAX_TEXT} characters")).into());
    }
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    match text.chars().find(|&c| c.is_control() && c != '\n' && c != '\t') {
        Some(control) => Err(Error::invalid(format!(
            "the text holds the control character {control:?}; use press for keys"
        ))
        .into()),
        None => Ok(text),
    }
}

impl Call {
    /// Gives `window` the keyboard, unless a menu holds it.
    pub(crate) async fn give_keyboard(&mut self, scope: &Scope, window: &Window) -> Result<()> {
        let stack = self.desktop(|desktop| desktop.windows()).await?;
        let has_it = stack.iter().any(|now| now.id == window.id && now.active);
        let unfocusable = matches!(window.kind, WindowKind::Popup)
            || scope.windows.iter().any(|window| window.kind == WindowKind::Menu);
        if has_it || unfocusable { Ok(()) } else { self.raise(window).await }
    }

    pub(crate) async fn chord(&mut self, modifiers: Modifiers, key: Key) -> Result<()> {
        self.send(Input::Chord(Chord::new(modifiers, key))).await
    }

    /// Puts the caret in the element: at its end, or with all its text selected.
    async fn enter(&mut self, found: &Found, append: bool) -> Result<()> {
        let element = &found.element;
        let click =
            |count| Input::Click { at: element.bounds.center(), button: Button::Left, count };
        let is_field = element.is(States::EDITABLE) || element.role.takes_value();
        if matches!(element.role, Role::Window | Role::Dialog) {
            return Ok(());
        } else if element.source.reads_pixels() && is_field {
            // Ctrl+A means "line start" in Tk and others; three clicks select a line everywhere.
            self.send(click(if append { 1 } else { 3 })).await?;
            return if append { self.chord(Modifiers::empty(), Key::End).await } else { Ok(()) };
        } else if !is_field
            || element.role == Role::Cell
            || self.perform(found, Action::Focus).await? != Performed::Done
        {
            self.send(click(1)).await?;
        }
        match element.role {
            _ if !is_field || matches!(element.role, Role::Cell | Role::Terminal) => Ok(()),
            _ if append && cfg!(target_os = "macos") => {
                self.chord(Modifiers::META, Key::Down).await
            }
            // Select-all in a paragraph would take its whole document.
            Role::Text if append => self.chord(Modifiers::empty(), Key::End).await,
            Role::Text if !element.is(States::WEB) => {
                match self.perform(found, Action::SetValue(String::new())).await? {
                    Performed::Declined => Err(Error::unsupported(
                        "this paragraph cannot be replaced; append to it instead",
                    )
                    .into()),
                    _ => Ok(()),
                }
            }
            _ if append => {
                self.chord(
                    if element.is(States::MULTILINE) {
                        Modifiers::CTRL
                    } else {
                        Modifiers::empty()
                    },
                    Key::End,
                )
                .await
            }
            _ => self.chord(Modifiers::PRIMARY, Key::Char('a')).await,
        }
    }

    /// The reply after the element, which held `old`, was made to hold what `expected` accepts.
    pub(crate) async fn filled(
        &mut self,
        found: &Found,
        before: &Before,
        old: Option<String>,
        expected: impl Fn(&str) -> bool,
    ) -> Result<Reply> {
        let holds = |now: &Element| now.value.as_deref().is_some_and(&expected);
        let now = match old {
            Some(_) => self
                .read_back(&found.scene.scope, &found.element, holds)
                .await
                .and_then(|now| now.value),
            None => None,
        };
        self.judge_filling(found, before, (old, now), expected).await
    }

    /// The reply about an element that held `old` and holds `now`, where those could be read.
    pub(crate) async fn judge_filling(
        &mut self,
        found: &Found,
        before: &Before,
        (old, now): (Option<String>, Option<String>),
        expected: impl Fn(&str) -> bool,
    ) -> Result<Reply> {
        let (effect, text) = match now {
            Some(now) if expected(&now) => (Effect::Confirmed, None),
            Some(now) if Some(&now) == old.as_ref() => {
                let message = format!(
                    "the {} {:?} did not take the text, and still holds {now:?}",
                    found.element.role, found.element.name
                );
                return Err(Failure::new(ErrorCode::EngineFailed, message));
            }
            Some(now) => (Effect::Changed, Some(now)),
            None => (self.effect(before).await, None),
        };
        Ok(Reply { effect: Some(effect), text, ..self.reply_about(found) })
    }

    /// The element's whole value, where it can be read back.
    pub(crate) async fn value_of(&self, found: &Found) -> Option<String> {
        let readable = !found.element.is(States::PASSWORD) && found.element.role != Role::Terminal;
        self.refreshed(&found.scene.scope, &found.element)
            .await
            .and_then(|now| now.value)
            .filter(|_| readable)
    }

    pub(crate) async fn type_into(
        &mut self,
        found: &Found,
        text: &str,
        append: bool,
    ) -> Result<Reply> {
        let element = &found.element;
        if let Some(run) = &element.text_range {
            return self
                .replace_run(found, &format!("{}{text}", if append { &run.text } else { "" }))
                .await;
        }
        let surface = element.role.is_generic()
            || matches!(element.role, Role::Terminal | Role::Cell | Role::Table | Role::Image);
        let painted = element.source.reads_pixels() && !element.role.is_control();
        if !(element.is(States::EDITABLE)
            || element.role.takes_value() && element.role != Role::Slider
            || surface
            || painted)
        {
            return Err(Error::unsupported(format!(
                "the {} {:?} takes no text",
                element.role, element.name
            ))
            .into());
        }
        self.give_keyboard(&found.scene.scope, found.scene.window(element.window)).await?;
        // Enter and Tab may submit the form or leave the field, so its value then proves nothing.
        let leaves = text.contains('\t')
            || text.contains('\n')
                && !(element.is(States::MULTILINE) && element.role == Role::Textbox);
        let old = self.value_of(found).await.filter(|_| !leaves);
        self.enter(found, append).await?;
        let before = self.before(&found.scene, false).await;
        if text.is_empty()
            && !append
            && (element.role.takes_value() || element.is(States::EDITABLE))
            && element.role != Role::Text
        {
            self.chord(Modifiers::empty(), Key::Backspace).await?;
        }
        self.send(Input::Text(text.into())).await?;
        let expected = format!("{}{text}", old.as_deref().filter(|_| append).unwrap_or_default());
        self.filled(found, &before, old, |now| now == expected).await
    }

    pub(crate) async fn press(&mut self, chords: Vec<Chord>) -> Result<Reply> {
        self.come_forward().await?;
        let scene = self.survey(&Hints::default()).await?;
        let active = scene
            .scope
            .windows
            .iter()
            .find(|window| window.active && !scene.aside.contains(&window.id));
        let window =
            scene.blocker().map(|(_, window)| window).or(active).unwrap_or(&scene.scope.window);
        self.give_keyboard(&scene.scope, window).await?;
        let before = self.before(&scene, false).await;
        for chord in chords {
            self.send(Input::Chord(chord)).await?;
        }
        Ok(Reply { effect: Some(self.effect(&before).await), ..self.reply() })
    }
}

impl Waypost {
    async fn write(&self, selector: &str, text: &str, append: bool) -> Result<Reply> {
        let (selector, text) = (Selector::parse(selector)?, typable(text)?);
        run!(self, |call| {
            let found = call.acquire(&selector, Needs::FILL).await?;
            call.type_into(&found, &text, append).await
        })
    }

    /// Types `text` into a field in place of what it holds. `role:window` types wherever the
    /// window's focus is.
    pub async fn type_text(&self, selector: &str, text: &str) -> Result<Reply> {
        self.write(selector, text, false).await
    }

    /// Types `text` at the end of a field.
    pub async fn append_text(&self, selector: &str, text: &str) -> Result<Reply> {
        self.write(selector, text, true).await
    }

    /// Presses keys in the window: `ctrl+s`, `Enter`, or several with spaces between.
    pub async fn press(&self, keys: &str) -> Result<Reply> {
        let chords = parse_keys(keys)?;
        run!(self, |call| call.press(chords).await)
    }
}
