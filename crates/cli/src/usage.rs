//! Parses the command line, and words its errors.
//!
//! clap quotes the argument that it rejects. That may be a password, or the second half of one that
//! lacked its quotes, and errors end up in logs. So these errors name the argument's position or
//! its flag instead.

use std::ffi::OsString;

use clap::error::{ContextKind, ContextValue, ErrorKind};
use clap::{CommandFactory, FromArgMatches, Parser};

use crate::arguments::Arguments;

/// Parses `words`, of which the first is the program's name.
pub(crate) fn parse(words: &[OsString]) -> Result<Arguments, clap::Error> {
    Arguments::try_parse_from(words)
        .or_else(|error| parse_verbose_as_text(words).map_err(|_| without_values(error, words)))
}

/// In `waypost type Field -v`, the `-v` can only be the text to type.
fn parse_verbose_as_text(words: &[OsString]) -> Result<Arguments, clap::Error> {
    let command = Arguments::command().mut_arg("verbose", |flag| flag.global(false));
    Arguments::from_arg_matches(&command.try_get_matches_from(words)?)
}

/// The position of the first argument that has no place, counted from 1.
fn position_of_unexpected(words: &[OsString]) -> usize {
    let positions: Vec<_> = (0..words.len()).collect();
    positions.partition_point(|&last| {
        let error = Arguments::try_parse_from(&words[..=last]).err();
        error.is_none_or(|error| error.kind() != ErrorKind::UnknownArgument)
    })
}

fn without_values(mut error: clap::Error, words: &[OsString]) -> clap::Error {
    match error.kind() {
        ErrorKind::UnknownArgument => {
            let advice = match error.get(ContextKind::SuggestedArg) {
                Some(flag) => format!("did you mean '{flag}'?"),
                None => "put quotes around text that has spaces, and -- before text that starts with a dash".into(),
            };
            let usage = error.get(ContextKind::Usage).map(ToString::to_string).unwrap_or_default();
            let position = position_of_unexpected(words);
            clap::Error::raw(
                ErrorKind::UnknownArgument,
                format!(
                    "argument {position} is unexpected; {advice}\n\n{usage}\n\nFor more information, try '--help'.\n"
                ),
            )
        }
        ErrorKind::ValueValidation | ErrorKind::TooManyValues => {
            error.insert(ContextKind::InvalidValue, ContextValue::String("…".into()));
            error
        }
        _ => error,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::arguments::Command;

    fn parse_line(line: &str) -> Result<Arguments, clap::Error> {
        parse(&format!("waypost {line}").split(' ').map(OsString::from).collect::<Vec<_>>())
    }

    #[test]
    fn an_error_names_its_cause_and_not_the_text() {
        for (line, cause) in [
            ("type Password my hunter2", "argument 4 is unexpected; put quotes"),
            ("--json set Password my --hunter2 more", "argument 5 is unexpected"),
            ("type Password my --append=hunter2", "'--append'"),
            ("run steps.yaml --var hunter2", "write NAME=VALUE"),
            ("run steps.yaml --var password=my hunter2", "argument 5 is unexpected"),
            ("click --at hunter2", "'--at <X,Y>'"),
            ("click Save --doubel", "did you mean '--double'?"),
        ] {
            let message = parse_line(line).err().unwrap().to_string();
            assert!(message.contains(cause) && !message.contains("hunter2"), "{message}");
        }
    }

    #[test]
    fn the_verbose_flag_is_text_where_text_is_due() {
        for (line, wanted) in [
            ("type Field -v", ("-v", 0)),
            ("type Field --verbose --json", ("--verbose", 0)),
            ("-v type Field -vv", ("-vv", 1)),
            ("type Field hello -vv", ("hello", 2)),
        ] {
            let arguments = parse_line(line).unwrap();
            let Command::Operation(typing) = arguments.command else { unreachable!() };
            assert_eq!((typing.arguments["text"].as_str().unwrap(), arguments.verbose), wanted);
        }
    }
}
