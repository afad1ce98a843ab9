//! The choice of method, made at run time.

use std::marker::PhantomData;
use std::str::FromStr;

use tensor_voting::classify::{Knn, TensorMetric, Tvbc1, Tvbc2};
use vote_core::classify::{ClassifyError, Training};
use vote_core::store::Reader;
use vote_io::model::{self, ModelError, Schema};
use vote_trees::{Forest, Tree};

use super::Settings;
use super::model::AnyModel;
use super::settings::Configured;
use crate::{Error, ParamError};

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
        self.trainer().name()
    }

    /// Whether it replaces a missing value by its column's mean, rather than learning from the gap.
    pub fn fills_missing(self) -> bool {
        !matches!(self, Self::Forest | Self::Tree)
    }

    /// Whether it follows [`Training::with_weights`] and [`Settings::balanced`].
    pub fn takes_weights(self) -> bool {
        matches!(self, Self::Forest | Self::Tree)
    }

    /// Refuses `training` if it is past the method's limits, as training would.
    pub fn check_size(self, training: &Training) -> Result<(), Error> {
        self.trainer().check_size(training).map_err(|error| Error::from(error).about(self.name()))
    }

    pub(super) fn trainer(self) -> &'static dyn Trainer {
        match self {
            Self::Forest => &PhantomData::<Forest>,
            Self::Tree => &PhantomData::<Tree>,
            Self::Knn => &PhantomData::<Knn>,
            Self::Tvbc1 => &PhantomData::<Tvbc1>,
            Self::Tvbc2 => &PhantomData::<Tvbc2>,
            Self::TensorMetric => &PhantomData::<TensorMetric>,
        }
    }
}

impl FromStr for Method {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let known = Self::ALL.into_iter().find(|method| method.name() == name);
        known.ok_or_else(|| Error::UnknownMethod { name: name.to_owned() })
    }
}

/// What a classifier's type can do, without the type.
pub(super) trait Trainer {
    fn name(&self) -> &'static str;
    fn check_size(&self, training: &Training) -> Result<(), ParamError>;
    fn train(
        &self,
        schema: Schema,
        training: &Training,
        settings: &Settings,
    ) -> Result<Box<dyn AnyModel>, ClassifyError>;
    fn open(&self, file: &Reader) -> Result<Box<dyn AnyModel>, ModelError>;
}

impl<C: Configured> Trainer for PhantomData<C> {
    fn name(&self) -> &'static str {
        C::NAME
    }

    fn check_size(&self, training: &Training) -> Result<(), ParamError> {
        C::check_size(training)
    }

    fn train(
        &self,
        schema: Schema,
        training: &Training,
        settings: &Settings,
    ) -> Result<Box<dyn AnyModel>, ClassifyError> {
        Ok(Box::new(model::Model::new(schema, C::train(training, &C::params(settings))?)?))
    }

    fn open(&self, file: &Reader) -> Result<Box<dyn AnyModel>, ModelError> {
        Ok(Box::new(model::Model::<C>::from_reader(file)?))
    }
}
