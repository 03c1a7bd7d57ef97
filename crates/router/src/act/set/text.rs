//! What a one-line field needs once its text is in: no completion added, and a reason to commit.

use waypost_core::{Action, Chord, Engine, Key, Role, States};

use super::Setting;
use super::means::aria;
use crate::act::focus::{ask_for_focus, has_focus, keyboard};
use crate::act::keyboard::FocusWitness;
use crate::act::pipeline::Ready;
use crate::act::prove;
use crate::act::typing::drop_completion;
use crate::types::Result;

impl Setting<'_, '_> {
    /// Takes the focus off the control, with no key. Says whether there was anywhere to put it.
    pub(super) async fn leave(&self, ready: &Ready) -> Result<bool> {
        let (call, control, scene) = (self.transaction.call, &ready.control, ready.control.scene());
        // A field of a page may open a picker when it gets the focus, whereas the page does nothing.
        let elsewhere = if control.element.is(States::WEB) {
            scene.ancestors(control.hit.index).find(|it| it.role == Role::Document)
        } else {
            self.focused
                .as_ref()
                .filter(|it| it.handle != control.element.handle && it.role != Role::Cell)
        };
        let Some((other, owner)) = elsewhere.and_then(|it| Some((it, call.engines.owner_of(it)?)))
        else {
            return Ok(false);
        };
        crate::locate::catch_up(call, other.source, &scene.scope, call.deadline).await;
        Ok(owner.perform(&scene.scope, other, &Action::Focus, call.deadline).await.is_ok())
    }

    /// Leaves the field and comes back, since many commit their text only then. A field that had the
    /// focus already may be a palette or an editor in place, which leaving would close; so would a
    /// search field's suggestions.
    pub(super) async fn commit_by_leaving(&self, ready: &Ready) -> Result<()> {
        let before = &self.before;
        let suggests = aria(before, "autocomplete").is_some()
            || before.attribute("class").is_some_and(|it| it.contains("autocomplete"))
            || ["type", "text-input-type"]
                .iter()
                .any(|key| before.attribute(key) == Some("search"));
        let is_plain = before.role == Role::Textbox && !before.is(States::FOCUSED) && !suggests;
        let is_number = before.role == Role::SpinButton && before.is(States::WEB);
        if before.is(States::EDITABLE) && (is_plain || is_number) && self.leave(ready).await? {
            // Some pages cannot take the focus from their field, except by a key.
            let call = self.transaction.call;
            let is_tree = before.is(States::WEB) && before.source == Engine::Tree;
            if is_tree
                && !before.is(States::MULTILINE)
                && matches!(has_focus(call, ready).await, Ok(Some(true)))
            {
                let witness = FocusWitness::Engine(ready.control.element.clone().into());
                keyboard(call, ready, witness).chord(Chord::plain(Key::Tab)).await?;
                prove::wait_for_app(call, &ready.control.scene().scope).await;
            }
            // Leaving may have made the app draw it anew, which the proof will show.
            let _ = ask_for_focus(call, ready).await;
        }
        Ok(())
    }

    pub(super) async fn finish_typing(&self, ready: &Ready, text: &str) -> Result<()> {
        drop_completion(self.transaction.call, ready, text).await?;
        self.commit_by_leaving(ready).await
    }
}
