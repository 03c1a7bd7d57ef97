//! `waypost clipboard`.

use clap::Subcommand;
use waypost_router::{ErrorCode, Failure, Result, Waypost};

use crate::action::Acted;
use crate::output::{Output, Text};

#[derive(Subcommand)]
pub(crate) enum ClipboardCommand {
    /// Print the clipboard's text
    Get,
    /// Put a text on the clipboard
    Set {
        /// The text
        #[arg(allow_hyphen_values = true)]
        text: String,
    },
    /// Hold the clipboard on X11; this starts by itself
    #[command(hide = true)]
    Keep,
}

/// Holds the clipboard until something else is copied.
pub(crate) async fn keep() -> Result<u8> {
    let kept = tokio::task::spawn_blocking(waypost_desktop::keep_clipboard).await;
    kept.map_err(|error| Failure::new(ErrorCode::EngineFailed, error.to_string()))??;
    Ok(0)
}

/// Runs the command, prints its reply, and gives the exit status.
pub(crate) async fn run(
    command: ClipboardCommand,
    waypost: &Waypost,
    output: Output,
) -> Result<u8> {
    match command {
        ClipboardCommand::Get => Ok(output.show_text(Text(waypost.clipboard().await?))),
        ClipboardCommand::Set { text } => {
            Ok(output.show(&Acted { reply: waypost.set_clipboard(&text).await?, asked: None }))
        }
        ClipboardCommand::Keep => keep().await,
    }
}
