//! A click or a drag lands on what was named, or on nothing.

use waypost_core::{Rect, Role, States, WindowKind};

use super::Rig;
use super::world::{Trigger, slot};
use crate::{ErrorCode, Settings, SnapshotOptions};

#[tokio::test(start_paused = true)]
async fn a_button_that_hovering_reveals_is_aimed_around() {
    let rig = Rig::new(|world| {
        world.add(Role::Button, "Report", Rect::new(10, 10, 300, 40));
        world.add(Role::Button, "Discard", Rect::new(120, 14, 80, 32)).states = States::HIDDEN;
        world.on(Trigger::PointerMoves, |world| {
            let is_hovered = world.is_over("Report");
            world.after(10, move |world| world.show("Discard", is_hovered));
        });
    });
    let reply = rig.waypost.click("Report").await.unwrap();
    assert_eq!(rig.log(), ["click Report"]);
    assert_eq!(reply.element.unwrap().point, rig.stage.world().pointer);
}

#[tokio::test(start_paused = true)]
async fn a_window_that_moves_at_any_moment_of_a_click_gets_it_on_the_named_button() {
    for moment in 1..60 {
        let rig = Rig::new(|world| {
            world.add(Role::Button, "Wipe", slot(0, 0));
            world.add(Role::Button, "Keep", slot(0, 1));
            world.on(Trigger::Call(moment), |world| world.move_app(0, 30));
        });
        rig.waypost.click("Keep").await.unwrap();
        assert_eq!(rig.log(), ["click Keep"], "moved at call {moment}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_control_that_hovering_covers_whole_is_refused() {
    let rig = Rig::new(|world| {
        world.add(Role::Button, "Report", slot(0, 0));
        world.add(Role::Button, "Discard", slot(0, 0)).states = States::HIDDEN;
        world.on(Trigger::PointerMoves, |world| {
            let is_hovered = world.is_over("Report");
            world.show("Discard", is_hovered);
        });
    });
    let failure = rig.waypost.click("Report").await.unwrap_err();
    assert_eq!((failure.code, rig.log()), (ErrorCode::Covered, vec![]), "{failure}");
}

#[tokio::test(start_paused = true)]
async fn a_layout_that_shifts_as_the_pointer_leaves_is_followed_by_tree_and_by_pixels() {
    for has_tree in [true, false] {
        let rig = Rig::new(|world| {
            world.has_tree = has_tree;
            for (row, name) in (0..).zip(["Details", "Keep", "Wipe"]) {
                world.add(Role::Button, name, slot(0, row));
            }
            world.on(Trigger::PointerMoves, |world| {
                let fold = i32::from(world.is_over("Details"));
                (world.widget("Keep").place, world.widget("Wipe").place) =
                    (slot(0, 1 + fold), slot(0, 2 + fold));
            });
        });
        rig.waypost.click("Details").await.unwrap();
        rig.waypost.click("Keep").await.unwrap();
        assert_eq!(rig.log(), ["click Details", "click Keep"]);
    }
}

#[tokio::test(start_paused = true)]
async fn what_the_pointer_holds_open_is_let_close() {
    let rig = Rig::new(|world| {
        world.add(Role::Button, "Copy", slot(0, 0));
        world.add(Role::Button, "Rename", slot(0, 1));
        world.add(Role::Link, "Hint", slot(0, 1)).states = States::HIDDEN;
        world.on(Trigger::PointerMoves, |world| {
            let is_held = world.is_over("Copy") || world.is_over("Hint");
            world.show("Hint", is_held);
        });
    });
    rig.waypost.click("Copy").await.unwrap();
    rig.waypost.click("Rename").await.unwrap();
    assert_eq!(rig.log(), ["click Copy", "click Rename"]);
}

#[tokio::test(start_paused = true)]
async fn a_tree_that_lags_is_caught_up_with_or_outranked_by_the_dom() {
    for has_dom in [false, true] {
        let rig = Rig::new(|world| {
            (world.lags, world.has_dom, world.stuck) = (true, has_dom, has_dom);
            world.add_rows(&["Apple", "Pear", "Plum"]);
        });
        // As input from another process would.
        rig.stage.world().rotate_rows();
        let found = rig.waypost.find("Plum").await.unwrap().element.unwrap();
        assert_eq!(found.bounds, slot(0, 1).offset(20, 20));
        rig.waypost.click("Delete rightof:(Plum)").await.unwrap();
        assert_eq!(rig.log(), ["click Delete Plum"]);
    }
}

#[tokio::test(start_paused = true)]
async fn rows_that_are_reused_or_a_window_that_moves_as_the_pointer_comes_are_noticed() {
    for (has_tree, moves) in [(true, false), (false, false), (true, true), (false, true)] {
        let rig = Rig::new(|world| {
            world.has_tree = has_tree;
            world.add_rows(&["Apple", "Pear", "Plum"]);
            let mut is_first = true;
            world.on(Trigger::PointerMoves, move |world| {
                match (std::mem::take(&mut is_first), moves) {
                    (true, true) => world.move_app(0, 30),
                    (true, false) => world.rotate_rows(),
                    _ => {}
                }
            });
        });
        rig.waypost.click("Delete rightof:(Pear)").await.unwrap();
        assert_eq!(rig.log(), ["click Delete Pear"]);
    }
}

#[tokio::test(start_paused = true)]
async fn a_window_that_opens_over_the_pointer_takes_no_click() {
    let rig = Rig::new(|world| {
        world.add(Role::Button, "Save", slot(0, 0));
        world.on(Trigger::PointerMoves, |world| {
            if world.windows.len() == 1 {
                world.open(2, "Other", WindowKind::Normal, Rect::new(0, 0, 200, 200));
            }
        });
    });
    rig.waypost.click("Save").await.unwrap();
    assert_eq!(rig.log(), ["click Save"]);
}

#[tokio::test(start_paused = true)]
async fn a_drag_scrolls_to_an_end_that_is_not_in_view_with_its_start() {
    let rig = Rig::new(|world| {
        for row in 0..40 {
            world.add(Role::ListItem, &format!("Folder {row}"), slot(0, row));
        }
    });
    for (from, to) in [(0, 30), (20, 22), (7, 9)] {
        rig.waypost.drag(format!("Folder {from}"), format!("Folder {to}")).await.unwrap();
        assert_eq!(rig.log().pop(), Some(format!("drag Folder {from} to Folder {to}")));
    }
    assert_eq!(rig.log().len(), 3);
}

#[tokio::test(start_paused = true)]
async fn a_drag_follows_an_end_whose_place_is_taken_and_goes_home_if_that_is_covered() {
    let drag = async |on_the_way: fn(&mut super::World)| {
        let rig = Rig::new(|world| {
            for (row, name) in (0..).zip(["Note", "Draft", "Archive", "Trash"]) {
                world.add(Role::ListItem, name, slot(0, row));
            }
            let mut is_due = true;
            world.on(Trigger::PointerMoves, move |world| {
                if world.carried.is_some() && std::mem::take(&mut is_due) {
                    on_the_way(world);
                }
            });
        });
        (rig.waypost.drag("Note", "Archive").await.is_ok(), rig.log().join("; "))
    };
    let swapped = drag(|world| {
        (world.widget("Archive").place, world.widget("Trash").place) = (slot(0, 3), slot(0, 2));
    });
    assert_eq!(swapped.await, (true, "drag Note to Archive".into()));
    // A sortable list makes room, and the drop belongs in the gap.
    let parted = drag(|world| world.widget("Archive").place = slot(0, 1));
    assert_eq!(parted.await, (true, "drag Note to App".into()));
    let covered =
        drag(|world| world.open(2, "Other", WindowKind::Normal, Rect::new(0, 80, 200, 90)));
    assert_eq!(covered.await, (false, "drag Note to Note".into()));
}

#[tokio::test(start_paused = true)]
async fn a_drag_follows_an_end_that_shifts_when_the_pointer_reaches_the_start() {
    let rig = Rig::new(|world| {
        for (row, name) in (0..).zip(["Note", "Archive", "Trash"]) {
            world.add(Role::ListItem, name, slot(0, row));
        }
        world.on(Trigger::PointerMoves, |world| {
            let fold = i32::from(world.is_over("Note"));
            (world.widget("Archive").place, world.widget("Trash").place) =
                (slot(0, 1 + fold), slot(0, 2 + fold));
        });
    });
    rig.waypost.drag("Note", "Trash").await.unwrap();
    assert_eq!(rig.log(), ["drag Note to Trash"]);
}

#[tokio::test(start_paused = true)]
async fn a_part_of_another_command_is_only_a_candidate() {
    let build = |world: &mut super::World| {
        for (row, name) in (0..).zip(["Delete all accounts", "Disable sync", "Order 7731"]) {
            world.add(Role::Button, name, slot(0, row));
        }
    };
    let rig = Rig::new(build);
    for (selector, name) in [("Delete", "Delete all accounts"), ("sync", "Disable sync")] {
        let failure = rig.waypost.click(selector).await.unwrap_err();
        assert_eq!(
            (failure.code, failure.candidates[0].name.as_str()),
            (ErrorCode::NotFound, name)
        );
        assert_eq!(rig.waypost.find(selector).await.unwrap().element.unwrap().name, name);
    }
    rig.waypost.click("Order").await.unwrap();
    assert_eq!(rig.log(), ["click Order 7731"]);

    let strict =
        Rig::with(Settings { whole_names: true, ..Settings::default() }, Vec::new(), build);
    assert_eq!(strict.waypost.click("Order").await.unwrap_err().code, ErrorCode::NotFound);
    assert_eq!(strict.log(), [""; 0]);
}

#[tokio::test(start_paused = true)]
async fn a_ref_keeps_to_its_row_in_a_large_window() {
    let rig = Rig::new(|world| {
        world.add_rows(&["Apple", "Pear", "Plum"]);
        for number in 0..2100 {
            world.add(
                Role::Heading,
                &number.to_string(),
                Rect::new(number % 60 * 5, 110 + number / 60 * 3, 4, 2),
            );
        }
    });
    let snapshot = rig.waypost.snapshot(SnapshotOptions::new()).await.unwrap();
    let mut deletes = snapshot.elements.iter().filter(|it| it.name == "Delete");
    let pears = format!("@{}", deletes.nth(1).unwrap().reference);
    rig.waypost.find(&pears).await.unwrap();
    rig.stage.world().rotate_rows();
    assert_eq!(rig.waypost.click(pears).await.unwrap_err().code, ErrorCode::StaleRef);
    assert_eq!(rig.log(), [""; 0]);
}

#[tokio::test(start_paused = true)]
async fn the_ref_of_a_close_call_is_refused_for_that_and_not_as_gone() {
    let rig = Rig::new(|world| {
        (world.has_tree, world.is_smudged) = (false, true);
        world.add(Role::Button, "File", slot(0, 0));
    });
    let close_call = rig.waypost.click("File").await.unwrap_err();
    let reference = format!("@{}", close_call.candidates[0].reference);
    let unsure = rig.waypost.click(reference.as_str()).await.unwrap_err();
    assert_eq!(unsure.code, ErrorCode::StaleRef);
    assert!(unsure.message.contains("cannot be read for sure"), "{unsure}");

    rig.stage.world().widgets[0].place = slot(0, 1);
    let moved = rig.waypost.click(reference.as_str()).await.unwrap_err();
    assert!(moved.message.contains("has gone, moved or changed"), "{moved}");
    assert_eq!(rig.log(), [""; 0]);
}

#[tokio::test(start_paused = true)]
async fn hovering_over_a_long_tables_cursor_sends_no_key() {
    let rig = Rig::new(|world| {
        let table = world.add(Role::Table, "Sheet", Rect::new(0, 0, 300, 200));
        table.states = States::TRUNCATED;
        let table = Some(table.handle);
        world.add(Role::Cell, "Total", slot(0, 50)).parent = table;
        world.focus_on("Total");
    });
    rig.waypost.hover("Total").await.unwrap();
    assert_eq!(rig.log(), [""; 0]);
    assert!(rig.stage.world().is_over("Total"));
}

#[tokio::test(start_paused = true)]
async fn a_status_bar_that_mentions_a_name_is_not_clicked_for_it() {
    let rig = Rig::new(|world| _ = world.add(Role::StatusBar, "\"Taxes\" | folder", slot(0, 0)));
    assert_eq!(rig.waypost.click("Taxes").await.unwrap_err().code, ErrorCode::NotFound);
    assert_eq!(rig.log(), [""; 0]);
}
