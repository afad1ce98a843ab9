//! tensor-metric: nearest neighbours, where each training point measures distance in its own way.
//!
//! A point's classmates vote for the directions in which the class extends from it: C is the sum of
//! w u u^T, the tangent side of the ball vote, scaled to trace N. The distance from the point to an
//! offset V is the root of V^T (C + rho I)^-1 V, so steps along the class are cheap.

use std::num::NonZero;

use nalgebra::DMatrix;
use rayon::prelude::*;
use vote_core::classify::{Classifier, ClassifyError, Scaler, Scaling, Training, winner};
use vote_core::{ParamError, Rows, check_range};

use super::points::{
    MAX_COORDINATES, MAX_HEARD, Points, Tuning, check_sigma, check_size, choices, count_right,
    settled,
};
use crate::engine::general::Voters;
use crate::engine::tensors::sorted_eigen;
use crate::neighbours::Neighbours;
use crate::vector::dot;

/// The most directions of C that are kept. The others share what is left of its trace.
const MAX_RANK: usize = 16;
/// How many points, the nearest by plain distance, are measured by their own metrics.
const SHORTLIST: NonZero<usize> = NonZero::new(200).unwrap();

/// Our own classifier, and the most accurate here that measures distance.
#[derive(Debug, Clone, PartialEq)]
pub struct TensorMetric {
    pub(super) points: Points,
    /// For each point and each kept direction of C: its eigenvalue, then its eigenvector.
    pub(super) axes: Vec<f32>,
    pub(super) class_sizes: Vec<usize>,
    pub(super) sigma: f64,
    pub(super) rho: f64,
    pub(super) k: usize,
}

/// The settings of [`TensorMetric`]; those that are `None` are tuned.
#[derive(Debug, Clone, Default)]
pub struct TensorMetricParams {
    /// The scale of voting.
    pub sigma: Option<f64>,
    /// How much of plain distance is mixed in.
    pub rho: Option<f64>,
    /// The class with the least mean of its `k` least distances wins.
    pub k: Option<usize>,
    /// How far each column is stretched, after it has been standardised.
    pub weights: Weights,
    /// Decides the folds of tuning.
    pub seed: u64,
}

/// A weight for each column. The published accuracies use the root of a forest's importances, which
/// this crate cannot grow: pass `Learned(vote_trees::column_weights)`, or train through `vote-jobs`.
#[derive(Debug, Clone, Default)]
pub enum Weights {
    /// All are 1.
    #[default]
    Equal,
    /// These.
    Given(Vec<f64>),
    /// Whatever this makes of the training rows. Unlike given weights, these cannot leak test rows
    /// into cross-validation.
    Learned(fn(&Training) -> Result<Vec<f64>, ClassifyError>),
}

/// How far a query is from one training point, along its directions.
struct Offset {
    class: usize,
    /// The eigenvalue of each kept direction, and the squared offset along it; 0 beyond the last.
    values: [f32; MAX_RANK],
    along: [f32; MAX_RANK],
    /// The same for all other directions together.
    other: (f32, f32),
}

impl TensorMetric {
    /// The scale of voting.
    pub fn sigma(&self) -> f64 {
        self.sigma
    }

    /// How much of plain distance is mixed in.
    pub fn rho(&self) -> f64 {
        self.rho
    }

    /// How many of a class's least distances are averaged.
    pub fn k(&self) -> usize {
        self.k
    }

    fn with(training: &Training, weights: &[f64], sigma: f64) -> Result<Self, ClassifyError> {
        let points =
            Points::new(training, Scaler::fit(training, Scaling::Standard).weighted(weights)?)?;
        let stride = stride(points.space.dimension());
        let reach = sigma * points.median_distance();
        let own: Vec<Vec<f64>> =
            points.by_class().into_iter().map(|members| points.rows().gather(members)).collect();
        let voters: Vec<Voters> =
            own.iter().map(|own| Voters::sampled(points.view(own), MAX_HEARD)).collect();
        let mut axes = vec![0.0; points.labels.len() * stride];
        let stage = training.progress().stage("voting", points.labels.len())?;
        axes.par_chunks_mut(stride).zip(&points.labels).enumerate().try_for_each(
            |(point, (axes, &class))| {
                let mut votes = Vec::with_capacity(MAX_HEARD * points.space.dimension());
                voters[class as usize].for_each_heard(
                    points.rows().row(point),
                    reach,
                    |_, direction, length, _| {
                        let root_weight = (-0.5 * length).exp();
                        votes.extend(direction.iter().map(|part| (root_weight * part) as f32));
                    },
                );
                let size = points.space.dimension();
                principal_axes(DMatrix::from_vec(size, votes.len() / size, votes), axes);
                stage.advance(1)
            },
        )?;
        Ok(Self { points, axes, class_sizes: training.class_sizes(), sigma, rho: 1.0, k: 1 })
    }

    fn offsets(&self, search: &Neighbours, query: &[f64]) -> Vec<Offset> {
        let (rows, stride) = (self.points.rows(), stride(self.points.space.dimension()));
        let (size, mut offset) = (query.len(), vec![0.0; query.len()]);
        let offset_from = |(_, point): (f32, u32)| {
            let differences = query.iter().zip(rows.row(point as usize));
            offset.iter_mut().zip(differences).for_each(|(out, (a, b))| *out = (a - b) as f32);
            let (mut values, mut along) = ([0.0; MAX_RANK], [0.0; MAX_RANK]);
            let axes = self.axes[point as usize * stride..][..stride].chunks_exact(size + 1);
            for ((value, along), axis) in values.iter_mut().zip(&mut along).zip(axes) {
                (*value, *along) = (axis[0], dot(&axis[1..], &offset).powi(2));
            }
            let [trace, covered] = [values, along].map(|parts| dot(&parts, &[1.0; MAX_RANK]));
            let other = (
                (size as f32 - trace).max(0.0) / size.saturating_sub(MAX_RANK).max(1) as f32,
                (dot(&offset, &offset) - covered).max(0.0),
            );
            Offset { class: self.points.labels[point as usize] as usize, values, along, other }
        };
        search.nearest(query, SHORTLIST).into_iter().map(offset_from).collect()
    }

    /// Each class's distances under `rho`, ascending; and the largest of all.
    fn distances(&self, offsets: &[Offset], rho: f64) -> (Vec<Vec<f64>>, f64) {
        let (mut by_class, mut largest) = (vec![Vec::new(); self.points.classes], 0.0);
        for Offset { class, values, along, other } in offsets {
            let within = dot(along, &values.map(|value| 1.0 / (value + rho as f32)));
            let distance = f64::from(within + other.1 / (other.0 + rho as f32)).sqrt();
            by_class[*class].push(distance);
            largest = distance.max(largest);
        }
        by_class
            .iter_mut()
            .for_each(|distances| distances.sort_unstable_by_key(|distance| distance.to_bits()));
        (by_class, largest)
    }

    /// Each class's vote, which falls steeply with the mean of its `k` least distances.
    fn votes(&self, (by_class, largest): &(Vec<Vec<f64>>, f64), k: usize) -> Vec<f64> {
        let mean = |(distances, &size): (&Vec<f64>, &usize)| {
            // Points off the shortlist are taken to be as far as its furthest.
            let k = k.min(size);
            let total: f64 = distances.iter().chain(std::iter::repeat(largest)).take(k).sum();
            if distances.is_empty() {
                f64::INFINITY
            } else {
                total / k as f64 + 1e-12 / distances.len() as f64
            }
        };
        let means: Vec<f64> = by_class.iter().zip(&self.class_sizes).map(mean).collect();
        let least = means.iter().copied().fold(f64::MAX, f64::min);
        means.into_iter().map(|mean| (least / mean).powi(8)).collect()
    }
}

impl Classifier for TensorMetric {
    const NAME: &'static str = "tensor-metric";
    type Params = TensorMetricParams;

    fn train(training: &Training, params: &TensorMetricParams) -> Result<Self, ClassifyError> {
        check_sigma(params.sigma)?;
        params.rho.map_or(Ok(()), |rho| check_range("rho", rho, 1e-6..=1e6))?;
        params.k.map_or(Ok(()), |k| check_range("k", k, 1..=SHORTLIST.get()))?;
        Self::check_size(training)?;
        let rows = settled(training, params.seed);
        let training = rows.training()?;
        let weights = match &params.weights {
            Weights::Equal => vec![1.0; training.rows().width()],
            Weights::Given(weights) => weights.clone(),
            Weights::Learned(learn) => learn(&training)?,
        };
        let (sigmas, rhos) = (choices(params.sigma, &[0.3, 1.0]), choices(params.rho, &[0.3, 2.0]));
        let ks = choices(params.k, &[3, 7, 1, 15, 31]);

        // Every fold votes afresh, and with many rows a few folds rank the settings as well as more.
        let folds = if training.rows().len() > 1000 { 3 } else { 5 };
        let tuning = Tuning { max_rows: 6000, answers: 2000, folds };
        let each = rhos.len() * ks.len();
        let totals = tuning.totals(&training, sigmas.len() * each, |known, unseen| {
            let mut scores = Vec::new();
            for &sigma in &sigmas {
                let model = Self::with(known, &weights, sigma)?;
                let search = Neighbours::new(model.points.rows());
                scores.extend(count_right(&model.points.space, unseen, each, |point| {
                    let offsets = model.offsets(&search, point);
                    let under = |&rho| {
                        let distances = model.distances(&offsets, rho);
                        ks.iter().map(|&k| winner(&model.votes(&distances, k))).collect::<Vec<_>>()
                    };
                    rhos.iter().flat_map(under).collect()
                })?);
            }
            Ok(scores)
        })?;
        let best = winner(&totals) as usize;
        let model = Self::with(&training, &weights, sigmas[best / each])?;
        Ok(Self { rho: rhos[best % each / ks.len()], k: ks[best % ks.len()], ..model })
    }

    fn check_size(training: &Training) -> Result<(), ParamError> {
        check_size(training, MAX_COORDINATES, stride)
    }

    fn width(&self) -> usize {
        self.points.space.0.width()
    }

    fn classes(&self) -> usize {
        self.points.classes
    }

    fn probabilities(&self, rows: Rows) -> Result<Vec<f32>, ClassifyError> {
        self.points.check()?;
        let has_all_axes =
            self.axes.len() == self.points.labels.len() * stride(self.points.space.dimension());
        let has_all_classes = self.class_sizes.len() == self.classes();
        if !has_all_axes || !has_all_classes || self.k > SHORTLIST.get() {
            return Err(ClassifyError::Malformed);
        }
        let search = Neighbours::new(self.points.rows());
        self.points.space.answer(rows, |point| {
            self.votes(&self.distances(&self.offsets(&search, point), self.rho), self.k)
        })
    }
}

/// The values that each point's axes take up.
fn stride(coordinates: usize) -> usize {
    coordinates.min(MAX_RANK) * (coordinates + 1)
}

/// Writes the leading eigenvalues and eigenvectors of C, the sum of the outer products of the
/// columns of `votes` scaled to trace N; or of I, if there are none.
fn principal_axes(votes: DMatrix<f32>, axes: &mut [f32]) {
    let (size, trace) = (votes.nrows(), votes.norm_squared());
    if trace == 0.0 {
        for (rank, axis) in axes.chunks_mut(size + 1).enumerate() {
            (axis[0], axis[1 + rank]) = (1.0, 1.0);
        }
        return;
    }
    let transposed = votes.transpose();
    // In a wide table, two rounds of subspace iteration find where the leading directions lie.
    let basis = (size > 2 * MAX_RANK).then(|| {
        let start = DMatrix::from_fn(size, MAX_RANK + 4, |axis, column| {
            votes[(axis, column % votes.ncols())]
        });
        (0..2).fold(start, |basis, _| (&votes * (&transposed * basis)).qr().q())
    });
    let within = basis.as_ref().map_or_else(|| transposed.clone(), |basis| &transposed * basis);
    let eigen = sorted_eigen((within.transpose() * &within).cast());
    for (axis, (value, vector)) in axes.chunks_mut(size + 1).zip(eigen) {
        let vector = DMatrix::from_vec(vector.len(), 1, vector).cast::<f32>();
        axis[0] = value as f32 * size as f32 / trace;
        axis[1..].copy_from_slice(
            basis.as_ref().map_or_else(|| vector.clone(), |basis| basis * &vector).as_slice(),
        );
    }
}
