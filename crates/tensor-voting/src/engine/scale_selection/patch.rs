//! The surface or curve that a point lies on.

/// Weights fall as (1 - d² / reach²)⁴, which is close to exp(-d² / σ²) with this squared reach.
pub(crate) const REACH_SQUARED: f32 = 5.0;
/// The mass of a point that is surely no clutter.
pub(crate) const FULL_MASS: u8 = u8::MAX;
/// Roughnesses under which a patch clears a sparse point, and is still better than nothing. They were
/// fitted with those of `growth`.
pub(super) const CLEAR: f32 = 0.05;
pub(super) const ROUGH_SURFACE: f32 = 0.4;

/// Whether a point of that `mass` is more likely real than clutter.
pub(crate) fn stands_out(mass: u8) -> bool {
    mass > FULL_MASS / 2
}

/// What a point lies on.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Patch {
    /// The tangent of a curve in space; otherwise the normal.
    pub(crate) axis: [f32; 3],
    /// The offset to the point from its foot on the patch.
    pub(crate) lift: [f32; 3],
    pub(crate) sigma: f32,
    pub(crate) spacing: f32,
    /// The variance across it, in squared sigmas.
    pub(crate) scatter: f32,
    /// The ratio of the variance across it to that along it, allowing for luck and for the lift.
    pub(crate) roughness: f32,
    pub(crate) is_curve: bool,
    /// The weight of the points in it.
    pub(crate) weight: f32,
    /// What it counts for, less than [`FULL_MASS`] if it may be clutter.
    pub(crate) mass: u8,
    /// Whether its point is so far from the rest that it must lie on something clear, or be a stray.
    pub(crate) is_sparse: bool,
    pub(crate) is_stray: bool,
}

impl Patch {
    /// Whether neither a surface nor a curve showed, as in foliage.
    #[inline]
    pub(crate) fn is_formless(&self) -> bool {
        self.roughness >= ROUGH_SURFACE
    }

    /// The square of the angle that its axis may be off by.
    #[inline]
    pub(crate) fn doubt(&self) -> f32 {
        self.roughness / self.weight
    }

    /// The variance across it.
    #[inline]
    pub(crate) fn noise(&self) -> f32 {
        self.scatter * self.sigma * self.sigma
    }
}
