//! Captures through MIT-SHM, so that the megabytes of a large picture need not cross the socket.

use std::fs::File;
use std::os::unix::fs::FileExt;

use waypost_core::Rect;
use x11rb::connection::Connection;
use x11rb::protocol::shm::{ConnectionExt as _, Seg};
use x11rb::protocol::xproto::ImageFormat;
use x11rb::rust_connection::RustConnection;

/// Memory that the server writes pixels to. It is read as a file, so nothing is mapped.
pub(super) struct Segment {
    id: Seg,
    size: usize,
    file: File,
}

/// What the server says of the pixels in a segment.
pub(super) struct Filled {
    pub visual: u32,
    pub depth: u8,
    pub size: usize,
}

impl Segment {
    /// `old` if it holds `size` bytes, or else a new one. `None` where the server cannot share memory.
    pub fn fitting(old: Option<Self>, conn: &RustConnection, size: usize) -> Option<Self> {
        match old {
            Some(old) if old.size >= size => return Some(old),
            Some(old) => drop(conn.shm_detach(old.id)),
            None => {}
        }
        // A descriptor does not cross a network connection, such as ssh's.
        std::env::var("DISPLAY").ok().filter(|name| name.starts_with(':'))?;
        let version = conn.shm_query_version().ok()?.reply().ok()?;
        if (version.major_version, version.minor_version) < (1, 2) {
            return None;
        }
        let id = conn.generate_id().ok()?;
        let made = conn.shm_create_segment(id, size.try_into().ok()?, false).ok()?.reply().ok()?;
        Some(Self { id, size, file: made.shm_fd.into() })
    }

    /// Has the server write `part` of the window into it.
    pub fn fill(&self, conn: &RustConnection, window: u32, part: Rect) -> Option<Filled> {
        let (x, y, width, height) =
            (part.x as i16, part.y as i16, part.width as u16, part.height as u16);
        let asked = conn.shm_get_image(
            window,
            x,
            y,
            width,
            height,
            !0,
            ImageFormat::Z_PIXMAP.into(),
            self.id,
            0,
        );
        let reply = asked.ok()?.reply().ok()?;
        Some(Filled { visual: reply.visual, depth: reply.depth, size: reply.size as usize })
    }

    pub fn read(&self, offset: usize, into: &mut [u8]) -> std::io::Result<()> {
        self.file.read_exact_at(into, offset as u64)
    }
}
