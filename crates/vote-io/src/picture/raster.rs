//! Every format but JPEG.

use std::io::{BufRead, Seek};

use image::metadata::Orientation;
use image::{DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader, Limits};
use vote_core::{GrayImage, Picture};

use super::{PictureProblem, check_size, damaged, most_pixels};

pub(super) fn decode(
    source: impl BufRead + Seek,
    format: ImageFormat,
    file_bytes: u64,
) -> Result<(Picture, Orientation), PictureProblem> {
    let mut reader = ImageReader::with_format(source, format);
    let mut limits = Limits::default();
    limits.max_alloc = Some(16 * most_pixels(file_bytes));
    reader.limits(limits);
    let mut decoder = reader.into_decoder().map_err(problem)?;
    let (width, height) = decoder.dimensions();
    check_size(width.into(), height.into(), file_bytes)?;
    let orientation = decoder.orientation().map_err(problem)?;

    let image = DynamicImage::from_decoder(decoder).map_err(problem)?;
    let (width, color) = (width as usize, image.color());
    let bytes = match (color.has_color(), color.has_alpha()) {
        (false, false) => image.into_luma8().into_raw(),
        (false, true) => over_white::<1>(image.into_luma_alpha8().into_raw()),
        (true, false) => image.into_rgb8().into_raw(),
        (true, true) => over_white::<3>(image.into_rgba8().into_raw()),
    };
    let picture = match color.has_color() {
        true => Picture::from_rgb(width, &bytes),
        false => GrayImage::new(width, bytes).map(Picture::from),
    };
    Ok((picture.map_err(damaged)?, orientation))
}

/// Removes the alpha byte that follows each `CHANNELS` bytes, in place.
fn over_white<const CHANNELS: usize>(mut bytes: Vec<u8>) -> Vec<u8> {
    let pixels = bytes.len() / (CHANNELS + 1);
    for pixel in 0..pixels {
        let source = &bytes[pixel * (CHANNELS + 1)..][..=CHANNELS];
        let (mut shades, alpha): ([u8; CHANNELS], _) =
            (std::array::from_fn(|i| source[i]), source[CHANNELS]);
        if alpha < 255 {
            shades = shades
                .map(|shade| 255 - ((u32::from(255 - shade) * u32::from(alpha) + 127) / 255) as u8);
        }
        bytes[pixel * CHANNELS..][..CHANNELS].copy_from_slice(&shades);
    }
    bytes.truncate(pixels * CHANNELS);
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
