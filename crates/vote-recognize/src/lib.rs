#![doc = include_str!("../README.md")]

mod code;
mod error;
mod find;
mod index;
mod parts;
mod polygon;
mod portrait;
mod pyramid;
pub mod recipe;
mod reference;
mod silhouette;

pub use error::Error;
pub use find::{Detection, Evidence, FindParams, Finding, Outcome, PartMap, PartState};
pub use index::{Batch, Entry, Index, IndexParams, Label, LiveIndex, MAX_PICTURES, Source};
pub use reference::Reference;
pub use vote_core::{GrayImage, Picture, Progress};
pub use vote_features::Homography;

type Point = [f64; 2];
