//! The `vote` program, as one call, so that the Python package can hold it too.

mod advice;
mod bar;
mod canvas;
mod commands;
mod console;
mod interrupt;
mod lettering;
mod lists;
mod memory;
mod methods;
mod outputs;
mod scatter;
mod scores;
mod searching;
mod sketch;
mod tables;

use std::ffi::OsString;
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Mutex, PoisonError};

use anyhow::{Result, bail};
use clap::Parser;

use commands::Cli;
use console::Console;
#[doc(hidden)]
pub use sketch::sketch;

/// Runs the program with `arguments`, of which the first is its name, and gives its exit status.
/// It takes over the handling of panics and interrupts, and exits by itself after printing help.
pub fn run(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    vote_jobs::keep_freed_memory();
    let cli = Cli::parse_from(arguments);
    let console = Console::new(cli.quiet);
    let threads = cli.threads.map_or(0, |threads| threads.get().into());
    let run = || {
        interrupt::tidy_up_first()?;
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .start_handler(|_| vote_jobs::prefer_huge_pages())
            .build()?;
        pool.install(|| console.watching(|watch| cli.run(&console, watch)))
    };
    console.finish(with_quiet_panics(run))
}

/// `vote-io` turns a decoder's panic on a damaged file into an error, and that is all that should be
/// shown. Any other panic is a bug, and is reported as one.
fn with_quiet_panics(run: impl FnOnce() -> Result<()>) -> Result<()> {
    static LAST: Mutex<String> = Mutex::new(String::new());
    let last = || LAST.lock().unwrap_or_else(PoisonError::into_inner);
    panic::set_hook(Box::new(move |panic| *last() = panic.to_string()));
    panic::catch_unwind(AssertUnwindSafe(run))
        .unwrap_or_else(|_| bail!("this is a bug in vote, which {}", last()))
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    use super::*;

    #[test]
    fn every_command_has_examples_that_parse() {
        let mut commands = vec![Cli::command()];
        while let Some(command) = commands.pop() {
            let help = command.get_after_help().map(ToString::to_string).unwrap_or_default();
            assert!(help.starts_with("Example"), "{}", command.get_name());
            for example in help.lines().skip(1) {
                let words = example.split_whitespace().take_while(|&word| word != ">");
                assert!(Cli::try_parse_from(words).is_ok(), "{example}");
            }
            commands.extend(command.get_subcommands().cloned());
        }
    }
}
