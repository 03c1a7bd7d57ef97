//! `menu`: opens each menu along a path, and clicks its last item.
//!
//! Each name counts only where it has come into view since its menu was opened, so a button of the
//! same name is never taken for it. An item on the way is opened by the pointer's resting on it, and
//! clicked only if it says that it has a submenu: a wrong path must run no command.

use std::time::Duration;

use waypost_core::{
    Element, Engine, Error, ErrorCode, Hints, Role, Selector, States, Window, WindowKind, text,
};

use super::Transaction;
use super::click::{click_ready, commit_click};
use super::list::{CLOSING, escape, look_around};
use super::option::in_words;
use super::pipeline::{Ready, ready, ready_by};
use crate::locate::{self, CANDIDATES, LookOptions, Query};
use crate::refs;
use crate::runtime::Call;
use crate::scene::Scene;
use crate::types::{Failure, Reply, Result};
use crate::wait::{Backoff, Control, Needs};

/// The most names in a path.
const DEEPEST: usize = 10;
/// How long a menu gets to show its items.
const OPENING: Duration = Duration::from_secs(2);
/// How long the pointer rests on an item before it is taken to need a click.
const RESTING: Duration = Duration::from_millis(700);
/// Raising a window would close its menus.
const ITEM: Needs = Needs { active: false, ..Needs::CLICK };

/// The names in `File > Export`. `\>` is a `>` within a name.
pub fn menu_path(path: &str) -> Result<Vec<String>> {
    const KEPT: &str = "\0";
    let names: Vec<_> =
        path.replace("\\>", KEPT).split('>').map(|name| name.trim().replace(KEPT, ">")).collect();
    if names.len() > DEEPEST || names.iter().any(String::is_empty) {
        let why = format!("write a menu's path as 1 to {DEEPEST} names, such as \"File > Export\"");
        return Err(Error::invalid(why).into());
    }
    Ok(names)
}

fn is_in_bar(scene: &Scene, index: usize) -> bool {
    let mut above = scene.ancestors(index).filter(|it| it.role != Role::Group);
    above.next().is_some_and(|it| it.role == Role::MenuBar)
}

fn is_popup(window: &Window) -> bool {
    matches!(window.kind, WindowKind::Menu | WindowKind::Popup)
}

/// Whether the control is an entry of an open menu, and no title or button that opens one.
fn is_item(control: &Control) -> bool {
    let is_entry = matches!(control.element.role, Role::MenuItem | Role::Menu);
    is_popup(control.window()) || is_entry && !is_in_bar(control.scene(), control.hit.index)
}

/// The query for `name` in the menu that opens next.
async fn in_next_menu(call: &Call, name: &str) -> Result<Query> {
    let query = Query::new(call, Selector::literal(name)).await?.among(|_, _| true);
    let scene = locate::search(call, &query, LookOptions::of(call)).await?.scene;
    let shown = scene.elements().iter().filter(|it| !it.is(States::HIDDEN));
    let known: Vec<_> = shown.map(|it| (it.window, it.bounds, text::fold(&it.name))).collect();
    Ok(query.among(move |scene, at| {
        let it = &scene.elements()[at];
        let mut there = known.iter().filter(|was| was.0 == it.window && was.1.iou(it.bounds) > 0.5);
        // A submenu may slide into the place of its menu.
        !there.any(|was| was.2 == text::fold(&it.name))
    }))
}

/// The query for a path's first name. A menu bar's title wins over all else of that name.
async fn first_query(call: &Call, name: &str) -> Result<Query> {
    let in_bar = Query::new(call, Selector::literal(name)).await?.among(is_in_bar);
    let options = LookOptions { via: Some(Engine::Tree), ..LookOptions::of(call) };
    if locate::search(call, &in_bar, options).await.is_ok_and(|look| !look.hits.is_empty()) {
        return Ok(in_bar);
    }
    Query::new(call, Selector::literal(name)).await
}

/// The entries of the innermost open menu.
async fn entries(call: &Call, opener: &Control) -> Result<(Scene, Vec<Element>)> {
    let mut look = look_around(call, opener, false).await?;
    let popup = look.scene.scope.windows.iter().find(|it| is_popup(it)).cloned();
    let has_tree = |popup: &Window| {
        look.scene.tree().iter().any(|it| it.window == Some(popup.id) && !it.name.is_empty())
    };
    if let Some(popup) = popup.as_ref().filter(|it| !has_tree(it)) {
        locate::read_text(call, &mut look, &[popup.bounds], &Hints::default()).await?;
    }
    let scene = look.scene;
    let is_entry = |&(at, it): &(usize, &Element)| {
        let is_inside = match &popup {
            Some(popup) => {
                it.window == Some(popup.id) && it.parent.is_some() != it.source.reads_pixels()
            }
            None => it.role == Role::MenuItem && !is_in_bar(&scene, at),
        };
        is_inside && !it.is(States::HIDDEN) && !it.name.is_empty()
    };
    let entries =
        scene.elements().iter().enumerate().filter(is_entry).map(|it| it.1.clone()).collect();
    Ok((scene, entries))
}

/// The failure for a menu that lacks `name`, with its entries as the candidates.
async fn no_such_item(call: &Call, opener: &Control, name: &str) -> Result<Failure> {
    let (scene, mut entries) = entries(call, opener).await?;
    let title = &opener.element.name;
    let is_opener = |it: &Element| it.name == *title && it.bounds.iou(opener.element.bounds) > 0.5;
    let why = if entries.iter().any(is_opener) {
        format!("the item {title:?} opens no menu, so it has no item {name:?}")
    } else {
        format!("the menu {title:?} has no item {name:?}: {}", in_words(&entries))
    };
    entries.sort_by_key(|it| strsim::osa_distance(&it.name.to_lowercase(), &name.to_lowercase()));
    entries.truncate(CANDIDATES);
    let candidates = refs::describe(call, &scene, &entries).await;
    Ok(Failure { candidates, ..Failure::new(ErrorCode::NotFound, why) })
}

/// How many menus are open: the app's own windows, and those inside a page.
async fn open_menus(call: &Call, first: &Ready) -> usize {
    let Ok(look) = look_around(call, &first.control, false).await else { return 0 };
    let scene = &look.scene;
    let is_in_page = |it: &&Element| it.role == Role::Menu && it.is(States::WEB) && it.is_showing();
    scene.scope.windows.iter().filter(|it| is_popup(it)).count()
        + scene.elements().iter().filter(is_in_page).count()
}

/// Presses Escape until no more menus are open than `before`.
async fn close_menus(call: &Call, first: &Ready, before: usize) {
    let mut open = open_menus(call, first).await;
    // A menu that is painted inside its window cannot be counted.
    let is_painted = first.control.element.source.reads_pixels() && !is_item(&first.control);
    if open == before && is_painted {
        let _ = escape(call, first).await;
    }
    while open > before && escape(call, first).await.is_ok() {
        let (was, mut backoff) = (open, Backoff::new(call, call.deadline.capped(CLOSING)));
        while open >= was && backoff.sleep().await {
            open = open_menus(call, first).await;
        }
        if open >= was {
            return call.note("a menu is still open");
        }
    }
    // Qt leaves the keyboard with the bar after its last menu has closed.
    let is_bar = is_in_bar(first.control.scene(), first.control.hit.index);
    if is_bar && first.control.refreshed(call).await.is_some_and(|it| it.is(States::FOCUSED)) {
        let _ = escape(call, first).await;
    }
}

/// Whether the item says that it opens a menu. Qt's says so only by the closed menu inside it.
async fn has_submenu(call: &Call, item: &Control) -> bool {
    let element = &item.element;
    if element.role == Role::Menu || element.is(States::HAS_POPUP) {
        return true;
    }
    let Ok(look) = look_around(call, item, true).await else { return false };
    let all = look.scene.elements();
    let menus = all.iter().filter(|it| it.role == Role::Menu);
    let mut owners = menus.filter_map(|menu| all.get(menu.parent?));
    !element.handle.is_empty() && owners.any(|owner| owner.handle == element.handle)
}

/// Opens the menu of `opener`, and gives the item that `query` names in it, with the pointer away.
async fn open(transaction: &mut Transaction<'_>, opener: &Ready, query: &Query) -> Result<Ready> {
    let call = transaction.call;
    let mut find = async |patience| {
        let (patience, deadline) =
            (call.deadline.share(50).capped(patience), call.deadline.share(80));
        ready_by(transaction, query, Needs::HOVER, patience, deadline).await
    };
    if !is_item(&opener.control) {
        commit_click(call, opener).await?;
    } else if has_submenu(call, &opener.control).await {
        let before = open_menus(call, opener).await;
        match find(RESTING).await {
            Err(failure) if failure.code == ErrorCode::NotFound => {}
            found => return found,
        }
        let is_open =
            opener.control.refreshed(call).await.is_some_and(|it| it.is(States::EXPANDED));
        if !is_open && open_menus(call, opener).await == before {
            commit_click(call, opener).await?;
        }
    }
    find(OPENING).await
}

async fn follow(
    transaction: &mut Transaction<'_>,
    first: &Ready,
    mut query: Query,
    names: &[String],
) -> Result<Ready> {
    let (call, mut item) = (transaction.call, None::<Ready>);
    for (place, name) in names.iter().enumerate() {
        let opener = item.as_ref().unwrap_or(first);
        match open(transaction, opener, &query).await {
            Err(failure) if failure.code == ErrorCode::NotFound => {
                return Err(no_such_item(call, &opener.control, name).await.unwrap_or(failure));
            }
            found => drop(found?),
        }
        let next = match names.get(place + 1) {
            Some(next) => Some(in_next_menu(call, next).await?),
            None => None,
        };
        let (patience, deadline) =
            (call.deadline.share(50).capped(OPENING), call.deadline.share(80));
        item = Some(ready_by(transaction, &query, ITEM, patience, deadline).await?);
        query = next.unwrap_or(query);
    }
    item.ok_or_else(|| Error::invalid("the menu's path is empty").into())
}

pub(crate) async fn menu(transaction: &mut Transaction<'_>, path: Vec<String>) -> Result<Reply> {
    let call = transaction.call;
    let Some((title, names)) = path.split_first() else {
        return Err(Error::invalid("the menu's path is empty").into());
    };
    let query = first_query(call, title).await?;
    let seen = ready(transaction, &query, Needs::HOVER).await?;
    let mut before = open_menus(call, &seen).await;
    if before > 0 && is_in_bar(seen.control.scene(), seen.control.hit.index) {
        // A click on the title of an open menu would close it.
        close_menus(call, &seen, 0).await;
        before = 0;
    }
    let next = match names.first() {
        Some(name) => Some(in_next_menu(call, name).await?),
        None => None,
    };
    let first = ready(transaction, &query, Needs::CLICK).await?;
    let last = match next {
        None => first,
        Some(next) => match follow(transaction, &first, next, names).await {
            Ok(last) => last,
            Err(failure) => {
                close_menus(call, &first, before).await;
                return Err(failure);
            }
        },
    };
    let effect = click_ready(call, &last).await?;
    Ok(last.reply(call, effect).await)
}
