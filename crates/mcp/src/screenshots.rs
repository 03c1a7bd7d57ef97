//! Remembers the latest screenshots by number, so that a call can give its points in the pixels of one.

use std::collections::VecDeque;
use std::sync::{Mutex, MutexGuard, PoisonError};

use serde_json::Value;
use waypost_router::{ErrorCode, Failure, Result, Waypost};
use waypost_steps::{Frame, Request, Tool, parse_point};

/// The argument, and the field of a reply, that holds a screenshot's number.
pub(crate) const FIELD: &str = "screenshot";
const MOST_KEPT: usize = 32;

pub(crate) fn takes_points(tool: &Tool) -> bool {
    tool.places().iter().any(|place| tool.fields().any(|(name, _)| name == place.x))
}

/// The newest first.
#[derive(Default)]
pub(crate) struct Screenshots(Mutex<VecDeque<(u64, Frame)>>);

impl Screenshots {
    fn kept(&self) -> MutexGuard<'_, VecDeque<(u64, Frame)>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Keeps `frame`, and gives its number.
    pub(crate) fn keep(&self, frame: Frame) -> u64 {
        let mut kept = self.kept();
        let number = kept.front().map_or(1, |last| last.0 + 1);
        kept.push_front((number, frame));
        kept.truncate(MOST_KEPT);
        number
    }

    /// `request`, whose points are in the screenshot with this `number`, with screen points instead.
    pub(crate) async fn on_screen(
        &self,
        number: &Value,
        request: &Request,
        waypost: &Waypost,
    ) -> Result<Request> {
        let number = number.as_u64().or_else(|| number.as_str()?.parse().ok());
        let frame = self.kept().iter().find(|it| Some(it.0) == number).map(|it| it.1.clone());
        let unknown = || {
            Failure::new(
                ErrorCode::StaleRef,
                "`screenshot`: no recent one has this number; take another",
            )
        };
        let (frame, given) = (frame.ok_or_else(unknown)?.now(waypost).await?, &request.arguments);
        let mut changes = Vec::new();
        for place in request.tool.places() {
            if let Some((x, y)) = given[place.x].as_f64().zip(given[place.y].as_f64()) {
                let point = frame.to_screen(x, y)?;
                changes
                    .extend([(place.x.into(), point.x.into()), (place.y.into(), point.y.into())]);
            }
        }
        if let Some(path) = given["through"].as_array() {
            let on_screen = |text: &Value| {
                let pixel = parse_point(text.as_str().unwrap_or_default())?;
                Ok(frame.to_screen(pixel.x.into(), pixel.y.into())?.to_string())
            };
            changes.push(("through".into(), path.iter().map(on_screen).collect::<Result<_>>()?));
        }
        // Another window may have come over the one in the picture.
        let names_window =
            ["window", "process", "window_id"].iter().any(|name| given.get(name).is_some());
        changes.extend(
            frame.window_id().filter(|_| !names_window).map(|id| ("window_id".into(), id.into())),
        );
        request.with(changes)
    }
}
