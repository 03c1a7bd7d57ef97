//! Cases for the two backends that run over the model, which can stage what no live app here can.

use std::time::Duration;

use waypost_core::{Action, Deadline, ErrorCode, Hints, HitTest, Performed, Probe, States};

use crate::cases::{Scene, Stage, named, patience};
use crate::model::*;

/// Declares each case as a test of one seam.
#[macro_export]
macro_rules! seam_suite {
    ($seam:ty) => {
        $crate::seam_suite!($seam:
            a_cell_out_of_view_is_found_by_its_address
            a_native_button_is_invoked_and_a_click_on_a_web_one_is_left_to_the_pointer
            an_ignored_write_is_left_to_the_keyboard
            ignored_focus_is_left_to_the_pointer
            an_unanswered_action_is_not_repeated
            a_recycled_or_disabled_node_is_not_pressed
            an_overlay_covers_a_button
            a_slider_takes_only_numbers
            a_call_that_ran_out_of_time_never_acts_later
            a_bottomless_tree_is_cut_off
            a_run_of_text_is_placed_and_selected
        );
    };
    ($seam:ty: $($case:ident)*) => {$(
        #[tokio::test]
        async fn $case() {
            $crate::seams::$case::<$seam>().await;
        }
    )*};
}

pub async fn a_cell_out_of_view_is_found_by_its_address<S: Seam>() {
    let stage = Modelled::<S>::open(Scene::Canvas);
    let table = stage.0.lock().add(MAIN, TABLE, "Sheet");
    stage.0.lock().with(table, CELL, "near", |it| it.position = Some((1, 2)));
    stage
        .0
        .lock()
        .with(table, CELL, "far", |it| (it.position, it.virtualised) = (Some((2, 899)), true));
    let probes = ["B3", "C900", "Z9"].map(|address| Probe::Cell(address.into()));
    let (engine, sheet) = stage.read(Hints { probes: probes.to_vec(), ..Hints::default() }).await;
    assert!(engine.decides(&probes[0]));
    assert_eq!(named(&sheet, "near").satisfied_probes, probes[..1]);
    assert_eq!(named(&sheet, "far").satisfied_probes, probes[1..2]);
    assert_eq!(sheet.elements.iter().flat_map(|it| &it.satisfied_probes).count(), 2);
    let again = stage.engine().reveal(&stage.scope(), named(&sheet, "far"), patience()).await;
    assert_eq!(again.unwrap().name, "far");
}

pub async fn a_native_button_is_invoked_and_a_click_on_a_web_one_is_left_to_the_pointer<S: Seam>() {
    let mut native = Modelled::<S>::open(Scene::Form);
    let (_, form) = native.read(Hints::default()).await;
    assert_eq!(named(&form, "Save").attribute("id"), Some("save-button"));
    assert_eq!(native.perform(named(&form, "Save"), Action::Invoke).await, Ok(Performed::Done));
    assert_eq!(native.perform(named(&form, "Email"), Action::Click).await, Ok(Performed::Declined));
    assert_eq!(native.presses(), ["Save"]);

    let mut web = Modelled::<S>::open(Scene::Asleep);
    let (_, page) = web.read(Hints::default()).await;
    assert_eq!(web.perform(named(&page, "Save"), Action::Click).await, Ok(Performed::Declined));
    assert_eq!((web.presses().len(), web.0.lock().wake_requests), (0, 1));
    assert_eq!(page.notes, ["woke the tree"]);
}

pub async fn an_ignored_write_is_left_to_the_keyboard<S: Seam>() {
    let stage = Modelled::<S>::open(Scene::Form);
    let (_, form) = stage.read(Hints::default()).await;
    let written = stage.perform(named(&form, "Frozen"), Action::SetValue("new".into())).await;
    assert_eq!(written, Ok(Performed::Declined));
}

pub async fn ignored_focus_is_left_to_the_pointer<S: Seam>() {
    let stage = Modelled::<S>::open(Scene::Form);
    let (_, form) = stage.read(Hints::default()).await;
    assert_eq!(stage.perform(named(&form, "Email"), Action::Focus).await, Ok(Performed::Done));
    assert_eq!(stage.perform(named(&form, "Frozen"), Action::Focus).await, Ok(Performed::Declined));
}

pub async fn an_unanswered_action_is_not_repeated<S: Seam>() {
    let mut stage = Modelled::<S>::open(Scene::Form);
    let (_, form) = stage.read(Hints::default()).await;
    stage.0.lock().blocks = true;
    assert_eq!(
        stage.perform(named(&form, "Save"), Action::Invoke).await,
        Ok(Performed::Unanswered)
    );
    assert_eq!(stage.presses(), ["Save"]);
}

pub async fn a_recycled_or_disabled_node_is_not_pressed<S: Seam>() {
    let mut stage = Modelled::<S>::open(Scene::Form);
    let (engine, form) = stage.read(Hints::default()).await;
    stage.0.lock().node("Save").name = "Erase".into();
    for (name, code) in [("Save", ErrorCode::StaleRef), ("Delete", ErrorCode::Disabled)] {
        let pressed =
            engine.perform(&stage.scope(), named(&form, name), &Action::Click, patience()).await;
        assert_eq!(pressed.unwrap_err().code, code);
    }
    assert_eq!(stage.presses(), [""; 0]);
}

pub async fn an_overlay_covers_a_button<S: Seam>() {
    let stage = Modelled::<S>::open(Scene::Form);
    let bounds = stage.0.lock().node("Save").bounds;
    stage.0.lock().with(MAIN, GROUP, "Cookies", |it| it.bounds = bounds);
    let (engine, form) = stage.read(Hints::default()).await;
    for (name, verdict) in
        [("Save", HitTest::Blocked("the group \"Cookies\"".into())), ("Email", HitTest::Reaches)]
    {
        let (element, scope) = ([named(&form, name).clone()], stage.scope());
        let hit = engine.hit_test(&scope, &element, 0, element[0].bounds.center(), patience());
        assert_eq!(hit.await, Ok(verdict));
    }
}

pub async fn a_slider_takes_only_numbers<S: Seam>() {
    let stage = Modelled::<S>::open(Scene::Canvas);
    stage.0.lock().with(MAIN, SLIDER, "Volume", |it| it.value = "3".into());
    let (_, window) = stage.read(Hints::default()).await;
    let set = async |text: &str| {
        stage.perform(named(&window, "Volume"), Action::SetValue(text.into())).await
    };
    assert_eq!(set("NaN").await.unwrap_err().code, ErrorCode::InvalidInput);
    assert_eq!(set(" 7.5").await, Ok(Performed::Done));
    assert_eq!(stage.0.lock().node("Volume").value, "7.5");
}

pub async fn a_call_that_ran_out_of_time_never_acts_later<S: Seam>() {
    let mut stage = Modelled::<S>::open(Scene::Form);
    let (engine, form) = stage.read(Hints::default()).await;
    let (scope, save) = (stage.scope(), named(&form, "Save"));
    // Holding the lock stalls the app beyond any timeout of the system's.
    let (app, (stalled, wait)) = (stage.0.clone(), std::sync::mpsc::sync_channel(0));
    let stall = std::thread::spawn(move || {
        let _held = app.lock();
        (0..2).for_each(|_| stalled.send(()).unwrap());
    });
    wait.recv().unwrap();
    let pressed = engine
        .perform(&scope, save, &Action::Invoke, Deadline::after(Duration::from_millis(300)))
        .await;
    wait.recv().unwrap();
    stall.join().unwrap();
    assert!(pressed.is_err());
    engine.refresh(&scope, save, patience()).await.unwrap();
    assert_eq!(stage.presses(), [""; 0]);
}

pub async fn a_bottomless_tree_is_cut_off<S: Seam>() {
    let stage = Modelled::<S>::open(Scene::Canvas);
    (0..1000).fold(MAIN, |parent, _| stage.0.lock().add(parent, GROUP, ""));
    let (_, window) = stage.read(Hints::default()).await;
    assert!(window.truncated && window.elements.last().unwrap().is(States::TRUNCATED));
}

pub async fn a_run_of_text_is_placed_and_selected<S: Seam>() {
    let stage = Modelled::<S>::open(Scene::Form);
    stage.0.lock().node("Email").value = "😀 foxes, a fox".into();
    let texts = ["FOX", "old", "hunter2"].map(String::from).into();
    let (_, form) = stage.read(Hints { texts, text_ranges: true, ..Hints::default() }).await;
    assert_eq!(form.elements.iter().filter(|it| it.text_range.is_some()).count(), 2);
    assert_eq!(named(&form, "fox").bounds.x, named(&form, "Email").bounds.x + 48);
    assert_eq!(stage.perform(named(&form, "fox"), Action::Select).await, Ok(Performed::Done));
    assert_eq!(stage.0.lock().node("Email").selection, 12..15);
    assert_eq!(stage.perform(named(&form, "old"), Action::Select).await, Ok(Performed::Declined));
}
