//! Circles in pictures: edges vote for centres along their normals, and those that point at a peak
//! then vote for its radius.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::f64::consts::TAU;
use std::ops::Range;

use fearless_simd::{dispatch, i16x16, prelude::*};
use fearless_simd_macros::simd;

use super::rays::{Block, Rays, Ring};
use super::voters::Voters;
use super::{Radii, Scene, Token};
use crate::linear::minus;
use crate::quantile::median;

/// In pixels. Smoothing makes a circle of 3 look a little smaller.
pub(super) const LEAST_RADIUS: f64 = 2.5;
/// Centres are counted tile by tile, so that empty parts cost nothing and the cells stay in the cache.
/// A tile has this many cells a side, and a rim.
const TILE: usize = 250;
const RIM: usize = 3;
const SIDE: usize = TILE + 2 * RIM;
/// Peaks are sought one cell into the rim, or a centre on the border could fall between two tiles.
const SOUGHT: Range<usize> = RIM - 1..SIDE - RIM + 1;
/// A large circle has edges to spare, so only as many of them vote as one of this radius has, in
/// pixels. At half of it, some worn and partly hidden circles in real pictures are lost.
const FULLY_VOTED: f64 = 40.0;
/// In pixels, times the thinning: a quarter of the smallest tile.
const WIDEST_BLOCK: f32 = 80.0;

/// The least share of a circle that a picture must show. It takes half to tell its size; with that
/// given, less will place it.
pub(super) fn needed_arc(limits: &Radii) -> f64 {
    if limits.is_narrow() { 0.3 } else { 0.5 }
}

/// Centres and radii. A normal's error grows with distance, so each octave of radii has its own
/// cells. `N` is 2, and neighbours in `edges` are neighbours in the picture.
pub(super) fn circles<const N: usize>(
    edges: &[Token<N>],
    scene: &Scene<N>,
    pixel: f64,
    limits: &Radii,
) -> Vec<([f64; N], f64)> {
    let ray = |edge: &Token<N>| {
        let (at, normal) = (minus(edge.at, scene.center), edge.normal?);
        Some([(at[0] / pixel) as f32, (at[1] / pixel) as f32, normal[0] as f32, normal[1] as f32])
    };
    let mut rays = Vec::with_capacity(edges.len());
    rays.extend(edges.iter().filter_map(ray));
    let largest = (1.5 * scene.radius).min(1.2 * limits.max) / pixel;
    let octaves = (0..).map(|octave| LEAST_RADIUS * 2f64.powi(octave));
    let octaves = octaves.take_while(|&least| least < largest.min(rays.len() as f64));
    let is_wanted = |least: &f64| 2.4 * least * pixel > limits.min.max(scene.least_bend);
    let (mut peaks, mut blocks, mut thinning) = (Vec::new(), Vec::new(), 0);
    for least in octaves.filter(is_wanted) {
        let octave = Octave::new(least, needed_arc(limits));
        if octave.thinning != thinning {
            thinning = octave.thinning;
            let voters = rays.iter().step_by(thinning).copied();
            blocks = Block::all_of(voters, WIDEST_BLOCK * thinning as f32);
        }
        for (corner, rays) in octave.tiles(&blocks) {
            for (at, radius) in octave.circles(corner, &rays) {
                let center = std::array::from_fn(|i| scene.center[i] + pixel * f64::from(at[i]));
                peaks.push((center, radius * pixel));
            }
        }
    }
    peaks
}

/// The radii from `least` to twice that. Lengths are in pixels.
struct Octave {
    least: f32,
    cell: f32,
    /// The share of a circle that must be seen.
    arc: f64,
    /// One edge in so many votes.
    thinning: usize,
}

impl Octave {
    fn new(least: f64, arc: f64) -> Self {
        let cell = (least / 6.0).max(1.7).min(least / 2.0);
        let thinning = ((least / FULLY_VOTED) as usize).max(1);
        Self { least: least as f32, cell: cell as f32, arc, thinning }
    }

    /// The voters that the smallest circle must have.
    fn needed(&self) -> f32 {
        (self.arc * TAU) as f32 * self.least / self.thinning as f32
    }

    /// The corner of each tile, with the rays that can reach it.
    fn tiles<'a>(&self, blocks: &'a [Block]) -> impl Iterator<Item = ([f32; 2], Rays<'a>)> {
        let (side, reach) = (TILE as f32 * self.cell, 2.2 * self.least + RIM as f32 * self.cell);
        let mut tiles: BTreeMap<[i32; 2], Vec<&Block>> = BTreeMap::new();
        for block in blocks {
            let [columns, rows] = block.extents.map(|[low, high]| {
                ((low - reach) / side).floor() as i32..=((high + reach) / side).floor() as i32
            });
            for tile in columns.flat_map(|x| rows.clone().map(move |y| [x, y])) {
                tiles.entry(tile).or_default().push(block);
            }
        }
        let placed = move |(tile, blocks): ([i32; 2], _)| {
            (tile.map(|tile| tile as f32 * side), Rays::new(blocks))
        };
        tiles.into_iter().map(placed).filter(|(_, rays)| rays.len() as f32 >= self.needed())
    }

    /// The circles whose centres are in the tile at `corner`.
    fn circles(&self, corner: [f32; 2], rays: &Rays) -> Vec<([f32; 2], f64)> {
        let (origin, middle) = (corner.map(|at| at - RIM as f32 * self.cell), 1.5 * self.least);
        let peaks = self.peaks(&self.votes(origin, rays));
        let (mut circles, mut voters) = (Vec::new(), Voters::default());
        for cell in peaks {
            let center = [0, 1].map(|axis| origin[axis] + (cell[axis] as f32 + 0.5) * self.cell);
            let ring = Ring { center, inner: 0.55 * middle, outer: 1.45 * middle };
            rays.pointing_into(ring, 0.96, &mut voters);
            if (voters.len() as f32) < 0.9 * self.needed() {
                continue;
            }
            voters.settle(middle);
            // Where edges run side by side, many voters come from only two sides.
            if voters.share_of_sectors() >= self.arc {
                let radii = radius_peaks(&voters, middle.into(), self.arc / self.thinning as f64);
                circles.extend(radii.into_iter().map(|radius| (voters.center, radius)));
            }
        }
        circles
    }

    /// The totals of the cells from `origin` on, when each ray votes both ways.
    fn votes(&self, origin: [f32; 2], rays: &Rays) -> Vec<i16> {
        let mut totals = vec![0; SIDE * SIDE];
        let (first, per_cell) = (self.least / self.cell, self.cell.recip());
        let steps = (0..=first.round() as u8).map(|step| first + f32::from(step));
        let steps: Vec<f32> = steps.flat_map(|step| [step, -step]).collect();
        rays.cast(origin, per_cell, &steps, totals.as_chunks_mut::<SIDE>().0);
        totals
    }

    /// The cells that are local maxima of `totals`, with enough votes.
    fn peaks(&self, totals: &[i16]) -> Vec<[usize; 2]> {
        // A centre on the corner of four cells leaves only a part of its votes in each, and an edge that
        // passes through all four votes about twice.
        let (in_one, in_four) = ((0.3 * self.needed()).ceil() as i16, (1.2 * self.needed()) as i16);
        dispatch!(crate::simd::level(), simd => summits(simd, totals, in_one, in_four))
    }
}

/// The local maxima of a tile's `totals` that have `in_one` votes, and `in_four` in a square with three
/// of their neighbours. Of equal neighbours, the first.
#[simd]
fn summits<S: Simd>(simd: S, totals: &[i16], in_one: i16, in_four: i16) -> Vec<[usize; 2]> {
    const LANES: usize = 16;
    /// Three cells in a row, about each of 16.
    #[inline(always)]
    fn threes<S: Simd>(simd: S, totals: &[i16], first: usize) -> [i16x16<S>; 3] {
        let cells = &totals[first - 1..][..LANES + 2];
        [
            i16x16::from_slice(simd, &cells[..LANES]),
            i16x16::from_slice(simd, &cells[1..=LANES]),
            i16x16::from_slice(simd, &cells[2..]),
        ]
    }
    #[inline(always)]
    fn best_square<S: Simd>(here: [i16x16<S>; 3], beside: [i16x16<S>; 3]) -> i16x16<S> {
        let outer = here[0].saturating_add(beside[0]).max(here[2].saturating_add(beside[2]));
        here[1].saturating_add(beside[1]).saturating_add(outer)
    }

    let mut summits = Vec::new();
    for first in (SOUGHT.start * SIDE..SOUGHT.end * SIDE).step_by(LANES) {
        let here = threes(simd, totals, first);
        let is_high = here[1].simd_ge(in_one);
        if is_high.all_false() {
            continue;
        }
        let (left, right) =
            (threes(simd, totals, first - SIDE), threes(simd, totals, first + SIDE));
        let before = left[0].max(left[1]).max(left[2]).max(here[0]);
        let after = right[0].max(right[1]).max(right[2]).max(here[2]);
        let is_summit = before.simd_lt(here[1]) & after.simd_le(here[1]);
        let is_broad = best_square(here, left).max(best_square(here, right)).simd_ge(in_four);
        let mut marks = (is_high & is_summit & is_broad).to_bitmask();
        while marks != 0 {
            let cell = first + marks.trailing_zeros() as usize;
            summits.extend(SOUGHT.contains(&(cell % SIDE)).then_some([cell / SIDE, cell % SIDE]));
            marks &= marks - 1;
        }
    }
    summits
}

/// The radii, of up to twice `middle`, that enough `voters` have; the best first.
/// `share` of a circle's edges must be voters.
fn radius_peaks(voters: &Voters, middle: f64, share: f64) -> Vec<f64> {
    const MIN_VOTES: u32 = 6;
    let cell_size = (0.015 * middle).max(1.0);
    let cells = (2.0 * middle / cell_size) as usize;
    let per_cell = cells as f64 / (2.0 * middle);
    let mut totals = vec![0u32; cells];
    let distances = voters.distances();
    for &distance in &distances {
        // Both of the nearest cells get the vote.
        let below = (distance * per_cell as f32 - 0.5) as u32 as usize;
        totals.iter_mut().skip(below).take(2).for_each(|total| *total += 1);
    }
    let radius = |cell: usize| (cell as f64 + 0.5) / per_cell;
    let is_peak = |&cell: &usize| {
        let votes = totals[cell];
        let is_enough = votes >= MIN_VOTES && f64::from(votes) > 0.35 * share * TAU * radius(cell);
        // Of a plateau, the first cell.
        let falls_after = || totals[cell..].iter().find(|&&next| next != votes) < Some(&votes);
        is_enough && totals[..cell].last() < Some(&votes) && falls_after()
    };
    let mut peaks: Vec<usize> = (0..cells).filter(is_peak).collect();
    peaks.sort_by_key(|&cell| Reverse(totals[cell]));
    // The middle of a wide cell can be further from the circle than a fit reaches.
    let of_voters = |cell: usize| {
        let has_voted = |distance: &f64| (distance - radius(cell)).abs() * per_cell <= 1.0;
        median(&mut distances.iter().copied().map(f64::from).filter(has_voted).collect::<Vec<_>>())
    };
    let best = |cell| (cell_size > 1.0).then(|| of_voters(cell)).flatten().unwrap_or(radius(cell));
    peaks.into_iter().map(best).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Stream;

    #[test]
    fn vector_summits_equal_plain_ones() {
        let mut stream = Stream::new(0, 0);
        let totals: Vec<i16> = (0..SIDE * SIDE).map(|_| stream.below(8) as i16).collect();
        let at = |x: usize, y: usize| totals[x * SIDE + y];
        let is_peak = |&[x, y]: &[usize; 2]| {
            let around: Vec<i16> = (0..9).map(|i| at(x + i / 3 - 1, y + i % 3 - 1)).collect();
            let square = |i: usize| around[i] + around[i + 1] + around[i + 3] + around[i + 4];
            around[4] >= 6
                && around[..4].iter().all(|&other| other < around[4])
                && around[5..].iter().all(|&other| other <= around[4])
                && [0, 1, 3, 4].into_iter().any(|corner| square(corner) >= 19)
        };
        let plain: Vec<_> =
            SOUGHT.flat_map(|x| SOUGHT.map(move |y| [x, y])).filter(is_peak).collect();
        assert!(plain.len() > 100);
        assert_eq!(dispatch!(crate::simd::level(), simd => summits(simd, &totals, 6, 19)), plain);
    }
}
