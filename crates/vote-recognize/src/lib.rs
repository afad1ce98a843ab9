#![doc = include_str!("../README.md")]

mod catalogue;
mod code;
mod detection;
mod error;
mod figure;
mod find;
mod index;
mod label;
mod polygon;
mod portrait;
mod pyramid;
pub mod recipe;
mod reference;
mod silhouette;

pub use detection::Detection;
pub use error::Error;
pub use find::{
    EdgeEvidence, Evidence, FindParams, Finding, Outcome, PartMap, PartState, SearchResults,
};
pub use index::{Batch, Index, IndexParams, LiveIndex, MAX_PICTURES, Memory};
pub use label::{Entry, Label, Sighting, Source};
pub use reference::Reference;
pub use vote_core::{GrayImage, Picture, Progress};
pub use vote_features::Homography;

/// The form of the verdict, for `cargo xtask fit-verdict`.
#[doc(hidden)]
pub mod verdict {
    pub use crate::find::decide::{Effect, QUESTIONS, Term, Topic, Verdict, Weighed, Weights};
}
