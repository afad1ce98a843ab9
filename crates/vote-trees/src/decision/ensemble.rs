//! Trees that vote: one for a [`Tree`](super::Tree), many for a [`Forest`](super::Forest).

use rayon::prelude::*;
use vote_core::classify::{ClassifyError, Training, check_width, winner};
use vote_core::{Rows, Stream};

use super::TreeParams;
use super::bootstrap::{draw_rows, pool_of};
use super::entropy::NLogN;
use super::grow::{RankedData, grow};
use super::node::Grown;
use super::ranks::{Rank, Ranking};
use super::vote::VoteBlock;

#[derive(Debug, Clone, PartialEq)]
pub(super) struct Ensemble {
    pub(super) rankings: Vec<Ranking>,
    pub(super) classes: usize,
    pub(super) trees: Vec<Grown>,
    pub(super) importances: Vec<f64>,
    pub(super) out_of_bag_accuracy: Option<f64>,
}

/// A bit for each training row.
type RowSet = Vec<u64>;

impl Ensemble {
    /// `count` trees, each on its own `bootstrap` sample or else on all rows.
    pub(super) fn train(
        training: &Training,
        params: &TreeParams,
        count: usize,
        bootstrap: bool,
    ) -> Result<Self, ClassifyError> {
        let (labels, classes) = (training.labels(), training.classes());
        params.check(training.rows().width())?;
        let weights = params.class_weights.whole(training)?;
        let stage = training.progress().stage("growing trees", count)?;
        let (rankings, columns) = Ranking::of_columns(training, params.max_thresholds());
        let heaviest = weights.iter().max().map_or(1, |&weight| weight as usize);
        let table = NLogN::up_to(labels.len().saturating_mul(heaviest));
        let data = RankedData { rankings: &rankings, columns: &columns, classes, table, params };

        let grow_one = |number: usize| {
            let mut stream = Stream::new(params.seed, number as u64);
            let draws = if bootstrap {
                draw_rows(labels.len(), &mut stream)
            } else {
                vec![1; labels.len()]
            };
            let left_out = draws
                .chunks(64)
                .map(|draws| draws.iter().rev().fold(0, |set, &n| set << 1 | u64::from(n == 0)));
            let grown = grow(&data, pool_of(&draws, labels, &weights), &mut stream, &stage)?;
            stage.advance(1).map(|()| (grown, left_out.collect::<RowSet>()))
        };
        let ((trees, gains), left_out): ((Vec<_>, Vec<_>), Vec<_>) =
            (0..count).into_par_iter().with_max_len(1).map(grow_one).collect::<Result<_, _>>()?;

        let mut importances: Vec<f64> =
            (0..columns.len()).map(|c| gains.iter().map(|gains| gains[c]).sum()).collect();
        let total = importances.iter().sum::<f64>().max(1.0);
        importances.iter_mut().for_each(|importance| *importance /= total);
        let mut ensemble =
            Self { rankings, classes, trees, importances, out_of_bag_accuracy: None };
        ensemble.out_of_bag_accuracy = ensemble.score_left_out(&columns, labels, &left_out);
        Ok(ensemble)
    }

    pub(super) fn probabilities(&self, rows: Rows) -> Result<Vec<f32>, ClassifyError> {
        self.vote_in_blocks(rows, |mut voting, everyone| {
            self.trees.iter().for_each(|tree| voting.ask(tree, &everyone));
            voting.votes.into_iter().map(|votes| votes / self.trees.len() as f32).collect()
        })
    }

    /// A row drops out once the remaining trees cannot change its class.
    pub(super) fn predict_all(&self, rows: Rows) -> Result<Vec<u32>, ClassifyError> {
        self.vote_in_blocks(rows, |mut voting, mut undecided| {
            for (asked, tree) in (1..).zip(&self.trees) {
                voting.ask(tree, &undecided);
                let remaining = self.trees.len() - asked;
                if asked > remaining
                    && ((asked - remaining - 1) / 2).is_multiple_of(4 + self.classes / 16)
                {
                    undecided.retain(|&row| !voting.leads_by(row, remaining as f32 + 0.01));
                }
            }
            voting.votes.chunks(self.classes).map(winner).collect()
        })
    }

    pub(super) fn leaves(&self, rows: Rows) -> Result<Vec<u32>, ClassifyError> {
        self.vote_in_blocks(rows, |mut voting, everyone| {
            let mut leaves = vec![0; everyone.len() * self.trees.len()];
            for (number, tree) in self.trees.iter().enumerate() {
                voting.ask(tree, &everyone);
                voting
                    .last_leaves()
                    .for_each(|(row, leaf)| leaves[row * self.trees.len() + number] = leaf);
            }
            leaves
        })
    }

    fn vote_in_blocks<T: Send>(
        &self,
        rows: Rows,
        count: impl Fn(VoteBlock, Vec<u32>) -> Vec<T> + Sync,
    ) -> Result<Vec<T>, ClassifyError> {
        check_width(rows.width(), self.rankings.len())?;
        let blocks: Vec<Rows> = rows.blocks(self.block_size(rows.len())).collect();
        let counted = blocks.into_par_iter().flat_map_iter(|block| {
            let fill =
                |stride, ranks: &mut _| Ranking::rank_rows(&self.rankings, block, stride, ranks);
            count(
                VoteBlock::new(block.len(), block.width(), self.classes, fill),
                (0..block.len() as u32).collect(),
            )
        });
        Ok(counted.collect())
    }

    /// The accuracy on training rows, each answered by only the trees that never saw it.
    fn score_left_out(
        &self,
        columns: &[Vec<Rank>],
        labels: &[u32],
        left_out: &[RowSet],
    ) -> Option<f64> {
        let size = self.block_size(labels.len()).next_multiple_of(64);
        let blocks = labels.par_chunks(size).enumerate().map(|(block, labels)| {
            let first = block * size;
            let mut voting =
                VoteBlock::new(labels.len(), columns.len(), self.classes, |stride, ranks| {
                    for (column, own) in columns.iter().enumerate() {
                        ranks
                            .chunks_mut(stride)
                            .zip(&own[first..])
                            .for_each(|(row, &rank)| row[column] = rank);
                    }
                });
            let mut rows = Vec::new();
            for (tree, left_out) in self.trees.iter().zip(left_out) {
                rows.clear();
                for (start, mut set) in
                    (0..labels.len() as u32).step_by(64).zip(left_out[first / 64..].iter().copied())
                {
                    while set != 0 {
                        rows.push(start + set.trailing_zeros());
                        set &= set - 1;
                    }
                }
                voting.ask(tree, &rows);
            }
            let answered = voting
                .votes
                .chunks(self.classes)
                .zip(labels)
                .filter(|(votes, _)| votes.iter().any(|&v| v > 0.0));
            answered.fold((0, 0), |(right, all), (votes, &label)| {
                (right + usize::from(winner(votes) == label), all + 1)
            })
        });
        let (right, all) = blocks.reduce(|| (0, 0), |a, b| (a.0 + b.0, a.1 + b.1));
        (all > 0).then(|| right as f64 / all as f64)
    }

    /// Even blocks, the same number for each thread.
    fn block_size(&self, rows: usize) -> usize {
        let blocks = rows.div_ceil(VoteBlock::block_size(self.rankings.len(), self.classes));
        rows.div_ceil(blocks.max(1).next_multiple_of(rayon::current_num_threads())).max(32)
    }
}
