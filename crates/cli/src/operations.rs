//! The commands for the operations of `waypost-steps`. Their arguments, help and choices come from
//! its definitions: each argument is a flag of its own name, unless its [`Layout`] says otherwise.

use clap::builder::{PossibleValue, PossibleValuesParser};
use clap::error::ErrorKind;
use clap::{Arg, ArgAction, ArgMatches, Command, FromArgMatches, Subcommand};
use serde_json::{Map, Value};
use waypost_router::Engine;
use waypost_steps::{Grammar, Tool, parse_point};

use crate::layouts::{LAYOUTS, Layout, Switch};

/// Starts the process that holds the clipboard on X11. Help does not list it.
pub(crate) const KEEP: &str = "keep";
/// The fields that `snapshot --include` stands for.
const INCLUDES: [(Engine, &str); 4] = [
    (Engine::Dom, "include_browser_dom"),
    (Engine::Ocr, "include_ocr"),
    (Engine::Omniparser, "include_omniparser"),
    (Engine::Gemini, "include_gemini_vision"),
];

/// An operation as the command line has given it. Its arguments have not been checked yet.
pub(crate) struct Operation {
    pub(crate) name: &'static str,
    pub(crate) arguments: Map<String, Value>,
}

fn value_name(name: &str, field: &Value) -> String {
    match Grammar::of(field) {
        Some(Grammar::Selector) => "SELECTOR".into(),
        Some(Grammar::Keys | Grammar::HeldKeys) => "KEYS".into(),
        Some(Grammar::Pair) => "X,Y".into(),
        Some(Grammar::Offset) => "DX,DY".into(),
        Some(Grammar::Json) => "JSON".into(),
        Some(Grammar::InputFile | Grammar::OutputFile) => "FILE".into(),
        _ => name.to_uppercase(),
    }
}

fn with_value(arg: Arg, tool: &Tool, name: &str, field: &Value) -> Arg {
    let grammar = Grammar::of(field);
    let arg = arg
        .value_name(value_name(name, field))
        .allow_hyphen_values(matches!(
            grammar,
            Some(Grammar::Typed | Grammar::Pair | Grammar::Offset)
        ))
        .allow_negative_numbers(matches!(grammar, Some(Grammar::Code | Grammar::Json)));
    let Some(choices) = field["enum"].as_array() else { return arg };
    let choices =
        choices.iter().filter_map(Value::as_str).map(|it| PossibleValue::new(it.to_owned()));
    let hidden = (tool.command == "clipboard").then(|| PossibleValue::new(KEEP).hide(true));
    arg.value_parser(PossibleValuesParser::new(choices.chain(hidden))).ignore_case(true)
}

impl Layout {
    fn tool(&self) -> Option<&'static Tool> {
        Tool::named(self.command).ok()
    }

    fn has_point(&self, name: &str) -> bool {
        self.points.iter().any(|(_, x, y)| name == *x || name == *y)
    }

    fn fields(&self) -> impl Iterator<Item = (&'static str, &'static Value)> {
        let fields = self.tool().into_iter().flat_map(Tool::fields);
        // A drag's two selectors are one argument, since a point may stand in for either.
        let is_end = |name: &str| self.command == "drag" && name == "to";
        fields.filter(move |(name, _)| {
            !Tool::is_common(name) && !self.has_point(name) && !is_end(name)
        })
    }

    fn argument(&self, tool: &Tool, name: &'static str, field: &Value) -> Arg {
        let help = field["description"].as_str().unwrap_or_default().to_owned();
        let (arg, is_list) = (Arg::new(name).help(help), field["type"] == "array");
        if let Some(place) = self.positionals.iter().position(|it| *it == name) {
            let is_required = tool.requires(name) || self.required.contains(&name);
            let arg = with_value(arg, tool, name, field).index(place + 1).required(is_required);
            return if is_list || Grammar::of(field) == Some(Grammar::Keys) {
                arg.num_args(1..).action(ArgAction::Append)
            } else {
                arg
            };
        }
        let flag = self.renamed.iter().find(|it| it.0 == name).map_or(name, |it| it.1);
        let arg = arg.long(flag.replace('_', "-")).hide(INCLUDES.iter().any(|it| it.1 == name));
        if field["type"] == "boolean" {
            arg.action(ArgAction::SetTrue)
        } else if name == "cdp" {
            // It stands in the place of the global flag, whose type it must have.
            arg.value_name("PORT")
                .value_parser(clap::value_parser!(u16))
                .num_args(0..=1)
                .require_equals(true)
                .default_missing_value("0")
        } else {
            with_value(arg, tool, name, field).action(if is_list {
                ArgAction::Append
            } else {
                ArgAction::Set
            })
        }
    }

    fn clap(&self) -> Option<Command> {
        let tool = self.tool()?;
        let about =
            self.about.unwrap_or(tool.definition()["description"].as_str()?.trim_end_matches('.'));
        let point = |&(flag, x, _): &(&'static str, &str, &str)| {
            let selector = tool.places().into_iter().find(|it| it.x == x).map(|it| it.selector);
            let arg = Arg::new(format!("--{flag}"))
                .long(flag)
                .value_name("X,Y")
                .allow_hyphen_values(true);
            let arg = arg.value_parser(parse_point).help("A screen point in place of an element");
            if self.points.len() == 1 { arg.conflicts_with_all(selector) } else { arg }
        };
        let switch = |it: &Switch| {
            Arg::new(it.flag)
                .long(it.flag)
                .help(it.help)
                .action(ArgAction::SetTrue)
                .conflicts_with_all(it.conflicts)
        };
        let mut command = Command::new(self.command).about(about.to_owned());
        command = command.args(self.fields().map(|(name, field)| self.argument(tool, name, field)));
        command =
            command.args(self.points.iter().map(point)).args(self.switches.iter().map(switch));
        Some(match self.command {
            "click" | "hover" => {
                command.mut_arg("selector", |it| it.required_unless_present("--at"))
            }
            "drag" => command.mut_arg("selector", |it| {
                it.num_args(0..=2).help("The elements at the ends that --from and --to do not give")
            }),
            "read" => command.mut_arg("table", |it| it.conflicts_with("ask")),
            "snapshot" => command.arg(
                Arg::new("include")
                    .long("include")
                    .value_name("ENGINE")
                    .value_delimiter(',')
                    .action(ArgAction::Append)
                    .value_parser(clap::value_parser!(Engine))
                    .help("Also run these engines on the whole window"),
            ),
            _ => command,
        })
    }

    fn read(&self, matches: &ArgMatches) -> Result<Operation, clap::Error> {
        let (mut name, mut arguments) = (self.command, Map::new());
        for (field, schema) in self.fields() {
            let texts = matches.get_raw(field).into_iter().flatten().map(|it| it.to_string_lossy());
            let texts: Vec<_> = texts.collect();
            if texts.is_empty() || schema["type"] == "boolean" && !matches.get_flag(field) {
                continue;
            }
            let value =
                if schema["type"] == "array" { Value::from(texts) } else { texts.join(" ").into() };
            arguments.insert(field.into(), value);
        }
        if self.command == "drag" {
            arguments.shift_remove("selector");
            let texts: Vec<_> = matches.get_raw("selector").into_iter().flatten().collect();
            let is_end = texts.len() == 1 && matches.contains_id("--from");
            let ends = ["selector", "to"].into_iter().skip(is_end.into()).zip(texts);
            arguments.extend(ends.map(|(end, text)| (end.into(), text.to_string_lossy().into())));
        }
        for (flag, x, y) in self.points {
            let point = matches.get_one::<waypost_router::Point>(&format!("--{flag}"));
            arguments.extend(
                point
                    .into_iter()
                    .flat_map(|it| [((*x).into(), it.x.into()), ((*y).into(), it.y.into())]),
            );
        }
        for switch in self.switches.iter().filter(|it| matches.get_flag(it.flag)) {
            match switch.sets {
                (None, operation) => name = operation,
                (Some(field), value) => drop(arguments.insert(field.into(), value.into())),
            }
        }
        for engine in matches.try_get_many::<Engine>("include").ok().flatten().into_iter().flatten()
        {
            arguments.extend(
                INCLUDES.iter().filter(|it| it.0 == *engine).map(|it| (it.1.into(), true.into())),
            );
        }
        let given =
            |fields: [&str; 2]| fields.into_iter().filter(|it| arguments.contains_key(*it)).count();
        let ends = (given(["selector", "x"]), given(["to", "to_x"]));
        if name == "drag" && ends != (1, 1) && (ends != (1, 0) || !arguments.contains_key("offset"))
        {
            let why = "a drag has two ends: give two selectors, or --from, --to or --offset in place of one\n";
            return Err(clap::Error::raw(ErrorKind::WrongNumberOfValues, why));
        }
        Ok(Operation { name, arguments })
    }
}

impl FromArgMatches for Operation {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let given = matches
            .subcommand()
            .and_then(|(name, it)| Some((LAYOUTS.iter().find(|it| it.command == name)?, it)));
        let (layout, matches) =
            given.ok_or_else(|| clap::Error::new(ErrorKind::MissingSubcommand))?;
        layout.read(matches)
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|operation| *self = operation)
    }
}

impl Subcommand for Operation {
    fn augment_subcommands(command: Command) -> Command {
        command.subcommands(LAYOUTS.iter().filter_map(Layout::clap))
    }

    fn augment_subcommands_for_update(command: Command) -> Command {
        Self::augment_subcommands(command)
    }

    fn has_subcommand(name: &str) -> bool {
        LAYOUTS.iter().any(|layout| layout.command == name)
    }
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;
    use serde_json::json;

    use super::*;
    use crate::arguments::{Arguments, Command};

    #[test]
    fn every_operation_has_a_command_with_help_for_each_argument() {
        Arguments::command().debug_assert();
        let is_switch =
            |name| LAYOUTS.iter().flat_map(|it| it.switches).any(|it| it.sets == (None, name));
        // A shell has `sleep`.
        for tool in
            Tool::all().iter().filter(|tool| tool.command != "delay" && !is_switch(tool.command))
        {
            let layout = LAYOUTS.iter().find(|it| it.command == tool.command).expect(tool.command);
            let command = layout.clap().unwrap();
            for (name, _) in
                tool.fields().filter(|it| !Tool::is_common(it.0) && !layout.has_point(it.0))
            {
                // One argument takes both ends of a drag.
                let name = if (tool.command, name) == ("drag", "to") { "selector" } else { name };
                let argument = command.get_arguments().find(|it| it.get_id() == name).expect(name);
                assert!(
                    !argument.get_help().unwrap().to_string().is_empty(),
                    "{} {name}",
                    tool.command
                );
            }
        }
    }

    #[test]
    fn a_command_gives_its_operation_s_arguments() {
        for (line, wanted) in [
            (
                "click A --right --double --with ctrl --offset -4,2",
                json!(["click", {"selector": "A", "with": "ctrl", "offset": "-4,2", "button": "right", "count": 2}]),
            ),
            (
                "drag B --from -1,2 --through 3,4 --through 5,6",
                json!(["drag", {"to": "B", "through": ["3,4", "5,6"], "x": -1, "y": 2}]),
            ),
            (
                "window move -10,20 --window W",
                json!(["window", {"action": "move", "to": "-10,20"}]),
            ),
            ("find A --all", json!(["find_all", {"selector": "A"}])),
            ("press ctrl+a Enter", json!(["press", {"key": "ctrl+a Enter"}])),
            ("snapshot --include ocr,tree", json!(["snapshot", {"include_ocr": true}])),
            (
                "open --cdp code -- -n",
                json!(["open", {"app_name": "code", "arguments": ["-n"], "cdp": 0}]),
            ),
            ("screenshot a.png --of B", json!(["screenshot", {"path": "a.png", "selector": "B"}])),
        ] {
            let words: Vec<_> = format!("waypost {line}").split(' ').map(Into::into).collect();
            let Command::Operation(it) = crate::usage::parse(&words).unwrap().command else {
                unreachable!()
            };
            let request = Tool::named(it.name).unwrap().request(&it.arguments).unwrap();
            assert_eq!(json!([request.tool.command, request.arguments]), wanted);
        }
    }
}
