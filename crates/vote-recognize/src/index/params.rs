use serde::{Deserialize, Serialize};
use vote_core::{ParamError, check_range};
use vote_features::{Sift, SiftParams};
use vote_trees::kmeans::KMeansParams;

use super::ids::FeatureId;

/// A picture with fewer features could never gather the evidence for a detection.
pub(crate) const MIN_FEATURES: usize = 12;

/// How pictures are described and arranged. A saved index keeps its own.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct IndexParams {
    /// The features of each reference; at most 2,048, at 30 bytes each.
    pub features: SiftParams,
    /// The tree over their codes.
    pub tree: KMeansParams,
}

impl Default for IndexParams {
    fn default() -> Self {
        let features = SiftParams {
            max_features: 1320,
            max_pixels: 700_000,
            scale_bias: 0.5,
            ..SiftParams::default()
        };
        Self { features, tree: KMeansParams::default() }
    }
}

impl IndexParams {
    pub(super) fn check(&self) -> Result<(), ParamError> {
        Sift::new(self.features)?;
        check_range(
            "max_features",
            self.features.max_features,
            MIN_FEATURES..=FeatureId::PER_PICTURE,
        )?;
        self.tree.check()
    }
}
