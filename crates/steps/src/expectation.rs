//! What must hold after a step.

use std::time::{Duration, Instant};

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};
use waypost_router::{ErrorCode, Failure, Result, Until, Waypost};

use crate::arguments::Common;
use crate::schema::{self, Fault};
use crate::tools::{check_grammar, with_common};

const POLL: Duration = Duration::from_millis(100);

#[derive(Debug, Deserialize, JsonSchema)]
struct Condition {
    selector: String,
    state: Option<Until>,
    text: Option<String>,
    contains: Option<String>,
}

#[derive(Debug)]
pub(crate) struct Expectation {
    condition: Condition,
    common: Common,
}

impl Expectation {
    pub(crate) fn check(fields: &Map<String, Value>) -> Result<Self, Fault> {
        let fields = schema::conform(&with_common(schema::of::<Condition>()), fields)?;
        check_grammar(&fields)?;
        let condition: Condition = schema::typed(&fields)?;
        if condition.state == Some(Until::Gone) && condition.reads() {
            return Err(Fault::new("state", "what is gone has no text"));
        }
        Ok(Self { condition, common: schema::typed(&fields)? })
    }

    /// Waits until it holds.
    pub(crate) async fn wait(&self, waypost: &Waypost) -> Result<()> {
        self.condition.wait(&self.common.apply(waypost)?).await.map_err(|mut failure| {
            failure.message = format!("the expectation was not met: {}", failure.message);
            failure
        })
    }
}

impl Condition {
    fn reads(&self) -> bool {
        self.text.is_some() || self.contains.is_some()
    }

    fn mismatch(&self, found: &str) -> Option<String> {
        let other = self.text.as_ref().filter(|wanted| found.trim() != wanted.trim());
        let missing = self.contains.as_ref().filter(|part| !found.contains(*part));
        let wanted = other.map(|text| format!("is not {text:?}"));
        let wanted = wanted.or(missing.map(|part| format!("lacks {part:?}")))?;
        let found: String = found.chars().take(300).collect();
        Some(format!("`{}` reads {found:?}, which {wanted}", self.selector))
    }

    async fn wait(&self, waypost: &Waypost) -> Result<()> {
        let deadline = Instant::now() + waypost.time_limit();
        waypost.wait(&self.selector, self.state.unwrap_or_default()).await?;
        while self.reads() {
            let failure = match waypost.read(&self.selector).await {
                Ok(reply) => match self.mismatch(&reply.text.unwrap_or_default()) {
                    Some(why) => Failure::new(ErrorCode::Timeout, why),
                    None => break,
                },
                Err(failure) if failure.code == ErrorCode::NotFound => failure,
                Err(failure) => return Err(failure),
            };
            if Instant::now() + POLL >= deadline {
                return Err(failure);
            }
            tokio::time::sleep(POLL).await;
        }
        Ok(())
    }
}
