#![doc = include_str!("../README.md")]

pub mod accumulator;
pub mod classify;
pub mod distance;
pub mod hough;
mod param;
mod picture;
mod prefetch;
#[doc(hidden)]
pub mod raw;
mod rows;
#[cfg(feature = "store")]
pub mod store;
mod stream;

pub use classify::Classifier;
pub use param::{ParamError, check_range};
pub use picture::{GrayImage, Picture};
#[doc(hidden)]
pub use prefetch::prefetch;
pub use rows::{Rows, ShapeError};
pub use stream::Stream;
