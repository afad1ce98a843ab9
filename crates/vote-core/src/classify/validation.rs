//! Scoring on rows that training never saw.

use super::{Classifier, ClassifyError, Confusion, Subset, Training, winner};
use crate::{ParamError, Stream, check_range};

/// How rows are divided for cross-validation: at random, with each class or size of label spread evenly.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Folds {
    /// The number of folds.
    pub count: usize,
    /// Decides the shuffle.
    pub seed: u64,
}

/// One round of cross-validation.
pub struct Fold<'a, L = u32> {
    /// The rows to train on.
    pub known: Subset<'a, L>,
    /// The rows to score on.
    pub unseen: Subset<'a, L>,
}

impl Folds {
    /// The fold of each row. A class smaller than the number of folds is absent from some.
    pub fn assign(&self, labels: &[u32]) -> Result<Vec<usize>, ParamError> {
        self.deal(labels)
    }

    fn deal<L: Copy + Into<f64>>(&self, labels: &[L]) -> Result<Vec<usize>, ParamError> {
        if labels.len() < 2 {
            return Err(ParamError::new("the number of rows", labels.len(), "2 or more"));
        }
        check_range("the number of folds", self.count, 2..=labels.len())?;
        let mut order: Vec<usize> = (0..labels.len()).collect();
        Stream::new(self.seed, 0).shuffle(&mut order);
        order.sort_by(|&a, &b| labels[a].into().total_cmp(&labels[b].into()));
        let mut folds = vec![0; labels.len()];
        order.into_iter().enumerate().for_each(|(dealt, row)| folds[row] = dealt % self.count);
        Ok(folds)
    }

    /// The rounds, each copied only when it is reached.
    pub fn split<'a, L: Copy + Into<f64>>(
        &self,
        training: &Training<'a, L>,
    ) -> Result<impl Iterator<Item = Fold<'a, L>> + use<'a, L>, ParamError> {
        let (folds, training) = (self.deal(training.labels())?, *training);
        Ok((0..self.count).map(move |fold| {
            let (unseen, known): (Vec<_>, Vec<_>) =
                (0..folds.len()).partition(|&row| folds[row] == fold);
            Fold { known: training.subset(&known), unseen: training.subset(&unseen) }
        }))
    }
}

/// Answers each row with a classifier trained on the other folds. A method that tunes itself does so
/// inside each fold, so the result is nested.
pub fn cross_validate<C: Classifier>(
    training: &Training,
    params: &C::Params,
    folds: Folds,
) -> Result<Confusion, ClassifyError> {
    score_folds(training, folds, |known| C::train(known, params))
}

/// The position of the first of `candidates` that cross-validates best.
///
/// Its score flatters it, having been the reason for the choice. Report [`nested_cross_validate`].
pub fn tune<C: Classifier>(
    training: &Training,
    candidates: &[C::Params],
    folds: Folds,
) -> Result<usize, ClassifyError> {
    check_range("the number of candidates", candidates.len(), 1..=usize::MAX)?;
    let stage = training.progress().stage("tuning", candidates.len())?;
    let accuracy = |params| {
        let confusion =
            cross_validate::<C>(&training.with_progress(stage.nested()), params, folds)?;
        stage.advance(1)?;
        Ok(confusion.accuracy())
    };
    let accuracies: Vec<f64> =
        candidates.iter().map(accuracy).collect::<Result<_, ClassifyError>>()?;
    Ok(winner(&accuracies) as usize)
}

/// Cross-validates choosing among `candidates`: each fold's choice is made without its rows.
pub fn nested_cross_validate<C: Classifier>(
    training: &Training,
    candidates: &[C::Params],
    outer: Folds,
    inner: Folds,
) -> Result<Confusion, ClassifyError> {
    score_folds(training, outer, |known| {
        C::train(known, &candidates[tune::<C>(known, candidates, inner)?])
    })
}

fn score_folds<C: Classifier>(
    training: &Training,
    folds: Folds,
    train: impl Fn(&Training) -> Result<C, ClassifyError>,
) -> Result<Confusion, ClassifyError> {
    let mut confusion = Confusion::default();
    let rounds = folds.split(training)?;
    let stage = training.progress().stage(C::NAME, folds.count)?;
    for Fold { known, unseen } in rounds {
        let classifier = train(&known.training()?.with_progress(stage.nested()))?;
        let answers = classifier.predict_all_with(unseen.rows(), stage.nested())?;
        confusion.record(unseen.labels(), &answers);
        stage.advance(1)?;
    }
    Ok(confusion)
}
