//! The protocol's handler: tools, progress, cancellation and elicitation.

use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, CustomRequest,
    CustomResult, Implementation, InputRequest, InputRequiredResult, ListToolsResult,
    PaginatedRequestParams, ProgressNotificationParam, ProtocolVersion, ServerCapabilities,
    ServerConfig, ServerRequest,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};
use serde_json::{Value, json};
use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};
use waypost_router::{ErrorCode, Failure, Result, Screenshot, Waypost, to_json};
use waypost_steps::{
    Call, Frame, Output, Overseer, Plan, Recorder, Request, Run, StepReport, Tool, render,
};

use crate::budget::{self, Budget};
use crate::choice::{ANSWER_TIMEOUT, Question, Questions};
use crate::listing::{self, INSTRUCTIONS, SEQUENCE};
use crate::screenshots::{self, Screenshots};
use crate::{Allowed, Replies};

/// How often a long call says that it is still going.
const HEARTBEAT: Duration = Duration::from_secs(1);
const ANSWER: &str = "element";

type Context = RequestContext<RoleServer>;

/// The server. Clones share one router and its loaded models.
#[derive(Clone)]
pub struct Server {
    waypost: Waypost,
    allowed: Allowed,
    /// The user's choice of forms, in place of what suits the client.
    replies: Option<Replies>,
    recorder: Option<Arc<Recorder>>,
    questions: Arc<Questions>,
    screenshots: Arc<Screenshots>,
}

impl Overseer for Server {
    fn perform<'a>(
        &'a self,
        request: &'a Request,
        waypost: &'a Waypost,
    ) -> Pin<Box<dyn Future<Output = Result<Output>> + Send + 'a>> {
        Box::pin(async move {
            let request = self.allowed.permit(request)?;
            let Some(recorder) = &self.recorder else { return request.perform(waypost).await };
            let draft = recorder.draft(&request, waypost).await;
            let mut output = request.perform(waypost).await?;
            // The action has happened, so this is only a note.
            if let Some(Err(failure)) = draft.map(|draft| recorder.save(&draft, &output.json()))
                && let Output::Reply(reply) = &mut output
            {
                reply.notes.push(format!("the step was not saved: {failure}"));
            }
            Ok(output)
        })
    }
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
    pub fn new(
        waypost: &Waypost,
        allowed: Allowed,
        replies: Option<Replies>,
        recorder: Option<Recorder>,
    ) -> Self {
        let (waypost, recorder) = (waypost.changes(true), recorder.map(Arc::new));
        let (questions, screenshots) = Default::default();
        Self { waypost, allowed, replies, recorder, questions, screenshots }
    }

    fn replies(&self, context: &Context) -> Replies {
        let suited = || context.client_info().map(|client| Replies::for_client(&client.name));
        self.replies.or_else(suited).unwrap_or_default()
    }

    async fn sequence(
        &self,
        plan: Plan,
        budget: Budget,
        progress: UnboundedSender<String>,
    ) -> Result<CallToolResult> {
        for (index, request) in plan.requests().iter().enumerate() {
            let permitted = match request.tool.command {
                "screenshot" => Err(Failure::new(
                    ErrorCode::InvalidInput,
                    "a screenshot needs a call of its own",
                )),
                _ => self.allowed.permit(request).map(drop),
            };
            permitted.map_err(|it| Failure::new(it.code, format!("step {}: {it}", index + 1)))?;
        }
        let total = plan.requests().len();
        let on_step =
            move |step: &StepReport| drop(progress.send(format!("step {} of {total}", step.step)));
        let report = Run::new(&plan, &self.waypost).under(self).go(on_step).await?;
        let lines = |all_changes: bool| -> Vec<_> {
            let is_last = |step: &StepReport| step.step == report.steps.len();
            report.steps.iter().map(|step| step_text(step, all_changes || is_last(step))).collect()
        };
        let mut reply = json!({ "ok": report.ok, "steps": lines(true) });
        if let Some(last) = report.steps.last().filter(|_| !report.ok) {
            (reply["error"], reply["route"]) = (report.error.clone(), last.reply["route"].clone());
        }
        if !budget.fits(&reply) {
            reply["steps"] = lines(false).into();
            reply["notes"] = json!(["only the last step's changes are listed"]);
        }
        Ok(budget.result(reply))
    }

    async fn picture(&self, screenshot: Screenshot, budget: Budget) -> Result<CallToolResult> {
        let (frame, png) = Frame::of(screenshot).await?;
        let mut reply = json!({ "ok": true, "bounds": frame.bounds, "scale": frame.scale() });
        reply[screenshots::FIELD] = self.screenshots.keep(frame).into();
        let mut result = budget.result(reply);
        // Some clients show the model nothing but structured content, if there is any.
        result.structured_content = None;
        result.content.push(ContentBlock::image(BASE64_STANDARD.encode(png), "image/png"));
        Ok(result)
    }

    /// Performs `request`, and gives its result or the question that stands in its way.
    async fn answer(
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
        let output = match self.perform(request, &waypost).await {
            Ok(Output::Screenshot(screenshot)) => {
                let picture = self.picture(screenshot, budget).await;
                return Ok(picture.unwrap_or_else(|failure| budget.result(failed(failure))));
            }
            Ok(output) => output,
            Err(failure) => {
                let refusal = failed(failure);
                let may_ask = may_ask && !acted.load(Ordering::SeqCst);
                return match Question::about(request, &refusal).filter(|_| may_ask) {
                    Some(question) => Err(Box::new(question)),
                    None => Ok(budget.result(refusal)),
                };
            }
        };
        let mut reply = output.json();
        render::use_outline(&mut reply, output.outline().as_deref());
        render::drop_echo(&mut reply);
        Ok(budget.result(if budget::is_paged(request.tool) { budget.paged(reply) } else { reply }))
    }

    async fn call(
        &self,
        call: CallToolRequestParams,
        context: &Context,
        progress: UnboundedSender<String>,
    ) -> Result<CallToolResponse> {
        let (arguments, budget) =
            (call.arguments.unwrap_or_default(), Budget::new(self.replies(context)));
        if call.name == SEQUENCE {
            return Ok(self
                .sequence(Plan::of_arguments(&arguments)?, budget, progress)
                .await?
                .into());
        }
        let translated = Call::translate(&call.name, arguments)?;
        if !translated.is_plain() {
            return Ok(self.sequence(Plan::of_call(translated)?, budget, progress).await?.into());
        }
        let Call { tool, mut arguments, .. } = translated;
        let budget = if budget::is_paged(tool) { budget.take(&mut arguments)? } else { budget };
        let screenshot =
            screenshots::takes_points(tool).then(|| arguments.shift_remove(screenshots::FIELD));
        let mut original = tool.request(&arguments)?;
        if let Some(number) = screenshot.flatten().filter(|number| !number.is_null()) {
            original = self.screenshots.on_screen(&number, &original, &self.waypost).await?;
        }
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
            let question = match self.answer(&request, budget, supports_forms(context)).await {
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
                    return Some(response.unwrap_or_else(|it| Budget::new(self.replies(context)).result(failed(it)).into()));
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
        Ok(ListToolsResult::with_all_items(listing::tools(&self.allowed)))
    }

    async fn call_tool(
        &self,
        call: CallToolRequestParams,
        context: Context,
    ) -> Result<CallToolResponse, ErrorData> {
        let is_known = call.name == SEQUENCE || Call::is_known(&call.name);
        if let Some(unknown) = Tool::named(&call.name).err().filter(|_| !is_known) {
            return Err(ErrorData::invalid_params(unknown.message, None));
        }
        let tool = Tool::named(&call.name).map_or(SEQUENCE, |tool| tool.name);
        let started = Instant::now();
        let mut response = self.call_with_progress(call, &context).await;
        tracing::debug!(
            tool,
            outcome = response.as_ref().map_or("cancelled", outcome),
            ms = started.elapsed().as_millis(),
            "call ended"
        );
        if let Some(CallToolResponse::Complete(result)) = &mut response {
            self.replies(&context).apply(result);
        }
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
