//! Lines in pictures: each edge votes only for the lines within a few degrees of its own direction.

use std::f64::consts::PI;
use std::ops::Range;

use fearless_simd::{dispatch, f32x8, prelude::*};

use super::shape::Edges;
use super::sight::Sight;
use crate::accumulator::lanes::LANES;
use crate::accumulator::sweep::{OpenRow, Sweep};
use crate::accumulator::{Axis, MAX_DENSE_CELLS, Peak};
use crate::hough::Token;
use crate::linear::{dot, minus, plus_scaled, turns};

/// The weakest peak that is tried, and the most that are.
const MIN_VOTES: f32 = 18.0;
const MAX_PEAKS: usize = 2000;
/// The width of a cell, in pixels, and how far the cells reach, in radii of the scene.
const CELL: f64 = 2.0;
const REACH: f64 = 2.0;
/// From one angle to the next, a line moves by a cell at this share of the scene's radius.
const LEVER: f64 = 0.8;
const ANGLES: [usize; 2] = [90, 720];
/// An edge votes for one in so many of the angles to each side of its own: 3 degrees.
const SPREAD_ONE_IN: usize = 60;
/// A line's band is two cells wide, so it has more inliers than its peak has votes.
const INLIERS_A_VOTE: f64 = 1.5;

/// A point on a line, its normal, and about its number of inliers.
type LinePeak = ([f64; 2], [f64; 2], f64);

/// The peaks, the best first; `None` if line space would be too large.
pub(in crate::hough) fn peaks(
    &Edges { list, scene, sight: Sight { pixel, .. }, chart, .. }: &Edges<2>,
) -> Option<Vec<LinePeak>> {
    let (cell, reach) = (CELL * pixel, REACH * scene.radius);
    let angles = ((LEVER * PI * scene.radius / cell) as usize).clamp(ANGLES[0], ANGLES[1]);
    let thetas = Axis::bounded(0.0, PI, angles).ok()?;
    let cells = ((2.0 * reach / cell) as usize).saturating_add(3);
    if cells > MAX_DENSE_CELLS / angles {
        return None;
    }
    let offsets = Axis::bounded(-reach, reach, cells).ok()?;
    let normal_at = |angle: usize| thetas.center(angle as i32).sin_cos();
    let normals: Vec<_> = (0..angles).map(normal_at).map(|(sin, cos)| [cos, sin]).collect();
    let foot =
        |angle: usize, offset| plus_scaled(scene.center, normals[angle], offsets.center(offset));

    let edges = ByDirection::of(list, scene.center, offsets.cell_size(), angles);
    let mut sweep = Sweep::new(cells, MIN_VOTES);
    // An empty row after the last lets that have peaks too.
    for angle in 0..=angles {
        let row = dispatch!(crate::simd::level(), simd => {
            if let Some(&normal) = normals.get(angle) {
                for run in edges.within(angles / SPREAD_ONE_IN, angle) {
                    edges.vote(simd, run, normal, sweep.next_row(simd));
                }
            }
            sweep.finish_row(simd)
        });
        let Some(chart) = chart.filter(|_| angle < angles) else { continue };
        let [from, to] =
            [angle, angle + 1].map(|side| chart.place_of_angle(side as f64 * thetas.cell_size()));
        for (offset, &total) in (0..).zip(row) {
            let offset = dot(normals[angle], minus(chart.scene.center, foot(angle, offset)));
            chart.show_cell([from.midpoint(to), offset], [to - from, offsets.cell_size()], total);
        }
    }

    sweep.peaks.sort_by(|a, b| b.votes.total_cmp(&a.votes));
    let line = |Peak { cell: [angle, offset], votes }: Peak<2>| {
        (foot(angle as usize, offset), normals[angle as usize], INLIERS_A_VOTE * f64::from(votes))
    };
    Some(sweep.peaks.into_iter().take(MAX_PEAKS).map(line).collect())
}

/// Edges in the order of their directions, and a vector of padding.
struct ByDirection {
    /// In cells, from the middle of the scene.
    xs: Vec<f32>,
    ys: Vec<f32>,
    weights: Vec<f32>,
    /// Where those of each angle begin, and where the last end.
    starts: Vec<usize>,
}

impl ByDirection {
    /// By a counting sort into so many `angles`. Edges with no direction go after them all.
    fn of(edges: &[Token<2>], center: [f64; 2], cell: f64, angles: usize) -> Self {
        let angle_of = |normal| (turns(normal) * (2 * angles) as f64) as u32 % angles as u32;
        let own: Vec<usize> =
            edges.iter().map(|edge| edge.normal.map_or(angles as u32, angle_of) as usize).collect();
        let mut starts = vec![0; angles + 2];
        own.iter().for_each(|&angle| starts[angle + 1] += 1);
        (0..=angles).for_each(|angle| starts[angle + 1] += starts[angle]);
        let [mut xs, mut ys, mut weights] = [(); 3].map(|()| vec![0.0; edges.len() + LANES]);
        let (mut next, per_cell) = (starts.clone(), cell.recip());
        for (edge, angle) in edges.iter().zip(own) {
            let ([x, y], place) = (minus(edge.at, center), next[angle]);
            (xs[place], ys[place]) = ((x * per_cell) as f32, (y * per_cell) as f32);
            weights[place] = edge.weight as f32;
            next[angle] += 1;
        }
        starts.pop();
        Self { xs, ys, weights, starts }
    }

    /// Those within `spread` of `angle`. The angles wrap around, so they may be two runs.
    #[inline(always)]
    fn within(&self, spread: usize, angle: usize) -> [Range<usize>; 2] {
        let angles = self.starts.len() - 1;
        let first = self.starts[(angle + angles - spread) % angles];
        let end = self.starts[(angle + spread) % angles + 1];
        let wraps = angle < spread || angle + spread >= angles;
        if wraps { [first..self.starts[angles], 0..end] } else { [first..end, 0..0] }
    }

    /// Adds a `run` to the `row` of lines with this `normal`.
    #[inline(always)]
    fn vote<S: Simd>(&self, simd: S, run: Range<usize>, normal: [f64; 2], mut row: OpenRow<S>) {
        let (cos, sin) = (normal[0] as f32, normal[1] as f32);
        let lanes = f32x8::load_array(simd, std::array::from_fn(|lane| lane as f32));
        for first in run.clone().step_by(LANES) {
            let x = f32x8::from_slice(simd, &self.xs[first..first + LANES]);
            let y = f32x8::from_slice(simd, &self.ys[first..first + LANES]);
            let weights = f32x8::from_slice(simd, &self.weights[first..first + LANES]);
            let is_in_run = lanes.simd_lt((run.end - first).min(LANES) as f32);
            row.vote(x * cos + y * sin, is_in_run.select(weights, f32x8::splat(simd, 0.0)));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Stream;

    #[test]
    fn vector_votes_equal_plain_ones() {
        const CELLS: usize = 41;
        let mut stream = Stream::new(0, 0);
        let edge = |_| {
            let (sin, cos) = stream.uniform(0.0, 7.0).sin_cos();
            let at = [(); 2].map(|()| stream.uniform(-60.0, 60.0));
            Token { at, normal: Some([cos, sin]), weight: 1.0 + stream.below(4) as f64 }
        };
        let voters = ByDirection::of(&(0..500).map(edge).collect::<Vec<_>>(), [0.0; 2], 2.0, 90);
        for run in [0..500, 3..4, 17..230, 490..500, 9..9] {
            let (mut sweep, mut plain) = (Sweep::new(CELLS, MIN_VOTES), [0.0; CELLS]);
            let totals = dispatch!(crate::simd::level(), simd => {
                voters.vote(simd, run.clone(), [0.6, -0.8], sweep.next_row(simd));
                sweep.finish_row(simd)
            });
            for edge in run {
                let place = 0.6 * voters.xs[edge] - 0.8 * voters.ys[edge] + 20.0;
                plain[place.clamp(0.0, 40.0).round_ties_even() as usize] += voters.weights[edge];
            }
            assert_eq!(totals, plain);
        }
    }
}
