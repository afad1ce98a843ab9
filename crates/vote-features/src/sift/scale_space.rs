//! The picture at ever larger blurs, halved in size each time that the blur doubles.

use vote_core::GrayImage;

use super::blur::blur;
use super::point::{Extremum, Frame};
use super::resample::{decimate, double, enlarge};
use super::shades::Shades;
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

/// The side of a pixel of `octave`, in pixels of the first.
#[inline(always)]
pub(super) fn pixel_size(octave: usize) -> f32 {
    (1u32 << octave) as f32
}

#[derive(Debug, Default)]
pub(super) struct ScaleSpace {
    /// Each octave's planes, up to twice the blur of its first.
    octaves: Vec<[Shades; LAYERS + 1]>,
    /// The two planes beyond those, of one octave at a time.
    beyond: [Shades; 2],
    /// Pixels of the picture for each pixel of the first octave, along x and y.
    pitch: [f32; 2],
}

/// One octave, while all of its planes exist.
pub(super) struct Octave<'a> {
    pub(super) number: usize,
    pub(super) planes: [&'a Shades; LAYERS + 3],
}

impl ScaleSpace {
    /// Builds the octaves of `image`, and shows each one to `visit`, the coarsest first.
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

        // One more is built than is visited.
        let count = (0..).take_while(|&n| width.min(height) >> n >= MIN_SIDE).count();
        self.octaves.resize_with(self.octaves.len().max(count + 1), Default::default);

        let [fifth, sixth] = &mut self.beyond;
        let shrunk = (zoom < 1.0).then(|| resize(image, width, height));
        sixth.reshape(width, height);
        enlarge(shrunk.as_ref().unwrap_or(image), sixth);
        let present = CAMERA_SIGMA * zoom.max(1.0) as f32;
        blur(sixth, (BASE_SIGMA.powi(2) - present.powi(2)).sqrt(), &mut self.octaves[0][0]);

        let step = |layer: f32| (sigma_at(layer).powi(2) - sigma_at(layer - 1.0).powi(2)).sqrt();
        let mut finer = None;
        for [base, second, third, fourth] in &mut self.octaves[..=count] {
            if let Some(finer) = finer {
                decimate(finer, base);
            }
            blur(base, step(1.0), second);
            blur(second, step(2.0), third);
            blur(third, step(3.0), fourth);
            finer = Some(&*fourth);
        }

        for number in (0..count).rev() {
            // The widest two blurs would cost as much as the rest, and the next octave has them.
            let [base, second, third, fourth] = &self.octaves[number];
            for (plane, half) in
                [&mut *fifth, sixth].into_iter().zip(&self.octaves[number + 1][1..])
            {
                plane.reshape(base.width, base.height);
                double(half, plane);
            }
            visit(&Octave { number, planes: [base, second, third, fourth, fifth, sixth] });
        }
    }

    pub(super) fn plane_of(&self, point: &Extremum) -> &Shades {
        &self.octaves[usize::from(point.octave)][usize::from(point.layer)]
    }

    /// Starts loading the shades within `radius` sigmas of `point`.
    pub(super) fn prefetch(&self, point: &Extremum, radius: f32) {
        const CACHE_LINE: usize = 32;
        let (plane, reach) = (self.plane_of(point), radius * point.sigma);
        let span = |center: f32, size: usize| {
            (center - reach) as usize..((center + reach) as usize).min(size)
        };
        let (pixels, columns) = (plane.pixels(), span(point.x, plane.width));
        let columns = columns.start / CACHE_LINE * CACHE_LINE..columns.end;
        for y in span(point.y, plane.height) {
            vote_core::prefetch(&pixels[y * plane.stride..][columns.clone()]);
        }
    }

    pub(super) fn frame_of(&self, point: &Extremum, angle: f32) -> Frame {
        let size = pixel_size(point.octave.into());
        Frame {
            x: (point.x * size + 0.5) * self.pitch[0] - 0.5,
            y: (point.y * size + 0.5) * self.pitch[1] - 0.5,
            scale: point.sigma * size * self.pitch[0],
            angle,
        }
    }
}
