//! The window in GTK 3, which is loaded only now so that Waypost links no system library.
#![allow(unsafe_code)]

use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::ptr::null_mut;

use libloading::Library;
use waypost_core::{Error, Result};

use super::{BUTTON, TITLE};

type Object = *mut c_void;

/// The button's response number. Closing the dialog gives a negative one.
const PRESSED: c_int = 1;

pub(super) fn show() -> Result<String> {
    let missing =
        |error| Error::unavailable(format!("the self-test's window needs GTK 3: {error}"));
    let text = |text| CString::new(text).unwrap_or_default();
    // SAFETY: each function is called as GTK 3 declares it, on one thread, and GTK stays loaded.
    unsafe {
        let gtk = &*Box::leak(Box::new(Library::new("libgtk-3.so.0").map_err(missing)?));
        macro_rules! call {
            ($name:ident($($value:expr => $type:ty),*) $(-> $result:ty)?) => {
                gtk.get::<unsafe extern "C" fn($($type),*) $(-> $result)?>(stringify!($name).as_bytes())
                    .map_err(missing)?($($value),*)
            };
        }
        if call!(gtk_init_check(null_mut() => Object, null_mut() => Object) -> c_int) == 0 {
            return Err(Error::unavailable("GTK cannot open the display"));
        }
        let (dialog, field) = (call!(gtk_dialog_new() -> Object), call!(gtk_entry_new() -> Object));
        let content = call!(gtk_dialog_get_content_area(dialog => Object) -> Object);
        call!(gtk_window_set_title(dialog => Object, text(TITLE).as_ptr() => *const c_char));
        call!(gtk_container_set_border_width(content => Object, 16 => u32));
        call!(gtk_box_set_spacing(content => Object, 16 => c_int));
        call!(gtk_container_add(content => Object, field => Object));
        call!(gtk_dialog_add_button(dialog => Object, text(BUTTON).as_ptr() => *const c_char, PRESSED => c_int) -> Object);
        call!(gtk_widget_show_all(dialog => Object));
        if call!(gtk_dialog_run(dialog => Object) -> c_int) != PRESSED {
            return Err(Error::failed("the window was closed"));
        }
        let typed = call!(gtk_entry_get_text(field => Object) -> *const c_char);
        Ok(CStr::from_ptr(typed).to_string_lossy().into())
    }
}
