//! Sampling a photo through a pose, at any distance.

use bytemuck::Zeroable;
use fearless_simd::{dispatch, f32x8, i32x8, prelude::*, u32x8};
use vote_core::{GrayImage, Picture};
use vote_features::Homography;

use crate::polygon::Point;

/// A photo's planes at every half size, for sampling at any distance without aliasing.
pub(crate) struct Pyramids<'a> {
    pub(crate) gray: Pyramid<'a>,
    pub(crate) chroma: Option<[Pyramid<'a>; 2]>,
}

pub(crate) struct Pyramid<'a> {
    full: &'a GrayImage,
    halves: Vec<GrayImage>,
    photo_size: [f64; 2],
}

impl<'a> Pyramids<'a> {
    pub(crate) fn of(photo: &'a Picture) -> Self {
        let photo_size = [photo.gray.width() as f64, photo.gray.height() as f64];
        let pyramid = |full: &'a GrayImage| {
            let halves = std::iter::successors(full.halved(), GrayImage::halved).collect();
            Pyramid { full, halves, photo_size }
        };
        Self {
            gray: pyramid(&photo.gray),
            chroma: photo.chroma.as_ref().map(|c| c.each_ref().map(pyramid)),
        }
    }
}

impl Pyramid<'_> {
    /// The plane to take samples from that are `spacing` pixels of the photo apart.
    pub(crate) fn level(&self, spacing: f64) -> PyramidLevel<'_> {
        let zoom = [
            self.full.width() as f64 / self.photo_size[0],
            self.full.height() as f64 / self.photo_size[1],
        ];
        // Its pixels are from 0.6 to 1.2 samples wide: finer would alias, and coarser blur.
        let halvings =
            ((1.2 * spacing * zoom[0].min(zoom[1])).log2() as usize).min(self.halves.len());
        PyramidLevel {
            plane: halvings.checked_sub(1).map_or(self.full, |half| &self.halves[half]),
            zoom: zoom.map(|zoom| (zoom / f64::from(1 << halvings)) as f32),
        }
    }

    /// Whether `point` is in the photo.
    #[inline]
    pub(crate) fn shows(&self, [x, y]: Point) -> bool {
        (-0.5..=self.photo_size[0] - 0.5).contains(&x)
            && (-0.5..=self.photo_size[1] - 0.5).contains(&y)
    }
}

/// One plane of a pyramid.
#[derive(Clone, Copy)]
pub(crate) struct PyramidLevel<'a> {
    pub(crate) plane: &'a GrayImage,
    /// Its pixels for each pixel of the photo, along x and y.
    pub(crate) zoom: [f32; 2],
}

impl PyramidLevel<'_> {
    /// The shades at places in the photo. Outside it, the nearest edge continues.
    pub(crate) fn sample(&self, places: &[Point]) -> Vec<f32> {
        let mut shades = vec![0.0; places.len()];
        let mut batch = SampleBatch::zeroed();
        for (places, shades) in places.chunks(BATCH).zip(shades.chunks_mut(BATCH)) {
            for (axis, along) in batch.places.iter_mut().enumerate() {
                for (at, place) in along.iter_mut().zip(places) {
                    *at = (place[axis] as f32 + 0.5) * self.zoom[axis] - 0.5;
                }
            }
            dispatch!(vote_core::simd::level(), simd => interpolate(simd, self.plane, &mut batch, shades));
        }
        shades
    }

    /// The shades, row after row, of an image of this size whose pixels `pose` puts in the photo.
    pub(crate) fn rectify(&self, pose: &Homography, width: usize, height: usize) -> Vec<f32> {
        let [x_zoom, y_zoom] = self.zoom.map(f64::from);
        let into_plane = Homography([
            [x_zoom, 0.0, (x_zoom - 1.0) / 2.0],
            [0.0, y_zoom, (y_zoom - 1.0) / 2.0],
            [0.0, 0.0, 1.0],
        ]);
        let pose = pose.then(&into_plane).0.map(|row| row.map(|entry| entry as f32));
        let mut shades = vec![0.0; width * height];
        dispatch!(vote_core::simd::level(), simd => resample(simd, self.plane, pose, width, &mut shades));
        shades
    }
}

const LANES: usize = 8;
const BATCH: usize = 128;

/// Samples that are taken together, one step for all at a time, so that no step waits for the last.
#[derive(Clone, Copy, Zeroable)]
#[repr(C, align(32))]
struct SampleBatch {
    /// The x of each in the plane, and the y.
    places: [[f32; BATCH]; 2],
    /// The top left of the four pixels around each, and then those four.
    blocks: [u32; BATCH],
}

#[inline(always)]
fn resample<S: Simd>(
    simd: S,
    plane: &GrayImage,
    pose: [[f32; 3]; 3],
    width: usize,
    shades: &mut [f32],
) {
    let steps = f32x8::load_array(simd, [0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0]);
    let mut batch = SampleBatch::zeroed();
    for (row, shades) in shades.chunks_exact_mut(width).enumerate() {
        for (first, shades) in (0..).step_by(BATCH).zip(shades.chunks_mut(BATCH)) {
            let [xs, ys] = &mut batch.places;
            let mut columns = steps + first as f32;
            for (x, y) in xs
                .chunks_exact_mut(LANES)
                .zip(ys.chunks_exact_mut(LANES))
                .take(shades.len().div_ceil(LANES))
            {
                let along = |[a, b, c]: [f32; 3]| columns * a + (b * row as f32 + c);
                let scale = f32x8::splat(simd, 1.0) / along(pose[2]);
                (along(pose[0]) * scale).store_slice(x);
                (along(pose[1]) * scale).store_slice(y);
                columns += LANES as f32;
            }
            interpolate(simd, plane, &mut batch, shades);
        }
    }
}

/// Bilinear, at as many of the batch's places as there are `shades`.
#[inline(always)]
fn interpolate<S: Simd>(simd: S, plane: &GrayImage, batch: &mut SampleBatch, shades: &mut [f32]) {
    let (stride, pixels) = (plane.width(), plane.pixels());
    if stride.min(plane.height()) < 2 {
        return shades.fill(pixels[0].into());
    }
    let [right, bottom] = [stride, plane.height()].map(|side| ((side - 1) as f32).next_down());
    let vectors = shades.len().div_ceil(LANES);
    let [xs, ys] =
        batch.places.each_mut().map(|along| &mut along.as_chunks_mut::<LANES>().0[..vectors]);
    let blocks = &mut batch.blocks.as_chunks_mut::<LANES>().0[..vectors];
    // Leaves the fraction of a pixel in `at`, and returns the pixel.
    let split = |at: &mut [f32; LANES], last: f32| {
        // A comparison drops NaN, which a maximum does not on every CPU.
        let place = f32x8::load_array_ref(simd, at);
        let place = place.simd_gt(0.0).select(place, f32x8::splat(simd, 0.0)).min(last);
        let pixel: i32x8<S> = place.to_int();
        (place - pixel.to_float::<f32x8<S>>()).store_array(at);
        pixel
    };
    for ((x, y), starts) in xs.iter_mut().zip(&mut *ys).zip(&mut *blocks) {
        (split(y, bottom) * stride as i32 + split(x, right)).cast_unsigned().store_array(starts);
    }
    let (upper, lower) = (&pixels[..pixels.len() - stride], &pixels[stride..]);
    for block in blocks.as_flattened_mut() {
        let at = *block as usize;
        let pair = |row: &[u8]| {
            u32::from(u16::from_le_bytes(row[at..at + 2].try_into().expect("two bytes")))
        };
        *block = pair(upper) | pair(lower) << 16;
    }
    for ((x, y), block) in xs.iter_mut().zip(&*ys).zip(&*blocks) {
        let block = u32x8::load_array_ref(simd, block);
        let corner = |shift: u32| ((block >> shift) & 255).cast_signed().to_float::<f32x8<S>>();
        let between =
            |a: f32x8<S>, b: f32x8<S>, share| a + f32x8::load_array_ref(simd, share) * (b - a);
        let (upper, lower) = (between(corner(0), corner(8), x), between(corner(16), corner(24), x));
        between(upper, lower, y).store_array(x);
    }
    shades.copy_from_slice(&xs.as_flattened()[..shades.len()]);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rectifying_equals_sampling_each_pixel() {
        let photo =
            Picture::from(GrayImage::from_fn(40, 30, |x, y| ((x * 37 + y * y * 11) % 251) as u8));
        let pyramids = Pyramids::of(&photo);
        let (level, pose) = (
            pyramids.gray.level(1.0),
            Homography([[1.7, 0.4, -5.0], [-0.3, 1.5, 2.0], [0.004, 0.0, 1.0]]),
        );
        let place = |at: usize| pose.apply([(at % 139) as f64, (at / 139) as f64]);
        let places: Vec<Point> = (0..139 * 21).map(place).collect();
        let shades = level.rectify(&pose, 139, 21).into_iter().zip(level.sample(&places));
        for ([x, y], (rectified, sampled)) in places.into_iter().zip(shades) {
            let plain = photo.gray.sample(x as f32, y as f32);
            assert!((rectified - plain).abs().max((sampled - plain).abs()) < 0.01, "at {x}, {y}");
        }
    }
}
