//! `datasets/manifest.toml`, and turning a publisher's file into one of our tables.

use std::collections::HashMap;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use vote_io::table::{Table, TableOptions};

use crate::datasets::in_repository;

#[derive(Deserialize)]
pub(crate) struct Source {
    pub(crate) name: String,
    pub(crate) address: String,
    pub(crate) sha256: String,
    #[serde(default)]
    skip_lines: usize,
    columns: Vec<usize>,
    label: usize,
    #[serde(default)]
    labels: HashMap<String, String>,
    #[serde(default)]
    corrections: Vec<Correction>,
}

#[derive(Deserialize)]
struct Correction {
    row: usize,
    values: Vec<f64>,
}

pub(crate) fn sources() -> Result<Vec<Source>> {
    let text = std::fs::read_to_string(in_repository("datasets/manifest.toml"))?;
    toml::from_str::<HashMap<String, Vec<Source>>>(&text)?
        .remove("table")
        .context("the manifest lists no table")
}

impl Source {
    /// The publisher's name for the file.
    pub(crate) fn file_name(&self) -> &str {
        self.address.rsplit('/').next().unwrap_or_default()
    }

    /// `original` as CSV, once it is shown to hold just the rows of `bundled`, in any order.
    pub(crate) fn convert(&self, original: &str, bundled: &Table) -> Result<String> {
        let body = original.splitn(self.skip_lines + 1, '\n').last().unwrap_or_default();
        let options = TableOptions { header: Some(false), ..TableOptions::default() };
        let table = Table::parse(body.as_bytes(), self.file_name(), &options)?;
        ensure!(
            self.columns
                .iter()
                .chain([&self.label])
                .all(|&column| (1..=table.width()).contains(&column)),
            "it has too few columns"
        );
        let mut rows =
            rows_of(&table, self.columns.iter().map(|column| column - 1), self.label - 1)?;
        for Correction { row, values } in &self.corrections {
            rows.get_mut(row - 1).context("a row to correct is absent")?.0.clone_from(values);
        }
        rows.iter_mut()
            .for_each(|(_, label)| *label = self.labels.get(label).unwrap_or(label).clone());

        let lines = as_lines(&rows);
        let last = bundled.width() - 1;
        let (mut ours, mut theirs) = (as_lines(&rows_of(bundled, 0..last, last)?), lines.clone());
        ours.sort();
        theirs.sort();
        ensure!(ours == theirs, "it does not hold the rows of {}", bundled.path().display());
        Ok(bundled.names().collect::<Vec<_>>().join(",") + "\n" + &lines.concat())
    }
}

type Row = (Vec<f64>, String);

fn rows_of(table: &Table, columns: impl Iterator<Item = usize>, label: usize) -> Result<Vec<Row>> {
    let columns: Vec<Vec<f64>> =
        columns.map(|column| table.numbers(column)).collect::<Result<_, _>>()?;
    let row = |row: usize| {
        (columns.iter().map(|column| column[row] + 0.0).collect(), table.cell(row, label).into())
    };
    Ok((0..table.rows()).map(row).collect())
}

fn as_lines(rows: &[Row]) -> Vec<String> {
    let line = |(values, label): &Row| {
        values.iter().map(|value| format!("{value},")).collect::<String>() + label + "\n"
    };
    rows.iter().map(line).collect()
}
