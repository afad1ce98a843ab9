//! The evidence of many searches, as two tables for each set: one for the objects that were found by
//! their points, and one for those found by their edges.
//!
//! A row is a suspect: the number of its search, the ids that the photo shows and that are also
//! visible, its own id, and then its evidence. What a photo shows stands only in its search's first row.
//! A search with no suspect has one row, with no id.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};
use vote_io::table::Table;
use vote_jobs::recognize::{Shown, Tally};
use vote_recognize::verdict::{Verdict, Weighed};
use vote_recognize::{EdgeEvidence, Evidence, FindParams};

const LEADING_COLUMNS: [&str; 4] = ["search", "shown", "also_visible", "id"];

/// One photo, searched in one index. Only ids that the index has are listed.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Search {
    pub(crate) shown: Shown,
    pub(crate) by_points: Vec<Suspect<Evidence>>,
    pub(crate) by_edges: Vec<Suspect<EdgeEvidence>>,
}

/// The best object for one place in a photo.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Suspect<E> {
    pub(crate) id: String,
    pub(crate) evidence: E,
}

/// A kind of evidence in the corpus.
pub(crate) trait Kept: Weighed + Default + Serialize + DeserializeOwned + Sync {
    fn suspects(search: &Search) -> &[Suspect<Self>];
    fn suspects_mut(search: &mut Search) -> &mut Vec<Suspect<Self>>;
    /// Of several suspects of one object, those with the most of this are the true ones.
    fn strength(&self) -> f32;
}

impl Kept for Evidence {
    fn suspects(search: &Search) -> &[Suspect<Self>] {
        &search.by_points
    }

    fn suspects_mut(search: &mut Search) -> &mut Vec<Suspect<Self>> {
        &mut search.by_points
    }

    fn strength(&self) -> f32 {
        self.support
    }
}

impl Kept for EdgeEvidence {
    fn suspects(search: &Search) -> &[Suspect<Self>] {
        &search.by_edges
    }

    fn suspects_mut(search: &mut Search) -> &mut Vec<Suspect<Self>> {
        &mut search.by_edges
    }

    fn strength(&self) -> f32 {
        self.significance
    }
}

/// Both of them.
#[derive(Clone)]
pub(crate) struct Verdicts(pub(crate) Verdict<Evidence>, pub(crate) Verdict<EdgeEvidence>);

impl Verdicts {
    /// Those that searches use.
    pub(crate) fn fitted() -> Self {
        Self(Evidence::verdict().clone(), EdgeEvidence::verdict().clone())
    }
}

impl Search {
    /// The ids that `verdicts` name at default settings, best first.
    pub(crate) fn named(&self, verdicts: &Verdicts) -> Vec<&str> {
        let by_points =
            self.by_points.iter().map(|one| (verdicts.0.score(&one.evidence), &*one.id));
        let by_edges = self.by_edges.iter().map(|one| (verdicts.1.score(&one.evidence), &*one.id));
        let mut named: Vec<_> = by_points
            .chain(by_edges)
            .filter(|&(score, _)| score >= FindParams::default().min_score)
            .collect();
        named.sort_by(|a, b| b.0.total_cmp(&a.0));
        named.into_iter().map(|(_, id)| id).collect()
    }
}

/// How the `searches` come out under `verdicts`.
pub(crate) fn tally(searches: &[Search], verdicts: &Verdicts) -> Tally {
    searches.iter().map(|search| Tally::of(&search.shown, &search.named(verdicts), &|_| true)).sum()
}

/// The names of what is not there, for each of the `searches`.
pub(crate) fn false_names(searches: &[Search], verdicts: &Verdicts) -> f64 {
    let count =
        |search: &Search| search.named(verdicts).iter().filter(|id| !search.shown.has(id)).count();
    searches.iter().map(count).sum::<usize>() as f64 / searches.len() as f64
}

/// Nothing, if they have no suspect of this kind.
pub(super) fn to_csv<E: Kept>(searches: &[Search]) -> Result<Option<String>> {
    let names = fields_of(&E::default())?;
    let header = LEADING_COLUMNS.into_iter().chain(names.keys().map(String::as_str));
    let mut rows = vec![Vec::from_iter(header).join(",")];
    for (number, search @ Search { shown, .. }) in searches.iter().enumerate() {
        let mut start =
            format!("{number},{},{}", shown.ids.join(" "), shown.also_visible.join(" "));
        if E::suspects(search).is_empty() {
            rows.push(start.clone() + &",".repeat(1 + names.len()));
        }
        for Suspect { id, evidence } in E::suspects(search) {
            let values = fields_of(evidence)?.into_values().map(|value| rounded(value.as_f64()));
            rows.push(format!("{start},{id},{}", Vec::from_iter(values).join(",")));
            start = format!("{number},,");
        }
    }
    let has_any = searches.iter().any(|search| !E::suspects(search).is_empty());
    Ok(has_any.then(|| rows.join("\n") + "\n"))
}

/// Adds the suspects in `text` to the `searches` of the set `name`.
pub(super) fn add_csv<E: Kept>(text: &str, name: &str, searches: &mut Vec<Search>) -> Result<()> {
    let table = Table::parse(text.as_bytes(), name, &Default::default())?;
    let columns = fields_of(&E::default())?.into_iter().map(|(field, _)| {
        let column =
            table.column(&field).context("the evidence has changed; gather this set again")?;
        Ok((field, column))
    });
    let columns: Vec<(String, usize)> = columns.collect::<Result<_>>()?;
    for row in 0..table.rows() {
        let [number, shown, also_visible, id] = [0, 1, 2, 3].map(|column| table.cell(row, column));
        let number: usize = number.parse()?;
        if number == searches.len() {
            let [ids, also_visible] =
                [shown, also_visible].map(|ids| ids.split_whitespace().map(String::from).collect());
            searches.push(Search { shown: Shown { ids, also_visible }, ..Search::default() });
        }
        if !id.is_empty() {
            let field = |(field, column): &(String, usize)| {
                Ok((field.clone(), table.cell(row, *column).parse::<f64>()?.into()))
            };
            let evidence = serde_json::from_value(Value::Object(
                columns.iter().map(field).collect::<Result<_>>()?,
            ))?;
            let search =
                searches.get_mut(number).context("the searches are not numbered from 0")?;
            E::suspects_mut(search).push(Suspect { id: id.into_owned(), evidence });
        }
    }
    Ok(())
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

fn fields_of(evidence: &impl Serialize) -> Result<Map<String, Value>> {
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
