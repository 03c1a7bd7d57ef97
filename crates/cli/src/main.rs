//! The `waypost` program.

fn main() -> std::process::ExitCode {
    waypost_cli::main(std::env::args_os(), &[]).into()
}
