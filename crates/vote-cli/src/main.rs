//! The `vote` program.

mod batch;
mod canvas;
mod commands;
mod console;
mod gallery;
mod meta;
mod methods;
mod outputs;
mod scatter;
mod tables;

use std::num::NonZeroU16;
use std::process::ExitCode;

use clap::Parser;

use commands::Command;
use console::Console;

/// Voting algorithms: recognise objects in photos, find shapes and the structure of point clouds, and classify the rows of tables.
#[derive(Parser)]
#[command(name = "vote", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// How many threads to use [default: one for each core]
    #[arg(long, global = true, value_name = "N", help_heading = "Common options")]
    threads: Option<NonZeroU16>,
    /// Decides every random choice
    #[arg(long, global = true, default_value_t = 0, help_heading = "Common options")]
    seed: u64,
    /// Show no progress and no notes; results, warnings and errors still appear
    #[arg(long, short, global = true, help_heading = "Common options")]
    quiet: bool,
}

fn main() -> ExitCode {
    let cli = Cli::parse();
    let console = Console::new(cli.quiet);
    let threads = cli.threads.map_or(0, |threads| threads.get().into());
    let run = || {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build()?;
        pool.install(|| cli.command.run(&console, cli.seed))
    };
    console.finish(run())
}
