//! Circles in pictures: edges vote for centres along their normals, and those that point at a peak
//! then vote for its radius.

use std::f64::consts::TAU;
use std::ops::RangeInclusive;

use super::linear::minus;
use super::rays::{Ray, Rays, Ring};
use super::{Scene, Token};
use crate::accumulator::{Accumulator, Axis, Dense};

/// The least share of a circle that a picture must show.
const MIN_ARC: f64 = 0.5;

/// Any corner is round at a small `radius` (in pixels), so small circles must be more complete.
pub(super) fn needed_arc(radius: f64) -> f64 {
    MIN_ARC + (4.0 / radius).powi(2).min(0.3)
}

/// Centres and radii. A normal's error grows with distance, so each octave of radii has its own
/// cells. `N` is 2, and neighbours in `edges` are neighbours in the picture.
pub(super) fn circles<const N: usize>(
    edges: &[Token<N>],
    scene: &Scene<N>,
    pixel: f64,
    radii: RangeInclusive<f64>,
) -> Vec<([f64; N], f64)> {
    let ray = |edge: &Token<N>| {
        let (at, normal) = (minus(edge.at, scene.center), edge.normal?);
        Some([at[0] / pixel, at[1] / pixel, normal[0], normal[1]].map(|value| value as f32))
    };
    let rays = Rays::new(edges.iter().filter_map(ray).collect());
    let reach = 1.5 * scene.radius / pixel;
    let octaves = (0..)
        .map(|octave| 5.0 * 2f64.powi(octave))
        .take_while(|&least| least < reach && least * pixel < 1.2 * radii.end());
    let mut peaks = Vec::new();
    let mut voters = Vec::new();
    for least in octaves.filter(|least| 2.4 * least * pixel > *radii.start()) {
        let middle = 1.5 * least as f32;
        for rough in center_peaks(&rays.list, reach, least).unwrap_or_default() {
            let ring = Ring {
                center: rough.map(|at| at as f32),
                inner: 0.55 * middle,
                outer: 1.45 * middle,
            };
            rays.pointing_into(ring, 0.96, &mut voters);
            if (voters.len() as f64) < 0.6 * MIN_ARC * TAU * f64::from(middle) {
                continue;
            }
            let at = settle(&mut voters, ring.center, middle);
            let center = std::array::from_fn(|i| scene.center[i] + pixel * f64::from(at[i]));
            let circle = |radius| (center, radius * pixel);
            peaks.extend(radius_peaks(&voters, at, middle.into()).into_iter().map(circle));
        }
    }
    peaks
}

/// The centres within `reach` of the origin that `rays` (a place and a direction each) meet at, from
/// `least` to twice that far along them. Lengths are in pixels.
fn center_peaks(rays: &[Ray], reach: f64, least: f64) -> Option<Vec<[f64; 2]>> {
    let side = (2.0 * reach / (least / 6.0).max(1.7)) as usize + 3;
    let axis = Axis::bounded(-reach, reach, side).ok()?;
    let mut centers = Dense::new([axis; 2]).ok()?;
    let totals = centers.totals_mut();
    let per_cell = (1.0 / axis.cell_size()) as f32;
    let first = least as f32 * per_cell;
    let last = (side - 1) as f32;
    let steps: Vec<f32> = (0..=first.round() as u8)
        .flat_map(|step| [1.0, -1.0].map(|sign| sign * (first + f32::from(step))))
        .collect();
    let mut cells = vec![0; steps.len()];
    for &[x, y, dx, dy] in rays {
        let [x, y] = [x, y].map(|at| (at + reach as f32) * per_cell);
        // Votes that leave the grid pile up on its rim, where no peak is sought.
        let index = |at: f32| rounded((at - 0.5).max(0.0).min(last));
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

/// `value`, from 0 to 2^23, as a whole number. Adding 2^23 leaves it in a float's low bits, which
/// vectorises as a cast does not.
#[inline(always)]
fn rounded(value: f32) -> u32 {
    (value + 8_388_608.0).to_bits() & 0x7F_FFFF
}

/// Moves `center` to where `voters` meet, and drops those that miss it. Their circle is about `radius`.
fn settle(voters: &mut Vec<Ray>, mut center: [f32; 2], radius: f32) -> [f32; 2] {
    for min_cosine in [0.975f32, 0.985] {
        // The least-squares step, from each ray's distance to one side of the centre.
        let [mut xx, mut xy, mut yy, mut right, mut down] = [0.0f32; 5];
        for &[x, y, dx, dy] in &*voters {
            let aside = (x - center[0]) * dy - (y - center[1]) * dx;
            (xx, xy, yy) = (xx + dy * dy, xy - dx * dy, yy + dx * dx);
            (right, down) = (right + aside * dy, down - aside * dx);
        }
        let step =
            [yy * right - xy * down, xx * down - xy * right].map(|part| part / (xx * yy - xy * xy));
        if step[0] * step[0] + step[1] * step[1] < (0.25 * radius).powi(2) {
            center = [center[0] + step[0], center[1] + step[1]];
        }
        // Without a branch, since which ones stay cannot be predicted.
        let mut kept = 0;
        for i in 0..voters.len() {
            let ray @ [x, y, dx, dy] = voters[i];
            let (x, y) = (x - center[0], y - center[1]);
            voters[kept] = ray;
            kept += usize::from((x * dx + y * dy).powi(2) > min_cosine.powi(2) * (x * x + y * y));
        }
        voters.truncate(kept);
    }
    center
}

/// The radii, of up to twice `middle`, that enough `voters` have about `center`; the best first.
fn radius_peaks(voters: &[Ray], center: [f32; 2], middle: f64) -> Vec<f64> {
    let cells = (2.0 * middle / (0.015 * middle).max(1.0)) as usize;
    let Ok(Ok(mut radii)) = Axis::bounded(0.0, 2.0 * middle, cells).map(|axis| Dense::new([axis]))
    else {
        return Vec::new();
    };
    // As `vote_around` does: both of the nearest cells get the vote.
    let totals = radii.totals_mut();
    let per_cell = (cells as f64 / (2.0 * middle)) as f32;
    for &[x, y, ..] in voters {
        let below = (((x - center[0]).powi(2) + (y - center[1]).powi(2)).sqrt() * per_cell - 0.5)
            as u32 as usize;
        totals.iter_mut().skip(below).take(2).for_each(|total| *total += 1.0);
    }
    let is_enough =
        |cell: i32, votes: f32| f64::from(votes) > 0.35 * MIN_ARC * TAU * radii.center([cell])[0];
    if !(0..).zip(radii.totals()).any(|(cell, &votes)| is_enough(cell, votes)) {
        return Vec::new();
    }
    let peaks = radii.peaks(6.0).into_iter().filter(|peak| is_enough(peak.cell[0], peak.votes));
    peaks.map(|peak| radii.center(peak.cell)[0]).collect()
}
