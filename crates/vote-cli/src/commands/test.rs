use anyhow::Result;
use serde_json::json;
use vote_jobs::Watch;

use crate::console::{Console, counted};
use crate::scores::Report;
use crate::tables::{Applied, tell_encoding, warn_unlabelled};

/// Score a model on a table whose labels are known
#[derive(clap::Args)]
#[command(after_help = "Example:\n  vote test flowers.vote held-back.csv")]
pub(crate) struct Args {
    /// The column of true labels [default: the one of training]
    #[arg(long, value_name = "COLUMN")]
    label: Option<String>,
    /// Print a JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    applied: Applied,
}

pub(super) fn run(args: &Args, console: &Console, watch: Watch) -> Result<()> {
    let (model, table) = args.applied.open(console)?;
    let test = model.test(&table, args.label.as_deref(), watch.progress)?;
    tell_encoding(console, &model, &table, &test.encoded);
    warn_unlabelled(console, table.path(), &test.unlabelled_lines);
    let known = model.schema().classes.len();
    if let Some(first) = test.classes.get(known) {
        let rows = test.scores.classes[known..].iter().map(|class| class.rows).sum();
        console.warn(format_args!(
            "{}: {} had a label not seen in training, such as \"{first}\", which counts as wrong",
            table.path().display(),
            counted(rows, "row")
        ));
    }

    let report = Report { scores: &test.scores, classes: &test.classes };
    if args.json {
        return Ok(console.json(&report.json(json!({"method": model.method().name()})))?);
    }
    let summary = Report::HEADINGS.into_iter().zip(report.summary());
    let rows = vec!["rows".to_owned(), test.scores.rows().to_string()];
    console
        .table([rows].into_iter().chain(summary.map(|(name, value)| vec![name.into(), value])))?;
    Ok(report.print_details(console)?)
}
