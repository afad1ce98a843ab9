//! A k-d tree over a list that is put in order, so that each node is a run of the list.
//!
//! kiddo has no such runs for vector kernels, and cannot search by the distance to a shape.

#[cfg(feature = "hough")]
mod blocks;
mod nodes;
mod order;

#[cfg(feature = "hough")]
pub(crate) use blocks::{BLOCK, BlockTree};
pub use nodes::KdTree;
pub use order::{Bounds, Key, arrange, halve};
