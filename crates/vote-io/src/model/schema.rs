//! What a model remembers of its table, and reading another table the same way.

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use vote_core::Rows;
use vote_core::classify::Training;

use super::categories::{self, Numbered};
use super::dates::{DatePart, Dates};
use crate::table::{Table, TableError};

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
    /// Whether a category must be spelled just as in training.
    pub(super) as_typed: bool,
    /// Whether a LIBSVM file is taken to count its columns as training did, whatever it shows.
    pub(super) fixed_indices: bool,
}

/// A column that a model reads.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Feature {
    /// Its name. A column of dates gives `NAME`, in seconds since 1970, `NAME (month)`,
    /// `NAME (weekday)` and `NAME (hour)`.
    pub name: String,
    /// Its categories; none for a column of numbers.
    pub categories: Vec<String>,
    pub(super) date: Option<DatePart>,
}

impl Feature {
    /// The name of the column that it is read from.
    pub fn column(&self) -> &str {
        self.date.as_ref().map_or(&self.name, |date| &date.column)
    }
}

/// The cells of one column that hold a category which training never saw.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Unseen {
    /// The column.
    pub column: String,
    /// What the first of them holds.
    pub value: String,
    /// Its line.
    pub line: usize,
    /// How many there are.
    pub cells: usize,
}

/// The labels of a table that a model is tested on.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Truth {
    /// The model's classes, then any that training never saw.
    pub classes: Vec<String>,
    /// The class of each row, if it has a label.
    pub labels: Vec<Option<u32>>,
}

/// A table as a classifier takes it.
#[derive(Debug, Clone)]
pub struct Encoded {
    values: Vec<f64>,
    width: usize,
    /// How many cells hold a category that training never saw. They count as missing.
    pub unseen_categories: usize,
    /// Where those are.
    pub unseen: Vec<Unseen>,
    /// The index that a LIBSVM file counts its columns from, if that seems to differ from training.
    pub counts_from: Option<usize>,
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
        Self {
            values,
            width,
            unseen_categories: 0,
            unseen: Vec::new(),
            counts_from: None,
            by_position: false,
        }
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
        let feature = |(column, name)| Feature {
            name,
            categories: numbers(training.categories(column)),
            date: None,
        };
        let label = "label".to_owned();
        Self {
            features: names.clone().enumerate().map(feature).collect(),
            classes: numbers(training.classes()),
            columns: names.chain([label.clone()]).collect(),
            label,
            had_header: false,
            as_typed: false,
            fixed_indices: false,
        }
    }

    /// Reads the features from `table`. Columns are matched by name, and others are passed over.
    pub fn encode(&self, table: &Table) -> Result<Encoded, TableError> {
        let located = self.locate(table)?;
        let mut sources = located.columns.iter().copied();
        // The parts of a date come one after another, and it is read once for all.
        let groups: Vec<(&[Feature], Option<usize>)> =
            self.by_column().map(|features| (features, sources.next().flatten())).collect();
        let read: Vec<Result<_, TableError>> = groups
            .into_par_iter()
            .map(|(features, source)| self.read(features, table, source))
            .collect();
        let (columns, unseen): (Vec<_>, Vec<_>) = read.into_iter().collect::<Result<_, _>>()?;
        let columns: Vec<Vec<f64>> = columns.into_iter().flatten().collect();
        let unseen: Vec<Unseen> = unseen.into_iter().flatten().collect();
        Ok(Encoded {
            unseen_categories: unseen.iter().map(|unseen| unseen.cells).sum(),
            unseen,
            counts_from: located.counts_from,
            by_position: located.by_position,
            ..Encoded::from_columns(&columns, &(0..table.rows()).collect::<Vec<_>>())
        })
    }

    /// Reads the labels from `table`: from the column called `label`, or else from the one of training.
    pub fn truth(&self, table: &Table, label: Option<&str>) -> Result<Truth, TableError> {
        let column = label.map_or_else(|| self.locate_label(table), |name| table.column(name))?;
        let Numbered { values, unseen } = Numbered::of(table, column, &self.classes, self.as_typed);
        let mut classes = self.classes.clone();
        let mut labels: Vec<_> =
            values.into_iter().map(|class| (!class.is_nan()).then_some(class as u32)).collect();
        let mut added = FxHashMap::default();
        for row in unseen {
            let cell = categories::cell(table, row, column).into_owned();
            let key = if self.as_typed { cell.clone() } else { categories::folded(&cell) };
            labels[row] = Some(*added.entry(key).or_insert_with(|| {
                classes.push(cell);
                classes.len() as u32 - 1
            }));
        }
        Ok(Truth { classes, labels })
    }

    /// Whether it follows a LIBSVM file that counts its columns from another index than training did.
    /// A model from format 1 does not.
    pub fn renumbers(&self) -> bool {
        !self.fixed_indices
    }

    /// The features of each column that is read.
    pub(super) fn by_column(&self) -> impl Iterator<Item = &[Feature]> {
        self.features
            .chunk_by(|a, b| a.date.is_some() && b.date.is_some() && a.column() == b.column())
    }

    /// The values of `features`, which all come from the column `source`.
    fn read(
        &self,
        features: &[Feature],
        table: &Table,
        source: Option<usize>,
    ) -> Result<(Vec<Vec<f64>>, Option<Unseen>), TableError> {
        let Some(column) = source else {
            return Ok((vec![vec![0.0; table.rows()]; features.len()], None));
        };
        let Feature { categories, date, .. } = &features[0];
        if let Some(date) = date {
            let dates = Dates::read(table, column, date.is_day_first)?;
            let parts = features.iter().flat_map(|feature| &feature.date);
            return Ok((parts.map(|date| dates.values(date.part)).collect(), None));
        }
        if categories.is_empty() {
            return Ok((vec![table.numbers(column)?], None));
        }
        let Numbered { values, unseen } = Numbered::of(table, column, categories, self.as_typed);
        let first = unseen.first().map(|&row| {
            let (line, column, value) = table.cite(row, column);
            Unseen { column, value, line, cells: unseen.len() }
        });
        Ok((vec![values], first))
    }
}
