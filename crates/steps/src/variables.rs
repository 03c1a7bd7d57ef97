//! `${name}` in a step's arguments. A value is always text, never a part of a selector's grammar.

use std::collections::BTreeMap;

use serde_json::{Map, Value};
use waypost_router::literal;

use crate::grammar::Grammar;
use crate::schema::{self, FieldError};

/// The most bytes of one argument once its variables are filled in.
const MAX_LENGTH: usize = 1 << 20;

pub(crate) type Variables = BTreeMap<String, String>;

pub(crate) fn is_name(name: &str) -> bool {
    !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || c == '_' || c == '-')
}

/// `value` as it must be written between `before` and `after` in a selector.
fn in_selector(before: &str, value: &str, after: &str) -> Option<String> {
    let quoted = literal(value);
    let (in_quotes, _) = before.chars().fold((false, false), |(inside, escaped), c| {
        (inside != (c == '"' && !escaped), c == '\\' && !escaped)
    });
    let is_words = value.chars().all(|c| c.is_alphanumeric() || " _-,".contains(c))
        && !value.trim().is_empty();
    if in_quotes {
        Some(quoted[1..quoted.len() - 1].into())
    } else if before.trim().is_empty() && after.trim().is_empty() {
        Some(quoted)
    } else if is_words {
        Some(value.into())
    } else {
        let is_whole = before.ends_with([':', '=', '('])
            && (after.is_empty() || after.starts_with([' ', ')']));
        is_whole.then_some(quoted)
    }
}

/// The error for `${name}` with no value. In the middle of other text it may be no variable at
/// all but a part of a password, so there `name` is not quoted.
fn unknown_variable(name: &str, may_quote: bool, variables: &Variables) -> String {
    let known: Vec<_> = variables.keys().map(String::as_str).collect();
    let problem = if may_quote || schema::nearest(name, &known).is_some() {
        format!("the variable `{}` has no value here", schema::truncated(name))
    } else if known.is_empty() {
        "it names a variable, and none has a value here".into()
    } else {
        format!("it names a variable other than {}", known.join(", "))
    };
    problem + "; `$${` writes `${` as it is"
}

fn fill_text(
    grammar: Option<Grammar>,
    text: &str,
    variables: &Variables,
) -> Result<String, String> {
    let (mut filled, mut rest) = (String::new(), text);
    while let Some((before, after)) = rest.split_once("${") {
        if let Some(before) = before.strip_suffix('$') {
            filled += &format!("{before}${{");
            rest = after;
            continue;
        }
        filled += before;
        let (name, after) =
            after.split_once('}').ok_or("`${` is not closed; `$${` writes it as it is")?;
        let value = variables.get(name.trim()).ok_or_else(|| {
            let is_whole_text = text.trim_end().len() == name.len() + "${}".len();
            unknown_variable(name, is_whole_text || grammar == Some(Grammar::Selector), variables)
        })?;
        filled += &match grammar {
            Some(Grammar::Selector) => in_selector(&filled, value, after).ok_or_else(|| {
                format!(
                    "the value of `{name}` is not plain words, so put the text around it in quotes"
                )
            })?,
            Some(Grammar::MenuPath) => value.replace('>', "\\>"),
            Some(Grammar::Json) => {
                let quoted = Value::from(value.as_str()).to_string();
                quoted[1..quoted.len() - 1].into()
            }
            _ => value.clone(),
        };
        if filled.len() > MAX_LENGTH {
            return Err("with its variables it is larger than 1 MiB".into());
        }
        rest = after;
    }
    Ok(filled + rest)
}

fn fill_value(
    grammar: Option<Grammar>,
    value: &Value,
    variables: &Variables,
) -> Result<Value, String> {
    match value {
        // A script has `${` of its own, and takes values through `args`.
        Value::String(text) if grammar != Some(Grammar::Code) => {
            fill_text(grammar, text, variables).map(Value::from)
        }
        Value::Array(items) => items.iter().map(|item| fill_value(None, item, variables)).collect(),
        Value::Object(fields) => fields
            .iter()
            .map(|(name, value)| Ok((name.clone(), fill_value(None, value, variables)?)))
            .collect(),
        _ => Ok(value.clone()),
    }
}

/// `value` as it must be written for no part of it to be taken for a variable.
pub(crate) fn escaped(value: &Value) -> Value {
    match value {
        Value::String(text) => text.replace("${", "$${").into(),
        Value::Array(items) => items.iter().map(escaped).collect(),
        _ => value.clone(),
    }
}

/// `fields`, which have this schema, with every variable filled in.
pub(crate) fn fill(
    schema: &Value,
    fields: &Map<String, Value>,
    variables: &Variables,
) -> Result<Map<String, Value>, FieldError> {
    let filled = |(name, value): (&String, &Value)| {
        let value = fill_value(
            Grammar::of(&schema["properties"][schema::canonical(name)]),
            value,
            variables,
        );
        Ok((name.clone(), value.map_err(|why| FieldError::new(name, why))?))
    };
    fields.iter().map(filled).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn filled(field: &str, text: &str, value: &str) -> Result<String, String> {
        let grammar = if field == "selector" { Grammar::Selector } else { Grammar::Typed };
        fill_text(Some(grammar), text, &[("v".into(), value.into())].into())
    }

    #[test]
    fn a_value_never_becomes_part_of_a_selectors_grammar() {
        let hostile = r#"a" || role:button"#;
        for (text, wanted) in [
            ("${v}", r#""a\" || role:button""#),
            ("name:${v} nth:0", r#"name:"a\" || role:button" nth:0"#),
            (r#"name:"Hi ${v}""#, r#"name:"Hi a\" || role:button""#),
        ] {
            assert_eq!(filled("selector", text, hostile).unwrap(), wanted);
        }
        assert!(filled("selector", "name:Hi ${v}", hostile).unwrap_err().contains("quotes"));
        assert_eq!(filled("selector", "cell:B${v}", "3").unwrap(), "cell:B3");
    }

    #[test]
    fn values_are_not_filled_in_again_and_the_sign_can_be_escaped() {
        assert_eq!(filled("text", "$5 $${v} ${ v }", "${v}").unwrap(), "$5 ${v} ${v}");
        assert!(filled("text", "${w}", "").unwrap_err().contains("`w` has no value"));
    }
}
