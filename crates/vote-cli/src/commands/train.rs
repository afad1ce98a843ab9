use std::path::PathBuf;

use anyhow::{Context, Result};
use serde_json::Value;
use vote_jobs::Watch;
use vote_jobs::classify::{Method, Model};
use vote_jobs::saved::{Kind, check_writable};

use crate::console::{Console, counted};
use crate::methods::{MethodName, MethodOptions, warn_unweighted};
use crate::outputs::refuse_overwrite;
use crate::tables::Labelled;

/// Learn to predict one column of a table from the others
#[derive(clap::Args)]
#[command(after_help = "Example:\n  vote train flowers.csv -o flowers.vote --label species")]
pub(crate) struct Args {
    /// The model to write
    #[arg(short, long, value_name = "MODEL")]
    output: PathBuf,
    #[arg(long, default_value = "forest")]
    method: MethodName,
    #[command(flatten)]
    labelled: Labelled,
    #[command(flatten)]
    options: MethodOptions,
}

pub(super) fn run(args: &Args, console: &Console, watch: Watch, seed: u64) -> Result<()> {
    refuse_overwrite(&args.output, [&args.labelled.table])?;
    let examples = args.labelled.examples(console)?;
    check_writable(&args.output, Kind::Model)?;
    let settings = args.options.settings(args.method, seed);
    let name = || args.labelled.table.display().to_string();
    args.options.warn_unused(&[args.method], examples.schema().is_regression(), console);
    if settings.method.fills_missing() && examples.missing() > 0 {
        console.note(format_args!(
            "filled {} with the column's mean",
            counted(examples.missing(), "missing value")
        ));
    }
    if let Ok(training) = examples.training() {
        warn_unweighted(console, &settings, &training);
    }
    let model = Model::train(&examples, &settings, watch.progress).with_context(name)?;
    model.save(&args.output)?;

    let (rows, columns) =
        (counted(examples.rows(), "row"), counted(model.schema().features.len(), "column"));
    let data = match model.schema().classes.len() {
        0 => format!("{rows}, {columns}, regression"),
        classes => format!("{rows}, {columns}, {classes} classes"),
    };
    let mut report = vec![
        vec!["method".into(), settings.method.name().into()],
        vec!["label".into(), model.schema().label.clone()],
        vec!["data".into(), data],
    ];
    report.extend(model.facts().as_object().into_iter().flatten().filter_map(describe_fact));
    let mut ranked: Vec<_> =
        model.importances().unwrap_or_default().iter().zip(&model.schema().features).collect();
    ranked.retain(|&(&share, _)| share > 0.0);
    // One tree leaves no rows out, so all that it can tell is which columns it split on.
    let title = if settings.method == Method::Tree { "most used" } else { "most important" };
    ranked.sort_by(|a, b| b.0.total_cmp(a.0));
    report.extend(ranked.iter().take(8).enumerate().map(|(place, (share, feature))| {
        let heading = if place == 0 { title } else { "" };
        vec![heading.into(), format!("{:4.1}%  {}", 100.0 * *share, feature.name)]
    }));
    Ok(console.table(report)?)
}

fn describe_fact((name, value): (&String, &Value)) -> Option<Vec<String>> {
    let value = match value {
        Value::Number(share) if name.ends_with("accuracy") => {
            format!("{:.1}%", 100.0 * share.as_f64()?)
        }
        Value::Number(share) if name.ends_with("r2") => format!("{:.3}", share.as_f64()?),
        Value::Number(number) if number.is_f64() => (number.as_f64()? as f32).to_string(),
        Value::Number(number) => number.to_string(),
        other => other.as_str()?.to_owned(),
    };
    Some(vec![
        name.replace("out_of_bag", "out-of-bag").replace("r2", "R2").replace('_', " "),
        value,
    ])
}
