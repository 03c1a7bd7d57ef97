//! Carries out a checked [`Request`] by calling the router, and gives the reply as JSON.

use std::time::Instant;

use serde::Serialize;
use serde_json::Value;
use waypost_router::{
    Click, Engine, Open, Overlay, Result, Snapshot, SnapshotOptions, Target, Waypost,
    parse_duration, parse_labels, parse_via, to_json,
};

use crate::arguments::{Common, Tree};
use crate::tools::{FROM, Operation, Request, TO, aim};

/// What an operation gave.
#[derive(Clone, Debug)]
pub struct Output {
    /// The object that `--json` would print.
    pub json: Value,
    /// A screenshot's picture.
    pub png: Option<Vec<u8>>,
    /// A snapshot's elements as text.
    pub outline: Option<String>,
}

fn output(reply: impl Serialize) -> Output {
    Output { json: to_json(&Ok(reply)), png: None, outline: None }
}

fn outlined(snapshot: Snapshot) -> Output {
    Output { outline: Some(snapshot.to_string()), ..output(snapshot) }
}

impl Common {
    /// `waypost`, with what these arguments say in place of its own choices.
    pub(crate) fn apply(&self, waypost: &Waypost) -> Result<Waypost> {
        let (mut waypost, mut target) = (waypost.clone(), Target::new());
        if let Some(title) = &self.window {
            target = target.window(title);
        }
        if let Some(process) = &self.process {
            target = match process.parse() {
                Ok(pid) => target.pid(pid),
                Err(_) => target.app(process),
            };
        }
        if let Some(id) = self.window_id {
            target = target.id(id);
        }
        if target != Target::new() {
            waypost = waypost.on(target);
        }
        if let Some(timeout) = &self.timeout {
            waypost = waypost.timeout(parse_duration(timeout)?);
        }
        if let Some(patience) = &self.patience {
            waypost = waypost.patience(parse_duration(patience)?);
        }
        // This chooses the engine and no more: consent to the cloud comes from settings alone.
        if let Some(engine) = &self.vision_type {
            waypost = waypost.via(parse_via(engine)?);
        }
        Ok(waypost)
    }
}

async fn snapshot(waypost: &Waypost, tree: &Tree) -> Result<Snapshot> {
    let engines = [
        (tree.include_browser_dom, Engine::Dom),
        (tree.include_ocr, Engine::Ocr),
        (tree.include_omniparser, Engine::Omniparser),
        (tree.include_gemini_vision, Engine::Gemini),
    ];
    let included = engines.into_iter().filter(|(wanted, _)| *wanted == Some(true));
    let options = included.fold(SnapshotOptions::new(), |all, (_, engine)| all.include(engine));
    let options = tree.selector.iter().fold(options, SnapshotOptions::within);
    waypost.snapshot(options.interactive(tree.interactive == Some(true))).await
}

fn style(label: &Option<String>, duration: &Option<String>) -> Result<Overlay> {
    let mut style = Overlay::new();
    if let Some(label) = label {
        style = style.labels(parse_labels(label)?);
    }
    if let Some(duration) = duration {
        style = style.duration(parse_duration(duration)?);
    }
    Ok(style)
}

impl Request {
    /// Carries the request out. Dropping the future cancels it.
    pub async fn perform(&self, waypost: &Waypost) -> Result<Output> {
        let started = Instant::now();
        let result = self.dispatch(waypost).await;
        // Neither the arguments nor an error's message: both may hold typed text.
        tracing::debug!(
            tool = self.tool.name,
            outcome = result.as_ref().map_or_else(|failure| failure.code.as_str(), |_| "ok"),
            ms = started.elapsed().as_millis(),
            "operation ended"
        );
        result
    }

    async fn dispatch(&self, waypost: &Waypost) -> Result<Output> {
        let waypost = self.common.apply(waypost)?;
        let aim = |names, selector, point| aim(names, selector, point).map_err(|it| it.failure);
        let reply = match &self.operation {
            Operation::ListWindows(_) => return waypost.windows().await.map(output),
            Operation::Classify(_) => return waypost.classify().await.map(output),
            Operation::Tree(it) => return Box::pin(snapshot(&waypost, it)).await.map(outlined),
            Operation::Screenshot(it) => {
                let mut screenshot = waypost.screenshot().await?;
                it.path.iter().try_for_each(|path| screenshot.save(path))?;
                let png = Some(std::mem::take(&mut screenshot.png));
                return Ok(Output { png, ..output(screenshot) });
            }
            Operation::Validate(it) => {
                let reply = waypost.find_all(&it.selector).await?;
                let (count, mut output) = (reply.elements.len(), output(reply));
                (output.json["exists"], output.json["count"]) = ((count > 0).into(), count.into());
                return Ok(output);
            }
            Operation::Script(it) => {
                let args = it.args.as_deref().and_then(|args| serde_json::from_str(args).ok());
                return waypost.script(&it.script, &args.unwrap_or_default()).await.map(output);
            }
            Operation::ShowOverlay(it) => {
                return waypost.show_overlay(style(&it.label, &it.duration)?).await.map(outlined);
            }
            Operation::HideOverlay(_) => waypost.hide_overlay().await,
            Operation::Highlight(it) => {
                waypost.highlight(&it.selector, style(&it.label, &it.duration)?).await
            }
            Operation::Select(it) => waypost.select(&it.selector).await,
            Operation::Find(it) => waypost.find(&it.selector).await,
            Operation::Read(it) => match &it.ask {
                Some(question) => waypost.ask(&it.selector, question, None).await,
                None if it.table == Some(true) => waypost.read_table(&it.selector).await,
                None => waypost.read(&it.selector).await,
            },
            Operation::Wait(it) => waypost.wait(&it.selector, it.state.unwrap_or_default()).await,
            Operation::Click(it) => {
                let click = Click::new(aim(FROM, &it.selector, (it.x, it.y))?);
                let click = click.button(it.button.unwrap_or_default());
                waypost.click(click.count(it.count.unwrap_or(1))).await
            }
            Operation::Invoke(it) => waypost.invoke(&it.selector).await,
            Operation::Hover(it) => waypost.hover(aim(FROM, &it.selector, (it.x, it.y))?).await,
            Operation::Type(it) if it.append == Some(true) => {
                waypost.append_text(&it.selector, &it.text).await
            }
            Operation::Type(it) => waypost.type_text(&it.selector, &it.text).await,
            Operation::Paste(it) => waypost.paste(&it.selector, &it.text).await,
            Operation::Clipboard(it) => match &it.text {
                Some(text) => waypost.set_clipboard(text).await,
                None => waypost.clipboard().await,
            },
            Operation::Set(it) => waypost.set(&it.selector, &it.value).await,
            Operation::Press(it) => match &it.selector {
                Some(selector) => waypost.press_in(selector, &it.key).await,
                None => waypost.press(&it.key).await,
            },
            Operation::Scroll(it) => {
                let place = match (&it.selector, it.x) {
                    (None, None) => "role:window || role:dialog".into(),
                    _ => aim(FROM, &it.selector, (it.x, it.y))?,
                };
                match &it.until {
                    Some(until) => {
                        waypost.scroll_until(place, it.direction, until, it.amount).await
                    }
                    None => waypost.scroll(place, it.direction, it.amount.unwrap_or(3)).await,
                }
            }
            Operation::Drag(it) => {
                let from = aim(FROM, &it.selector, (it.x, it.y))?;
                waypost.drag(from, aim(TO, &it.to, (it.to_x, it.to_y))?).await
            }
            Operation::Open(it) => {
                waypost.open(Open::new(&it.app_name).args(it.arguments.iter().flatten())).await
            }
        };
        reply.map(output)
    }
}
