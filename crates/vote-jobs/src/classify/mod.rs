//! Learning one column of a table from the others, by any of the methods.

mod method;
mod model;
mod regression;
mod scores;
mod settings;
mod trainer;

pub use method::Method;
pub use model::{Model, Predictions, Test};
pub use regression::{Errors, RegressionTest, cross_validated_errors, mean_errors};
use scores::Scorer;
pub use scores::{ClassScores, Scores};
pub use settings::Settings;
use vote_core::classify::{Classifier, Fold, Folds, Majority};
pub use vote_core::classify::{Confusion, Training};
pub use vote_io::model::{
    Encoded, Examples, Feature, Finding, Goal, Labels, Remark, Respelling, Roles, Schema, Truth,
    Unseen,
};
pub use vote_trees::Explanation;

use crate::table::Table;
use crate::{Error, Progress, Rows};

/// The labelled rows of `table`, which must have two classes or more.
pub fn examples(table: &Table, roles: &Roles) -> Result<Examples, Error> {
    with_two_classes(Examples::new(table, roles)?, table)
}

/// The same, but every spelling is a category or label of its own.
pub fn examples_as_typed(table: &Table, roles: &Roles) -> Result<Examples, Error> {
    with_two_classes(Examples::as_typed(table, roles)?, table)
}

/// Either of those, with the label taken for what `goal` says.
pub fn examples_for(
    table: &Table,
    roles: &Roles,
    goal: Goal,
    as_typed: bool,
) -> Result<Examples, Error> {
    with_two_classes(Examples::read(table, roles, goal, as_typed)?, table)
}

fn with_two_classes(examples: Examples, table: &Table) -> Result<Examples, Error> {
    if let Schema { label, classes, .. } = examples.schema()
        && let [class] = &classes[..]
    {
        return Err(Error::OneClass { label: label.clone(), class: class.clone() }.at(table.path()));
    }
    Ok(examples)
}

/// Answers each row with a model trained on the other `folds`. All tuning is done within them.
/// Rows are ranked within each fold, since two models' votes need not be on one scale.
pub fn cross_validated_scores(
    training: &Training,
    settings: &Settings,
    folds: usize,
    progress: Progress,
) -> Result<Scores, Error> {
    let folds = Folds { count: folds, seed: settings.seed };
    score_folds(&training.with_progress(progress), settings.method.name(), folds, |known| {
        let model = Model::fit_with(known, settings)?;
        Ok(move |rows: Rows, progress: Progress| {
            Ok(model.probabilities(rows, progress)?.probabilities)
        })
    })
}

/// The floor that any method must beat: the same folds, answered with their largest class.
pub fn majority_scores(training: &Training, folds: usize, seed: u64) -> Result<Scores, Error> {
    score_folds(training, Majority::NAME, Folds { count: folds, seed }, |known| {
        let majority = Majority::train(known, &())?;
        Ok(move |rows: Rows, _: Progress| Ok(majority.probabilities(rows)?))
    })
}

/// `train` gives a model as the function that answers with its probabilities.
fn score_folds<Answer: Fn(Rows, Progress) -> Result<Vec<f32>, Error>>(
    training: &Training,
    name: &'static str,
    folds: Folds,
    train: impl Fn(&Training) -> Result<Answer, Error>,
) -> Result<Scores, Error> {
    let classes = training.classes();
    let mut scorer = Scorer::new(classes);
    let rounds = folds.split(training)?;
    let stage = training.progress().stage(name, folds.count)?;
    for Fold { known, unseen } in rounds {
        let answer = train(&known.training()?.with_progress(stage.nested()))?;
        scorer.add(unseen.rows(), unseen.labels(), classes, stage.nested(), answer)?;
        stage.advance(1)?;
    }
    Ok(scorer.finish())
}
