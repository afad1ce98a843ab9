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

mod categories;
mod columns;
mod dates;
mod encoded;
mod examples;
mod matching;
mod measurements;
mod moment;
mod notation;
mod remark;
mod saved;
mod schema;

use std::path::Path;

use serde::Serialize;
use serde::de::DeserializeOwned;
use vote_core::Classifier;
use vote_core::classify::ClassifyError;
use vote_core::store::{Reader, StoreError};

use crate::table::{Table, TableError};
pub use encoded::{Encoded, Unseen};
pub use examples::{Examples, Goal, Labels, Respelling, Roles};
pub use remark::{Finding, Remark};
pub use saved::saved_method;
pub use schema::{Feature, Schema, Truth};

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
        self.schema.save(C::NAME, &self.classifier, path.as_ref())
    }

    /// What [`save`](Self::save) would write.
    pub fn to_bytes(&self) -> Result<Vec<u8>, StoreError> {
        self.schema.to_bytes(C::NAME, &self.classifier)
    }

    /// Opens a saved model.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, ModelError> {
        Self::from_reader(&Reader::open(path)?)
    }

    /// The model whose saved form is `bytes`. It needs no file system.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, ModelError> {
        Self::from_reader(&Reader::from_bytes(bytes)?)
    }

    /// The model in a file that is already open.
    pub fn from_reader(file: &Reader) -> Result<Self, ModelError> {
        let (method, path) = (saved_method(file)?, file.path());
        if method != C::NAME {
            return Err(ModelError::OtherMethod {
                path: path.to_owned(),
                found: method,
                expected: C::NAME,
            });
        }
        let (schema, classifier) = Schema::open(file)?;
        Ok(Self::new(schema, classifier).map_err(|_| file.damaged("its schema does not fit"))?)
    }
}
