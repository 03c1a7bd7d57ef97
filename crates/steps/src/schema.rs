//! Derives each operation's JSON schema, in the subset that every MCP client accepts, and checks
//! and converts arguments by it. Errors name the field, and never quote its value.

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde_json::{Map, Value, json};
use waypost_router::{ErrorCode, Failure};

use crate::grammar::{self, Grammar};

/// Other spellings of arguments: Terminator's, and the command line's.
const SPELLINGS: &[(&str, &str)] = &[
    ("text_to_type", "text"),
    ("timeout_ms", "timeout"),
    ("keys", "key"),
    ("app", "process"),
    ("pid", "process"),
    ("via", "vision_type"),
    ("start_x", "x"),
    ("start_y", "y"),
    ("end_x", "to_x"),
    ("end_y", "to_y"),
    ("inputs", "variables"),
    ("id", "name"),
];

/// What is wrong with one field.
#[derive(Debug)]
pub(crate) struct FieldError {
    pub(crate) field: String,
    pub(crate) failure: Failure,
}

impl FieldError {
    pub(crate) fn new(field: &str, why: impl std::fmt::Display) -> Self {
        Self::of(field, Failure::new(ErrorCode::InvalidInput, why.to_string()))
    }

    pub(crate) fn of(field: &str, failure: impl Into<Failure>) -> Self {
        let mut failure = failure.into();
        failure.message = format!("`{}`: {}", truncated(field), failure.message);
        Self { field: field.into(), failure }
    }
}

impl From<FieldError> for Failure {
    fn from(error: FieldError) -> Self {
        error.failure
    }
}

/// The start of `text`, fit for a message.
pub(crate) fn truncated(text: &str) -> String {
    let shown = |c: char| if c.is_control() { ' ' } else { c };
    let mut start: String = text.chars().take(60).map(shown).collect();
    start.extend(text.chars().nth(60).map(|_| '…'));
    start
}

/// A name as this crate spells it, whatever its case and dashes.
pub(crate) fn fold(name: &str) -> String {
    name.trim().to_lowercase().replace('-', "_")
}

/// `name` as the field that it stands for.
pub(crate) fn canonical(name: &str) -> String {
    let name = fold(name);
    SPELLINGS.iter().find(|(other, _)| *other == name).map_or(name, |(_, own)| (*own).into())
}

/// The one of `known` that `name` is a misspelling of: one edit, and one more for every six letters.
pub(crate) fn nearest<'a>(name: &str, known: &[&'a str]) -> Option<&'a str> {
    let name = truncated(name);
    let distance = |other: &&str| strsim::osa_distance(&name, other);
    known.iter().copied().min_by_key(distance).filter(|near| distance(near) <= 1 + name.len() / 6)
}

/// How to go on after the unknown `name`: the nearest of `known`, or all of them.
pub(crate) fn advice<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let known: Vec<_> = known.into_iter().collect();
    match nearest(name, &known) {
        Some(near) => format!("did you mean `{near}`?"),
        None => format!("use {}", known.join(", ")),
    }
}

/// The schema of `T`, with everything inline, one type each and no alternatives.
pub(crate) fn of<T: JsonSchema>() -> Value {
    let settings = SchemaSettings::draft07().with(|settings| settings.inline_subschemas = true);
    plain(settings.into_generator().into_root_schema_for::<T>().as_value())
}

fn list(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

fn plain(schema: &Value) -> Value {
    let inner = list(&schema["anyOf"]).find(|it| it["type"] != "null").unwrap_or(schema);
    let choices: Vec<_> = (list(&inner["oneOf"]).chain([inner]))
        .flat_map(|it| list(&it["enum"]).chain([&it["const"]]))
        .filter(|choice| choice.is_string())
        .collect();
    let kind = list(&inner["type"]).find(|it| *it != "null").unwrap_or(&inner["type"]);
    let mut plain = json!({ "type": kind });
    if !choices.is_empty() {
        plain = json!({ "type": "string", "enum": choices });
    } else if kind == "array" {
        plain["items"] = self::plain(&inner["items"]);
    } else if kind == "integer" {
        let wide = inner["format"] == "uint64";
        plain["minimum"] = inner.get("minimum").cloned().unwrap_or(i32::MIN.into());
        let most = if wide { i64::MAX } else { i32::MAX.into() };
        plain["maximum"] = inner.get("maximum").cloned().unwrap_or(most.into());
    } else if kind == "object" {
        let fields = inner["properties"].as_object().into_iter().flatten();
        plain["properties"] = fields.map(|(name, it)| (name.clone(), self::plain(it))).collect();
        if let Some(required) = inner.get("required") {
            plain["required"] = required.clone();
        }
        plain["additionalProperties"] = false.into();
    }
    for key in ["description", "told", "unlisted", grammar::KEY] {
        if let Some(value) = schema.get(key).or(inner.get(key).filter(|_| key == grammar::KEY)) {
            plain[key] = value.clone();
        }
    }
    plain
}

/// `schema` as a model is to read it: with only the descriptions that it is told, and without our own
/// marks or the bounds that are only those of the integer's type.
pub(crate) fn advertised(schema: &Value) -> Value {
    let mut schema = schema.clone();
    let fields = schema["properties"].as_object_mut().into_iter().flat_map(Map::values_mut);
    for field in fields.filter_map(Value::as_object_mut) {
        let is_told = field.contains_key("told");
        field.retain(|key, _| {
            !matches!(key.as_str(), "told" | "unlisted" | grammar::KEY)
                && (is_told || key != "description")
        });
        field
            .get_mut("items")
            .and_then(Value::as_object_mut)
            .map(|items| items.shift_remove(grammar::KEY));
        if field.get("maximum").and_then(Value::as_i64) >= Some(i32::MAX.into()) {
            field.retain(|key, _| key != "minimum" && key != "maximum");
        }
    }
    schema
}

/// A single value as text.
pub(crate) fn text(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
        _ => None,
    }
}

/// What sort of value this is. Errors say that and never the value, which may be a password.
fn kind_of(value: &Value) -> &'static str {
    match value {
        Value::Null => "nothing",
        Value::Bool(_) => "true or false",
        Value::Number(_) => "a number",
        Value::String(_) => "text",
        Value::Array(_) => "a list; text that starts with [ needs quotes",
        Value::Object(_) => "fields; text that starts with { needs quotes",
    }
}

/// The error for a field that `schema` lacks.
fn unknown_field(schema: &Value, spelling: &str, value: &Value) -> FieldError {
    let known = schema["properties"].as_object().into_iter().flat_map(Map::keys);
    let known: Vec<_> = known.map(String::as_str).collect();
    let name = canonical(spelling);
    // YAML reads `{text: pass,word}` as two fields, of which the second has no value.
    if value.is_null() && nearest(&name, &known).is_none() {
        let why = "a field has an unknown name and no value; text that holds a comma needs quotes";
        return FieldError { field: spelling.into(), failure: crate::invalid(why) };
    }
    FieldError::new(spelling, format!("no such field; {}", advice(&name, known)))
}

/// `value` as the type that `schema` wants. YAML and models both write `5` for `"5"`, and the reverse.
fn coerce(schema: &Value, value: &Value) -> Result<Value, String> {
    let wrong = |wanted: &str| format!("expected {wanted}");
    let wrong_kind = |wanted: &str| format!("expected {wanted}, not {}", kind_of(value));
    let word = text(value).map(|text| fold(&text));
    match schema["type"].as_str().unwrap_or_default() {
        "string" if schema.get("enum").is_some() => {
            let choices = || list(&schema["enum"]).filter_map(Value::as_str);
            let chosen = choices().find(|choice| Some(*choice) == word.as_deref());
            chosen
                .map(Value::from)
                .ok_or_else(|| wrong(&choices().collect::<Vec<_>>().join(" or ")))
        }
        "string" if value.is_array() && Grammar::of(schema).is_some_and(Grammar::is_list) => {
            let parts: Option<Vec<_>> = list(value).map(text).collect();
            parts.map(|parts| parts.join(",").into()).ok_or_else(|| wrong_kind("text"))
        }
        "string" => text(value).map(Value::from).ok_or_else(|| wrong_kind("text")),
        "boolean" => match word.as_deref() {
            Some("true" | "yes" | "on") => Ok(true.into()),
            Some("false" | "no" | "off") => Ok(false.into()),
            _ => Err(wrong("true or false")),
        },
        "integer" => {
            let (least, most) = (&schema["minimum"], &schema["maximum"]);
            let number = text(value).and_then(|it| it.trim().trim_end_matches(".0").parse().ok());
            let fits = |&it: &i64| (least.as_i64()..=most.as_i64()).contains(&Some(it));
            let wanted = || wrong(&format!("a whole number from {least} to {most}"));
            number.filter(fits).map(Value::from).ok_or_else(wanted)
        }
        "array" if value.is_string() && Grammar::of(schema) == Some(Grammar::InputFile) => {
            Ok(json!([value]))
        }
        "array" => {
            let items = value.as_array().ok_or_else(|| wrong_kind("a list"))?;
            items.iter().map(|item| coerce(&schema["items"], item)).collect()
        }
        _ => Ok(value.clone()),
    }
}

/// `given` with the names and types of `schema`. A null counts as left out.
pub(crate) fn conform(schema: &Value, given: &Map<String, Value>) -> Result<Value, FieldError> {
    let mut fields = Map::new();
    for (spelling, value) in given {
        let name = canonical(spelling);
        let Some(field) = schema["properties"].get(&name) else {
            return Err(unknown_field(schema, spelling, value));
        };
        let value = match value {
            Value::Null => continue,
            Value::Object(_) | Value::Array(_) if Grammar::of(field) == Some(Grammar::Json) => {
                value.to_string().into()
            }
            _ => coerce(field, value).map_err(|why| FieldError::new(spelling, why))?,
        };
        if fields.insert(name, value).is_some() {
            return Err(FieldError::new(spelling, "it is given twice"));
        }
    }
    let mut required = list(&schema["required"]).filter_map(Value::as_str);
    match required.find(|name| !fields.contains_key(*name)) {
        Some(missing) => Err(FieldError::new(missing, "it is required")),
        None => Ok(fields.into()),
    }
}

/// The fields of a [`conform`]ing object, as their type.
pub(crate) fn typed<T: serde::de::DeserializeOwned>(fields: &Value) -> Result<T, FieldError> {
    T::deserialize(fields).map_err(|error| FieldError::new("arguments", error))
}
