//! One call of a Terminator tool.

use serde_json::{Map, Value, json};
use waypost_core::Selector;
use waypost_core::selector::Term;
use waypost_router::Result;

use super::{PRESENTATION, no_meaning};
use crate::schema::{self, FieldError};
use crate::{Tool, places};

type Fields = Map<String, Value>;

/// Terminator's tools that have another name here.
const RENAMED: [(&str, &str); 8] = [
    ("activate_element", "manage_window"),
    ("capture_element_screenshot", "capture_screenshot"),
    ("get_applications_and_windows_list", "list_windows"),
    ("hide_inspect_overlay", "hide_overlay"),
    ("press_key_global", "press_key"),
    ("select_option", "set_value"),
    ("set_selected", "set_value"),
    ("stop_highlighting", "hide_overlay"),
];
/// Those that Waypost lacks by design: it runs no command, and touches no file.
const REFUSED: [&str; 9] = [
    "run_command",
    "read_file",
    "write_file",
    "edit_file",
    "glob_files",
    "grep_files",
    "copy_content",
    "gemini_computer_use",
    "typecheck_workflow",
];
/// The fields that only Terminator's calls have, apart from those of presentation.
const MARKS: [&str; 8] = [
    "alternative_selectors",
    "clear_before_typing",
    "condition",
    "fallback_selectors",
    "text_to_type",
    "verify_element_exists",
    "verify_element_not_exists",
    "window_selector",
];
/// How long Terminator waits for a `verify_` selector.
const VERIFYING: u64 = 2000;

/// A call in Waypost's own terms.
#[derive(Debug)]
pub struct Call {
    /// Its operation.
    pub tool: &'static Tool,
    /// Its arguments.
    pub arguments: Fields,
    /// A step's own fields that it asks for: `expect` and `retries`.
    pub options: Fields,
    /// The steps that follow it, in the same window.
    pub followers: Vec<Value>,
}

/// `selector` without the forms that Waypost would take for text.
fn selector(text: &str) -> String {
    let forms = [("name:contains:", "name:"), ("processname:", "process:")];
    let text =
        forms.into_iter().fold(text.to_owned(), |text, (theirs, ours)| text.replace(theirs, ours));
    let link =
        |link: &str| link.trim().strip_prefix("nth=").map_or(link.into(), |n| format!("nth:{n}"));
    text.split(" >> ").map(link).collect::<Vec<String>>().join(" >> ")
}

/// The runs of text and of keys in Terminator's `text{Tab}more{Enter}`; keys are marked `true`.
fn runs(text: &str) -> Vec<(bool, String)> {
    let (mut runs, mut rest): (Vec<(bool, String)>, _) = (Vec::new(), text);
    while let Some(first) = rest.chars().next() {
        let braced = rest.strip_prefix('{').and_then(|inner| inner.split_once('}'));
        let is_variable = runs.last().is_some_and(|run| !run.0 && run.1.ends_with('$'));
        let chord = |name: &str| {
            waypost_core::parse_keys(name)
                .ok()
                .filter(|_| name.len() > 1 && name.chars().all(char::is_alphanumeric))
        };
        let key = braced.filter(|_| !is_variable).and_then(|(name, _)| Some((name, chord(name)?)));
        // The letter after a modifier is a part of its combination.
        let is_held = runs.last().is_some_and(|run| {
            run.0
                && waypost_core::parse_keys(&run.1)
                    .is_ok_and(|all| all.last().is_some_and(|it| it.key.is_none()))
        });
        let length = key.as_ref().map_or(first.len_utf8(), |(name, _)| name.len() + 2);
        let (is_key, (piece, after)) = (key.is_some() || is_held, rest.split_at(length));
        match runs.last_mut().filter(|run| run.0 == is_key) {
            Some(run) => run.1 += piece,
            None => runs.push((is_key, piece.into())),
        }
        rest = after;
    }
    runs
}

impl Call {
    /// The call of `name` with these arguments, whether they are Terminator's or Waypost's own.
    pub fn translate(name: &str, arguments: Fields) -> Result<Self> {
        Ok(Self::of(name, arguments)?)
    }

    /// Whether `name` is one of Waypost's tools or of Terminator's.
    pub fn is_known(name: &str) -> bool {
        Tool::named(name).is_ok()
            || REFUSED.contains(&name)
            || RENAMED.iter().any(|it| it.0 == name)
    }

    pub(super) fn is_terminators(name: &str, arguments: &Fields) -> bool {
        let is_theirs = |field: &String| {
            PRESENTATION.contains(&field.as_str()) || MARKS.contains(&field.as_str())
        };
        RENAMED.iter().any(|it| it.0 == name) || arguments.keys().any(is_theirs)
    }

    pub(super) fn of(name: &str, arguments: Fields) -> Result<Self, FieldError> {
        if REFUSED.contains(&name) {
            return Err(no_meaning(
                name,
                "Waypost runs no commands or models, and touches no files",
            ));
        }
        let own = RENAMED.iter().find(|it| it.0 == name).map_or(name, |it| it.1);
        let tool = Tool::named(own).map_err(|failure| FieldError::of("tool_name", failure))?;
        let is_theirs = Self::is_terminators(name, &arguments);
        let mut call = Self { tool, arguments, options: Fields::new(), followers: Vec::new() };
        call.arguments.retain(|name, _| !PRESENTATION.contains(&name.as_str()));
        let retries = call.take("retries");
        call.options.extend(retries.map(|retries| ("retries".into(), retries)));
        call.rename("title", "window");
        call.verify();
        call.aim(is_theirs)?;
        call.by_tool(name, is_theirs)?;
        Ok(call)
    }

    fn take(&mut self, field: &str) -> Option<Value> {
        self.arguments.shift_remove(field).filter(|value| !value.is_null() && value != "")
    }

    fn take_text(&mut self, field: &str) -> Option<String> {
        self.take(field).as_ref().and_then(schema::text)
    }

    fn set(&mut self, field: &str, value: impl Into<Value>) {
        self.arguments.insert(field.into(), value.into());
    }

    fn rename(&mut self, theirs: &str, ours: &str) {
        if let Some(value) = self.arguments.shift_remove(theirs) {
            self.set(ours, value);
        }
    }

    fn verify(&mut self) {
        let timeout = self.take("verify_timeout_ms").unwrap_or(VERIFYING.into());
        let mut expect = Vec::new();
        for (field, state) in
            [("verify_element_exists", "present"), ("verify_element_not_exists", "gone")]
        {
            let text = self.take_text(field);
            expect.extend(text.map(
                |it| json!({ "selector": selector(&it), "state": state, "timeout": timeout }),
            ));
        }
        self.options.extend((!expect.is_empty()).then(|| ("expect".into(), expect.into())));
    }

    /// Joins the selector with its alternatives, and takes the window from its own selector.
    fn aim(&mut self, is_theirs: bool) -> Result<(), FieldError> {
        if self.take("index").is_some() {
            return Err(no_meaning("index", "give the element's ref as the selector, such as @u3"));
        } else if let Some(window) = self.take_text("window_selector") {
            let parsed =
                Selector::parse(&window).map_err(|it| FieldError::of("window_selector", it))?;
            let is_plain = |term: &Term| !matches!(term, Term::Ref(_));
            match &parsed.hints().texts[..] {
                [title] if parsed.terms().all(is_plain) => self.set("window", title.as_str()),
                _ => return Err(no_meaning("window_selector", "name the window by one title")),
            }
        }
        let part = self
            .take("tree_from_selector")
            .filter(|it| self.tool.command == "snapshot" && it != "true");
        self.arguments.extend(part.map(|part| ("selector".into(), part)));
        if !is_theirs {
            return Ok(());
        }
        let mut all = Vec::from_iter(self.take_text("selector"));
        for field in ["alternative_selectors", "fallback_selectors"] {
            let listed = self.take_text(field).unwrap_or_default();
            all.extend(
                listed.split(',').map(str::trim).filter(|it| !it.is_empty()).map(str::to_owned),
            );
        }
        let needs_one = self.tool.requires("selector");
        match &all[..] {
            [] if needs_one => self.set("selector", "role:window"),
            [] => {}
            [only] => self.set("selector", selector(only)),
            _ => self.set(
                "selector",
                all.iter().map(|it| format!("({})", selector(it))).collect::<Vec<_>>().join(" || "),
            ),
        }
        // Its numbers are floats.
        for value in self.arguments.values_mut().filter(|value| value.is_f64()) {
            *value = value.as_f64().map_or(0, |number| number.round() as i64).into();
        }
        Ok(())
    }

    fn click(&mut self) -> Result<(), FieldError> {
        match self.take_text("click_type").map(|it| schema::fold(&it)).as_deref() {
            None | Some("left") => {}
            Some("right") => self.set("button", "right"),
            Some("double") => self.set("count", 2),
            Some(_) => return Err(FieldError::new("click_type", "expected left, double or right")),
        }
        if let Some(position) = self.take("click_position") {
            let position =
                position.as_str().and_then(|it| serde_json::from_str(it).ok()).unwrap_or(position);
            let offset = format!("{}%,{}%", position["x_percentage"], position["y_percentage"]);
            if offset != "50%,50%" {
                self.set(places::AT.offset, offset);
            }
        }
        Ok(())
    }

    fn type_text(&mut self) {
        if let Some(clears) = self.take("clear_before_typing") {
            self.set("append", clears == false || clears == "false");
        }
        let Some(text) = self.arguments.get("text_to_type").and_then(Value::as_str) else { return };
        let mut runs = runs(text).into_iter().peekable();
        let first = runs.next_if(|run| !run.0).unwrap_or_default().1;
        self.set("text_to_type", first);
        self.followers.extend(runs.map(|(is_key, run)| match is_key {
            true => json!({ "press": { "key": run } }),
            false => json!({ "type": { "selector": "role:window", "text": run } }),
        }));
    }

    fn wait(&mut self) -> Result<(), FieldError> {
        match self.take_text("condition").map(|it| schema::fold(&it)).as_deref() {
            None | Some("exists" | "visible") => {}
            Some("enabled") => self.set("state", "enabled"),
            Some("focused") => {
                let selector = self.take_text("selector").unwrap_or_default();
                self.set("selector", format!("({selector}) focused:true"));
            }
            Some(_) => {
                return Err(FieldError::new(
                    "condition",
                    "expected exists, visible, enabled or focused",
                ));
            }
        }
        Ok(())
    }

    fn by_tool(&mut self, name: &str, is_theirs: bool) -> Result<(), FieldError> {
        match (name, self.tool.command) {
            ("select_option", _) => self.rename("option_name", "value"),
            ("set_selected", _) => self.rename("state", "value"),
            ("activate_element", _) => {
                self.take("selector");
                self.set("action", "focus");
            }
            (_, "click") => self.click()?,
            (_, "type") => self.type_text(),
            (_, "wait") => self.wait()?,
            (_, "delay") => self.rename("delay_ms", "duration"),
            (_, "screenshot") => self.rename("entire_monitor", "screen"),
            (_, "navigate") => self.rename("browser", "process"),
            // There the points are the drag, and the selector only chooses the window.
            (_, "drag") if is_theirs && self.arguments.contains_key("start_x") => {
                drop(self.take("selector"))
            }
            (_, "highlight") => {
                self.take("text");
                self.rename("duration_ms", "duration");
            }
            (_, "script") if self.take("script_file").is_some() => {
                return Err(no_meaning("script_file", "give the code as `script`"));
            }
            (_, "script") if self.take("env").is_some() => {
                return Err(no_meaning("env", "give the data as `args`"));
            }
            (_, "script") if is_theirs => drop(self.take("selector")),
            _ => {}
        }
        if self.arguments.get("screen").is_some_and(|screen| screen == true) && is_theirs {
            self.take("selector");
        }
        Ok(())
    }

    /// Whether it is one operation and nothing more.
    pub fn is_plain(&self) -> bool {
        self.options.is_empty() && self.followers.is_empty()
    }

    /// It as steps. What it expects is waited for after the last.
    pub(crate) fn steps(mut self) -> Vec<Fields> {
        let is_common = |name: &&String| Tool::is_common(&schema::canonical(name));
        let common: Fields = self
            .arguments
            .iter()
            .filter(|it| is_common(&it.0))
            .map(|it| (it.0.clone(), it.1.clone()))
            .collect();
        let expect = self.options.shift_remove("expect");
        let mut steps = vec![Fields::from_iter([
            ("tool_name".into(), self.tool.name.into()),
            ("arguments".into(), self.arguments.into()),
        ])];
        steps[0].extend(self.options);
        for follower in self.followers {
            steps.push(
                follower
                    .as_object()
                    .into_iter()
                    .flatten()
                    .map(|it| (it.0.clone(), it.1.clone()))
                    .chain(common.clone())
                    .collect(),
            );
        }
        if let Some((last, expect)) = steps.last_mut().zip(expect) {
            last.insert("expect".into(), expect);
        }
        steps
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_in_braces_are_keys_and_all_else_is_text() {
        let wanted =
            [(false, "a{b}{x y}${Tab}"), (true, "{Tab}{Ctrl}a"), (false, "b"), (true, "{Enter}")];
        assert_eq!(
            runs("a{b}{x y}${Tab}{Tab}{Ctrl}ab{Enter}"),
            wanted.map(|(is_key, run)| (is_key, run.into()))
        );
    }
}
