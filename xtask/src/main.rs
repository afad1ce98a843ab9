//! Development tasks: `cargo xtask --help` lists them.

mod datasets;
mod projection;
mod render;
mod scenes;

use clap::Parser;

/// Development tasks for vote.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Learn the projection from descriptors to codes afresh, from datasets/gallery
    Projection,
    /// Render datasets/scenes afresh, from datasets/gallery
    Scenes,
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Projection => projection::run(),
        Task::Scenes => scenes::run(),
    }
}
