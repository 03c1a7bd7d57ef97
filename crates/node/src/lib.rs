//! `waypost.node`: operations by name, run off Node's own thread.
//!
//! Internal to Waypost, with no stable API: the package in `package/` is what is stable.

// The code that napi's macros write calls Node's C interface, and has no comments.
#![allow(unsafe_code, missing_docs)]

use std::sync::Arc;

use napi::bindgen_prelude::{Buffer, create_custom_tokio_runtime};
use napi_derive::{module_init, napi};
use tokio::sync::Notify;
use waypost_router::{Failure, Waypost};
use waypost_steps::binding;

#[module_init]
fn make_runtime() {
    let mut builder = tokio::runtime::Builder::new_multi_thread();
    builder.worker_threads(2).thread_stack_size(8 << 20).thread_name("waypost");
    builder.enable_all().build().into_iter().for_each(create_custom_tokio_runtime);
}

fn thrown(failure: Failure) -> napi::Error {
    napi::Error::from_reason(failure.message)
}

/// A reply as JSON, and any picture.
#[napi(object)]
pub struct Answer {
    pub json: String,
    pub png: Option<Buffer>,
}

/// Ends one call, which then releases any key or button that it holds.
#[napi]
#[derive(Default)]
pub struct Canceller(Notify);

#[napi]
impl Canceller {
    #[napi(constructor)]
    pub fn new() -> Self {
        Self::default()
    }

    #[napi]
    pub fn cancel(&self) {
        self.0.notify_one();
    }

    async fn around(&self, work: impl Future<Output = binding::Answer>) -> Option<Answer> {
        tokio::select! {
            biased;
            () = self.0.notified() => None,
            (json, png) = Box::pin(work) => Some(Answer { json, png: png.map(Buffer::from) }),
        }
    }
}

/// The router, with the user's settings.
#[napi]
pub struct Router(Waypost);

#[napi]
impl Router {
    #[napi(constructor)]
    pub fn new(settings: String, changes: bool) -> napi::Result<Self> {
        waypost_cli::start_log(0);
        binding::router(&settings, changes).map(Self).map_err(thrown)
    }

    /// The same router, aimed at an image or a recording.
    #[napi]
    pub fn on_file(&self, path: String, is_recording: bool) -> Router {
        Self(binding::on_file(&self.0, path.into(), is_recording))
    }

    /// An adapter for `vendor`, with the arguments that every operation takes.
    #[napi]
    pub fn computer(&self, vendor: String, common: String) -> napi::Result<Computer> {
        binding::computer(&self.0, &vendor, &common).map(Computer).map_err(thrown)
    }

    /// Carries out the operation `name`; null if it is cancelled.
    #[napi]
    pub async fn call(
        &self,
        name: String,
        fields: String,
        canceller: &Canceller,
    ) -> Option<Answer> {
        canceller.around(binding::call(self.0.clone(), name, fields)).await
    }
}

/// The adapter for one vendor's computer-use actions.
#[napi]
pub struct Computer(Arc<waypost_steps::Computer>);

#[napi]
impl Computer {
    /// The entry of a request's `tools`, as JSON.
    #[napi]
    pub fn tool(&self) -> String {
        self.0.tool().to_string()
    }

    /// Carries out one of the model's calls or, with none, takes a screenshot.
    #[napi]
    pub async fn run(
        &self,
        call: Option<String>,
        confirmed: bool,
        canceller: &Canceller,
    ) -> Option<Answer> {
        canceller.around(binding::run(self.0.clone(), call, confirmed)).await
    }

    /// Lets go of what the model has left down.
    #[napi]
    pub fn release(&self) {
        self.0.release();
    }
}

/// Says where the package's `waypost` program is, for the helpers that outlive a call.
#[napi]
pub fn declare_program(path: String) {
    waypost_core::program::declare(path.into(), &[]);
}

/// The selector that takes `text` literally.
#[napi]
pub fn literal(text: String) -> String {
    waypost_router::literal(&text)
}
