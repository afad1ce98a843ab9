//! Pictures: JPEG, PNG, HEIC, AVIF, WebP, TIFF, BMP, GIF and PNM, told apart by their contents.
//!
//! They come back upright, as their EXIF orientation says, with transparency laid over white.

mod error;
mod frames;
mod gallery;
mod heif;
mod jpeg;
mod orientation;
mod raster;
mod read;
mod samples;
mod short_signature;
mod splitter;
mod tiff;
#[cfg(feature = "jpeg-writer")]
mod write;

pub use error::{MAX_PIXELS, PictureError, PictureProblem};
pub use frames::{Frame, Frames};
pub use gallery::{GalleryFile, is_picture, list};
pub use read::{begins_as_picture, decode, read};
pub use samples::from_samples;
pub use vote_core::{GrayImage, Picture};
#[cfg(feature = "jpeg-writer")]
pub use write::encode_jpeg;
