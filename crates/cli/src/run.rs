//! `waypost run`: runs a step file with its checkpoint and trace, and prints each step as it ends.

use std::io::Write;
use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use serde_json::json;
use waypost_router::{ErrorCode, Failure, Result, Waypost};
use waypost_steps::{Checkpoint, Doubt, Plan, Run, StepReport, Trace};

use crate::output::{self, Output, escape_controls};

#[derive(Clone, Copy, ValueEnum)]
enum InDoubt {
    Skip,
    Retry,
}

#[derive(Args)]
pub(crate) struct RunArguments {
    /// The step file
    #[arg(value_name = "STEPS")]
    file: PathBuf,
    /// A value for one of its variables
    #[arg(long = "var", value_name = "NAME=VALUE", value_parser = variable)]
    variables: Vec<(String, String)>,
    /// Check the file, and run nothing
    #[arg(long, conflicts_with_all = ["resume", "trace"])]
    check: bool,
    /// Go on from where the last run of this file stopped
    #[arg(long)]
    resume: bool,
    /// What to do about a step that may have happened
    #[arg(long, value_name = "WHAT", requires = "resume", ignore_case = true)]
    in_doubt: Option<InDoubt>,
    /// Keep the checkpoint in this file [default: in your state folder]
    #[arg(long, value_name = "FILE")]
    checkpoint: Option<PathBuf>,
    /// Write each step's picture, target and route to this file
    #[arg(long, value_name = "OUT.html")]
    trace: Option<PathBuf>,
}

fn variable(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').ok_or("write NAME=VALUE")?;
    Ok((name.into(), value.into()))
}

fn show(step: &StepReport) {
    let status = json!(step.status);
    let mut line =
        format!("{:>3}  {:<8} {}", step.step, status.as_str().unwrap_or_default(), step.title);
    if let Some(effect) = step.reply["effect"].as_str() {
        line += &format!("  ({effect}, {} ms)", step.ms);
    }
    if let Some(value) = step.reply.get("text").or(step.reply.get("result")) {
        line += &format!("  = {value}");
    }
    if let Some(code) = step.error["code"].as_str() {
        line += &format!("  ({code})");
    }
    output::print(&escape_controls(&(line + "\n")));
}

/// Refuses to write one of the run's files over another.
fn ensure_distinct(paths: [Option<&Path>; 3]) -> Result<()> {
    let whole = |path: &Path| path.canonicalize().or_else(|_| std::path::absolute(path)).ok();
    let paths: Vec<_> = paths.into_iter().flatten().filter_map(whole).collect();
    match paths.iter().enumerate().find(|(index, path)| paths[..*index].contains(path)) {
        Some((_, path)) => Err(Failure::new(
            ErrorCode::InvalidInput,
            format!(
                "the steps, checkpoint and trace need a file each; {} is named twice",
                path.display()
            ),
        )),
        None => Ok(()),
    }
}

pub(crate) async fn run(arguments: RunArguments, waypost: &Waypost, output: Output) -> Result<u8> {
    let RunArguments { file, variables, check, resume, in_doubt, checkpoint, trace } = arguments;
    let plan = Plan::open(&file, &variables)?;
    ensure_distinct([Some(&file), checkpoint.as_deref(), trace.as_deref()])?;
    if check {
        let total = plan.requests().len();
        let text = if output.json {
            format!("{}\n", json!({ "ok": true, "total": total }))
        } else {
            format!("the file is valid; steps: {total}\n")
        };
        return Ok(output::print(&text));
    }
    let mut run =
        Run::new(&plan, waypost).checkpoint(Checkpoint::new(&plan, &file, checkpoint.as_deref())?);
    if resume {
        run = run.resume(in_doubt.map(|word| match word {
            InDoubt::Skip => Doubt::Skip,
            InDoubt::Retry => Doubt::Retry,
        }))?;
    }
    if let Some(path) = trace {
        let title = file.file_name().unwrap_or_default().to_string_lossy();
        run = run.trace(Trace::create(path, &title)?);
    }
    let report = run.go(if output.json { |_: &StepReport| () } else { show }).await?;
    if output.json {
        output::print(&format!("{}\n", json!(report)));
    } else if !report.ok {
        let _ =
            writeln!(std::io::stderr(), "{}", waypost_steps::render::describe_error(&report.error));
    }
    Ok(if report.ok { 0 } else { output::FAILED })
}
