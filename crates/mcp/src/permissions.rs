//! Enforces the permissions that the user gave on the command line. They go by what an operation
//! does and by the types of its arguments, and no argument of a tool can widen them.

use std::path::{Component, Path, PathBuf};

use serde_json::Value;
use waypost_router::{ErrorCode, Failure, Result};
use waypost_steps::{Grammar, Kind, Request, Tool};

const NO_ARGUMENTS: &str = "only the user can allow them, with `waypost mcp --allow-arguments`";

/// What the user has allowed, on the command line.
#[derive(Clone, Debug)]
pub struct Allowed {
    /// Clicks, keys and starting apps.
    pub input: bool,
    /// JavaScript in pages.
    pub scripts: bool,
    /// Arguments for the programs that are started.
    pub arguments: bool,
    /// The folders whose files may be read, each with no link in its path.
    pub files: Vec<PathBuf>,
}

fn denied(why: impl Into<String>) -> Failure {
    Failure::new(ErrorCode::PermissionDenied, why)
}

/// `path` with its links and `..` resolved. Its end may be missing, as an earlier step may make it.
fn resolved(path: &Path) -> Option<PathBuf> {
    let existing = path.ancestors().find(|it| it.symlink_metadata().is_ok())?;
    let rest = path.strip_prefix(existing).ok()?;
    let is_plain = rest.components().all(|part| matches!(part, Component::Normal(_)));
    Some(existing.canonicalize().ok().filter(|_| is_plain)?.join(rest).components().collect())
}

impl Allowed {
    /// Why no argument of this type is allowed, if none is.
    fn objection(&self, grammar: Grammar) -> Option<&'static str> {
        match grammar {
            Grammar::OutputFile => Some("this server writes no files"),
            Grammar::ProgramArgument if !self.arguments => Some(NO_ARGUMENTS),
            Grammar::InputFile if self.files.is_empty() => {
                Some("only the user can allow files, with `waypost mcp --allow-files DIR`")
            }
            _ => None,
        }
    }

    /// Whether a model could use a field with this schema.
    pub(crate) fn has_field(&self, field: &Value) -> bool {
        Grammar::of(field).and_then(|grammar| self.objection(grammar)).is_none()
    }

    /// Whether a model could use `tool`.
    pub(crate) fn has_tool(&self, tool: &Tool) -> bool {
        (self.input || tool.kind == Kind::ReadOnly)
            && tool.fields().all(|(name, field)| !tool.requires(name) || self.has_field(field))
    }

    /// The file that `path` leads to, which a relative one does from the first allowed folder.
    fn file(&self, field: &str, path: &str) -> Result<Value> {
        let file = self.files.first().and_then(|first| resolved(&first.join(path)));
        let file = file.filter(|file| self.files.iter().any(|folder| file.starts_with(folder)));
        let outside = || {
            denied(format!(
                "`{field}`: {path:?} is not within the folders of --allow-files: {:?}",
                self.files
            ))
        };
        Ok(file.as_deref().and_then(Path::to_str).ok_or_else(outside)?.into())
    }

    /// `request` with the files that it names resolved, unless the user has not allowed it.
    pub(crate) fn permit(&self, request: &Request) -> Result<Request> {
        let kind = request.tool.kind;
        if kind != Kind::ReadOnly && !self.input {
            return Err(denied("the user started this server with --read-only"));
        } else if kind == Kind::RunsScript && !self.scripts {
            return Err(denied(
                "page scripts are off; only the user can allow them, with `waypost mcp --allow-scripts`",
            ));
        } else if request.opens_port() && !self.arguments {
            return Err(denied(format!("`cdp` gives the program arguments: {NO_ARGUMENTS}")));
        }
        let mut files = serde_json::Map::new();
        for (field, grammar, text) in request.texts() {
            if let Some(why) = self.objection(grammar) {
                return Err(denied(format!("`{field}`: {why}")));
            } else if grammar != Grammar::InputFile {
                continue;
            }
            let (file, is_list) = (self.file(field, text)?, request.arguments[field].is_array());
            match files.entry(field).or_insert(Value::Array(Vec::new())) {
                Value::Array(list) if is_list => list.push(file),
                only => *only = file,
            }
        }
        request.with(files)
    }
}
