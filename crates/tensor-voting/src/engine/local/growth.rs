//! Choosing a point's scale, by growing its neighbourhood in steps of √2.
//!
//! It grows until it shows a surface. So clean data keeps its detail, noise is outgrown, and a
//! scanner's ring grows until it meets the next. On a smooth cloud it then grows some steps more, to
//! average more noise away. One point has too few neighbours to tell gentle curvature from noise, so
//! the number of those steps comes from a sample of the cloud; a point only stops short at an edge.

use super::clutter::Clutter;
use super::patch::Patch;
use super::{dot, eigenvector, quantile};
use crate::engine::tuned::{Decomposed, by_axis};

// These were fitted on the bunny and the fandisk at five levels of noise, a street frame and a room
// scan. All are ratios, so none depends on units or density.

/// The first sigma, in spacings. It takes in about 15 points of a surface.
const FIRST_SIGMA: f32 = 0.85;
/// The last sigma, in spacings. A scanner's rings are this far apart at the end of its range.
const LAST_SIGMA: f32 = 80.0;
/// The weights at which growth stops on a surface, and where nothing shows. It goes on along a curve.
const FULL: f32 = 90.0;
const FORMLESS_WEIGHT: f32 = 60.0;
/// Clutter hides what needs a sigma of more than this many of its unit reaches.
const HIDDEN: f32 = 2.0;
/// The weight at which a patch must be twice as thin, since a few points are often thin by luck.
const LUCKY: f32 = 8.0;
/// How much of the point's own height above a patch counts as thickness.
const LIFT_SHARE: f32 = 0.25;
/// The weight that fitting a patch uses up, as in Bessel's correction.
const FITTED: f32 = 2.0;
/// Roughnesses under which a surface shows, overrules a curve, and clears a sparse point.
const SURFACE: f32 = 0.35;
const SURFACE_OVER_CURVE: f32 = 0.1;
pub(super) const CLEAR: f32 = 0.05;
/// Roughnesses under which a curve shows, and needs no larger scale.
const CURVE: f32 = 0.12;
const FINE_CURVE: f32 = 0.02;
/// Roughnesses under which a curve or a surface is still better than nothing.
const ROUGH_CURVE: f32 = 0.25;
pub(super) const ROUGH_SURFACE: f32 = 0.4;
/// Widths under which a neighbourhood is a curve, and under which a surface must be confirmed.
const WIDE: f32 = 0.3;
const NARROW: f32 = 0.45;
/// The correlation dimension that parts a bent curve from a surface.
const LOOP_DIMENSION: f32 = 1.5;
/// The squared Mahalanobis distance past which a point is not in a patch. At a corner it is 3.5.
const BESIDE: f32 = 8.0;
/// The error of a normal, in radians, at which more neighbours no longer pay.
const CERTAIN: f32 = 0.012;
/// The thickening under which a step has met only noise.
const SMOOTH: f32 = 1.15;
/// A step has met an edge if it changes a patch by these multiples of the typical change.
const EDGE_THICKENING: f32 = 1.8;
const EDGE_TURN: f32 = 10.0;

/// The most steps after a surface shows.
const MAX_EXTRA: usize = 5;

/// The points around one, in its sigmas.
pub(super) struct Neighbourhood<'a> {
    /// Their covariance.
    pub(super) tensor: &'a Decomposed,
    /// From their mean to the point.
    pub(super) offset: [f32; 3],
    pub(super) weight: f32,
    /// The correlation dimension: the power of sigma that the weight grows with.
    pub(super) dimension: f32,
}

impl Neighbourhood<'_> {
    /// The ratio of its least variance along a surface to its greatest. In the plane, that is 1.
    #[inline]
    fn width(&self, space: usize) -> f32 {
        (self.tensor[space - 2] + 1e-9) / (self.tensor[0] + 1e-9)
    }

    /// Whether the point is outside it. From afar any clump is flat, or in line with the point.
    fn is_beside_point(&self, space: usize) -> bool {
        let deviations = |rank: usize| {
            dot(eigenvector(self.tensor, rank), self.offset).powi(2) / (self.tensor[rank] + 1e-6)
        };
        (0..space - 1).map(deviations).sum::<f32>() > BESIDE
    }
}

/// What all points of a cloud go by.
#[derive(Debug, Clone, Copy)]
pub(super) struct Plan {
    /// The spacing beyond which a point must lie on something clear, or be a stray.
    sparse: f32,
    /// The sigma at which growth stops.
    largest: f32,
    extra_steps: usize,
    /// How much each of those may change a patch that has not reached an edge.
    allowed: [Change; MAX_EXTRA],
}

/// What one more step did to a patch.
#[derive(Debug, Clone, Copy)]
struct Change {
    /// The factor on the variance across it.
    thickening: f32,
    /// The squared angle that it turned by, as a multiple of its doubt.
    turn: f32,
}

impl Plan {
    pub(super) fn probing(sparse: f32, clutter: Option<&Clutter>) -> Self {
        let largest = clutter.map_or(1e17, |clutter| HIDDEN * clutter.unit_reach);
        Self {
            sparse,
            largest,
            extra_steps: MAX_EXTRA,
            allowed: [Change { thickening: f32::INFINITY, turn: f32::INFINITY }; MAX_EXTRA],
        }
    }

    /// Growth goes on to the last step that leaves the typical one of `probes` no thicker. The steps
    /// before may thicken it, since a real sensor's noise is shared among neighbours.
    pub(super) fn after(mut self, probes: &[Growth]) -> Self {
        self.extra_steps = 0;
        for step in 0..MAX_EXTRA {
            let changes: Vec<Change> =
                probes.iter().filter_map(|probe| probe.changes[step]).collect();
            let median = |part: fn(Change) -> f32| {
                quantile(changes.len(), 0.5, |at| Some(part(changes[at])))
            };
            let (Some(thickening), Some(turn)) = (median(|c| c.thickening), median(|c| c.turn))
            else {
                break;
            };
            if (changes.len() as f32) < 0.2 * probes.len() as f32 {
                break;
            }
            self.allowed[step] =
                Change { thickening: EDGE_THICKENING * thickening, turn: EDGE_TURN * turn };
            if thickening < SMOOTH {
                self.extra_steps = step + 1;
            }
        }
        self
    }
}

/// The search for one point's patch.
pub(super) struct Growth {
    pub(super) sigma: f32,
    pub(super) is_growing: bool,
    /// Whether a surface has shown.
    is_refining: bool,
    /// Whether that surface is so narrow that the next step must confirm it.
    is_narrow: bool,
    is_new: bool,
    largest: f32,
    /// The steps since it last looked like a curve.
    steps_off_curve: u8,
    /// The steps since a surface showed, and what they did.
    extra_steps: usize,
    changes: [Option<Change>; MAX_EXTRA],
    is_sparse: bool,
    /// The best patch of each kind so far.
    surface: Patch,
    curve: Patch,
    /// What to take where nothing shows, as in foliage.
    fallback: Patch,
}

impl Growth {
    #[inline]
    pub(super) fn new(start: &Patch, plan: &Plan) -> Self {
        Self {
            sigma: FIRST_SIGMA * start.spacing,
            is_growing: !start.is_stray,
            is_refining: false,
            is_narrow: false,
            is_new: true,
            largest: plan.largest.min(LAST_SIGMA * start.spacing),
            steps_off_curve: 2,
            extra_steps: 0,
            changes: [None; MAX_EXTRA],
            is_sparse: start.spacing > plan.sparse,
            surface: *start,
            curve: *start,
            fallback: *start,
        }
    }

    /// Takes in the neighbourhood at the present sigma, in a `space` of 2 or 3 dimensions.
    #[inline]
    pub(super) fn see(&mut self, around: &Neighbourhood, space: usize, plan: &Plan) {
        let surface = self.as_surface(around, space);
        let is_beside = self.is_sparse && around.is_beside_point(space);
        let width = around.width(space);
        // Noise along the rays spreads a ring into a ribbon, which a larger scale shows up.
        if std::mem::take(&mut self.is_narrow) && width < WIDE {
            self.is_refining = false;
            self.surface.roughness = 1.0;
        }
        if !self.is_refining && !is_beside {
            self.seek(around, surface, width);
            self.is_refining = self.shows_surface();
            self.is_narrow = self.is_refining && width < NARROW;
        } else if self.is_refining && self.extra_steps < plan.extra_steps {
            self.refine(surface, plan);
        }
        let full = if self.is_refining { FULL } else { FORMLESS_WEIGHT };
        let is_full = around.weight > full && self.steps_off_curve >= 2;
        let is_done =
            self.extra_steps == plan.extra_steps || self.surface.doubt() < CERTAIN.powi(2);
        let is_settled = self.is_refining && !self.is_narrow && is_done;
        self.is_new = false;
        self.sigma *= std::f32::consts::SQRT_2;
        self.is_growing &= !is_settled && !is_full && self.sigma < self.largest;
    }

    #[inline]
    pub(super) fn best(&self) -> Patch {
        if self.is_refining {
            self.surface
        } else if self.shows_curve()
            || self.curve.roughness < self.surface.roughness.min(ROUGH_CURVE)
        {
            self.curve
        } else if self.surface.roughness < ROUGH_SURFACE {
            self.surface
        } else {
            self.fallback
        }
    }

    #[inline]
    fn seek(&mut self, around: &Neighbourhood, surface: Patch, width: f32) {
        let is_wide = width >= WIDE;
        // A loop of wire is wide too, but it gains points no faster than a line does.
        let is_loop = self.shows_curve() && around.dimension < LOOP_DIMENSION;
        if self.is_new || around.weight < FORMLESS_WEIGHT {
            self.fallback = surface;
        }
        if is_wide && !is_loop {
            self.steps_off_curve += 1;
            if surface.roughness < self.surface.roughness {
                self.surface = surface;
            }
        } else {
            self.steps_off_curve = 0;
            let curve = self.as_curve(around);
            if curve.roughness < self.curve.roughness && self.curve.roughness > FINE_CURVE {
                self.curve = curve;
            }
        }
    }

    /// Takes the `larger` patch unless it has reached an edge, which turns or thickens it by more
    /// than chance would. This is Lepski's rule.
    fn refine(&mut self, larger: Patch, plan: &Plan) {
        let thickening = larger.noise() / self.surface.noise();
        let turn = (1.0 - dot(larger.axis, self.surface.axis).powi(2)) / self.surface.doubt();
        let allowed = plan.allowed[self.extra_steps];
        self.changes[self.extra_steps] = Some(Change { thickening, turn });
        self.extra_steps += 1;
        self.steps_off_curve += 1;
        if thickening > allowed.thickening || turn > allowed.turn {
            self.is_growing = false;
        } else {
            self.surface = larger;
        }
    }

    #[inline]
    fn shows_curve(&self) -> bool {
        self.curve.roughness < CURVE
    }

    /// It takes a clearer surface to overrule a curve.
    #[inline]
    fn shows_surface(&self) -> bool {
        let goal = match (self.is_sparse, self.shows_curve()) {
            (true, _) => CLEAR,
            (false, true) => SURFACE_OVER_CURVE,
            (false, false) => SURFACE,
        };
        self.surface.roughness < goal
    }

    #[inline]
    fn as_surface(&self, around: &Neighbourhood, space: usize) -> Patch {
        let normal = eigenvector(around.tensor, space - 1);
        let height = dot(normal, around.offset);
        let [along, across] = [around.tensor[space - 2], around.tensor[space - 1]];
        self.patch(around, normal, by_axis(|axis| normal[axis] * height), across, along)
    }

    fn as_curve(&self, around: &Neighbourhood) -> Patch {
        let tangent = eigenvector(around.tensor, 0);
        let ahead = dot(tangent, around.offset);
        let lift = by_axis(|axis| around.offset[axis] - ahead * tangent[axis]);
        let across = around.tensor[1] + around.tensor[2];
        Patch { is_curve: true, ..self.patch(around, tangent, lift, across, around.tensor[0]) }
    }

    #[inline]
    fn patch(
        &self,
        around: &Neighbourhood,
        axis: [f32; 3],
        lift: [f32; 3],
        across: f32,
        along: f32,
    ) -> Patch {
        let weight = around.weight.max(1e-3);
        let luck = 1.0 + (LUCKY / weight).powi(2);
        let roughness = luck * (across + LIFT_SHARE * dot(lift, lift) + 1e-6) / along.max(1e-6);
        Patch {
            axis,
            lift: by_axis(|axis| lift[axis] * self.sigma),
            sigma: self.sigma,
            scatter: (across + 1e-6) * (1.0 + FITTED / weight),
            roughness,
            weight,
            is_curve: false,
            ..self.fallback
        }
    }
}
