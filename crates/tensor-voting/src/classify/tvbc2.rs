//! The paper's second classifier (section 3): a row belongs to the class that has a point both near
//! to it and heading towards it.

use vote_core::classify::{Classifier, ClassifyError, Scaling, Training, winner};
use vote_core::{ParamError, Rows};

use super::cached::Cached;
use super::points::{MAX_HEARD, Points, check_size};
use super::tuning::{SCALINGS, Tuning, check_sigma, choices, count_right, settled};
use crate::distinct::Distinct;
use crate::engine::{MAX_DIMENSION, VoterSet};
use crate::vector::{dot, squared_distance};

/// TVBC2, for any number of classes.
#[derive(Debug, Clone, PartialEq)]
pub struct Tvbc2 {
    pub(super) points: Points,
    pub(super) tangents: Vec<f32>,
    /// For each point, the span of its tangents' values.
    pub(super) spans: Vec<[u32; 2]>,
    pub(super) sigma: f64,
    pub(super) scaling: Scaling,
    pub(super) eq7_as_printed: bool,
    /// Each different point of each class, and how many copies there are of it.
    pub(super) distinct: Cached<Vec<(usize, usize)>>,
}

/// The settings of [`Tvbc2`]; those that are `None` are tuned.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Tvbc2Params {
    /// The scale of voting.
    pub sigma: Option<f64>,
    /// How columns are scaled.
    pub scaling: Option<Scaling>,
    /// Use the bare cosine, as Eq. 7 is printed. By default it is divided by the distance, which
    /// gives it the "proximity" that the text speaks of.
    pub eq7_as_printed: bool,
    /// Decides the folds of tuning.
    pub seed: u64,
}

impl Tvbc2 {
    /// The scale of voting.
    pub fn sigma(&self) -> f64 {
        self.sigma
    }

    /// How columns are scaled.
    pub fn scaling(&self) -> Scaling {
        self.scaling
    }

    /// Each class votes among itself, and each point keeps its tangents.
    fn with(
        training: &Training,
        scaling: Scaling,
        sigma: f64,
        eq7_as_printed: bool,
    ) -> Result<Self, ClassifyError> {
        let points = Points::scaled(training, scaling)?;
        let mut tangents = Vec::new();
        let mut spans = vec![[0; 2]; points.labels.len()];
        let reach = sigma * points.median_distance();
        let stage = training.progress().stage("voting", points.labels.len())?;
        for members in points.by_class() {
            let own = points.rows().gather(members.iter().copied());
            let own = points.view(&own);
            let distinct = Distinct::of(own);
            let receivers = distinct.gather(own);
            let voters = VoterSet::sampled(own, MAX_HEARD);
            let tensors = voters.cast(None, points.view(&receivers), reach, &stage)?;
            stage.advance(members.len() - tensors.len())?;
            let mut own_spans = Vec::new();
            for tensor in tensors.iter() {
                let start = tangents.len() as u32;
                tangents.extend(tensor.tangents().flatten());
                own_spans.push([start, tangents.len() as u32]);
            }
            for (point, kind) in members.into_iter().zip(distinct.kinds) {
                spans[point] = own_spans[kind as usize];
            }
        }
        let distinct = Cached::default();
        Ok(Self { points, tangents, spans, sigma, scaling, eq7_as_printed, distinct })
    }

    fn distinct(&self) -> Result<&[(usize, usize)], ClassifyError> {
        let find = || {
            self.points.check()?;
            if self.spans.len() != self.points.labels.len() {
                return Err(ClassifyError::Malformed);
            }
            let distinct = Distinct::within_groups(self.points.rows(), |at| self.points.labels[at]);
            let mut counted: Vec<_> = distinct.firsts.iter().map(|&at| (at as usize, 0)).collect();
            distinct.kinds.iter().for_each(|&kind| counted[kind as usize].1 += 1);
            Ok(counted)
        };
        self.distinct.get_or_make(find).map(Vec::as_slice)
    }

    /// Each class's similarity to `query`: the best of its points'.
    fn similarities(&self, distinct: &[(usize, usize)], query: &[f64]) -> Vec<f64> {
        let mut best = vec![0.0; self.points.classes];
        let mut twins = best.clone();
        let mut offset = vec![0.0; query.len()];
        let rows = self.points.rows();
        for &(at, copies) in distinct {
            let (point, class, [start, end]) =
                (rows.row(at), self.points.labels[at], self.spans[at]);
            let (squared, best) = (squared_distance(query, point), &mut best[class as usize]);
            // Eq. 7 is 0 / 0 for a training row equal to the query.
            if squared == 0.0 {
                twins[class as usize] += copies as f64;
            }
            let is_too_far = !self.eq7_as_printed && *best * *best * squared >= 1.0;
            if squared == 0.0 || is_too_far {
                continue;
            }
            offset.iter_mut().zip(query).zip(point).for_each(|((out, a), b)| *out = (a - b) as f32);
            let tangents = self.tangents.get(start as usize..end as usize).unwrap_or_default();
            let along = tangents.chunks(query.len()).map(|tangent| dot(tangent, &offset).abs());
            // A point that got no vote may be heading anywhere.
            let cosine =
                along.reduce(f32::max).map_or(1.0, |along| f64::from(along) / squared.sqrt());
            *best = best.max(if self.eq7_as_printed { cosine } else { cosine / squared.sqrt() });
        }
        // A class with nothing but copies of the query has no other way to speak.
        let is_mute = |class: usize| best[class] == 0.0 && twins[class] > 0.0;
        if (0..best.len()).any(is_mute) { twins } else { best }
    }
}

impl Classifier for Tvbc2 {
    const NAME: &'static str = "tvbc2";
    type Params = Tvbc2Params;

    fn train(training: &Training, params: &Tvbc2Params) -> Result<Self, ClassifyError> {
        check_sigma(params.sigma)?;
        Self::check_size(training)?;
        let rows = settled(training, params.seed);
        let training = rows.training()?;
        let sigmas = choices(params.sigma, &[0.4, 1.0, 0.15, 0.05]);
        let with_sigmas = |scaling| sigmas.iter().map(move |&sigma| (scaling, sigma));
        let candidates: Vec<(Scaling, f64)> =
            choices(params.scaling, &SCALINGS).into_iter().flat_map(with_sigmas).collect();

        let tuning = Tuning { max_rows: 3000, answers: 600, folds: 3 };
        let totals = tuning.totals(&training, candidates.len(), |known, unseen| {
            let score = |&(scaling, sigma)| {
                let model = Self::with(known, scaling, sigma, params.eq7_as_printed)?;
                let distinct = model.distinct()?;
                Ok(count_right(&model.points.space, unseen, 1, |point| {
                    vec![winner(&model.similarities(distinct, point))]
                })?[0])
            };
            candidates.iter().map(score).collect()
        })?;
        let (scaling, sigma) = candidates[winner(&totals) as usize];
        Self::with(&training, scaling, sigma, params.eq7_as_printed)
    }

    fn check_size(training: &Training) -> Result<(), ParamError> {
        check_size(training, MAX_DIMENSION, |coordinates| coordinates.pow(2))
    }

    fn width(&self) -> usize {
        self.points.space.0.width()
    }

    fn classes(&self) -> usize {
        self.points.classes
    }

    fn probabilities(&self, rows: Rows) -> Result<Vec<f32>, ClassifyError> {
        let distinct = self.distinct()?;
        self.points.space.answer(rows, |point| self.similarities(distinct, point))
    }
}
