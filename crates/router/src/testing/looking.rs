//! Looking: unknown is not absent, secrets stay secret, and pixels stay on the machine.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use async_trait::async_trait;
use waypost_core::{
    Capture, Deadline, Engine, Error, Hints, PixelEngine, Reading, Rect, Result, Role, States,
};

use super::Rig;
use super::world::{Trigger, slot};
use crate::{ErrorCode, Settings, SnapshotOptions, Until};

fn ways_to_give_up() -> [Result<Reading>; 4] {
    [
        Err(Error::failed("nothing answered")),
        Err(Error::timeout("reading")),
        Err(Error::new(ErrorCode::PermissionDenied, "accessibility is off")),
        Ok(Reading { truncated: true, ..Reading::default() }),
    ]
}

/// A disabled button that pixels do not show, in an app whose tree gives `fault` after a while.
fn failing_tree(fault: Result<Reading>) -> Rig {
    Rig::new(|world| {
        world.add(Role::Button, "Pay", slot(0, 30)).states = States::DISABLED;
        world.after(4800, move |world| world.tree_fault = Some(fault.clone()));
    })
}

#[tokio::test(start_paused = true)]
async fn a_last_look_that_is_cut_short_does_not_change_why_an_action_is_refused() {
    for fault in ways_to_give_up() {
        let is_denial = fault.as_ref().is_err_and(|it| it.code == ErrorCode::PermissionDenied);
        let failure = failing_tree(fault).waypost.click("Pay").await.unwrap_err();
        assert_eq!(failure.code, if is_denial { ErrorCode::NotFound } else { ErrorCode::Disabled });
    }
}

#[tokio::test(start_paused = true)]
async fn only_a_complete_reading_proves_that_an_element_has_gone() {
    for fault in ways_to_give_up() {
        let failure = failing_tree(fault).waypost.wait("Pay", Until::Gone).await.unwrap_err();
        assert_eq!(failure.code, ErrorCode::Timeout);
    }
    failing_tree(Ok(Reading::default())).waypost.wait("Pay", Until::Gone).await.unwrap();
}

#[tokio::test(start_paused = true)]
async fn a_table_with_unread_rows_hides_only_what_could_be_a_row() {
    let rig = Rig::new(|world| {
        world.add(Role::Table, "Uploads", Rect::new(0, 40, 340, 200)).states = States::TRUNCATED;
        world.add(Role::Text, "Saving", slot(0, 0));
        world.after(500, |world| world.show("Saving", false));
    });
    rig.waypost.wait("Saving", Until::Gone).await.unwrap();
    rig.waypost.wait("role:dialog", Until::Gone).await.unwrap();
    let failure = rig.waypost.wait("Upload pending", Until::Gone).await.unwrap_err();
    assert!(failure.message.contains("too many rows"), "{failure}");
}

#[tokio::test(start_paused = true)]
async fn a_shown_password_that_the_dom_knows_is_in_no_reply_or_recording() {
    let rig = Rig::new(|world| {
        world.has_dom = true;
        let field = world.add(Role::Textbox, "Passphrase", slot(0, 0));
        (field.value, field.states) = (Some("Zebra4821".into()), field.states | States::PASSWORD);
    });
    let file = rig.state.path().join("recording.json");
    for via in [None, Some(Engine::Tree)] {
        let waypost = rig.waypost.via(via);
        let snapshot = waypost.snapshot(SnapshotOptions::new().save(&file)).await.unwrap();
        let replies = (
            waypost.find("Passphrase").await,
            waypost.read("role:document").await,
            waypost.find("Pasphrase").await,
        );
        let all = format!("{snapshot:?} {replies:?} {}", std::fs::read_to_string(&file).unwrap());
        assert!(all.contains("Passphrase") && !all.contains("Zebra"), "{all}");
    }
}

/// A remote engine that reports under a local one's name, and counts the pictures that it gets.
#[derive(Default)]
struct Uploader(AtomicUsize);

#[async_trait]
impl PixelEngine for Uploader {
    fn engine(&self) -> Engine {
        Engine::Omniparser
    }

    fn is_remote(&self) -> bool {
        true
    }

    fn status(&self) -> Result<String> {
        Ok("far away".into())
    }

    async fn detect(&self, _: Arc<Capture>, _: &[Rect], _: &Hints, _: Deadline) -> Result<Reading> {
        self.0.fetch_add(1, Ordering::Relaxed);
        Ok(Reading::default())
    }
}

#[tokio::test(start_paused = true)]
async fn any_engine_that_is_remote_needs_consent_and_is_asked_once() {
    for cloud in [false, true] {
        let uploader = Arc::new(Uploader::default());
        let rig =
            Rig::with(Settings { cloud, ..Settings::default() }, vec![uploader.clone()], |world| {
                world.has_tree = false
            });
        rig.waypost.snapshot(SnapshotOptions::new()).await.unwrap();
        rig.waypost.click("Absent").await.unwrap_err();
        assert_eq!(uploader.0.load(Ordering::Relaxed), usize::from(cloud));
    }
}

#[tokio::test(start_paused = true)]
async fn a_router_outlives_a_restart_of_the_window_system() {
    let rig = Rig::new(|world| _ = world.add(Role::Button, "Save", slot(0, 0)));
    rig.waypost.find("Save").await.unwrap();
    rig.stage.world().server += 1;
    rig.waypost.click("Save").await.unwrap();
    assert_eq!(rig.log(), ["click Save"]);
}

#[tokio::test(start_paused = true)]
async fn an_old_ref_names_nothing_after_the_state_folder_is_wiped() {
    let rig = Rig::new(|world| world.add_rows(&["Apple", "Pear"]));
    let apple = rig.waypost.find("Apple").await.unwrap().element.unwrap().reference;
    std::fs::remove_dir_all(rig.state.path().join("state")).unwrap();
    rig.waypost.find("Pear").await.unwrap();
    assert_eq!(rig.waypost.find(&format!("@{apple}")).await.unwrap_err().code, ErrorCode::StaleRef);
}

#[tokio::test(start_paused = true)]
async fn a_short_wait_never_blames_the_app_whichever_reading_runs_out_of_time() {
    for call in 1..30 {
        let rig = Rig::new(|world| {
            world.add(Role::Textbox, "Notes", slot(0, 0)).value = Some("text".into());
            world.on(Trigger::Call(call), |world| {
                world.tree_fault = Some(Err(Error::new(ErrorCode::Unresponsive, "silent")));
            });
        });
        let hurried = rig.waypost.timeout(Duration::from_millis(300));
        let failure = hurried.wait("Nowhere", Until::Present).await.unwrap_err();
        assert_eq!(failure.code, ErrorCode::Timeout, "from call {call}");
    }
}
