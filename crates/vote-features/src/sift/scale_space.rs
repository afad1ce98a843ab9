//! The picture at ever larger blurs, halved in size each time that the blur doubles.

use fearless_simd::dispatch;
use vote_core::GrayImage;

use super::{Extremum, Frame};
use crate::blur::blur;
use crate::float_image::FloatImage;
use crate::resize::resize;

/// Steps of blur in an octave.
pub(super) const LAYERS: usize = 3;
/// The blur of an octave's first plane, in its own pixels.
const BASE_SIGMA: f32 = 1.6;
/// The blur that a picture is assumed to come with.
const CAMERA_SIGMA: f32 = 0.5;
/// A smaller octave would be all border.
const MIN_SIDE: usize = 12;

/// The blur of an octave's plane number `layer`, in its own pixels.
pub(super) fn sigma_at(layer: f32) -> f32 {
    BASE_SIGMA * (layer / LAYERS as f32).exp2()
}

/// The planes that points are described on. The others are shared by all octaves.
#[derive(Debug, Default)]
pub(super) struct ScaleSpace {
    kept: Vec<[FloatImage; LAYERS]>,
    scratch: [FloatImage; 3],
    /// Pixels of the picture for each pixel of the first octave, along x and y.
    pitch: [f32; 2],
}

/// One octave, while all of its planes exist.
pub(super) struct Octave<'a> {
    pub(super) number: usize,
    pub(super) planes: [&'a FloatImage; LAYERS + 3],
}

impl ScaleSpace {
    /// Builds the octaves of `image`, and shows each one to `visit`.
    pub(super) fn build(
        &mut self,
        image: &GrayImage,
        max_pixels: usize,
        mut visit: impl FnMut(&Octave),
    ) {
        let zoom = (max_pixels as f64 / image.pixels().len() as f64).sqrt().min(2.0);
        let [width, height] =
            [image.width(), image.height()].map(|side| (side as f64 * zoom) as usize);
        if width.min(height) < MIN_SIDE {
            return;
        }
        self.pitch = [image.width() as f32 / width as f32, image.height() as f32 / height as f32];

        let [base, fifth, sixth] = &mut self.scratch;
        let shrunk = (zoom < 1.0).then(|| resize(image, width, height));
        sixth.reshape(width, height);
        enlarge(shrunk.as_ref().unwrap_or(image), sixth);
        let present = CAMERA_SIGMA * zoom.max(1.0) as f32;
        blur(sixth, (BASE_SIGMA.powi(2) - present.powi(2)).sqrt(), base);

        let step = |layer: f32| (sigma_at(layer).powi(2) - sigma_at(layer - 1.0).powi(2)).sqrt();
        for number in 0.. {
            if self.kept.len() == number {
                self.kept.push(Default::default());
            }
            let [second, third, fourth] = &mut self.kept[number];
            blur(base, step(1.0), second);
            blur(second, step(2.0), third);
            blur(third, step(3.0), fourth);
            blur(fourth, step(4.0), fifth);
            blur(fifth, step(5.0), sixth);
            visit(&Octave { number, planes: [base, second, third, fourth, fifth, sixth] });
            if base.width.min(base.height) / 2 < MIN_SIDE {
                break;
            }
            halve(fourth, base);
        }
    }

    pub(super) fn plane_of(&self, point: &Extremum) -> &FloatImage {
        &self.kept[usize::from(point.octave)][usize::from(point.layer) - 1]
    }

    pub(super) fn frame_of(&self, point: &Extremum, angle: f32) -> Frame {
        let size = (1u32 << point.octave) as f32;
        Frame {
            x: (point.x * size + 0.5) * self.pitch[0] - 0.5,
            y: (point.y * size + 0.5) * self.pitch[1] - 0.5,
            scale: point.sigma * size * self.pitch[0],
            angle,
        }
    }
}

/// Fills `target` with `image`, interpolated, in shades from 0 to 1. Their outer edges coincide.
fn enlarge(image: &GrayImage, target: &mut FloatImage) {
    let source_of = |at: usize, from: usize, to: usize| {
        let at = ((at as f64 + 0.5) * from as f64 / to as f64 - 0.5).clamp(0.0, (from - 1) as f64);
        let before = (at as usize).min(from - 2);
        (before, (at - before as f64) as f32)
    };
    let (width, height, stride) = (target.width, target.height, target.stride);
    let columns: Vec<_> = (0..width).map(|x| source_of(x, image.width(), width)).collect();
    target.fill_bands(|top, rows| {
        let mut shades = vec![0.0; image.width()];
        let mut widen = |y: usize, wide: &mut [f32]| {
            for (shade, &pixel) in shades.iter_mut().zip(image.row(y)) {
                *shade = f32::from(pixel) * (1.0 / 255.0);
            }
            if shades.len() == width {
                return wide.copy_from_slice(&shades);
            }
            for (out, &(x, share)) in wide.iter_mut().zip(&columns) {
                let pair = &shades[x..x + 2];
                *out = pair[0] + share * (pair[1] - pair[0]);
            }
        };
        let (mut upper, mut lower) = (vec![0.0; width], vec![0.0; width]);
        let mut next = source_of(top, image.height(), height).0;
        for (y, row) in (top..).zip(rows.chunks_exact_mut(stride)) {
            let (above, share) = source_of(y, image.height(), height);
            while next <= above + 1 {
                std::mem::swap(&mut upper, &mut lower);
                widen(next, &mut lower);
                next += 1;
            }
            dispatch!(vote_core::simd::level(), _ => {
                for ((out, a), b) in row.iter_mut().zip(&upper).zip(&lower) {
                    *out = a + share * (b - a);
                }
            });
        }
    });
}

/// Keeps the even rows and columns.
fn halve(source: &FloatImage, target: &mut FloatImage) {
    target.reshape(source.width.div_ceil(2), source.height.div_ceil(2));
    let (width, stride) = (target.width, target.stride);
    target.fill_bands(|top, rows| {
        for (y, row) in (top..).zip(rows.chunks_exact_mut(stride)) {
            for (out, [even, _]) in row[..width].iter_mut().zip(source.row(2 * y).as_chunks().0) {
                *out = *even;
            }
        }
    });
}
