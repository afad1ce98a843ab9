//! What the classifiers share in tuning themselves.

use vote_core::classify::{ClassifyError, Folds, Scaling, Subset, Training};
use vote_core::{ParamError, Stream, check_range};

use super::points::Space;
use crate::parallel;
use crate::vector::squared_distance;

pub(super) const SCALINGS: [Scaling; 3] = [Scaling::Standard, Scaling::Range, Scaling::Uniform];

/// The rows in an order that looks random, but depends only on their values and `seed`. So the order
/// that they came in changes no result, and any first few are a fair sample.
pub(super) fn settled_order(training: &Training, seed: u64) -> Vec<usize> {
    let (rows, labels) = (training.rows(), training.labels());
    let mut order: Vec<usize> = (0..rows.len()).collect();
    let bits = |row| rows.row(row).iter().map(|value| value.to_bits());
    order.sort_by(|&a, &b| labels[a].cmp(&labels[b]).then_with(|| bits(a).cmp(bits(b))));
    // Then by distance from the mean, which a rotation or a shift of the rows leaves as it is.
    let mut mean = vec![0.0; rows.width()];
    for &row in &order {
        let known = mean.iter_mut().zip(rows.row(row)).filter(|(_, value)| !value.is_nan());
        known.for_each(|(sum, value)| *sum += value / rows.len() as f64);
    }
    order.sort_by_cached_key(|&row| {
        (labels[row], squared_distance(rows.row(row), &mean).abs().to_bits())
    });
    Stream::new(seed, 1).shuffle(&mut order);
    order
}

pub(super) fn settled<'a>(training: &Training<'a>, seed: u64) -> Subset<'a> {
    training.subset(&settled_order(training, seed))
}

/// The values of a setting to try: the one given, or else `usual`.
pub(super) fn choices<T: Copy>(given: Option<T>, usual: &[T]) -> Vec<T> {
    given.map_or_else(|| usual.to_vec(), |value| vec![value])
}

pub(super) fn check_sigma(sigma: Option<f64>) -> Result<(), ParamError> {
    sigma.map_or(Ok(()), |sigma| check_range("sigma", sigma, 1e-6..=1e6))
}

/// Cross-validation within the training rows.
pub(super) struct Tuning {
    /// The most rows that take part.
    pub(super) max_rows: usize,
    /// Folds are run until this many rows have been answered.
    pub(super) answers: usize,
    pub(super) folds: usize,
}

impl Tuning {
    /// The total score of each of `count` candidates. `score` gives all of theirs on one fold.
    pub(super) fn totals(
        &self,
        training: &Training,
        count: usize,
        score: impl Fn(&Training, &Subset) -> Result<Vec<f64>, ClassifyError> + Sync,
    ) -> Result<Vec<f64>, ClassifyError> {
        let rows = training.rows().len().min(self.max_rows);
        if count == 1 || rows < self.folds {
            return Ok(vec![0.0; count]);
        }
        let folds = Folds { count: self.folds, seed: 0 }.assign(&training.labels()[..rows])?;
        let rounds = (self.answers * self.folds).div_ceil(rows).min(self.folds);
        let stage = training.progress().stage("tuning", rounds)?;
        let score_fold = |fold: usize| {
            let (unseen, known): (Vec<_>, Vec<_>) = (0..rows).partition(|&row| folds[row] == fold);
            let known = training.subset(&known);
            let scores =
                score(&known.training()?.with_progress(stage.nested()), &training.subset(&unseen))?;
            stage.advance(1)?;
            Ok(scores)
        };
        let scores = parallel::try_map::<_, _, ClassifyError>(0..rounds, score_fold)?;
        Ok((0..count).map(|candidate| scores.iter().map(|own| own[candidate]).sum()).collect())
    }
}

/// How many of `unseen` each of `count` candidates gets right. `answers` gives all of theirs for a point.
pub(super) fn count_right(
    space: &Space,
    unseen: &Subset,
    count: usize,
    answers: impl Fn(&[f64]) -> Vec<u32> + Sync + Send,
) -> Result<Vec<f64>, ClassifyError> {
    let (kinds, answers) = space.answer_distinct(unseen.rows(), answers)?;
    Ok(tally_right(unseen, &kinds, &answers, count))
}

/// The same, from the `answers` for each different point, and which of those each row has.
pub(super) fn tally_right(
    unseen: &Subset,
    kinds: &[u32],
    answers: &[Vec<u32>],
    count: usize,
) -> Vec<f64> {
    let right = |candidate: usize| {
        let rows = kinds.iter().zip(unseen.labels());
        rows.filter(|&(&kind, &label)| answers[kind as usize][candidate] == label).count() as f64
    };
    (0..count).map(right).collect()
}
