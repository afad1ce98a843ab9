//! The least box around a scene, however the scene is turned.

use vote_core::quantile::quantile;

use crate::engine::vectorised::{Site, SiteTree, by_axis, dot};

/// The share of the points on each side that the box leaves out, lest wild ones stretch it.
const TRIMMED: f64 = 0.005;
/// The turns that are tried, in radians, each for as long as it shrinks a face by this factor.
const TURNS: [f32; 6] = [0.5, 0.25, 0.12, 0.06, 0.03, 0.015];
const SHRINKING: f32 = 0.99;
/// The depth, in reaches, from which nearly all of a point's weight is inside the box.
const DEEP: f32 = 0.65;

#[derive(Clone)]
pub(super) struct Enclosure {
    origin: Site,
    /// One for each dimension.
    slabs: Vec<Slab>,
}

/// The space between two opposite faces.
#[derive(Clone, Copy)]
struct Slab {
    normal: [f32; 3],
    low: f32,
    high: f32,
}

impl Enclosure {
    /// Starts along the axes, and turns two sides at a time. The `sample` must not be empty.
    pub(super) fn around(tree: &SiteTree, sample: &[usize]) -> Self {
        let origin = tree.sites[sample[0]];
        let places: Vec<[f32; 3]> =
            sample.iter().map(|&at| tree.sites[at].minus(&origin)).collect();
        let along = |axis: usize| Slab::around(&places, by_axis(|other| (other == axis).into()));
        let mut slabs: Vec<Slab> = (0..tree.dimension).map(along).collect();
        let faces = [(0, 1), (0, 2), (1, 2)].into_iter().filter(|face| face.1 < tree.dimension);
        for turn in TURNS {
            let shrink = |slabs: &mut [Slab], (a, b): (usize, usize), turn: f32| {
                let ((sin, cos), [u, v]) = (turn.sin_cos(), [slabs[a].normal, slabs[b].normal]);
                let one = Slab::around(&places, by_axis(|axis| cos * u[axis] + sin * v[axis]));
                let other = Slab::around(&places, by_axis(|axis| cos * v[axis] - sin * u[axis]));
                let is_smaller =
                    one.width() * other.width() < SHRINKING * slabs[a].width() * slabs[b].width();
                if is_smaller {
                    (slabs[a], slabs[b]) = (one, other);
                }
                is_smaller
            };
            while faces
                .clone()
                .any(|face| shrink(&mut slabs, face, turn) || shrink(&mut slabs, face, -turn))
            {
            }
        }
        Self { origin, slabs }
    }

    pub(super) fn sides(&self) -> impl Iterator<Item = f32> {
        self.slabs.iter().map(Slab::width)
    }

    /// About the share of the weight within `reach` of `site` that is inside.
    #[inline]
    pub(super) fn share_around(&self, site: &Site, reach: f32) -> f32 {
        let place = site.minus(&self.origin);
        let inside = |slab: &Slab| {
            let height = dot(place, slab.normal);
            let depth = (height - slab.low).min(slab.high - height) / (DEEP * reach);
            1.0 - 0.5 * (1.0 - depth.clamp(0.0, 1.0)).powi(2)
        };
        self.slabs.iter().map(inside).product()
    }
}

impl Slab {
    fn around(places: &[[f32; 3]], normal: [f32; 3]) -> Self {
        let mut heights: Vec<f32> = places.iter().map(|&place| dot(place, normal)).collect();
        let [low, high] =
            [TRIMMED, 1.0 - TRIMMED].map(|share| quantile(&mut heights, share).unwrap_or(0.0));
        Self { normal, low, high }
    }

    fn width(&self) -> f32 {
        self.high - self.low
    }
}
