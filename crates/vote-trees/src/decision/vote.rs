//! Passing a block of rows down one tree after another, and counting the leaves' votes.

use rayon::prelude::*;
use vote_core::Rows;
use vote_core::classify::{ClassifyError, check_width};

use super::node::{Grown, add_values};
use super::ranks::{MISSING, Rank, Ranking};

/// Rows that descend in step, so that each hides the others' waits.
const ABREAST: usize = 8;

/// A block of ranked rows, and the votes for them so far.
pub(super) struct VoteBlock {
    /// A row every `stride`, which is a power of two.
    ranks: Vec<Rank>,
    stride: usize,
    /// The ranks of categorical columns, before any tree reordered them.
    categories: Vec<Vec<Rank>>,
    any_missing: bool,
    classes: usize,
    /// Those on their way, and those that have arrived.
    walkers: [Vec<Walker>; 2],
    /// Row after row.
    pub(super) votes: Vec<f32>,
}

impl VoteBlock {
    /// How many of `rows` rows of `width` to take at once: many, to spread the cost of fetching each
    /// tree, while their ranks and votes stay in the cache. Each thread gets as many blocks.
    pub(super) fn even_size(rows: usize, width: usize, classes: usize) -> usize {
        let most = (256 * 1024 / (2 * width.next_power_of_two() + 4 * classes)).clamp(32, 4096);
        let blocks = rows.div_ceil(most).max(1).next_multiple_of(rayon::current_num_threads());
        rows.div_ceil(blocks).max(32)
    }

    /// What `count` makes of each block of `rows`, and of the numbers of its rows.
    pub(super) fn map<T: Send>(
        rankings: &[Ranking],
        classes: usize,
        rows: Rows,
        count: impl Fn(Self, Vec<u32>) -> Vec<T> + Sync,
    ) -> Result<Vec<T>, ClassifyError> {
        check_width(rows.width(), rankings.len())?;
        let blocks =
            Vec::from_iter(rows.blocks(Self::even_size(rows.len(), rankings.len(), classes)));
        let counted = blocks.into_par_iter().flat_map_iter(|block| {
            let fill = |stride, ranks: &mut _| Ranking::rank_rows(rankings, block, stride, ranks);
            count(
                Self::new(block.len(), block.width(), classes, fill),
                (0..block.len() as u32).collect(),
            )
        });
        Ok(counted.collect())
    }

    /// `fill` is given the stride and writes the ranks.
    pub(super) fn new(
        rows: usize,
        width: usize,
        classes: usize,
        fill: impl FnOnce(usize, &mut [Rank]),
    ) -> Self {
        let stride = width.next_power_of_two();
        let mut ranks = vec![1; rows * stride];
        fill(stride, &mut ranks);
        let any_missing = ranks.contains(&MISSING);
        Self {
            ranks,
            stride,
            categories: Vec::new(),
            any_missing,
            walkers: Default::default(),
            classes,
            votes: vec![0.0; rows * classes],
        }
    }

    /// Adds `tree`'s vote for each of `rows`.
    pub(super) fn ask(&mut self, tree: &Grown, rows: &[u32]) {
        drop(self.leaves(tree, rows));
        let shift = self.stride.trailing_zeros();
        for &Walker { start, at } in &self.walkers[1] {
            let votes = &mut self.votes[(start >> shift) as usize * self.classes..][..self.classes];
            match tree.values.is_empty() {
                true => tree.add_shares(at, votes),
                false => add_values(&tree.values, at, votes),
            }
        }
    }

    /// Each of `rows`, in some order, with the leaf of `tree` that it reaches.
    pub(super) fn leaves(
        &mut self,
        tree: &Grown,
        rows: &[u32],
    ) -> impl Iterator<Item = (usize, u32)> {
        self.reorder(tree, rows);
        match self.any_missing || !tree.orders.is_empty() {
            true => self.descend::<true>(tree, rows),
            false => self.descend::<false>(tree, rows),
        }
        let shift = self.stride.trailing_zeros();
        self.walkers[1].iter().map(move |walker| ((walker.start >> shift) as usize, walker.at))
    }

    /// The ranks of `row`, as the tree that it was last reordered for has them.
    pub(super) fn ranks_of(&self, row: u32) -> &[Rank] {
        &self.ranks[row as usize * self.stride..][..self.stride]
    }

    /// Gives the categories of `rows` the ranks that they have in `tree`.
    pub(super) fn reorder(&mut self, tree: &Grown, rows: &[u32]) {
        for (i, (column, order)) in tree.orders.iter().enumerate() {
            if self.categories.len() == i {
                self.categories
                    .push(self.ranks[*column..].iter().step_by(self.stride).copied().collect());
            }
            for &row in rows {
                self.ranks[row as usize * self.stride + column] =
                    order[usize::from(self.categories[i][row as usize])];
            }
        }
    }

    /// Whether `row`'s leading class is more than `margin` ahead.
    pub(super) fn leads_by(&self, row: u32, margin: f32) -> bool {
        let (mut first, mut second) = (0.0, 0.0);
        for &votes in &self.votes[row as usize * self.classes..][..self.classes] {
            let lesser = if votes < first { votes } else { first };
            second = if lesser > second { lesser } else { second };
            first = if votes > first { votes } else { first };
        }
        first - second > margin
    }

    /// Rows take a few steps at a time, and those that have arrived then drop out, so that one deep
    /// branch does not hold up the rest.
    fn descend<const ANY_MISSING: bool>(&mut self, tree: &Grown, rows: &[u32]) {
        const STEPS: usize = 4;
        let (nodes, ranks, mask) = (&tree.nodes[..], &self.ranks[..], self.stride - 1);
        let (shift, mut arrived) = (self.stride.trailing_zeros(), 0);
        let [walking, done] = &mut self.walkers;
        walking.clear();
        walking.extend(rows.iter().map(|&row| Walker { start: row << shift, at: 0 }));
        done.resize(rows.len(), Walker::default());
        while let (count, Some(&filler)) = (walking.len(), walking.last()) {
            walking.resize(count.next_multiple_of(ABREAST), filler);
            for group in walking.as_chunks_mut::<ABREAST>().0 {
                let mut at = group.map(|walker| walker.at);
                for _ in 0..STEPS {
                    for (at, walker) in at.iter_mut().zip(&*group) {
                        let node = nodes[*at as usize];
                        // The mask keeps a leaf's class, read as a column, inside the row.
                        let rank = ranks[walker.start as usize + (node.subject() & mask)];
                        *at = node.left
                            + u32::from(if ANY_MISSING {
                                node.sends_right(rank)
                            } else {
                                rank > node.cut
                            });
                    }
                }
                group.iter_mut().zip(at).for_each(|(walker, at)| walker.at = at);
            }
            let (list, done, mut still) = (&mut walking[..count], &mut done[..], 0);
            for i in 0..count {
                let walker = list[i];
                (list[still], done[arrived + i - still]) = (walker, walker);
                still += usize::from(!nodes[walker.at as usize].is_leaf());
            }
            arrived += count - still;
            walking.truncate(still);
        }
    }
}

/// A row on its way down: where its ranks start, and the node that it is at.
#[derive(Clone, Copy, Default)]
struct Walker {
    start: u32,
    at: u32,
}
