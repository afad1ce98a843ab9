//! Predicting a measurement, and how well that is done.

use serde::{Deserialize, Serialize};
use vote_core::classify::{Fold, Folds, Training};
use vote_io::model::Encoded;
use vote_trees::{ForestParams, Regressor, TreeParams};

use super::{Method, Model, Settings};
use crate::table::{Table, TableProblem};
use crate::{Error, Progress, Rows};

/// How far answers are from the true measurements.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Errors {
    /// The rows that were scored.
    pub rows: usize,
    /// The share of the labels' variance that is explained; `None` if they have none.
    pub r2: Option<f64>,
    /// The root of the mean squared error.
    pub rmse: f64,
    /// The mean absolute error.
    pub mae: f64,
}

/// How a model that regresses did on a labelled table.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct RegressionTest {
    /// Of its answers.
    pub errors: Errors,
    /// Of always guessing the mean of training.
    pub of_mean: Errors,
    /// The lines of the rows left out for having no label.
    pub unlabelled_lines: Vec<usize>,
    /// The table, as the model read it.
    pub encoded: Encoded,
}

impl Model {
    /// The measurement for each of `rows`, if the model regresses.
    pub fn estimate(&self, rows: Rows, progress: Progress) -> Result<Vec<f64>, Error> {
        const ROWS_AT_ONCE: usize = 1 << 14;
        let (regressor, stage) = (self.regressor()?, progress.stage("predicting", rows.len())?);
        let mut answers = Vec::with_capacity(rows.len());
        for block in rows.blocks(ROWS_AT_ONCE) {
            answers.extend(regressor.predict_all(block)?);
            stage.advance(block.len())?;
        }
        Ok(answers)
    }

    /// For each of its `estimates`, bounds that hold about the `share` of new values.
    pub fn intervals(&self, estimates: &[f64], share: f64) -> Result<Vec<[f64; 2]>, Error> {
        let what =
            "intervals come from the rows that a forest's trees left out, and this model has none";
        self.regressor()?.intervals(estimates, share)?.ok_or(Error::Unable { what })
    }

    /// Scores its estimates for `table` against the column `label`, or else the label of training.
    pub fn test_regression(
        &self,
        table: &Table,
        label: Option<&str>,
        progress: Progress,
    ) -> Result<RegressionTest, Error> {
        let mean = self.regressor()?.mean();
        let (truth, encoded) =
            (self.schema().measurements(table, label)?, self.schema().encode(table)?);
        let answers = self.estimate(encoded.rows(), progress)?;
        let (kept, unlabelled): (Vec<usize>, Vec<usize>) =
            (0..table.rows()).partition(|&row| !truth[row].is_nan());
        if kept.is_empty() {
            let name = label.unwrap_or(&self.schema().label).to_owned();
            return Err(TableProblem::Column { name, why: "holds no measurements".into() }
                .at(table.path())
                .into());
        }
        Ok(RegressionTest {
            errors: Errors::of(kept.iter().map(|&row| [answers[row], truth[row]]).collect()),
            of_mean: Errors::of(kept.iter().map(|&row| [mean, truth[row]]).collect()),
            unlabelled_lines: unlabelled.into_iter().map(|row| table.line(row)).collect(),
            encoded,
        })
    }
}

pub(super) fn fit(training: &Training<f64>, settings: &Settings) -> Result<Regressor, Error> {
    /// In a small table, a pool of this share of the rows is still split.
    const SMALL_POOL: usize = 20;
    let usual = ForestParams::for_regression().tree;
    let min_pool = match settings.min_pool == Settings::default().min_pool {
        true => (training.rows().len() / SMALL_POOL).clamp(settings.min_pool, usual.min_pool),
        false => settings.min_pool,
    };
    let tree = TreeParams { min_pool, ..settings.tree(usual) };
    Ok(match settings.method {
        Method::Forest => {
            Regressor::forest(training, &ForestParams { trees: settings.trees, tree })?
        }
        Method::Tree => Regressor::tree(training, &settings.tree(TreeParams::default()))?,
        other => return Err(Error::OnlyClassifies { method: other.name() }),
    })
}

/// Answers each row with a model trained on the other `folds`.
pub fn cross_validated_errors(
    training: &Training<f64>,
    settings: &Settings,
    folds: usize,
    progress: Progress,
) -> Result<Errors, Error> {
    let stage = progress.stage(settings.method.name(), folds)?;
    errors_in_folds(training, Folds { count: folds, seed: settings.seed }, |known, unseen| {
        let answers = fit(&known.with_progress(stage.nested()), settings)?.predict_all(unseen)?;
        stage.advance(1)?;
        Ok(answers)
    })
}

/// The floor that any method must beat: the same folds, answered with the mean of the others.
pub fn mean_errors(training: &Training<f64>, folds: usize, seed: u64) -> Result<Errors, Error> {
    errors_in_folds(training, Folds { count: folds, seed }, |known, unseen| {
        Ok(vec![known.labels().iter().sum::<f64>() / known.labels().len() as f64; unseen.len()])
    })
}

fn errors_in_folds(
    training: &Training<f64>,
    folds: Folds,
    answer: impl Fn(&Training<f64>, Rows) -> Result<Vec<f64>, Error>,
) -> Result<Errors, Error> {
    let mut pairs = Vec::new();
    for Fold { known, unseen } in folds.split(training)? {
        let answers = answer(&known.training()?, unseen.rows())?;
        pairs.extend(
            answers.into_iter().zip(unseen.labels()).map(|(answer, &truth)| [answer, truth]),
        );
    }
    Ok(Errors::of(pairs))
}

impl Errors {
    /// Of each row's answer and its truth.
    fn of(pairs: Vec<[f64; 2]>) -> Self {
        let mean_of = |term: &dyn Fn([f64; 2]) -> f64| {
            pairs.iter().copied().map(term).sum::<f64>() / pairs.len() as f64
        };
        let mean = mean_of(&|[_, truth]| truth);
        let variance = mean_of(&|[_, truth]| (truth - mean).powi(2));
        let squared = mean_of(&|[answer, truth]| (answer - truth).powi(2));
        Self {
            rows: pairs.len(),
            r2: (variance > 0.0).then(|| 1.0 - squared / variance),
            rmse: squared.sqrt(),
            mae: mean_of(&|[answer, truth]| (answer - truth).abs()),
        }
    }
}
