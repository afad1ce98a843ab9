//! The edges that point at one centre, and where they meet.

use fearless_simd::{dispatch, f32x8, mask32x8, prelude::*, u32x8};
use fearless_simd_macros::simd;

use crate::accumulator::lanes::LANES;

/// 13 and 10 degrees: how far a spoke may point past the centre, after each step towards that.
const MIN_COSINES: [f32; 2] = [0.975, 0.985];
/// As a share of the radius. A longer step leaves the peak, and is not taken.
const LONGEST_STEP: f32 = 0.25;
/// Of 22.5, 45 and 67.5 degrees, which cut a quadrant into four sectors.
const TANGENTS: [f32; 3] = [0.414, 1.0, 2.414];

#[derive(Default)]
pub(super) struct Spokes {
    pub(super) center: [f32; 2],
    /// Each part of their rays: x and y from the centre, dx and dy.
    parts: [Vec<f32>; 4],
    len: usize,
}

impl Spokes {
    /// Leaves none, and room for `most`.
    pub(super) fn clear(&mut self, center: [f32; 2], most: usize) {
        (self.center, self.len) = (center, 0);
        self.parts.iter_mut().for_each(|part| part.resize(most + LANES, 0.0));
    }

    pub(super) fn len(&self) -> usize {
        self.len
    }

    /// Adds the `chosen` ones of eight rays, which are measured from the centre.
    #[inline(always)]
    pub(super) fn push<S: Simd>(&mut self, rays: [f32x8<S>; 4], chosen: mask32x8<S>) {
        let first = self.len;
        for (part, lanes) in self.parts.iter_mut().zip(rays) {
            lanes.compress(chosen).store_slice(&mut part[first..first + LANES]);
        }
        self.len = first + chosen.to_bitmask().count_ones() as usize;
    }

    /// The eight rays from `first` on, with zeros for those from `end` on.
    #[inline(always)]
    fn vector<S: Simd>(&self, simd: S, first: usize, end: usize) -> [f32x8<S>; 4] {
        let lanes = f32x8::load_array(simd, [0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0]);
        let is_spoke = lanes.simd_lt((end - first).min(LANES) as i32 as f32);
        let mut rays = [f32x8::splat(simd, 0.0); 4];
        for (lanes, part) in rays.iter_mut().zip(&self.parts) {
            *lanes = is_spoke.select(f32x8::from_slice(simd, &part[first..first + LANES]), *lanes);
        }
        rays
    }

    /// Moves the centre to where they meet, and drops those that miss it. Their circle is about `radius`.
    pub(super) fn settle(&mut self, radius: f32) {
        dispatch!(crate::simd::level(), simd => settle(simd, self, radius));
    }

    /// The share of 16 sectors about the centre that they come from.
    pub(super) fn share_of_sectors(&self) -> f64 {
        let sectors = dispatch!(crate::simd::level(), simd => sectors(simd, self));
        f64::from(sectors.count_ones()) / 16.0
    }

    /// How far each is from the centre.
    pub(super) fn distances(&self) -> Vec<f32> {
        let [xs, ys, ..] = &self.parts;
        xs[..self.len].iter().zip(ys).map(|(x, y)| (x * x + y * y).sqrt()).collect()
    }
}

#[simd]
fn settle<S: Simd>(simd: S, spokes: &mut Spokes, radius: f32) {
    for min_cosine in MIN_COSINES {
        // The least-squares step, from each ray's distance to one side of the centre.
        let mut sums = [f32x8::splat(simd, 0.0); 5];
        let end = spokes.len;
        for first in (0..end).step_by(LANES) {
            let [x, y, dx, dy] = spokes.vector(simd, first, end);
            let [xx, xy, yy, right, down] = sums;
            let aside = x * dy - y * dx;
            sums =
                [xx + dy * dy, xy - dx * dy, yy + dx * dx, right + aside * dy, down - aside * dx];
        }
        let mut totals = [0.0; 5];
        for (total, sum) in totals.iter_mut().zip(sums) {
            *total = sum.to_array().iter().sum();
        }
        let [xx, xy, yy, right, down] = totals;
        let determinant: f32 = xx * yy - xy * xy;
        let step = [(yy * right - xy * down) / determinant, (xx * down - xy * right) / determinant];
        let is_short = step[0] * step[0] + step[1] * step[1] < (LONGEST_STEP * radius).powi(2);
        let step = if is_short { step } else { [0.0; 2] };
        spokes.center = [spokes.center[0] + step[0], spokes.center[1] + step[1]];
        // Those that stay are moved to the front, over ones that have been read.
        spokes.len = 0;
        for first in (0..end).step_by(LANES) {
            let [x, y, dx, dy] = spokes.vector(simd, first, end);
            let (x, y) = (x - step[0], y - step[1]);
            let along = x * dx + y * dy;
            let is_radial = (along * along).simd_gt((x * x + y * y) * min_cosine.powi(2));
            spokes.push([x, y, dx, dy], is_radial);
        }
    }
}

/// A bit for each of 16 sectors that has a spoke.
#[simd]
fn sectors<S: Simd>(simd: S, spokes: &Spokes) -> u32 {
    let none = u32x8::splat(simd, 0);
    let mut sectors = none;
    for first in (0..spokes.len).step_by(LANES) {
        let [x, y, dx, dy] = spokes.vector(simd, first, spokes.len);
        let mut bit = (dx.abs() + dy.abs()).simd_gt(0.0).select(none + 1, none);
        bit = x.simd_lt(0.0).select(bit << 8, bit);
        bit = y.simd_lt(0.0).select(bit << 4, bit);
        for tangent in TANGENTS {
            bit = y.abs().simd_gt(x.abs() * tangent).select(bit << 1, bit);
        }
        sectors |= bit;
    }
    sectors.to_array().iter().fold(0, |all, lane| all | lane)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Stream;
    use crate::linear::{add_outer, dot, length, minus, plus_scaled, solve, turned};

    /// Places and directions on an arc of radius 20 about (1, -0.5), from the angle 0 to `end`.
    fn arc(count: usize, end: f64) -> Vec<[[f64; 2]; 2]> {
        let mut stream = Stream::new(0, 0);
        let ray = |_| {
            let angle = stream.uniform(0.0, end);
            let (sin, cos) = (angle + 0.15 * stream.normal()).sin_cos();
            [[1.0 + 20.0 * angle.cos(), 20.0 * angle.sin() - 0.5], [cos, sin]]
        };
        (0..count).map(ray).collect()
    }

    fn gathered(rays: &[[[f64; 2]; 2]]) -> Spokes {
        // What lies beyond the last ray must not count.
        let padded = |part: usize| {
            let parts = rays.iter().map(|ray| ray.as_flattened()[part] as f32);
            parts.chain([-7.0; LANES]).collect()
        };
        Spokes { center: [0.0; 2], parts: std::array::from_fn(padded), len: rays.len() }
    }

    #[test]
    fn vector_settling_equals_plain_least_squares() {
        let mut rays = arc(203, 5.0);
        let (mut fast, mut center) = (gathered(&rays), [0.0; 2]);
        fast.settle(20.0);
        for min_cosine in MIN_COSINES {
            let (mut matrix, mut right) = ([[0.0; 2]; 2], [0.0; 2]);
            for &[at, direction] in &rays {
                add_outer(&mut matrix, turned(direction), 1.0);
                right = plus_scaled(right, turned(direction), dot(at, turned(direction)));
            }
            center = solve(matrix, right).unwrap();
            rays.retain(|&[at, direction]| {
                let outwards = minus(at, center);
                dot(outwards, direction).abs() > f64::from(min_cosine) * length(outwards)
            });
        }
        assert!(length(minus(fast.center.map(f64::from), center)) < 1e-4);
        assert!(fast.len() == rays.len() && (100..190).contains(&rays.len()));
        for (distance, [at, _]) in fast.distances().into_iter().zip(rays) {
            assert!((f64::from(distance) - length(minus(at, center))).abs() < 1e-3);
        }
    }

    #[test]
    fn vector_sectors_equal_those_of_atan2() {
        for (count, end) in [(0, 1.0), (3, 6.0), (13, 6.2), (50, 1.0), (61, 3.5), (300, 6.2)] {
            let rays = arc(count, end);
            let sector =
                |[[x, y], _]: &[[f64; 2]; 2]| (y.atan2(*x).to_degrees() / 22.5).floor() as i32;
            let plain: std::collections::BTreeSet<i32> = rays.iter().map(sector).collect();
            assert_eq!(gathered(&rays).share_of_sectors(), plain.len() as f64 / 16.0);
        }
    }
}
