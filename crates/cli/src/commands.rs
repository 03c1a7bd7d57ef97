//! Runs the command that was given, and prints its reply.

use std::ffi::OsString;
use std::io::Read;

use clap::CommandFactory;
use serde_json::{Value, json};
use waypost_router::{Engine, ErrorCode, Failure, Result, Settings, Target, Waypost, internal};
use waypost_steps::{Grammar, Output as Answer, Tool};

use crate::action::Acted;
use crate::arguments::{Arguments, Command, TargetArguments};
use crate::operations::{KEEP, Operation};
use crate::output::{self, Output};
use crate::selftest;

/// More than the router takes, so that it is the router that names the limit.
const STDIN_LIMIT: u64 = 8 << 20;

fn target(arguments: TargetArguments) -> Target {
    let target = arguments.window.into_iter().fold(Target::new(), Target::window);
    let target = arguments.app.into_iter().fold(target, Target::app);
    let target = arguments.pid.into_iter().fold(target, Target::pid);
    let target = arguments.window_id.into_iter().fold(target, Target::id);
    let target = arguments.image.into_iter().fold(target, Target::image);
    arguments.recording.into_iter().fold(target, Target::recording)
}

/// Is one of the helpers that outlive a call, until it ends.
async fn helper(work: fn() -> waypost_core::Result<()>) -> Result<u8> {
    let ended = tokio::task::spawn_blocking(work).await;
    ended.map_err(|error| Failure::new(ErrorCode::EngineFailed, error.to_string()))??;
    Ok(0)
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

async fn operate(mut operation: Operation, waypost: &Waypost, output: Output) -> Result<u8> {
    let tool = Tool::named(operation.name)?;
    for (name, value) in &mut operation.arguments {
        match (Grammar::of(&tool.definition()["properties"][name]), value.as_str()) {
            (Some(Grammar::Code), Some("-")) => *value = standard_input().await?.into(),
            (Some(Grammar::Json), Some(json)) => {
                *value = json.trim_start_matches('\u{feff}').into()
            }
            _ => {}
        }
    }
    let request = tool.request(&operation.arguments)?;
    let replaces = matches!(tool.command, "set" | "type") && request.arguments["append"] != true;
    let asked =
        request.texts().find(|it| replaces && it.1 == Grammar::Typed).map(|it| it.2.to_owned());
    let status = match request.perform(waypost).await? {
        Answer::Reply(reply) => output.show(&Acted { reply, asked }),
        Answer::Text(reply) => output.show_text(output::Text(reply)),
        Answer::Matches(it) => output.show(&it),
        Answer::Windows(it) => output.show(&it),
        Answer::Classification(it) => output.show(&it),
        Answer::Snapshot(it) => output.show(&it),
        Answer::Screenshot(it) => output.show(&it),
        Answer::Script(it) => output.show(&it),
    };
    // Boxes go with the process that shows them.
    internal::until_hidden(waypost).await;
    Ok(status)
}

/// Stops or resumes input. It reads no settings, so that no fault in them can stand in its way.
fn stop(hold: bool, resume: bool, output: Output) -> Result<u8> {
    let waypost = Waypost::with_settings(Settings::default());
    let text = if resume {
        waypost.resume().map(|()| "Waypost may act again\n")
    } else if hold {
        waypost.stop(true).map(|()| "stopped; all input is refused until `waypost stop --resume`\n")
    } else {
        waypost.stop(false).map(|()| "stopped all input that was under way\n")
    }?;
    Ok(output::print(if output.json { "{\"ok\":true}\n" } else { text }))
}

fn definitions() -> Value {
    let define = |tool: &Tool| {
        (tool.command.to_owned(), json!({ "tool": tool.name, "schema": tool.definition() }))
    };
    Tool::all().iter().map(define).collect()
}

/// Runs the command, prints its reply, and gives the exit status.
pub(crate) async fn run(
    arguments: Arguments,
    interpreter_arguments: &[OsString],
    output: Output,
) -> Result<u8> {
    let settings = || -> Result<Settings> {
        let mut settings = Settings::load()?;
        if let Some(timeout) = arguments.timeout {
            settings.set("timeout", &format!("{}ms", timeout.as_millis().max(1)))?;
        }
        settings.patience = arguments.patience.or(settings.patience);
        settings.cdp = arguments.cdp.or(settings.cdp);
        if let Some(via) = arguments.via {
            settings.via = via.0;
            // Typing it on the command line is the user's own consent.
            settings.cloud |= via.0 == Some(Engine::Gemini);
        }
        Ok(settings)
    };
    let target = target(arguments.target);
    let router =
        |settings| Waypost::with_settings(settings).on(target.clone()).changes(arguments.changes);
    let waypost = || settings().map(router);
    match arguments.command {
        Command::Operation(it) if it.name == "clipboard" && it.arguments["action"] == KEEP => {
            helper(waypost_desktop::keep_clipboard).await
        }
        Command::Operation(operation) => operate(operation, &waypost()?, output).await,
        Command::Doctor { test_window: true, .. } => selftest::show_test_window(),
        Command::Doctor { self_test, prompt, report, .. } => {
            let mut settings = settings()?;
            // The test window is Waypost's own.
            settings.allow_apps = None;
            if prompt {
                selftest::prompt().await;
            }
            let (timeout, waypost) = (settings.timeout, router(settings));
            let mut diagnosis = waypost.doctor().await?;
            let mut steps = Vec::new();
            if self_test {
                steps = selftest::run(&waypost, timeout, interpreter_arguments).await;
            }
            for check in steps.iter().map(selftest::Step::check) {
                diagnosis.ready &= check.ok;
                diagnosis.checks.push(check);
            }
            if let Some(path) = report {
                selftest::write_report(&path, &waypost, &diagnosis, &steps).await?;
            }
            Ok(output.show(&diagnosis).max(u8::from(!diagnosis.ready)))
        }
        Command::Run(arguments) => crate::run::run(arguments, &waypost()?, output).await,
        Command::Bench(arguments) => crate::bench::run(arguments, settings()?, output).await,
        Command::Mcp(arguments) => crate::mcp::run(arguments, waypost()?).await,
        Command::Web(command) => crate::web::run(command, &waypost()?, output).await,
        Command::Models { command } => {
            Ok(output.show(&crate::models::run(&waypost()?, command).await?))
        }
        Command::Setup(command) => crate::setup::run(command, output).await,
        Command::Skill(command) => Ok(output.show(&crate::skill::run(command)?)),
        Command::Desktop(command) => crate::desktop::run(command).await,
        Command::Stop { hold, resume } => stop(hold, resume, output),
        Command::Release => helper(waypost_desktop::guard_held).await,
        Command::Operations => Ok(output::print(&format!("{:#}\n", definitions()))),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "waypost", &mut script);
            Ok(output::print(&String::from_utf8_lossy(&script)))
        }
    }
}
