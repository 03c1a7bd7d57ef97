//! The monitors of Windows and macOS, and their pictures, through `xcap`.

use image::{DynamicImage, RgbImage};
use waypost_core::{Capture, Error, Monitor, Rect, Result};
use xcap::XCapResult;

use crate::layout;

pub(crate) struct Display {
    own: xcap::Monitor,
    monitor: Monitor,
}

impl Display {
    fn of(own: xcap::Monitor) -> XCapResult<Self> {
        let mut monitor = Monitor::default();
        monitor.bounds = Rect::new(own.x()?, own.y()?, own.width()? as i32, own.height()? as i32);
        (monitor.name, monitor.primary) = (own.name()?, own.is_primary()?);
        Ok(Self { own, monitor })
    }

    /// The system's number for it.
    #[cfg(target_os = "macos")]
    pub(crate) fn id(&self) -> Option<u32> {
        self.own.id().ok()
    }

    /// The picture of `part`, which counts from this display's corner.
    pub(crate) fn capture(&self, part: Rect) -> XCapResult<RgbImage> {
        let [x, y, width, height] = [part.x, part.y, part.width, part.height].map(|it| it as u32);
        Ok(DynamicImage::from(self.own.capture_region(x, y, width, height)?).into_rgb8())
    }
}

fn all() -> Result<Vec<Display>> {
    // A display that is unplugged meanwhile is left out.
    let listed = xcap::Monitor::all().unwrap_or_default().into_iter();
    let all: Vec<_> = listed.filter_map(|it| Display::of(it).ok()).collect();
    if all.is_empty() {
        return Err(Error::unavailable(
            "there is no display: run Waypost in a logged-in desktop session",
        ));
    }
    Ok(all)
}

pub(crate) fn monitors() -> Result<Vec<Monitor>> {
    Ok(all()?.into_iter().map(|it| it.monitor).collect())
}

/// What the screen shows in `area`. `take` gives a part of one display.
pub(crate) fn capture(
    area: Rect,
    take: impl Fn(&Display, Rect) -> Result<RgbImage>,
) -> Result<Capture> {
    let displays = all()?;
    let monitors: Vec<_> = displays.iter().map(|it| it.monitor.clone()).collect();
    let area = layout::visible(area, &monitors)?;
    let bounds = monitors.iter().map(|it| it.bounds);
    layout::picture(area, layout::stitch(area, bounds, |place, part| take(&displays[place], part))?)
}
