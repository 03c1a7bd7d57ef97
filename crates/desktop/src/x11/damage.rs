//! Logs what windows repaint, through the DAMAGE extension, and signals when windows come and go.
//!
//! The server gathers each window's damage in a region, and sends one event when that stops being
//! empty. A thread then moves the region into the log. A caller does the same before it reads the
//! log, so it never depends on how late the thread is.

use std::collections::HashMap;
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::Thread;
use std::time::Duration;

use tokio::time::Instant;
use waypost_core::{Rect, Repaint, Repaints, Result, Signal, Window};
use x11rb::connection::Connection;
use x11rb::protocol::Event;
use x11rb::protocol::damage::{ConnectionExt as _, ReportLevel};
use x11rb::protocol::xfixes::ConnectionExt as _;
use x11rb::protocol::xproto::{ChangeWindowAttributesAux, ConnectionExt as _, EventMask};
use x11rb::rust_connection::RustConnection;

use super::failed;

/// The thread's pause between rounds while calls are being made, and while none are. The second
/// keeps a window that plays a video from costing an idle process much.
const BUSY_PAUSE: Duration = Duration::from_millis(2);
const IDLE_PAUSE: Duration = Duration::from_millis(200);
/// Calls count as being made for this long after the log was read.
const BUSY_TIME: Duration = Duration::from_secs(2);
/// A window that nobody has asked about for this long is no longer watched.
const UNWANTED: Duration = Duration::from_secs(120);
/// The most repaints that are kept of one window. Beyond it, the older half become one.
const MOST_REPAINTS: usize = 128;

/// One window that is being watched.
struct Watched {
    damage: u32,
    /// In the window's own coordinates, oldest first.
    repaints: Vec<Repaint>,
    began: Instant,
    asked: Instant,
}

fn record(repaints: &mut Vec<Repaint>, new: Repaint) {
    repaints.retain(|old| old.area.share_inside(new.area) < 1.0);
    repaints.push(new);
    if repaints.len() > MOST_REPAINTS {
        let merge = |all: Repaint, it: Repaint| Repaint { area: all.area.union(it.area), ..it };
        let older = repaints.drain(..MOST_REPAINTS / 2).reduce(merge);
        repaints.splice(0..0, older);
    }
}

struct Log {
    conn: RustConnection,
    root: u32,
    /// The server's region into which a window's damage is moved, to be fetched.
    scratch: u32,
    windows: Mutex<HashMap<u32, Watched>>,
}

impl Log {
    fn windows(&self) -> MutexGuard<'_, HashMap<u32, Watched>> {
        self.windows.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn watch(&self, window: u32, now: Instant) -> Result<Watched> {
        let damage = self.conn.generate_id().map_err(failed)?;
        self.conn.damage_create(damage, window, ReportLevel::NON_EMPTY).map_err(failed)?;
        // A new damage object starts with all of its window.
        self.conn.damage_subtract(damage, x11rb::NONE, x11rb::NONE).map_err(failed)?;
        let titles = ChangeWindowAttributesAux::new().event_mask(EventMask::PROPERTY_CHANGE);
        self.conn.change_window_attributes(window, &titles).map_err(failed)?;
        Ok(Watched { damage, repaints: Vec::new(), began: now, asked: now })
    }

    /// Moves the damage of the windows for which `is_wanted` holds into their logs, and gives the
    /// time that it is logged under. It forgets windows that have closed or are unwanted.
    fn collect(
        &self,
        windows: &mut HashMap<u32, Watched>,
        is_wanted: impl Fn(u32) -> bool,
    ) -> Result<Instant> {
        let mut asked = Vec::new();
        for (&id, watched) in windows.iter().filter(|(id, _)| is_wanted(**id)) {
            let moved = self.conn.damage_subtract(watched.damage, x11rb::NONE, self.scratch);
            let region = self.conn.xfixes_fetch_region(self.scratch).map_err(failed)?;
            asked.push((id, moved.map_err(failed)?, region));
        }
        let mut fetched = Vec::new();
        for (id, moved, region) in asked {
            let region = region.reply().map_err(failed)?;
            fetched.push((id, moved.check().ok().map(|()| region.rectangles)));
        }
        let at = Instant::now();
        for (id, rectangles) in fetched {
            let (Some(watched), Some(rectangles)) = (windows.get_mut(&id), rectangles) else {
                windows.remove(&id);
                continue;
            };
            for it in rectangles {
                let area = Rect::new(it.x.into(), it.y.into(), it.width.into(), it.height.into());
                record(&mut watched.repaints, Repaint { area, at });
            }
        }
        for (id, watched) in windows.extract_if(|_, it| it.asked.elapsed() > UNWANTED) {
            let deaf = ChangeWindowAttributesAux::new().event_mask(EventMask::NO_EVENT);
            self.conn.change_window_attributes(id, &deaf).map_err(failed)?;
            self.conn.damage_destroy(watched.damage).map_err(failed)?;
        }
        Ok(at)
    }

    /// Handles events until the connection is closed.
    fn follow(&self, signal: &Signal) -> Result<()> {
        loop {
            let mut next = Some(self.conn.wait_for_event().map_err(failed)?);
            let (mut damaged, mut is_news) = (Vec::new(), false);
            while let Some(event) = next {
                match event {
                    Event::DamageNotify(it) => damaged.push(it.drawable),
                    Event::MapNotify(_)
                    | Event::UnmapNotify(_)
                    | Event::ConfigureNotify(_)
                    | Event::PropertyNotify(_) => is_news = true,
                    _ => {}
                }
                next = self.conn.poll_for_event().map_err(failed)?;
            }
            if !is_news && damaged.is_empty() {
                continue;
            }
            let mut windows = self.windows();
            self.collect(&mut windows, |id| damaged.contains(&id))?;
            let is_busy = windows.values().any(|it| it.asked.elapsed() < BUSY_TIME);
            drop(windows);
            signal.raise();
            std::thread::park_timeout(if is_busy { BUSY_PAUSE } else { IDLE_PAUSE });
        }
    }
}

/// The log, on a connection of its own, with the thread that fills it.
pub(super) struct DamageLog {
    log: Arc<Log>,
    thread: Thread,
}

impl DamageLog {
    pub(super) fn start(signal: Signal) -> Result<Self> {
        let (conn, number) = RustConnection::connect(None).map_err(failed)?;
        let root = conn.setup().roots.get(number).ok_or_else(|| failed("no such screen"))?.root;
        conn.xfixes_query_version(2, 0).map_err(failed)?.reply().map_err(failed)?;
        conn.damage_query_version(1, 1).map_err(failed)?.reply().map_err(failed)?;
        let scratch = conn.generate_id().map_err(failed)?;
        conn.xfixes_create_region(scratch, &[]).map_err(failed)?;
        let events = EventMask::SUBSTRUCTURE_NOTIFY | EventMask::PROPERTY_CHANGE;
        conn.change_window_attributes(root, &ChangeWindowAttributesAux::new().event_mask(events))
            .map_err(failed)?;
        let log = Arc::new(Log { conn, root, scratch, windows: Mutex::default() });
        let followed = log.clone();
        let thread = std::thread::Builder::new().name("damage".into());
        let thread = thread.spawn(move || followed.follow(&signal)).map_err(failed)?;
        Ok(Self { log, thread: thread.thread().clone() })
    }

    pub(super) fn since(&self, wanted: &[Window], since: Instant) -> Result<Repaints> {
        let Log { conn, root, .. } = &*self.log;
        let (mut windows, now) = (self.log.windows(), Instant::now());
        if windows.values().all(|it| it.asked.elapsed() >= BUSY_TIME) {
            self.thread.unpark();
        }
        let screen = conn.get_geometry(*root).map_err(failed)?;
        let mut origins = Vec::new();
        for id in wanted.iter().map(|window| window.id as u32) {
            match windows.get_mut(&id) {
                Some(watched) => watched.asked = now,
                None => drop(windows.insert(id, self.log.watch(id, now)?)),
            }
            origins.push(conn.translate_coordinates(id, *root, 0, 0).map_err(failed)?);
        }
        let is_wanted = |id| wanted.iter().any(|window| window.id == u64::from(id));
        let until = self.log.collect(&mut windows, is_wanted)?;
        let screen = screen.reply().map_err(failed)?;
        let screen = Rect::new(0, 0, screen.width.into(), screen.height.into());
        let (mut list, mut unseen, mut began) = (Vec::new(), Vec::new(), None);
        for (window, origin) in wanted.iter().zip(origins) {
            let (Some(watched), Ok(origin)) = (windows.get(&(window.id as u32)), origin.reply())
            else {
                // It has closed.
                list.push(Repaint { area: window.bounds, at: until });
                continue;
            };
            began = began.max(Some(watched.began));
            unseen.extend(window.bounds.without(screen));
            let on_screen = |it: &Repaint| Repaint {
                area: it.area.offset(origin.dst_x.into(), origin.dst_y.into()),
                at: it.at,
            };
            list.extend(watched.repaints.iter().filter(|it| it.at > since).map(on_screen));
        }
        Ok(Repaints { list, unseen, began: began.unwrap_or(until), until })
    }
}

impl Drop for DamageLog {
    /// Ends the thread's wait for an event.
    fn drop(&mut self) {
        if let Ok(socket) = self.log.conn.stream().as_fd().try_clone_to_owned() {
            let _ = UnixStream::from(socket).shutdown(std::net::Shutdown::Both);
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::layout::testing::config;

    proptest! {
        #![proptest_config(config())]

        #[test]
        fn a_full_log_loses_no_place_and_makes_none_older(
            corners in prop::collection::vec((0..900, 0..900, 1..40), 1..400)
        ) {
            let (start, mut log) = (Instant::now(), Vec::new());
            let repaint = |(ms, (x, y, size))| Repaint {
                area: Rect::new(x, y, size, size),
                at: start + Duration::from_millis(ms),
            };
            let all: Vec<_> = (0..).zip(corners).map(repaint).collect();
            all.iter().for_each(|&it| record(&mut log, it));
            prop_assert!(log.len() <= MOST_REPAINTS);
            for it in all {
                let holds = |kept: &Repaint| kept.at >= it.at && it.area.share_inside(kept.area) >= 1.0;
                prop_assert!(log.iter().any(holds));
            }
        }
    }
}
