//! Each training point's axes: the leading directions of the votes of its classmates.

use nalgebra::DMatrix;
use vote_core::{Cancelled, Progress, Rows};

use super::subspace::{LOCAL, RANK};
use crate::classify::points::{MAX_HEARD, Points};
use crate::distinct::Distinct;
use crate::engine::{VoterSet, sorted_eigen};
use crate::parallel;
use crate::vector::as_points;

/// The most directions of C that are kept. The others share what is left of its trace.
pub(super) const MAX_RANK: usize = 16;
/// A vote whose weight has a smaller root comes from beyond three sigmas.
const FAINT: f64 = 0.011;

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
    let view = |values| as_points(values, rows.width());
    let members = points.by_class();
    let own: Vec<Vec<f64>> =
        members.iter().map(|own| view(&feet).gather(own.iter().copied())).collect();
    let voters: Vec<VoterSet> =
        own.iter().map(|own| VoterSet::sampled(view(own), MAX_HEARD)).collect();

    let Distinct { firsts, kinds } = Distinct::within_groups(points.rows(), |at| labels[at]);
    let stride = stride(rows.width());
    let mut axes = vec![0.0; firsts.len() * stride];
    let stage = progress.stage("voting", firsts.len())?;
    parallel::try_map(axes.chunks_mut(stride).zip(firsts), |(axes, point)| {
        let point = point as usize;
        let class = labels[point] as usize;
        let mut votes = Vec::with_capacity(MAX_HEARD * rows.width());
        let mut total = 0.0;
        voters[class].for_each_heard(rows.row(point), reach, |voter, direction, length, _| {
            let voter = members[class][voter];
            let whole = length + heights[voter].powi(2);
            let root_weight = (-0.5 * whole).exp();
            if root_weight > FAINT && kinds[voter] != kinds[point] {
                total += root_weight * root_weight;
                let scale = root_weight * (length / whole).sqrt();
                votes.extend(direction.iter().map(|part| (scale * part) as f32));
            }
        });
        let votes = DMatrix::from_vec(rows.width(), votes.len() / rows.width(), votes);
        principal_axes(votes, (points.space.dimension() as f64 / total) as f32, axes);
        stage.advance(1)
    })?;
    Ok((axes, kinds))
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
fn principal_axes(votes: DMatrix<f32>, scale: f32, axes: &mut [f32]) {
    let size = votes.nrows();
    if votes.is_empty() {
        for (rank, axis) in axes.chunks_mut(size + 1).enumerate() {
            (axis[0], axis[1 + rank]) = (1.0, 1.0);
        }
        return;
    }
    let transposed = votes.transpose();
    // In a wide table, two rounds of subspace iteration find where the leading directions lie.
    let basis = (size > 2 * MAX_RANK).then(|| {
        let start = DMatrix::from_fn(size, MAX_RANK + 4, |axis, column| {
            votes[(axis, column % votes.ncols())]
        });
        (0..2).fold(start, |basis, _| (&votes * (&transposed * basis)).qr().q())
    });
    let within = basis.as_ref().map_or_else(|| transposed.clone(), |basis| &transposed * basis);
    let eigen = sorted_eigen((within.transpose() * &within).cast());
    for (axis, (value, vector)) in axes.chunks_mut(size + 1).zip(eigen) {
        let vector = DMatrix::from_vec(vector.len(), 1, vector).cast::<f32>();
        axis[0] = value as f32 * scale;
        let vector = basis.as_ref().map(|basis| basis * &vector).unwrap_or(vector);
        axis[1..].copy_from_slice(vector.as_slice());
    }
}
