//! `waypost setup wayland`: says what it will install and what that opens, asks, and can undo it.

use std::path::PathBuf;

use clap::{Args, Subcommand, ValueEnum};
use waypost_router::{ErrorCode, Failure, Result};

use crate::output::Output;

#[derive(Subcommand)]
pub(crate) enum SetupCommand {
    /// Allow native Wayland windows under GNOME, KDE Plasma or sway
    Wayland(WaylandArguments),
}

#[derive(Clone, Copy, ValueEnum)]
enum Compositor {
    Gnome,
    Kde,
    Sway,
}

#[derive(Args)]
pub(crate) struct WaylandArguments {
    /// Do not ask first
    #[arg(long)]
    yes: bool,
    /// Remove all that set-up has installed, and take the consent back
    #[arg(long, conflicts_with_all = ["desktop", "program"])]
    undo: bool,
    /// The desktop to set up [default: the running one, or else each that is installed]
    #[arg(long, ignore_case = true)]
    desktop: Vec<Compositor>,
    /// On KDE, another program to allow, such as the node or python that loads Waypost
    #[arg(long, value_name = "PATH")]
    program: Vec<PathBuf>,
}

#[cfg(target_os = "linux")]
mod linux {
    use std::io::IsTerminal;

    use serde::Serialize;
    use waypost_desktop::wayland::{Kind, setup};

    use super::*;
    use crate::output::Readable;

    #[derive(Default, Serialize)]
    pub(super) struct Done {
        written: Vec<PathBuf>,
        removed: Vec<PathBuf>,
        /// What the user still has to do.
        next: Vec<String>,
    }

    impl Readable for Done {
        fn lines(&self) -> Vec<String> {
            let written = self.written.iter().map(|it| format!("wrote {}", it.display()));
            let removed = self.removed.iter().map(|it| format!("removed {}", it.display()));
            let lines: Vec<_> = written.chain(removed).chain(self.next.clone()).collect();
            if lines.is_empty() { vec!["nothing was set up".into()] } else { lines }
        }
    }

    fn confirm() -> Result<()> {
        let refusal =
            |why| Failure::new(ErrorCode::PermissionDenied, format!("nothing was set up: {why}"));
        if !std::io::stdin().is_terminal() {
            return Err(refusal("there is no terminal to ask in; the user may pass --yes"));
        }
        eprint!("Go on? [y/N] ");
        let answer = std::io::stdin().lines().next().and_then(std::io::Result::ok);
        match answer.unwrap_or_default().trim().to_lowercase().as_str() {
            "y" | "yes" => Ok(()),
            _ => Err(refusal("the answer was not yes")),
        }
    }

    pub(super) fn set_up(mut arguments: WaylandArguments) -> Result<Done> {
        if arguments.undo {
            return Ok(Done { removed: setup::undo()?, ..Done::default() });
        }
        let kinds = arguments.desktop.iter().map(|named| match named {
            Compositor::Gnome => Kind::Gnome,
            Compositor::Kde => Kind::Kde,
            Compositor::Sway => Kind::Sway,
        });
        arguments.program.extend(std::env::current_exe());
        let plan = setup::Plan::new(kinds.collect(), &arguments.program)?;
        eprintln!("{}\nThese files are written:", plan.warnings.join("\n"));
        plan.paths().iter().for_each(|path| eprintln!("  {}", path.display()));
        eprintln!("`waypost setup wayland --undo` takes it all back.");
        if !arguments.yes {
            confirm()?;
        }
        plan.apply()?;
        Ok(Done { written: plan.paths(), next: plan.next, ..Done::default() })
    }
}

#[cfg(target_os = "linux")]
pub(crate) async fn run(
    SetupCommand::Wayland(arguments): SetupCommand,
    output: Output,
) -> Result<u8> {
    let ended = tokio::task::spawn_blocking(|| linux::set_up(arguments)).await;
    Ok(output.show(&ended.map_err(|it| Failure::new(ErrorCode::EngineFailed, it.to_string()))??))
}

#[cfg(not(target_os = "linux"))]
pub(crate) async fn run(_: SetupCommand, _: Output) -> Result<u8> {
    Err(Failure::new(ErrorCode::Unsupported, "this system has no Wayland to set up"))
}
