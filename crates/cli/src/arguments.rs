//! The command line's grammar and help.

use std::path::PathBuf;
use std::time::Duration;

use clap::{ArgAction, Args, Parser, Subcommand};
use waypost_router::{Engine, parse_duration, parse_via};

const EXAMPLES: &str = "\
Examples:
  waypost windows
  waypost snapshot --window Editor --annotate editor.png
  waypost click Export --window Editor
  waypost type 'role:textbox name:Email' ada@example.org --app firefox
  waypost click 'Delete rightof:(Invoice 1042)'
  waypost find Save --image screen.png --json";

pub(crate) const SELECTORS: &str = "  Save                       plain text: a name or visible text
  role:button name:Save      keys: name text role id classname attr visible enabled checked focused
  A >> B   A || B   !A       B inside A; either; not
  A nth:1   A rightof:(B)    by order, or by position (also leftof above below near)
  color:red   icon:save      by looks; describe:\"the second Save button\" in plain words
  @u12                       a ref from an earlier reply";

fn after_help() -> String {
    format!(
        "{EXAMPLES}\n\nSelectors:\n{SELECTORS}\n\nExit status: 0 done, 1 failed, 2 wrong usage."
    )
}

/// Finds and drives anything in a window: through its accessibility tree, its DOM or its pixels.
#[derive(Parser)]
#[command(name = "waypost", version, after_help = after_help(), arg_required_else_help = true)]
pub(crate) struct Arguments {
    #[command(subcommand)]
    pub(crate) command: Command,
    #[command(flatten)]
    pub(crate) target: TargetArguments,
    /// The only engine to use: auto, tree, dom, ocr, omniparser or gemini [default: auto]
    #[arg(long, global = true, value_name = "ENGINE", value_parser = via, help_heading = "Call")]
    pub(crate) via: Option<Via>,
    /// The bound on the whole call: 500 (ms), 1.5s, 1m30s [default: 5s]
    #[arg(long, global = true, value_name = "DURATION", value_parser = parse_duration, allow_hyphen_values = true, help_heading = "Call")]
    pub(crate) timeout: Option<Duration>,
    /// Stop waiting for an element once the window has been quiet this long [default: off]
    #[arg(long, global = true, value_name = "DURATION", value_parser = parse_duration, allow_hyphen_values = true, help_heading = "Call")]
    pub(crate) patience: Option<Duration>,
    /// After an action, also list what it changed
    #[arg(long, global = true, help_heading = "Call")]
    pub(crate) changes: bool,
    /// Read pages through this DevTools debugging port on loopback
    #[arg(long, global = true, value_name = "PORT", help_heading = "Call")]
    pub(crate) cdp: Option<u16>,
    /// Print one JSON object on stdout, for errors too
    #[arg(long, global = true, help_heading = "Call")]
    pub(crate) json: bool,
    /// Log what happens on stderr; twice for more. WAYPOST_LOG takes a level or a filter
    #[arg(long, short, global = true, action = ArgAction::Count, help_heading = "Call")]
    pub(crate) verbose: u8,
}

/// A choice of engine; `None` inside is `auto`.
#[derive(Clone, Copy)]
pub(crate) struct Via(pub(crate) Option<Engine>);

fn via(text: &str) -> waypost_router::Result<Via> {
    parse_via(text).map(Via)
}

#[derive(Args)]
#[command(next_help_heading = "Target (default: the active window)")]
pub(crate) struct TargetArguments {
    /// The window whose title is, or holds, this
    #[arg(long, short, global = true, value_name = "TITLE")]
    pub(crate) window: Option<String>,
    /// The windows of this app or executable
    #[arg(long, global = true, value_name = "NAME")]
    pub(crate) app: Option<String>,
    /// The windows of this process
    #[arg(long, global = true, value_name = "N")]
    pub(crate) pid: Option<u32>,
    /// The window with this id, from `waypost windows`
    #[arg(long, global = true, value_name = "ID")]
    pub(crate) window_id: Option<u64>,
    /// A PNG, JPEG, WebP or BMP file in place of the screen
    #[arg(long, global = true, value_name = "FILE")]
    pub(crate) image: Option<PathBuf>,
    /// A file from `snapshot --save` in place of the screen
    #[arg(long, global = true, value_name = "FILE")]
    pub(crate) recording: Option<PathBuf>,
}

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Check the display and each engine, with remedies
    Doctor {
        /// Also open a small window, and drive its field, button, menu and dialog
        #[arg(long)]
        self_test: bool,
        /// First have macOS or Plasma 6 ask for its permissions
        #[arg(long)]
        prompt: bool,
        /// Write what worked to FILE, with no screen content, to attach to an issue
        #[arg(long, value_name = "FILE")]
        report: Option<PathBuf>,
        /// Be the self-test's window
        #[arg(long = "specimen", hide = true)]
        test_window: bool,
    },
    #[command(flatten)]
    Operation(crate::operations::Operation),
    #[command(flatten)]
    Web(crate::web::WebCommand),
    /// List, download or install the optional vision models
    Models {
        #[command(subcommand)]
        command: Option<crate::models::ModelsCommand>,
    },
    /// Run a YAML or JSON file of steps
    Run(crate::run::RunArguments),
    /// Serve the Model Context Protocol, on stdio or loopback HTTP
    Mcp(crate::mcp::McpArguments),
    /// Compare the grounding modes on annotated images, recordings or a live suite
    Bench(crate::bench::BenchArguments),
    /// End all input in every Waypost process, at once
    Stop {
        /// Also refuse all later input, until --resume
        #[arg(long)]
        hold: bool,
        /// Allow input again after --hold
        #[arg(long, conflicts_with = "hold")]
        resume: bool,
    },
    /// Give an agent a desktop of its own
    #[command(subcommand)]
    Desktop(crate::desktop::DesktopCommand),
    /// Let Waypost see and drive a desktop that needs the user's consent
    #[command(subcommand)]
    Setup(crate::setup::SetupCommand),
    /// Teach an agent this command line
    #[command(subcommand)]
    Skill(crate::skill::SkillCommand),
    /// Let go of what the starter of this process holds down, once that has died; this starts by itself
    #[command(hide = true)]
    Release,
    /// Print the definition of each operation, for the checks of the language packages
    #[command(hide = true)]
    Operations,
    /// Print a completion script for a shell
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}
