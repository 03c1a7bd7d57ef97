//! The window server's list of windows.
#![allow(unsafe_code)]

use core_foundation::base::{CFRange, CFType, TCFType};
use core_foundation::boolean::CFBoolean;
use core_foundation::dictionary::CFDictionary;
use core_foundation::number::CFNumber;
use core_foundation::string::{CFString, CFStringGetCharacters};
use core_graphics::geometry::CGRect;
use core_graphics::window::{
    copy_window_info, kCGNullWindowID, kCGWindowListOptionAll, kCGWindowListOptionOnScreenOnly,
};
use waypost_core::{Error, Rect, Result, Window};

use super::layers::Entry;

fn rect(CGRect { origin, size }: CGRect) -> Rect {
    Rect::new(origin.x as i32, origin.y as i32, size.width as i32, size.height as i32)
}

pub(super) fn no_session() -> Error {
    Error::unavailable("there is no window server: run Waypost in a logged-in desktop session")
}

/// The text, if `object` is one. `CFString`'s own conversion panics on half a surrogate pair.
pub(super) fn string(object: &CFType) -> Option<String> {
    let text = object.downcast::<CFString>()?;
    let (mut units, length) = (vec![0; text.char_len() as usize], text.char_len());
    let whole = CFRange { location: 0, length };
    // SAFETY: the buffer has room for the range.
    unsafe { CFStringGetCharacters(text.as_concrete_TypeRef(), whole, units.as_mut_ptr()) };
    Some(String::from_utf16_lossy(&units))
}

fn entry(info: &CFDictionary<CFString, CFType>) -> Option<Entry> {
    let get = |key: &str| info.find(CFString::new(key)).map(|value| value.clone());
    let number = |key| get(key)?.downcast::<CFNumber>()?.to_f64();
    let text = |key| get(key).as_ref().and_then(string).unwrap_or_default();
    let mut window = Window::default();
    window.id = number("kCGWindowNumber")? as u64;
    window.pid = number("kCGWindowOwnerPID").map(|pid| pid as u32);
    window.title = text("kCGWindowName");
    window.app = text("kCGWindowOwnerName");
    window.process.clone_from(&window.app);
    window.frame = rect(CGRect::from_dict_representation(
        &get("kCGWindowBounds")?.downcast::<CFDictionary>()?,
    )?);
    // The app draws its own title bar, and keeps tabs and tools in it.
    window.bounds = window.frame;
    window.hidden = !get("kCGWindowIsOnscreen")
        .and_then(|it| it.downcast::<CFBoolean>())
        .is_some_and(bool::from);
    Some(Entry {
        window,
        layer: number("kCGWindowLayer")? as i32,
        alpha: number("kCGWindowAlpha").unwrap_or(1.0),
    })
}

fn list(option: u32) -> Result<Vec<Entry>> {
    let list = copy_window_info(option, kCGNullWindowID).ok_or_else(no_session)?;
    let read = |info: *const std::ffi::c_void| {
        // SAFETY: the list holds dictionaries with string keys, and outlives this borrow.
        entry(&unsafe { CFDictionary::wrap_under_get_rule(info.cast()) })
    };
    Ok(list.get_all_values().into_iter().filter_map(read).collect())
}

/// The windows on screen from front to back, then the others. Only the first list has an order.
pub(super) fn entries() -> Result<Vec<Entry>> {
    let mut entries = list(kCGWindowListOptionOnScreenOnly)?;
    entries.extend(list(kCGWindowListOptionAll)?.into_iter().filter(|it| it.window.hidden));
    entries.retain(|it| it.layer != super::overlay::LEVEL);
    Ok(entries)
}

/// Waypost's overlays, from front to back.
pub(super) fn overlays() -> Vec<Window> {
    let all = list(kCGWindowListOptionOnScreenOnly).unwrap_or_default().into_iter();
    all.filter(|it| it.layer == super::overlay::LEVEL).map(|it| it.window).collect()
}
