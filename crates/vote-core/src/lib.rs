#![doc = include_str!("../README.md")]

pub mod accumulator;
mod array;
#[doc(hidden)]
pub mod chance;
pub mod classify;
pub mod distance;
#[cfg(feature = "hough")]
pub mod hough;
#[doc(hidden)]
pub mod kd_tree;
#[doc(hidden)]
pub mod linear;
mod param;
mod picture;
mod prefetch;
pub mod progress;
#[doc(hidden)]
pub mod quantile;
#[doc(hidden)]
pub mod raw;
mod rows;
#[doc(hidden)]
pub mod simd;
#[cfg(feature = "store")]
pub mod store;
mod stream;

pub use classify::Classifier;
pub use param::ParamError;
#[doc(hidden)]
pub use param::check_range;
pub use picture::{GrayImage, Picture};
#[doc(hidden)]
pub use prefetch::prefetch;
pub use progress::{Cancelled, Progress};
pub use rows::{Rows, ShapeError};
pub use stream::Stream;
