//! The connection to the compositor's own socket: its globals, monitors and keyboard.

use std::fs::File;
use std::os::unix::fs::FileExt;
use std::os::unix::net::UnixStream;
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use wayland_client::backend::WaylandError;
use wayland_client::protocol::wl_callback::WlCallback;
use wayland_client::protocol::wl_keyboard::{self, WlKeyboard};
use wayland_client::protocol::wl_output::{self, Transform, WlOutput};
use wayland_client::protocol::wl_registry::{self, WlRegistry};
use wayland_client::protocol::wl_seat::{self, Capability, WlSeat};
use wayland_client::{Connection, Dispatch, EventQueue, Proxy, QueueHandle, WEnum, delegate_noop};
use wayland_protocols::xdg::xdg_output::zv1::client::zxdg_output_manager_v1::ZxdgOutputManagerV1;
use wayland_protocols::xdg::xdg_output::zv1::client::zxdg_output_v1::{self, ZxdgOutputV1};
use waypost_core::{Deadline, Error, Monitor, Rect, Result};

use super::compositor::{PATIENCE, failed, silent};
use super::locked;

/// No real keymap is a tenth as long.
const MAX_KEYMAP_BYTES: u32 = 4 << 20;

struct Global {
    name: u32,
    interface: String,
    version: u32,
}

#[derive(Clone)]
pub(super) struct Output {
    global: u32,
    pub(super) proxy: WlOutput,
    pub(super) monitor: Monitor,
    pub(super) transform: Transform,
    /// The pixels along its longer side.
    pixels: i32,
}

impl Output {
    /// Its pixels for each of the screen's units.
    pub(super) fn density(&self) -> f64 {
        let Rect { width, height, .. } = self.monitor.bounds;
        (f64::from(self.pixels) / f64::from(width.max(height).max(1))).max(1.0)
    }
}

/// What the compositor's events have said.
#[derive(Default)]
pub(super) struct State {
    globals: Vec<Global>,
    outputs: Vec<Output>,
    /// How many round trips have ended.
    answered: u64,
    keyboard: Option<WlKeyboard>,
    pub(super) has_pointer: bool,
    pub(super) has_keyboard: bool,
    pub(super) keymap: Option<Vec<u8>>,
    pub(super) has_caps_lock: bool,
    pub(super) offer: Option<Box<dyn super::data_control::Offer>>,
    pub(super) frame: super::sway::Frame,
    pub(super) layers: super::sway::Heard,
}

pub(super) struct Client {
    conn: Connection,
    registry: WlRegistry,
    pub(super) handle: QueueHandle<State>,
    events: Mutex<(EventQueue<State>, State)>,
    /// The process that made the socket, unless that is outside this one's namespace.
    pub(super) pid: Option<u32>,
}

/// The process at the other end of `socket`.
pub(super) fn peer(socket: &UnixStream) -> Option<u32> {
    let pid = rustix::net::sockopt::socket_peercred(socket).ok()?.pid;
    pid.as_raw_pid().try_into().ok()
}

/// The socket that `WAYLAND_DISPLAY` names.
pub(super) fn socket() -> Option<PathBuf> {
    let name = std::env::var_os("WAYLAND_DISPLAY").filter(|name| !name.is_empty())?;
    Some(dirs::runtime_dir().unwrap_or_default().join(name))
}

/// The text of a keymap that a compositor has sent as a file.
pub(super) fn read_keymap(file: &File, size: u32) -> Option<Vec<u8>> {
    let mut text = vec![0; size.min(MAX_KEYMAP_BYTES) as usize];
    file.read_exact_at(&mut text, 0).ok()?;
    text.retain(|&byte| byte != 0);
    Some(text)
}

impl Client {
    pub(super) fn connect() -> Result<Self> {
        let path = socket().unwrap_or_default();
        let stream = UnixStream::connect(&path).map_err(|error| {
            Error::unavailable(format!(
                "no compositor is running at {}, which WAYLAND_DISPLAY names: {error}",
                path.display()
            ))
        })?;
        let (pid, conn) = (peer(&stream), Connection::from_socket(stream).map_err(failed)?);
        let queue = conn.new_event_queue();
        let handle = queue.handle();
        let registry = conn.display().get_registry(&handle, ());
        let client =
            Self { conn, registry, handle, events: Mutex::new((queue, State::default())), pid };
        client.sync(|_| ())?;
        Ok(client)
    }

    /// Handles events until `pick` finds what it wants in them.
    pub(super) fn until<T>(&self, mut pick: impl FnMut(&mut State) -> Option<T>) -> Result<T> {
        let deadline = Deadline::after(PATIENCE);
        let mut events: MutexGuard<_> = locked(&self.events);
        let (queue, state) = &mut *events;
        loop {
            queue.dispatch_pending(state).map_err(failed)?;
            if let Some(found) = pick(state) {
                return Ok(found);
            } else if deadline.expired() {
                return Err(silent());
            }
            queue.flush().map_err(failed)?;
            let Some(reading) = queue.prepare_read() else { continue };
            let wait = Timespec::try_from(deadline.remaining()).unwrap_or_default();
            // After an interrupted or empty wait, the read below finds nothing.
            let _ = poll(&mut [PollFd::new(&reading.connection_fd(), PollFlags::IN)], Some(&wait));
            match reading.read() {
                Err(WaylandError::Io(it)) if it.kind() == std::io::ErrorKind::WouldBlock => {}
                read => drop(read.map_err(failed)?),
            }
        }
    }

    /// Waits until the compositor has handled every request so far, and then looks at the state.
    pub(super) fn sync<T>(&self, mut look: impl FnMut(&mut State) -> T) -> Result<T> {
        let mut awaited = None;
        self.until(|state| {
            let number = *awaited.get_or_insert_with(|| {
                self.conn.display().sync(&self.handle, ());
                state.answered + 1
            });
            (state.answered >= number).then(|| look(state))
        })
    }

    fn global(&self, interface: &str) -> Option<(u32, u32)> {
        let events = locked(&self.events);
        let found = events.1.globals.iter().find(|it| it.interface == interface);
        found.map(|it| (it.name, it.version))
    }

    pub(super) fn offers(&self, interface: &str) -> bool {
        self.global(interface).is_some()
    }

    /// The global of this type, at `version` or the highest below it.
    pub(super) fn bind<I: Proxy + 'static>(&self, version: u32) -> Result<I>
    where
        State: Dispatch<I, ()>,
    {
        let interface = I::interface().name;
        let (name, offered) = self
            .global(interface)
            .ok_or_else(|| Error::unsupported(format!("the compositor lacks {interface}")))?;
        Ok(self.registry.bind(name, version.min(offered), &self.handle, ()))
    }

    /// The monitors as they were last told of, which costs no round trip after the first time.
    pub(super) fn known_outputs(&self) -> Vec<Output> {
        let known = locked(&self.events).1.outputs.clone();
        if known.is_empty() { self.outputs().unwrap_or_default() } else { known }
    }

    /// The monitors as they are now.
    pub(super) fn outputs(&self) -> Result<Vec<Output>> {
        let new = self.sync(|state| {
            let is_new = |it: &&Global| {
                it.interface == WlOutput::interface().name
                    && state.outputs.iter().all(|known| known.global != it.name)
            };
            let new: Vec<_> =
                state.globals.iter().filter(is_new).map(|it| (it.name, it.version)).collect();
            let bind = |(global, version): (u32, u32)| Output {
                global,
                proxy: self.registry.bind(global, version.min(2), &self.handle, global),
                monitor: Monitor::default(),
                transform: Transform::Normal,
                pixels: 0,
            };
            let new: Vec<_> = new.into_iter().map(bind).collect();
            state.outputs.extend(new.clone());
            new
        })?;
        if !new.is_empty() {
            let manager: ZxdgOutputManagerV1 = self.bind(2)?;
            for output in new {
                manager.get_xdg_output(&output.proxy, &self.handle, output.global);
            }
        }
        let mut outputs = self.sync(|state| state.outputs.clone())?;
        outputs.retain(|it| !it.monitor.bounds.is_empty());
        Ok(outputs)
    }
}

impl Dispatch<WlRegistry, ()> for State {
    fn event(
        state: &mut Self,
        _: &WlRegistry,
        event: wl_registry::Event,
        (): &(),
        _: &Connection,
        _: &QueueHandle<Self>,
    ) {
        match event {
            wl_registry::Event::Global { name, interface, version } => {
                state.globals.push(Global { name, interface, version });
            }
            wl_registry::Event::GlobalRemove { name } => {
                state.globals.retain(|it| it.name != name);
                state.outputs.retain(|it| it.global != name);
            }
            _ => {}
        }
    }
}

/// Handles the events of one interface, whose objects carry this type of data.
macro_rules! on_event {
    ($proxy:ty, $data:ty, |$state:ident, $event:pat_param, $tag:pat_param| $body:expr) => {
        impl wayland_client::Dispatch<$proxy, $data> for $crate::wayland::client::State {
            fn event(
                $state: &mut Self,
                _: &$proxy,
                $event: <$proxy as wayland_client::Proxy>::Event,
                $tag: &$data,
                _: &wayland_client::Connection,
                _: &wayland_client::QueueHandle<Self>,
            ) {
                $body
            }
        }
    };
}
pub(super) use on_event;

on_event!(WlCallback, (), |state, _, ()| state.answered += 1);

on_event!(WlOutput, u32, |state, event, global| {
    let Some(output) = state.outputs.iter_mut().find(|it| it.global == *global) else { return };
    match event {
        wl_output::Event::Geometry { transform: WEnum::Value(it), .. } => output.transform = it,
        wl_output::Event::Mode { flags: WEnum::Value(flags), width, height, .. }
            if flags.contains(wl_output::Mode::Current) =>
        {
            output.pixels = width.max(height);
        }
        _ => {}
    }
});

on_event!(ZxdgOutputV1, u32, |state, event, global| {
    let Some(output) = state.outputs.iter_mut().find(|it| it.global == *global) else { return };
    let (old, monitor) = (output.monitor.bounds, &mut output.monitor);
    match event {
        zxdg_output_v1::Event::LogicalPosition { x, y } => {
            monitor.bounds = Rect::new(x, y, old.width, old.height);
        }
        zxdg_output_v1::Event::LogicalSize { width, height } => {
            monitor.bounds = Rect::new(old.x, old.y, width, height);
        }
        zxdg_output_v1::Event::Name { name } => monitor.name = name,
        _ => {}
    }
});

on_event!(WlKeyboard, (), |state, event, ()| {
    if let wl_keyboard::Event::Keymap { fd, size, .. } = event {
        state.keymap = read_keymap(&fd.into(), size);
    }
});

impl Dispatch<WlSeat, ()> for State {
    fn event(
        state: &mut Self,
        seat: &WlSeat,
        event: wl_seat::Event,
        (): &(),
        _: &Connection,
        handle: &QueueHandle<Self>,
    ) {
        if let wl_seat::Event::Capabilities { capabilities: WEnum::Value(has) } = event {
            state.has_pointer = has.contains(Capability::Pointer);
            state.has_keyboard = has.contains(Capability::Keyboard);
            let known = state.keyboard.take();
            state.keyboard =
                state.has_keyboard.then(|| known.unwrap_or_else(|| seat.get_keyboard(handle, ())));
        }
    }
}

delegate_noop!(State: ZxdgOutputManagerV1);
