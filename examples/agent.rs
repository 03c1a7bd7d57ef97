//! An agent's loop: look once, then act and hear what changed.
//!
//! `cargo run --example agent -- TITLE`. You play the model, with lines such as `click Save` and
//! `type Email = ada@example.org`; put a call to a real one in `decide`.

use waypost_router::{Result, SnapshotOptions, Target, Waypost};

fn decide(observation: &str) -> Option<String> {
    println!("{observation}");
    std::io::stdin().lines().next()?.ok()
}

#[tokio::main]
async fn main() -> Result<()> {
    let target = std::env::args().nth(1).map_or(Target::new(), |title| Target::new().window(title));
    let app = Waypost::new()?.on(target).changes(true);
    let mut observation = app.snapshot(SnapshotOptions::new()).await?.to_string();
    while let Some(action) = decide(&observation) {
        let result = match action.strip_prefix("type ").and_then(|rest| rest.split_once(" = ")) {
            Some((selector, text)) => app.type_text(selector, text).await,
            None => app.click(action.trim_start_matches("click ")).await,
        };
        // An error lists the candidates, so the model can correct itself.
        observation = match result {
            Ok(reply) => format!("{:?}", reply.changes.unwrap_or_default()),
            Err(failure) => (failure.candidates.iter())
                .fold(failure.to_string(), |all, it| format!("{all}\n{it}")),
        };
    }
    Ok(())
}
