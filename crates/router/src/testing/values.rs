//! `set` leaves the value in the app, or fails; a list's option comes from that list alone.

use waypost_core::{Role, States};

use super::Rig;
use super::world::{World, slot};
use crate::{Effect, ErrorCode};

/// A drop-down box, beside a menu bar that has an entry called "Purge" and one called "Final".
fn drop_down(world: &mut World, opens: bool) {
    world.add(Role::MenuItem, "Purge", slot(0, 0));
    world.add(Role::MenuItem, "Final", slot(1, 0)).key = "menu Final".into();
    world.add(Role::Combobox, "Mode", slot(0, 1)).value = Some("Draft".into());
    let show = |world: &mut World, shown| ["Draft", "Final"].map(|it| world.show(it, shown));
    for (row, option) in [(2, "Draft"), (3, "Final")] {
        world.add(Role::ListItem, option, slot(0, row)).states = States::HIDDEN;
        world.on_input(&format!("click {option}"), move |world| {
            world.widget("Mode").value = Some(option.into());
            show(world, false);
        });
    }
    world.on_input("click Mode", move |world| _ = show(world, opens));
    world.on_input("chord App Escape", move |world| _ = show(world, false));
}

#[tokio::test(start_paused = true)]
async fn an_option_is_taken_from_the_list_and_not_from_the_menu_bar() {
    let rig = Rig::new(|world| drop_down(world, true));
    assert_eq!(rig.waypost.set("Mode", "Final").await.unwrap().effect, Some(Effect::Confirmed));
    assert_eq!(rig.log(), ["click Mode", "click Final"]);
}

#[tokio::test(start_paused = true)]
async fn a_missing_option_lists_the_others_and_closes_only_a_list_that_opened() {
    let rig = Rig::new(|world| drop_down(world, true));
    let failure = rig.waypost.set("Mode", "Purge").await.unwrap_err();
    assert_eq!(
        failure.candidates.iter().map(|it| &it.name).collect::<Vec<_>>(),
        ["Draft", "Final"]
    );
    assert_eq!(rig.log(), ["click Mode", "chord App Escape"]);

    let rig = Rig::new(|world| drop_down(world, false));
    assert_eq!(rig.waypost.set("Mode", "Purge").await.unwrap_err().code, ErrorCode::NotFound);
    assert_eq!(rig.log(), ["click Mode"]);
}

#[tokio::test(start_paused = true)]
async fn a_value_that_the_app_cuts_or_takes_back_is_an_error_and_one_that_it_formats_is_not() {
    let set = async |mend: fn(&mut String), delay| {
        let rig = Rig::new(|world| {
            world.add(Role::Textbox, "Code", slot(0, 0));
            world.on_input("key Code 2", move |world| {
                world.after(delay, move |world| mend(world.widget("Code").value.as_mut().unwrap()));
            });
        });
        rig.waypost.set("Code", "ab12").await
    };
    assert!(set(|it| it.truncate(3), 0).await.unwrap_err().message.contains("holds \"ab1\""));
    assert_eq!(set(String::clear, 30).await.unwrap_err().code, ErrorCode::EngineFailed);
    let reply = set(|it| *it = "AB-12".into(), 0).await.unwrap();
    assert_eq!((reply.effect, reply.text.as_deref()), (Some(Effect::Changed), Some("AB-12")));
    assert_eq!(set(|_| (), 0).await.unwrap().effect, Some(Effect::Confirmed));
}

#[tokio::test(start_paused = true)]
async fn the_text_of_an_editable_box_is_committed() {
    let rig = Rig::new(|world| {
        let holder = Some(world.add(Role::Combobox, "Font", slot(0, 0)).handle);
        let field = world.add(Role::Textbox, "", slot(0, 0).grow(-2));
        (field.parent, field.key) = (holder, "Name".into());
    });
    assert_eq!(rig.waypost.set("Font", "Serif").await.unwrap().effect, Some(Effect::Confirmed));
    assert_eq!(
        (rig.value("Name").as_str(), rig.log().pop().unwrap().as_str()),
        ("Serif", "chord Name Enter")
    );
}

#[tokio::test(start_paused = true)]
async fn on_pixels_a_value_goes_only_into_a_field() {
    let rig = Rig::new(|world| {
        world.has_tree = false;
        world.add(Role::Text, "Remember me", slot(0, 0));
        world.add(Role::Textbox, "Name", slot(0, 1));
        world.add(Role::Text, "Caption", slot(0, 6));
        world.focus_on("Name");
    });
    for (label, value) in [("Remember me", "true"), ("Caption", "text")] {
        assert_eq!(rig.waypost.set(label, value).await.unwrap_err().code, ErrorCode::Unsupported);
    }
    assert_eq!(rig.log(), [""; 0]);
}

#[tokio::test(start_paused = true)]
async fn a_box_that_unchecks_itself_is_an_error() {
    let rig = Rig::new(|world| {
        world.add(Role::Checkbox, "Sync", slot(0, 0));
        world.on_input("click Sync", |world| {
            world.after(30, |world| world.widget("Sync").states = States::empty())
        });
    });
    assert!(rig.waypost.set("Sync", "true").await.unwrap_err().message.contains("changed back"));
    assert_eq!(rig.log(), ["click Sync"]);
}
