//! Pictures: JPEG, PNG, WebP, TIFF, BMP, GIF and PNM, told apart by their contents.
//!
//! They come back upright, as their EXIF orientation says, with transparency laid over white.

mod gallery;
mod jpeg;
mod raster;

use std::fs::File;
use std::io::{BufRead, BufReader, Cursor, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use image::metadata::Orientation;
use image::{DynamicImage, ImageFormat};

pub use gallery::{GalleryFile, is_picture, list};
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
    #[error("not a picture (JPEG, PNG, WebP, TIFF, BMP, GIF or PNM)")]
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

/// Reads the picture at `path`.
pub fn read(path: impl AsRef<Path>) -> Result<Picture, PictureError> {
    let path = path.as_ref();
    let file = File::open(path).map_err(PictureProblem::from);
    let picture = file.and_then(|file| decode_from(BufReader::new(file)));
    picture.map_err(|problem| PictureError { path: path.to_owned(), problem })
}

/// Decodes the bytes of a picture file.
pub fn decode(bytes: &[u8]) -> Result<Picture, PictureProblem> {
    decode_from(Cursor::new(bytes))
}

fn decode_from(mut source: impl BufRead + Seek) -> Result<Picture, PictureProblem> {
    let format = format_of(&first_bytes(&mut source)?)?;
    let file_bytes = source.seek(SeekFrom::End(0))?;
    source.rewind()?;
    let (picture, orientation) = match format {
        ImageFormat::Jpeg => jpeg::decode(source)?,
        _ => raster::decode(source, format, file_bytes)?,
    };
    let Picture { gray, chroma, alpha } = picture;
    let upright = |plane| turn(plane, orientation);
    Ok(Picture { gray: upright(gray), chroma: chroma.map(|planes| planes.map(upright)), alpha: alpha.map(upright) })
}

fn first_bytes(source: impl Read) -> std::io::Result<Vec<u8>> {
    let mut start = Vec::with_capacity(32);
    source.take(32).read_to_end(&mut start)?;
    Ok(start)
}

fn format_of(start: &[u8]) -> Result<ImageFormat, PictureProblem> {
    let unsupported = |format: &str| Err(PictureProblem::Unsupported { format: format.to_owned() });
    match start.get(4..12) {
        Some(b"ftypheic" | b"ftypheix" | b"ftyphevc" | b"ftypmif1" | b"ftypmsf1") => {
            unsupported("HEIC")
        }
        Some(b"ftypavif" | b"ftypavis") => unsupported("AVIF"),
        _ => image::guess_format(start).or(Err(PictureProblem::NotAPicture)),
    }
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

fn turn(plane: GrayImage, orientation: Orientation) -> GrayImage {
    if orientation == Orientation::NoTransforms {
        return plane;
    }
    let (width, height) = (plane.width() as u32, plane.height() as u32);
    let buffer = image::GrayImage::from_raw(width, height, plane.into_pixels());
    let mut image = DynamicImage::from(buffer.expect("a plane has width x height pixels"));
    image.apply_orientation(orientation);
    GrayImage::new(image.width() as usize, image.into_bytes()).expect("turning keeps every pixel")
}
