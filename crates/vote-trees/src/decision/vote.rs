//! Passing a block of rows down one tree after another, and counting the leaves' votes.

use super::node::Grown;
use super::ranks::{MISSING, Rank};

/// Rows that descend in step, so that each hides the others' waits.
const ABREAST: usize = 8;

/// A block of ranked rows, and the votes for them so far.
pub(super) struct Poll {
    /// A row every `stride`, which is a power of two.
    ranks: Vec<Rank>,
    stride: usize,
    /// The ranks of categorical columns, before any tree reordered them.
    categories: Vec<Vec<Rank>>,
    any_missing: bool,
    classes: usize,
    /// Row after row.
    pub(super) votes: Vec<f32>,
}

impl Poll {
    /// How many rows of `width` to poll at once: many, to spread the cost of fetching each tree,
    /// while their ranks and votes stay in the cache.
    pub(super) fn block_size(width: usize, classes: usize) -> usize {
        (256 * 1024 / (2 * width.next_power_of_two() + 4 * classes)).clamp(32, 4096)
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
            classes,
            votes: vec![0.0; rows * classes],
        }
    }

    /// Adds `tree`'s vote for each of `rows`.
    pub(super) fn ask(&mut self, tree: &Grown, rows: &[u32]) {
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
        match self.any_missing || !tree.orders.is_empty() {
            true => self.descend::<true>(tree, rows),
            false => self.descend::<false>(tree, rows),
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

    fn descend<const ANY_MISSING: bool>(&mut self, tree: &Grown, rows: &[u32]) {
        let (nodes, ranks, mask) = (&tree.nodes[..], &self.ranks[..], self.stride - 1);
        for group in rows.chunks(ABREAST) {
            let starts: [usize; ABREAST] =
                std::array::from_fn(|i| group[i.min(group.len() - 1)] as usize * self.stride);
            let mut at = [0u32; ABREAST];
            loop {
                for _ in 0..2 {
                    for (at, start) in at.iter_mut().zip(starts) {
                        let node = nodes[*at as usize];
                        // The mask keeps a leaf's class, read as a column, inside the row.
                        let rank = ranks[start + (node.subject() & mask)];
                        *at = node.left
                            + u32::from(if ANY_MISSING {
                                node.sends_right(rank)
                            } else {
                                rank > node.cut
                            });
                    }
                }
                if at.iter().fold(true, |done, &at| done & nodes[at as usize].is_leaf()) {
                    break;
                }
            }
            for (&row, position) in group.iter().zip(at) {
                let (votes, leaf) =
                    (&mut self.votes[row as usize * self.classes..], nodes[position as usize]);
                match leaf.is_pure() {
                    true => votes[leaf.subject()] += 1.0,
                    false => {
                        tree.shares_of(position).for_each(|(class, share)| votes[class] += share)
                    }
                }
            }
        }
    }
}
