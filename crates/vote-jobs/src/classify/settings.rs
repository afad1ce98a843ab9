//! One set of settings, and what each classifier makes of it.

use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Value, json};
use tensor_voting::classify::*;
use vote_core::Rows;
use vote_trees::{
    ClassWeights, Explanation, FeatureSubset, Forest, ForestParams, Thresholds, Tree, TreeParams,
};

use super::Method;

/// How a model is trained. A method passes over the settings of the others.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Settings {
    /// The method.
    pub method: Method,
    /// The trees in a forest.
    pub trees: usize,
    /// The most splits on the way to a leaf.
    pub max_depth: Option<usize>,
    /// The fewest rows that are still split. For a forest that regresses, 2 stands for its own default.
    pub min_pool: usize,
    /// The fewest rows that a split leaves on each side.
    pub min_leaf: usize,
    /// The columns tried at each split: by default their square root for a forest, a third for one that
    /// regresses, and all for a tree.
    pub features: Option<usize>,
    /// Try every threshold in a forest, as a single tree does.
    pub exact: bool,
    /// Let every class count the same in trees, however few its rows.
    pub balanced: bool,
    /// The neighbours of kNN and tensor-metric; tuned if not given.
    pub k: Option<usize>,
    /// The scale of voting, as a multiple of the median distance between rows; tuned if not given.
    pub sigma: Option<f64>,
    /// Follow the paper to the letter: pairs in row order, and Eq. 3 and Eq. 7 as printed.
    pub as_written: bool,
    /// Decides every random choice.
    pub seed: u64,
}

impl Default for Settings {
    fn default() -> Self {
        let ForestParams { trees, tree } = ForestParams::default();
        Self {
            method: Method::default(),
            trees,
            max_depth: None,
            min_pool: tree.min_pool,
            min_leaf: tree.min_leaf,
            features: None,
            exact: false,
            balanced: false,
            k: None,
            sigma: None,
            as_written: false,
            seed: 0,
        }
    }
}

impl From<Method> for Settings {
    fn from(method: Method) -> Self {
        Self { method, ..Self::default() }
    }
}

/// A classifier that [`Settings`] can set up.
pub(super) trait Configured: Classifier + Serialize + DeserializeOwned + 'static {
    fn params(settings: &Settings) -> Self::Params;

    fn facts(&self) -> Value;

    fn importances(&self) -> Option<&[f64]> {
        None
    }

    fn as_tree(&self) -> Option<&Tree> {
        None
    }

    fn explain(&self, _: Rows) -> Result<Option<Vec<Explanation>>, ClassifyError> {
        Ok(None)
    }
}

impl Settings {
    pub(super) fn tree(&self, defaults: TreeParams) -> TreeParams {
        TreeParams {
            features: self.features.map_or(defaults.features, FeatureSubset::Count),
            thresholds: if self.exact { Thresholds::Exact } else { defaults.thresholds },
            max_depth: self.max_depth.unwrap_or(defaults.max_depth),
            min_pool: self.min_pool,
            min_leaf: self.min_leaf,
            class_weights: if self.balanced { ClassWeights::Balanced } else { ClassWeights::Equal },
            seed: self.seed,
        }
    }
}

impl Configured for Forest {
    fn params(settings: &Settings) -> ForestParams {
        ForestParams { trees: settings.trees, tree: settings.tree(ForestParams::default().tree) }
    }

    fn facts(&self) -> Value {
        json!({"trees": self.trees(), "nodes": self.nodes(), "shrinkage": self.shrinkage(), "out_of_bag_accuracy": self.out_of_bag_accuracy()})
    }

    fn importances(&self) -> Option<&[f64]> {
        Some(self.importances())
    }

    fn explain(&self, rows: Rows) -> Result<Option<Vec<Explanation>>, ClassifyError> {
        self.explain(rows)
    }
}

impl Configured for Tree {
    fn params(settings: &Settings) -> TreeParams {
        settings.tree(TreeParams::default())
    }

    fn facts(&self) -> Value {
        json!({"trees": 1, "nodes": self.nodes()})
    }

    fn as_tree(&self) -> Option<&Tree> {
        Some(self)
    }

    fn importances(&self) -> Option<&[f64]> {
        Some(self.importances())
    }

    fn explain(&self, rows: Rows) -> Result<Option<Vec<Explanation>>, ClassifyError> {
        self.explain(rows)
    }
}

impl Configured for Knn {
    fn params(settings: &Settings) -> KnnParams {
        KnnParams { k: settings.k, scaling: None, seed: settings.seed }
    }

    fn facts(&self) -> Value {
        json!({"k": self.k(), "scaling": self.scaling()})
    }
}

impl Configured for Tvbc1 {
    fn params(settings: &Settings) -> Tvbc1Params {
        let base =
            if settings.as_written { Tvbc1Params::as_written() } else { Tvbc1Params::default() };
        Tvbc1Params { sigma: settings.sigma, seed: settings.seed, ..base }
    }

    fn facts(&self) -> Value {
        let mut facts = json!(self.settings());
        facts["planes"] =
            self.boundaries().iter().map(|boundary| boundary.planes.len()).sum::<usize>().into();
        facts
    }
}

impl Configured for Tvbc2 {
    fn params(settings: &Settings) -> Tvbc2Params {
        Tvbc2Params {
            sigma: settings.sigma,
            scaling: None,
            eq7_as_printed: settings.as_written,
            seed: settings.seed,
        }
    }

    fn facts(&self) -> Value {
        json!({"sigma": self.sigma(), "scaling": self.scaling()})
    }
}

impl Configured for TensorMetric {
    fn params(settings: &Settings) -> TensorMetricParams {
        let weights = Weights::Learned(vote_trees::column_weights);
        TensorMetricParams {
            sigma: settings.sigma,
            rho: None,
            k: settings.k,
            weights,
            seed: settings.seed,
        }
    }

    fn facts(&self) -> Value {
        json!({"sigma": self.sigma(), "rho": self.rho(), "k": self.k()})
    }
}
