//! JPEG goes straight to its stored planes, which skips upsampling and colour conversion.

mod scans;

use vote_core::{GrayImage, Picture};
use zune_jpeg::JpegDecoder;
use zune_jpeg::errors::DecodeErrors;
use zune_jpeg::zune_core::{bytestream::ZCursor, colorspace::ColorSpace, options::DecoderOptions};

use super::error::{PictureProblem, check_size, damaged, undecodable, unsupported};
use super::orientation;

type Decoder<'a> = JpegDecoder<ZCursor<&'a [u8]>>;

pub(super) fn decode(bytes: &[u8]) -> Result<Picture, PictureProblem> {
    if let Some(kind) = scans::rare_kind(bytes) {
        return Err(unsupported(kind));
    }
    let picture = match scans::before_missing_end(bytes) {
        Some(unended) => decode_without_end(unended)?,
        None => decode_strictly(bytes)?,
    };
    Ok(orientation::upright(picture, orientation::of_file(bytes)))
}

/// Some phones save a panorama with no end marker, or with a trailer in its place. It has all its
/// pixels if they are the same whatever follows it.
fn decode_without_end(bytes: &[u8]) -> Result<Picture, PictureProblem> {
    let followed_by = |filler: u8| decode_strictly(&[bytes, &[filler; 16], b"\xFF\xD9"].concat());
    let picture = followed_by(0)?;
    match followed_by(0xAA)? == picture {
        true => Ok(picture),
        false => Err(damaged("it ends before its last pixels")),
    }
}

fn open(bytes: &[u8]) -> Result<Decoder<'_>, PictureProblem> {
    let options = DecoderOptions::default().set_max_width(usize::MAX).set_max_height(usize::MAX);
    // Cameras write harmless oddities in headers, but any fault in the pixels is damage.
    let mut decoder =
        Decoder::new_with_options(ZCursor::new(bytes), options.set_strict_mode(false));
    decoder.decode_headers().map_err(problem)?;
    decoder.set_options(options.set_strict_mode(true));
    Ok(decoder)
}

fn decode_strictly(bytes: &[u8]) -> Result<Picture, PictureProblem> {
    let mut decoder = open(bytes)?;
    let (width, height) = decoder.dimensions().unwrap_or_default();
    check_size(width as u64, height as u64, bytes.len() as u64)?;
    match stored_planes(&mut decoder, (width, height))? {
        Some(picture) => Ok(picture),
        None => Picture::from_rgb(width, &decoder.decode().map_err(problem)?).map_err(damaged),
    }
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
    raw.decode_into_planes_strided(&mut targets, &widths).map_err(problem)?;

    let planes =
        widths.into_iter().zip(buffers).map(|(width, pixels)| GrayImage::new(width, pixels));
    let mut planes: Vec<GrayImage> = planes.collect::<Result<_, _>>().map_err(damaged)?;
    Ok(Some(Picture { gray: planes.remove(0), chroma: planes.try_into().ok(), alpha: None }))
}

fn problem(error: DecodeErrors) -> PictureProblem {
    match error {
        // The other kinds were named from their headers.
        DecodeErrors::Unsupported(_) => unsupported("this kind of lossless JPEG"),
        _ => undecodable("JPEG"),
    }
}
