//! `waypost mcp`: turns its flags into permissions, and serves on stdio or loopback HTTP.

use std::io::Write;

use clap::Args;
use waypost_mcp::{Allowed, Http, Server};
use waypost_router::{Result, Waypost};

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
}

pub(crate) async fn run(arguments: McpArguments, waypost: Waypost) -> Result<u8> {
    let allowed = Allowed {
        input: !arguments.read_only,
        scripts: arguments.allow_scripts,
        arguments: arguments.allow_arguments,
    };
    let server = Server::new(&waypost, allowed);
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
