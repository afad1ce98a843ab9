use crate::{Cancelled, ParamError};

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
    /// Classes were asked of what has measurements for labels.
    #[error("the label is a measurement, so there are no classes")]
    NoClasses,
    /// A deserialised classifier contradicts itself.
    #[error("the classifier's parts do not fit together")]
    Malformed,
}

/// Checks that rows of length `found` suit a classifier of width `expected`.
#[doc(hidden)]
pub fn check_width(found: usize, expected: usize) -> Result<(), ClassifyError> {
    if found == expected { Ok(()) } else { Err(ClassifyError::Width { found, expected }) }
}
