use super::{ClassifyError, check_width};
use crate::{ParamError, Progress, Rows, check_range};

/// The most rows that can be trained on.
pub const MAX_ROWS: usize = 100_000_000;
/// The most columns that can be trained on.
pub const MAX_COLUMNS: usize = 32_768;
/// The most classes.
pub const MAX_CLASSES: usize = 32_768;
/// The most categories in one column.
pub const MAX_CATEGORIES: usize = 65_000;

/// Labelled rows, checked once. The labels are classes or, for regression, `f64` measurements.
#[derive(Clone, Copy)]
pub struct Training<'a, L = u32> {
    rows: Rows<'a>,
    labels: &'a [L],
    classes: usize,
    categories: &'a [usize],
    weights: Option<&'a [f64]>,
    progress: Progress<'a>,
}

impl<'a> Training<'a> {
    /// Rows of plain numbers, with a class for each.
    pub fn new(rows: Rows<'a>, labels: &'a [u32]) -> Result<Self, ClassifyError> {
        let classes = labels.iter().max().map_or(0, |&last| last as usize + 1);
        let training = Self::checked(rows, labels)?;
        check_range("the number of classes", classes, 1..=MAX_CLASSES)?;
        Ok(Self { classes, ..training })
    }

    /// The number of classes. Some may have no rows.
    pub fn classes(&self) -> usize {
        self.classes
    }

    /// The number of rows in each class.
    pub fn class_sizes(&self) -> Vec<usize> {
        let mut sizes = vec![0; self.classes];
        self.labels.iter().for_each(|&label| sizes[label as usize] += 1);
        sizes
    }
}

impl<'a> Training<'a, f64> {
    /// Rows of plain numbers, with a measurement for each.
    pub fn measured(rows: Rows<'a>, labels: &'a [f64]) -> Result<Self, ClassifyError> {
        labels.iter().try_for_each(|&label| check_range("a label", label, -1e100..=1e100))?;
        Self::checked(rows, labels)
    }
}

impl<'a, L: Copy> Training<'a, L> {
    fn checked(rows: Rows<'a>, labels: &'a [L]) -> Result<Self, ClassifyError> {
        if rows.len() != labels.len() {
            return Err(ClassifyError::Labels { rows: rows.len(), labels: labels.len() });
        }
        if labels.is_empty() {
            return Err(ClassifyError::Empty);
        }
        check_range("the number of rows", rows.len(), 1..=MAX_ROWS)?;
        check_range("the number of columns", rows.width(), 1..=MAX_COLUMNS)?;
        if let Some(at) = rows.values().iter().position(|value| value.is_infinite()) {
            let (row, column) = (at / rows.width(), at % rows.width());
            return Err(ClassifyError::Value { row, column, value: rows.values()[at] });
        }
        let progress = Progress::default();
        Ok(Self { rows, labels, classes: 0, categories: &[], weights: None, progress })
    }

    /// Says how many categories each column has; 0 for a column of plain numbers.
    pub fn with_categories(self, categories: &'a [usize]) -> Result<Self, ClassifyError> {
        check_width(self.rows.width(), categories.len())?;
        for (column, &count) in categories.iter().enumerate().filter(|&(_, &count)| count > 0) {
            check_range("the number of categories", count, 1..=MAX_CATEGORIES)?;
            let is_category =
                |value: f64| value.is_nan() || value == (value as usize).min(count - 1) as f64;
            if let Some(row) = self.rows.iter().position(|row| !is_category(row[column])) {
                return Err(ClassifyError::Value {
                    row,
                    column,
                    value: self.rows.row(row)[column],
                });
            }
        }
        Ok(Self { categories, ..self })
    }

    /// Says what each row counts for in trees and forests; 0 leaves it out. Other methods pass over this.
    pub fn with_weights(self, weights: &'a [f64]) -> Result<Self, ClassifyError> {
        if weights.len() != self.labels.len() {
            let allowed = format_args!("{}, one for each row", self.labels.len());
            return Err(ParamError::new("the number of weights", weights.len(), allowed).into());
        }
        weights
            .iter()
            .try_for_each(|&weight| check_range("a row's weight", weight, 0.0..=1e100))?;
        if weights.iter().all(|&weight| weight == 0.0) {
            return Err(ParamError::new("the sum of the weights", 0, "above zero").into());
        }
        Ok(Self { weights: Some(weights), ..self })
    }

    /// Lets `progress` watch and cancel whatever is trained or cross-validated on these rows.
    pub fn with_progress(self, progress: Progress<'a>) -> Self {
        Self { progress, ..self }
    }

    /// The rows. There is at least one, and no value is infinite.
    pub fn rows(&self) -> Rows<'a> {
        self.rows
    }

    /// The label of each row.
    pub fn labels(&self) -> &'a [L] {
        self.labels
    }

    /// What each row counts for, if that was given.
    pub fn weights(&self) -> Option<&'a [f64]> {
        self.weights
    }

    /// The number of categories in `column`; 0 if it holds plain numbers.
    pub fn categories(&self, column: usize) -> usize {
        self.categories.get(column).copied().unwrap_or(0)
    }

    /// Who watches the training.
    pub fn progress(&self) -> Progress<'a> {
        self.progress
    }

    /// A copy of the rows at `indices`.
    pub fn subset(&self, indices: &[usize]) -> Subset<'a, L> {
        let labels = indices.iter().map(|&row| self.labels[row]).collect();
        let weights = self.weights.map(|all| indices.iter().map(|&row| all[row]).collect());
        Subset { values: self.rows.gather(indices.iter().copied()), labels, weights, whole: *self }
    }
}

/// Some rows of a [`Training`], with its classes, categories and watcher.
pub struct Subset<'a, L = u32> {
    values: Vec<f64>,
    labels: Vec<L>,
    weights: Option<Vec<f64>>,
    whole: Training<'a, L>,
}

impl<L: Copy> Subset<'_, L> {
    /// The rows.
    pub fn rows(&self) -> Rows<'_> {
        Rows::new(&self.values, self.whole.rows.width()).expect("whole rows were gathered")
    }

    /// The label of each row.
    pub fn labels(&self) -> &[L] {
        &self.labels
    }

    /// The rows, to train on.
    pub fn training(&self) -> Result<Training<'_, L>, ClassifyError> {
        let weights = self.weights.as_deref();
        let is_weightless = weights.is_some_and(|all| all.iter().all(|&weight| weight == 0.0));
        if self.labels.is_empty() || is_weightless {
            return Err(ClassifyError::Empty);
        }
        Ok(Training { rows: self.rows(), labels: &self.labels, weights, ..self.whole })
    }
}
