//! What the place of the sensor says about strays.
//!
//! Its rays spread, so a surface's points are further apart the further off it is. Snow, rain and
//! dust show only close by, and stop few rays: they are sparse for their range, however close together.

use vote_core::quantile::{median, quantile};

use super::isolation::fence;
use super::spacing::{Adjacent, sample};
use crate::engine::vectorised::{Site, SiteTree, dot};
use crate::parallel;

/// The quantile of the spacings that is the finest to expect, as a voxel filter leaves it.
const FINEST: f64 = 0.02;
/// Spacings follow range if allowing for it shrinks their spread by this factor, or leaves it under this value.
const EXPLAINED: f32 = 0.85;
const EVEN: f32 = 1.8;
/// The quantiles whose ratio is that spread. Rays set a floor to the spacing, but nothing sets a ceiling.
const SPREAD: [f64; 2] = [0.05, 0.75];
/// In expected spacings: what a point and all its neighbours must exceed to be scattered, and the
/// least that makes a point sparse by itself. Foliage is mostly between the two.
const SCATTERED: f32 = 1.8;
const ALONE: f32 = 7.0;
/// The share of the median range within which the air is seen. Further off, it takes more to be scattered.
const CLOSE: f32 = 0.5;

/// The least cosine between a camera's rays and its axis: 70 degrees.
const IN_VIEW: f32 = 0.35;

/// Whether the points are in the frame of a camera at `place`, which looks along z and has y for height.
pub(super) fn is_camera(place: &Site, tree: &SiteTree) -> bool {
    let cosine = |point: usize| {
        let ray = tree.sites[point].minus(place);
        Some(ray[2] / length(ray))
    };
    // A few missed returns may be written as the camera's own place.
    quantile(&mut sample(tree.sites.len(), cosine), FINEST).is_some_and(|least| least > IN_VIEW)
}

/// A cloud, as its sensor saw it.
pub(super) struct Sensor<'a> {
    tree: &'a SiteTree,
    adjacent: &'a [Adjacent],
    place: Site,
    /// Each point's spacing, as a multiple of what is expected at its range.
    relative: Vec<f32>,
    /// The relative spacing beyond which range does not excuse a point that is far from the rest.
    fence: f32,
    close_range: f32,
    /// The typical spacing over the range.
    pub(super) pitch: f32,
}

impl<'a> Sensor<'a> {
    /// `None` if the spacings do not follow the range from `place`, as in scans that were merged.
    pub(super) fn at(
        place: Site,
        tree: &'a SiteTree,
        spacings: &[f32],
        adjacent: &'a [Adjacent],
    ) -> Option<Self> {
        let range = |point: usize| length(tree.sites[point].minus(&place));
        let sampled = |value: &dyn Fn(usize) -> f32| sample(spacings.len(), |at| Some(value(at)));
        let mut absolute = sampled(&|point| spacings[point]);
        let finest = quantile(&mut absolute, FINEST)?;
        let pitch = median(&mut sampled(&|point| spacings[point] / range(point)))?;
        let expected = |point: usize| (pitch * range(point)).max(finest);
        let relative = parallel::tabulate(spacings.len(), |at| spacings[at] / expected(at));
        let mut some_relative = sampled(&|point| relative[point]);
        let follows_range =
            spread(&mut some_relative)? < EVEN.max(EXPLAINED * spread(&mut absolute)?);
        let fence = fence(&mut some_relative)?;
        let close_range = CLOSE * median(&mut sampled(&range))?;
        follows_range.then_some(Self { tree, adjacent, place, relative, fence, close_range, pitch })
    }

    /// Whether `point` must lie on something clear, or be a stray. It `is_far` if it would have to
    /// without a sensor.
    pub(super) fn finds_sparse(&self, point: usize, is_far: bool) -> bool {
        let remoteness = || (self.range(point) / self.close_range).max(1.0);
        let relative = self.relative[point];
        let is_alone = relative > if is_far { self.fence } else { self.fence.max(ALONE) };
        let is_among_scattered = || self.least_around(point) > SCATTERED * remoteness();
        is_alone || (relative > SCATTERED && is_among_scattered())
    }

    /// The spacing of `point`, as a multiple of what is expected at its range.
    pub(super) fn relative_spacing(&self, point: usize) -> f32 {
        self.relative[point]
    }

    /// The least relative spacing among `point` and its neighbours. The fringe of a dense thing is its own.
    fn least_around(&self, point: usize) -> f32 {
        let around = self.adjacent[point].iter().map(|&other| self.relative[other as usize]);
        around.fold(self.relative[point], f32::min)
    }

    pub(super) fn range(&self, point: usize) -> f32 {
        length(self.ray(point))
    }

    pub(super) fn ray(&self, point: usize) -> [f32; 3] {
        self.tree.sites[point].minus(&self.place)
    }
}

fn spread(spacings: &mut [f32]) -> Option<f32> {
    let [low, high] = SPREAD.map(|share| quantile(spacings, share));
    Some(high? / low?)
}

/// Never zero, since scanners write their own place for a missed return.
fn length(ray: [f32; 3]) -> f32 {
    dot(ray, ray).sqrt().max(1e-15)
}
