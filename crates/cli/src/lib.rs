//! The command line: a thin skin over `waypost-router`.
//!
//! Internal to Waypost, with no stable API: the program's arguments and output are what is stable.

mod action;
mod arguments;
mod bench;
mod commands;
mod desktop;
mod layouts;
mod log;
mod mcp;
mod models;
mod operations;
mod output;
mod run;
mod selftest;
#[cfg(target_os = "linux")]
mod session;
mod setup;
mod skill;
mod usage;
mod web;

use std::ffi::OsString;

use waypost_router::{ErrorCode, Failure};

pub use log::start_log;
use output::Output;

/// Resolves when the user or the system asks the program to end.
async fn interrupted() {
    #[cfg(unix)]
    {
        use std::io::IsTerminal;

        use tokio::signal::unix::{SignalKind, signal};

        async fn received(kind: SignalKind) {
            match signal(kind) {
                Ok(mut stream) => stream.recv().await.unwrap_or_default(),
                Err(_) => std::future::pending().await,
            }
        }

        // `nohup` ignores SIGHUP, and a handler would undo that. Linux lists the ignored signals,
        // with SIGHUP in the lowest bit. Elsewhere, `nohup` shows in that stderr is no terminal.
        let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
        let ignored = status.lines().find_map(|line| line.strip_prefix("SigIgn:"));
        let ends_on_hangup =
            match ignored.and_then(|mask| u64::from_str_radix(mask.trim(), 16).ok()) {
                Some(mask) => mask & 1 == 0,
                None => std::io::stderr().is_terminal(),
            };
        tokio::select! {
            () = received(SignalKind::interrupt()) => {}
            () = received(SignalKind::terminate()) => {}
            () = received(SignalKind::quit()) => {}
            () = received(SignalKind::hangup()), if ends_on_hangup => {}
        }
    }
    #[cfg(not(unix))]
    if tokio::signal::ctrl_c().await.is_err() {
        std::future::pending::<()>().await;
    }
}

/// The stack that other systems give a main thread. Windows gives an eighth of it.
const STACK_BYTES: usize = 8 << 20;

/// Runs the program with these arguments, its own name first, and gives its exit status.
///
/// `interpreter_arguments` make the current executable run this program again, as the self-test
/// does. They are empty unless that executable is an interpreter.
pub fn main(
    arguments: impl IntoIterator<Item = OsString>,
    interpreter_arguments: &[OsString],
) -> u8 {
    let words: Vec<_> = arguments.into_iter().collect();
    waypost_desktop::prepare_process();
    if !cfg!(windows) {
        return run_program(&words, interpreter_arguments);
    }
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
        let running = thread.spawn_scoped(scope, || run_program(&words, interpreter_arguments));
        running.ok().and_then(|it| it.join().ok()).unwrap_or(output::FAILED)
    })
}

fn run_program(words: &[OsString], interpreter_arguments: &[OsString]) -> u8 {
    let arguments = match usage::parse(words) {
        Ok(arguments) => arguments,
        Err(error)
            if error.use_stderr()
                && words.iter().take_while(|word| *word != "--").any(|word| word == "--json") =>
        {
            let rendered = error.to_string();
            let message =
                rendered.trim_start_matches("error: ").split("\n\n").next().unwrap_or_default();
            return Output { json: true }
                .fail(Failure::new(ErrorCode::InvalidInput, message))
                .max(output::USAGE);
        }
        Err(error) => {
            let _ = error.print();
            return error.exit_code() as u8;
        }
    };
    start_log(arguments.verbose);
    if let Ok(executable) = std::env::current_exe() {
        waypost_core::program::declare(executable, interpreter_arguments);
    }
    let output = Output { json: arguments.json };
    let serves = matches!(arguments.command, arguments::Command::Mcp(_));
    let minds_signals = matches!(arguments.command, arguments::Command::Desktop(_));
    #[cfg(target_os = "linux")]
    if serves {
        session::adopt(words.get(1..).unwrap_or_default());
    }
    let runtime = match tokio::runtime::Builder::new_current_thread().enable_all().build() {
        Ok(runtime) => runtime,
        Err(error) => {
            return output
                .fail(Failure::new(ErrorCode::EngineFailed, format!("cannot start: {error}")));
        }
    };
    let status = runtime.block_on(async {
        tokio::select! {
            status = commands::run(arguments, interpreter_arguments, output) => Some(status.unwrap_or_else(|failure| output.fail(failure))),
            () = interrupted(), if !minds_signals => None,
        }
    });
    // Input that was cut off needs a moment to release its keys and restore the layout.
    runtime.shutdown_timeout(std::time::Duration::from_millis(if status == Some(0) && !serves {
        0
    } else {
        500
    }));
    status.unwrap_or(output::INTERRUPTED)
}
