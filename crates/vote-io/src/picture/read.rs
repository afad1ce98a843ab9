//! Telling a file's format, and calling its decoder.

use std::path::Path;

use image::ImageFormat;
use vote_core::Picture;

use super::error::{PictureError, PictureProblem, guarded, unsupported};
use super::{heic, jpeg, raster, tiff};
use crate::source::Source;

/// Reads the picture at `path`: the first, if it has several. [`Frames`](super::Frames) gives them all.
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
pub(super) enum Format {
    Common(ImageFormat),
    Heic,
}

pub(super) fn format_of(start: &[u8]) -> Result<Format, PictureProblem> {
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
