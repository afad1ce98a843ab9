use std::num::NonZero;

use vote_core::classify::{Classifier, ClassifyError, Scaling, Training, winner};
use vote_core::{ParamError, Rows, check_range};

use super::cached::Cached;
use super::points::{MAX_COORDINATES, Points, check_size};
use super::tuning::{SCALINGS, Tuning, choices, count_right, settled};
use crate::neighbours::{Found, Neighbours};

/// k nearest neighbours: the nearest training rows vote.
#[derive(Debug, Clone, PartialEq)]
pub struct Knn {
    pub(super) points: Points,
    pub(super) k: NonZero<usize>,
    pub(super) scaling: Scaling,
    pub(super) search: Cached<Neighbours>,
}

/// The settings of [`Knn`]; those that are `None` are tuned.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct KnnParams {
    /// How many neighbours vote.
    pub k: Option<usize>,
    /// How columns are scaled.
    pub scaling: Option<Scaling>,
    /// Decides the folds of tuning, and ties.
    pub seed: u64,
}

impl Knn {
    /// How many neighbours vote.
    pub fn k(&self) -> usize {
        self.k.get()
    }

    /// How columns are scaled.
    pub fn scaling(&self) -> Scaling {
        self.scaling
    }
}

impl Classifier for Knn {
    const NAME: &'static str = "knn";
    type Params = KnnParams;

    fn train(training: &Training, params: &KnnParams) -> Result<Self, ClassifyError> {
        params.k.map_or(Ok(()), |k| check_range("k", k, 1..=100_000))?;
        Self::check_size(training)?;
        let rows = settled(training, params.seed);
        let training = rows.training()?;
        let scalings = choices(params.scaling, &SCALINGS);
        let ks: Vec<_> =
            choices(params.k, &[1, 3, 5, 7, 15, 31]).into_iter().filter_map(NonZero::new).collect();

        let tuning = Tuning { max_rows: 20_000, answers: 4000, folds: 5 };
        let totals = tuning.totals(&training, scalings.len() * ks.len(), |known, unseen| {
            let mut scores = Vec::new();
            let stage = known.progress().stage("scoring", scalings.len())?;
            for &scaling in &scalings {
                let points = Points::scaled(known, scaling)?;
                let search = Neighbours::new(points.rows());
                scores.extend(count_right(&points.space, unseen, ks.len(), |point| {
                    let nearest = search.nearest(point, ks[ks.len() - 1]);
                    let first = |k: &NonZero<usize>| &nearest[..k.get().min(nearest.len())];
                    ks.iter().map(|k| winner(&votes(&points, first(k)))).collect()
                })?);
                stage.advance(1)?;
            }
            Ok(scores)
        })?;
        let best = winner(&totals) as usize;
        let scaling = scalings[best / ks.len()];
        let points = Points::scaled(&training, scaling)?;
        Ok(Self { points, k: ks[best % ks.len()], scaling, search: Cached::default() })
    }

    fn check_size(training: &Training) -> Result<(), ParamError> {
        check_size(training, MAX_COORDINATES, |coordinates| coordinates)
    }

    fn width(&self) -> usize {
        self.points.space.0.width()
    }

    fn classes(&self) -> usize {
        self.points.classes
    }

    fn probabilities(&self, rows: Rows) -> Result<Vec<f32>, ClassifyError> {
        let arrange = || self.points.check().map(|()| Neighbours::new(self.points.rows()));
        let search = self.search.get_or_make(arrange)?;
        self.points.space.answer(rows, |point| votes(&self.points, &search.nearest(point, self.k)))
    }
}

/// A vote from each neighbour, the nearer a shade larger so that they break ties.
fn votes(points: &Points, nearest: &[Found]) -> Vec<f64> {
    let mut votes = vec![0.0; points.classes];
    for (place, &(_, point)) in (1..).zip(nearest) {
        votes[points.labels[point as usize] as usize] += 1.0 + 1e-3 / f64::from(place);
    }
    votes
}
