//! The protocol's handler: tools, progress, cancellation and elicitation.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, CustomRequest, CustomResult,
    Implementation, InputRequest, InputRequiredResult, ListToolsResult, PaginatedRequestParams,
    ProgressNotificationParam, ProtocolVersion, ServerCapabilities, ServerConfig, ServerRequest,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};
use serde_json::{Map, Value, json};
use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};
use waypost_router::{ErrorCode, Failure, Result, Waypost, to_json};
use waypost_steps::{Plan, Request, Run, StepReport, Tool};

use crate::budget::{self, Budget};
use crate::choice::{ANSWER_TIMEOUT, Question, Questions};
use crate::permissions::{Allowed, INSTRUCTIONS, SEQUENCE};
use crate::{picture, render};

/// How often a long call says that it is still going.
const HEARTBEAT: Duration = Duration::from_secs(1);
const ANSWER: &str = "element";

type Context = RequestContext<RoleServer>;

/// The server. Clones share one router and its loaded models.
#[derive(Clone)]
pub struct Server {
    waypost: Waypost,
    allowed: Allowed,
    questions: Arc<Questions>,
}

fn failed(failure: Failure) -> Value {
    to_json::<()>(&Err(failure))
}

/// How a call ended, in one word for the log: `ok`, or the error's code.
fn outcome(response: &CallToolResponse) -> &str {
    let CallToolResponse::Complete(result) = response else { return "input_required" };
    let code = result.structured_content.as_ref().and_then(|it| it["error"]["code"].as_str());
    code.unwrap_or("ok")
}

fn supports_forms(context: &Context) -> bool {
    let elicitation = context.client_capabilities().and_then(|it| it.elicitation);
    elicitation.is_some_and(|modes| modes.form.is_some() || modes.url.is_none())
}

fn is_stateless(context: &Context) -> bool {
    context
        .protocol_version()
        .is_some_and(|it| it.as_str() >= ProtocolVersion::V_2026_07_28.as_str())
}

/// One step of a sequence, as its lines.
fn step_text(step: &StepReport, with_changes: bool) -> String {
    let mut reply = step.reply.clone();
    render::use_outline(&mut reply, step.outline.as_deref());
    render::drop_echo(&mut reply);
    if let Some(changes) = reply.get_mut("changes").filter(|_| !with_changes) {
        *changes = Value::Null;
    }
    let failure = step.error["code"].as_str().map(|code| format!("failed: {code}"));
    match failure {
        Some(failure) if reply["ok"] != true => format!("{} {failure}", step.step),
        Some(_) => {
            format!("{} expectation not met after {}", step.step, render::text(&reply, false))
        }
        None => format!("{} {}", step.step, render::text(&reply, false)),
    }
}

impl Server {
    /// A server whose calls start from `waypost`'s target, engine and timeout.
    pub fn new(waypost: &Waypost, allowed: Allowed) -> Self {
        Self { waypost: waypost.changes(true), allowed, questions: Arc::default() }
    }

    async fn sequence(
        &self,
        arguments: &Map<String, Value>,
        progress: UnboundedSender<String>,
    ) -> Result<CallToolResult> {
        let plan = Plan::of_arguments(arguments)?;
        for (index, request) in plan.requests().iter().enumerate() {
            let permitted = match request.tool.command {
                "screenshot" => Err(Failure::new(
                    ErrorCode::InvalidInput,
                    "a screenshot needs a call of its own",
                )),
                _ => self.allowed.permit(request),
            };
            permitted.map_err(|it| Failure::new(it.code, format!("step {}: {it}", index + 1)))?;
        }
        let total = plan.requests().len();
        let on_step =
            move |step: &StepReport| drop(progress.send(format!("step {} of {total}", step.step)));
        let report = Run::new(&plan, &self.waypost).go(on_step).await?;
        let lines = |all_changes: bool| -> Vec<_> {
            let is_last = |step: &StepReport| step.step == report.steps.len();
            report.steps.iter().map(|step| step_text(step, all_changes || is_last(step))).collect()
        };
        let (mut reply, budget) =
            (json!({ "ok": report.ok, "steps": lines(true) }), Budget::default());
        if let Some(last) = report.steps.last().filter(|_| !report.ok) {
            (reply["error"], reply["route"]) = (report.error.clone(), last.reply["route"].clone());
        }
        if !budget.fits(&reply) {
            reply["steps"] = lines(false).into();
            reply["notes"] = json!(["only the last step's changes are listed"]);
        }
        Ok(budget.result(reply))
    }

    /// Performs `request`, and gives its result or the question that stands in its way.
    async fn perform(
        &self,
        request: &Request,
        budget: Budget,
        may_ask: bool,
    ) -> Result<CallToolResult, Box<Question>> {
        let acted = Arc::new(AtomicBool::new(false));
        let flag = acted.clone();
        let waypost = self.waypost.on_input(move || {
            flag.store(true, Ordering::SeqCst);
            Ok(())
        });
        let (mut reply, png) = match Box::pin(request.perform(&waypost)).await {
            Ok(mut output) => {
                render::use_outline(&mut output.json, output.outline.as_deref());
                (output.json, output.png)
            }
            Err(failure) => {
                let refusal = failed(failure);
                let may_ask = may_ask && !acted.load(Ordering::SeqCst);
                return match Question::about(request, &refusal).filter(|_| may_ask) {
                    Some(question) => Err(Box::new(question)),
                    None => Ok(budget.result(refusal)),
                };
            }
        };
        let Some(png) = png else {
            render::drop_echo(&mut reply);
            return Ok(budget.result(if budget::is_paged(request.tool) {
                budget.paged(reply)
            } else {
                reply
            }));
        };
        let Ok(Ok((image, share))) = tokio::task::spawn_blocking(|| picture::content(png)).await
        else {
            return Ok(budget.result(failed(Failure::new(
                ErrorCode::EngineFailed,
                "cannot scale the picture",
            ))));
        };
        reply["scale"] = (reply["scale"].as_f64().unwrap_or(1.0) * share).into();
        let mut result = budget.result(reply);
        // Some clients show the model nothing but structured content, if there is any.
        result.structured_content = None;
        result.content.push(image);
        Ok(result)
    }

    async fn call(
        &self,
        call: CallToolRequestParams,
        context: &Context,
        progress: UnboundedSender<String>,
    ) -> Result<CallToolResponse> {
        let mut arguments = call.arguments.unwrap_or_default();
        if call.name == SEQUENCE {
            return Ok(self.sequence(&arguments, progress).await?.into());
        }
        let tool = Tool::named(&call.name)?;
        let budget =
            if budget::is_paged(tool) { Budget::take(&mut arguments)? } else { Budget::default() };
        let original = tool.request(&arguments)?;
        self.allowed.permit(&original)?;
        let mut asked = match &call.request_state {
            Some(state) => {
                let answer = call.input_responses.and_then(|mut answers| answers.remove(ANSWER));
                Some((self.questions.take(&original, state)?, answer.unwrap_or_default()))
            }
            None => None,
        };
        loop {
            let request = match asked
                .map(|(question, answer)| question.answered(&answer).ok_or(question.refusal))
            {
                None => original.clone(),
                Some(Ok(request)) => request,
                Some(Err(mut refusal)) => {
                    refusal["notes"] = json!(["the user was asked, and chose none"]);
                    return Ok(budget.result(refusal).into());
                }
            };
            let question = match self.perform(&request, budget, supports_forms(context)).await {
                Ok(result) => return Ok(result.into()),
                Err(question) => *question,
            };
            let Some(form) = question.form() else {
                return Ok(budget.result(question.refusal).into());
            };
            if is_stateless(context) {
                let forms = [(ANSWER.into(), InputRequest::Elicitation(form))].into();
                let state = self.questions.keep(&original, question)?;
                return Ok(CallToolResponse::InputRequired(InputRequiredResult::new(
                    Some(forms),
                    Some(state),
                )));
            }
            let answer = context.peer.send_request(ServerRequest::ElicitRequest(form));
            let answer =
                tokio::time::timeout(ANSWER_TIMEOUT, answer).await.ok().and_then(Result::ok);
            asked = Some((question, json!(answer)));
        }
    }

    /// Runs the call, and tells the client that it is still going. `None` if it was cancelled.
    async fn call_with_progress(
        &self,
        call: CallToolRequestParams,
        context: &Context,
    ) -> Option<CallToolResponse> {
        let (sender, mut messages) = unbounded_channel();
        let mut work = Box::pin(self.call(call, context, sender));
        let token = context.meta.get_progress_token();
        let mut count = 0.0;
        loop {
            let message = tokio::select! {
                biased;
                // Dropping the work stops its input and releases what it holds.
                () = context.ct.cancelled() => return None,
                Some(message) = messages.recv() => message,
                response = &mut work => {
                    return Some(response.unwrap_or_else(|it| Budget::default().result(failed(it)).into()));
                }
                () = tokio::time::sleep(HEARTBEAT) => "working".into(),
            };
            if let Some(token) = token.clone() {
                count += 1.0;
                let progress = ProgressNotificationParam::new(token, count).with_message(message);
                // A client that reads nothing must not hold up a call that has the keyboard.
                let _ =
                    tokio::time::timeout(HEARTBEAT / 10, context.peer.notify_progress(progress))
                        .await;
            }
        }
    }
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("waypost", env!("CARGO_PKG_VERSION")))
            .with_instructions(INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: Context,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(self.allowed.tools()))
    }

    async fn call_tool(
        &self,
        call: CallToolRequestParams,
        context: Context,
    ) -> Result<CallToolResponse, ErrorData> {
        if let Some(unknown) = Tool::named(&call.name).err().filter(|_| call.name != SEQUENCE) {
            return Err(ErrorData::invalid_params(unknown.message, None));
        }
        let tool = Tool::named(&call.name).map_or(SEQUENCE, |tool| tool.name);
        let started = Instant::now();
        let response = self.call_with_progress(call, &context).await;
        tracing::debug!(
            tool,
            outcome = response.as_ref().map_or("cancelled", outcome),
            ms = started.elapsed().as_millis(),
            "call ended"
        );
        response.ok_or_else(|| ErrorData::internal_error("cancelled", None))
    }

    /// A known method lands here when its parameters have the wrong shape.
    async fn on_custom_request(
        &self,
        request: CustomRequest,
        _: Context,
    ) -> Result<CustomResult, ErrorData> {
        Err(match request.method.as_str() {
            "tools/list" | "initialize" => {
                ErrorData::invalid_params("`params` has the wrong shape", None)
            }
            _ => ErrorData::new(rmcp::model::ErrorCode::METHOD_NOT_FOUND, request.method, None),
        })
    }
}
