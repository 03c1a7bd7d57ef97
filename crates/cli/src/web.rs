//! The commands for browsers: `extension` installs the extension, and the hidden `bridge` is the
//! process that the extension connects to.

use std::path::PathBuf;
use std::time::Duration;

use clap::Subcommand;
use waypost_router::{Extension, Result, ScriptReply, Waypost, parse_duration};

use crate::output::{Output, Readable};

#[derive(Subcommand)]
pub(crate) enum WebCommand {
    /// Set up the browser extension
    #[command(subcommand)]
    Extension(ExtensionCommand),
    /// Hold the port that the extension connects to; this starts by itself
    #[command(hide = true)]
    Bridge {
        /// End after this long with no client
        #[arg(long, value_name = "DURATION", value_parser = parse_duration)]
        idle: Option<Duration>,
    },
}

#[derive(Subcommand)]
pub(crate) enum ExtensionCommand {
    /// Write the extension into a folder, paired with this user, and say how to load it
    Install {
        /// A new or empty folder, or an earlier copy to update
        #[arg(value_name = "DIR")]
        folder: PathBuf,
    },
}

/// Runs the command, prints its reply, and gives the exit status.
pub(crate) async fn run(command: WebCommand, waypost: &Waypost, output: Output) -> Result<u8> {
    Ok(match command {
        WebCommand::Extension(ExtensionCommand::Install { folder }) => {
            output.show(&waypost.install_extension(folder)?)
        }
        WebCommand::Bridge { idle } => waypost.run_bridge(idle).await.map(|()| 0)?,
    })
}

impl Readable for ScriptReply {
    fn lines(&self) -> Vec<String> {
        let console =
            self.console.iter().map(|line| format!("console {}: {:?}", line.level, line.text));
        console.chain([format!("{:#}", self.result)]).collect()
    }
}

impl Readable for Extension {
    fn lines(&self) -> Vec<String> {
        let path = self.path.display();
        vec![
            format!("The extension is in {path}, paired on port {}. To load it:", self.port),
            "  1. Open chrome://extensions in Chrome, Chromium, Edge or Brave.".into(),
            "  2. Turn on Developer mode.".into(),
            "  3. Choose Load unpacked and pick that folder, or Reload if it is there already."
                .into(),
            "Then run `waypost doctor`. Keep the folder to yourself: it holds the pairing secret."
                .into(),
        ]
    }
}
