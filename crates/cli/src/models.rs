//! `waypost models`: its grammar, its progress on stderr, and its listing.

use std::io::{IsTerminal, Write};
use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering};

use clap::Subcommand;
use waypost_router::{ModelList, Pulling, Result, Waypost};

use crate::output::Readable;

#[derive(Subcommand)]
pub(crate) enum ModelsCommand {
    /// List the models with their licences, and verify those that are installed
    List,
    /// Download and install a model; an interrupted pull resumes
    Pull {
        /// ppocr (both of ppocr-rec and ppocr-det), or omniparser
        name: String,
    },
    /// Install a model from an ONNX file
    Add {
        /// ppocr-rec, ppocr-det or omniparser
        name: String,
        /// The ONNX file
        file: PathBuf,
        /// Refuse the file unless it has this checksum
        #[arg(long, value_name = "HEX")]
        sha256: Option<String>,
    },
}

pub(crate) async fn run(waypost: &Waypost, command: Option<ModelsCommand>) -> Result<ModelList> {
    match command.unwrap_or(ModelsCommand::List) {
        ModelsCommand::List => waypost.models().await,
        ModelsCommand::Pull { name } => {
            let shown = AtomicU64::new(u64::MAX);
            waypost.pull_model(&name, |step| show(step, &shown)).await
        }
        ModelsCommand::Add { name, file, sha256 } => {
            waypost.add_model(&name, &file, sha256.as_deref()).await
        }
    }
}

/// Writes one step. A terminal's line is redrawn at each percent; a log gets one for each tenth.
fn show(step: Pulling<'_>, shown: &AtomicU64) {
    let megabytes = |bytes: u64| bytes as f64 / 1e6;
    let text = match step {
        Pulling::Starting(model) => {
            let notice = model.notice.as_deref().unwrap_or_default();
            let (name, source, licence) = (&model.name, &model.source, &model.licence);
            format!("{name} comes from {source}\nIts licence is {licence}. {notice}\n")
        }
        Pulling::Receiving { file, done, total, .. } => {
            let redraws = std::io::stderr().is_terminal();
            let steps = if redraws { 100 } else { 10 };
            let place =
                total.and_then(|total| (done * steps).checked_div(total)).unwrap_or(done >> 22);
            if shown.swap(place, Ordering::Relaxed) == place {
                return;
            }
            let whole = total.map_or("?".into(), |total| format!("{:.1}", megabytes(total)));
            let end = if redraws && total != Some(done) { '\r' } else { '\n' };
            format!("{file}: {:.1} of {whole} MB{end}", megabytes(done))
        }
        _ => return,
    };
    let _ = std::io::stderr().write_all(text.as_bytes());
}

impl Readable for ModelList {
    fn lines(&self) -> Vec<String> {
        let mut lines = Vec::new();
        for model in &self.models {
            let state = match &model.problem {
                Some(_) => "damaged",
                None if model.installed => "installed",
                None => "absent",
            };
            lines
                .push(format!("{:<12}{state:<11}{:<12}{}", model.name, model.licence, model.about));
            let own = model.sha256.as_ref().filter(|_| !model.from_source);
            lines.extend(own.map(|sum| format!("  your own file, not the hub's: sha256 {sum}")));
            lines.extend(model.problem.iter().map(|problem| format!("  {problem}")));
        }
        lines.push(format!("in {}", self.folder));
        lines
    }
}
