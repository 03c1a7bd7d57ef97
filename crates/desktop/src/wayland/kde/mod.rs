//! KDE Plasma: windows by a KWin script and capture by ScreenShot2. Input goes through the
//! RemoteDesktop portal or, on Plasma 5, through KWin's fake input.

pub(super) mod grant;
pub(super) mod portal;
mod remote_input;
mod screenshot;
mod script;

use std::sync::{Arc, Mutex};

use image::RgbImage;
use serde_json::{Value, json};
use wayland_client::delegate_noop;
use wayland_client::protocol::wl_seat::WlSeat;
use wayland_protocols_plasma::fake_input::client::org_kde_kwin_fake_input::OrgKdeKwinFakeInput;
use wayland_protocols_plasma::keystate::client::org_kde_kwin_keystate::{self, OrgKdeKwinKeystate};
use waypost_core::{Deadline, Point, Rect, Result, WindowId};
use xkeysym::Keysym;

use super::bus::{Bus, Interface};
use super::client::{Client, State, on_event};
use super::compositor::{Command, Compositor, Event, Listed};
use super::keymap::{Cache, Strokes};
use super::locked;
use remote_input::RemoteInput;
use script::{Answer, Script};

const KWIN: &str = "org.kde.KWin";
const LAYOUTS: Interface = (KWIN, "/Layouts", "org.kde.KeyboardLayouts");
/// What a mouse reports for one notch.
const NOTCH: f64 = 15.0;

delegate_noop!(State: OrgKdeKwinFakeInput);
on_event!(OrgKdeKwinKeystate, (), |state, event, ()| {
    if let org_kde_kwin_keystate::Event::StateChanged { key: 0, state: caps_lock } = event {
        state.has_caps_lock = caps_lock != 0;
    }
});

pub(super) struct Kde {
    client: Arc<Client>,
    bus: Bus,
    script: Mutex<Script>,
    keymap: Cache,
    /// KWin offers these two only to a program that set-up has granted them to.
    key_states: Option<OrgKdeKwinKeystate>,
    fake_input: Option<OrgKdeKwinFakeInput>,
    remote_input: Mutex<Option<RemoteInput>>,
}

impl Kde {
    pub(super) fn connect(client: Arc<Client>) -> Result<Self> {
        let bus = Bus::connect()?;
        let script = Script::new(&bus, bus.owner(KWIN, client.pid)?)?.into();
        // Its keyboard tells the keymap.
        client.bind::<WlSeat>(1)?;
        let fake_input = client.bind::<OrgKdeKwinFakeInput>(4).ok();
        if let Some(input) = &fake_input {
            input.authenticate("Waypost".into(), "It clicks and types for you".into());
        }
        let (key_states, keymap) = (client.bind(1).ok(), Cache::default());
        Ok(Self { client, bus, script, keymap, key_states, fake_input, remote_input: None.into() })
    }

    fn ask(&self, request: &Value) -> Result<Answer> {
        locked(&self.script).ask(request)
    }

    fn status(&self) -> Result<Answer> {
        self.ask(&json!({ "op": "status" }))
    }

    fn fake(&self, input: &OrgKdeKwinFakeInput, events: &[Event]) -> Result<()> {
        for event in events {
            match *event {
                Event::Move(to) => input.pointer_motion_absolute(to.x.into(), to.y.into()),
                Event::Button(code, is_down) => input.button(code, is_down.into()),
                Event::Wheel(dx, dy) => input.axis((dx != 0).into(), f64::from(dx + dy) * NOTCH),
                Event::Key(code, is_down) => input.keyboard_key(code, is_down.into()),
            }
        }
        self.client.sync(|_| ())
    }
}

impl Compositor for Kde {
    fn routes(&self) -> [&'static str; 3] {
        let input = match self.fake_input {
            Some(_) => "KWin's fake input; the pointer moves",
            None => "the RemoteDesktop portal; the pointer moves",
        };
        ["a KWin script", "KWin's ScreenShot2", input]
    }

    fn windows(&self) -> Result<Vec<Listed>> {
        Ok(self.ask(&json!({ "op": "windows" }))?.windows)
    }

    fn command(&self, window: WindowId, command: Command) -> Result<()> {
        self.ask(&command.request(window)).map(drop)
    }

    fn capture(&self, area: Rect) -> Result<RgbImage> {
        screenshot::take(&self.bus, area)
    }

    fn pointer(&self) -> Result<Option<Point>> {
        Ok(Some(self.status()?.pointer))
    }

    fn strokes(&self, _: &[Keysym]) -> Result<Strokes> {
        // With one layout there is no such object.
        let group = self.bus.try_call(LAYOUTS, "getLayout", ())?.unwrap_or(0);
        self.key_states.as_ref().ok_or_else(|| grant::missing("use the keyboard"))?.fetchStates();
        let has_caps_lock = self.client.sync(|state| state.has_caps_lock)?;
        self.keymap.strokes(&self.client, group, has_caps_lock)
    }

    fn send(&self, events: &[Event]) -> Result<()> {
        if let Some(input) = &self.fake_input {
            return self.fake(input, events);
        }
        let mut kept = locked(&self.remote_input);
        let input = match kept.take() {
            Some(input) => input,
            None if self.status()?.is_kwin_6 => RemoteInput::connect(portal::restore()?)?,
            None => return Err(grant::missing("send input")),
        };
        kept.insert(input).send(events)
    }

    fn prompt(&self, deadline: Deadline) -> Result<()> {
        if self.fake_input.is_none() && self.status()?.is_kwin_6 {
            *locked(&self.remote_input) = Some(RemoteInput::connect(portal::ask(deadline)?)?);
        }
        Ok(())
    }
}
