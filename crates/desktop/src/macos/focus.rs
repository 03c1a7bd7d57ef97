//! Raises windows and finds the front app, which macOS allows only through the Accessibility API.
#![allow(unsafe_code)]

use std::ptr::{null, null_mut};

use accessibility_sys::*;
use core_foundation::array::CFArray;
use core_foundation::base::{CFType, CFTypeRef, TCFType};
use core_foundation::boolean::CFBoolean;
use core_foundation::dictionary::CFDictionary;
use core_foundation::string::CFString;
use waypost_core::{Point, WindowId};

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

    fn set(&self, name: &str, on: bool) {
        let (name, value) = (CFString::new(name), CFBoolean::from(on));
        // SAFETY: the arguments outlive the call.
        unsafe {
            AXUIElementSetAttributeValue(
                self.raw(),
                name.as_concrete_TypeRef(),
                value.as_CFTypeRef(),
            )
        };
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
        let action = CFString::new("AXRaise");
        // SAFETY: the arguments outlive the call.
        unsafe { AXUIElementPerformAction(window.raw(), action.as_concrete_TypeRef()) };
    }
}

/// Whether the app says that it is in front, if it says.
pub(super) fn is_frontmost(pid: u32) -> Option<bool> {
    Object::app(pid)?.is("AXFrontmost")
}
