use vote_core::classify::{ClassifyError, Training};
use vote_core::{ParamError, check_range};

use super::bootstrap::{MAX_DRAWS, ONE_ITEM};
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

/// What a row of each class counts for. Weights are kept to within 2%, as long as the rows together
/// weigh at most 8 million times the lightest; past that they get coarser.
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
            FeatureSubset::All => width,
            FeatureSubset::Sqrt => width.isqrt(),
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
    /// Whole numbers, so that entropies come from a table. Their total over the rows fits a `u32`.
    pub(super) fn whole(&self, training: &Training) -> Result<Vec<u32>, ClassifyError> {
        if *self == Self::Equal {
            return Ok(vec![1; training.classes()]);
        }
        let sizes = training.class_sizes();
        let weights: Vec<f64> = match self {
            Self::Given(weights) => weights.clone(),
            _ => sizes.iter().map(|&size| 1.0 / size.max(1) as f64).collect(),
        };
        check_range(
            "the number of class weights",
            weights.len(),
            training.classes()..=training.classes(),
        )?;
        weights
            .iter()
            .try_for_each(|&weight| check_range("a class weight", weight, 1e-100..=1e100))?;
        let scale = whole_scale(&weights, &sizes);
        let whole = |(weight, size): (f64, usize)| {
            if size == 0 { 1 } else { (weight * scale).round().max(1.0) as u32 }
        };
        Ok(weights.into_iter().zip(sizes).map(whole).collect())
    }
}

/// What to multiply `weights` by before rounding them. A class with no rows has no say.
fn whole_scale(weights: &[f64], sizes: &[usize]) -> f64 {
    /// Rounding changes this by under 2%.
    const LIGHTEST: f64 = 32.0;
    let present = || weights.iter().zip(sizes).filter(|&(_, &size)| size > 0);
    let least = present().map(|(&weight, _)| weight).fold(f64::MAX, f64::min);
    let largest = present().map(|(&weight, _)| weight).fold(0.0, f64::max);
    let wanted = (f64::from(ONE_ITEM) / largest).max(LIGHTEST / least);

    // A bootstrap sample has as many draws as there are rows, and few of any one row.
    let rows = sizes.iter().sum::<usize>() as f64;
    let total: f64 = present().map(|(weight, &size)| weight * size as f64).sum();
    let heaviest_sample = (rows * largest).min(f64::from(MAX_DRAWS) * total);
    wanted.min((f64::from(u32::MAX) - rows) / heaviest_sample)
}
