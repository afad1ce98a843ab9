//! A forest's accuracy on the training rows that each tree never saw.

use rayon::prelude::*;
use vote_core::classify::winner;

use super::node::Grown;
use super::ranks::Rank;
use super::row_set::RowSet;
use super::vote::VoteBlock;

/// The accuracy on training rows, each answered by only the trees that never saw it.
pub(super) fn accuracy(
    trees: &[Grown],
    classes: usize,
    block_size: usize,
    columns: &[Vec<Rank>],
    labels: &[u32],
    left_out: &[RowSet],
) -> Option<f64> {
    let size = block_size.next_multiple_of(64);
    let blocks = labels.par_chunks(size).enumerate().map(|(block, labels)| {
        let first = block * size;
        let mut voting = VoteBlock::new(labels.len(), columns.len(), classes, |stride, ranks| {
            for (column, own) in columns.iter().enumerate() {
                let rows = ranks.chunks_mut(stride).zip(&own[first..]);
                rows.for_each(|(row, &rank)| row[column] = rank);
            }
        });
        let mut rows = Vec::new();
        for (tree, left_out) in trees.iter().zip(left_out) {
            left_out.members(first, labels.len(), &mut rows);
            voting.ask(tree, &rows);
        }
        let answered = voting
            .votes
            .chunks(classes)
            .zip(labels)
            .filter(|(votes, _)| votes.iter().any(|&v| v > 0.0));
        answered.fold((0, 0), |(right, all), (votes, &label)| {
            (right + usize::from(winner(votes) == label), all + 1)
        })
    });
    let (right, all) = blocks.reduce(|| (0, 0), |a, b| (a.0 + b.0, a.1 + b.1));
    (all > 0).then(|| right as f64 / all as f64)
}
