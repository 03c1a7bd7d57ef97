//! Asks apps about their windows, and raises and arranges those, through the Accessibility API.
#![allow(unsafe_code)]

use std::ptr::{null, null_mut};

use accessibility_sys::*;
use core_foundation::array::CFArray;
use core_foundation::base::{CFType, CFTypeRef, TCFType};
use core_foundation::boolean::CFBoolean;
use core_foundation::dictionary::CFDictionary;
use core_foundation::string::CFString;
use core_graphics::geometry::{CGPoint, CGSize};
use waypost_core::{Arrangement, Point, Rect, WindowId};

use super::layers::Apps;
use super::screen::string;

/// How long one call may take, in seconds.
const TIMEOUT: f32 = 0.5;
/// How many of a window's last children may be its sheet.
const LAST_CHILDREN: usize = 8;
/// The most sheets on top of each other.
const MAX_SHEETS: usize = 4;

unsafe extern "C" {
    fn _AXUIElementGetWindow(element: AXUIElementRef, id: *mut u32) -> AXError;
}

/// Whether Accessibility is granted. With `prompt`, macOS also shows its dialog if it is not.
pub(super) fn is_trusted(prompt: bool) -> bool {
    // SAFETY: the key is a constant string, and the options outlive the call.
    unsafe {
        let key = CFString::wrap_under_get_rule(kAXTrustedCheckOptionPrompt);
        let options = CFDictionary::from_CFType_pairs(&[(key, CFBoolean::from(prompt))]);
        AXIsProcessTrustedWithOptions(options.as_concrete_TypeRef())
    }
}

/// An owned object. The AX calls answer with an error for one that is no element.
struct Object(CFType);

impl Object {
    /// # Safety
    /// `raw` must be null or a reference that the caller owns.
    unsafe fn owned(raw: CFTypeRef) -> Option<Self> {
        // SAFETY: as the caller promises.
        (!raw.is_null()).then(|| Self(unsafe { CFType::wrap_under_create_rule(raw) }))
    }

    fn system() -> Option<Self> {
        // SAFETY: a `Create` call leaves its caller one reference.
        unsafe { Self::owned(AXUIElementCreateSystemWide().cast()) }
    }

    fn app(pid: u32) -> Option<Self> {
        // SAFETY: a `Create` call leaves its caller one reference.
        unsafe { Self::owned(AXUIElementCreateApplication(pid as pid_t).cast()) }
    }

    fn raw(&self) -> AXUIElementRef {
        let raw = self.0.as_CFTypeRef() as AXUIElementRef;
        // SAFETY: the object is live.
        unsafe { AXUIElementSetMessagingTimeout(raw, TIMEOUT) };
        raw
    }

    fn get(&self, name: &str) -> Result<Self, AXError> {
        let (name, mut value) = (CFString::new(name), null());
        // SAFETY: a `Copy` call leaves its caller one reference, or stores nothing.
        unsafe {
            let code = AXUIElementCopyAttributeValue(
                self.raw(),
                name.as_concrete_TypeRef(),
                &raw mut value,
            );
            Self::owned(value).ok_or(code)
        }
    }

    fn is(&self, name: &str) -> Option<bool> {
        self.get(name).ok()?.0.downcast::<CFBoolean>().map(bool::from)
    }

    fn set_value(&self, name: &str, value: &CFType) -> Option<()> {
        let name = CFString::new(name);
        // SAFETY: the arguments outlive the call.
        let code = unsafe {
            AXUIElementSetAttributeValue(
                self.raw(),
                name.as_concrete_TypeRef(),
                value.as_CFTypeRef(),
            )
        };
        (code == kAXErrorSuccess).then_some(())
    }

    fn set(&self, name: &str, on: bool) -> Option<()> {
        self.set_value(name, &CFBoolean::from(on).as_CFType())
    }

    fn perform(&self, action: &str) {
        let action = CFString::new(action);
        // SAFETY: the arguments outlive the call.
        unsafe { AXUIElementPerformAction(self.raw(), action.as_concrete_TypeRef()) };
    }

    fn pid(&self) -> Option<u32> {
        let mut pid = 0;
        // SAFETY: `pid` outlives the call.
        (unsafe { AXUIElementGetPid(self.raw(), &raw mut pid) } == kAXErrorSuccess)
            .then_some(pid as u32)
    }

    fn list(&self, name: &str) -> Vec<Self> {
        let Some(list) = self.get(name).ok().and_then(|it| it.0.downcast::<CFArray>()) else {
            return Vec::new();
        };
        let items = list.get_all_values().into_iter().filter(|item| !item.is_null());
        // SAFETY: an array's items are borrowed objects.
        items.map(|item| Self(unsafe { CFType::wrap_under_get_rule(item) })).collect()
    }

    fn text(&self, name: &str) -> String {
        self.get(name).ok().and_then(|it| string(&it.0)).unwrap_or_default()
    }

    fn frame(&self) -> Option<Rect> {
        let (boxed, mut frame) = (self.get("AXFrame").ok()?.0, [0.0_f64; 4]);
        // SAFETY: the object's type is checked first, and a `CGRect` is four doubles.
        let is_read = unsafe {
            let (value, out) = (boxed.as_CFTypeRef() as AXValueRef, frame.as_mut_ptr().cast());
            boxed.type_of() == AXValueGetTypeID() && AXValueGetValue(value, kAXValueTypeCGRect, out)
        };
        let [x, y, width, height] = frame.map(|it| it as i32);
        is_read.then(|| Rect::new(x, y, width, height))
    }

    fn id(&self) -> Option<WindowId> {
        let mut id = 0;
        // SAFETY: `id` outlives the call.
        unsafe { _AXUIElementGetWindow(self.raw(), &raw mut id) };
        (id != 0).then_some(id.into())
    }

    fn window(&self, id: WindowId) -> Option<Self> {
        self.list("AXWindows").into_iter().find(|it| it.id() == Some(id))
    }

    /// A sheet is the last of its window's children.
    fn sheet(&self) -> Option<Self> {
        let mut last = self.list("AXChildren").into_iter().rev().take(LAST_CHILDREN);
        last.find(|it| it.text("AXRole") == "AXSheet")
    }
}

/// The apps of this session.
pub(super) struct Running;

impl Apps for Running {
    fn focused_app(&self) -> Option<u32> {
        Object::system()?.get("AXFocusedApplication").ok()?.pid()
    }

    fn is_frontmost(&self, pid: u32) -> bool {
        Object::app(pid).and_then(|app| app.is("AXFrontmost")) == Some(true)
    }

    fn focused_window(&self, pid: u32) -> Option<WindowId> {
        let app = Object::app(pid)?;
        match app.get("AXFocusedWindow") {
            Err(code) if code != kAXErrorCannotComplete => app.get("AXMainWindow").ok()?.id(),
            focused => focused.ok()?.id(),
        }
    }

    fn titles(&self, pid: u32) -> Vec<(WindowId, String)> {
        let windows = Object::app(pid).map(|app| app.list("AXWindows")).unwrap_or_default();
        windows.iter().filter_map(|it| Some((it.id()?, it.text("AXTitle")))).collect()
    }

    fn sheets(&self, pid: u32, id: WindowId) -> Vec<Rect> {
        let first = Object::app(pid).and_then(|app| app.window(id)?.sheet());
        let all = std::iter::successors(first, Object::sheet).take(MAX_SHEETS);
        all.filter_map(|sheet| sheet.frame()).collect()
    }

    fn first_child(&self, pid: u32) -> Option<Rect> {
        Object::app(pid)?.list("AXChildren").first()?.frame()
    }
}

/// The app that a click at `point` would reach.
pub(super) fn app_at(point: Point) -> Option<u32> {
    let (system, mut hit) = (Object::system()?, null_mut());
    // SAFETY: a `Copy` call leaves its caller one reference, or stores nothing.
    unsafe {
        AXUIElementCopyElementAtPosition(
            system.raw(),
            point.x as f32,
            point.y as f32,
            &raw mut hit,
        );
        Object::owned(hit.cast())?.pid()
    }
}

/// Whether the app's main thread answers. For a process with no AX at all, such as the window server,
/// the call fails long before its timeout, which counts as an answer.
pub(super) fn answers(pid: u32) -> bool {
    let began = std::time::Instant::now();
    Object::app(pid).is_some_and(|app| app.get("AXRole").err() != Some(kAXErrorCannotComplete))
        || began.elapsed().as_secs_f32() < TIMEOUT / 2.0
}

/// Asks for the window to be shown in front, and for its app to have the focus.
pub(super) fn raise(pid: u32, id: WindowId) {
    let Some(app) = Object::app(pid) else { return };
    app.set("AXHidden", false);
    app.set("AXFrontmost", true);
    if let Some(window) = app.window(id) {
        window.set("AXMinimized", false);
        window.set("AXMain", true);
        window.perform("AXRaise");
    }
}

/// Asks for a change to the window; `None` if its app refuses.
pub(super) fn arrange(pid: u32, id: WindowId, wanted: Arrangement) -> Option<()> {
    let window = Object::app(pid)?.window(id)?;
    match wanted {
        Arrangement::Frame(frame) => {
            let place = CGPoint::new(frame.x.into(), frame.y.into());
            let size = CGSize::new(frame.width.into(), frame.height.into());
            // SAFETY: each value has the type that is named, and a `Create` call leaves one reference.
            let (place, size) = unsafe {
                let place = AXValueCreate(kAXValueTypeCGPoint, (&raw const place).cast());
                let size = AXValueCreate(kAXValueTypeCGSize, (&raw const size).cast());
                (Object::owned(place.cast())?, Object::owned(size.cast())?)
            };
            // A window of a fixed size refuses the second.
            window.set_value("AXPosition", &place.0).or(window.set_value("AXSize", &size.0))
        }
        Arrangement::Minimize => window.set("AXMinimized", true),
        Arrangement::Close => window.get("AXCloseButton").ok().map(|it| it.perform("AXPress")),
        Arrangement::Maximize | Arrangement::Unmaximize => None,
    }
}
