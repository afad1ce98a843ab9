//! Errors as Python's own kinds.

use std::io;

use pyo3::PyErr;
use pyo3::exceptions::{PyKeyError, PyValueError};
use vote_jobs::Error;
use vote_jobs::picture::{PictureError, PictureProblem};
use vote_jobs::recognize::IndexError;
use vote_jobs::saved::{StoreError, StoreProblem};
use vote_jobs::table::{TableError, TableProblem};

pub(crate) fn to_python(error: Error) -> PyErr {
    let kind = match error.cause() {
        Error::Picture(PictureError { problem: PictureProblem::Io(cause), .. })
        | Error::Table(TableError { problem: TableProblem::Io(cause), .. })
        | Error::Store(StoreError {
            problem: StoreProblem::Io(cause) | StoreProblem::Unlockable { cause, .. },
            ..
        }) => cause.kind(),
        Error::Store(StoreError { problem, .. }) => match problem {
            StoreProblem::ReadOnly => io::ErrorKind::PermissionDenied,
            StoreProblem::Occupied | StoreProblem::OccupiedByOtherKind { .. } => {
                io::ErrorKind::AlreadyExists
            }
            StoreProblem::Overwritten | StoreProblem::Erased => io::ErrorKind::Other,
            _ => return PyValueError::new_err(error.to_string()),
        },
        Error::Index(IndexError::IdAbsent { .. }) => return PyKeyError::new_err(error.to_string()),
        _ => return PyValueError::new_err(error.to_string()),
    };
    io::Error::new(kind, error.to_string()).into()
}
