//! Carries out a checked [`Request`] by calling the router.

use std::path::Path;
use std::time::Instant;

use serde::Serialize;
use serde_json::Value;
use waypost_router::{
    Aim, Classification, Click, Engine, Open, Overlay, Reply, Result, Screenshot, ScriptReply,
    Snapshot, SnapshotOptions, Target, Waypost, WindowList, internal, parse_duration, parse_labels,
    parse_modifiers, parse_via, to_json,
};

use crate::arguments::{self, Common, Scroll, Tree};
use crate::grammar::{Duration, HeldKeys, Labels, parse_point};
use crate::places::{AT, WHOLE_WINDOW};
use crate::schema::FieldError;
use crate::tools::{Operation, Request};

/// The reply of `find_all`.
#[derive(Clone, Debug, Serialize)]
pub struct Matches {
    /// Its `elements` are the matches.
    #[serde(flatten)]
    pub reply: Reply,
    exists: bool,
    count: usize,
}

/// What an operation gave. It serialises as `--json` prints it, but for `ok`.
#[derive(Clone, Debug, Serialize)]
#[serde(untagged)]
#[allow(missing_docs)]
pub enum Output {
    Reply(Reply),
    /// A reply whose point is its `text`.
    Text(Reply),
    Matches(Matches),
    Windows(WindowList),
    Classification(Classification),
    Snapshot(Snapshot),
    Screenshot(Screenshot),
    Script(ScriptReply),
}

impl Output {
    /// The object that `--json` prints.
    pub fn json(&self) -> Value {
        to_json(&Ok(self))
    }

    /// A snapshot's elements as text.
    pub fn outline(&self) -> Option<String> {
        if let Self::Snapshot(snapshot) = self { Some(snapshot.to_string()) } else { None }
    }
}

impl Common {
    /// `waypost`, with what these arguments say in place of its own choices.
    pub(crate) fn apply(&self, waypost: &Waypost) -> Result<Waypost> {
        let (mut waypost, mut target) = (waypost.clone(), Target::new());
        if let Some(title) = self.window.as_deref() {
            target = target.window(title);
        }
        if let Some(process) = self.process.as_deref() {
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
    let options = tree.selector.as_deref().into_iter().fold(options, SnapshotOptions::within);
    let options = tree.annotate.as_deref().into_iter().fold(options, SnapshotOptions::annotate);
    let options = tree.save.as_deref().into_iter().fold(options, SnapshotOptions::save);
    waypost.snapshot(options.interactive(tree.interactive == Some(true))).await
}

async fn screenshot(waypost: &Waypost, wanted: &arguments::Screenshot) -> Result<Screenshot> {
    let screenshot = match &wanted.selector {
        Some(selector) => waypost.screenshot_of(selector).await?,
        None if wanted.screen == Some(true) => waypost.screenshot_of_screen().await?,
        None => waypost.screenshot().await?,
    };
    wanted.path.as_deref().map_or(Ok(()), |path| screenshot.save(path)).map(|()| screenshot)
}

fn style(label: &Option<Labels>, duration: &Option<Duration>) -> Result<Overlay> {
    let mut style = Overlay::new();
    if let Some(label) = label {
        style = style.labels(parse_labels(label)?);
    }
    if let Some(duration) = duration {
        style = style.duration(parse_duration(duration)?);
    }
    Ok(style)
}

fn holding(waypost: &Waypost, keys: &Option<HeldKeys>) -> Result<Waypost> {
    Ok(waypost.holding(keys.as_deref().map(parse_modifiers).transpose()?.unwrap_or_default()))
}

impl Scroll {
    pub(crate) fn aim(&self) -> Result<Aim, FieldError> {
        let whole = || crate::grammar::Selector(WHOLE_WINDOW.into());
        let selector = self.selector.clone().or_else(|| self.x.or(self.y).is_none().then(whole));
        AT.aim(&selector, (self.x, self.y), &self.offset)
    }
}

impl Request {
    /// `waypost`, aimed at this request's window, with its engine and timeout.
    pub fn aimed(&self, waypost: &Waypost) -> Result<Waypost> {
        self.common.apply(waypost)
    }

    /// Carries the request out. Dropping the future cancels it.
    pub async fn perform(&self, waypost: &Waypost) -> Result<Output> {
        let started = Instant::now();
        let result = Box::pin(self.dispatch(waypost)).await;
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
        let waypost = self.aimed(waypost)?;
        let reply = match &self.operation {
            Operation::ListWindows(_) => return waypost.windows().await.map(Output::Windows),
            Operation::Classify(_) => return waypost.classify().await.map(Output::Classification),
            Operation::Tree(it) => {
                return Box::pin(snapshot(&waypost, it)).await.map(Output::Snapshot);
            }
            Operation::Screenshot(it) => {
                return screenshot(&waypost, it).await.map(Output::Screenshot);
            }
            Operation::Validate(it) => {
                let reply = waypost.find_all(&it.selector).await?;
                let count = reply.elements.len();
                return Ok(Output::Matches(Matches { reply, exists: count > 0, count }));
            }
            Operation::Script(it) => {
                let args = it.args.as_deref().and_then(|args| serde_json::from_str(args).ok());
                return waypost
                    .script(&it.script, &args.unwrap_or_default())
                    .await
                    .map(Output::Script);
            }
            Operation::ShowOverlay(it) => {
                return waypost
                    .show_overlay(style(&it.label, &it.duration)?)
                    .await
                    .map(Output::Snapshot);
            }
            Operation::Read(it) => {
                let earlier = it.earlier.as_deref().map(Path::new);
                let reply = match &it.ask {
                    Some(question) => waypost.ask(&it.selector, question, earlier).await,
                    None if it.table == Some(true) => waypost.read_table(&it.selector).await,
                    None => waypost.read(&it.selector).await,
                };
                return reply.map(Output::Text);
            }
            Operation::Clipboard(it) => match &it.text {
                Some(text) => waypost.set_clipboard(text).await,
                None => return waypost.clipboard().await.map(Output::Text),
            },
            Operation::HideOverlay(_) => waypost.hide_overlay().await,
            Operation::Highlight(it) => {
                waypost.highlight(&it.selector, style(&it.label, &it.duration)?).await
            }
            Operation::Select(it) => waypost.select(&it.selector).await,
            Operation::Find(it) => waypost.find(&it.selector).await,
            Operation::Wait(it) => waypost.wait(&it.selector, it.state.unwrap_or_default()).await,
            Operation::Delay(it) => internal::pause(&waypost, parse_duration(&it.duration)?)
                .await
                .map(|()| Reply::default()),
            Operation::Click(it) => {
                let click = Click::new(AT.aim(&it.selector, (it.x, it.y), &it.offset)?);
                let click = click.button(it.button.unwrap_or_default());
                holding(&waypost, &it.with)?.click(click.count(it.count.unwrap_or(1))).await
            }
            Operation::Invoke(it) => waypost.invoke(&it.selector).await,
            Operation::Hover(it) => {
                waypost.hover(AT.aim(&it.selector, (it.x, it.y), &it.offset)?).await
            }
            Operation::Type(it) if it.append == Some(true) => {
                waypost.append_text(&it.selector, &it.text).await
            }
            Operation::Type(it) => waypost.type_text(&it.selector, &it.text).await,
            Operation::Paste(it) => waypost.paste(&it.selector, &it.text).await,
            Operation::Set(it) => waypost.set(&it.selector, &it.value).await,
            Operation::Press(it) => match &it.selector {
                Some(selector) => waypost.press_in(selector, &it.key).await,
                None => waypost.press(&it.key).await,
            },
            Operation::Scroll(it) => {
                let (place, waypost) = (it.aim()?, holding(&waypost, &it.with)?);
                match &it.until {
                    Some(until) => {
                        waypost.scroll_until(place, it.direction, until, it.amount).await
                    }
                    None => waypost.scroll(place, it.direction, it.amount.unwrap_or(3)).await,
                }
            }
            Operation::Drag(it) => {
                let path = it.through.iter().flatten().map(|point| parse_point(point));
                let ((from, to), path) = (it.ends()?, path.collect::<Result<Vec<_>>>()?);
                holding(&waypost, &it.with)?.drag_through(from, &path, to).await
            }
            Operation::Menu(it) => waypost.menu(&it.path).await,
            Operation::Window(it) => waypost.window(it.action()?).await,
            Operation::Upload(it) => {
                let files: Vec<&str> = it.files.iter().map(|file| &**file).collect();
                waypost.upload(&it.selector, &files).await
            }
            Operation::Navigate(it) => waypost.navigate(&it.url).await,
            Operation::Open(it) => {
                let arguments = it.arguments.iter().flatten().map(|argument| &**argument);
                let open = Open::new(&*it.app_name).args(arguments);
                waypost.open(it.cdp.into_iter().fold(open, Open::cdp)).await
            }
        };
        reply.map(Output::Reply)
    }
}
