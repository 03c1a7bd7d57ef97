//! `waypost mcp`: turns its flags into permissions, and serves on stdio or loopback HTTP.

use std::io::Write;
use std::path::PathBuf;

use clap::{Args, ValueEnum};
use waypost_mcp::{Allowed, Http, Replies, Server};
use waypost_router::{ErrorCode, Failure, Result, Waypost};
use waypost_steps::Recorder;

#[derive(Clone, Copy, ValueEnum)]
enum Forms {
    Text,
    Structured,
    Both,
}

#[derive(Args)]
pub(crate) struct McpArguments {
    /// Serve HTTP on this loopback port (0: any), with the token in WAYPOST_MCP_TOKEN or a new one
    #[arg(long, value_name = "PORT")]
    http: Option<u16>,
    /// Offer only the tools that send no input
    #[arg(long, conflicts_with_all = ["allow_scripts", "allow_arguments"])]
    read_only: bool,
    /// Let the model run JavaScript in your browser's pages
    #[arg(long)]
    allow_scripts: bool,
    /// Let the model give arguments to the programs that it opens. Even without this it can type into a terminal
    #[arg(long)]
    allow_arguments: bool,
    /// Let the model upload the files in this folder; give it again for another
    #[arg(long, value_name = "DIR")]
    allow_files: Vec<PathBuf>,
    /// Write the model's successful actions to this new step file, for `waypost run`
    #[arg(long, value_name = "STEPS.yaml", conflicts_with = "read_only")]
    save_steps: Option<PathBuf>,
    /// The forms of each reply [default: text for a client that would hide it, and else both]
    #[arg(long, value_name = "FORMS", ignore_case = true)]
    replies: Option<Forms>,
}

fn allowed_folder(folder: &PathBuf) -> Result<PathBuf> {
    let found = std::fs::read_dir(folder).and_then(|_| folder.canonicalize());
    found.map_err(|error| {
        Failure::new(
            ErrorCode::InvalidInput,
            format!("--allow-files {}: {error}", folder.display()),
        )
    })
}

pub(crate) async fn run(arguments: McpArguments, waypost: Waypost) -> Result<u8> {
    let allowed = Allowed {
        input: !arguments.read_only,
        scripts: arguments.allow_scripts,
        arguments: arguments.allow_arguments,
        files: arguments.allow_files.iter().map(allowed_folder).collect::<Result<_>>()?,
    };
    let replies = arguments.replies.map(|forms| match forms {
        Forms::Text => Replies::Text,
        Forms::Structured => Replies::Structured,
        Forms::Both => Replies::Both,
    });
    let recorder = arguments.save_steps.as_deref().map(Recorder::create).transpose()?;
    let server = Server::new(&waypost, allowed, replies, recorder);
    let Some(port) = arguments.http else {
        return waypost_mcp::serve_stdio(server).await.map(|()| 0);
    };
    let given = std::env::var("WAYPOST_MCP_TOKEN").ok().filter(|token| !token.is_empty());
    let http = Http::bind(port, given.clone()).await?;
    // The user's own token stays out of logs.
    let token = if given.is_some() { "$WAYPOST_MCP_TOKEN" } else { http.token() };
    let _ = writeln!(std::io::stderr(), "{}\nAuthorization: Bearer {token}", http.url());
    http.serve(server).await;
    Ok(0)
}
