//! The window in GTK 3, which is loaded only now so that Waypost links no system library.
#![allow(unsafe_code)]

use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::ptr::null_mut;
use std::sync::LazyLock;

use libloading::Library;
use waypost_core::{Error, Result};

use super::{BUTTON, CONFIRM, DIALOG_TITLE, ITEM, LABEL, MENU, TITLE, tell, tell_text};

type Object = *mut c_void;
type Text = *const c_char;
/// A signal's handler, which gets the sender and the object that it was connected with.
type Handler = extern "C" fn(Object, Object);

/// The response of the dialog's button. Closing the dialog gives a negative one.
const CONFIRMED: c_int = 1;
const HORIZONTAL: c_int = 0;
const VERTICAL: c_int = 1;
const GAP: c_int = 16;

// SAFETY: GTK runs nothing unusual when it is loaded, and stays loaded.
static GTK: LazyLock<Result<Library>> =
    LazyLock::new(|| unsafe { Library::new("libgtk-3.so.0") }.map_err(missing));

fn missing(error: libloading::Error) -> Error {
    Error::unavailable(format!("the self-test's window needs GTK 3: {error}"))
}

fn text(text: &str) -> CString {
    CString::new(text).unwrap_or_default()
}

/// Calls a function of GTK, with the types that GTK declares for it.
macro_rules! call {
    ($name:ident($($value:expr => $type:ty),*) $(-> $result:ty)?) => {
        GTK.as_ref().map_err(Error::clone)?
            .get::<unsafe extern "C" fn($($type),*) $(-> $result)?>(stringify!($name).as_bytes())
            .map_err(missing)?($($value),*)
    };
}

fn report(field: Object) -> Result<()> {
    // SAFETY: the field lives as long as its window, and its text until it changes.
    tell_text(
        &unsafe { CStr::from_ptr(call!(gtk_entry_get_text(field => Object) -> Text)) }
            .to_string_lossy(),
    );
    Ok(())
}

fn ask(window: Object) -> Result<()> {
    tell(ITEM);
    // SAFETY: the window is live, and this is GTK's thread.
    unsafe {
        let dialog = call!(gtk_dialog_new() -> Object);
        call!(gtk_window_set_title(dialog => Object, text(DIALOG_TITLE).as_ptr() => Text));
        call!(gtk_window_set_transient_for(dialog => Object, window => Object));
        call!(gtk_container_set_border_width(dialog => Object, GAP => c_int));
        call!(gtk_dialog_add_button(dialog => Object, text(CONFIRM).as_ptr() => Text, CONFIRMED => c_int) -> Object);
        if call!(gtk_dialog_run(dialog => Object) -> c_int) == CONFIRMED {
            tell(CONFIRM);
        }
        call!(gtk_widget_destroy(dialog => Object));
    }
    Ok(())
}

extern "C" fn on_button(_: Object, field: Object) {
    let _ = report(field);
}

extern "C" fn on_item(_: Object, window: Object) {
    let _ = ask(window);
}

extern "C" fn on_close(_: Object, _: Object) {
    std::process::exit(0);
}

pub(super) fn show() -> Result<()> {
    // SAFETY: each function is called as GTK 3 declares it, on one thread.
    unsafe {
        if call!(gtk_init_check(null_mut() => Object, null_mut() => Object) -> c_int) == 0 {
            return Err(Error::unavailable("GTK cannot open the display"));
        }
        let (window, field) =
            (call!(gtk_window_new(0 => c_int) -> Object), call!(gtk_entry_new() -> Object));
        let [page, row] = [
            call!(gtk_box_new(VERTICAL => c_int, 0 => c_int) -> Object),
            call!(gtk_box_new(HORIZONTAL => c_int, GAP => c_int) -> Object),
        ];
        let (bar, menu) = (call!(gtk_menu_bar_new() -> Object), call!(gtk_menu_new() -> Object));
        let title = call!(gtk_menu_item_new_with_label(text(MENU).as_ptr() => Text) -> Object);
        let item = call!(gtk_menu_item_new_with_label(text(ITEM).as_ptr() => Text) -> Object);
        let label = call!(gtk_label_new(text(LABEL).as_ptr() => Text) -> Object);
        let button = call!(gtk_button_new_with_label(text(BUTTON).as_ptr() => Text) -> Object);
        let tree = [(window, page), (page, bar), (bar, title), (menu, item), (page, row)];
        for (parent, child) in tree.into_iter().chain([label, field, button].map(|it| (row, it))) {
            call!(gtk_container_add(parent => Object, child => Object));
        }
        let handlers: [(_, _, Handler, _); 3] = [
            (button, c"clicked", on_button, field),
            (item, c"activate", on_item, window),
            (window, c"destroy", on_close, window),
        ];
        for (sender, signal, handler, data) in handlers {
            call!(g_signal_connect_data(sender => Object, signal.as_ptr() => Text, handler => Handler, data => Object, null_mut() => Object, 0 => c_int) -> u64);
        }
        call!(gtk_menu_item_set_submenu(title => Object, menu => Object));
        call!(gtk_container_set_border_width(row => Object, 2 * GAP => c_int));
        call!(gtk_window_set_title(window => Object, text(TITLE).as_ptr() => Text));
        call!(gtk_widget_show_all(window => Object));
        call!(gtk_main());
    }
    Ok(())
}
