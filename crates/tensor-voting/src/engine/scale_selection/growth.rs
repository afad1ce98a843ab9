//! Choosing a point's scale, by growing its neighbourhood in steps of √2.
//!
//! It grows until it shows a surface. So clean data keeps its detail, noise is outgrown, and a
//! scanner's ring grows until it meets the next. On a smooth cloud it then grows some steps more, to
//! average more noise away.

use super::neighbourhood::Neighbourhood;
use super::patch::{CLEAR, Patch, ROUGH_SURFACE};
use super::plan::{Change, GrowthPlan, MAX_EXTRA};
use crate::engine::vectorised::dot;

// These were fitted on the bunny and the fandisk at five levels of noise, a street frame and a room
// scan. All are ratios, so none depends on units or density.

/// The first sigma, in spacings. It takes in about 15 points of a surface.
const FIRST_SIGMA: f32 = 0.85;
/// The last sigma, in spacings. A scanner's rings are this far apart at the end of its range.
const LAST_SIGMA: f32 = 80.0;
/// The weights at which growth stops on a surface, and where nothing shows. It goes on along a curve.
const FULL: f32 = 90.0;
const FORMLESS_WEIGHT: f32 = 60.0;
/// Roughnesses under which a surface shows, and overrules a curve.
const SURFACE: f32 = 0.35;
const SURFACE_OVER_CURVE: f32 = 0.1;
/// Roughnesses under which a curve shows, and needs no larger scale.
const CURVE: f32 = 0.12;
const FINE_CURVE: f32 = 0.02;
/// The roughness under which a curve is still better than nothing.
const ROUGH_CURVE: f32 = 0.25;
/// Widths under which a neighbourhood is a curve, and under which a surface must be confirmed.
const WIDE: f32 = 0.3;
const NARROW: f32 = 0.45;
/// The correlation dimension that parts a bent curve from a surface.
const LOOP_DIMENSION: f32 = 1.5;
/// The error of a normal, in radians, at which more neighbours no longer pay.
const CERTAIN: f32 = 0.012;
/// The steps that must have shown no curve, before a weight stops growth.
const OFF_CURVE: u8 = 2;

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
    pub(super) changes: [Option<Change>; MAX_EXTRA],
    /// The weight at which a surface showed, or infinity.
    pub(super) shown_at: f32,
    is_sparse: bool,
    /// The best patch of each kind so far.
    surface: Patch,
    curve: Patch,
    /// What to take where nothing shows, as in foliage.
    fallback: Patch,
}

impl Growth {
    #[inline]
    pub(super) fn new(start: &Patch, plan: &GrowthPlan) -> Self {
        Self {
            sigma: FIRST_SIGMA * start.spacing,
            is_growing: !start.is_stray,
            is_refining: false,
            is_narrow: false,
            is_new: true,
            largest: plan.largest.min(LAST_SIGMA * start.spacing),
            steps_off_curve: OFF_CURVE,
            extra_steps: 0,
            changes: [None; MAX_EXTRA],
            shown_at: f32::INFINITY,
            is_sparse: start.is_sparse,
            surface: *start,
            curve: *start,
            fallback: *start,
        }
    }

    /// Takes in the neighbourhood at the present sigma, in a `space` of 2 or 3 dimensions.
    #[inline]
    pub(super) fn see(&mut self, around: &Neighbourhood, space: usize, plan: &GrowthPlan) {
        let surface = around.as_surface(space, &self.fallback);
        let is_beside = self.is_sparse && around.is_beside_point(space);
        let width = around.width(space);
        // Noise along the rays spreads a ring into a ribbon, which a larger scale shows up.
        if std::mem::take(&mut self.is_narrow) && width < WIDE {
            self.is_refining = false;
            self.surface.roughness = 1.0;
        }
        if !self.is_refining && !is_beside {
            self.seek(around, surface, width, plan);
            self.is_refining = self.shows_surface();
            if self.is_refining {
                self.shown_at = around.weight;
            }
            self.is_narrow = self.is_refining && width < NARROW;
        } else if self.is_refining && self.extra_steps < plan.extra_steps {
            self.refine(surface, plan);
        }
        let full = if self.is_refining { FULL } else { FORMLESS_WEIGHT };
        let is_full = around.weight > full * plan.crowding && self.steps_off_curve >= OFF_CURVE;
        let is_done =
            self.extra_steps == plan.extra_steps || self.surface.doubt() < CERTAIN.powi(2);
        let is_settled = self.is_refining && !self.is_narrow && is_done;
        self.is_new = false;
        // Nothing is yet in reach beside so thin a curve, so one step could hardly show a surface.
        let is_alone = self.curve.roughness < FINE_CURVE && width < FINE_CURVE && !self.is_refining;
        let may_skip = is_alone && 2.0 * self.sigma < self.largest;
        self.sigma *= if may_skip { 2.0 } else { std::f32::consts::SQRT_2 };
        self.is_growing &= !is_settled && !is_full && self.sigma < self.largest;
    }

    #[inline]
    pub(super) fn best(&self) -> Patch {
        let is_rough_curve = self.curve.roughness < self.surface.roughness.min(ROUGH_CURVE);
        if self.is_refining {
            self.surface
        } else if self.shows_curve() || is_rough_curve {
            self.curve
        } else if self.surface.roughness < ROUGH_SURFACE {
            self.surface
        } else {
            self.fallback
        }
    }

    #[inline]
    fn seek(&mut self, around: &Neighbourhood, surface: Patch, width: f32, plan: &GrowthPlan) {
        let is_wide = width >= WIDE;
        // A loop of wire is wide too, but it gains points no faster than a line does.
        let is_loop = self.shows_curve() && around.dimension < LOOP_DIMENSION;
        if self.is_new || around.weight < FORMLESS_WEIGHT * plan.crowding {
            self.fallback = surface;
        }
        if is_wide && !is_loop {
            self.steps_off_curve += 1;
            if surface.roughness < self.surface.roughness {
                self.surface = surface;
            }
        } else {
            self.steps_off_curve = 0;
            let curve = around.as_curve(&self.fallback);
            if curve.roughness < self.curve.roughness && self.curve.roughness > FINE_CURVE {
                self.curve = curve;
            }
        }
    }

    /// Takes the `larger` patch unless it has reached an edge, which turns or thickens it by more
    /// than chance would. This is Lepski's rule.
    fn refine(&mut self, larger: Patch, plan: &GrowthPlan) {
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
}
