//! Telling a file's format, and calling its decoder.

use std::path::Path;

use image::ImageFormat;
use vote_core::Picture;

use super::error::{PictureError, PictureProblem, guarded, unsupported};
use super::heif::{self, Coding};
use super::{jpeg, raster, tiff};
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
        Format::Heif(coding) => heif::decode(bytes, coding),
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
    Heif(Coding),
}

pub(super) fn format_of(start: &[u8]) -> Result<Format, PictureProblem> {
    if let Some(coding) = Coding::of(start) {
        return Ok(Format::Heif(coding));
    }
    match start {
        [0xFF, 0x0A, ..] | [0, 0, 0, 12, b'J', b'X', b'L', b' ', ..] => Err(unsupported("JPEG XL")),
        [0xFF, 0x4F, 0xFF, 0x51, ..] | [0, 0, 0, 12, b'j', b'P', b' ', b' ', ..] => {
            Err(unsupported("JPEG 2000"))
        }
        [b'I', b'I', b'+', 0, ..] | [b'M', b'M', 0, b'+', ..] => {
            Ok(Format::Common(ImageFormat::Tiff))
        }
        _ => image::guess_format(start).map(Format::Common).or(Err(PictureProblem::NotAPicture)),
    }
}
