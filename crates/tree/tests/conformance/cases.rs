//! The cases, which know no backend.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::{Duration, Instant};

use waypost_core::{
    Action, Deadline, Element, ErrorCode, Hints, Performed, Reading, Role, Scope, States,
    TreeEngine,
};

/// A synthetic app. Each has the button Save, but for `Soup` and `Canvas`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scene {
    /// Also Delete (disabled), Wrap (checked), Stuck (a check box that ignores its action), the
    /// field Email, the field Frozen that ignores writes, and the password field Secret.
    Form,
    /// The form, and a palette with the button Apply.
    Palette,
    /// The form, which the system will not let us read.
    Denied,
    /// A Chromium window whose page has no tree until it is asked for.
    Asleep,
    /// Nested groups with no names.
    Soup,
    /// One painted area of 300 by 200.
    Canvas,
}

/// A backend with an app in front of it.
pub trait Stage {
    fn open(scene: Scene) -> Self;
    /// A new engine, which knows no more than one in a new process would.
    fn engine(&self) -> Arc<dyn TreeEngine>;
    fn scope(&self) -> Scope;
    /// Takes the button Save away, so that its neighbours move up.
    fn remove_save(&mut self);
    /// Adds a group to the form that lists the form as its child.
    fn add_cycle(&mut self);
    fn hang(&mut self);
    /// The names of the controls that the app has seen pressed.
    fn presses(&mut self) -> Vec<String>;
}

pub fn patience() -> Deadline {
    Deadline::after(Duration::from_secs(90))
}

pub fn named<'a>(reading: &'a Reading, name: &str) -> &'a Element {
    let targets =
        reading.elements.iter().filter(|it| it.role.is_control() || it.text_range.is_some());
    let found: Vec<_> = targets.filter(|it| it.name == name).collect();
    assert_eq!(found.len(), 1, "{name} in {:#?}", reading.elements);
    found[0]
}

/// Reads until `ready`, as a live app may still be starting, and checks what holds for any reading.
async fn read(
    stage: &impl Stage,
    ready: impl Fn(&Reading) -> bool,
) -> (Arc<dyn TreeEngine>, Reading) {
    let (engine, deadline) = (stage.engine(), patience());
    loop {
        let scope = stage.scope();
        let reading = engine.read(&scope, &Hints::default(), deadline).await.unwrap();
        let mut handles = HashSet::new();
        for (index, element) in reading.elements.iter().enumerate() {
            assert!(element.parent.is_none_or(|parent| parent < index), "{element:?}");
            assert!(scope.windows.iter().any(|it| Some(it.id) == element.window), "{element:?}");
            assert!(!element.handle.is_empty() && handles.insert(&element.handle), "{element:?}");
        }
        if !reading.loading && ready(&reading) {
            assert!(!reading.truncated);
            return (engine, reading);
        }
        assert!(deadline.remaining() > Duration::from_secs(30), "{reading:#?}");
        tokio::time::sleep(Duration::from_millis(50)).await;
    }
}

fn has(name: &'static str) -> impl Fn(&Reading) -> bool {
    move |reading| reading.elements.iter().any(|it| it.name == name)
}

pub async fn a_form_has_roles_names_and_states<S: Stage>() {
    let stage = S::open(Scene::Form);
    let (_, form) = read(&stage, has("Save")).await;
    let (save, email) = (named(&form, "Save"), named(&form, "Email"));
    assert!(
        save.role == Role::Button && save.is_showing() && !save.is(States::DISABLED | States::WEB)
    );
    assert!(stage.scope().window.bounds.contains(save.bounds.center()));
    assert!(named(&form, "Delete").is(States::DISABLED));
    assert_eq!(named(&form, "Wrap").role, Role::Checkbox);
    assert!(named(&form, "Wrap").is(States::CHECKED) && !named(&form, "Stuck").is(States::CHECKED));
    assert_eq!((email.role, email.value.as_deref()), (Role::Textbox, Some("ada@example.org")));
    assert!(email.is(States::EDITABLE));
}

pub async fn a_password_is_never_read<S: Stage>() {
    let stage = S::open(Scene::Form);
    let (engine, form) = read(&stage, has("Secret")).await;
    let fresh = engine.refresh(&stage.scope(), named(&form, "Secret"), patience()).await.unwrap();
    assert!(fresh.is(States::PASSWORD) && named(&form, "Secret").is(States::PASSWORD));
    assert!(!format!("{form:?} {fresh:?}").contains("hunter2"));
}

pub async fn a_second_window_is_read_once<S: Stage>() {
    let stage = S::open(Scene::Palette);
    let (_, both) = read(&stage, |it| has("Apply")(it) && has("Save")(it)).await;
    let scope = stage.scope();
    let palette = scope.windows.iter().find(|it| it.id != scope.window.id).unwrap();
    assert_eq!(named(&both, "Apply").window, Some(palette.id));
    assert_eq!(named(&both, "Save").window, Some(scope.window.id));
}

pub async fn a_cycle_ends<S: Stage>() {
    let mut stage = S::open(Scene::Form);
    read(&stage, has("Save")).await;
    stage.add_cycle();
    let (_, form) = read(&stage, has("Loop")).await;
    assert_eq!(named(&form, "Save").role, Role::Button);
}

pub async fn a_handle_holds_from_another_process<S: Stage>() {
    let mut stage = S::open(Scene::Form);
    let (_, form) = read(&stage, has("Email")).await;
    stage.remove_save();
    let fresh =
        stage.engine().refresh(&stage.scope(), named(&form, "Email"), patience()).await.unwrap();
    assert_eq!((&*fresh.name, fresh.value.as_deref()), ("Email", Some("ada@example.org")));
}

pub async fn a_stale_node_is_refused<S: Stage>() {
    let mut stage = S::open(Scene::Form);
    let (engine, form) = read(&stage, has("Save")).await;
    stage.remove_save();
    let (scope, save) = (stage.scope(), named(&form, "Save"));
    for engine in [engine, stage.engine()] {
        assert_eq!(
            engine.refresh(&scope, save, patience()).await.unwrap_err().code,
            ErrorCode::StaleRef
        );
        assert_eq!(
            engine.reveal(&scope, save, patience()).await.unwrap_err().code,
            ErrorCode::StaleRef
        );
        let performed = engine.perform(&scope, save, &Action::Invoke, patience()).await;
        assert_ne!(performed, Ok(Performed::Done));
    }
    assert_eq!(stage.presses(), [""; 0]);
}

pub async fn a_hung_app_is_unresponsive<S: Stage>() {
    let mut stage = S::open(Scene::Form);
    let (engine, _) = read(&stage, has("Save")).await;
    let (scope, started) = (stage.scope(), Instant::now());
    stage.hang();
    let answer =
        engine.read(&scope, &Hints::default(), Deadline::after(Duration::from_secs(2))).await;
    assert_eq!(answer.unwrap_err().code, ErrorCode::Unresponsive);
    assert!(started.elapsed() < Duration::from_secs(19), "the system's own timeout ended the call");
}

pub async fn denial_comes_with_a_remedy<S: Stage>() {
    let stage = S::open(Scene::Denied);
    let error =
        stage.engine().read(&stage.scope(), &Hints::default(), patience()).await.unwrap_err();
    assert_eq!(error.code, ErrorCode::PermissionDenied);
    let remedies = ["as administrator", "System Settings", "at-spi2-core"];
    assert!(remedies.iter().any(|remedy| error.message.contains(remedy)), "{error}");
}

pub async fn a_sleeping_page_is_woken<S: Stage>() {
    let (_, page) = read(&S::open(Scene::Asleep), has("Save")).await;
    assert!(named(&page, "Save").is(States::WEB));
    assert!(page.elements.iter().any(|it| it.role == Role::Document));
}

pub async fn group_soup_stays_soup<S: Stage>() {
    let (_, soup) = read(&S::open(Scene::Soup), |it| it.elements.len() > 6).await;
    for element in soup.elements.iter().filter(|it| it.parent.is_some()) {
        assert!(
            element.role.is_generic() && element.name.is_empty() && !element.is_actionable(),
            "{element:?}"
        );
    }
}

pub async fn a_canvas_is_one_leaf<S: Stage>() {
    let (_, window) = read(&S::open(Scene::Canvas), |it| it.elements.len() > 1).await;
    let leaf = window.elements.last().unwrap();
    assert!(leaf.role.is_generic() && leaf.is_showing() && !leaf.is_actionable(), "{leaf:?}");
    assert_eq!((window.elements.len(), leaf.bounds.width, leaf.bounds.height), (2, 300, 200));
}

pub async fn an_action_reaches_the_app_once<S: Stage>() {
    let mut stage = S::open(Scene::Form);
    let (engine, form) = read(&stage, has("Save")).await;
    let (scope, email) = (stage.scope(), named(&form, "Email"));
    let pressed = engine.perform(&scope, named(&form, "Save"), &Action::Invoke, patience()).await;
    assert_ne!(pressed.unwrap(), Performed::Declined);
    let written =
        engine.perform(&scope, email, &Action::SetValue("Zoë 😀".into()), patience()).await;
    assert_eq!(written, Ok(Performed::Done));
    assert_eq!(engine.refresh(&scope, email, patience()).await.unwrap().value.unwrap(), "Zoë 😀");
    assert_eq!(stage.presses(), ["Save"]);
}

pub async fn an_ignored_action_is_not_echoed<S: Stage>() {
    let mut stage = S::open(Scene::Form);
    let (engine, form) = read(&stage, has("Stuck")).await;
    let (scope, stuck, frozen) = (stage.scope(), named(&form, "Stuck"), named(&form, "Frozen"));
    engine.perform(&scope, stuck, &Action::Invoke, patience()).await.unwrap();
    engine.perform(&scope, frozen, &Action::SetValue("new".into()), patience()).await.unwrap();
    assert_eq!(stage.presses(), ["Stuck"]);
    assert!(!engine.refresh(&scope, stuck, patience()).await.unwrap().is(States::CHECKED));
    assert_eq!(engine.refresh(&scope, frozen, patience()).await.unwrap().value.unwrap(), "old");
}
