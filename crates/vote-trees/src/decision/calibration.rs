//! Turning a forest's shares of the vote into probabilities, as its out-of-bag rows bear out.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use vote_core::classify::winner;

use super::bootstrap::Sampler;
use super::copies::scrambled;
use super::node::{Grown, add_values};
use super::out_of_bag::OutOfBag;
use super::shrinkage::STRENGTHS;

/// Shrunk trees keep a share for every class at every node.
pub(super) const MAX_SHRUNK_CLASSES: usize = 16;
/// The most shares that are fitted on.
const SAMPLE: usize = 100_000;
/// Below this share of the loss that guessing has, a table is clean, and shrinkage is not tried.
const CLEAN: f64 = 0.1;
/// Shrinkage must save this much loss in all, which a few rows cannot show.
const LEAST_SAVING: f64 = 1.0;
/// How firmly the two exponents are held at those that change nothing.
const RIDGE: f64 = 4.0;
const SHARPNESS: [f64; 2] = [0.25, 8.0];

/// Platt scaling, for any number of classes: a probability is in proportion to a power of the share
/// times a power of the prior. It is saved as it is.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Calibration {
    /// The strength of the trees' shrinkage.
    pub(super) shrinkage: f32,
    /// The two powers, the sharpness and the bias. The second is 0 without shrinkage, so that the most votes win.
    exponents: [f64; 2],
    /// Each class's share of the training rows.
    priors: Vec<f32>,
    /// The prior is added to the shares as one more tree would be, so that none is 0.
    prior_vote: f32,
}

/// An out-of-bag row.
struct Trial {
    /// The logarithms of its smoothed shares.
    shares: Vec<f32>,
    label: usize,
    weight: f64,
}

/// The training rows of a forest.
pub(super) struct Evidence<'a> {
    pub(super) trees: &'a [Grown],
    pub(super) out_of_bag: OutOfBag,
    pub(super) labels: &'a [u32],
    pub(super) classes: usize,
    pub(super) sampler: &'a Sampler<'a>,
}

impl Calibration {
    /// With the accuracy that it has out of bag, if any row was left out.
    pub(super) fn fit(evidence: &Evidence) -> (Self, Option<f64>) {
        let Evidence { trees, labels, classes, sampler, .. } = *evidence;
        let rows_a_weight =
            labels.len() as f64 / (0..labels.len()).map(|row| sampler.weight(row)).sum::<f64>();
        let mut sizes = vec![0.5; classes];
        for (row, &label) in labels.iter().enumerate() {
            sizes[label as usize] += sampler.weight(row) * rows_a_weight;
        }
        let total: f64 = sizes.iter().sum();
        let priors = Vec::from_iter(sizes.iter().map(|size| (size / total) as f32));
        let guessing: f64 = priors.iter().map(|&prior| -f64::from(prior * prior.ln())).sum();
        let mut plain = Self {
            shrinkage: 0.0,
            exponents: [1.0, 0.0],
            priors,
            prior_vote: 1.0 / trees.len() as f32,
        };

        let (accuracy, trials) = plain.try_on(evidence, rows_a_weight, |tree, leaf, votes| {
            trees[tree].add_shares(leaf, votes)
        });
        let plain_loss = plain.refit(&trials);
        if classes > MAX_SHRUNK_CLASSES || plain_loss <= CLEAN * guessing * trials.len() as f64 {
            return (plain, accuracy);
        }
        let means: Vec<Vec<f32>> = trees.par_iter().map(|tree| tree.class_means(classes)).collect();
        let try_shrunk = |own: &Self| {
            let shrunk = |(tree, means): (&Grown, &Vec<f32>)| tree.shrunk(means, own.shrinkage);
            let values: Vec<Vec<f32>> = trees.par_iter().zip(&means).map(shrunk).collect();
            own.try_on(evidence, rows_a_weight, |tree, leaf, votes| {
                add_values(&values[tree], leaf, votes)
            })
        };
        let (mut best, mut least) = (plain.clone(), plain_loss);
        for shrinkage in STRENGTHS {
            let mut next = Self { shrinkage, ..best.clone() };
            let loss = next.refit(&try_shrunk(&next).1);
            if loss >= least {
                break;
            }
            (best, least) = (next, loss);
        }
        if least > plain_loss - LEAST_SAVING {
            return (plain, accuracy);
        }
        let accuracy = try_shrunk(&best).0;
        (best, accuracy)
    }

    /// Turns one row's `shares` into probabilities.
    pub(super) fn apply(&self, shares: &mut [f32]) {
        let [sharpness, bias] = self.exponents.map(|exponent| exponent as f32);
        for (share, prior) in shares.iter_mut().zip(&self.priors) {
            let lean = if bias == 0.0 { 0.0 } else { bias * prior.ln() };
            *share = sharpness * (*share + self.prior_vote * prior).ln() + lean;
        }
        let total = exponentiate(shares);
        shares.iter_mut().for_each(|share| *share = (*share / total).max(f32::MIN_POSITIVE));
    }

    pub(super) fn is_sound(&self, classes: usize) -> bool {
        let is_share = |share: &f32| *share > 0.0 && *share <= 1.0;
        let can_shrink =
            self.shrinkage == 0.0 || (self.shrinkage > 0.0 && classes <= MAX_SHRUNK_CLASSES);
        can_shrink
            && self.priors.len() == classes
            && self.priors.iter().chain([&self.prior_vote]).all(is_share)
    }

    /// The accuracy out of bag when the trees `vote` so, and a sample of those rows.
    fn try_on(
        &self,
        Evidence { out_of_bag, labels, classes, sampler, .. }: &Evidence,
        rows_a_weight: f64,
        vote: impl Fn(usize, u32, &mut [f32]) + Sync,
    ) -> (Option<f64>, Vec<Trial>) {
        let stride = (labels.len() * classes).div_ceil(SAMPLE) as u64;
        let leans = Vec::from_iter(
            self.priors
                .iter()
                .map(|prior| prior.powf((self.exponents[1] / self.exponents[0]) as f32)),
        );
        let rows = out_of_bag.map(*classes, vote, |row, shares| {
            let smoothed = || {
                shares
                    .iter()
                    .zip(&self.priors)
                    .map(|(share, prior)| share + self.prior_vote * prior)
            };
            let leaning = smoothed().zip(&leans).map(|(share, lean)| share * lean);
            let answer = leaning
                .enumerate()
                .fold((0, 0.0), |best, own| if own.1 > best.1 { own } else { best })
                .0;
            let label = labels[row] as usize;
            // Not every so many rows: their labels may repeat with that period.
            let trial = (scrambled(row as u64) <= u64::MAX / stride).then(|| Trial {
                shares: smoothed().map(f32::ln).collect(),
                label,
                weight: sampler.weight(row) * rows_a_weight,
            });
            (answer == label, trial)
        });
        let right = rows.iter().filter(|(is_right, _)| *is_right).count();
        let accuracy = (!rows.is_empty()).then(|| right as f64 / rows.len() as f64);
        (accuracy, rows.into_iter().filter_map(|(_, trial)| trial).collect())
    }

    /// Newton's method on the exponents. It returns their log loss, summed over `trials`.
    fn refit(&mut self, trials: &[Trial]) -> f64 {
        const STEPS: usize = 12;
        const SETTLED: f64 = 0.05;
        let prior = |prior: &f32| if self.shrinkage > 0.0 { prior.ln() } else { 0.0 };
        let priors = Vec::from_iter(self.priors.iter().map(prior));
        let (mut here, mut reach) = (Slope::at(self.exponents, trials, &priors), 1.0);
        for _ in 0..STEPS {
            let ([g, h], [aa, ab, bb]) = (here.gradient, here.curvature);
            let step =
                [bb * g - ab * h, aa * h - ab * g].map(|along| reach * along / (aa * bb - ab * ab));
            if step[0] * g + step[1] * h < SETTLED {
                break;
            }
            let next = [
                (self.exponents[0] - step[0]).clamp(SHARPNESS[0], SHARPNESS[1]),
                self.exponents[1] - step[1],
            ];
            match Slope::at(next, trials, &priors) {
                there if there.loss < here.loss => (self.exponents, here) = (next, there),
                _ => reach /= 2.0,
            }
        }
        here.loss
    }
}

/// Replaces logarithms by numbers in those proportions, of which the largest is 1, and returns their sum.
fn exponentiate(values: &mut [f32]) -> f32 {
    let largest = values[winner(values) as usize];
    values.iter_mut().for_each(|value| *value = (*value - largest).exp());
    values.iter().sum()
}

/// The loss, with its first and second derivatives by the two exponents.
#[derive(Clone, Copy, Default)]
struct Slope {
    loss: f64,
    /// By the sharpness, `a`, and by the bias, `b`.
    gradient: [f64; 2],
    /// By `a` twice, by both, and by `b` twice.
    curvature: [f64; 3],
}

impl Slope {
    /// `priors` are logarithms.
    fn at(exponents: [f64; 2], trials: &[Trial], priors: &[f32]) -> Self {
        const CHUNK: usize = 1024;
        let [sharpness, bias] = exponents.map(|exponent| exponent as f32);
        let of_chunk = |trials: &[Trial]| {
            let (mut slope, mut odds) = (Self::default(), vec![0.0; priors.len()]);
            for Trial { shares, label, weight } in trials {
                let terms = || {
                    shares
                        .iter()
                        .zip(priors)
                        .map(|(share, prior)| [share - shares[*label], prior - priors[*label]])
                };
                odds.iter_mut()
                    .zip(terms())
                    .for_each(|(odds, [a, b])| *odds = sharpness * a + bias * b);
                let (largest, total) = (odds[winner(&odds) as usize], exponentiate(&mut odds));
                let mut moments = [0.0f32; 5];
                for (odds, [a, b]) in odds.iter().zip(terms()) {
                    moments
                        .iter_mut()
                        .zip([a, b, a * a, a * b, b * b])
                        .for_each(|(sum, term)| *sum += odds * term);
                }
                let [a, b, aa, ab, bb] = moments.map(|sum| f64::from(sum / total));
                let loss = f64::from(largest + total.ln());
                slope.add(
                    Self {
                        loss,
                        gradient: [a, b],
                        curvature: [aa - a * a, ab - a * b, bb - b * b],
                    },
                    *weight,
                );
            }
            slope
        };
        let [a, b] = [exponents[0] - 1.0, exponents[1]];
        let mut whole = Self::default();
        whole.add(
            Self { loss: (a * a + b * b) / 2.0, gradient: [a, b], curvature: [1.0, 0.0, 1.0] },
            RIDGE,
        );
        // Added in order, so that the sum is the same on any number of threads.
        let parts: Vec<Self> = trials.par_chunks(CHUNK).map(of_chunk).collect();
        parts.into_iter().for_each(|part| whole.add(part, 1.0));
        whole
    }

    fn add(&mut self, other: Self, weight: f64) {
        self.loss += weight * other.loss;
        let sums = self.gradient.iter_mut().chain(&mut self.curvature);
        sums.zip(other.gradient.into_iter().chain(other.curvature))
            .for_each(|(sum, own)| *sum += weight * own);
    }
}
