//! How much of a closed shape a picture can be expected to show.

use std::array::from_fn;
use std::f64::consts::TAU;
use std::sync::LazyLock;

use crate::hough::averages::share;
use crate::linear::{length, plus_scaled};

/// The places on an outline that tell how much of it is in the picture.
const PLACES: usize = 48;
static UNIT_CIRCLE: LazyLock<[[f64; 2]; PLACES]> =
    LazyLock::new(|| from_fn(|place| (TAU * share(place, PLACES)).sin_cos().into()));
/// A flatter arc than a third of an outline does not tell its size, so no more is allowed for.
pub(super) const LEAST_ALLOWANCE: f64 = 0.57;

/// What a shape's edges are judged in.
#[derive(Clone, Copy)]
pub(in crate::hough) struct Sight {
    pub(crate) pixel: f64,
    /// The width and the height of the picture, if they are known.
    pub(crate) size: Option<[f64; 2]>,
    /// Whether it is known how large the shapes are. That stands in for the allowance at the border.
    pub(crate) is_sized: bool,
    /// The least share of an outline that others of its size give reason to expect.
    pub(crate) least_expected: f64,
}

impl Sight {
    /// With nothing known but the size of a `pixel`.
    pub(crate) fn bare(pixel: f64) -> Self {
        Self { pixel, size: None, is_sized: false, least_expected: 0.0 }
    }

    /// The share of an outline that must be seen: the `usual` one, or as little as `if_sized`.
    pub(crate) fn needed(&self, usual: f64, if_sized: f64) -> f64 {
        if self.is_sized { self.least_expected.clamp(if_sized, usual) } else { usual }
    }

    /// Whether a disc is wholly in the picture.
    pub(crate) fn holds(&self, center: [f64; 2], radius: f64) -> bool {
        let is_inside = |at: f64, side: f64| at - radius >= -0.5 && at + radius <= side - 0.5;
        self.size.is_none_or(|size| is_inside(center[0], size[0]) && is_inside(center[1], size[1]))
    }

    /// The factor for the share of an outline that must be seen: the root of the share that is in the
    /// picture. So the more the border cuts off, the cleaner the rest must be. The outline is an ellipse
    /// with these half `axes`, the major first.
    pub(crate) fn allowance(&self, center: [f64; 2], [major, minor]: [[f64; 2]; 2]) -> f64 {
        // Knowing the size has already been allowed for.
        if self.is_sized || self.holds(center, length(major)) {
            return 1.0;
        }
        let is_in_view = |&&[along, across]: &&[f64; 2]| {
            self.holds(plus_scaled(plus_scaled(center, major, along), minor, across), 0.0)
        };
        share(UNIT_CIRCLE.iter().filter(is_in_view).count(), PLACES).sqrt().max(LEAST_ALLOWANCE)
    }

    pub(crate) fn allowance_for_circle(&self, center: [f64; 2], radius: f64) -> f64 {
        self.allowance(center, [[radius, 0.0], [0.0, radius]])
    }
}
