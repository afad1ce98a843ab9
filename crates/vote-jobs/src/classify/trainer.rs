//! From a method, chosen at run time, to its classifier's type.

use std::marker::PhantomData;
use std::path::Path;

use serde_json::Value;
use tensor_voting::classify::{Knn, TensorMetric, Tvbc1, Tvbc2};
use vote_core::classify::{ClassifyError, Training};
use vote_core::store::{Reader, StoreError};
use vote_io::model::{self, ModelError, Schema};
use vote_trees::{Forest, Tree};

use super::settings::Configured;
use super::{Method, Settings};
use crate::{Error, ParamError, Progress, Rows};

impl Method {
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

/// What a classifier's type can do, without the type.
pub(super) trait Trainer {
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

/// What a model can do, without its classifier's type.
pub(super) trait AnyModel: Send + Sync {
    fn schema(&self) -> &Schema;
    fn predict(&self, row: &[f64]) -> Result<u32, ClassifyError>;
    fn predict_all(&self, rows: Rows, progress: Progress) -> Result<Vec<u32>, ClassifyError>;
    fn probabilities(&self, rows: Rows, progress: Progress) -> Result<Vec<f32>, ClassifyError>;
    fn facts(&self) -> Value;
    fn importances(&self) -> Option<&[f64]>;
    fn as_tree(&self) -> Option<&Tree>;
    fn save(&self, path: &Path) -> Result<(), StoreError>;
    fn to_bytes(&self) -> Result<Vec<u8>, StoreError>;
}

impl<C: Configured> AnyModel for model::Model<C> {
    fn schema(&self) -> &Schema {
        self.schema()
    }

    fn predict(&self, row: &[f64]) -> Result<u32, ClassifyError> {
        self.classifier().predict(row)
    }

    fn predict_all(&self, rows: Rows, progress: Progress) -> Result<Vec<u32>, ClassifyError> {
        self.classifier().predict_all_with(rows, progress)
    }

    fn probabilities(&self, rows: Rows, progress: Progress) -> Result<Vec<f32>, ClassifyError> {
        self.classifier().probabilities_with(rows, progress)
    }

    fn facts(&self) -> Value {
        self.classifier().facts()
    }

    fn importances(&self) -> Option<&[f64]> {
        self.classifier().importances()
    }

    fn as_tree(&self) -> Option<&Tree> {
        self.classifier().as_tree()
    }

    fn save(&self, path: &Path) -> Result<(), StoreError> {
        self.save(path)
    }

    fn to_bytes(&self) -> Result<Vec<u8>, StoreError> {
        self.to_bytes()
    }
}
