//! sway and its forks: windows by IPC, capture by screencopy, and input by virtual devices.

mod devices;
mod grab;
mod ipc;
mod screencopy;

use std::sync::{Arc, Mutex};

use image::RgbImage;
use waypost_core::{Point, Rect, Result, WindowId};
use xkeysym::Keysym;

use super::client::Client;
use super::compositor::{Command, Compositor, Event, Listed};
use super::keymap::Strokes;
use super::locked;
use devices::Devices;
use grab::GrabProbe;
pub(super) use grab::Heard;
pub(super) use ipc::Ipc;
pub(super) use screencopy::Frame;
use screencopy::Screencopy;

pub(super) struct Sway {
    client: Arc<Client>,
    ipc: Mutex<Ipc>,
    screencopy: Mutex<Screencopy>,
    probe: Mutex<GrabProbe>,
    /// Made for the first input, since a new keyboard is news to every app.
    devices: Mutex<Option<Devices>>,
}

impl Sway {
    pub(super) fn connect(client: Arc<Client>) -> Result<Self> {
        Ok(Self {
            ipc: Ipc::connect(&client)?.into(),
            screencopy: Screencopy::new(&client)?.into(),
            probe: GrabProbe::new(&client)?.into(),
            devices: Mutex::default(),
            client,
        })
    }

    fn with_devices<T>(&self, work: impl FnOnce(&mut Devices) -> Result<T>) -> Result<T> {
        let mut kept = locked(&self.devices);
        let devices = kept.take().map_or_else(|| Devices::new(self.client.clone()), Ok)?;
        work(kept.insert(devices))
    }
}

impl Compositor for Sway {
    fn routes(&self) -> [&'static str; 3] {
        ["sway's IPC", "screencopy", "a virtual pointer and keyboard"]
    }

    fn windows(&self) -> Result<Vec<Listed>> {
        locked(&self.ipc).windows()
    }

    fn lists_popups(&self) -> bool {
        false
    }

    fn has_unlisted_menu(&self) -> Result<bool> {
        self.with_devices(|_| locked(&self.probe).is_grabbed(&self.client))
    }

    fn command(&self, window: WindowId, command: Command) -> Result<()> {
        locked(&self.ipc).command(window, command)
    }

    fn capture(&self, area: Rect) -> Result<RgbImage> {
        locked(&self.screencopy).capture(&self.client, area)
    }

    fn pointer(&self) -> Result<Option<Point>> {
        Ok(None)
    }

    fn lends_keys(&self) -> bool {
        true
    }

    fn strokes(&self, wanted: &[Keysym]) -> Result<Strokes> {
        self.with_devices(|devices| devices.strokes(wanted))
    }

    fn send(&self, events: &[Event]) -> Result<()> {
        self.with_devices(|devices| devices.send(events))
    }
}
