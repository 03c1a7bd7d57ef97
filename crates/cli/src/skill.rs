//! `waypost skill install`: writes an agent skill from this program's own help, so that the two agree.

use std::path::PathBuf;

use clap::{Arg, CommandFactory, Subcommand};
use serde::Serialize;
use waypost_router::{ErrorCode, Failure, Result, internal};

use crate::arguments::{Arguments, SELECTORS};
use crate::layouts::LAYOUTS;
use crate::output::Readable;

const GUIDE: &str = include_str!("skill.md");
/// Tells a file that may be replaced from one of the user's own.
const SIGNATURE: &str = "Written by `waypost skill install`";

#[derive(Subcommand)]
pub(crate) enum SkillCommand {
    /// Write SKILL.md into a folder or, in one called skills, into its subfolder waypost
    Install {
        /// Such as .claude/skills or .agents/skills
        #[arg(value_name = "DIR")]
        folder: PathBuf,
    },
}

#[derive(Serialize)]
pub(crate) struct Installed {
    path: PathBuf,
}

impl Readable for Installed {
    fn lines(&self) -> Vec<String> {
        vec![format!("wrote {}", self.path.display())]
    }
}

fn usage(argument: &Arg) -> String {
    let choices: Vec<_> = argument
        .get_possible_values()
        .into_iter()
        .filter(|it| !it.is_hide_set())
        .map(|it| it.get_name().to_owned())
        .collect();
    let name = argument.get_value_names().and_then(<[_]>::first).map(ToString::to_string);
    let value = if choices.is_empty() { name.unwrap_or_default() } else { choices.join("|") };
    let more =
        if argument.get_num_args().is_some_and(|it| it.max_values() > 1) { "…" } else { "" };
    let text = match argument.get_long() {
        None => format!("{value}{more}"),
        Some(flag) if !argument.get_action().takes_values() => format!("--{flag}"),
        Some(flag) => {
            format!("--{flag}{}{value}", if argument.is_require_equals_set() { '=' } else { ' ' })
        }
    };
    if argument.is_required_set() { text } else { format!("[{text}]") }
}

fn text() -> String {
    let (program, mut commands) = (Arguments::command(), String::new());
    let names = LAYOUTS.iter().map(|layout| layout.command).chain(["run", "doctor"]);
    for command in names.filter_map(|name| program.find_subcommand(name)) {
        let mut arguments: Vec<_> =
            command.get_arguments().filter(|it| !it.is_hide_set()).collect();
        arguments.sort_by_key(|it| (!it.is_positional(), it.get_index()));
        let words: String = arguments.into_iter().map(|it| format!(" {}", usage(it))).collect();
        let about = command.get_about().unwrap_or_default();
        commands += &format!("- `waypost {}{words}`: {about}.\n", command.get_name());
    }
    let line = |it: &Arg| {
        format!(
            "- `{}`: {}.\n",
            usage(it).trim_matches(['[', ']']),
            it.get_help().unwrap_or_default()
        )
    };
    let flags: String = program.get_arguments().filter(|it| it.is_global_set()).map(line).collect();
    let version = env!("CARGO_PKG_VERSION");
    format!(
        "{GUIDE}\n## Selectors\n\n```\n{SELECTORS}\n```\n\n## Commands\n\n{commands}\n## Flags of every command\n\n{flags}\n\
         {SIGNATURE} for Waypost {version}. Run that again after an upgrade.\n"
    )
}

pub(crate) fn run(SkillCommand::Install { mut folder }: SkillCommand) -> Result<Installed> {
    if folder.ends_with("skills") {
        folder.push("waypost");
    }
    let (path, wrong) = (folder.join("SKILL.md"), |why| Failure::new(ErrorCode::InvalidInput, why));
    if path.exists() && !internal::read_text(&path, "skill", 1 << 20)?.contains(SIGNATURE) {
        return Err(wrong(format!(
            "{} is another skill's; name a folder of its own",
            path.display()
        )));
    }
    std::fs::create_dir_all(&folder)
        .map_err(|error| wrong(format!("cannot make {}: {error}", folder.display())))?;
    internal::write(&path, text().as_bytes())?;
    Ok(Installed { path })
}
