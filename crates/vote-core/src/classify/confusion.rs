use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// A confusion matrix: how often each true class was given each answer. Only counts above 0 take room.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "Counts", into = "Counts")]
pub struct Confusion(BTreeMap<(u32, u32), usize>);

/// As a list, since JSON has no pairs as keys.
#[derive(Serialize, Deserialize)]
struct Counts(Vec<((u32, u32), usize)>);

impl From<Counts> for Confusion {
    fn from(counts: Counts) -> Self {
        Self(counts.0.into_iter().collect())
    }
}

impl From<Confusion> for Counts {
    fn from(confusion: Confusion) -> Self {
        Self(confusion.0.into_iter().collect())
    }
}

impl Confusion {
    /// The matrix of `answers` against `truth`, row by row.
    pub fn of(truth: &[u32], answers: &[u32]) -> Self {
        let mut confusion = Self::default();
        confusion.record(truth, answers);
        confusion
    }

    /// Counts more answers.
    pub fn record(&mut self, truth: &[u32], answers: &[u32]) {
        truth
            .iter()
            .zip(answers)
            .for_each(|(&truth, &answer)| *self.0.entry((truth, answer)).or_default() += 1);
    }

    /// How many rows of the class `truth` were given `answer`.
    pub fn count(&self, truth: u32, answer: u32) -> usize {
        self.0.get(&(truth, answer)).copied().unwrap_or(0)
    }

    /// Each true class and answer that occurred, with how often.
    pub fn entries(&self) -> impl Iterator<Item = (u32, u32, usize)> {
        self.0.iter().map(|(&(truth, answer), &count)| (truth, answer, count))
    }

    /// The share of right answers; NaN if there are none at all.
    pub fn accuracy(&self) -> f64 {
        let right =
            self.entries().filter(|(truth, answer, _)| truth == answer).map(|entry| entry.2);
        right.sum::<usize>() as f64 / self.0.values().sum::<usize>() as f64
    }

    /// The mean of each class's own accuracy, which a large class cannot flatter.
    pub fn balanced_accuracy(&self) -> f64 {
        let mut sizes = BTreeMap::<u32, usize>::new();
        self.entries().for_each(|(truth, _, count)| *sizes.entry(truth).or_default() += count);
        let recalls =
            sizes.iter().map(|(&class, &size)| self.count(class, class) as f64 / size as f64);
        recalls.sum::<f64>() / sizes.len() as f64
    }
}
