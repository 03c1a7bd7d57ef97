//! GNOME: everything goes through Waypost's Shell extension, `extension.js`.

pub(super) mod install;

use std::sync::Arc;

use image::{ImageFormat, RgbImage};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use wayland_client::protocol::wl_seat::WlSeat;
use waypost_core::{Error, Fill, Overlay, Point, Rect, Result, WindowId};
use xkeysym::Keysym;

use super::bus::{Bus, Interface};
use super::client::Client;
use super::compositor::{Command, Compositor, Event, Listed, failed};
use super::consent::denied;
use super::keymap::{Cache, Strokes};

const SHELL: Interface = ("org.gnome.Shell", "/org/waypost/Shell", "org.waypost.Shell");
/// As in `extension.js`.
const PROTOCOL: u32 = 1;
const LOG_IN_AGAIN: &str = ", then log out and in again";

#[derive(Deserialize)]
struct Status {
    protocol: u32,
    pointer: Point,
    group: u32,
    caps_lock: bool,
}

#[derive(Deserialize)]
struct Stack {
    windows: Vec<Listed>,
    top: Option<WindowId>,
}

/// Tells the extension's own failure from its absence.
fn explained(error: zbus::Error) -> Error {
    match &error {
        zbus::Error::MethodError(name, ..) if name.contains("DBus.Error.Unknown") => denied(
            "Waypost's GNOME Shell extension is not running. Unless the screen is locked",
            LOG_IN_AGAIN,
        ),
        _ => failed(error),
    }
}

fn ask<T: DeserializeOwned>(bus: &Bus, request: &Value) -> Result<T> {
    let answer: String = bus.try_call(SHELL, "Ask", request.to_string())?.map_err(explained)?;
    serde_json::from_str(&answer).map_err(failed)
}

pub(super) struct Gnome {
    client: Arc<Client>,
    bus: Bus,
    keymap: Cache,
}

impl Gnome {
    pub(super) fn connect(client: Arc<Client>) -> Result<Self> {
        let bus = Bus::connect()?;
        bus.owner(SHELL.0, client.pid)?;
        // Its keyboard tells the keymap.
        client.bind::<WlSeat>(1)?;
        let gnome = Self { client, bus, keymap: Cache::default() };
        if gnome.status()?.protocol != PROTOCOL {
            return Err(denied("the GNOME Shell extension is another Waypost's", LOG_IN_AGAIN));
        }
        Ok(gnome)
    }

    fn status(&self) -> Result<Status> {
        ask(&self.bus, &json!({ "op": "status" }))
    }
}

impl Compositor for Gnome {
    fn routes(&self) -> [&'static str; 3] {
        ["the Shell extension", "the Shell extension", "the Shell extension; the pointer moves"]
    }

    fn windows(&self) -> Result<Vec<Listed>> {
        Ok(ask::<Stack>(&self.bus, &json!({ "op": "windows" }))?.windows)
    }

    fn hit(&self, point: Point) -> Result<(Vec<Listed>, Option<WindowId>)> {
        let Stack { windows, top } = ask(&self.bus, &json!({ "op": "windows", "at": point }))?;
        Ok((windows, top))
    }

    fn command(&self, window: WindowId, command: Command) -> Result<()> {
        ask::<Status>(&self.bus, &command.request(window)).map(drop)
    }

    fn capture(&self, area: Rect) -> Result<RgbImage> {
        let area = vec![area.x, area.y, area.width, area.height];
        let png: serde_bytes::ByteBuf =
            self.bus.try_call(SHELL, "Capture", area)?.map_err(explained)?;
        Ok(image::load_from_memory_with_format(&png, ImageFormat::Png).map_err(failed)?.into_rgb8())
    }

    fn pointer(&self) -> Result<Option<Point>> {
        Ok(Some(self.status()?.pointer))
    }

    fn strokes(&self, _: &[Keysym]) -> Result<Strokes> {
        let Status { group, caps_lock, .. } = self.status()?;
        self.keymap.strokes(&self.client, group, caps_lock)
    }

    fn send(&self, events: &[Event]) -> Result<()> {
        ask::<Status>(&self.bus, &json!({ "op": "input", "events": events })).map(drop)
    }

    fn overlay(&self, fills: &[Fill]) -> Result<Overlay> {
        // The drawing goes with this connection.
        let own = Bus::connect()?;
        ask::<Status>(&own, &json!({ "op": "overlay", "fills": fills }))?;
        Ok(Box::new(own))
    }
}
