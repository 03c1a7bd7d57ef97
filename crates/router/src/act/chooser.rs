//! Opens a file chooser, has it take a file, and closes it again if it will not.

use std::path::PathBuf;
use std::time::Duration;

use waypost_core::{
    Chord, Engine, Error, ErrorCode, Hints, Key, Role, Selector, States, Window, WindowKind,
};

use super::Transaction;
use super::click::commit_click;
use super::keyboard::{FocusWitness, Keyboard};
use super::pipeline::{Ready, ready, ready_by};
use super::prepare::activate;
use crate::locate::{self, LookOptions, Query};
use crate::runtime::Call;
use crate::types::{Effect, Failure, Reply, Result};
use crate::wait::{Backoff, Needs};

/// How long a chooser gets to close, or to show its button.
const ANSWERING: Duration = Duration::from_secs(3);
/// How long it gets to close after Enter, before its button is clicked.
const AFTER_ENTER: Duration = Duration::from_millis(400);
/// What the button that takes the files is called.
const ACCEPT: [&str; 4] = ["open", "select", "choose", "upload"];

/// Waits for the window that the click on `opener` brings up. It may be a portal's.
async fn opened(call: &Call, opener: &Ready) -> Result<Window> {
    let (before, owner) = (&opener.control.scene().stack, opener.control.window());
    let is_chooser = |it: &Window| {
        matches!(it.kind, WindowKind::Dialog | WindowKind::Normal)
            && !it.hidden
            && (it.owner == Some(owner.id) || it.kind == WindowKind::Dialog && it.pid == owner.pid)
            && before.iter().all(|old| old.id != it.id)
    };
    let mut backoff = Backoff::new(call, call.deadline.share(60));
    while backoff.sleep().await {
        if let Some(chooser) = call.screen.windows().await?.into_iter().find(is_chooser) {
            return Ok(chooser);
        }
    }
    Err(Error::failed(format!("{} was clicked, and opened no file chooser", opener.control)).into())
}

async fn has_closed(call: &Call, chooser: &Window, patience: Duration) -> Result<bool> {
    let mut backoff = Backoff::new(call, call.deadline.share(50).capped(patience));
    while call.screen.windows().await?.iter().any(|it| it.id == chooser.id && !it.hidden) {
        if !backoff.sleep().await {
            return Ok(false);
        }
    }
    Ok(true)
}

/// The path to type. Choosers have no common way to take several.
fn path_to_type(files: &[PathBuf]) -> Result<&str> {
    let [path] = files else {
        let why = "a file chooser is given one file at a time; several go in only through the DOM";
        return Err(Failure::new(ErrorCode::Unsupported, why));
    };
    let text = path.to_str().filter(|text| !text.contains(char::is_control));
    Ok(text.ok_or_else(|| Error::invalid(format!("the path {path:?} cannot be typed")))?)
}

/// The chooser's own button, which no file of the same name in its list is taken for.
async fn accept_button(call: &Call, chooser: &Window) -> Result<Query> {
    let (id, frame) = (chooser.id, chooser.bounds);
    let names = ACCEPT.map(|name| format!("name:{name}")).join(" || ");
    let query = Query::new(call, Selector::parse(&names)?).await?;
    Ok(query.among(move |scene, at| {
        let element = &scene.elements()[at];
        if !ACCEPT.iter().any(|name| element.name.eq_ignore_ascii_case(name)) {
            return false;
        }
        if !element.source.reads_pixels() {
            return element.window == Some(id) && element.role == Role::Button;
        }
        let middle = element.bounds.center();
        let from_edge = (middle.y - frame.y).min(frame.bottom() - middle.y);
        frame.contains(middle) && middle.x > frame.center().x && from_edge < frame.height / 6
    }))
}

/// Puts `path` in place of the focused field's text.
async fn type_path(keyboard: &mut Keyboard<'_>, path: &str) -> Result<()> {
    keyboard.chord(Chord::select_all()).await?;
    keyboard.text(path, false).await?;
    keyboard.let_text_arrive().await
}

async fn answer(
    transaction: &mut Transaction<'_>,
    keyboard: &mut Keyboard<'_>,
    opener: &Ready,
    chooser: &Window,
    path: &str,
) -> Result<()> {
    let call = transaction.call;
    // No key goes to a dialog that may be something else, such as a question.
    let accept = accept_button(call, chooser).await?;
    let mut backoff = Backoff::new(call, call.deadline.share(50).capped(ANSWERING));
    while locate::search(call, &accept, LookOptions::of(call)).await?.hits.is_empty() {
        if !backoff.sleep().await {
            let (control, title) = (&opener.control, &chooser.title);
            let why = format!("{control} opened {title:?}, which has no button to open a file");
            return Err(Error::failed(why).into());
        }
    }
    keyboard.chord(Chord::chooser_path()).await?;
    keyboard.let_text_arrive().await?;
    type_path(keyboard, path).await?;
    let element = &opener.control.element;
    let is_native = element.source == Engine::Tree && !element.is(States::WEB);
    // On macOS the path is typed into a sheet, which Enter closes.
    // In a browser's chooser, Enter may press Cancel.
    if is_native || cfg!(target_os = "macos") {
        keyboard.chord(Chord::plain(Key::Enter)).await?;
        call.screen.ping(chooser, call.deadline).await?;
        if has_closed(call, chooser, AFTER_ENTER).await? {
            return Ok(());
        }
        // GTK 3 ignores Enter until it has checked the path, and Qt may only go to its folder.
        let again = async {
            type_path(keyboard, path).await?;
            keyboard.chord(Chord::plain(Key::Enter)).await
        };
        let sent = if is_native { again.await } else { Ok(()) };
        if has_closed(call, chooser, AFTER_ENTER).await? {
            return Ok(());
        }
        sent?;
    }
    let needs = Needs { whole: true, ..Needs::CLICK };
    let patience = call.deadline.share(50).capped(ANSWERING);
    match ready_by(transaction, &accept, needs, patience, call.deadline.share(80)).await {
        Ok(button) => commit_click(call, &button).await?,
        Err(_) if has_closed(call, chooser, Duration::ZERO).await? => return Ok(()),
        Err(failure) => return Err(failure),
    }
    if has_closed(call, chooser, ANSWERING).await? {
        return Ok(());
    }
    Err(Error::failed(format!("the file chooser did not take {path:?}")).into())
}

pub(super) async fn choose(
    transaction: &mut Transaction<'_>,
    query: &Query,
    files: &[PathBuf],
) -> Result<Reply> {
    let (call, path) = (transaction.call, path_to_type(files)?);
    let opener = ready(transaction, query, Needs::CLICK).await?;
    commit_click(call, &opener).await?;
    let chooser = opened(call, &opener).await?;
    let scope = locate::survey(call, &Hints::default(), LookOptions::of(call)).await?.scene.scope;
    activate(call, &scope, &chooser).await?;
    locate::until_still(call, chooser.bounds, call.deadline).await?;
    let mut keyboard = Keyboard::new(call, &opener.guard, &scope, &chooser, FocusWitness::None);
    if let Err(failure) = answer(transaction, &mut keyboard, &opener, &chooser, path).await {
        // The first Escape may only close a list of completions.
        for _ in 0..2 {
            let sent = keyboard.chord(Chord::plain(Key::Escape)).await;
            if sent.is_err() || has_closed(call, &chooser, ANSWERING).await.unwrap_or(true) {
                break;
            }
        }
        return Err(failure);
    }
    Ok(opener.reply(call, Effect::Changed).await)
}
