//! Learning one column of a table from the others, by any of the methods.

mod method;
mod model;
mod settings;

pub use method::Method;
pub use model::{Model, Predictions};
pub use settings::Settings;
pub use vote_core::classify::{Confusion, Training};
use vote_core::classify::{Folds, Majority};
pub use vote_io::model::{Encoded, Examples, Feature, Roles, Schema};

use crate::table::Table;
use crate::{Error, Progress};

/// The labelled rows of `table`, which must have two classes or more.
pub fn examples(table: &Table, roles: &Roles) -> Result<Examples, Error> {
    let examples = Examples::new(table, roles)?;
    if let Schema { label, classes, .. } = examples.schema()
        && let [class] = &classes[..]
    {
        return Err(Error::OneClass { label: label.clone(), class: class.clone() }.at(table.path()));
    }
    Ok(examples)
}

/// Answers each row with a model trained on the other `folds`. All tuning is done within them.
pub fn cross_validate(
    training: &Training,
    settings: &Settings,
    folds: usize,
    progress: Progress,
) -> Result<Confusion, Error> {
    let folds = Folds { count: folds, seed: settings.seed };
    Ok(settings.method.trainer().cross_validate(
        &training.with_progress(progress),
        settings,
        folds,
    )?)
}

/// The floor that any method must beat: the same folds, answered with their largest class.
pub fn cross_validate_majority(
    training: &Training,
    folds: usize,
    seed: u64,
) -> Result<Confusion, Error> {
    Ok(vote_core::classify::cross_validate::<Majority>(
        training,
        &(),
        Folds { count: folds, seed },
    )?)
}
