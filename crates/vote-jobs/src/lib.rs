#![cfg_attr(
    all(feature = "recognize", feature = "shapes", feature = "clouds", feature = "classify"),
    doc = include_str!("../README.md")
)]
//!
//! The types that a job takes and gives are re-exported beside it, so no other `vote` crate is needed.

pub mod batch;
#[cfg(feature = "classify")]
pub mod classify;
#[cfg(feature = "clouds")]
pub mod clouds;
mod error;
mod heap;
#[cfg(feature = "features")]
pub mod matching;
#[cfg(feature = "pictures")]
pub mod picture;
#[cfg(feature = "recognize")]
pub mod recognize;
#[cfg(all(feature = "recognize", feature = "classify"))]
pub mod saved;
#[cfg(feature = "shapes")]
pub mod shapes;
mod watch;

pub use error::{Error, Notice};
pub use heap::{keep_freed_memory, prefer_huge_pages};
pub use vote_core::progress::{Progress, Report};
pub use vote_core::{ParamError, Rows};
#[cfg(feature = "features")]
pub use vote_features as features;
pub use vote_io::source::Source;
#[cfg(feature = "tables")]
pub use vote_io::table;
pub use watch::Watch;
