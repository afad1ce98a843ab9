//! Where a tile's edges lie in memory.
//!
//! A tile has a plane for each direction, and for each of the four pixels of a cell. So the votes of
//! one edge of a template, for a row of cells, are one run of bytes. Each bit of those is another tile.

use crate::accumulator::sliced::BYTES;
use crate::linear::turns;

/// The side of a cell, in pixels.
pub(super) const CELL: usize = 2;
/// The columns and rows of cells in a tile.
pub(super) const TILE: [usize; 2] = [BYTES, 16];
/// The cells around a tile whose edges vote for it.
pub(super) const MARGIN: usize = 16;
pub(super) const STRIDE: usize = TILE[0] + 2 * MARGIN;
pub(super) const PLANE: usize = STRIDE * (TILE[1] + 2 * MARGIN);
/// In a half turn, since an edge may be dark on either side.
pub(super) const DIRECTIONS: usize = 12;
/// The angles that are tried, in a whole turn.
pub(super) const ANGLES: usize = 2 * DIRECTIONS;
/// The bytes of the planes of one direction.
pub(super) const DIRECTION: usize = CELL * CELL * PLANE;

/// The nearest of the directions to `normal`.
#[inline]
pub(super) fn direction_of(normal: [f64; 2]) -> usize {
    (turns(normal) * ANGLES as f64 + 0.5) as u32 as usize % DIRECTIONS
}

/// Of a pixel, which is counted from the top left of the margin.
#[inline]
pub(super) fn position(direction: usize, [x, y]: [usize; 2]) -> usize {
    direction * DIRECTION + (y % CELL * CELL + x % CELL) * PLANE + y / CELL * STRIDE + x / CELL
}
