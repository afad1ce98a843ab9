//! Regression: trees that answer with a measurement.

mod intervals;
mod rounds;
mod saved;

use vote_core::classify::{ClassifyError, Training};
use vote_core::{ParamError, Rows};

use super::growing::Plan;
use super::node::Grown;
use super::ranks::Ranking;
use super::vote::VoteBlock;
use super::{Explanation, ForestParams, Names, TreeParams, rules};
use intervals::Residuals;

/// A forest, or one tree, that predicts a measurement.
///
/// A forest has a second round, grown on the errors that the first makes out of bag, if
/// that helps. Each round is shrunk as far as its own out-of-bag rows bear out.
///
/// ```
/// use vote_trees::{ForestParams, Regressor, Training};
///
/// let rows: Vec<[f64; 2]> = (0..400).map(|i| [f64::from(i % 20), f64::from(i / 20)]).collect();
/// let areas: Vec<f64> = rows.iter().map(|[width, height]| width * height).collect();
/// let training = Training::measured((&rows).into(), &areas)?;
/// let forest = Regressor::forest(&training, &ForestParams::for_regression())?;
/// assert!((forest.predict_all((&vec![[10.0, 12.0]]).into())?[0] - 120.0).abs() < 3.0);
/// # Ok::<(), vote_trees::ClassifyError>(())
/// ```
#[derive(Debug, Clone, PartialEq)]
pub struct Regressor {
    rankings: Vec<Ranking>,
    /// Round after round. An answer is the sum of their values, in units of `scale` from `offset`.
    trees: Vec<Grown>,
    summary: Summary,
}

/// It is saved as it is.
#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
struct Summary {
    /// How many of the trees are of the first round.
    first_round: usize,
    offset: f64,
    scale: f64,
    /// The least and the greatest label of training, which no answer goes beyond.
    range: [f64; 2],
    mean: f64,
    importances: Vec<f64>,
    out_of_bag_r2: Option<f64>,
    residuals: Residuals,
}

impl Regressor {
    /// Grows a forest. [`ForestParams::for_regression`] has good settings.
    pub fn forest(training: &Training<f64>, params: &ForestParams) -> Result<Self, ClassifyError> {
        params.check()?;
        rounds::train(training, &params.tree, Plan::Scored(params.trees))
    }

    /// Grows one tree, which can be read as [rules](Self::rules).
    pub fn tree(training: &Training<f64>, params: &TreeParams) -> Result<Self, ClassifyError> {
        rounds::train(training, params, Plan::Tree)
    }

    /// The answer for each of `rows`.
    pub fn predict_all(&self, rows: Rows) -> Result<Vec<f64>, ClassifyError> {
        VoteBlock::map(&self.rankings, 0, rows, |mut voting, everyone| {
            self.answer(&mut voting, &everyone)
        })
    }

    fn answer(&self, voting: &mut VoteBlock, rows: &[u32]) -> Vec<f64> {
        let mut sums = vec![0.0; rows.len()];
        for tree in &self.trees {
            voting
                .leaves(tree, rows)
                .for_each(|(row, leaf)| sums[row] += f64::from(tree.values[leaf as usize]));
        }
        sums.into_iter().map(|sum| self.summary.answer(sum)).collect()
    }

    /// For each of the `answers` that it gave, bounds that hold about the `share` of new values.
    /// They come from its errors out of bag, so a single tree has none.
    pub fn intervals(
        &self,
        answers: &[f64],
        share: f64,
    ) -> Result<Option<Vec<[f64; 2]>>, ParamError> {
        if !(share > 0.0 && share < 1.0) {
            return Err(ParamError::new("the interval's share", share, "above 0 and below 1"));
        }
        let around = |&answer: &f64| {
            let [below, above] = self.summary.residuals.around(answer, share)?;
            Some(
                [answer + below.min(0.0), answer + above.max(0.0)]
                    .map(|bound| self.summary.within_range(bound)),
            )
        };
        Ok(answers.iter().map(around).collect())
    }

    /// The answer for each of `rows`, as a sum over the columns.
    pub fn explain(&self, rows: Rows) -> Result<Vec<Explanation>, ClassifyError> {
        VoteBlock::map(&self.rankings, 0, rows, |mut voting, everyone| {
            let mut explanations = vec![Explanation::new(self.width()); everyone.len()];
            for tree in &self.trees {
                voting.reorder(tree, &everyone);
                for (&row, own) in everyone.iter().zip(&mut explanations) {
                    own.add(tree, &tree.values, voting.ranks_of(row), self.summary.scale);
                }
            }
            for (own, answer) in explanations.iter_mut().zip(self.answer(&mut voting, &everyone)) {
                own.stretch(own.baseline + self.summary.offset, answer);
            }
            explanations
        })
    }

    /// The first tree as lines of nested rules.
    pub fn rules(&self, names: &Names) -> impl Iterator<Item = String> {
        let tree = &self.trees[0];
        let answer = move |leaf: u32| {
            (self.summary.answer(tree.values[leaf as usize].into()) as f32).to_string()
        };
        rules::lines(tree, &self.rankings, names, answer)
    }

    /// The number of columns that it was trained on.
    pub fn width(&self) -> usize {
        self.rankings.len()
    }

    /// The number of trees in the first round. A second has half as many.
    pub fn trees(&self) -> usize {
        self.summary.first_round
    }

    /// The number of rounds.
    pub fn rounds(&self) -> usize {
        1 + usize::from(self.trees.len() > self.summary.first_round)
    }

    /// The number of splits and leaves in all trees.
    pub fn nodes(&self) -> usize {
        self.trees.iter().map(|tree| tree.nodes.len()).sum()
    }

    /// The mean label of training.
    pub fn mean(&self) -> f64 {
        self.summary.mean
    }

    /// The share of the labels' variance that it explains, by the trees that never saw each row.
    pub fn out_of_bag_r2(&self) -> Option<f64> {
        self.summary.out_of_bag_r2
    }

    /// Each column's share of the out-of-bag permutation importance in the first round, by squared
    /// error. For a single tree, its share of the variance that is explained.
    pub fn importances(&self) -> &[f64] {
        &self.summary.importances
    }
}

impl Summary {
    fn answer(&self, sum: f64) -> f64 {
        self.within_range(self.offset + self.scale * sum)
    }

    fn within_range(&self, value: f64) -> f64 {
        value.max(self.range[0]).min(self.range[1])
    }
}
