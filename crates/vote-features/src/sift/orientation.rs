//! A point's angle: the gradients around it vote for a direction.

use std::f32::consts::TAU;

use fearless_simd::{dispatch, f32x8, i32x8, prelude::*};
use fearless_simd_macros::simd;

use super::Extremum;
use crate::float_image::FloatImage;
use crate::lanes::{LANES, direction, load, ramp};

const BINS: usize = 36;
/// The sigma of the voters' Gaussian weight, in sigmas of the point.
const WINDOW: f32 = 1.5;
/// How far voters lie, in sigmas of their weight.
const REACH: f32 = 2.6;
/// Room for the widest window.
const MAX_SIDE: usize = 32;
/// A peak this close to the highest makes a feature of its own.
const RUNNER_UP: f32 = 0.8;

/// The angles of the histogram's peaks, in radians.
pub(super) fn dominant(plane: &FloatImage, point: &Extremum) -> impl Iterator<Item = f32> + use<> {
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

#[simd]
fn histogram<S: Simd>(simd: S, plane: &FloatImage, point: &Extremum) -> [f32; BINS] {
    let sigma = WINDOW * point.sigma;
    let span = |center: f32, size: usize| {
        let start = (center - REACH * sigma + 0.5).max(1.0) as usize;
        start..((center + REACH * sigma + 1.5) as usize).min(size - 1).min(start + MAX_SIDE)
    };
    let (columns, rows) = (span(point.x, plane.width), span(point.y, plane.height));
    let across = weights(simd, columns.start as f32 - point.x, sigma);
    let down = weights(simd, rows.start as f32 - point.y, sigma);

    let mut bins = [[0; LANES]; MAX_SIDE * MAX_SIDE / LANES];
    let mut strengths = [[0.0; LANES]; MAX_SIDE * MAX_SIDE / LANES];
    let mut count = 0;
    for (y, &row_weight) in rows.zip(&down) {
        let (above, here, below) = (plane.row(y - 1), plane.row(y), plane.row(y + 1));
        for x in columns.clone().step_by(LANES) {
            // Lanes past the window may hold anything.
            let inside = ramp(simd, x as f32).simd_lt(columns.end as f32);
            let zero = f32x8::splat(simd, 0.0);
            let dx = inside.select(load(simd, here, x + 1) - load(simd, here, x - 1), zero);
            let dy = inside.select(load(simd, below, x) - load(simd, above, x), zero);
            let weight = load(simd, &across, x - columns.start) * row_weight;
            strengths[count] = (dx.mul_add(dx, dy * dy).sqrt() * weight).to_array();
            bins[count] =
                direction(dx, dy).mul_add(BINS as f32, 0.5).to_int::<i32x8<S>>().to_array();
            count += 1;
        }
    }

    // Neighbours mostly vote for one bin. Separate tallies keep them from waiting on each other.
    let mut tallies = [[0.0f32; 64]; 4];
    for (bins, strengths) in bins[..count].iter().zip(&strengths) {
        for lane in 0..LANES {
            tallies[lane % 4][bins[lane] as usize % 64] += strengths[lane];
        }
    }
    let total =
        |bin: usize| (tallies[0][bin] + tallies[1][bin]) + (tallies[2][bin] + tallies[3][bin]);
    let mut ring = [0.0; BINS + 4];
    for bin in 0..BINS {
        ring[bin + 2] = total(bin);
    }
    ring[2] += total(BINS);
    ring.copy_within(BINS..BINS + 2, 0);
    ring.copy_within(2..4, BINS + 2);
    let mut smoothed = [0.0; BINS];
    for (out, w) in smoothed.iter_mut().zip(ring.windows(5)) {
        *out = w[0] + w[4] + 4.0 * (w[1] + w[3]) + 6.0 * w[2];
    }
    smoothed
}

/// A Gaussian at `first`, `first + 1`, and so on, as (1 - t / 32)^32 for exp(-t).
#[inline(always)]
fn weights<S: Simd>(simd: S, first: f32, sigma: f32) -> [f32; MAX_SIDE] {
    let mut weights = [0.0; MAX_SIDE];
    for (i, out) in weights.chunks_exact_mut(LANES).enumerate() {
        let offset = ramp(simd, first + (i * LANES) as f32);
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
    fn plain(plane: &FloatImage, point: &Extremum) -> [f32; BINS] {
        let sigma = WINDOW * point.sigma;
        let is_near = |at: usize, center: f32| (at as f32 - center).abs() <= REACH * sigma + 0.5;
        let mut votes = [0.0; BINS];
        for y in (1..plane.height - 1).filter(|&y| is_near(y, point.y)) {
            for x in (1..plane.width - 1).filter(|&x| is_near(x, point.x)) {
                let dx = plane.row(y)[x + 1] - plane.row(y)[x - 1];
                let dy = plane.row(y + 1)[x] - plane.row(y - 1)[x];
                let distance = (x as f32 - point.x).hypot(y as f32 - point.y) / sigma;
                let bin =
                    (dy.atan2(dx) / TAU * BINS as f32).round().rem_euclid(BINS as f32) as usize;
                for (step, share) in [1.0, 4.0, 6.0, 4.0, 1.0].into_iter().enumerate() {
                    votes[(bin + BINS + step - 2) % BINS] +=
                        share * dx.hypot(dy) * (-0.5 * distance * distance).exp();
                }
            }
        }
        votes
    }

    #[test]
    fn equals_the_plain_histogram() {
        let shade =
            |x: usize, y: usize| (x as f32 / 4.0).sin() * (y as f32 / 3.0 + x as f32 / 9.0).cos();
        let plane = FloatImage::from_fn(60, 50, shade);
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
