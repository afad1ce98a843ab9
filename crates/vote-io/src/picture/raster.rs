//! Every format but JPEG.

use std::io::{BufRead, Seek};

use image::metadata::Orientation;
use image::{DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader, Limits};
use vote_core::{GrayImage, Picture};

use super::{MAX_PIXELS, PictureProblem, check_size, damaged};

pub(super) fn decode(
    source: impl BufRead + Seek,
    format: ImageFormat,
) -> Result<(Picture, Orientation), PictureProblem> {
    let mut reader = ImageReader::with_format(source, format);
    let mut limits = Limits::default();
    limits.max_alloc = Some(16 * MAX_PIXELS);
    reader.limits(limits);
    let mut decoder = reader.into_decoder().map_err(problem)?;
    let (width, height) = decoder.dimensions();
    check_size(width.into(), height.into())?;
    let orientation = decoder.orientation().map_err(problem)?;

    let image = DynamicImage::from_decoder(decoder).map_err(problem)?;
    let (width, color) = (width as usize, image.color());
    let bytes = match (color.has_color(), color.has_alpha()) {
        (false, false) => image.into_luma8().into_raw(),
        (false, true) => over_white(image.into_luma_alpha8().into_raw(), 1),
        (true, false) => image.into_rgb8().into_raw(),
        (true, true) => over_white(image.into_rgba8().into_raw(), 3),
    };
    let picture = match color.has_color() {
        true => Picture::from_rgb(width, &bytes),
        false => GrayImage::new(width, bytes).map(Picture::from),
    };
    Ok((picture.map_err(damaged)?, orientation))
}

/// Removes the alpha byte that follows each `channels` bytes, in place.
fn over_white(mut bytes: Vec<u8>, channels: usize) -> Vec<u8> {
    let pixels = bytes.len() / (channels + 1);
    for pixel in 0..pixels {
        let from = pixel * (channels + 1);
        let alpha = u32::from(bytes[from + channels]);
        for channel in 0..channels {
            let ink = (255 - u32::from(bytes[from + channel])) * alpha;
            bytes[pixel * channels + channel] = 255 - ((ink + 127) / 255) as u8;
        }
    }
    bytes.truncate(pixels * channels);
    bytes
}

fn problem(error: ImageError) -> PictureProblem {
    match error {
        ImageError::Unsupported(what) => {
            PictureProblem::Unsupported { format: format!("this kind of picture ({what})") }
        }
        other => damaged(other),
    }
}
