//! What a model remembers of its table, and reading another table the same way.

use std::borrow::Cow;

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use vote_core::Rows;
use vote_core::classify::Training;

use crate::table::{Table, TableError, TableProblem, is_missing};

/// The columns that a model reads, and the labels that it gives.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Schema {
    /// The columns that are read, in the classifier's order.
    pub features: Vec<Feature>,
    /// The name of the label column.
    pub label: String,
    /// The label of each class.
    pub classes: Vec<String>,
    /// Every column of the training table, for matching by position where there are no names.
    pub(super) columns: Vec<String>,
    pub(super) had_header: bool,
}

/// A column that a model reads.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Feature {
    /// Its name.
    pub name: String,
    /// Its categories; none for a column of numbers.
    pub categories: Vec<String>,
}

/// A table as a classifier takes it.
#[derive(Debug, Clone)]
pub struct Encoded {
    values: Vec<f64>,
    width: usize,
    /// How many cells hold a category that training never saw. They count as missing.
    pub unseen_categories: usize,
    /// Whether columns were matched by their order, because one of the tables has no header.
    pub by_position: bool,
}

impl Encoded {
    /// The rows `kept` of `columns`.
    pub(super) fn from_columns(columns: &[Vec<f64>], kept: &[usize]) -> Self {
        let width = columns.len().max(1);
        let mut values = vec![0.0; kept.len() * width];
        values.par_chunks_mut(256 * width).zip(kept.par_chunks(256)).for_each(|(block, kept)| {
            for (position, column) in columns.iter().enumerate() {
                block
                    .chunks_mut(width)
                    .zip(kept)
                    .for_each(|(out, &row)| out[position] = column[row]);
            }
        });
        Self { values, width, unseen_categories: 0, by_position: false }
    }

    /// The rows, with NaN for missing values and a number for each category.
    pub fn rows(&self) -> Rows<'_> {
        Rows::new(&self.values, self.width).expect("whole rows were made")
    }

    /// How many values are missing.
    pub fn missing(&self) -> usize {
        self.values.iter().filter(|value| value.is_nan()).count()
    }
}

impl Schema {
    /// The schema of an array. Its columns have no names, and its labels and categories are 0, 1 and so on.
    pub fn unnamed(training: &Training) -> Self {
        let numbers = |count: usize| (0..count).map(|number| number.to_string()).collect();
        let names = (1..=training.rows().width()).map(|column| format!("column{column}"));
        let feature =
            |(column, name)| Feature { name, categories: numbers(training.categories(column)) };
        let label = "label".to_owned();
        Self {
            features: names.clone().enumerate().map(feature).collect(),
            classes: numbers(training.classes()),
            columns: names.chain([label.clone()]).collect(),
            label,
            had_header: false,
        }
    }

    /// Reads the features from `table`. Columns are matched by name, and others are passed over.
    pub fn encode(&self, table: &Table) -> Result<Encoded, TableError> {
        let (sources, by_position) = self.locate(table)?;
        let read = |(feature, source): (&Feature, Option<usize>)| match source {
            None => Ok((vec![0.0; table.rows()], 0)),
            Some(column) if feature.categories.is_empty() => Ok((table.numbers(column)?, 0)),
            Some(column) => Ok(number_categories(table, column, &feature.categories)),
        };
        let columns: Vec<Result<_, TableError>> =
            self.features.par_iter().zip(sources).map(read).collect();
        let (columns, unseen): (Vec<_>, Vec<usize>) =
            columns.into_iter().collect::<Result<_, _>>()?;
        let encoded = Encoded::from_columns(&columns, &(0..table.rows()).collect::<Vec<_>>());
        Ok(Encoded { unseen_categories: unseen.iter().sum(), by_position, ..encoded })
    }

    /// The column for each feature, `None` for one that a sparse file leaves out; and whether they
    /// were matched by position.
    fn locate(&self, table: &Table) -> Result<(Vec<Option<usize>>, bool), TableError> {
        let own: FxHashMap<&str, usize> = table.names().zip(0..).collect();
        let features = || self.features.iter().map(|feature| feature.name.as_str());
        if table.has_header() && self.had_header {
            let find = |name| {
                own.get(name).map_or_else(|| table.column(name), |&column| Ok(column)).map(Some)
            };
            return Ok((features().map(find).collect::<Result<_, _>>()?, false));
        }
        let all = || self.columns.iter().map(String::as_str);
        let unlabelled = || all().filter(|&name| name != self.label);
        let positions = |order: &[&str]| {
            let order: FxHashMap<&str, usize> = order.iter().copied().zip(0..).collect();
            features().map(|name| order.get(name).copied()).collect::<Vec<_>>()
        };
        if table.is_sparse() {
            // Index N is the Nth column, unless the model was trained on a file that counts from 0.
            let first = usize::from(!all().any(|name| name == "column0"));
            let column = |position: Option<usize>| {
                own.get(format!("column{}", position? + first).as_str()).copied()
            };
            return Ok((
                positions(&unlabelled().collect::<Vec<_>>()).into_iter().map(column).collect(),
                self.had_header,
            ));
        }
        let orders: [Vec<&str>; 3] =
            [all().collect(), unlabelled().collect(), features().collect()];
        match orders.iter().find(|order| order.len() == table.width()).map(|order| positions(order))
        {
            Some(sources) => Ok((sources, true)),
            None => {
                let why = format!(
                    "cannot be found: without a header on both tables, columns are matched by position, and there are {} here for the {} in training",
                    table.width(),
                    orders[1].len()
                );
                Err(TableProblem::Column {
                    name: features().next().unwrap_or_default().to_owned(),
                    why,
                }
                .at(table.path()))
            }
        }
    }
}

/// A cell as a category. Text copied from a web page has no-break spaces that nobody can see.
pub(super) fn category(table: &Table, row: usize, column: usize) -> Cow<'_, str> {
    let cell = table.cell(row, column);
    if cell.contains('\u{a0}') { cell.replace('\u{a0}', " ").into() } else { cell }
}

/// Each cell's position among `categories`, or NaN; and how many cells are none of them.
pub(super) fn number_categories(
    table: &Table,
    column: usize,
    categories: &[String],
) -> (Vec<f64>, usize) {
    let numbers: FxHashMap<&str, usize> = categories.iter().map(String::as_str).zip(0..).collect();
    let mut unseen = 0;
    let number = |row| {
        let cell = category(table, row, column);
        let found = numbers.get(&*cell);
        unseen += usize::from(found.is_none() && !is_missing(&cell));
        found.map_or(f64::NAN, |&number| number as f64)
    };
    ((0..table.rows()).map(number).collect(), unseen)
}
