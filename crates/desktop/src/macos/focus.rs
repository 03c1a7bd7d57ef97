//! Raises and arranges windows and finds the front app, which macOS allows only through the Accessibility API.
#![allow(unsafe_code)]

use std::ptr::{null, null_mut};

use accessibility_sys::*;
use core_foundation::array::CFArray;
use core_foundation::base::{CFType, CFTypeRef, TCFType};
use core_foundation::boolean::CFBoolean;
use core_foundation::dictionary::CFDictionary;
use core_foundation::string::CFString;
use core_graphics::geometry::{CGPoint, CGSize};
use waypost_core::{Arrangement, Point, WindowId};

/// How long one call may take, in seconds.
const TIMEOUT: f32 = 0.5;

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

    fn window(&self, id: WindowId) -> Option<Self> {
        let windows = self.get("AXWindows").ok()?.0.downcast::<CFArray>()?;
        // SAFETY: the array's items are borrowed objects, and `found` outlives its call.
        windows.get_all_values().into_iter().find_map(|item| unsafe {
            let (window, mut found) = (Self(CFType::wrap_under_get_rule(item)), 0);
            _AXUIElementGetWindow(window.raw(), &raw mut found);
            (WindowId::from(found) == id).then_some(window)
        })
    }
}

/// The app that has the keyboard focus.
pub(super) fn front_app() -> Option<u32> {
    Object::system()?.get("AXFocusedApplication").ok()?.pid()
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

/// Whether the app's main thread answers. One with no AX support says so, which is an answer.
pub(super) fn answers(pid: u32) -> bool {
    Object::app(pid).is_some_and(|app| app.get("AXRole").err() != Some(kAXErrorCannotComplete))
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

/// Whether the app says that it is in front, if it says.
pub(super) fn is_frontmost(pid: u32) -> Option<bool> {
    Object::app(pid)?.is("AXFrontmost")
}
