//! The habits of Windows and its toolkits.

use std::time::Duration;

use waypost_core::{Rect, Role, States, WindowId, WindowKind};
use waypost_desktop::windows::stack::{CORE, Entry, FRAME, WS_EX_NOACTIVATE, WS_POPUP};
use waypost_tree::uia::seam::code;

use super::System;
use crate::testing::Rig;
use crate::testing::world::{APP, World, slot};
use crate::{Effect, Engine, ErrorCode, Target};

const POPUP: WindowId = 9;

fn rig(build: impl FnOnce(&mut World)) -> Rig {
    Rig::on_system(System::Windows, build)
}

/// Opens a window of this class and process.
fn open(world: &mut World, id: WindowId, title: &str, class: &str, process: &str, bounds: Rect) {
    world.open(id, title, WindowKind::Normal, bounds);
    let window = &mut world.windows[0];
    (window.owner, window.pid, window.process) = (None, Some(300), process.into());
    world.native.classes.insert(id, Entry { class: class.into(), ..Entry::default() });
}

/// Opens a popup of this class with one item, which hangs from `parent` too.
fn open_popup(world: &mut World, class: &str, item: &str, parent: Option<usize>) {
    world.open(POPUP, "", WindowKind::Popup, Rect::new(30, 55, 130, 50));
    let entry = Entry {
        class: class.into(),
        style: WS_POPUP,
        extended: WS_EX_NOACTIVATE,
        ..Entry::default()
    };
    world.native.classes.insert(POPUP, entry);
    let item = world.add(Role::MenuItem, item, slot(0, 0));
    (item.window, item.parent, item.key) = (POPUP, parent, format!("item {}", item.name));
    world.on_input("click item", |world| world.close(POPUP));
}

#[tokio::test(start_paused = true)]
async fn text_that_an_editor_garbles_is_written_instead() {
    let rig = rig(|world| {
        world.native.drops_keys = true;
        world.add(Role::Textbox, "Editor", slot(0, 0)).states |= States::MULTILINE;
    });
    let reply = rig.waypost.type_text("Editor", "Dear all").await.unwrap();
    assert_eq!((reply.effect, rig.value("Editor")), (Some(Effect::Confirmed), "Dear all".into()));
    assert!(reply.notes[0].contains("garbled"));
}

#[tokio::test(start_paused = true)]
async fn the_default_timeout_grows_by_the_pauses_between_keys() {
    let rig = rig(|world| _ = world.add(Role::Textbox, "Editor", slot(0, 0)));
    let text = "ж".repeat(400);
    rig.waypost.type_text("Editor", &text).await.unwrap();
    assert_eq!(rig.value("Editor"), text);
    let bounded = rig.waypost.timeout(Duration::from_secs(5)).type_text("Editor", &text).await;
    assert_eq!(bounded.unwrap_err().code, ErrorCode::Timeout);
}

#[tokio::test(start_paused = true)]
async fn a_live_window_whose_tree_never_comes_is_read_by_pixels() {
    let rig = rig(|world| {
        world.native.node_cost = Duration::from_secs(60);
        world.add(Role::Button, "Export", slot(0, 0));
    });
    assert_eq!(rig.waypost.click("Export").await.unwrap().element.unwrap().source, Engine::Ocr);
    assert_eq!(rig.log(), ["click Export"]);
}

#[tokio::test(start_paused = true)]
async fn a_request_that_fails_in_passing_is_made_again() {
    for code in [code::E_FAIL, code::UIA_E_ELEMENTNOTAVAILABLE] {
        let rig = rig(|world| {
            world.native.failures = (2, code);
            world.add(Role::Button, "Export", slot(0, 0));
        });
        assert_eq!(rig.waypost.find("Export").await.unwrap().element.unwrap().source, Engine::Tree);
    }
}

#[tokio::test(start_paused = true)]
async fn start_and_the_taskbar_are_targets() {
    let rig = rig(|world| {
        open(world, 2, "", "Shell_TrayWnd", "explorer", Rect::new(0, 280, 480, 40));
        open(world, 3, "Start", CORE, "StartMenuExperienceHost", Rect::new(0, 100, 200, 180));
        world.native.unlisted.push(3);
        world.add(Role::Button, "Task View", slot(0, 0)).window = 2;
        world.add(Role::Button, "Paint", slot(0, 0)).window = 3;
    });
    rig.waypost.on(Target::new()).click("Paint").await.unwrap();
    rig.waypost.on(Target::new().window("Taskbar")).click("Task View").await.unwrap();
    assert_eq!(rig.log(), ["click Paint", "click Task View"]);
}

#[tokio::test(start_paused = true)]
async fn a_uwp_frame_is_its_own_app_and_no_palette_of_another() {
    let rig = rig(|world| {
        open(world, 2, "Settings", FRAME, "ApplicationFrameHost", Rect::new(0, 0, 300, 300));
        open(world, 3, "Calculator", FRAME, "ApplicationFrameHost", Rect::new(320, 0, 150, 100));
        world.native.classes.get_mut(&3).unwrap().guest = Some((301, "CalculatorApp".into()));
        world.add(Role::Button, "Clear", slot(0, 0)).window = 3;
        // A minimised one, and its content.
        for (id, class, process) in [(4, FRAME, "ApplicationFrameHost"), (5, CORE, "Time")] {
            open(world, id, "Clock", class, process, Rect::new(0, 0, 300, 300));
            world.windows[0].hidden = true;
        }
    });
    let on = |target: Target| rig.waypost.on(target);
    let missed = on(Target::new().window("Settings")).click("Clear").await;
    assert_eq!(missed.unwrap_err().code, ErrorCode::NotFound);
    on(Target::new().app("Calculator")).click("Clear").await.unwrap();
    assert_eq!(rig.log(), ["click Clear"]);
    let clocks = on(Target::new().window("Clock")).windows().await.unwrap().windows;
    assert_eq!(clocks.iter().map(|it| (it.id, &*it.process)).collect::<Vec<_>>(), [(4, "Time")]);
}

#[tokio::test(start_paused = true)]
async fn one_explorer_window_is_no_palette_of_another() {
    let rig = rig(|world| {
        open(world, 2, "Pictures", "CabinetWClass", "explorer", Rect::new(0, 0, 300, 300));
        open(world, 3, "Taxes", "CabinetWClass", "explorer", Rect::new(320, 0, 150, 100));
        world.add(Role::Button, "Delete", slot(0, 0)).window = 3;
    });
    let missed = rig.waypost.on(Target::new().window("Pictures")).click("Delete").await;
    assert_eq!((missed.unwrap_err().code, rig.log()), (ErrorCode::NotFound, vec![]));
}

#[tokio::test(start_paused = true)]
async fn a_winui_popup_is_a_menu() {
    let rig = rig(|world| {
        world.add(Role::Button, "Copy", slot(2, 0));
        world.add(Role::Button, "Rename", slot(2, 1));
        open_popup(world, "Microsoft.UI.Content.PopupWindowSiteBridge", "Copy", None);
    });
    let behind = rig.waypost.click("Rename").await.unwrap_err();
    assert!(behind.message.contains("behind an open menu"), "{behind}");
    rig.waypost.click("Copy").await.unwrap();
    assert_eq!(rig.log(), ["click item Copy"]);
}

#[tokio::test(start_paused = true)]
async fn a_flyout_that_only_the_main_windows_tree_lists_is_in_its_popup() {
    let rig = rig(|world| {
        world.add(Role::Button, "Copy", slot(2, 0));
        let flyout = world.add(Role::Menu, "", Rect::new(10, 35, 130, 50)).handle;
        open_popup(world, "Xaml_WindowedPopupClass", "Copy", Some(flyout));
        world.native.bare_windows.push(POPUP);
    });
    assert_eq!(rig.waypost.click("Copy").await.unwrap().element.unwrap().source, Engine::Tree);
    assert_eq!(rig.log(), ["click item Copy"]);
}

#[tokio::test(start_paused = true)]
async fn a_wpf_submenus_item_is_listed_once_and_in_its_popup() {
    let rig = rig(|world| {
        world.native.framework = "WPF";
        let bar = world.add(Role::MenuBar, "", Rect::new(0, 5, 350, 30)).handle;
        let file = world.add(Role::MenuItem, "File", slot(0, 0));
        (file.parent, file.states) = (Some(bar), States::HAS_POPUP);
        let file = file.handle;
        world.on_input("click File", move |world| {
            world.widget("File").states |= States::EXPANDED;
            open_popup(world, "HwndWrapper[App]", "Print", Some(file));
        });
    });
    rig.waypost.menu("File > Print").await.unwrap();
    assert_eq!(rig.log(), ["click File", "click item Print"]);
}

#[tokio::test(start_paused = true)]
async fn a_click_is_the_pointers_and_invoking_a_menu_expands_it() {
    let rig = rig(|world| {
        world.native.framework = "Qt";
        world.add(Role::MenuItem, "File", slot(0, 0)).states = States::HAS_POPUP;
        world.add(Role::Button, "Render", slot(0, 1));
    });
    for name in ["File", "Render"] {
        rig.waypost.click(name).await.unwrap();
        rig.waypost.invoke(name).await.unwrap();
    }
    assert_eq!(rig.log(), ["click File", "expand File", "click Render", "invoke Render"]);
}

#[tokio::test(start_paused = true)]
async fn a_grid_gives_the_rows_that_it_has_not_made() {
    let rig = rig(|world| {
        let table = world.add(Role::Table, "Stock", Rect::new(0, 0, 350, 250)).handle;
        for (at, text) in (0..).zip(["Nut", "4", "Bolt", "9"]) {
            let cell = world.add(Role::Cell, text, slot(at % 2, at / 2));
            (cell.parent, cell.window) = (Some(table), APP);
            cell.states.set(States::HIDDEN, at >= 2);
        }
    });
    let rows = rig.waypost.read_table("Stock").await.unwrap().rows.unwrap();
    assert_eq!(rows, [["Nut", "4"], ["Bolt", "9"]]);
}
