//! Circles in pictures: edges vote for centres along their normals, and those that point at a peak
//! then vote for its radius.

use std::f64::consts::TAU;

use super::linear::{dot, length, minus};
use super::pool::Pool;
use super::round::{MIN_ARC, meeting_point, needed_arc};
use super::{Radii, Round, Scene, Shape, Token, Tokens};
use crate::accumulator::{Accumulator, Axis, Dense};

/// A normal's error grows with distance, so each octave of radii has its own cells. `N` is 2.
pub(super) fn circles<const N: usize>(
    edges: &Tokens<N>,
    scene: &Scene<N>,
    pixel: f64,
    limits: &Radii,
) -> Vec<(Round<N>, f64)> {
    let pool =
        Pool::new(edges.list.iter().filter(|edge| edge.can_vote()).copied().zip(0..).collect());
    let ray = |edge: Token<N>| {
        let (at, normal) = (minus(edge.at, scene.center), edge.normal?);
        Some([at[0] / pixel, at[1] / pixel, normal[0], normal[1]].map(|value| value as f32))
    };
    let (rays, reach): (Vec<[f32; 4]>, _) =
        (pool.free().into_iter().filter_map(ray).collect(), 1.5 * scene.radius / pixel);
    let octaves = (0..)
        .map(|octave| 5.0 * 2f64.powi(octave))
        .take_while(|&least| least < reach && least * pixel < 1.2 * limits.max);
    let mut peaks = Vec::new();
    for least in octaves.filter(|least| 2.4 * least * pixel > limits.min) {
        for center in center_peaks(&rays, reach, least).unwrap_or_default() {
            let center = std::array::from_fn(|i| scene.center[i] + pixel * center[i]);
            peaks.extend(radius_peaks(&pool, Round { center, radius: 1.5 * least * pixel }, pixel));
        }
    }
    peaks
}

/// The centres within `reach` of the origin that `rays` (a place and a direction each) meet at, from
/// `least` to twice that far along them. Lengths are in pixels.
fn center_peaks(rays: &[[f32; 4]], reach: f64, least: f64) -> Option<Vec<[f64; 2]>> {
    let side = (2.0 * reach / (least / 6.0).max(1.7)) as usize + 3;
    let axis = Axis::bounded(-reach, reach, side).ok()?;
    let mut centers = Dense::new([axis; 2]).ok()?;
    let (totals, per_cell) = (centers.totals_mut(), (1.0 / axis.cell_size()) as f32);
    let (first, last) = (least as f32 * per_cell, (side - 1) as f32);
    let steps: Vec<f32> = (0..=first.round() as u8)
        .flat_map(|step| [1.0, -1.0].map(|sign| sign * (first + f32::from(step))))
        .collect();
    let mut cells = vec![0; steps.len()];
    for &[x, y, dx, dy] in rays {
        let [x, y] = [x, y].map(|at| (at + reach as f32) * per_cell);
        // Votes that leave the grid pile up on its rim, where no peak is sought.
        // Adding 2^23 leaves a float's whole part in its low bits, which vectorises as a cast does not.
        let index = |at: f32| ((at - 0.5).max(0.0).min(last) + 8_388_608.0).to_bits() & 0x7F_FFFF;
        cells.iter_mut().zip(&steps).for_each(|(cell, along)| {
            *cell = index(x + along * dx) * side as u32 + index(y + along * dy)
        });
        cells.iter().for_each(|&cell| totals[cell as usize] += 1.0);
    }

    // A centre on the corner of four cells leaves only a part of its votes in each, and an edge that
    // passes through all four votes about twice.
    let needed = (needed_arc(1.4 * least) * TAU * least) as f32;
    let mut peaks = Vec::new();
    for x in 2..side - 2 {
        let [left, here, right] = [x - 1, x, x + 1].map(|x| &totals[x * side..][..side]);
        for y in (2..side - 2).filter(|&y| here[y] >= 0.3 * needed) {
            let before = [left[y - 1], left[y], left[y + 1], here[y - 1]]
                .iter()
                .all(|&other| other < here[y]);
            let after = || {
                [here[y + 1], right[y - 1], right[y], right[y + 1]]
                    .iter()
                    .all(|&other| other <= here[y])
            };
            let is_full = |beside: &[f32]| {
                [y - 1, y + 1]
                    .iter()
                    .any(|&k| here[y] + here[k] + beside[y] + beside[k] >= 1.2 * needed)
            };
            if before && after() && (is_full(left) || is_full(right)) {
                peaks.push([x, y].map(|cell| axis.center(cell as i32)));
            }
        }
    }
    Some(peaks)
}

/// The circles about the centre of `rough`, within an octave of its radius, that edges vote for.
fn radius_peaks<const N: usize>(
    pool: &Pool<N>,
    mut rough: Round<N>,
    pixel: f64,
) -> Vec<(Round<N>, f64)> {
    let (middle, reach) = (rough.radius, 0.45 * rough.radius);
    let ring = pool.near(&rough, reach);
    let mut voters: Vec<Token<N>> = ring
        .iter()
        .filter(|near| near.agreement > 0.96)
        .map(|near| *pool.token(near.slot))
        .collect();
    if (voters.len() as f64) < 0.6 * MIN_ARC * TAU * middle / pixel {
        return Vec::new();
    }
    for min_cosine in [0.975, 0.985] {
        rough.center = meeting_point(&voters)
            .filter(|&center| length(minus(center, rough.center)) < 0.25 * middle)
            .unwrap_or(rough.center);
        voters.retain(|token| {
            token
                .normal
                .is_some_and(|normal| dot(normal, rough.offset(token.at).1).abs() > min_cosine)
        });
    }
    let cell = (0.015 * middle).max(pixel);
    let Ok(Ok(mut radii)) = Axis::bounded(0.0, 2.0 * middle, (2.0 * middle / cell) as usize)
        .map(|axis| Dense::new([axis]))
    else {
        return Vec::new();
    };
    voters.iter().for_each(|token| radii.vote_around([length(minus(token.at, rough.center))], 1.0));
    let circles = radii
        .peaks(6.0)
        .into_iter()
        .map(|peak| (Round { radius: radii.center(peak.cell)[0], ..rough }, f64::from(peak.votes)));
    circles
        .filter(|(circle, votes)| *votes > 0.35 * MIN_ARC * TAU * circle.radius / pixel)
        .map(|(circle, _)| (circle, f64::INFINITY))
        .collect()
}
