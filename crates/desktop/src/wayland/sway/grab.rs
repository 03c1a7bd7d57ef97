//! Tells whether a menu is open, which sway does not list.
//!
//! An open menu holds the pointer for its app. So a clear layer is laid over every monitor for an
//! instant: if the pointer does not enter it, a menu has it.

use std::os::fd::AsFd;

use wayland_client::protocol::wl_compositor::WlCompositor;
use wayland_client::protocol::wl_pointer::{self, WlPointer};
use wayland_client::protocol::wl_seat::WlSeat;
use wayland_client::protocol::wl_shm::{Format, WlShm};
use wayland_client::protocol::wl_surface::WlSurface;
use wayland_client::{Proxy, delegate_noop};
use wayland_protocols::wp::viewporter::client::wp_viewport::WpViewport;
use wayland_protocols::wp::viewporter::client::wp_viewporter::WpViewporter;
use wayland_protocols_wlr::layer_shell::v1::client::zwlr_layer_shell_v1::{
    Layer, ZwlrLayerShellV1,
};
use wayland_protocols_wlr::layer_shell::v1::client::zwlr_layer_surface_v1::{
    self, Anchor, ZwlrLayerSurfaceV1,
};
use waypost_core::Result;

use crate::wayland::client::{Client, Output, State, on_event};
use crate::wayland::compositor::failed;

/// With this exclusive zone a layer lies over panels too.
const OVER_PANELS: i32 = -1;
const BYTES_IN_PIXEL: i32 = 4;

/// What the compositor has said of the layers.
#[derive(Default)]
pub(in crate::wayland) struct Heard {
    /// The serial with which each must be acknowledged.
    configured: Vec<(ZwlrLayerSurfaceV1, u32)>,
    has_pointer: bool,
}

delegate_noop!(State: WlCompositor);
delegate_noop!(State: WpViewporter);
delegate_noop!(State: WpViewport);
delegate_noop!(State: ZwlrLayerShellV1);
delegate_noop!(State: ignore WlSurface);
on_event!(WlPointer, (), |state, event, ()| {
    state.layers.has_pointer |= matches!(event, wl_pointer::Event::Enter { .. });
});

impl wayland_client::Dispatch<ZwlrLayerSurfaceV1, ()> for State {
    fn event(
        state: &mut Self,
        layer: &ZwlrLayerSurfaceV1,
        event: zwlr_layer_surface_v1::Event,
        (): &(),
        _: &wayland_client::Connection,
        _: &wayland_client::QueueHandle<Self>,
    ) {
        if let zwlr_layer_surface_v1::Event::Configure { serial, .. } = event {
            state.layers.configured.push((layer.clone(), serial));
        }
    }
}

pub(super) struct GrabProbe {
    compositor: WlCompositor,
    shell: ZwlrLayerShellV1,
    viewporter: WpViewporter,
    seat: WlSeat,
    shm: WlShm,
}

impl GrabProbe {
    pub(super) fn new(client: &Client) -> Result<Self> {
        Ok(Self {
            compositor: client.bind(1)?,
            shell: client.bind(1)?,
            viewporter: client.bind(1)?,
            seat: client.bind(3)?,
            shm: client.bind(1)?,
        })
    }

    /// A layer of the monitor's size, which shows once it has a buffer.
    fn layer(&self, client: &Client, on: &Output) -> (WlSurface, WpViewport, ZwlrLayerSurfaceV1) {
        let (handle, bounds, name) = (&client.handle, on.monitor.bounds, "waypost".into());
        let surface = self.compositor.create_surface(handle, ());
        let viewport = self.viewporter.get_viewport(&surface, handle, ());
        let layer = self.shell.get_layer_surface(
            &surface,
            Some(&on.proxy),
            Layer::Overlay,
            name,
            handle,
            (),
        );
        layer.set_anchor(Anchor::all());
        layer.set_exclusive_zone(OVER_PANELS);
        viewport.set_destination(bounds.width, bounds.height);
        surface.commit();
        (surface, viewport, layer)
    }

    /// Whether a menu holds the pointer. The seat must have one.
    pub(super) fn is_grabbed(&self, client: &Client) -> Result<bool> {
        let (handle, outputs) = (&client.handle, client.outputs()?);
        let file = rustix::fs::memfd_create("waypost", rustix::fs::MemfdFlags::CLOEXEC);
        let file = std::fs::File::from(file.map_err(failed)?);
        file.set_len(BYTES_IN_PIXEL as u64).map_err(failed)?;
        let pool = self.shm.create_pool(file.as_fd(), BYTES_IN_PIXEL, handle, ());
        let clear = pool.create_buffer(0, 1, 1, BYTES_IN_PIXEL, Format::Argb8888, handle, ());
        let pointer = self.seat.get_pointer(handle, ());
        let layers: Vec<_> = outputs.iter().map(|output| self.layer(client, output)).collect();
        let configured = client.sync(|state| std::mem::take(&mut state.layers).configured)?;
        for (surface, _, layer) in &layers {
            if let Some((_, serial)) = configured.iter().rfind(|it| it.0.id() == layer.id()) {
                layer.ack_configure(*serial);
                surface.attach(Some(&clear), 0, 0);
                surface.commit();
            }
        }
        let has_pointer = client.sync(|state| state.layers.has_pointer)?;
        for (surface, viewport, layer) in layers {
            layer.destroy();
            viewport.destroy();
            surface.destroy();
        }
        pointer.release();
        clear.destroy();
        pool.destroy();
        client.sync(|_| !has_pointer)
    }
}
