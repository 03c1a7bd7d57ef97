//! The table of operations that the command line, MCP, step files and the language packages share.
//!
//! A [`Tool`] is found by name, and checks JSON arguments into a [`Request`], which `perform`
//! carries out. To add an operation, define its arguments in `arguments`, list it here, and handle
//! it in `perform`.

use std::sync::LazyLock;

use serde_json::{Map, Value};
use waypost_router::Result;

use crate::arguments::{self, ClipboardAction, Common};
use crate::grammar::Grammar;
use crate::invalid;
use crate::places::{AT, FROM, PlaceFields, TO};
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
    delay "delay" ReadOnly Delay,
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
    click_menu "menu" SendsInput Menu,
    manage_window "window" SendsInput Window,
    upload_files "upload" SendsInput Upload,
    navigate_browser "navigate" SendsInput Navigate,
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

/// Each text in `fields` that has a grammar by `schema`, with its field's name.
fn texts<'a>(
    schema: &'a Value,
    fields: &'a Value,
) -> impl Iterator<Item = (&'a str, Grammar, &'a str)> {
    let fields = fields.as_object().into_iter().flatten();
    let typed = fields
        .filter_map(|(name, value)| Some((name, Grammar::of(&schema["properties"][name])?, value)));
    typed.flat_map(|(name, grammar, value)| {
        let items = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
        items.iter().filter_map(move |item| Some((name.as_str(), grammar, item.as_str()?)))
    })
}

/// `given` with the names and types of `schema`, if each text follows its grammar.
pub(crate) fn checked(schema: &Value, given: &Map<String, Value>) -> Result<Value, FieldError> {
    let fields = schema::conform(schema, given)?;
    for (name, grammar, text) in texts(schema, &fields) {
        grammar.check(text).map_err(|failure| FieldError::of(name, failure))?;
    }
    Ok(fields)
}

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

    /// The schema of its arguments, with their help and grammars. Its `description` says what the
    /// operation does.
    pub fn definition(&self) -> &Value {
        &self.schema
    }

    /// That schema as a model is to read it.
    pub fn schema(&self) -> Value {
        schema::advertised(&self.schema)
    }

    /// The name and schema of each argument, its own ones first.
    pub fn fields(&self) -> impl Iterator<Item = (&str, &Value)> {
        self.schema["properties"]
            .as_object()
            .into_iter()
            .flatten()
            .map(|(name, it)| (name.as_str(), it))
    }

    /// Whether every operation takes the argument `name`.
    pub fn is_common(name: &str) -> bool {
        static COMMON: LazyLock<Value> = LazyLock::new(schema::of::<Common>);
        COMMON["properties"].get(name).is_some()
    }

    /// Whether it must be given the argument `name`.
    pub fn requires(&self, name: &str) -> bool {
        self.schema["required"].as_array().is_some_and(|names| names.iter().any(|it| it == name))
    }

    /// The fields of each element or point that it can be aimed at.
    pub fn places(&self) -> Vec<PlaceFields> {
        let has = |name| self.schema["properties"].get(name).is_some();
        if has(TO.x) { vec![FROM, TO] } else { Vec::from_iter(has(AT.selector).then_some(AT)) }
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
        let arguments = checked(&self.schema, arguments)?;
        let operation = (self.operation)(&arguments)?;
        match &operation {
            Operation::Click(it) => drop(AT.aim(&it.selector, (it.x, it.y), &it.offset)?),
            Operation::Hover(it) => drop(AT.aim(&it.selector, (it.x, it.y), &it.offset)?),
            Operation::Scroll(it) if it.until.is_some() && it.with.is_some() => {
                return Err(FieldError::new("with", "give it or `until`, not both"));
            }
            Operation::Scroll(it) => drop(it.aim()?),
            Operation::Drag(it) => drop(it.ends()?),
            Operation::Window(it) => drop(it.action()?),
            Operation::Screenshot(it) if it.selector.is_some() && it.screen == Some(true) => {
                return Err(FieldError::new("screen", "give it or an element, not both"));
            }
            Operation::Read(it) if it.earlier.is_some() && it.ask.is_none() => {
                return Err(FieldError::new("earlier", "it needs `ask`"));
            }
            Operation::Clipboard(it)
                if it.text.is_some() != (it.action == ClipboardAction::Set) =>
            {
                return Err(FieldError::new("text", "`set` needs it, and `get` takes none"));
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

impl Request {
    /// Each text among its arguments that has a grammar, with its field's name.
    pub fn texts(&self) -> impl Iterator<Item = (&str, Grammar, &str)> {
        texts(&self.tool.schema, &self.arguments)
    }

    /// Whether it opens a debugging port, through which any program can control the app.
    pub fn opens_port(&self) -> bool {
        matches!(&self.operation, Operation::Open(open) if open.cdp.is_some())
    }

    /// The same request with other values for some fields.
    pub fn with(&self, changes: impl IntoIterator<Item = (String, Value)>) -> Result<Self> {
        let mut arguments = self.arguments.as_object().cloned().unwrap_or_default();
        arguments.extend(changes);
        self.tool.request(&arguments)
    }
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
            ("drag", json!({"x": 1, "y": 1, "offset": "5%,5%"}), "`offset`: percentages need"),
            ("drag", json!({"selector": "a", "to": "b", "through": ["1"]}), "`through`: write two"),
            ("click", json!({"selector": "a", "with": ["ctrl", "a"]}), "`with`: name the keys"),
            ("window", json!({"action": "resize", "to": "0x9"}), "`to`: move needs X,Y"),
            ("menu", json!({"path": "File >"}), "`path`: write a menu's path"),
            ("navigate", json!({"url": "javascript:1"}), "`url`: the address holds a script"),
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
