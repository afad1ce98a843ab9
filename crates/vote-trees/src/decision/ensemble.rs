//! Trees that vote: one for a [`Tree`](super::Tree), many for a [`Forest`](super::Forest).

use rayon::prelude::*;
use vote_core::classify::{ClassifyError, Training, check_width, winner};
use vote_core::{Rows, Stream};

use super::bootstrap::Sampler;
use super::entropy::NLogN;
use super::grow::{RankedData, grow};
use super::node::Grown;
use super::ranks::Ranking;
use super::row_set::RowSet;
use super::vote::VoteBlock;
use super::{TreeParams, importance, out_of_bag};

#[derive(Debug, Clone, PartialEq)]
pub(super) struct Ensemble {
    pub(super) rankings: Vec<Ranking>,
    pub(super) classes: usize,
    pub(super) trees: Vec<Grown>,
    pub(super) importances: Vec<f64>,
    pub(super) out_of_bag_accuracy: Option<f64>,
}

/// What to grow.
#[derive(Clone, Copy)]
pub(super) enum Plan {
    /// One tree on all rows. Its importances are the information gained.
    Tree,
    /// This many on bootstrap samples, with the same importances.
    Bagged(usize),
    /// The same, with accuracy and importances measured on the rows that each left out.
    Scored(usize),
}

impl Ensemble {
    pub(super) fn train(
        training: &Training,
        params: &TreeParams,
        plan: Plan,
    ) -> Result<Self, ClassifyError> {
        let (labels, classes) = (training.labels(), training.classes());
        params.check(training.rows().width())?;
        let sampler = Sampler::new(training, &params.class_weights)?;
        let count = if let Plan::Bagged(count) | Plan::Scored(count) = plan { count } else { 1 };
        let stage = training.progress().stage("growing trees", count)?;
        let (rankings, columns) = Ranking::of_columns(training, params.max_thresholds());
        let table = NLogN::up_to(sampler.ample_weight());
        let data = RankedData { rankings: &rankings, columns: &columns, classes, table, params };
        let scored = matches!(plan, Plan::Scored(_))
            .then(|| RowSet::counting(labels.len(), training.weights()));

        let grow_one = |number: usize| {
            let stream = &mut Stream::new(params.seed, number as u64);
            let pool = match plan {
                Plan::Tree => sampler.all(),
                _ => sampler.sample(number, count, stream),
            };
            let left_out = scored.as_ref().map(|rows| rows.without(&pool));
            let (tree, gains) = grow(&data, pool, stream, &stage)?;
            let tested = left_out.map(|rows| {
                (importance::swap_columns(&tree, count, &columns, labels, &rows, stream), rows)
            });
            stage.advance(1).map(|()| ((tree, gains), tested))
        };
        let ((trees, gains), tested): ((Vec<_>, Vec<_>), Vec<_>) =
            (0..count).into_par_iter().with_max_len(1).map(grow_one).collect::<Result<_, _>>()?;
        let (changes, left_out): (Vec<_>, Vec<_>) = tested.into_iter().flatten().unzip();

        let importance = |column: usize| match plan {
            Plan::Scored(_) => importance::worth(column, changes.iter().map(Vec::as_slice)),
            _ => gains.iter().map(|gains| gains[column]).sum(),
        };
        let mut importances: Vec<f64> = (0..columns.len()).map(importance).collect();
        let total = importances.iter().sum::<f64>().max(1.0);
        importances.iter_mut().for_each(|importance| *importance /= total);
        let mut ensemble =
            Self { rankings, classes, trees, importances, out_of_bag_accuracy: None };
        if scored.is_some() {
            let size = ensemble.block_size(labels.len());
            ensemble.out_of_bag_accuracy =
                out_of_bag::accuracy(&ensemble.trees, classes, size, &columns, labels, &left_out);
        }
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
                let is_check_due =
                    || ((asked - remaining - 1) / 2).is_multiple_of(4 + self.classes / 16);
                if asked > remaining && is_check_due() {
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

    /// Even blocks, the same number for each thread.
    fn block_size(&self, rows: usize) -> usize {
        let blocks = rows.div_ceil(VoteBlock::block_size(self.rankings.len(), self.classes));
        rows.div_ceil(blocks.max(1).next_multiple_of(rayon::current_num_threads())).max(32)
    }
}
