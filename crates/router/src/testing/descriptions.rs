//! `describe:` acts on a clear winner, and on nothing else.

use waypost_core::Role;

use super::Rig;
use super::world::slot;
use crate::ErrorCode;

fn buttons(names: &[&str]) -> Rig {
    Rig::new(|world| {
        for (at, name) in (0..).zip(names) {
            world.add(Role::Button, name, slot(at % 2, at / 2)).key = format!("{name} {at}");
        }
    })
}

#[tokio::test(start_paused = true)]
async fn plain_words_find_a_button_by_synonym_order_and_place() {
    let rig = buttons(&["Sign out", "Preferences", "Save", "Save", "Add to cart"]);
    let cases = [
        ("log me out", "Sign out 0"),
        ("open the settings", "Preferences 1"),
        ("Click the second 'Save' button", "Save 3"),
        ("the save button on the left", "Save 2"),
        ("the button below Preferences", "Save 3"),
        ("add it to my basket", "Add to cart 4"),
    ];
    for (words, _) in cases {
        rig.waypost.click(format!("describe:{words:?}").as_str()).await.expect(words);
    }
    assert_eq!(rig.log(), cases.map(|(_, key)| format!("click {key}")));
}

#[tokio::test(start_paused = true)]
async fn an_opposite_another_command_and_another_number_never_win() {
    for (name, words) in [
        ("Turn off sync", "turn on sync"),
        ("Turn on sync", "turn sync off"),
        ("Turn off", "turn it on"),
        ("Unsubscribe", "subscribe"),
        ("Don't save", "save"),
        ("Save", "do not save"),
        ("Log in", "log out"),
        ("Zoom out", "zoom in"),
        ("Delete account", "open my account"),
        ("Account", "delete my account"),
        ("Delete all", "delete this message"),
        ("Delete folder", "delete the comment"),
        ("Invoice 1043", "invoice 1042"),
    ] {
        let rig = buttons(&[name]);
        let found = rig.waypost.click(format!("describe:{words:?}").as_str()).await;
        assert!(found.is_err() && rig.log().is_empty(), "{words:?} took {name:?}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_row_is_chosen_by_its_record_and_only_if_that_is_there() {
    let rig = Rig::new(|world| world.add_rows(&["Alice", "Bob"]));
    let click = async |words: &str| rig.waypost.click(format!("describe:{words:?}").as_str()).await;
    assert!(click("delete for the Carol row").await.is_err());
    assert_eq!(click("the delete button").await.unwrap_err().code, ErrorCode::Ambiguous);
    click("the delete button for the Bob row").await.unwrap();
    assert_eq!(rig.log(), ["click Delete Bob"]);
}

#[tokio::test(start_paused = true)]
async fn a_close_call_lists_five_and_a_missing_label_suggests_its_synonym() {
    let rig = buttons(&["Edit", "Edit", "Edit", "Edit", "Edit", "Edit", "Log in", "Sign out"]);
    let close = rig.waypost.find("describe:edit").await.unwrap_err();
    assert_eq!((close.code, close.candidates.len()), (ErrorCode::Ambiguous, 5));
    let absent = rig.waypost.find("describe:'the weather forecast'").await.unwrap_err();
    assert_eq!(absent.code, ErrorCode::NotFound);
    assert_eq!(rig.waypost.find("Log out").await.unwrap_err().candidates[0].name, "Sign out");
}
