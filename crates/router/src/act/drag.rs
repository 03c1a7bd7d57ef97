//! `drag`. Making one end ready may scroll or shift the other, so the button goes down only once
//! both have been found in place with no scrolling in between.

use waypost_core::{ErrorCode, Input, Point};

use super::Transaction;
use super::pipeline::{Ready, ready};
use super::pointer::{Place, ensure_point_is_free, ready_at_point};
use super::prove::Watch;
use super::recheck::is_still_ready;
use crate::locate::Query;
use crate::runtime::Call;
use crate::types::{Failure, Reply, Result};
use crate::wait::Needs;

/// How often both ends are looked for again before they count as never holding still.
const ROUNDS: usize = 3;
const START: Needs = Needs { scrolls: false, ..Needs::CLICK };
const END: Needs = Needs { scrolls: false, ..Needs::HOVER };

enum End {
    Element(Box<Query>),
    Point(Point),
}

impl End {
    async fn new(call: &Call, place: Place) -> Result<Self> {
        Ok(match place {
            Place::Selector(selector) => Self::Element(Query::new(call, selector).await?.into()),
            Place::Point(point) => Self::Point(point),
        })
    }
}

/// Says what an end that is out of view means for a drag.
fn apart(failure: Failure) -> Failure {
    if failure.code != ErrorCode::Unsupported {
        return failure;
    }
    let message = format!("the two ends of the drag are not in view together: {}", failure.message);
    Failure { message, ..failure }
}

/// The start with the pointer on it, and the point of the end.
async fn both_ends(
    transaction: &mut Transaction<'_>,
    from: &Query,
    to: &End,
) -> Result<(Ready, Point)> {
    let call = transaction.call;
    let mut start = ready(transaction, from, Needs::CLICK).await?;
    let to = match to {
        End::Element(query) => query,
        End::Point(point) => {
            return ensure_point_is_free(call, *point).await.map(|()| (start, *point));
        }
    };
    let mut needs = Needs::HOVER;
    for _ in 0..ROUNDS {
        let end = ready(transaction, to, needs).await.map_err(apart)?;
        start = ready(transaction, from, START).await.map_err(apart)?;
        let point = end.point;
        if is_still_ready(call, to, end, start.baseline.picture()).await {
            return Ok((start, point));
        }
        needs = END;
    }
    Err(Failure::new(ErrorCode::Timeout, "the two ends of the drag keep moving"))
}

pub(crate) async fn drag(
    transaction: &mut Transaction<'_>,
    from: Place,
    to: Place,
) -> Result<Reply> {
    let call = transaction.call;
    let (from, to) = (End::new(call, from).await?, End::new(call, to).await?);
    match from {
        End::Element(query) => {
            let (start, to) = both_ends(transaction, &query, &to).await?;
            start.send(call, Input::Drag { from: start.point, to }, Watch::DRAG).await
        }
        End::Point(from) => {
            let start = ready_at_point(transaction, from, true).await?;
            // Scrolling to the end would put something else at the start.
            let to = match to {
                End::Element(query) => ready(transaction, &query, END).await.map_err(apart)?.point,
                End::Point(point) => ensure_point_is_free(call, point).await.map(|()| point)?,
            };
            start.send(call, Input::Drag { from, to }, Watch::DRAG).await
        }
    }
}
