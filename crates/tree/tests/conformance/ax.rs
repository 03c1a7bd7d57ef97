//! The model as the macOS Accessibility API would present it.

use std::collections::HashMap;
use std::sync::{Arc, MutexGuard};
use std::time::Duration;

use waypost_core::{ErrorCode, Hints, Point, Rect, States, TreeEngine, WindowId};
use waypost_tree::ax::engine;
use waypost_tree::ax::seam::{Accessibility, Answer, Value, code};

use crate::cases::{Scene, Stage, named, patience};
use crate::model::*;

crate::suite!(Modelled<Ax>);
crate::seam_suite!(Ax);

pub struct Ax(Shared);

impl Seam for Ax {
    fn engine(app: Shared) -> Arc<dyn TreeEngine> {
        engine(|| Self(app))
    }
}

fn list(nodes: impl IntoIterator<Item = usize>) -> Value<usize> {
    Value::List(nodes.into_iter().map(Value::Element).collect())
}

fn attribute(app: &App, index: usize, name: &str) -> Value<usize> {
    let (node, children) = (&app.nodes[index], app.children(index).into_iter());
    match name {
        "AXRole" => Value::Text(node.kind.1.into()),
        "AXSubrole" if node.secret => Value::Text("AXSecureTextField".into()),
        // An empty title beside a description is the rule for icon buttons.
        "AXTitle" => {
            Value::Text(if node.kind == BUTTON { String::new() } else { node.name.clone() })
        }
        "AXDescription" => Value::Text(node.name.clone()),
        "AXIdentifier" => Value::Text(node.id.clone()),
        "AXValue" if node.kind == CHECKBOX => Value::Number(u8::from(node.checked).into()),
        "AXValue" => Value::Text(node.value.clone()),
        "AXSelectedText" => Value::Text(node.units(node.selection.clone())),
        "AXPosition" => Value::Pair(node.bounds.x.into(), node.bounds.y.into()),
        "AXSize" => Value::Pair(node.bounds.width.into(), node.bounds.height.into()),
        "AXFocused" => Value::Bool(node.focused),
        "AXEnabled" => Value::Bool(!node.disabled),
        "AXParent" if index != 0 => Value::Element(node.parent),
        "AXWindows" if index == 0 => list(children.filter(|&at| app.nodes[at].kind == WINDOW)),
        // The app lists itself, as on macOS 26, and leaves out its secondary windows.
        "AXChildren" if index == 0 => {
            list(children.filter(|&at| at == MAIN || app.nodes[at].kind != WINDOW).chain([0]))
        }
        "AXChildren" => list(children),
        "AXVisibleRows" if node.kind == TABLE => list(children.take(10)),
        "AXManualAccessibility" => Value::Bool(app.waking.is_some()),
        _ => Value::Absent,
    }
}

impl Ax {
    fn enter(&self, index: usize) -> Answer<MutexGuard<'_, App>> {
        self.0.call(index, code::CANNOT_COMPLETE, code::INVALID_UI_ELEMENT)
    }
}

impl Accessibility for Ax {
    type Element = usize;

    fn is_trusted(&self) -> bool {
        !self.0.lock().denied
    }

    fn set_timeout(&self, timeout: Duration) {
        self.0.lock().timeout = timeout;
    }

    fn application(&self, _: u32) -> Option<usize> {
        Some(0)
    }

    fn frameworks(&self, _: u32) -> Vec<String> {
        vec![
            if self.0.lock().chromium {
                "Electron Framework.framework"
            } else {
                "Sparkle.framework"
            }
            .into(),
        ]
    }

    fn attributes(&self, &index: &usize, names: &[&str]) -> Answer<Vec<Value<usize>>> {
        let mut app = self.enter(index)?;
        if index == MAIN {
            app.tick();
        }
        Ok(names.iter().map(|name| attribute(&app, index, name)).collect())
    }

    fn page(&self, &index: &usize, _: &str, limit: usize) -> Answer<Value<usize>> {
        let children = self.enter(index)?.children(index);
        if children.is_empty() {
            Err(code::ILLEGAL_ARGUMENT)
        } else {
            Ok(list(children.into_iter().take(limit)))
        }
    }

    fn parameterized(&self, &index: &usize, name: &str, at: &Value<usize>) -> Answer<Value<usize>> {
        let app = self.enter(index)?;
        if let ("AXBoundsForRange", &Value::Range(start, length)) = (name, at) {
            return Ok(Value::Rect(app.nodes[index].place(start..start + length)));
        }
        let parameter = |(column, row): (i32, i32)| {
            Value::List(vec![Value::Number(column.into()), Value::Number(row.into())])
        };
        let cell = app.nodes.iter().position(|it| it.position.map(parameter).as_ref() == Some(at));
        cell.filter(|_| name == "AXCellForColumnAndRow").map(Value::Element).ok_or(code::NO_VALUE)
    }

    fn actions(&self, &index: &usize) -> Answer<Vec<String>> {
        let presses = [BUTTON, CHECKBOX].contains(&self.enter(index)?.nodes[index].kind);
        Ok(vec![if presses { "AXPress" } else { "AXShowMenu" }.into()])
    }

    fn element_at(&self, &app: &usize, point: Point) -> Answer<Value<usize>> {
        Ok(Value::Element(self.enter(app)?.hit(point)))
    }

    /// Only the main window tells, so that the other is matched by its frame.
    fn window_id(&self, &index: &usize) -> Answer<WindowId> {
        self.enter(index).and(if index == MAIN { Ok(index as u64) } else { Err(code::FAILURE) })
    }

    fn set(&self, &index: &usize, name: &str, value: &Value<usize>) -> Answer<()> {
        let mut app = self.enter(index)?;
        match (name, value) {
            ("AXValue", Value::Text(text)) => app.write(index, text.clone()),
            ("AXValue", Value::Number(number)) => app.write(index, number.to_string()),
            ("AXSelectedTextRange", &Value::Range(start, length)) if !app.nodes[index].inert => {
                app.nodes[index].selection = start..start + length
            }
            ("AXSelectedText", Value::Text(text)) => {
                let node = &mut app.nodes[index];
                let old = std::mem::take(&mut node.selection);
                node.value = node.units(..old.start) + text + &node.units(old.end..);
            }
            ("AXFocused", _) => app.nodes[index].focused = !app.nodes[index].inert,
            // Older Electron wakes, and reports an error.
            ("AXManualAccessibility", Value::Bool(true)) => {
                app.wake();
                return Err(code::ATTRIBUTE_UNSUPPORTED);
            }
            _ => return Err(code::ATTRIBUTE_UNSUPPORTED),
        }
        Ok(())
    }

    fn perform(&self, &index: &usize, action: &str) -> Answer<()> {
        let mut app = self.enter(index)?;
        match action {
            "AXPress" => app.press(index),
            "AXScrollToVisible" => {
                app.nodes[index].bounds.y = app.nodes[app.nodes[index].parent].bounds.y
            }
            _ => return Err(code::ACTION_UNSUPPORTED),
        }
        if app.blocks { Err(code::CANNOT_COMPLETE) } else { Ok(()) }
    }
}

#[tokio::test]
async fn a_node_costs_at_most_two_reads() {
    let stage = Modelled::<Ax>::open(Scene::Palette);
    {
        let mut app = stage.0.lock();
        let scroller = app.add(MAIN, SCROLLER, "");
        let table = app.add(scroller, TABLE, "Files");
        (0..5000).for_each(|_| _ = app.add(table, ("", "AXRow"), ""));
        (0..300).for_each(|number| _ = app.add(MAIN, GROUP, &number.to_string()));
    }
    for hidden in [false, true] {
        let (_, reading) = stage.read(Hints { hidden, ..Hints::default() }).await;
        let mut counts = HashMap::new();
        stage.0.lock().calls.drain(..).for_each(|node| *counts.entry(node).or_insert(0) += 1);
        assert_eq!(counts.values().max(), Some(&2));
        assert!(
            reading.elements.len() > 300 && counts.len() < 600,
            "the long table was read whole"
        );
    }
}

#[tokio::test]
async fn a_button_out_of_view_is_scrolled_to() {
    let stage = Modelled::<Ax>::open(Scene::Canvas);
    let scroller = stage.0.lock().add(MAIN, SCROLLER, "");
    stage.0.lock().with(scroller, BUTTON, "Last", |it| it.bounds.y += 500);
    let (_, window) = stage.read(Hints { hidden: true, ..Hints::default() }).await;
    assert!(named(&window, "Last").is(States::OFFSCREEN));
    assert!(
        stage
            .engine()
            .reveal(&stage.scope(), named(&window, "Last"), patience())
            .await
            .unwrap()
            .is_showing()
    );
}

#[tokio::test]
async fn a_run_of_text_is_replaced() {
    let stage = Modelled::<Ax>::open(Scene::Form);
    stage.0.lock().node("Email").value = "😀 red fox".into();
    let (_, form) = stage
        .read(Hints { texts: vec!["red".into()], text_ranges: true, ..Hints::default() })
        .await;
    stage
        .perform(named(&form, "red"), waypost_core::Action::SetValue("grey".into()))
        .await
        .unwrap();
    assert_eq!(stage.0.lock().node("Email").value, "😀 grey fox");
}

#[tokio::test]
async fn a_closed_menu_is_not_read() {
    let stage = Modelled::<Ax>::open(Scene::Form);
    let bar = stage.0.lock().add(0, ("", "AXMenuBar"), "");
    let file = stage.0.lock().add(bar, ("", "AXMenuBarItem"), "File");
    let menu = stage.0.lock().with(file, ("", "AXMenu"), "", |it| it.bounds = Rect::default());
    let item = stage.0.lock().add(menu, ("", "AXMenuItem"), "Print");
    assert!(named(&stage.read(Hints::default()).await.1, "File").is_showing());
    assert!(!stage.0.lock().calls.contains(&item));
    let (_, all) = stage.read(Hints { hidden: true, ..Hints::default() }).await;
    assert!(named(&all, "Print").is(States::HIDDEN));
}

#[tokio::test]
async fn a_handle_never_passes_to_the_next_rows_twin() {
    let stage = Modelled::<Ax>::open(Scene::Canvas);
    for file in ["a.txt", "b.txt"] {
        let mut app = stage.0.lock();
        let row = app.with(MAIN, ("", "AXRow"), "", |it| it.bounds.y = 0);
        app.add(row, CELL, file);
        app.add(row, BUTTON, "Delete");
    }
    let (_, files) = stage.read(Hints::default()).await;
    let first = files.elements.iter().find(|it| it.name == "Delete").unwrap();
    let row = stage.0.lock().node("a.txt").parent;
    stage.0.lock().nodes[row].gone = true;
    let found = stage.engine().refresh(&stage.scope(), first, patience()).await;
    assert_eq!(found.unwrap_err().code, ErrorCode::StaleRef);
}
