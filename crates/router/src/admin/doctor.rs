//! `doctor` and `windows`: what this machine has.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Serialize;
use waypost_core::{Check, Deadline, Error, Monitor, Window, WindowKind};

use crate::runtime::{Call, InputLock, Shared, blocking, bounded};
use crate::types::Result;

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

pub(crate) async fn doctor(shared: &Arc<Shared>, deadline: Deadline) -> Result<Diagnosis> {
    let for_screen = shared.clone();
    let screen = blocking(move || {
        let (desktop, _) = for_screen.desktop()?;
        Ok((desktop.check(), desktop.blind_spot(), desktop.seat()))
    });
    let screen = bounded(deadline.share(50), async { Ok(screen.await?) }).await;
    let (mut checks, blind_spot, seat) = screen.unwrap_or_else(|failure| {
        (vec![Check::of("display", Err(Error::failed(failure.message)))], None, String::new())
    });
    let state = shared.state.clone();
    checks.push(Check::of("state folder", blocking(move || InputLock::check(&state, &seat)).await));
    // Windows that cannot be seen do not keep the others from being driven.
    let ready = checks.iter().all(|check| check.ok);
    checks.extend(blind_spot.map(|reason| Check::of("wayland", Err(reason))));
    checks.extend(shared.tree.check(deadline).await);
    if let Some(dom) = &shared.dom {
        checks.extend(dom.check(deadline).await);
    }
    for engine in (shared.pixels)()? {
        let status = match engine.status() {
            Ok(_) if engine.is_remote() && shared.settings.cloud => {
                shared.vision.cloud.try_out(deadline).await
            }
            status => status,
        };
        checks.push(Check::of(engine.engine().as_str(), status));
    }
    let models = shared.vision.models.clone();
    checks.push(blocking(move || Ok(models.check())).await?);
    Ok(Diagnosis { ready, checks })
}

pub(crate) async fn windows(call: &Call) -> Result<WindowList> {
    let mut windows = call.screen.windows().await?;
    windows.retain(|window| {
        !matches!(window.kind, WindowKind::Tooltip | WindowKind::Popup)
            && call.options.target.admits(window)
    });
    let monitors = call.screen.monitors().await?;
    let notes = call.screen.blind_spot().into_iter().map(|it| it.message).collect();
    Ok(WindowList { windows, monitors, notes })
}
