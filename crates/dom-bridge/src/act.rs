//! Has an element of a page do something by itself, with no synthetic input.

use std::time::Duration;

use serde_json::json;
use waypost_core::{Action, Deadline, Element, ErrorCode, Performed, Result, Scope};

use crate::aim;
use crate::engine::{BUSY, Dom};
use crate::rpc::within;

/// An action that is not answered by then has opened a dialog, or keeps the page busy.
const ACTION_WAIT: Duration = Duration::from_secs(2);

pub async fn perform(
    dom: &Dom,
    scope: &Scope,
    element: &Element,
    action: &Action,
    deadline: Deadline,
) -> Result<Performed> {
    let details = match action {
        // Only the real pointer raises the whole, trusted run of events.
        Action::Click | Action::Select => return Ok(Performed::Declined),
        Action::Invoke => json!({ "action": "invoke" }),
        Action::Focus => json!({ "action": "focus" }),
        Action::SetValue(value) => json!({ "action": "set", "value": value }),
    };
    let page = within(deadline, BUSY, dom.page_again(scope, deadline)).await?;
    let trail = async {
        match action {
            // A page would fire a button that an overlay covers.
            Action::Invoke => Ok(aim::reveal(&page, element).await?.0),
            _ => page.follow(&element.handle).await,
        }
    };
    let step = within(deadline, BUSY, trail).await?.element;
    let acting = page.ask(step.frame.as_deref(), step.request("act", details));
    match within(deadline.capped(ACTION_WAIT), BUSY, acting).await {
        Ok(true) => Ok(Performed::Done),
        Ok(false) => Ok(Performed::Declined),
        Err(error) if matches!(error.code, ErrorCode::Timeout | ErrorCode::EngineFailed) => {
            Ok(Performed::Unanswered)
        }
        Err(refusal) => Err(refusal),
    }
}
