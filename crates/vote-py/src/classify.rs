use std::sync::Arc;

use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::PyByteArray;
use vote_jobs::classify::{self, Settings, Training};

use crate::arrays::{Matrix, buffer, items};
use crate::job::run;

#[pyclass(frozen, module = "vote._native")]
pub(crate) struct Model(Arc<classify::Model>);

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
    features: Option<usize>,
    #[pyo3(default)]
    balanced: bool,
    #[pyo3(default)]
    k: Option<usize>,
    #[pyo3(default)]
    sigma: Option<f64>,
}

#[pymethods]
impl Model {
    /// `labels` are `u32`s and `weights` `f64`s. `categories` counts those of each column.
    #[staticmethod]
    fn fit(
        py: Python,
        rows: Matrix,
        labels: PyBackedBytes,
        weights: Option<PyBackedBytes>,
        categories: Vec<usize>,
        chosen: Chosen,
    ) -> PyResult<Self> {
        run(py, move |watch| {
            let Chosen { method, seed, trees, max_depth, min_pool, features, balanced, k, sigma } =
                chosen;
            let usual = Settings::from(method.parse::<classify::Method>()?);
            let (trees, min_pool) =
                (trees.unwrap_or(usual.trees), min_pool.unwrap_or(usual.min_pool));
            let settings = Settings {
                seed,
                trees,
                max_depth,
                min_pool,
                features,
                balanced,
                k,
                sigma,
                ..usual
            };
            let (labels, weights) = (items::<u32>(&labels), weights.as_deref().map(items::<f64>));
            rows.with_rows(|rows| {
                let training = Training::new(rows, &labels)?
                    .with_categories(&categories)?
                    .with_progress(watch.progress);
                let training = weights
                    .as_deref()
                    .map_or(Ok(training), |weights| training.with_weights(weights))?;
                Ok(Self(classify::Model::fit_with(&training, &settings)?.into()))
            })
        })
    }

    #[staticmethod]
    fn from_bytes(py: Python, saved: PyBackedBytes) -> PyResult<Self> {
        run(py, move |_| Ok(Self(classify::Model::from_bytes(&saved)?.into())))
    }

    fn to_bytes(&self, py: Python) -> PyResult<Vec<u8>> {
        let model = Arc::clone(&self.0);
        run(py, move |_| model.to_bytes())
    }

    /// `f32`s, row after row.
    fn probabilities<'py>(
        &self,
        py: Python<'py>,
        rows: Matrix,
    ) -> PyResult<Bound<'py, PyByteArray>> {
        let model = Arc::clone(&self.0);
        let answers =
            run(py, move |watch| rows.with_rows(|rows| model.probabilities(rows, watch.progress)))?;
        Ok(buffer(py, &answers.probabilities))
    }

    fn facts(&self) -> String {
        self.0.facts().to_string()
    }

    fn importances(&self) -> Option<Vec<f64>> {
        self.0.importances().map(<[f64]>::to_vec)
    }
}
