//! Normals, dimensions and saliencies of point clouds, by tensor voting.

pub use tensor_voting::{Field, MAX_TENSOR_ENTRIES, Tensor, Tensors, VotingParams};
pub use vote_io::cloud::Cloud;

use crate::{Error, Progress, Rows};

/// A unit normal for each of `points`, either way. A point that no other is near gets NaN.
///
/// For settings, progress and the rest of what voting finds, use [`Field::vote_with`].
pub fn normals<T: Copy + Into<f64>, const N: usize>(
    points: &[[T; N]],
) -> Result<Vec<[f32; N]>, Error> {
    let points: Vec<[f64; N]> = points.iter().map(|point| point.map(Into::into)).collect();
    let field = Field::vote(Rows::from(&points), &VotingParams::default())?;
    let normal = |tensor: Tensor| std::array::from_fn(|axis| normal_part(tensor, axis));
    Ok(field.tensors().iter().map(normal).collect())
}

/// Lets the points of `cloud` vote, and gives it the columns `dimension`, `saliency`, `support`, and
/// `nx`, `ny` and `nz` (`n1`, `n2` and so on, above three dimensions).
pub fn annotate(
    cloud: &mut Cloud,
    params: &VotingParams,
    progress: Progress,
) -> Result<Field, Error> {
    let field = Field::vote_with(cloud.points(), params, progress)
        .map_err(|error| Error::from(error).at(cloud.table().path()))?;
    let mut add = |name: &str, value: &(dyn Fn(Tensor) -> f32 + Sync)| {
        cloud.push(name, |point| value(field.tensors().get(point)).into())
    };
    add("dimension", &|tensor| match tensor.support().is_nan() {
        true => f32::NAN,
        false => tensor.intrinsic_dimension().unwrap_or(0) as f32,
    });
    add("saliency", &|tensor| tensor.saliency());
    add("support", &|tensor| tensor.support());
    let size = field.tensors().dimension();
    for axis in 0..size {
        let name =
            if size <= 3 { ["nx", "ny", "nz"][axis].to_owned() } else { format!("n{}", axis + 1) };
        add(&name, &|tensor| normal_part(tensor, axis));
    }
    Ok(field)
}

fn normal_part(tensor: Tensor, axis: usize) -> f32 {
    tensor.normal().map_or(f32::NAN, |normal| normal[axis])
}
