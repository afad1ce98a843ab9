//! The classifiers that `train`, `predict` and `cv` can run, and their settings.

use std::path::Path;

use anyhow::{Result, anyhow};
use clap::ValueEnum;
use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Value, json};
use vote_core::Classifier;
use vote_trees::{ClassWeights, Features, Forest, ForestParams, Thresholds, Tree, TreeParams};

#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
pub(crate) enum MethodName {
    /// A random forest
    Forest,
    /// One decision tree, which `info --rules` can print
    Tree,
}

/// Evaluates `$body` with `$C` as the classifier that `$name` stands for.
macro_rules! with_method {
    ($name:expr, $C:ident => $body:expr) => {
        match $name {
            MethodName::Forest => {
                type $C = vote_trees::Forest;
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
