//! A point's angle: the gradients around it vote for a direction.

use std::f32::consts::TAU;
use std::ops::Range;

use fearless_simd::{dispatch, f32x8, i32x8, prelude::*};

use super::point::Extremum;
use super::shades::{self, Shades};
use crate::lanes::{LANES, direction, load, ramp};

const BINS: usize = 36;
/// The sigma of the voters' Gaussian weight, in sigmas of the point.
const WINDOW: f32 = 1.5;
/// How far voters lie, in sigmas of the point.
pub(super) const RADIUS: f32 = 2.6 * WINDOW;
/// The plane is blurred by two pixels or more, so every other row and column says it all.
const SPACING: usize = 2;
/// The most voters along a side of the window.
const MAX_SIDE: usize = 16;
const SMOOTHING: [f32; 9] = [1.0, 8.0, 28.0, 56.0, 70.0, 56.0, 28.0, 8.0, 1.0];
/// A peak this close to the highest makes a feature of its own.
const RUNNER_UP: f32 = 0.8;

/// The angles of the histogram's peaks, in radians.
pub(super) fn dominant(plane: &Shades, point: &Extremum) -> impl Iterator<Item = f32> + use<> {
    let votes = dispatch!(vote_core::simd::level(), simd => histogram(simd, plane, point));
    let threshold = RUNNER_UP * votes.iter().fold(0.0, |a, &b| if b > a { b } else { a });
    (0..BINS).filter_map(move |bin| {
        let here = votes[bin];
        if here < threshold {
            return None;
        }
        let (before, after) = (votes[(bin + BINS - 1) % BINS], votes[(bin + 1) % BINS]);
        (here > before && here >= after).then(|| {
            let shift = 0.5 * (before - after) / (before - 2.0 * here + after);
            (bin as f32 + shift + BINS as f32) * (TAU / BINS as f32) % TAU
        })
    })
}

#[inline(always)]
fn histogram<S: Simd>(simd: S, plane: &Shades, point: &Extremum) -> [f32; BINS] {
    let sigma = WINDOW * point.sigma;
    let [columns, rows] = [(point.x, plane.width), (point.y, plane.height)]
        .map(|(center, size)| voters(center, point.sigma, size));
    let across = weights(simd, columns.start as f32 - point.x, sigma);
    let down = weights(simd, rows.start as f32 - point.y, sigma);

    // Neighbours mostly vote for one bin. Separate tallies keep them from waiting on each other.
    let mut tallies = [[0.0f32; BINS + 4]; 4];
    let mut bins = [[0; LANES]; MAX_SIDE * MAX_SIDE / LANES];
    let mut shares = [[[0.0; 2]; LANES]; MAX_SIDE * MAX_SIDE / LANES];
    let mut count = 0;
    let (pixels, stride) = (plane.pixels(), plane.stride);
    for (x, across) in columns.clone().step_by(SPACING * LANES).zip(across.chunks(LANES)) {
        // Lanes past the window may hold anything.
        let inside = ramp(simd, 0.0).mul_add(SPACING as f32, x as f32).simd_lt(columns.end as f32);
        let across = inside.select(load(simd, across, 0), f32x8::splat(simd, 0.0));
        for (y, &down) in rows.clone().step_by(SPACING).zip(&down) {
            let at = y * stride + x;
            let (dx, dy) = (slopes(simd, pixels, at, 1), slopes(simd, pixels, at, stride));
            let strength = dx.mul_add(dx, dy * dy).sqrt() * across * down;
            let bin = direction(dx, dy) * BINS as f32;
            let below: i32x8<S> = bin.to_int();
            let upper_share = strength * (bin - below.to_float::<f32x8<S>>());
            let (left, right) = (strength - upper_share).interleave(upper_share);
            left.combine(right).store_slice(shares[count].as_flattened_mut());
            bins[count] = below.to_array();
            count += 1;
        }
    }
    for (bins, shares) in bins[..count].iter().zip(&shares) {
        for lane in 0..LANES {
            let pair = &mut tallies[lane % 4][bins[lane] as u32 as usize..][..2];
            (pair[0], pair[1]) = (pair[0] + shares[lane][0], pair[1] + shares[lane][1]);
        }
    }
    let total =
        |bin: usize| (tallies[0][bin] + tallies[1][bin]) + (tallies[2][bin] + tallies[3][bin]);
    let mut ring = [0.0; BINS + SMOOTHING.len() - 1];
    const LEAD: usize = SMOOTHING.len() / 2;
    for bin in 0..BINS {
        ring[bin + LEAD] = total(bin);
    }
    ring[LEAD] += total(BINS);
    ring.copy_within(BINS..BINS + LEAD, 0);
    ring.copy_within(LEAD..2 * LEAD, BINS + LEAD);
    let mut smoothed = [0.0; BINS];
    for (step, share) in SMOOTHING.into_iter().enumerate() {
        smoothed.iter_mut().zip(&ring[step..]).for_each(|(sum, votes)| *sum += share * votes);
    }
    smoothed
}

/// From the first row or column of voters to just beyond the last.
#[inline(always)]
fn voters(center: f32, sigma: f32, size: usize) -> Range<usize> {
    let steps = ((2.0 * RADIUS * sigma / SPACING as f32) as usize).min(MAX_SIDE - 1);
    let start = center - (steps * SPACING / 2) as f32 + 0.5;
    start.max(1.0) as usize..((start + (steps * SPACING) as f32) as usize + 1).min(size - 1)
}

/// At every other pixel from `at` on, the difference between those `step` after and before it.
#[inline(always)]
fn slopes<S: Simd>(simd: S, pixels: &[i16], at: usize, step: usize) -> f32x8<S> {
    let all = shades::load(simd, pixels, at + step) - shades::load(simd, pixels, at - step);
    let even_lanes = (all.bitcast::<i32x8<S>>() << 16) >> 16;
    even_lanes.to_float()
}

/// A Gaussian at each voter from `first` on, as (1 - t / 32)^32 for exp(-t).
#[inline(always)]
fn weights<S: Simd>(simd: S, first: f32, sigma: f32) -> [f32; MAX_SIDE] {
    let mut weights = [0.0; MAX_SIDE];
    for (i, out) in weights.chunks_exact_mut(LANES).enumerate() {
        let offset = ramp(simd, (i * LANES) as f32).mul_add(SPACING as f32, first);
        let mut power = (offset * offset).mul_add(-0.5 / 32.0 / (sigma * sigma), 1.0).max(0.25);
        for _ in 0..5 {
            power *= power;
        }
        power.store_slice(out);
    }
    weights
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The same histogram, one pixel at a time, with the exact angle and Gaussian.
    fn plain(plane: &Shades, point: &Extremum) -> [f32; BINS] {
        let sigma = WINDOW * point.sigma;
        let mut votes = [0.0; BINS];
        for y in voters(point.y, point.sigma, plane.height).step_by(SPACING) {
            for x in voters(point.x, point.sigma, plane.width).step_by(SPACING) {
                let dx = f32::from(plane.row(y)[x + 1] - plane.row(y)[x - 1]);
                let dy = f32::from(plane.row(y + 1)[x] - plane.row(y - 1)[x]);
                let distance = (x as f32 - point.x).hypot(y as f32 - point.y) / sigma;
                let strength = dx.hypot(dy) * (-0.5 * distance * distance).exp();
                let bin = (dy.atan2(dx) / TAU * BINS as f32).rem_euclid(BINS as f32);
                for (step, share) in SMOOTHING.into_iter().enumerate() {
                    let below = bin as usize + BINS + step - SMOOTHING.len() / 2;
                    votes[below % BINS] += share * strength * (1.0 - bin.fract());
                    votes[(below + 1) % BINS] += share * strength * bin.fract();
                }
            }
        }
        votes
    }

    #[test]
    fn equals_the_plain_histogram() {
        let shade =
            |x: usize, y: usize| (x as f32 / 4.0).sin() * (y as f32 / 3.0 + x as f32 / 9.0).cos();
        let plane = Shades::from_fn(60, 50, |x, y| (16_000.0 * shade(x, y)) as i16);
        for (x, y, sigma) in [(30.3, 24.9, 1.7), (18.6, 31.2, 3.4), (5.2, 44.7, 2.5)] {
            let point = Extremum { x, y, sigma, strength: 1.0, octave: 0, layer: 1 };
            let fast = dispatch!(vote_core::simd::level(), simd => histogram(simd, &plane, &point));
            let plain = plain(&plane, &point);
            let highest = plain.into_iter().fold(0.0, f32::max);
            assert!(
                fast.iter().zip(plain).all(|(a, b)| (a - b).abs() < 0.03 * highest),
                "{fast:?} {plain:?}"
            );
        }
    }
}
