//! One AV1 frame as red, green and blue, by the equations of ITU-T H.273.

use image::RgbaImage;
use rusty_av1d::PlanarImageComponent::{self, U, V, Y};
use rusty_av1d::pixel::YUVRange;
use rusty_av1d::{Decoder, Picture as Frame, PixelLayout, Rav1dError, Settings};

use super::Coding::Avif;
use crate::picture::error::{PictureProblem, guarded, undecodable};

/// H.273's number for planes that are green, blue and red.
const IDENTITY: u16 = 0;

/// What a frame's planes stand for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Meaning {
    /// Colours, as the frame's own header says.
    AsCoded,
    /// Colours, as the container says. The matrix has H.273's number.
    Stated { matrix: u16, full_range: bool },
    /// The first is opacity, and comes back as grey.
    Opacity,
}

pub(super) fn decode(
    data: &[u8],
    meaning: Meaning,
    most_pixels: u64,
) -> Result<RgbaImage, PictureProblem> {
    // The decoder takes no data for its caller's mistake, and prints as much.
    if data.is_empty() {
        return Err(undecodable("AVIF"));
    }
    let frame = guarded(|| Ok(frame_in(data, most_pixels).ok())).ok().flatten();
    let frame = frame.ok_or_else(|| undecodable("AVIF"))?;
    let (matrix, full_range) = match meaning {
        Meaning::Stated { matrix, full_range } => (matrix, full_range),
        _ => (frame.matrix_coefficients() as u16, frame.color_range() == YUVRange::Full),
    };
    let [luma, chroma] = shades(frame.bit_depth(), full_range);
    let is_gray = meaning == Meaning::Opacity || frame.pixel_layout() == PixelLayout::I400;
    Ok(match matrix {
        _ if is_gray => converted(&frame, [Y; 3], [&luma; 3], |gray| gray),
        IDENTITY => converted(&frame, [V, Y, U], [&luma; 3], |rgb| rgb),
        _ => {
            let (red, blue) = luma_weights(matrix)?;
            let per_green = 1.0 / (1.0 - red - blue);
            converted(&frame, [Y, U, V], [&luma, &chroma, &chroma], |[y, cb, cr]| {
                let (r, b) = (y + 2.0 * (1.0 - red) * cr, y + 2.0 * (1.0 - blue) * cb);
                [r, (y - red * r - blue * b) * per_green, b]
            })
        }
    })
}

fn frame_in(data: &[u8], most_pixels: u64) -> Result<Frame, Rav1dError> {
    let mut settings = Settings::new();
    // On one thread, a frame is ready as soon as it is sent, and a panic can be caught.
    settings.set_n_threads(1);
    // A progressive picture's lower layers are its previews.
    settings.set_all_layers(false);
    settings.set_frame_size_limit(most_pixels.try_into().unwrap_or(u32::MAX));
    let mut decoder = Decoder::with_settings(&settings)?;
    decoder.send_data(data.into(), None, None, None)?;
    decoder.get_picture()
}

/// What each sample of so many `bits` is worth as luma, from 0 to 255, and as chroma, around 0.
fn shades(bits: usize, full_range: bool) -> [Vec<f32>; 2] {
    let (count, step) = (1u16 << bits, f32::from(1u16 << (bits - 8)));
    let table = |zero: f32, narrow_span: f32| {
        let span = if full_range { f32::from(count - 1) } else { narrow_span * step };
        (0..count).map(|sample| (f32::from(sample) - zero * step) * 255.0 / span).collect()
    };
    [table(if full_range { 0.0 } else { 16.0 }, 219.0), table(128.0, 224.0)]
}

/// The shares of red and of blue in luma.
fn luma_weights(matrix: u16) -> Result<(f32, f32), PictureProblem> {
    match matrix {
        // BT.709.
        1 => Ok((0.2126, 0.0722)),
        // BT.601, which viewers also take when none is stated.
        2 | 5 | 6 => Ok((0.299, 0.114)),
        // BT.2020.
        9 => Ok((0.2627, 0.0593)),
        8 | 16 | 17 => Err(Avif.lacks("colours in YCgCo")),
        _ => Err(Avif.lacks(&format!("colour matrix {matrix}"))),
    }
}

fn converted(
    frame: &Frame,
    planes: [PlanarImageComponent; 3],
    shades: [&[f32]; 3],
    to_rgb: impl Fn([f32; 3]) -> [f32; 3],
) -> RgbaImage {
    let mut image = RgbaImage::new(frame.width(), frame.height());
    let mut rows = [(); 3].map(|()| vec![0.0; frame.width() as usize]);
    for (y, pixels) in image.chunks_exact_mut(4 * frame.width() as usize).enumerate() {
        for ((row, plane), shades) in rows.iter_mut().zip(planes).zip(shades) {
            read_row(frame, plane, y, shades, row);
        }
        for (x, pixel) in pixels.as_chunks_mut().0.iter_mut().enumerate() {
            let [r, g, b] = to_rgb([rows[0][x], rows[1][x], rows[2][x]]);
            *pixel = [(r + 0.5) as u8, (g + 0.5) as u8, (b + 0.5) as u8, 255];
        }
    }
    image
}

/// Fills `row` with the plane's shades along the picture's row `y`, repeating those of a halved plane.
fn read_row(frame: &Frame, plane: PlanarImageComponent, y: usize, shades: &[f32], row: &mut [f32]) {
    let (x_shift, y_shift) = match (plane, frame.pixel_layout()) {
        (U | V, PixelLayout::I420) => (1, 1),
        (U | V, PixelLayout::I422) => (1, 0),
        _ => (0, 0),
    };
    let bytes = &frame.plane(plane)[(y >> y_shift) * frame.stride(plane) as usize..];
    let (is_deep, words) = (frame.bit_depth() > 8, bytes.as_chunks().0);
    for (x, shade) in row.iter_mut().enumerate() {
        let at = x >> x_shift;
        let sample = if is_deep { u16::from_ne_bytes(words[at]) } else { bytes[at].into() };
        *shade = shades[usize::from(sample)];
    }
}
