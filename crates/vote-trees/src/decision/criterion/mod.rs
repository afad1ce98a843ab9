//! What a split should lower: the entropy of classes, or the variance of a measurement.

mod by_entropy;
mod by_variance;

use vote_core::Stream;

use super::node::Grown;
use super::pool::Item;
use super::ranks::Rank;
use super::split::{Column, GROUP, Split};
pub(super) use by_entropy::ByEntropy;
pub(super) use by_variance::ByVariance;

/// It follows the grower, which opens a node's children and takes up the last that was opened.
pub(super) trait Criterion {
    /// For each of a column's `levels` ranks, a score that sets apart those whose rows differ.
    fn category_scores(
        &self,
        ranks: &[Rank],
        levels: usize,
        pool: &[Item],
        stream: &mut Stream,
    ) -> Vec<f64>;

    /// Takes up the node with `pool`, and says whether its labels differ.
    fn enter(&mut self, pool: &[Item]) -> bool;

    /// Writes the best split of that pool on each of up to [`GROUP`] columns; `None` for one that has
    /// none with `min_leaf` rows on each side.
    fn best(
        &mut self,
        pool: &[Item],
        columns: &[Column],
        min_leaf: usize,
        splits: &mut [Option<Split>; GROUP],
    );

    /// How much `split` lowers the criterion.
    fn gain(&self, split: Split) -> f64;

    /// Opens the right of `sides`, then the left, and returns the weights of the left and the right.
    fn divide(&mut self, sides: [&[Item]; 2]) -> [u32; 2];

    fn make_leaf(&self, tree: &mut Grown, position: usize);
}
