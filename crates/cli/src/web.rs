//! The commands for browsers: `script` runs JavaScript in a page, `extension` installs the
//! extension, and the hidden `bridge` is the process that the extension connects to.

use std::io::Read;
use std::path::PathBuf;
use std::time::Duration;

use clap::Subcommand;
use serde_json::Value;
use waypost_router::{ErrorCode, Extension, Failure, Result, ScriptReply, Waypost, parse_duration};

use crate::output::{Output, Readable};

/// More than the router takes, so that it is the router that names the limit.
const STDIN_LIMIT: u64 = 8 << 20;

#[derive(Subcommand)]
pub(crate) enum WebCommand {
    /// Run JavaScript in a browser's page, and print its last expression
    Script {
        /// The code, or - to read it from standard input
        #[arg(value_name = "JS", allow_negative_numbers = true)]
        code: String,
        /// Data that the code sees as `args`
        #[arg(long, value_name = "JSON", value_parser = json, allow_negative_numbers = true)]
        args: Option<Value>,
    },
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

fn json(text: &str) -> serde_json::Result<Value> {
    serde_json::from_str(text.trim_start_matches('\u{feff}'))
}

async fn standard_input() -> Result<String> {
    let reading = tokio::task::spawn_blocking(|| {
        let mut code = String::new();
        std::io::stdin().take(STDIN_LIMIT).read_to_string(&mut code).map(|_| code)
    });
    reading.await.unwrap_or_else(|error| Err(error.into())).map_err(|error| {
        Failure::new(ErrorCode::InvalidInput, format!("cannot read the script: {error}"))
    })
}

/// Runs the command, prints its reply, and gives the exit status.
pub(crate) async fn run(command: WebCommand, waypost: &Waypost, output: Output) -> Result<u8> {
    Ok(match command {
        WebCommand::Script { code, args } => {
            let code = if code == "-" { standard_input().await? } else { code };
            output.show(&waypost.script(&code, &args.unwrap_or_default()).await?)
        }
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
