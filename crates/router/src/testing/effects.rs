//! `changed` means that the action changed something, and `confirmed` that a dialog has closed.

use waypost_core::{Rect, Role, WindowKind};

use super::Rig;
use super::world::{Trigger, World, slot};
use crate::{ChangeKind, Effect, ErrorCode, Target};

async fn effect_of_click(build: impl FnOnce(&mut World)) -> Effect {
    let rig = Rig::new(|world| {
        world.add(Role::Button, "Go", slot(0, 0));
        world.add(Role::Text, "Status", slot(2, 5));
        build(world);
    });
    let effect = rig.waypost.click("Go").await.unwrap().effect.unwrap();
    assert_eq!(rig.log(), ["click Go"]);
    effect
}

#[tokio::test(start_paused = true)]
async fn what_would_have_happened_anyway_is_no_effect() {
    let counter = |ms, text: fn(u32) -> String| {
        move |world: &mut World| {
            let mut count = 0;
            world.widget("Status").name = text(0);
            world.every(ms, move |world| {
                count += 1;
                world.widget("Status").name = text(count);
            });
        }
    };
    let scrolling = |world: &mut World| world.widget("Go").place = slot(0, 40);
    let spinner = |world: &mut World| world.every(16, |world| world.widget("Status").tint += 1);
    let hover = |world: &mut World| {
        world.on(Trigger::PointerMoves, |world| world.widget("Status").tint = 7)
    };
    let notification = |world: &mut World| {
        world.after(200, |world| {
            world.open(2, "Other", WindowKind::Popup, Rect::new(200, 100, 250, 150))
        });
    };
    let tab_status = |world: &mut World| {
        world.add(Role::Tab, "Inbox", slot(1, 3));
        world.after(400, |world| world.widget("Inbox").name = "Inbox - 23 MB".into());
    };
    assert_eq!(effect_of_click(tab_status).await, Effect::NoneSeen);
    assert_eq!(effect_of_click(scrolling).await, Effect::NoneSeen);
    assert_eq!(effect_of_click(spinner).await, Effect::NoneSeen);
    assert_eq!(effect_of_click(hover).await, Effect::NoneSeen);
    assert_eq!(effect_of_click(notification).await, Effect::NoneSeen);
    assert_eq!(effect_of_click(counter(60, |it| format!("12:{it:02}"))).await, Effect::NoneSeen);
    assert_eq!(effect_of_click(counter(500, |it| format!("Up {it} s"))).await, Effect::NoneSeen);
}

#[tokio::test(start_paused = true)]
async fn an_effect_is_seen_also_when_it_is_late_small_or_only_painted() {
    for (has_tree, delay, text) in [
        (true, 0, "Saved"),
        (true, 800, "Saved"),
        (true, 400, "Status 2"),
        (false, 0, "Saved"),
        (false, 600, "Saved"),
    ] {
        let effect = effect_of_click(|world| {
            world.has_tree = has_tree;
            world.on_input("click Go", move |world| {
                world.after(delay, move |world| world.widget("Status").name = text.into())
            });
        });
        assert_eq!(effect.await, Effect::Changed, "{text} after {delay} ms");
    }
}

fn dialog(closes: bool) -> Rig {
    Rig::new(|world| {
        world.add(Role::Button, "Remove", slot(0, 0));
        world.open(2, "Sure?", WindowKind::Dialog, Rect::new(100, 100, 240, 80));
        world.add(Role::Button, "OK", slot(0, 0)).window = 2;
        world.add(Role::Button, "Apply", slot(1, 0)).window = 2;
        if closes {
            world.on_input("click OK", |world| world.after(1200, |world| world.close(2)));
        }
    })
}

#[tokio::test(start_paused = true)]
async fn a_passing_menu_does_not_make_twins_of_a_dialogs_button_and_its_windows() {
    let rig = Rig::new(|world| {
        world.add(Role::Button, "Save", slot(0, 0));
        world.open(2, "Save as", WindowKind::Dialog, Rect::new(100, 100, 240, 80));
        world.windows[0].modal = true;
        world.add(Role::Button, "Save", slot(0, 0)).window = 2;
        world.open(3, "Suggestions", WindowKind::Menu, Rect::new(100, 190, 240, 30));
        world.after(300, |world| world.windows.retain(|it| it.id != 3));
    });
    let clicked = rig.waypost.click("Save").await.unwrap().element.unwrap();
    assert!(Rect::new(100, 100, 240, 80).contains(clicked.point));
}

#[tokio::test(start_paused = true)]
async fn a_dialogs_button_is_proved_by_the_dialog_closing() {
    assert_eq!(dialog(true).waypost.click("OK").await.unwrap().effect, Some(Effect::Confirmed));
    let deaf = dialog(false);
    assert_eq!(deaf.waypost.click("OK").await.unwrap_err().code, ErrorCode::EngineFailed);
    assert_eq!(deaf.waypost.click("Apply").await.unwrap().effect, Some(Effect::NoneSeen));
    assert_eq!(deaf.log(), ["click OK", "click Apply"]);
}

#[tokio::test(start_paused = true)]
async fn a_dialog_that_closes_does_not_take_its_owner_along_in_the_changes() {
    let rig = dialog(true);
    let aimed = rig.waypost.on(Target::new().window("Sure?")).changes(true);
    let changes = aimed.click("OK").await.unwrap().changes.unwrap();
    assert_eq!(
        changes.iter().map(|it| (it.kind, it.name.as_str())).collect::<Vec<_>>(),
        [(ChangeKind::Removed, "Sure?")]
    );
}
