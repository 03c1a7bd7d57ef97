//! What an element can do by itself.

use std::collections::HashMap;
use std::time::Duration;

use atspi::{Role as Native, State};
use futures_util::future::join_all;
use waypost_core::{Action, Element, Error, Performed, Result, Role, States, text};

use super::bus::Toolkit;
use super::documents;
use super::link::Fault;
use super::node::StateBits;
use super::object::Object;

/// Qt 5 answers an action that opens a modal dialog only when the dialog closes.
const ANSWER_TIME: Duration = Duration::from_millis(600);
/// How long an app gets to report a new focus or selection.
pub(super) const SETTLE_TIME: Duration = Duration::from_millis(400);
pub(super) const POLL: Duration = Duration::from_millis(10);

/// How far below its box a list may be, and how many of its options are compared.
const LIST_DEPTH: usize = 4;
const MOST_OPTIONS: i32 = 5_000;

/// The actions that do what a click does, best first.
const DEFAULT_ACTIONS: [&str; 10] = [
    "click", "press", "toggle", "check", "uncheck", "jump", "activate", "open", "select",
    "showmenu",
];

fn performed(answer: Result<bool, Fault>) -> Performed {
    match answer {
        Ok(true) => Performed::Done,
        Ok(false) => Performed::Declined,
        // An app that quits on the action never answers either.
        Err(_) => Performed::Unanswered,
    }
}

async fn invoke(object: &Object) -> Performed {
    let mut names = Vec::new();
    for index in 0..object.get::<i32>("Action.NActions").await.unwrap_or(0).min(32) {
        names.push(
            object
                .call::<String, _>("Action.GetName", &index)
                .await
                .unwrap_or_default()
                .to_lowercase(),
        );
    }
    let Some(index) =
        DEFAULT_ACTIONS.iter().find_map(|wanted| names.iter().position(|name| name == wanted))
    else {
        return Performed::Declined;
    };
    let brief = object.until(object.deadline.capped(ANSWER_TIME));
    performed(brief.call("Action.DoAction", &(index as i32)).await)
}

pub(super) async fn has_state(object: &Object, state: State) -> bool {
    let states = object.call::<Vec<u32>, _>("Accessible.GetState", &()).await;
    states.is_ok_and(|states| StateBits::new(&states).has(state))
}

pub(super) async fn focus(object: &Object) -> Performed {
    let patience = object.deadline.capped(SETTLE_TIME);
    let mut asked = false;
    while let Ok(states) = object.call::<Vec<u32>, _>("Accessible.GetState", &()).await {
        if StateBits::new(&states).has(State::Focused) {
            return Performed::Done;
        } else if patience.expired()
            || !asked && object.call("Component.GrabFocus", &()).await != Ok(true)
        {
            break;
        }
        asked = true;
        tokio::time::sleep(POLL).await;
    }
    Performed::Declined
}

async fn set_number(object: &Object, text: &str) -> Result<Performed> {
    let (Ok(least), Ok(most)) = tokio::join!(
        object.get::<f64>("Value.MinimumValue"),
        object.get::<f64>("Value.MaximumValue")
    ) else {
        return Ok(Performed::Declined);
    };
    // A field that shows another number than it holds must be typed into.
    if let (Some(shown), Ok(held)) =
        (super::walk::shown_text(object).await, object.get::<f64>("Value.CurrentValue").await)
        && !shown.trim().parse::<f64>().is_ok_and(|shown| (shown - held).abs() < 0.5)
    {
        return Ok(Performed::Declined);
    }
    let number = text.trim().parse().ok().filter(|number| (least..=most).contains(number));
    let number = number.ok_or_else(|| {
        Error::invalid(format!("{text:?} is not a number from {least} to {most}"))
    })?;
    Ok(performed(object.set("Value.CurrentValue", number).await.map(|()| true)))
}

async fn is_input(object: &Object) -> bool {
    let attributes =
        object.call::<HashMap<String, String>, _>("Accessible.GetAttributes", &()).await;
    attributes.is_ok_and(|all| all.get("tag").is_some_and(|tag| tag == "input"))
}

/// Chooses the one enabled option called `text` with the list closed, as GTK 3 and Swing allow. A
/// long list would otherwise have to be scrolled.
async fn choose(combo: &Object, text: &str) -> Performed {
    let mut list = combo.clone();
    // GTK keeps the options in a menu, and Swing in a list below its popup and scroll pane.
    for _ in 0..LIST_DEPTH {
        let Some(inner) = list.children().await.ok().and_then(|all| all.into_iter().next()) else {
            return Performed::Declined;
        };
        list = inner;
        let role = list.call::<u32, _>("Accessible.GetRole", &()).await.ok();
        if matches!(
            role.and_then(|it| Native::try_from(it).ok()),
            Some(Native::Menu | Native::List)
        ) {
            break;
        }
    }
    if !list.get::<i32>("Accessible.ChildCount").await.is_ok_and(|count| count <= MOST_OPTIONS) {
        return Performed::Declined;
    }
    let (options, wanted) = (list.children().await.unwrap_or_default(), text::fold(text));
    let names = join_all(options.iter().map(|it| it.get::<String>("Accessible.Name"))).await;
    let is_it = |at: &usize| names[*at].as_ref().is_ok_and(|name| text::fold(name) == wanted);
    let found: Vec<_> = (0..names.len()).filter(is_it).collect();
    match found[..] {
        [at] if has_state(&options[at], State::Sensitive).await => {
            match combo.call("Selection.SelectChild", &(at as i32)).await {
                Err(Fault::Refused(_)) => Performed::Declined,
                answer => performed(answer),
            }
        }
        _ => Performed::Declined,
    }
}

pub(super) async fn perform(
    object: &Object,
    toolkit: Toolkit,
    element: &Element,
    action: &Action,
) -> Result<Performed> {
    Ok(match action {
        Action::Click => Performed::Declined,
        Action::Focus => focus(object).await,
        Action::SetValue(text)
            if element.role == Role::Combobox
                && !element.is(States::WEB)
                && toolkit != Toolkit::Office =>
        {
            choose(object, text).await
        }
        Action::Select => match &element.text_range {
            Some(run) => documents::select_text_range(object, run).await,
            None => documents::select_child(object).await,
        },
        // Firefox answers true to its first action, and to every new text, and does nothing.
        _ if toolkit == Toolkit::Gecko => Performed::Declined,
        Action::Invoke => invoke(object).await,
        Action::SetValue(text) => match element.role {
            // A browser accepts a value for any slider, and passes it on only to an `<input>`.
            _ if element.is(States::WEB)
                && !(element.role == Role::Slider && is_input(object).await) =>
            {
                Performed::Declined
            }
            _ if let Some(run) = &element.text_range => {
                documents::replace_text_range(object, run, text).await
            }
            Role::Slider | Role::SpinButton | Role::ScrollBar => set_number(object, text).await?,
            // Qt 5 tells its app that a line was edited only when it is typed.
            Role::Textbox
                if toolkit == Toolkit::Qt
                    && !element.is(States::MULTILINE)
                    && !text.contains(['\n', '\t']) =>
            {
                Performed::Declined
            }
            Role::Textbox | Role::Text => {
                match object.call("EditableText.SetTextContents", &text.clone()).await {
                    Err(Fault::Refused(_)) => Performed::Declined,
                    answer => performed(answer),
                }
            }
            _ => Performed::Declined,
        },
    })
}
