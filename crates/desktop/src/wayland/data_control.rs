//! The data-control protocol, by which sway and KWin let a program without a window read and own
//! the clipboard. It has two names, `wlr` and `ext`, with the same messages.

use std::fs::File;
use std::io::Write;
use std::os::fd::{BorrowedFd, OwnedFd};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use wayland_client::protocol::wl_seat::WlSeat;
use wayland_client::{
    Connection, Dispatch, Proxy, QueueHandle, delegate_noop, event_created_child,
};
use wayland_protocols::ext::data_control::v1::client as ext;
use wayland_protocols_wlr::data_control::v1::client as wlr;
use waypost_core::Result;

use super::client::{Client, State, on_event};
use super::clipboard::Format;
use super::locked;

/// What the clipboard holds now.
pub(super) trait Offer: Send {
    /// Its MIME types.
    fn names(&self) -> Vec<String>;

    /// Has its owner write one format to `pipe`.
    fn send_to(&self, name: String, pipe: BorrowedFd);
}

/// What this process has put on the clipboard.
#[derive(Default)]
pub(super) struct Source {
    pub(super) formats: Vec<Format>,
    pub(super) fetched: AtomicUsize,
    /// Whether something else has been copied since.
    pub(super) is_replaced: AtomicBool,
}

impl Source {
    /// Writes a format on a thread of its own, since the app may be slow to read it.
    fn answer(self: &Arc<Self>, name: String, pipe: OwnedFd) {
        let source = self.clone();
        let _ = std::thread::Builder::new().spawn(move || {
            let data = &source.formats.iter().find(|it| it.0 == name)?.1;
            // The reader may have made its end of the pipe, and so this one, non-blocking.
            rustix::fs::fcntl_setfl(&pipe, rustix::fs::OFlags::empty()).ok()?;
            File::from(pipe).write_all(data).ok()?;
            Some(source.fetched.fetch_add(1, Ordering::Relaxed))
        });
    }
}

/// Puts a source on the clipboard, or with none empties it.
pub(super) type Select = Box<dyn Fn(Option<Arc<Source>>) + Send + Sync>;

macro_rules! protocol {
    ($open:ident, $manager:ty, $home:ident::{$devices:ident::$device:ident, $offers:ident::$offer:ident, $sources:ident::$source:ident}) => {
        delegate_noop!(State: $manager);

        impl Dispatch<$home::$devices::$device, ()> for State {
            fn event(
                state: &mut Self,
                _: &$home::$devices::$device,
                event: $home::$devices::Event,
                (): &(),
                _: &Connection,
                _: &QueueHandle<Self>,
            ) {
                if let $home::$devices::Event::Selection { id } = event {
                    state.offer = id.map(|offer| Box::new(offer) as Box<dyn Offer>);
                }
            }

            event_created_child!(State, $home::$devices::$device, [
                $home::$devices::EVT_DATA_OFFER_OPCODE => ($home::$offers::$offer, Names::default()),
            ]);
        }

        on_event!($home::$offers::$offer, Names, |_state, event, names| {
            if let $home::$offers::Event::Offer { mime_type } = event {
                locked(names).push(mime_type);
            }
        });

        on_event!($home::$sources::$source, Arc<Source>, |_state, event, source| match event {
            $home::$sources::Event::Send { mime_type, fd } => source.answer(mime_type, fd),
            _ => source.is_replaced.store(true, Ordering::Relaxed),
        });

        impl Offer for $home::$offers::$offer {
            fn names(&self) -> Vec<String> {
                self.data::<Names>().map(|names| locked(names).clone()).unwrap_or_default()
            }

            fn send_to(&self, name: String, pipe: BorrowedFd) {
                self.receive(name, pipe);
            }
        }

        fn $open(client: &Client) -> Result<Select> {
            let (manager, handle): ($manager, _) = (client.bind(1)?, client.handle.clone());
            let device = manager.get_data_device(&client.bind::<WlSeat>(1)?, &handle, ());
            Ok(Box::new(move |source| {
                let announce = |source: Arc<Source>| {
                    let proxy = manager.create_data_source(&handle, source.clone());
                    source.formats.iter().for_each(|it| proxy.offer(it.0.clone()));
                    proxy
                };
                device.set_selection(source.map(announce).as_ref());
            }))
        }
    };
}

type Names = Mutex<Vec<String>>;

protocol!(
    open_wlr,
    wlr::zwlr_data_control_manager_v1::ZwlrDataControlManagerV1,
    wlr::{
        zwlr_data_control_device_v1::ZwlrDataControlDeviceV1,
        zwlr_data_control_offer_v1::ZwlrDataControlOfferV1,
        zwlr_data_control_source_v1::ZwlrDataControlSourceV1
    }
);
protocol!(
    open_ext,
    ext::ext_data_control_manager_v1::ExtDataControlManagerV1,
    ext::{
        ext_data_control_device_v1::ExtDataControlDeviceV1,
        ext_data_control_offer_v1::ExtDataControlOfferV1,
        ext_data_control_source_v1::ExtDataControlSourceV1
    }
);

/// Has the compositor tell `client` of each new offer from now on.
pub(super) fn open(client: &Client) -> Result<Select> {
    open_wlr(client).or_else(|_| open_ext(client))
}
