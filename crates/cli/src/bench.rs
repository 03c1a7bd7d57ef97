//! `waypost bench`: its arguments, its progress on stderr, and where the report goes. The
//! `waypost-bench` crate does the measuring.

use std::ffi::OsString;
use std::io::{IsTerminal, Write};
use std::path::{Path, PathBuf};

use clap::Args;
use waypost_bench::{Boxes, Mode, Source, Summary};
use waypost_router::{ErrorCode, Failure, Result, Settings, Waypost, internal};

use crate::output::{Output, Readable, escape_controls};

#[derive(Args)]
pub(crate) struct BenchArguments {
    /// A ScreenSpot-style annotation file, or a folder of recordings
    #[arg(value_name = "CASES", required_unless_present = "suite")]
    cases: Option<PathBuf>,
    /// The modes to compare: auto, tree, dom, ocr, ocr:ppocr, ocr:tesseract, omniparser, gemini [default: all]
    #[arg(long, value_name = "MODE,…", value_delimiter = ',')]
    modes: Vec<Mode>,
    /// The folder for report.json and report.html
    #[arg(long, value_name = "FOLDER", default_value = "waypost-bench")]
    out: PathBuf,
    /// The folder of the annotation file's images [default: beside it]
    #[arg(long, value_name = "FOLDER", requires = "cases")]
    images: Option<PathBuf>,
    /// What a box's numbers mean: xywh or xyxy [default: the only one that fits]
    #[arg(long, value_name = "CONVENTION", requires = "cases")]
    boxes: Option<Boxes>,
    /// A program that stages live cases, with its arguments
    #[arg(last = true, value_name = "SUITE", conflicts_with = "cases")]
    suite: Vec<OsString>,
}

impl Readable for Summary {
    fn lines(&self) -> Vec<String> {
        self.table()
    }
}

fn say(text: &str) {
    let _ = std::io::stderr().write_all(text.as_bytes());
}

/// A terminal's line is redrawn for each case; a log gets one for every twentieth.
fn show_progress(number: usize, total: Option<usize>, scene: &str) {
    let of = total.map_or(String::new(), |total| format!(" of {total}"));
    let scene: String = escape_controls(scene).replace('\n', " ").chars().take(50).collect();
    if std::io::stderr().is_terminal() {
        say(&format!("case {number}{of}: {scene:<50}\r"));
    } else if number % 20 == 1 {
        say(&format!("case {number}{of}: {scene}\n"));
    }
}

/// Makes the folder, so that a long run does not end in finding that it cannot be written.
fn prepare(out: &Path, cases: Option<&Path>) -> Result<()> {
    let wrong = |why: String| {
        Failure::new(
            ErrorCode::InvalidInput,
            format!("cannot report into {}: {why}", out.display()),
        )
    };
    let cases = cases.and_then(|path| path.canonicalize().ok());
    if cases.is_some()
        && [out.into(), out.join("report.json")]
            .iter()
            .any(|path: &PathBuf| path.canonicalize().ok() == cases)
    {
        return Err(wrong("the cases are there; give another --out".into()));
    }
    std::fs::create_dir_all(out).map_err(|error| wrong(error.to_string()))?;
    let trial = out.join(format!(".trial-{}", std::process::id()));
    internal::write(&trial, b"")?;
    std::fs::remove_file(trial).map_err(|error| wrong(error.to_string()))
}

pub(crate) async fn run(
    arguments: BenchArguments,
    settings: Settings,
    output: Output,
) -> Result<u8> {
    let BenchArguments { cases, modes: asked, out, images, boxes, suite } = arguments;
    let mut modes = Vec::new();
    let usual = settings.via.map_or_else(Mode::all, |via| vec![Some(via).into()]);
    for mode in if asked.is_empty() { usual } else { asked } {
        if !modes.contains(&mode) {
            modes.push(mode);
        }
    }
    let source = match &cases {
        Some(path) => {
            Source::open(path, images.as_deref(), boxes, &Waypost::with_settings(settings.clone()))
                .await?
        }
        None => Source::live(&suite).await?,
    };
    prepare(&out, cases.as_deref())?;
    let (report, failure) = waypost_bench::run(source, &modes, &settings, show_progress).await;
    if report.summary.total > 0 {
        report.write(&out)?;
        say(&escape_controls(&format!(
            "{:<72}\n",
            format!("wrote {} and report.json", out.join("report.html").display())
        )));
    }
    match failure {
        Some(failure) => Err(failure),
        None if report.summary.total == 0 => {
            Err(Failure::new(ErrorCode::EngineFailed, "the suite gave no case"))
        }
        None => Ok(output.show(&report.summary)),
    }
}
