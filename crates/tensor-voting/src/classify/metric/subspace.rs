//! The directions in which a wide table varies most, where alone its tangents are sought.
//!
//! Sixteen directions of thousands of coordinates, for each row, would be far larger than the table.
//! Nearly all that they hold lies along the table's own leading principal components, or along one
//! more direction: the point's own departure from those, which all of its voters see alike. So each
//! point has local coordinates: those of the subspace, then its height above it.

use nalgebra::{DMatrix, DMatrixView};
use vote_core::{Rows, Stream};

use crate::classify::points::single;
use crate::vector::{dot, squared_distance};

/// The number of directions.
pub(super) const RANK: usize = 63;
/// The number of local coordinates.
pub(super) const LOCAL: usize = RANK + 1;

/// Orthonormal directions, one after another, by randomised subspace iteration. `points` are centred.
pub(super) fn principal_directions(points: Rows) -> Vec<f32> {
    /// More rows add little to the leading directions. They are in a random order.
    const MAX_ROWS: usize = 2000;
    let count = points.len().min(MAX_ROWS);
    let values = single(&points.values()[..count * points.width()]);
    let columns = DMatrix::from_vec(points.width(), count, values);
    let rows = columns.transpose();
    let mut stream = Stream::new(0, 0);
    let start = DMatrix::from_fn(count, RANK, |_, _| stream.normal() as f32);
    // Made orthonormal on the side of the rows, which is the short one in a wide table.
    let mixes = (0..2).fold(start, |mixes, _| {
        let next = &rows * (&columns * mixes);
        if count >= RANK { next.qr().q() } else { next }
    });
    (columns * mixes).qr().q().data.into()
}

/// The local coordinates of each of `points`, point after point.
pub(super) fn project(points: Rows, directions: &[f32]) -> Vec<f64> {
    let across = DMatrixView::from_slice(directions, points.width(), RANK).transpose();
    let mut local = Vec::with_capacity(points.len() * LOCAL);
    for block in points.blocks(256) {
        let along = &across * DMatrix::from_vec(block.width(), block.len(), single(block.values()));
        for (point, along) in block.iter().zip(along.as_slice().chunks(RANK)) {
            local.extend(with_height(point, along.iter().copied()));
        }
    }
    local
}

/// The same for one point.
pub(super) fn project_one(point: &[f64], directions: &[f32]) -> Vec<f64> {
    let coordinates = single(point);
    with_height(point, directions.chunks(point.len()).map(|along| dot(along, &coordinates)))
}

fn with_height(point: &[f64], along: impl Iterator<Item = f32>) -> Vec<f64> {
    let mut local: Vec<f64> = along.map(f64::from).collect();
    local.push((dot(point, point) - dot(&local, &local)).max(0.0).sqrt());
    local
}

/// The height of `query` in the direction of `point`'s, by the law of cosines. Both are in their own
/// local coordinates, and are the root of `squared` apart in all coordinates.
pub(super) fn height_towards(query: &[f64], point: &[f64], squared: f64) -> f64 {
    let (own, other) = (query[RANK], point[RANK]);
    let apart = squared - squared_distance(&query[..RANK], &point[..RANK]);
    let height = (own * own + other * other - apart) / (2.0 * other.max(f64::MIN_POSITIVE));
    height.max(-own).min(own)
}
