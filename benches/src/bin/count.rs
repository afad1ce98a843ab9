//! Runs one hot path for valgrind to count. With no argument, lists them.

use anyhow::{Context, Result};
use vote_benches::{HOT_PATHS, Work, use_one_thread};

fn main() -> Result<()> {
    let Some(wanted) = std::env::args().nth(1) else {
        HOT_PATHS.iter().for_each(|(name, _)| println!("{name}"));
        return Ok(());
    };
    let (_, setup) =
        HOT_PATHS.iter().find(|(name, _)| *name == wanted).context("no such hot path")?;
    use_one_thread()?;
    counted_work(&setup()?).context(wanted)
}

/// `cargo xtask bench` counts the instructions within the function of this name.
#[inline(never)]
fn counted_work(work: &Work) -> Result<()> {
    std::hint::black_box(work())
}
