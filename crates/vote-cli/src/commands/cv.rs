use std::time::Instant;

use anyhow::{Context, Result};
use serde_json::json;
use vote_jobs::Watch;
use vote_jobs::classify::{Method, Training, cross_validated_scores, majority_scores};

use crate::console::{Console, counted};
use crate::methods::{MethodName, MethodOptions, warn_unweighted};
use crate::scores::Report;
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
    /// Print one JSON object for each method
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    labelled: Labelled,
    #[command(flatten)]
    options: MethodOptions,
}

pub(super) fn run(args: &Args, console: &Console, watch: Watch, seed: u64) -> Result<()> {
    let examples = args.labelled.examples(console)?;
    let name = || args.labelled.table.display().to_string();
    let classes = &examples.schema().classes;
    let training = examples.training().with_context(name)?;
    let methods = within_limits(&args.method, &training, console).with_context(name)?;
    let floor = majority_scores(&training, args.folds, seed).with_context(name)?;
    if let Some((class, &size)) =
        classes.iter().zip(&training.class_sizes()).find(|&(_, &size)| size < args.folds)
    {
        console.warn(format_args!(
            "the class \"{class}\" has only {}, so some of the {} folds lack it",
            counted(size, "row"),
            args.folds
        ));
    }
    if examples.missing() > 0 && methods.iter().any(|&name| Method::from(name).fills_missing()) {
        console.note(
            "the distance methods fill missing values with the mean of each fold's training rows",
        );
    }

    let mut scored = Vec::new();
    for method in methods {
        let settings = args.options.settings(method, seed);
        warn_unweighted(console, &settings, &training);
        let start = Instant::now();
        let scores = cross_validated_scores(&training, &settings, args.folds, watch.progress);
        let method = settings.method.name();
        scored.push((method, scores.with_context(name)?));
        // Not among the results, which are the same bytes on every run.
        console.note(format_args!("{method} took {:.2} s", start.elapsed().as_secs_f64()));
    }
    scored.push(("majority", floor));

    let reports: Vec<_> =
        scored.iter().map(|(method, scores)| (*method, Report { scores, classes })).collect();
    if args.json {
        for (method, report) in &reports {
            console.json(&report.json(json!({"method": method, "folds": args.folds})))?;
        }
        return Ok(());
    }
    let row = |first: &str, rest: [String; 3]| [first.to_owned()].into_iter().chain(rest).collect();
    let headings = row("method", Report::HEADINGS.map(String::from));
    let rows = reports.iter().map(|(method, report)| row(method, report.summary()));
    console.table([headings].into_iter().chain(rows))?;
    for (method, report) in &reports[..reports.len() - 1] {
        console.line("")?;
        console.line(format_args!("{method}:"))?;
        report.print_details(console)?;
    }
    Ok(())
}

/// Those of `methods` that can take `training`. It is an error only if none can.
fn within_limits(
    methods: &[MethodName],
    training: &Training,
    console: &Console,
) -> Result<Vec<MethodName>> {
    let (mut able, mut refusals) = (Vec::new(), Vec::new());
    for &name in methods {
        match Method::from(name).check_size(training) {
            Ok(()) => able.push(name),
            Err(refusal) => refusals.push(refusal),
        }
    }
    let fatal = if able.is_empty() { refusals.pop() } else { None };
    refusals.iter().for_each(|refusal| console.warn(format_args!("left out {refusal}")));
    fatal.map_or(Ok(able), |refusal| Err(refusal.into()))
}
