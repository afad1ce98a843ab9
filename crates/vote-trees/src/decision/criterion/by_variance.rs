//! Splitting measurements by the squared error that is saved.

use vote_core::Stream;

use super::super::categories::means;
use super::super::node::{Grown, Node};
use super::super::pool::Item;
use super::super::ranks::Rank;
use super::super::split::{Column, GROUP, Split, Spread, VarianceSplitter};
use super::Criterion;

pub(in super::super) struct ByVariance<'a> {
    /// Of each training row.
    labels: &'a [f32],
    splitter: VarianceSplitter,
    /// Of the present node.
    mean: f64,
    spread: Spread,
}

impl<'a> ByVariance<'a> {
    pub(in super::super) fn new(labels: &'a [f32], max_levels: usize) -> Self {
        Self {
            labels,
            splitter: VarianceSplitter::new(max_levels),
            mean: 0.0,
            spread: Spread::default(),
        }
    }
}

impl Criterion for ByVariance<'_> {
    fn category_scores(
        &self,
        ranks: &[Rank],
        levels: usize,
        pool: &[Item],
        _: &mut Stream,
    ) -> Vec<f64> {
        let link = |item: &Item| {
            let row = item.row as usize;
            (usize::from(ranks[row]), self.labels[row].into(), item.weight.into())
        };
        means(levels, pool.iter().map(link))
    }

    /// Errors are measured from the first label, so that equal labels leave exactly none.
    #[inline(always)]
    fn enter(&mut self, pool: &[Item]) -> bool {
        let first = f64::from(self.labels[pool[0].row as usize]);
        let (mut sum, mut squares, mut weight) = (0.0, 0.0, 0);
        self.spread.errors.clear();
        self.spread.errors.extend(pool.iter().map(|item| {
            let error = f64::from(self.labels[item.row as usize]) - first;
            let weighted = f64::from(item.weight) * error;
            (sum, squares, weight) =
                (sum + weighted, squares + weighted * error, weight + u32::from(item.weight));
            weighted
        }));
        (self.spread.sum, self.spread.squares, self.spread.weight) = (sum, squares, weight);
        self.mean = first + sum / f64::from(weight);
        squares > 0.0
    }

    #[inline(always)]
    fn best(
        &mut self,
        pool: &[Item],
        columns: &[Column],
        min_leaf: usize,
        splits: &mut [Option<Split>; GROUP],
    ) {
        self.splitter.best(pool, &self.spread, columns, min_leaf, splits);
    }

    fn gain(&self, split: Split) -> f64 {
        self.spread.gain(split)
    }

    #[inline(always)]
    fn divide(&mut self, [left, _]: [&[Item]; 2]) -> [u32; 2] {
        let left: u32 = left.iter().map(|item| u32::from(item.weight)).sum();
        [left, self.spread.weight - left]
    }

    #[inline(always)]
    fn make_leaf(&self, tree: &mut Grown, position: usize) {
        tree.nodes[position] = Node::leaf(position, 0, true);
        tree.values.resize(tree.nodes.len(), 0.0);
        tree.values[position] = self.mean as f32;
    }
}
