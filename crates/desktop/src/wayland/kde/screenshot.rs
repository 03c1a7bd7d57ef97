//! Captures through KWin's ScreenShot2, which writes raw pixels into a pipe.

use std::collections::HashMap;
use std::io::Read;
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;

use image::RgbImage;
use waypost_core::{Error, Rect, Result};
use zbus::zvariant::{self, OwnedValue, Value};

use crate::layout;
use crate::wayland::bus::{Bus, Interface};
use crate::wayland::compositor::{PATIENCE, failed};

const SCREENSHOT: Interface =
    (super::KWIN, "/org/kde/KWin/ScreenShot2", "org.kde.KWin.ScreenShot2");
/// Qt's formats whose bytes are blue, green, red and one more.
const BGRX: std::ops::RangeInclusive<u32> = 4..=6;

fn explained(error: zbus::Error) -> Error {
    match &error {
        zbus::Error::MethodError(name, ..) if name.ends_with("NoAuthorized") => {
            super::grant::missing("capture the screen")
        }
        zbus::Error::MethodError(name, ..) if name.contains("DBus.Error.Unknown") => {
            Error::unsupported(
                "KWin captures only when it draws with OpenGL, which it does not here",
            )
        }
        _ => failed(error),
    }
}

pub(super) fn take(bus: &Bus, area: Rect) -> Result<RgbImage> {
    // Unlike a pipe, a socket can time out.
    let (mut reader, writer) = UnixStream::pair().map_err(failed)?;
    reader.set_read_timeout(Some(PATIENCE)).map_err(failed)?;
    let options = HashMap::from([("native-resolution", Value::Bool(true))]);
    let pipe = zvariant::OwnedFd::from(OwnedFd::from(writer));
    let request = (area.x, area.y, area.width as u32, area.height as u32, options, pipe);
    let told: HashMap<String, OwnedValue> =
        bus.try_call(SCREENSHOT, "CaptureArea", request)?.map_err(explained)?;
    let [width, height, stride, format] = ["width", "height", "stride", "format"]
        .map(|key| told.get(key).and_then(|it| u32::try_from(it).ok()).unwrap_or(0));
    if !BGRX.contains(&format) || stride / 4 != width {
        return Err(Error::unsupported(format!("KWin gave a picture in Qt's format {format}")));
    }
    let mut bytes = vec![0; stride as usize * height as usize];
    reader.read_exact(&mut bytes).map_err(failed)?;
    Ok(layout::from_bgrx(width, height, &bytes))
}
