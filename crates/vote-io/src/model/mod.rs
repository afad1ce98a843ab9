//! Any [`Classifier`] with the schema of the table that it learned from, and its saved form.
//!
//! ```
//! use vote_io::model::{Examples, Model, Roles};
//! use vote_io::table::Table;
//! use vote_trees::Forest;
//!
//! let text = "weight,animal\n3.5,cat\n4.1,cat\n4.4,cat\n22,dog\n31.5,dog\n28,dog\n";
//! let table = Table::parse(text.as_bytes(), "pets.csv", &Default::default())?;
//! let examples = Examples::new(&table, &Roles::default())?;
//! let model = Model::<Forest>::train(&examples, &Default::default())?;
//! assert_eq!(model.predict(&table)?[2..4], ["cat", "dog"]);
//! # Ok::<(), vote_io::model::ModelError>(())
//! ```

mod examples;
mod schema;

use std::path::Path;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use vote_core::Classifier;
use vote_core::classify::ClassifyError;
use vote_core::store::{self, Kind, Lock, Reader, Section, StoreError};

use crate::table::{Table, TableError};
pub use examples::{Examples, Roles};
pub use schema::{Encoded, Feature, Schema};

/// A classifier that takes tables and answers with labels.
#[derive(Debug, Clone, PartialEq)]
pub struct Model<C> {
    schema: Schema,
    classifier: C,
}

/// Why a model could not be trained, used, saved or opened.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ModelError {
    /// The table does not suit.
    #[error(transparent)]
    Table(#[from] TableError),
    /// The classifier refused.
    #[error(transparent)]
    Classify(#[from] ClassifyError),
    /// The saved model could not be read or written.
    #[error(transparent)]
    Store(#[from] StoreError),
    /// The saved model is of another method than the one asked for.
    #[error("{}: holds a {found} model, not a {expected}", path.display())]
    OtherMethod {
        /// The file.
        path: std::path::PathBuf,
        /// The method that it holds.
        found: String,
        /// The method asked for.
        expected: &'static str,
    },
}

#[derive(Serialize, Deserialize)]
struct Header {
    method: String,
    schema: Schema,
    classifier: Section,
}

/// The [`Classifier::NAME`] of the model saved at `path`.
pub fn saved_method(path: impl AsRef<Path>) -> Result<String, StoreError> {
    Ok(Reader::open(path)?.header::<Header>(Kind::Model)?.method)
}

impl<C: Classifier> Model<C> {
    /// Trains on `examples`.
    pub fn train(examples: &Examples, params: &C::Params) -> Result<Self, ClassifyError> {
        Self::new(examples.schema().clone(), C::train(&examples.training()?, params)?)
    }

    /// Joins a classifier to the schema of the examples that it was trained on.
    pub fn new(schema: Schema, classifier: C) -> Result<Self, ClassifyError> {
        let fits = schema.features.len() == classifier.width()
            && schema.classes.len() == classifier.classes()
            && !schema.classes.is_empty();
        fits.then_some(Self { schema, classifier }).ok_or(ClassifyError::Malformed)
    }

    /// The columns that it reads and the labels that it gives.
    pub fn schema(&self) -> &Schema {
        &self.schema
    }

    /// The classifier, which works on rows from [`Schema::encode`].
    pub fn classifier(&self) -> &C {
        &self.classifier
    }

    /// The label for each row of `table`, spelled as in training.
    pub fn predict(&self, table: &Table) -> Result<Vec<&str>, ModelError> {
        let classes = self.classifier.predict_all(self.schema.encode(table)?.rows())?;
        Ok(classes.into_iter().map(|class| self.schema.classes[class as usize].as_str()).collect())
    }
}

impl<C: Classifier + Serialize + DeserializeOwned> Model<C> {
    /// Writes the model to `path`, in place of any index or model there. A failure leaves that whole.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), StoreError> {
        let bytes = store::encode(&self.classifier).map_err(|problem| problem.at(path.as_ref()))?;
        Lock::acquire(path)?.replace(Kind::Model, |writer| {
            Ok(Header {
                method: C::NAME.to_owned(),
                schema: self.schema.clone(),
                classifier: writer.section(&bytes)?,
            })
        })
    }

    /// Opens a saved model.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, ModelError> {
        let (file, path) = (Reader::open(&path)?, path.as_ref());
        let Header { method, schema, classifier } = file.header(Kind::Model)?;
        if method != C::NAME {
            return Err(ModelError::OtherMethod {
                path: path.to_owned(),
                found: method,
                expected: C::NAME,
            });
        }
        let classifier =
            store::decode(file.array(classifier)?.all()?).map_err(|problem| problem.at(path))?;
        Ok(Self::new(schema, classifier).map_err(|_| file.damaged("its schema does not fit"))?)
    }
}
