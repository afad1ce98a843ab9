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
    let width = width as usize;
    let picture = match (image.color().has_color(), image.color().has_alpha()) {
        (false, false) => GrayImage::new(width, image.into_luma8().into_raw()).map(Picture::from),
        (false, true) => Picture::from_rgba(width, &image.into_rgba8()).map(|gray| Picture { chroma: None, ..gray }),
        (true, false) => Picture::from_rgb(width, &image.into_rgb8()),
        (true, true) => Picture::from_rgba(width, &image.into_rgba8()),
    };
    Ok((picture.map_err(damaged)?, orientation))
}

fn problem(error: ImageError) -> PictureProblem {
    match error {
        ImageError::Unsupported(what) => {
            PictureProblem::Unsupported { format: format!("this kind of picture ({what})") }
        }
        other => damaged(other),
    }
}
