use std::time::Instant;

use anyhow::{Context, Result};
use serde_json::json;
use vote_jobs::classify::{
    Examples, Method, Training, cross_validated_errors, cross_validated_scores, majority_scores,
    mean_errors,
};
use vote_jobs::{Error, Watch};

use crate::console::{Console, counted};
use crate::methods::{MethodName, MethodOptions, warn_unweighted};
use crate::scores::{Report, errors_json, print_errors};
use crate::tables::Labelled;

/// Compare methods on a table by cross-validation
#[derive(clap::Args)]
#[command(after_help = "Example:\n  vote cv flowers.csv --method forest,tree --folds 10")]
pub(crate) struct Args {
    /// The methods to compare. Always guessing the largest class, or the mean, is added as the floor
    /// [default: forest,tree and, for classes, knn,tensor-metric]
    #[arg(long, value_name = "M,..", value_delimiter = ',')]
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
    let compared = match examples.measured() {
        Some(training) => compare_regressors(args, &training?, console, watch, seed),
        None => compare_classifiers(args, &examples, console, watch, seed),
    };
    compared.with_context(|| args.labelled.table.display().to_string())
}

impl Args {
    fn methods<'a>(&'a self, usual: &'a [MethodName]) -> &'a [MethodName] {
        if self.method.is_empty() { usual } else { &self.method }
    }
}

fn compare_regressors(
    args: &Args,
    training: &Training<f64>,
    console: &Console,
    watch: Watch,
    seed: u64,
) -> Result<()> {
    let can_regress = |method: Method| {
        method.regresses().then_some(()).ok_or(Error::OnlyClassifies { method: method.name() })
    };
    let methods =
        able(args.methods(&[MethodName::Forest, MethodName::Tree]), can_regress, console)?;
    args.options.warn_unused(&methods, true, console);
    let floor = mean_errors(training, args.folds, seed)?;
    let mut scored = Vec::new();
    for method in methods {
        let settings = args.options.settings(method, seed);
        let errors = || cross_validated_errors(training, &settings, args.folds, watch.progress);
        scored.push(timed(settings.method, console, errors)?);
    }
    scored.push(("mean", floor));
    if !args.json {
        return Ok(print_errors(console, &scored)?);
    }
    for (method, errors) in &scored {
        console.json(&errors_json(json!({"method": method, "folds": args.folds}), errors))?;
    }
    Ok(())
}

/// Times are not among the results, which are the same bytes on every run.
fn timed<T>(
    method: Method,
    console: &Console,
    work: impl FnOnce() -> Result<T, Error>,
) -> Result<(&'static str, T)> {
    let start = Instant::now();
    let scores = work()?;
    console.note(format_args!("{} took {:.2} s", method.name(), start.elapsed().as_secs_f64()));
    Ok((method.name(), scores))
}

fn compare_classifiers(
    args: &Args,
    examples: &Examples,
    console: &Console,
    watch: Watch,
    seed: u64,
) -> Result<()> {
    use MethodName::{Forest, Knn, TensorMetric, Tree};
    let classes = &examples.schema().classes;
    let training = examples.training()?;
    let methods = able(
        args.methods(&[Forest, Tree, Knn, TensorMetric]),
        |method| method.check_size(&training),
        console,
    )?;
    args.options.warn_unused(&methods, false, console);
    let floor = majority_scores(&training, args.folds, seed)?;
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
        let scores = || cross_validated_scores(&training, &settings, args.folds, watch.progress);
        scored.push(timed(settings.method, console, scores)?);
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
    let row = |first: &str, rest: [String; 4]| [first.to_owned()].into_iter().chain(rest).collect();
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

/// Those of `methods` that pass `check`. It is an error only if none does.
fn able(
    methods: &[MethodName],
    check: impl Fn(Method) -> Result<(), Error>,
    console: &Console,
) -> Result<Vec<MethodName>> {
    let (mut able, mut refusals) = (Vec::new(), Vec::new());
    for &name in methods {
        match check(name.into()) {
            Ok(()) => able.push(name),
            Err(refusal) => refusals.push(refusal),
        }
    }
    let fatal = if able.is_empty() { refusals.pop() } else { None };
    refusals.iter().for_each(|refusal| console.warn(format_args!("left out {refusal}")));
    fatal.map_or(Ok(able), |refusal| Err(refusal.into()))
}
