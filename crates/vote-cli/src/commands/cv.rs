use std::time::Instant;

use anyhow::{Context, Result};
use serde_json::json;
use vote_jobs::classify::{Confusion, Method, cross_validate, cross_validate_majority};
use vote_jobs::{Error, Watch};

use crate::console::{Console, counted};
use crate::methods::{MethodName, MethodOptions};
use crate::tables::Labelled;

/// Compare methods on a table by cross-validation
#[derive(clap::Args)]
#[command(after_help = "Example:\n  vote cv flowers.csv --method forest,tree --folds 10")]
pub(crate) struct Args {
    /// The methods to compare. Always guessing the largest class is added as the floor
    #[arg(
        long,
        value_name = "M,..",
        value_delimiter = ',',
        default_value = "forest,tree,knn,tensor-metric"
    )]
    method: Vec<MethodName>,
    /// How many parts the rows are divided into
    #[arg(long, value_name = "K", default_value_t = 5)]
    folds: usize,
    /// Print one JSON object for each method, with its confusion matrix
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    labelled: Labelled,
    #[command(flatten)]
    options: MethodOptions,
}

struct Score {
    method: &'static str,
    confusion: Confusion,
    seconds: f64,
}

pub(super) fn run(args: &Args, console: &Console, watch: Watch, seed: u64) -> Result<()> {
    let examples = args.labelled.examples(console)?;
    let name = || args.labelled.table.display().to_string();
    let classes = &examples.schema().classes;
    let training = examples.training().with_context(name)?;
    let methods = || args.method.iter().map(|&name| Method::from(name));
    methods().try_for_each(|method| method.check_size(&training)).with_context(name)?;
    let floor = timed("majority", || cross_validate_majority(&training, args.folds, seed))
        .with_context(name)?;
    if let Some((class, &size)) =
        classes.iter().zip(&training.class_sizes()).find(|&(_, &size)| size < args.folds)
    {
        console.warn(format_args!(
            "the class \"{class}\" has only {}, so some of the {} folds lack it",
            counted(size, "row"),
            args.folds
        ));
    }
    if examples.missing() > 0 && methods().any(Method::fills_missing) {
        console.note(
            "the distance methods fill missing values with the mean of each fold's training rows",
        );
    }
    let score_one = |&name| {
        let settings = args.options.settings(name, seed);
        timed(settings.method.name(), || {
            cross_validate(&training, &settings, args.folds, watch.progress)
        })
    };
    let mut scores: Vec<Score> =
        args.method.iter().map(score_one).collect::<Result<_, _>>().with_context(name)?;
    scores.push(floor);

    let mut rows = vec![["method", "accuracy", "balanced", "seconds"].map(String::from).to_vec()];
    for Score { method, confusion, seconds } in scores {
        let (accuracy, balanced) = (confusion.accuracy(), confusion.balanced_accuracy());
        let percent = |share: f64| format!("{:.1}%", 100.0 * share);
        rows.push(vec![
            method.into(),
            percent(accuracy),
            percent(balanced),
            format!("{seconds:.2}"),
        ]);
        if args.json {
            let cell = |(truth, answer, rows)| json!({"label": classes[truth as usize], "prediction": classes[answer as usize], "rows": rows});
            console.json(&json!({
                "method": method, "accuracy": accuracy, "balanced_accuracy": balanced, "folds": args.folds,
                "seconds": seconds, "confusion": confusion.entries().map(cell).collect::<Vec<_>>(),
            }))?;
        }
    }
    if !args.json {
        console.table(rows)?;
    }
    Ok(())
}

fn timed(
    method: &'static str,
    score: impl FnOnce() -> Result<Confusion, Error>,
) -> Result<Score, Error> {
    let start = Instant::now();
    Ok(Score { method, confusion: score()?, seconds: start.elapsed().as_secs_f64() })
}
