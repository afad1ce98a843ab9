//! A trained model of any method.

use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use vote_core::classify::{ClassifyError, Training, winner};
use vote_core::store::Reader;
use vote_io::model::{Encoded, Examples, Schema, saved_method};
use vote_trees::{Explanation, Names, Regressor};

use super::regression;
use super::scores::Scorer;
use super::trainer::AnyClassifier;
use super::{Method, Scores, Settings};
use crate::table::{Table, TableProblem};
use crate::{Error, Progress, Rows};

/// A classifier or a regressor, with the columns that it reads and the labels that it gives.
pub struct Model {
    method: Method,
    schema: Schema,
    predictor: Predictor,
}

enum Predictor {
    Classes(Box<dyn AnyClassifier>),
    Measurements(Box<Regressor>),
}

/// The answers for some rows.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Predictions {
    /// For each row, the position of its label among [`Schema::classes`].
    pub classes: Vec<u32>,
    /// Each class's probability, row after row; empty unless asked for.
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

    /// Trains on an array whose labels are measurements.
    pub fn regress(training: &Training<f64>, settings: &Settings) -> Result<Self, Error> {
        Self::regressing(Schema::unnamed_measured(training), training, settings)
    }

    /// Trains on the labelled rows of a table.
    pub fn train(
        examples: &Examples,
        settings: &Settings,
        progress: Progress,
    ) -> Result<Self, Error> {
        let schema = examples.schema().clone();
        match examples.measured() {
            Some(training) => {
                Self::regressing(schema, &training?.with_progress(progress), settings)
            }
            None => Self::new(schema, &examples.training()?.with_progress(progress), settings),
        }
    }

    /// The same model, with other names for its columns, categories or classes.
    pub fn with_schema(self, schema: Schema) -> Result<Self, Error> {
        let shape = match &self.predictor {
            Predictor::Classes(classifier) => classifier.shape(),
            Predictor::Measurements(regressor) => [regressor.width(), 0],
        };
        if shape != [schema.features.len(), schema.classes.len()] {
            return Err(ClassifyError::Malformed.into());
        }
        Ok(Self { schema, ..self })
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
        Ok(match &self.predictor {
            Predictor::Classes(classifier) => classifier.save(&self.schema, path.as_ref()),
            Predictor::Measurements(regressor) => {
                self.schema.save(self.saved_name(), regressor, path.as_ref())
            }
        }?)
    }

    /// What [`save`](Self::save) would write.
    pub fn to_bytes(&self) -> Result<Vec<u8>, Error> {
        Ok(match &self.predictor {
            Predictor::Classes(classifier) => classifier.to_bytes(&self.schema),
            Predictor::Measurements(regressor) => {
                self.schema.to_bytes(self.saved_name(), regressor)
            }
        }?)
    }

    /// The class of one row.
    pub fn predict(&self, row: &[f64]) -> Result<u32, Error> {
        Ok(self.classifier()?.predict(row)?)
    }

    /// The class of each of `rows`: an array like that of training, or what [`Schema::encode`] makes of a table.
    pub fn predict_all(&self, rows: Rows, progress: Progress) -> Result<Predictions, Error> {
        Ok(Predictions {
            classes: self.classifier()?.predict_all(rows, progress)?,
            probabilities: Vec::new(),
        })
    }

    /// The same, with each class's share of the vote.
    pub fn probabilities(&self, rows: Rows, progress: Progress) -> Result<Predictions, Error> {
        let probabilities = self.classifier()?.probabilities(rows, progress)?;
        let classes = probabilities.chunks(self.schema().classes.len()).map(winner).collect();
        Ok(Predictions { classes, probabilities })
    }

    /// The label for each row of `table`, spelled as in training. Columns are matched by name.
    pub fn predict_table(&self, table: &Table, progress: Progress) -> Result<Vec<&str>, Error> {
        let classes =
            self.classifier()?.predict_all(self.schema().encode(table)?.rows(), progress)?;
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
        self.classifier()?;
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
            Ok(self.classifier()?.probabilities(rows, progress)?)
        })?;
        let unlabelled_lines = unlabelled.into_iter().map(|row| table.line(row)).collect();
        Ok(Test { scores: scorer.finish(), classes: truth.classes, unlabelled_lines, encoded })
    }

    /// For each of `rows`, its measurement, or the probability of its class, as a sum over the features.
    /// [`Schema::by_columns`] adds up those of each column.
    pub fn explain(&self, rows: Rows) -> Result<Vec<Explanation>, Error> {
        let what = "only a forest or a tree can explain its answers, and one saved before format 3 must be trained again";
        match &self.predictor {
            Predictor::Classes(classifier) => {
                classifier.explain(rows)?.ok_or(Error::Unable { what })
            }
            Predictor::Measurements(regressor) => Ok(regressor.explain(rows)?),
        }
    }

    /// Its method.
    pub fn method(&self) -> Method {
        self.method
    }

    /// The columns that it reads and the labels that it gives.
    pub fn schema(&self) -> &Schema {
        &self.schema
    }

    /// Its size and the settings that were tuned, as an object whose keys depend on the method.
    pub fn facts(&self) -> Value {
        match &self.predictor {
            Predictor::Classes(classifier) => classifier.facts(),
            Predictor::Measurements(own) if self.method == Method::Tree => {
                json!({"trees": 1, "nodes": own.nodes()})
            }
            Predictor::Measurements(own) => json!({
                "trees": own.trees(), "rounds": own.rounds(), "nodes": own.nodes(), "out_of_bag_r2": own.out_of_bag_r2(),
            }),
        }
    }

    /// Each feature's share of a forest's out-of-bag permutation importance. For a single tree, and for a
    /// forest saved in format 1, its share of the information gained.
    pub fn importances(&self) -> Option<&[f64]> {
        match &self.predictor {
            Predictor::Classes(classifier) => classifier.importances(),
            Predictor::Measurements(regressor) => Some(regressor.importances()),
        }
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
        match &self.predictor {
            Predictor::Classes(classifier) => Some(classifier.as_tree()?.rules(&names).collect()),
            Predictor::Measurements(own) => {
                (self.method == Method::Tree).then(|| own.rules(&names).collect())
            }
        }
    }

    pub(crate) fn from_reader(file: &Reader) -> Result<Self, Error> {
        let name = saved_method(file)?;
        let regressing =
            Method::ALL.into_iter().find(|it| it.name_when_regressing() == Some(&name));
        let method =
            regressing.map_or_else(|| name.parse(), Ok).map_err(|error| error.at(file.path()))?;
        let (schema, predictor) = match regressing {
            Some(_) => {
                Schema::open(file).map(|(schema, it)| (schema, Predictor::Measurements(it)))?
            }
            None => {
                method.trainer().open(file).map(|(schema, it)| (schema, Predictor::Classes(it)))?
            }
        };
        let unchecked = Self { method, schema: schema.clone(), predictor };
        Ok(unchecked.with_schema(schema).map_err(|_| file.damaged("its schema does not fit"))?)
    }

    pub(super) fn regressor(&self) -> Result<&Regressor, Error> {
        match &self.predictor {
            Predictor::Measurements(regressor) => Ok(regressor),
            Predictor::Classes(_) => {
                Err(Error::Unable { what: "this model gives classes, not measurements" })
            }
        }
    }

    fn classifier(&self) -> Result<&dyn AnyClassifier, ClassifyError> {
        match &self.predictor {
            Predictor::Classes(classifier) => Ok(classifier.as_ref()),
            Predictor::Measurements(_) => Err(ClassifyError::NoClasses),
        }
    }

    fn saved_name(&self) -> &'static str {
        self.method.name_when_regressing().expect("it has regressed")
    }

    fn new(schema: Schema, training: &Training, settings: &Settings) -> Result<Self, Error> {
        let method = settings.method;
        let predictor = Predictor::Classes(method.trainer().train(training, settings)?);
        Self { method, schema: schema.clone(), predictor }.with_schema(schema)
    }

    fn regressing(
        schema: Schema,
        training: &Training<f64>,
        settings: &Settings,
    ) -> Result<Self, Error> {
        let predictor = Predictor::Measurements(regression::fit(training, settings)?.into());
        Ok(Self { method: settings.method, schema, predictor })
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
