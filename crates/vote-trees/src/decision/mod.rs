//! Decision trees and forests (chapter 11.4).
//!
//! Each column is turned into ranks among its thresholds once, so neither growing nor predicting
//! compares floats, and no node has to sort more than a few rows.

mod bootstrap;
mod calibration;
mod categories;
mod copies;
mod criterion;
mod ensemble;
mod entropy;
mod explanation;
mod forest;
mod grow;
mod growing;
mod importance;
mod node;
mod out_of_bag;
mod params;
mod pool;
mod ranks;
mod regression;
mod row_set;
mod rules;
mod saved;
mod shrinkage;
mod split;
mod tree;
mod vote;

pub use entropy::information_gain;
pub use explanation::Explanation;
pub use forest::{Forest, ForestParams, column_weights};
pub use params::{ClassWeights, FeatureSubset, Thresholds, TreeParams};
pub use regression::Regressor;
pub use rules::Names;
pub use tree::Tree;
