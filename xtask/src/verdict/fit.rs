//! Fitting the verdict: penalised maximum likelihood, by Adam with each weight held to its sign.

use std::marker::PhantomData;

use nalgebra::{DMatrix, DVector};
use vote_core::Stream;
use vote_recognize::verdict::{Effect, QUESTIONS, Topic, Verdict, Weights};

use super::corpus::{Kept, Search, Suspect};

/// What a wrong name in a search costs, where missing its objects costs 1.
const WRONG_NAME_COST: f64 = 0.95;
/// Sets count alike, so that a large one cannot decide; but one of fewer searches than this counts less.
const FULL_SET: f64 = 150.0;
/// The share of labels that are taken to be wrong. Real sets show known objects that have no label, and
/// list one object twice.
const LABEL_NOISE: f64 = 0.02;
/// On the squares of the weights, with each term in units of its deviation.
const PENALTY: f64 = 3e-4;
const STEPS: i32 = 400;
const FIRST_BIAS: f64 = 2.0;
const FIRST_WEIGHT: f64 = 0.5;
/// A weight whose slope is less than this moves less, and so settles.
const FAINT_SLOPE: f64 = 1e-5;
const FIRST_RATE: f64 = 0.08;
/// How long Adam remembers the gradient, and its square.
const MEMORY: [f64; 2] = [0.9, 0.99];

/// A suspect that should or should not be named, and what a mistake about it costs.
struct Example<'a, E> {
    suspect: &'a Suspect<E>,
    is_true: bool,
    cost: f64,
}

/// The verdict that best explains the searches of these `sets`.
pub(super) fn fit<E: Kept>(sets: &[&[Search]]) -> Verdict<E> {
    let examples: Vec<Example<E>> = sets.iter().flat_map(|searches| examples(searches)).collect();
    let total_cost: f64 = examples.iter().map(|example| example.cost).sum();
    // A row for each term, and a last one for the bias.
    let mut inputs = DMatrix::from_fn(E::TERMS.len() + 1, examples.len(), |term, example| {
        E::TERMS
            .get(term)
            .map_or(1.0, |term| (term.value)(&examples[example].suspect.evidence).into())
    });
    let cost_if_true = examples.iter().map(|one| f64::from(one.is_true) * one.cost);
    let cost_if_true = DVector::from_iterator(examples.len(), cost_if_true);
    let typical = &inputs * &cost_if_true / cost_if_true.sum();
    let (means, deviations) =
        (inputs.column_mean(), inputs.column_variance().map(|v| v.sqrt() + 1e-9));
    for term in 0..E::TERMS.len() {
        inputs.row_mut(term).apply(|value| *value = (*value - means[term]) / deviations[term]);
    }

    let transposed = inputs.transpose();
    let gradient = |weights: &DMatrix<f64>| {
        let mut slopes = weights * &inputs;
        for (log_odds, example) in slopes.as_mut_slice().as_chunks_mut().0.iter_mut().zip(&examples)
        {
            *log_odds = example.slopes(*log_odds, total_cost);
        }
        slopes * &transposed
    };
    let weights = minimise::<E>(&gradient);

    let slope = |question: usize, term: usize| weights[(question, term)] / deviations[term];
    let bias = |question: usize| {
        let excesses =
            (0..E::TERMS.len()).map(|term| slope(question, term) * (typical[term] - means[term]));
        (weights[(question, E::TERMS.len())] + excesses.sum::<f64>()) as f32
    };
    let of_term = |term: usize| Weights {
        typical: typical[term] as f32,
        slopes: std::array::from_fn(|question| slope(question, term) as f32),
    };
    Verdict {
        evidence: PhantomData,
        biases: std::array::from_fn(bias),
        terms: (0..E::TERMS.len()).map(of_term).collect(),
    }
}

fn examples<E: Kept>(searches: &[Search]) -> Vec<Example<'_, E>> {
    let objects: usize = searches.iter().map(|search| search.shown.ids.len()).sum();
    let say = (searches.len().max(objects) as f64 / FULL_SET).sqrt().min(1.0);
    // About half of the searches are of strangers. Where photos have many objects, a wrong name is
    // weighed against one of those.
    let strangers = (searches.len() as f64 / 2.0).max(objects as f64);
    let (of_miss, of_wrong_name) = (say / objects as f64, say * WRONG_NAME_COST / strangers);
    let mut examples = Vec::new();
    for search @ Search { shown, .. } in searches {
        let suspects = E::suspects(search);
        for (position, suspect) in suspects.iter().enumerate() {
            let copies = shown.ids.iter().filter(|&id| *id == suspect.id).count();
            let is_better = |&(at, other): &(usize, &Suspect<E>)| {
                other.id == suspect.id
                    && (other.evidence.strength(), position) > (suspect.evidence.strength(), at)
            };
            // Any further suspect of a shown object may be a copy with no label, or a wrong pose.
            if suspects.iter().enumerate().filter(is_better).count() < copies {
                examples.push(Example { suspect, is_true: true, cost: of_miss });
            } else if !shown.has(&suspect.id) {
                examples.push(Example { suspect, is_true: false, cost: of_wrong_name });
            }
        }
    }
    examples
}

impl<E> Example<'_, E> {
    /// Of its loss, by the `log_odds` of each question. Presence is judged alone, and the rest together.
    fn slopes(&self, log_odds: [f64; QUESTIONS], total_cost: f64) -> [f64; QUESTIONS] {
        let (mut slopes, cost) = (log_odds, self.cost / total_cost);
        let (presence, others) = slopes.split_at_mut(1);
        for questions in [presence, others] {
            let mut named = 1.0 - LABEL_NOISE;
            for pass in &mut *questions {
                *pass = 1.0 / (1.0 + (-*pass).exp());
                named *= *pass;
            }
            let by_log_named =
                if self.is_true { -named / (LABEL_NOISE + named) } else { named / (1.0 - named) };
            for pass in questions {
                *pass = cost * by_log_named * (1.0 - *pass);
            }
        }
        slopes
    }
}

/// Where a weight starts. Each question starts from the terms of one topic, or they would all learn the same.
fn start<E: Kept>(question: usize, term: usize, stream: &mut Stream) -> f64 {
    let topics = [Topic::Extent, Topic::Difference, Topic::Rivalry];
    let topic =
        question.checked_sub(1).map_or(Topic::Presence, |later| topics[later % topics.len()]);
    let Some(term) = E::TERMS.get(term) else { return FIRST_BIAS };
    let size = f64::from(term.topic == topic) * stream.uniform(0.0, FIRST_WEIGHT);
    match term.effect {
        Effect::For => size,
        Effect::Against => -size,
        Effect::Either => 0.0,
    }
}

/// The weights, a row for each question, at which a loss with this `gradient` and the penalty are least.
fn minimise<E: Kept>(gradient: &dyn Fn(&DMatrix<f64>) -> DMatrix<f64>) -> DMatrix<f64> {
    let is_asked = |&(question, term): &(usize, usize)| {
        question > 0 || E::TERMS.get(term).is_none_or(|term| term.topic == Topic::Presence)
    };
    let all =
        (0..QUESTIONS).flat_map(|question| (0..=E::TERMS.len()).map(move |term| (question, term)));
    let free: Vec<(usize, usize)> = all.filter(is_asked).collect();
    let mut weights = DMatrix::zeros(QUESTIONS, E::TERMS.len() + 1);
    let mut stream = Stream::new(0, 0);
    free.iter().for_each(|&at| weights[at] = start::<E>(at.0, at.1, &mut stream));
    let mut moments = vec![[0.0; 2]; free.len()];
    for step in 1..=STEPS {
        let rate = FIRST_RATE * f64::from(STEPS + 1 - step) / f64::from(STEPS);
        let slopes = gradient(&weights);
        for (&at, moments) in free.iter().zip(&mut moments) {
            let term = E::TERMS.get(at.1);
            let slope = slopes[at] + if term.is_some() { 2.0 * PENALTY * weights[at] } else { 0.0 };
            let [mean, square] = [0, 1].map(|order| {
                let (memory, moment) = (MEMORY[order], &mut moments[order]);
                *moment = memory * *moment + (1.0 - memory) * slope.powi(order as i32 + 1);
                *moment / (1.0 - memory.powi(step))
            });
            let moved = weights[at] - rate * mean / (square.sqrt() + FAINT_SLOPE);
            weights[at] = match term.map(|term| term.effect) {
                Some(Effect::For) => moved.max(0.0),
                Some(Effect::Against) => moved.min(0.0),
                _ => moved,
            };
        }
    }
    weights
}
