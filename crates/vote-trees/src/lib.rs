#![doc = include_str!("../README.md")]

mod decision;
pub mod kmeans;

pub use decision::{
    ClassWeights, Explanation, FeatureSubset, Forest, ForestParams, Names, Regressor, Thresholds,
    Tree, TreeParams, column_weights, information_gain,
};
pub use vote_core::classify::{ClassifyError, Training};
pub use vote_core::{Classifier, Rows};
