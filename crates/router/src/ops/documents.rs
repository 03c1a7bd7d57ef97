//! `select`, and writing to cells and runs of text.

use waypost_core::{
    Action, Button, Error, Input, Key, Modifiers, Performed, Role, Selector, States,
};

use crate::actionability::{Found, Needs};
use crate::call::{Call, run};
use crate::runs::Runs;
use crate::{Effect, Reply, Result, Waypost};

impl Call {
    async fn select_run(&mut self, found: &Found) -> Result<()> {
        self.give_keyboard(&found.scene.scope, found.scene.window(found.element.window)).await?;
        match self.perform(found, Action::Select).await? {
            Performed::Done => Ok(()),
            _ => Err(Error::unsupported(format!(
                "the app does not let {:?} be selected",
                found.element.name
            ))
            .into()),
        }
    }

    async fn select(&mut self, selector: &Selector) -> Result<Reply> {
        self.runs = Runs::Always;
        let mut found = self.acquire(selector, Needs::INVOKE).await?;
        let (role, name) = (found.element.role, found.element.name.clone());
        let mut effect = Effect::Confirmed;
        if found.element.text_range.is_some() {
            self.select_run(&found).await?;
        } else if !matches!(
            role,
            Role::Cell | Role::Row | Role::ListItem | Role::TreeItem | Role::Tab
        ) {
            let why = format!(
                "the {role} {name:?} cannot be selected: only a cell, an item, a tab or text that the accessibility tree holds"
            );
            return Err(Error::unsupported(why).into());
        } else if self.perform(&found, Action::Select).await? != Performed::Done {
            found = self.acquire(selector, Needs::CLICK).await?;
            effect = self.click_found(&found, Button::Left, 1).await?;
            if self
                .refreshed(&found.scene.scope, &found.element)
                .await
                .is_some_and(|now| now.is(States::SELECTED))
            {
                effect = Effect::Confirmed;
            }
        }
        Ok(Reply { effect: Some(effect), ..self.reply_about(&found) })
    }

    /// Puts `text` in place of a run of text, and reads its holder back.
    pub(crate) async fn replace_run(&mut self, found: &Found, text: &str) -> Result<Reply> {
        let element = &found.element;
        let holder = element.parent.and_then(|parent| found.scene.elements.get(parent));
        let Some(holder) = holder.filter(|_| element.is(States::EDITABLE)) else {
            return Err(Error::unsupported(format!(
                "the text {:?} cannot be edited",
                element.name
            ))
            .into());
        };
        let scope = &found.scene.scope;
        let old = self.refreshed(scope, holder).await.and_then(|now| now.value);
        let expected = old.as_deref().zip(element.text_range.as_ref()).and_then(|(old, run)| {
            let (start, _) = old.match_indices(&run.text).nth(run.earlier)?;
            Some(format!("{}{text}{}", &old[..start], &old[start + run.text.len()..]))
        });
        let before = self.before(&found.scene, false).await;
        if self.perform(found, Action::SetValue(text.into())).await? == Performed::Declined {
            self.select_run(found).await?;
            match text {
                "" => self.chord(Modifiers::empty(), Key::Backspace).await?,
                _ => self.send(Input::Text(text.into())).await?,
            }
        }
        let now = self.read_back(scope, holder, |now| now.value == expected).await;
        let effect = match now.and_then(|now| now.value) {
            None => self.effect(&before).await,
            now if now == expected => Effect::Confirmed,
            now if now == old => {
                return Err(
                    Error::failed(format!("the text {:?} did not change", element.name)).into()
                );
            }
            Some(_) => Effect::Changed,
        };
        Ok(Reply { effect: Some(effect), ..self.reply_about(found) })
    }

    /// Types `text` over a cell as a spreadsheet's user would, and reads it back.
    pub(crate) async fn fill_cell(&mut self, found: &Found, text: &str) -> Result<Reply> {
        let (scope, element) = (&found.scene.scope, &found.element);
        if text.contains(['\n', '\t']) {
            return Err(Error::invalid("a line break or tab would leave the cell").into());
        }
        self.give_keyboard(scope, found.scene.window(element.window)).await?;
        let old = self.value_of(found).await;
        if self.perform(found, Action::Select).await? != Performed::Done {
            self.click_found(found, Button::Left, 1).await?;
            let chosen = |now: &waypost_core::Element| now.is(States::SELECTED | States::FOCUSED);
            if !self.read_back(scope, element, chosen).await.is_some_and(|now| chosen(&now)) {
                return Err(
                    Error::failed("the cell did not take the cursor; nothing was typed").into()
                );
            }
        }
        let before = self.before(&found.scene, false).await;
        self.send(Input::Text(text.into())).await?;
        // This empties the cell or, after text, drops what the sheet has offered to complete it with.
        self.chord(Modifiers::empty(), Key::Delete).await?;
        // LibreOffice 7 reports an emptied cell's old text until the cursor leaves it.
        self.chord(Modifiers::empty(), if text.is_empty() { Key::Down } else { Key::Enter })
            .await?;
        // A formula or a formatted number reads back as something else, perhaps as it did before.
        let shown_as_typed = !text.starts_with('=') && text.parse::<f64>().is_err();
        let now = self
            .read_back(scope, element, |now| now.value.as_deref() == Some(text) || now.value != old)
            .await;
        match now.and_then(|now| now.value) {
            Some(now) if !shown_as_typed && now != text && Some(&now) == old.as_ref() => {
                Ok(Reply {
                    effect: Some(Effect::NoneSeen),
                    text: Some(now),
                    ..self.reply_about(found)
                })
            }
            now => self.judge_filling(found, &before, (old, now), |now| now == text).await,
        }
    }
}

impl Waypost {
    /// Selects a cell, a list's item, a tab, or some words of a text, and reads the selection back.
    pub async fn select(&self, selector: &str) -> Result<Reply> {
        let selector = Selector::parse(selector)?;
        run!(self, |call| call.select(&selector).await)
    }
}
