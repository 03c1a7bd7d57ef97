//! Waits on an app whose engine gives up when it is left too little time.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use waypost_core::{
    Action, CancellationToken, Capture, Check, Deadline, Desktop, Element, Engine, Error,
    ErrorCode, Hints, Input, Monitor, Performed, Point, Reading, Rect, Result, Role, Scope,
    Selector, States, TreeEngine, Window,
};

use crate::actionability::Needs;
use crate::call::Call;
use crate::{Settings, Target, Until, Waypost};

const WINDOW: Rect = Rect::new(0, 0, 200, 100);

/// One disabled button. Every reading but the first is left too little time, and gives `hurried`.
struct App {
    hurried: Result<Reading>,
    read: std::sync::Once,
}

#[async_trait]
impl TreeEngine for App {
    async fn check(&self, _: Deadline) -> Vec<Check> {
        Vec::new()
    }

    async fn read(&self, scope: &Scope, _: &Hints, deadline: Deadline) -> Result<Reading> {
        if self.read.is_completed() {
            tokio::time::sleep(deadline.share(50).remaining()).await;
            return self.hurried.clone();
        }
        self.read.call_once(|| ());
        let button = Element::new(Engine::Tree, Role::Button, "Pay", WINDOW);
        let window = Some(scope.window.id);
        Ok(Reading::of(vec![Element { states: States::DISABLED, window, ..button }]))
    }

    async fn refresh(&self, _: &Scope, element: &Element, _: Deadline) -> Result<Element> {
        Ok(element.clone())
    }

    async fn reveal(&self, _: &Scope, element: &Element, _: Deadline) -> Result<Element> {
        Ok(element.clone())
    }

    async fn perform(&self, _: &Scope, _: &Element, _: &Action, _: Deadline) -> Result<Performed> {
        Ok(Performed::Declined)
    }
}

impl Desktop for App {
    fn check(&self) -> Vec<Check> {
        Vec::new()
    }

    fn windows(&self) -> Result<Vec<Window>> {
        let mut window = Window::default();
        (window.bounds, window.frame, window.active) = (WINDOW, WINDOW, true);
        Ok(vec![window])
    }

    fn monitors(&self) -> Result<Vec<Monitor>> {
        Ok(Vec::new())
    }

    fn capture(&self, _: Rect) -> Result<Capture> {
        Err(Error::unavailable("no picture"))
    }

    fn window_at(&self, _: Point) -> Result<Option<Window>> {
        Ok(self.windows()?.pop())
    }

    fn ensure_drivable(&self, _: &Window, _: Deadline) -> Result<()> {
        Ok(())
    }

    fn activate(&self, _: &Window, _: Deadline) -> Result<()> {
        Ok(())
    }

    fn send(&self, _: &Input, _: &CancellationToken) -> Result<()> {
        Err(Error::unsupported("no input"))
    }
}

async fn call_on(hurried: Result<Reading>) -> Call {
    let sample = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/samples/recording-v1.json");
    let waypost = Waypost::with_settings(Settings::default()).via(Engine::Tree);
    let mut call = Call::begin(&waypost.on(Target::new().recording(sample))).await.unwrap();
    let app = Arc::new(App { hurried, read: std::sync::Once::new() });
    (call.engines.desktop, call.engines.tree, call.engines.live) = (app.clone(), app, true);
    (call.target, call.deadline) = (Target::new(), Deadline::after(Duration::from_secs(1)));
    call
}

fn ways_to_give_up() -> [Result<Reading>; 4] {
    [
        Err(Error::unavailable("nothing answered")),
        Err(Error::failed("nothing answered")),
        Err(Error::timeout("reading")),
        Ok(Reading { truncated: true, ..Reading::default() }),
    ]
}

#[tokio::test]
async fn a_hurried_look_does_not_change_why_an_action_is_refused() {
    for hurried in ways_to_give_up().into_iter().chain([Ok(Reading::default())]) {
        let mut call = call_on(hurried.clone()).await;
        let refused = call.acquire(&Selector::literal("Pay"), Needs::CLICK).await.err().unwrap();
        assert_eq!(refused.code, ErrorCode::Disabled, "{hurried:?}: {refused}");
    }
}

#[tokio::test]
async fn a_hurried_look_does_not_prove_that_an_element_has_gone() {
    for hurried in ways_to_give_up() {
        let mut call = call_on(hurried.clone()).await;
        let refused = call.wait(&Selector::literal("Pay"), Until::Gone).await.unwrap_err();
        assert!(refused.message.contains("is still there"), "{hurried:?}: {refused}");
    }
    let mut call = call_on(Ok(Reading::default())).await;
    call.wait(&Selector::literal("Pay"), Until::Gone).await.unwrap();
}
