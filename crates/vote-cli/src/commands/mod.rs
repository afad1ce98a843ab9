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

use anyhow::Result;
use clap::{CommandFactory, Subcommand};
use vote_jobs::Watch;

use crate::console::Console;

#[derive(Subcommand)]
pub(crate) enum Command {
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

impl Command {
    pub(crate) fn run(self, console: &Console, watch: Watch, seed: u64) -> Result<()> {
        match self {
            Self::Find(args) => find::run(&args, console, watch, seed),
            Self::Index(command) => command.run(console, watch, seed),
            Self::Match(args) => matching::run(&args, console, watch, seed),
            Self::Features(args) => features::run(&args, console, watch),
            Self::Hough(args) => hough::run(&args, console, watch, seed),
            Self::Tensor(args) => tensor::run(&args, console, watch),
            Self::Train(args) => train::run(&args, console, watch, seed),
            Self::Predict(args) => predict::run(&args, console, watch),
            Self::Test(args) => test::run(&args, console, watch),
            Self::Cv(args) => cv::run(&args, console, watch, seed),
            Self::Info(args) => info::run(&args, console),
            Self::Completions { shell } => {
                // Buffered, because the generator panics if it cannot write.
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut crate::Cli::command(), "vote", &mut script);
                Ok(std::io::stdout().write_all(&script)?)
            }
        }
    }
}
