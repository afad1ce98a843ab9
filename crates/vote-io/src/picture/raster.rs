//! PNG, WebP, GIF, BMP and PNM.

use std::borrow::Cow;
use std::io::Cursor;

use image::codecs::{gif::GifDecoder, png::PngDecoder, webp::WebPDecoder};
use image::{
    AnimationDecoder, DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader, Limits,
};
use vote_core::Picture;

use super::error::{PictureProblem, check_size, most_pixels, undecodable, unsupported};
use super::{orientation, samples};

const PNG_END: &[u8] = b"\0\0\0\0IEND\xAE\x42\x60\x82";

pub(super) fn decode(bytes: &[u8], format: ImageFormat) -> Result<Picture, PictureProblem> {
    let file_bytes = bytes.len();
    // Every chunk has a checksum, so supplying a missing end hides no damage.
    let ended = (format == ImageFormat::Png && !bytes.ends_with(PNG_END))
        .then(|| [bytes, PNG_END].concat());
    let bytes = ended.as_deref().unwrap_or(bytes);
    if !format.reading_enabled() {
        return Err(unsupported(
            format.extensions_str().first().unwrap_or(&"this format").to_uppercase(),
        ));
    }
    let mut reader = ImageReader::with_format(cursor(bytes), format);
    reader.limits(limits(file_bytes));
    let mut decoder = reader.into_decoder().map_err(problem)?;
    check_header(&decoder, file_bytes)?;
    let tag = match format {
        ImageFormat::Png => orientation::of_file(bytes),
        _ => decoder.exif_metadata().map_err(problem)?.and_then(|data| orientation::of_exif(&data)),
    };
    let picture = picture_of(DynamicImage::from_decoder(decoder).map_err(problem)?)?;
    Ok(orientation::upright(picture, tag))
}

/// The frames of a GIF, or of a PNG or WebP that is animated.
pub(super) fn animation(
    bytes: &[u8],
    format: ImageFormat,
) -> Result<Option<impl Iterator<Item = Result<Picture, PictureProblem>> + use<>>, PictureProblem> {
    let (source, size) = (|| cursor(bytes.to_vec()), bytes.len());
    let frames = match format {
        ImageFormat::Gif => {
            let mut decoder = GifDecoder::new(source()).map_err(problem)?;
            check_header(&decoder, size)?;
            decoder.set_limits(limits(size)).map_err(problem)?;
            decoder.into_frames()
        }
        ImageFormat::Png
            if PngDecoder::with_limits(cursor(bytes), limits(size))
                .and_then(|png| png.is_apng())
                .unwrap_or(false) =>
        {
            let decoder = PngDecoder::with_limits(source(), limits(size)).map_err(problem)?;
            check_header(&decoder, size)?;
            decoder.apng().map_err(problem)?.into_frames()
        }
        ImageFormat::WebP
            if WebPDecoder::new(cursor(bytes)).is_ok_and(|webp| webp.has_animation()) =>
        {
            let decoder = WebPDecoder::new(source()).map_err(problem)?;
            check_header(&decoder, size)?;
            decoder.into_frames()
        }
        _ => return Ok(None),
    };
    Ok(Some(frames.map(|frame| picture_of(frame.map_err(problem)?.into_buffer().into()))))
}

/// One type for borrowed and owned bytes, since each decoder is compiled anew for each type.
fn cursor<'a>(bytes: impl Into<Cow<'a, [u8]>>) -> Cursor<Cow<'a, [u8]>> {
    Cursor::new(bytes.into())
}

fn picture_of(image: DynamicImage) -> Result<Picture, PictureProblem> {
    let (width, channels) = (image.width() as usize, usize::from(image.color().channel_count()));
    let colours = channels - usize::from(image.color().has_alpha());
    let shades = match (image.as_flat_samples_u16(), image.as_flat_samples_f32()) {
        (Some(deep), _) => samples::narrowed(deep.samples, channels, colours),
        (_, Some(deep)) => samples::narrowed(deep.samples, channels, colours),
        _ => image.into_bytes(),
    };
    samples::picture(width, channels, shades)
}

fn limits(file_bytes: usize) -> Limits {
    let mut limits = Limits::default();
    limits.max_alloc = Some(16 * most_pixels(file_bytes as u64));
    limits
}

fn check_header(decoder: &impl ImageDecoder, file_bytes: usize) -> Result<(), PictureProblem> {
    let (width, height) = decoder.dimensions();
    check_size(width.into(), height.into(), file_bytes as u64)
}

fn problem(error: ImageError) -> PictureProblem {
    match error {
        ImageError::Unsupported(what) => {
            unsupported(format!("this kind of {}", what.format_hint().to_string().to_uppercase()))
        }
        ImageError::Decoding(what) => undecodable(&what.format_hint().to_string().to_uppercase()),
        _ => undecodable("picture"),
    }
}
