//! Scoring a model on a table whose labels are known.

use anyhow::Result;
use serde_json::json;
use vote_jobs::Watch;
use vote_jobs::classify::Model;
use vote_jobs::table::Table;

use crate::console::{Console, counted};
use crate::scores::Report;
use crate::tables::{tell_encoding, warn_unlabelled};

pub(super) fn run(
    model: &Model,
    table: &Table,
    label: Option<&str>,
    is_json: bool,
    console: &Console,
    watch: Watch,
) -> Result<()> {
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
