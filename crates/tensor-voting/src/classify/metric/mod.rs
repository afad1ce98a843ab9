//! tensor-metric: nearest neighbours, where each training point measures distance in its own way.
//!
//! A point's classmates vote for the directions in which the class extends from it: C is the sum of
//! w u u^T, the tangent side of the ball vote, scaled to trace N. The distance from the point to an
//! offset V is the root of V^T (C + rho I)^-1 V, so steps along the class are cheap.

mod subspace;

use std::num::NonZero;

use nalgebra::DMatrix;
use rayon::prelude::*;
use vote_core::classify::{Classifier, ClassifyError, Scaler, Scaling, Training, winner};
use vote_core::{ParamError, Progress, Rows, check_range};

use super::cached::Cached;
use super::distinct::Distinct;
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
/// A vote whose weight has a smaller root comes from beyond three sigmas.
const FAINT: f64 = 0.011;
/// How many points, the nearest by plain distance, are measured by their own metrics.
const SHORTLIST: NonZero<usize> = NonZero::new(200).unwrap();

/// Our own classifier, and the most accurate here that measures distance.
#[derive(Debug, Clone, PartialEq)]
pub struct TensorMetric {
    pub(super) points: Points,
    /// For each point and each kept direction of C: its eigenvalue, then its eigenvector. In a wide
    /// table the directions of a subspace come first, and the eigenvectors are in local coordinates.
    pub(super) axes: Vec<f32>,
    pub(super) class_sizes: Vec<usize>,
    pub(super) sigma: f64,
    pub(super) rho: f64,
    pub(super) k: usize,
    pub(super) arranged: Cached<Arranged>,
}

/// The training points, ready for questions.
pub(super) struct Arranged {
    search: Neighbours,
    /// In a wide table, their local coordinates.
    projected: Option<Vec<f64>>,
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

    /// A classifier whose points have not voted yet.
    fn placed(training: &Training, weights: &[f64]) -> Result<Self, ClassifyError> {
        let points =
            Points::new(training, Scaler::fit(training, Scaling::Standard).weighted(weights)?)?;
        let (count, size) = (points.labels.len(), points.space.dimension());
        let (mut axes, size) = match subspace::is_needed(count, size) {
            true => (subspace::principal_directions(points.rows()), subspace::LOCAL),
            false => (Vec::new(), size),
        };
        axes.resize(axes.len() + count * stride(size), 0.0);
        let (class_sizes, arranged) = (training.class_sizes(), Cached::default());
        Ok(Self { points, axes, class_sizes, sigma: 0.0, rho: 1.0, k: 1, arranged })
    }

    fn arranged(&self) -> Result<&Arranged, ClassifyError> {
        self.arranged.get_or_make(|| {
            self.points.check()?;
            let (count, size) = (self.points.labels.len(), self.points.space.dimension());
            let directions = subspace::RANK * size;
            let has_subspace = subspace::is_needed(count, size)
                && self.axes.len() == directions + count * stride(subspace::LOCAL);
            let has_all_axes = has_subspace || self.axes.len() == count * stride(size);
            let has_all_classes = self.class_sizes.len() == self.classes();
            if !has_all_axes || !has_all_classes || self.k > SHORTLIST.get() {
                return Err(ClassifyError::Malformed);
            }
            let rows = self.points.rows();
            let projected = has_subspace.then(|| subspace::project(rows, &self.axes[..directions]));
            Ok(Arranged { search: Neighbours::new(rows), projected })
        })
    }

    /// The points in the coordinates of their axes, and where the first axis starts.
    fn voting_points<'a>(&'a self, arranged: &'a Arranged) -> (Rows<'a>, usize) {
        let Some(projected) = &arranged.projected else { return (self.points.rows(), 0) };
        let rows = Rows::new(projected, subspace::LOCAL).expect("whole points were projected");
        (rows, subspace::RANK * self.points.space.dimension())
    }

    /// Gives each point its axes. `unit` is the distance that `sigma` is a multiple of.
    fn vote(&mut self, sigma: f64, unit: f64, progress: Progress) -> Result<(), ClassifyError> {
        let (rows, start) = self.voting_points(self.arranged()?);
        let (labels, reach) = (&self.points.labels, sigma * unit);
        // Two points' heights above the subspace are taken to be at right angles, as they nearly are.
        // So a voter is heard from its foot, and its height only adds to its distance.
        let mut feet = rows.values().to_vec();
        let height = |foot: &mut [f64]| match start {
            0 => 0.0,
            _ => std::mem::take(&mut foot[subspace::RANK]) / reach,
        };
        let heights: Vec<f64> = feet.chunks_mut(rows.width()).map(height).collect();
        let view = |values| Rows::new(values, rows.width()).expect("whole points were gathered");
        let members = self.points.by_class();
        let own: Vec<Vec<f64>> =
            members.iter().map(|own| view(&feet).gather(own.iter().copied())).collect();
        let voters: Vec<Voters> =
            own.iter().map(|own| Voters::sampled(view(own), MAX_HEARD)).collect();

        let Distinct { firsts, kinds } =
            Distinct::within_groups(self.points.rows(), |at| labels[at]);
        let stride = stride(rows.width());
        let mut axes = vec![0.0; firsts.len() * stride];
        let stage = progress.stage("voting", firsts.len())?;
        axes.par_chunks_mut(stride).zip(firsts).try_for_each(|(axes, point)| {
            let class = labels[point] as usize;
            let mut votes = Vec::with_capacity(MAX_HEARD * rows.width());
            let mut total = 0.0;
            voters[class].for_each_heard(rows.row(point), reach, |voter, direction, length, _| {
                let voter = members[class][voter];
                let whole = length + heights[voter].powi(2);
                let root_weight = (-0.5 * whole).exp();
                if root_weight > FAINT && kinds[voter] != kinds[point] {
                    total += root_weight * root_weight;
                    let scale = root_weight * (length / whole).sqrt();
                    votes.extend(direction.iter().map(|part| (scale * part) as f32));
                }
            });
            let votes = DMatrix::from_vec(rows.width(), votes.len() / rows.width(), votes);
            principal_axes(votes, (self.points.space.dimension() as f64 / total) as f32, axes);
            stage.advance(1)
        })?;
        for (own, kind) in self.axes[start..].chunks_mut(stride).zip(kinds) {
            own.copy_from_slice(&axes[kind * stride..][..stride]);
        }
        self.sigma = sigma;
        Ok(())
    }

    fn offsets(&self, arranged: &Arranged, query: &[f64]) -> Vec<Offset> {
        let (rows, start) = self.voting_points(arranged);
        let (directions, all_axes) = self.axes.split_at(start);
        let local = arranged.projected.as_ref().map(|_| subspace::project_one(query, directions));
        let (size, stride) = (query.len(), stride(rows.width()));
        let mut offset = vec![0.0; rows.width()];
        let offset_from = |(squared, point): (f32, u32)| {
            let own = rows.row(point as usize);
            let differences = local.as_deref().unwrap_or(query).iter().zip(own);
            offset.iter_mut().zip(differences).for_each(|(out, (a, b))| *out = (a - b) as f32);
            if let Some(local) = &local {
                let height = subspace::height_towards(local, own, squared.into());
                offset[subspace::RANK] = (height - own[subspace::RANK]) as f32;
            }
            let (mut values, mut along) = ([0.0; MAX_RANK], [0.0; MAX_RANK]);
            let axes = all_axes[point as usize * stride..][..stride].chunks_exact(offset.len() + 1);
            for ((value, along), axis) in values.iter_mut().zip(&mut along).zip(axes) {
                (*value, *along) = (axis[0], dot(&axis[1..], &offset).powi(2));
            }
            let [trace, covered] = [values, along].map(|parts| dot(&parts, &[1.0; MAX_RANK]));
            let squared = if local.is_some() { squared } else { dot(&offset, &offset) };
            let other = (
                (size as f32 - trace).max(0.0) / size.saturating_sub(MAX_RANK).max(1) as f32,
                (squared - covered).max(0.0),
            );
            Offset { class: self.points.labels[point as usize] as usize, values, along, other }
        };
        arranged.search.nearest(query, SHORTLIST).into_iter().map(offset_from).collect()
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
            let mut model = Self::placed(known, &weights)?;
            let unit = model.points.median_distance();
            for &sigma in &sigmas {
                model.vote(sigma, unit, known.progress())?;
                let arranged = model.arranged()?;
                scores.extend(count_right(&model.points.space, unseen, each, |point| {
                    let offsets = model.offsets(arranged, point);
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
        let mut model = Self::placed(&training, &weights)?;
        model.vote(sigmas[best / each], model.points.median_distance(), training.progress())?;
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
        let arranged = self.arranged()?;
        self.points.space.answer(rows, |point| {
            self.votes(&self.distances(&self.offsets(arranged, point), self.rho), self.k)
        })
    }
}

/// The values that each point's axes take up.
fn stride(coordinates: usize) -> usize {
    coordinates.min(MAX_RANK) * (coordinates + 1)
}

/// Writes the leading eigenvalues and eigenvectors of C, the sum of the outer products of the
/// columns of `votes` times `scale`; or of I, if there are none.
fn principal_axes(votes: DMatrix<f32>, scale: f32, axes: &mut [f32]) {
    let size = votes.nrows();
    if votes.is_empty() {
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
        axis[0] = value as f32 * scale;
        axis[1..].copy_from_slice(
            basis.as_ref().map_or_else(|| vector.clone(), |basis| basis * &vector).as_slice(),
        );
    }
}
