//! What must hold on Windows and on macOS alike.

use std::time::Duration;

use waypost_core::{Rect, Role, States, WindowKind};

use super::BOTH;
use crate::testing::Rig;
use crate::testing::world::{World, slot};
use crate::{Effect, Engine, ErrorCode, Target};

#[tokio::test(start_paused = true)]
async fn a_control_that_is_named_after_its_label_can_be_used() {
    for system in BOTH {
        let rig = Rig::on_system(system, |world| {
            world.add(Role::Text, "Email", slot(0, 0));
            world.add(Role::Textbox, "field", slot(1, 0)).name.clear();
            let button = world.add(Role::Button, "button", slot(0, 1));
            button.name.clear();
            let handle = button.handle;
            world.add(Role::Text, "Send", slot(0, 1).grow(-8)).parent = Some(handle);
        });
        rig.waypost.type_text("Email", "ab").await.unwrap();
        assert_eq!(rig.value("field"), "ab");
        assert_eq!(rig.waypost.set("Email", "c").await.unwrap().effect, Some(Effect::Confirmed));
        rig.waypost.invoke("role:button name:Send").await.unwrap();
        assert!(rig.log().last().unwrap().ends_with(" button"), "{system:?}: {:?}", rig.log());
    }
}

/// A toolbar after a list of 4,000 rows, from an app that takes 1 ms over each node.
fn long_list(world: &mut World) {
    world.native.node_cost = Duration::from_millis(1);
    let list = world.add(Role::Group, "", Rect::new(0, 40, 350, 210)).handle;
    let deep = world.add(Role::Group, "", Rect::new(0, 40, 350, 210));
    deep.parent = Some(list);
    let list = deep.handle;
    for row in (0..4000).rev() {
        world.add(Role::Text, &format!("Row {row}"), slot(0, row + 2)).parent = Some(list);
    }
    world.add(Role::Button, "Export", slot(0, 0));
}

#[tokio::test(start_paused = true)]
async fn a_large_tree_is_read_in_part_and_then_by_pixels() {
    for system in BOTH {
        let rig = Rig::on_system(system, long_list);
        for (name, source) in [("Export", Engine::Tree), ("Row 1", Engine::Ocr)] {
            let reply = rig.waypost.click(name).await.unwrap();
            assert_eq!(reply.element.unwrap().source, source, "{system:?}");
            assert!(reply.notes.iter().any(|it| it.contains("cut short")));
        }
        assert_eq!(rig.log(), ["click Export", "click Row 1"]);
    }
}

#[tokio::test(start_paused = true)]
async fn the_terminal_that_shows_the_command_is_not_the_window_that_it_names() {
    for system in BOTH {
        let rig = Rig::on_system(system, |world| {
            world.open(2, "Other", WindowKind::Normal, Rect::new(380, 20, 90, 90));
            world.windows[0].title = r#"Prompt - "C:\Waypost.exe" --window Notes press a"#.into();
            world.windows[1].title = "waypost - todo - Notes".into();
        });
        let on = |title: &str| rig.waypost.on(Target::new().window(title));
        on("Notes").press("a").await.unwrap();
        assert!(rig.log()[0].starts_with("chord waypost - todo"), "{:?}", rig.log());
        rig.stage.world().close(1);
        assert_eq!(on("Notes").press("a").await.unwrap_err().code, ErrorCode::NotFound);
        assert_eq!(on("Prompt").windows().await.unwrap().windows.len(), 1);
    }
}

#[tokio::test(start_paused = true)]
async fn a_click_goes_to_the_part_of_a_button_that_the_app_calls_free() {
    for system in BOTH {
        let rig = Rig::on_system(system, |world| {
            world.add(Role::Button, "Save", slot(0, 0));
            world.add(Role::Group, "Veil", Rect::new(10, 0, 70, 40));
        });
        rig.waypost.click("Save").await.unwrap();
        assert_eq!(rig.log(), ["click Save"], "{system:?}");
        rig.stage.world().widget("Veil").place.width = 200;
        assert_eq!(rig.waypost.click("Save").await.unwrap_err().code, ErrorCode::Covered);
    }
}

#[tokio::test(start_paused = true)]
async fn boxes_sliders_and_editors_are_set_and_read_back() {
    for system in BOTH {
        let rig = Rig::on_system(system, |world| {
            world.add(Role::ScrollBar, "", Rect::new(340, 0, 10, 250));
            world.add(Role::Checkbox, "Wrap", slot(0, 0));
            world.add(Role::Slider, "Volume", slot(0, 1)).value = Some("3".into());
            world.add(Role::Textbox, "Body", slot(0, 20)).states |= States::MULTILINE;
        });
        assert_eq!(
            rig.waypost.set("Volume", "11").await.unwrap_err().code,
            ErrorCode::InvalidInput
        );
        for (name, value) in [("Wrap", "on"), ("Volume", "7"), ("Body", "one\ntwo")] {
            let effect = rig.waypost.set(name, value).await.unwrap().effect;
            assert_eq!(effect, Some(Effect::Confirmed), "{system:?}, {name}");
        }
        assert_eq!([rig.value("Volume"), rig.value("Body")], ["7", "one\ntwo"]);
    }
}
