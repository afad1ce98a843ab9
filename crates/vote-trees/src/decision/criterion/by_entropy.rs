//! Splitting classes by the information that is gained (chapter 11.4.2).

use std::cmp::Reverse;

use vote_core::Stream;

use super::super::categories::means;
use super::super::entropy::NLogN;
use super::super::node::{Grown, Node, Share};
use super::super::pool::{Item, Part, Tally};
use super::super::ranks::Rank;
use super::super::split::{Column, GROUP, Split, Splitter};
use super::Criterion;

pub(in super::super) struct ByEntropy<'a> {
    table: &'a NLogN,
    splitter: Splitter<'a>,
    /// Of the present node, unless that has only the class `pure`.
    tally: Tally,
    pure: Option<u16>,
    /// The classes of all open nodes, and where those of each start.
    parts: Vec<Part>,
    starts: Vec<usize>,
    weights: Vec<u32>,
}

impl<'a> ByEntropy<'a> {
    pub(in super::super) fn new(
        table: &'a NLogN,
        classes: usize,
        max_levels: usize,
        root: &[Item],
    ) -> Self {
        let (tally, splitter) =
            (Tally::of(root, classes), Splitter::new(table, classes, max_levels));
        let parts = tally.parts.clone();
        Self { table, splitter, tally, pure: None, parts, starts: vec![0], weights: Vec::new() }
    }
}

impl Criterion for ByEntropy<'_> {
    /// Reciprocal averaging: a category scores the mean of its rows' classes, and a class the mean of
    /// its rows' categories. This converges on the axis along which they differ most.
    fn category_scores(
        &self,
        ranks: &[Rank],
        levels: usize,
        pool: &[Item],
        stream: &mut Stream,
    ) -> Vec<f64> {
        let classes = self.tally.slots.len();
        let links = || {
            pool.iter().map(|item| {
                (
                    usize::from(ranks[item.row as usize]),
                    usize::from(item.class),
                    f64::from(item.weight),
                )
            })
        };
        let of_categories = |of_classes: &[f64]| {
            means(levels, links().map(|(rank, class, weight)| (rank, of_classes[class], weight)))
        };
        let mut scores = of_categories(&Vec::from_iter((0..classes).map(|_| stream.normal())));
        for _ in 0..if classes > 2 { 3 } else { 0 } {
            let links = links().map(|(rank, class, weight)| (class, scores[rank], weight));
            scores = of_categories(&means(classes, links));
        }
        scores
    }

    #[inline(always)]
    fn enter(&mut self, _: &[Item]) -> bool {
        let start = self.starts.pop().expect("the node was opened");
        self.pure = if let [(class, _)] = self.parts[start..] { Some(class) } else { None };
        if self.pure.is_none() {
            self.tally.set(&self.parts[start..]);
        }
        self.parts.truncate(start);
        self.pure.is_none()
    }

    #[inline(always)]
    fn best(
        &mut self,
        pool: &[Item],
        columns: &[Column],
        min_leaf: usize,
        splits: &mut [Option<Split>; GROUP],
    ) {
        self.splitter.best(pool, &self.tally, columns, min_leaf, splits);
    }

    #[inline(always)]
    fn gain(&self, split: Split) -> f64 {
        (self.tally.bits(self.table) - split.cost).max(0) as f64
    }

    /// Only the smaller side is weighed: the other has the rest.
    #[inline(always)]
    fn divide(&mut self, [left, right]: [&[Item]; 2]) -> [u32; 2] {
        let is_left_smaller = left.len() < right.len();
        self.tally.weigh(if is_left_smaller { left } else { right }, &mut self.weights);
        for is_smaller in [!is_left_smaller, is_left_smaller] {
            self.starts.push(self.parts.len());
            let own =
                self.tally.parts.iter().zip(&self.weights).map(|(&(class, whole), &smaller)| {
                    (class, if is_smaller { smaller } else { whole - smaller })
                });
            push_present(&mut self.parts, own);
        }
        let smaller: u32 = self.weights.iter().sum();
        let left = if is_left_smaller { smaller } else { self.tally.total - smaller };
        [left, self.tally.total - left]
    }

    #[inline(always)]
    fn make_leaf(&self, tree: &mut Grown, position: usize) {
        match self.pure {
            Some(class) => tree.nodes[position] = Node::leaf(position, class, true),
            None => make_mixed_leaf(tree, position, &self.tally),
        }
    }
}

/// Adds those of `parts` that weigh anything, with no branch for the processor to guess.
fn push_present(stack: &mut Vec<Part>, parts: impl ExactSizeIterator<Item = Part>) {
    let mut size = stack.len();
    stack.resize(size + parts.len(), (0, 0));
    for part in parts {
        stack[size] = part;
        size += usize::from(part.1 > 0);
    }
    stack.truncate(size);
}

fn make_mixed_leaf(tree: &mut Grown, position: usize, tally: &Tally) {
    let largest = tally.parts.iter().max_by_key(|&&(class, weight)| (weight, Reverse(class)));
    tree.nodes[position] = Node::leaf(position, largest.map_or(0, |part| part.0), false);
    let share = |&(class, weight): &Part| Share {
        leaf: position as u32,
        class: class.into(),
        share: weight as f32 / tally.total as f32,
    };
    tree.shares.extend(tally.parts.iter().map(share));
}
