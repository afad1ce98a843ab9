//! Accumulator arrays (chapter 11.1): grids of cells that collect votes.
//!
//! [`Dense`] stores every cell and suits small spaces that fill up. [`Sparse`] stores only cells with
//! votes and suits spaces of many dimensions.
//!
//! The Hough transforms have four more, which are private. For lines, `sweep` keeps three rows at a
//! time; for centres, `tile` counts in 16 bits; `exemplars` remembers a shape for each cell; and for
//! templates, `sliced` counts 512 cells at once.

mod axis;
pub(crate) mod bits;
mod dense;
#[cfg(feature = "hough")]
pub(crate) mod exemplars;
mod grid;
#[cfg(feature = "hough")]
pub(crate) mod lanes;
mod peaks;
mod poses;
#[cfg(feature = "hough")]
pub(crate) mod sliced;
mod sparse;
#[cfg(feature = "hough")]
pub(crate) mod sweep;
#[cfg(feature = "hough")]
pub(crate) mod tile;

pub use axis::{Axis, Cell};
pub use dense::{Dense, MAX_DENSE_CELLS};
pub use grid::Accumulator;
pub use peaks::Peak;
#[doc(hidden)]
pub use poses::PoseGrid;
pub use sparse::Sparse;
