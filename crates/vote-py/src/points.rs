use pyo3::prelude::*;
#[pyfunction]
pub(crate) fn tensor_vote() {}
