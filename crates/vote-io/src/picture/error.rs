//! What can be wrong with a picture, and the checks of its size.

use std::path::{Path, PathBuf};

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
    #[error("not a picture (JPEG, PNG, HEIC, AVIF, WebP, TIFF, BMP, GIF or PNM)")]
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
        /// What was found wrong.
        cause: String,
    },
    /// It came through a pipe, and is cut short or corrupt.
    #[error("damaged or cut short ({cause})")]
    DamagedInPipe {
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

pub(super) fn guarded<T>(
    decode: impl FnOnce() -> Result<T, PictureProblem>,
) -> Result<T, PictureProblem> {
    crate::guarded(|| Ok::<_, String>(decode())).map_err(|_| undecodable("picture"))?
}

pub(super) fn unsupported(format: impl Into<String>) -> PictureProblem {
    PictureProblem::Unsupported { format: format.into() }
}

/// Decoders allocate by the header, so it is held to what a file of this size could bear out.
pub(super) fn most_pixels(file_bytes: u64) -> u64 {
    /// A blank PNG of one bit a pixel reaches 8,200.
    const PIXELS_A_BYTE: u64 = 10_000;
    file_bytes.saturating_mul(PIXELS_A_BYTE).clamp(16_000_000, MAX_PIXELS)
}

pub(super) fn check_size(width: u64, height: u64, file_bytes: u64) -> Result<(), PictureProblem> {
    match width * height {
        0 => Err(damaged("it has no pixels")),
        pixels if pixels > MAX_PIXELS => Err(PictureProblem::TooLarge { width, height }),
        pixels if pixels > most_pixels(file_bytes) => {
            Err(damaged(format!("only {file_bytes} bytes for {width} x {height} pixels")))
        }
        _ => Ok(()),
    }
}

/// Decoders' own messages are written for programmers, and advise calls that a user cannot make.
pub(super) fn undecodable(format: &str) -> PictureProblem {
    damaged(format!("its {format} data cannot be decoded"))
}

pub(super) fn damaged(cause: impl std::fmt::Display) -> PictureProblem {
    PictureProblem::Damaged { cause: cause.to_string().trim().to_owned() }
}
