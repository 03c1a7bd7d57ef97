//! The habits of macOS.

use waypost_core::{Point, Rect, Role, States, WindowId, WindowKind};
use waypost_desktop::macos::layers::{self, DOCK, MENU_BAR};

use super::System;
use crate::testing::Rig;
use crate::testing::world::{APP, SCREEN, World, slot};
use crate::{Effect, Engine, ErrorCode, Target};

const BAR: WindowId = 20;
const SHEET: WindowId = 21;
const MENU: WindowId = 22;
const OTHER: WindowId = 23;
const STATUS_LAYER: i32 = 25;

/// Opens one of the system's own windows, whose process has the window's number.
fn open_panel(world: &mut World, id: WindowId, app: &str, layer: i32, frame: Rect) {
    world.open(id, app, WindowKind::Shell, frame);
    let window = &mut world.windows[0];
    (window.owner, window.pid, window.app) = (None, Some(id as u32), app.into());
    world.native.layers.insert(id, layer);
}

/// Hangs `holder` with one item from an app, in a window that shows both.
fn add_part(
    world: &mut World,
    (pid, attribute): (u32, &'static str),
    window: WindowId,
    holder: Role,
    item: (Role, &str),
    place: Rect,
) -> usize {
    let part = world.add(holder, "", place);
    part.window = window;
    let part = part.handle;
    world.native.app_parts.push((pid, attribute, part));
    let item = world.add(item.0, item.1, place);
    (item.window, item.parent) = (window, Some(part));
    item.handle
}

/// The app with its menu bar, in which File has the item New.
fn rig(build: impl FnOnce(&mut World)) -> Rig {
    Rig::on_system(System::MacOs, |world| {
        world.windows[0].app = "Notes".into();
        open_panel(world, BAR, "Window Server", MENU_BAR, Rect::new(0, 0, 480, 18));
        let title = (Role::MenuItem, "File");
        let file = add_part(
            world,
            (100, "AXChildren"),
            BAR,
            Role::MenuBar,
            title,
            Rect::new(30, 0, 60, 18),
        );
        let mut parent = file;
        for (role, name) in [(Role::Menu, "menu"), (Role::MenuItem, "New")] {
            let part = world.add(role, name, Rect::new(0, 0, 100, 22));
            (part.window, part.parent, part.states) = (MENU, Some(parent), States::HIDDEN);
            parent = part.handle;
        }
        world.on_input("click File", |world| {
            world.open(MENU, "", WindowKind::Menu, Rect::new(30, 18, 100, 22));
            world.show("menu", true);
            world.show("New", true);
        });
        build(world);
    })
}

fn open_other(world: &mut World) {
    world.open(OTHER, "Other", WindowKind::Normal, Rect::new(380, 30, 90, 90));
}

/// A file panel, which has a title and a process of its own, over the middle of the app's window.
fn open_sheet(world: &mut World) {
    world.open(SHEET, "Open", WindowKind::Dialog, Rect::new(45, 50, 300, 180));
    world.windows[0].pid = Some(555);
    world.native.sheets.push(SHEET);
    world.add(Role::Textbox, "Search", slot(0, 0)).window = SHEET;
    world.add(Role::Button, "Cancel", slot(1, 3)).window = SHEET;
    world.on_input("click Cancel", |world| world.close(SHEET));
    world.activate(APP);
}

#[tokio::test(start_paused = true)]
async fn an_inactive_app_is_activated_before_its_menus_are_sought_or_a_point_is_clicked() {
    let rig = rig(|world| {
        world.add(Role::Button, "Send", slot(0, 0));
        open_other(world);
    });
    let at = Point::new(60, 40);
    for waypost in [rig.waypost.clone(), rig.waypost.on(Target::new())] {
        waypost.click(at).await.unwrap();
        rig.stage.world().activate(OTHER);
    }
    rig.waypost.menu("File > New").await.unwrap();
    assert_eq!(rig.log(), ["click Send", "click Send", "click File", "click New"]);
}

#[tokio::test(start_paused = true)]
async fn a_clear_window_over_a_sheet_hides_nothing() {
    let rig = rig(|world| {
        open_sheet(world);
        // This Dock does not say where its icons are.
        open_panel(world, 30, "Dock", DOCK, SCREEN);
        world.clear_windows.push(30);
    });
    rig.waypost.via(Engine::Ocr).click("Cancel").await.unwrap();
    assert_eq!(rig.log(), ["click Cancel"]);
}

#[tokio::test(start_paused = true)]
async fn a_titled_sheet_of_another_process_belongs_to_its_window() {
    let rig = rig(|world| {
        world.add(Role::Button, "Share", Rect::new(5, 2, 60, 20));
        open_sheet(world);
    });
    let unnamed = rig.waypost.on(Target::new());
    assert_eq!(unnamed.type_text("Search", "tax").await.unwrap().effect, Some(Effect::Confirmed));
    let behind = rig.waypost.click("Share").await.unwrap_err();
    assert!(behind.message.contains("behind the dialog"), "{behind}");
    open_other(&mut rig.stage.world());
    assert_eq!(rig.waypost.click("Cancel").await.unwrap().element.unwrap().source, Engine::Tree);
    assert_eq!(rig.log().last().unwrap(), "click Cancel");
    open_sheet(&mut rig.stage.world());
    let stack = rig.stage.world().listed_windows();
    assert!(layers::has_arrived(stack.iter().find(|it| it.id == APP).unwrap(), &stack));
    assert!(!layers::has_arrived(stack.iter().find(|it| it.id == OTHER).unwrap(), &stack));
}

#[tokio::test(start_paused = true)]
async fn accessibility_alone_is_enough_to_name_raise_and_click() {
    let rig = rig(|world| {
        world.native.is_capture_denied = true;
        world.add(Role::Checkbox, "Wrap", slot(0, 0));
        world.open(OTHER, "Other", WindowKind::Normal, Rect::new(10, 20, 200, 200));
    });
    assert_eq!(rig.waypost.click("Wrap").await.unwrap().effect, Some(Effect::Confirmed));
    let seen = rig.waypost.via(Engine::Ocr).find("Wrap").await;
    assert_eq!(seen.unwrap_err().code, ErrorCode::PermissionDenied);
}

#[tokio::test(start_paused = true)]
async fn the_dock_and_status_items_are_targets() {
    let rig = rig(|world| {
        open_panel(world, 30, "Dock", DOCK, SCREEN);
        world.clear_windows.push(30);
        let (icon, strip) = ((Role::Button, "Safari"), Rect::new(200, 290, 80, 30));
        let safari = add_part(world, (30, "AXChildren"), 30, Role::List, icon, strip);
        world.native.roles.insert(safari, "AXDockItem");
        for (id, x) in [(31, 400), (32, 440)] {
            open_panel(world, id, "Control Centre", STATUS_LAYER, Rect::new(x, 0, 40, 18));
            world.windows[0].pid = Some(31);
        }
        let item = (Role::MenuItem, "Wi-Fi");
        add_part(world, (31, "AXExtrasMenuBar"), 31, Role::MenuBar, item, Rect::new(0, 0, 40, 18));
    });
    for (app, name) in [("Dock", "Safari"), ("Control Centre", "Wi-Fi")] {
        rig.waypost.on(Target::new().app(app)).via(Engine::Tree).click(name).await.unwrap();
    }
    assert_eq!(rig.log(), ["click Safari", "click Wi-Fi"]);
}

#[tokio::test(start_paused = true)]
async fn an_app_with_no_window_is_driven_by_its_menu_bar() {
    let rig = rig(|world| {
        let own = world.windows.iter_mut().find(|it| it.id == APP).unwrap();
        // All that is left of it is the hidden window that every app keeps for its menu bar.
        (own.title, own.frame, own.hidden) = (String::new(), Rect::new(0, 0, 480, 18), true);
        open_other(world);
    });
    rig.waypost.on(Target::new().app("Notes")).menu("File > New").await.unwrap();
    assert_eq!(rig.log(), ["click File", "click New"]);
}

#[tokio::test(start_paused = true)]
async fn a_text_area_is_typed_into_so_that_its_document_is_modified() {
    let rig = rig(|world| world.add(Role::Textbox, "Body", slot(0, 0)).states |= States::MULTILINE);
    rig.waypost.set("Body", "new").await.unwrap();
    assert!(rig.value("Body") == "new" && !rig.log().contains(&"write Body".into()));
}
