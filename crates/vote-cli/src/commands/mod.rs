//! One file for each command: its arguments, and what it does with them.

mod cv;
mod features;
mod find;
mod hough;
mod index;
mod info;
mod matching;
mod predict;
mod tensor;
mod test;
mod train;

use std::io::Write;
use std::num::NonZeroU16;

use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand};
use vote_jobs::Watch;

use crate::console::Console;

const EXAMPLES: &str = "Examples:
  vote find covers/ desk.jpg --draw drawn
  vote hough circles coins.png --json
  vote tensor scan.laz -o normals.ply
  vote train flowers.csv -o flowers.vote";

/// Voting algorithms: recognise objects in photos, find shapes and the structure of point clouds, and classify the rows of tables.
#[derive(Parser)]
#[command(name = "vote", bin_name = "vote", version, after_help = EXAMPLES)]
pub(crate) struct Cli {
    #[command(subcommand)]
    command: Command,
    /// How many threads to use [default: one for each core]
    #[arg(long, global = true, value_name = "N", help_heading = "Common options")]
    pub(crate) threads: Option<NonZeroU16>,
    /// Decides every random choice
    #[arg(long, global = true, default_value_t = 0, help_heading = "Common options")]
    seed: u64,
    /// Show no progress and no notes; results, warnings and errors still appear
    #[arg(long, short, global = true, help_heading = "Common options")]
    pub(crate) quiet: bool,
}

#[derive(Subcommand)]
enum Command {
    Find(find::Args),
    #[command(subcommand)]
    Index(index::Command),
    Match(matching::Args),
    Features(features::Args),
    Hough(hough::Args),
    Tensor(tensor::Args),
    Train(train::Args),
    Predict(predict::Args),
    Test(test::Args),
    Cv(cv::Args),
    Info(info::Args),
    /// Print a script that completes vote's arguments in a shell
    #[command(
        after_help = "Example:\n  vote completions bash > ~/.local/share/bash-completion/completions/vote"
    )]
    Completions {
        shell: clap_complete::Shell,
    },
}

impl Cli {
    pub(crate) fn run(self, console: &Console, watch: Watch) -> Result<()> {
        let seed = self.seed;
        match self.command {
            Command::Find(args) => find::run(&args, console, watch, seed),
            Command::Index(command) => command.run(console, watch, seed),
            Command::Match(args) => matching::run(&args, console, watch, seed),
            Command::Features(args) => features::run(&args, console, watch),
            Command::Hough(args) => hough::run(&args, console, watch, seed),
            Command::Tensor(args) => tensor::run(&args, console, watch),
            Command::Train(args) => train::run(&args, console, watch, seed),
            Command::Predict(args) => predict::run(&args, console, watch),
            Command::Test(args) => test::run(&args, console, watch, seed),
            Command::Cv(args) => cv::run(&args, console, watch, seed),
            Command::Info(args) => info::run(&args, console),
            Command::Completions { shell } => {
                // Buffered, because the generator panics if it cannot write.
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Self::command(), "vote", &mut script);
                Ok(std::io::stdout().write_all(&script)?)
            }
        }
    }
}
