//! The world as UI Automation would present it.

use std::cell::Cell;
use std::collections::HashMap;
use std::rc::Rc;
use std::time::Duration;

use waypost_core::{Point, Rect, Role, States, WindowId};
use waypost_tree::uia::control_type;
use waypost_tree::uia::seam::{
    Answer, Automation, Direction, Method, Property, TreeScope, Variant, code,
};

use super::paused::Clock;
use crate::testing::Stage;
use crate::testing::world::{APP, Widget, World};

#[derive(Clone, Copy, PartialEq)]
enum Node {
    Window(WindowId),
    Widget(usize),
}

/// A node, with what was cached when it was fetched.
pub(super) struct Cached {
    node: Node,
    /// The node that it was reached from, since a submenu's item has two parents.
    parent: Option<Node>,
    properties: HashMap<Property, Variant>,
    children: Vec<Rc<Cached>>,
}

pub(super) struct Uia {
    stage: Stage,
    clock: Clock,
    timeout: Cell<Duration>,
}

fn type_of(world: &World, widget: &Widget) -> &'static str {
    world.native.roles.get(&widget.handle).copied().unwrap_or(match widget.role {
        Role::Button => "Button",
        Role::Checkbox => "CheckBox",
        Role::Textbox if widget.states.contains(States::MULTILINE) => "Document",
        Role::Textbox => "Edit",
        Role::Slider => "Slider",
        Role::ScrollBar => "ScrollBar",
        Role::Text => "Text",
        Role::MenuBar | Role::Menu => "Menu",
        Role::MenuItem => "MenuItem",
        Role::Table => "DataGrid",
        Role::Cell => "DataItem",
        _ => "Pane",
    })
}

fn of_widget(world: &World, widget: &Widget) -> Vec<(Property, Variant)> {
    use Property::*;
    use Variant::{Bool, Number, Text};
    let (is, has) = (|role| Bool(widget.role == role), |state| widget.states.contains(state));
    let value = widget.value.clone().unwrap_or_default();
    vec![
        (Name, Text(widget.name.clone())),
        (ClassName, Text(if widget.role == Role::MenuBar { "Menu" } else { "" }.into())),
        (FrameworkId, Text(world.native.framework.into())),
        (IsEnabled, Bool(!has(States::DISABLED))),
        (IsPassword, Bool(has(States::PASSWORD))),
        (IsOffscreen, Bool(!world.bounds(widget).1)),
        (IsKeyboardFocusable, Bool(has(States::FOCUSABLE))),
        (HasKeyboardFocus, Bool(world.has_focus(widget.handle))),
        (IsScrollItemPatternAvailable, Bool(true)),
        (IsInvokePatternAvailable, Bool(matches!(widget.role, Role::Button | Role::MenuItem))),
        (IsTogglePatternAvailable, is(Role::Checkbox)),
        (ToggleToggleState, Number(has(States::CHECKED).into())),
        (IsExpandCollapsePatternAvailable, Bool(has(States::HAS_POPUP))),
        (ExpandCollapseExpandCollapseState, Number(has(States::EXPANDED).into())),
        (IsRangeValuePatternAvailable, is(Role::Slider)),
        (RangeValueValue, Number(value.parse().unwrap_or_default())),
        (RangeValueMinimum, Number(0.0)),
        (RangeValueMaximum, Number(10.0)),
        (RangeValueIsReadOnly, Bool(false)),
        (IsValuePatternAvailable, is(Role::Textbox)),
        (ValueValue, Text(value.replace('\n', "\r"))),
        (ValueIsReadOnly, Bool(false)),
    ]
}

fn properties(world: &World, node: Node) -> Option<HashMap<Property, Variant>> {
    let (id, kind, Rect { x, y, width, height, .. }, mut all) = match node {
        Node::Window(id) => {
            let window = world.windows.iter().find(|it| it.id == id)?;
            let own = vec![
                (Property::Name, Variant::Text(window.title.clone())),
                (Property::NativeWindowHandle, Variant::Number(id as f64)),
                (Property::IsScrollPatternAvailable, Variant::Bool(id == APP)),
            ];
            ([42.0, id as f64], "Window", window.frame, own)
        }
        Node::Widget(handle) => {
            let widget = world.by_handle(handle)?;
            (
                [7.0, handle as f64],
                type_of(world, widget),
                world.bounds(widget).0,
                of_widget(world, widget),
            )
        }
    };
    all.extend([
        (Property::RuntimeId, Variant::Numbers(id.into())),
        (Property::ControlType, Variant::Number(control_type(kind).unwrap_or(0) as f64)),
        (
            Property::BoundingRectangle,
            Variant::Numbers([x, y, width, height].map(f64::from).into()),
        ),
    ]);
    Some(all.into_iter().collect())
}

/// A widget whose parent is in another window hangs from both, as the item of a WPF submenu does.
fn children(world: &World, node: Node) -> Vec<Node> {
    let is_child = |it: &&Widget| match node {
        Node::Widget(parent) => it.parent == Some(parent),
        Node::Window(id) if world.native.bare_windows.contains(&id) => false,
        Node::Window(id) => {
            it.window == id
                && it.parent.and_then(|it| world.by_handle(it)).is_none_or(|it| it.window != id)
        }
    };
    let shown =
        world.widgets.iter().filter(|it| world.has_tree && !it.states.contains(States::HIDDEN));
    shown.filter(is_child).map(|it| Node::Widget(it.handle)).collect()
}

fn cache(world: &World, node: Node, parent: Option<Node>, scope: TreeScope) -> Option<Rc<Cached>> {
    let below = if scope == TreeScope::Subtree { children(world, node) } else { Vec::new() };
    let children = below.into_iter().filter_map(|it| cache(world, it, Some(node), scope)).collect();
    Some(Rc::new(Cached { node, parent, properties: properties(world, node)?, children }))
}

impl Uia {
    pub(super) fn new(stage: Stage, clock: Clock) -> Self {
        Self { stage, clock, timeout: Cell::default() }
    }

    fn fetch(&self, node: Node, parent: Option<Node>, scope: TreeScope) -> Answer<Rc<Cached>> {
        let world = self.stage.world();
        let count = if scope == TreeScope::Subtree { world.widgets.len() as u32 } else { 1 };
        let (cost, timeout) = (world.native.node_cost * count, self.timeout.get());
        self.clock.pass(cost.min(timeout));
        if cost > timeout {
            return Err(code::UIA_E_TIMEOUT);
        }
        cache(&world, node, parent, scope).ok_or(code::UIA_E_ELEMENTNOTAVAILABLE)
    }

    /// A table's cells, which lie two to a row. Those that are hidden have not been made yet.
    fn cells(&self, table: &Cached) -> Answer<Vec<Node>> {
        let Node::Widget(table) = table.node else { return Err(code::UIA_E_NOTSUPPORTED) };
        Ok(self.stage.world().children_of(table).map(|it| Node::Widget(it.handle)).collect())
    }
}

impl Automation for Uia {
    type Element = Rc<Cached>;

    fn set_timeouts(&self, timeout: Duration) {
        self.timeout.set(timeout);
    }

    fn sleep(&self, time: Duration) {
        self.clock.pass(time);
    }

    fn cached(&self, element: &Rc<Cached>, property: Property) -> Variant {
        element.properties.get(&property).cloned().unwrap_or(Variant::Empty)
    }

    fn cached_children(&self, element: &Rc<Cached>) -> Vec<Rc<Cached>> {
        element.children.clone()
    }

    fn root(&self) -> Answer<Rc<Cached>> {
        self.fetch(Node::Window(APP), None, TreeScope::Element)
    }

    fn element_from_handle(&self, window: WindowId, scope: TreeScope) -> Answer<Rc<Cached>> {
        if let (left @ 1.., code) = &mut self.stage.world().native.failures {
            *left -= 1;
            return Err(*code);
        }
        self.fetch(Node::Window(window), None, scope)
    }

    fn element_from_point(&self, point: Point) -> Answer<Rc<Cached>> {
        let world = self.stage.world();
        let widget = world.widget_at(point).map(|it| Node::Widget(it.handle));
        let node = widget.or(world.window_at(point).map(|it| Node::Window(it.id)));
        drop(world);
        self.fetch(node.ok_or(code::E_FAIL)?, None, TreeScope::Element)
    }

    fn navigate(&self, from: &Rc<Cached>, direction: Direction) -> Answer<Option<Rc<Cached>>> {
        let is_down = direction == Direction::FirstChild;
        let Some(parent) = (if is_down { Some(from.node) } else { from.parent }) else {
            return Ok(None);
        };
        let all = children(&self.stage.world(), parent);
        let next = if is_down {
            all.first()
        } else {
            all.iter().skip_while(|it| **it != from.node).nth(1)
        };
        next.map(|&node| self.fetch(node, Some(parent), TreeScope::Element)).transpose()
    }

    fn update_cache(&self, element: &Rc<Cached>, scope: TreeScope) -> Answer<Rc<Cached>> {
        self.fetch(element.node, element.parent, scope)
    }

    fn grid_size(&self, grid: &Rc<Cached>) -> Answer<(i32, i32)> {
        Ok((self.cells(grid)?.len() as i32 / 2, 2))
    }

    fn column_headers(&self, _: &Rc<Cached>) -> Answer<Vec<Rc<Cached>>> {
        Err(code::UIA_E_NOTSUPPORTED)
    }

    fn grid_item(&self, grid: &Rc<Cached>, row: i32, column: i32) -> Answer<Rc<Cached>> {
        let cell = *self.cells(grid)?.get((2 * row + column) as usize).ok_or(code::E_INVALIDARG)?;
        self.fetch(cell, Some(grid.node), TreeScope::Element)
    }

    fn find_item(
        &self,
        _: &Rc<Cached>,
        _: Option<&Rc<Cached>>,
        _: &str,
    ) -> Answer<Option<Rc<Cached>>> {
        Err(code::UIA_E_NOTSUPPORTED)
    }

    fn document_text(&self, _: &Rc<Cached>) -> Answer<String> {
        Err(code::UIA_E_NOTSUPPORTED)
    }

    fn text_rectangles(&self, _: &Rc<Cached>, _: &str, _: usize) -> Answer<Variant> {
        Err(code::UIA_E_NOTSUPPORTED)
    }

    fn selected_text(&self, _: &Rc<Cached>) -> Answer<String> {
        Err(code::UIA_E_NOTSUPPORTED)
    }

    fn call(&self, element: &Rc<Cached>, method: &Method) -> Answer<()> {
        let mut world = self.stage.world();
        let Node::Widget(handle) = element.node else { return Err(code::UIA_E_NOTSUPPORTED) };
        let key = world.by_handle(handle).ok_or(code::UIA_E_ELEMENTNOTAVAILABLE)?.key.clone();
        match method {
            Method::Invoke | Method::Toggle => world.record(format!("invoke {key}")),
            Method::Expand => world.record(format!("expand {key}")),
            Method::SetValue(text) => world.write(&key, text),
            Method::SetRangeValue(number) => world.write(&key, &number.to_string()),
            Method::ScrollIntoView => world.scroll_to(handle),
            Method::SetFocus => {
                world.focus_on(&key);
                world.record(format!("focus {key}"));
            }
            _ => return Err(code::UIA_E_NOTSUPPORTED),
        }
        Ok(())
    }

    fn answers(&self, window: WindowId, _: Duration) -> bool {
        self.stage.world().windows.iter().any(|it| it.id == window)
    }

    fn send_get_object(&self, _: WindowId, _: &str, _: isize) -> Answer<usize> {
        Ok(0)
    }
}
