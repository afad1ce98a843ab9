//! Normals, dimensions, saliencies and strays of point clouds, by tensor voting.

pub use tensor_voting::{Field, MAX_TENSOR_ENTRIES, Tensor, Tensors, VotingParams};
pub use vote_io::cloud::{Cloud, CloudFormat};

use crate::{Error, ParamError, Progress, Rows};

/// A unit normal for each of `points`. A point that no other is near gets NaN. In two and three
/// dimensions, normals face upwards on terrain and outwards elsewhere.
///
/// For settings, progress and the rest of what voting finds, use [`Field::vote_with`].
pub fn normals<T: Copy + Into<f64>, const N: usize>(
    points: &[[T; N]],
) -> Result<Vec<[f32; N]>, Error> {
    let points: Vec<[f64; N]> = points.iter().map(|point| point.map(Into::into)).collect();
    let field = Field::vote(Rows::from(&points), &VotingParams::default())?;
    let normal = |tensor: Tensor| std::array::from_fn(|axis| part(tensor.normal(), axis));
    Ok(field.tensors().iter().map(normal).collect())
}

/// Lets the points of `cloud` vote, as [`Cloud::lengths`] has them. The sensor is at `viewpoint`, which
/// is in the cloud's coordinates, or else at the file's own if it has one: see [`Field::vote_from`].
pub fn vote(
    cloud: &Cloud,
    params: &VotingParams,
    viewpoint: Option<&[f64]>,
    progress: Progress,
) -> Result<Field, Error> {
    let width = cloud.points().width();
    if let Some(given) = viewpoint.filter(|given| given.len() != width) {
        return Err(ParamError::new(
            "the number of the viewpoint's coordinates",
            given.len(),
            width,
        )
        .into());
    }
    let lengths = cloud.lengths();
    let points = Rows::new(&lengths, width).expect("whole rows were read");
    let own = cloud.viewpoint();
    let viewpoint = viewpoint.or(own.as_ref().map(|own| &own[..]));
    let viewpoint = viewpoint.map(|place| cloud.place_in_lengths(place));
    Field::vote_from(points, viewpoint.as_deref(), params, progress)
        .map_err(|error| Error::from(error).at(cloud.path()))
}

/// Gives `cloud` what its `field` holds: the columns `dimension`, `saliency`, `support`, the normal
/// `nx`, `ny`, `nz`, then `stray`, and a curve's tangent `tx`, `ty`, `tz`. Above three dimensions,
/// those are `n1`, `t1` and so on.
pub fn add_columns(cloud: &mut Cloud, field: &Field) {
    let tensors = field.tensors();
    let size = tensors.dimension();
    let name = |letter: char, axis: usize| match size {
        ..=3 => format!("{letter}{}", ['x', 'y', 'z'][axis]),
        _ => format!("{letter}{}", axis + 1),
    };
    let dimensions: Vec<u8> = tensors.dimensions();
    cloud.push("dimension", |point| match tensors.get(point).support().is_nan() {
        true => f64::NAN,
        false => dimensions[point].into(),
    });
    cloud.push_floats("saliency", |point| tensors.get(point).saliency());
    cloud.push_floats("support", |point| tensors.get(point).support());
    for axis in 0..size {
        cloud.push_floats(&name('n', axis), |point| part(tensors.get(point).normal(), axis));
    }
    cloud.push("stray", |point| (!field.salient()[point]).into());
    let tangent =
        |point: usize| (dimensions[point] == 1).then(|| tensors.get(point).eigenvector(size - 1));
    for axis in 0..size {
        cloud.push_floats(&name('t', axis), |point| part(tangent(point), axis));
    }
}

/// The rows of `cloud` to write as `format`: those that it can hold, without the strays of `denoised`.
pub fn rows_to_write(cloud: &Cloud, format: CloudFormat, denoised: Option<&Field>) -> Vec<usize> {
    let points = cloud.points();
    let is_held =
        |row: usize| !format.is_las() || points.row(row).iter().all(|part| part.is_finite());
    (0..points.len())
        .filter(|&row| is_held(row) && denoised.is_none_or(|field| field.salient()[row]))
        .collect()
}

fn part(vector: Option<&[f32]>, axis: usize) -> f32 {
    vector.map_or(f32::NAN, |vector| vector[axis])
}
