//! Each training point's axes: the leading directions of the votes of its classmates.

use fearless_simd::{Simd, dispatch};
use nalgebra::{DMatrix, DMatrixView, Dyn};
use vote_core::{Cancelled, Progress, Rows};

use super::classmates::Classmates;
use super::kernel::wide_dot;
use super::subspace::{LOCAL, RANK};
use crate::classify::points::{MAX_HEARD, Points};
use crate::distinct::Distinct;
use crate::engine::sorted_eigen;
use crate::parallel;
use crate::vector::as_points;

/// The most directions of C that are kept. The others share what is left of its trace.
pub(super) const MAX_RANK: usize = 16;
/// Votes from more sigmas away than this are too faint to count.
const EARSHOT: f64 = 3.0;
/// The directions that subspace iteration follows. A few spare ones make the last kept ones truer.
const FOLLOWED: usize = MAX_RANK + 4;

/// The axes of each different point, and which of those each has. `rows` are the local coordinates.
pub(super) fn vote(
    points: &Points,
    rows: Rows,
    has_subspace: bool,
    reach: f64,
    progress: Progress,
) -> Result<(Vec<f32>, Vec<u32>), Cancelled> {
    let labels = &points.labels;
    // Two points' heights above the subspace are taken to be at right angles, as they nearly are.
    // So a voter is heard from its foot, and its height only adds to its distance.
    let mut feet = rows.values().to_vec();
    let height = |foot: &mut [f64]| match has_subspace {
        false => 0.0,
        true => std::mem::take(&mut foot[RANK]) / reach,
    };
    let heights: Vec<f64> = feet.chunks_mut(rows.width()).map(height).collect();
    let feet = as_points(&feet, rows.width());
    let classmates: Vec<Classmates> =
        points.by_class().into_iter().map(|members| Classmates::new(feet, members)).collect();

    let Distinct { firsts, kinds } = Distinct::within_groups(points.rows(), |at| labels[at]);
    let stride = stride(rows.width());
    let mut axes = vec![0.0; firsts.len() * stride];
    let stage = progress.stage("voting", firsts.len())?;
    parallel::try_map(axes.chunks_mut(stride).zip(firsts), |(axes, point)| {
        let point = point as usize;
        let receiver = rows.row(point);
        let near = classmates[labels[point] as usize].within(receiver, EARSHOT * reach);
        let others = near.filter(|&voter| kinds[voter] != kinds[point]);
        let voters = others.map(|voter| (feet.row(voter), heights[voter]));
        let (votes, total) =
            dispatch!(vote_core::simd::level(), simd => hear(simd, receiver, voters, reach));
        principal_axes(&votes, (points.space.dimension() as f64 / total) as f32, axes);
        stage.advance(1)
    })?;
    Ok((axes, kinds))
}

/// The first votes that reach `receiver`, a column each, as a direction times the root of its weight;
/// and their total weight. Each voter is a foot, and a height in sigmas.
#[inline(always)]
fn hear<'a, S: Simd>(
    simd: S,
    receiver: &[f64],
    voters: impl Iterator<Item = (&'a [f64], f64)>,
    reach: f64,
) -> (DMatrix<f32>, f64) {
    let (size, per_sigma) = (receiver.len(), 1.0 / reach);
    let (mut votes, mut total) = (Vec::with_capacity(MAX_HEARD * size), 0.0);
    let mut offset = vec![0.0; size];
    for (foot, height) in voters {
        for ((out, to), from) in offset.iter_mut().zip(receiver).zip(foot) {
            *out = ((to - from) * per_sigma) as f32;
        }
        let length = wide_dot(simd, &offset, &offset);
        let whole = length + height.powi(2) as f32;
        if length < f32::MIN_POSITIVE || f64::from(whole) > EARSHOT * EARSHOT {
            continue;
        }
        let weight = (-whole).exp();
        total += f64::from(weight);
        let scale = (weight / whole).sqrt();
        offset.iter_mut().for_each(|part| *part *= scale);
        votes.extend_from_slice(&offset);
        if votes.len() == MAX_HEARD * size {
            break;
        }
    }
    (DMatrix::from_vec(size, votes.len() / size, votes), total)
}

/// Whether `points` points of `size` coordinates get a subspace. They then take less room than
/// without one, which is how a saved classifier shows that it has one.
pub(super) fn needs_subspace(points: usize, size: usize) -> bool {
    size > 2 * LOCAL && RANK * size + points * stride(LOCAL) < points * stride(size)
}

/// The values that each point's axes take up.
pub(super) fn stride(coordinates: usize) -> usize {
    coordinates.min(MAX_RANK) * (coordinates + 1)
}

/// Writes the leading eigenvalues and eigenvectors of C, the sum of the outer products of the
/// columns of `votes` times `scale`; or of I, if there are none.
fn principal_axes(votes: &DMatrix<f32>, scale: f32, axes: &mut [f32]) {
    let size = votes.nrows();
    if votes.is_empty() {
        for (rank, axis) in axes.chunks_mut(size + 1).enumerate() {
            (axis[0], axis[1 + rank]) = (1.0, 1.0);
        }
        return;
    }
    let (basis, within) = match size > 2 * MAX_RANK {
        true => leading_subspace(votes),
        false => (DMatrix::identity(size, size), outer_products(votes)),
    };
    let eigen = sorted_eigen(within.cast());
    let kept = size.min(MAX_RANK);
    let vectors = basis * DMatrix::from_fn(eigen.len(), kept, |at, rank| eigen[rank].1[at] as f32);
    let pairs = eigen.iter().zip(vectors.as_slice().chunks(size));
    for (axis, ((value, _), vector)) in axes.chunks_mut(size + 1).zip(pairs) {
        axis[0] = *value as f32 * scale;
        axis[1..].copy_from_slice(vector);
    }
}

/// An orthonormal basis of where C's leading directions lie, by two rounds of subspace iteration;
/// and C in that basis.
fn leading_subspace(votes: &DMatrix<f32>) -> (DMatrix<f32>, DMatrix<f32>) {
    let (size, count) = votes.shape();
    let start = DMatrix::from_fn(size, FOLLOWED, |axis, column| votes[(axis, column % count)]);
    // Unless there are few votes for so many coordinates, C is cheaper to form than to apply by them.
    if size <= count.min(5 * FOLLOWED) {
        let tensor = outer_products(votes);
        let basis = (&tensor * (&tensor * start)).qr().q();
        let within = basis.transpose() * (tensor * &basis);
        return (basis, within);
    }
    let transposed = votes.transpose();
    let basis = (0..2).fold(start, |basis, _| (votes * (&transposed * basis)).qr().q());
    let within = outer_products(&(basis.transpose() * votes));
    (basis, within)
}

/// The sum of the outer products of the columns.
fn outer_products(columns: &DMatrix<f32>) -> DMatrix<f32> {
    let (size, count) = columns.shape();
    // The transpose as a view, since a copy would take as long as the product.
    let transposed: DMatrixView<f32, Dyn, Dyn> =
        DMatrixView::from_slice_with_strides(columns.as_slice(), count, size, size, 1);
    columns * transposed
}

#[cfg(test)]
mod tests {
    use vote_core::Stream;

    use super::*;

    #[test]
    fn the_axes_add_up_to_the_votes_of_a_flat_class_in_every_shape() {
        let mut stream = Stream::new(0, 0);
        for (size, count) in [(2, 1), (3, 50), (20, 4), (40, 3), (40, 300), (120, 300)] {
            let mut drawn =
                |rows, columns| DMatrix::from_fn(rows, columns, |_, _| stream.normal() as f32);
            let votes = drawn(size, 8) * drawn(8, count);
            let mut axes = vec![0.0; stride(size)];
            principal_axes(&votes, 1.0, &mut axes);
            let part = |axis: &[f32]| {
                DMatrix::from_fn(size, size, |i, j| axis[0] * axis[1 + i] * axis[1 + j])
            };
            let sum: DMatrix<f32> = axes.chunks(size + 1).map(part).sum();
            let tensor = &votes * votes.transpose();
            assert!((sum - &tensor).norm() < 1e-3 * tensor.norm(), "{size} x {count}");
        }
    }
}
