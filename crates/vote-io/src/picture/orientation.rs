//! Turning a picture upright, as its EXIF orientation says.

use std::io::Cursor;

use exif::{Exif, In, Reader, Tag};
use image::DynamicImage;
use image::metadata::Orientation;
use vote_core::{GrayImage, Picture};

/// The orientation that a JPEG or PNG `file` gives.
pub(super) fn of_file(file: &[u8]) -> Option<u32> {
    tag_in(Reader::new().continue_on_error(true).read_from_container(&mut Cursor::new(file)))
}

/// The orientation in a block of EXIF data, which some programs begin as a JPEG's begins.
pub(super) fn of_exif(data: &[u8]) -> Option<u32> {
    tag_in(
        Reader::new()
            .continue_on_error(true)
            .read_raw(data.strip_prefix(b"Exif\0\0").unwrap_or(data).to_vec()),
    )
}

fn tag_in(read: Result<Exif, exif::Error>) -> Option<u32> {
    // Editors leave broken fields, and those say nothing about this one.
    let exif = read.or_else(|error| error.distill_partial_result(drop)).ok()?;
    exif.get_field(Tag::Orientation, In::PRIMARY)?.value.get_uint(0)
}

pub(super) fn upright(picture: Picture, tag: Option<u32>) -> Picture {
    let orientation = tag.and_then(|tag| Orientation::from_exif(tag.try_into().ok()?));
    let Some(orientation) = orientation.filter(|&turn| turn != Orientation::NoTransforms) else {
        return picture;
    };
    let turn = |plane: GrayImage| {
        let (width, height) = (plane.width() as u32, plane.height() as u32);
        let buffer = image::GrayImage::from_raw(width, height, plane.into_pixels());
        let mut image = DynamicImage::from(buffer.expect("a plane has width x height pixels"));
        image.apply_orientation(orientation);
        GrayImage::new(image.width() as usize, image.into_bytes())
            .expect("turning keeps every pixel")
    };
    let Picture { gray, chroma, alpha } = picture;
    Picture {
        gray: turn(gray),
        chroma: chroma.map(|planes| planes.map(turn)),
        alpha: alpha.map(turn),
    }
}
