//! Data frames, as the package passes them.

use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::{PyBool, PyList, PyString};
use vote_jobs::Error;
use vote_jobs::table::{CellList, Table};

use crate::arrays::items;

/// Each column's name, and its `f64`s or a list of its cells.
#[derive(FromPyObject)]
#[pyo3(transparent)]
pub(crate) struct Frame(Vec<(String, Column)>);

struct Column(CellList);

impl FromPyObject<'_, '_> for Column {
    type Error = PyErr;

    fn extract(column: Borrowed<PyAny>) -> PyResult<Self> {
        let Ok(cells) = column.cast::<PyList>() else {
            return Ok(Self(items::<f64>(&column.extract::<PyBackedBytes>()?).into_owned().into()));
        };
        cells.iter().map(|own| cell(&own)).collect::<PyResult<_>>().map(Self)
    }
}

/// The text that CSV would have, and the value of a number.
fn cell(value: &Bound<PyAny>) -> PyResult<(String, Option<f64>)> {
    if value.is_none() {
        return Ok((String::new(), None));
    }
    let is_word = value.is_instance_of::<PyString>() || value.is_instance_of::<PyBool>();
    let number = if is_word { None } else { value.extract().ok() };
    if number.is_some_and(f64::is_nan) {
        return Ok((String::new(), None));
    }
    Ok((value.str()?.to_string_lossy().into_owned(), number))
}

impl Frame {
    pub(crate) fn into_table(self) -> Result<Table, Error> {
        let columns = self.0.into_iter().map(|(name, Column(cells))| (name, cells));
        Ok(Table::from_columns("X", columns.collect())?)
    }
}
