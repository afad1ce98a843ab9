//! JPEG goes straight to its stored planes, which skips upsampling and colour conversion.

use std::io::Read;

use image::metadata::Orientation;
use vote_core::{GrayImage, Picture};
use zune_jpeg::JpegDecoder;
use zune_jpeg::zune_core::{bytestream::ZCursor, colorspace::ColorSpace, options::DecoderOptions};

use super::{PictureProblem, check_size, damaged};

type Decoder<'a> = JpegDecoder<ZCursor<&'a [u8]>>;

pub(super) fn decode(mut source: impl Read) -> Result<(Picture, Orientation), PictureProblem> {
    let mut bytes = Vec::new();
    source.read_to_end(&mut bytes)?;
    let options = DecoderOptions::default().set_max_width(usize::MAX).set_max_height(usize::MAX);
    // Cameras write harmless oddities in headers, but any fault in the pixels is damage.
    let mut decoder =
        Decoder::new_with_options(ZCursor::new(&bytes), options.set_strict_mode(false));
    decoder.decode_headers().map_err(damaged)?;
    decoder.set_options(options.set_strict_mode(true));

    let (width, height) = decoder.dimensions().unwrap_or_default();
    check_size(width as u64, height as u64, bytes.len() as u64)?;
    let orientation = decoder.exif().and_then(|exif| Orientation::from_exif_chunk(exif));
    let picture = match stored_planes(&mut decoder, (width, height))? {
        Some(picture) => picture,
        None => Picture::from_rgb(width, &decoder.decode().map_err(damaged)?).map_err(damaged)?,
    };
    Ok((picture, orientation.unwrap_or(Orientation::NoTransforms)))
}

/// The picture, if it is stored as full-size brightness with or without chroma (so not CMYK).
fn stored_planes(
    decoder: &mut Decoder,
    size: (usize, usize),
) -> Result<Option<Picture>, PictureProblem> {
    let space = decoder.input_colorspace();
    let mut raw = decoder.raw_output();
    let count = match (space, raw.num_components()) {
        (Some(ColorSpace::Luma), Some(1)) => 1,
        (Some(ColorSpace::YCbCr), Some(3)) => 3,
        _ => return Ok(None),
    };
    let Some(layout) = raw.layout().filter(|planes| (planes[0].width, planes[0].height) == size)
    else {
        return Ok(None);
    };
    let widths: Vec<usize> = layout[..count].iter().map(|plane| plane.width).collect();
    let mut buffers: Vec<_> = layout[..count].iter().map(|p| vec![0; p.width * p.height]).collect();
    let mut targets: Vec<_> = buffers.iter_mut().map(Vec::as_mut_slice).collect();
    raw.decode_into_planes_strided(&mut targets, &widths).map_err(damaged)?;

    let planes =
        widths.into_iter().zip(buffers).map(|(width, pixels)| GrayImage::new(width, pixels));
    let mut planes: Vec<GrayImage> = planes.collect::<Result<_, _>>().map_err(damaged)?;
    Ok(Some(Picture { gray: planes.remove(0), chroma: planes.try_into().ok(), alpha: None }))
}
