//! `doctor` and `windows`: what this machine has.

use schemars::JsonSchema;
use serde::Serialize;
use waypost_core::{Check, Deadline, Monitor, Window, WindowKind};

use crate::call::{blocking, bounded, run};
use crate::{Result, Waypost};

/// What works on this machine.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Diagnosis {
    /// Whether Waypost can see and drive the screen. Other checks are of engines that it can do without.
    pub ready: bool,
    /// Each thing checked, with the remedy if it failed.
    pub checks: Vec<Check>,
}

/// The windows and displays.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct WindowList {
    /// The windows, topmost first.
    pub windows: Vec<Window>,
    /// The displays.
    pub monitors: Vec<Monitor>,
    /// Why a window that the user sees may be missing.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
}

impl Waypost {
    /// Checks the display and each engine.
    pub async fn doctor(&self) -> Result<Diagnosis> {
        let (deadline, installed) = (Deadline::after(self.timeout), self.installed.clone());
        let screen = blocking(move || Ok(installed.desktop()?.check()));
        let screen = bounded(deadline.share(50), async { Ok(screen.await?) }).await;
        let mut checks = screen.unwrap_or_else(|failure| {
            vec![Check::of("display", Err(waypost_core::Error::failed(failure.message)))]
        });
        let ready = checks.iter().all(|check| check.ok || check.name == "wayland");
        checks.extend(self.installed.tree.check(deadline).await);
        if let Some(dom) = &self.installed.dom {
            checks.extend(dom.check(deadline).await);
        }
        checks.extend(
            self.installed
                .pixels()?
                .iter()
                .map(|engine| Check::of(engine.engine().as_str(), engine.status())),
        );
        let models = self.installed.looks.models.clone();
        checks.push(blocking(move || Ok(models.check())).await?);
        Ok(Diagnosis { ready, checks })
    }

    /// Lists the windows and displays.
    pub async fn windows(&self) -> Result<WindowList> {
        run!(self, |call| {
            let (mut windows, monitors) =
                call.desktop(|desktop| Ok((desktop.windows()?, desktop.monitors()?))).await?;
            windows.retain(|window| {
                !matches!(window.kind, WindowKind::Tooltip | WindowKind::Popup)
                    && call.target.admits(window)
            });
            Ok(WindowList {
                windows,
                monitors,
                notes: call.engines.desktop.blind_spot().into_iter().collect(),
            })
        })
    }
}
