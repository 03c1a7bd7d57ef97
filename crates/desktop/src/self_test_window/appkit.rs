//! The window in AppKit.
#![allow(unsafe_code)]

use objc2::rc::Retained;
use objc2::runtime::Sel;
use objc2::{DefinedClass, MainThreadMarker, MainThreadOnly, define_class, msg_send, sel};
use objc2_app_kit::{
    NSAlert, NSApplication, NSApplicationActivationPolicy, NSBackingStoreType, NSButton, NSMenu,
    NSMenuItem, NSTextField, NSView, NSWindow, NSWindowStyleMask,
};
use objc2_foundation::{NSObject, NSPoint, NSRect, NSSize, NSString};
use waypost_core::{Error, Result};

use super::{BUTTON, CONFIRM, DIALOG_TITLE, ITEM, LABEL, MENU, TITLE, tell, tell_text};

define_class!(
    /// What the button and the menu's item send their actions to.
    // SAFETY: `NSObject` asks nothing of a subclass, and each method has an action's signature.
    #[unsafe(super = NSObject)]
    #[thread_kind = MainThreadOnly]
    #[ivars = Retained<NSTextField>]
    struct Actions;

    impl Actions {
        #[unsafe(method(report:))]
        fn report(&self, _sender: &NSObject) {
            tell_text(&self.ivars().stringValue().to_string());
        }

        #[unsafe(method(ask:))]
        fn ask(&self, _sender: &NSObject) {
            tell(ITEM);
            let alert = NSAlert::new(self.mtm());
            alert.setMessageText(&NSString::from_str(DIALOG_TITLE));
            alert.addButtonWithTitle(&NSString::from_str(CONFIRM));
            alert.runModal();
            tell(CONFIRM);
        }
    }
);

/// A rectangle from its lower left corner.
fn rect(x: f64, y: f64, width: f64, height: f64) -> NSRect {
    NSRect::new(NSPoint::new(x, y), NSSize::new(width, height))
}

/// Adds a menu with one item to `bar`, and gives the item. With no target, its action goes to what has
/// the focus.
fn add_menu(bar: &NSMenu, title: &str, item: &str, action: Sel, key: &str) -> Retained<NSMenuItem> {
    let [title, item, key] = [title, item, key].map(NSString::from_str);
    let (holder, menu) =
        (NSMenuItem::new(bar.mtm()), NSMenu::initWithTitle(NSMenu::alloc(bar.mtm()), &title));
    holder.setTitle(&title);
    holder.setSubmenu(Some(&menu));
    bar.addItem(&holder);
    // SAFETY: each action that is given here takes its sender alone.
    unsafe { menu.addItemWithTitle_action_keyEquivalent(&item, Some(action), &key) }
}

pub(super) fn show() -> Result<()> {
    let main =
        MainThreadMarker::new().ok_or_else(|| Error::failed("AppKit needs the main thread"))?;
    let app = NSApplication::sharedApplication(main);
    app.setActivationPolicy(NSApplicationActivationPolicy::Regular);
    let field = NSTextField::textFieldWithString(&NSString::new(), main);
    let label = NSTextField::labelWithString(&NSString::from_str(LABEL), main);
    let bar = NSMenu::new(main);
    add_menu(&bar, "Waypost", "Quit", sel!(terminate:), "q");
    // A field takes Command-A only through a menu.
    add_menu(&bar, "Edit", "Select All", sel!(selectAll:), "a");
    // SAFETY: `Actions` has both actions, and lives until the app ends. The window is not released twice.
    let (window, button, _actions) = unsafe {
        let actions: Retained<Actions> =
            msg_send![super(Actions::alloc(main).set_ivars(field.clone())), init];
        add_menu(&bar, MENU, ITEM, sel!(ask:), "").setTarget(Some(&actions));
        let title = NSString::from_str(BUTTON);
        let button = NSButton::buttonWithTitle_target_action(
            &title,
            Some(&actions),
            Some(sel!(report:)),
            main,
        );
        let window = NSWindow::initWithContentRect_styleMask_backing_defer(
            NSWindow::alloc(main),
            rect(200.0, 300.0, 420.0, 140.0),
            NSWindowStyleMask::Titled,
            NSBackingStoreType::Buffered,
            false,
        );
        window.setReleasedWhenClosed(false);
        (window, button, actions)
    };
    let content = window.contentView().ok_or_else(|| Error::failed("the window has no content"))?;
    let views: [(&NSView, _); 3] = [
        (&label, rect(20.0, 92.0, 70.0, 18.0)),
        (&field, rect(100.0, 90.0, 300.0, 24.0)),
        (&button, rect(300.0, 30.0, 100.0, 32.0)),
    ];
    for (view, place) in views {
        view.setFrame(place);
        content.addSubview(view);
    }
    app.setMainMenu(Some(&bar));
    window.setTitle(&NSString::from_str(TITLE));
    window.makeKeyAndOrderFront(None);
    window.makeFirstResponder(Some(&field));
    app.run();
    Ok(())
}
