//! On Linux a name is an executable, a document, or else the name in a desktop entry.

use waypost_core::{ErrorCode, Result};

use super::{Started, desktop_entries, execute, is_document, unknown};

pub(super) fn start(program: &str, arguments: &[String]) -> Result<Started> {
    match execute(program, arguments) {
        Err(_) if arguments.is_empty() && is_document(program) => {
            execute("xdg-open", &[program.into()])
        }
        Err(error) if error.code == ErrorCode::NotFound => {
            let words = desktop_entries::command(program, arguments)?;
            let (executable, arguments) = words.split_first().ok_or_else(|| unknown(program))?;
            execute(executable, arguments)
        }
        started => started,
    }
}
