//! Posts Quartz events.
#![allow(unsafe_code)]

use std::ffi::c_ulong;
use std::time::Duration;

use core_graphics::event::{
    CGEvent, CGEventFlags, CGEventTapLocation, CGEventType, CGMouseButton, EventField,
    ScrollEventUnit,
};
use core_graphics::event_source::{CGEventSource, CGEventSourceStateID};
use core_graphics::geometry::CGPoint;
use core_graphics::sys::CGEventRef;
use foreign_types::ForeignType;
use waypost_core::{Button, Point, Result};

use super::events::{Event, Phase, events, flags_of};
use super::screen::no_session;
use crate::gesture::{Step, held_after};

/// The window server drops events that come too fast, or whose sender has already gone.
const PAUSE: Duration = Duration::from_millis(8);

unsafe extern "C" {
    fn CGEventKeyboardGetUnicodeString(
        event: CGEventRef,
        room: c_ulong,
        length: *mut c_ulong,
        text: *mut u16,
    );
}

/// A private source, so that keys which the user holds do not mix in.
fn source() -> Result<CGEventSource, ()> {
    CGEventSource::new(CGEventSourceStateID::Private)
}

/// What a key types. The keyboard-layout calls would tell too, but crash off the main thread.
fn character(code: u16, has_shift: bool) -> Option<char> {
    let event = CGEvent::new_keyboard_event(source().ok()?, code, true).ok()?;
    if has_shift {
        event.set_flags(CGEventFlags::CGEventFlagShift);
    }
    let (mut length, mut unit) = (0, 0);
    // SAFETY: the event is live, and there is room for one unit.
    unsafe { CGEventKeyboardGetUnicodeString(event.as_ptr(), 1, &raw mut length, &raw mut unit) };
    char::from_u32(unit.into()).filter(|_| length == 1)
}

/// Makes the first key event, for which the system loads the layout and may insist on the main thread.
pub(crate) fn warm_up() {
    character(0, false);
}

fn create(event: Event) -> Result<CGEvent, ()> {
    use CGEventType::*;
    let place = |at: Point| CGPoint::new(at.x.into(), at.y.into());
    let (created, flags) = match event {
        Event::Mouse { phase, at, button, nth } => {
            let (button, down, up) = match button {
                Button::Right => (CGMouseButton::Right, RightMouseDown, RightMouseUp),
                Button::Middle => (CGMouseButton::Center, OtherMouseDown, OtherMouseUp),
                _ => (CGMouseButton::Left, LeftMouseDown, LeftMouseUp),
            };
            let kind = match phase {
                Phase::Moved => MouseMoved,
                Phase::Dragged => LeftMouseDragged,
                Phase::Down => down,
                Phase::Up => up,
            };
            let created = CGEvent::new_mouse_event(source()?, kind, place(at), button)?;
            created.set_integer_value_field(EventField::MOUSE_EVENT_CLICK_STATE, nth.into());
            (created, 0)
        }
        Event::Wheel { at, up, left } => {
            let created =
                CGEvent::new_scroll_event(source()?, ScrollEventUnit::LINE, 2, up, left, 0)?;
            created.set_location(place(at));
            (created, 0)
        }
        Event::Key { code, down, flags, text } => {
            let created = CGEvent::new_keyboard_event(source()?, code, down)?;
            if !text.is_empty() {
                created.set_string_from_utf16_unchecked(&text);
            }
            // Arrows and function keys come with flags of their own, which shortcuts rely on.
            let own = created.get_flags()
                & (CGEventFlags::CGEventFlagSecondaryFn | CGEventFlags::CGEventFlagNumericPad);
            (created, flags | own.bits())
        }
    };
    created.set_flags(CGEventFlags::from_bits_retain(flags));
    Ok(created)
}

pub(super) fn pointer() -> Result<Point> {
    let at = source().and_then(CGEvent::new).map_err(|()| no_session())?.location();
    Ok(Point::new(at.x as i32, at.y as i32))
}

/// All of a step's events are made before the first is posted, so no failure leaves a key held.
pub(super) fn inject(step: Step) -> Result<()> {
    let made: Result<Vec<_>, ()> = events(&step, &character)?.into_iter().map(create).collect();
    let made = made.map_err(|()| no_session())?;
    let held = CGEventFlags::from_bits_retain(flags_of(held_after(Some(&step))));
    for event in made {
        event.set_flags(event.get_flags() | held);
        event.post(CGEventTapLocation::HID);
        std::thread::sleep(PAUSE);
    }
    Ok(())
}
