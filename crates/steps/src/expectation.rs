//! A step's `expect`: an element that must appear, go, or show some text after the step.

use std::time::{Duration, Instant};

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};
use waypost_router::{ErrorCode, Failure, Result, Until, Waypost};

use crate::arguments::Common;
use crate::grammar::{Selector, Typed};
use crate::schema::{self, FieldError};
use crate::tools::{checked, with_common};
use crate::variables::{self, Variables};

const POLL: Duration = Duration::from_millis(100);
/// The most characters of an element's text that an error quotes.
const MAX_QUOTED: usize = 300;

#[derive(Debug, Deserialize, JsonSchema)]
struct Condition {
    selector: Selector,
    state: Option<Until>,
    text: Option<Typed>,
    contains: Option<String>,
}

#[derive(Debug)]
pub(crate) struct Expectation {
    condition: Condition,
    common: Common,
}

impl Expectation {
    pub(crate) fn check(
        fields: &Map<String, Value>,
        values: &Variables,
    ) -> Result<Self, FieldError> {
        let schema = with_common(schema::of::<Condition>());
        let fields = checked(&schema, &variables::fill(&schema, fields, values)?)?;
        let condition: Condition = schema::typed(&fields)?;
        if condition.state == Some(Until::Gone) && condition.reads() {
            return Err(FieldError::new("state", "what is gone has no text"));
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

    /// Why `found` does not meet the condition. The expected text may be a password, and is left out.
    fn mismatch(&self, found: &str) -> Option<String> {
        let problem = if self.text.as_ref().is_some_and(|wanted| found.trim() != wanted.trim()) {
            "is not the expected `text`"
        } else if self.contains.as_ref().is_some_and(|part| !found.contains(part)) {
            "lacks what `contains` asks for"
        } else {
            return None;
        };
        let found: String = found.chars().take(MAX_QUOTED).collect();
        Some(format!("`{}` reads {found:?}, which {problem}", &*self.selector))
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
