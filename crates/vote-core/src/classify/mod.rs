//! What all classifiers share: the trait, training data, scaling, and honest ways to score them.
//!
//! Rows are `f64`, with NaN for a missing value. Classes are numbered from 0, and so are the
//! categories of a categorical column.

mod confusion;
mod majority;
mod scaler;
mod training;
mod validation;

pub use confusion::Confusion;
pub use majority::Majority;
pub use scaler::{Scaler, Scaling};
pub use training::{MAX_CATEGORIES, MAX_CLASSES, MAX_COLUMNS, MAX_ROWS, Subset, Training};
pub use validation::{Fold, Folds, cross_validate, nested_cross_validate, tune};

use crate::{Cancelled, ParamError, Progress, Rows};

/// A fitted rule from rows to classes.
pub trait Classifier: Sized + Send + Sync {
    /// The method's name in saved models and on the command line.
    const NAME: &'static str;

    /// The settings of training.
    type Params: Default + Clone + Send + Sync;

    /// Fits a classifier to `training`.
    fn train(training: &Training, params: &Self::Params) -> Result<Self, ClassifyError>;

    /// Refuses `training` if it is past the method's own limits, as [`train`](Self::train) does first.
    fn check_size(_training: &Training) -> Result<(), ParamError> {
        Ok(())
    }

    /// The number of columns that it was trained on.
    fn width(&self) -> usize;

    /// The number of classes.
    fn classes(&self) -> usize;

    /// For each of `rows`, each class's share of the vote, row after row. A row's shares sum to 1.
    fn probabilities(&self, rows: Rows) -> Result<Vec<f32>, ClassifyError>;

    /// Fits a classifier to rows of plain numbers.
    fn fit(rows: Rows, labels: &[u32], params: &Self::Params) -> Result<Self, ClassifyError> {
        Self::train(&Training::new(rows, labels)?, params)
    }

    /// The class of each of `rows`: the most probable, or the first of those that are.
    fn predict_all(&self, rows: Rows) -> Result<Vec<u32>, ClassifyError> {
        let mut classes = Vec::with_capacity(rows.len());
        // In blocks, since thousands of classes times a million rows would not fit in memory.
        for block in rows.blocks((1 << 22) / self.classes().max(1)) {
            classes.extend(self.probabilities(block)?.chunks(self.classes()).map(winner));
        }
        Ok(classes)
    }

    /// [`predict_all`](Self::predict_all), watched by `progress`.
    fn predict_all_with(&self, rows: Rows, progress: Progress) -> Result<Vec<u32>, ClassifyError> {
        in_steps(rows, progress, |block| self.predict_all(block))
    }

    /// [`probabilities`](Self::probabilities), watched by `progress`.
    fn probabilities_with(
        &self,
        rows: Rows,
        progress: Progress,
    ) -> Result<Vec<f32>, ClassifyError> {
        in_steps(rows, progress, |block| self.probabilities(block))
    }

    /// The class of one row.
    fn predict(&self, row: &[f64]) -> Result<u32, ClassifyError> {
        check_width(row.len(), self.width())?;
        Ok(self.predict_all(Rows::new(row, row.len()).or(Err(ClassifyError::Empty))?)?[0])
    }
}

fn in_steps<T>(
    rows: Rows,
    progress: Progress,
    answer: impl Fn(Rows) -> Result<Vec<T>, ClassifyError>,
) -> Result<Vec<T>, ClassifyError> {
    /// Enough rows to keep every thread busy.
    const STEP: usize = 1 << 14;
    let stage = progress.stage("predicting", rows.len())?;
    let mut answers = Vec::new();
    for block in rows.blocks(STEP) {
        answers.extend(answer(block)?);
        stage.advance(block.len())?;
    }
    Ok(answers)
}

/// Why a classifier could not be trained or used.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum ClassifyError {
    /// A setting, or the size of the data, is out of range.
    #[error(transparent)]
    Param(#[from] ParamError),
    /// The watcher stopped it.
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
    /// There is nothing to learn from.
    #[error("there are no rows to learn from")]
    Empty,
    /// Rows and labels differ in number.
    #[error("{rows} rows came with {labels} labels")]
    Labels {
        /// The number of rows.
        rows: usize,
        /// The number of labels.
        labels: usize,
    },
    /// Rows have another length than expected.
    #[error("a row has {found} values, but {expected} are needed")]
    Width {
        /// Their length.
        found: usize,
        /// The length needed.
        expected: usize,
    },
    /// A training value is infinite, or no category of its column.
    #[error("row {row}, column {column}: {value} cannot be learned from")]
    Value {
        /// Its row, from 0.
        row: usize,
        /// Its column, from 0.
        column: usize,
        /// The value.
        value: f64,
    },
    /// A deserialised classifier contradicts itself.
    #[error("the classifier's parts do not fit together")]
    Malformed,
}

/// Checks that rows of length `found` suit a classifier of width `expected`.
#[doc(hidden)]
pub fn check_width(found: usize, expected: usize) -> Result<(), ClassifyError> {
    if found == expected { Ok(()) } else { Err(ClassifyError::Width { found, expected }) }
}

/// The position of the first largest of `votes`.
#[inline]
pub fn winner<T: PartialOrd + Copy>(votes: &[T]) -> u32 {
    (1..votes.len()).fold(0, |best, class| if votes[class] > votes[best] { class } else { best })
        as u32
}
