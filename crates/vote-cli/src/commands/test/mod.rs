mod index;
mod model;

use std::path::PathBuf;

use anyhow::{Result, ensure};
use vote_jobs::Watch;
use vote_jobs::recognize::{FindParams, Gallery};
use vote_jobs::saved::Contents;

use crate::console::Console;
use crate::searching::{Searching, is_gallery};
use crate::tables::{WithDates, refuse_both_piped, saved_from};

/// Score an index on photos, or a model on rows, whose true answers are known
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  vote test covers.vote truth.csv\n  vote test flowers.vote held-back.csv"
)]
pub(crate) struct Args {
    /// An index, a folder of pictures to index on the spot, or a model that `train` wrote
    #[arg(value_name = "INDEX_OR_MODEL")]
    tested: PathBuf,
    /// For an index: the columns photo and id, with a row for each object in each photo and no id for
    /// a photo of nothing known. For a model: its columns and the label. - is standard input
    table: PathBuf,
    /// For a model, the column of true labels [default: the one of training]
    #[arg(long, value_name = "COLUMN")]
    label: Option<String>,
    /// Print a JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    searching: Searching,
    #[command(flatten)]
    reading: WithDates,
}

pub(super) fn run(args: &Args, console: &Console, watch: Watch, seed: u64) -> Result<()> {
    let (params, name) = (args.searching.params()?, args.tested.display());
    refuse_both_piped(&args.tested, &args.table)?;
    let saved = match is_gallery(&args.tested) {
        true => None,
        false => Some(saved_from(&args.tested, Contents::open, Contents::from_bytes)?),
    };
    if let Some(Contents::Model(model)) = &saved {
        ensure!(
            params == FindParams::default(),
            "{name} is a model, so leave out the options for searching photos"
        );
        let table = args.reading.read(console, &args.table)?;
        return model::run(model, &table, args.label.as_deref(), args.json, console, watch);
    }
    ensure!(args.label.is_none(), "--label is for a model; the truth for {name} is the column id");
    let truth = args.reading.read_with_header(console, &args.table)?;
    let bytes = args.searching.memory.bytes();
    let mut index = match saved {
        Some(Contents::Index(index)) => *index,
        _ => Gallery::list(&[&args.tested], None, watch)?.within(bytes).index(seed, watch)?,
    };
    index.set_memory(vote_jobs::recognize::memory(bytes, None)?);
    let report = vote_jobs::recognize::test(&index, &truth, &params, watch)?;
    Ok(index::print(&report, args.json, console)?)
}
