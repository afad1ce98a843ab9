//! From a method, chosen at run time, to its classifier's type.

use std::marker::PhantomData;
use std::path::Path;

use serde_json::Value;
use tensor_voting::classify::{Knn, TensorMetric, Tvbc1, Tvbc2};
use vote_core::classify::{Classifier, ClassifyError, Training};
use vote_core::store::{Reader, StoreError};
use vote_io::model::Schema;
use vote_trees::{Explanation, Forest, Tree};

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
        training: &Training,
        settings: &Settings,
    ) -> Result<Box<dyn AnyClassifier>, ClassifyError>;
    fn open(&self, file: &Reader) -> Result<(Schema, Box<dyn AnyClassifier>), StoreError>;
}

impl<C: Configured> Trainer for PhantomData<C> {
    fn check_size(&self, training: &Training) -> Result<(), ParamError> {
        C::check_size(training)
    }

    fn train(
        &self,
        training: &Training,
        settings: &Settings,
    ) -> Result<Box<dyn AnyClassifier>, ClassifyError> {
        Ok(Box::new(C::train(training, &C::params(settings))?))
    }

    fn open(&self, file: &Reader) -> Result<(Schema, Box<dyn AnyClassifier>), StoreError> {
        let (schema, classifier) = Schema::open::<C>(file)?;
        Ok((schema, Box::new(classifier)))
    }
}

/// What a classifier can do, without its type.
pub(super) trait AnyClassifier: Send + Sync {
    /// Its columns and its classes.
    fn shape(&self) -> [usize; 2];
    fn predict(&self, row: &[f64]) -> Result<u32, ClassifyError>;
    fn predict_all(&self, rows: Rows, progress: Progress) -> Result<Vec<u32>, ClassifyError>;
    fn probabilities(&self, rows: Rows, progress: Progress) -> Result<Vec<f32>, ClassifyError>;
    fn explain(&self, rows: Rows) -> Result<Option<Vec<Explanation>>, ClassifyError>;
    fn facts(&self) -> Value;
    fn importances(&self) -> Option<&[f64]>;
    fn as_tree(&self) -> Option<&Tree>;
    fn save(&self, schema: &Schema, path: &Path) -> Result<(), StoreError>;
    fn to_bytes(&self, schema: &Schema) -> Result<Vec<u8>, StoreError>;
}

impl<C: Configured> AnyClassifier for C {
    fn shape(&self) -> [usize; 2] {
        [self.width(), self.classes()]
    }

    fn predict(&self, row: &[f64]) -> Result<u32, ClassifyError> {
        Classifier::predict(self, row)
    }

    fn predict_all(&self, rows: Rows, progress: Progress) -> Result<Vec<u32>, ClassifyError> {
        self.predict_all_with(rows, progress)
    }

    fn probabilities(&self, rows: Rows, progress: Progress) -> Result<Vec<f32>, ClassifyError> {
        self.probabilities_with(rows, progress)
    }

    fn explain(&self, rows: Rows) -> Result<Option<Vec<Explanation>>, ClassifyError> {
        Configured::explain(self, rows)
    }

    fn facts(&self) -> Value {
        Configured::facts(self)
    }

    fn importances(&self) -> Option<&[f64]> {
        Configured::importances(self)
    }

    fn as_tree(&self) -> Option<&Tree> {
        Configured::as_tree(self)
    }

    fn save(&self, schema: &Schema, path: &Path) -> Result<(), StoreError> {
        schema.save(C::NAME, self, path)
    }

    fn to_bytes(&self, schema: &Schema) -> Result<Vec<u8>, StoreError> {
        schema.to_bytes(C::NAME, self)
    }
}
