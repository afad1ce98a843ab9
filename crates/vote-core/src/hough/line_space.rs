//! Lines in pictures: each edge votes only for the lines within a few degrees of its own direction.

use std::f64::consts::PI;
use std::ops::Range;

use fearless_simd::{dispatch, f32x8, prelude::*, u32x8};

use super::{Line, Scene, Token};
use crate::accumulator::{Axis, MAX_DENSE_CELLS};
use crate::linear::{minus, plus_scaled, turns};

const MIN_VOTES: f32 = 18.0;
const MAX_PEAKS: usize = 2000;
/// The edges that are worked on together.
const LANES: usize = 8;
/// Neighbours vote for the same cell, and each would wait for the last. So they take turns among this
/// many totals.
const COPIES: usize = 4;

/// The peaks, the best first, each with about its number of inliers.
pub(super) fn peaks(edges: &[Token<2>], scene: &Scene<2>, pixel: f64) -> Option<Vec<(Line, f64)>> {
    let (cell, reach) = (2.0 * pixel, 2.0 * scene.radius);
    let angles = ((0.8 * PI * scene.radius / cell) as usize).clamp(90, 720);
    let thetas = Axis::bounded(0.0, PI, angles).ok()?;
    let cells = ((2.0 * reach / cell) as usize).saturating_add(3);
    (cells <= MAX_DENSE_CELLS / angles).then_some(())?;
    let offsets = Axis::bounded(-reach, reach, cells).ok()?;
    let normal_at = |angle: usize| thetas.center(angle as i32).sin_cos();
    let normals: Vec<_> = (0..angles).map(normal_at).map(|(sin, cos)| [cos, sin]).collect();

    let voters = Voters::of(edges, scene.center, offsets.cell_size(), angles);
    // Row by row, and only the last three are kept, so the totals stay in the cache.
    let (mut rows, mut copies) = ([(); 3].map(|()| vec![0.0; cells]), vec![0.0; COPIES * cells]);
    let mut summits = Vec::new();
    for next in 0..=angles {
        rows.rotate_left(1);
        dispatch!(crate::simd::level(), simd => {
            if let Some(&normal) = normals.get(next) {
                for run in voters.within(angles / 60, next) {
                    voters.vote(simd, run, normal, &mut copies);
                }
            }
            rows[2].fill(0.0);
            for copy in copies.chunks_exact_mut(cells) {
                for (total, part) in rows[2].iter_mut().zip(copy) {
                    *total += std::mem::take(part);
                }
            }
            if let Some(angle) = next.checked_sub(1) {
                add_summits(&rows, angle, &mut summits);
            }
        });
    }

    summits.sort_by(|a, b| b.1.total_cmp(&a.1));
    let line = |([angle, offset], votes): ([usize; 2], f32)| {
        let foot = plus_scaled(scene.center, normals[angle], offsets.center(offset as i32));
        // A line's band is two cells wide.
        (Line::through(foot, normals[angle]), 1.5 * f64::from(votes))
    };
    Some(summits.into_iter().take(MAX_PEAKS).map(line).collect())
}

/// Edges in the order of their directions, and a vector of padding.
struct Voters {
    /// In cells, from the middle of the scene.
    xs: Vec<f32>,
    ys: Vec<f32>,
    weights: Vec<f32>,
    /// Where those of each angle begin, and where the last end.
    starts: Vec<usize>,
}

impl Voters {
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

    /// Adds a `run` to the `copies` of the row of lines with this `normal`. Votes beyond a row pile up
    /// on its ends.
    #[inline(always)]
    fn vote<S: Simd>(&self, simd: S, run: Range<usize>, normal: [f64; 2], copies: &mut [f32]) {
        let cells = copies.len() / COPIES;
        let (cos, sin, last) = (normal[0] as f32, normal[1] as f32, (cells - 1) as f32);
        let lanes = f32x8::load_array(simd, std::array::from_fn(|lane| lane as f32));
        let starts =
            u32x8::load_array(simd, std::array::from_fn(|lane| (lane % COPIES * cells) as u32));
        for first in run.clone().step_by(LANES) {
            let x = f32x8::from_slice(simd, &self.xs[first..first + LANES]);
            let y = f32x8::from_slice(simd, &self.ys[first..first + LANES]);
            let weights = f32x8::from_slice(simd, &self.weights[first..first + LANES]);
            let is_in_run = lanes.simd_lt((run.end - first).min(LANES) as f32);
            let weights = is_in_run.select(weights, f32x8::splat(simd, 0.0)).to_array();
            // Adding 2^23 rounds a float, and leaves the whole number in its low bits.
            let cell = (x * cos + y * sin + 0.5 * last).max_precise(0.0).min(last) + 8_388_608.0;
            let places = ((cell.bitcast::<u32x8<S>>() & 0x7F_FFFF) + starts).to_array();
            for lane in 0..LANES {
                copies[places[lane] as usize] += weights[lane];
            }
        }
    }
}

/// Adds the local maxima of the middle one of `rows`, which is that of `angle`. Of equal neighbours,
/// the first.
#[inline(always)]
fn add_summits(rows: &[Vec<f32>; 3], angle: usize, summits: &mut Vec<([usize; 2], f32)>) {
    const STRETCH: usize = 16;
    let [above, row, below] = rows;
    for (stretch, totals) in row[1..row.len() - 1].chunks(STRETCH).enumerate() {
        if !totals.iter().fold(false, |any, &total| any | (total >= MIN_VOTES)) {
            continue;
        }
        for (offset, &votes) in (1 + stretch * STRETCH..).zip(totals) {
            let most = |row: &[f32], own: f32| {
                row[offset - 1..=offset + 1].iter().fold(own, |a, &b| a.max(b))
            };
            if votes >= MIN_VOTES
                && (most(above, row[offset - 1]) < votes) & (most(below, row[offset + 1]) <= votes)
            {
                summits.push(([angle, offset], votes));
            }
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
        let voters = Voters::of(&(0..500).map(edge).collect::<Vec<_>>(), [0.0; 2], 2.0, 90);
        for run in [0..500, 3..4, 17..230, 490..500, 9..9] {
            let (mut copies, mut plain) = (vec![0.0; COPIES * CELLS], [0.0; CELLS]);
            dispatch!(crate::simd::level(), simd => {
                voters.vote(simd, run.clone(), [0.6, -0.8], &mut copies)
            });
            for edge in run {
                let place = 0.6 * voters.xs[edge] - 0.8 * voters.ys[edge] + 20.0;
                plain[place.clamp(0.0, 40.0).round_ties_even() as usize] += voters.weights[edge];
            }
            let total = |cell: usize| copies[cell..].iter().step_by(CELLS).sum::<f32>();
            assert_eq!(std::array::from_fn(total), plain);
        }
    }

    #[test]
    fn summits_equal_plain_ones() {
        let mut stream = Stream::new(0, 0);
        let rows: [Vec<f32>; 3] =
            [(); 3].map(|()| (0..999).map(|_| 14.0 + stream.below(6) as f32).collect());
        let mut summits = Vec::new();
        add_summits(&rows, 7, &mut summits);
        let is_summit = |&cell: &usize| {
            let around: Vec<f32> =
                rows.iter().flat_map(|row| &row[cell - 1..=cell + 1]).copied().collect();
            around[4] >= MIN_VOTES
                && around[..4].iter().all(|&other| other < around[4])
                && around[5..].iter().all(|&other| other <= around[4])
        };
        let plain: Vec<_> =
            (1..998).filter(is_summit).map(|cell| ([7, cell], rows[1][cell])).collect();
        assert!(plain.len() > 20);
        assert_eq!(summits, plain);
    }
}
