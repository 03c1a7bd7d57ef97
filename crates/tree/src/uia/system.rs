//! The seam over the real UI Automation.
#![allow(unsafe_code)]

use std::time::Duration;

use waypost_core::{Point, WindowId};
use windows::Win32::Foundation::{HWND, LPARAM, POINT, WPARAM};
use windows::Win32::System::Com::{
    CLSCTX_INPROC_SERVER, COINIT_MULTITHREADED, CoCreateInstance, CoInitializeEx, SAFEARRAY,
};
use windows::Win32::System::Ole::{
    SafeArrayDestroy, SafeArrayGetElement, SafeArrayGetLBound, SafeArrayGetUBound,
};
use windows::Win32::System::Variant::{VARENUM, VARIANT, VT_ARRAY, VT_BOOL, VT_BSTR, VT_I4, VT_R8};
use windows::Win32::UI::Accessibility::*;
use windows::Win32::UI::HiDpi::{
    DPI_AWARENESS_CONTEXT_PER_MONITOR_AWARE_V2, SetThreadDpiAwarenessContext,
};
use windows::Win32::UI::WindowsAndMessaging::{
    EnumChildWindows, GetClassNameW, SMTO_ABORTIFHUNG, SendMessageTimeoutW, WM_GETOBJECT,
};
use windows::core::{BOOL, BSTR, Interface};

use super::seam::{Answer, Automation, Hresult, Method, Property, TreeScope, Variant, code};

/// The shortest timeout that UI Automation accepts, in milliseconds.
const MIN_TIMEOUT: u32 = 50;
/// How long a render widget may take over `WM_GETOBJECT`, in milliseconds.
const MESSAGE_TIMEOUT: u32 = 500;

pub struct Com {
    automation: IUIAutomation2,
    element: IUIAutomationCacheRequest,
    subtree: IUIAutomationCacheRequest,
}

/// A call that succeeds with a null result arrives as an error whose code is no failure.
fn hresult(error: windows::core::Error) -> Hresult {
    if error.code().is_ok() { code::UIA_E_NOTSUPPORTED } else { error.code().0 as u32 }
}

fn pattern<T: Interface>(element: &IUIAutomationElement, id: UIA_PATTERN_ID) -> Answer<T> {
    // SAFETY: the element is live, and the result is checked to be a `T`.
    unsafe { element.GetCurrentPatternAs(id) }.map_err(hresult)
}

/// # Safety
/// `array` must be a one-dimensional array of `T`.
unsafe fn numbers<T: Default + Into<f64>>(array: *const SAFEARRAY) -> Variant {
    // SAFETY: as the caller promises; each call checks its own arguments.
    unsafe {
        let (Ok(first), Ok(last)) = (SafeArrayGetLBound(array, 1), SafeArrayGetUBound(array, 1))
        else {
            return Variant::Empty;
        };
        let item = |index| {
            let mut item = T::default();
            SafeArrayGetElement(array, &index, (&raw mut item).cast()).ok().map(|()| item.into())
        };
        Variant::Numbers((first..=last).filter_map(item).collect())
    }
}

fn variant(value: &VARIANT) -> Variant {
    // SAFETY: each arm reads the member that the tag names.
    unsafe {
        let data = &value.Anonymous.Anonymous.Anonymous;
        match value.vt() {
            VT_BOOL => Variant::Bool(data.boolVal.0 != 0),
            VT_I4 => Variant::Number(data.lVal.into()),
            VT_R8 => Variant::Number(data.dblVal),
            VT_BSTR => Variant::Text(String::from_utf16_lossy(&data.bstrVal)),
            VARENUM(tag) if tag == VT_ARRAY.0 | VT_I4.0 => numbers::<i32>(data.parray),
            VARENUM(tag) if tag == VT_ARRAY.0 | VT_R8.0 => numbers::<f64>(data.parray),
            _ => Variant::Empty,
        }
    }
}

/// The range of `text`, in the same case, after `earlier` others.
fn find_text(
    element: &IUIAutomationElement,
    text: &str,
    earlier: usize,
) -> Answer<IUIAutomationTextRange> {
    let (document, text) =
        (pattern::<IUIAutomationTextPattern>(element, UIA_TextPatternId)?, BSTR::from(text));
    // SAFETY: plain calls on live objects.
    let find = || unsafe {
        let rest = document.DocumentRange()?;
        for _ in 0..earlier {
            let passed = rest.FindText(&text, false, false)?;
            rest.MoveEndpointByRange(
                TextPatternRangeEndpoint_Start,
                &passed,
                TextPatternRangeEndpoint_End,
            )?;
        }
        rest.FindText(&text, false, false)
    };
    find().map_err(hresult)
}

impl Com {
    /// Joins the multithreaded apartment for the rest of this thread's life.
    pub fn open() -> Answer<Self> {
        // SAFETY: COM is initialised first, and the objects never leave this thread.
        let open = || unsafe {
            SetThreadDpiAwarenessContext(DPI_AWARENESS_CONTEXT_PER_MONITOR_AWARE_V2);
            CoInitializeEx(None, COINIT_MULTITHREADED).ok()?;
            let automation: IUIAutomation2 =
                CoCreateInstance(&CUIAutomation8, None, CLSCTX_INPROC_SERVER)?;
            let request = |scope| -> windows::core::Result<_> {
                let request = automation.CreateCacheRequest()?;
                request.SetTreeScope(scope)?;
                request.SetTreeFilter(&automation.RawViewCondition()?)?;
                for &property in Property::ALL {
                    request.AddProperty(UIA_PROPERTY_ID(property as i32))?;
                }
                Ok(request)
            };
            let (element, subtree) = (request(TreeScope_Element)?, request(TreeScope_Subtree)?);
            Ok(Self { automation, element, subtree })
        };
        open().map_err(hresult)
    }
}

impl Automation for Com {
    type Element = IUIAutomationElement;

    fn set_timeouts(&self, timeout: Duration) {
        let ms = u32::try_from(timeout.as_millis()).unwrap_or(u32::MAX).max(MIN_TIMEOUT);
        // SAFETY: plain calls on a live object. If they fail, the default timeouts hold.
        unsafe {
            self.automation.SetConnectionTimeout(ms).ok();
            self.automation.SetTransactionTimeout(ms).ok();
        }
    }

    fn cached(&self, element: &Self::Element, property: Property) -> Variant {
        // SAFETY: the element is live.
        unsafe { element.GetCachedPropertyValue(UIA_PROPERTY_ID(property as i32)) }
            .map_or(Variant::Empty, |value| variant(&value))
    }

    fn cached_children(&self, element: &Self::Element) -> Vec<Self::Element> {
        // SAFETY: the element is live, and the array checks each index.
        unsafe {
            let Ok(children) = element.GetCachedChildren() else { return Vec::new() };
            (0..children.Length().unwrap_or(0))
                .filter_map(|at| children.GetElement(at).ok())
                .collect()
        }
    }

    fn root(&self) -> Answer<Self::Element> {
        // SAFETY: a plain call on a live object.
        unsafe { self.automation.GetRootElement() }.map_err(hresult)
    }

    fn element_from_handle(&self, window: WindowId) -> Answer<Self::Element> {
        // SAFETY: the system checks the window handle.
        unsafe { self.automation.ElementFromHandleBuildCache(HWND(window as _), &self.subtree) }
            .map_err(hresult)
    }

    fn element_from_point(&self, point: Point) -> Answer<Self::Element> {
        let point = POINT { x: point.x, y: point.y };
        // SAFETY: a plain call on a live object.
        unsafe { self.automation.ElementFromPointBuildCache(point, &self.element) }.map_err(hresult)
    }

    fn update_cache(&self, element: &Self::Element, scope: TreeScope) -> Answer<Self::Element> {
        let request = if scope == TreeScope::Subtree { &self.subtree } else { &self.element };
        // SAFETY: both objects are live.
        unsafe { element.BuildUpdatedCache(request) }.map_err(hresult)
    }

    fn grid_item(&self, grid: &Self::Element, row: i32, column: i32) -> Answer<Self::Element> {
        let grid: IUIAutomationGridPattern = pattern(grid, UIA_GridPatternId)?;
        // SAFETY: the provider checks the position.
        unsafe { grid.GetItem(row, column) }.map_err(hresult)
    }

    fn find_item(
        &self,
        container: &Self::Element,
        after: Option<&Self::Element>,
        name: &str,
    ) -> Answer<Option<Self::Element>> {
        let list: IUIAutomationItemContainerPattern =
            pattern(container, UIA_ItemContainerPatternId)?;
        // SAFETY: the objects are live, and a null `after` starts from the first item.
        match unsafe { list.FindItemByProperty(after, UIA_NamePropertyId, &VARIANT::from(name)) } {
            Err(error) if error.code().is_ok() => Ok(None),
            answer => answer.map(Some).map_err(hresult),
        }
    }

    fn document_text(&self, element: &Self::Element) -> Answer<String> {
        let text: IUIAutomationTextPattern = pattern(element, UIA_TextPatternId)?;
        // SAFETY: plain calls on live objects.
        let text = unsafe { text.DocumentRange().and_then(|range| range.GetText(-1)) };
        text.map(|text| String::from_utf16_lossy(&text)).map_err(hresult)
    }

    fn text_rectangles(
        &self,
        element: &Self::Element,
        text: &str,
        earlier: usize,
    ) -> Answer<Variant> {
        let range = find_text(element, text, earlier)?;
        // SAFETY: the result is an array of doubles, which the caller owns.
        unsafe {
            let array = range.GetBoundingRectangles().map_err(hresult)?;
            let rectangles = numbers::<f64>(array);
            SafeArrayDestroy(array).ok();
            Ok(rectangles)
        }
    }

    fn selected_text(&self, element: &Self::Element) -> Answer<String> {
        let text: IUIAutomationTextPattern = pattern(element, UIA_TextPatternId)?;
        // SAFETY: plain calls on live objects.
        let text = unsafe { text.GetSelection().and_then(|all| all.GetElement(0)?.GetText(-1)) };
        text.map(|text| String::from_utf16_lossy(&text)).map_err(hresult)
    }

    fn call(&self, it: &Self::Element, method: &Method) -> Answer<()> {
        let expander =
            || pattern::<IUIAutomationExpandCollapsePattern>(it, UIA_ExpandCollapsePatternId);
        // SAFETY: plain calls on live objects.
        unsafe {
            match method {
                Method::Invoke => {
                    pattern::<IUIAutomationInvokePattern>(it, UIA_InvokePatternId)?.Invoke()
                }
                Method::Toggle => {
                    pattern::<IUIAutomationTogglePattern>(it, UIA_TogglePatternId)?.Toggle()
                }
                Method::Select => {
                    pattern::<IUIAutomationSelectionItemPattern>(it, UIA_SelectionItemPatternId)?
                        .Select()
                }
                Method::Expand => expander()?.Expand(),
                Method::Collapse => expander()?.Collapse(),
                Method::SetValue(text) => {
                    pattern::<IUIAutomationValuePattern>(it, UIA_ValuePatternId)?
                        .SetValue(&BSTR::from(text))
                }
                Method::SetRangeValue(number) => {
                    pattern::<IUIAutomationRangeValuePattern>(it, UIA_RangeValuePatternId)?
                        .SetValue(*number)
                }
                Method::ScrollIntoView => {
                    pattern::<IUIAutomationScrollItemPattern>(it, UIA_ScrollItemPatternId)?
                        .ScrollIntoView()
                }
                Method::Realize => pattern::<IUIAutomationVirtualizedItemPattern>(
                    it,
                    UIA_VirtualizedItemPatternId,
                )?
                .Realize(),
                Method::SetFocus => it.SetFocus(),
                Method::SelectText(text, earlier) => find_text(it, text, *earlier)?.Select(),
            }
        }
        .map_err(hresult)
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
            for &child in &children {
                SendMessageTimeoutW(
                    child,
                    WM_GETOBJECT,
                    WPARAM(0),
                    LPARAM(object_id),
                    SMTO_ABORTIFHUNG,
                    MESSAGE_TIMEOUT,
                    None,
                );
            }
        }
        Ok(children.len())
    }
}
