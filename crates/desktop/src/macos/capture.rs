//! Captures through ScreenCaptureKit. Where that is missing or fails, `xcap` makes the call that Apple
//! has withdrawn.
#![allow(unsafe_code)]

use std::sync::mpsc::{Sender, channel};
use std::time::Duration;

use block2::RcBlock;
use core_graphics::base::{kCGBitmapByteOrder32Little, kCGImageAlphaNoneSkipFirst};
use core_graphics::color_space::CGColorSpace;
use core_graphics::context::CGContext;
use core_graphics::geometry as quartz;
use foreign_types::ForeignTypeRef;
use image::RgbImage;
use objc2::AnyThread;
use objc2::runtime::AnyClass;
use objc2_core_foundation::{CGPoint, CGRect, CGSize};
use objc2_core_graphics::CGImage;
use objc2_foundation::{NSArray, NSError};
use objc2_screen_capture_kit::{
    SCContentFilter, SCScreenshotManager, SCShareableContent, SCStreamConfiguration,
};
use waypost_core::{Capture, Error, Rect, Result};

use crate::displays::{self, Display};
use crate::layout;

/// An action captures several times, so a capture that stalls must leave it some of its time.
const PATIENCE: Duration = Duration::from_millis(1500);

/// Drawing it gives one byte order and no row padding, whatever the display's format.
fn pixels(image: &CGImage) -> Option<RgbImage> {
    // SAFETY: both crates' types stand for a `CGImageRef`, which outlives this call.
    let image = unsafe {
        core_graphics::image::CGImageRef::from_ptr(std::ptr::from_ref(image).cast_mut().cast())
    }
    .to_owned();
    let (width, height) = Some((image.width(), image.height())).filter(|it| it.0 * it.1 > 0)?;
    let colours = CGColorSpace::create_device_rgb();
    let format = kCGImageAlphaNoneSkipFirst | kCGBitmapByteOrder32Little;
    let mut canvas =
        CGContext::create_bitmap_context(None, width, height, 8, width * 4, &colours, format);
    let size = quartz::CGSize::new(width as f64, height as f64);
    canvas.draw_image(quartz::CGRect::new(&quartz::CGPoint::new(0.0, 0.0), &size), &image);
    Some(layout::from_bgrx(width as u32, height as u32, canvas.data()))
}

/// Asks for `part` of a display, without Waypost's overlays. `None` if there is no such display.
fn request(
    content: &SCShareableContent,
    display: u32,
    part: Rect,
    answer: Sender<Option<RgbImage>>,
) -> Option<()> {
    let deliver = RcBlock::new(move |image: *mut CGImage, _: *mut NSError| {
        // SAFETY: the image is null, or live for this call.
        let _ = answer.send(unsafe { image.as_ref() }.and_then(pixels));
    });
    // SAFETY: plain calls on live objects, all of which macOS 14 has.
    unsafe {
        let display =
            content.displays().to_vec().into_iter().find(|it| it.displayID() == display)?;
        let mut overlays = content.windows().to_vec();
        overlays.retain(|it| it.windowLayer() == super::overlay::LEVEL as isize);
        let filter = SCContentFilter::initWithDisplay_excludingWindows(
            SCContentFilter::alloc(),
            &display,
            &NSArray::from_retained_slice(&overlays),
        );
        let (settings, scale) = (SCStreamConfiguration::new(), f64::from(filter.pointPixelScale()));
        let size = CGSize::new(part.width.into(), part.height.into());
        settings.setSourceRect(CGRect::new(CGPoint::new(part.x.into(), part.y.into()), size));
        settings.setWidth((size.width * scale).round() as usize);
        settings.setHeight((size.height * scale).round() as usize);
        settings.setShowsCursor(false);
        SCScreenshotManager::captureImageWithFilter_configuration_completionHandler(
            &filter,
            &settings,
            Some(&deliver),
        );
    }
    Some(())
}

/// `None` if ScreenCaptureKit takes no screenshots here, as before macOS 14, or has refused.
fn by_kit(display: &Display, part: Rect) -> Result<Option<RgbImage>> {
    let id = display.id().filter(|_| AnyClass::get(c"SCScreenshotManager").is_some());
    let Some(id) = id else { return Ok(None) };
    let (answer, answered) = channel();
    let listed = RcBlock::new(move |content: *mut SCShareableContent, _: *mut NSError| {
        // SAFETY: the content is null, or live for this call.
        let content = unsafe { content.as_ref() };
        if content.and_then(|it| request(it, id, part, answer.clone())).is_none() {
            let _ = answer.send(None);
        }
    });
    // SAFETY: the block is copied, and holds nothing that is tied to a thread.
    unsafe {
        SCShareableContent::getShareableContentExcludingDesktopWindows_onScreenWindowsOnly_completionHandler(
            false, true, &listed,
        );
    }
    answered.recv_timeout(PATIENCE).map_err(|_| Error::timeout("waiting for macOS to capture"))
}

pub(super) fn picture(area: Rect) -> Result<Capture> {
    displays::capture(area, |display, part| match by_kit(display, part)? {
        Some(image) => Ok(image),
        None => display.capture(part).map_err(|error| {
            Error::failed(format!(
                "macOS gave no picture: the display may be asleep or locked ({error})"
            ))
        }),
    })
}
