//! `vote._native`: the calls of `vote-jobs`, for the package in `python/vote`. Arrays cross as bytes,
//! so no other thread can change them during a call, and results with named fields as JSON.

mod arrays;
mod classify;
mod drawing;
mod errors;
mod features;
mod frames;
mod index;
mod job;
mod points;
mod shapes;

use pyo3::prelude::*;

#[pymodule]
mod _native {
    use std::ffi::OsString;

    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::classify::Model;
    #[pymodule_export]
    use crate::drawing::sketch;
    #[pymodule_export]
    use crate::features::{match_pictures, sift};
    #[pymodule_export]
    use crate::index::Index;
    #[pymodule_export]
    use crate::points::tensor_vote;
    #[pymodule_export]
    use crate::shapes::find_shapes;

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    #[pyfunction]
    fn run_program(py: Python, arguments: Vec<OsString>) -> u8 {
        py.detach(|| vote_cli::run(arguments))
    }
}
