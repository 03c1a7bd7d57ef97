//! Reads a step file into a [`Plan`]. The whole file is checked before any step runs, and an error
//! names its line, step and field.

use std::path::Path;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};
use waypost_router::{Failure, Result, internal};

use crate::arguments::Common;
use crate::document::{self, Document};
use crate::expectation::Expectation;
use crate::invalid;
use crate::schema::{self, FieldError};
use crate::terminator::{self, Call};
use crate::tools::{Request, Tool, checked};
use crate::variables::{self, Variables};

/// The newest version of the format. A file without one is version 1.
const VERSION: u32 = 1;
pub(crate) const MAX_STEPS: usize = 1000;
/// The most bytes of all steps' arguments, with their variables filled in.
const MAX_FILLED: usize = 16 << 20;
/// What a saved variable is taken to hold while the file is checked.
const PLACEHOLDER: &str = "1";
const WINDOW_FIELDS: [&str; 3] = ["window", "process", "window_id"];
const FILE_FIELDS: [&str; 5] = ["version", "name", "description", "variables", "steps"];
const STEP_FIELDS: [&str; 5] = ["name", "retries", "save_as", "continue_on_error", "after_success"];

type Fields = Map<String, Value>;

#[derive(Debug, Deserialize, JsonSchema)]
pub(crate) struct Options {
    pub(crate) name: Option<String>,
    #[schemars(range(min = 0, max = 100))]
    pub(crate) retries: Option<u32>,
    pub(crate) save_as: Option<String>,
    pub(crate) continue_on_error: Option<bool>,
    pub(crate) after_success: Option<bool>,
}

#[derive(Debug)]
pub(crate) struct Step {
    pub(crate) tool: &'static Tool,
    pub(crate) line: Option<usize>,
    pub(crate) options: Options,
    arguments: Fields,
    expectations: Vec<Fields>,
}

/// Steps that are known to be well formed.
#[derive(Debug)]
pub struct Plan {
    pub(crate) steps: Vec<Step>,
    pub(crate) variables: Variables,
    /// Each step's request, with a placeholder for what is saved on the way.
    pub(crate) requests: Vec<Request>,
}

/// `fields` with what they leave out taken from `defaults`. The window is named by one or the other.
fn inherit(mut fields: Fields, defaults: &Fields) -> Fields {
    let given = fields.iter().filter(|(_, value)| !value.is_null());
    let given: Vec<_> = given.map(|(name, _)| schema::canonical(name)).collect();
    let names_window = given.iter().any(|name| WINDOW_FIELDS.contains(&name.as_str()));
    for (name, value) in defaults {
        let own = schema::canonical(name);
        let is_window = WINDOW_FIELDS.contains(&own.as_str());
        let is_given = given.contains(&own) || is_window && names_window;
        if Tool::is_common(&own) && !is_given {
            fields.insert(name.clone(), value.clone());
        }
    }
    fields
}

/// `value` as fields; a single value stands for the field `main`.
fn fields_of(value: &Value, main: &str) -> Fields {
    match value {
        Value::Object(fields) => fields.clone(),
        Value::Null => Fields::new(),
        _ => Fields::from_iter([(main.into(), value.clone())]),
    }
}

impl Step {
    fn parse(step: &Value, line: Option<usize>, defaults: &Fields) -> Result<Self, FieldError> {
        let step = step
            .as_object()
            .ok_or_else(|| FieldError::new("steps", "write a step like `click: Save`"))?;
        let (mut tool, mut expect) = (None, Vec::new());
        let (mut options, mut given) = (Fields::new(), Vec::new());
        // `script` and `window` name an operation, unless the step has another: then they are arguments.
        let is_operation = |name: &String| name == "tool_name" || Tool::named(name).is_ok();
        let named: Vec<_> =
            step.keys().map(|it| schema::canonical(it)).filter(is_operation).collect();
        for (spelling, value) in step {
            let name = schema::canonical(spelling);
            let named = match name.as_str() {
                "tool_name" => {
                    let named = Tool::named(value.as_str().unwrap_or_default());
                    Some((
                        named.map_err(|failure| FieldError::of(spelling, failure))?,
                        &Value::Null,
                    ))
                }
                "window" if named.len() > 1 => None,
                "script" if named.iter().any(|it| it != "script" && it != "window") => None,
                _ => Tool::named(&name).ok().map(|tool| (tool, value)),
            };
            if let Some((named, value)) = named {
                if tool.replace(named).is_some() {
                    return Err(FieldError::new(
                        spelling,
                        "a step has one operation; start another with `-`",
                    ));
                }
                given.extend(fields_of(value, named.main_field()));
            } else if name == "arguments" && value.is_object() {
                given.extend(fields_of(value, ""));
            } else if name == "expect" {
                expect = value.as_array().cloned().unwrap_or_else(|| vec![value.clone()]);
            } else if STEP_FIELDS.contains(&name.as_str()) {
                options.insert(spelling.clone(), value.clone());
            } else {
                given.push((spelling.clone(), value.clone()));
            }
        }
        let Some(tool) = tool else {
            let first = given.first().map_or("tool_name", |(name, _)| name);
            return Err(FieldError::of(
                first,
                Tool::named(first).err().unwrap_or(invalid("it is required")),
            ));
        };
        let mut arguments = Fields::new();
        for (name, value) in given {
            if arguments.insert(name.clone(), value).is_some() {
                return Err(FieldError::new(&name, "it is given twice"));
            }
        }
        let options: Options =
            schema::typed(&schema::conform(&schema::of::<Options>(), &options)?)?;
        match &options.save_as {
            Some(name) if !variables::is_name(name) => {
                return Err(FieldError::new("save_as", "a name has letters, digits, _ and -"));
            }
            Some(_) if !matches!(tool.command, "read" | "script" | "clipboard") => {
                return Err(FieldError::new(
                    "save_as",
                    "only read, script and clipboard give a value to save",
                ));
            }
            _ => {}
        }
        let arguments = inherit(arguments, defaults);
        let expectations = expect.iter().map(|it| inherit(fields_of(it, "selector"), &arguments));
        Ok(Self { tool, line, options, expectations: expectations.collect(), arguments })
    }

    /// What to do and to expect, given these values.
    pub(crate) fn resolve(
        &self,
        values: &Variables,
    ) -> Result<(Request, Vec<Expectation>), FieldError> {
        let request =
            self.tool.check(&variables::fill(self.tool.definition(), &self.arguments, values)?)?;
        let expectation = |fields| {
            Expectation::check(fields, values)
                .map_err(|error| FieldError::of("expect", error.failure))
        };
        Ok((request, self.expectations.iter().map(expectation).collect::<Result<_, _>>()?))
    }
}

/// The file's variables, as a map or a list of `name=value`, under those that the caller gives.
fn variables_of(declared: &Value, given: &[(String, String)]) -> Result<Variables, String> {
    let pair = |item: &Value| {
        let (name, value) = item.as_str()?.split_once('=')?;
        Some((name.to_owned(), Value::from(value)))
    };
    let declared: Fields = match declared {
        Value::Null => Some(Fields::new()),
        Value::Object(fields) => Some(fields.clone()),
        Value::Array(items) => items.iter().map(pair).collect(),
        _ => None,
    }
    .ok_or("expected names with values")?;
    let mut values = Variables::new();
    for (name, value) in declared.iter().filter(|(_, value)| !value.is_null()) {
        let text = schema::text(value).filter(|_| variables::is_name(name));
        let wrong = || format!("`{}` must be a plain name with one value", schema::truncated(name));
        values.insert(name.clone(), text.ok_or_else(wrong)?);
    }
    for (index, (name, value)) in given.iter().enumerate() {
        // A mistyped name would silently run the file with its default.
        if !declared.is_empty() && !declared.contains_key(name) {
            let advice = schema::advice(name, declared.keys().map(String::as_str));
            // The name is not quoted: `--var cGFzcw==` is a password that lacks its name.
            return Err(format!("given variable {} is not among them; {advice}", index + 1));
        }
        values.insert(name.clone(), value.clone());
    }
    Ok(values)
}

impl Plan {
    /// Reads the step file at `path`. `given` are values for its variables.
    pub fn open(path: &Path, given: &[(String, String)]) -> Result<Self> {
        let text = internal::read_text(path, "step file", document::MAX_SIZE as u64)?;
        Self::parse(&text, given).map_err(|mut failure| {
            failure.message = format!("{}: {}", path.display(), failure.message);
            failure
        })
    }

    /// Reads a step file's text.
    pub fn parse(text: &str, given: &[(String, String)]) -> Result<Self> {
        Self::of_document(document::parse(text).map_err(invalid)?, given)
    }

    /// The steps of one call that is more than one operation. Its text holds no variables.
    pub fn of_call(call: Call) -> Result<Self> {
        fn escaped(value: Value) -> Value {
            match value {
                Value::Object(fields) => fields
                    .into_iter()
                    .map(|(name, it)| {
                        (name.clone(), if name == "script" { it } else { escaped(it) })
                    })
                    .collect(),
                Value::Array(items) => items.into_iter().map(escaped).collect(),
                _ => variables::escaped(&value),
            }
        }
        let steps = call
            .steps()
            .into_iter()
            .map(|step| Step::parse(&escaped(step.into()), None, &Fields::new()));
        let (steps, variables) = (steps.collect::<Result<Vec<_>, _>>()?, Variables::new());
        let requests = steps.iter().map(|step| step.resolve(&variables).map(|it| it.0));
        Ok(Self { requests: requests.collect::<Result<_, _>>()?, steps, variables })
    }

    /// Reads the arguments of `execute_sequence`: a step file's fields, or its text as `yaml`.
    pub fn of_arguments(arguments: &Fields) -> Result<Self> {
        let mut arguments = arguments.clone();
        arguments.retain(|_, value| !value.is_null());
        let text = match arguments.remove("yaml") {
            Some(Value::String(text)) if !arguments.contains_key("steps") => text,
            Some(_) => return Err(invalid("`yaml`: give a step file's text or `steps`, not both")),
            None => {
                return Self::of_document(
                    Document { root: arguments.into(), ..Document::default() },
                    &[],
                );
            }
        };
        let mut document = document::parse(&text).map_err(invalid)?.with_fields();
        let given = variables_of(&arguments.remove("variables").unwrap_or_default(), &[]);
        let given: Vec<_> =
            given.map_err(|why| FieldError::new("variables", why).failure)?.into_iter().collect();
        if let Value::Object(fields) = &mut document.root {
            fields.extend(arguments);
        }
        Self::of_document(document, &given)
    }

    fn of_document(document: Document, given: &[(String, String)]) -> Result<Self> {
        let Document { mut root, lines } = document.with_fields();
        // A workflow of Terminator's may lie inside a call.
        let unwrapped = |(path, line): (String, _)| {
            (path.strip_prefix("/arguments").map_or(path.clone(), str::to_owned), line)
        };
        let lines: std::collections::HashMap<_, _> = lines.into_iter().map(unwrapped).collect();
        let located = |line: Option<&usize>, step: Option<usize>, error: FieldError| {
            let line = line.map(|line| format!("line {line}: ")).unwrap_or_default();
            let step = step.map(|index| format!("step {}: ", index + 1)).unwrap_or_default();
            Failure::new(error.failure.code, format!("{line}{step}{}", error.failure.message))
        };
        let at_top = |error: FieldError| {
            located(lines.get(&format!("/{}", schema::fold(&error.field))), None, error)
        };
        let workflow = terminator::workflow(&mut root).map_err(at_top)?;
        let (mut top, mut defaults) = (Value::Null, Fields::new());
        for (spelling, value) in root.as_object().into_iter().flatten() {
            let name = schema::canonical(spelling);
            if !FILE_FIELDS.contains(&name.as_str()) {
                defaults.insert(spelling.clone(), value.clone());
            } else if !std::mem::replace(&mut top[&name], value.clone()).is_null() {
                return Err(at_top(FieldError::new(spelling, "it is given twice")));
            }
        }
        if let Some(version) = schema::text(&top["version"])
            && !version.trim_end_matches(".0").parse().is_ok_and(|it| (1..=VERSION).contains(&it))
        {
            let why = format!(
                "it is {}, and this Waypost reads up to {VERSION}",
                schema::truncated(&version)
            );
            return Err(at_top(FieldError::new("version", why)));
        }
        let variables = variables_of(&top["variables"], given)
            .map_err(|why| at_top(FieldError::new("variables", why)))?;
        let mut known = schema::of::<Common>();
        FILE_FIELDS.iter().for_each(|name| known["properties"][name] = Value::Null);
        variables::fill(&known, &defaults, &variables)
            .and_then(|defaults| checked(&known, &defaults))
            .map_err(at_top)?;
        let listed = top["steps"].as_array().filter(|steps| (1..=MAX_STEPS).contains(&steps.len()));
        let listed = listed.ok_or_else(|| {
            at_top(FieldError::new("steps", format!("expected a list of 1 to {MAX_STEPS} steps")))
        })?;

        let (mut steps, mut requests, mut values, mut size) =
            (Vec::new(), Vec::new(), variables.clone(), 0);
        for (index, step) in listed.iter().enumerate() {
            let path = format!("/steps/{index}");
            let in_step = |error: FieldError| {
                let field = format!("/{}", schema::fold(&error.field));
                let inside = |(at, _): &(&String, _)| {
                    at.starts_with(&format!("{path}/")) && at.ends_with(&field)
                };
                let line = lines.iter().filter(inside).map(|(_, line)| line).min();
                located(line.or(lines.get(&path)), Some(index), error)
            };
            for step in terminator::step(step, &workflow).map_err(in_step)? {
                let step =
                    Step::parse(&step, lines.get(&path).copied(), &defaults).map_err(in_step)?;
                let (draft, _) = step.resolve(&values).map_err(in_step)?;
                size += draft.arguments.to_string().len();
                if size > MAX_FILLED {
                    let why = "they make the steps larger than 16 MiB";
                    return Err(in_step(FieldError::new("variables", why)));
                }
                values.extend(step.options.save_as.clone().map(|name| (name, PLACEHOLDER.into())));
                steps.push(step);
                requests.push(draft);
            }
        }
        Ok(Self { steps, variables, requests })
    }

    /// Each step's request, with a placeholder for each value that an earlier step saves.
    pub fn requests(&self) -> &[Request] {
        &self.requests
    }
}

impl Document {
    /// The same document, with a bare list of steps as the field `steps`.
    fn with_fields(self) -> Self {
        if !self.root.is_array() {
            return self;
        }
        let lines = self.lines.into_iter().map(|(path, line)| (format!("/steps{path}"), line));
        Self { root: serde_json::json!({ "steps": self.root }), lines: lines.collect() }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn the_version_1_sample_is_read() {
        let given = [("code".to_owned(), "007".to_owned())];
        let plan = Plan::parse(include_str!("../samples/steps-v1.yaml"), &given).unwrap();
        let steps: Vec<_> =
            plan.requests().iter().map(|it| json!([it.tool.command, it.arguments])).collect();
        let wanted = json!([
            ["type", {"selector": "Left", "text": "007", "window": "Fixture"}],
            ["click", {"selector": "Add", "window": "Fixture"}],
            ["read", {"selector": "Total", "window": "Fixture"}],
            ["click", {"selector": "Later", "window": "Fixture"}],
            ["set", {"selector": "Right", "value": "007-1", "window": "Fixture"}],
        ]);
        assert_eq!(json!(steps), wanted);
    }

    #[test]
    fn a_step_that_names_a_process_does_not_inherit_the_window() {
        let plan = Plan::parse("{window: A, steps: [{read: B, process: calc}]}", &[]).unwrap();
        assert_eq!(plan.requests()[0].arguments, json!({"selector": "B", "process": "calc"}));
    }

    #[test]
    fn no_error_quotes_what_may_be_a_password() {
        for (text, cause) in [
            ("- type: A\n  text: [hunter2]", "line 2: step 1: `text`: expected text, not a list"),
            ("- set: A\n  value: {hunter2}", "`value`: expected text, not fields"),
            ("- type: A\n  text: B\n  append: hunter2", "`append`: expected true or false"),
            ("- type: A\n  text: my${hunter2}", "`text`: it names a variable, and none"),
            ("- click: A\n- {type: A, text: my,hunter2}", "line 2: step 2: a field has an unknown"),
            ("- open: A\n  arguments: hunter2", "`arguments`: expected a list, not text"),
            (
                "variables: {pin: 1}\nsteps: [click: A]",
                "given variable 1 is not among them; use pin",
            ),
        ] {
            let given = [("hunter2".to_owned(), String::new())];
            let given = if text.starts_with("variables") { &given[..] } else { &[] };
            let message = Plan::parse(text, given).unwrap_err().message;
            assert!(message.contains(cause) && !message.contains("hunter2"), "{message}");
        }
    }

    #[test]
    fn a_broken_file_names_its_line_and_field() {
        for (text, wanted) in [
            ("- click: A\n- clik: B", "line 2: step 2: `clik`: there is no operation"),
            ("- type:\n    selector: A\n    txet: B", "line 3: step 1: `txet`: no such field"),
            ("- click: A\n  press: Enter", "line 2: step 1: `press`: a step has one operation"),
            ("- click: A\n  retries: many", "line 2: step 1: `retries`: expected a whole"),
            ("- click: A\n  expect: {stat: gone}", "line 2: step 1: `expect`: `stat`: no such"),
            ("- click: ${x}\n- {read: A, save_as: x}", "line 1: step 1: `selector`: the variable"),
            ("version: 2\nsteps: []", "line 1: `version`: it is 2"),
            ("window: A\nstep: []", "line 2: `step`: no such field; did you mean `steps`?"),
            ("timeout: soon\nsteps: [click: A]", "line 1: `timeout`: bad duration"),
            ("", "`steps`: expected a list"),
        ] {
            let message = Plan::parse(text, &[]).unwrap_err().message;
            assert!(message.starts_with(wanted), "{message}");
        }
    }
}
