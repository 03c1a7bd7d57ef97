//! All of a click but the click, for comparing modes.

use waypost_core::{ErrorCode, Selector};

use crate::actionability::Needs;
use crate::call::run;
use crate::{Reply, Result, Waypost};

/// Where a click on `selector` would go, after every check that a click makes. It may raise the
/// window and scroll. It waits for a window that is loading, but not for an element to appear.
pub async fn rehearse(waypost: &Waypost, selector: &str) -> Result<Reply> {
    let selector = Selector::parse(selector)?;
    run!(waypost, |call| {
        let found = if call.engines.live {
            call.acquire(&selector, Needs::REHEARSE).await?
        } else {
            call.runs = crate::runs::Runs::IfAsked;
            call.find(&selector, false).await?
        };
        if found.element.is(waypost_core::States::DISABLED) {
            return Err(crate::Failure::new(
                ErrorCode::Disabled,
                format!("{:?} is disabled", found.element.name),
            ));
        }
        Ok(call.reply_about(&found))
    })
}
