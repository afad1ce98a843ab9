//! The training rows that each tree never saw, and the forest's accuracy on them.

use rayon::prelude::*;
use vote_core::Stream;
use vote_core::classify::winner;

use super::ensemble::Ensemble;
use super::pool::Item;
use super::ranks::Rank;
use super::vote::VoteBlock;

/// A bit for each training row.
#[derive(Clone)]
pub(super) struct RowSet(Vec<u64>);

impl RowSet {
    /// Those of `rows` rows that count for anything.
    pub(super) fn counting(rows: usize, weights: Option<&[f64]>) -> Self {
        let mut words = vec![0; rows.div_ceil(64)];
        for row in (0..rows).filter(|&row| weights.is_none_or(|weights| weights[row] > 0.0)) {
            words[row / 64] |= 1 << (row % 64);
        }
        Self(words)
    }

    /// These rows, less those of `pool`.
    pub(super) fn without(&self, pool: &[Item]) -> Self {
        // Four sets, so that no row waits for the last.
        let mut drawn = vec![[0u64; 4]; self.0.len()];
        for (position, item) in pool.iter().enumerate() {
            drawn[item.row as usize / 64][position % 4] |= 1 << (item.row % 64);
        }
        Self(self.0.iter().zip(drawn).map(|(word, [a, b, c, d])| word & !(a | b | c | d)).collect())
    }

    /// Up to `count` of them, in a random order. They are rows of a table of `rows`.
    pub(super) fn sample(&self, rows: usize, count: usize, stream: &mut Stream) -> Vec<usize> {
        let mut members = Vec::new();
        self.members(0, rows, &mut members);
        let count = count.min(members.len());
        for place in 0..count {
            let drawn = place + stream.below(members.len() - place);
            members.swap(place, drawn);
        }
        members[..count].iter().map(|&row| row as usize).collect()
    }

    /// Writes those among `count` rows from `first`, a multiple of 64, as distances from it.
    fn members(&self, first: usize, count: usize, members: &mut Vec<u32>) {
        members.clear();
        for (start, mut word) in
            (0..count as u32).step_by(64).zip(self.0[first / 64..].iter().copied())
        {
            while word != 0 {
                members.push(start + word.trailing_zeros());
                word &= word - 1;
            }
        }
    }
}

/// The accuracy on training rows, each answered by only the trees that never saw it.
pub(super) fn accuracy(
    forest: &Ensemble,
    columns: &[Vec<Rank>],
    labels: &[u32],
    left_out: &[RowSet],
) -> Option<f64> {
    let size = forest.block_size(labels.len()).next_multiple_of(64);
    let blocks = labels.par_chunks(size).enumerate().map(|(block, labels)| {
        let first = block * size;
        let mut voting =
            VoteBlock::new(labels.len(), columns.len(), forest.classes, |stride, ranks| {
                for (column, own) in columns.iter().enumerate() {
                    let rows = ranks.chunks_mut(stride).zip(&own[first..]);
                    rows.for_each(|(row, &rank)| row[column] = rank);
                }
            });
        let mut rows = Vec::new();
        for (tree, left_out) in forest.trees.iter().zip(left_out) {
            left_out.members(first, labels.len(), &mut rows);
            voting.ask(tree, &rows);
        }
        let answered = voting
            .votes
            .chunks(forest.classes)
            .zip(labels)
            .filter(|(votes, _)| votes.iter().any(|&v| v > 0.0));
        answered.fold((0, 0), |(right, all), (votes, &label)| {
            (right + usize::from(winner(votes) == label), all + 1)
        })
    });
    let (right, all) = blocks.reduce(|| (0, 0), |a, b| (a.0 + b.0, a.1 + b.1));
    (all > 0).then(|| right as f64 / all as f64)
}
