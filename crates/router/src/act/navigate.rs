//! `navigate`: takes a browser's tab to an address, back or forward, or loads it again.
//!
//! It goes by the address bar and the browser's own keys, as a user would, so that the site sees no
//! referrer and sends all its cookies. A window with no address bar goes through its DOM.

use std::time::Duration;

use url::Url;
use waypost_core::{Chord, Element, Engine, Error, ErrorCode, Hints, Key, Modifiers, Role, States};
use waypost_dom_bridge::Visit;

use super::Transaction;
use super::keyboard::{FocusWitness, Keyboard};
use super::pipeline::ready;
use super::prepare::activate;
use super::typing::type_into;
use crate::locate::{self, Look, LookOptions, Query};
use crate::runtime::Call;
use crate::types::{Effect, Failure, Reply, Result};
use crate::wait::{Backoff, Needs};

/// How long a browser gets to leave its page, where it may have none to go to.
const LEAVING: Duration = Duration::from_secs(3);
/// Addresses that run code, or hold it.
const SCRIPTS: [&str; 4] = ["javascript", "vbscript", "data", "blob"];
/// How the addresses of Chromium's and Firefox's pages for a failed load begin.
const ERROR_PAGES: [&str; 3] = ["chrome-error:", "about:neterror", "about:certerror"];

/// Where to go.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs)]
pub enum Destination {
    Address(Url),
    Back,
    Forward,
    Reload,
}

impl Destination {
    /// Reads an address, `back`, `forward` or `reload`. A bare host gets `https://`, or `http://`
    /// if it is a number or this machine.
    pub fn parse(text: &str) -> Result<Self> {
        let text = text.trim();
        let url = match text.to_lowercase().as_str() {
            "back" => return Ok(Self::Back),
            "forward" => return Ok(Self::Forward),
            "reload" => return Ok(Self::Reload),
            _ => Url::parse(text).ok(),
        };
        // In `localhost:3000` the host would pass for a scheme.
        let has_port = |url: &Url| url.path().starts_with(|c: char| c.is_ascii_digit());
        if url.as_ref().is_some_and(|url| SCRIPTS.contains(&url.scheme())) {
            return Err(Error::invalid("the address holds a script or a page of its own").into());
        }
        let url = url.filter(|url| !has_port(url)).or_else(|| {
            let mut url = Url::parse(&format!("https://{text}")).ok()?;
            match url.domain() {
                Some("localhost") | None => url.set_scheme("http").ok().map(|()| url),
                Some(domain) => domain.contains('.').then_some(url.clone()),
            }
        });
        let wrong = || {
            Error::invalid(
                "give an address such as https://example.org, or back, forward or reload",
            )
        };
        Ok(Self::Address(url.ok_or_else(wrong)?))
    }

    fn as_str(&self) -> &str {
        match self {
            Self::Address(url) => url.as_str(),
            Self::Back => "back",
            Self::Forward => "forward",
            Self::Reload => "reload",
        }
    }
}

fn top_page(look: &Look) -> Option<&Element> {
    let (scene, page) = (&look.scene, look.scene.scope.pages.first()?);
    scene
        .tree()
        .iter()
        .find(|it| it.role == Role::Document && it.is(States::WEB) && it.bounds == page.bounds)
}

/// The widest field above the page, in a browser's own window.
fn address_bar(look: &Look) -> Option<&Element> {
    let (window, page) = (&look.scene.scope.window, top_page(look)?.bounds);
    let is_above = |it: &&Element| {
        matches!(it.role, Role::Textbox | Role::Combobox)
            && it.is(States::EDITABLE)
            && it.is_showing()
            && it.window == Some(window.id)
            && it.bounds.bottom() <= page.y
    };
    let widest = look.scene.tree().iter().filter(is_above).max_by_key(|it| it.bounds.width);
    widest.filter(|_| waypost_dom_bridge::is_web_browser(window))
}

/// A look at the window, and the page that it shows.
async fn look(call: &Call) -> Result<(Look, Option<Visit>)> {
    let options = LookOptions { via: None, ..LookOptions::of(call) };
    let look = locate::survey(call, &Hints::default(), options).await?;
    let visit = match top_page(&look) {
        Some(page) => Some(Visit {
            url: page.attribute("url").unwrap_or_default().into(),
            document: page.handle.clone(),
            loading: look.scene.loading || page.is(States::BUSY),
        }),
        None if look.scene.loading => None,
        None => call.shared.web.visit(&look.scene.scope, call.deadline.share(50)).await.ok(),
    };
    Ok((look, visit))
}

async fn set_off(transaction: &mut Transaction<'_>, look: &Look, to: &Destination) -> Result<()> {
    let (call, scope) = (transaction.call, &look.scene.scope);
    let guard = call.screen.lock().await?;
    transaction.begin_input(&guard, look);
    let Some(bar) = address_bar(look).filter(|_| LookOptions::of(call).allows(Engine::Tree)) else {
        call.screen.announce()?;
        return call.shared.web.go(scope, to.as_str(), call.deadline).await.map_err(|error| {
            let why =
                format!("the window has no address bar, and its DOM is out of reach: {error}");
            Failure::new(error.code, why)
        });
    };
    let chord = match to {
        Destination::Address(url) => {
            let query = Query::of(call, bar).await?;
            let field = ready(transaction, &query, Needs::FILL).await?;
            // Delete drops the end of a longer address that the browser may have filled in.
            let closing = [Key::Delete, Key::Enter];
            return type_into(transaction, &query, field, url.as_str(), false, &closing)
                .await
                .map(drop);
        }
        Destination::Reload => Chord::new(Modifiers::PRIMARY, Key::Char('r')),
        _ => Chord::history(*to == Destination::Forward),
    };
    activate(call, scope, &scope.window).await?;
    Keyboard::new(call, &guard, scope, &scope.window, FocusWitness::None).chord(chord).await
}

/// Waits until the window shows a page that has loaded, and is not `old`.
async fn arrive(call: &Call, old: &Visit, to: &Destination) -> Result<Reply> {
    let is_in_history = matches!(to, Destination::Back | Destination::Forward);
    let (leaving, mut has_left) = (call.deadline.share(70).capped(LEAVING), false);
    let (mut backoff, mut last) = (Backoff::new(call, call.deadline.share(90)), None);
    while backoff.sleep().await {
        let Ok((look, visit)) = look(call).await else { continue };
        let is_old = |now: &Visit| now.url == old.url && now.document == old.document;
        has_left |= visit.as_ref().is_none_or(|now| now.loading || !is_old(now));
        match visit {
            Some(now) if ERROR_PAGES.iter().any(|it| now.url.starts_with(it)) && !is_old(&now) => {
                let why = format!(
                    "the browser could not load the page, and shows {:?}",
                    look.scene.scope.window.title
                );
                return Err(look.explain(Error::failed(why)));
            }
            Some(now) if !is_old(&now) && !now.url.is_empty() => {
                let effect = if now.loading { Effect::Changed } else { Effect::Confirmed };
                let reply = Reply { effect: Some(effect), text: Some(now.url), ..look.reply(call) };
                if !now.loading {
                    return Ok(reply);
                }
                last = Some(reply);
            }
            _ if is_in_history && !has_left && leaving.expired() => {
                let why = format!("the tab did not go {}: it may have no such page", to.as_str());
                return Err(look.explain(Error::new(ErrorCode::NotFound, why)));
            }
            _ => {}
        }
    }
    call.note("the page is still loading");
    last.ok_or_else(|| Error::timeout("waiting for the browser to show another page").into())
}

pub(crate) async fn navigate(transaction: &mut Transaction<'_>, to: Destination) -> Result<Reply> {
    let call = transaction.call;
    let _guard = transaction.lock_and_raise(call.deadline).await?;
    let mut backoff = Backoff::new(call, call.deadline.share(60));
    let (look, old) = loop {
        match look(call).await? {
            (look, Some(old)) => break (look, old),
            (look, None) if look.scene.loading && backoff.sleep().await => {}
            (look, None) => {
                let title = &look.scene.scope.window.title;
                let why =
                    format!("the window {title:?} shows no web page; `open` starts a browser");
                return Err(look.explain(Error::unsupported(why)));
            }
        }
    };
    set_off(transaction, &look, &to).await?;
    // All of a page is new, and a snapshot says that better than a list of changes.
    transaction.forget_before();
    arrive(call, &old, &to).await
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_is_completed_and_a_script_is_none() {
        for (text, wanted) in [
            ("example.org/a b", "https://example.org/a%20b"),
            ("localhost:3000", "http://localhost:3000/"),
            ("127.0.0.1:81/x", "http://127.0.0.1:81/x"),
            ("about:blank", "about:blank"),
            (" Back", "back"),
        ] {
            assert_eq!(Destination::parse(text).unwrap().as_str(), wanted);
        }
        for text in ["", "cats", "two words", "java\nscript:alert(1)", "JavaScript:1", "data:,x"] {
            assert!(Destination::parse(text).is_err(), "{text}");
        }
    }
}
