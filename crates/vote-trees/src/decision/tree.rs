use serde::{Deserialize, Serialize};
use vote_core::classify::{ClassifyError, Training};
use vote_core::{Classifier, Rows};

use super::ensemble::Ensemble;
use super::growing::Plan;
use super::{Explanation, Names, TreeParams, rules};

/// One decision tree (Procedures 11.1 and 11.2). Less accurate than a forest, but it can be read.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Tree(pub(super) Ensemble);

impl Tree {
    /// The number of splits and leaves.
    pub fn nodes(&self) -> usize {
        self.0.trees[0].nodes.len()
    }

    /// Each column's share of the information gained. It favours columns with many values.
    pub fn importances(&self) -> &[f64] {
        &self.0.importances
    }

    /// For each of `rows`, the probability of its answer as a sum over the columns. `None` for a model
    /// from before format 3, which did not keep how many rows reached each node.
    pub fn explain(&self, rows: Rows) -> Result<Option<Vec<Explanation>>, ClassifyError> {
        self.0.explain(rows)
    }

    /// The tree as lines of nested rules.
    ///
    /// ```
    /// use vote_trees::{Classifier, Names, Tree};
    ///
    /// let tree = Tree::fit((&vec![[1.0], [2.0], [4.0]]).into(), &[0, 0, 1], &Default::default())?;
    /// let names = Names { columns: vec!["size"], classes: vec!["cat", "dog"], ..Names::default() };
    /// let rules: Vec<String> = tree.rules(&names).collect();
    /// assert_eq!(rules, ["if size <= 3 or missing: cat", "else: dog"]);
    /// # Ok::<(), vote_trees::ClassifyError>(())
    /// ```
    pub fn rules(&self, names: &Names) -> impl Iterator<Item = String> {
        let tree = &self.0.trees[0];
        rules::lines(tree, &self.0.rankings, names, move |leaf| rules::class_at(tree, leaf, names))
    }
}

impl Classifier for Tree {
    const NAME: &'static str = "tree";
    type Params = TreeParams;

    fn train(training: &Training, params: &TreeParams) -> Result<Self, ClassifyError> {
        Ensemble::train(training, params, Plan::Tree).map(Self)
    }

    fn width(&self) -> usize {
        self.0.rankings.len()
    }

    fn classes(&self) -> usize {
        self.0.classes
    }

    fn probabilities(&self, rows: Rows) -> Result<Vec<f32>, ClassifyError> {
        self.0.probabilities(rows)
    }
}
