//! On pixels, a recognised control has a role and a state, and what is unsure is left alone.

use waypost_core::{Role, States};

use super::Rig;
use super::world::{World, slot};
use crate::{Effect, ErrorCode};

fn painted(build: impl FnOnce(&mut World)) -> Rig {
    Rig::new(|world| {
        (world.has_tree, world.is_recognisable) = (false, true);
        build(world);
    })
}

#[tokio::test(start_paused = true)]
async fn a_role_tells_a_button_from_its_caption() {
    let rig = painted(|world| {
        world.add(Role::Text, "Export", slot(0, 0)).key = "caption".into();
        world.add(Role::Button, "Export", slot(1, 2));
    });
    assert_eq!(rig.waypost.click("Export").await.unwrap_err().code, ErrorCode::Ambiguous);
    rig.waypost.click("role:button name:Export").await.unwrap();
    assert_eq!(rig.log(), ["click Export"]);
}

#[tokio::test(start_paused = true)]
async fn a_control_that_looks_disabled_is_refused_however_it_is_named() {
    let rig =
        painted(|world| world.add(Role::Button, "Export", slot(0, 0)).states = States::DISABLED);
    for selector in ["Export", "role:button", "describe:'the export button'"] {
        assert_eq!(rig.waypost.click(selector).await.unwrap_err().code, ErrorCode::Disabled);
    }
    assert!(rig.log().is_empty());
}

#[tokio::test(start_paused = true)]
async fn a_box_is_clicked_only_if_it_is_known_to_be_in_the_other_state() {
    let rig = painted(|world| {
        world.add(Role::Checkbox, "Wrap", slot(0, 0));
        world.add(Role::Checkbox, "Sync", slot(0, 2)).states = States::STATE_UNKNOWN;
    });
    let boxes = rig.waypost.find_all("role:checkbox").await.unwrap().elements;
    let [wrap, sync] = [0, 1].map(|at| format!("@{}", boxes[at].reference));
    for value in ["false", "true", "on"] {
        assert_eq!(rig.waypost.set(&wrap, value).await.unwrap().effect, Some(Effect::Confirmed));
    }
    assert_eq!(rig.waypost.set(&sync, "true").await.unwrap_err().code, ErrorCode::Unsupported);
    assert_eq!(rig.log(), ["click Wrap"]);
    assert_eq!(rig.waypost.find_all("checked:false").await.unwrap().elements.len(), 0);
}
