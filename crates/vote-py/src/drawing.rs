use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::arrays::AnyPicture;
use crate::job::run;

/// A JPEG of `picture` with each of `lines` and its caption.
#[pyfunction]
pub(crate) fn sketch(
    py: Python,
    picture: AnyPicture,
    lines: Vec<(Vec<[f64; 2]>, String)>,
) -> PyResult<Vec<u8>> {
    let drawn = run(py, move |watch| Ok(vote_cli::sketch(&picture.read(watch)?, &lines)))?;
    drawn.map_err(|error| PyValueError::new_err(error.to_string()))
}
