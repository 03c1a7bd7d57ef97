//! The table of operations that step files, MCP and Python share.
//!
//! A [`Tool`] is found by name, and checks JSON arguments into a [`Request`], which `perform`
//! carries out. To add an operation, define its arguments in `arguments`, list it here, and handle
//! it in `perform`.

use std::sync::LazyLock;

use serde_json::{Map, Value};
use waypost_core::{Selector, parse_keys};
use waypost_router::{Aim, Point, Result, internal, parse_duration, parse_via};

use crate::arguments::{self, ClipboardAction, Common};
use crate::invalid;
use crate::schema::{self, FieldError};

/// What an operation can do to the user's machine.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// It sends no input.
    ReadOnly,
    /// It uses the pointer or keyboard, or an element's own action.
    SendsInput,
    /// It starts a program.
    StartsProgram,
    /// It runs code in a page.
    RunsScript,
}

/// An operation that can be asked for by name.
#[derive(Debug)]
pub struct Tool {
    /// Its name over MCP.
    pub name: &'static str,
    /// Its name on the command line, which step files take too.
    pub command: &'static str,
    /// What it can do.
    pub kind: Kind,
    schema: Value,
    operation: fn(&Value) -> Result<Operation, FieldError>,
}

macro_rules! tools {
    ($($name:ident $command:literal $kind:ident $arguments:ident,)*) => {
        #[derive(Clone, Debug)]
        pub(crate) enum Operation { $($arguments(arguments::$arguments),)* }

        static TOOLS: LazyLock<Vec<Tool>> = LazyLock::new(|| vec![$(Tool {
            name: stringify!($name),
            command: $command,
            kind: Kind::$kind,
            schema: with_common(schema::of::<arguments::$arguments>()),
            operation: |fields| schema::typed(fields).map(Operation::$arguments),
        },)*]);
    };
}

tools! {
    list_windows "windows" ReadOnly ListWindows,
    get_window_tree "snapshot" ReadOnly Tree,
    classify_surface "classify" ReadOnly Classify,
    capture_screenshot "screenshot" ReadOnly Screenshot,
    validate_element "find_all" ReadOnly Validate,
    find_element "find" ReadOnly Find,
    read_element "read" ReadOnly Read,
    wait_for_element "wait" ReadOnly Wait,
    highlight_element "highlight" ReadOnly Highlight,
    show_overlay "overlay" ReadOnly ShowOverlay,
    hide_overlay "hide" ReadOnly HideOverlay,
    click_element "click" SendsInput Click,
    invoke_element "invoke" SendsInput Invoke,
    hover_element "hover" SendsInput Hover,
    type_into_element "type" SendsInput Type,
    paste_text "paste" SendsInput Paste,
    clipboard "clipboard" SendsInput Clipboard,
    set_value "set" SendsInput Set,
    select_element "select" SendsInput Select,
    press_key "press" SendsInput Press,
    scroll_element "scroll" SendsInput Scroll,
    mouse_drag "drag" SendsInput Drag,
    open_application "open" StartsProgram Open,
    execute_browser_script "script" RunsScript Script,
}

/// `schema` with the arguments that choose the window, the engine and the time.
pub(crate) fn with_common(mut schema: Value) -> Value {
    if let (Some(own), Value::Object(common)) =
        (schema["properties"].as_object_mut(), schema::of::<Common>()["properties"].take())
    {
        own.extend(common);
    }
    schema
}

/// Checks each field that has a grammar of its own.
pub(crate) fn check_grammar(fields: &Value) -> Result<(), FieldError> {
    for (name, value) in fields.as_object().into_iter().flatten() {
        let Some(text) = value.as_str() else { continue };
        let checked = match name.as_str() {
            "selector" | "to" | "until" => Selector::parse(text).map(drop).map_err(Into::into),
            "key" => parse_keys(text).map(drop).map_err(Into::into),
            "text" | "value" => internal::typable(text).map(drop),
            "label" => waypost_router::parse_labels(text).map(drop),
            "timeout" | "patience" | "duration" => parse_duration(text).map(drop),
            "vision_type" => parse_via(text).map(drop),
            "args" => serde_json::from_str::<Value>(text)
                .map(drop)
                .map_err(|error| invalid(format!("it is not JSON: {error}"))),
            "window" | "process" | "app_name" if text.trim().is_empty() => {
                Err(invalid("it is empty"))
            }
            _ => Ok(()),
        };
        checked.map_err(|failure| FieldError::of(name, failure))?;
    }
    Ok(())
}

/// The place that the fields called `names` give: a selector, or else x and y.
pub(crate) fn aim(
    names: [&str; 3],
    selector: &Option<String>,
    point: (Option<i32>, Option<i32>),
) -> Result<Aim, FieldError> {
    let [name, x, y] = names;
    match (selector, point) {
        (Some(selector), (None, None)) => Ok(selector.as_str().into()),
        (None, (Some(x), Some(y))) => Ok(Point::new(x, y).into()),
        (Some(_), _) => Err(FieldError::new(name, format!("give it or `{x}` and `{y}`, not both"))),
        (None, _) => Err(FieldError::new(name, format!("give it, or both `{x}` and `{y}`"))),
    }
}

pub(crate) const FROM: [&str; 3] = ["selector", "x", "y"];
pub(crate) const TO: [&str; 3] = ["to", "to_x", "to_y"];

impl Tool {
    /// Every operation, in a fixed order.
    pub fn all() -> &'static [Self] {
        &TOOLS
    }

    /// The operation with this name or command, in any case.
    pub fn named(name: &str) -> Result<&'static Self> {
        let name = schema::fold(name);
        TOOLS.iter().find(|tool| tool.name == name || tool.command == name).ok_or_else(|| {
            let short = !name.contains('_');
            let known = TOOLS.iter().map(|tool| if short { tool.command } else { tool.name });
            let (advice, name) = (schema::advice(&name, known), schema::truncated(&name));
            invalid(format!("there is no operation `{name}`; {advice}"))
        })
    }

    /// The schema of its arguments. Its `description` says what the operation does.
    pub fn schema(&self) -> Value {
        schema::advertised(&self.schema)
    }

    /// The field that a step's short form gives.
    pub(crate) fn main_field(&self) -> &str {
        let fields = self.schema["properties"].as_object();
        fields.and_then(|fields| fields.keys().next()).map_or("window", String::as_str)
    }

    /// Checks all that can be known of `arguments` without a look at the screen.
    pub fn request(&'static self, arguments: &Map<String, Value>) -> Result<Request> {
        self.check(arguments).map_err(|error| error.failure)
    }

    pub(crate) fn check(
        &'static self,
        arguments: &Map<String, Value>,
    ) -> Result<Request, FieldError> {
        let arguments = schema::conform(&self.schema, arguments)?;
        check_grammar(&arguments)?;
        let operation = (self.operation)(&arguments)?;
        match &operation {
            Operation::Click(it) => drop(aim(FROM, &it.selector, (it.x, it.y))?),
            Operation::Hover(it) => drop(aim(FROM, &it.selector, (it.x, it.y))?),
            Operation::Scroll(it) if it.x.or(it.y).is_some() => {
                drop(aim(FROM, &it.selector, (it.x, it.y))?)
            }
            Operation::Clipboard(it)
                if it.text.is_some() != (it.action == ClipboardAction::Set) =>
            {
                return Err(FieldError::new("text", "`set` needs it, and `get` takes none"));
            }
            Operation::Drag(it) => {
                aim(FROM, &it.selector, (it.x, it.y))?;
                aim(TO, &it.to, (it.to_x, it.to_y))?;
            }
            _ => {}
        }
        Ok(Request { tool: self, common: schema::typed(&arguments)?, operation, arguments })
    }
}

/// An operation with arguments that have been checked.
#[derive(Clone, Debug)]
pub struct Request {
    /// The operation.
    pub tool: &'static Tool,
    /// Its arguments, as an object with the schema's names and types.
    pub arguments: Value,
    pub(crate) common: Common,
    pub(crate) operation: Operation,
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn request(name: &str, arguments: Value) -> Result<Request> {
        Tool::named(name)?.request(arguments.as_object().unwrap())
    }

    #[test]
    fn arguments_take_other_spellings_and_types() {
        let given = json!({"Selector": 7, "text_to_type": 1.5, "timeout_ms": 500, "append": "No"});
        let wanted = json!({"selector": "7", "text": "1.5", "timeout": "500", "append": false});
        assert_eq!(request("TYPE", given).unwrap().arguments, wanted);
        let click = request("click", json!({"x": "-4", "y": 2.0, "button": "Right"})).unwrap();
        assert_eq!(click.arguments, json!({"x": -4, "y": 2, "button": "right"}));
    }

    #[test]
    fn each_fault_names_its_field() {
        for (name, arguments, wanted) in [
            (
                "click",
                json!({"selecter": "a"}),
                "`selecter`: no such field; did you mean `selector`?",
            ),
            ("click", json!({"x": 1}), "`selector`: give it, or both"),
            ("click", json!({"x": 1, "y": 3_000_000_000_u64}), "`y`: expected a whole number"),
            (
                "click",
                json!({"selector": "a", "count": 4}),
                "`count`: expected a whole number from 1 to 3",
            ),
            ("click", json!({"selector": "role:button &&"}), "`selector`: "),
            (
                "click",
                json!({"selector": "a", "vision_type": "x"}),
                "`vision_type`: unknown engine",
            ),
            ("drag", json!({"selector": "a"}), "`to`: give it"),
            ("type", json!({"selector": "a"}), "`text`: it is required"),
            ("type", json!({"selector": "a", "text": "\u{1b}"}), "`text`: the text holds"),
            ("press", json!({"key": "a", "keys": "b"}), "`keys`: it is given twice"),
            ("wait", json!({"selector": "a", "state": "x"}), "`state`: expected present or"),
            ("clik", json!({}), "there is no operation `clik`; did you mean `click`?"),
        ] {
            let message = request(name, arguments).unwrap_err().message;
            assert!(message.starts_with(wanted), "{message}");
        }
    }
}
