//! Chooses an option of a list, from that list alone. One that is not in view is searched for: by
//! the list's own field, by its first letters, or with the wheel.

use std::sync::Arc;
use std::time::Duration;

use waypost_core::{
    Chord, Element, Error, ErrorCode, Input, Key, Rect, Role, Selector, States, WindowKind, text,
};

use super::click::commit_click;
use super::focus::keyboard;
use super::keyboard::FocusWitness;
use super::list::{CLOSING, Closed, is_item, look_around};
use super::pipeline::{Ready, ready_by};
use super::typing::type_into;
use super::{Transaction, prove};
use crate::locate::{self, CANDIDATES, Query};
use crate::refs;
use crate::runtime::Call;
use crate::scene::Scene;
use crate::types::{Effect, Failure, Reply, Result};
use crate::wait::Needs;

/// How long a list that is open gets to show the option: it may be fetching its entries.
const FILLING: Duration = Duration::from_secs(2);
/// The most options that an error names.
const NAMED: usize = 20;
/// The most pixels that a notch of the wheel scrolls, in any common toolkit.
const NOTCH: i32 = 120;

/// The names of `options`, as the end of an error's message.
pub(super) fn in_words(options: &[Element]) -> String {
    let mut names: Vec<_> = options.iter().map(|it| &it.name).filter(|it| !it.is_empty()).collect();
    names.dedup();
    let more = names.len().saturating_sub(NAMED);
    names.truncate(NAMED);
    match more {
        _ if names.is_empty() => "it shows none".into(),
        0 => format!("it has {names:?}"),
        _ => format!("it has {names:?} and {more} more"),
    }
}

/// An open list, and the option that is sought in it.
struct Search<'a> {
    call: &'a Call,
    owner: &'a Ready,
    closed: &'a Closed,
    option: &'a str,
}

impl Search<'_> {
    async fn look(&self) -> Result<(Scene, Vec<Element>)> {
        let scene = look_around(self.call, &self.owner.control, true).await?.scene;
        let entries = self.closed.entries(&scene).unwrap_or_default();
        Ok((scene, entries))
    }

    fn find_in<'a>(&self, scene: &'a Scene) -> Option<&'a Element> {
        let option = text::fold(self.option);
        let is_it = |(at, it): &(usize, &Element)| {
            !it.is(States::HIDDEN)
                && text::fold(&it.name) == option
                && self.closed.holds(scene, *at)
        };
        let all = scene.elements().iter().enumerate();
        all.filter(is_it).map(|(_, it)| it).min_by_key(|it| !it.is_showing())
    }

    async fn is_revealed(&self, scene: &Scene, entry: &Element) -> bool {
        let Some(engine) = self.call.engines.owner_of_node(entry) else { return false };
        engine
            .reveal(&scene.scope, entry, self.call.deadline.share(30))
            .await
            .is_ok_and(|it| it.is_showing())
    }

    /// Types the option's first word, at which a page's list jumps to it. A space would choose.
    async fn type_ahead(&self, scene: &Scene, entry: &Element) -> Result<bool> {
        let mut keyboard = keyboard(self.call, self.owner, FocusWitness::None);
        keyboard.release();
        keyboard.text(self.option.split_whitespace().next().unwrap_or_default(), false).await?;
        let now = prove::read_back_soon(self.call, &scene.scope, entry, Element::is_showing).await;
        Ok(now.is_some_and(|it| it.is_showing()))
    }

    /// The option, if it is an entry of a browser's own popup.
    fn find_in_popup<'a>(&self, scene: &'a Scene) -> Option<&'a Element> {
        let has_popup = scene.scope.windows.iter().any(|it| it.kind == WindowKind::Menu);
        let is_native = |it: &&Element| {
            has_popup && it.role == Role::MenuItem && it.is(States::WEB) && !it.is(States::DISABLED)
        };
        self.find_in(scene).filter(is_native)
    }

    /// Chooses an entry of a browser's own popup by typing its name, and says whether that worked.
    /// The tree of such a popup does not follow its scrolling, but tells which entry is current.
    async fn choose_by_keys(&self, scene: &Scene, entry: &Element) -> Result<bool> {
        let mut keyboard = keyboard(self.call, self.owner, FocusWitness::None);
        keyboard.release();
        keyboard.text(entry.name.trim(), false).await?;
        let is_current = |it: &Element| it.is(States::FOCUSED | States::SELECTED);
        let now = prove::read_back(self.call, &scene.scope, entry, is_current).await;
        if !now.is_some_and(|it| is_current(&it)) {
            return Ok(false);
        }
        keyboard.chord(Chord::plain(Key::Enter)).await.map(|()| true)
    }

    /// Turns the wheel to one end of the list and then to the other, until the option shows.
    async fn wheel(&self, mut entries: Vec<Element>) -> Result<()> {
        let (call, scope) = (self.call, &self.owner.control.scene().scope);
        let in_view = |entries: &[Element]| -> Vec<_> {
            entries
                .iter()
                .filter(|it| it.is_showing())
                .map(|it| (it.name.clone(), it.bounds))
                .collect()
        };
        let Some(area) = in_view(&entries).into_iter().map(|it| it.1).reduce(Rect::union) else {
            return Ok(());
        };
        let patience = call.deadline.share(70);
        for direction in [1, -1] {
            while !patience.expired() {
                let dy = direction * (area.height / NOTCH).max(1);
                call.screen
                    .send(&self.owner.guard, Input::Scroll { at: area.center(), dx: 0, dy })
                    .await?;
                prove::wait_for_app(call, scope).await;
                locate::until_still(call, area, call.deadline).await?;
                let (scene, now) = self.look().await?;
                if self.find_in(&scene).is_some_and(Element::is_showing) || now.is_empty() {
                    return Ok(());
                } else if in_view(&std::mem::replace(&mut entries, now)) == in_view(&entries) {
                    break;
                }
            }
        }
        if patience.expired() {
            return Err(Error::timeout("scrolling through the list").into());
        }
        Ok(())
    }

    async fn bring_into_view(
        &self,
        transaction: &mut Transaction<'_>,
        scene: Scene,
        entries: Vec<Element>,
    ) -> Result<()> {
        let entry = self.find_in(&scene);
        if let Some(entry) = entry
            && (entry.is_showing() || self.is_revealed(&scene, entry).await)
        {
            return Ok(());
        } else if let Some(field) = self.closed.search_field(&scene) {
            let query = Query::of(self.call, field).await?;
            let (patience, deadline) = (self.call.deadline.capped(CLOSING), self.call.deadline);
            let field = ready_by(transaction, &query, Needs::FILL, patience, deadline).await?;
            return type_into(transaction, &query, field, self.option, false, &[]).await.map(drop);
        }
        let is_typed_into = self.owner.control.element.is(States::EDITABLE);
        // In a native menu a letter may choose an entry.
        if let Some(entry) = entry.filter(|it| it.is(States::WEB) && !is_typed_into)
            && self.type_ahead(&scene, entry).await?
        {
            return Ok(());
        }
        // A virtual list has a few rows beyond its view, and makes the rest as it scrolls.
        if entries.iter().any(|it| !it.is_showing()) {
            self.wheel(entries).await?;
        }
        Ok(())
    }

    /// The failure for a list that lacks the option, with the list's own entries as its candidates.
    async fn no_such_option(&self) -> Result<Failure> {
        let (control, option) = (&self.owner.control, self.option);
        let scene = look_around(self.call, control, true).await?.scene;
        let Some(mut entries) = self.closed.entries(&scene) else {
            let why = format!("{control} showed no list with the option {option:?}");
            return Ok(Failure::new(ErrorCode::NotFound, why));
        };
        let mut why = format!("the list {:?} has no option {option:?}", control.element.name);
        if !entries.is_empty() {
            why = format!("{why}: {}", in_words(&entries));
        }
        entries.truncate(CANDIDATES);
        let candidates = refs::describe(self.call, &scene, &entries).await;
        Ok(Failure { candidates, ..Failure::new(ErrorCode::NotFound, why) })
    }
}

/// Clicks `option` in the list that has been opened since `closed`. The list is closed afterwards,
/// whether or not it had the option.
pub(super) async fn pick(
    transaction: &mut Transaction<'_>,
    owner: &Ready,
    closed: &Arc<Closed>,
    option: &str,
) -> Result<()> {
    let (call, list) = (transaction.call, closed.clone());
    let search = Search { call, owner, closed, option };
    let query = Query::new(call, Selector::literal(option)).await?;
    let query = query.among(move |scene, index| list.holds(scene, index));
    let finding = async {
        let open = closed.opened(call, &owner.control, FILLING).await;
        if open.is_some_and(|scene| !search.find_in(&scene).is_some_and(Element::is_showing)) {
            let (mut scene, mut entries) = search.look().await?;
            if let Some(entry) = search.find_in_popup(&scene) {
                if search.choose_by_keys(&scene, entry).await? {
                    return Ok(None);
                }
                // The keys may have scrolled it.
                (scene, entries) = search.look().await?;
            }
            search.bring_into_view(transaction, scene, entries).await?;
        }
        let (patience, deadline) =
            (call.deadline.share(40).capped(FILLING), call.deadline.share(80));
        ready_by(transaction, &query, Needs::OPTION, patience, deadline).await.map(Some)
    };
    let failure = match Box::pin(finding).await {
        Ok(item) => {
            if let Some(item) = item {
                commit_click(call, &item).await?;
            }
            closed.close(call, owner, CLOSING).await;
            return Ok(());
        }
        Err(failure) if failure.code == ErrorCode::NotFound => {
            search.no_such_option().await.unwrap_or(failure)
        }
        Err(failure) => failure,
    };
    closed.close(call, owner, Duration::ZERO).await;
    Err(failure)
}

/// Selects `option` in a list that is always open.
pub(super) async fn select(
    transaction: &mut Transaction<'_>,
    list: &Ready,
    option: &str,
) -> Result<Reply> {
    let (call, control) = (transaction.call, &list.control);
    let handle = control.element.handle.clone();
    let is_entry = move |scene: &Scene, at: usize| {
        is_item(&scene.elements()[at])
            && scene.ancestors(at).any(|it| it.role == Role::List && it.handle == handle)
    };
    let query = Query::new(call, Selector::literal(option)).await?.among(is_entry.clone());
    let patience = call.deadline.share(40).capped(FILLING);
    let item = match ready_by(transaction, &query, Needs::OPTION, patience, call.deadline).await {
        Err(failure) if failure.code == ErrorCode::NotFound => {
            let scene = look_around(call, control, true).await?.scene;
            let entries = (0..scene.elements().len()).filter(|&at| is_entry(&scene, at));
            let entries: Vec<_> = entries.map(|at| scene.elements()[at].clone()).collect();
            let message = format!("{control} has no option {option:?}: {}", in_words(&entries));
            return Err(Failure { message, ..failure });
        }
        found => found?,
    };
    let is_chosen = |it: &Element| it.is(States::SELECTED | States::CHECKED);
    if !is_chosen(&item.control.element) {
        commit_click(call, &item).await?;
        let now =
            prove::read_back(call, &control.scene().scope, &item.control.element, is_chosen).await;
        if !now.is_some_and(|it| is_chosen(&it)) {
            return Err(Error::failed(format!(
                "{} was clicked, and is not selected",
                item.control
            ))
            .into());
        }
    }
    Ok(list.reply(call, Effect::Confirmed).await)
}
