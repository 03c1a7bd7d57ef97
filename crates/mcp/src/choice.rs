//! When a selector matches several elements, asks the user which was meant, through MCP's
//! elicitation. The server never chooses for them.

use std::collections::VecDeque;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use rmcp::model::{ElicitRequest, ElicitRequestParams};
use serde_json::{Value, json};
use waypost_router::{ErrorCode, Failure, Result};
use waypost_steps::{Request, render};

/// How long the user has to answer.
pub(crate) const ANSWER_TIMEOUT: Duration = Duration::from_secs(600);
const MAX_OPEN_QUESTIONS: usize = 64;

/// A request that waits for the user to choose its element.
pub(crate) struct Question {
    /// The request so far, with any earlier choice in it.
    request: Request,
    field: &'static str,
    /// The reply if the user chooses nothing.
    pub(crate) refusal: Value,
}

impl Question {
    /// The question that would settle `refusal`, if it is about one of the request's selectors.
    pub(crate) fn about(request: &Request, refusal: &Value) -> Option<Self> {
        let error = Some(&refusal["error"]).filter(|error| error["code"] == "ambiguous")?;
        let ambiguous = error["selector"].as_str()?.trim();
        let is_meant =
            |field: &&str| request.arguments[field].as_str().map(str::trim) == Some(ambiguous);
        let field = request.tool.places().into_iter().map(|place| place.selector).find(is_meant)?;
        let question = Self { request: request.clone(), field, refusal: refusal.clone() };
        (question.options().count() > 1).then_some(question)
    }

    fn options(&self) -> impl Iterator<Item = (String, &str)> {
        render::items(&self.refusal["error"]["candidates"]).filter_map(|candidate| {
            Some((
                render::element(candidate),
                candidate["ref"].as_str().filter(|it| !it.is_empty())?,
            ))
        })
    }

    /// The form to show. It has no default, so a client that accepts by itself chooses nothing.
    pub(crate) fn form(&self) -> Option<ElicitRequest> {
        let selector: String =
            self.request.arguments[self.field].as_str()?.chars().take(200).collect();
        let options: Vec<_> = self.options().map(|(label, _)| label).collect();
        let form = json!({
            "mode": "form",
            "message": format!("Several elements match {selector:?}. Which one is {} for?", self.request.tool.name),
            "requestedSchema": {
                "type": "object",
                "properties": { "element": { "type": "string", "title": "Element", "enum": options } },
                "required": ["element"],
            },
        });
        serde_json::from_value::<ElicitRequestParams>(form).ok().map(ElicitRequest::new)
    }

    /// The request for the chosen element, whose ref is checked again before it is used.
    pub(crate) fn answered(&self, answer: &Value) -> Option<Request> {
        let chosen =
            answer["content"]["element"].as_str().filter(|_| answer["action"] == "accept")?;
        let (_, reference) = self.options().find(|(label, _)| label == chosen)?;
        self.request.with([(self.field.into(), format!("@{reference}").into())]).ok()
    }
}

struct OpenQuestion {
    state: String,
    asked: Instant,
    /// The tool and arguments that the client must repeat.
    call: (&'static str, Value),
    question: Question,
}

/// The questions of stateless clients. Each is kept here under a random name, and answered once.
#[derive(Default)]
pub(crate) struct Questions(Mutex<VecDeque<OpenQuestion>>);

impl Questions {
    fn open(&self) -> MutexGuard<'_, VecDeque<OpenQuestion>> {
        let mut open = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        open.retain(|it| it.asked.elapsed() < ANSWER_TIMEOUT);
        open
    }

    /// Keeps `question`, which arose from `call`, and gives the state that the client sends back.
    pub(crate) fn keep(&self, call: &Request, question: Question) -> Result<String> {
        let (state, mut open) = (crate::random_token()?, self.open());
        let call = (call.tool.name, call.arguments.clone());
        open.push_front(OpenQuestion {
            state: state.clone(),
            asked: Instant::now(),
            call,
            question,
        });
        open.truncate(MAX_OPEN_QUESTIONS);
        Ok(state)
    }

    pub(crate) fn take(&self, call: &Request, state: &str) -> Result<Question> {
        let mut open = self.open();
        let is_it = |it: &OpenQuestion| {
            it.state == state && it.call.0 == call.tool.name && it.call.1 == call.arguments
        };
        let found = open.iter().position(is_it).and_then(|index| open.remove(index));
        found.map(|it| it.question).ok_or_else(|| {
            let why =
                "`requestState`: it has expired, was used, or is another call's; nothing was done";
            Failure::new(ErrorCode::InvalidInput, why)
        })
    }
}

#[cfg(test)]
mod tests {
    use waypost_steps::Tool;

    use super::*;

    #[test]
    fn the_question_is_about_the_selector_that_the_error_names() {
        let arguments = json!({"selector": "Pear", "to": " Basket "});
        let drag = Tool::named("drag").unwrap().request(arguments.as_object().unwrap()).unwrap();
        let field = |selector: Option<&str>| {
            let candidates = json!([{"ref": "u1"}, {"ref": "u2"}]);
            let error =
                json!({"code": "ambiguous", "selector": selector, "candidates": candidates});
            Question::about(&drag, &json!({ "error": error })).map(|question| question.field)
        };
        assert_eq!(field(Some("Pear")), Some("selector"));
        assert_eq!(field(Some("Basket")), Some("to"));
        assert_eq!(field(Some("Plum")), None);
        assert_eq!(field(None), None);
    }
}
