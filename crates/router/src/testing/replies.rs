//! What replies say: a snapshot's text, and what an action changed.

use waypost_core::{Rect, Role, WindowKind};

use super::Rig;
use super::world::{World, slot};
use crate::{ChangeKind, SnapshotOptions, Target};

const DIALOG: u64 = 2;

/// The snapshot's text without its refs.
async fn outline(rig: &Rig, options: SnapshotOptions) -> Vec<String> {
    let text = rig.waypost.snapshot(options).await.unwrap().to_string();
    let bare = |line: &str| {
        line.split(' ').filter(|word| !word.starts_with('@')).collect::<Vec<_>>().join(" ")
    };
    text.lines().map(bare).collect()
}

fn open_dialog(world: &mut World) {
    world.open(DIALOG, "Keep it?", WindowKind::Dialog, Rect::new(60, 150, 240, 90));
    world.windows[0].modal = true;
    world.add(Role::Button, "Yes", slot(0, 0)).window = DIALOG;
}

fn add_inside(world: &mut World, holder: &str, role: Role, name: &str, place: Rect) {
    let parent = Some(world.widget(holder).handle);
    world.add(role, name, place).parent = parent;
}

#[tokio::test(start_paused = true)]
async fn a_dialog_comes_first_and_what_it_blocks_is_one_line_but_stays_in_the_list() {
    let rig = Rig::new(|world| {
        world.add_rows(&["Apple", "Pear"]);
        open_dialog(world);
    });
    let expected = [
        "dialog \"Keep it?\"",
        " button \"Yes\"",
        "blocked by what is in front: scrollarea \"App\" and 4 more elements",
    ];
    assert_eq!(outline(&rig, SnapshotOptions::new()).await, expected);
    let elements = rig.waypost.snapshot(SnapshotOptions::new()).await.unwrap().elements;
    assert!(elements.iter().any(|it| it.name == "Pear" && it.blocked));
}

#[tokio::test(start_paused = true)]
async fn wrappers_repeats_and_icon_codes_are_left_out_and_only_twins_have_places() {
    let rig = Rig::new(|world| {
        world.add(Role::Toolbar, "", slot(0, 0)).key = "bar".into();
        add_inside(world, "bar", Role::Button, "\u{eab2} Run", slot(0, 0));
        add_inside(world, "bar", Role::Text, "\u{eab3}", slot(1, 0));
        world.add(Role::Text, "City:", slot(0, 1));
        world.add(Role::Textbox, "City", slot(1, 1));
        world.add(Role::Text, "Optional", slot(2, 1));
        world.add(Role::Button, "Delete", slot(0, 2));
        world.add(Role::Button, "Delete", slot(1, 2));
    });
    let expected = [
        " button \"Run\"",
        " textbox \"City\"",
        " text \"Optional\"",
        " button \"Delete\" at 80,101",
        " button \"Delete\" at 190,101",
    ];
    assert_eq!(outline(&rig, SnapshotOptions::new()).await[1..], expected);
    let lines = outline(&rig, SnapshotOptions::new().interactive(true)).await;
    assert!(lines.len() == 4 && !lines.concat().contains("Optional"), "{lines:?}");
    let lines = outline(&rig, SnapshotOptions::new().within("role:toolbar")).await;
    assert_eq!(lines, ["button \"Run\""]);
}

#[tokio::test(start_paused = true)]
async fn cells_stay_in_their_rows_and_the_text_says_that_more_lie_below() {
    let rig = Rig::new(|world| {
        world.has_dom = true;
        world.add(Role::Table, "Stock", Rect::new(0, 0, 340, 240));
        for (row, fruit, price) in [(0, "Apple", "3"), (1, "Pear", "4"), (40, "Plum", "5")] {
            add_inside(world, "Stock", Role::Cell, fruit, slot(0, row));
            add_inside(world, "Stock", Role::Cell, price, slot(1, row));
        }
    });
    let rig = Rig { waypost: rig.waypost.via(crate::Engine::Dom), ..rig };
    let expected = [
        "table \"Stock\"",
        " row: cell \"Apple\" | cell \"3\"",
        " row: cell \"Pear\" | cell \"4\"",
        " … more below",
    ];
    assert_eq!(outline(&rig, SnapshotOptions::new().within("Stock")).await[1..], expected);
}

#[tokio::test(start_paused = true)]
async fn an_action_says_that_a_dialog_opened() {
    let rig = Rig::new(|world| {
        world.add(Role::Button, "Close", slot(0, 0));
        world.on_input("click Close", open_dialog);
    });
    assert_eq!(rig.waypost.click("Close").await.unwrap().notes, ["the dialog \"Keep it?\" opened"]);
}

#[tokio::test(start_paused = true)]
async fn after_a_dialog_closes_its_owner_is_not_removed_and_its_changes_are_listed() {
    for target in [Target::new(), Target::new().window("App")] {
        let rig = Rig::new(|world| {
            world.add(Role::Text, "Draft", slot(0, 0));
            open_dialog(world);
            world.on_input("click Yes", |world| {
                world.close(DIALOG);
                world.widget("Draft").name = "Kept".into();
            });
        });
        let changes = rig.waypost.on(target).changes(true).click("Yes").await.unwrap().changes;
        let changes: Vec<_> = changes.unwrap().into_iter().map(|it| (it.kind, it.name)).collect();
        let expected = [(ChangeKind::Changed, "Kept"), (ChangeKind::Removed, "Keep it?")];
        assert_eq!(changes, expected.map(|(kind, name)| (kind, name.to_owned())));
    }
}
