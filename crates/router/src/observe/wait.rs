//! `wait`: looks until a selector matches, or no longer does.

use waypost_core::matcher::{Hit, Layer};
use waypost_core::{Element, Engine, ErrorCode, Selector, States};

use super::find::reply_with_all;
use crate::locate::{self, CANDIDATES, Look, LookOptions, Query};
use crate::runtime::Call;
use crate::types::{Failure, Reply, Result, Until};
use crate::wait::{Attempt, Control, Refusal, doubt_of_absence, not_found, retry};

struct Waiting<'a> {
    call: &'a Call,
    query: Query,
    until: Until,
    /// What the selector last matched.
    last_seen: Option<Element>,
}

impl Waiting<'_> {
    /// Gives `look` back if it shows what is waited for.
    fn judge(&mut self, look: Look) -> Result<Look, Refusal> {
        let (scene, selector) = (&look.scene, &self.query.selector);
        let is_usable = |hit: &Hit| {
            !scene.elements()[hit.index].is(States::DISABLED)
                && scene.layer(hit.index) != Layer::Blocked
        };
        let mut sure = look.hits.iter().filter(|hit| !hit.doubtful);
        let state = match self.until {
            Until::Present if sure.next().is_some() => return Ok(look),
            Until::Enabled if sure.any(is_usable) => return Ok(look),
            Until::Gone if look.hits.is_empty() => {
                match doubt_of_absence(&look, selector, self.last_seen.as_ref()) {
                    Some(doubt) => format!("may still be there: {doubt}"),
                    None => return Ok(look),
                }
            }
            Until::Gone => "is still there".into(),
            _ if look.hits.is_empty() => return Err(not_found(look, selector)),
            _ if look.hits.iter().all(|hit| hit.doubtful) => {
                "is a close call: the text cannot be told apart for sure".into()
            }
            _ => "is there, but not ready".into(),
        };
        let matches: Vec<_> =
            look.hits.iter().take(CANDIDATES).map(|hit| scene.element_of(hit)).collect();
        self.last_seen = matches.first().cloned().or(self.last_seen.take());
        let message = format!("`{}` {state}", selector.source());
        Err(Refusal::new(ErrorCode::Timeout, message, look, matches).until_change())
    }
}

impl Attempt for Waiting<'_> {
    /// The look that shows it; `None` when the element has gone with its window or its ref.
    type Output = Option<Look>;

    async fn attempt(&mut self) -> Result<Option<Look>, Refusal> {
        let seen = locate::search(self.call, &self.query, LookOptions::of(self.call)).await;
        let verdict = match seen {
            Ok(look) => self.judge(look).map(Some),
            Err(failure) if self.until != Until::Gone => Err(failure.into()),
            Err(Failure { code: ErrorCode::NotFound | ErrorCode::StaleRef, .. }) => Ok(None),
            Err(failure) => Err(Refusal::from(failure).for_good()),
        };
        // An image or a recording never changes.
        verdict.map_err(|refusal| if self.call.screen.live { refusal } else { refusal.for_good() })
    }
}

pub(crate) async fn wait(call: &Call, selector: Selector, until: Until) -> Result<Reply> {
    let query = Query::new(call, selector).await?;
    let mut waiting = Waiting { call, query, until, last_seen: None };
    let look = match retry(call, call.deadline, &mut waiting).await {
        Ok(Some(look)) => look,
        Ok(None) => return Ok(Reply { notes: call.notes(), ..Reply::default() }),
        Err(refusal) => {
            let is_unmet = refusal.look().is_some();
            let mut failure = refusal.into_failure(call).await;
            if is_unmet {
                failure.code = ErrorCode::Timeout;
                failure.message.insert_str(0, "ran out of time: ");
            }
            return Err(failure);
        }
    };
    let is_guessed = look.answered.contains(&Engine::Ocr) && !look.scene.blind_areas().is_empty();
    if until == Until::Gone && is_guessed {
        call.note("where there is no tree, only pixels say that it has gone");
    }
    match &look.hits[..] {
        [hit] => {
            let hit = hit.clone();
            Ok(Control::new(look, hit).reply(call).await)
        }
        _ => reply_with_all(call, look).await,
    }
}
