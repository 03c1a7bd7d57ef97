//! Turns a key and its value into a term, and checks the value.
//!
//! Errors are plain messages here. The parser adds the column.

use regex::RegexBuilder;

use super::{Expr, Term};
use crate::{Probe, Role, States, role, text};

/// The most memory that one compiled pattern may take.
const PATTERN_SIZE: usize = 1 << 20;

pub(super) fn role_term(spelling: &str) -> Result<Expr, String> {
    let role = Role::parse(spelling).ok_or_else(|| match text::closest(&role::squash(spelling), role::names()) {
        Some(known) => format!("unknown role {spelling:?}; did you mean {known:?}?"),
        None => format!("unknown role {spelling:?}; `attr:role=…` matches a platform's own role, and `name:` a name"),
    })?;
    Ok(Expr::Term(Term::Role(role, role::squash(spelling))))
}

pub(super) fn pattern(source: &str, ignore_case: bool) -> Result<Expr, String> {
    let built =
        RegexBuilder::new(source).case_insensitive(ignore_case).size_limit(PATTERN_SIZE).build();
    built.map(|pattern| Expr::Term(Term::Pattern(pattern))).map_err(|error| {
        format!(
            "bad pattern: {}",
            error.to_string().lines().last().unwrap_or_default().trim_start_matches("error: ")
        )
    })
}

fn cell(value: &str) -> Result<Probe, String> {
    let address = value.to_ascii_uppercase();
    let is_plain = |corner: &str| {
        let row = corner.trim_start_matches(|c: char| c.is_ascii_alphabetic());
        corner.len() - row.len() <= 3 && row.bytes().all(|digit| digit.is_ascii_digit())
    };
    if !address.split(':').all(is_plain) || crate::table::CellRange::parse(&address).is_none() {
        return Err(format!("{value:?} is not a cell such as B3, or a range such as A1:D31"));
    }
    Ok(Probe::Cell(address))
}

/// The term `key:value`, or what is wrong with the value.
pub(super) fn term(key: &str, value: String) -> Result<Expr, String> {
    let state = |states, when_true: bool| match value.to_lowercase().as_str() {
        "true" | "yes" | "1" => Ok(Term::State(states, when_true)),
        "false" | "no" | "0" => Ok(Term::State(states, !when_true)),
        _ => Err(format!("`{key}:` takes true or false, not {value:?}")),
    };
    Ok(Expr::Term(match key {
        "role" => return role_term(&value),
        "nth" => {
            return value
                .parse()
                .map(Expr::Nth)
                .map_err(|_| format!("`nth:` takes a whole number, not {value:?}"));
        }
        "visible" => state(States::HIDDEN | States::OFFSCREEN, false)?,
        "enabled" => state(States::DISABLED, false)?,
        "checked" => state(States::CHECKED, true)?,
        "focused" => state(States::FOCUSED, true)?,
        "id" | "nativeid" => Term::Attribute("id".into(), Some(value)),
        "classname" => Term::Attribute("class".into(), Some(value)),
        "attr" => match value.split_once('=') {
            Some(("", _)) => return Err("`attr:` takes key=value".into()),
            Some((key, value)) => Term::Attribute(key.trim().into(), Some(value.trim().into())),
            None => Term::Attribute(value, None),
        },
        "process" => Term::Process(value),
        "css" => Term::Probe(Probe::Css(value)),
        "cell" => Term::Probe(cell(&value)?),
        "color" => Term::Probe(Probe::Color(value)),
        "icon" => Term::Probe(Probe::Icon(value)),
        "describe" => Term::Probe(Probe::Describe(value)),
        _ => Term::Text(value),
    }))
}
