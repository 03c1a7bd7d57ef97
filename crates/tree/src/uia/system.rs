//! The seam over the real UI Automation, through the `uiautomation` crate. COM is called directly
//! only for what that lacks: timeouts, a range's rectangles, a search from a list's start, and messages.
#![allow(unsafe_code)]

use std::time::Duration;

use uiautomation::core::UICacheRequest;
use uiautomation::patterns::*;
use uiautomation::types::{self, Handle, TextPatternRangeEndpoint, UIProperty};
use uiautomation::variants::{SafeArray, Value};
use uiautomation::{UIAutomation, UIElement, UITreeWalker};
use waypost_core::{Point, WindowId};
use windows::Win32::Foundation::{HWND, LPARAM, WPARAM};
use windows::Win32::System::Com::{
    CLSCTX_INPROC_SERVER, COINIT_MULTITHREADED, CoCreateInstance, CoInitializeEx,
};
use windows::Win32::System::Variant::{VARIANT, VT_R8};
use windows::Win32::UI::Accessibility::{
    CUIAutomation8, IUIAutomation, IUIAutomation2, IUIAutomationElement,
    IUIAutomationItemContainerPattern, IUIAutomationTextRange, UIA_ItemContainerPatternId,
    UIA_NamePropertyId,
};
use windows::Win32::UI::HiDpi::{
    DPI_AWARENESS_CONTEXT_PER_MONITOR_AWARE_V2, SetThreadDpiAwarenessContext,
};
use windows::Win32::UI::WindowsAndMessaging::{
    EnumChildWindows, GetClassNameW, SMTO_ABORTIFHUNG, SendMessageTimeoutW, WM_GETOBJECT, WM_NULL,
};
use windows::core::{BOOL, Interface};

use super::seam::{
    Answer, Automation, Direction, Hresult, Method, Property, TreeScope, Variant, code,
};

/// The shortest timeout that UI Automation accepts, in milliseconds.
const MIN_TIMEOUT: u32 = 50;
/// How long a render widget may take over `WM_GETOBJECT`.
const MESSAGE_TIMEOUT: Duration = Duration::from_millis(500);

pub struct Com {
    automation: UIAutomation,
    timeouts: IUIAutomation2,
    walker: UITreeWalker,
    element: UICacheRequest,
    subtree: UICacheRequest,
}

/// A call that succeeds with a null result arrives as an error whose code is no failure.
fn hresult(error: impl Into<uiautomation::Error>) -> Hresult {
    error.into().result().map_or(code::UIA_E_NOTSUPPORTED, |it| it.0 as u32)
}

/// The element of a call that may rightly find none.
fn optional(answer: uiautomation::Result<UIElement>) -> Answer<Option<UIElement>> {
    match answer {
        Err(error) if error.result().is_none() => Ok(None),
        answer => answer.map(Some).map_err(hresult),
    }
}

fn milliseconds(time: Duration) -> u32 {
    u32::try_from(time.as_millis()).unwrap_or(u32::MAX).max(MIN_TIMEOUT)
}

/// Sends a message that carries no pointer, and says whether it was handled in time.
fn send(window: HWND, message: u32, number: isize, time: Duration) -> bool {
    let (time, flags) = (milliseconds(time), SMTO_ABORTIFHUNG);
    // SAFETY: the system checks the handle.
    unsafe { SendMessageTimeoutW(window, message, WPARAM(0), LPARAM(number), flags, time, None) }.0
        != 0
}

/// The range of `text`, in the same case, after `earlier` others.
fn find_text(element: &UIElement, text: &str, earlier: usize) -> uiautomation::Result<UITextRange> {
    use TextPatternRangeEndpoint::{End, Start};
    let rest = element.get_pattern::<UITextPattern>()?.get_document_range()?;
    for _ in 0..earlier {
        rest.move_endpoint_by_range(Start, &rest.find_text(text, false, false)?, End)?;
    }
    rest.find_text(text, false, false)
}

fn call(it: &UIElement, method: &Method) -> uiautomation::Result<()> {
    match method {
        Method::Invoke => it.get_pattern::<UIInvokePattern>()?.invoke(),
        Method::Toggle => it.get_pattern::<UITogglePattern>()?.toggle(),
        Method::Select => it.get_pattern::<UISelectionItemPattern>()?.select(),
        Method::Expand => it.get_pattern::<UIExpandCollapsePattern>()?.expand(),
        Method::Collapse => it.get_pattern::<UIExpandCollapsePattern>()?.collapse(),
        Method::SetValue(text) => it.get_pattern::<UIValuePattern>()?.set_value(text),
        Method::SetRangeValue(number) => {
            it.get_pattern::<UIRangeValuePattern>()?.set_value(*number)
        }
        Method::ScrollIntoView => it.get_pattern::<UIScrollItemPattern>()?.scroll_into_view(),
        Method::Realize => it.get_pattern::<UIVirtualizedItemPattern>()?.realize(),
        Method::SetFocus => it.set_focus(),
        Method::SelectText(text, earlier) => find_text(it, text, *earlier)?.select(),
    }
}

impl Com {
    /// Joins the multithreaded apartment for the rest of this thread's life.
    pub fn open() -> Answer<Self> {
        let open = || -> uiautomation::Result<Self> {
            // SAFETY: COM is initialised first, and the objects never leave this thread.
            let timeouts: IUIAutomation2 = unsafe {
                SetThreadDpiAwarenessContext(DPI_AWARENESS_CONTEXT_PER_MONITOR_AWARE_V2);
                CoInitializeEx(None, COINIT_MULTITHREADED).ok()?;
                CoCreateInstance(&CUIAutomation8, None, CLSCTX_INPROC_SERVER)?
            };
            let automation = UIAutomation::from(timeouts.cast::<IUIAutomation>()?);
            let request = |scope| -> uiautomation::Result<_> {
                let request = automation.create_cache_request()?;
                request.set_tree_scope(scope)?;
                request.set_tree_filter(automation.create_true_condition()?)?;
                for &property in Property::ALL {
                    request.add_property(UIProperty::try_from(property as i32)?)?;
                }
                Ok(request)
            };
            Ok(Self {
                element: request(types::TreeScope::Element)?,
                subtree: request(types::TreeScope::Subtree)?,
                walker: automation.get_raw_view_walker()?,
                automation,
                timeouts,
            })
        };
        open().map_err(hresult)
    }

    fn request(&self, scope: TreeScope) -> &UICacheRequest {
        if scope == TreeScope::Subtree { &self.subtree } else { &self.element }
    }
}

impl Automation for Com {
    type Element = UIElement;

    fn set_timeouts(&self, timeout: Duration) {
        // SAFETY: plain calls on a live object. If they fail, the default timeouts hold.
        unsafe {
            self.timeouts.SetConnectionTimeout(milliseconds(timeout)).ok();
            self.timeouts.SetTransactionTimeout(milliseconds(timeout)).ok();
        }
    }

    fn cached(&self, element: &UIElement, property: Property) -> Variant {
        let property = UIProperty::try_from(property as i32);
        match property.and_then(|it| element.get_cached_property_value(it)?.get_value()) {
            Ok(Value::BOOL(flag)) => Variant::Bool(flag),
            Ok(Value::I4(number)) => Variant::Number(number.into()),
            Ok(Value::R8(number)) => Variant::Number(number),
            Ok(Value::STRING(text)) => Variant::Text(text),
            Ok(Value::ArrayI4(all)) => Variant::Numbers(all.into_iter().map(f64::from).collect()),
            Ok(Value::ArrayR8(all)) => Variant::Numbers(all),
            _ => Variant::Empty,
        }
    }

    fn cached_children(&self, element: &UIElement) -> Vec<UIElement> {
        element.get_cached_children().unwrap_or_default()
    }

    fn root(&self) -> Answer<UIElement> {
        self.automation.get_root_element().map_err(hresult)
    }

    fn element_from_handle(&self, window: WindowId, scope: TreeScope) -> Answer<UIElement> {
        let handle = Handle::from(window as isize);
        self.automation
            .element_from_handle_build_cache(handle, self.request(scope))
            .map_err(hresult)
    }

    fn element_from_point(&self, point: Point) -> Answer<UIElement> {
        let point = types::Point::new(point.x, point.y);
        self.automation.element_from_point_build_cache(point, &self.element).map_err(hresult)
    }

    fn navigate(&self, from: &UIElement, direction: Direction) -> Answer<Option<UIElement>> {
        optional(match direction {
            Direction::FirstChild => self.walker.get_first_child_build_cache(from, &self.element),
            Direction::NextSibling => self.walker.get_next_sibling_build_cache(from, &self.element),
        })
    }

    fn update_cache(&self, element: &UIElement, scope: TreeScope) -> Answer<UIElement> {
        element.build_updated_cache(self.request(scope)).map_err(hresult)
    }

    fn grid_size(&self, grid: &UIElement) -> Answer<(i32, i32)> {
        let grid = grid.get_pattern::<UIGridPattern>();
        grid.and_then(|it| Ok((it.get_row_count()?, it.get_column_count()?))).map_err(hresult)
    }

    fn grid_item(&self, grid: &UIElement, row: i32, column: i32) -> Answer<UIElement> {
        grid.get_pattern::<UIGridPattern>().and_then(|it| it.get_item(row, column)).map_err(hresult)
    }

    fn column_headers(&self, table: &UIElement) -> Answer<Vec<UIElement>> {
        table
            .get_pattern::<UITablePattern>()
            .and_then(|it| it.get_column_headers())
            .map_err(hresult)
    }

    fn find_item(
        &self,
        container: &UIElement,
        after: Option<&UIElement>,
        name: &str,
    ) -> Answer<Option<UIElement>> {
        let container: &IUIAutomationElement = container.as_ref();
        let after: Option<&IUIAutomationElement> = after.map(AsRef::as_ref);
        // SAFETY: the objects are live, and a null `after` starts from the first item.
        let found = unsafe {
            let list: IUIAutomationItemContainerPattern =
                container.GetCurrentPatternAs(UIA_ItemContainerPatternId).map_err(hresult)?;
            list.FindItemByProperty(after, UIA_NamePropertyId, &VARIANT::from(name))
        };
        optional(found.map(UIElement::from).map_err(Into::into))
    }

    fn document_text(&self, element: &UIElement) -> Answer<String> {
        let text = element.get_pattern::<UITextPattern>();
        text.and_then(|it| it.get_document_range()?.get_text(-1)).map_err(hresult)
    }

    fn text_rectangles(&self, element: &UIElement, text: &str, earlier: usize) -> Answer<Variant> {
        let range: IUIAutomationTextRange =
            find_text(element, text, earlier).map_err(hresult)?.into();
        // SAFETY: a plain call on a live object. The caller owns the array, as `SafeArray` expects.
        let array = SafeArray::from(unsafe { range.GetBoundingRectangles() }.map_err(hresult)?);
        array.into_vector(VT_R8).map(Variant::Numbers).map_err(hresult)
    }

    fn selected_text(&self, element: &UIElement) -> Answer<String> {
        let ranges = element.get_pattern::<UITextPattern>().and_then(|it| it.get_selection());
        let first = ranges.map_err(hresult)?.into_iter().next();
        first.ok_or(code::UIA_E_NOTSUPPORTED)?.get_text(-1).map_err(hresult)
    }

    fn call(&self, element: &UIElement, method: &Method) -> Answer<()> {
        call(element, method).map_err(hresult)
    }

    fn answers(&self, window: WindowId, time: Duration) -> bool {
        send(HWND(window as _), WM_NULL, 0, time)
    }

    fn send_get_object(&self, window: WindowId, class: &str, object_id: isize) -> Answer<usize> {
        unsafe extern "system" fn collect(child: HWND, list: LPARAM) -> BOOL {
            // SAFETY: `list` is the vector below, which outlives the enumeration.
            unsafe { (*(list.0 as *mut Vec<HWND>)).push(child) };
            true.into()
        }
        let mut children: Vec<HWND> = Vec::new();
        // SAFETY: the system checks each handle, and the buffers outlive the calls.
        unsafe {
            let _ = EnumChildWindows(
                Some(HWND(window as _)),
                Some(collect),
                LPARAM(&raw mut children as isize),
            );
            children.retain(|&child| {
                let mut name = [0; 64];
                let length = GetClassNameW(child, &mut name) as usize;
                name.iter().copied().take(length).eq(class.encode_utf16())
            });
        }
        for &child in &children {
            send(child, WM_GETOBJECT, object_id, MESSAGE_TIMEOUT);
        }
        Ok(children.len())
    }
}
