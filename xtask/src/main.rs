//! Development tasks: `cargo xtask --help` lists them.

mod bench;
mod datasets;
mod eval;
mod fetch;
mod gears;
mod history;
mod labelled;
mod manifest;
mod photos;
mod plot;
mod process;
mod projection;
mod render;
mod rendered;
mod scale;
mod scenes;
mod serve;
mod verdict;
mod web;

use clap::Parser;

/// Development tasks for vote.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    Eval(eval::Args),
    Bench(bench::Args),
    History(history::Args),
    Fetch(fetch::Args),
    Scale(scale::Args),
    Web(web::Args),
    FitVerdict(verdict::Args),
    /// Learn the projection from descriptors to codes afresh, from datasets/gallery
    Projection,
    /// Render datasets/scenes, datasets/parts and datasets/room.csv afresh
    Scenes,
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Eval(args) => eval::run(&args),
        Task::Bench(args) => bench::run(&args),
        Task::History(args) => history::run(&args),
        Task::Fetch(args) => fetch::run(&args),
        Task::Scale(args) => scale::run(&args),
        Task::Web(args) => web::run(&args),
        Task::FitVerdict(args) => verdict::run(&args),
        Task::Projection => projection::run(),
        Task::Scenes => scenes::run(),
    }
}
