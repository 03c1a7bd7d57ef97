//! Waits: `patience`, and partial names.

use std::time::Duration;

use tokio::time::Instant;
use waypost_core::Role;

use super::Rig;
use super::world::slot;
use crate::{ErrorCode, Until};

const PATIENCE: Duration = Duration::from_millis(400);

#[tokio::test(start_paused = true)]
async fn patience_ends_a_wait_in_a_quiet_window_and_is_off_by_default() {
    let rig = Rig::new(|world| _ = world.add(Role::Button, "Save", slot(0, 0)));
    let began = Instant::now();
    let failure = rig.waypost.patience(PATIENCE).click("Export").await.unwrap_err();
    assert_eq!(failure.code, ErrorCode::NotFound);
    assert!(
        failure.message.contains("quiet") && (PATIENCE..2 * PATIENCE).contains(&began.elapsed())
    );
    let rig = Rig::new(|world| {
        world.after(2000, |world| _ = world.add(Role::Button, "Export", slot(0, 0)))
    });
    rig.waypost.click("Export").await.unwrap();
}

#[tokio::test(start_paused = true)]
async fn patience_lasts_while_the_window_keeps_changing() {
    let rig = Rig::new(|world| {
        world.add(Role::Text, "Loading", slot(0, 0));
        world.every(150, |world| world.widget("Loading").name.push('.'));
        world.after(2000, |world| _ = world.add(Role::Button, "Export", slot(0, 1)));
    });
    rig.waypost.patience(PATIENCE).wait("Export", Until::Present).await.unwrap();
}

#[tokio::test(start_paused = true)]
async fn a_partial_name_waits_for_a_window_that_repaints_but_not_for_one_that_is_long_quiet() {
    let rig = Rig::new(|world| {
        world.logs_repaints = true;
        world.add(Role::Button, "Order 7731", slot(0, 0));
        world.on_input("click Order 7731", |world| {
            world.add(Role::Text, "Opening", slot(0, 2));
            world.after(150, |world| _ = world.add(Role::Button, "Order", slot(0, 1)));
        });
    });
    rig.waypost.find("Order").await.unwrap();
    rig.waypost.hover("Order 7731").await.unwrap();
    tokio::time::sleep(Duration::from_secs(1)).await;
    let began = Instant::now();
    rig.waypost.click("Order").await.unwrap();
    assert!(began.elapsed() < Duration::from_millis(100), "{:?}", began.elapsed());
    rig.waypost.click("Order").await.unwrap();
    assert_eq!(rig.log(), ["click Order 7731", "click Order"]);
}
