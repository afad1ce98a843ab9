use pyo3::prelude::*;
#[pyfunction]
pub(crate) fn find_shapes() {}
