//! TIFF and BigTIFF, of any number of pages.

mod refusals;
mod tiles;

use std::io::Cursor;

use tiff::ColorType;
use tiff::decoder::{ChunkType, DecodingResult, Limits};
use tiff::tags::{ByteOrder, PhotometricInterpretation, Tag};
use vote_core::{GrayImage, Picture};

use super::error::{PictureProblem, check_size, damaged, most_pixels, unsupported};
use super::orientation;
use super::samples::{self, narrowed};
use refusals::problem;

type Decoder<'a> = tiff::decoder::Decoder<Cursor<&'a [u8]>>;

/// Which of a file's images are pages, and not thumbnails or masks of others. There is at least one.
pub(super) fn pages(bytes: &[u8]) -> Result<Vec<usize>, PictureProblem> {
    const REDUCED_OR_MASK: u32 = 0b101;
    let mut decoder = open(bytes, 0)?;
    let mut pages = Vec::new();
    for image in 0.. {
        // An image that cannot be reached is listed, so that reading it gives the error.
        let is_reached = image == 0 || decoder.next_image().is_ok();
        let kind =
            decoder.find_tag_unsigned::<u32>(Tag::NewSubfileType).ok().flatten().unwrap_or(0);
        if !is_reached || kind & REDUCED_OR_MASK == 0 {
            pages.push(image);
        }
        if !(is_reached && decoder.more_images()) {
            break;
        }
    }
    match pages.is_empty() {
        true => Err(unsupported(
            "a TIFF that has only a thumbnail among its pages, as a camera's raw file does,",
        )),
        false => Ok(pages),
    }
}

pub(super) fn decode(bytes: &[u8], image: usize) -> Result<Picture, PictureProblem> {
    let mut decoder = open(bytes, image)?;
    let (width, height) = decoder.dimensions().map_err(problem)?;
    check_size(width.into(), height.into(), bytes.len() as u64)?;
    refusals::check(&mut decoder)?;
    let tag = decoder.find_tag_unsigned(Tag::Orientation).ok().flatten();
    let interpretation =
        decoder.find_tag_unsigned(Tag::PhotometricInterpretation).map_err(problem)?;
    let picture = match interpretation.and_then(PhotometricInterpretation::from_u16) {
        Some(PhotometricInterpretation::RGBPalette) => through_palette(bytes, image, &mut decoder)?,
        _ => direct(&mut decoder)?,
    };
    Ok(orientation::upright(picture, tag))
}

fn direct(decoder: &mut Decoder) -> Result<Picture, PictureProblem> {
    const PREMULTIPLIED: u16 = 1;
    let (width, color) =
        (decoder.dimensions().map_err(problem)?.0 as usize, decoder.colortype().map_err(problem)?);
    let extra = decoder
        .find_tag_unsigned_vec::<u16>(Tag::ExtraSamples)
        .map_err(problem)?
        .unwrap_or_default();
    let (colours, has_alpha) = match color {
        ColorType::Gray(_) => (1, false),
        ColorType::GrayA(_) | ColorType::Multiband { num_samples: 2, .. } => {
            (1, matches!(extra[..], [1 | 2]))
        }
        ColorType::RGB(_) | ColorType::YCbCr(8) | ColorType::Multiband { num_samples: 3, .. } => {
            (3, false)
        }
        ColorType::RGBA(_) => (3, true),
        ColorType::CMYK(_) | ColorType::CMYKA(_) => (4, false),
        ColorType::Multiband { num_samples, .. } => {
            return Err(unsupported(format!("a TIFF of {num_samples} bands")));
        }
        ColorType::Lab(_) => return Err(unsupported("a TIFF in Lab")),
        _ => return Err(unsupported("a TIFF in this colour space")),
    };
    let (mut shades, stored) = read_samples(decoder, colours)?;
    if color.bit_depth() < 8 {
        shades.iter_mut().for_each(|shade| *shade *= 255 / ((1 << color.bit_depth()) - 1));
    }
    let channels = colours + usize::from(has_alpha);
    if stored < channels {
        return Err(damaged("it has too few samples"));
    }
    if stored > channels {
        shades =
            shades.chunks_exact(stored).flat_map(|pixel| &pixel[..channels]).copied().collect();
    }
    if has_alpha && extra.first() == Some(&PREMULTIPLIED) {
        samples::unpremultiply(&mut shades, channels);
    }
    match color {
        ColorType::YCbCr(_) => {
            let plane = |first: usize| {
                GrayImage::new(width, shades[first..].iter().step_by(3).copied().collect())
                    .map_err(damaged)
            };
            Ok(Picture { gray: plane(0)?, chroma: Some([plane(1)?, plane(2)?]), alpha: None })
        }
        ColorType::CMYK(_) | ColorType::CMYKA(_) => {
            let to_rgb = |&[c, m, y, k]: &[u8; 4]| {
                [c, m, y].map(|ink| (u16::from(!ink) * u16::from(!k) / 255) as u8)
            };
            samples::picture(width, 3, shades.as_chunks().0.iter().flat_map(to_rgb).collect())
        }
        _ => samples::picture(width, channels, shades),
    }
}

/// The decoder refuses a palette's indices, but gives them once a copy of the file calls them shades.
fn through_palette(
    bytes: &[u8],
    image: usize,
    decoder: &mut Decoder,
) -> Result<Picture, PictureProblem> {
    let palette = decoder.get_tag_u16_vec(Tag::ColorMap).map_err(problem)?;
    let (entry, value): (&[u8], [u8; 2]) = match decoder.byte_order() {
        ByteOrder::LittleEndian => (b"\x06\x01\x03\0", [1, 0]),
        ByteOrder::BigEndian => (b"\x01\x06\0\x03", [0, 1]),
    };
    let directory = decoder.ifd_pointer().map_or(0, |pointer| pointer.0 as usize);
    let to_value = if bytes[2..4].contains(&b'+') { 12 } else { 8 };
    let mut gray = bytes.to_vec();
    let place = memchr::memmem::find(&bytes[directory..], entry)
        .and_then(|at| gray[directory + at..].get_mut(to_value..to_value + 2));
    place.ok_or_else(|| unsupported("this kind of TIFF with a palette"))?.copy_from_slice(&value);

    let mut decoder = open(&gray, image)?;
    let count = palette.len() / 3;
    if !matches!(decoder.colortype(), Ok(ColorType::Gray(bits @ ..=8)) if count == 1 << bits) {
        return Err(unsupported("this kind of TIFF with a palette"));
    }
    let palette = narrowed(&palette, 1, 1);
    let to_rgb = |index: u8| [0, 1, 2].map(|colour| palette[colour * count + usize::from(index)]);
    let rgb = read_samples(&mut decoder, 1)?.0.into_iter().flat_map(to_rgb).collect();
    samples::picture(decoder.dimensions().map_err(problem)?.0 as usize, 3, rgb)
}

/// A byte for each sample, pixel after pixel, and how many each pixel has.
fn read_samples(decoder: &mut Decoder, colours: usize) -> Result<(Vec<u8>, usize), PictureProblem> {
    let (width, height) = decoder.dimensions().map_err(problem)?;
    let (pixels, bits) =
        (width as usize * height as usize, decoder.colortype().map_err(problem)?.bit_depth());
    let mut samples = DecodingResult::U8(Vec::new());
    let layout = match decoder.get_chunk_type() {
        ChunkType::Tile if bits % 8 == 0 => tiles::read(decoder, &mut samples),
        _ => decoder.read_image_to_buffer(&mut samples),
    };
    let layout = layout.map_err(problem)?;
    if samples.as_buffer(0).byte_len() < layout.complete_len {
        return Err(damaged("it is too short for its size"));
    }
    let channels = (layout.complete_len / (pixels * usize::from(bits).div_ceil(8))).max(1);
    let shape = (layout.planes, channels, colours.min(channels));
    let shades = match (samples, bits) {
        (DecodingResult::U8(packed), 1 | 2 | 4) if colours == 1 => {
            let unpack =
                |&byte: &u8| (0..8 / bits).map(move |at| byte << (at * bits) >> (8 - bits));
            let rows = packed
                .chunks_exact((width as usize * usize::from(bits)).div_ceil(8))
                .take(height as usize);
            return Ok((
                rows.flat_map(|row| row.iter().flat_map(unpack).take(width as usize)).collect(),
                1,
            ));
        }
        (DecodingResult::U8(samples), 8) => interleaved(samples, layout.planes),
        (DecodingResult::I8(samples), 8) => deep(samples, shape),
        (DecodingResult::U16(samples), 16) => deep(samples, shape),
        (DecodingResult::I16(samples), 16) => deep(samples, shape),
        (DecodingResult::F16(samples), 16) => deep(samples, shape),
        (DecodingResult::U32(samples), 32) => deep(samples, shape),
        (DecodingResult::I32(samples), 32) => deep(samples, shape),
        (DecodingResult::F32(samples), 32) => deep(samples, shape),
        (DecodingResult::F64(samples), 64) => deep(samples, shape),
        _ => return Err(unsupported(format!("a TIFF of {bits}-bit integers"))),
    };
    Ok((shades, channels))
}

fn deep<T: Copy + Into<f64>>(
    samples: Vec<T>,
    (planes, channels, colours): (usize, usize, usize),
) -> Vec<u8> {
    narrowed(&interleaved(samples, planes), channels, colours)
}

fn interleaved<T: Copy>(samples: Vec<T>, planes: usize) -> Vec<T> {
    if planes <= 1 {
        return samples;
    }
    let pixels = samples.len() / planes;
    (0..pixels * planes).map(|at| samples[at % planes * pixels + at / planes]).collect()
}

fn limits(file_bytes: usize) -> Limits {
    let mut limits = Limits::default();
    limits.decoding_buffer_size =
        usize::try_from(16 * most_pixels(file_bytes as u64)).unwrap_or(usize::MAX);
    limits.intermediate_buffer_size = file_bytes.max(limits.intermediate_buffer_size);
    limits
}

fn open(bytes: &[u8], image: usize) -> Result<Decoder<'_>, PictureProblem> {
    let limits = limits(bytes.len());
    let mut decoder = Decoder::new(Cursor::new(bytes)).map_err(problem)?.with_limits(limits);
    if image > 0 {
        decoder.seek_to_image(image).map_err(problem)?;
    }
    Ok(decoder)
}
