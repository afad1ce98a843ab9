//! Pictures: JPEG, PNG, HEIC, WebP, TIFF, BMP, GIF and PNM, told apart by their contents.
//!
//! They come back upright, as their EXIF orientation says, with transparency laid over white.

mod frames;
mod gallery;
mod heic;
mod jpeg;
mod orientation;
mod raster;
mod samples;
mod splitter;
mod tiff;

use std::path::{Path, PathBuf};

use image::ImageFormat;

use crate::source::Source;
pub use frames::{Frame, Frames};
pub use gallery::{GalleryFile, is_picture, list};
pub use samples::from_samples;
pub use vote_core::{GrayImage, Picture};

/// The most pixels that a picture may have. A larger one is refused from its header.
pub const MAX_PIXELS: u64 = 256_000_000;

/// A picture file that could not be read.
#[derive(Debug, thiserror::Error)]
#[error("{}: {problem}", path.display())]
pub struct PictureError {
    /// The file.
    pub path: PathBuf,
    /// What is wrong with it.
    pub problem: PictureProblem,
}

/// What can be wrong with a picture.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum PictureProblem {
    /// The system refused to read it.
    #[error(transparent)]
    Io(#[from] std::io::Error),
    /// Its contents are of no picture format.
    #[error("not a picture (JPEG, PNG, HEIC, WebP, TIFF, BMP, GIF or PNM)")]
    NotAPicture,
    /// It is a picture of a kind that is not read.
    #[error("{format} is not supported; convert it to JPEG or PNG")]
    Unsupported {
        /// The format, or the feature of it that is missing.
        format: String,
    },
    /// It has more than [`MAX_PIXELS`].
    #[error("{width} x {height} is over the limit of {MAX_PIXELS} pixels; shrink it")]
    TooLarge {
        /// The width in its header.
        width: u64,
        /// The height in its header.
        height: u64,
    },
    /// It is cut short or corrupt.
    #[error("damaged or cut short ({cause}); copy it again")]
    Damaged {
        /// What the decoder said.
        cause: String,
    },
}

impl PictureProblem {
    /// This problem as an error about the file at `path`.
    pub fn at(self, path: &Path) -> PictureError {
        PictureError { path: path.to_owned(), problem: self }
    }
}

/// Reads the picture at `path`: the first, if it has several. [`Frames`] gives them all.
pub fn read(path: impl AsRef<Path>) -> Result<Picture, PictureError> {
    let path = path.as_ref();
    let read = || {
        let source = Source::open(path)?;
        format_of(source.start())?;
        decode(&source.into_bytes()?)
    };
    read().map_err(|problem| problem.at(path))
}

/// Decodes the bytes of a picture file.
pub fn decode(bytes: &[u8]) -> Result<Picture, PictureProblem> {
    guarded(|| match format_of(bytes)? {
        Format::Heic => heic::decode(bytes),
        Format::Common(ImageFormat::Jpeg) => jpeg::decode(bytes),
        Format::Common(ImageFormat::Tiff) => tiff::decode(bytes, tiff::pages(bytes)?[0]),
        Format::Common(other) => raster::decode(bytes, other),
    })
}

/// Whether a file that begins with `start` is a picture, even of a kind that is not read.
pub fn begins_as_picture(start: &[u8]) -> bool {
    // The signatures of BMP and PNM are two letters, which many a text file begins with.
    match format_of(start) {
        Ok(Format::Common(ImageFormat::Bmp)) => start.contains(&0),
        Ok(Format::Common(ImageFormat::Pnm)) => matches!(start.get(2), Some(b'\n' | b'\r' | b' ')),
        format => !matches!(format, Err(PictureProblem::NotAPicture)),
    }
}

#[derive(Clone, Copy)]
enum Format {
    Common(ImageFormat),
    Heic,
}

fn format_of(start: &[u8]) -> Result<Format, PictureProblem> {
    match start.get(4..12) {
        Some(b"ftypheic" | b"ftypheix" | b"ftyphevc" | b"ftypmif1" | b"ftypmsf1") => {
            Ok(Format::Heic)
        }
        Some(b"ftypavif" | b"ftypavis") => Err(unsupported("AVIF")),
        _ if start.starts_with(b"II+\0") || start.starts_with(b"MM\0+") => {
            Ok(Format::Common(ImageFormat::Tiff))
        }
        _ => image::guess_format(start).map(Format::Common).or(Err(PictureProblem::NotAPicture)),
    }
}

fn guarded<T>(decode: impl FnOnce() -> Result<T, PictureProblem>) -> Result<T, PictureProblem> {
    crate::guarded(|| Ok::<_, String>(decode())).map_err(damaged)?
}

fn unsupported(format: impl Into<String>) -> PictureProblem {
    PictureProblem::Unsupported { format: format.into() }
}

/// Decoders allocate by the header, so it is held to what a file of this size could bear out.
fn most_pixels(file_bytes: u64) -> u64 {
    /// A blank PNG of one bit a pixel reaches 8,200.
    const PIXELS_A_BYTE: u64 = 10_000;
    file_bytes.saturating_mul(PIXELS_A_BYTE).clamp(16_000_000, MAX_PIXELS)
}

fn check_size(width: u64, height: u64, file_bytes: u64) -> Result<(), PictureProblem> {
    match width * height {
        0 => Err(damaged("it has no pixels")),
        pixels if pixels > MAX_PIXELS => Err(PictureProblem::TooLarge { width, height }),
        pixels if pixels > most_pixels(file_bytes) => {
            Err(damaged(format!("only {file_bytes} bytes for {width} x {height} pixels")))
        }
        _ => Ok(()),
    }
}

fn damaged(cause: impl std::fmt::Display) -> PictureProblem {
    PictureProblem::Damaged { cause: cause.to_string().trim().to_owned() }
}
