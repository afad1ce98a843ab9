//! The evidence of many searches, as a table for each set.
//!
//! A row is a suspect: the number of its search, the ids that the photo shows and that are also
//! visible, its own id, and then its evidence. A search with no suspect has one row, with no id.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use serde_json::{Map, Value};
use vote_io::table::Table;
use vote_jobs::recognize::{Shown, Tally};
use vote_recognize::verdict::Verdict;
use vote_recognize::{Evidence, FindParams};

const LEADING_COLUMNS: [&str; 4] = ["search", "shown", "also_visible", "id"];

/// One photo, searched in one index. Only ids that the index has are listed.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Search {
    pub(crate) shown: Shown,
    pub(crate) suspects: Vec<Suspect>,
}

/// The best object for one place in a photo.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Suspect {
    pub(crate) id: String,
    pub(crate) evidence: Evidence,
}

impl Search {
    /// The ids that `verdict` names at default settings, best first.
    pub(crate) fn named(&self, verdict: &Verdict) -> Vec<&str> {
        let scored =
            self.suspects.iter().map(|suspect| (verdict.score(&suspect.evidence), &*suspect.id));
        let mut named: Vec<_> =
            scored.filter(|&(score, _)| score >= FindParams::default().min_score).collect();
        named.sort_by(|a, b| b.0.total_cmp(&a.0));
        named.into_iter().map(|(_, id)| id).collect()
    }
}

/// How the `searches` come out under `verdict`.
pub(crate) fn tally(searches: &[Search], verdict: &Verdict) -> Tally {
    searches.iter().map(|search| Tally::of(&search.shown, &search.named(verdict), &|_| true)).sum()
}

pub(super) fn to_csv(searches: &[Search]) -> Result<String> {
    let names = fields_of(&Evidence::default())?;
    let header = LEADING_COLUMNS.into_iter().chain(names.keys().map(String::as_str));
    let mut rows = vec![Vec::from_iter(header).join(",")];
    for (number, Search { shown, suspects }) in searches.iter().enumerate() {
        let start = format!("{number},{},{}", shown.ids.join(" "), shown.also_visible.join(" "));
        if suspects.is_empty() {
            rows.push(start.clone() + &",".repeat(1 + names.len()));
        }
        for Suspect { id, evidence } in suspects {
            let values = fields_of(evidence)?.into_values().map(|value| rounded(value.as_f64()));
            rows.push(format!("{start},{id},{}", Vec::from_iter(values).join(",")));
        }
    }
    Ok(rows.join("\n") + "\n")
}

pub(super) fn from_csv(text: &str, name: &str) -> Result<Vec<Search>> {
    let table = Table::parse(text.as_bytes(), name, &Default::default())?;
    let columns = fields_of(&Evidence::default())?.into_iter().map(|(field, _)| {
        let column =
            table.column(&field).context("the evidence has changed; gather this set again")?;
        Ok((field, column))
    });
    let columns: Vec<(String, usize)> = columns.collect::<Result<_>>()?;
    let mut searches: Vec<Search> = Vec::new();
    for row in 0..table.rows() {
        let [number, shown, also_visible, id] = [0, 1, 2, 3].map(|column| table.cell(row, column));
        if number.parse() == Ok(searches.len()) {
            let [ids, also_visible] =
                [shown, also_visible].map(|ids| ids.split_whitespace().map(String::from).collect());
            searches.push(Search { shown: Shown { ids, also_visible }, suspects: Vec::new() });
        }
        if !id.is_empty() {
            let field = |(field, column): &(String, usize)| {
                Ok((field.clone(), table.cell(row, *column).parse::<f64>()?.into()))
            };
            let evidence = serde_json::from_value(Value::Object(
                columns.iter().map(field).collect::<Result<_>>()?,
            ))?;
            let search = searches.last_mut().context("the first search is not number 0")?;
            search.suspects.push(Suspect { id: id.into_owned(), evidence });
        }
    }
    Ok(searches)
}

/// Each table in `folder`, with the name of its set.
pub(super) fn tables_in(folder: &Path) -> Result<BTreeMap<String, String>> {
    let mut tables = BTreeMap::new();
    for file in fs::read_dir(folder)? {
        if let Some(name) = file?.file_name().to_string_lossy().strip_suffix(".csv") {
            tables.insert(name.to_owned(), fs::read_to_string(folder.join(format!("{name}.csv")))?);
        }
    }
    Ok(tables)
}

fn fields_of(evidence: &Evidence) -> Result<Map<String, Value>> {
    Ok(serde_json::from_value(serde_json::to_value(evidence)?)?)
}

/// To about three digits, which is all that the fit can tell.
fn rounded(value: Option<f64>) -> String {
    let value = value.unwrap_or_default();
    let unit = if value.abs() < 10.0 {
        100.0
    } else if value.abs() < 100.0 {
        10.0
    } else {
        1.0
    };
    ((value * unit).round() / unit + 0.0).to_string()
}
