//! The classifiers that `train`, `predict` and `cv` can run, and their settings.

use std::path::Path;

use anyhow::{Result, anyhow};
use clap::ValueEnum;
use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Value, json};
use tensor_voting::classify::*;
use vote_trees::{ClassWeights, Features, Forest, ForestParams, Thresholds, Tree, TreeParams};

#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
pub(crate) enum MethodName {
    /// A random forest
    Forest,
    /// One decision tree, which `info --rules` can print
    Tree,
    /// k nearest neighbours
    Knn,
    /// Local planes through the midpoints between classes
    Tvbc1,
    /// Alignment with each class's tangents
    Tvbc2,
    /// Nearest neighbours under metrics that each class votes for
    TensorMetric,
}

/// Evaluates `$body` with `$C` as the classifier that `$name` stands for.
macro_rules! with_method {
    ($name:expr, $C:ident => $body:expr) => {
        match $name {
            MethodName::Forest => {
                type $C = vote_trees::Forest;
                $body
            }
            MethodName::Knn => {
                type $C = tensor_voting::classify::Knn;
                $body
            }
            MethodName::Tvbc1 => {
                type $C = tensor_voting::classify::Tvbc1;
                $body
            }
            MethodName::Tvbc2 => {
                type $C = tensor_voting::classify::Tvbc2;
                $body
            }
            MethodName::TensorMetric => {
                type $C = tensor_voting::classify::TensorMetric;
                $body
            }
            MethodName::Tree => {
                type $C = vote_trees::Tree;
                $body
            }
        }
    };
}
pub(crate) use with_method;

impl MethodName {
    pub(crate) fn saved_in(path: &Path) -> Result<Self> {
        let name = vote_io::model::saved_method(path)?;
        Self::from_str(&name, false)
            .map_err(|_| anyhow!("{}: this release has no method \"{name}\"", path.display()))
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Settings of the methods")]
pub(crate) struct Settings {
    /// The trees in a forest
    #[arg(long, value_name = "N", default_value_t = ForestParams::default().trees)]
    trees: usize,
    /// The most splits on the way to a leaf [default: no limit]
    #[arg(long, value_name = "N")]
    max_depth: Option<usize>,
    /// The fewest rows that are still split
    #[arg(long, value_name = "N", default_value_t = TreeParams::default().min_pool)]
    min_pool: usize,
    /// The columns tried at each split [default: their square root for a forest, all for a tree]
    #[arg(long, value_name = "N")]
    features: Option<usize>,
    /// Try every threshold in a forest, as a single tree does, not a sample of them
    #[arg(long)]
    exact: bool,
    /// Let every class count the same in trees, however few its rows
    #[arg(long)]
    balanced: bool,
    /// The neighbours of knn and tensor-metric [default: tuned]
    #[arg(long)]
    k: Option<usize>,
    /// The scale of voting, as a multiple of the median distance between rows [default: tuned]
    #[arg(long, value_name = "S")]
    sigma: Option<f64>,
    /// Follow the paper to the letter: pairs in row order, and Eq. 3 and Eq. 7 as printed
    #[arg(long)]
    as_written: bool,
}

/// A classifier as the commands need it.
pub(crate) trait Method: Classifier + Serialize + DeserializeOwned {
    /// Whether missing values are replaced rather than learned from.
    const FILLS_MISSING: bool = false;

    fn params(settings: &Settings, seed: u64) -> Self::Params;

    /// What `info` and `train` say about it.
    fn facts(&self) -> Value;

    fn importances(&self) -> Option<&[f64]> {
        None
    }
}

impl Settings {
    fn tree(&self, defaults: TreeParams, seed: u64) -> TreeParams {
        TreeParams {
            features: self.features.map_or(defaults.features, Features::Count),
            thresholds: if self.exact { Thresholds::Exact } else { defaults.thresholds },
            max_depth: self.max_depth.unwrap_or(defaults.max_depth),
            min_pool: self.min_pool,
            class_weights: if self.balanced { ClassWeights::Balanced } else { ClassWeights::Equal },
            seed,
        }
    }
}

impl Method for Forest {
    fn params(settings: &Settings, seed: u64) -> ForestParams {
        ForestParams {
            trees: settings.trees,
            tree: settings.tree(ForestParams::default().tree, seed),
        }
    }

    fn facts(&self) -> Value {
        json!({"trees": self.trees(), "nodes": self.nodes(), "out_of_bag_accuracy": self.out_of_bag_accuracy()})
    }

    fn importances(&self) -> Option<&[f64]> {
        Some(self.importances())
    }
}

impl Method for Tree {
    fn params(settings: &Settings, seed: u64) -> TreeParams {
        settings.tree(TreeParams::default(), seed)
    }

    fn facts(&self) -> Value {
        json!({"trees": 1, "nodes": self.nodes()})
    }

    fn importances(&self) -> Option<&[f64]> {
        Some(self.importances())
    }
}

impl Method for Knn {
    const FILLS_MISSING: bool = true;

    fn params(settings: &Settings, seed: u64) -> KnnParams {
        KnnParams { k: settings.k, scaling: None, seed }
    }

    fn facts(&self) -> Value {
        json!({"k": self.k(), "scaling": self.scaling()})
    }
}

impl Method for Tvbc1 {
    const FILLS_MISSING: bool = true;

    fn params(settings: &Settings, seed: u64) -> Tvbc1Params {
        let base =
            if settings.as_written { Tvbc1Params::as_written() } else { Tvbc1Params::default() };
        Tvbc1Params { sigma: settings.sigma, seed, ..base }
    }

    fn facts(&self) -> Value {
        let mut facts = json!(self.settings());
        facts["planes"] =
            self.boundaries().iter().map(|boundary| boundary.planes.len()).sum::<usize>().into();
        facts
    }
}

impl Method for Tvbc2 {
    const FILLS_MISSING: bool = true;

    fn params(settings: &Settings, seed: u64) -> Tvbc2Params {
        Tvbc2Params {
            sigma: settings.sigma,
            scaling: None,
            eq7_as_printed: settings.as_written,
            seed,
        }
    }

    fn facts(&self) -> Value {
        json!({"sigma": self.sigma(), "scaling": self.scaling()})
    }
}

impl Method for TensorMetric {
    const FILLS_MISSING: bool = true;

    fn params(settings: &Settings, seed: u64) -> TensorMetricParams {
        let weights = Weights::Learned(vote_trees::column_weights);
        TensorMetricParams { sigma: settings.sigma, rho: None, k: settings.k, weights, seed }
    }

    fn facts(&self) -> Value {
        json!({"sigma": self.sigma(), "rho": self.rho(), "k": self.k()})
    }
}
