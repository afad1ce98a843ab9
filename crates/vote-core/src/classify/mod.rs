//! What all classifiers share: the trait, training data, scaling, and honest ways to score them.
//!
//! Rows are `f64`, with NaN for a missing value. Classes are numbered from 0, and so are the
//! categories of a categorical column.

mod classifier;
mod confusion;
mod error;
mod majority;
mod scaler;
mod training;
mod validation;

pub use classifier::{Classifier, winner};
pub use confusion::Confusion;
pub use error::{ClassifyError, check_width};
pub use majority::Majority;
pub use scaler::{Scaler, Scaling};
pub use training::{MAX_CATEGORIES, MAX_CLASSES, MAX_COLUMNS, MAX_ROWS, Subset, Training};
pub use validation::{Fold, Folds, cross_validate, nested_cross_validate, tune};
