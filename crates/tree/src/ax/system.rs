//! The seam over the real Accessibility API.
#![allow(unsafe_code)]

use std::cell::Cell;
use std::ffi::{OsStr, c_void};
use std::hash::{Hash, Hasher};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::ptr::null;
use std::time::Duration;

use accessibility_sys::*;
use core_foundation::array::CFArray;
use core_foundation::base::{CFHash, CFType, CFTypeRef, TCFType};
use core_foundation::boolean::CFBoolean;
use core_foundation::number::CFNumber;
use core_foundation::string::CFString;
use core_foundation::url::CFURL;
use waypost_core::{Point, WindowId};

use super::seam::{Accessibility, Answer, Value, code};

unsafe extern "C" {
    fn _AXUIElementGetWindow(element: AXUIElementRef, id: *mut u32) -> AXError;
    fn proc_pidpath(pid: i32, buffer: *mut c_void, size: u32) -> i32;
}

/// An owned `AXUIElement`.
#[derive(Clone, PartialEq)]
pub struct Node(CFType);

impl Eq for Node {}

impl Hash for Node {
    fn hash<H: Hasher>(&self, state: &mut H) {
        // SAFETY: the object is live.
        unsafe { CFHash(self.0.as_CFTypeRef()) }.hash(state);
    }
}

#[derive(Default)]
pub struct Api {
    timeout: Cell<f32>,
}

fn status(code: AXError) -> Answer<()> {
    if code == kAXErrorSuccess { Ok(()) } else { Err(code) }
}

/// Runs a `Copy` call, and takes over the object that it stores.
fn copied(call: impl FnOnce(*mut CFTypeRef) -> AXError) -> Answer<Value<Node>> {
    let mut result = null();
    status(call(&raw mut result))?;
    if result.is_null() {
        return Err(code::NO_VALUE);
    }
    // SAFETY: a successful `Copy` call leaves its caller one reference.
    Ok(decode(unsafe { CFType::wrap_under_create_rule(result) }))
}

fn decode(object: CFType) -> Value<Node> {
    if let Some(text) = object.downcast::<CFString>() {
        return Value::Text(string(&text));
    } else if let Some(url) = object.downcast::<CFURL>() {
        return Value::Text(string(&url.get_string()));
    } else if let Some(flag) = object.downcast::<CFBoolean>() {
        return Value::Bool(flag.into());
    } else if let Some(number) = object.downcast::<CFNumber>() {
        return number.to_f64().map_or(Value::Absent, Value::Number);
    }
    // SAFETY: an array's items are borrowed objects; the types of the rest are checked first, and
    // each buffer has the layout of its boxed type.
    unsafe {
        if let Some(list) = object.downcast::<CFArray>() {
            let item = |item: CFTypeRef| {
                if item.is_null() {
                    Value::Absent
                } else {
                    decode(CFType::wrap_under_get_rule(item))
                }
            };
            return Value::List(list.get_all_values().into_iter().map(item).collect());
        } else if object.type_of() == AXUIElementGetTypeID() {
            return Value::Element(Node(object));
        } else if object.type_of() == AXValueGetTypeID() {
            let (boxed, mut pair) = (object.as_CFTypeRef() as AXValueRef, [0.0_f64; 2]);
            let (kind, mut rect, mut range) = (AXValueGetType(boxed), [0.0_f64; 4], [0_usize; 2]);
            if kind == kAXValueTypeCGRect && AXValueGetValue(boxed, kind, rect.as_mut_ptr().cast())
            {
                return Value::Rect(rect);
            } else if kind == kAXValueTypeCFRange
                && AXValueGetValue(boxed, kind, range.as_mut_ptr().cast())
            {
                return Value::Range(range[0], range[1]);
            }
            if [kAXValueTypeCGPoint, kAXValueTypeCGSize].contains(&kind)
                && AXValueGetValue(boxed, kind, pair.as_mut_ptr().cast())
            {
                return Value::Pair(pair[0], pair[1]);
            }
        }
    }
    Value::Absent
}

/// `CFString`'s own conversion panics on half a surrogate pair, which apps do send.
fn string(text: &CFString) -> String {
    let mut units = vec![0; text.char_len() as usize];
    let all = core_foundation::base::CFRange { location: 0, length: text.char_len() };
    // SAFETY: the buffer is as long as the range.
    unsafe {
        core_foundation::string::CFStringGetCharacters(
            text.as_concrete_TypeRef(),
            all,
            units.as_mut_ptr(),
        )
    };
    String::from_utf16_lossy(&units)
}

fn encode(value: &Value<Node>) -> Answer<CFType> {
    Ok(match value {
        Value::Bool(flag) => CFBoolean::from(*flag).into_CFType(),
        Value::Number(number) => CFNumber::from(*number).into_CFType(),
        Value::Text(text) => CFString::new(text).into_CFType(),
        Value::List(items) => {
            CFArray::from_CFTypes(&items.iter().map(encode).collect::<Answer<Vec<_>>>()?)
                .into_CFType()
        }
        // SAFETY: a `CFRange` is two words, and a `Create` call leaves its caller one reference.
        &Value::Range(location, length) => unsafe {
            let boxed = AXValueCreate(kAXValueTypeCFRange, [location, length].as_ptr().cast());
            if boxed.is_null() {
                return Err(code::FAILURE);
            }
            CFType::wrap_under_create_rule(boxed.cast())
        },
        _ => return Err(code::ILLEGAL_ARGUMENT),
    })
}

fn items(value: Value<Node>) -> Vec<Value<Node>> {
    if let Value::List(items) = value { items } else { Vec::new() }
}

impl Api {
    /// The node's reference with the timeout set, since a timeout covers one reference only.
    fn timed(&self, node: &Node) -> AXUIElementRef {
        let raw = node.0.as_CFTypeRef() as AXUIElementRef;
        // SAFETY: the element is live.
        unsafe { AXUIElementSetMessagingTimeout(raw, self.timeout.get()) };
        raw
    }
}

impl Accessibility for Api {
    type Element = Node;

    fn is_trusted(&self) -> bool {
        // SAFETY: it takes no arguments.
        unsafe { AXIsProcessTrusted() }
    }

    fn set_timeout(&self, timeout: Duration) {
        // Zero would mean the system's default.
        self.timeout.set(timeout.as_secs_f32().max(0.01));
    }

    fn application(&self, pid: u32) -> Option<Node> {
        // SAFETY: a `Create` call leaves its caller one reference.
        unsafe {
            let raw = AXUIElementCreateApplication(pid.try_into().ok()?);
            (!raw.is_null()).then(|| Node(CFType::wrap_under_create_rule(raw.cast())))
        }
    }

    fn frameworks(&self, pid: u32) -> Vec<String> {
        let mut path = vec![0_u8; 4096];
        // SAFETY: the size is the buffer's.
        let length =
            unsafe { proc_pidpath(pid as i32, path.as_mut_ptr().cast(), path.len() as u32) };
        path.truncate(length.max(0) as usize);
        let contents = Path::new(OsStr::from_bytes(&path)).ancestors().nth(2);
        let folder = contents.and_then(|contents| contents.join("Frameworks").read_dir().ok());
        folder
            .into_iter()
            .flatten()
            .flatten()
            .map(|entry| entry.file_name().to_string_lossy().into_owned())
            .collect()
    }

    fn attributes(&self, node: &Node, names: &[&str]) -> Answer<Vec<Value<Node>>> {
        let names = CFArray::from_CFTypes(
            &names.iter().map(|name| CFString::new(name)).collect::<Vec<_>>(),
        );
        // SAFETY: the arguments outlive the call.
        copied(|out| unsafe {
            AXUIElementCopyMultipleAttributeValues(
                self.timed(node),
                names.as_concrete_TypeRef(),
                0,
                out.cast(),
            )
        })
        .map(items)
    }

    fn page(&self, node: &Node, name: &str, limit: usize) -> Answer<Value<Node>> {
        let name = CFString::new(name);
        // SAFETY: the arguments outlive the call.
        copied(|out| unsafe {
            AXUIElementCopyAttributeValues(
                self.timed(node),
                name.as_concrete_TypeRef(),
                0,
                limit as isize,
                out.cast(),
            )
        })
    }

    fn parameterized(
        &self,
        node: &Node,
        name: &str,
        parameter: &Value<Node>,
    ) -> Answer<Value<Node>> {
        let (name, parameter) = (CFString::new(name), encode(parameter)?);
        // SAFETY: the arguments outlive the call.
        copied(|out| unsafe {
            AXUIElementCopyParameterizedAttributeValue(
                self.timed(node),
                name.as_concrete_TypeRef(),
                parameter.as_CFTypeRef(),
                out,
            )
        })
    }

    fn actions(&self, node: &Node) -> Answer<Vec<String>> {
        // SAFETY: the element is live.
        let names =
            copied(|out| unsafe { AXUIElementCopyActionNames(self.timed(node), out.cast()) })?;
        Ok(items(names)
            .into_iter()
            .filter_map(|name| if let Value::Text(name) = name { Some(name) } else { None })
            .collect())
    }

    fn element_at(&self, application: &Node, point: Point) -> Answer<Value<Node>> {
        // SAFETY: the element is live.
        copied(|out| unsafe {
            AXUIElementCopyElementAtPosition(
                self.timed(application),
                point.x as f32,
                point.y as f32,
                out.cast(),
            )
        })
    }

    fn window_id(&self, node: &Node) -> Answer<WindowId> {
        let mut id = 0;
        // SAFETY: the element is live, and `id` outlives the call.
        status(unsafe { _AXUIElementGetWindow(self.timed(node), &raw mut id) }).map(|()| id.into())
    }

    fn set(&self, node: &Node, name: &str, value: &Value<Node>) -> Answer<()> {
        let (name, value) = (CFString::new(name), encode(value)?);
        // SAFETY: the arguments outlive the call.
        status(unsafe {
            AXUIElementSetAttributeValue(
                self.timed(node),
                name.as_concrete_TypeRef(),
                value.as_CFTypeRef(),
            )
        })
    }

    fn perform(&self, node: &Node, action: &str) -> Answer<()> {
        let action = CFString::new(action);
        // SAFETY: the arguments outlive the call.
        status(unsafe { AXUIElementPerformAction(self.timed(node), action.as_concrete_TypeRef()) })
    }
}
