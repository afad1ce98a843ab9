use std::time::Instant;

use anyhow::{Context, Result};
use serde_json::json;
use vote_core::Classifier;
use vote_core::classify::{Confusion, Folds, Majority, Training, cross_validate};

use crate::console::{Console, counted, stepper};
use crate::methods::{Method, MethodName, Settings, with_method};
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
    settings: Settings,
}

struct Score {
    method: &'static str,
    confusion: Confusion,
    seconds: f64,
}

pub(super) fn run(args: &Args, console: &Console, seed: u64) -> Result<()> {
    let examples = args.labelled.examples(console)?;
    let (name, classes) =
        (|| args.labelled.table.display().to_string(), &examples.schema().classes);
    let (training, folds) =
        (examples.training().with_context(name)?, Folds { count: args.folds, seed });
    for &method in &args.method {
        with_method!(method, C => C::check_size(&training).context(C::NAME)).with_context(name)?;
    }
    let floor = score::<Majority>(&training, &(), folds, console).with_context(name)?;
    if let Some((class, &size)) =
        classes.iter().zip(&training.class_sizes()).find(|&(_, &size)| size < args.folds)
    {
        console.warn(format_args!(
            "the class \"{class}\" has only {}, so some of the {} folds lack it",
            counted(size, "row"),
            args.folds
        ));
    }
    if examples.missing() > 0
        && args.method.iter().any(|&method| with_method!(method, C => C::FILLS_MISSING))
    {
        console.note(
            "the distance methods fill missing values with the mean of each fold's training rows",
        );
    }
    let score_one = |&method| with_method!(method, C => score::<C>(&training, &C::params(&args.settings, seed), folds, console));
    let mut scores: Vec<Score> =
        args.method.iter().map(score_one).collect::<Result<_>>().with_context(name)?;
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

fn score<C: Classifier>(
    training: &Training,
    params: &C::Params,
    folds: Folds,
    console: &Console,
) -> Result<Score> {
    let (start, bar) = (Instant::now(), console.bar(C::NAME, folds.count));
    let confusion = cross_validate::<C>(&training.with_progress(&stepper(&bar)), params, folds)?;
    Ok(Score { method: C::NAME, confusion, seconds: start.elapsed().as_secs_f64() })
}
