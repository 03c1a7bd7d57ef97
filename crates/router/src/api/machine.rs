//! The methods that are about the machine: its health, windows, models and browser extension.

use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::Value;
use waypost_core::Deadline;

use super::Waypost;
use crate::admin::doctor::{self, Diagnosis, WindowList};
use crate::admin::models::{self, ModelList, Pulling};
use crate::admin::web::{self, Extension, ScriptReply};
use crate::runtime::bounded;
use crate::runtime::stop::{self, StopWatch};
use crate::types::{Point, Result};

impl Waypost {
    /// Checks the display, the state folder and each engine.
    pub async fn doctor(&self) -> Result<Diagnosis> {
        doctor::doctor(&self.shared, Deadline::after(self.options.time_for(&self.shared))).await
    }

    /// Lists the windows and displays.
    pub async fn windows(&self) -> Result<WindowList> {
        let call = self.begin().await?;
        bounded(call.deadline, doctor::windows(&call)).await
    }

    /// Where the pointer is.
    pub async fn pointer(&self) -> Result<Point> {
        Ok(self.begin().await?.screen.pointer().await?)
    }

    /// Ends the actions, step files and held keys of every Waypost process of this user, at once.
    /// With `hold`, later actions are refused too, until [`Waypost::resume`].
    pub fn stop(&self, hold: bool) -> Result<()> {
        Ok(stop::stop(&self.shared.state, hold)?)
    }

    /// Lets actions run again after [`Waypost::stop`] with `hold`.
    pub fn resume(&self) -> Result<()> {
        Ok(stop::resume(&self.shared.state)?)
    }

    /// Lists the optional models, and verifies those that are installed.
    pub async fn models(&self) -> Result<ModelList> {
        models::list(&self.shared.vision.models).await
    }

    /// Downloads, verifies and installs a model, or with `ppocr` both of that family.
    ///
    /// The timeout does not apply: a pull fails after a minute of silence, and resumes next time.
    pub async fn pull_model(
        &self,
        name: &str,
        watch: impl Fn(Pulling<'_>) + Sync,
    ) -> Result<ModelList> {
        models::pull(&self.shared.vision.models, name, watch).await
    }

    /// Installs an ONNX file as the model `name`, once it has run and, if `sha256` is given, matched.
    pub async fn add_model(
        &self,
        name: &str,
        file: &Path,
        sha256: Option<&str>,
    ) -> Result<ModelList> {
        models::add(&self.shared.vision.models, name, file, sha256).await
    }

    /// Runs JavaScript in the page that the window shows. The code sees `args` under that name.
    ///
    /// A script can do all that the user can on that site: do not pass on code from others unasked.
    pub async fn script(&self, code: &str, args: &Value) -> Result<ScriptReply> {
        let call = self.begin().await?;
        call.stoppable(Box::pin(web::script(&call, code, args))).await
    }

    /// Writes the browser extension into `folder`, which is new, empty or an earlier copy.
    pub fn install_extension(&self, folder: impl AsRef<Path>) -> Result<Extension> {
        let port = self.shared.settings.bridge_port;
        let (path, port) = waypost_dom_bridge::install_extension(folder.as_ref(), port)?;
        Ok(Extension { path, id: waypost_dom_bridge::EXTENSION_ID.into(), port })
    }

    /// Is the bridge to the extension, until no call has needed it for `idle`. Not stable: only
    /// the `waypost` program's background process calls it.
    #[doc(hidden)]
    pub async fn run_bridge(&self, idle: Option<Duration>) -> Result<()> {
        let idle = idle.unwrap_or(waypost_dom_bridge::IDLE_LIMIT);
        Ok(waypost_dom_bridge::run_bridge(self.shared.settings.bridge_port, idle).await?)
    }
}

/// Does nothing for `duration`, unless the user stops input meanwhile.
pub async fn pause(waypost: &Waypost, duration: Duration) -> Result<()> {
    let stop =
        waypost.options.stop.clone().unwrap_or_else(|| StopWatch::begin(&waypost.shared.state));
    tokio::time::timeout(duration, stop.until_stopped())
        .await
        .map_or(Ok(()), |error| Err(error.into()))
}

/// The files through which `waypost stop` reaches this process.
pub fn stop_files(waypost: &Waypost) -> Vec<PathBuf> {
    stop::stop_files(&waypost.shared.state)
}
