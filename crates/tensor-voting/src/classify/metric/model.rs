//! The classifier: placing its points, tuning, and answering.

use std::num::NonZero;

use fearless_simd::{Simd, dispatch};
use vote_core::classify::{Classifier, ClassifyError, Scaler, Scaling, Subset, Training, winner};
use vote_core::{ParamError, Progress, Rows, check_range};

use super::axes::{self, MAX_RANK, needs_subspace, stride};
use super::distances::{Distances, Offset};
use super::kernel::wide_dot;
use super::subspace;
use crate::classify::cached::Cached;
use crate::classify::points::{MAX_COORDINATES, Points, check_size};
use crate::classify::tuning::{Tuning, check_sigma, choices, settled, tally_right};
use crate::neighbours::{Found, Neighbours};
use crate::parallel;
use crate::vector::{as_points, dot};

/// How many points, the nearest by plain distance, are measured by their own metrics.
const SHORTLIST: NonZero<usize> = NonZero::new(200).unwrap();

/// Our own classifier, and the most accurate here that measures distance.
#[derive(Debug, Clone, PartialEq)]
pub struct TensorMetric {
    pub(in crate::classify) points: Points,
    /// For each point and each kept direction of C: its eigenvalue, then its eigenvector. In a wide
    /// table the directions of a subspace come first, and the eigenvectors are in local coordinates.
    pub(in crate::classify) axes: Vec<f32>,
    pub(in crate::classify) class_sizes: Vec<usize>,
    pub(in crate::classify) sigma: f64,
    pub(in crate::classify) rho: f64,
    pub(in crate::classify) k: usize,
    pub(in crate::classify) arranged: Cached<Arranged>,
}

/// The training points, ready for questions.
pub(in crate::classify) struct Arranged {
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
        let (mut axes, size) = match needs_subspace(count, size) {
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
            let has_subspace = needs_subspace(count, size)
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
        let rows = as_points(projected, subspace::LOCAL);
        (rows, subspace::RANK * self.points.space.dimension())
    }

    /// Gives each point its axes. `unit` is the distance that `sigma` is a multiple of.
    fn vote(&mut self, sigma: f64, unit: f64, progress: Progress) -> Result<(), ClassifyError> {
        let (rows, start) = self.voting_points(self.arranged()?);
        let (axes, kinds) = axes::vote(&self.points, rows, start > 0, sigma * unit, progress)?;
        let stride = stride(rows.width());
        for (own, kind) in self.axes[start..].chunks_mut(stride).zip(kinds) {
            own.copy_from_slice(&axes[kind as usize * stride..][..stride]);
        }
        self.sigma = sigma;
        Ok(())
    }

    fn offsets(&self, arranged: &Arranged, query: &[f64], shortlist: &[Found]) -> Vec<Offset> {
        dispatch!(vote_core::simd::level(), simd => self.measure(simd, arranged, query, shortlist))
    }

    #[inline(always)]
    fn measure<S: Simd>(
        &self,
        simd: S,
        arranged: &Arranged,
        query: &[f64],
        shortlist: &[Found],
    ) -> Vec<Offset> {
        let (rows, start) = self.voting_points(arranged);
        let (directions, all_axes) = self.axes.split_at(start);
        let local = arranged.projected.as_ref().map(|_| subspace::project_one(query, directions));
        let (size, stride) = (query.len(), stride(rows.width()));
        let mut offset = vec![0.0; rows.width()];
        let mut offsets = Vec::with_capacity(shortlist.len());
        for &(squared, point) in shortlist {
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
                (*value, *along) = (axis[0], wide_dot(simd, &axis[1..], &offset).powi(2));
            }
            let [trace, covered] = [values, along].map(|parts| dot(&parts, &[1.0; MAX_RANK]));
            let squared = if local.is_some() { squared } else { wide_dot(simd, &offset, &offset) };
            let other = (
                (size as f32 - trace).max(0.0) / size.saturating_sub(MAX_RANK).max(1) as f32,
                (squared - covered).max(0.0),
            );
            let class = self.points.labels[point as usize] as usize;
            offsets.push(Offset { class, values, along, other });
        }
        offsets
    }

    /// How many of `unseen` are answered right under each sigma, rho and k, nested in that order.
    fn score_grid(
        mut self,
        unseen: &Subset,
        (sigmas, rhos, ks): (&[f64], &[f64], &[usize]),
        progress: Progress,
    ) -> Result<Vec<f64>, ClassifyError> {
        // Shortlists go by plain distance, so they serve every sigma.
        let search = &self.arranged()?.search;
        let (kinds, queries) = self.points.space.answer_distinct(unseen.rows(), |query| {
            (query.to_vec(), search.nearest(query, SHORTLIST))
        })?;
        // Shortlists with the same earliest point overlap, so in this order their axes stay in the cache.
        let mut order: Vec<usize> = (0..queries.len()).collect();
        order.sort_by_cached_key(|&at| queries[at].1.iter().map(|&(_, point)| point).min());

        let (mut scores, unit) = (Vec::new(), self.points.median_distance());
        for &sigma in sigmas {
            self.vote(sigma, unit, progress)?;
            let arranged = self.arranged()?;
            let mut answers = parallel::map(&order, |&at| {
                let (query, shortlist) = &queries[at];
                let offsets = self.offsets(arranged, query, shortlist);
                let under = |&rho| {
                    let distances = Distances::of(&offsets, &self.class_sizes, rho);
                    ks.iter().map(move |&k| winner(&distances.votes(k)))
                };
                (at, rhos.iter().flat_map(under).collect::<Vec<u32>>())
            });
            answers.sort_unstable_by_key(|&(at, _)| at);
            let answers: Vec<_> = answers.into_iter().map(|(_, answers)| answers).collect();
            scores.extend(tally_right(unseen, &kinds, &answers, rhos.len() * ks.len()));
        }
        Ok(scores)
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
        // Noisy classes gain from a k of up to about the root of the number of rows.
        let largest = training.rows().len().isqrt().max(31);
        let usual: Vec<usize> =
            [3, 7, 1, 15, 31, 63].into_iter().filter(|&k| k <= largest).collect();
        let ks = choices(params.k, &usual);

        // Every fold votes afresh, and with many rows a few folds rank the settings as well as more.
        let folds = if training.rows().len() > 1000 { 3 } else { 5 };
        let tuning = Tuning { max_rows: 6000, answers: 1500, folds };
        let each = rhos.len() * ks.len();
        let totals = tuning.totals(&training, sigmas.len() * each, |known, unseen| {
            Self::placed(known, &weights)?.score_grid(
                unseen,
                (&sigmas, &rhos, &ks),
                known.progress(),
            )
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
            let offsets = self.offsets(arranged, point, &arranged.search.nearest(point, SHORTLIST));
            Distances::of(&offsets, &self.class_sizes, self.rho).votes(self.k)
        })
    }
}
