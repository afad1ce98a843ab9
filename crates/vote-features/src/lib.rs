#![doc = include_str!("../README.md")]

mod blur;
#[cfg(feature = "edges")]
mod edges;
mod homography;
mod lanes;
mod matching;
mod pages;
mod patches;
mod plane;
mod resize;
mod sift;

#[cfg(feature = "edges")]
pub use edges::{Channels, EdgeParams, color_edges, edge_pyramid, edges};
#[cfg(feature = "edges")]
#[doc(hidden)]
pub use edges::{Crests, Edge, crest_pyramid};
#[doc(hidden)]
pub use homography::Sighting;
pub use homography::{Fit, FitParams, Homography};
pub use matching::{Match, MatchParams};
pub use patches::{PATCH_LEN, patches};
pub use resize::resize;
pub use sift::{DESCRIPTOR_LEN, Descriptor, DescriptorKind, Features, Frame, Sift, SiftParams};
pub use vote_core::{GrayImage, ParamError};
