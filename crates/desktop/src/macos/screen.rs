//! The window server's windows, displays and pixels.
#![allow(unsafe_code)]

use core_foundation::base::{CFType, TCFType};
use core_foundation::boolean::CFBoolean;
use core_foundation::dictionary::CFDictionary;
use core_foundation::number::CFNumber;
use core_foundation::string::CFString;
use core_graphics::base::{kCGBitmapByteOrder32Little, kCGImageAlphaNoneSkipFirst};
use core_graphics::color_space::CGColorSpace;
use core_graphics::context::CGContext;
use core_graphics::display::CGDisplay;
use core_graphics::geometry::{CGPoint, CGRect, CGSize};
use core_graphics::window::{
    copy_window_info, create_image, kCGNullWindowID, kCGWindowImageBestResolution,
    kCGWindowListOptionAll, kCGWindowListOptionOnScreenBelowWindow,
    kCGWindowListOptionOnScreenOnly,
};
use waypost_core::{Capture, Error, Monitor, Rect, Result, Window};

use super::layers::Entry;
use crate::layout;

fn rect(CGRect { origin, size }: CGRect) -> Rect {
    Rect::new(origin.x as i32, origin.y as i32, size.width as i32, size.height as i32)
}

fn cg_rect(x: f64, y: f64, width: f64, height: f64) -> CGRect {
    CGRect::new(&CGPoint::new(x, y), &CGSize::new(width, height))
}

pub(super) fn no_session() -> Error {
    Error::unavailable("there is no window server: run Waypost in a logged-in desktop session")
}

fn entry(info: &CFDictionary<CFString, CFType>) -> Option<Entry> {
    let get = |key: &str| info.find(CFString::new(key)).map(|value| value.clone());
    let number = |key| get(key)?.downcast::<CFNumber>()?.to_f64();
    let text = |key| {
        let Some(text) = get(key).and_then(|it| it.downcast::<CFString>()) else {
            return String::new();
        };
        // Formatting a string that holds half a surrogate pair would panic.
        let (mut units, length) = (vec![0; text.char_len() as usize], text.char_len());
        let whole = core_foundation::base::CFRange { location: 0, length };
        // SAFETY: the buffer has room for the range.
        unsafe {
            core_foundation::string::CFStringGetCharacters(
                text.as_concrete_TypeRef(),
                whole,
                units.as_mut_ptr(),
            )
        };
        String::from_utf16_lossy(&units)
    };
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

pub(super) fn monitors() -> Result<Vec<Monitor>> {
    let ids =
        CGDisplay::active_displays().ok().filter(|ids| !ids.is_empty()).ok_or_else(no_session)?;
    let describe = |id| {
        let (display, mut monitor) = (CGDisplay::new(id), Monitor::default());
        (monitor.name, monitor.bounds, monitor.primary) =
            (format!("display {id}"), rect(display.bounds()), display.is_main());
        monitor
    };
    Ok(ids.into_iter().map(describe).collect())
}

pub(super) fn picture(area: Rect) -> Result<Capture> {
    let bounds = cg_rect(area.x.into(), area.y.into(), area.width.into(), area.height.into());
    let (option, above) = match overlays().last() {
        Some(lowest) => (kCGWindowListOptionOnScreenBelowWindow, lowest.id as u32),
        None => (kCGWindowListOptionOnScreenOnly, kCGNullWindowID),
    };
    let image = create_image(bounds, option, above, kCGWindowImageBestResolution)
        .filter(|image| image.width() > 0 && image.height() > 0)
        .ok_or_else(|| {
            Error::failed("macOS gave no picture: the display may be asleep or locked")
        })?;
    // Drawing it gives one byte order and no row padding, whatever the display's format.
    let (width, height) = (image.width(), image.height());
    let (colours, format) = (
        CGColorSpace::create_device_rgb(),
        kCGImageAlphaNoneSkipFirst | kCGBitmapByteOrder32Little,
    );
    let mut canvas =
        CGContext::create_bitmap_context(None, width, height, 8, width * 4, &colours, format);
    canvas.draw_image(cg_rect(0.0, 0.0, width as f64, height as f64), &image);
    layout::capture(area, width, height, canvas.data())
}
