//! Pictures and rows of numbers, as the package passes them.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use bytemuck::Pod;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::PyByteArray;
use vote_jobs::picture::{self, Frames, Picture};
use vote_jobs::{Error, ParamError, Rows, Source, Watch};

#[derive(FromPyObject)]
pub(crate) enum AnyPicture {
    Encoded(PyBackedBytes),
    /// With their width, their channels, and whether they are `f32` and not bytes.
    Samples(PyBackedBytes, usize, usize, bool),
    File(PathBuf),
}

impl AnyPicture {
    pub(crate) fn read(&self, watch: Watch) -> Result<Picture, Error> {
        let name = Path::new("the picture");
        let picture = match self {
            Self::File(path) => return picture::read_first(path, watch),
            Self::Encoded(bytes) => {
                return picture::first_of(
                    Frames::of(Source::from_bytes(bytes.to_vec()), name)?,
                    name,
                    watch,
                );
            }
            Self::Samples(bytes, width, channels, false) => {
                picture::from_samples(*width, *channels, bytes)
            }
            Self::Samples(bytes, width, channels, true) => {
                picture::from_samples(*width, *channels, &items::<f32>(bytes))
            }
        };
        Ok(picture.map_err(|problem| problem.at(name))?)
    }
}

/// `f64`s, and how many are in a row.
#[derive(FromPyObject)]
pub(crate) struct Matrix(PyBackedBytes, usize);

impl Matrix {
    pub(crate) fn with_rows<T>(
        &self,
        work: impl FnOnce(Rows) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let values = items::<f64>(&self.0);
        let no_columns = |_| ParamError::new("the number of columns", self.1, "1 or more");
        work(Rows::new(&values, self.1).map_err(no_columns)?)
    }
}

pub(crate) fn items<T: Pod>(bytes: &[u8]) -> Cow<'_, [T]> {
    bytemuck::try_cast_slice(bytes)
        .map_or_else(|_| bytemuck::pod_collect_to_vec(bytes).into(), Cow::Borrowed)
}

/// For `numpy.frombuffer`, which makes a writable array of it.
pub(crate) fn buffer<'py, T: Pod>(py: Python<'py>, items: &[T]) -> Bound<'py, PyByteArray> {
    PyByteArray::new(py, bytemuck::cast_slice(items))
}
