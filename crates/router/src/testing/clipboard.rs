//! The scripted world's clipboard, and the tests of pasting.

use std::time::Duration;

use waypost_core::{Clipboard, ClipboardLoan, Deadline, Result, Role, States};

use super::world::{World, slot};
use super::{Rig, Stage};
use crate::{Effect, ErrorCode};

#[derive(Default)]
pub(super) struct Board {
    pub(super) text: Option<String>,
    /// Every text that Waypost has put there.
    pub(super) offered: Vec<String>,
    pub(super) fetches: usize,
    /// Whether the app ignores the paste key.
    pub(super) is_ignored: bool,
}

impl Clipboard for Stage {
    fn text(&self, _: Deadline) -> Result<Option<String>> {
        Ok(self.asked().clipboard.text.clone())
    }

    fn set_text(&self, text: &str, _: Deadline) -> Result<Vec<String>> {
        let board = &mut self.asked().clipboard;
        board.text = Some(text.into());
        board.offered.push(text.into());
        Ok(Vec::new())
    }

    fn borrow(&self, deadline: Deadline) -> Result<Box<dyn ClipboardLoan>> {
        Ok(Box::new(Loan { stage: self.clone(), saved: self.text(deadline)? }))
    }
}

struct Loan {
    stage: Stage,
    saved: Option<String>,
}

impl ClipboardLoan for Loan {
    fn offer(&mut self, text: &str, deadline: Deadline) -> Result<()> {
        self.stage.set_text(text, deadline).map(drop)
    }

    fn times_fetched(&self) -> Option<usize> {
        Some(self.stage.world().clipboard.fetches)
    }

    fn restore(self: Box<Self>, _: Deadline) -> Result<Vec<String>> {
        self.stage.world().clipboard.text = self.saved;
        Ok(Vec::new())
    }
}

fn form(world: &mut World) {
    world.add(Role::Textbox, "Notes", slot(0, 0)).value = Some("old ".into());
    world.add(Role::Textbox, "Password", slot(0, 1)).states |= States::PASSWORD;
    world.clipboard.text = Some("the user's".into());
}

async fn held(rig: &Rig) -> String {
    rig.waypost.clipboard().await.unwrap().text.unwrap()
}

#[tokio::test(start_paused = true)]
async fn a_paste_is_read_back_and_the_clipboard_is_put_back() {
    let rig = Rig::new(form);
    let reply = rig.waypost.paste("Notes", "new\n\ttext").await.unwrap();
    assert_eq!(reply.effect, Some(Effect::Confirmed));
    assert_eq!(
        (rig.value("Notes"), held(&rig).await),
        ("old new\n\ttext".into(), "the user's".into())
    );
}

#[tokio::test(start_paused = true)]
async fn a_slow_app_gets_the_text_and_not_what_the_user_had_copied() {
    let rig = Rig::new(|world| {
        form(world);
        world.clipboard.is_ignored = true;
        world.on_input("chord Notes +Char('v')", |world| world.after(1200, World::paste));
    });
    rig.waypost.paste("Notes", "new").await.unwrap();
    assert_eq!(rig.value("Notes"), "old new");
}

#[tokio::test(start_paused = true)]
async fn the_clipboard_is_put_back_after_a_failure_and_after_a_cancelled_call() {
    let rig = Rig::new(|world| {
        form(world);
        world.clipboard.is_ignored = true;
    });
    assert_eq!(rig.waypost.paste("Notes", "one").await.unwrap_err().code, ErrorCode::Unsupported);
    assert_eq!(held(&rig).await, "the user's");
    let cancelled = tokio::time::timeout(Duration::from_secs(1), rig.waypost.paste("Notes", "two"));
    assert!(cancelled.await.is_err());
    assert_eq!(held(&rig).await, "the user's");
    assert_eq!(rig.stage.world().clipboard.offered, ["one", "two"]);
}

#[tokio::test(start_paused = true)]
async fn a_password_is_typed_and_never_offered() {
    let rig = Rig::new(form);
    rig.waypost.paste("Password", "hunter2").await.unwrap();
    assert_eq!(rig.value("Password"), "hunter2");
    assert!(rig.stage.world().clipboard.offered.is_empty());
}
