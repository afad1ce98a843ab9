use serde::{Deserialize, Serialize};
use vote_core::{ParamError, check_range};

/// How a [`KMeansTree`](super::KMeansTree) is built and grown.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct KMeansParams {
    /// The most children of a node.
    pub branching: usize,
    /// The most points in a leaf.
    pub leaf_size: usize,
    /// How many of a node's points, chosen at random, its centres are fitted to.
    pub sample_size: usize,
    /// The most rounds of k-means from one start.
    pub iterations: usize,
    /// How many random starts are tried at each node; the tightest clustering wins.
    pub starts: usize,
    /// Decides the samples and the starts.
    pub seed: u64,
}

impl Default for KMeansParams {
    fn default() -> Self {
        Self { branching: 16, leaf_size: 256, sample_size: 2048, iterations: 6, starts: 1, seed: 0 }
    }
}

impl KMeansParams {
    /// Checks that every setting is in its range.
    pub fn check(&self) -> Result<(), ParamError> {
        check_range("branching", self.branching, 2..=256)?;
        check_range("leaf_size", self.leaf_size, 1..=65_536)?;
        check_range("sample_size", self.sample_size, self.branching..=65_535)?;
        check_range("iterations", self.iterations, 1..=1000)?;
        check_range("starts", self.starts, 1..=1000)
    }
}
