//! Growing a regressor. One forest pulls its answers towards the mean, and misses small effects beside
//! large ones, so a second is grown on its errors (Breiman's iterated bagging, 2001). A third gains nothing.

use rayon::prelude::*;
use vote_core::classify::{ClassifyError, Training};
use vote_core::quantile::quantile;

use super::super::bootstrap::Sampler;
use super::super::criterion::ByVariance;
use super::super::growing::{Grower, Plan};
use super::super::node::Grown;
use super::super::out_of_bag::OutOfBag;
use super::super::shrinkage::STRENGTHS;
use super::super::{ClassWeights, TreeParams};
use super::intervals::Residuals;
use super::{Regressor, Summary};

/// The second round must save this share of the loss that is left.
const LEAST_SAVING: f64 = 0.005;
/// A round's answers are stretched by between these. Out of bag, a few rows always ask for less.
const GAINS: [f64; 2] = [0.8, 3.0];
/// An error counts less than by its square beyond so many times this quantile of them (Cauchy's loss).
/// Otherwise one wild label would decide the shrinkage and the gains.
const WILD: f64 = 3.0;
const USUAL: f64 = 0.75;
/// Labels are divided by their range, so no error is wild beside this.
const WHOLE_SCALE: f64 = 1.0;
/// A gain is held at 1 as firmly as by so many rows.
const STEADYING_ROWS: f64 = 10.0;
/// The offset is rounded to one of so many parts of the scale, which an `f32` holds with bits to spare.
const OFFSET_STEPS: f64 = (1 << 20) as f64;

pub(super) fn train(
    training: &Training<f64>,
    params: &TreeParams,
    plan: Plan,
) -> Result<Regressor, ClassifyError> {
    let (labels, no_classes) = (training.labels(), vec![0; training.labels().len()]);
    let sampler = Sampler::new(&no_classes, 1, training.weights(), &ClassWeights::Equal)?;
    let weights = Vec::from_iter((0..labels.len()).map(|row| sampler.weight(row)));
    // Errors are mostly noise, so fewer and coarser trees do as well on them.
    let coarser = TreeParams { min_pool: params.min_pool.saturating_mul(2), ..params.clone() };
    let mut grower = Grower::new(training, params, sampler, |a, b| (a - b) * (a - b))?;
    let summary = Summary::of(labels, &weights);
    let errors = labels.iter().map(|label| (label - summary.offset) / summary.scale).collect();
    let mut fit = Fit { errors, weights: &weights, rounds: Vec::new(), wild: WHOLE_SCALE };

    let (first, importances) = fit.grow(&grower, plan)?;
    // The errors of rows that no tree left out are not known.
    let are_known = first.answers.len() == weights.iter().filter(|&&weight| weight > 0.0).count();
    let trees = first.trees.len();
    fit.push(first);
    if are_known {
        grower.data.params = &coarser;
        let (second, _) = fit.grow(&grower, Plan::Bagged(trees.div_ceil(2)))?;
        if second.saving >= LEAST_SAVING {
            fit.push(second);
        }
    }

    let answered = fit.rounds[0].answers.iter().map(|&(row, _)| {
        let answer = summary.within_range(labels[row] - summary.scale * fit.errors[row]);
        ([answer, labels[row]], weights[row])
    });
    let (answered, weights): (Vec<[f64; 2]>, Vec<f64>) = answered.unzip();
    let squares = |error: &dyn Fn([f64; 2]) -> f64| -> f64 {
        answered.iter().zip(&weights).map(|(&row, weight)| weight * error(row).powi(2)).sum()
    };
    let unexplained =
        squares(&|[answer, label]| label - answer) / squares(&|[_, label]| label - summary.mean);
    let summary = Summary {
        first_round: trees,
        importances,
        out_of_bag_r2: unexplained.is_finite().then_some(1.0 - unexplained),
        residuals: Residuals::of(answered),
        ..summary
    };
    let trees = fit.rounds.into_iter().flat_map(Round::into_trees).collect();
    Ok(Regressor { rankings: grower.data.rankings, trees, summary })
}

impl Summary {
    /// The offset and the scale are round numbers in binary, so that a tree gives back simple labels exactly.
    fn of(labels: &[f64], weights: &[f64]) -> Self {
        let counted = || labels.iter().zip(weights).filter(|(_, weight)| **weight > 0.0);
        let mean = counted().map(|(label, weight)| label * weight).sum::<f64>()
            / weights.iter().sum::<f64>();
        let range = counted().fold([f64::MAX, f64::MIN], |[low, high], (&label, _)| {
            [low.min(label), high.max(label)]
        });
        let scale =
            if range[1] > range[0] { (range[1] - range[0]).log2().ceil().exp2() } else { 1.0 };
        let step = scale / OFFSET_STEPS;
        // Gains stretch answers about the offset, so a wild label must not move it.
        let median = quantile(&mut Vec::from_iter(counted().map(|(&label, _)| label)), 0.5);
        let (importances, residuals) = Default::default();
        let offset = (median.unwrap_or(mean) / step).round() * step;
        Self {
            first_round: 0,
            offset,
            scale,
            range,
            mean,
            importances,
            out_of_bag_r2: None,
            residuals,
        }
    }
}

/// The rounds so far.
struct Fit<'a> {
    /// What they leave of each label, out of bag.
    errors: Vec<f64>,
    weights: &'a [f64],
    rounds: Vec<Round>,
    /// The error from which on the loss levels off.
    wild: f64,
}

struct Round {
    trees: Vec<Grown>,
    /// Out of bag, for each row that has one.
    answers: Vec<(usize, f64)>,
    /// What its answers are multiplied by.
    gain: f64,
    /// The share of the loss before it that it saves.
    saving: f64,
}

impl Fit<'_> {
    /// A round on the errors so far, and the importances of the columns in it.
    fn grow(&mut self, grower: &Grower, plan: Plan) -> Result<(Round, Vec<f64>), ClassifyError> {
        let targets = Vec::from_iter(self.errors.iter().map(|&error| error as f32));
        let grown = grower.grow(
            plan,
            self.rounds.iter().map(|round| round.trees.len()).sum(),
            |_| ByVariance::new(&targets, grower.max_levels()),
            |tree, row, leaf| f64::from(tree.values[leaf as usize] - targets[row]).powi(2),
        )?;
        let out_of_bag = OutOfBag::of(&grown, &grower.data.columns, 1);
        Ok((self.shrink(&out_of_bag, grown.trees), grown.importances))
    }

    /// The round of `trees`, with the shrinkage that does best out of bag.
    fn shrink(&mut self, out_of_bag: &OutOfBag, mut trees: Vec<Grown>) -> Round {
        let means = |tree: &Grown| tree.means(1, |leaf, mean| mean[0] = tree.values[leaf as usize]);
        let means: Vec<Vec<f32>> = trees.par_iter().map(means).collect();
        let answers_by = |values: &[Vec<f32>]| {
            let vote =
                |tree: usize, leaf: u32, sum: &mut [f32]| sum[0] += values[tree][leaf as usize];
            out_of_bag.map(1, vote, |row, mean| (row, f64::from(mean[0])))
        };
        let unshrunk = answers_by(&means);
        if self.rounds.is_empty() {
            let mut errors = Vec::from_iter(
                unshrunk.iter().map(|&(row, answer)| (self.errors[row] - answer).abs()),
            );
            let usual = quantile(&mut errors, USUAL).filter(|&usual| usual > 0.0);
            self.wild = usual.map_or(WHOLE_SCALE, |usual| WILD * usual);
        }
        let round_of = |answers: Vec<(usize, f64)>| {
            let (gain, saving) = self.best_gain(&answers, 0.0);
            Round { trees: Vec::new(), answers, gain, saving }
        };
        let try_with = |values: Vec<Vec<f32>>| {
            let round = round_of(answers_by(&values));
            (values, round)
        };
        let mut best = (means.clone(), round_of(unshrunk));
        for strength in STRENGTHS {
            let next = try_with(
                trees
                    .par_iter()
                    .zip(&means)
                    .map(|(tree, means)| tree.shrunk(means, strength))
                    .collect(),
            );
            if next.1.saving <= best.1.saving {
                break;
            }
            best = next;
        }
        trees.iter_mut().zip(best.0).for_each(|(tree, values)| tree.values = values);
        Round { trees, ..best.1 }
    }

    /// By reweighted least squares, for `answers` that have `gain` now. With it, the share of the loss
    /// that it saves.
    fn best_gain(&self, answers: &[(usize, f64)], gain: f64) -> (f64, f64) {
        const REWEIGHINGS: usize = 3;
        let rows = || {
            answers
                .iter()
                .map(|&(row, answer)| (self.errors[row] + gain * answer, answer, self.weights[row]))
        };
        let loss_with = |gain: f64| -> f64 {
            let cauchy = |error: f64| (error / self.wild).powi(2).ln_1p();
            rows().map(|(target, answer, weight)| weight * cauchy(target - gain * answer)).sum()
        };
        let (mut best, count) = (1.0, answers.len() as f64);
        for _ in 0..REWEIGHINGS {
            let (mut along, mut length) = (0.0, 0.0);
            for (target, answer, weight) in rows() {
                let weight = weight / (1.0 + ((target - best * answer) / self.wild).powi(2));
                (along, length) =
                    (along + weight * target * answer, length + weight * answer * answer);
            }
            if length == 0.0 {
                return (1.0, 0.0);
            }
            best = ((count * along / length + STEADYING_ROWS) / (count + STEADYING_ROWS))
                .clamp(GAINS[0], GAINS[1]);
        }
        (best, 1.0 - loss_with(best) / loss_with(0.0).max(f64::MIN_POSITIVE))
    }

    /// Adds `round`, and fits the gains of all together.
    fn push(&mut self, round: Round) {
        const SWEEPS: usize = 2;
        self.rounds.push(Round { gain: 0.0, ..round });
        for at in (0..self.rounds.len()).rev().cycle().take(SWEEPS * self.rounds.len()) {
            let Round { answers, gain: old, .. } = &self.rounds[at];
            let (gain, _) = self.best_gain(answers, *old);
            answers.iter().for_each(|&(row, answer)| self.errors[row] -= (gain - old) * answer);
            self.rounds[at].gain = gain;
        }
    }
}

impl Round {
    /// With values that add up to its answer.
    fn into_trees(self) -> impl Iterator<Item = Grown> {
        let share = (self.gain / self.trees.len() as f64) as f32;
        self.trees.into_iter().map(move |mut tree| {
            tree.values.iter_mut().for_each(|value| *value *= share);
            Grown { weights: Vec::new(), ..tree }
        })
    }
}
