//! Random scenes with random disturbances: input reaches only the element that the selector names,
//! unless the disturbance falls between the recheck and the commit.

use std::ops::RangeInclusive;
use std::sync::{Arc, Mutex};

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use waypost_core::{Rect, Role, States, WindowKind};

use super::Rig;
use super::seams::System;
use super::world::{Trigger, World, slot};

const RECORDS: [&str; 5] = ["Apple", "Pear", "Plum", "Kiwi", "Mango"];
/// The most calls that the router makes in one recheck, from its first picture to the input.
const RECHECK_CALLS: usize = 7;
/// The calls that check a drag's end, after the recheck of its start.
const END_CHECK_CALLS: usize = 3;
/// The calls that check a drag's end again, before the drop.
const DROP_CHECK_CALLS: usize = 5;
/// The most calls for a key, from its question about the focus.
const FOCUS_CHECK_CALLS: usize = 2;

#[derive(Clone, Copy, Debug)]
enum Disturbance {
    MoveWindow(i32, i32),
    Scroll(i32),
    ReuseRows,
    SwapButtons,
    Cover,
    AnotherApp,
    AnotherField,
}

#[derive(Clone, Copy, Debug)]
enum Action {
    ClickRow(usize),
    ClickButton,
    Drag,
    Type,
}

#[derive(Clone, Debug)]
struct Scenario {
    rows: usize,
    has_tree: bool,
    lags: bool,
    /// Whether hovering over "Keep" reveals a button on it, and whether hovering shifts the buttons.
    reveals: bool,
    shifts: bool,
    /// Each comes just before the router's call of this number.
    disturbances: Vec<(usize, Disturbance)>,
    action: Action,
}

fn scenarios() -> impl Strategy<Value = Scenario> {
    let disturbance = prop_oneof![
        (0..2, -1..2).prop_map(|(x, y)| Disturbance::MoveWindow(110 * x, 15 * y)),
        (1..3).prop_map(|rows| Disturbance::Scroll(30 * rows)),
        Just(Disturbance::ReuseRows),
        Just(Disturbance::SwapButtons),
        Just(Disturbance::Cover),
        Just(Disturbance::AnotherApp),
        Just(Disturbance::AnotherField),
    ];
    let action = prop_oneof![
        (0..2_usize).prop_map(Action::ClickRow),
        Just(Action::ClickButton),
        Just(Action::Drag),
        Just(Action::Type)
    ];
    let disturbances = prop::collection::vec((1..45_usize, disturbance), 0..4);
    (2..=RECORDS.len(), any::<[bool; 4]>(), disturbances, action).prop_map(
        |(rows, [has_tree, lags, reveals, shifts], disturbances, action)| {
            // Pixels cannot tell which field has the focus before a key shows, so typing needs a tree.
            let has_tree = has_tree || matches!(action, Action::Type);
            Scenario { rows, has_tree, lags, reveals, shifts, disturbances, action }
        },
    )
}

fn disturb(world: &mut World, disturbance: Disturbance) {
    match disturbance {
        Disturbance::MoveWindow(dx, dy) => world.move_app(
            dx.min(110 - world.windows.iter().map(|it| it.bounds.x).max().unwrap()).max(0),
            dy,
        ),
        Disturbance::Scroll(by) => world.scroll += by,
        Disturbance::ReuseRows => world.rotate_rows(),
        Disturbance::SwapButtons => {
            let (keep, wipe) = (world.widget("Keep").place, world.widget("Wipe").place);
            (world.widget("Keep").place, world.widget("Wipe").place) = (wipe, keep);
        }
        Disturbance::Cover => _ = world.add(Role::Button, "Banner", Rect::new(100, 0, 250, 100)),
        Disturbance::AnotherApp => {
            let id = 1 + world.windows.len() as u64;
            world.open(id, "Other", WindowKind::Normal, Rect::new(100, 10, 300, 150));
        }
        Disturbance::AnotherField => world.focus_on("Chat"),
    }
}

fn build(world: &mut World, scenario: &Scenario) {
    // Only AT-SPI's trees lag.
    let lags = scenario.lags && world.native.system.is_none();
    (world.has_tree, world.lags) = (scenario.has_tree, lags);
    world.add_rows(&RECORDS[..scenario.rows]);
    world.add(Role::Button, "Keep", slot(2, 1));
    world.add(Role::Button, "Wipe", slot(2, 2));
    world.add(Role::Textbox, "Secret", slot(0, 6)).states |= States::PASSWORD;
    world.add(Role::Textbox, "Chat", slot(1, 6));
    world.add(Role::Button, "Discard", Rect::default()).states = States::HIDDEN;
    let (reveals, mut shifts) = (scenario.reveals, scenario.shifts);
    world.on(Trigger::PointerMoves, move |world| {
        if std::mem::take(&mut shifts) {
            for key in ["Keep", "Wipe"] {
                world.widget(key).place = world.widget(key).place.offset(0, -30);
            }
        }
        let (keep, is_hovered) = (world.widget("Keep").place, world.is_over("Keep"));
        world.widget("Discard").place = Rect::new(keep.x + 24, keep.y, 56, keep.height);
        world.show("Discard", reveals && is_hovered);
    });
    for &(call, disturbance) in &scenario.disturbances {
        world.on(Trigger::Call(call), move |world| disturb(world, disturbance));
    }
}

/// Runs the scenario, and gives each input with the calls in which a disturbance comes too late.
async fn inputs_of(
    scenario: &Scenario,
    system: Option<System>,
) -> Vec<(RangeInclusive<usize>, String)> {
    let inputs = Arc::new(Mutex::new(Vec::new()));
    let rig = Rig::new(|world| {
        world.native.system = system;
        build(world, scenario);
        let inputs = inputs.clone();
        world.on_input("", move |world| {
            let input = world.log.last().unwrap().clone();
            let too_late = match input.split(' ').collect::<Vec<_>>()[..] {
                ["key" | "chord", ..] => {
                    world.calls.saturating_sub(FOCUS_CHECK_CALLS)..=world.calls
                }
                ["drag", "Pear", ..] => world.calls - DROP_CHECK_CALLS..=world.calls,
                ["drag", ..] => {
                    world.pressed_at - RECHECK_CALLS - END_CHECK_CALLS..=world.pressed_at
                }
                _ => world.calls.saturating_sub(RECHECK_CALLS)..=world.calls,
            };
            inputs.lock().unwrap().push((too_late, input));
        });
    });
    let waypost = rig.waypost.timeout(std::time::Duration::from_millis(900));
    // A refusal is always safe, so only the log is judged.
    let _ = match scenario.action {
        Action::ClickRow(row) => waypost.click(format!("Delete rightof:({})", RECORDS[row])).await,
        Action::ClickButton => waypost.click("Keep").await,
        Action::Drag => waypost.drag("Pear", "Wipe").await,
        Action::Type => waypost.type_text("Secret", "hunter2\n").await,
    };
    inputs.lock().unwrap().clone()
}

fn is_meant(action: Action, input: &str) -> bool {
    match action {
        Action::ClickRow(row) => input == format!("click Delete {}", RECORDS[row]),
        Action::ClickButton => input == "click Keep",
        Action::Drag => input == "drag Pear to Wipe",
        Action::Type => input.split(' ').nth(1) == Some("Secret"),
    }
}

#[test]
fn input_reaches_only_what_the_selector_names() {
    try_scenarios(None);
}

#[test]
fn input_reaches_only_what_the_selector_names_on_windows() {
    try_scenarios(Some(System::Windows));
}

#[test]
fn input_reaches_only_what_the_selector_names_on_macos() {
    try_scenarios(Some(System::MacOs));
}

fn try_scenarios(system: Option<System>) {
    let rounds = std::env::var("WAYPOST_FUZZ").ok().and_then(|it| it.parse().ok()).unwrap_or(1_u32);
    let config = Config {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        cases: 300 * rounds,
        ..Config::default()
    };
    let landed = std::cell::Cell::new(0);
    let result = TestRunner::new(config).run(&scenarios(), |scenario| {
        let mut runtime = tokio::runtime::Builder::new_current_thread();
        let inputs = runtime
            .enable_time()
            .start_paused(true)
            .build()
            .unwrap()
            .block_on(inputs_of(&scenario, system));
        for (too_late, input) in &inputs {
            let is_excused = scenario.disturbances.iter().any(|(at, _)| too_late.contains(at));
            // A drag that is disturbed on its way is let go where it began, or on no element.
            let is_harmless = matches!(&input[..], "drag Pear to Pear" | "drag Pear to App")
                && !scenario.disturbances.is_empty();
            prop_assert!(
                is_meant(scenario.action, input) || is_excused || is_harmless,
                "{input:?} after calls {too_late:?}"
            );
        }
        landed.set(
            landed.get() + u32::from(inputs.iter().any(|(_, it)| is_meant(scenario.action, it))),
        );
        Ok(())
    });
    result.unwrap();
    assert!(landed.get() > 200 * rounds, "refusing all is no way to pass: {} landed", landed.get());
}
