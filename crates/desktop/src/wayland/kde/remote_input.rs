//! Sends input over the portal's socket, in the protocol of libei.

use std::os::unix::net::UnixStream;
use std::sync::{Arc, Mutex};

use reis::ei::{self, button::ButtonState, keyboard::KeyState};
use reis::event::{Connection, Device, DeviceCapability, EiEvent};
use rustix::time::{ClockId, clock_gettime};
use waypost_core::{Deadline, Result};

use super::portal::{Session, denied};
use crate::wayland::bus::Bus;
use crate::wayland::compositor::{Event, PATIENCE, failed, silent};
use crate::wayland::{POLL, locked};

/// What the protocol counts for one notch.
const NOTCH: i32 = 120;

#[derive(Default)]
struct Seat {
    connection: Option<Connection>,
    /// The devices that take input now.
    devices: Vec<Device>,
    has_ended: bool,
}

impl Seat {
    fn device(&self, capability: DeviceCapability) -> Option<&Device> {
        self.devices.iter().find(|device| device.has_capability(capability))
    }

    /// Queues `event` on the device that takes it, if there is one.
    fn queue(&self, event: Event) -> Option<&Device> {
        let is_key = matches!(event, Event::Key(..));
        let device = self.device(if is_key {
            DeviceCapability::Keyboard
        } else {
            DeviceCapability::PointerAbsolute
        })?;
        match event {
            Event::Move(to) => {
                device
                    .interface::<ei::PointerAbsolute>()?
                    .motion_absolute(to.x as f32, to.y as f32);
            }
            Event::Button(code, is_down) => {
                let state = if is_down { ButtonState::Press } else { ButtonState::Released };
                device.interface::<ei::Button>()?.button(code, state);
            }
            Event::Wheel(dx, dy) => {
                device.interface::<ei::Scroll>()?.scroll_discrete(dx * NOTCH, dy * NOTCH);
            }
            Event::Key(code, is_down) => {
                let state = if is_down { KeyState::Press } else { KeyState::Released };
                device.interface::<ei::Keyboard>()?.key(code, state);
            }
        }
        Some(device)
    }
}

/// Follows the compositor's devices until the socket closes.
fn listen(socket: UnixStream, seat: &Mutex<Seat>) -> Option<()> {
    use DeviceCapability::{Button, Keyboard, PointerAbsolute, Scroll};
    let context = ei::Context::new(socket).ok()?;
    let (connection, events) =
        context.handshake_blocking("Waypost", ei::handshake::ContextType::Sender).ok()?;
    locked(seat).connection = Some(connection.clone());
    for (sequence, event) in (1..).zip(events) {
        let devices = &mut locked(seat).devices;
        match event.ok()? {
            EiEvent::SeatAdded(it) => {
                it.seat.bind_capabilities(PointerAbsolute | Button | Scroll | Keyboard)
            }
            EiEvent::DeviceResumed(it) => {
                it.device.device().start_emulating(connection.serial(), sequence);
                devices.push(it.device);
            }
            EiEvent::DevicePaused(it) => devices.retain(|device| *device != it.device),
            EiEvent::DeviceRemoved(it) => devices.retain(|device| *device != it.device),
            EiEvent::Disconnected(_) => break,
            _ => {}
        }
        connection.flush().ok()?;
    }
    None
}

pub(super) struct RemoteInput {
    seat: Arc<Mutex<Seat>>,
    socket: UnixStream,
    _session: Bus,
}

impl RemoteInput {
    pub(super) fn connect(Session { bus, socket }: Session) -> Result<Self> {
        let input = Self { seat: Arc::default(), socket: socket.into(), _session: bus };
        let (seat, socket) = (input.seat.clone(), input.socket.try_clone().map_err(failed)?);
        let follow = move || {
            listen(socket, &seat);
            *locked(&seat) = Seat { has_ended: true, ..Seat::default() };
        };
        std::thread::Builder::new().spawn(follow).map_err(failed)?;
        Ok(input)
    }

    pub(super) fn send(&self, events: &[Event]) -> Result<()> {
        let deadline = Deadline::after(PATIENCE);
        let needed = [DeviceCapability::Keyboard, DeviceCapability::PointerAbsolute];
        loop {
            let seat = locked(&self.seat);
            if let Some(connection) = &seat.connection
                && needed.iter().all(|it| seat.device(*it).is_some())
            {
                let now = clock_gettime(ClockId::Monotonic);
                let time = (now.tv_sec * 1_000_000 + now.tv_nsec / 1000) as u64;
                for &event in events {
                    let device = seat.queue(event).ok_or_else(|| failed("it lacks a device"))?;
                    device.device().frame(connection.serial(), time);
                }
                return connection.flush().map_err(failed);
            } else if seat.has_ended {
                return Err(denied("was ended on the desktop"));
            } else if deadline.expired() {
                return Err(silent());
            }
            drop(seat);
            std::thread::sleep(POLL);
        }
    }
}

impl Drop for RemoteInput {
    fn drop(&mut self) {
        let _ = self.socket.shutdown(std::net::Shutdown::Both);
    }
}
