use serde::{Deserialize, Serialize};
use vote_core::classify::{ClassifyError, Training};
use vote_core::{Classifier, ParamError, Rows, check_range};

use super::ensemble::Ensemble;
use super::growing::Plan;
use super::{Explanation, FeatureSubset, Thresholds, TreeParams};

/// A random forest (chapter 11.4.3): trees grown on bootstrap samples, which vote. Their votes are
/// shrunk and calibrated as the rows that each left out bear out.
///
/// Training takes O(trees x sqrt(columns) x n log n), and 2 bytes a cell beside the rows.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Forest(Ensemble);

/// How a [`Forest`] is grown.
#[derive(Debug, Clone, PartialEq)]
pub struct ForestParams {
    /// The number of trees.
    pub trees: usize,
    /// How each is grown. By default in full, on the square root of the features and 255 thresholds.
    pub tree: TreeParams,
}

impl Default for ForestParams {
    fn default() -> Self {
        let tree = TreeParams {
            features: FeatureSubset::Sqrt,
            thresholds: Thresholds::Sampled(255),
            ..TreeParams::default()
        };
        Self { trees: 100, tree }
    }
}

impl ForestParams {
    /// The defaults for a [`Regressor`](super::Regressor), whose nodes try more features, and split no pool of under 10 rows.
    pub fn for_regression() -> Self {
        let Self { trees, tree } = Self::default();
        Self { trees, tree: TreeParams { features: FeatureSubset::Third, min_pool: 10, ..tree } }
    }

    pub(super) fn check(&self) -> Result<(), ParamError> {
        check_range("trees", self.trees, 1..=100_000)
    }
}

impl Forest {
    /// The number of trees.
    pub fn trees(&self) -> usize {
        self.0.trees.len()
    }

    /// For each of `rows`, the leaf that it reaches in each tree, row after row. Leaves have numbers
    /// of their own within a tree.
    pub fn leaves(&self, rows: Rows) -> Result<Vec<u32>, ClassifyError> {
        self.0.leaves(rows)
    }

    /// For each of `rows`, the probability of its answer as a sum over the columns. `None` for a model
    /// from before format 3, which did not keep how many rows reached each node.
    pub fn explain(&self, rows: Rows) -> Result<Option<Vec<Explanation>>, ClassifyError> {
        self.0.explain(rows)
    }

    /// The strength of hierarchical shrinkage, in rows: 0 for a clean table, and more for a noisy one.
    pub fn shrinkage(&self) -> f64 {
        self.0.shrinkage().into()
    }

    /// The number of splits and leaves in all trees.
    pub fn nodes(&self) -> usize {
        self.0.trees.iter().map(|tree| tree.nodes.len()).sum()
    }

    /// The share of training rows answered right by the trees that never saw them: an honest
    /// estimate of accuracy, for free. `None` if every tree saw every row.
    pub fn out_of_bag_accuracy(&self) -> Option<f64> {
        self.0.out_of_bag_accuracy
    }

    /// Out-of-bag permutation importance: each column's share of the accuracy that the trees lose,
    /// on rows that they never saw, when its values are shuffled. A loss that chance could explain is 0.
    pub fn importances(&self) -> &[f64] {
        &self.0.importances
    }
}

impl Classifier for Forest {
    const NAME: &'static str = "forest";
    type Params = ForestParams;

    fn train(training: &Training, params: &ForestParams) -> Result<Self, ClassifyError> {
        params.check()?;
        Ensemble::train(training, &params.tree, Plan::Scored(params.trees)).map(Self)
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

    fn predict_all(&self, rows: Rows) -> Result<Vec<u32>, ClassifyError> {
        self.0.predict_all(rows)
    }
}

/// How far to stretch each column for a method that measures distance: the root of its share of
/// the information gained in a default forest.
pub fn column_weights(training: &Training) -> Result<Vec<f64>, ClassifyError> {
    let width = training.rows().width() as f64;
    let ForestParams { trees, tree } = ForestParams::default();
    let forest = Ensemble::train(training, &tree, Plan::Bagged(trees))?;
    Ok(forest.importances.iter().map(|importance| (importance * width).sqrt()).collect())
}
