//! The model as UI Automation would present it.

use std::cell::Cell;
use std::sync::{Arc, MutexGuard};
use std::time::Duration;

use waypost_core::{Hints, Point, Role, States, TreeEngine, WindowId};
use waypost_tree::uia::seam::{
    Answer, Automation, Direction, Method, Property, TreeScope, Variant, code,
};
use waypost_tree::uia::{control_type, engine};

use crate::cases::{Scene, Stage, named, patience};
use crate::model::*;

crate::suite!(Modelled<Uia>);
crate::seam_suite!(Uia);

const LIST: Kind = ("List", "");

pub struct Uia {
    app: Shared,
    /// Every engine's first request is turned away, as by a busy app.
    busy: Cell<bool>,
}

/// A node with a copy of the app as it was when its cache was built.
#[derive(Clone)]
pub struct Element {
    index: usize,
    cache: Arc<Vec<(Node, Vec<usize>)>>,
}

impl Seam for Uia {
    fn engine(app: Shared) -> Arc<dyn TreeEngine> {
        engine(|| Ok(Self { app, busy: Cell::new(true) }))
    }
}

fn find_text(node: &Node, text: &str, earlier: usize) -> Answer<std::ops::Range<usize>> {
    let (at, _) = node.value.match_indices(text).nth(earlier).ok_or(code::UIA_E_NOTSUPPORTED)?;
    let start = node.value[..at].encode_utf16().count();
    Ok(start..start + text.encode_utf16().count())
}

impl Uia {
    fn enter(&self, index: usize) -> Answer<MutexGuard<'_, App>> {
        self.app.call(index, code::UIA_E_TIMEOUT, code::UIA_E_ELEMENTNOTAVAILABLE)
    }

    fn fetch(&self, index: usize, scope: TreeScope) -> Answer<Element> {
        let app = self.enter(index)?;
        if app.nodes[index].virtualised && app.nodes[index].position.is_none() {
            return Err(code::UIA_E_ELEMENTNOTAVAILABLE);
        }
        let copy = |(at, node): (usize, &Node)| {
            let mut children = app.children(at);
            // An owned window hangs under its owner.
            if at == MAIN {
                children.extend(app.children(0).into_iter().skip(1));
            }
            children.retain(|_| scope == TreeScope::Subtree);
            (node.clone(), children)
        };
        Ok(Element { index, cache: Arc::new(app.nodes.iter().enumerate().map(copy).collect()) })
    }

    fn find(
        &self,
        parent: &Element,
        wanted: impl Fn(usize, &Node) -> bool,
    ) -> Answer<Option<Element>> {
        let app = self.enter(parent.index)?;
        let found = app.nodes[parent.index].children.iter().find(|&&at| wanted(at, &app.nodes[at]));
        Ok(found.map(|&index| Element { index, cache: Arc::default() }))
    }
}

impl Automation for Uia {
    type Element = Element;

    fn set_timeouts(&self, timeout: Duration) {
        self.app.lock().timeout = timeout;
    }

    fn cached(&self, element: &Element, property: Property) -> Variant {
        use Property::*;
        let Some((node, _)) = element.cache.get(element.index) else { return Variant::Empty };
        let (is, at) = (|kind: Kind| Variant::Bool(node.kind == kind), node.bounds);
        match property {
            RuntimeId => Variant::Numbers(vec![42.0, element.index as f64]),
            BoundingRectangle => {
                Variant::Numbers([at.x, at.y, at.width, at.height].map(f64::from).into())
            }
            ControlType => Variant::Number(control_type(node.kind.0).unwrap_or(0) as f64),
            NativeWindowHandle if node.kind == WINDOW => Variant::Number(element.index as f64),
            Name => Variant::Text(node.name.clone()),
            AutomationId => Variant::Text(node.id.clone()),
            ClassName if self.app.lock().chromium => Variant::Text("Chrome_WidgetWin_1".into()),
            FrameworkId if node.kind == PAGE => Variant::Text("Chrome".into()),
            IsEnabled => Variant::Bool(!node.disabled),
            IsKeyboardFocusable => is(FIELD),
            HasKeyboardFocus => Variant::Bool(node.focused),
            IsPassword => Variant::Bool(node.secret),
            IsOffscreen => Variant::Bool(node.virtualised),
            IsInvokePatternAvailable => is(BUTTON),
            IsTogglePatternAvailable => is(CHECKBOX),
            IsValuePatternAvailable | IsTextPatternAvailable => is(FIELD),
            IsRangeValuePatternAvailable => is(SLIDER),
            IsGridPatternAvailable => is(TABLE),
            IsItemContainerPatternAvailable => is(LIST),
            ToggleToggleState => Variant::Number(u8::from(node.checked).into()),
            ValueValue => Variant::Text(node.value.clone()),
            RangeValueValue => Variant::Number(node.value.parse().unwrap_or(0.0)),
            ValueIsReadOnly | RangeValueIsReadOnly => Variant::Bool(false),
            _ => Variant::Empty,
        }
    }

    fn cached_children(&self, element: &Element) -> Vec<Element> {
        element.cache[element.index]
            .1
            .iter()
            .map(|&index| Element { index, ..element.clone() })
            .collect()
    }

    fn root(&self) -> Answer<Element> {
        self.fetch(0, TreeScope::Element)
    }

    fn element_from_handle(&self, window: WindowId, scope: TreeScope) -> Answer<Element> {
        if self.busy.replace(false) {
            return Err(code::RPC_E_SERVERCALL_RETRYLATER);
        }
        self.app.lock().tick();
        self.fetch(window as usize, scope)
    }

    fn navigate(&self, _: &Element, _: Direction) -> Answer<Option<Element>> {
        Err(code::E_NOTIMPL)
    }

    fn grid_size(&self, _: &Element) -> Answer<(i32, i32)> {
        Err(code::E_NOTIMPL)
    }

    fn column_headers(&self, _: &Element) -> Answer<Vec<Element>> {
        Err(code::E_NOTIMPL)
    }

    fn answers(&self, _: WindowId, _: Duration) -> bool {
        !self.app.lock().hung
    }

    fn element_from_point(&self, point: Point) -> Answer<Element> {
        let hit = self.app.lock().hit(point);
        self.fetch(hit, TreeScope::Element)
    }

    fn update_cache(&self, element: &Element, scope: TreeScope) -> Answer<Element> {
        self.fetch(element.index, scope)
    }

    fn grid_item(&self, grid: &Element, row: i32, column: i32) -> Answer<Element> {
        self.find(grid, |_, node| node.position == Some((column, row)))?.ok_or(code::E_INVALIDARG)
    }

    fn find_item(
        &self,
        list: &Element,
        after: Option<&Element>,
        name: &str,
    ) -> Answer<Option<Element>> {
        self.find(list, |at, node| node.name == name && after.is_none_or(|it| at > it.index))
    }

    fn document_text(&self, element: &Element) -> Answer<String> {
        Ok(self.enter(element.index)?.nodes[element.index].value.clone())
    }

    fn text_rectangles(&self, element: &Element, text: &str, earlier: usize) -> Answer<Variant> {
        let node = &self.enter(element.index)?.nodes[element.index];
        Ok(Variant::Numbers(node.place(find_text(node, text, earlier)?).into()))
    }

    fn selected_text(&self, element: &Element) -> Answer<String> {
        let node = &self.enter(element.index)?.nodes[element.index];
        Ok(node.units(node.selection.clone()))
    }

    fn call(&self, &Element { index, .. }: &Element, method: &Method) -> Answer<()> {
        let mut app = self.enter(index)?;
        match method {
            Method::Invoke | Method::Toggle => app.press(index),
            Method::SetValue(text) => app.write(index, text.clone()),
            Method::SetRangeValue(number) => app.write(index, number.to_string()),
            Method::SetFocus => app.nodes[index].focused = !app.nodes[index].inert,
            Method::SelectText(text, earlier) if !app.nodes[index].inert => {
                app.nodes[index].selection = find_text(&app.nodes[index], text, *earlier)?
            }
            Method::Realize => app.nodes[index].virtualised = false,
            _ => return Err(code::UIA_E_NOTSUPPORTED),
        }
        if app.blocks { Err(code::UIA_E_TIMEOUT) } else { Ok(()) }
    }

    fn send_get_object(&self, window: WindowId, class: &str, object_id: isize) -> Answer<usize> {
        let mut app = self.enter(window as usize)?;
        let heard = app.chromium && (class, object_id) == ("Chrome_RenderWidgetHostHWND", 1);
        if heard {
            app.wake();
        }
        Ok(heard.into())
    }
}

#[tokio::test]
async fn a_quick_window_costs_one_read() {
    for size in [10, 5000] {
        let stage = Modelled::<Uia>::open(Scene::Palette);
        (0..size).for_each(|number| _ = stage.0.lock().add(MAIN, BUTTON, &number.to_string()));
        let (_, reading) = stage.read(Hints::default()).await;
        assert!(reading.elements.len() > size);
        assert_eq!(stage.0.lock().calls.len(), 2, "for two windows");
    }
}

#[tokio::test]
async fn a_virtualised_item_is_realised_only_to_be_used() {
    let stage = Modelled::<Uia>::open(Scene::Canvas);
    let list = stage.0.lock().add(MAIN, LIST, "Cities");
    for name in ["Oslo", "San Juan", "Paris", "Paris"] {
        stage.0.lock().with(list, ("ListItem", ""), name, |it| it.virtualised = name != "Oslo");
    }
    let hints =
        Hints { texts: vec!["San Juan".into(), "Paris".into()], hidden: true, ..Hints::default() };
    let (_, cities) = stage.read(hints).await;
    assert_eq!(cities.elements.iter().filter(|it| it.name == "Paris").count(), 2);
    assert!(
        named(&cities, "San Juan").is(States::OFFSCREEN)
            && stage.0.lock().node("San Juan").virtualised
    );

    let shown = stage
        .engine()
        .reveal(&stage.scope(), named(&cities, "San Juan"), patience())
        .await
        .unwrap();
    assert!(shown.is_showing() && shown.role == Role::ListItem && shown.name == "San Juan");
}

#[tokio::test]
async fn the_title_bar_and_icon_glyphs_are_left_out() {
    let stage = Modelled::<Uia>::open(Scene::Canvas);
    let bar = stage.0.lock().with(MAIN, ("TitleBar", ""), "", |it| it.bounds.y -= 40);
    stage.0.lock().add(bar, BUTTON, "Close");
    stage.0.lock().add(MAIN, BUTTON, "\u{e711} Close");
    let (_, window) = stage.read(Hints::default()).await;
    assert_eq!(named(&window, "Close").parent, Some(0));
}
