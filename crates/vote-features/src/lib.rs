#![doc = include_str!("../README.md")]

mod blur;
mod edges;
mod lanes;
mod patches;
mod plane;
mod resize;
mod sift;

pub use edges::{EdgeParams, edges};
pub use patches::{PATCH_LEN, patches};
pub use resize::resize;
pub use sift::{DESCRIPTOR_LEN, Descriptor, DescriptorKind, Features, Frame, Sift, SiftParams};
pub use vote_core::{GrayImage, ParamError};
