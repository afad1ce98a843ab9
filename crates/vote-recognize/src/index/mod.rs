//! The gallery index: a few immutable segments, merged as they pile up. It stores and looks up, and
//! knows nothing of how a photo is searched.

mod batch;
mod by_id;
mod code_tree;
mod contents;
mod draft;
mod erasure;
mod file;
mod ids;
mod live;
mod memory;
mod merge;
mod params;
mod saved;
mod saved_array;
mod segment;
mod sketches;
mod update;

pub use batch::Batch;
pub use contents::Index;
pub use ids::MAX_PICTURES;
pub(crate) use ids::{FeatureId, PictureId};
pub use live::LiveIndex;
pub use memory::Memory;
pub use params::IndexParams;
pub(crate) use params::MIN_FEATURES;
pub(crate) use segment::{Segment, Stored};
