//! Captures through wlr-screencopy, a monitor at a time, into a file that the compositor maps.

use std::fs::File;
use std::os::fd::AsFd;
use std::os::unix::fs::FileExt;

use image::RgbImage;
use image::imageops;
use wayland_client::protocol::wl_buffer::WlBuffer;
use wayland_client::protocol::wl_output::Transform;
use wayland_client::protocol::wl_shm::{Format, WlShm};
use wayland_client::protocol::wl_shm_pool::WlShmPool;
use wayland_client::{Proxy, WEnum, delegate_noop};
use wayland_protocols_wlr::screencopy::v1::client::zwlr_screencopy_frame_v1::{
    Event, Flags, ZwlrScreencopyFrameV1,
};
use wayland_protocols_wlr::screencopy::v1::client::zwlr_screencopy_manager_v1::ZwlrScreencopyManagerV1;
use waypost_core::{Error, Rect, Result};

use crate::layout;
use crate::wayland::client::{Client, Output, State, on_event};
use crate::wayland::compositor::failed;

/// What the compositor has said of the frame that is being taken.
#[derive(Clone, Copy, Default)]
pub(in crate::wayland) struct Frame {
    /// Its format, width, height and stride.
    shape: Option<(WEnum<Format>, u32, u32, u32)>,
    is_upside_down: bool,
    is_ready: Option<bool>,
}

on_event!(ZwlrScreencopyFrameV1, (), |state, event, ()| match event {
    Event::Buffer { format, width, height, stride } => {
        state.frame.shape = Some((format, width, height, stride));
    }
    Event::Flags { flags } => state.frame.is_upside_down = flags == WEnum::Value(Flags::YInvert),
    Event::Ready { .. } => state.frame.is_ready = Some(true),
    Event::Failed => state.frame.is_ready = Some(false),
    _ => {}
});
delegate_noop!(State: ZwlrScreencopyManagerV1);
delegate_noop!(State: WlShmPool);
delegate_noop!(State: ignore WlShm);
delegate_noop!(State: ignore WlBuffer);

/// How far the top eight bits of red, green and blue are from the low end of a 32-bit pixel.
fn shifts(format: WEnum<Format>) -> Option<(Format, [u32; 3])> {
    let format = format.into_result().ok()?;
    let shifts = match format {
        Format::Xrgb8888 | Format::Argb8888 => [16, 8, 0],
        Format::Xbgr8888 | Format::Abgr8888 => [0, 8, 16],
        Format::Xrgb2101010 | Format::Argb2101010 => [22, 12, 2],
        Format::Xbgr2101010 | Format::Abgr2101010 => [2, 12, 22],
        _ => return None,
    };
    Some((format, shifts))
}

/// The picture of a turned or mirrored monitor, as its user sees it.
fn upright(image: RgbImage, transform: Transform) -> RgbImage {
    let turned = match transform {
        Transform::_90 | Transform::Flipped90 => imageops::rotate90(&image),
        Transform::_180 | Transform::Flipped180 => imageops::rotate180(&image),
        Transform::_270 | Transform::Flipped270 => imageops::rotate270(&image),
        _ => image,
    };
    let is_mirrored = u32::from(transform) >= u32::from(Transform::Flipped);
    if is_mirrored { imageops::flip_horizontal(&turned) } else { turned }
}

pub(super) struct Screencopy {
    manager: ZwlrScreencopyManagerV1,
    shm: WlShm,
    file: File,
}

impl Screencopy {
    pub(super) fn new(client: &Client) -> Result<Self> {
        let file = rustix::fs::memfd_create("waypost", rustix::fs::MemfdFlags::CLOEXEC);
        Ok(Self {
            manager: client.bind(1)?,
            shm: client.bind(1)?,
            file: file.map_err(failed)?.into(),
        })
    }

    fn copy(&self, client: &Client, frame: &ZwlrScreencopyFrameV1) -> Result<RgbImage> {
        let refused = || Error::failed("the compositor gave no picture; the monitor may be off");
        let told = |it: &mut State| it.frame.shape.map(Some).or(it.frame.is_ready.map(|_| None));
        let (format, width, height, stride) = client.until(told)?.ok_or_else(refused)?;
        let unknown = || Error::unsupported(format!("a screen in {format:?} cannot be captured"));
        let (format, shifts) = shifts(format).ok_or_else(unknown)?;
        let size = i32::try_from(u64::from(stride) * u64::from(height)).map_err(failed)?;
        if size == 0 || stride / 4 < width {
            return Err(refused());
        }
        self.file.set_len(size as u64).map_err(failed)?;
        let pool = self.shm.create_pool(self.file.as_fd(), size, &client.handle, ());
        let [columns, rows, pitch] = [width, height, stride].map(|it| it as i32);
        let buffer = pool.create_buffer(0, columns, rows, pitch, format, &client.handle, ());
        frame.copy(&buffer);
        let done = client.until(|state| state.frame.is_ready.map(|_| state.frame));
        buffer.destroy();
        pool.destroy();
        let done = Some(done?).filter(|it| it.is_ready == Some(true)).ok_or_else(refused)?;
        let (mut bytes, mut image) = (vec![0; size as usize], RgbImage::new(width, height));
        self.file.read_exact_at(&mut bytes, 0).map_err(failed)?;
        for (from, to) in bytes.chunks(stride as usize).zip(image.chunks_mut(width as usize * 3)) {
            for (from, to) in from.as_chunks().0.iter().zip(to.as_chunks_mut().0) {
                *to = shifts.map(|shift| (u32::from_le_bytes(*from) >> shift) as u8);
            }
        }
        Ok(if done.is_upside_down { imageops::flip_vertical(&image) } else { image })
    }

    /// The picture of `part`, which counts from the corner of `output`.
    fn part(&self, client: &Client, output: &Output, part: Rect) -> Result<RgbImage> {
        client.sync(|state| state.frame = Frame::default())?;
        let Rect { x, y, width, height, .. } = part;
        let (proxy, handle) = (&output.proxy, &client.handle);
        let frame = self.manager.capture_output_region(0, proxy, x, y, width, height, handle, ());
        let image = self.copy(client, &frame);
        if frame.is_alive() {
            frame.destroy();
        }
        Ok(upright(image?, output.transform))
    }

    pub(super) fn capture(&self, client: &Client, area: Rect) -> Result<RgbImage> {
        let outputs = client.outputs()?;
        let bounds = outputs.iter().map(|it| it.monitor.bounds);
        layout::stitch(area, bounds, |place, part| self.part(client, &outputs[place], part))
    }
}
