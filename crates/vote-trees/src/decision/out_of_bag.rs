//! A forest's answers for the training rows, each from only the trees that never saw it.

use rayon::prelude::*;

use super::growing::Trees;
use super::ranks::Rank;
use super::vote::VoteBlock;

/// Where each such row ended in each tree. The trees may then answer in several ways.
pub(super) struct OutOfBag(Vec<Block>);

struct Block {
    first: usize,
    /// For each row, the number of trees that left it out.
    voters: Vec<u32>,
    /// For each tree, those rows and their leaves.
    leaves: Vec<Vec<[u32; 2]>>,
}

impl OutOfBag {
    /// Blocks are as small as answers of `outputs` numbers need.
    pub(super) fn of(
        Trees { trees, left_out, .. }: &Trees,
        columns: &[Vec<Rank>],
        outputs: usize,
    ) -> Self {
        let all = columns[0].len();
        let size = VoteBlock::even_size(all, columns.len(), outputs).next_multiple_of(64);
        let block = |first: usize| {
            let count = size.min(all - first);
            let mut voting = VoteBlock::new(count, columns.len(), 0, |stride, ranks| {
                for (column, own) in columns.iter().enumerate() {
                    let rows = ranks.chunks_mut(stride).zip(&own[first..]);
                    rows.for_each(|(row, &rank)| row[column] = rank);
                }
            });
            let (mut rows, mut voters, mut leaves) = (Vec::new(), vec![0; count], Vec::new());
            for (tree, left_out) in trees.iter().zip(left_out) {
                left_out.members(first, count, &mut rows);
                rows.iter().for_each(|&row| voters[row as usize] += 1);
                leaves.push(
                    voting.leaves(tree, &rows).map(|(row, leaf)| [row as u32, leaf]).collect(),
                );
            }
            Block { first, voters, leaves }
        };
        Self((0..all).into_par_iter().step_by(size).map(block).collect())
    }

    /// What `each` makes of every row that has voters, and of the mean of their answers. `vote` adds
    /// the answer of a tree's leaf.
    pub(super) fn map<T: Send>(
        &self,
        outputs: usize,
        vote: impl Fn(usize, u32, &mut [f32]) + Sync,
        each: impl Fn(usize, &[f32]) -> T + Sync,
    ) -> Vec<T> {
        let of_block = |Block { first, voters, leaves }: &Block| {
            let mut sums = vec![0.0; voters.len() * outputs];
            for (tree, leaves) in leaves.iter().enumerate() {
                for &[row, leaf] in leaves {
                    vote(tree, leaf, &mut sums[row as usize * outputs..][..outputs]);
                }
            }
            let rows = (*first..).zip(sums.chunks_mut(outputs).zip(voters));
            let answers =
                rows.filter(|(_, (_, voters))| **voters > 0).map(|(row, (sums, &voters))| {
                    sums.iter_mut().for_each(|sum| *sum /= voters as f32);
                    each(row, sums)
                });
            Vec::from_iter(answers)
        };
        self.0.par_iter().flat_map_iter(of_block).collect()
    }
}
