//! Trees that vote: one for a [`Tree`](super::Tree), many for a [`Forest`](super::Forest).

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use vote_core::classify::{ClassifyError, MAX_CLASSES, MAX_COLUMNS, Training, check_width, winner};
use vote_core::{Rows, Stream};

use super::TreeParams;
use super::entropy::NLogN;
use super::grow::{Soil, grow};
use super::node::Grown;
use super::ranks::{Rank, Ranking};
use super::split::Item;
use super::vote::Poll;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(remote = "Self")]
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
        let (rankings, columns) = Ranking::of_columns(training, params.max_thresholds());
        let table =
            NLogN::up_to(labels.len() * weights.iter().max().map_or(1, |&weight| weight.into()));
        let soil = Soil { rankings: &rankings, columns: &columns, classes, table, params };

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
            let grown = grow(&soil, pool_of(&draws, labels, &weights), &mut stream);
            training.step_done(count);
            (grown, left_out.collect::<RowSet>())
        };
        let ((trees, gains), left_out): ((Vec<_>, Vec<_>), Vec<_>) =
            (0..count).into_par_iter().with_max_len(1).map(grow_one).unzip();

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
        self.poll_blocks(rows, |mut poll, everyone| {
            self.trees.iter().for_each(|tree| poll.ask(tree, &everyone));
            poll.votes.into_iter().map(|votes| votes / self.trees.len() as f32).collect()
        })
    }

    /// A row leaves the poll once the remaining trees cannot change its class.
    pub(super) fn predict_all(&self, rows: Rows) -> Result<Vec<u32>, ClassifyError> {
        self.poll_blocks(rows, |mut poll, mut undecided| {
            for (asked, tree) in (1..).zip(&self.trees) {
                poll.ask(tree, &undecided);
                let remaining = self.trees.len() - asked;
                if asked > remaining
                    && ((asked - remaining - 1) / 2).is_multiple_of(4 + self.classes / 16)
                {
                    undecided.retain(|&row| !poll.leads_by(row, remaining as f32 + 0.01));
                }
            }
            poll.votes.chunks(self.classes).map(winner).collect()
        })
    }

    pub(super) fn leaves(&self, rows: Rows) -> Result<Vec<u32>, ClassifyError> {
        self.poll_blocks(rows, |mut poll, everyone| {
            let mut leaves = vec![0; everyone.len() * self.trees.len()];
            for (number, tree) in self.trees.iter().enumerate() {
                poll.ask(tree, &everyone);
                poll.last_leaves()
                    .for_each(|(row, leaf)| leaves[row * self.trees.len() + number] = leaf);
            }
            leaves
        })
    }

    fn poll_blocks<T: Send>(
        &self,
        rows: Rows,
        count: impl Fn(Poll, Vec<u32>) -> Vec<T> + Sync,
    ) -> Result<Vec<T>, ClassifyError> {
        check_width(rows.width(), self.rankings.len())?;
        let blocks: Vec<Rows> = rows.blocks(self.block_size(rows.len())).collect();
        let counted = blocks.into_par_iter().flat_map_iter(|block| {
            let fill =
                |stride, ranks: &mut _| Ranking::rank_rows(&self.rankings, block, stride, ranks);
            count(
                Poll::new(block.len(), block.width(), self.classes, fill),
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
            let mut poll = Poll::new(labels.len(), columns.len(), self.classes, |stride, ranks| {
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
                poll.ask(tree, &rows);
            }
            let answered = poll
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
        let blocks = rows.div_ceil(Poll::block_size(self.rankings.len(), self.classes));
        rows.div_ceil(blocks.max(1).next_multiple_of(rayon::current_num_threads())).max(32)
    }
}

/// How often each of `rows` rows comes up in as many draws.
fn draw_rows(rows: usize, stream: &mut Stream) -> Vec<u8> {
    let (mut draws, mut bits) = (vec![0u8; rows], 0);
    for draw in 0..rows {
        bits = if draw % 2 == 0 { stream.bits() } else { bits >> 32 };
        let row = ((u64::from(bits as u32) * rows as u64) >> 32) as usize;
        // Times the largest class weight, this must fit an item's. It is passed once in 10^14 rows.
        draws[row] = (draws[row] + 1).min(15);
    }
    draws
}

/// The rows that were drawn, each once, with its draws as weight.
fn pool_of(draws: &[u8], labels: &[u32], class_weights: &[u16]) -> Vec<Item> {
    let (mut pool, mut size) = (vec![Item::default(); draws.len()], 0);
    for (row, (&draws, &class)) in (0..).zip(draws.iter().zip(labels)) {
        pool[size] = Item {
            row,
            class: class as u16,
            weight: u16::from(draws) * class_weights[class as usize],
        };
        size += usize::from(draws > 0);
    }
    pool.truncate(size);
    pool
}

impl Serialize for Ensemble {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Self::serialize(self, serializer)
    }
}

impl<'de> Deserialize<'de> for Ensemble {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let read = Self::deserialize(deserializer)?;
        let categorical = || {
            (0..)
                .zip(&read.rankings)
                .filter(|(_, r)| matches!(r, Ranking::Categories(_)))
                .map(|(c, _)| c)
        };
        let is_sound = |tree: &Grown| {
            tree.is_sound(&read.rankings, read.classes)
                && tree.orders.iter().map(|order| order.0).eq(categorical())
        };
        let sound = (1..=MAX_CLASSES).contains(&read.classes)
            && (1..=MAX_COLUMNS).contains(&read.rankings.len())
            && read.rankings.iter().all(Ranking::is_sound)
            && read.importances.len() == read.rankings.len()
            && !read.trees.is_empty()
            && read.trees.iter().all(is_sound);
        sound.then_some(read).ok_or_else(|| serde::de::Error::custom(ClassifyError::Malformed))
    }
}
