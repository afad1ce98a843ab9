//! Whether a figure is light, dark and coloured in the right places. Its edges alone would match any
//! bar for a bar, and a ring for a disc.

use vote_core::quantile::median;

use crate::figure::{Figure, FigurePixel, FigurePose, Vector, dot};
use crate::find::compare::ramp;
use crate::polygon::Point;
use crate::pyramid::Pyramids;

/// Shades are compared at this size.
const SIZE: f32 = 22.0;
/// A variance of shades, or of chroma, that is mere noise.
const FAINT_SHADE: f32 = 4.0;
const FAINT_CHROMA: f32 = 6.0;
/// The chromas between which a figure, and a place in a photo, come to have a colour, and a vivid one.
const COLOURED: [f32; 2] = [4.0, 16.0];
const SEEN_COLOURED: [f32; 2] = [1.5, 6.0];
const VIVID: [f32; 2] = [8.0, 40.0];
/// The cosines between which two hues come to be the same, and stop being others.
const SAME_HUE_COSINE: [f32; 2] = [0.5, 1.0];
const OTHER_HUE_COSINE: [f32; 2] = [0.0, 0.8];
/// The shares of its chroma between which a colour comes to be kept.
const KEPT: [f32; 2] = [0.1, 0.6];
/// What is left of its likeness if it has another hue, and if it is light for dark.
const OTHER_HUE: f32 = 0.6;
const INVERTED: f32 = 0.93;
/// A shiny part may be lit in any way, so no shading counts as worse than this.
const LEAST_SHADING: f32 = 0.3;
const NO_CHROMA: f32 = 128.0;

/// Each is described in [`EdgeEvidence`](super::EdgeEvidence).
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Shades {
    pub(super) shading: f32,
    pub(super) inner_shading: f32,
    pub(super) ink_error: f32,
    pub(super) ground_error: f32,
    pub(super) ring_error: f32,
    pub(super) patch: f32,
    pub(super) colouring: f32,
    pub(super) same_hue: f32,
    pub(super) other_hue: f32,
    pub(super) colour_lost: f32,
    pub(super) colour_gained: f32,
    pub(super) colour_error: f32,
}

/// A pixel of the figure, and what the photo has there.
struct Sample {
    /// Its position in the rendition.
    pixel: usize,
    is_within: bool,
    is_ink: bool,
    own: f32,
    seen: f32,
}

impl Shades {
    /// The photo's shades are `gain` times the figure's.
    pub(super) fn of(figure: &Figure, pose: &FigurePose, gain: f32, photo: &Pyramids) -> Self {
        let rendition = figure.rendition(SIZE.min(pose.size()));
        let (picture, spacing) = (&rendition.picture, f64::from(pose.size() / rendition.size));
        let width = picture.gray.width();
        let (mut samples, mut places) = (Vec::new(), Vec::new());
        for &FigurePixel { position: pixel, at, is_within, is_ink } in figure.pixels(rendition) {
            let place = pose.apply(at).map(f64::from);
            if photo.gray.shows(place) {
                samples.push(Sample {
                    pixel,
                    is_within,
                    is_ink,
                    own: picture.gray.pixels()[pixel].into(),
                    seen: 0.0,
                });
                places.push(place);
            }
        }
        let seen = photo.gray.level(spacing).sample(&places);
        samples.iter_mut().zip(seen).for_each(|(sample, seen)| sample.seen = seen);
        let mut shades = Self::of_shades(&samples, gain, picture.gray.pixels().len(), width);

        let within = || {
            samples
                .iter()
                .zip(&places)
                .filter(|(sample, _)| sample.is_within && sample.is_ink)
                .step_by(2)
        };
        let chroma = |planes: [f32; 2]| planes.map(|plane| plane - NO_CHROMA);
        let own = within().map(|(sample, _)| {
            let planes = picture.chroma.as_ref();
            planes.map_or([0.0; 2], |planes| {
                chroma(planes.each_ref().map(|plane| plane.pixels()[sample.pixel].into()))
            })
        });
        if let Some(planes) = &photo.chroma {
            let places: Vec<Point> = within().map(|(_, &place)| place).collect();
            let [cb, cr] =
                planes.each_ref().map(|plane| plane.level(2.0 * spacing).sample(&places));
            let seen = cb.into_iter().zip(cr).map(|(cb, cr)| chroma([cb, cr]));
            shades.add_colours(&Vec::from_iter(own.zip(seen)), gain.abs());
        }
        shades
    }

    fn of_shades(samples: &[Sample], gain: f32, pixels: usize, width: usize) -> Self {
        let [darkest, lightest] = [f32::min, f32::max]
            .map(|extreme| samples.iter().map(|one| one.own).reduce(extreme).unwrap_or(0.0));
        let contrast = (lightest - darkest).max(1.0);
        let is_ink = |one: &Sample| one.is_ink;
        let offsets = samples.iter().filter(|one| one.is_ink).map(|one| one.seen - gain * one.own);
        let offset = median(&mut Vec::from_iter(offsets)).unwrap_or(0.0);
        let error = |one: &Sample| {
            ((one.seen - gain * one.own - offset) / (gain * contrast)).abs().min(1.0)
        };
        let mean_error = |is_counted: &dyn Fn(&Sample) -> bool| {
            let counted = samples.iter().filter(|one| is_counted(one));
            counted.clone().map(error).sum::<f32>() / (counted.count() as f32 + 4.0)
        };
        let mut errors = vec![0.0; pixels];
        samples.iter().filter(|one| one.is_within).for_each(|one| errors[one.pixel] = error(one));
        let block = |first: usize| {
            [0, 1, 2]
                .map(|row| errors[first + row * width..][..3].iter().sum::<f32>())
                .iter()
                .sum::<f32>()
                / 9.0
        };
        Self {
            shading: gain.signum() * correlation(samples.iter()),
            inner_shading: gain.signum() * correlation(samples.iter().filter(|one| one.is_within)),
            ink_error: mean_error(&is_ink),
            ground_error: mean_error(&|one| one.is_within && !is_ink(one)),
            ring_error: mean_error(&|one| !one.is_within && !is_ink(one)),
            patch: (0..pixels - 2 * width - 2).map(block).fold(0.0, f32::max),
            ..Self::default()
        }
    }

    /// Each of `pairs` is the figure's chroma and the photo's.
    fn add_colours(&mut self, pairs: &[(Vector, Vector)], gain: f32) {
        let mean = |value: &dyn Fn(Vector, Vector) -> f32| {
            pairs.iter().map(|&(own, seen)| value(own, seen)).sum::<f32>()
                / pairs.len().max(1) as f32
        };
        let (own_mean, seen_mean) =
            ([0, 1].map(|at| mean(&|own, _| own[at])), [0, 1].map(|at| mean(&|_, seen| seen[at])));
        let (own, seen, both) =
            (mean(&|own, _| dot(own, own)), mean(&|_, seen| dot(seen, seen)), mean(&dot));
        let variances = [own - dot(own_mean, own_mean), seen - dot(seen_mean, seen_mean)];
        self.colouring = (both - dot(own_mean, seen_mean))
            / ((variances[0] + FAINT_CHROMA) * (variances[1] + FAINT_CHROMA)).sqrt();
        let is_coloured = ramp(own.sqrt(), COLOURED);
        let have_hues = is_coloured * ramp(seen.sqrt(), SEEN_COLOURED);
        let cosine = both / ((own * seen).sqrt() + 1e-3);
        self.same_hue = have_hues * ramp(cosine, SAME_HUE_COSINE);
        self.other_hue = have_hues * (1.0 - ramp(cosine, OTHER_HUE_COSINE));
        let fading = ((seen + FAINT_CHROMA) / (own + FAINT_CHROMA)).sqrt();
        let apart = |own: Vector, seen: Vector| {
            (fading * own[0] - seen[0]).hypot(fading * own[1] - seen[1])
        };
        self.colour_error = mean(&apart) / (seen.sqrt() + COLOURED[1]);
        // In the shade, colours fade as the contrast does.
        let kept = (seen.sqrt() + 1.0) / (gain.min(1.0) * own.sqrt() + 1.0);
        self.colour_lost = is_coloured * (1.0 - ramp(kept, KEPT));
        self.colour_gained = (1.0 - is_coloured) * ramp(seen.sqrt(), VIVID);
    }

    /// From 0 to 1, for ranking look-alikes.
    pub(super) fn likeness(&self, polarity: f32) -> f32 {
        let unlike = self.other_hue.max(self.colour_lost / 2.0).max(self.colour_gained / 4.0);
        let side = if polarity < 0.0 { INVERTED } else { 1.0 };
        side * self.shading.max(self.inner_shading).max(LEAST_SHADING).sqrt()
            * (1.0 - (1.0 - OTHER_HUE) * unlike)
    }
}

fn correlation<'a>(samples: impl Iterator<Item = &'a Sample>) -> f32 {
    let (mut count, mut sums) = (1e-3, [0.0; 5]);
    for sample in samples {
        let [own, seen] = [sample.own, sample.seen].map(|shade| shade - 128.0);
        count += 1.0;
        sums.iter_mut()
            .zip([own, seen, own * own, seen * seen, own * seen])
            .for_each(|(sum, more)| *sum += more);
    }
    let [own, seen, own_square, seen_square, product] = sums.map(|sum: f32| sum / count);
    (product - own * seen)
        / ((own_square - own * own + FAINT_SHADE) * (seen_square - seen * seen + FAINT_SHADE))
            .sqrt()
}
