//! `find` and `read`: one look for a selector.

use waypost_core::Selector;

use crate::locate::{self, Look, LookOptions, Query};
use crate::refs;
use crate::runtime::Call;
use crate::types::{Reply, Result};
use crate::wait::{Control, read_around_twins, require_unique};

/// The most matches that one reply lists.
const MOST: usize = 1000;

/// One look for one element.
pub(crate) async fn find_control(
    call: &Call,
    selector: Selector,
    options: LookOptions,
) -> Result<Control> {
    let query = Query::new(call, selector).await?;
    let look = locate::search(call, &query, options).await?;
    if look.scene.loading {
        call.note("the tree is still loading");
    }
    match require_unique(call, look, &query.selector, false).await {
        Ok(control) => Ok(control),
        Err(refusal) => Err(refusal.into_failure(call).await),
    }
}

/// The reply that lists every match of `look`.
pub(super) async fn reply_with_all(call: &Call, mut look: Look) -> Result<Reply> {
    read_around_twins(call, &mut look).await.map_err(|failure| look.explain(failure))?;
    let sure = look.hits.iter().filter(|hit| !hit.doubtful);
    if sure.clone().count() > MOST {
        call.note(format!("only the first {MOST} of {} matches are listed", sure.clone().count()));
    }
    let listed: Vec<_> = sure.take(MOST).map(|hit| look.scene.element_of(hit)).collect();
    let elements = refs::describe(call, &look.scene, &listed).await;
    Ok(Reply { elements, remedy: look.scene.remedy(), ..look.reply(call) })
}

pub(crate) async fn find(call: &Call, selector: Selector) -> Result<Reply> {
    Ok(find_control(call, selector, LookOptions::of(call)).await?.reply(call).await)
}

pub(crate) async fn find_all(call: &Call, selector: Selector) -> Result<Reply> {
    let query = Query::new(call, selector).await?;
    reply_with_all(call, locate::search(call, &query, LookOptions::of(call)).await?).await
}

pub(crate) async fn read(call: &Call, selector: Selector, as_table: bool) -> Result<Reply> {
    let range = selector.cell_range();
    let mut control = find_control(call, selector, LookOptions::of(call)).await?;
    let reply = if as_table || range.is_some() {
        super::table::read_rows(call, &mut control, range.as_ref()).await
    } else {
        super::read::read(call, &mut control).await
    };
    reply.map_err(|failure| control.look.explain(failure))
}
