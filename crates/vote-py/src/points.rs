use pyo3::prelude::*;
use pyo3::types::PyByteArray;
use vote_jobs::clouds::{Field, VotingParams};

use crate::arrays::{Matrix, buffer};
use crate::job::run;

/// Each point's dimension and whether it is a stray, as bytes; and as `f32`s its saliency, support and
/// normal, followed if `is_whole` by its eigenvalues and eigenvectors.
#[pyfunction]
pub(crate) fn tensor_vote(
    py: Python<'_>,
    points: Matrix,
    sigma: Option<f64>,
    viewpoint: Option<Vec<f64>>,
    is_whole: bool,
) -> PyResult<[Bound<'_, PyByteArray>; 3]> {
    let (dimensions, strays, numbers) = run(py, move |watch| {
        let params = VotingParams { sigma, ..VotingParams::default() };
        let field = points.with_rows(|points| {
            Ok(Field::vote_from(points, viewpoint.as_deref(), &params, watch.progress)?)
        })?;
        let (tensors, mut numbers) = (field.tensors(), Vec::new());
        let unknown = vec![f32::NAN; tensors.dimension()];
        for tensor in tensors.iter() {
            numbers.extend([tensor.saliency(), tensor.support()]);
            numbers.extend(tensor.normal().unwrap_or(&unknown));
            if is_whole {
                numbers.extend(tensor.eigenvalues());
                numbers.extend((0..unknown.len()).flat_map(|rank| tensor.eigenvector(rank)));
            }
        }
        Ok((
            tensors.dimensions(),
            field.salient().iter().map(|&salient| u8::from(!salient)).collect::<Vec<_>>(),
            numbers,
        ))
    })?;
    Ok([buffer(py, &dimensions), buffer(py, &strays), buffer(py, &numbers)])
}
