//! A trained model of any method.

use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use vote_core::classify::{Training, winner};
use vote_core::store::Reader;
use vote_io::model::{Encoded, Examples, Schema, saved_method};
use vote_trees::Names;

use super::scores::Scorer;
use super::trainer::AnyModel;
use super::{Method, Scores, Settings};
use crate::table::{Table, TableProblem};
use crate::{Error, Progress, Rows};

/// A classifier, with the columns that it reads and the labels that it gives.
pub struct Model {
    method: Method,
    model: Box<dyn AnyModel>,
}

/// The answers for some rows.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Predictions {
    /// For each row, the position of its label among [`Schema::classes`].
    pub classes: Vec<u32>,
    /// Each class's share of the vote, row after row; empty unless asked for.
    pub probabilities: Vec<f32>,
}

/// How a model did on a labelled table.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Test {
    /// The scores, by position among `classes`.
    pub scores: Scores,
    /// The model's classes, then any that only the table has. It gets all rows of those wrong.
    pub classes: Vec<String>,
    /// The lines of the rows left out for having no label.
    pub unlabelled_lines: Vec<usize>,
    /// The table, as the model read it.
    pub encoded: Encoded,
}

impl Model {
    /// Trains on an array of numbers, with NaN for a missing one. Classes are numbered from 0.
    pub fn fit(rows: Rows, labels: &[u32], settings: &Settings) -> Result<Self, Error> {
        Self::fit_with(&Training::new(rows, labels)?, settings)
    }

    /// The same, for an array that has been given categories, weights or a watcher.
    pub fn fit_with(training: &Training, settings: &Settings) -> Result<Self, Error> {
        Self::new(Schema::unnamed(training), training, settings)
    }

    /// Trains on the labelled rows of a table.
    pub fn train(
        examples: &Examples,
        settings: &Settings,
        progress: Progress,
    ) -> Result<Self, Error> {
        Self::new(
            examples.schema().clone(),
            &examples.training()?.with_progress(progress),
            settings,
        )
    }

    /// Opens a saved model.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::from_reader(&Reader::open(path)?)
    }

    /// The model whose saved form is `bytes`. It needs no file system.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        Self::from_reader(&Reader::from_bytes(bytes)?)
    }

    /// Writes the model to `path`, in place of any index or model there. A failure leaves that whole.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        Ok(self.model.save(path.as_ref())?)
    }

    /// What [`save`](Self::save) would write.
    pub fn to_bytes(&self) -> Result<Vec<u8>, Error> {
        Ok(self.model.to_bytes()?)
    }

    /// The class of one row.
    pub fn predict(&self, row: &[f64]) -> Result<u32, Error> {
        Ok(self.model.predict(row)?)
    }

    /// The class of each of `rows`: an array like that of training, or what [`Schema::encode`] makes of a table.
    pub fn predict_all(&self, rows: Rows, progress: Progress) -> Result<Predictions, Error> {
        Ok(Predictions {
            classes: self.model.predict_all(rows, progress)?,
            probabilities: Vec::new(),
        })
    }

    /// The same, with each class's share of the vote.
    pub fn probabilities(&self, rows: Rows, progress: Progress) -> Result<Predictions, Error> {
        let probabilities = self.model.probabilities(rows, progress)?;
        let classes = probabilities.chunks(self.schema().classes.len()).map(winner).collect();
        Ok(Predictions { classes, probabilities })
    }

    /// The label for each row of `table`, spelled as in training. Columns are matched by name.
    pub fn predict_table(&self, table: &Table, progress: Progress) -> Result<Vec<&str>, Error> {
        let classes = self.model.predict_all(self.schema().encode(table)?.rows(), progress)?;
        Ok(classes
            .into_iter()
            .map(|class| self.schema().classes[class as usize].as_str())
            .collect())
    }

    /// Scores its answers for `table` against the column `label`, or else the label of training.
    pub fn test(
        &self,
        table: &Table,
        label: Option<&str>,
        progress: Progress,
    ) -> Result<Test, Error> {
        let truth = self.schema().truth(table, label)?;
        let encoded = self.schema().encode(table)?;
        let (kept, unlabelled): (Vec<usize>, Vec<usize>) =
            (0..table.rows()).partition(|&row| truth.labels[row].is_some());
        let labels: Vec<u32> = truth.labels.into_iter().flatten().collect();
        let own = self.schema().classes.len();
        if labels.iter().all(|&class| class as usize >= own) {
            let name = label.unwrap_or(&self.schema().label).to_owned();
            let why = "holds none of the labels that the model gives".to_owned();
            return Err(TableProblem::Label { name, why }.at(table.path()).into());
        }
        let values = encoded.rows().gather(kept);
        let rows = Rows::new(&values, encoded.rows().width()).expect("whole rows were gathered");
        let mut scorer = Scorer::new(truth.classes.len());
        scorer.add(rows, &labels, own, progress, |rows, progress| {
            Ok(self.model.probabilities(rows, progress)?)
        })?;
        let unlabelled_lines = unlabelled.into_iter().map(|row| table.line(row)).collect();
        Ok(Test { scores: scorer.finish(), classes: truth.classes, unlabelled_lines, encoded })
    }

    /// How it classifies.
    pub fn method(&self) -> Method {
        self.method
    }

    /// The columns that it reads and the labels that it gives.
    pub fn schema(&self) -> &Schema {
        self.model.schema()
    }

    /// Its size and the settings that were tuned, as an object whose keys depend on the method.
    pub fn facts(&self) -> Value {
        self.model.facts()
    }

    /// Each feature's share of a forest's out-of-bag permutation importance. For a single tree, and for a
    /// forest saved in format 1, its share of the information gained.
    pub fn importances(&self) -> Option<&[f64]> {
        self.model.importances()
    }

    /// A single tree as lines of nested rules; `None` for the other methods.
    pub fn rules(&self) -> Option<Vec<String>> {
        let Schema { features, classes, .. } = self.schema();
        let names = Names {
            columns: features.iter().map(|feature| feature.name.as_str()).collect(),
            categories: features
                .iter()
                .map(|feature| feature.categories.iter().map(String::as_str).collect())
                .collect(),
            classes: classes.iter().map(String::as_str).collect(),
        };
        Some(self.model.as_tree()?.rules(&names).collect())
    }

    pub(crate) fn from_reader(file: &Reader) -> Result<Self, Error> {
        let method: Method =
            saved_method(file)?.parse().map_err(|error: Error| error.at(file.path()))?;
        Ok(Self { method, model: method.trainer().open(file)? })
    }

    fn new(schema: Schema, training: &Training, settings: &Settings) -> Result<Self, Error> {
        let method = settings.method;
        Ok(Self { method, model: method.trainer().train(schema, training, settings)? })
    }
}

impl std::fmt::Debug for Model {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Model")
            .field("method", &self.method)
            .field("schema", self.schema())
            .finish()
    }
}
