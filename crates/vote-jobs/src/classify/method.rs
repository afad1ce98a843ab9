//! The choice of method, made at run time.

use std::str::FromStr;

use tensor_voting::classify::{Knn, TensorMetric, Tvbc1, Tvbc2};
use vote_core::Classifier;
use vote_trees::{Forest, Tree};

use crate::Error;

/// A way to classify rows.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Method {
    /// A random forest.
    #[default]
    Forest,
    /// One decision tree, which can be read as rules.
    Tree,
    /// k nearest neighbours.
    Knn,
    /// Local planes through the midpoints between classes.
    Tvbc1,
    /// Alignment with each class's tangents.
    Tvbc2,
    /// Nearest neighbours under metrics that each class votes for, on columns weighted by a forest.
    TensorMetric,
}

impl Method {
    /// Every method.
    pub const ALL: [Self; 6] =
        [Self::Forest, Self::Tree, Self::Knn, Self::Tvbc1, Self::Tvbc2, Self::TensorMetric];

    /// Its name in saved models, which `parse` reads.
    pub fn name(self) -> &'static str {
        match self {
            Self::Forest => Forest::NAME,
            Self::Tree => Tree::NAME,
            Self::Knn => Knn::NAME,
            Self::Tvbc1 => Tvbc1::NAME,
            Self::Tvbc2 => Tvbc2::NAME,
            Self::TensorMetric => TensorMetric::NAME,
        }
    }

    /// Whether it replaces a missing value by its column's mean, rather than learning from the gap.
    pub fn fills_missing(self) -> bool {
        !matches!(self, Self::Forest | Self::Tree)
    }

    /// Whether it can predict a measurement. The distance methods only classify.
    pub fn regresses(self) -> bool {
        self.name_when_regressing().is_some()
    }

    /// Its name in saved models that regress.
    pub(super) fn name_when_regressing(self) -> Option<&'static str> {
        match self {
            Self::Forest => Some("regression-forest"),
            Self::Tree => Some("regression-tree"),
            _ => None,
        }
    }

    /// Whether it follows [`Training::with_weights`](super::Training::with_weights) and
    /// [`Settings::balanced`](super::Settings::balanced).
    pub fn takes_weights(self) -> bool {
        matches!(self, Self::Forest | Self::Tree)
    }
}

impl FromStr for Method {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let known = Self::ALL.into_iter().find(|method| method.name() == name);
        known.ok_or_else(|| Error::UnknownMethod { name: name.to_owned() })
    }
}
