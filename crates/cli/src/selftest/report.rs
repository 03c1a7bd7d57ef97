//! `doctor --report`: what worked, as a file to attach to an issue.
//!
//! A message may quote a window's title or a folder's path, so the report holds none. It is built from
//! names that the program fixes, and from numbers.

use std::path::Path;

use serde_json::{Value, json};
use waypost_router::{Attempt, Diagnosis, ErrorCode, Failure, Result, Waypost};

use super::Step;

/// The version of the file's format.
const VERSION: u32 = 1;

fn of_failure(failure: &Failure) -> Value {
    let attempt = |it: &Attempt| json!({ "engine": it.engine, "outcome": it.outcome, "ms": it.ms });
    let route: Vec<_> = failure.route.iter().map(attempt).collect();
    json!({ "code": failure.code, "surface": failure.surface, "route": route })
}

pub(crate) async fn write_report(
    path: &Path,
    waypost: &Waypost,
    diagnosis: &Diagnosis,
    steps: &[Step],
) -> Result<()> {
    let monitors = waypost.windows().await.map(|it| it.monitors).unwrap_or_default();
    let checks = diagnosis.checks.iter().map(|check| {
        let failure = steps.iter().find(|it| it.0 == check.name).and_then(|it| it.1.as_ref().err());
        json!({ "name": check.name, "ok": check.ok, "failure": failure.map(of_failure) })
    });
    let report = json!({
        "version": VERSION,
        "waypost": env!("CARGO_PKG_VERSION"),
        "system": std::env::consts::OS,
        "architecture": std::env::consts::ARCH,
        "monitors": monitors.iter().map(|it| it.bounds).collect::<Vec<_>>(),
        "ready": diagnosis.ready,
        "checks": checks.collect::<Vec<_>>(),
    });
    std::fs::write(path, format!("{report:#}\n")).map_err(|error| {
        Failure::new(ErrorCode::InvalidInput, format!("cannot write {}: {error}", path.display()))
    })
}
