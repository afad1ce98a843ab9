//! Training rows as points, and what the classifiers share in tuning themselves.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use vote_core::classify::{ClassifyError, Folds, Scaler, Scaling, Subset, Training};
use vote_core::{ParamError, Rows, Stream, check_range};

use super::distinct::Distinct;
use crate::MAX_TENSOR_ENTRIES;
use crate::vector::squared_distance;

/// The most rows that these classifiers train on. Their time grows with its square.
pub const MAX_ROWS: usize = 250_000;
/// The most coordinates, after categories are spread out, for kNN and tensor-metric. The paper's
/// classifiers keep full tensors and take [`MAX_DIMENSION`](crate::MAX_DIMENSION).
pub const MAX_COORDINATES: usize = 10_000;

pub(super) const SCALINGS: [Scaling; 3] = [Scaling::Standard, Scaling::Range, Scaling::Uniform];
/// The most voters that a point hears; see [`Voters::sampled`](crate::engine::general::Voters::sampled).
pub(super) const MAX_HEARD: usize = 384;

/// A [`Scaler`] whose points have at least the two coordinates that voting needs.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Space(pub(super) Scaler);

impl Space {
    pub(super) fn dimension(&self) -> usize {
        self.0.dimension().max(2)
    }

    pub(super) fn place(&self, rows: Rows) -> Result<Vec<f64>, ClassifyError> {
        let points = self.0.transform(rows)?;
        Ok(if self.0.dimension() == 1 {
            points.into_iter().flat_map(|x| [x, 0.0]).collect()
        } else {
            points
        })
    }

    /// `answer`'s shares of the vote for each of `rows`, scaled to sum to 1.
    pub(super) fn answer(
        &self,
        rows: Rows,
        answer: impl Fn(&[f64]) -> Vec<f64> + Sync,
    ) -> Result<Vec<f32>, ClassifyError> {
        let shares = |point: &[f64]| -> Vec<f32> {
            let votes = answer(point);
            let (total, classes) = (votes.iter().sum::<f64>(), votes.len() as f64);
            votes
                .into_iter()
                .map(|vote| if total > 0.0 { vote / total } else { 1.0 / classes } as f32)
                .collect()
        };
        let (kinds, shares) = self.answer_distinct(rows, shares)?;
        Ok(kinds.into_iter().flat_map(|kind| &shares[kind]).copied().collect())
    }

    /// The answer for each different point among `rows`, and which of those each row has.
    fn answer_distinct<T: Send>(
        &self,
        rows: Rows,
        answer: impl Fn(&[f64]) -> T + Sync,
    ) -> Result<(Vec<usize>, Vec<T>), ClassifyError> {
        let values = self.place(rows)?;
        let points = Rows::new(&values, self.dimension()).expect("whole points were made");
        let Distinct { firsts, kinds } = Distinct::of(points);
        Ok((kinds, firsts.into_par_iter().map(|first| answer(points.row(first))).collect()))
    }
}

/// Scaled training rows, with their labels.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Points {
    pub(super) space: Space,
    pub(super) values: Vec<f64>,
    pub(super) labels: Vec<u32>,
    pub(super) classes: usize,
}

impl Points {
    pub(super) fn new(training: &Training, scaler: Scaler) -> Result<Self, ClassifyError> {
        let space = Space(scaler);
        Ok(Self {
            values: space.place(training.rows())?,
            space,
            labels: training.labels().to_vec(),
            classes: training.classes(),
        })
    }

    /// Checks what a deserialised classifier will index by.
    pub(super) fn check(&self) -> Result<(), ClassifyError> {
        let sound = !self.labels.is_empty()
            && self.values.len() == self.labels.len() * self.space.dimension()
            && self.values.iter().all(|value| value.is_finite())
            && self.labels.iter().all(|&label| (label as usize) < self.classes);
        sound.then_some(()).ok_or(ClassifyError::Malformed)
    }

    pub(super) fn rows(&self) -> Rows<'_> {
        self.view(&self.values)
    }

    /// `values` as points of this space.
    pub(super) fn view<'a>(&self, values: &'a [f64]) -> Rows<'a> {
        Rows::new(values, self.space.dimension()).expect("whole points were made")
    }

    /// The positions of each class's points.
    pub(super) fn by_class(&self) -> Vec<Vec<usize>> {
        let mut members = vec![Vec::new(); self.classes];
        self.labels
            .iter()
            .enumerate()
            .for_each(|(point, &label)| members[label as usize].push(point));
        members
    }

    /// The median distance between different points, which sigmas are multiples of.
    pub(super) fn median_distance(&self) -> f64 {
        let rows = self.rows();
        let sample: Vec<&[f64]> = rows.iter().take(300).collect();
        let pairs = sample
            .iter()
            .enumerate()
            .flat_map(|(i, a)| sample[..i].iter().map(move |b| squared_distance(a, b)));
        let mut distances: Vec<f64> = pairs.filter(|&distance| distance > 0.0).collect();
        let middle = distances.len() / 2;
        if distances.is_empty() {
            1.0
        } else {
            distances.select_nth_unstable_by(middle, f64::total_cmp).1.sqrt()
        }
    }
}

/// Checks `training` against the limits of a classifier that keeps `entries(coordinates)` values a row.
pub(super) fn check_size(
    training: &Training,
    max_coordinates: usize,
    entries: fn(usize) -> usize,
) -> Result<(), ParamError> {
    let rows = training.rows().len();
    check_range("the number of rows", rows, 1..=MAX_ROWS)?;
    let coordinates = Space(Scaler::fit(training, Scaling::Range)).dimension();
    check_range("the number of coordinates", coordinates, 1..=max_coordinates)?;
    check_range("the number of rows this wide", rows, 1..=MAX_TENSOR_ENTRIES / entries(coordinates))
}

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
        mean.iter_mut()
            .zip(rows.row(row))
            .filter(|(_, value)| !value.is_nan())
            .for_each(|(sum, value)| *sum += value / rows.len() as f64);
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

/// `values` in single precision.
pub(super) fn single(values: &[f64]) -> Vec<f32> {
    values.iter().map(|&value| value as f32).collect()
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
        let scores: Vec<Vec<f64>> =
            (0..rounds).into_par_iter().map(score_fold).collect::<Result<_, ClassifyError>>()?;
        Ok((0..count)
            .map(|candidate| scores.iter().map(|scores| scores[candidate]).sum())
            .collect())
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
    let right = |candidate: usize| {
        kinds
            .iter()
            .zip(unseen.labels())
            .filter(|&(&kind, &label)| answers[kind][candidate] == label)
            .count() as f64
    };
    Ok((0..count).map(right).collect())
}
