//! Lines in pictures: each edge votes only for the lines within a few degrees of its own direction.

use std::f32::consts::{FRAC_PI_2, FRAC_PI_4};
use std::f64::consts::PI;

use super::linear::{minus, plus_scaled};
use super::{Line, Scene, Token};
use crate::accumulator::{Axis, Dense};

const MIN_VOTES: f32 = 18.0;
const MAX_PEAKS: usize = 2000;
/// The edges that are worked on together.
const LANES: usize = 64;

/// The peaks, the best first, each with about its number of inliers.
pub(super) fn peaks(edges: &[Token<2>], scene: &Scene<2>, pixel: f64) -> Option<Vec<(Line, f64)>> {
    let (cell, reach) = (2.0 * pixel, 2.0 * scene.radius);
    let angles = ((0.8 * PI * scene.radius / cell) as usize).clamp(90, 720);
    let thetas = Axis::bounded(0.0, PI, angles).ok()?;
    let offsets = Axis::bounded(-reach, reach, (2.0 * reach / cell) as usize + 3).ok()?;
    let mut lines = Dense::new([thetas, offsets]).ok()?;
    let normal_at = |angle: usize| thetas.center(angle as i32).sin_cos();
    let normals: Vec<_> = (0..angles).map(normal_at).map(|(sin, cos)| [cos, sin]).collect();

    let mut by_angle = vec![Voters::default(); angles];
    let per_cell = offsets.cell_size().recip();
    for edge in edges {
        let Some([x, y]) = edge.normal else { continue };
        let angle = (half_turns(x as f32, y as f32) * angles as f32) as usize;
        let (voters, [x, y]) = (&mut by_angle[angle.min(angles - 1)], minus(edge.at, scene.center));
        voters.places.push([(x * per_cell) as f32, (y * per_cell) as f32]);
        voters.weights.push(edge.weight as f32);
    }
    // Row by row, so that the totals being added to stay in the cache.
    let ([_, cells], spread) = (lines.shape(), angles / 60);
    let mut scratch = [0; LANES];
    for (angle, row) in lines.totals_mut().chunks_mut(cells).enumerate() {
        for own in angles + angle - spread..=angles + angle + spread {
            vote(&by_angle[own % angles], normals[angle], row, &mut scratch);
        }
    }

    let mut summits = summits(lines.totals(), cells);
    summits.sort_by(|a, b| b.1.total_cmp(&a.1));
    let line = |([angle, offset], votes): ([usize; 2], f32)| {
        let foot = plus_scaled(scene.center, normals[angle], offsets.center(offset as i32));
        // A line's band is two cells wide.
        (Line::through(foot, normals[angle]), 1.5 * f64::from(votes))
    };
    Some(summits.into_iter().take(MAX_PEAKS).map(line).collect())
}

/// Edges of about one direction.
#[derive(Clone, Default)]
struct Voters {
    /// In cells, from the middle of the scene.
    places: Vec<[f32; 2]>,
    weights: Vec<f32>,
}

/// Adds `voters` to the `row` of the lines with this `normal`. Votes beyond it pile up on its ends.
fn vote(voters: &Voters, normal: [f64; 2], row: &mut [f32], cells: &mut [u32; LANES]) {
    let (cos, sin, last) = (normal[0] as f32, normal[1] as f32, (row.len() - 1) as f32);
    for (places, weights) in voters.places.chunks(LANES).zip(voters.weights.chunks(LANES)) {
        for (cell, [x, y]) in cells.iter_mut().zip(places) {
            *cell = rounded((x * cos + y * sin + 0.5 * last).max(0.0).min(last));
        }
        for (&cell, weight) in cells.iter().zip(weights) {
            row[cell as usize] += weight;
        }
    }
}

/// `value`, from 0 to 2^23, as a whole number. Adding 2^23 leaves it in a float's low bits, which
/// vectorises as a cast does not.
#[inline(always)]
fn rounded(value: f32) -> u32 {
    (value + 8_388_608.0).to_bits() & 0x7F_FFFF
}

/// The local maxima of `totals`, whose rows have so many `cells`. Of equal neighbours, the first.
fn summits(totals: &[f32], cells: usize) -> Vec<([usize; 2], f32)> {
    let rows: Vec<&[f32]> = totals.chunks(cells).collect();
    let mut summits = Vec::new();
    for (angle, row) in rows.iter().enumerate() {
        for offset in (1..cells - 1).filter(|&offset| row[offset] >= MIN_VOTES) {
            let beside =
                |angle: usize| rows.get(angle).map_or(&[][..], |row| &row[offset - 1..=offset + 1]);
            let mut before = beside(angle.wrapping_sub(1)).iter().chain([&row[offset - 1]]);
            let mut after = beside(angle + 1).iter().chain([&row[offset + 1]]);
            if before.all(|&other| other < row[offset]) && after.all(|&other| other <= row[offset])
            {
                summits.push(([angle, offset], row[offset]));
            }
        }
    }
    summits
}

/// The angle of a unit vector or its opposite, from 0 to 1 half turn, to within a tenth of a degree.
fn half_turns(x: f32, y: f32) -> f32 {
    let ratio = x.abs().min(y.abs()) / x.abs().max(y.abs());
    let arctangent = FRAC_PI_4 * ratio + ratio * (1.0 - ratio) * (0.2447 + 0.0663 * ratio);
    let acute = if y.abs() > x.abs() { FRAC_PI_2 - arctangent } else { arctangent } / PI as f32;
    if x * y < 0.0 { 1.0 - acute } else { acute }
}
