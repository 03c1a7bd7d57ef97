//! The world as the macOS Accessibility API would present it.

use std::time::Duration;

use waypost_core::{Point, Rect, Role, States, Window, WindowId, WindowKind};
use waypost_tree::ax::seam::{Accessibility, Answer, Value, code};

use super::paused::Clock;
use crate::testing::Stage;
use crate::testing::world::{Widget, World};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Node {
    App(u32),
    Window(WindowId),
    /// What holds a window's widgets, and scrolls them.
    Content(WindowId),
    Widget(usize),
}

pub(super) struct Ax(pub(super) Stage, pub(super) Clock);

fn window(world: &World, id: WindowId) -> Option<&Window> {
    world.windows.iter().find(|it| it.id == id)
}

fn role_of(world: &World, widget: &Widget) -> &'static str {
    world.native.roles.get(&widget.handle).copied().unwrap_or(match widget.role {
        Role::Button => "AXButton",
        Role::Checkbox => "AXCheckBox",
        Role::Textbox if widget.states.contains(States::MULTILINE) => "AXTextArea",
        Role::Textbox => "AXTextField",
        Role::Slider => "AXSlider",
        Role::Text => "AXStaticText",
        Role::List => "AXList",
        Role::MenuBar => "AXMenuBar",
        Role::Menu => "AXMenu",
        Role::MenuItem => "AXMenuItem",
        Role::Table => "AXTable",
        Role::Row => "AXRow",
        Role::Cell => "AXCell",
        _ => "AXGroup",
    })
}

fn parent(world: &World, node: Node) -> Option<Node> {
    Some(match node {
        Node::App(_) => return None,
        Node::Content(id) => Node::Window(id),
        Node::Window(id) => match world.document_of(window(world, id)?) {
            document if document.id != id => Node::Window(document.id),
            document => Node::App(document.pid?),
        },
        Node::Widget(handle) => {
            let part = world.native.app_parts.iter().find(|it| it.2 == handle);
            let widget = world.by_handle(handle)?;
            let own = widget.parent.map_or(Node::Content(widget.window), Node::Widget);
            part.map_or(own, |it| Node::App(it.0))
        }
    })
}

fn children(world: &World, node: Node) -> Vec<Node> {
    let has_tree = |it: &&Window| {
        matches!(it.kind, WindowKind::Normal | WindowKind::Dialog) && !it.title.is_empty()
    };
    let windows = world.windows.iter().filter(has_tree).map(|it| Node::Window(it.id));
    let mut all: Vec<_> = windows.filter(|it| parent(world, *it) == Some(node)).collect();
    let is_part = |it: &Widget| world.native.app_parts.iter().any(|part| part.2 == it.handle);
    let is_child = |it: &&Widget| match node {
        Node::App(pid) => world.native.app_parts.contains(&(pid, "AXChildren", it.handle)),
        Node::Window(_) => false,
        Node::Content(id) => it.window == id && it.parent.is_none() && !is_part(it),
        Node::Widget(handle) => it.parent == Some(handle),
    };
    // A closed menu keeps its items.
    let is_there = |it: &&Widget| !it.states.contains(States::HIDDEN) || it.parent.is_some();
    all.extend(
        world.widgets.iter().filter(is_there).filter(is_child).map(|it| Node::Widget(it.handle)),
    );
    if let (Node::Window(id), true) = (node, world.has_tree) {
        all.insert(0, Node::Content(id));
    }
    all
}

fn of_widget(world: &World, widget: &Widget, name: &str) -> Value<Node> {
    let (has, text) =
        (|state| widget.states.contains(state), |text: &str| Value::Text(text.into()));
    match (name, widget.role) {
        ("AXRole", _) => text(role_of(world, widget)),
        ("AXSubrole", _) if has(States::PASSWORD) => text("AXSecureTextField"),
        ("AXTitle", _) => text(&widget.name),
        ("AXValue", Role::Checkbox) => Value::Number(has(States::CHECKED).into()),
        ("AXValue", _) => widget.value.as_deref().map_or(Value::Absent, text),
        ("AXMinValue", Role::Slider) => Value::Number(0.0),
        ("AXMaxValue", Role::Slider) => Value::Number(10.0),
        ("AXEnabled", _) => Value::Bool(!has(States::DISABLED)),
        ("AXFocused", _) => Value::Bool(world.has_focus(widget.handle)),
        _ => Value::Absent,
    }
}

fn attribute(world: &World, node: Node, name: &str) -> Option<Value<Node>> {
    let list = |nodes: Vec<Node>| Value::List(nodes.into_iter().map(Value::Element).collect());
    let frame = match node {
        Node::App(_) => Rect::default(),
        Node::Window(id) | Node::Content(id) => window(world, id)?.frame,
        Node::Widget(handle) => {
            let widget = world.by_handle(handle)?;
            if widget.states.contains(States::HIDDEN) {
                Rect::default()
            } else {
                world.bounds(widget).0
            }
        }
    };
    Some(match (name, node) {
        ("AXPosition", _) => Value::Pair(frame.x.into(), frame.y.into()),
        ("AXSize", _) => Value::Pair(frame.width.into(), frame.height.into()),
        ("AXChildren", _) => list(children(world, node)),
        ("AXParent", _) => parent(world, node).map_or(Value::Absent, Value::Element),
        (_, Node::Widget(handle)) => of_widget(world, world.by_handle(handle)?, name),
        ("AXRole", Node::App(_)) => Value::Text("AXApplication".into()),
        ("AXRole", Node::Content(_)) => Value::Text("AXScrollArea".into()),
        ("AXRole", Node::Window(id)) if world.native.sheets.contains(&id) => {
            Value::Text("AXSheet".into())
        }
        ("AXRole", Node::Window(_)) => Value::Text("AXWindow".into()),
        ("AXTitle", Node::Window(id)) => Value::Text(window(world, id)?.title.clone()),
        (_, Node::App(pid)) => {
            let part = world.native.app_parts.iter().find(|it| (it.0, it.1) == (pid, name));
            part.map_or(Value::Absent, |it| Value::Element(Node::Widget(it.2)))
        }
        _ => Value::Absent,
    })
}

impl Ax {
    fn widget(&self, node: &Node) -> Answer<Widget> {
        let Node::Widget(handle) = *node else { return Err(code::ACTION_UNSUPPORTED) };
        self.0.world().by_handle(handle).cloned().ok_or(code::INVALID_UI_ELEMENT)
    }
}

impl Accessibility for Ax {
    type Element = Node;

    fn is_trusted(&self) -> bool {
        true
    }

    fn set_timeout(&self, _: Duration) {}

    fn sleep(&self, time: Duration) {
        self.1.pass(time);
    }

    fn application(&self, pid: u32) -> Option<Node> {
        Some(Node::App(pid))
    }

    fn frameworks(&self, _: u32) -> Vec<String> {
        Vec::new()
    }

    fn attributes(&self, &node: &Node, names: &[&str]) -> Answer<Vec<Value<Node>>> {
        let world = self.0.world();
        self.1.pass(world.native.node_cost);
        let all = names.iter().map(|name| attribute(&world, node, name));
        all.collect::<Option<_>>().ok_or(code::INVALID_UI_ELEMENT)
    }

    fn page(&self, &node: &Node, _: &str, limit: usize) -> Answer<Value<Node>> {
        let all = children(&self.0.world(), node).into_iter();
        Ok(Value::List(all.take(limit).map(Value::Element).collect()))
    }

    fn parameterized(&self, _: &Node, _: &str, _: &Value<Node>) -> Answer<Value<Node>> {
        Err(code::PARAMETERIZED_ATTRIBUTE_UNSUPPORTED)
    }

    fn actions(&self, node: &Node) -> Answer<Vec<String>> {
        let presses =
            matches!(self.widget(node)?.role, Role::Button | Role::Checkbox | Role::MenuItem);
        Ok(presses.then(|| "AXPress".into()).into_iter().collect())
    }

    fn element_at(&self, _: &Node, point: Point) -> Answer<Value<Node>> {
        let world = self.0.world();
        let widget = world.widget_at(point).map(|it| Node::Widget(it.handle));
        let node = widget.or(world.window_at(point).map(|it| Node::Window(it.id)));
        node.map(Value::Element).ok_or(code::NO_VALUE)
    }

    fn window_id(&self, node: &Node) -> Answer<WindowId> {
        if let Node::Window(id) = *node { Ok(id) } else { Err(code::FAILURE) }
    }

    fn set(&self, node: &Node, name: &str, value: &Value<Node>) -> Answer<()> {
        let (key, mut world) = (self.widget(node)?.key, self.0.world());
        match (name, value) {
            ("AXValue", Value::Text(text)) => world.write(&key, text),
            ("AXValue", Value::Number(number)) => world.write(&key, &number.to_string()),
            ("AXFocused", _) => {
                world.focus_on(&key);
                world.record(format!("focus {key}"));
            }
            _ => return Err(code::ATTRIBUTE_UNSUPPORTED),
        }
        Ok(())
    }

    fn perform(&self, node: &Node, action: &str) -> Answer<()> {
        let (widget, mut world) = (self.widget(node)?, self.0.world());
        match action {
            "AXPress" => world.work(&widget.key),
            "AXScrollToVisible" => world.scroll_to(widget.handle),
            _ => return Err(code::ACTION_UNSUPPORTED),
        }
        Ok(())
    }
}
