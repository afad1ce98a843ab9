//! From a decoder's samples to a picture.

use vote_core::{GrayImage, Picture};

use super::error::{PictureProblem, check_size, damaged, unsupported};

/// The picture whose rows of `width` pixels have `channels` samples each, of any range: 1 for grey, 3
/// for red, green and blue, and one more for opacity. Bytes are shades as they are; of wider samples, the range in use is found.
pub fn from_samples<T: Copy + Into<f64>>(
    width: usize,
    channels: usize,
    samples: &[T],
) -> Result<Picture, PictureProblem> {
    if !(1..=4).contains(&channels) {
        return Err(unsupported(format!("a picture of {channels} channels")));
    }
    check_size(width as u64, (samples.len() / channels / width.max(1)) as u64, u64::MAX)?;
    let shades = match size_of::<T>() {
        1 => samples.iter().map(|&sample| sample.into() as u8).collect(),
        _ => narrowed(samples, channels, if channels < 3 { 1 } else { 3 }),
    };
    picture(width, channels, shades)
}

/// The picture whose pixels have `channels` samples: grey or red, green and blue, and maybe opacity.
pub(super) fn picture(
    width: usize,
    channels: usize,
    samples: Vec<u8>,
) -> Result<Picture, PictureProblem> {
    let picture = match channels {
        1 => GrayImage::new(width, samples).map(Picture::from),
        2 => {
            let rgba: Vec<u8> = samples
                .as_chunks()
                .0
                .iter()
                .flat_map(|&[gray, alpha]| [gray, gray, gray, alpha])
                .collect();
            Picture::from_rgba(width, &rgba).map(|gray| Picture { chroma: None, ..gray })
        }
        3 => Picture::from_rgb(width, &samples),
        _ => Picture::from_rgba(width, &samples),
    };
    picture.map_err(damaged)
}

/// Undoes the multiplying of each pixel's shades by its opacity, the last of its `channels`.
pub(super) fn unpremultiply(samples: &mut [u8], channels: usize) {
    for pixel in samples.chunks_exact_mut(channels) {
        let [shades @ .., alpha @ 1..=254] = pixel else { continue };
        let alpha = u16::from(*alpha);
        for shade in shades {
            *shade = ((u16::from(*shade) * 255 + alpha / 2) / alpha).min(255) as u8;
        }
    }
}

/// Deep `samples` as bytes. A sensor's 10 or 12 bits fill only part of their type, and measurements
/// any range, so the range in use is found. The first `colours` of each pixel's `channels` share it.
pub(super) fn narrowed<T: Copy + Into<f64>>(
    samples: &[T],
    channels: usize,
    colours: usize,
) -> Vec<u8> {
    let mut used = vec![[f64::INFINITY, f64::NEG_INFINITY]; channels];
    for pixel in samples.chunks_exact(channels) {
        for ([low, high], sample) in used.iter_mut().zip(pixel.iter().map(|&sample| sample.into()))
        {
            // GIS programs mark a missing value with the most extreme of floats.
            if sample.abs() < 1e30 {
                [*low, *high] = [low.min(sample), high.max(sample)];
            }
        }
    }
    let shared = black_and_white(
        used[..colours].iter().fold(used[0], |a, b| [a[0].min(b[0]), a[1].max(b[1])]),
    );
    let ranges = (0..channels)
        .map(|channel| if channel < colours { shared } else { [0.0, used[channel][1]] });
    let scales: Vec<(f64, f64)> =
        ranges.map(|[black, white]| (black, 255.0 / (white - black))).collect();
    let narrow = |(&sample, (black, scale)): (&T, &(f64, f64))| {
        ((sample.into() - black) * scale + 0.5) as u8
    };
    samples.iter().zip(scales.iter().cycle()).map(narrow).collect()
}

/// From 0 to the top of the least number of bits that holds the values, unless that would leave them
/// few shades.
fn black_and_white([low, high]: [f64; 2]) -> [f64; 2] {
    let top = if high > 1.0 { (high + 1.0).log2().ceil().exp2() - 1.0 } else { 1.0 };
    let is_narrow = high > low && high - low < top / 8.0;
    if low < 0.0 || is_narrow { [low, high] } else { [0.0, top] }
}
