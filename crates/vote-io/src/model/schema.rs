//! What a model remembers of its table.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use vote_core::classify::Training;

use super::categories::{self, Numbered};
use super::dates::DatePart;
use super::notation::{Marks, Notation};
use crate::table::{Table, TableError};

/// The columns that a model reads, and the labels that it gives.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Schema {
    /// The columns that are read, in the classifier's order.
    pub features: Vec<Feature>,
    /// The name of the label column.
    pub label: String,
    /// The label of each class; none if the label is a measurement.
    pub classes: Vec<String>,
    pub(super) label_notation: Notation,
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
    pub(super) notation: Notation,
}

impl Feature {
    pub(super) fn plain(name: &str) -> Self {
        Self {
            name: name.to_owned(),
            categories: Vec::new(),
            date: None,
            notation: Notation::Unknown,
        }
    }

    /// The name of the column that it is read from.
    pub fn column(&self) -> &str {
        self.date.as_ref().map_or(&self.name, |date| &date.column)
    }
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

impl Schema {
    /// The schema of an array. Its columns have no names, and its labels and categories are 0, 1 and so on.
    pub fn unnamed(training: &Training) -> Self {
        Self::of_array(training, training.classes())
    }

    /// The same, for an array whose labels are measurements.
    pub fn unnamed_measured(training: &Training<f64>) -> Self {
        Self::of_array(training, 0)
    }

    fn of_array<L: Copy>(training: &Training<L>, classes: usize) -> Self {
        let numbers = |count: usize| (0..count).map(|number| number.to_string()).collect();
        let names = (1..=training.rows().width()).map(|column| format!("column{column}"));
        let feature = |(column, name): (usize, String)| Feature {
            categories: numbers(training.categories(column)),
            ..Feature::plain(&name)
        };
        let label = "label".to_owned();
        Self {
            features: names.clone().enumerate().map(feature).collect(),
            classes: numbers(classes),
            label_notation: Notation::Unknown,
            columns: names.chain([label.clone()]).collect(),
            label,
            had_header: false,
            as_typed: false,
            fixed_indices: false,
        }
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

    /// The same, where the label is a measurement. A missing one is NaN.
    pub fn measurements(&self, table: &Table, label: Option<&str>) -> Result<Vec<f64>, TableError> {
        let column = label.map_or_else(|| self.locate_label(table), |name| table.column(name))?;
        let readings = table.readings(column)?;
        let marks = Marks::of(table, &[(&self.label_notation, &readings)]);
        Ok(marks.read(table, column, readings, &self.label_notation)?.0)
    }

    /// Whether the label is a measurement.
    pub fn is_regression(&self) -> bool {
        self.classes.is_empty()
    }

    /// Each column that is read, with the sum of the `values` of its features.
    pub fn by_columns<'a>(&'a self, values: &[f64]) -> impl Iterator<Item = (&'a str, f64)> {
        let mut values = values.iter();
        self.by_column().map(move |own| (own[0].column(), values.by_ref().take(own.len()).sum()))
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
}
