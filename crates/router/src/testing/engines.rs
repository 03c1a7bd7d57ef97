//! The scripted world as a tree, a DOM and a text reader.

use std::sync::Arc;

use async_trait::async_trait;
use waypost_core::{
    Action, Capture, Check, Deadline, Element, Engine, Error, ErrorCode, Hints, Performed,
    PixelEngine, Reading, Rect, Result, Role, Scope, States, TreeEngine, WindowKind, Word,
};

use waypost_vision::controls::{LOOKS_DISABLED, gives};

use super::Stage;
use super::world::{APP, Widget, World};

/// The tree or the DOM. Neither has a hit test, so the router goes by their geometry.
pub(super) struct Structure(pub(super) Stage, pub(super) Engine);

fn gone() -> Error {
    Error::new(ErrorCode::StaleRef, "the widget is gone")
}

impl Structure {
    fn element(&self, world: &World, widget: &Widget) -> Element {
        let (bounds, is_in_view) = world.bounds(widget);
        let mut element = Element::new(self.1, widget.role, &widget.name, bounds);
        element.states = widget.states;
        element
            .states
            .set(States::OFFSCREEN, !is_in_view && !widget.states.contains(States::HIDDEN));
        element.states.set(States::FOCUSED, world.has_focus(widget.handle));
        element.states.set(States::WEB, world.has_dom);
        // A page's tree takes a password that is being shown for ordinary text.
        if world.has_dom && self.1 == Engine::Tree {
            element.states.remove(States::PASSWORD);
        }
        element.value = widget.value.clone().filter(|_| !element.is(States::PASSWORD));
        (element.window, element.handle) = (Some(widget.window), widget.handle.to_string());
        element
    }

    fn widgets<'a>(&self, world: &'a World) -> &'a [Widget] {
        if world.lags && self.1 == Engine::Tree { &world.published } else { &world.widgets }
    }

    fn find(&self, world: &World, element: &Element) -> Result<Widget> {
        let mut widgets = self.widgets(world).iter();
        widgets.find(|it| it.handle.to_string() == element.handle).cloned().ok_or_else(gone)
    }
}

#[async_trait]
impl TreeEngine for Structure {
    async fn check(&self, _: Deadline) -> Vec<Check> {
        Vec::new()
    }

    async fn catch_up(&self, _: &Scope, _: Deadline) -> bool {
        let mut world = self.0.asked();
        if !world.stuck {
            world.publish();
        }
        true
    }

    async fn read(&self, scope: &Scope, hints: &Hints, _: Deadline) -> Result<Reading> {
        let world = self.0.asked();
        if let Some(fault) = world.tree_fault.clone() {
            return fault;
        }
        let mut elements: Vec<Element> = Vec::new();
        for window in scope.windows.iter().filter(|_| world.has_tree) {
            let role = match window.kind {
                _ if world.has_dom && window.id == APP => Role::Document,
                WindowKind::Dialog => Role::Dialog,
                // So that what is out of view is worth a second reading.
                _ => Role::ScrollArea,
            };
            let root = elements.len();
            let states = if world.has_dom { States::WEB } else { States::empty() };
            elements.push(Element {
                window: Some(window.id),
                states,
                ..Element::new(self.1, role, &window.title, window.bounds)
            });
            for widget in self.widgets(&world).iter().filter(|it| it.window == window.id) {
                let holder = widget.parent.and_then(|parent| {
                    elements.iter().position(|it| it.handle == parent.to_string())
                });
                let element =
                    Element { parent: holder.or(Some(root)), ..self.element(&world, widget) };
                let is_wanted = element.is_showing()
                    || hints.hidden
                    || self.1 == Engine::Dom && !element.is(States::HIDDEN);
                elements.extend(is_wanted.then_some(element));
            }
        }
        Ok(Reading::of(elements))
    }

    async fn refresh(&self, _: &Scope, element: &Element, _: Deadline) -> Result<Element> {
        let world = self.0.asked();
        Ok(self.element(&world, &self.find(&world, element)?))
    }

    async fn reveal(&self, _: &Scope, element: &Element, _: Deadline) -> Result<Element> {
        let mut world = self.0.asked();
        let widget = self.find(&world, element)?;
        if !world.bounds(&widget).1 {
            world.scroll = (widget.place.y - 100).max(0);
        }
        Ok(self.element(&world, &widget))
    }

    async fn has_focus(&self, _: &Scope, element: &Element, _: Deadline) -> Result<Option<bool>> {
        let world = self.0.asked();
        Ok(Some(world.has_focus(self.find(&world, element)?.handle)))
    }

    async fn perform(
        &self,
        _: &Scope,
        element: &Element,
        action: &Action,
        _: Deadline,
    ) -> Result<Performed> {
        let mut world = self.0.asked();
        let key = self.find(&world, element)?.key;
        match action {
            Action::Focus if element.is(States::FOCUSABLE) => {
                world.focus_on(&key);
                world.record(format!("focus {key}"));
            }
            Action::Invoke => world.record(format!("invoke {key}")),
            _ => return Ok(Performed::Declined),
        }
        Ok(Performed::Done)
    }
}

/// Reads the labels of the latest capture without fault, though it may be unsure of them.
pub(super) struct Reader(pub(super) Stage);

#[async_trait]
impl PixelEngine for Reader {
    fn engine(&self) -> Engine {
        Engine::Ocr
    }

    fn is_remote(&self) -> bool {
        false
    }

    fn status(&self) -> Result<String> {
        Ok("scripted".into())
    }

    async fn detect(
        &self,
        _: Arc<Capture>,
        areas: &[Rect],
        _: &Hints,
        _: Deadline,
    ) -> Result<Reading> {
        let world = self.0.world();
        let asked = world
            .painted
            .iter()
            .filter(|(_, at)| areas.iter().any(|area| area.contains(at.center())));
        let line = |(text, bounds): &(String, Rect)| Element {
            words: vec![Word { text: text.clone(), bounds: *bounds }],
            doubtful: world.is_smudged,
            ..Element::new(Engine::Ocr, Role::Text, text, *bounds)
        };
        Ok(Reading::of(asked.map(line).collect()))
    }
}

/// Recognises the controls that show, without fault and without their names.
pub(super) struct Recogniser(pub(super) Stage);

#[async_trait]
impl PixelEngine for Recogniser {
    fn engine(&self) -> Engine {
        Engine::Ocr
    }

    fn is_remote(&self) -> bool {
        false
    }

    fn status(&self) -> Result<String> {
        Ok("scripted".into())
    }

    async fn detect(&self, _: Arc<Capture>, _: &[Rect], _: &Hints, _: Deadline) -> Result<Reading> {
        let world = self.0.world();
        let mut found = Vec::new();
        for widget in world.widgets.iter().filter(|it| world.is_recognisable && gives(it.role)) {
            let mut control = Element::new(Engine::Ocr, widget.role, "", world.bounds(widget).0);
            control.states =
                widget.states & (States::CHECKED | States::DISABLED | States::STATE_UNKNOWN);
            control.attributes.insert(Element::RECOGNISED.into(), String::new());
            if control.is(States::DISABLED) {
                control.attributes.insert(LOOKS_DISABLED.into(), String::new());
            }
            found.extend((!widget.states.contains(States::HIDDEN)).then_some(control));
        }
        Ok(Reading::of(found))
    }
}
