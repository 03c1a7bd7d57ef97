//! `waypost desktop run`: a command on a desktop of its own, which ends with it.

#[cfg(target_os = "linux")]
mod private;

use std::ffi::OsString;
use std::path::PathBuf;

use clap::{Args, Subcommand, ValueEnum};
use waypost_router::{Point, Result};

#[derive(Subcommand)]
pub(crate) enum DesktopCommand {
    /// Run a command with a screen, pointer, keyboard, clipboard and home folder of its own (Linux)
    ///
    /// It needs Xvfb, Openbox, D-Bus and at-spi2-core. It keeps an agent out of your windows, but is no
    /// sandbox: the command can still read and write all your files.
    Run(RunArguments),
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Accessibility {
    On,
    Off,
    Absent,
}

#[derive(Args)]
#[cfg_attr(not(target_os = "linux"), allow(dead_code))]
pub(crate) struct RunArguments {
    /// The screen's size
    #[arg(long, value_name = "WxH", default_value = "1920x1200", value_parser = size)]
    size: Point,
    /// Use this home folder, and keep it [default: an empty one, which is deleted]
    #[arg(long, value_name = "DIR")]
    home: Option<PathBuf>,
    /// Whether the accessibility bus is switched on, switched off, or not there
    #[arg(long, default_value = "on")]
    accessibility: Accessibility,
    /// The command and its arguments
    #[arg(required = true, trailing_var_arg = true, value_name = "COMMAND")]
    command: Vec<OsString>,
}

fn size(text: &str) -> Result<Point, &'static str> {
    let fits = |size: &Point| [size.x, size.y].iter().all(|side| (64..=16384).contains(side));
    waypost_steps::parse_point(text).ok().filter(fits).ok_or("write WxH, each from 64 to 16384")
}

/// Runs the command, and gives its exit status.
pub(crate) async fn run(DesktopCommand::Run(_arguments): DesktopCommand) -> Result<u8> {
    #[cfg(target_os = "linux")]
    return private::run(_arguments).await;
    #[cfg(not(target_os = "linux"))]
    Err(waypost_core::Error::unsupported(
        "a private desktop needs Linux; use a virtual machine here",
    )
    .into())
}
