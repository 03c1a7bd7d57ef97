//! The calls that the macOS Accessibility API offers, with its own names and error codes.

use std::hash::Hash;
use std::time::Duration;

use waypost_core::{Point, WindowId};

/// A failed call's `AXError`.
pub type AxError = i32;

/// The `kAXError…` codes.
#[allow(missing_docs)]
pub mod code {
    pub const FAILURE: i32 = -25200;
    pub const ILLEGAL_ARGUMENT: i32 = -25201;
    pub const INVALID_UI_ELEMENT: i32 = -25202;
    pub const CANNOT_COMPLETE: i32 = -25204;
    pub const ATTRIBUTE_UNSUPPORTED: i32 = -25205;
    pub const ACTION_UNSUPPORTED: i32 = -25206;
    pub const NOT_IMPLEMENTED: i32 = -25208;
    pub const API_DISABLED: i32 = -25211;
    pub const NO_VALUE: i32 = -25212;
    pub const PARAMETERIZED_ATTRIBUTE_UNSUPPORTED: i32 = -25213;
}

/// An attribute's value.
#[derive(Clone, Debug, PartialEq)]
pub enum Value<E> {
    /// `CFNull`, a boxed error, or a type that no attribute here has.
    Absent,
    /// A `CFBoolean`.
    Bool(bool),
    /// A `CFNumber`.
    Number(f64),
    /// A `CFString` or `CFURL`.
    Text(String),
    /// A boxed `CGPoint` or `CGSize`.
    Pair(f64, f64),
    /// A boxed `CGRect`: its origin and size.
    Rect([f64; 4]),
    /// A boxed `CFRange`: its location and length.
    Range(usize, usize),
    /// An `AXUIElement`.
    Element(E),
    /// A `CFArray`.
    List(Vec<Value<E>>),
}

/// The result of a call.
pub type Answer<T> = Result<T, AxError>;

/// The Accessibility API. Each method that gives an [`Answer`] goes to the app's process.
pub trait Accessibility {
    /// An `AXUIElement`, compared as by `CFEqual`.
    type Element: Clone + Eq + Hash;

    /// `AXIsProcessTrusted`.
    fn is_trusted(&self) -> bool;
    /// `AXUIElementSetMessagingTimeout`, for the calls that follow.
    fn set_timeout(&self, timeout: Duration);
    /// Waits between two calls. A stand-in may have a clock of its own.
    fn sleep(&self, time: Duration) {
        std::thread::sleep(time);
    }
    /// `AXUIElementCreateApplication`.
    fn application(&self, pid: u32) -> Option<Self::Element>;
    /// The names in the `Contents/Frameworks` folder of the process's bundle.
    fn frameworks(&self, pid: u32) -> Vec<String>;

    /// `AXUIElementCopyMultipleAttributeValues`: one value for each name.
    fn attributes(
        &self,
        element: &Self::Element,
        names: &[&str],
    ) -> Answer<Vec<Value<Self::Element>>>;
    /// `AXUIElementCopyAttributeValues`: the first `limit` items of a list.
    fn page(
        &self,
        element: &Self::Element,
        name: &str,
        limit: usize,
    ) -> Answer<Value<Self::Element>>;
    /// `AXUIElementCopyParameterizedAttributeValue`.
    fn parameterized(
        &self,
        element: &Self::Element,
        name: &str,
        parameter: &Value<Self::Element>,
    ) -> Answer<Value<Self::Element>>;
    /// `AXUIElementCopyActionNames`.
    fn actions(&self, element: &Self::Element) -> Answer<Vec<String>>;
    /// `AXUIElementCopyElementAtPosition`.
    fn element_at(&self, application: &Self::Element, point: Point)
    -> Answer<Value<Self::Element>>;
    /// `_AXUIElementGetWindow`, which is private but the only link to a `CGWindowID`.
    fn window_id(&self, element: &Self::Element) -> Answer<WindowId>;
    /// `AXUIElementSetAttributeValue`.
    fn set(&self, element: &Self::Element, name: &str, value: &Value<Self::Element>) -> Answer<()>;
    /// `AXUIElementPerformAction`.
    fn perform(&self, element: &Self::Element, action: &str) -> Answer<()>;
}
