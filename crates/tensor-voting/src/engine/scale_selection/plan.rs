//! How far patches grow on, once they show a surface.
//!
//! One point has too few neighbours to tell gentle curvature from noise, so the number of those steps
//! comes from a sample of the cloud. A point only stops short at an edge.

use vote_core::quantile::{median, quantile};

// These were fitted with those of `growth`.

/// Clutter hides what needs a sigma of more than this many of its unit reaches.
const HIDDEN: f32 = 2.0;
/// The thickening under which a step has met only noise.
const SMOOTH: f32 = 1.15;
/// A step has met an edge if it changes a patch by these multiples of the typical change.
const EDGE_THICKENING: f32 = 1.8;
const EDGE_TURN: f32 = 10.0;
/// The least share of the probes that must have taken a step, for it to be judged.
const MIN_SHARE: f32 = 0.2;
/// Noise is judged by the weight at which this share of the probes shows a surface. Noise delays them
/// all, where in a forest the ground and the stems still show early.
const EASIEST: f64 = 0.1;
/// The weight up to which that calls for no more growth, and the most that it multiplies growth by.
const EASY_WEIGHT: f32 = 50.0;
const MAX_CROWDING: f32 = 64.0;
/// The most steps after a surface shows.
pub(super) const MAX_EXTRA: usize = 5;

/// What all points of a cloud go by.
#[derive(Debug, Clone, Copy)]
pub(super) struct GrowthPlan {
    /// The sigma at which growth stops.
    pub(super) largest: f32,
    /// The factor on the weights at which growth stops: over 1 where it takes more to outgrow the noise.
    pub(super) crowding: f32,
    pub(super) extra_steps: usize,
    /// How much each of those may change a patch that has not reached an edge.
    pub(super) allowed: [Change; MAX_EXTRA],
}

/// What one more step did to a patch.
#[derive(Debug, Clone, Copy)]
pub(super) struct Change {
    /// The factor on the variance across it.
    pub(super) thickening: f32,
    /// The squared angle that it turned by, as a multiple of its doubt.
    pub(super) turn: f32,
}

impl GrowthPlan {
    /// The plan of the sample, which takes every step.
    pub(super) fn probing(clutter_reach: Option<f32>) -> Self {
        let largest = clutter_reach.map_or(1e17, |unit_reach| HIDDEN * unit_reach);
        let allowed = [Change { thickening: f32::INFINITY, turn: f32::INFINITY }; MAX_EXTRA];
        Self { largest, crowding: 1.0, extra_steps: MAX_EXTRA, allowed }
    }

    /// The plan that looks for surfaces under heavy noise, if these probes were `shown_at` no easy one.
    pub(super) fn deeper(self, shown_at: &mut [f32]) -> Option<Self> {
        let is_noisy = quantile(shown_at, EASIEST)? > EASY_WEIGHT;
        is_noisy.then_some(Self { crowding: MAX_CROWDING, ..self })
    }

    /// The plan that suits the weights that deeper probes were `shown_at`. A cloud that shows no
    /// surface even to them has none to grow towards.
    pub(super) fn for_noise(self, shown_at: &mut [f32]) -> Self {
        let weight = quantile(shown_at, EASIEST).filter(|weight| weight.is_finite());
        let crowding = weight.map_or(1.0, |weight| weight / EASY_WEIGHT);
        Self { crowding: crowding.clamp(1.0, MAX_CROWDING), ..self }
    }

    /// Growth goes on to the last step that leaves the typical one of `probes` no thicker. The steps
    /// before may thicken it, since a real sensor's noise is shared among neighbours.
    pub(super) fn after(mut self, probes: &[[Option<Change>; MAX_EXTRA]]) -> Self {
        self.extra_steps = 0;
        for step in 0..MAX_EXTRA {
            let changes = probes.iter().filter_map(|changes| changes[step]);
            let (mut thickenings, mut turns): (Vec<f32>, Vec<f32>) =
                changes.map(|change| (change.thickening, change.turn)).unzip();
            let is_common = turns.len() as f32 >= MIN_SHARE * probes.len() as f32;
            let typical = median(&mut thickenings).zip(median(&mut turns));
            let Some((thickening, turn)) = typical.filter(|_| is_common) else { break };
            self.allowed[step] =
                Change { thickening: EDGE_THICKENING * thickening, turn: EDGE_TURN * turn };
            if thickening < SMOOTH {
                self.extra_steps = step + 1;
            }
        }
        self
    }
}
