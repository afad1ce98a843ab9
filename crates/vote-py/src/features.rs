use pyo3::prelude::*;
use pyo3::types::PyByteArray;
use vote_jobs::features::{DescriptorKind, Sift, SiftParams};
use vote_jobs::matching;

use crate::arrays::{AnyPicture, buffer};
use crate::job::run;

/// Each feature's x, y, scale, angle and strength; and the descriptors.
#[pyfunction]
pub(crate) fn sift(
    py: Python<'_>,
    picture: AnyPicture,
    max: Option<usize>,
    root: bool,
) -> PyResult<(Bound<'_, PyByteArray>, Bound<'_, PyByteArray>)> {
    let usual = SiftParams::default();
    let descriptor = if root { DescriptorKind::RootSift } else { DescriptorKind::Sift };
    let params =
        SiftParams { max_features: max.unwrap_or(usual.max_features), descriptor, ..usual };
    let features =
        run(py, move |watch| Ok(Sift::new(params)?.extract(&picture.read(watch)?.gray)))?;
    let frames = features.frames.iter().zip(features.strengths);
    let frames: Vec<[f32; 5]> = frames
        .map(|(frame, strength)| [frame.x, frame.y, frame.scale, frame.degrees(), strength])
        .collect();
    Ok((buffer(py, &frames), buffer(py, &features.descriptors)))
}

#[pyfunction]
pub(crate) fn match_pictures(
    py: Python,
    first: AnyPicture,
    second: AnyPicture,
    seed: u64,
) -> PyResult<String> {
    run(py, move |watch| {
        let found =
            matching::match_pictures(&first.read(watch)?.gray, &second.read(watch)?.gray, seed)?;
        Ok(serde_json::json!(found).to_string())
    })
}
