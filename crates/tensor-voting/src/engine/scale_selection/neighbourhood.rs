//! The shape of the points around one.
//!
//! It is their inertia tensor: the sum of ball votes, each weighted by its squared length, at their
//! mean. Voting at the point itself would take that point's noise for shape.

use fearless_simd::{f32x8, prelude::*};

use super::patch::{FULL_MASS, Patch, REACH_SQUARED};
use crate::engine::vectorised::lanes::{self, LANES, Symmetric, add_outer, add_scaled, scaled};
use crate::engine::vectorised::{
    Decomposed, Group, Heard, LUMP, SiteTree, by_axis, decompose, dot,
};

// These were fitted with those of `growth`.

/// The weight at which a patch must be twice as thin, since a few points are often thin by luck.
const LUCKY: f32 = 8.0;
/// How much of the point's own height above a patch counts as thickness.
const LIFT_SHARE: f32 = 0.25;
/// The weight that fitting a patch uses up, as in Bessel's correction.
const FITTED: f32 = 2.0;
/// The squared Mahalanobis distance past which a point is not in a patch. At a corner it is 3.5.
const BESIDE: f32 = 8.0;

/// The points around one, in its sigmas.
#[derive(Clone, Copy, Default)]
pub(super) struct Neighbourhood {
    sigma: f32,
    covariance: Decomposed,
    /// From their mean to the point.
    offset: [f32; 3],
    pub(super) weight: f32,
    /// The correlation dimension: the power of sigma that the weight grows with.
    pub(super) dimension: f32,
}

impl Neighbourhood {
    /// Around each point of `group` at its `sigma`, if `is_wanted` is 1 for it. `room` is reused.
    #[inline(always)]
    pub(super) fn measure<S: Simd>(
        group: &Group<S>,
        tree: &SiteTree,
        masses: Option<&[u8]>,
        sigma: f32x8<S>,
        is_wanted: f32x8<S>,
        room: &mut Vec<Heard>,
    ) -> [Self; LANES] {
        let squared = sigma * sigma * is_wanted;
        let heard = group.listen(tree, squared * REACH_SQUARED, squared * (LUMP * LUMP), room);
        let zero = f32x8::splat(group.simd, 0.0);
        let per_sigma = (zero + 1.0) / sigma;
        let per_reach = per_sigma * per_sigma * (-1.0 / REACH_SQUARED);
        let (mut total, mut cubes) = (zero, zero);
        let (mut sum, mut products) = ([zero; 3], Symmetric::zero(group.simd));
        for heard in heard {
            let mass = masses.map_or(heard.count, |masses| {
                heard.count * f32::from(masses[heard.voter as usize]) / f32::from(FULL_MASS)
            });
            let offset = group.minus(&heard.site);
            let nearness = lanes::dot(&offset, &offset).mul_add(per_reach, 1.0).max(0.0);
            let cube = nearness * nearness * (nearness * mass);
            let weight = cube * nearness;
            total += weight;
            cubes += cube;
            let offset = scaled(&offset, per_sigma);
            sum = add_scaled(&sum, &offset, weight);
            add_outer(&mut products, &offset, weight);
        }
        let share = (zero + 1.0) / total.max(1e-6);
        let mean = scaled(&sum, share);
        products = products.scaled(share);
        add_outer(&mut products, &mean, zero - 1.0);
        // The derivative of the weight's logarithm by that of sigma.
        let dimension = (cubes * share - 1.0) * 8.0;
        let covariances = decompose(products, tree.dimension);
        let mut lanes = [Self::default(); LANES];
        for (lane, out) in lanes.iter_mut().enumerate() {
            let offset = [mean[0][lane], mean[1][lane], mean[2][lane]];
            let (sigma, weight, dimension) = (sigma[lane], total[lane], dimension[lane]);
            *out = Self { sigma, covariance: covariances[lane], offset, weight, dimension };
        }
        lanes
    }

    /// The ratio of its least variance along a surface to its greatest. In the plane, that is 1.
    #[inline]
    pub(super) fn width(&self, space: usize) -> f32 {
        (self.covariance.values[space - 2] + 1e-9) / (self.covariance.values[0] + 1e-9)
    }

    /// Whether the point is outside it. From afar any clump is flat, or in line with the point.
    pub(super) fn is_beside_point(&self, space: usize) -> bool {
        let Decomposed { values, vectors } = &self.covariance;
        let deviations = |i: usize| dot(vectors[i], self.offset).powi(2) / (values[i] + 1e-6);
        (0..space - 1).map(deviations).sum::<f32>() > BESIDE
    }

    /// The surface through it. The point's spacing and mass are those of `own`.
    #[inline]
    pub(super) fn as_surface(&self, space: usize, own: &Patch) -> Patch {
        let Decomposed { values, vectors } = &self.covariance;
        let height = dot(vectors[space - 1], self.offset);
        let lift = by_axis(|axis| vectors[space - 1][axis] * height);
        self.patch(vectors[space - 1], lift, values[space - 1], values[space - 2], own)
    }

    pub(super) fn as_curve(&self, own: &Patch) -> Patch {
        let Decomposed { values, vectors: [tangent, ..] } = self.covariance;
        let ahead = dot(tangent, self.offset);
        let lift = by_axis(|axis| self.offset[axis] - ahead * tangent[axis]);
        Patch { is_curve: true, ..self.patch(tangent, lift, values[1] + values[2], values[0], own) }
    }

    #[inline]
    fn patch(&self, axis: [f32; 3], lift: [f32; 3], across: f32, along: f32, own: &Patch) -> Patch {
        let (sigma, weight) = (self.sigma, self.weight.max(1e-3));
        let luck = 1.0 + (LUCKY / weight).powi(2);
        let roughness = luck * (across + LIFT_SHARE * dot(lift, lift) + 1e-6) / along.max(1e-6);
        let scatter = (across + 1e-6) * (1.0 + FITTED / weight);
        let lift = by_axis(|axis| lift[axis] * sigma);
        Patch { axis, lift, sigma, scatter, roughness, weight, is_curve: false, ..*own }
    }
}

#[cfg(test)]
mod tests {
    use fearless_simd::dispatch;
    use vote_core::linear;

    use super::*;
    use crate::engine::vectorised::plain;

    impl Neighbourhood {
        /// The plain twin of [`Self::measure`].
        pub(crate) fn plain(tree: &SiteTree, masses: &[u8], point: usize, sigma: f32) -> Self {
            let weighed = |sigma: f32| {
                plain::offsets(tree, point).zip(masses).map(move |(offset, &mass)| {
                    let weight = plain::nearness(offset, REACH_SQUARED * sigma * sigma).powi(4);
                    (
                        linear::scaled(offset, 1.0 / f64::from(sigma)),
                        weight * f64::from(mass) / 255.0,
                    )
                })
            };
            let total = |sigma| weighed(sigma).map(|(_, weight)| weight).sum::<f64>();
            let (weight, mut mean, mut covariance) = (total(sigma), [0.0; 3], [[0.0; 3]; 3]);
            weighed(sigma).for_each(|(at, own)| mean = linear::plus_scaled(mean, at, own / weight));
            for (at, own) in weighed(sigma) {
                linear::add_outer(&mut covariance, linear::minus(at, mean), own / weight);
            }
            let mut axes = linear::eigen(covariance);
            axes.reverse();
            let single = |vector: [f64; 3]| vector.map(|part| part as f32);
            let covariance = Decomposed {
                values: single(axes.map(|axis| axis.0)),
                vectors: axes.map(|axis| single(axis.1)),
            };
            let dimension = (total(1.01 * sigma) / total(sigma / 1.01)).log(1.01 * 1.01) as f32;
            Self { sigma, covariance, offset: single(mean), weight: weight as f32, dimension }
        }
    }

    #[test]
    fn each_lane_equals_the_plain_twin() {
        for (tree, copies) in plain::sheets() {
            let masses: Vec<u8> =
                (0..tree.sites.len()).map(|at| 100 + (at / copies * 37 % 156) as u8).collect();
            let sigmas: [f32; LANES] = std::array::from_fn(|lane| 1.0 + 0.1 * lane as f32);
            for first in (0..tree.sites.len()).step_by(LANES) {
                let fast = dispatch!(vote_core::simd::level(), simd => {
                    let (sigma, all) = (f32x8::from_slice(simd, &sigmas), f32x8::splat(simd, 1.0));
                    let group = Group::new(simd, &tree.sites, first);
                    Neighbourhood::measure(&group, &tree, Some(&masses), sigma, all, &mut Vec::new())
                });
                for (point, fast) in (first..tree.sites.len()).zip(fast) {
                    let plain = Neighbourhood::plain(&tree, &masses, point, sigmas[point - first]);
                    let parts = |one: Neighbourhood| {
                        [
                            one.covariance.values,
                            one.offset,
                            [one.sigma, one.weight, 0.01 * one.dimension],
                        ]
                    };
                    for (a, b) in parts(fast).concat().into_iter().zip(parts(plain).concat()) {
                        assert!((a - b).abs() < 1e-4, "{a} {b}");
                    }
                    let normal = |one: Neighbourhood| one.covariance.vectors[2];
                    assert!(dot(normal(fast), normal(plain)).abs() > 0.9999);
                }
            }
        }
    }
}
