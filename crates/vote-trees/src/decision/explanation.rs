//! What each column adds to an answer (Saabas, 2014): every step on a row's way down a tree changes
//! the answer, and that change is put down to the column that was split on.

use super::node::Grown;
use super::ranks::Rank;

/// One row's answer, as a sum.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Explanation {
    /// The answer before any column is looked at.
    pub baseline: f64,
    /// What each column adds to that.
    pub contributions: Vec<f64>,
}

impl Explanation {
    pub(super) fn new(width: usize) -> Self {
        Self { baseline: 0.0, contributions: vec![0.0; width] }
    }

    /// Adds `weight` times the answer of `tree`, whose nodes have `values`, for a row with `ranks`.
    pub(super) fn add(&mut self, tree: &Grown, values: &[f32], ranks: &[Rank], weight: f64) {
        let (mut position, value) = (0, |position: usize| weight * f64::from(values[position]));
        self.baseline += value(0);
        while !tree.nodes[position].is_leaf() {
            let node = tree.nodes[position];
            let next = node.left as usize + usize::from(node.sends_right(ranks[node.subject()]));
            self.contributions[node.subject()] += value(next) - value(position);
            position = next;
        }
    }

    /// Makes it run from `baseline` to `answer`, which differ from the trees' own by a last step such
    /// as calibration. All columns are stretched alike if they can be, and share any rest by their sizes.
    pub(super) fn stretch(&mut self, baseline: f64, answer: f64) {
        const MAX_STRETCH: f64 = 10.0;
        let (sum, size) = self
            .contributions
            .iter()
            .fold((0.0, 0.0), |(sum, size), own: &f64| (sum + own, size + own.abs()));
        let stretch = Some((answer - baseline) / sum)
            .filter(|it| (0.0..=MAX_STRETCH).contains(it))
            .unwrap_or(1.0);
        let rest = (answer - baseline - stretch * sum) / size;
        self.baseline = if size > 0.0 { baseline } else { answer };
        for own in self.contributions.iter_mut().filter(|own| **own != 0.0) {
            *own = stretch * *own + rest * own.abs();
        }
    }
}
