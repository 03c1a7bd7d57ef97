//! Tests of `scroll --until`.

use std::time::Duration;

use waypost_core::{Rect, Role};

use super::Rig;
use super::world::{World, slot};
use crate::{Direction, ErrorCode, Point, Reply, Result};

/// Sixty rows that only pixels show, of which eight are in view.
fn painted_list(world: &mut World) {
    world.has_tree = false;
    for row in 0..60 {
        world.add(Role::Text, &format!("Order {row}"), slot(0, row));
    }
    world.every(1, |world| world.scroll = world.scroll.clamp(0, 1560));
}

async fn seek(rig: &Rig, direction: Direction, sought: &str, seconds: u64) -> Result<Reply> {
    let waypost = rig.waypost.clone().timeout(Duration::from_secs(seconds));
    waypost.scroll_until(Point::new(300, 150), direction, sought, None).await
}

#[tokio::test(start_paused = true)]
async fn a_painted_row_is_found_in_either_direction() {
    let rig = Rig::new(painted_list);
    for (direction, sought) in [(Direction::Down, "Order 41"), (Direction::Up, "Order 9")] {
        let found = seek(&rig, direction, sought, 60).await.unwrap().element.unwrap();
        assert_eq!(rig.stage.world().key_at(found.point), sought);
    }
}

#[tokio::test(start_paused = true)]
async fn the_end_is_told_from_a_lack_of_time_even_beside_a_clock() {
    let rig = Rig::new(|world| {
        painted_list(world);
        world.add(Role::Button, "Clock", Rect::new(200, 1600, 100, 22));
        world.every(500, |world| world.widget("Clock").tint += 1);
    });
    let code =
        async |seconds| seek(&rig, Direction::Down, "Order 60", seconds).await.unwrap_err().code;
    assert_eq!(code(1).await, ErrorCode::Timeout);
    assert_eq!(code(90).await, ErrorCode::NotFound);
    assert!(rig.stage.world().scroll >= 1560);
}

#[tokio::test(start_paused = true)]
async fn a_match_in_view_needs_no_scrolling_and_a_known_one_no_wheel() {
    let rig = Rig::new(|world| {
        painted_list(world);
        world.has_tree = true;
    });
    seek(&rig, Direction::Down, "Order 3", 1).await.unwrap();
    assert_eq!(rig.stage.world().scroll, 0);
    let found = seek(&rig, Direction::Down, "Order 50", 1).await.unwrap().element.unwrap();
    assert_eq!(rig.stage.world().key_at(found.point), "Order 50");
}
