use vote_core::classify::{ClassifyError, Training};
use vote_core::{ParamError, check_range};

use super::ranks::MAX_THRESHOLDS;

/// How a tree is grown. By default it is grown in full, on every feature and threshold.
#[derive(Debug, Clone, PartialEq)]
pub struct TreeParams {
    /// How many features each node tries.
    pub features: Features,
    /// Where a feature may be split.
    pub thresholds: Thresholds,
    /// The most splits on the way to a leaf.
    pub max_depth: usize,
    /// A pool of fewer different rows than this is not split.
    pub min_pool: usize,
    /// What a row of each class counts for.
    pub class_weights: ClassWeights,
    /// Decides every random choice.
    pub seed: u64,
}

impl Default for TreeParams {
    fn default() -> Self {
        Self {
            features: Features::All,
            thresholds: Thresholds::Exact,
            max_depth: usize::MAX,
            min_pool: 2,
            class_weights: ClassWeights::Equal,
            seed: 0,
        }
    }
}

/// The size of a node's random subset of features. Those that are constant there do not count.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Features {
    /// Every feature.
    All,
    /// The square root of their number.
    Sqrt,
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

/// What a row of each class counts for. Weights are kept to 1 part in 4,096 of the largest.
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
        check_range("min_pool", self.min_pool, 2..=usize::MAX)
    }

    pub(super) fn features_a_node(&self, width: usize) -> usize {
        match self.features {
            Features::All => width,
            Features::Sqrt => width.isqrt(),
            Features::Count(count) => count,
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
    /// Whole numbers, so that entropies come from a table. Their total over the rows fits a `u32`.
    pub(super) fn whole(&self, training: &Training) -> Result<Vec<u16>, ClassifyError> {
        let weights: Vec<f64> = match self {
            Self::Equal => return Ok(vec![1; training.classes()]),
            Self::Balanced => {
                training.class_sizes().iter().map(|&size| 1.0 / size.max(1) as f64).collect()
            }
            Self::Given(weights) => weights.clone(),
        };
        check_range(
            "the number of class weights",
            weights.len(),
            training.classes()..=training.classes(),
        )?;
        weights
            .iter()
            .try_for_each(|&weight| check_range("a class weight", weight, 1e-100..=1e100))?;
        let largest = weights.iter().copied().fold(0.0, f64::max);
        let top = (u32::MAX as usize / training.rows().len()).min(4096) as f64;
        Ok(weights.iter().map(|weight| (weight / largest * top).round().max(1.0) as u16).collect())
    }
}
