use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::PyByteArray;
use serde_json::json;
use vote_jobs::classify::{self, Examples, Labels, Settings, Training};
use vote_jobs::{Error, ParamError, Progress, Rows};

use crate::arrays::{Matrix, buffer, items};
use crate::frames::Frame;
use crate::job::run;

#[pyclass(frozen, module = "vote._native")]
pub(crate) struct Model(Arc<classify::Model>);

#[derive(FromPyObject)]
enum Inputs {
    Array(Matrix),
    Frame(Frame),
}

/// What is not given has the library's default.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct Chosen {
    method: String,
    seed: u64,
    #[pyo3(default)]
    trees: Option<usize>,
    #[pyo3(default)]
    max_depth: Option<usize>,
    #[pyo3(default)]
    min_pool: Option<usize>,
    #[pyo3(default)]
    min_leaf: Option<usize>,
    #[pyo3(default)]
    features: Option<Features>,
    #[pyo3(default)]
    balanced: bool,
    #[pyo3(default)]
    k: Option<usize>,
    #[pyo3(default)]
    sigma: Option<f64>,
}

/// scikit-learn's `max_features`. The number of features is known only once the columns are read.
#[derive(FromPyObject)]
enum Features {
    Count(usize),
    Share(f64),
    Rule(String),
}

impl Chosen {
    fn settings(&self, width: usize) -> Result<Settings, Error> {
        let &Self { seed, max_depth, balanced, k, sigma, .. } = self;
        let usual = Settings::from(self.method.parse::<classify::Method>()?);
        let features = self.features.as_ref().map(|features| match features {
            Features::Count(count) => (*count).min(width),
            Features::Share(share) => ((share * width as f64) as usize).max(1),
            Features::Rule(rule) if rule == "log2" => (width.ilog2() as usize).max(1),
            Features::Rule(_) => width.isqrt(),
        });
        let trees = self.trees.unwrap_or(usual.trees);
        let (min_pool, min_leaf) =
            (self.min_pool.unwrap_or(usual.min_pool), self.min_leaf.unwrap_or(usual.min_leaf));
        Ok(Settings {
            seed,
            trees,
            max_depth,
            min_pool,
            min_leaf,
            features,
            balanced,
            k,
            sigma,
            ..usual
        })
    }
}

/// What is to be learned, as the class `Target` has it.
#[derive(FromPyObject)]
struct Target {
    name: String,
    /// None for measurements.
    classes: Vec<String>,
    /// `u32`s for classes, and otherwise `f64`s, as the weights are.
    labels: PyBackedBytes,
    weights: Option<PyBackedBytes>,
}

impl Target {
    fn labels(&self) -> Labels {
        match self.classes.is_empty() {
            true => Labels::Measurements(items(&self.labels).into()),
            false => Labels::Classes(items(&self.labels).into()),
        }
    }

    fn weights(&self) -> Option<Vec<f64>> {
        self.weights.as_deref().map(|weights| items(weights).into())
    }

    fn learn_from(
        &self,
        rows: Rows,
        settings: &Settings,
        progress: Progress,
    ) -> Result<classify::Model, Error> {
        fn weighted<'a, L: Copy>(
            plain: Training<'a, L>,
            weights: Option<&'a [f64]>,
        ) -> Result<Training<'a, L>, Error> {
            Ok(weights.map_or(Ok(plain), |weights| plain.with_weights(weights))?)
        }
        let weights = self.weights();
        let model = match &self.labels() {
            Labels::Classes(labels) => {
                let training = weighted(Training::new(rows, labels)?, weights.as_deref())?;
                classify::Model::fit_with(&training.with_progress(progress), settings)?
            }
            Labels::Measurements(labels) => {
                let training = weighted(Training::measured(rows, labels)?, weights.as_deref())?;
                classify::Model::regress(&training.with_progress(progress), settings)?
            }
        };
        let mut schema = model.schema().clone();
        schema.classes.clone_from(&self.classes);
        model.with_schema(schema)
    }
}

#[pymethods]
impl Model {
    /// With what the program would warn of.
    #[staticmethod]
    fn fit(
        py: Python,
        inputs: Inputs,
        categorical: Vec<String>,
        target: Target,
        chosen: Chosen,
        threads: Option<usize>,
    ) -> PyResult<(Self, Vec<String>)> {
        let fit = move |progress: Progress| match inputs {
            Inputs::Array(rows) => rows.with_rows(|rows| {
                Ok((
                    target.learn_from(rows, &chosen.settings(rows.width())?, progress)?,
                    Vec::new(),
                ))
            }),
            Inputs::Frame(frame) => {
                let (table, classes) = (
                    frame.into_table()?.with_declared_categories(&categorical),
                    target.classes.clone(),
                );
                let plain = Examples::with_labels(
                    &table,
                    &categorical,
                    &target.name,
                    classes,
                    target.labels(),
                )?;
                let examples = target.weights().into_iter().fold(plain, Examples::with_weights);
                let remarks = examples.remarks().iter().filter(|remark| remark.is_warning());
                let respellings = examples.respellings().iter().map(ToString::to_string);
                let warnings = remarks.map(ToString::to_string).chain(respellings).collect();
                let settings = chosen.settings(examples.schema().features.len())?;
                Ok((classify::Model::train(&examples, &settings, progress)?, warnings))
            }
        };
        let (model, warnings) = run(py, move |watch| on_threads(threads, || fit(watch.progress)))?;
        Ok((Self(model.into()), warnings))
    }

    #[staticmethod]
    fn open(py: Python, path: PathBuf) -> PyResult<Self> {
        run(py, move |_| Ok(Self(classify::Model::open(path)?.into())))
    }

    #[staticmethod]
    fn from_bytes(py: Python, saved: PyBackedBytes) -> PyResult<Self> {
        run(py, move |_| Ok(Self(classify::Model::from_bytes(&saved)?.into())))
    }

    fn save(&self, py: Python, path: PathBuf) -> PyResult<()> {
        let model = Arc::clone(&self.0);
        run(py, move |_| model.save(path))
    }

    fn to_bytes(&self, py: Python) -> PyResult<Vec<u8>> {
        let model = Arc::clone(&self.0);
        run(py, move |_| model.to_bytes())
    }

    /// A copy with names for its classes, and for the categories of the columns at some positions.
    fn named(
        &self,
        py: Python,
        classes: Vec<String>,
        categories: BTreeMap<usize, Vec<String>>,
    ) -> PyResult<Self> {
        let model = Arc::clone(&self.0);
        run(py, move |_| {
            let mut schema = model.schema().clone();
            schema.classes = classes;
            for (position, feature) in schema.features.iter_mut().enumerate() {
                categories.get(&position).inspect(|names| feature.categories.clone_from(names));
            }
            Ok(Self(classify::Model::from_bytes(&model.to_bytes()?)?.with_schema(schema)?.into()))
        })
    }

    /// Each row's probabilities or its measurement, as `f64`s, and what the program would warn of.
    fn answer<'py>(
        &self,
        py: Python<'py>,
        inputs: Inputs,
        threads: Option<usize>,
    ) -> PyResult<(Bound<'py, PyByteArray>, Vec<String>)> {
        let model = Arc::clone(&self.0);
        let answer = move |progress: Progress| {
            let of_rows = |rows: Rows| match model.schema().is_regression() {
                true => model.estimate(rows, progress),
                false => Ok(model
                    .probabilities(rows, progress)?
                    .probabilities
                    .into_iter()
                    .map(f64::from)
                    .collect()),
            };
            match inputs {
                Inputs::Array(rows) => Ok((rows.with_rows(of_rows)?, Vec::new())),
                Inputs::Frame(frame) => {
                    let encoded = model.schema().encode(&frame.into_table()?)?;
                    let unseen = encoded.unseen.iter().map(ToString::to_string);
                    let warnings = unseen.chain(encoded.remarks.iter().map(ToString::to_string));
                    Ok((of_rows(encoded.rows())?, warnings.collect()))
                }
            }
        };
        let (answers, warnings) =
            run(py, move |watch| on_threads(threads, || answer(watch.progress)))?;
        Ok((buffer(py, &answers), warnings))
    }

    /// `f64`s, two for each of the `estimates`.
    fn intervals<'py>(
        &self,
        py: Python<'py>,
        estimates: PyBackedBytes,
        share: f64,
    ) -> PyResult<Bound<'py, PyByteArray>> {
        let model = Arc::clone(&self.0);
        Ok(buffer(py, &run(py, move |_| model.intervals(&items(&estimates), share))?))
    }

    fn about(&self) -> String {
        let (model, schema) = (&self.0, self.0.schema());
        let columns = schema.by_columns(model.importances().unwrap_or_default());
        let (columns, importances): (Vec<&str>, Vec<f64>) = columns.unzip();
        let about = json!({
            "method": model.method().name(), "classes": schema.classes, "facts": model.facts(),
            "columns": columns, "importances": importances,
        });
        about.to_string()
    }
}

/// With no number of `threads`, on the pool that all calls share.
fn on_threads<T: Send>(
    threads: Option<usize>,
    work: impl FnOnce() -> Result<T, Error> + Send,
) -> Result<T, Error> {
    let Some(threads) = threads.filter(|&threads| threads != rayon::current_num_threads()) else {
        return work();
    };
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
    pool.map_err(|_| ParamError::new("n_jobs", threads, "as many as the system can start"))?
        .install(work)
}
