//! The calls that UI Automation offers, with its own numbers and error codes.

use std::time::Duration;

use waypost_core::{Point, WindowId};

/// A failed call's `HRESULT`.
pub type Hresult = u32;

/// The `HRESULT`s that have a meaning here.
#[allow(missing_docs)]
pub mod code {
    pub const UIA_E_ELEMENTNOTENABLED: u32 = 0x8004_0200;
    pub const UIA_E_ELEMENTNOTAVAILABLE: u32 = 0x8004_0201;
    pub const UIA_E_NOTSUPPORTED: u32 = 0x8004_0204;
    pub const UIA_E_TIMEOUT: u32 = 0x8013_1505;
    pub const E_NOTIMPL: u32 = 0x8000_4001;
    pub const E_FAIL: u32 = 0x8000_4005;
    pub const E_ACCESSDENIED: u32 = 0x8007_0005;
    pub const E_INVALIDARG: u32 = 0x8007_0057;
    pub const RPC_E_CALL_REJECTED: u32 = 0x8001_0001;
    pub const RPC_E_DISCONNECTED: u32 = 0x8001_0108;
    pub const RPC_E_SERVERCALL_RETRYLATER: u32 = 0x8001_010A;
    pub const RPC_E_CANTCALLOUT_ININPUTSYNCCALL: u32 = 0x8001_010D;
}

macro_rules! properties {
    ($($name:ident = $id:literal,)*) => {
        /// A property, numbered as its `UIA_…PropertyId`.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[allow(missing_docs)]
        pub enum Property { $($name = $id,)* }

        impl Property {
            /// What every cache request asks for.
            pub const ALL: &[Self] = &[$(Self::$name,)*];
        }
    };
}

properties! {
    RuntimeId = 30000,
    BoundingRectangle = 30001,
    ControlType = 30003,
    Name = 30005,
    HasKeyboardFocus = 30008,
    IsKeyboardFocusable = 30009,
    IsEnabled = 30010,
    AutomationId = 30011,
    ClassName = 30012,
    HelpText = 30013,
    IsControlElement = 30016,
    IsPassword = 30019,
    NativeWindowHandle = 30020,
    IsOffscreen = 30022,
    FrameworkId = 30024,
    IsExpandCollapsePatternAvailable = 30028,
    IsGridPatternAvailable = 30030,
    IsInvokePatternAvailable = 30031,
    IsRangeValuePatternAvailable = 30033,
    IsScrollPatternAvailable = 30034,
    IsScrollItemPatternAvailable = 30035,
    IsSelectionItemPatternAvailable = 30036,
    IsTableItemPatternAvailable = 30039,
    IsTextPatternAvailable = 30040,
    IsTogglePatternAvailable = 30041,
    IsValuePatternAvailable = 30043,
    ValueValue = 30045,
    ValueIsReadOnly = 30046,
    RangeValueValue = 30047,
    RangeValueIsReadOnly = 30048,
    RangeValueMinimum = 30049,
    RangeValueMaximum = 30050,
    ExpandCollapseExpandCollapseState = 30070,
    WindowIsModal = 30077,
    SelectionItemIsSelected = 30079,
    ToggleToggleState = 30086,
    LegacyIAccessibleRole = 30095,
    AriaRole = 30101,
    IsItemContainerPatternAvailable = 30108,
}

/// A `VARIANT`.
#[derive(Clone, Debug, PartialEq)]
pub enum Variant {
    /// `VT_EMPTY`, or a type that no property here has.
    Empty,
    /// `VT_BOOL`.
    Bool(bool),
    /// `VT_I4` or `VT_R8`.
    Number(f64),
    /// `VT_BSTR`.
    Text(String),
    /// `VT_ARRAY` of `VT_I4` or `VT_R8`.
    Numbers(Vec<f64>),
}

/// How much a cache request fetches.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TreeScope {
    /// The element alone.
    Element,
    /// The element and all below it, in the raw view.
    Subtree,
}

/// A step of the raw view's tree walker.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Direction {
    FirstChild,
    NextSibling,
}

/// A method that changes something, named after its pattern's.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs)]
pub enum Method {
    Invoke,
    Toggle,
    Select,
    Expand,
    Collapse,
    SetValue(String),
    SetRangeValue(f64),
    ScrollIntoView,
    Realize,
    SetFocus,
    /// `Select` on the range that [`Automation::text_rectangles`] would find.
    SelectText(String, usize),
}

/// The result of a call.
pub type Answer<T> = Result<T, Hresult>;

/// UI Automation. Each method that gives an [`Answer`] goes to the app's process.
pub trait Automation {
    /// An `IUIAutomationElement`.
    type Element: Clone;

    /// `IUIAutomation2`'s connection and transaction timeouts.
    fn set_timeouts(&self, timeout: Duration);
    /// Waits between two calls. A stand-in may have a clock of its own.
    fn sleep(&self, time: Duration) {
        std::thread::sleep(time);
    }
    /// `GetCachedPropertyValue`.
    fn cached(&self, element: &Self::Element, property: Property) -> Variant;
    /// `GetCachedChildren`.
    fn cached_children(&self, element: &Self::Element) -> Vec<Self::Element>;

    /// `GetRootElement`.
    fn root(&self) -> Answer<Self::Element>;
    /// `ElementFromHandleBuildCache`.
    fn element_from_handle(&self, window: WindowId, scope: TreeScope) -> Answer<Self::Element>;
    /// `ElementFromPointBuildCache`.
    fn element_from_point(&self, point: Point) -> Answer<Self::Element>;
    /// `GetFirstChildElementBuildCache` or `GetNextSiblingElementBuildCache`.
    fn navigate(&self, from: &Self::Element, direction: Direction)
    -> Answer<Option<Self::Element>>;
    /// `BuildUpdatedCache`.
    fn update_cache(&self, element: &Self::Element, scope: TreeScope) -> Answer<Self::Element>;
    /// The Grid pattern's `RowCount` and `ColumnCount`.
    fn grid_size(&self, grid: &Self::Element) -> Answer<(i32, i32)>;
    /// The Table pattern's `GetColumnHeaders`. The results have no cache.
    fn column_headers(&self, table: &Self::Element) -> Answer<Vec<Self::Element>>;
    /// The Grid pattern's `GetItem`. The result has no cache.
    fn grid_item(&self, grid: &Self::Element, row: i32, column: i32) -> Answer<Self::Element>;
    /// The ItemContainer pattern's `FindItemByProperty`, by name. The result has no cache.
    fn find_item(
        &self,
        container: &Self::Element,
        after: Option<&Self::Element>,
        name: &str,
    ) -> Answer<Option<Self::Element>>;
    /// `GetText` on the Text pattern's `DocumentRange`.
    fn document_text(&self, element: &Self::Element) -> Answer<String>;
    /// `GetBoundingRectangles` of the range that `FindText` gives after `earlier` like ones: left,
    /// top, width and height for each line in view.
    fn text_rectangles(
        &self,
        element: &Self::Element,
        text: &str,
        earlier: usize,
    ) -> Answer<Variant>;
    /// `GetText` on the first range of the Text pattern's `GetSelection`.
    fn selected_text(&self, element: &Self::Element) -> Answer<String>;
    /// Calls a pattern's method.
    fn call(&self, element: &Self::Element, method: &Method) -> Answer<()>;
    /// Whether the window handles a `WM_NULL` within `time`.
    fn answers(&self, window: WindowId, time: Duration) -> bool;
    /// Sends `WM_GETOBJECT` with `object_id` to each child window of `class`, and counts them.
    fn send_get_object(&self, window: WindowId, class: &str, object_id: isize) -> Answer<usize>;
}
