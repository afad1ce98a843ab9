//! Training rows as points.

use std::iter::repeat;

use serde::{Deserialize, Serialize};
use vote_core::classify::{ClassifyError, Scaler, Scaling, Training};
use vote_core::quantile::median;
use vote_core::{ParamError, Rows, check_range};

use crate::distinct::Distinct;
use crate::engine::MAX_TENSOR_ENTRIES;
use crate::parallel;
use crate::vector::{as_points, squared_distance};

/// The most rows that these classifiers train on. Their time grows with its square.
pub const MAX_ROWS: usize = 250_000;
/// The most coordinates, after categories are spread out, for kNN and tensor-metric. The paper's
/// classifiers keep full tensors and take [`MAX_DIMENSION`](crate::MAX_DIMENSION).
pub const MAX_COORDINATES: usize = 10_000;

/// The most voters that a point hears; see [`sampled`](crate::engine::VoterSet::sampled).
pub(super) const MAX_HEARD: usize = 384;
/// The points whose distances give the median.
const MEASURED: usize = 300;

/// A [`Scaler`] whose points have at least the two coordinates that voting needs.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Space(pub(super) Scaler);

impl Space {
    pub(super) fn dimension(&self) -> usize {
        self.0.dimension().max(2)
    }

    pub(super) fn place(&self, rows: Rows) -> Result<Vec<f64>, ClassifyError> {
        let points = self.0.transform(rows)?;
        let is_line = self.0.dimension() == 1;
        Ok(if is_line { points.into_iter().flat_map(|x| [x, 0.0]).collect() } else { points })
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
            let share = |vote: f64| if total > 0.0 { vote / total } else { 1.0 / classes } as f32;
            votes.into_iter().map(share).collect()
        };
        let (kinds, shares) = self.answer_distinct(rows, shares)?;
        Ok(kinds.into_iter().flat_map(|kind| &shares[kind as usize]).copied().collect())
    }

    /// The answer for each different point among `rows`, and which of those each row has.
    pub(super) fn answer_distinct<T: Send>(
        &self,
        rows: Rows,
        answer: impl Fn(&[f64]) -> T + Sync,
    ) -> Result<(Vec<u32>, Vec<T>), ClassifyError> {
        let values = self.place(rows)?;
        let points = as_points(&values, self.dimension());
        let Distinct { firsts, kinds } = Distinct::of(points);
        Ok((kinds, parallel::map(firsts, |first| answer(points.row(first as usize)))))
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
        let (values, labels) = (space.place(training.rows())?, training.labels().to_vec());
        Ok(Self { space, values, labels, classes: training.classes() })
    }

    pub(super) fn scaled(training: &Training, scaling: Scaling) -> Result<Self, ClassifyError> {
        Self::new(training, Scaler::fit(training, scaling))
    }

    /// Checks what a deserialised classifier will index by.
    pub(super) fn check(&self) -> Result<(), ClassifyError> {
        let sound = !self.labels.is_empty()
            && self.values.len() == self.labels.len() * self.space.dimension()
            && self.values.iter().all(|value| value.is_finite())
            && self.labels.iter().all(|&label| (label as usize) < self.classes);
        if sound { Ok(()) } else { Err(ClassifyError::Malformed) }
    }

    pub(super) fn rows(&self) -> Rows<'_> {
        self.view(&self.values)
    }

    /// `values` as points of this space.
    pub(super) fn view<'a>(&self, values: &'a [f64]) -> Rows<'a> {
        as_points(values, self.space.dimension())
    }

    /// The positions of each class's points.
    pub(super) fn by_class(&self) -> Vec<Vec<usize>> {
        let mut members = vec![Vec::new(); self.classes];
        (0..).zip(&self.labels).for_each(|(point, &label)| members[label as usize].push(point));
        members
    }

    /// The median distance between different points, which sigmas are multiples of.
    pub(super) fn median_distance(&self) -> f64 {
        let rows = self.rows();
        let sample: Vec<&[f64]> = rows.iter().take(MEASURED).collect();
        let to_earlier = |i: usize| sample[..i].iter().zip(repeat(sample[i]));
        let pairs = (0..sample.len()).flat_map(to_earlier).map(|(b, a)| squared_distance(a, b));
        median(&mut pairs.filter(|&squared| squared > 0.0).collect::<Vec<_>>())
            .map_or(1.0, f64::sqrt)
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

/// `values` in single precision.
pub(super) fn single(values: &[f64]) -> Vec<f32> {
    values.iter().map(|&value| value as f32).collect()
}
