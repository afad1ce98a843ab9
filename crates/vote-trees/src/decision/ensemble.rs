//! Trees that vote for classes: one for a [`Tree`](super::Tree), many for a [`Forest`](super::Forest).

use std::collections::BTreeMap;

use rayon::prelude::*;
use vote_core::Rows;
use vote_core::classify::{ClassifyError, Training, winner};

use super::bootstrap::Sampler;
use super::calibration::{Calibration, Evidence};
use super::criterion::ByEntropy;
use super::entropy::NLogN;
use super::growing::{Grower, Plan, Trees};
use super::node::Grown;
use super::out_of_bag::OutOfBag;
use super::ranks::Ranking;
use super::vote::VoteBlock;
use super::{Explanation, TreeParams};

#[derive(Debug, Clone, PartialEq)]
pub(super) struct Ensemble {
    pub(super) rankings: Vec<Ranking>,
    pub(super) classes: usize,
    pub(super) trees: Vec<Grown>,
    pub(super) importances: Vec<f64>,
    pub(super) out_of_bag_accuracy: Option<f64>,
    /// Only a forest has one, since format 3.
    pub(super) calibration: Option<Box<Calibration>>,
}

impl Ensemble {
    pub(super) fn train(
        training: &Training,
        params: &TreeParams,
        plan: Plan,
    ) -> Result<Self, ClassifyError> {
        let (labels, classes) = (training.labels(), training.classes());
        let sampler = Sampler::new(labels, classes, training.weights(), &params.class_weights)?;
        let table = NLogN::up_to(sampler.ample_weight());
        let grower = Grower::new(training, params, sampler, |a, b| f64::from(a != b))?;
        let grown = grower.grow(
            plan,
            0,
            |pool| ByEntropy::new(&table, classes, grower.max_levels(), pool),
            |tree, row, leaf| {
                f64::from(tree.nodes[leaf as usize].subject() != labels[row] as usize)
            },
        )?;
        let fitted = matches!(plan, Plan::Scored(_)).then(|| {
            let out_of_bag = OutOfBag::of(&grown, &grower.data.columns, classes);
            Calibration::fit(&Evidence {
                trees: &grown.trees,
                out_of_bag,
                labels,
                classes,
                sampler: &grower.sampler,
            })
        });
        let (calibration, accuracy) = fitted.map(|(own, accuracy)| (own.into(), accuracy)).unzip();
        let (Trees { trees, importances, .. }, rankings) = (grown, grower.data.rankings);
        let out_of_bag_accuracy = accuracy.flatten();
        Ok(Self { rankings, classes, trees, importances, out_of_bag_accuracy, calibration }
            .shrunk())
    }

    pub(super) fn shrinkage(&self) -> f32 {
        self.calibration.as_ref().map_or(0.0, |calibration| calibration.shrinkage)
    }

    /// With the values that its shrinkage gives the trees' nodes.
    pub(super) fn shrunk(mut self) -> Self {
        let (strength, classes) = (self.shrinkage(), self.classes);
        if strength > 0.0 {
            let shrink =
                |tree: &mut Grown| tree.values = tree.shrunk(&tree.class_means(classes), strength);
            self.trees.par_iter_mut().for_each(shrink);
        }
        self
    }

    pub(super) fn probabilities(&self, rows: Rows) -> Result<Vec<f32>, ClassifyError> {
        VoteBlock::map(&self.rankings, self.classes, rows, |mut voting, everyone| {
            self.trees.iter().for_each(|tree| voting.ask(tree, &everyone));
            voting.votes.chunks_mut(self.classes).for_each(|votes| self.finish(votes));
            voting.votes
        })
    }

    /// Turns one row's `votes` into probabilities.
    fn finish(&self, votes: &mut [f32]) {
        votes.iter_mut().for_each(|votes| *votes /= self.trees.len() as f32);
        self.calibration.iter().for_each(|calibration| calibration.apply(votes));
    }

    /// Where the most votes win, a row drops out once the remaining trees cannot change its class.
    pub(super) fn predict_all(&self, rows: Rows) -> Result<Vec<u32>, ClassifyError> {
        let can_stop = self.shrinkage() == 0.0;
        // The prior has up to one vote.
        let slack = 0.01 + f32::from(self.calibration.is_some());
        VoteBlock::map(&self.rankings, self.classes, rows, |mut voting, mut undecided| {
            for (asked, tree) in (1..).zip(&self.trees) {
                voting.ask(tree, &undecided);
                let remaining = self.trees.len() - asked;
                let is_check_due =
                    || ((asked - remaining - 1) / 2).is_multiple_of(4 + self.classes / 16);
                if can_stop && asked > remaining && is_check_due() {
                    undecided.retain(|&row| !voting.leads_by(row, remaining as f32 + slack));
                }
            }
            for row in undecided {
                if !(can_stop && voting.leads_by(row, slack)) {
                    self.finish(&mut voting.votes[row as usize * self.classes..][..self.classes]);
                }
            }
            voting.votes.chunks(self.classes).map(winner).collect()
        })
    }

    pub(super) fn leaves(&self, rows: Rows) -> Result<Vec<u32>, ClassifyError> {
        VoteBlock::map(&self.rankings, 0, rows, |mut voting, everyone| {
            let mut leaves = vec![0; everyone.len() * self.trees.len()];
            for (number, tree) in self.trees.iter().enumerate() {
                let reached = voting.leaves(tree, &everyone);
                reached.for_each(|(row, leaf)| leaves[row * self.trees.len() + number] = leaf);
            }
            leaves
        })
    }

    /// Of the probability of each row's own answer.
    pub(super) fn explain(&self, rows: Rows) -> Result<Option<Vec<Explanation>>, ClassifyError> {
        if self.trees[0].weights.is_empty() {
            return Ok(None);
        }
        let mut baselines = vec![0.0; self.classes];
        for tree in &self.trees {
            let leaves = (0..).zip(&tree.nodes).filter(|(_, node)| node.is_leaf());
            for (leaf, _) in leaves {
                let reached = tree.weights[leaf as usize] / tree.weights[0];
                tree.shares_of(leaf).for_each(|(class, share)| baselines[class] += reached * share);
            }
        }
        self.finish(&mut baselines);
        let explain =
            |voting, everyone: Vec<u32>| self.explain_block(voting, &everyone, &baselines);
        VoteBlock::map(&self.rankings, self.classes, rows, explain).map(Some)
    }

    fn explain_block(
        &self,
        mut voting: VoteBlock,
        everyone: &[u32],
        baselines: &[f32],
    ) -> Vec<Explanation> {
        self.trees.iter().for_each(|tree| voting.ask(tree, everyone));
        let mut by_answer: BTreeMap<usize, Vec<u32>> = BTreeMap::new();
        for (&row, votes) in everyone.iter().zip(voting.votes.chunks_mut(self.classes)) {
            self.finish(votes);
            by_answer.entry(winner(votes) as usize).or_default().push(row);
        }
        let mut explanations = vec![Explanation::new(self.rankings.len()); everyone.len()];
        for (&class, rows) in &by_answer {
            for tree in &self.trees {
                let share =
                    |leaf| tree.shares_of(leaf).find(|own| own.0 == class).map_or(0.0, |own| own.1);
                let values = tree
                    .shrunk(&tree.means(1, |leaf, mean| mean[0] = share(leaf)), self.shrinkage());
                voting.reorder(tree, rows);
                for &row in rows {
                    explanations[row as usize].add(
                        tree,
                        &values,
                        voting.ranks_of(row),
                        1.0 / self.trees.len() as f64,
                    );
                }
            }
            for row in rows.iter().map(|&row| row as usize) {
                explanations[row].stretch(
                    baselines[class].into(),
                    voting.votes[row * self.classes + class].into(),
                );
            }
        }
        explanations
    }
}
