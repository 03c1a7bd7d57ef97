//! The command line's grammar and help.

use std::path::PathBuf;
use std::time::Duration;

use clap::{ArgAction, Args, Parser, Subcommand, ValueEnum};
use waypost_router::{Engine, Point, parse_duration, parse_via};

const EXAMPLES: &str = "\
Examples:
  waypost windows
  waypost snapshot --window Editor --annotate editor.png
  waypost click Export --window Editor
  waypost type 'role:textbox name:Email' ada@example.org --app firefox
  waypost click 'Delete rightof:(Invoice 1042)'
  waypost find Save --image screen.png --json

Selectors:
  Save                       plain text: a name or visible text
  role:button name:Save      keys: name text role id classname attr visible enabled checked focused
  A >> B   A || B   !A       B inside A; either; not
  A nth:1   A rightof:(B)    by order, or by position (also leftof above below near)
  color:red   icon:save      by looks; describe:\"the chart that falls\" asks the cloud
  @u12                       a ref from an earlier reply

Exit status: 0 done, 1 failed, 2 wrong usage.";

/// Finds and drives anything in a window: through its accessibility tree, its DOM or its pixels.
#[derive(Parser)]
#[command(name = "waypost", version, after_help = EXAMPLES, arg_required_else_help = true)]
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

fn point(text: &str) -> Result<Point, &'static str> {
    let parsed = text
        .split_once(',')
        .and_then(|(x, y)| Some(Point::new(x.trim().parse().ok()?, y.trim().parse().ok()?)));
    parsed.ok_or("write a point as X,Y in whole screen units, such as 640,480")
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

/// An element or a point.
#[derive(Args)]
pub(crate) struct Place {
    /// The element
    #[arg(required_unless_present = "at")]
    pub(crate) selector: Option<String>,
    /// A screen point in place of an element
    #[arg(long, value_name = "X,Y", value_parser = point, allow_hyphen_values = true, conflicts_with = "selector")]
    pub(crate) at: Option<Point>,
}

/// How boxes are drawn.
#[derive(Args)]
pub(crate) struct Style {
    /// What labels say: none, or any of ref,role,name
    #[arg(long, default_value = "ref", value_name = "PARTS")]
    pub(crate) label: String,
    /// How long the boxes stay
    #[arg(long, value_name = "DURATION", value_parser = parse_duration)]
    pub(crate) duration: Option<Duration>,
}

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum ScrollDirection {
    Up,
    Down,
    Left,
    Right,
}

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Check the display and each engine, with remedies
    Doctor {
        /// Also open a small window, and read, capture, type and click in it
        #[arg(long)]
        self_test: bool,
        /// First have macOS ask for its two permissions
        #[arg(long)]
        prompt: bool,
        /// Be the self-test's window
        #[arg(long = "specimen", hide = true)]
        test_window: bool,
    },
    /// List the windows and monitors
    Windows,
    /// Say how each region of a window can be read, and why
    Classify,
    /// List what a window shows, each element with a ref
    Snapshot {
        /// Only this element and what is inside it
        selector: Option<String>,
        /// Only what can be acted on
        #[arg(long)]
        interactive: bool,
        /// Also write a picture with every element boxed
        #[arg(long, value_name = "OUT.png")]
        annotate: Option<PathBuf>,
        /// Also write a recording, for --recording
        #[arg(long, value_name = "FILE")]
        save: Option<PathBuf>,
        /// Also run these engines on the whole window
        #[arg(long, value_name = "ENGINE", value_delimiter = ',')]
        include: Vec<Engine>,
    },
    /// Save a picture of a window
    Screenshot {
        /// The PNG file to write
        #[arg(value_name = "OUT.png")]
        path: PathBuf,
    },
    /// Look once for an element
    Find {
        /// The element
        selector: String,
        /// List every match, and do not fail on none or several
        #[arg(long)]
        all: bool,
    },
    /// Wait until an element is ready, then click it
    Click {
        #[command(flatten)]
        place: Place,
        /// Use the right button
        #[arg(long)]
        right: bool,
        /// Use the middle button
        #[arg(long, conflicts_with = "right")]
        middle: bool,
        /// Click twice
        #[arg(long)]
        double: bool,
    },
    /// Run an element's own action, also in a closed menu
    Invoke {
        /// The element
        selector: String,
    },
    /// Move the pointer onto an element
    Hover(Place),
    /// Type into a field, in place of what it holds
    Type {
        /// The field; `role:window` types wherever the focus is
        selector: String,
        /// The text; a line break is Enter
        #[arg(allow_hyphen_values = true)]
        text: String,
        /// Keep what the field holds
        #[arg(long)]
        append: bool,
    },
    /// Paste a text at a field's caret, and put the clipboard back
    Paste {
        /// The field; `role:window` pastes wherever the focus is
        selector: String,
        /// The text
        #[arg(allow_hyphen_values = true)]
        text: String,
    },
    /// Read or write the clipboard
    #[command(subcommand)]
    Clipboard(crate::clipboard::ClipboardCommand),
    /// Set a field, slider, list or check box, and read it back
    Set {
        /// The control
        selector: String,
        /// Text, a number, an option, or true or false
        #[arg(allow_hyphen_values = true)]
        value: String,
    },
    /// Select a cell, an item, or some words of a text
    Select {
        /// Such as cell:B3, or the words
        selector: String,
    },
    /// Box an element on the screen, for two seconds by default
    Highlight {
        /// The element
        selector: String,
        #[command(flatten)]
        style: Style,
    },
    /// Box every element of a window on the screen, until hidden or interrupted
    Overlay {
        #[command(flatten)]
        style: Style,
        /// Take the boxes off, whichever Waypost process shows them
        #[arg(long, conflicts_with_all = ["label", "duration"])]
        hide: bool,
    },
    /// Press keys
    Press {
        /// Such as ctrl+s, Enter or F5; several are pressed in order
        #[arg(required = true)]
        keys: Vec<String>,
    },
    /// Turn the wheel over an element, or over the middle of the window
    Scroll {
        /// Which way the view moves
        #[arg(ignore_case = true)]
        direction: ScrollDirection,
        /// The element
        selector: Option<String>,
        /// A screen point in place of an element
        #[arg(long, value_name = "X,Y", value_parser = point, allow_hyphen_values = true, conflicts_with = "selector")]
        at: Option<Point>,
        /// The wheel's notches, 3 by default; with --until, the most in one step
        #[arg(long)]
        amount: Option<u32>,
        /// Go on until this is in view, or the list ends
        #[arg(long, value_name = "SELECTOR")]
        until: Option<String>,
    },
    /// Drag from one element or point to another
    Drag {
        /// The elements at the ends that --from and --to do not give
        #[arg(value_name = "SELECTOR", num_args = 0..=2)]
        selectors: Vec<String>,
        /// Start at this screen point
        #[arg(long, value_name = "X,Y", value_parser = point, allow_hyphen_values = true)]
        from: Option<Point>,
        /// End at this screen point
        #[arg(long, value_name = "X,Y", value_parser = point, allow_hyphen_values = true)]
        to: Option<Point>,
    },
    /// Print an element's value, or the text inside it
    Read {
        /// The element; `role:window` reads all
        selector: String,
        /// Give a table's rows, also those out of view, with tabs between the cells
        #[arg(long, conflicts_with = "ask")]
        table: bool,
        /// Put this question about the element's picture to the cloud model instead
        #[arg(long, value_name = "QUESTION")]
        ask: Option<String>,
        /// Also show the model this earlier `waypost screenshot`, to ask what has changed
        #[arg(long, value_name = "FILE", requires = "ask")]
        earlier: Option<PathBuf>,
    },
    /// Wait until an element is there
    Wait {
        /// The element
        selector: String,
        /// Wait until it is enabled too
        #[arg(long)]
        enabled: bool,
        /// Wait until it is not there
        #[arg(long, conflicts_with = "enabled")]
        gone: bool,
    },
    /// Start an app, or open a file or address, and wait for its window
    Open {
        /// A program, a file or an address
        program: String,
        /// The program's arguments; put -- before any that start with a dash
        arguments: Vec<String>,
        /// Open a debugging port, to read an Electron app's DOM; any local program can use it
        #[arg(long, value_name = "PORT", num_args = 0..=1, require_equals = true, default_missing_value = "0")]
        cdp: Option<u16>,
    },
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
    /// Print a completion script for a shell
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}
