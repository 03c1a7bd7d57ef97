//! Keys go out only while their target has the focus, and in order.

use waypost_core::{Rect, Role, States, WindowKind};

use super::Rig;
use super::world::{APP, World, slot};
use crate::{Effect, ErrorCode};

fn form(world: &mut World) {
    world.add(Role::Textbox, "Password", slot(0, 0)).states |= States::PASSWORD;
    world.add(Role::Textbox, "Chat", slot(0, 1)).value = Some("precious".into());
}

fn keys_to(rig: &Rig, target: &str) -> usize {
    let is_for = |line: &&String| {
        ["key", "chord"].iter().any(|it| line.starts_with(&format!("{it} {target} ")))
    };
    rig.log().iter().filter(is_for).count()
}

#[tokio::test(start_paused = true)]
async fn typing_stops_when_another_app_or_another_field_takes_the_focus() {
    for thief in ["Other", "Chat"] {
        let rig = Rig::new(|world| {
            form(world);
            world.on_input("key Password t", move |world| match thief {
                "Chat" => world.focus_on("Chat"),
                _ => world.open(2, "Other", WindowKind::Normal, Rect::new(380, 0, 90, 90)),
            });
        });
        let failure = rig.waypost.type_text("Password", "hunter2hunter2\n").await.unwrap_err();
        assert_eq!((failure.code, keys_to(&rig, thief)), (ErrorCode::Covered, 0));
        assert!(failure.message.ends_with("4 of 15 characters were sent"), "{failure}");
        assert!(!format!("{failure:?}").contains("hunt"));
    }
}

#[tokio::test(start_paused = true)]
async fn a_field_that_passes_the_focus_on_gets_no_text_and_nor_does_its_heir() {
    let rig = Rig::new(|world| {
        form(world);
        world.on_input("focus Password", |world| world.focus_on("Chat"));
        world.on_input("click Password", |world| world.focus_on("Chat"));
    });
    assert_eq!(rig.waypost.type_text("Password", "42").await.unwrap_err().code, ErrorCode::Covered);
    assert_eq!((keys_to(&rig, "Chat"), rig.value("Chat")), (0, "precious".into()));
}

#[tokio::test(start_paused = true)]
async fn a_tab_in_the_text_takes_the_rest_to_the_next_field() {
    let rig = Rig::new(|world| {
        form(world);
        world.on_input("key Password \\t", |world| world.focus_on("Chat"));
    });
    rig.waypost.type_text("Password", "ab\tcd").await.unwrap();
    assert_eq!((rig.value("Password"), rig.value("Chat")), ("ab".into(), "preciouscd".into()));
}

#[tokio::test(start_paused = true)]
async fn a_long_text_arrives_whole_and_is_confirmed() {
    let (rig, text) = (Rig::new(form), "long text ".repeat(20));
    let reply = rig.waypost.type_text("Chat", &text).await.unwrap();
    assert_eq!((reply.effect, rig.value("Chat")), (Some(Effect::Confirmed), text));
}

#[tokio::test(start_paused = true)]
async fn a_painted_field_is_typed_into_only_if_it_takes_the_focus() {
    let rig = Rig::new(|world| {
        world.has_tree = false;
        for (row, name) in [(0, "Host"), (2, "Proxy")] {
            world.add(Role::Text, name, slot(0, row));
            world.add(Role::Textbox, &format!("{name} field"), slot(1, row));
        }
        world.widget("Proxy field").states |= States::DISABLED;
    });
    rig.waypost.type_text("Host", "example").await.unwrap();
    assert_eq!(rig.waypost.type_text("Proxy", "oops").await.unwrap_err().code, ErrorCode::Disabled);
    assert_eq!((rig.value("Host field"), rig.value("Proxy field")), ("example".into(), "".into()));
}

#[tokio::test(start_paused = true)]
async fn a_chord_waits_for_the_command_before_it() {
    let rig = Rig::new(|world| {
        form(world);
        world.focus_on("Password");
        world.on_input("chord Password +End", |world| {
            world.after(120, |world| {
                world.focus_on("Chat");
                world.add(Role::Text, "At the end", slot(0, 3));
            });
        });
    });
    rig.waypost.press("ctrl+End Enter").await.unwrap();
    assert_eq!(rig.log(), ["chord Password +End", "chord Chat Enter"]);
}

#[tokio::test(start_paused = true)]
async fn chords_follow_the_apps_own_dialog_but_not_another_app() {
    for (title, is_sent) in [("Find", true), ("Other", false)] {
        let rig = Rig::new(|world| {
            world.on_input("chord App", move |world| {
                world.open(2, title, WindowKind::Dialog, Rect::new(60, 60, 200, 100));
            });
        });
        let result = rig.waypost.press("ctrl+f Enter").await;
        assert_eq!((result.is_ok(), keys_to(&rig, title) == 1), (is_sent, is_sent), "{result:?}");
        assert!(result.err().is_none_or(|it| it.message.ends_with("1 of 2 keys were sent")));
    }
}

#[tokio::test(start_paused = true)]
async fn a_read_that_raises_a_window_gives_the_keyboard_back() {
    let rig = Rig::new(|world| {
        world.has_tree = false;
        world.add(Role::Text, "Total", slot(0, 0));
        world.open(2, "Other", WindowKind::Normal, Rect::new(0, 0, 300, 200));
    });
    rig.waypost.find("Total").await.unwrap();
    let windows = rig.stage.world().windows.clone();
    assert_eq!(
        windows.iter().map(|it| (it.id, it.active)).collect::<Vec<_>>(),
        [(APP, false), (2, true)]
    );
}

#[tokio::test(start_paused = true)]
async fn the_window_stands_for_the_focus_in_its_modal_dialog() {
    let rig = Rig::new(|world| {
        form(world);
        world.open(2, "Rename", WindowKind::Dialog, Rect::new(100, 100, 240, 80));
        world.windows.iter_mut().for_each(|it| it.modal = it.id == 2);
        world.add(Role::Textbox, "Name", slot(0, 0)).window = 2;
        world.focus_on("Name");
    });
    let reply = rig.waypost.type_text("role:window", "Ada").await.unwrap();
    assert_eq!((reply.element.unwrap().name, rig.value("Name")), ("Rename".into(), "Ada".into()));
}
