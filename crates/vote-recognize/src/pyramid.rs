//! Sampling a photo through a pose, at any distance.

use fearless_simd::{dispatch, f32x8, prelude::*, u32x8};
use fearless_simd_macros::simd;
use vote_core::{GrayImage, Picture};

use crate::{Homography, Point};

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
            let halves = std::iter::successors(halve(full), halve).collect();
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
    pub(crate) fn level(&self, spacing: f64) -> Level<'_> {
        let zoom = [
            self.full.width() as f64 / self.photo_size[0],
            self.full.height() as f64 / self.photo_size[1],
        ];
        // Its pixels are from 0.6 to 1.2 samples wide: finer would alias, and coarser blur.
        let halvings =
            ((1.2 * spacing * zoom[0].min(zoom[1])).log2() as usize).min(self.halves.len());
        Level {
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
pub(crate) struct Level<'a> {
    pub(crate) plane: &'a GrayImage,
    /// Its pixels for each pixel of the photo, along x and y.
    pub(crate) zoom: [f32; 2],
}

impl Level<'_> {
    /// The shade at a place in the photo. Outside it, the nearest edge continues.
    #[inline]
    pub(crate) fn sample(&self, [x, y]: Point) -> f32 {
        self.plane
            .sample((x as f32 + 0.5) * self.zoom[0] - 0.5, (y as f32 + 0.5) * self.zoom[1] - 0.5)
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
        if self.plane.width().min(self.plane.height()) < 2 {
            return vec![self.plane.pixels()[0].into(); width * height];
        }
        let mut shades = vec![0.0; width * height + LANES];
        dispatch!(vote_core::simd::level(), simd => resample(simd, self.plane, pose, [width, height], &mut shades));
        shades.truncate(width * height);
        shades
    }
}

const LANES: usize = 8;

/// Bilinear. Each row's last vector spills into the next row, or into the spare end of `shades`.
#[simd]
fn resample<S: Simd>(
    simd: S,
    plane: &GrayImage,
    pose: [[f32; 3]; 3],
    [width, height]: [usize; 2],
    shades: &mut [f32],
) {
    let (stride, pixels) = (plane.width(), plane.pixels());
    let [right, bottom] = [stride, plane.height()].map(|side| ((side - 1) as f32).next_down());
    let steps = f32x8::load_array(simd, [0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0]);
    for row in 0..height {
        for column in (0..width).step_by(LANES) {
            let along = |[a, b, c]: [f32; 3]| (steps + column as f32) * a + (b * row as f32 + c);
            let scale = f32x8::splat(simd, 1.0) / along(pose[2]);
            // A comparison drops NaN, which a maximum does not on every CPU.
            let within = |at: f32x8<S>, last: f32| {
                at.simd_gt(0.0).select(at, f32x8::splat(simd, 0.0)).min(last)
            };
            let (x, y) =
                (within(along(pose[0]) * scale, right), within(along(pose[1]) * scale, bottom));
            let (left, top) = (x.floor(), y.floor());
            let starts = top.to_int::<u32x8<S>>() * stride as u32 + left.to_int::<u32x8<S>>();
            let mut blocks = [0u32; LANES];
            for (block, &start) in blocks.iter_mut().zip(starts.as_slice()) {
                let near = &pixels[start as usize..][..stride + 2];
                *block = u32::from_le_bytes([near[0], near[1], near[stride], near[stride + 1]]);
            }
            let blocks = u32x8::load_array(simd, blocks);
            let corner = |shift: u32| {
                ((blocks >> shift) & 255)
                    .bitcast::<fearless_simd::i32x8<S>>()
                    .to_float::<f32x8<S>>()
            };
            let between = |a: f32x8<S>, b: f32x8<S>, share: f32x8<S>| a + share * (b - a);
            let upper = between(corner(0), corner(8), x - left);
            let lower = between(corner(16), corner(24), x - left);
            between(upper, lower, y - top)
                .store_slice(&mut shades[row * width + column..][..LANES]);
        }
    }
}

fn halve(image: &GrayImage) -> Option<GrayImage> {
    let (width, height) = (image.width() / 2, image.height() / 2);
    let mut pixels = Vec::with_capacity(width * height);
    for y in 0..height {
        let pairs =
            |y| image.row(y).as_chunks::<2>().0.iter().map(|&pair| u16::from_le_bytes(pair));
        let sums = pairs(2 * y)
            .zip(pairs(2 * y + 1))
            .map(|(a, b)| (a & 255) + (a >> 8) + (b & 255) + (b >> 8));
        pixels.extend(sums.map(|sum| ((sum + 2) / 4) as u8));
    }
    GrayImage::new(width, pixels).ok()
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
        for (at, shade) in level.rectify(&pose, 29, 21).into_iter().enumerate() {
            let plain = level.sample(pose.apply([(at % 29) as f64, (at / 29) as f64]));
            assert!((shade - plain).abs() < 0.01, "at {at}: {shade} {plain}");
        }
    }
}
