//! The `vote` program.

fn main() -> std::process::ExitCode {
    vote_cli::run(std::env::args_os()).into()
}
