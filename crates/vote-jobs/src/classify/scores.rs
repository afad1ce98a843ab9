//! How well a model answers rows whose labels are known.

use serde::{Deserialize, Serialize};
use vote_core::classify::{Confusion, winner};

use crate::{Error, Progress, Rows};

/// The scores of a test or of a cross-validation.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Scores {
    /// How often each class got each answer. It also gives the accuracy.
    pub confusion: Confusion,
    /// For each class.
    pub classes: Vec<ClassScores>,
    /// The mean of minus the natural logarithm of the true class's probability, which is taken to be
    /// 10⁻¹⁵ at least.
    #[serde(default)]
    pub log_loss: f64,
}

/// The scores of one class against all the others. One that the rows cannot show is `None`.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ClassScores {
    /// The rows that are of this class.
    pub rows: usize,
    /// The share of the rows given this class that are of it.
    pub precision: Option<f64>,
    /// The share of the rows of this class that are given it.
    pub recall: Option<f64>,
    /// The area under the ROC curve: the chance that a row of this class gets a larger share of the
    /// vote for it than a row of another does.
    pub auc: Option<f64>,
}

impl Scores {
    /// The rows that were scored.
    pub fn rows(&self) -> usize {
        self.classes.iter().map(|class| class.rows).sum()
    }

    /// The mean of the classes' areas under the ROC curve.
    pub fn auc(&self) -> Option<f64> {
        let areas: Vec<f64> = self.classes.iter().filter_map(|class| class.auc).collect();
        (!areas.is_empty()).then(|| areas.iter().sum::<f64>() / areas.len() as f64)
    }
}

/// Adds up the answers of one model, or of one for each fold.
pub(super) struct Scorer {
    confusion: Confusion,
    pairs: Vec<Pairs>,
    loss: f64,
}

/// Pairs of a row of one class and a row of another, answered by the same model.
#[derive(Clone, Copy, Default)]
struct Pairs {
    all: f64,
    /// Those in which the first got the larger share for its class. A tie is half of one.
    in_order: f64,
}

impl Scorer {
    pub(super) fn new(classes: usize) -> Self {
        Self { confusion: Confusion::default(), pairs: vec![Pairs::default(); classes], loss: 0.0 }
    }

    /// Scores a model of `classes` classes, whose `probabilities` are asked for a block of rows at a time.
    pub(super) fn add(
        &mut self,
        rows: Rows,
        truth: &[u32],
        classes: usize,
        progress: Progress,
        probabilities: impl Fn(Rows, Progress) -> Result<Vec<f32>, Error>,
    ) -> Result<(), Error> {
        const SHARES_AT_ONCE: usize = 1 << 22;
        const ROWS_AT_ONCE: usize = 1 << 14;
        const LEAST_PROBABILITY: f64 = 1e-15;
        /// Among thousands of classes, only so many of a row's shares are ranked, and the rest tie.
        const RANKED: usize = 128;
        // For each class, the shares above 0, with whether their rows are of it.
        let mut voted: Vec<Vec<(f32, bool)>> = vec![Vec::new(); classes];
        let size = (SHARES_AT_ONCE / classes).clamp(1, ROWS_AT_ONCE);
        let stage = progress.stage("scoring", rows.len())?;
        for (block, truth) in rows.blocks(size).zip(truth.chunks(size)) {
            let shares = probabilities(block, stage.nested())?;
            self.confusion.record(truth, &shares.chunks(classes).map(winner).collect::<Vec<_>>());
            for (shares, &label) in shares.chunks(classes).zip(truth) {
                let own = shares.get(label as usize).map_or(0.0, |&share| f64::from(share));
                self.loss -= own.max(LEAST_PROBABILITY).ln();
                let floor = match classes > RANKED {
                    true => {
                        *shares.to_vec().select_nth_unstable_by(RANKED, |a, b| b.total_cmp(a)).1
                    }
                    false => 0.0,
                };
                for (class, &share) in
                    shares.iter().enumerate().filter(|(_, share)| **share > floor)
                {
                    voted[class].push((share, class == label as usize));
                }
            }
            stage.advance(block.len())?;
        }
        let mut sizes = vec![0; self.pairs.len()];
        truth.iter().for_each(|&label| sizes[label as usize] += 1);
        for ((pairs, voted), size) in self.pairs.iter_mut().zip(voted).zip(sizes) {
            pairs.add(voted, size, truth.len() - size);
        }
        Ok(())
    }

    pub(super) fn finish(self) -> Scores {
        let mut rows = vec![0; self.pairs.len()];
        let mut answers = rows.clone();
        for (truth, answer, count) in self.confusion.entries() {
            rows[truth as usize] += count;
            answers[answer as usize] += count;
        }
        let share = |part: f64, whole: f64| (whole > 0.0).then(|| part / whole);
        let of_class = |(class, pairs): (usize, &Pairs)| {
            let right = self.confusion.count(class as u32, class as u32) as f64;
            ClassScores {
                rows: rows[class],
                precision: share(right, answers[class] as f64),
                recall: share(right, rows[class] as f64),
                auc: share(pairs.in_order, pairs.all),
            }
        };
        let classes = self.pairs.iter().enumerate().map(of_class).collect();
        let log_loss = self.loss / rows.iter().sum::<usize>() as f64;
        Scores { confusion: self.confusion, classes, log_loss }
    }
}

impl Pairs {
    /// The Mann-Whitney count over `own` rows of the class and `others`. Those not in `voted` got 0.
    fn add(&mut self, mut voted: Vec<(f32, bool)>, mut own: usize, mut others: usize) {
        self.all += own as f64 * others as f64;
        voted.sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
        for tied in voted.chunk_by(|a, b| a.0 == b.0) {
            let tied_own = tied.iter().filter(|&&(_, is_own)| is_own).count();
            let tied_others = tied.len() - tied_own;
            own -= tied_own;
            others -= tied_others;
            self.in_order += tied_own as f64 * (others as f64 + tied_others as f64 / 2.0);
        }
        self.in_order += own as f64 * others as f64 / 2.0;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn scores_are_those_worked_by_hand() {
        let second_shares = [0.0, 0.0, 0.4, 0.8, 0.0, 0.4, 0.9];
        let shares = |rows: Rows, _: Progress| {
            Ok(rows.iter().flat_map(|row| [1.0 - row[0] as f32, row[0] as f32]).collect())
        };
        let mut scorer = Scorer::new(2);
        let rows = Rows::new(&second_shares, 1).unwrap();
        scorer.add(rows, &[0, 0, 0, 0, 1, 1, 1], 2, Progress::default(), shares).unwrap();
        let scores = scorer.finish();
        let auc = Some((1.0 + 2.5 + 4.0) / 12.0);
        let second = ClassScores { rows: 3, precision: Some(0.5), recall: Some(1.0 / 3.0), auc };
        assert_eq!((scores.classes[1], scores.auc()), (second, auc));
        assert_eq!(scores.confusion.accuracy(), 4.0 / 7.0);
        let likelihood: f64 = 0.6 * 0.2 * 1e-15 * 0.4 * 0.9;
        assert!((scores.log_loss + likelihood.ln() / 7.0).abs() < 1e-6);
    }
}
