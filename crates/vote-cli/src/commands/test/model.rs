//! Scoring a model on a table whose labels are known.

use anyhow::Result;
use serde_json::json;
use vote_jobs::Watch;
use vote_jobs::classify::Model;
use vote_jobs::table::Table;

use crate::console::{Console, counted};
use crate::scores::{Report, errors_json, print_errors};
use crate::tables::{tell_encoding, warn_unlabelled};

pub(super) fn run(
    model: &Model,
    table: &Table,
    label: Option<&str>,
    is_json: bool,
    console: &Console,
    watch: Watch,
) -> Result<()> {
    if model.schema().is_regression() {
        let test = model.test_regression(table, label, watch.progress)?;
        tell_encoding(console, model, table, &test.encoded);
        warn_unlabelled(console, table.path(), &test.unlabelled_lines);
        let method = model.method().name();
        if is_json {
            let mut line = errors_json(json!({"method": method}), &test.errors);
            line["mean"] = json!(test.of_mean);
            return Ok(console.json(&line)?);
        }
        return Ok(print_errors(console, &[(method, test.errors), ("mean", test.of_mean)])?);
    }
    let test = model.test(table, label, watch.progress)?;
    tell_encoding(console, model, table, &test.encoded);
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
    if is_json {
        return Ok(console.json(&report.json(json!({"method": model.method().name()})))?);
    }
    let summary = Report::HEADINGS.into_iter().zip(report.summary());
    let rows = vec!["rows".to_owned(), test.scores.rows().to_string()];
    console
        .table([rows].into_iter().chain(summary.map(|(name, value)| vec![name.into(), value])))?;
    Ok(report.print_details(console)?)
}
