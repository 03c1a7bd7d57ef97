//! A Terminator workflow: its outer form, its variables, and the fields of its steps.

use serde_json::{Map, Value, json};

use super::{Call, PRESENTATION, no_meaning};
use crate::schema::{self, FieldError};

type Fields = Map<String, Value>;

/// The fields by which a workflow branches or starts elsewhere.
const FLOW: [&str; 10] = [
    "end_at_step",
    "execute_jumps_at_end",
    "fallback_id",
    "follow_fallback",
    "if",
    "jumps",
    "scripts_base_path",
    "start_from_step",
    "troubleshooting",
    "url",
];
/// The fields that only a workflow of Terminator's has at its top.
const MARKS: [&str; 4] = ["selectors", "stop_on_error", "continue", "troubleshooting"];
const NO_FLOW: &str = "steps run in order, with `retries`, `expect` and `continue_on_error`";

/// What a workflow says of all its steps.
#[derive(Default)]
pub(crate) struct Workflow {
    /// Whether the file is Terminator's beyond doubt, so that `{{name}}` is a variable in every step.
    is_terminators: bool,
    goes_on: bool,
    selectors: Fields,
}

fn refuse_flow(fields: &Fields, is_step: bool) -> Result<(), FieldError> {
    let is_set = |name: &&&str| {
        fields.get(**name).is_some_and(|it| !it.is_null() && it != false && *it != json!([]))
    };
    match FLOW.iter().filter(|name| !is_step || **name != "url").find(is_set) {
        Some(name) => Err(no_meaning(name, NO_FLOW)),
        None => Ok(()),
    }
}

/// The variables of `top` as plain names and values: each one's input, or else its default.
fn variables(top: &mut Fields) -> bool {
    let Some(Value::Object(declared)) = top.get("variables").cloned() else { return false };
    let is_typed = declared.values().any(|it| it.get("type").is_some());
    let inputs = top.shift_remove("inputs");
    let value = |it: Value| if it.get("type").is_some() { it["default"].clone() } else { it };
    let mut plain: Fields = declared.into_iter().map(|(name, it)| (name, value(it))).collect();
    plain.extend(
        inputs.iter().filter_map(Value::as_object).flatten().map(|it| (it.0.clone(), it.1.clone())),
    );
    top.insert("variables".into(), plain.into());
    is_typed || inputs.is_some()
}

/// Makes a step file of the top of `root`, and gives what holds for its steps.
pub(crate) fn workflow(root: &mut Value) -> Result<Workflow, FieldError> {
    let is_wrapped = root["tool_name"] == "execute_sequence" && root["arguments"].is_object();
    if is_wrapped {
        *root = root["arguments"].take();
    }
    let Some(top) = root.as_object_mut() else { return Ok(Workflow::default()) };
    refuse_flow(top, false)?;
    let is_marked = top
        .keys()
        .any(|name| MARKS.contains(&name.as_str()) || PRESENTATION.contains(&name.as_str()));
    let is_terminators = variables(top) || is_wrapped || is_marked;
    top.retain(|name, _| !PRESENTATION.contains(&name.as_str()) && !FLOW.contains(&name.as_str()));
    let mut take = |name| top.shift_remove(name).unwrap_or_default();
    let (stops, goes_on, selectors) = (take("stop_on_error"), take("continue"), take("selectors"));
    let selectors = selectors.as_object().cloned().unwrap_or_default();
    Ok(Workflow { is_terminators, goes_on: stops == false || goes_on == true, selectors })
}

impl Workflow {
    /// `text` with `{{name}}` and `${{name}}` as `${name}`, and its named selectors filled in.
    fn with_variables(&self, text: &str) -> Result<String, String> {
        let (mut done, mut rest) = (String::new(), text);
        while let Some((before, (name, after))) =
            rest.split_once("{{").and_then(|(a, b)| Some((a, b.split_once("}}")?)))
        {
            done += before.strip_suffix('$').unwrap_or(before);
            let name = name.trim();
            let own = ["inputs.", "variables.", "env."]
                .iter()
                .find_map(|it| name.strip_prefix(it))
                .unwrap_or(name);
            match name.strip_prefix("selectors.") {
                Some(key) => {
                    let named = self.selectors.get(key).and_then(Value::as_str);
                    let named = named.ok_or_else(|| {
                        format!("`selectors` has no `{}`", schema::truncated(key))
                    })?;
                    done += &Self::default().with_variables(named)?;
                }
                None if crate::variables::is_name(own) => done += &format!("${{{own}}}"),
                None => {
                    return Err(
                        "only a variable's name may stand in `{{ }}`, and no expression".into()
                    );
                }
            }
            rest = after;
        }
        Ok(done + rest)
    }

    fn fill(&self, name: &str, value: &mut Value) -> Result<(), FieldError> {
        match value {
            Value::String(code) if name == "script" && code.contains("${{") => {
                return Err(no_meaning(name, "give a variable to a script through `args`"));
            }
            Value::String(text) if name != "script" => {
                *text = self.with_variables(text).map_err(|why| FieldError::new(name, why))?;
            }
            Value::Array(items) => return items.iter_mut().try_for_each(|it| self.fill(name, it)),
            _ => {}
        }
        Ok(())
    }
}

/// The steps that `given` stands for. A step in Waypost's short form stands for itself.
pub(crate) fn step(given: &Value, workflow: &Workflow) -> Result<Vec<Value>, FieldError> {
    let is_long =
        given.get("tool_name").is_some_and(Value::is_string) || given.get("group_name").is_some();
    let Some(mut fields) = given.as_object().cloned().filter(|_| is_long) else {
        return Ok(vec![given.clone()]);
    };
    refuse_flow(&fields, true)?;
    fields.retain(|name, _| {
        !PRESENTATION.contains(&name.as_str()) && (name == "url" || !FLOW.contains(&name.as_str()))
    });
    if fields.contains_key("group_name") {
        if let Some(name) = ["skippable", "retries"]
            .into_iter()
            .find(|it| fields.get(*it).is_some_and(|it| it != false && it != 0))
        {
            return Err(no_meaning(name, "give it to each step of the group"));
        }
        let members = fields.get("steps").and_then(Value::as_array).into_iter().flatten();
        return Ok(members.map(|it| step(it, workflow)).collect::<Result<Vec<_>, _>>()?.concat());
    }
    let name = fields.shift_remove("tool_name").as_ref().and_then(schema::text).unwrap_or_default();
    let mut arguments = match fields.shift_remove("arguments") {
        Some(Value::Object(arguments)) => arguments,
        other => other
            .filter(|it| !it.is_null())
            .map(|it| ("arguments".to_owned(), it))
            .into_iter()
            .collect(),
    };
    if workflow.is_terminators || Call::is_terminators(&name, &arguments) {
        arguments.iter_mut().try_for_each(|(name, value)| workflow.fill(name, value))?;
    }
    let delay = ["delay_ms", "delay"]
        .into_iter()
        .filter_map(|it| fields.shift_remove(it))
        .find(|it| !it.is_null());
    let mut steps = Call::of(&name, arguments)?.steps();
    if let Some((last, expect)) = steps.last_mut().zip(fields.shift_remove("expect")) {
        let list = |it: Value| it.as_array().cloned().unwrap_or_else(|| vec![it]);
        let all: Vec<_> =
            last.shift_remove("expect").into_iter().chain([expect]).flat_map(list).collect();
        last.insert("expect".into(), all.into());
    }
    if workflow.goes_on {
        fields.entry("continue_on_error").or_insert(true.into());
    }
    // Keys that follow a failed `type` would go to the wrong place.
    if steps.len() > 1 && fields.get("continue_on_error").is_some_and(|it| it == true) {
        steps[1..].iter_mut().for_each(|it| {
            it.extend([
                ("continue_on_error".into(), true.into()),
                ("after_success".into(), true.into()),
            ])
        });
    }
    steps[0].extend(fields);
    Ok(steps.into_iter().map(Value::from).chain(delay.map(|it| json!({ "delay": it }))).collect())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use crate::Plan;

    fn steps(text: &str) -> serde_json::Value {
        let plan = Plan::parse(text, &[]).unwrap();
        plan.requests().iter().map(|it| json!([it.tool.command, it.arguments])).collect()
    }

    #[test]
    fn the_sample_workflow_becomes_plain_steps() {
        let wanted = json!([
            ["window", {"process": "console.py", "action": "focus"}],
            ["type", {"process": "console.py", "text": "Ada", "selector": "role:Edit|name:Left", "append": false}],
            ["press", {"key": "{Tab}", "process": "console.py"}],
            ["type", {"selector": "role:window", "text": "{Enter} 7", "process": "console.py"}],
            ["click", {"process": "console.py", "window": "Fixture", "selector": "(role:Button|name:Plus) || (role:Button|name:Add)", "offset": "25%,50%"}],
            ["delay", {"duration": "50"}],
            ["wait", {"process": "console.py", "timeout": "9000", "selector": "role:Edit >> nth:0", "state": "enabled"}],
        ]);
        assert_eq!(steps(include_str!("../../samples/terminator.yaml")), wanted);
    }

    #[test]
    fn waypost_s_own_forms_type_braces_as_they_are() {
        let own = "[{type: A, text: '{{a}}{Enter}'}, {tool_name: type, arguments: {selector: A, text: '{{a}}{Enter}'}}]";
        let step = json!(["type", {"selector": "A", "text": "{{a}}{Enter}"}]);
        assert_eq!(steps(own), json!([step, step]));
    }

    #[test]
    fn what_has_no_meaning_here_is_refused_by_name() {
        for (step, named) in [
            ("{tool_name: run_command, arguments: {run: ls}}", "`run_command`"),
            ("{tool_name: click_element, arguments: {index: 3}}", "`index`"),
            ("{tool_name: click_element, arguments: {selector: A}, if: x}", "`if`"),
            (
                "{tool_name: click_element, arguments: {selector: A}, fallback_id: x}",
                "`fallback_id`",
            ),
            (
                "{tool_name: type_into_element, arguments: {selector: A, text_to_type: '{{who}}'}}",
                "`who` has no value",
            ),
            (
                "{tool_name: type_into_element, arguments: {selector: A, text_to_type: '{{a == 1}}'}}",
                "no expression",
            ),
        ] {
            let message = Plan::parse(&format!("[{step}]"), &[]).unwrap_err().message;
            assert!(message.contains(named), "{message}");
        }
    }
}
