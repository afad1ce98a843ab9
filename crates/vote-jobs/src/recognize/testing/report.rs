//! What a test of an index comes to.

use super::mistakes::{Miss, WrongName};
use super::trial::Trial;
use crate::recognize::Tally;

/// The least scores that are reported beside the chosen one.
const OTHER_MIN_SCORES: [f64; 7] = [0.1, 0.3, 0.4, 0.5, 0.6, 0.7, 0.9];

/// How an index did on some labelled photos.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct TestReport {
    /// The photos that were read.
    pub photos: usize,
    /// The least score that was named.
    pub min_score: f64,
    /// Of all searches. Its unknowns include the photos whose objects were left out.
    pub tally: Tally,
    /// Of only the searches with a photo's objects left out of the index.
    pub left_out: Tally,
    /// What `tally` would be at some least scores, the chosen one among them, rising.
    pub by_min_score: Vec<(f64, Tally)>,
    /// Every first answer that was wrong, the surest first.
    pub wrong_names: Vec<WrongName>,
    /// Every object that was not found, by the falling score of what came nearest.
    pub misses: Vec<Miss>,
}

impl TestReport {
    pub(super) fn of(trials: &[Trial], min_score: f64) -> Self {
        let tally = |min_score| trials.iter().map(|trial| trial.tally(min_score)).sum();
        let left_out = trials.iter().filter(|trial| trial.is_left_out());
        let mut min_scores = [&OTHER_MIN_SCORES[..], &[min_score]].concat();
        min_scores.sort_by(f64::total_cmp);
        min_scores.dedup();

        let mut wrong_names: Vec<WrongName> =
            trials.iter().filter_map(|trial| trial.wrong_name(min_score)).collect();
        wrong_names.sort_by(|a, b| b.named.score.total_cmp(&a.named.score));
        let mut misses: Vec<Miss> =
            trials.iter().flat_map(|trial| trial.misses(min_score)).collect();
        let nearness = |miss: &Miss| miss.nearest.as_ref().map_or(-1.0, |nearest| nearest.score);
        misses.sort_by(|a, b| nearness(b).total_cmp(&nearness(a)));
        Self {
            photos: trials.len() - left_out.clone().count(),
            min_score,
            tally: tally(min_score),
            left_out: left_out.map(|trial| trial.tally(min_score)).sum(),
            by_min_score: min_scores.into_iter().map(|least| (least, tally(least))).collect(),
            wrong_names,
            misses,
        }
    }
}
