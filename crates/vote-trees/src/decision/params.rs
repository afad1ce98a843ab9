use vote_core::{ParamError, check_range};

use super::ranks::MAX_THRESHOLDS;

/// How a tree is grown. By default it is grown in full, on every feature and threshold.
#[derive(Debug, Clone, PartialEq)]
pub struct TreeParams {
    /// How many features each node tries.
    pub features: FeatureSubset,
    /// Where a feature may be split.
    pub thresholds: Thresholds,
    /// The most splits on the way to a leaf.
    pub max_depth: usize,
    /// A pool of fewer different rows than this is not split.
    pub min_pool: usize,
    /// No split leaves fewer different rows than this on either side.
    pub min_leaf: usize,
    /// What a row of each class counts for.
    pub class_weights: ClassWeights,
    /// Decides every random choice.
    pub seed: u64,
}

impl Default for TreeParams {
    fn default() -> Self {
        Self {
            features: FeatureSubset::All,
            thresholds: Thresholds::Exact,
            max_depth: usize::MAX,
            min_pool: 2,
            min_leaf: 1,
            class_weights: ClassWeights::Equal,
            seed: 0,
        }
    }
}

/// The size of a node's random subset of features. Those that are constant there do not count.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FeatureSubset {
    /// Every feature.
    All,
    /// The square root of their number.
    Sqrt,
    /// A third of them, rounded up.
    Third,
    /// This many.
    Count(usize),
}

/// The values at which a column may be split. Each lies between two of its training values.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Thresholds {
    /// Every gap between values, in a column with up to 65,000 of them; beyond that, a sample so large.
    Exact,
    /// About this many gaps, spaced evenly over the rows and more closely in both tails.
    Sampled(usize),
}

/// What a row of each class counts for. A forest draws the rows of light classes less often.
///
/// Weights are kept to within 2%, as long as the rows together
/// weigh at most 100 million times the lightest; past that they get coarser.
#[derive(Debug, Clone, PartialEq)]
pub enum ClassWeights {
    /// Every row counts the same.
    Equal,
    /// Every class counts the same, however few its rows.
    Balanced,
    /// A positive weight for each class.
    Given(Vec<f64>),
}

impl TreeParams {
    pub(super) fn check(&self, width: usize) -> Result<(), ParamError> {
        check_range("features", self.features_a_node(width), 1..=width)?;
        check_range("thresholds", self.max_thresholds(), 1..=MAX_THRESHOLDS)?;
        if self.min_leaf < 1 {
            return Err(ParamError::new("min_leaf", self.min_leaf, "1 or more"));
        }
        if self.min_pool < 2 {
            return Err(ParamError::new("min_pool", self.min_pool, "2 or more"));
        }
        Ok(())
    }

    pub(super) fn features_a_node(&self, width: usize) -> usize {
        match self.features {
            FeatureSubset::All => width,
            FeatureSubset::Sqrt => width.isqrt(),
            FeatureSubset::Third => width.div_ceil(3),
            FeatureSubset::Count(count) => count,
        }
    }

    pub(super) fn max_thresholds(&self) -> usize {
        match self.thresholds {
            Thresholds::Exact => MAX_THRESHOLDS,
            Thresholds::Sampled(count) => count,
        }
    }
}

impl ClassWeights {
    /// The weight of each class, given how much of each there is.
    pub(super) fn of_classes(&self, sizes: &[f64]) -> Result<Vec<f64>, ParamError> {
        let classes = sizes.len();
        match self {
            Self::Equal => Ok(vec![1.0; classes]),
            Self::Balanced => {
                Ok(sizes.iter().map(|&size| if size > 0.0 { 1.0 / size } else { 1.0 }).collect())
            }
            Self::Given(weights) => {
                check_range("the number of class weights", weights.len(), classes..=classes)?;
                let check = |&weight| check_range("a class weight", weight, 1e-100..=1e100);
                weights.iter().try_for_each(check).map(|()| weights.clone())
            }
        }
    }
}
