//! Copies part of the virtual screen through GDI.
#![allow(unsafe_code)]

use std::ptr::null_mut;

use waypost_core::{Capture, Error, ErrorCode, Rect, Result};
use windows_sys::Win32::Graphics::Gdi::*;

use crate::layout;

pub(super) fn picture(area: Rect) -> Result<Capture> {
    let (width, height) = (area.width as usize, area.height as usize);
    let header = BITMAPINFOHEADER {
        biSize: size_of::<BITMAPINFOHEADER>() as u32,
        biWidth: area.width,
        // A negative height puts the top row first.
        biHeight: -area.height,
        biPlanes: 1,
        biBitCount: 32,
        ..Default::default()
    };
    let format = BITMAPINFO { bmiHeader: header, ..Default::default() };
    // SAFETY: GDI refuses null handles; the bitmap's memory holds four bytes for each pixel, and is
    // read before the bitmap is deleted.
    unsafe {
        let (screen, mut bits) = (GetDC(null_mut()), null_mut());
        let memory = CreateCompatibleDC(screen);
        let bitmap =
            CreateDIBSection(memory, &format, DIB_RGB_COLORS, &raw mut bits, null_mut(), 0);
        let previous = SelectObject(memory, bitmap);
        let copied = !bits.is_null()
            && BitBlt(
                memory,
                0,
                0,
                area.width,
                area.height,
                screen,
                area.x,
                area.y,
                SRCCOPY | CAPTUREBLT,
            ) != 0;
        GdiFlush();
        let capture = if copied {
            layout::capture(
                area,
                width,
                height,
                std::slice::from_raw_parts(bits.cast(), width * height * 4),
            )
        } else {
            Err(Error::new(
                ErrorCode::PermissionDenied,
                "Windows refused the capture: the screen may be locked, or showing a UAC prompt",
            ))
        };
        SelectObject(memory, previous);
        DeleteObject(bitmap);
        DeleteDC(memory);
        ReleaseDC(null_mut(), screen);
        capture
    }
}
