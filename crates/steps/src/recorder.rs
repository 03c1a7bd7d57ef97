//! Writes an agent's successful actions as a step file that replays with no model.
//!
//! Refs, points and window ids mean nothing in a later run, so each is put in lasting terms just
//! before its action. What goes into a password field becomes a variable.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use serde_json::{Map, Value};
use waypost_router::{Aim, Point, Result, Waypost, internal};

use crate::grammar::{Grammar, parse_offset};
use crate::places::PlaceFields;
use crate::plan::MAX_STEPS;
use crate::{Kind, Request, invalid};

/// Pixels do not say which fields hold secrets, so the label of one has to.
const SECRET_LABELS: [&str; 9] = [
    "password",
    "passphrase",
    "passcode",
    "pin",
    "secret",
    "token",
    "passwort",
    "contraseña",
    "senha",
];

/// A step whose action is about to be carried out.
#[derive(Debug)]
pub struct Draft {
    request: Request,
    fields: Map<String, Value>,
    has_secret_focus: bool,
    /// Why it may not hold in a later run.
    warning: Option<String>,
}

#[derive(Default)]
struct Saved {
    variables: Vec<String>,
    steps: Vec<String>,
}

/// A step file that grows with each action.
pub struct Recorder {
    path: PathBuf,
    saved: Mutex<Saved>,
}

fn aim_of(fields: &Map<String, Value>, place: PlaceFields) -> Option<Aim> {
    let number = |name| i32::try_from(fields.get(name)?.as_i64()?).ok();
    let point = || Some(Point::new(number(place.x)?, number(place.y)?).into());
    fields.get(place.selector).and_then(Value::as_str).map(Aim::from).or_else(point)
}

impl Draft {
    /// Puts one of its places in lasting terms, and with that its window.
    async fn make_lasting(&mut self, waypost: &Waypost, place: Option<PlaceFields>) -> Result<()> {
        let fields = &mut self.fields;
        let aim = place.and_then(|place| aim_of(fields, place));
        let lasting = internal::lasting(waypost, aim).await?;
        self.has_secret_focus = lasting.has_secret_focus;
        let has_name = |name| {
            fields.get(name).and_then(Value::as_str).is_some_and(|it| it.parse::<u32>().is_err())
        };
        if fields.contains_key("window_id")
            || !has_name("process") && !fields.contains_key("window")
        {
            let window = &lasting.window;
            let app = if window.app.is_empty() { &window.process } else { &window.app };
            fields.insert("process".into(), app.as_str().into());
            // The app's other windows would count too.
            let others =
                waypost.on(waypost_router::Target::new().app(app)).windows().await?.windows;
            if others
                .iter()
                .any(|it| it.id != window.id && it.kind == waypost_router::WindowKind::Normal)
                && window.kind == waypost_router::WindowKind::Normal
            {
                fields.insert("window".into(), window.title.as_str().into());
            }
        } else if !has_name("process") {
            fields.shift_remove("process");
        }
        fields.shift_remove("window_id");
        let Some((place, selector)) = place.zip(lasting.selector) else { return Ok(()) };
        fields.retain(|name, _| name != place.x && name != place.y);
        fields.insert(place.selector.into(), selector.into());
        if let Some((mut dx, mut dy)) = lasting.offset {
            let given = fields
                .get(place.offset)
                .and_then(Value::as_str)
                .and_then(|it| parse_offset(it).ok());
            if let Some(waypost_router::Offset::FromMiddle(x, y)) = given {
                (dx, dy) = (dx.saturating_add(x), dy.saturating_add(y));
            }
            fields.insert(place.offset.into(), format!("{dx},{dy}").into());
        }
        Ok(())
    }

    fn is_secret(&self, reply: &Value) -> bool {
        let element = &reply["element"];
        let is_password =
            element["states"].as_array().is_some_and(|all| all.contains(&"password".into()));
        let name = element["name"].as_str().unwrap_or_default().to_lowercase();
        let is_window = matches!(element["role"].as_str(), Some("window" | "dialog") | None);
        let is_labelled =
            name.split(|c: char| !c.is_alphabetic()).any(|word| SECRET_LABELS.contains(&word));
        is_password
            || if is_window {
                self.has_secret_focus
            } else {
                is_labelled && element["role"] != "checkbox"
            }
    }
}

/// `value` in YAML, where `${` is no variable. JSON is YAML, but for some characters that it leaves bare.
fn yaml(value: &Value) -> String {
    let is_unprintable = |c: char| {
        c.is_control()
            || matches!(c, '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
    };
    let escaped =
        |c: char| if is_unprintable(c) { format!("\\u{:04x}", u32::from(c)) } else { c.into() };
    value.to_string().chars().map(escaped).collect()
}

impl Recorder {
    /// A recorder that writes to `path`, which must not hold anything yet.
    pub fn create(path: &Path) -> Result<Self> {
        if std::fs::metadata(path).is_ok_and(|it| it.len() > 0 || !it.is_file()) {
            return Err(invalid(format!(
                "{} exists, and is not written over; name a new file",
                path.display()
            )));
        }
        internal::write(path, b"")?;
        Ok(Self { path: path.into(), saved: Mutex::default() })
    }

    /// The step for `request`, which has not been carried out yet; `None` if it only looks.
    pub async fn draft(&self, request: &Request, waypost: &Waypost) -> Option<Draft> {
        let (tool, fields) = (request.tool, request.arguments.as_object()?.clone());
        let is_wait = matches!(tool.command, "wait" | "delay");
        if tool.kind == Kind::ReadOnly && !is_wait
            || tool.command == "clipboard" && !fields.contains_key("text")
        {
            return None;
        }
        let mut draft =
            Draft { request: request.clone(), fields, has_secret_focus: false, warning: None };
        if matches!(tool.command, "open" | "clipboard" | "delay") {
            return Some(draft);
        }
        let waypost = request.aimed(waypost).ok()?;
        let places: Vec<_> =
            tool.places().into_iter().filter(|&it| aim_of(&draft.fields, it).is_some()).collect();
        for place in places.iter().copied().map(Some).chain(places.is_empty().then_some(None)) {
            let needs_it = place.is_some_and(|it| !matches!(aim_of(&draft.fields, it), Some(Aim::Selector(text)) if !text.contains('@')));
            if let Err(failure) = draft.make_lasting(&waypost, place).await
                && needs_it
            {
                draft.warning = Some(format!("its place may not hold: {}", failure.code));
            }
        }
        if draft.fields.contains_key("through") {
            draft.warning = Some("the points on its way are those of the screen".into());
        }
        Some(draft)
    }

    /// Adds the step, whose action has given `reply`, and writes the file again.
    pub fn save(&self, draft: &Draft, reply: &Value) -> Result<()> {
        let mut saved = self.saved.lock().unwrap_or_else(PoisonError::into_inner);
        if saved.steps.len() == MAX_STEPS {
            return Err(invalid(format!("a step file holds at most {MAX_STEPS} steps")));
        }
        let (tool, mut lines) = (draft.request.tool, Vec::new());
        let mut fields = draft.fields.clone();
        let mut sorted: Vec<_> = tool
            .fields()
            .filter_map(|(name, it)| Some((name, Grammar::of(it), fields.shift_remove(name)?)))
            .collect();
        for (_, grammar, value) in &mut sorted {
            let is_letters = || {
                value
                    .as_str()
                    .is_some_and(|keys| keys.split_whitespace().all(|key| key.chars().count() == 1))
            };
            let may_be_secret =
                *grammar == Some(Grammar::Typed) || *grammar == Some(Grammar::Keys) && is_letters();
            if may_be_secret && draft.is_secret(reply) {
                let number = saved.variables.len() + 1;
                let name =
                    if number == 1 { "password".into() } else { format!("password_{number}") };
                // The Enter that ends a login is no part of its password.
                let text = value.as_str().unwrap_or_default();
                *value =
                    format!("${{{name}}}{}", &text[text.trim_end_matches(['\n', '\t']).len()..])
                        .into();
                saved.variables.push(name);
            } else if *grammar != Some(Grammar::Code) {
                *value = crate::variables::escaped(value);
            }
        }
        lines
            .extend(draft.warning.iter().map(|warning| format!("  # Check this step: {warning}.")));
        lines.push(format!("  - {}:", tool.command));
        lines
            .extend(sorted.iter().map(|(name, _, value)| format!("      {name}: {}", yaml(value))));
        saved.steps.push(lines.join("\n"));

        let mut text = String::from("version: 1\n");
        if !saved.variables.is_empty() {
            text += "# Give each of these with --var NAME=VALUE.\nvariables:\n";
            text.extend(saved.variables.iter().map(|name| format!("  {name}:\n")));
        }
        text += &format!("steps:\n{}\n", saved.steps.join("\n"));
        Ok(internal::write(&self.path, text.as_bytes())?)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::{Plan, Tool};

    #[test]
    fn any_text_replays_as_itself_and_a_password_is_asked_for() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("steps.yaml");
        let recorder = Recorder::create(&path).unwrap();
        let texts = ["${x} $${y} $$${z} {{a}} {Enter} \"\\ #:\u{2028}\u{feff}\n😀", "hunter2\n"];
        for (text, states) in texts.into_iter().zip([json!([]), json!(["password"])]) {
            let fields = json!({"selector": "A", "text": text}).as_object().unwrap().clone();
            let request = Tool::named("type").unwrap().request(&fields).unwrap();
            let draft = Draft { request, fields, has_secret_focus: false, warning: None };
            recorder
                .save(&draft, &json!({"element": {"role": "textbox", "states": states}}))
                .unwrap();
        }
        assert!(!std::fs::read_to_string(&path).unwrap().contains("hunter2"));
        assert!(Plan::open(&path, &[]).unwrap_err().message.contains("`password` has no value"));
        let plan = Plan::open(&path, &[("password".into(), "hunter2".into())]).unwrap();
        let typed: Vec<_> = plan.requests().iter().map(|it| it.arguments["text"].clone()).collect();
        assert_eq!(typed, texts);
        assert!(Recorder::create(&path).is_err());
    }
}
